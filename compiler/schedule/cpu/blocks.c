// Cutting work into blocks.
#include "schedule/cpu/cpu.h"

#include "analysis/work.h"

enum {
    BLOCK_WORK = 1 << 17, // instructions, which in vectors take about as long as waking a thread
    BLOCKS_FOR_A_CORE = 64,
    UNKNOWN_TURNS = 256,
    STREAMED_BYTES = 16 << 20,
};

static Value *turns_of(Host *host, const Op *root, const Op *op) {
    Builder *b = host->b;
    Values sizes = op_has(op, TRAIT_PARALLEL) ? op_space(op) : values_slice(op->operands, 0, op->opcode == OP_FOR);
    Value *turns = build_float(b, F64, op->opcode == OP_LOOP ? UNKNOWN_TURNS : 1);
    LIST_EACH (size, sizes) {
        bool is_known = !op_encloses(root, size->region) && !host->is_on_device[size->id];
        Value *count = is_known ? most(b, host_scalar(host, size), number(b, 0)) : number(b, UNKNOWN_TURNS);
        turns = times(b, turns, build_convert(b, F64, count));
    }
    return turns;
}

static Value *work_inside(Host *host, const Op *root, const Op *op) {
    Builder *b = host->b;
    int straight = 1;
    Value *looped = build_float(b, F64, 0);
    for (int i = 0; i < op->region_count; i++) {
        EACH_OP (inner, op->regions[i]) {
            if (op_contains_trait(inner, TRAIT_REPEATS))
                looped = plus(b, looped, times(b, work_inside(host, root, inner), turns_of(host, root, inner)));
            else
                straight += op_size(inner);
        }
    }
    return shifted(b, looped, straight);
}

Value *work_of_a_point(Host *host, const Op *op) { return work_inside(host, op, op); }

Value *plenty_of_blocks(Host *host) { return scaled(host->b, host_processors(host), BLOCKS_FOR_A_CORE); }

Share share_out(Host *host, Value *count, Value *work, int multiple, Value *most_blocks) {
    Builder *b = host->b;
    Value *worthwhile = build_convert(b, I64, build_binary(b, OP_DIVIDE, build_float(b, F64, BLOCK_WORK), work));
    if (form_is_forced(host->options, "parts")) worthwhile = number(b, 1);
    Value *each = most(b, clamped(b, worthwhile, 1, BLOCK_WORK), over_rounded_up(b, count, most_blocks));
    each = scaled(b, over_rounded_up(b, each, number(b, multiple)), multiple);
    return (Share){count, each, most(b, over_rounded_up(b, count, each), number(b, 1))};
}

Values temporaries_like(Host *host, Values values, Value *count, const char *note) {
    Values buffers = {0};
    LIST_EACH (value, values)
        LIST_PUSH(host->arena, buffers, value_noted(host_temporary(host, value_scalar(value), VALUES(count)), note));
    return buffers;
}

Value *is_past_the_caches(Builder *b, Scalar scalar, Values shape) {
    return at_most(b, number(b, STREAMED_BYTES / scalar_bytes(scalar)), product_of(b, shape));
}

Place *streamed_results(Kernel *k, const Op *map) {
    Place *places = places_of_results(k, map);
    LIST_EACH (result, map->results)
        places[result->place].streams =
            is_past_the_caches(k->b, value_scalar(result), kernel_values(k, value_shape(result)));
    return places;
}
