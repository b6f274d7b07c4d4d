// The type rules of each op, which the builder applies as it goes and the verifier again.
#include "ir/internal.h"

#define REQUIRE(condition, fault)                                                                                      \
    do {                                                                                                               \
        if (!(condition)) return fault;                                                                                \
    } while (0)

static bool is(const Value *value, Scalar scalar) {
    return value->type.form == FORM_SCALAR && value_scalar(value) == scalar;
}

static bool all_are(Values values, Scalar scalar) {
    LIST_EACH (value, values)
        if (!is(value, scalar)) return false;
    return true;
}

static bool all_scalars(Values values) {
    LIST_EACH (value, values)
        if (value->type.form != FORM_SCALAR) return false;
    return true;
}

// Whether each of `outer` is the same of `inner` under `axes` more axes.
static bool stacks(Values outer, Values inner, int axes) {
    if (outer.count != inner.count) return false;
    for (int i = 0; i < outer.count; i++) {
        Type x = outer.items[i]->type, y = inner.items[i]->type;
        if (x.scalar != y.scalar || x.shape.count != y.shape.count + axes || (axes == 0 && x.form != y.form))
            return false;
    }
    return true;
}

static bool alike(Values first, Values second) { return stacks(first, second, 0); }

static const char *scalar_fault(const Op *op) {
    REQUIRE(op->results.count == 1 && all_scalars(op->results) && all_scalars(op->operands), "it works on scalars");
    Scalar result = value_scalar(op_result(op));
    if (op->opcode == OP_CONSTANT || op->opcode == OP_HAS_NATIVE) return NULL;
    Value *x = op_operand(op, 0);
    REQUIRE(op_infos[op->opcode].scalars >> value_scalar(x) & 1, "it does not take this type");
    if (op->opcode == OP_CONVERT) return NULL;
    if (op->opcode == OP_LOOKUP) return is(x, I64) && op->table ? NULL : "it needs a table and an i64";
    if (op->opcode == OP_BITCAST)
        return scalar_bytes(result) == scalar_bytes(value_scalar(x)) ? NULL : "the widths differ";
    if (op->opcode == OP_SELECT)
        return is(x, BOOL) && all_are(values_from(op->operands, 1), result) ? NULL : "the types differ";

    REQUIRE(!scalar_is_narrow_float(value_scalar(x)), "narrow floats go through f32");
    REQUIRE(result == (op_has(op, TRAIT_COMPARES) ? BOOL : value_scalar(x)), "the result has another type");
    if (op->opcode == OP_POW_INTEGER) return is(op_operand(op, 1), I64) ? NULL : "the exponent is no i64";
    if (op->opcode == OP_SHIFT_LEFT || op->opcode == OP_SHIFT_RIGHT)
        return scalar_is_integer(value_scalar(op_operand(op, 1))) ? NULL : "the count is no integer";
    return all_are(op->operands, value_scalar(x)) ? NULL : "the operands' types differ";
}

static const char *if_fault(const Op *op) {
    REQUIRE(op->region_count == 2 && is(op_operand(op, 0), BOOL), "it needs a condition and two regions");
    return alike(op->results, op->regions[0]->yields) && alike(op->results, op->regions[1]->yields)
               ? NULL
               : "a branch's yields do not fit the results";
}

static const char *loop_fault(const Op *op) {
    int counted = op->opcode == OP_FOR;
    REQUIRE(op->region_count == 1 && op->operands.count >= counted, "it needs one region");
    const Region *body = op->regions[0];
    REQUIRE(alike(body->parameters, op->operands), "the parameters do not fit the operands");
    REQUIRE(!counted || is(op_operand(op, 0), I64), "the count is no i64");
    REQUIRE(body->yields.count && is(body->yields.items[0], BOOL), "the first yield is no bool");
    REQUIRE(alike(op->results, values_from(op->operands, counted)), "the results do not fit the operands");
    return alike(op->results, values_from(body->yields, 1)) ? NULL : "the yields do not fit the results";
}

static const char *message_fault(const Op *op) {
    REQUIRE(op->message && op->results.count == 0, "it needs a message");
    int values = op->operands.count - (op->opcode == OP_CHECK);
    REQUIRE(values >= 0 && (op->opcode == OP_PRINT || is(op_operand(op, 0), BOOL)), "it needs a condition");
    for (const char *at = op->message; *at; at++) {
        if (*at != '{') continue;
        at++;
        REQUIRE(*at == '{' || *at == '}', "the message has a stray brace");
        values -= *at == '}';
    }
    return values == 0 ? NULL : "the message has room for another number of values";
}

static const char *element_fault(const Op *op) {
    int updates = op->opcode == OP_UPDATE;
    REQUIRE(op->operands.count && value_is_array(op_operand(op, 0)) && op->results.count == 1, "it needs an array");
    Value *array = op_operand(op, 0);
    int rank = value_shape(array).count;
    REQUIRE(op->operands.count == 1 + rank + updates, "it needs an index for each axis");
    REQUIRE(all_are(values_slice(op->operands, 1, rank), I64), "an index is no i64");
    REQUIRE(is(updates ? op_operand(op, 1 + rank) : op_result(op), value_scalar(array)),
            "the element has another type");
    return !updates || alike(op->results, VALUES(array)) ? NULL : "the result has another type";
}

static const char *pack_fault(const Op *op) {
    REQUIRE(op->operands.count, "it needs an item");
    LIST_EACH (item, op->operands) REQUIRE(stacks(op->results, VALUES(item), 1), "an item does not fit the result");
    return NULL;
}

static const char *operator_fault(const Op *op, Values elements) {
    Values neutral = op_neutral(op);
    const Region *combine = op->regions[1];
    REQUIRE(all_scalars(neutral) && alike(elements, neutral), "the element does not fit the neutral one");
    REQUIRE(combine->parameters.count == 2 * neutral.count && alike(combine->yields, neutral) &&
                alike(values_slice(combine->parameters, 0, neutral.count), neutral) &&
                alike(values_from(combine->parameters, neutral.count), neutral),
            "the operator does not fit the element");
    return NULL;
}

static const char *scan_fault(const Op *op) {
    int axes = op_space(op).count;
    REQUIRE(op->region_count == 3 && op->attribute < (uint64_t)axes, "it needs three regions and an axis");
    const Region *finish = op->regions[2];
    REQUIRE(finish->parameters.count >= axes && alike(values_from(finish->parameters, axes), op_neutral(op)),
            "the last region does not fit the element");
    REQUIRE(all_scalars(finish->yields) && stacks(op->results, finish->yields, axes),
            "the items do not fit the results");
    return operator_fault(op, op->regions[0]->yields);
}

static const char *scatter_fault(const Op *op) {
    Values destinations = op_destinations(op), yields = op->regions[0]->yields;
    REQUIRE(destinations.count && alike(op->results, destinations), "the results do not fit the destinations");
    int rank = value_shape(destinations.items[0]).count;
    REQUIRE(yields.count > rank && is(yields.items[0], BOOL) && all_are(values_slice(yields, 1, rank), I64),
            "it must yield a bool and a place");
    REQUIRE(stacks(destinations, values_from(yields, 1 + rank), rank), "the values do not fit the destinations");
    REQUIRE(op->region_count == (op_neutral(op).count ? 2 : 1), "an operator and a neutral element go together");
    return op->region_count == 2 ? operator_fault(op, values_from(yields, 1 + rank)) : NULL;
}

static const char *sort_fault(const Op *op) {
    Values values = op->regions[0]->yields;
    REQUIRE(op->region_count == 2 && alike(op->regions[1]->parameters, values), "the keys' region does not fit");
    LIST_EACH (key, op->regions[1]->yields) REQUIRE(scalar_is_unsigned(value_scalar(key)), "a key is not unsigned");
    return all_scalars(values) && stacks(op->results, values, 1) ? NULL : "the values do not fit the results";
}

static const char *parallel_fault(const Op *op) {
    REQUIRE(op->region_count && op->regions[0]->parameters.count <= op->operands.count,
            "it needs a size for each index");
    Values space = op_space(op), yields = op->regions[0]->yields;
    REQUIRE(space.count && all_are(space, I64) && all_are(op->regions[0]->parameters, I64), "it needs an index space");
    if (op->opcode == OP_MAP)
        return stacks(op->results, yields, space.count) ? NULL : "the items do not fit the results";
    if (op->opcode == OP_SCAN) return scan_fault(op);
    if (op->opcode == OP_SCATTER) return scatter_fault(op);
    if (op->opcode == OP_SORT) return sort_fault(op);
    if (op->opcode == OP_REDUCE)
        return op->region_count == 2 && alike(op->results, yields) ? operator_fault(op, yields)
                                                                   : "the results do not fit";
    REQUIRE(yields.count && is(yields.items[0], BOOL) && op->results.count && is(op_result(op), I64),
            "it needs a test and a count");
    return stacks(values_from(op->results, 1), values_from(yields, 1), 1) ? NULL : "the values do not fit the results";
}

static const char *access_fault(const Op *op) {
    REQUIRE(op->operands.count >= 2 && value_is_pointer(op_operand(op, 0)) && is(op_operand(op, 1), I64),
            "it needs a pointer and an offset");
    Scalar scalar = value_scalar(op_operand(op, 0));
    Values written = values_from(op->operands, 2), moved = op->opcode == OP_STORE ? written : op->results;
    if (scalar_bytes(scalar) <= 2 && moved.count > 1 && is(moved.items[0], U32)) scalar = U32;
    REQUIRE(all_are(written, scalar) && all_are(op->results, scalar), "a value does not fit the pointer");
    REQUIRE((op->opcode == OP_STORE) == (op->results.count == 0), "it has the wrong number of results");
    int bytes = scalar_bytes(scalar) * moved.count;
    return bytes && bytes <= 16 && (bytes & (bytes - 1)) == 0 ? NULL : "no access has this width";
}

static const char *result_fault(const Op *op, Form form) {
    return op->results.count == 1 && op_result(op)->type.form == form ? NULL : "it needs one result of another form";
}

static const char *buffer_fault(const Op *op) {
    REQUIRE(op->operands.count && op_operand(op, 0)->type.form == FORM_GLOBAL, "it needs a buffer");
    REQUIRE(all_are(values_from(op->operands, 1), I64), "a size is no i64");
    if (op->opcode == OP_OWN || op->opcode == OP_VIEW)
        return result_fault(op, op->opcode == OP_OWN ? FORM_GLOBAL : FORM_ARRAY);
    return op->results.count ? "it has no result" : NULL;
}

const char *op_type_fault(const Op *op) {
    int operand_count = op_infos[op->opcode].operand_count;
    REQUIRE(operand_count < 0 || op->operands.count == operand_count, "it has the wrong number of operands");
    LIST_EACH (result, op->results) REQUIRE(all_are(value_shape(result), I64), "a size is no i64");
    switch (op->opcode) {
        SCALAR_OPS(OP_CASE) MATH_OPS(OP_CASE) NATIVE_OPS(OP_CASE) return scalar_fault(op);
        TENSOR_OPS(OP_CASE) return tensor_type_fault(op);
    case OP_ARGUMENT: return op->results.count == 1 ? NULL : "it needs one result";
    case OP_SIZE_ARGUMENT:
    case OP_PROCESSORS:
    case OP_SHARED_LIMIT:
    case OP_THREAD:
    case OP_WORKER:
    case OP_BLOCK: return op->results.count == 1 && is(op_result(op), I64) ? NULL : "it gives one i64";
    case OP_IF: return if_fault(op);
    case OP_FOR:
    case OP_LOOP: return loop_fault(op);
    case OP_CHECK:
    case OP_PRINT: return message_fault(op);
    case OP_INDEX:
    case OP_UPDATE: return element_fault(op);
    case OP_PACK: return pack_fault(op);
    case OP_EMPTY: return result_fault(op, FORM_ARRAY);
    case OP_MAP:
    case OP_REDUCE:
    case OP_SCAN:
    case OP_SCATTER:
    case OP_FILTER:
    case OP_SORT: return parallel_fault(op);
    case OP_LOAD:
    case OP_STORE:
    case OP_ATOMIC:
    case OP_COMPARE_SWAP: return access_fault(op);
    case OP_ALLOCATE: return all_are(op->operands, I64) ? result_fault(op, FORM_GLOBAL) : "a size is no i64";
    case OP_RETAIN:
    case OP_RELEASE:
    case OP_OWN:
    case OP_CLEAR:
    case OP_VIEW: return buffer_fault(op);
    case OP_MAP_MATRIX:
        return op_operand(op, 0)->type.form == FORM_GLOBAL && op_operand(op, 1)->type.form == FORM_GLOBAL &&
                       all_are(values_from(op->operands, 2), I64)
                   ? NULL
                   : "it needs two buffers and two sizes";
    case OP_KERNEL:
        return op->region_count == 1 && op->kernel && is(op_operand(op, 0), I64) ? NULL
                                                                                 : "it needs a count and a region";
    case OP_SHARED: return result_fault(op, FORM_SHARED);
    case OP_LOCAL: return result_fault(op, FORM_LOCAL);
    case OP_FENCE:
    case OP_BARRIER:
    case OP_WARP_BARRIER: return op->results.count ? "it has no result" : NULL;
    case OP_SHUFFLE:
        return alike(op->results, VALUES(op_operand(op, 0))) && is(op_operand(op, 1), I64)
                   ? NULL
                   : "it needs a value and an i64";
    case OP_BALLOT: return is(op_operand(op, 0), BOOL) ? result_fault(op, FORM_SCALAR) : "the vote is no bool";
    case OP_COMPRESS:
        return value_is_pointer(op_operand(op, 0)) && is(op_operand(op, 1), I64) &&
                       is(op_operand(op, 2), value_scalar(op_operand(op, 0))) && is(op_operand(op, 3), BOOL)
                   ? NULL
                   : "it needs a pointer, an offset, a value and a vote";
    case OP_ATTEMPT:
        return op->region_count == 1 && alike(op->results, op->operands) && alike(op->results, op->regions[0]->yields)
                   ? NULL
                   : "the fallback, the yields and the results must be alike";
    }
    return "it is no op";
}
