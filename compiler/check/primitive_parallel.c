// `reduce`, `scan`, `reduce_by` and `scatter`.
//
// The parallel ops of the IR work on scalars, so an element of constant shape is taken apart into its scalars, and
// packed again for the user's operator. An element too large for registers goes to plain loops in the prelude.
#include "check/elementwise.h"
#include "check/map.h"
#include "check/primitive.h"
#include "check/type.h"
#include "check/untyped.h"

enum { MOST_SCALARS = 64 };

// ---- Elements ----

typedef struct {
    Datum *elements; // an array of them, or a single one
    Shape space;     // its axes, apart from those of an element
    Datum *neutral, *combine;
    bool is_large;
} Monoid;

static bool read_monoid(Checker *c, const Primitive *primitive, Data arguments, Monoid *monoid) {
    Data data = DATA(arguments.items[0], arguments.items[1]);
    if (!require_data(c, data.items[0]) || !require_data(c, data.items[1]) || !untyped_unite(c, data)) return false;
    Datum *elements = data.items[0], *neutral = data.items[1];
    int axes = datum_rank(elements) - datum_rank(neutral);
    if (axes < 0)
        return checker_fail(c, "expected an array of %s, found %s", datum_describe(c, neutral),
                            datum_describe(c, elements));
    Datum *type = datum_splice(c, elements, datum_rank(elements), neutral->shape);
    if (type && !datum_has_constant_shape(type))
        return checker_fail(c, "the elements given to `%s` must have constant sizes, not %s",
                            checker_callee(c, primitive->name), datum_describe(c, type));
    Shape space = shape_slice(elements->shape, 0, axes);
    neutral = type_conform(c, neutral, type);
    elements = type_conform(c, elements, datum_splice(c, type, 0, space));
    if (!neutral || !elements) return false;

    Wide scalars = 0;
    Data leaves = datum_leaves(c, type);
    LIST_EACH (leaf, leaves) scalars += shape_constant_count(leaf->shape);
    Datum *element = datum_with_values(c, type, datum_values(c, neutral));
    *monoid = (Monoid){elements, space, element, arguments.items[2], scalars == 0 || scalars > MOST_SCALARS};
    return true;
}

// The scalars of the element at `indices`.
static Values take_apart(Checker *c, Datum *datum, Values indices) {
    Values scalars = {0};
    Data leaves = datum_leaves(c, datum);
    LIST_EACH (leaf, leaves) {
        Shape inner = shape_from(leaf->shape, indices.count);
        for (int64_t i = 0; i < shape_constant_count(inner); i++) {
            Values all = values_join(c->arena, indices, elementwise_indices(c, inner, i));
            LIST_PUSH(c->arena, scalars, build_index(c->b, leaf->value, all));
        }
    }
    return scalars;
}

// An element from the first of `*scalars`, which moves past them.
static Datum *put_together(Checker *c, Datum *type, Values *scalars) {
    Values values = {0};
    Data leaves = datum_leaves(c, type);
    LIST_EACH (leaf, leaves) LIST_PUSH(c->arena, values, elementwise_pack(c, leaf->scalar, leaf->shape, scalars));
    return datum_with_values(c, type, values);
}

// An array of elements from an array for each of their scalars.
static Datum *put_arrays_together(Checker *c, Datum *type, Shape space, Values arrays) {
    Values values = {0};
    Data leaves = datum_leaves(c, type);
    LIST_EACH (leaf, leaves) {
        if (!datum_rank(leaf)) {
            LIST_PUSH(c->arena, values, values_take(&arrays));
            continue;
        }
        Values indices = build_open_map(c->b, shape_values(c, space)), scalars = {0};
        for (int64_t left = shape_constant_count(leaf->shape); left > 0; left--)
            LIST_PUSH(c->arena, scalars, build_index(c->b, values_take(&arrays), indices));
        Value *element = elementwise_pack(c, leaf->scalar, leaf->shape, &scalars);
        LIST_PUSH(c->arena, values, build_close(c->b, VALUES(element)).items[0]);
    }
    return datum_with_values(c, datum_splice(c, type, 0, space), values);
}

// Ends the first region of the open op with `yields`, builds the operator as the second, and closes the op.
static bool close_with_operator(Checker *c, const Monoid *monoid, Values yields, Values *results) {
    Values operands = build_next(c->b, yields);
    c->depth++;
    Datum *left = put_together(c, monoid->neutral, &operands), *right = put_together(c, monoid->neutral, &operands);
    Datum *combined = type_conform(c, call_apply(c, monoid->combine, DATA(left, right)), monoid->neutral);
    c->depth--;
    if (combined) *results = build_close(c->b, take_apart(c, combined, NO_VALUES));
    return combined;
}

// ---- reduce and scan ----

static Shape shape_without(Checker *c, Shape shape, int axis) {
    return shape_join(c, shape_slice(shape, 0, axis), shape_from(shape, axis + 1));
}

static Values insert_index(Checker *c, Values others, int axis, Values index) {
    return values_join(c->arena, values_join(c->arena, values_slice(others, 0, axis), index),
                       values_from(others, axis));
}

// The elements along `axis`, at these indices of the other axes.
static Datum *view_line(Checker *c, const Monoid *monoid, int axis, Values others) {
    Shape line = shape_slice(monoid->space, axis, 1);
    Values indices = insert_index(c, others, axis, map_open(c, line));
    return map_close(c, line, datum_row(c, monoid->elements, indices));
}

// Over `count` axes from `axis` on.
static Datum *reduce_axes(Checker *c, const Monoid *monoid, int axis, int count, Values others) {
    if (monoid->is_large) {
        Datum *line = count > 1 ? map_flatten(c, monoid->elements, count) : view_line(c, monoid, axis, others);
        return call_prelude(c, "_reduce_large", DATA(line, monoid->neutral, monoid->combine));
    }
    Values sizes = shape_values(c, shape_slice(monoid->space, axis, count)), totals;
    Values indices = build_open_reduce(c->b, sizes, take_apart(c, monoid->neutral, NO_VALUES));
    Values element = take_apart(c, monoid->elements, insert_index(c, others, axis, indices));
    return close_with_operator(c, monoid, element, &totals) ? put_together(c, monoid->neutral, &totals) : NULL;
}

static bool require_space(Checker *c, const Monoid *monoid) {
    return monoid->space.count ||
           checker_fail(c, "expected an array of %s, found a single one", datum_describe(c, monoid->neutral));
}

static Datum *reduce(Checker *c, const Primitive *primitive, Data arguments) {
    Monoid monoid;
    if (!read_monoid(c, primitive, arguments, &monoid) || !require_space(c, &monoid)) return NULL;
    if (arguments.count == 3) return reduce_axes(c, &monoid, 0, monoid.space.count, NO_VALUES);
    int axis = primitive_axis(c, arguments.items[3], monoid.space.count);
    if (axis < 0) return NULL;
    Shape others = shape_without(c, monoid.space, axis);
    Values indices = map_open(c, others);
    return map_close(c, others, reduce_axes(c, &monoid, axis, 1, indices));
}

static Datum *scan_large(Checker *c, const Monoid *monoid, int axis) {
    Shape others = shape_without(c, monoid->space, axis);
    Datum *line = view_line(c, monoid, axis, map_open(c, others));
    Datum *lines = map_close(c, others, call_prelude(c, "_scan_large", DATA(line, monoid->combine)));
    if (!lines) return NULL;
    Values indices = map_open(c, monoid->space);
    Values moved = values_join(c->arena, values_slice(indices, 0, axis), values_from(indices, axis + 1));
    LIST_PUSH(c->arena, moved, indices.items[axis]);
    return map_close(c, monoid->space, datum_row(c, lines, moved));
}

static Datum *scan(Checker *c, const Primitive *primitive, Data arguments) {
    Monoid monoid;
    if (!read_monoid(c, primitive, arguments, &monoid) || !require_space(c, &monoid)) return NULL;
    if (arguments.count == 3 && monoid.space.count > 1)
        return checker_fail(c, "`%s` of %s needs an axis", checker_callee(c, primitive->name),
                            datum_describe(c, monoid.elements));
    int axis = arguments.count == 3 ? 0 : primitive_axis(c, arguments.items[3], monoid.space.count);
    if (axis < 0 || !primitive_require_fixed(c, primitive, monoid.elements)) return NULL;
    if (monoid.is_large) return scan_large(c, &monoid, axis);
    Values sizes = shape_values(c, monoid.space), prefixes;
    Values indices = build_open_scan(c->b, sizes, take_apart(c, monoid.neutral, NO_VALUES), axis);
    if (!close_with_operator(c, &monoid, take_apart(c, monoid.elements, indices), &prefixes)) return NULL;
    return put_arrays_together(c, monoid.neutral, monoid.space, prefixes);
}

// ---- scatter and reduce_by ----

static Datum *read_keys(Checker *c, Datum *keys) { return require_elements(c, primitive_array(c, keys), INTEGERS); }

// What the first region of a `scatter` yields before its values. `indices` are those of a key, and then of a row.
static Values build_place(Checker *c, Datum *keys, Size limit, Values indices) {
    Builder *b = c->b;
    Value *key = build_convert(b, I64, build_index(b, keys->value, values_slice(indices, 0, datum_rank(keys))));
    Value *active = build_binary(b, OP_LESS_EQUAL, build_size(b, 0), key);
    active = build_binary(b, OP_AND, active, build_binary(b, OP_LESS, key, size_value(c, limit)));
    return values_join(c->arena, VALUES(active, key), values_from(indices, datum_rank(keys)));
}

static Datum *scatter(Checker *c, const Primitive *primitive, Data arguments) {
    Data data = DATA(arguments.items[0], arguments.items[2]);
    if (!untyped_unite(c, data)) return NULL;
    Datum *destination = primitive_require_fixed(c, primitive, require_array(c, data.items[0]));
    Datum *keys = destination ? read_keys(c, arguments.items[1]) : NULL, *source = data.items[1];
    Datum *for_each_key = keys ? datum_splice(c, destination, 1, keys->shape) : NULL;
    if (!for_each_key) return NULL;
    source = type_conform(c, source,
                          datum_rank(source) ? for_each_key : datum_drop_axes(c, destination, datum_rank(destination)));
    if (!source) return NULL;

    Data olds = datum_leaves(c, destination), spaces = datum_leaves(c, for_each_key), news = datum_leaves(c, source);
    Values results = {0};
    for (int i = 0; i < olds.count; i++) {
        Values sizes = shape_values(c, spaces.items[i]->shape);
        Values indices = build_open_scatter(c->b, sizes, VALUES(olds.items[i]->value), NO_VALUES);
        Values yields = build_place(c, keys, destination->shape.items[0], indices);
        Values own = values_from(indices, indices.count - datum_rank(news.items[i]));
        LIST_PUSH(c->arena, yields, build_index(c->b, news.items[i]->value, own));
        LIST_PUSH(c->arena, results, build_close(c->b, yields).items[0]);
    }
    return datum_with_values(c, destination, results);
}

// Each result goes through all keys, so that nothing needs to be stored.
static Datum *reduce_each_bin(Checker *c, const Monoid *monoid, Datum *keys, Shape shape) {
    Datum *flat_keys = map_flatten(c, keys, datum_rank(keys));
    Values place = map_open(c, shape);
    Values indices = values_join(c->arena, map_open(c, keys->shape), values_from(place, 1));
    Datum *element = monoid->space.count ? datum_row(c, monoid->elements, indices) : monoid->elements;
    Datum *line = map_flatten(c, map_close(c, keys->shape, element), datum_rank(keys));
    Datum *bin = datum_leaf(c, place.items[0], (Shape){0});
    return map_close(c, shape,
                     call_prelude(c, "_reduce_bin", DATA(flat_keys, line, bin, monoid->neutral, monoid->combine)));
}

static Datum *reduce_into_bins(Checker *c, const Monoid *monoid, Datum *keys, Shape shape) {
    Values neutral = take_apart(c, monoid->neutral, NO_VALUES), destinations = {0}, results;
    LIST_EACH (scalar, neutral) {
        build_open_map(c->b, shape_values(c, shape));
        LIST_PUSH(c->arena, destinations, build_close(c->b, VALUES(scalar)).items[0]);
    }
    Values sizes = shape_values(c, shape_join(c, keys->shape, shape_from(shape, 1)));
    Values indices = build_open_scatter(c->b, sizes, destinations, neutral);
    Values place = build_place(c, keys, shape.items[0], indices);
    Values element = take_apart(c, monoid->elements, monoid->space.count ? indices : NO_VALUES);
    if (!close_with_operator(c, monoid, values_join(c->arena, place, element), &results)) return NULL;
    return put_arrays_together(c, monoid->neutral, shape, results);
}

static Datum *reduce_by(Checker *c, const Primitive *primitive, Data arguments) {
    Datum *keys = read_keys(c, arguments.items[0]);
    Monoid monoid;
    Size bins;
    if (!keys ||
        !read_monoid(c, primitive, DATA(arguments.items[1], arguments.items[3], arguments.items[4]), &monoid) ||
        !primitive_size(c, arguments.items[2], &bins))
        return NULL;
    if (size_level(c, bins))
        return checker_fail(c, "the number of bins of `%s` may not vary inside a `map`",
                            checker_callee(c, primitive->name));
    if (monoid.space.count && monoid.space.count < datum_rank(keys))
        return checker_fail(c, "%s does not have an element or a row for each key in %s",
                            datum_describe(c, monoid.elements), datum_describe(c, keys));
    for (int axis = 0; monoid.space.count && axis < datum_rank(keys); axis++)
        size_agree(c, monoid.space.items[axis], keys->shape.items[axis]);

    Shape shape =
        shape_join(c, SHAPE(bins), monoid.space.count ? shape_from(monoid.space, datum_rank(keys)) : (Shape){0});
    Datum *type = datum_splice(c, monoid.neutral, 0, shape);
    if (!type || c->failed) return NULL;
    bool can_be_stored = !monoid.is_large && datum_size_level(c, type) == 0;
    return (can_be_stored ? reduce_into_bins : reduce_each_bin)(c, &monoid, keys, shape);
}

const Primitive parallel_primitives[] = {
    {"reduce", 3, 4, reduce}, {"scan", 3, 4, scan}, {"scatter", 3, 3, scatter}, {"reduce_by", 5, 5, reduce_by}, {NULL},
};
