// Checks an index that walks along an axis once for the whole walk, ahead of the op that makes it.
//
//     reduce %n { |%i|  check 0 <= %s + %i < %m;  ... }   =>   check %n <= 0 || 0 <= %s <= %m - %n;  reduce %n { ... }
//
// Every point of a parallel op is visited, so the new check fails just when the old one would somewhere. It reports
// the first index that is out of bounds.
#include "analysis/integers.h"
#include "ir/rewrite.h"
#include "passes/passes.h"

typedef struct {
    Integers *integers; // of the old function
    bool *has_left;     // by the id of a check
} Hoister;

// A check that `build_checked_index` made. Since then a part of it may have been proved, and `hoist` may have waived
// it for the case that some inner loop has no turns.
typedef struct {
    const Value *index, *size;
    Values waivers; // conditions from outside the loop
} IndexCheck;

static const Value *without_waivers(Arena *arena, const Value *condition, const Op *loop, Values *waivers) {
    const Op *either = value_op(condition, OP_OR);
    for (int i = 0; either && i < 2; i++) {
        if (op_encloses(loop, op_operand(either, i)->region)) continue;
        LIST_PUSH(arena, *waivers, op_operand(either, i));
        return without_waivers(arena, op_operand(either, 1 - i), loop, waivers);
    }
    return condition;
}

static bool is_index_check(Arena *arena, const Op *check, IndexCheck *found) {
    if (check->opcode != OP_CHECK || check->attribute != CHECK_BOUNDS || check->operands.count != 3) return false;
    *found = (IndexCheck){op_operand(check, 1), op_operand(check, 2)};
    const Value *condition = without_waivers(arena, op_operand(check, 0), check->parent->owner, &found->waivers);
    const Op *both = value_op(condition, OP_AND);
    for (int i = 0; i < 2; i++) {
        const Op *part = value_op(both ? op_operand(both, i) : condition, OP_LESS);
        if (part && values_equal(part->operands, values_from(check->operands, 1)))
            return value_scalar(found->index) == I64;
    }
    return false;
}

// The image of a polynomial of the old function, unless it needs a value from inside `loop`.
static Value *rebuild_outside(Rewriter *r, Polynomial polynomial, const Op *loop) {
    const Hoister *hoister = r->context;
    Value *sum = build_size(r->b, 0);
    for (int i = 0; i < polynomial.count; i++) {
        Value *term = build_size(r->b, polynomial.terms[i].coefficient);
        for (int j = 0; j < polynomial.terms[i].degree; j++) {
            const Value *unknown = integers_unknown(hoister->integers, polynomial.terms[i].unknowns[j]);
            if (op_encloses(loop, unknown->region)) return NULL;
            term = build_binary(r->b, OP_MULTIPLY, term, build_convert(r->b, I64, rewrite_value(r, unknown)));
        }
        sum = build_binary(r->b, OP_ADD, sum, term);
    }
    return sum;
}

static void check_walk(Rewriter *r, const Op *loop, const Op *check, const IndexCheck *found, Value *start,
                       Value *count) {
    Builder *b = r->b;
    Value *size = rewrite_value(r, found->size);
    Value *zero = build_size(b, 0), *starts_inside = build_binary(b, OP_LESS_EQUAL, zero, start);
    Value *ends_inside = build_binary(b, OP_LESS_EQUAL, count, build_binary(b, OP_SUBTRACT, size, start));
    Value *passes = build_binary(b, OP_AND, starts_inside, ends_inside);
    LIST_EACH (extent, op_space(loop))
        passes = build_binary(b, OP_OR, passes, build_binary(b, OP_LESS_EQUAL, rewrite_value(r, extent), zero));
    LIST_EACH (waiver, found->waivers) passes = build_binary(b, OP_OR, passes, rewrite_value(r, waiver));
    Value *first_outside = build_select(b, starts_inside, build_binary(b, OP_MAX, start, size), start);
    build_check(b, CHECK_BOUNDS, passes, check->message, VALUES(first_outside, size));
}

// The host would have to wait for a start that comes from data.
static bool needs_data(const Value *value, int depth) {
    const Op *op = value->op;
    if (!op || op->operands.count == 0) return false;
    if (!op_has(op, TRAIT_PURE) || depth == 0) return true;
    LIST_EACH (operand, op->operands)
        if (needs_data(operand, depth - 1)) return true;
    return false;
}

static bool try_hoist(Rewriter *r, const Op *loop, const Op *check) {
    const Hoister *hoister = r->context;
    IndexCheck found;
    if (!is_index_check(r->from->arena, check, &found) || op_encloses(loop, found.size->region)) return false;
    Polynomial polynomial = integers_polynomial(hoister->integers, found.index), step, rest;
    LIST_EACH (walker, loop->regions[0]->parameters) {
        int64_t stride;
        polynomial_split(r->from->arena, polynomial, walker->id, &step, &rest);
        Value *start = polynomial_as_constant(step, &stride) && stride == 1 ? rebuild_outside(r, rest, loop) : NULL;
        if (!start || (!region_outermost(loop->parent, TRAIT_PARALLEL) && needs_data(start, 8))) continue;
        r->b->position = check->position;
        check_walk(r, loop, check, &found, start, rewrite_value(r, op_operand(loop, walker->place)));
        r->b->position = loop->position;
        return true;
    }
    return false;
}

static bool visit(Rewriter *r, const Op *op) {
    Hoister *hoister = r->context;
    if (op_has(op, TRAIT_PARALLEL))
        EACH_OP (inner, op->regions[0]) hoister->has_left[inner->id] = try_hoist(r, op, inner);
    return hoister->has_left[op->id];
}

Function *pass_hoist_bounds(const Function *function, const PassOptions *options) {
    (void)options;
    Hoister hoister = {integers_create(function), ARENA_ARRAY(function->arena, bool, function->id_count)};
    return rewrite_function(function, visit, &hoister);
}
