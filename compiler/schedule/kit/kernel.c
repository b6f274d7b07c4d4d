// Opening and closing kernels, and the places of their arrays.
#include "schedule/kit/kernel.h"

#include "analysis/work.h"
#include "schedule/schedules.h"

enum { LOCAL_BYTES = 128 }; // the largest array that a thread keeps for itself

static Value *build_number(Builder *b, Opcode opcode) {
    return build_op(b, (OpParts){opcode, NO_VALUES, (Type[]){type_scalar(I64)}, 1}).items[0];
}

static Value *build_room(Builder *b, Opcode opcode, Type type, int count) {
    return build_op(b, (OpParts){opcode, NO_VALUES, &type, 1, (uint64_t)count}).items[0];
}

// A loop whose length depends on data might never end on what a failed kernel left behind.
static bool may_not_end(const Op *op, void *context) {
    const Op *source = context;
    if (op == source || !op_has(op, TRAIT_REPEATS)) return op->opcode == OP_LOOP;
    Values sizes = op->opcode == OP_FOR    ? values_slice(op->operands, 0, 1)
                   : op->opcode == OP_LOOP ? NO_VALUES
                                           : op_space(op);
    LIST_EACH (size, sizes)
        if (op_encloses(source, size->region)) return true;
    return op->opcode == OP_LOOP;
}

static bool counts_on_device(const Op *op, void *host) {
    return op->opcode == OP_FOR && ((Host *)host)->is_on_device[op_operand(op, 0)->id];
}

// The host needs these before the launch, so it gets them before the kernel is opened.
static bool fetch_sizes(const Op *op, void *context) {
    Host *host = context;
    Values sizes = op_has(op, TRAIT_PARALLEL) ? op_space(op) : NO_VALUES;
    LIST_EACH (result, op->results) sizes = values_join(host->arena, sizes, value_shape(result));
    LIST_EACH (size, sizes)
        if (host->is_on_device[size->id] && size->op != op) host_scalar(host, size);
    return false;
}

Kernel *kernel_open(Host *host, const Op *source, Launch launch) {
    Arena *arena = host->arena;
    const Function *from = host->r.from;
    if (source) op_any(source, fetch_sizes, host);
    Kernel *k = ARENA_NEW(arena, Kernel);
    *k = (Kernel){
        .host = host,
        .b = host->b,
        .arena = arena,
        .r = rewriter_start(host->b, from, thread_visit, k),
        .info = arena_copy(arena, &(KernelInfo){launch.role, launch.summary, launch.threads, launch.resident_blocks},
                           sizeof(KernelInfo)),
        .blocks = launch.blocks,
        .threads = launch.threads,
        .must_go_on = launch.cooperates,
        .places = {sparse_create(arena)},
        .destinations = {sparse_create(arena)},
        .has_free_lanes = target_is_cpu(host->target) && launch.threads > 1,
    };
    bool is_cpu = target_is_cpu(host->target);
    k->slots = is_cpu ? least(k->b, k->blocks, host_processors(host)) : scaled(k->b, k->blocks, k->threads);
    k->op = build_begin(k->b, (OpParts){OP_KERNEL, VALUES(launch.blocks), .detail = k->info});
    build_region(k->b, k->op);
    k->thread = launch.threads > 1 ? build_number(k->b, OP_THREAD) : number(k->b, 0);
    k->block = build_number(k->b, OP_BLOCK);
    k->slot = is_cpu ? build_number(k->b, OP_WORKER) : kernel_global_thread(k);
    if (source) kernel_admit(k, source);
    return k;
}

void kernel_close(Kernel *k) { build_end(k->b, k->op); }

Value *kernel_scalar(Kernel *k, const Value *old) {
    Host *host = k->host;
    if (value_is_constant(old) || SPARSE_AT(k->r.images, old->id)) return rewrite_value(&k->r, old);
    Value *on_host = SPARSE_AT(host->r.images, old->id);
    if (on_host && region_encloses(on_host->region, k->b->region))
        rewrite_bind(&k->r, old, on_host);
    else if (host->cells[old->id])
        rewrite_bind(&k->r, old, host_load_cell(host, old));
    else
        rewrite_copy_with(&k->r, old->op, kernel_values(k, old->op->operands));
    return SPARSE_AT(k->r.images, old->id);
}

Values kernel_values(Kernel *k, Values old) {
    Values images = {0};
    LIST_EACH (value, old) LIST_PUSH(k->arena, images, kernel_scalar(k, value));
    return images;
}

void kernel_admit(Kernel *k, const Op *source) {
    Values inputs = op_inputs(k->arena, source);
    LIST_EACH (input, inputs) {
        if (!value_is_array(input)) {
            kernel_scalar(k, input);
        } else if (!SPARSE_AT(k->places, input->id)) {
            Place place = place_of_result(k, input);
            place.ordering = op_has(source, TRAIT_PARALLEL) ? ORDER_CONSTANT : ORDER_PLAIN;
            SPARSE_AT(k->places, input->id) = arena_copy(k->arena, &place, sizeof place);
            kernel_values(k, value_shape(input));
        }
    }
    k->info->needs_valid_input |=
        op_any(source, may_not_end, (void *)source) || op_any(source, counts_on_device, k->host);
}

Value *kernel_global_thread(Kernel *k) { return plus(k->b, scaled(k->b, k->block, k->threads), k->thread); }

Value *kernel_shared(Kernel *k, Scalar scalar, int count) {
    return build_room(k->b, OP_SHARED, (Type){scalar, FORM_SHARED}, count);
}

// ---- Memory ----

Value *load_as(Builder *b, Ordering ordering, Value *pointer, Value *offset) {
    return build_op(b, (OpParts){OP_LOAD, VALUES(pointer, offset), (Type[]){type_scalar(value_scalar(pointer))}, 1,
                                 ordering})
        .items[0];
}

Value *load(Builder *b, Value *pointer, Value *offset) { return load_as(b, ORDER_PLAIN, pointer, offset); }

void store_as(Builder *b, Ordering ordering, Value *pointer, Value *offset, Value *value) {
    build_op(b, (OpParts){OP_STORE, VALUES(pointer, offset, value), .attribute = ordering});
}

void store(Builder *b, Value *pointer, Value *offset, Value *value) {
    store_as(b, ORDER_PLAIN, pointer, offset, value);
}

Values load_all(Builder *b, Ordering ordering, Values pointers, Value *offset) {
    Values values = {0};
    LIST_EACH (pointer, pointers) LIST_PUSH(b->function->arena, values, load_as(b, ordering, pointer, offset));
    return values;
}

void store_all(Builder *b, Values pointers, Value *offset, Values values) {
    for (int i = 0; i < pointers.count; i++) store(b, pointers.items[i], offset, values.items[i]);
}

Place place_of_buffer(Builder *b, Value *buffer) { return (Place){buffer, number(b, 0), number(b, 1)}; }

Place place_of_result(Kernel *k, const Value *result) {
    return place_of_buffer(k->b, rewrite_value(&k->host->r, result));
}

// The part that is the same for the whole launch is added last, so that a thread's accesses share the rest. Where
// they are rows apart, each is reached from the one before, and one stride in registers serves for all.
static Value *build_offset(Kernel *k, Polynomial offset) {
    enum { REMEMBERED = 4 };
    Integers *integers = k->host->new_integers;
    Polynomial own = {0}, uniform = {0};
    for (int i = 0; i < offset.count; i++) {
        const Term *term = &offset.terms[i];
        Polynomial *part = &uniform;
        for (int j = 0; j < term->degree; j++)
            if (region_kernel(integers_unknown(integers, term->unknowns[j])->region)) part = &own;
        *part = polynomial_add(k->arena, *part, (Polynomial){term, 1});
    }
    Value *start = integers_build(integers, k->b, own);
    for (int i = k->offsets.count - 1; i >= 0 && i >= k->offsets.count - REMEMBERED; i--) {
        Offset earlier = k->offsets.items[i];
        Polynomial stride = polynomial_subtract(k->arena, uniform, earlier.uniform);
        if (earlier.own != start || earlier.value->region != k->b->region || stride.count != 1 ||
            !stride.terms[0].degree)
            continue;
        if (stride.terms[0].coefficient < 0) continue;
        LIST_PUSH(k->arena, k->offsets,
                  (Offset){start, uniform, plus(k->b, earlier.value, integers_build(integers, k->b, stride))});
        return k->offsets.items[k->offsets.count - 1].value;
    }
    LIST_PUSH(k->arena, k->offsets,
              (Offset){start, uniform, plus(k->b, start, integers_build(integers, k->b, uniform))});
    return k->offsets.items[k->offsets.count - 1].value;
}

Place place_within(Kernel *k, Place place, Values shape, Values indices) {
    Builder *b = k->b;
    Polynomial polynomial = integers_offset(k->host->new_integers, shape, indices);
    Value *position = polynomial.too_large ? number(b, 0) : build_offset(k, polynomial);
    for (int axis = 0; polynomial.too_large && axis < indices.count; axis++)
        position = plus(b, times(b, position, shape.items[axis]), indices.items[axis]);
    position = times(b, position, product_of(b, values_from(shape, indices.count)));
    place.offset = plus(b, place.offset, times(b, position, place.stride));
    return place;
}

static int local_count(Scalar scalar, Values old_shape) {
    return (int)sizes_constant_product(old_shape, LOCAL_BYTES / scalar_bytes(scalar));
}

// A size is negative only where the code that makes the array is not reached.
static Values room_for(Host *host, Values old_shape) {
    Values sizes = host_scalars(host, old_shape);
    for (int i = 0; i < sizes.count; i++) sizes.items[i] = most(host->b, sizes.items[i], number(host->b, 0));
    return sizes;
}

// Whether the cursor can be reached, as far as the branches that are the same for the whole launch tell.
static Value *may_be_reached(Kernel *k) {
    Value *may = build_bool(k->b, true);
    for (const Region *region = k->b->region; region->owner != k->op; region = region_parent(region)) {
        Value *condition = region->owner->opcode == OP_IF ? op_operand(region->owner, 0) : NULL;
        if (condition && !region_kernel(condition->region))
            may = both(k->b, may, region == region->owner->regions[0] ? condition : opposite(k->b, condition));
    }
    return may;
}

// The arrays of threads that run in step are interleaved, so that they read neighbours. On a CPU those are a core's
// lanes, once an op has taken them.
Place place_new(Kernel *k, Scalar scalar, Values old_shape) {
    Builder *b = k->b;
    bool is_cpu = target_is_cpu(k->host->target);
    int count = local_count(scalar, old_shape), lanes = is_cpu && !k->has_free_lanes ? k->threads : 1;
    Value *lane = lanes > 1 ? k->thread : number(b, 0);
    if (count >= 0)
        return (Place){build_room(b, OP_LOCAL, (Type){scalar, FORM_LOCAL}, (count ? count : 1) * lanes), lane,
                       number(b, lanes)};

    Value *slots = build_select(b, may_be_reached(k), k->slots, number(b, 0));
    Region *inside = b->region;
    b->region = k->op->parent;
    Values sizes = room_for(k->host, old_shape);
    if (lanes > 1) LIST_PUSH(k->arena, sizes, number(b, lanes));
    Value *buffer = value_noted(host_temporary(k->host, scalar, values_join(k->arena, VALUES(slots), sizes)),
                                "scratch, with a part for each thread");
    b->region = inside;
    if (!is_cpu && k->threads > 1) return (Place){buffer, k->slot, k->slots};
    return (Place){buffer, plus(b, times(b, k->slot, product_of(b, sizes)), lane), number(b, lanes)};
}

typedef struct {
    Host *host;
    const Op *root;
    Value *bytes; // an f64, which cannot overflow
} Scratch;

static bool add_scratch(const Op *op, void *context) {
    Scratch *scratch = context;
    Builder *b = scratch->host->b;
    if (op == scratch->root || op->opcode == OP_UPDATE || op->opcode == OP_SCATTER) return false;
    LIST_EACH (result, op->results) {
        Values shape = op->opcode == OP_FILTER ? op->operands : value_shape(result);
        if (!value_is_array(result) || local_count(value_scalar(result), shape) >= 0) continue;
        if (op->opcode != OP_SORT && thread_makes_in_place(scratch->root, result)) continue;
        Value *bytes = build_float(b, F64, scalar_bytes(value_scalar(result)) * (op->opcode == OP_SORT ? 3 : 1));
        Values sizes = room_for(scratch->host, shape);
        LIST_EACH (size, sizes) bytes = times(b, bytes, build_convert(b, F64, size));
        scratch->bytes = scratch->bytes ? plus(b, scratch->bytes, bytes) : bytes;
    }
    return false;
}

Value *scratch_bytes(Host *host, const Op *op) {
    Scratch scratch = {host, op};
    op_any(op, add_scratch, &scratch);
    return scratch.bytes ? build_convert(host->b, I64, scratch.bytes) : NULL;
}
