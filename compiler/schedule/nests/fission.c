// Taking a `map` apart, so that the parallelism inside it becomes more axes of ops of their own:
//
//     map i { s = reduce j {..};  map j {.. s ..} }   =>   S = map i { reduce j {..} };  map i { map j {.. S[i] ..} }
//
// Each new `map` repeats the scalar work before its phase, and reads earlier phases from their stored results.
#include "schedule/nests/fission.h"

#include "analysis/work.h"
#include "schedule/kit/arithmetic.h"

static const char between_phases[] = "stored because one step is done for all rows before the next";

typedef struct {
    Rewriter *r;
    const Op *map;
    Values space;
    SPARSE(Values) stored; // by the id of a phase: its results for all rows
} Fission;

static Fission start(Rewriter *r, const Op *map) {
    return (Fission){r, map, rewrite_values(r, op_space(map)), {sparse_create(r->from->arena)}};
}

static Values open_map(Builder *b, Values space, RowForm form) {
    Values indices = build_open_map(b, space);
    b->region->owner->attribute = form;
    return indices;
}

// For `--explain`.
static Values stored_as(Values arrays, Values old, const char *note) {
    for (int i = 0; i < arrays.count; i++) value_noted(arrays.items[i], note)->name = old.items[i]->name;
    return arrays;
}

static Values rows_of(Builder *b, Values arrays, Values indices) {
    Values rows = {0};
    LIST_EACH (array, arrays) LIST_PUSH(b->function->arena, rows, build_row(b, array, indices));
    return rows;
}

// Runs the body from `first` up to `end`.
static void replay(const Fission *fission, Values indices, const Op *first, const Op *end) {
    rewrite_bind_all(fission->r, fission->map->regions[0]->parameters, indices);
    for (const Op *op = first; op != end; op = op->next) {
        if (SPARSE_AT(fission->stored, op->id).count)
            rewrite_bind_all(fission->r, op->results,
                             rows_of(fission->r->b, SPARSE_AT(fission->stored, op->id), indices));
        else
            rewrite_op(fission->r, op);
    }
}

static void replay_before(const Fission *fission, Values indices, const Op *end) {
    replay(fission, indices, fission->map->regions[0]->first, end);
}

// A size that is negative belongs to a row that is never reached.
static Values close_phase(const Fission *fission, Values images, const Op *phase) {
    Values old = phase->results;
    Builder *b = fission->r->b;
    Type *types = ARENA_ARRAY(b->function->arena, Type, old.count);
    for (int i = 0; i < old.count; i++) {
        types[i] = rewrite_type(fission->r, old.items[i]->type);
        for (int axis = 0; axis < types[i].shape.count; axis++)
            types[i].shape.items[axis] = most(b, types[i].shape.items[axis], number(b, 0));
    }
    return stored_as(build_close_as(b, images, types), old, between_phases);
}

static Values close_as_the_map(const Fission *fission) {
    Rewriter *r = fission->r;
    Type *types = ARENA_ARRAY(r->from->arena, Type, fission->map->results.count);
    LIST_EACH (result, fission->map->results)
        types[result->place] =
            type_array(value_scalar(result), rewrite_values(r, values_from(value_shape(result), fission->space.count)));
    Values results = build_close_as(r->b, rewrite_values(r, fission->map->regions[0]->yields), types);
    rewrite_bind_all(r, fission->map->results, results); // so that each form has the map's names and notes
    return results;
}

static Values finish(const Fission *fission, RowForm form) {
    replay_before(fission, open_map(fission->r->b, fission->space, form), NULL);
    return close_as_the_map(fission);
}

Values fission_keep(Rewriter *r, const Op *map, RowForm form) {
    Fission fission = start(r, map);
    return finish(&fission, form);
}

// ---- A map for each phase ----

static bool is_outside(const Op *map, Values values) {
    LIST_EACH (value, values)
        if (op_encloses(map, value->region)) return false;
    return true;
}

static bool can_go_outside(const Op *map, const Op *loop) {
    return is_outside(map, values_slice(loop->operands, 0, 1)) &&
           value_equals(loop->regions[0]->yields.items[0], true) && !op_contains(loop, OP_UPDATE) &&
           !op_contains(loop, OP_SCATTER);
}

// The last phase stays in the final map, unless it is a loop.
static bool is_stored(const Rows *rows, const Op *phase) {
    return phase != rows->phases.items[rows->phases.count - 1] || phase->opcode == OP_FOR;
}

bool fission_can_separate(const Op *map, const Rows *rows) {
    LIST_EACH (phase, rows->phases) {
        bool is_plain = phase->opcode == OP_MAP || phase->opcode == OP_REDUCE || phase->opcode == OP_SCAN;
        bool is_shared = (phase->opcode == OP_FOR && can_go_outside(map, phase)) ||
                         (phase->opcode == OP_IF && is_outside(map, phase->operands));
        if (!is_plain && !is_shared) return false;
        LIST_EACH (result, phase->results)
            if (!is_outside(map, value_shape(result))) return false;
    }
    return !op_contains(map, OP_PRINT) && is_stored(rows, rows->phases.items[0]);
}

static Values separate_loop(const Fission *fission, const Op *loop, RowForm form) {
    Rewriter *r = fission->r;
    Builder *b = r->b;
    replay_before(fission, open_map(b, fission->space, form), loop);
    Values carried = close_phase(fission, rewrite_values(r, values_from(loop->operands, 1)), loop);
    Value *turn = open_for(b, rewrite_value(r, op_operand(loop, 0)), &carried);
    Values indices = open_map(b, fission->space, form);
    replay_before(fission, indices, loop);
    Values next =
        rewrite_inline(r, loop->regions[0], values_join(r->from->arena, VALUES(turn), rows_of(b, carried, indices)));
    return close_for(b, close_phase(fission, values_from(next, 1), loop));
}

static Values separate_phase(const Fission *fission, const Op *phase, RowForm form) {
    if (phase->opcode == OP_FOR) return separate_loop(fission, phase, form);
    replay_before(fission, open_map(fission->r->b, fission->space, form), phase->next);
    return close_phase(fission, rewrite_values(fission->r, phase->results), phase);
}

Values fission_store(Rewriter *r, const Op *map, Ops phases, RowForm form) {
    Fission fission = start(r, map);
    LIST_EACH (phase, phases) {
        r->b->position = phase->position;
        SPARSE_AT(fission.stored, phase->id) = separate_phase(&fission, phase, form);
    }
    r->b->position = map->position;
    return finish(&fission, form);
}

Values fission_separate(Rewriter *r, const Op *map, const Rows *rows, RowForm form) {
    Ops stored = {0};
    LIST_EACH (phase, rows->phases)
        if (is_stored(rows, phase)) LIST_PUSH(r->from->arena, stored, phase);
    return fission_store(r, map, stored, form);
}

// ---- Reductions in parts ----

typedef struct {
    Value *parts, *share;
    RowForm form;
    bool parts_are_last; // among the axes of the partial results, so that neighbouring blocks read neighbours
    Values partials;
} Split;

static Values close_reduce(Rewriter *r, const Op *reduce, Values element) {
    return build_close(r->b, rewrite_inline(r, reduce->regions[1], build_next(r->b, element)));
}

static Values with_part(const Split *split, Arena *arena, Values outer, Value *part) {
    return split->parts_are_last ? values_join(arena, outer, VALUES(part)) : values_join(arena, VALUES(part), outer);
}

static void reduce_parts(const Fission *fission, const Op *reduce, Split *split) {
    Rewriter *r = fission->r;
    Builder *b = r->b;
    int axes = fission->space.count;
    Values indices = open_map(b, with_part(split, r->from->arena, fission->space, split->parts), split->form);
    replay_before(fission, values_slice(indices, !split->parts_are_last, axes), reduce);
    Values space = rewrite_values(r, op_space(reduce));
    Value *first = times(b, indices.items[split->parts_are_last ? axes : 0], split->share);
    Value *count = least(b, split->share, minus(b, product_of(b, space), first));
    Value *position =
        plus(b, first, build_open_reduce(b, VALUES(count), rewrite_values(r, op_neutral(reduce))).items[0]);
    Values total = close_reduce(r, reduce, rewrite_inline(r, reduce->regions[0], indices_at(b, space, position)));
    split->partials = build_close(b, total);
    LIST_EACH (partial, split->partials) value_noted(partial, "a partial result for each part of a reduction");
}

// Opens the map that combines the parts, and leaves it open after that.
static Values combine_parts(const Fission *fission, const Op *reduce, const Split *split) {
    Rewriter *r = fission->r;
    Values indices = open_map(r->b, fission->space, ROWS_TEAM);
    replay_before(fission, indices, reduce);
    Value *part = build_open_reduce(r->b, VALUES(split->parts), rewrite_values(r, op_neutral(reduce))).items[0];
    rewrite_bind_all(
        r, reduce->results,
        close_reduce(r, reduce, rows_of(r->b, split->partials, with_part(split, r->from->arena, indices, part))));
    return indices;
}

static Split plan_split(const Fission *fission, const Op *reduce, Cut cut) {
    Builder *b = fission->r->b;
    Value *length = most(b, product_of(b, rewrite_values(fission->r, op_space(reduce))), number(b, 0)),
          *step = number(b, cut.step);
    Value *steps = over_rounded_up(b, over_rounded_up(b, length, step), most(b, cut.parts, number(b, 1)));
    Value *share = times(b, most(b, steps, number(b, 1)), step);
    return (Split){over_rounded_up(b, length, share), share, cut.form, cut.form == ROWS_BLOCK};
}

Values fission_split(Rewriter *r, const Op *map, const Rows *rows, Cut cut) {
    Fission fission = start(r, map);
    bool makes_items = false;
    LIST_EACH (phase, rows->phases) makes_items |= phase->opcode == OP_MAP;
    LIST_EACH (phase, rows->phases) {
        if (phase->opcode != OP_REDUCE) continue;
        r->b->position = phase->position;
        Split split = plan_split(&fission, phase, cut);
        reduce_parts(&fission, phase, &split);
        Values indices = combine_parts(&fission, phase, &split);
        if (!makes_items && !is_stored(rows, phase)) {
            replay(&fission, indices, phase->next, NULL);
            return close_as_the_map(&fission);
        }
        SPARSE_AT(fission.stored, phase->id) =
            stored_as(build_close(r->b, rewrite_values(r, phase->results)), phase->results, between_phases);
    }
    r->b->position = map->position;
    return finish(&fission, ROWS_UNDECIDED);
}

// ---- One row after another ----

static Value *put_item(Builder *b, Value *array, Values indices, Value *item) {
    if (!value_is_array(item)) return build_update(b, array, indices, item);
    Values inner = build_open_scatter(b, values_from(value_shape(array), indices.count), VALUES(array), NO_VALUES);
    Values yields =
        values_join(b->function->arena, VALUES(build_bool(b, true)), values_join(b->function->arena, indices, inner));
    LIST_PUSH(b->function->arena, yields, build_index(b, item, inner));
    return build_close(b, yields).items[0];
}

Values fission_serialise(Rewriter *r, const Op *map) {
    Builder *b = r->b;
    Values space = rewrite_values(r, op_space(map)), results = {0}, next = {0};
    LIST_EACH (result, map->results) LIST_PUSH(r->from->arena, results, build_empty(b, rewrite_type(r, result->type)));
    rewrite_bind_all(r, map->results, results);
    Values indices = indices_at(b, space, open_for(b, product_of(b, space), &results));
    Values items = rewrite_inline(r, map->regions[0], indices);
    for (int i = 0; i < items.count; i++)
        LIST_PUSH(r->from->arena, next, put_item(b, results.items[i], indices, items.items[i]));
    return close_for(b, next);
}
