// The steps of a patch. Each stage's body is copied for each cell of the brick, with its own arithmetic in its own
// order. Its reads become registers, and a comparison of indices is a constant unless the cell may be at an edge.
#include "schedule/stencil/stencil.h"

#include <stdlib.h>

static int floor_quotient(int x, int divisor) { return x / divisor - (x % divisor < 0); }

// ---- Neighbours ----

// The slots of a seam are rows with a word for each thread.
static Value *seam_offset(const Patch *patch, const Seam *seam, int word, Value *thread) {
    Builder *b = patch->k->b;
    int threads = patch->tiling->threads;
    return shifted(b, plus(b, scaled(b, patch->parity, seam->count * threads), thread), seam->slots[word] * threads);
}

static bool publish_seams(Patch *patch) {
    bool has_seams = false;
    LIST_EACH (seam, patch->seams) {
        if (seam.stage != patch->stage) continue;
        for (int word = 0; word < patch->tiling->words; word++)
            if (seam.slots[word] >= 0)
                store(patch->k->b, seam.room, seam_offset(patch, &seam, word, patch->k->thread),
                      SPARSE_AT(patch->bricks, seam.array->id).items[word]);
        has_seams = true;
    }
    return has_seams;
}

// Past the patch's rim, this is some other cell of the array, which reaches only the halo.
static Value *take_from_thread(Patch *patch, const Value *array, int word, int distance, bool is_in_warp) {
    Builder *b = patch->k->b;
    Value *thread = both(b, shifted(b, patch->k->thread, distance), number(b, patch->tiling->threads - 1));
    LIST_EACH (seam, patch->seams)
        if (!is_in_warp && seam.stage == patch->stage && seam.array == array)
            return load(b, seam.room, seam_offset(patch, &seam, word, thread));
    Values own = values_slice(SPARSE_AT(patch->bricks, array->id), word, 1);
    return shuffle(b, distance < 0 ? SHUFFLE_UP : SHUFFLE_DOWN, own, number(b, abs(distance))).items[0];
}

// `spot` counts words, and may lie outside the brick.
static Value *fetch_word(Patch *patch, const Value *array, Spot spot) {
    int word = 0, distance = 0;
    bool is_own = true, is_in_warp = true;
    for (int axis = 0; axis < patch->tiling->rank; axis++) {
        const PatchAxis *along = &patch->tiling->axes[axis];
        int bricks = floor_quotient(spot.at[axis], along->words);
        word = word * along->words + spot.at[axis] - bricks * along->words;
        distance = distance * along->threads + bricks;
        is_own &= bricks == 0;
        is_in_warp &= bricks == 0 || along->is_in_warp;
    }
    if (is_own) return SPARSE_AT(patch->bricks, array->id).items[word];
    LIST_EACH (known, patch->fetched)
        if (known.array == array && known.word == word && known.distance == distance) return known.value;

    Builder *b = patch->k->b;
    Region *here = b->region;
    b->region = patch->step; // ahead of any branch that the read stands in
    Value *value = take_from_thread(patch, array, word, distance, is_in_warp);
    b->region = here;
    LIST_PUSH(patch->k->arena, patch->fetched, (Fetched){array, word, distance, value});
    return value;
}

// The word that begins at any cell.
static Value *fetch(Patch *patch, const Value *array, Spot cell) {
    Builder *b = patch->k->b;
    int pack = patch->tiling->pack, *column = &cell.at[patch->tiling->rank - 1];
    int bits = 8 * (*column - floor_quotient(*column, pack) * pack);
    *column = floor_quotient(*column, pack);
    Value *low = fetch_word(patch, array, cell);
    if (bits == 0) return low;
    ++*column;
    Value *high = fetch_word(patch, array, cell);
    return either(b, bits_down(b, low, like(b, low, bits)), bits_up(b, high, like(b, high, 32 - bits)));
}

// ---- Edges ----

// Whether the brick's `cell` along `axis` is at `place` in any thread of any block.
static bool may_be_at(const Patch *patch, int axis, int cell, int place) {
    const StencilAxis *rule = &patch->tiling->stencil->axes[axis];
    int cells = patch->tiling->axes[axis].cells;
    if (place == INTERIOR) return true;
    if (!patch->may_touch_edges || abs(place) > rule->margin) return false;
    return rule->wraps || (abs(place) - 1) % cells == (place > 0 ? cell : cells - 1 - cell);
}

static Value *is_at(Patch *patch, int axis, int cell, int place) {
    Builder *b = patch->k->b;
    Value *size = rewrite_value(&patch->r, patch->tiling->stencil->space.items[axis]);
    return equals(b, patch->indices[axis].items[cell], place > 0 ? number(b, place - 1) : shifted(b, size, place));
}

// The one outcome at all places that the current cell may be at along `axis`.
static int outcome_along(const Patch *patch, const Outcomes *outcomes, int axis) {
    int common = OUTCOME_UNREACHED;
    for (int place = -FARTHEST_PLACE; place <= FARTHEST_PLACE; place++) {
        int outcome = outcome_at(outcomes, axis, place);
        if (outcome == OUTCOME_UNREACHED || !may_be_at(patch, axis, patch->cell.at[axis], place)) continue;
        common = common == OUTCOME_UNREACHED || common == outcome ? outcome : OUTCOME_VARIES;
    }
    return common;
}

static bool decide_comparison(Patch *patch, const Op *op, const Outcomes *outcomes) {
    for (int axis = 0; axis < patch->tiling->rank; axis++) {
        int outcome = outcome_along(patch, outcomes, axis);
        if (outcome != true && outcome != false) continue;
        rewrite_bind(&patch->r, op_result(op), build_bool(patch->k->b, outcome));
        return true;
    }
    return false;
}

// Chooses for one of the `pack` cells that lie side by side in the words.
static Value *choose_part(Builder *b, int pack, int part, Value *condition, Value *yes, Value *no) {
    if (pack == 1) return build_select(b, condition, yes, no);
    Value *mask = build_select(b, condition, like(b, yes, INT64_C(255) << 8 * part), like(b, yes, 0));
    return either(b, both(b, yes, mask), both(b, no, opposite(b, mask)));
}

// `source` has the read's offsets along the axes before `axis`.
static Value *read_along(Patch *patch, const Op *read, int axis, Spot source) {
    const Tiling *tiling = patch->tiling;
    if (axis == tiling->rank) return fetch(patch, op_operand(read, 0), source);
    const Outcomes *offsets = SPARSE_AT(tiling->stencil->outcomes, read->id);
    int cell = patch->cell.at[axis], pack = axis == tiling->rank - 1 ? tiling->pack : 1;
    int usual = outcome_at(offsets, axis, INTERIOR) == OUTCOME_UNREACHED ? 0 : outcome_at(offsets, axis, INTERIOR);
    source.at[axis] = cell + usual;
    Value *word = read_along(patch, read, axis + 1, source);
    for (int place = -FARTHEST_PLACE; place <= FARTHEST_PLACE; place++) {
        int offset = outcome_at(offsets, axis, place);
        for (int part = 0; part < pack && offset != usual && offset != OUTCOME_UNREACHED; part++) {
            if (!may_be_at(patch, axis, cell + part, place)) continue;
            source.at[axis] = cell + offset;
            word = choose_part(patch->k->b, pack, part, is_at(patch, axis, cell + part, place),
                               read_along(patch, read, axis + 1, source), word);
        }
    }
    return word;
}

Value *patch_read(Patch *patch, const Op *read) { return read_along(patch, read, 0, patch->cell); }

// ---- Cells ----

static Value *read_from_memory(Patch *patch, const Op *read) {
    Kernel *k = patch->k;
    const Value *array = op_operand(read, 0);
    Place at = place_within(k, place_of_result(k, array), rewrite_values(&patch->r, value_shape(array)),
                            rewrite_values(&patch->r, values_from(read->operands, 1)));
    return load_as(k->b, ORDER_CONSTANT, at.pointer, at.offset);
}

// The analysis has shown that every check holds.
static bool visit(Rewriter *r, const Op *op) {
    Patch *patch = r->context;
    const Outcomes *outcomes = SPARSE_AT(patch->tiling->stencil->outcomes, op->id);
    if (op->opcode == OP_INDEX) {
        rewrite_bind(r, op_result(op), outcomes ? patch_read(patch, op) : read_from_memory(patch, op));
        return true;
    }
    if (op->opcode == OP_IF && value_is_constant(rewrite_value(r, op_operand(op, 0)))) {
        const Region *taken = op->regions[value_equals(rewrite_value(r, op_operand(op, 0)), false)];
        rewrite_bind_all(r, op->results, rewrite_inline(r, taken, NO_VALUES));
        return true;
    }
    return op->opcode == OP_CHECK || (outcomes && decide_comparison(patch, op, outcomes));
}

void patch_enter_cell(Patch *patch, Spot cell) {
    patch->cell = cell;
    LIST_EACH (index, patch->stage->regions[0]->parameters)
        rewrite_bind(&patch->r, index, patch->indices[index->place].items[cell.at[index->place]]);
}

static Values evaluate_word(Patch *patch, int word) {
    const Tiling *tiling = patch->tiling;
    const Region *body = patch->stage->regions[0];
    Spot cell = spot_of_word(tiling, word);
    cell.at[tiling->rank - 1] *= tiling->pack;
    if (tiling->pack > 1) return patch_evaluate_bytes(patch, cell);
    patch_enter_cell(patch, cell);
    return rewrite_inline(&patch->r, body, rewrite_values(&patch->r, body->parameters));
}

static void run_stage(Patch *patch, const Op *stage) {
    patch->stage = stage;
    patch->fetched.count = 0;
    bool has_seams = publish_seams(patch);
    if (has_seams) barrier(patch->k->b);
    LIST_EACH (result, stage->results) SPARSE_AT(patch->bricks, result->id) = NO_VALUES;
    for (int word = 0; word < patch->tiling->words; word++) {
        Values items = evaluate_word(patch, word);
        LIST_EACH (result, stage->results)
            LIST_PUSH(patch->k->arena, SPARSE_AT(patch->bricks, result->id), items.items[result->place]);
    }
    if (has_seams && !patch->tiling->alternates) barrier(patch->k->b);
}

// What the host computes for a single step must have the host's bits here too.
static void run_scalar(Patch *patch, const Op *op) {
    Op copy = *op;
    if (op_has(op, TRAIT_MATH) && !patch->k->host->is_on_device[op_result(op)->id]) copy.attribute = MATH_AS_ON_HOST;
    rewrite_op(&patch->r, &copy);
}

Values patch_iterate(Patch *patch, Values words, Steps steps, bool may_touch_edges) {
    Builder *b = patch->k->b;
    Arena *arena = patch->k->arena;
    const Tiling *tiling = patch->tiling;
    const Stencil *stencil = tiling->stencil;
    const Region *body = stencil->loop->regions[0];
    Values carried = values_join(arena, words, steps.counters), next = {0};
    Value *step = open_for(b, clamped(b, steps.count, 1, tiling->depth), &carried);
    patch->may_touch_edges = may_touch_edges;
    patch->step = b->region;
    patch->parity = both(b, step, number(b, tiling->alternates));
    rewrite_bind(&patch->r, body->parameters.items[0], plus(b, steps.turn, step));
    rewrite_bind_all(&patch->r, stencil->counters, values_from(carried, words.count));
    for (int i = 0; i < stencil->fields.count; i++)
        SPARSE_AT(patch->bricks, stencil->fields.items[i]->id) =
            values_slice(carried, i * tiling->words, tiling->words);

    EACH_OP (op, body) (op->opcode == OP_MAP ? run_stage : run_scalar)(patch, op);

    LIST_EACH (field, stencil->fields)
        next = values_join(arena, next, SPARSE_AT(patch->bricks, body->yields.items[field->place]->id));
    LIST_EACH (counter, stencil->counters)
        LIST_PUSH(arena, next, rewrite_value(&patch->r, body->yields.items[counter->place]));
    return values_slice(close_for(b, next), 0, words.count);
}

void patch_prepare(Patch *patch) {
    Kernel *k = patch->k;
    const Tiling *tiling = patch->tiling;
    patch->r = (Rewriter){k->b, k->r.from, k->r.images, visit, patch};
    patch->bricks.store = sparse_create(k->arena);
    kernel_values(k, tiling->stencil->space);
    LIST_EACH (stage, tiling->stencil->stages) {
        Values inputs = op_captures(k->arena, stage);
        LIST_EACH (array, inputs) {
            Seam seam = {stage, array, ARENA_ARRAY(k->arena, int, tiling->words)};
            if (!value_is_array(array) || !(seam.count = stencil_seam(tiling, k->arena, stage, array, seam.slots)))
                continue;
            int sets = 1 + tiling->alternates;
            seam.room = kernel_shared(k, word_scalar(tiling, array), sets * seam.count * tiling->threads);
            LIST_PUSH(k->arena, patch->seams, seam);
        }
    }
}
