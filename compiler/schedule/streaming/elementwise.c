// Element-wise work: a `map` of scalar code, or a `scatter` that does not combine.
//
// A block takes one tile, and a thread several elements of it, which it loads together and only then stores. Whole
// tiles have no guards. The last tile is a plain loop, so that it does not raise the kernel's count of registers.
#include "schedule/schedules.h"

#include "analysis/work.h"

typedef void (*Writer)(Kernel *k, const Op *op, Values positions, const Values *elements);

static void launch_tiles(Host *host, const Op *op, Layout layout, Writer write) {
    Builder *b = host->b;
    int threads = host->target->block_threads, each = layout_count(layout);
    Value *count = host_count(host, op), *tile = number(b, (int64_t)threads * each);
    const char *summary =
        arena_format(host->arena, "element-wise: a tile for each block, and %d x %d elements for each thread",
                     layout.rows, layout.run);
    Kernel *k =
        kernel_open(host, op, (Launch){op_infos[op->opcode].name, summary, over_rounded_up(b, count, tile), threads});
    Value *start = times(b, k->block, tile);
    if (each > 1) {
        when(b, below(b, k->block, over(b, count, tile)));
        Values positions = layout_positions(b, layout, start, k->thread, number(b, threads));
        write(k, op, positions, elements_at(k, op, positions, NO_VALUES));
        otherwise(b);
    }
    Value *turns = over_rounded_up(b, minus(b, count, start), number(b, threads));
    Value *position =
        plus(b, plus(b, start, k->thread), scaled(b, open_for(b, each > 1 ? turns : number(b, 1), NULL), threads));
    when(b, below(b, position, count));
    write(k, op, VALUES(position), elements_at(k, op, VALUES(position), NO_VALUES));
    end_when(b);
    close_for(b, NO_VALUES);
    if (each > 1) end_when(b);
    kernel_close(k);
}

// An item is a scalar or a few, which lie side by side.
static void write_items(Kernel *k, const Op *map, Values positions, const Values *elements) {
    Builder *b = k->b;
    int leaf = 0;
    LIST_EACH (result, map->results) {
        int width = (int)sizes_constant_product(value_shape(map->regions[0]->yields.items[result->place]), INT32_MAX);
        for (int i = 0; i < positions.count; i++)
            for (int j = 0; j < width; j++)
                store(b, place_of_result(k, result).pointer, shifted(b, scaled(b, positions.items[i], width), j),
                      elements[i].items[leaf + j]);
        leaf += width;
    }
}

bool schedule_elementwise(Host *host, const Op *map) {
    const Region *body = map->regions[0];
    LIST_EACH (item, body->yields)
        if (value_is_array(item) && (item->region != body || !array_is_made_of_scalars(item))) return false;
    if (elements_that_fit(body) == 1) return false;
    launch_tiles(host, map, layout_for(host, map, map->results), write_items);
    return true;
}

static void write_scattered(Kernel *k, const Op *scatter, Values positions, const Values *elements) {
    Values shape = kernel_values(k, value_shape(op_result(scatter)));
    for (int i = 0; i < positions.count; i++) {
        when(k->b, elements[i].items[0]);
        LIST_EACH (result, scatter->results) {
            Place at = place_within(k, place_of_result(k, result), shape, values_slice(elements[i], 1, shape.count));
            store_as(k->b, ORDER_RACING, at.pointer, at.offset, elements[i].items[1 + shape.count + result->place]);
        }
        end_when(k->b);
    }
}

// Neighbouring lanes take neighbouring elements, which suits the stores if they go to a slice.
void schedule_plain_scatter(Host *host, const Op *scatter) {
    launch_tiles(host, scatter, (Layout){1, layout_count(layout_for(host, scatter, NO_VALUES))}, write_scattered);
}
