// Several turns of a stencil loop in one pass over memory. A block copies a patch of every field into room of its own,
// which fits in its cache, and steps it there. Patches overlap by a halo, of which each step leaves out a little more.
//
// A patch numbers its cells as the array does, and along an axis that wraps goes on counting past the ends.
#include "schedule/cpu/cpu.h"

#include "analysis/work.h"
#include "schedule/stencil/stencil.h"
#include <math.h>

enum {
    PATCH_BYTES = 512 << 10, // of all arrays that a step touches
    ROW_BYTES = 2048,
    DEEPEST = 16,
    ALIGNMENT = 64,         // cells, of a row in a patch
    CACHED_BYTES = 1 << 20, // of the fields, up to which single steps stay in the caches anyway
};

// ---- The plan ----

static int bytes_of(Values arrays) {
    int bytes = 0;
    LIST_EACH (array, arrays) bytes += scalar_bytes(value_scalar(array));
    return bytes;
}

// Gives the share of a step's cells that are not computed in another patch too.
static double set_depth(Tiling *tiling, int depth) {
    double share = 1;
    tiling->depth = depth;
    for (int axis = 0; axis < tiling->rank; axis++) {
        PatchAxis *along = &tiling->axes[axis];
        along->halo = depth * tiling->stencil->axes[axis].reach;
        along->side = along->halo + 1; // the least size, as a halo wraps only once
        share *= (double)along->stride / (along->stride + along->halo);
    }
    return share;
}

const char *cpu_stencil_plan(Tiling *tiling, bool is_forced) {
    const Stencil *stencil = tiling->stencil;
    int bytes = bytes_of(stencil->fields), last = tiling->rank - 1, reaching = 0;
    LIST_EACH (stage, stencil->stages) bytes += bytes_of(stage->results);
    for (int axis = 0; axis < last; axis++) reaching += stencil->axes[axis].reach > 0;
    int cells = PATCH_BYTES / bytes,
        row = reaching ? ROW_BYTES / reaching / reaching / scalar_bytes(value_scalar(stencil->fields.items[0])) : cells;
    tiling->axes[last].stride = is_forced ? ALIGNMENT : (row + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    for (int axis = 0; axis < last; axis++) {
        int side = (int)fmax(pow((double)cells / row, 1.0 / reaching), 4);
        tiling->axes[axis].stride = !stencil->axes[axis].reach ? 1 : is_forced ? 8 : side;
    }
    int depth = is_forced ? 3 : DEEPEST;
    while (set_depth(tiling, depth) < (reaching > 1 ? 0.7 : 0.85) && !is_forced)
        if (--depth < 2) return "the overlap of patches would cost more than it saves";
    tiling->least_cells = is_forced ? 0 : CACHED_BYTES / bytes_of(stencil->fields);
    return NULL;
}

// ---- A patch ----

typedef struct {
    Value *low, *high; // the high end is left out
} Interval;

typedef struct {
    Kernel *k;
    const Tiling *tiling;
    Values space;
    Interval own[MAX_RANK];
    int before[MAX_RANK], lengths[MAX_RANK]; // cells in the room before the patch's own, and in all
    int64_t cells;
    Values rooms;           // by scalar type
    int *slots;             // by old id: the first of those in its room that a field or a stage's result may have
    Value **starts;         // by old id: where in its room the array is now
    Value *turns[MAX_RANK]; // what the cells at hand add to their indices in the array, for those in the patch
    Values indices;         // of the cell at hand
    const Op *stage;
    Values buffers; // of the fields, in a copy
} CpuPatch;

static Value *room_of(const CpuPatch *patch, const Value *array) { return patch->rooms.items[value_scalar(array)]; }

static Value *offset_in_room(const CpuPatch *patch, const Value *array, Values indices) {
    Builder *b = patch->k->b;
    Value *offset = number(b, 0);
    for (int axis = 0; axis < indices.count; axis++) {
        Value *origin = minus(b, shifted(b, patch->own[axis].low, -patch->before[axis]), patch->turns[axis]);
        offset = plus(b, scaled(b, offset, patch->lengths[axis]), minus(b, indices.items[axis], origin));
    }
    Integers *integers = patch->k->host->new_integers;
    return integers_build(integers, b, integers_polynomial(integers, plus(b, patch->starts[array->id], offset)));
}

// A read that has wrapped lies at the far end of the array, but beside the own cell in the patch.
static Value *read_in_patch(Kernel *k, const Op *read) {
    const CpuPatch *patch = k->reader;
    Builder *b = k->b;
    const Value *array = op_operand(read, 0);
    if (!patch->starts[array->id]) return NULL;
    Values indices = rewrite_values(&k->r, values_from(read->operands, 1));
    for (int axis = 0; axis < indices.count; axis++) {
        const StencilAxis *rule = &patch->tiling->stencil->axes[axis];
        if (!rule->wraps) continue;
        Value *index = indices.items[axis], *own = patch->indices.items[axis], *size = patch->space.items[axis];
        Value *back = build_select(b, below(b, shifted(b, own, rule->reach), index), minus(b, index, size), index);
        indices.items[axis] =
            build_select(b, below(b, shifted(b, index, rule->reach), own), plus(b, index, size), back);
        Polynomial distance = integers_polynomial(k->host->new_integers, minus(b, index, own));
        if (polynomial_as_constant(distance, &(int64_t){0})) indices.items[axis] = index;
    }
    return load(b, room_of(patch, array), offset_in_room(patch, array, indices));
}

// Visits the cells up to `steps` turns' reach from the patch's own. Where that passes an end of an axis that wraps, it
// takes the part before the array, the part within and the part after.
static void each_cell(CpuPatch *patch, Value *steps, Sweep sweep, PointVisitor visit) {
    Builder *b = patch->k->b;
    Row row = {0};
    int loops = 0;
    for (int axis = 0; axis < patch->space.count; axis++) {
        const StencilAxis *rule = &patch->tiling->stencil->axes[axis];
        if (axis)
            LIST_PUSH(patch->k->arena, row.outer, plus(b, row.first, open_for(b, minus(b, row.end, row.first), NULL)));
        row.size = patch->space.items[axis];
        Value *turns = rule->wraps ? times(b, shifted(b, open_for(b, number(b, 3), NULL), -1), row.size) : number(b, 0);
        Value *halo = scaled(b, steps, rule->reach);
        row.first = most(b, minus(b, minus(b, patch->own[axis].low, halo), turns), number(b, 0));
        row.end = least(b, minus(b, plus(b, patch->own[axis].high, halo), turns), row.size);
        patch->turns[axis] = turns;
        loops += (axis > 0) + rule->wraps;
    }
    when(b, below(b, row.first, row.end));
    lanes_along_row(patch->k, sweep, row, NO_VALUES, visit, patch);
    end_when(b);
    while (loops-- > 0) close_for(b, NO_VALUES);
}

static Values copy_in(Kernel *k, void *context, Values indices, Values carried) {
    const CpuPatch *patch = context;
    for (int i = 0; i < patch->buffers.count; i++) {
        const Value *field = patch->tiling->stencil->fields.items[i];
        Place from = place_within(k, place_of_buffer(k->b, patch->buffers.items[i]), patch->space, indices);
        store(k->b, room_of(patch, field), offset_in_room(patch, field, indices),
              load(k->b, from.pointer, from.offset));
    }
    return carried;
}

static Values copy_out(Kernel *k, void *context, Values indices, Values carried) {
    const CpuPatch *patch = context;
    for (int i = 0; i < patch->buffers.count; i++) {
        const Value *field = patch->tiling->stencil->fields.items[i];
        Place to = place_within(k, place_of_buffer(k->b, patch->buffers.items[i]), patch->space, indices);
        to.streams = is_past_the_caches(k->b, value_scalar(field), patch->space);
        thread_write_scalar(k, to, load(k->b, room_of(patch, field), offset_in_room(patch, field, indices)));
    }
    return carried;
}

static Values step_cell(Kernel *k, void *context, Values indices, Values carried) {
    CpuPatch *patch = context;
    patch->indices = indices;
    Values cell = rewrite_inline(&k->r, patch->stage->regions[0], indices);
    LIST_EACH (result, patch->stage->results)
        store(k->b, room_of(patch, result), offset_in_room(patch, result, indices), cell.items[result->place]);
    return carried;
}

// ---- Steps ----

// For how many turns after its own an array is still some field.
static int turns_kept(const Stencil *stencil, const Value *array, int limit) {
    int longest = 0;
    LIST_EACH (field, stencil->fields) {
        if (limit == 0 || stencil->loop->regions[0]->yields.items[field->place] != array) continue;
        int turns = 1 + turns_kept(stencil, field, limit - 1);
        if (turns > longest) longest = turns;
    }
    return longest;
}

static int slots_of_result(const Stencil *stencil, const Value *result) {
    return 1 + turns_kept(stencil, result, stencil->fields.count);
}

static Value *start_of_slot(const CpuPatch *patch, const Value *array, Value *later) {
    Builder *b = patch->k->b;
    Value *slot = shifted(b, later, patch->slots[array->id]);
    return scaled(b, plus(b, times(b, slot, patch->k->slots), patch->k->slot), patch->cells);
}

// With several stages, each covers the reach of the whole turn, and nothing uses the cells that come from stale ones.
static void step_patch(CpuPatch *patch, Steps steps) {
    Kernel *k = patch->k;
    Builder *b = k->b;
    const Stencil *stencil = patch->tiling->stencil;
    const Region *body = stencil->loop->regions[0];
    Values carried = values_join(k->arena, steps.counters, NO_VALUES), next = {0};
    LIST_EACH (field, stencil->fields) LIST_PUSH(k->arena, carried, patch->starts[field->id]);
    Value *step = open_for(b, steps.count, &carried), *left = minus(b, steps.count, step);
    rewrite_bind(&k->r, body->parameters.items[0], plus(b, steps.turn, step));
    rewrite_bind_all(&k->r, stencil->counters, carried);
    for (int i = 0; i < stencil->fields.count; i++)
        patch->starts[stencil->fields.items[i]->id] = carried.items[steps.counters.count + i];
    EACH_OP (op, body) {
        if (op->opcode != OP_MAP) {
            rewrite_op(&k->r, op);
            continue;
        }
        LIST_EACH (result, op->results)
            patch->starts[result->id] =
                start_of_slot(patch, result, modulo(b, step, number(b, slots_of_result(stencil, result))));
        patch->stage = op;
        Sweep sweep = sweep_for(k, op);
        each_cell(patch, shifted(b, left, -(stencil->stages.count == 1)), sweep, step_cell);
    }
    LIST_EACH (counter, stencil->counters)
        LIST_PUSH(k->arena, next, rewrite_value(&k->r, body->yields.items[counter->place]));
    LIST_EACH (field, stencil->fields) LIST_PUSH(k->arena, next, patch->starts[body->yields.items[field->place]->id]);
    carried = close_for(b, next);
    for (int i = 0; i < stencil->fields.count; i++)
        patch->starts[stencil->fields.items[i]->id] = carried.items[steps.counters.count + i];
}

// ---- The launch ----

static void allocate_rooms(Host *host, CpuPatch *patch, Value *cores) {
    const Stencil *stencil = patch->tiling->stencil;
    int counts[SCALAR_COUNT] = {0};
    LIST_EACH (field, stencil->fields) patch->slots[field->id] = counts[value_scalar(field)]++;
    LIST_EACH (stage, stencil->stages) {
        LIST_EACH (result, stage->results) {
            patch->slots[result->id] = counts[value_scalar(result)];
            counts[value_scalar(result)] += slots_of_result(stencil, result);
        }
    }
    for (Scalar scalar = 0; scalar < (Scalar)SCALAR_COUNT; scalar++)
        LIST_PUSH(host->arena, patch->rooms,
                  counts[scalar]
                      ? value_noted(
                            host_temporary(host, scalar, VALUES(cores, number(host->b, counts[scalar] * patch->cells))),
                            "the patches that each core steps")
                      : NULL);
}

void cpu_stencil_launch(Host *host, const Tiling *tiling, Steps steps, Values from, Values to) {
    Builder *b = host->b;
    const Stencil *stencil = tiling->stencil;
    int ids = host->r.from->id_count;
    CpuPatch patch = {.tiling = tiling,
                      .space = host_scalars(host, stencil->space),
                      .cells = 1,
                      .slots = ARENA_ARRAY(host->arena, int, ids),
                      .starts = ARENA_ARRAY(host->arena, Value *, ids)};
    Values grid = {0};
    for (int axis = 0; axis < tiling->rank; axis++) {
        int rim = tiling->axes[axis].halo + stencil->axes[axis].reach,
            multiple = axis == tiling->rank - 1 ? ALIGNMENT : 1;
        patch.before[axis] = (rim + multiple - 1) / multiple * multiple;
        patch.cells *= patch.lengths[axis] = tiling->axes[axis].stride + 2 * patch.before[axis];
        LIST_PUSH(host->arena, grid, over_rounded_up(b, patch.space.items[axis], number(b, tiling->axes[axis].stride)));
    }
    Value *blocks = product_of(b, grid);
    allocate_rooms(host, &patch, least(b, blocks, host_processors(host)));
    const char *summary = arena_format(
        host->arena, "stencil: each block takes a patch through up to %d steps in its cache", tiling->depth);
    Kernel *k = patch.k =
        kernel_open(host, NULL, (Launch){"stencil", summary, blocks, lanes_width(host, stencil->stages.items[0])});
    kernel_admit(k, stencil->loop);
    k->read = read_in_patch, k->reader = &patch;
    Values corner = indices_at(b, grid, k->block);
    for (int axis = 0; axis < tiling->rank; axis++) {
        Value *low = scaled(b, corner.items[axis], tiling->axes[axis].stride);
        patch.own[axis] =
            (Interval){low, least(b, shifted(b, low, tiling->axes[axis].stride), patch.space.items[axis])};
    }
    LIST_EACH (field, stencil->fields) patch.starts[field->id] = start_of_slot(&patch, field, number(b, 0));
    patch.buffers = from;
    each_cell(&patch, steps.count, (Sweep){0}, copy_in);
    step_patch(&patch, steps);
    patch.buffers = to;
    each_cell(&patch, number(b, 0), (Sweep){0}, copy_out);
    kernel_close(k);
    host_release_temporaries(host);
}
