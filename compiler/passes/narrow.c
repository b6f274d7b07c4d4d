// An array whose elements were only widened is stored as they were before, and widened again at each read. That saves
// memory, and shows a product of 16-bit floats for what it is.
//
//     %w = map { .. yield f32(%h) };  index %w, ..   =>   %w = map { .. yield %h };  f32(index %w, ..)
//
// It needs every use of the array to be an `index`.
#include "analysis/uses.h"
#include "ir/rewrite.h"
#include "passes/passes.h"

// What the array's item was widened from, or NULL if the array stays as it is.
static const Value *narrow_item(const Uses *uses, const Value *array) {
    const Op *map = value_op(array, OP_MAP);
    const Op *convert = map ? value_op(map->regions[0]->yields.items[array->place], OP_CONVERT) : NULL;
    if (!convert || scalar_bytes(value_scalar(op_operand(convert, 0))) >= scalar_bytes(value_scalar(array)))
        return NULL;
    LIST_EACH (use, uses_of(uses, array))
        if (!use.op || use.op->opcode != OP_INDEX) return NULL;
    return op_operand(convert, 0);
}

static bool narrow_map(Rewriter *r, const Op *map) {
    Builder *b = r->b;
    Values items = values_join(r->from->arena, map->regions[0]->yields, NO_VALUES);
    LIST_EACH (result, map->results) {
        const Value *narrow = narrow_item(r->context, result);
        if (narrow) items.items[result->place] = (Value *)narrow;
    }
    if (values_equal(items, map->regions[0]->yields)) return false;

    Op *copy = build_begin(b, (OpParts){OP_MAP, rewrite_values(r, map->operands), .attribute = map->attribute});
    const Region *body = build_region(b, copy);
    rewrite_definitions(r, map->regions[0]->parameters, NULL);
    rewrite_ops(r, map->regions[0], body->parameters);
    build_yield(b, rewrite_values(r, items));
    LIST_EACH (result, map->results) {
        Type type = rewrite_type(r, result->type);
        type.scalar = value_scalar(items.items[result->place]);
        build_result(b, copy, type);
    }
    rewrite_bind_all(r, map->results, build_end(b, copy));
    return true;
}

static bool visit(Rewriter *r, const Op *op) {
    if (op->opcode == OP_MAP) return narrow_map(r, op);
    if (op->opcode != OP_INDEX || !narrow_item(r->context, op_operand(op, 0))) return false;
    Values operands = rewrite_values(r, op->operands);
    Value *element = build_index(r->b, operands.items[0], values_from(operands, 1));
    rewrite_bind(r, op_result(op), build_convert(r->b, value_scalar(op_result(op)), element));
    return true;
}

Function *pass_narrow(const Function *function, const PassOptions *options) {
    (void)options;
    Uses uses = uses_find(function);
    return rewrite_function(function, visit, &uses);
}
