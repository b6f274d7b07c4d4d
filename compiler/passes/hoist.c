// Moves work that is the same in every turn out of loops and parallel ops. The builder does that for pure scalar
// ops; this pass takes the rest, which must not run where the program would not have run it.
//
// An op leaves as it is if the analysis shows that it is safe anywhere. Otherwise it leaves under the condition that
// the loop has a turn, and only if no check stays behind ahead of it. That is how checks on sizes reach the host.
//
//     map %n { check %k < %m;  %s = reduce ...;  ... }
//       =>   check %n <= 0 || %k < %m;  %s = reduce ...;  map %n { ... }
#include "analysis/integers.h"
#include "analysis/uses.h"
#include "analysis/work.h"
#include "ir/rewrite.h"
#include "passes/passes.h"

typedef struct {
    Arena *arena;
    Uses uses;
    Integers *integers; // of the old function
    bool *has_left;     // by an op's id
    bool *is_data;      // by a value's id: whether the host would have to wait for the device to learn it
} Hoister;

static bool is_invariant(const Hoister *hoister, const Op *loop, const Op *op) {
    Values inputs = op_inputs(hoister->arena, op);
    LIST_EACH (value, inputs)
        if (op_encloses(loop, value->region) && !(value->op && hoister->has_left[value->op->id])) return false;
    return true;
}

typedef struct {
    Integers *integers;
    int depth; // of the region that is being left
} Safety;

static bool is_unsafe(const Op *op, void *context) {
    const Safety *safety = context;
    Point point = {op->parent, op->id, safety->depth, safety->depth + 1};
    if (op_has(op, TRAIT_EFFECT) || op->opcode == OP_LOOP || op->opcode == OP_SCATTER || op->opcode == OP_UPDATE)
        return true;
    if (op->opcode == OP_LOOKUP) {
        Range range = integers_range(safety->integers, op_operand(op, 0), point);
        return range.low < 0 || range.high >= op->table->count;
    }
    Values sizes = op_has(op, TRAIT_PARALLEL) ? op_space(op) : NO_VALUES;
    LIST_EACH (size, sizes)
        if (integers_range(safety->integers, size, point).low < 0) return true;
    LIST_EACH (result, op->results)
        LIST_EACH (size, value_shape(result))
            if (integers_range(safety->integers, size, point).low < 0) return true;
    for (int i = 1; op->opcode == OP_INDEX && i < op->operands.count; i++)
        if (!integers_prove_within(safety->integers, op_operand(op, i), value_shape(op_operand(op, 0)).items[i - 1],
                                   point))
            return true;
    return false;
}

static bool mark_data(const Op *op, void *context) {
    Hoister *hoister = context;
    bool is_data =
        !op_has(op, TRAIT_PURE) && op->opcode != OP_FILTER && op->opcode != OP_ARGUMENT && op->operands.count;
    LIST_EACH (operand, op->operands) is_data |= op_has(op, TRAIT_PURE) && hoister->is_data[operand->id];
    LIST_EACH (result, op->results) hoister->is_data[result->id] = is_data;
    return false;
}

// Out of the outermost parallel op is onto the host, where math functions have other bits and reading data is a wait.
static bool suits_the_host(const Hoister *hoister, const Op *op) {
    if (op_has(op, TRAIT_PARALLEL)) return true;
    if (op->opcode == OP_CHECK) return !hoister->is_data[op_operand(op, 0)->id];
    return op->opcode != OP_INDEX && !op_contains_trait(op, TRAIT_MATH) && !op_contains(op, OP_INDEX);
}

// Each turn would have to copy an array that it overwrites, which is no cheaper than a `map` without loops.
static bool would_be_copied(const Hoister *hoister, const Op *op) {
    if (op->opcode != OP_MAP || region_contains_trait(op->regions[0], TRAIT_REPEATS)) return false;
    bool is_in_a_thread = region_outermost(op->parent, TRAIT_PARALLEL);
    LIST_EACH (result, op->results)
        LIST_EACH (use, uses_of(&hoister->uses, result))
            if (is_in_a_thread ? use_consumes(use) : use_may_overwrite(use)) return true;
    return false;
}

static Value *has_a_turn(Rewriter *r, const Op *loop) {
    Values sizes = loop->opcode == OP_LOOP  ? NO_VALUES
                   : loop->opcode == OP_FOR ? values_slice(loop->operands, 0, 1)
                                            : op_space(loop);
    Value *all = build_bool(r->b, true);
    LIST_EACH (size, sizes)
        all = build_binary(r->b, OP_AND, all, build_binary(r->b, OP_LESS, build_size(r->b, 0), rewrite_value(r, size)));
    return all;
}

static void copy_guarded(Rewriter *r, const Op *loop, const Op *op) {
    Builder *b = r->b;
    Value *guard = has_a_turn(r, loop);
    if (op->opcode == OP_CHECK) {
        Values operands = rewrite_values(r, op->operands);
        operands.items[0] = build_binary(b, OP_OR, build_unary(b, OP_NOT, guard), operands.items[0]);
        rewrite_copy_with(r, op, operands);
        return;
    }
    build_open_if(b, guard);
    rewrite_op(r, op);
    build_next(b, rewrite_values(r, op->results));
    Values zeros = {0};
    LIST_EACH (result, op->results) LIST_PUSH(b->function->arena, zeros, build_integer(b, value_scalar(result), 0));
    rewrite_bind_all(r, op->results, build_close(b, zeros));
}

// Copies `op` to the cursor, before `loop`, if it may leave.
static bool try_hoist(Rewriter *r, const Op *loop, const Op *op, bool is_behind_a_check) {
    Hoister *hoister = r->context;
    bool reaches_the_host = loop == region_outermost(op->parent, TRAIT_PARALLEL);
    if (!is_invariant(hoister, loop, op) || op_contains(op, OP_PRINT) ||
        (reaches_the_host && !suits_the_host(hoister, op)))
        return false;
    if (op->opcode == OP_UPDATE || op->opcode == OP_EMPTY || would_be_copied(hoister, op)) return false;
    if (!op_any(op, is_unsafe, &(Safety){hoister->integers, op->parent->depth})) {
        rewrite_op(r, op);
        return true;
    }
    if (is_behind_a_check || op_gives_arrays(op)) return false;
    copy_guarded(r, loop, op);
    return true;
}

static bool visit(Rewriter *r, const Op *op) {
    Hoister *hoister = r->context;
    if (hoister->has_left[op->id]) return true;
    if (!op_has(op, TRAIT_REPEATS)) return false;

    // The ops after a check rely on it. A loop that might never end also relies on those inside earlier ops.
    bool is_ordered = !op_has(op, TRAIT_PARALLEL) && !region_outermost(op->parent, TRAIT_PARALLEL);
    bool is_behind_a_check = false, may_have_failed = false;
    EACH_OP (inner, op->regions[0]) {
        r->b->position = inner->position;
        bool must_wait = is_behind_a_check || (may_have_failed && op_contains(inner, OP_LOOP));
        hoister->has_left[inner->id] = try_hoist(r, op, inner, must_wait);
        if (hoister->has_left[inner->id]) continue;
        is_behind_a_check |= is_ordered ? op_contains_trait(inner, TRAIT_EFFECT) : inner->opcode == OP_CHECK;
        may_have_failed |= op_contains(inner, OP_CHECK);
    }
    r->b->position = op->position;
    return false;
}

Function *pass_hoist(const Function *function, const PassOptions *options) {
    (void)options;
    Hoister hoister = {function->arena, uses_find(function), integers_create(function),
                       ARENA_ARRAY(function->arena, bool, function->id_count),
                       ARENA_ARRAY(function->arena, bool, function->id_count)};
    region_any(function->body, mark_data, &hoister);
    return rewrite_function(function, visit, &hoister);
}
