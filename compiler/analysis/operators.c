#include "analysis/operators.h"

#include "analysis/work.h"
#include "ir/rewrite.h"

// Builds the operator both ways round in a function of its own, and lets value numbering compare the two.
bool operator_commutes(const Function *function, const Region *combine) {
    if (region_makes_arrays(combine) || region_contains(combine, OP_INDEX)) return false;
    Builder b = builder_start(function_create(function->arena, function->name, function->position, STAGE_ARRAYS));
    Rewriter r = rewriter_start(&b, function, NULL, NULL);
    Values captures = region_captures(function->arena, combine);
    int slot = 0;
    LIST_EACH (value, captures) SPARSE_AT(r.images, value->id) = build_argument(&b, slot++, value->type);
    Values operands = {0};
    LIST_EACH (value, combine->parameters)
        LIST_PUSH(function->arena, operands, build_argument(&b, slot++, value->type));

    int half = operands.count / 2;
    Values swapped = values_join(function->arena, values_from(operands, half), values_slice(operands, 0, half));
    Values forward = rewrite_inline(&r, combine, operands);
    return values_equal(forward, rewrite_inline(&r, combine, swapped));
}

const Op *operator_simple_part(const Region *combine, int part) {
    const Op *op = combine->yields.items[part]->op;
    if (!op || op->parent != combine || !op_has(op, TRAIT_COMMUTES) || op_has(op, TRAIT_COMPARES)) return NULL;
    Value *left = combine->parameters.items[part], *right = combine->parameters.items[combine->yields.count + part];
    return values_find(op->operands, left) >= 0 && values_find(op->operands, right) >= 0 ? op : NULL;
}
