// Lets a stencil loop set its borders, or its interior, by assignment. An `update` or a slice's `scatter` becomes a
// `map` over the whole array, which is then one more stage. What it reads of arrays of other shapes is computed there.
//
//     %b = update %a, 0, (index %a, 1)   =>   %b = map %n { |%i|  if %i == 0 { index %a, %i + 1 } else { index %a, %i }
//     }
//
// That would be waste with one step a launch, so it is tried, and where the loop would then run in passes the host
// chooses between that and the loop as written.
#include "schedule/stencil/stencil.h"

#include "passes/passes.h"

enum { MOST_INLINED = 64 }; // reads for one assignment

typedef struct {
    const PassOptions *options;
    Integers *integers;
    const Tiling **tilings; // by the id of a loop; NULL for the trial, which rewrites every loop
    const Op *loop;         // that is being rewritten
    const Op *assignment;
    int inlined;
} Overlay;

// Where an assignment writes along one axis: at `start`, plus one of its own indices or none.
typedef struct {
    Polynomial start;
    const Value *index;
} Interval;

static bool find_start(const Overlay *overlay, Arena *arena, const Op *op, const Value *place, Interval *along) {
    const Region *region = op->opcode == OP_SCATTER ? op->regions[0] : NULL;
    *along = (Interval){integers_polynomial(overlay->integers, place)};
    LIST_EACH (index, region ? region->parameters : NO_VALUES) {
        if (along->index || !polynomial_mentions(along->start, index->id)) continue;
        *along = (Interval){polynomial_subtract(arena, along->start, polynomial_unknown(arena, index->id)), index};
    }
    for (int i = 0; i < along->start.count; i++)
        for (int j = 0; j < along->start.terms[i].degree; j++)
            if (region &&
                op_encloses(op, integers_unknown(overlay->integers, along->start.terms[i].unknowns[j])->region))
                return false;
    return !along->start.too_large;
}

// Whether the op writes each cell of a box once.
static bool find_box(const Overlay *overlay, Arena *arena, const Op *op, Interval *box) {
    bool scatters = op->opcode == OP_SCATTER;
    if (!scatters && op->opcode != OP_UPDATE) return false;
    if (scatters && (op->region_count > 1 || op->results.count > 1)) return false;
    Values places = values_from(scatters ? op->regions[0]->yields : op->operands, 1), indices = {0};
    for (int axis = 0; axis < value_shape(op_result(op)).count; axis++) {
        if (!find_start(overlay, arena, op, places.items[axis], &box[axis])) return false;
        if (box[axis].index && values_find(indices, box[axis].index) >= 0) return false;
        if (box[axis].index) LIST_PUSH(arena, indices, (Value *)box[axis].index);
    }
    return !scatters || (indices.count == op_space(op).count && value_equals(op->regions[0]->yields.items[0], true));
}

static Value *build_polynomial(Rewriter *r, Polynomial polynomial) {
    const Overlay *overlay = r->context;
    Value *sum = number(r->b, 0);
    for (int i = 0; i < polynomial.count; i++) {
        Value *product = number(r->b, polynomial.terms[i].coefficient);
        for (int j = 0; j < polynomial.terms[i].degree; j++) {
            Value *factor = rewrite_value(r, integers_unknown(overlay->integers, polynomial.terms[i].unknowns[j]));
            product = times(r->b, product, build_convert(r->b, I64, factor));
        }
        sum = plus(r->b, sum, product);
    }
    return sum;
}

// ---- What an assignment reads ----

static bool comes_from_a_field(const Overlay *overlay, const Value *value, int depth) {
    if (!value->op || value->region != overlay->loop->regions[0] || depth == 0) return false;
    if (value->op->opcode == OP_INDEX) return op_encloses(overlay->loop, op_operand(value->op, 0)->region);
    LIST_EACH (operand, op_has(value->op, TRAIT_PURE) ? value->op->operands : NO_VALUES)
        if (comes_from_a_field(overlay, operand, depth - 1)) return true;
    return false;
}

// A scalar of the loop that comes from a cell is computed again at the cursor, where that cell is a neighbour.
static Value *sink(Rewriter *r, const Value *value, Values cell) {
    enum { DEEPEST = 6 };
    if (value_is_array(value) || !comes_from_a_field(r->context, value, DEEPEST)) return rewrite_value(r, value);
    const Op *op = value->op;
    Values operands = {0};
    LIST_EACH (operand, op->operands) LIST_PUSH(r->from->arena, operands, sink(r, operand, cell));
    const Op *update = ((const Overlay *)r->context)->assignment;
    for (int axis = 0; op->opcode == OP_INDEX && operands.count == 1 + cell.count && axis < cell.count; axis++) {
        Value *distance = minus(r->b, operands.items[1 + axis], rewrite_value(r, op_operand(update, 1 + axis)));
        operands.items[1 + axis] = plus(r->b, cell.items[axis], distance);
    }
    return build_op(r->b, (OpParts){op->opcode, operands, &value->type, 1, op->attribute}).items[0];
}

static bool inline_read(Rewriter *r, const Op *read) {
    Overlay *overlay = r->context;
    const Value *array = op_operand(read, 0);
    const Op *map = value_op(array, OP_MAP);
    Values shape = value_shape(op_result(overlay->assignment));
    if (!map || map->parent != overlay->loop->regions[0] || op_space(map).count != value_shape(array).count)
        return false;
    if (op_space(map).count == shape.count && integers_same_all(overlay->integers, op_space(map), shape)) return false;
    if (++overlay->inlined > MOST_INLINED) return false;
    Values indices = rewrite_values(r, values_from(read->operands, 1));
    rewrite_bind(r, op_result(read), rewrite_inline(r, map->regions[0], indices).items[array->place]);
    return true;
}

// ---- Assignments ----

static bool overlay_assignment(Rewriter *r, const Op *op) {
    Builder *b = r->b;
    Overlay *overlay = r->context;
    Interval box[MAX_RANK];
    if (!find_box(overlay, r->from->arena, op, box)) return false;
    bool scatters = op->opcode == OP_SCATTER;
    Value *old = rewrite_value(r, scatters ? op_destinations(op).items[0] : op_operand(op, 0));
    Values space = scatters ? rewrite_values(r, op_space(op)) : NO_VALUES;
    Values own = values_join(r->from->arena, space, NO_VALUES), cell = build_open_map(b, value_shape(old));
    Value *is_inside = build_bool(b, true);
    for (int axis = 0; axis < cell.count; axis++) {
        Value *start = build_polynomial(r, box[axis].start), *at = cell.items[axis];
        const Value *index = box[axis].index;
        if (index) own.items[index->place] = minus(b, at, start);
        is_inside =
            both(b, is_inside,
                 index ? both(b, at_most(b, start, at), below(b, own.items[index->place], space.items[index->place]))
                       : equals(b, at, start));
    }
    overlay->assignment = op;
    overlay->inlined = 0;
    build_open_if(b, is_inside);
    build_next(b, scatters ? values_from(rewrite_inline(r, op->regions[0], own), 1 + cell.count)
                           : VALUES(sink(r, op_operand(op, 1 + cell.count), cell)));
    rewrite_bind_all(r, op->results, build_close(b, build_close(b, VALUES(build_index(b, old, cell)))));
    overlay->assignment = NULL;
    return true;
}

// ---- Loops ----

static bool may_be_overlaid(const Op *op) {
    if (op->opcode != OP_FOR || region_outermost(op->parent, TRAIT_PARALLEL)) return false;
    bool assigns = false, maps = false;
    EACH_OP (inner, op->regions[0]) {
        if (inner->opcode == OP_FOR) return false;
        assigns |= inner->opcode == OP_UPDATE || inner->opcode == OP_SCATTER;
        maps |= inner->opcode == OP_MAP;
    }
    return assigns && maps;
}

static Values copy_loop(Rewriter *r, const Op *loop, bool is_overlaid) {
    Overlay *overlay = r->context;
    overlay->loop = is_overlaid ? loop : NULL;
    rewrite_copy(r, loop);
    overlay->loop = NULL;
    return rewrite_values(r, loop->results);
}

static void choose_loop(Rewriter *r, const Op *loop, const Tiling *tiling) {
    Values space = rewrite_values(r, value_shape(op_operand(loop, tiling->stencil->fields.items[0]->place)));
    Value *applies = stencil_applies(r->b, tiling, space, rewrite_value(r, op_operand(loop, 0)));
    build_open_if(r->b, applies);
    build_next(r->b, copy_loop(r, loop, true));
    rewrite_bind_all(r, loop->results, build_close(r->b, copy_loop(r, loop, false)));
}

static bool visit(Rewriter *r, const Op *op) {
    Overlay *overlay = r->context;
    if (overlay->assignment) return op->opcode == OP_INDEX && inline_read(r, op);
    if (overlay->loop) return op->parent->owner == overlay->loop && overlay_assignment(r, op);
    if (overlay->tilings ? !overlay->tilings[op->id] : !may_be_overlaid(op)) return false;
    if (overlay->tilings)
        choose_loop(r, op, overlay->tilings[op->id]);
    else
        copy_loop(r, op, true);
    return true;
}

typedef struct {
    Arena *arena;
    Ops loops;
} Search;

static bool collect_loop(const Op *op, void *context) {
    Search *search = context;
    if (op->opcode == OP_FOR && !region_outermost(op->parent, TRAIT_PARALLEL))
        LIST_PUSH(search->arena, search->loops, op);
    return false;
}

static Ops loops_of_the_host(const Function *function) {
    Search search = {function->arena};
    region_any(function->body, collect_loop, &search);
    return search.loops;
}

static bool is_candidate(const Op *op, void *context) {
    (void)context;
    return may_be_overlaid(op);
}

// The trial keeps the loops in their order, and what they carry.
static const Tiling **try_loops(const Function *function, Overlay *overlay, const Target *target) {
    Arena *arena = function->arena;
    const Tiling **tilings = ARENA_ARRAY(arena, const Tiling *, function->id_count);
    const Function *trial = pass_prune(rewrite_function(function, visit, overlay), overlay->options);
    Integers *integers = integers_create(trial);
    Ops loops = loops_of_the_host(function), tried = loops_of_the_host(trial);
    for (int i = 0; i < loops.count && loops.count == tried.count; i++) {
        const Op *loop = loops.items[i];
        bool is_tried = may_be_overlaid(loop) && loop->results.count == tried.items[i]->results.count;
        const Stencil *stencil = is_tried ? stencil_study(integers, trial, tried.items[i]) : NULL;
        Tiling *tiling = ARENA_NEW(arena, Tiling);
        if (stencil && !stencil_plan(stencil, overlay->options, target, tiling)) tilings[loop->id] = tiling;
    }
    return tilings;
}

Function *pass_overlay(const Function *function, const PassOptions *options, const Target *target) {
    if (!region_any(function->body, is_candidate, NULL)) return rewrite_function(function, NULL, NULL);
    Overlay overlay = {options, integers_create(function)};
    overlay.tilings = try_loops(function, &overlay, target);
    return rewrite_function(function, visit, &overlay);
}
