// Runs array ops in sequence, within one thread. This is how every region of every schedule is run, and with one
// thread for each element of a `map` it is the general schedule: always right, and the measure of the others.
//
// Each array has a place that is known when the kernel is built. An update keeps its array's place, a loop keeps the
// places of its first values and copies back into them, and `own` has made sure that nobody sees that.
#include "schedule/kit/lanes.h"

#include "analysis/work.h"
#include "passes/passes.h"
#include "schedule/stencil/stencil.h"

static void set_place(Kernel *k, Places table, const Value *array, Place place) {
    SPARSE_AT(table, array->id) = arena_copy(k->arena, &place, sizeof place);
}

static Place place_of(Kernel *k, const Value *array) { return *SPARSE_AT(k->places, array->id); }

static Values shape_of(Kernel *k, const Value *array) { return rewrite_values(&k->r, value_shape(array)); }

static bool same_place(Place x, Place y) { return x.pointer == y.pointer && x.offset == y.offset; }

static void describe_scratch(Kernel *k, Value *pointer, const Value *array) {
    pointer->name = array->name;
    if (pointer->note && array->note) pointer->note = arena_format(k->arena, "%s, %s", pointer->note, array->note);
}

// The places of the array results of `op`, which makes them.
static Place *make_results(Kernel *k, const Op *op) {
    Place *places = ARENA_ARRAY(k->arena, Place, op->results.count);
    LIST_EACH (result, op->results) {
        if (!value_is_array(result)) continue;
        const Place *wanted = SPARSE_AT(k->destinations, result->id);
        Values shape = op->opcode == OP_FILTER ? op->operands : value_shape(result);
        places[result->place] = wanted ? *wanted : place_new(k, value_scalar(result), shape);
        if (!wanted) describe_scratch(k, places[result->place].pointer, result);
        set_place(k, k->places, result, places[result->place]);
    }
    return places;
}

static void store_at(Kernel *k, Place place, Value *position, Value *value) {
    store(k->b, place.pointer, plus(k->b, place.offset, times(k->b, position, place.stride)), value);
}

static Value *load_at(Kernel *k, Place place, Value *position) {
    return load_as(k->b, place.ordering, place.pointer, plus(k->b, place.offset, times(k->b, position, place.stride)));
}

static Values copy_element(Kernel *k, void *context, Values position, Values carried) {
    const Place *places = context;
    store_at(k, places[0], position.items[0], load_at(k, places[1], position.items[0]));
    return carried;
}

void thread_copy(Kernel *k, Place to, Place from, Value *count) {
    if (same_place(to, from)) return;
    Place places[] = {to, from};
    if (k->has_free_lanes)
        lanes_along_row(k, (Sweep){0}, (Row){NO_VALUES, number(k->b, 0), count}, NO_VALUES, copy_element, places);
    else
        thread_each_point(k, VALUES(count), number(k->b, 0), count, NO_VALUES, copy_element, places);
}

static void copy_array(Kernel *k, Place to, const Value *array) {
    thread_copy(k, to, place_of(k, array), product_of(k->b, shape_of(k, array)));
}

Values thread_each_point(Kernel *k, Values space, Value *first, Value *end, Values carried, PointVisitor visit,
                         void *context) {
    Builder *b = k->b;
    Values outer = open_rows(b, space, &first, &end, &carried);
    Value *index = plus(b, first, open_for(b, minus(b, end, first), &carried));
    allow_unrolling(b);
    carried = close_for(b, visit(k, context, values_join(k->arena, outer, VALUES(index)), carried));
    return close_rows(b, space, carried);
}

static Values open_loops(Kernel *k, Values space) {
    Values indices = {0};
    LIST_EACH (size, space) LIST_PUSH(k->arena, indices, open_for(k->b, size, NULL));
    allow_unrolling(k->b);
    return indices;
}

static void close_loops(Kernel *k, int count) {
    while (count-- > 0) close_for(k->b, NO_VALUES);
}

// ---- Elements ----

static Place place_of_element(Kernel *k, const Value *array, Values old_indices) {
    return place_within(k, place_of(k, array), shape_of(k, array), rewrite_values(&k->r, old_indices));
}

static void lower_index(Kernel *k, const Op *op) {
    Value *supplied = k->read ? k->read(k, op) : NULL;
    if (!supplied) supplied = lanes_load_between_edges(k, op, place_of(k, op_operand(op, 0)));
    if (supplied) {
        rewrite_bind(&k->r, op_result(op), supplied);
        return;
    }
    Place at = place_of_element(k, op_operand(op, 0), values_from(op->operands, 1));
    rewrite_bind(&k->r, op_result(op), load_as(k->b, at.ordering, at.pointer, at.offset));
}

static void lower_update(Kernel *k, const Op *op) {
    const Value *array = op_operand(op, 0);
    Place at = place_of_element(k, array, values_slice(op->operands, 1, op->operands.count - 2));
    store(k->b, at.pointer, at.offset, rewrite_value(&k->r, op_operand(op, op->operands.count - 1)));
    SPARSE_AT(k->places, op_result(op)->id) = SPARSE_AT(k->places, array->id);
}

void thread_write_scalar(Kernel *k, Place to, Value *value) {
    bool may_stream = to.streams && !k->has_free_lanes && k->threads > 1;
    if (may_stream) {
        when(k->b, to.streams);
        store_as(k->b, ORDER_STREAMING, to.pointer, to.offset, value);
        otherwise(k->b);
    }
    store_as(k->b, to.ordering, to.pointer, to.offset, value);
    if (may_stream) end_when(k->b);
}

void thread_write_item(Kernel *k, Place to, const Value *item) {
    const Op *pack = value_op(item, OP_PACK);
    if (!value_is_array(item)) {
        thread_write_scalar(k, to, rewrite_value(&k->r, item));
    } else if (pack && !SPARSE_AT(k->places, item->id)) {
        for (int i = 0; i < pack->operands.count; i++)
            thread_write_item(k, place_within(k, to, shape_of(k, item), VALUES(number(k->b, i))), op_operand(pack, i));
    } else {
        copy_array(k, to, item);
    }
}

// A `pack` that only becomes part of a larger array is written there from its scalars, and never stored itself.
static bool is_only_a_part(const Kernel *k, const Value *array) {
    if (SPARSE_AT(k->destinations, array->id)) return false;
    LIST_EACH (use, uses_of(&k->host->uses, array))
        if ((use.op ? use.op->opcode != OP_PACK : use.region->owner->opcode != OP_MAP)) return false;
    return array_is_made_of_scalars(array);
}

static void lower_pack(Kernel *k, const Op *op) {
    const Value *array = op_result(op);
    SPARSE_AT(k->places, array->id) = NULL;
    if (is_only_a_part(k, array)) return;
    Place place = *make_results(k, op);
    SPARSE_AT(k->places, array->id) = NULL;
    thread_write_item(k, place, array);
    set_place(k, k->places, array, place);
}

// ---- Parallel ops ----

static bool can_be_aimed(const Value *item, const Region *body) {
    if (!item->op || item->region != body) return false;
    Opcode opcode = item->op->opcode;
    return opcode == OP_MAP || opcode == OP_SCAN || opcode == OP_SORT;
}

bool thread_makes_in_place(const Op *root, const Value *array) {
    const Op *owner = array->region->owner;
    if (!owner || owner->opcode != OP_MAP || !can_be_aimed(array, array->region)) return false;
    int place = values_find(array->region->yields, array);
    return place >= 0 && (owner == root || thread_makes_in_place(root, owner->results.items[place]));
}

Place *thread_aim_items(Kernel *k, const Op *map, Values indices, const Place *results) {
    const Region *body = map->regions[0];
    Place *items = ARENA_ARRAY(k->arena, Place, map->results.count);
    for (int i = map->results.count - 1; i >= 0; i--) {
        items[i] = place_within(k, results[i], shape_of(k, map->results.items[i]), indices);
        if (can_be_aimed(body->yields.items[i], body)) set_place(k, k->destinations, body->yields.items[i], items[i]);
    }
    return items;
}

void thread_map_point(Kernel *k, const Op *map, Values indices, const Place *results) {
    Place *items = thread_aim_items(k, map, indices, results);
    rewrite_ops(&k->r, map->regions[0], indices);
    for (int i = 0; i < map->results.count; i++) thread_write_item(k, items[i], map->regions[0]->yields.items[i]);
}

Values thread_write_point(Kernel *k, void *context, Values indices, Values carried) {
    const Writing *writing = context;
    thread_map_point(k, writing->op, indices, writing->results);
    return carried;
}

static void lower_map(Kernel *k, const Op *op) {
    Place *results = make_results(k, op);
    Values space = rewrite_values(&k->r, op_space(op));
    if (lanes_go_to(k, op)) {
        lanes_each_point(k, sweep_for(k, op), space, number(k->b, 0), product_of(k->b, space), NO_VALUES,
                         thread_write_point, &(Writing){op, results});
        return;
    }
    thread_map_point(k, op, open_loops(k, space), results);
    close_loops(k, space.count);
}

void thread_write_prefix(Kernel *k, const Op *scan, Values indices, Values prefix, const Place *results) {
    Values items = element_evaluate(k, scan->regions[2], values_join(k->arena, indices, prefix), NO_VALUES);
    for (int i = 0; i < items.count; i++)
        thread_write_scalar(k, place_within(k, results[i], rewrite_values(&k->r, op_space(scan)), indices),
                            items.items[i]);
}

static Values write_prefix(Kernel *k, void *context, Values indices, Values prefix) {
    const Writing *writing = context;
    thread_write_prefix(k, writing->op, indices, prefix, writing->results);
    return NO_VALUES;
}

typedef struct {
    const Op *scan;
    Values indices;
    const Place *results;
} Line;

static Values scan_positions(Kernel *k, void *context, Values positions, Values total) {
    const Line *line = context;
    const Op *op = line->scan;
    Operator combiner = operator_of(k, op);
    Values *arguments = ARENA_ARRAY(k->arena, Values, positions.count);
    for (int i = 0; i < positions.count; i++) {
        arguments[i] = values_join(k->arena, line->indices, NO_VALUES);
        arguments[i].items[op->attribute] = positions.items[i];
    }
    Values *elements = elements_evaluate(k, op->regions[0], arguments, positions.count, combiner.neutral);
    for (int i = 0; i < positions.count; i++) {
        total = combine(&combiner, total, elements[i]);
        thread_write_prefix(k, op, arguments[i], total, line->results);
    }
    return total;
}

void thread_scan_line(Kernel *k, const Op *scan, Values indices, const Place *results) {
    Builder *b = k->b;
    Value *length = rewrite_value(&k->r, op_operand(scan, (int)scan->attribute));
    if ((int)scan->attribute == indices.count - 1 && lanes_go_to(k, scan)) {
        Row row = {values_slice(indices, 0, indices.count - 1), number(b, 0), length};
        lanes_scan(k, scan, row, operator_of(k, scan).neutral, write_prefix, &(Writing){scan, results});
        return;
    }
    Walk along = {number(b, 0),
                  length,
                  number(b, 0),
                  number(b, 1),
                  layout_in_sequence(k, scan),
                  scan_positions,
                  &(Line){scan, indices, results}};
    walk(k, &along, rewrite_values(&k->r, op_neutral(scan)));
}

static void lower_scan(Kernel *k, const Op *op) {
    Place *results = make_results(k, op);
    Values lines = rewrite_values(&k->r, op_space(op));
    lines.items[op->attribute] = number(k->b, 1);
    thread_scan_line(k, op, open_loops(k, lines), results);
    close_loops(k, lines.count);
}

static void lower_scatter(Kernel *k, const Op *op) {
    Builder *b = k->b;
    Values destinations = op_destinations(op), indices = open_loops(k, rewrite_values(&k->r, op_space(op)));
    Values yields = rewrite_inline(&k->r, op->regions[0], indices),
           values = values_from(yields, yields.count - destinations.count);
    Values shape = shape_of(k, destinations.items[0]), old = {0};
    when(b, yields.items[0]);
    Place *at = ARENA_ARRAY(k->arena, Place, destinations.count);
    for (int i = 0; i < destinations.count; i++) {
        if (!SPARSE_AT(k->destinations, op->results.items[i]->id))
            SPARSE_AT(k->places, op->results.items[i]->id) = SPARSE_AT(k->places, destinations.items[i]->id);
        const Place *wanted = SPARSE_AT(k->destinations, op->results.items[i]->id);
        at[i] = place_within(k, wanted ? *wanted : place_of(k, destinations.items[i]), shape,
                             values_slice(yields, 1, shape.count));
        if (op->region_count > 1) LIST_PUSH(k->arena, old, load(b, at[i].pointer, at[i].offset));
    }
    if (op->region_count > 1) values = rewrite_inline(&k->r, op->regions[1], values_join(k->arena, old, values));
    for (int i = 0; i < destinations.count; i++) store(b, at[i].pointer, at[i].offset, values.items[i]);
    end_when(b);
    close_loops(k, indices.count);
}

static void lower_filter(Kernel *k, const Op *op) {
    Builder *b = k->b;
    Place *results = make_results(k, op);
    Values kept = VALUES(number(b, 0));
    Value *index = open_for(b, rewrite_value(&k->r, op_operand(op, 0)), &kept);
    Values yields = rewrite_inline(&k->r, op->regions[0], VALUES(index));
    // Storing what is not kept too, to be overwritten by the next, saves a branch that data makes hard to predict.
    for (int i = 1; i < yields.count; i++) store_at(k, results[i], kept.items[0], yields.items[i]);
    rewrite_bind(&k->r, op_result(op),
                 close_for(b, VALUES(plus(b, kept.items[0], build_convert(b, I64, yields.items[0])))).items[0]);
}

// ---- Branches and loops that pass arrays on ----

static Values scalars_among(Kernel *k, Values old) {
    Values scalars = {0};
    LIST_EACH (value, old)
        if (!value_is_array(value)) LIST_PUSH(k->arena, scalars, value);
    return scalars;
}

static Values scalar_images(Kernel *k, Values old) { return rewrite_values(&k->r, scalars_among(k, old)); }

static void lower_if(Kernel *k, const Op *op) {
    Builder *b = k->b;
    const Region *yes = op->regions[0], *no = op->regions[1];
    Place *results = ARENA_ARRAY(k->arena, Place, op->results.count);
    LIST_EACH (result, op->results) {
        const Value *origin = value_is_array(result) ? array_origin(result) : NULL;
        if (value_is_array(result))
            results[result->place] =
                origin ? place_of(k, origin) : place_new(k, value_scalar(result), value_shape(result));
    }
    build_open_if(b, rewrite_value(&k->r, op_operand(op, 0)));
    for (const Region *branch = yes;; branch = no) {
        rewrite_ops(&k->r, branch, NO_VALUES);
        LIST_EACH (result, op->results)
            if (value_is_array(result)) copy_array(k, results[result->place], branch->yields.items[result->place]);
        if (branch == no) break;
        build_next(b, scalar_images(k, yes->yields));
    }
    rewrite_bind_all(&k->r, scalars_among(k, op->results), build_close(b, scalar_images(k, no->yields)));
    LIST_EACH (result, op->results)
        if (value_is_array(result)) set_place(k, k->places, result, results[result->place]);
}

// A next value that lies in another carried array's place is set aside first, since that place is about to be written.
static void carry_arrays(Kernel *k, Values carried, Values next) {
    Place *sources = ARENA_ARRAY(k->arena, Place, carried.count);
    for (int i = 0; i < carried.count; i++) {
        if (!value_is_array(carried.items[i])) continue;
        sources[i] = place_of(k, next.items[i]);
        for (int j = 0; j < i; j++) {
            if (!value_is_array(carried.items[j]) || !same_place(sources[i], place_of(k, carried.items[j]))) continue;
            sources[i] = place_new(k, value_scalar(carried.items[i]), value_shape(carried.items[i]));
            copy_array(k, sources[i], next.items[i]);
        }
    }
    for (int i = 0; i < carried.count; i++)
        if (value_is_array(carried.items[i]))
            thread_copy(k, place_of(k, carried.items[i]), sources[i], product_of(k->b, shape_of(k, carried.items[i])));
}

static void lower_loop(Kernel *k, const Op *op) {
    const Region *body = op->regions[0];
    int counted = op->opcode == OP_FOR;
    LIST_EACH (result, op->results) {
        const Value *first = op_operand(op, counted + result->place);
        SPARSE_AT(k->places, result->id) = SPARSE_AT(k->places, body->parameters.items[counted + result->place]->id) =
            SPARSE_AT(k->places, first->id);
    }
    Values operands = scalar_images(k, op->operands);
    Values parameters = counted ? build_open_for(k->b, operands.items[0], values_from(operands, 1), NULL)
                                : build_open_loop(k->b, operands, NULL);
    rewrite_bind_all(&k->r, scalars_among(k, body->parameters), parameters);
    EACH_OP (inner, body) rewrite_op(&k->r, inner);
    carry_arrays(k, values_from(body->parameters, counted), values_from(body->yields, 1));
    rewrite_bind_all(&k->r, scalars_among(k, op->results), build_close(k->b, scalar_images(k, body->yields)));
}

static bool lower_array_op(Kernel *k, const Op *op) {
    switch (op->opcode) {
    case OP_INDEX: lower_index(k, op); break;
    case OP_UPDATE: lower_update(k, op); break;
    case OP_PACK: lower_pack(k, op); break;
    case OP_EMPTY: make_results(k, op); break;
    case OP_MAP: lower_map(k, op); break;
    case OP_REDUCE: rewrite_bind_all(&k->r, op->results, reduce_in_sequence(k, op)); break;
    case OP_SCAN: lower_scan(k, op); break;
    case OP_SCATTER: lower_scatter(k, op); break;
    case OP_FILTER: lower_filter(k, op); break;
    case OP_SORT:
        thread_sort(k, op, make_results(k, op));
        break;
        SCALAR_OPS(OP_CASE)
        MATH_OPS(OP_CASE)
        NATIVE_OPS(OP_CASE) CONTROL_OPS(OP_CASE) MEMORY_OPS(OP_CASE) HOST_OPS(OP_CASE) DEVICE_OPS(OP_CASE) return false;
    }
    return true;
}

bool thread_visit(Rewriter *r, const Op *op) {
    Kernel *k = r->context;
    if (op->results.count && values_find(k->supplied, op_result(op)) >= 0) return true;
    if (thread_wrap_index(k, op)) return true;
    if (op_has(op, TRAIT_ARRAYS) || !op_gives_arrays(op)) return lower_array_op(k, op);
    if (op->opcode == OP_IF)
        lower_if(k, op);
    else
        lower_loop(k, op);
    return true;
}
