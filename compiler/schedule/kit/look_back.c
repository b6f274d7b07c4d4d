// The part of a single-pass scan that crosses warps and blocks: decoupled look-back, for a state of any size.
//
// A tile publishes its total, and later its inclusive prefix. Its descriptor has one 64-bit word for each 32 bits of
// state, and every word carries the status. A reader accepts a descriptor when all its words show one status, so
// relaxed accesses suffice and there is no fence.
#include "schedule/kit/kit.h"

enum { EMPTY, TOTAL, PREFIX };
enum {
    HEADER_WORDS = 16, // the ticket counter has a cache line of its own
    SECTOR_WORDS = 4,  // and each descriptor whole sectors, without which a scan is a sixth slower
};

static int words_in(const Value *value) { return scalar_bytes(value_scalar(value)) == 8 ? 2 : 1; }

int board_words_for(Values state) {
    int words = 0;
    LIST_EACH (value, state) words += words_in(value);
    return (words + SECTOR_WORDS - 1) / SECTOR_WORDS * SECTOR_WORDS;
}

Value *board_offset(Builder *b, Value *tile, int words) { return shifted(b, scaled(b, tile, words), HEADER_WORDS); }

Value *board_allocate(Host *host, Value *tiles, int words) {
    return value_noted(host_cleared_temporary(host, U64, board_offset(host->b, tiles, words)),
                       arena_format(host->arena, "the board for look-back, with %d bytes for each block", 8 * words));
}

Value *take_tile(Kernel *k, Value *board) {
    Builder *b = k->b;
    Value *ticket = kernel_shared(k, U32, 1), *zero = number(b, 0);
    when(b, is(b, k->thread, 0));
    store(b, ticket, zero, build_convert(b, U32, atomic(b, ATOMIC_ADD, board, zero, build_integer(b, U64, 1))));
    end_when(b);
    barrier(b);
    return build_convert(b, I64, load(b, ticket, zero));
}

static Value *bits_of(Builder *b, Value *value) {
    Scalar scalar = value_scalar(value);
    return build_convert(b, U64,
                         scalar == BOOL ? value : build_bitcast(b, scalar_unsigned(scalar_bytes(scalar)), value));
}

static Value *from_bits(Builder *b, Scalar scalar, Value *bits) {
    bits = build_convert(b, scalar_unsigned(scalar_bytes(scalar)), bits);
    return scalar == BOOL ? build_convert(b, BOOL, bits) : build_bitcast(b, scalar, bits);
}

static Value *low_half(Builder *b, Value *word) { return both(b, word, like(b, word, UINT32_MAX)); }

static Value *high_half(Builder *b, Value *word) { return bits_down(b, word, number(b, 32)); }

static void publish(Kernel *k, Value *board, Value *tile, int status, Values state) {
    Builder *b = k->b;
    Value *offset = board_offset(b, tile, board_words_for(state)), *mark = build_integer(b, U64, (Wide)status << 32);
    int word = 0;
    when(b, is(b, lane_number(k), 0));
    LIST_EACH (value, state) {
        for (int half = 0; half < words_in(value); half++) {
            Value *bits = (half ? high_half : low_half)(b, bits_of(b, value));
            store_as(b, ORDER_ATOMIC, board, shifted(b, offset, word++), either(b, bits, mark));
        }
    }
    end_when(b);
}

// The status of a tile, then its state.
static Values peek(const Operator *combiner, Value *board, Value *tile) {
    Builder *b = combiner->k->b;
    Value *offset = board_offset(b, tile, board_words_for(combiner->neutral)),
          *status = build_integer(b, U64, TOTAL | PREFIX);
    Values state = {0};
    int word = 0;
    LIST_EACH (value, combiner->neutral) {
        Value *bits = build_integer(b, U64, 0);
        for (int half = 0; half < words_in(value); half++) {
            Value *read = load_as(b, ORDER_ATOMIC, board, shifted(b, offset, word++));
            status = both(b, status, high_half(b, read));
            bits = either(b, bits, bits_up(b, low_half(b, read), number(b, 32 * half)));
        }
        LIST_PUSH(combiner->k->arena, state, from_bits(b, value_scalar(value), bits));
    }
    return values_join(combiner->k->arena, VALUES(build_convert(b, U32, status)), state);
}

// Polls until every lane's tile has published. Before the first tile stands a finished, empty prefix.
static Values await(const Operator *combiner, Value *board, Value *tile) {
    Kernel *k = combiner->k;
    Builder *b = k->b;
    Values nothing = values_join(k->arena, VALUES(build_integer(b, U32, PREFIX)), combiner->neutral);
    build_open_loop(b, nothing, NULL);
    build_open_if(b, is_below(b, tile, 0));
    build_next(b, nothing);
    Values seen = build_close(b, peek(combiner, board, tile));
    return build_close(b, values_join(k->arena, VALUES(is_not(b, ballot(k, is(b, seen.items[0], EMPTY)), 0)), seen));
}

// One warp combines everything before `tile`, a descriptor for each lane at a time, back to the nearest prefix.
static Values look_back(const Operator *combiner, Value *board, Value *tile) {
    Kernel *k = combiner->k;
    Builder *b = k->b;
    Value *lanes = number(b, warp_width(k)), *first = plus(b, minus(b, tile, lanes), lane_number(k));
    Values carried = build_open_loop(b, values_join(k->arena, VALUES(first), combiner->neutral), NULL);
    Values seen = await(combiner, board, carried.items[0]);
    Value *prefixes = ballot(k, is(b, seen.items[0], PREFIX));
    Value *is_needed = is_below(b, bits_down(b, prefixes, lane_number(k)), 2); // no later lane has a prefix
    Values window = warp_reduce(combiner, select_all(b, is_needed, values_from(seen, 1), combiner->neutral), lanes);
    Values next = VALUES(is(b, prefixes, 0), minus(b, carried.items[0], lanes));
    carried = build_close(b, values_join(k->arena, next, combine(combiner, window, values_from(carried, 1))));
    return shuffle(b, SHUFFLE_FROM, values_from(carried, 1), number(b, 0));
}

Values before_warp(const Operator *combiner, Value *board, Value *tile, Values warp_total) {
    Kernel *k = combiner->k;
    Builder *b = k->b;
    int warps = k->threads / warp_width(k);
    Value *lane = lane_number(k);
    Values totals = shared_like(k, warp_total, warps), starts = shared_like(k, warp_total, warps);
    when(b, is(b, lane, 0));
    store_all(b, totals, warp_number(k), warp_total);
    end_when(b);
    barrier(b);

    when(b, is(b, warp_number(k), 0));
    Values through = warp_scan(combiner, load_all(b, ORDER_PLAIN, totals, modulo(b, lane, number(b, warps))));
    Values total = shuffle(b, SHUFFLE_FROM, through, number(b, warps - 1)),
           within = shuffle(b, SHUFFLE_UP, through, number(b, 1));
    publish(k, board, tile, TOTAL, total);
    Values before = look_back(combiner, board, tile);
    publish(k, board, tile, PREFIX, combine(combiner, before, total));
    when(b, is_below(b, lane, warps));
    store_all(b, starts, lane, select_all(b, is(b, lane, 0), before, combine(combiner, before, within)));
    end_when(b);
    end_when(b);

    barrier(b);
    return load_all(b, ORDER_PLAIN, starts, warp_number(k));
}

Value *tiles_for(Builder *b, Value *count, int threads, Layout layout) {
    Value *tile = number(b, (int64_t)threads * layout_count(layout));
    return plus(b, over(b, count, tile), over_rounded_up(b, modulo(b, count, tile), number(b, threads)));
}

// A warp owns consecutive positions, so that it can scan them without the others.
void visit_tile(Kernel *k, Value *board, Value *count, Layout layout, TileVisitor visit, void *context) {
    Builder *b = k->b;
    int each = layout_count(layout);
    Value *tile = take_tile(k, board), *whole = over(b, count, number(b, (int64_t)k->threads * each)),
          *lanes = number(b, warp_width(k));
    if (each > 1) {
        when(b, below(b, tile, whole));
        Value *start = scaled(b, plus(b, scaled(b, tile, k->threads), times(b, warp_number(k), lanes)), each);
        visit(k, context, tile, layout, layout_positions(b, layout, start, lane_number(k), lanes), build_bool(b, true));
        otherwise(b);
    }
    Value *position = plus(b, scaled(b, plus(b, scaled(b, whole, each - 1), tile), k->threads), k->thread);
    visit(k, context, tile, (Layout){1, 1}, VALUES(position), below(b, position, count));
    if (each > 1) end_when(b);
}
