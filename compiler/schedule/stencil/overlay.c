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
#include "schedule/kit/boxes.h"

enum { MOST_INLINED = 64 }; // reads for one assignment

typedef struct {
    const PassOptions *options;
    Integers *integers;
    const Tiling **tilings; // by the id of a loop; NULL for the trial, which rewrites every loop
    const Op *loop;         // that is being rewritten
    const Op *assignment;
    int inlined;
} Overlay;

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
    Overlay *overlay = r->context;
    Interval box[MAX_RANK];
    if (!box_find(overlay->integers, r->from->arena, op, box)) return false;
    overlay->assignment = op;
    overlay->inlined = 0;
    rewrite_bind_all(r, op->results, box_as_map(r, overlay->integers, op, box, sink));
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
