// Forms multiply-adds, where a product's one use is a sum. This runs once, before any arithmetic is copied, and code
// generation never contracts. So a value has the same bits wherever it is computed again.
//
//     %p = multiply %a, %b;  add %p, %c   =>   fma %a, %b, %c
//
// A product that is the element of a `reduce` meets its sum only in a kernel. It is marked here, and contracted when
// the pass runs again after scheduling, when it touches nothing else.
#include "analysis/uses.h"
#include "ir/rewrite.h"
#include "passes/passes.h"

static bool is_lone_product(const Rewriter *r, const Value *value, const Region *user) {
    const Op *product = value_op(value, OP_MULTIPLY);
    if (!product || !scalar_is_float(value_scalar(value)) || uses_of(r->context, value).count != 1) return false;
    if (r->from->stage == STAGE_KERNELS && product->attribute != PRODUCT_FOR_A_SUM) return false;
    for (; user != product->parent; user = region_parent(user))
        if (op_has(user->owner, TRAIT_REPEATS)) return false; // it has left that loop, which beats fusing it there
    return true;
}

static bool contract_sum(Rewriter *r, const Op *op) {
    for (int side = 1; side >= 0; side--) {
        if (!is_lone_product(r, op_operand(op, side), op->parent)) continue;
        Values factors = rewrite_values(r, op_operand(op, side)->op->operands);
        Value *terms[] = {factors.items[0], factors.items[1], rewrite_value(r, op_operand(op, 1 - side))};
        if (op->opcode == OP_SUBTRACT) terms[side ? 1 : 2] = build_unary(r->b, OP_NEGATE, terms[side ? 1 : 2]);
        rewrite_bind(r, op_result(op), build_scalar(r->b, OP_FMA, (Values){terms, 3}));
        return true;
    }
    return false;
}

static bool mark_product(Rewriter *r, const Op *op) {
    const Op *owner = op->parent->owner;
    if (!owner || owner->opcode != OP_REDUCE || op->parent != owner->regions[0]) return false;
    if (values_find(op->parent->yields, op_result(op)) < 0 || !is_lone_product(r, op_result(op), op->parent))
        return false;
    OpParts parts = {OP_MULTIPLY, rewrite_values(r, op->operands), &op_result(op)->type, 1, PRODUCT_FOR_A_SUM};
    rewrite_bind_all(r, op->results, build_op(r->b, parts));
    return true;
}

static bool visit(Rewriter *r, const Op *op) {
    if (op->opcode == OP_MULTIPLY) return mark_product(r, op);
    return (op->opcode == OP_ADD || op->opcode == OP_SUBTRACT) && contract_sum(r, op);
}

Function *pass_multiply_add(const Function *function, const PassOptions *options) {
    (void)options;
    Uses uses = uses_find(function);
    return rewrite_function(function, visit, &uses);
}
