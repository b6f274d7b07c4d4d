#include "schedule/kit/tiles.h"

#include "analysis/work.h"

Slice slice_of(Kernel *k, const Op *root, Values outputs, Values given) {
    return (Slice){outputs, given, ops_needed_for(k->r.from, root, outputs, given)};
}

Values slice_run(Kernel *k, const Slice *slice, Values given) {
    rewrite_bind_all(&k->r, slice->given, given);
    LIST_EACH (op, slice->ops) rewrite_op(&k->r, op);
    return rewrite_values(&k->r, slice->outputs);
}

void slice_run_outside(Kernel *k, const Slice *slice, const Region *region) {
    LIST_EACH (op, slice->ops)
        if (op->parent != region) rewrite_op(&k->r, op);
}

int slice_weight(const Slice *slice) {
    int weight = 0;
    LIST_EACH (op, slice->ops) weight += op_size(op);
    return weight;
}

void prepare_reduce(Kernel *k, const Op *map, const Op *reduce) {
    Slice frame = slice_of(
        k, map, values_join(k->arena, reduce->operands, region_captures(k->arena, reduce->regions[1])), NO_VALUES);
    LIST_EACH (op, frame.ops) rewrite_op(&k->r, op);
}

Values sizes_of_indices(Kernel *k, Values indices) {
    Values sizes = {0};
    LIST_EACH (index, indices) LIST_PUSH(k->arena, sizes, rewrite_value(&k->r, index_size(index)));
    return sizes;
}

Value *host_count_of_indices(Host *host, Values indices) {
    Value *count = number(host->b, 1);
    LIST_EACH (index, indices) count = times(host->b, count, host_scalar(host, index_size(index)));
    return count;
}

void bind_position(Kernel *k, Values indices, Value *position) {
    rewrite_bind_all(&k->r, indices, indices_at(k->b, sizes_of_indices(k, indices), position));
}

Values *load_neighbours(Kernel *k, Values arrays, Value *offset, int count) {
    enum { MOST = 4 };
    Values *loaded = ARENA_ARRAY(k->arena, Values, count);
    LIST_EACH (array, arrays) {
        Type type = type_scalar(value_scalar(array)), types[MOST] = {type, type, type, type};
        int width = count % MOST ? 1 : scalar_bytes(type.scalar) == 8 ? MOST / 2 : MOST;
        for (int first = 0; first < count; first += width) {
            Values values =
                build_op(k->b, (OpParts){OP_LOAD, VALUES(array, shifted(k->b, offset, first)), types, width});
            for (int i = 0; i < width; i++) LIST_PUSH(k->arena, loaded[first + i], values.items[i]);
        }
    }
    return loaded;
}

Place *aim_point(Kernel *k, const Op *map, const Place *results) {
    return thread_aim_items(k, map, rewrite_values(&k->r, map->regions[0]->parameters), results);
}

void finish_point(Kernel *k, const Op *map, const Op *reduce, Values total, const Place *items, Value *is_inside) {
    const Region *body = map->regions[0];
    rewrite_bind_all(&k->r, reduce->results, total);
    EACH_OP (op, body)
        if (op != reduce) rewrite_op(&k->r, op);
    if (is_inside) when(k->b, is_inside);
    for (int i = 0; i < body->yields.count; i++) thread_write_item(k, items[i], body->yields.items[i]);
    if (is_inside) end_when(k->b);
}

int words_of(Values values) {
    int words = 0;
    LIST_EACH (value, values) words += scalar_bytes(value_scalar(value)) == 8 ? 2 : 1;
    return words;
}
