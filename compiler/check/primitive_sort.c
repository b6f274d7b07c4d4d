// `filter`, `sort` and `argsort`: the primitives that choose and order elements.
#include "check/map.h"
#include "check/primitive.h"
#include "check/type.h"

static bool has_scalar_elements(Checker *c, Datum *array) {
    Data leaves = datum_leaves(c, array);
    LIST_EACH (leaf, leaves)
        if (datum_rank(leaf) > 1) return false;
    return true;
}

// Rows are not moved by the op. It keeps their indices, and the result is a view through those.
static Datum *filter(Checker *c, const Primitive *primitive, Data arguments) {
    Datum *array = primitive_require_fixed(c, primitive, primitive_array(c, arguments.items[0]));
    if (!array) return NULL;
    bool moves_elements = has_scalar_elements(c, array);
    Values index = build_open_filter(c->b, size_value(c, array->shape.items[0]));
    c->depth++;
    Datum *element = datum_row(c, array, index);
    Datum *keeps = type_conform(c, call_apply(c, arguments.items[1], DATA(element)), datum_scalar_type(c, BOOL));
    c->depth--;
    if (!keeps) return NULL;
    Values kept = moves_elements ? datum_values(c, element) : index;
    Values results = build_close(c->b, values_join(c->arena, VALUES(keeps->value), kept));

    Shape shape = SHAPE(size_measured(c, results.items[0], c->depth));
    if (moves_elements) return datum_with_values(c, datum_splice(c, array, 1, shape), values_from(results, 1));
    Value *source = build_index(c->b, results.items[1], map_open(c, shape));
    return map_close(c, shape, datum_row(c, array, VALUES(source)));
}

// An unsigned integer that is ordered as `x` is.
static Value *build_key(Builder *b, Value *x) {
    Scalar scalar = value_scalar(x), word = scalar_unsigned(scalar_bytes(scalar));
    if (scalar == BOOL || scalar_is_unsigned(scalar)) return build_convert(b, word, x);
    Value *bits = build_bitcast(b, word, x);
    Value *sign = build_integer(b, word, (Wide)1 << (8 * scalar_bytes(scalar) - 1)), *ones = build_integer(b, word, -1);
    if (scalar_is_signed(scalar)) return build_binary(b, OP_XOR, bits, sign);
    Value *flips = build_select(b, build_binary(b, OP_LESS, bits, sign), sign, ones);
    return build_select(b, build_binary(b, OP_NOT_EQUAL, x, x), ones, build_binary(b, OP_XOR, bits, flips));
}

enum { SORT, ARGSORT };

static Datum *sort(Checker *c, const Primitive *primitive, Data arguments) {
    Datum *array = primitive_require_fixed(c, primitive, require_rank(c, primitive_array(c, arguments.items[0]), 1));
    if (!array) return NULL;
    bool is_flat = has_scalar_elements(c, array) && (array->kind == DATUM_LEAF || !array->record);
    for (int i = 0; array->kind == DATUM_TUPLE && i < array->fields.count; i++)
        is_flat &= array->fields.items[i]->kind == DATUM_LEAF;
    if (!is_flat) return checker_fail(c, "expected scalars or tuples of scalars, found %s", datum_describe(c, array));

    Values index = build_open_sort(c->b, size_value(c, array->shape.items[0]));
    Values fields = datum_values(c, datum_row(c, array, index)), keys = {0};
    Values values = build_next(c->b, primitive->variant == ARGSORT ? values_join(c->arena, fields, index) : fields);
    LIST_EACH (field, values_slice(values, 0, fields.count)) LIST_PUSH(c->arena, keys, build_key(c->b, field));
    Values sorted = build_close(c->b, keys);
    if (primitive->variant == ARGSORT) return datum_leaf(c, sorted.items[fields.count], array->shape);
    return datum_with_values(c, array, sorted);
}

const Primitive sort_primitives[] = {
    {"filter", 2, 2, filter},
    {"sort", 1, 1, sort, SORT},
    {"argsort", 1, 1, sort, ARGSORT},
    {NULL},
};
