// Makes the host program: walks the ops outside any parallel op, hands each parallel op to a schedule, and gathers
// sequential work on device data into stretches that one thread runs.
//
// Each array holds one reference to its buffer. The region that holds the array releases it after its last use,
// unless that use takes it over. So a buffer is free for the next op as early as it can be, an update happens in
// place, and a loop that makes a new array in each turn swaps between two buffers.
#include "schedule/schedules.h"

#include "passes/passes.h"
#include "schedule/stencil/stencil.h"

// One region of the host program, while it is being made.
typedef struct {
    Host *host;
    const Region *region;
    Values held;  // old arrays whose reference is this region's to release
    Values spent; // old arrays past their last use, which wait for the stretch that may still read them
    Ops stretch;
} Scope;

// ---- References ----

static bool drop(Scope *scope, const Value *array) {
    int at = values_find(scope->held, array);
    if (at >= 0) scope->held.items[at] = scope->held.items[--scope->held.count];
    return at >= 0;
}

// A reference for a use that keeps the array.
static Value *take(Scope *scope, const Value *array, Use use) {
    Value *buffer = rewrite_value(&scope->host->r, array);
    if (!use_is_last(&scope->host->uses, array, use) || !drop(scope, array)) host_retain(scope->host, buffer);
    return buffer;
}

// Whether the region uses `array` after `op`, or at all if `op` is NULL.
static bool is_used_after(const Scope *scope, const Value *array, const Op *op) {
    const Uses *uses = &scope->host->uses;
    UseList list = uses_of(uses, array);
    for (int i = list.count - 1; i >= 0; i--) {
        if (!region_encloses(scope->region, list.items[i].region)) continue;
        const Op *user = use_within(list.items[i], scope->region);
        return !user || !op || uses->order[user->id] > uses->order[op->id];
    }
    return false;
}

// Takes from the region the arrays that it does not use after `op`.
static Values give_up(Scope *scope, const Op *op) {
    Values done = {0};
    LIST_EACH (array, scope->held)
        if (!is_used_after(scope, array, op)) LIST_PUSH(scope->host->arena, done, array);
    LIST_EACH (array, done) drop(scope, array);
    return done;
}

static void release_spent(Scope *scope, const Op *op) {
    Host *host = scope->host;
    Values done = give_up(scope, op);
    LIST_EACH (array, done) LIST_PUSH(host->arena, scope->spent, array);
    if (scope->stretch.count) return;
    host_release(host, rewrite_values(&host->r, scope->spent));
    host_release_temporaries(host);
    scope->spent = NO_VALUES;
}

static void hold(Scope *scope, Values values) {
    LIST_EACH (value, values)
        if (value_is_array(value)) LIST_PUSH(scope->host->arena, scope->held, value);
}

// ---- Stretches ----

static void end_stretch(Scope *scope) {
    if (scope->stretch.count) schedule_stretch(scope->host, scope->stretch);
    scope->stretch = (Ops){0};
}

static bool is_in_stretch(const Scope *scope, const Op *op) {
    LIST_EACH (member, scope->stretch)
        if (member == op) return true;
    return false;
}

static bool is_consumed_by(const Scope *scope, const Value *array, const Op *op) {
    LIST_EACH (use, uses_of(&scope->host->uses, array))
        if (use_consumes(use) && region_encloses(scope->region, use.region) && use_within(use, scope->region) == op)
            return true;
    return false;
}

// `own` has seen to it that an array which the op consumes is not used afterwards.
static void extend_stretch(Scope *scope, const Op *op) {
    Host *host = scope->host;
    Values inputs = op_inputs(host->arena, op);
    LIST_EACH (array, inputs)
        LIST_EACH (size, value_shape(array))
            if (host->is_on_device[size->id]) end_stretch(scope); // which may be what computes it
    LIST_EACH (array, inputs) {
        if (!value_is_array(array) || !is_consumed_by(scope, array, op) || !drop(scope, array)) continue;
        if (!is_in_stretch(scope, array->op))
            rewrite_bind(&host->r, array,
                         host_own(host, rewrite_value(&host->r, array), host_scalars(host, value_shape(array))));
        bool lives_on = false;
        LIST_EACH (result, op->results) lives_on |= value_is_array(result) && array_origin(result) == array;
        if (!lives_on) LIST_PUSH(host->arena, scope->spent, array);
    }
    if (op->opcode == OP_PACK) host_allocate_results(host, op, NO_VALUES);
    LIST_EACH (result, op->results)
        if (value_is_array(result) && op->opcode != OP_PACK)
            rewrite_bind(&host->r, result, rewrite_value(&host->r, array_origin(result)));
    LIST_PUSH(host->arena, scope->stretch, op);
}

// Whether the host may run `op` ahead of the stretch that comes before it.
static bool may_overtake(const Scope *scope, const Op *op) {
    if (op->opcode != OP_CHECK) return op->region_count == 0 && !op_has(op, TRAIT_EFFECT) && op->opcode != OP_EMPTY;
    LIST_EACH (member, scope->stretch)
        if (op_contains(member, OP_CHECK)) return false;
    LIST_EACH (operand, op->operands)
        if (value_is_array(operand) || scope->host->is_on_device[operand->id]) return false;
    return true;
}

// ---- Branches and loops ----

// What crosses the edge of a region: an array or a scalar on the device as a buffer, and other scalars as they are.
static bool crosses_as_buffer(const Host *host, const Value *value) {
    return value_is_array(value) || host->is_on_device[value->id];
}

// Hands over `old`, the operands of `op` or else the region's yields. The last of them become `targets`.
static Values hand_over(Scope *scope, Values old, const Op *op, Values targets) {
    Host *host = scope->host;
    Values handed = {0};
    for (int i = 0, j = targets.count - old.count; i < old.count; i++, j++) {
        const Value *value = old.items[i];
        LIST_PUSH(host->arena, handed,
                  value_is_array(value) ? take(scope, value, (Use){op, scope->region, i})
                  : j >= 0 && crosses_as_buffer(host, targets.items[j]) ? host_take_cell(host, value)
                                                                        : host_scalar(host, value));
    }
    return handed;
}

// Makes the parameters of the open region, or else the results of `op`.
static void receive(Host *host, Values old, Op *op) {
    LIST_EACH (value, old) {
        Type type = {value_scalar(value), crosses_as_buffer(host, value) ? FORM_GLOBAL : FORM_SCALAR};
        if (op)
            build_result(host->b, op, type);
        else
            build_parameter(host->b, type);
    }
}

static void bind_received(Host *host, Values old, Values received) {
    for (int i = 0; i < old.count; i++) {
        if (host->is_on_device[old.items[i]->id])
            host_adopt_cell(host, old.items[i], received.items[i]);
        else
            rewrite_bind(&host->r, old.items[i], received.items[i]);
    }
}

static Values lower_region(Host *host, const Region *region, Values held, Values targets);

// A branch takes over the arrays that die in it, so that it may update them in place.
static void lower_control(Scope *scope, const Op *op) {
    Host *host = scope->host;
    bool branches = op->opcode == OP_IF;
    Values operands = hand_over(scope, op->operands, op, branches ? NO_VALUES : op->results);
    StencilLoop stencil = op->opcode == OP_FOR ? stencil_begin(host, op, operands.items[0]) : (StencilLoop){0};
    if (stencil.tiling) operands.items[0] = stencil.single_steps;
    Op *copy = build_begin(host->b, (OpParts){op->opcode, operands});
    Values held = branches ? give_up(scope, op) : NO_VALUES;
    Values buffers = rewrite_values(&host->r, held);
    for (int i = 0; i < op->region_count; i++) {
        rewrite_bind_all(&host->r, held, buffers); // the other branch may have made them its own
        build_region(host->b, copy);
        receive(host, op->regions[i]->parameters, NULL);
        build_yield(host->b, lower_region(host, op->regions[i], held, op->results));
    }
    receive(host, op->results, copy);
    bind_received(host, op->results, stencil_finish(host, stencil, build_end(host->b, copy)));
}

// ---- Other ops ----

static Value *view_of(Host *host, const Value *array, Value *buffer) {
    Type type = type_array(value_scalar(array), host_scalars(host, value_shape(array)));
    return build_op(host->b, (OpParts){OP_VIEW, VALUES(buffer), &type, 1}).items[0];
}

static void lower_message(Host *host, const Op *op) {
    Values operands = {0};
    LIST_EACH (operand, op->operands)
        LIST_PUSH(host->arena, operands,
                  value_is_array(operand) ? view_of(host, operand, rewrite_value(&host->r, operand))
                                          : host_scalar(host, operand));
    rewrite_copy_with(&host->r, op, operands);
}

static void lower_parallel(Scope *scope, const Op *op) {
    Host *host = scope->host;
    Values destinations = op->opcode == OP_SCATTER ? op_destinations(op) : NO_VALUES;
    for (int i = 0; i < destinations.count; i++) {
        const Value *array = destinations.items[i];
        Value *buffer = take(scope, array, (Use){op, scope->region, op_space(op).count + i});
        rewrite_bind(&host->r, op->results.items[i], host_own(host, buffer, host_scalars(host, value_shape(array))));
    }
    schedule_parallel(host, op);
}

static void lower_op(Scope *scope, const Op *op) {
    Host *host = scope->host;
    if (op->opcode == OP_INDEX && !scope->stretch.count &&
        host_leave_in_array(host, op, values_find(scope->held, op_operand(op, 0)) < 0))
        return;
    if (placement_wants_a_thread(host, op)) {
        extend_stretch(scope, op);
        return;
    }
    if (!may_overtake(scope, op)) {
        end_stretch(scope);
        release_spent(scope, op->previous);
    }
    if (op_has(op, TRAIT_PARALLEL)) {
        lower_parallel(scope, op);
    } else if (op->region_count) {
        lower_control(scope, op);
    } else if (op_has(op, TRAIT_EFFECT)) {
        lower_message(host, op);
    } else if (op->opcode == OP_EMPTY) {
        host_allocate_results(host, op, NO_VALUES);
    } else if (op_gives_arrays(op)) {
        rewrite_bind(&host->r, op_result(op),
                     build_argument(host->b, (int)op->attribute, (Type){value_scalar(op_result(op)), FORM_GLOBAL}));
    } else if (!host->is_on_device[op_result(op)->id]) {
        rewrite_copy(&host->r, op);
    }
}

// Gives the region's yields, as they cross to `targets`.
static Values lower_region(Host *host, const Region *region, Values held, Values targets) {
    Scope scope = {host, region, values_join(host->arena, held, NO_VALUES)};
    Values outer_cells = host->region_cells;
    const Position *position = host->b->position;
    host->region_cells = NO_VALUES;
    bind_received(host, region->parameters, host->b->region->parameters);
    hold(&scope, region->parameters);
    release_spent(&scope, NULL);
    EACH_OP (op, region) {
        host->b->position = op->position;
        lower_op(&scope, op);
        hold(&scope, op->results);
        release_spent(&scope, op);
    }
    end_stretch(&scope);
    release_spent(&scope, region->last);

    host->b->position = position;
    Values yields = hand_over(&scope, region->yields, NULL, targets);
    LIST_EACH (yield, region->yields) host_scalars(host, value_shape(yield)); // while their cells last
    host_release(host, values_join(host->arena, rewrite_values(&host->r, scope.held), host->region_cells));
    host->region_cells = outer_cells;
    return yields;
}

Function *pass_schedule(const Function *function, const PassOptions *options, const Target *target) {
    Arena *arena = function->arena;
    Builder b = builder_start(function_create(arena, function->name, function->position, STAGE_KERNELS));
    Host host = {
        .arena = arena,
        .target = target,
        .options = options,
        .b = &b,
        .r = rewriter_start(&b, function, NULL, NULL),
        .uses = uses_find(function),
        .old_integers = integers_create(function),
        .new_integers = integers_create(b.function),
        .is_on_device = ARENA_ARRAY(arena, bool, function->id_count),
        .is_size = ARENA_ARRAY(arena, bool, function->id_count),
        .cells = ARENA_ARRAY(arena, Value *, function->id_count),
        .offsets = ARENA_ARRAY(arena, Value *, function->id_count),
    };
    placement_decide(&host);

    Values old = function->body->yields, results = lower_region(&host, function->body, NO_VALUES, NO_VALUES);
    for (int i = 0; i < old.count; i++) {
        if (!value_is_array(old.items[i])) continue;
        Value *buffer = host_own(&host, results.items[i], host_scalars(&host, value_shape(old.items[i])));
        results.items[i] = view_of(&host, old.items[i], buffer);
    }
    build_return(&b, results);
    return b.function;
}
