#include "check/datum.h"

#include "check/untyped.h"
#include "support/text.h"

// `let b = (a, a); let c = (b, b); …` doubles with each line, and every walk over a datum would too.
enum { WEIGHT_LIMIT = 1024 };

Datum datum_nothing = {DATUM_NOTHING}, datum_faulty = {DATUM_NOTHING};

bool datum_holds(Datum *datum, Kinds kinds) {
    if (datum->kind != DATUM_LEAF) return false;
    return kinds & (datum->scalar == BOOL ? BOOLS : scalar_is_float(datum->scalar) ? FLOATS : INTEGERS);
}

// ---- Making data ----

Datum *datum_create(Checker *c, struct Datum parts) {
    c->work++;
    return arena_copy(c->arena, &parts, sizeof parts);
}

Datum *datum_scalar_type(Checker *c, Scalar scalar) { return datum_create(c, (Datum){DATUM_LEAF, .scalar = scalar}); }

Datum *datum_leaf(Checker *c, Value *value, Shape shape) {
    shape = shape_join(c, shape, (Shape){0});
    return datum_create(c,
                        (Datum){DATUM_LEAF, shape, .scalar = value_scalar(value), .level = c->depth, .value = value});
}

Datum *datum_constant(Checker *c, Value *value) {
    return datum_create(c, (Datum){DATUM_LEAF, .scalar = value_scalar(value), .is_constant = true, .value = value});
}

Datum *datum_of_size(Checker *c, Size size) {
    int64_t number;
    bool is_constant = size_as_constant(size, &number);
    if (is_constant && !size.origin) return datum_constant(c, build_size(c->b, number));
    return datum_create(c, (Datum){DATUM_LEAF, .scalar = I64, .level = size_level(c, size), .is_constant = is_constant,
                                   .value = size_value(c, size), .size = arena_copy(c->arena, &size, sizeof size)});
}

Datum *datum_tuple(Checker *c, Shape shape, Data fields, const Item *record) {
    struct Datum tuple = {DATUM_TUPLE, shape_join(c, shape, (Shape){0}), .record = record};
    LIST_EACH (field, fields) {
        if (!field) return NULL;
        tuple.weight += 1 + (field->kind == DATUM_TUPLE ? field->weight : 0);
        LIST_PUSH(c->arena, tuple.fields, field);
    }
    if (tuple.weight > WEIGHT_LIMIT)
        return checker_fail(c, "a tuple or record may have at most %d fields, nested ones included", WEIGHT_LIMIT);
    return datum_create(c, tuple);
}

// ---- Types ----

Datum *datum_splice(Checker *c, Datum *datum, int count, Shape axes) {
    if (!datum) return NULL;
    struct Datum type = *datum;
    type.shape = shape_join(c, axes, shape_from(datum->shape, count < datum_rank(datum) ? count : datum_rank(datum)));
    if (type.shape.count > MAX_RANK) return checker_fail(c, "the rank of an array may be at most %d", MAX_RANK);
    if (datum->kind == DATUM_LEAF)
        return datum_create(c, (Datum){DATUM_LEAF, type.shape, .scalar = datum->scalar, .untyped = datum->untyped});
    if (datum->kind != DATUM_TUPLE) return datum_create(c, type);
    Data fields = {0};
    LIST_EACH (field, datum->fields) LIST_PUSH(c->arena, fields, datum_splice(c, field, count, axes));
    return datum_tuple(c, type.shape, fields, datum->record);
}

Datum *datum_drop_axes(Checker *c, Datum *datum, int count) { return datum_splice(c, datum, count, (Shape){0}); }

static Value *resize_value(Checker *c, Datum *leaf, Shape shape) {
    for (int axis = 0; leaf->value && axis < shape.count; axis++) {
        Size old = leaf->shape.items[axis], new = shape.items[axis];
        if (!old.is_any && !new.is_any && size_is_firmer(c, new, old))
            return build_copy(c->b, leaf->value, shape_values(c, shape));
    }
    return leaf->value;
}

// `other` is NULL below a DATUM_ANY, where the sizes stay. `leading` are the new sizes of the axes already visited.
static Datum *resize(Checker *c, Datum *datum, Datum *other, Shape leading, Resizer *resizer, void *context) {
    if (datum->kind != DATUM_TUPLE && !datum_rank(datum)) return datum;
    struct Datum result = *datum;
    result.shape = shape_join(c, leading, shape_from(datum->shape, leading.count));
    for (int axis = leading.count; other && axis < datum_rank(datum); axis++)
        result.shape.items[axis] = resizer(c, datum, axis, other->shape.items[axis], context);
    if (datum->kind == DATUM_LEAF) result.value = resize_value(c, datum, result.shape);
    if (datum->kind != DATUM_TUPLE) return datum_create(c, result);
    result.fields = (Data){0};
    for (int i = 0; i < datum->fields.count; i++) {
        Datum *field = other && other->kind == DATUM_TUPLE ? other->fields.items[i] : NULL;
        LIST_PUSH(c->arena, result.fields, resize(c, datum->fields.items[i], field, result.shape, resizer, context));
    }
    return datum_create(c, result);
}

Datum *datum_resize(Checker *c, Datum *datum, Datum *other, Resizer *resizer, void *context) {
    Datum *result = datum && other ? resize(c, datum, other, (Shape){0}, resizer, context) : NULL;
    return c->failed ? NULL : result;
}

static Size measure(Checker *c, Datum *datum, int axis, Size size, void *level) {
    if (!size.is_any) return size;
    Values values = datum_values(c, datum);
    return values.count ? size_measured(c, value_shape(values.items[0]).items[axis], *(int *)level)
                        : size_constant(c, 0);
}

Datum *datum_measure(Checker *c, Datum *datum, int level) { return datum_resize(c, datum, datum, measure, &level); }

bool datum_has_constant_shape(Datum *datum) {
    if (datum->kind == DATUM_TUPLE)
        LIST_EACH (field, datum->fields)
            if (!datum_has_constant_shape(field)) return false;
    return shape_constant_count(datum->shape) >= 0;
}

bool datum_has_any(Datum *datum) {
    if (datum->kind == DATUM_TUPLE)
        LIST_EACH (field, datum->fields)
            if (datum_has_any(field)) return true;
    return datum->kind == DATUM_ANY;
}

int datum_size_level(const Checker *c, Datum *datum) {
    int level = 0;
    LIST_EACH (size, datum->shape)
        if (size_level(c, size) > level) level = size_level(c, size);
    for (int i = 0; datum->kind == DATUM_TUPLE && i < datum->fields.count; i++) {
        int inner = datum_size_level(c, datum->fields.items[i]);
        if (inner > level) level = inner;
    }
    return level;
}

static const char *describe(Checker *c, Datum *datum, int leading);

static const char *describe_fields(Checker *c, Datum *tuple) {
    const char *text = "";
    LIST_EACH (field, tuple->fields) text = text_listed(c->arena, text, describe(c, field, datum_rank(tuple)));
    return arena_format(c->arena, "%s(%s)", tuple->record ? tuple->record->ast->name.text : "", text);
}

static const char *describe_element(Checker *c, Datum *datum) {
    switch (datum->kind) {
    case DATUM_LEAF: return datum->untyped ? untyped_describe(c, datum) : scalar_name(datum->scalar);
    case DATUM_TUPLE: return describe_fields(c, datum);
    case DATUM_EMPTY: return "_";
    case DATUM_ANY: return datum->variable ? datum->variable->name : "_";
    case DATUM_FUNCTION: return "a function";
    case DATUM_NOTHING: break;
    }
    return "no value";
}

static const char *describe(Checker *c, Datum *datum, int leading) {
    const char *sizes = "";
    for (int axis = leading; axis < datum_rank(datum); axis++)
        sizes = text_listed(c->arena, sizes, size_describe(c, datum->shape.items[axis]));
    const char *element = describe_element(c, datum);
    return *sizes ? arena_format(c->arena, "[%s]%s", sizes, element) : element;
}

const char *datum_describe(Checker *c, Datum *datum) { return describe(c, datum, 0); }

// ---- Values ----

Value *values_take(Values *values) {
    if (values->count <= 0) compiler_bug(NULL, "a datum has more leaves than there are values");
    Value *first = values->items[0];
    *values = values_from(*values, 1);
    return first;
}

static void add_leaves(Checker *c, Datum *datum, Data *leaves) {
    if (datum->kind == DATUM_LEAF) LIST_PUSH(c->arena, *leaves, datum);
    if (datum->kind == DATUM_TUPLE)
        LIST_EACH (field, datum->fields) add_leaves(c, field, leaves);
}

Data datum_leaves(Checker *c, Datum *datum) {
    Data leaves = {0};
    add_leaves(c, datum, &leaves);
    return leaves;
}

Values datum_values(Checker *c, Datum *datum) {
    Values values = {0};
    Data leaves = datum_leaves(c, datum);
    LIST_EACH (leaf, leaves) LIST_PUSH(c->arena, values, leaf->value);
    return values;
}

const Type *datum_ir_types(Checker *c, Data data) {
    Data leaves = {0};
    LIST_EACH (datum, data) add_leaves(c, datum, &leaves);
    Type *types = ARENA_ARRAY(c->arena, Type, leaves.count);
    for (int i = 0; i < leaves.count; i++)
        types[i] = type_array(leaves.items[i]->scalar, shape_values(c, leaves.items[i]->shape));
    return types;
}

Datum *datum_take(Checker *c, Datum *type, Values *values) {
    if (type->kind == DATUM_LEAF) {
        Value *value = values_take(values);
        return datum_create(c, (Datum){DATUM_LEAF, type->shape, .scalar = value_scalar(value), .level = c->depth,
                                       .value = value, .untyped = type->untyped});
    }
    if (type->kind != DATUM_TUPLE) return type;
    struct Datum tuple = *type;
    tuple.fields = (Data){0};
    LIST_EACH (field, type->fields) LIST_PUSH(c->arena, tuple.fields, datum_take(c, field, values));
    return datum_create(c, tuple);
}

Datum *datum_with_values(Checker *c, Datum *type, Values values) { return type ? datum_take(c, type, &values) : NULL; }

Datum *datum_row(Checker *c, Datum *datum, Values indices) {
    Values rows = {0};
    Values arrays = datum_values(c, datum);
    LIST_EACH (value, arrays) LIST_PUSH(c->arena, rows, build_row(c->b, value, indices));
    return datum_with_values(c, datum_drop_axes(c, datum, indices.count), rows);
}

// ---- Requirements ----

static void *fail_expecting(Checker *c, const char *expected, Datum *found) {
    return checker_fail(c, "expected %s, found %s", expected, datum_describe(c, found));
}

Datum *require_data(Checker *c, Datum *datum) {
    if (!datum || (datum->kind != DATUM_FUNCTION && datum->kind != DATUM_NOTHING)) return datum;
    if (datum->kind == DATUM_NOTHING) return fail_expecting(c, "a value", datum);
    return checker_fail(c, "a function can only be called, named with `let` or passed to a function");
}

Datum *require_array(Checker *c, Datum *datum) {
    if (datum && datum->kind == DATUM_EMPTY) return untyped_fail_empty(c);
    return !datum || datum_rank(datum) ? datum : fail_expecting(c, "an array", datum);
}

Datum *require_rank(Checker *c, Datum *datum, int rank) {
    if (!require_array(c, datum)) return NULL;
    if (datum_rank(datum) == rank) return datum;
    return fail_expecting(c, arena_format(c->arena, "an array of rank %d", rank), datum);
}

static const char *describe_kinds(Kinds kinds) {
    static const char *const names[] = {
        [BOOLS] = "bool",      [INTEGERS] = "integer",
        [FLOATS] = "float",    [LOGICALS] = "integer or bool",
        [NUMBERS] = "numeric", [ALL_SCALARS] = "numeric or bool",
    };
    return names[kinds];
}

Datum *require_elements(Checker *c, Datum *datum, Kinds kinds) {
    if (!datum || datum_holds(datum, kinds)) return datum;
    if (datum->kind == DATUM_EMPTY) return untyped_fail_empty(c);
    return fail_expecting(c, arena_format(c->arena, "%s values", describe_kinds(kinds)), datum);
}

Datum *require_scalar(Checker *c, Datum *datum, Kinds kinds) {
    if (!datum || (datum_is_scalar(datum) && datum_holds(datum, kinds))) return datum;
    return fail_expecting(c, arena_format(c->arena, "a single %s value", describe_kinds(kinds)), datum);
}

Datum *require_fixed(Checker *c, Datum *datum, const char *use) {
    if (!datum || datum_size_level(c, datum) == 0) return datum;
    return checker_fail(c, "the size of %s may vary inside a `map`, so it cannot be %s", datum_describe(c, datum), use);
}
