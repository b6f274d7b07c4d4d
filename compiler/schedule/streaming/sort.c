// A stable radix sort, 8 bits a pass, for any values and keys.
//
// One kernel counts the digits of every pass. Each pass is then one sweep: a block ranks the values of its tile,
// orders them in shared memory, learns by look-back how many of each digit lie in earlier tiles, and writes each
// digit's run. Keys are computed from the values anew in each pass, so only the values move.
//
// Wide keys often hold small numbers. For them, the counting also finds the passes in which all digits are the same,
// and the host leaves those out.
#include "schedule/schedules.h"

enum {
    DIGIT_BITS = 8,
    DIGITS = 1 << DIGIT_BITS,
    THREADS = 384,
    MOST_ROWS = 20,
    TILE_BYTES = 30 * 1024, // of shared memory
    COUNTED_PASSES = 40,    // in one launch, so that their counts fit in shared memory
    NARROW_KEY = 4,         // passes, up to which the host does not wait to learn which are needed
    STATUS_SHIFT = 62,
};
enum { EMPTY, TOTAL, PREFIX };

typedef struct {
    const Op *op;
    int passes, rows;
    Value *count, *totals;
    Value *idle;                // a cell with a bit for each pass that would move nothing; NULL for narrow keys
    Values inputs;              // a buffer for each value
    Value *counts;              // shared, in the counting kernel
    int first_counted, counted; // the passes that it counts for
    bool *is_copied;            // for each value: whether the counting kernel must store it, as no array holds it yet
} Sorter;

static Value *digit_of(Kernel *k, const Op *sort, Values values, Value *pass) {
    Builder *b = k->b;
    Values keys = rewrite_inline(&k->r, sort->regions[1], values);
    Value *digit = NULL;
    for (int i = keys.count - 1, first = 0; i >= 0; first += scalar_bytes(value_scalar(keys.items[i--]))) {
        Value *count = both(b, build_convert(b, U32, scaled(b, shifted(b, pass, -first), DIGIT_BITS)),
                            build_integer(b, U32, 8 * scalar_bytes(value_scalar(keys.items[i])) - 1));
        Value *own =
            both(b, build_convert(b, U32, bits_down(b, keys.items[i], count)), build_integer(b, U32, DIGITS - 1));
        digit = digit ? build_select(b, is_below(b, pass, first), digit, own) : own;
    }
    return digit;
}

static Value *wide(Builder *b, Value *value) { return build_convert(b, I64, value); }

// ---- Counting ----

static Values count_positions(Kernel *k, void *context, Values positions, Values none) {
    const Sorter *sorter = context;
    Builder *b = k->b;
    Values *elements = elements_at(k, sorter->op, positions, NO_VALUES);
    for (int j = 0; j < sorter->inputs.count; j++)
        for (int i = 0; sorter->is_copied[j] && sorter->first_counted == 0 && i < positions.count; i++)
            store(b, sorter->inputs.items[j], positions.items[i], elements[i].items[j]);
    for (int i = 0; i < positions.count; i++) {
        for (int pass = 0; pass < sorter->counted; pass++) {
            Value *digit = wide(b, digit_of(k, sorter->op, elements[i], number(b, sorter->first_counted + pass)));
            atomic(b, ATOMIC_ADD, sorter->counts, shifted(b, digit, pass * DIGITS), build_integer(b, U32, 1));
        }
    }
    return none;
}

static void count_digits(Host *host, Sorter *sorter) {
    Builder *b = host->b;
    Layout layout = layout_within(layout_for(host, sorter->op, sorter->op->results), sorter->passes > 8 ? 1 : 4);
    Value *tile = number(b, (int64_t)DIGITS * layout_count(layout)), *tiles = over_rounded_up(b, sorter->count, tile);
    Value *tiles_each = over_rounded_up(b, tiles, over(b, host_resident_threads(host), number(b, DIGITS)));
    tiles_each = most(b, tiles_each, number(b, 8)); // so that adding up the blocks' counts is little work
    Launch launch = {"digits", "sort: counts the digits of every pass", over_rounded_up(b, tiles, tiles_each), DIGITS,
                     .cooperates = true};
    Kernel *k = kernel_open(host, sorter->op, launch);
    sorter->counts = kernel_shared(k, U32, sorter->counted * DIGITS);
    for (int pass = 0; pass < sorter->counted; pass++)
        store(b, sorter->counts, shifted(b, k->thread, pass * DIGITS), build_integer(b, U32, 0));
    barrier(b);
    Value *share = times(b, tiles_each, tile), *start = times(b, k->block, share);
    walk(k,
         &(Walk){start, least(b, share, minus(b, sorter->count, start)), k->thread, number(b, DIGITS), layout,
                 count_positions, sorter},
         NO_VALUES);
    barrier(b);
    for (int pass = 0; pass < sorter->counted; pass++) {
        Value *bin = shifted(b, k->thread, pass * DIGITS);
        Value *own = wide(b, load(b, sorter->counts, bin));
        Value *others = atomic(b, ATOMIC_ADD, sorter->totals, shifted(b, bin, sorter->first_counted * DIGITS), own);
        if (!sorter->idle) continue;
        when(b, equals(b, plus(b, others, own), sorter->count));
        atomic(b, ATOMIC_OR, sorter->idle, number(b, 0),
               bits_up(b, build_integer(b, U64, 1), number(b, sorter->first_counted + pass)));
        end_when(b);
    }
    kernel_close(k);
}

// ---- One pass ----

typedef struct {
    const Sorter *sorter;
    Kernel *k;
    Value *pass, *board, *tile;
    Value *valid;    // how many positions of the tile hold values
    Value *is_digit; // whether this thread looks after the digit of its own number
    Value *places;   // shared: for each warp and digit, the next place in the tile
    Values *values;  // for each of this thread's rows
} Sweep;

static Value *place_in_tile(const Sweep *sweep, int row) {
    Kernel *k = sweep->k;
    return shifted(k->b, plus(k->b, scaled(k->b, warp_number(k), warp_width(k) * sweep->sorter->rows), lane_number(k)),
                   row * warp_width(k));
}

// Past the end, a place repeats the last value with the highest digit. It then sorts last and is never written.
static void read_tile(Sweep *sweep, Values from) {
    Builder *b = sweep->k->b;
    int rows = sweep->sorter->rows;
    Value *start = scaled(b, sweep->tile, THREADS * rows), *last = build_convert(b, I32, shifted(b, sweep->valid, -1));
    sweep->values = ARENA_ARRAY(sweep->k->arena, Values, rows);
    for (int row = 0; row < rows; row++) {
        Value *place = build_convert(b, U32, least(b, build_convert(b, I32, place_in_tile(sweep, row)), last));
        sweep->values[row] = load_all(b, ORDER_CONSTANT, from, plus(b, start, wide(b, place)));
    }
}

static Value *own_digit(const Sweep *sweep, int row) {
    Builder *b = sweep->k->b;
    Value *is_valid = below(b, build_convert(b, I32, place_in_tile(sweep, row)), build_convert(b, I32, sweep->valid));
    return build_select(b, is_valid, digit_of(sweep->k, sweep->sorter->op, sweep->values[row], sweep->pass),
                        build_integer(b, U32, DIGITS - 1));
}

static Value *own_counter(const Sweep *sweep, Value *digit) {
    Builder *b = sweep->k->b;
    return plus(b, scaled(b, warp_number(sweep->k), DIGITS), wide(b, digit));
}

static void count_in_warps(const Sweep *sweep) {
    Kernel *k = sweep->k;
    Builder *b = k->b;
    for (int first = 0; first < DIGITS; first += warp_width(k))
        store(b, sweep->places, own_counter(sweep, shifted(b, lane_number(k), first)), build_integer(b, U32, 0));
    warp_barrier(b);
    for (int row = 0; row < sweep->sorter->rows; row++)
        atomic(b, ATOMIC_ADD, sweep->places, own_counter(sweep, own_digit(sweep, row)), build_integer(b, U32, 1));
    barrier(b);
}

// An exclusive sum over the threads that look after digits.
static Value *before_digit(Kernel *k, Value *own) {
    Builder *b = k->b;
    Operator sum = operator_sum(k, value_scalar(own));
    Value *totals = kernel_shared(k, value_scalar(own), THREADS / warp_width(k)),
          *through = warp_scan(&sum, VALUES(own)).items[0];
    when(b, is(b, lane_number(k), warp_width(k) - 1));
    store(b, totals, warp_number(k), through);
    end_when(b);
    barrier(b);
    for (int warp = 0; warp < DIGITS / warp_width(k) - 1; warp++)
        through = plus(b, through,
                       build_select(b, below(b, number(b, warp), warp_number(k)), load(b, totals, number(b, warp)),
                                    like(b, own, 0)));
    return minus(b, through, own);
}

static Value *descriptor_of(const Sweep *sweep, Value *tile) {
    return plus(sweep->k->b, board_offset(sweep->k->b, tile, DIGITS), sweep->k->thread);
}

static void publish(const Sweep *sweep, int status, Value *count) {
    Builder *b = sweep->k->b;
    Value *word = either(b, build_convert(b, U64, count), build_integer(b, U64, (Wide)status << STATUS_SHIFT));
    store_as(b, ORDER_ATOMIC, sweep->board, descriptor_of(sweep, sweep->tile), word);
}

// How many values of the tile have this thread's digit.
static Value *total_of_digit(const Sweep *sweep) {
    Kernel *k = sweep->k;
    Builder *b = k->b;
    Value *zero = build_integer(b, U32, 0), *total = zero;
    build_open_if(b, sweep->is_digit);
    for (int warp = 0; warp < THREADS / warp_width(k); warp++)
        total = plus(b, total, load(b, sweep->places, shifted(b, k->thread, warp * DIGITS)));
    publish(sweep, TOTAL, total);
    build_next(b, VALUES(total));
    return build_close(b, VALUES(zero)).items[0];
}

static void turn_counts_into_places(const Sweep *sweep, Value *start) {
    Kernel *k = sweep->k;
    Builder *b = k->b;
    when(b, sweep->is_digit);
    for (int warp = 0; warp < THREADS / warp_width(k); warp++) {
        Value *counter = shifted(b, k->thread, warp * DIGITS), *count = load(b, sweep->places, counter);
        store(b, sweep->places, counter, start);
        start = plus(b, start, count);
    }
    end_when(b);
    barrier(b);
}

// The lanes that hold the same digit.
static Value *peers_of(Kernel *k, Value *digit) {
    Builder *b = k->b;
    Value *peers = NULL;
    for (int bit = 0; bit < DIGIT_BITS; bit++) {
        Value *is_set = is_not(b, both(b, digit, like(b, digit, 1 << bit)), 0), *votes = ballot(k, is_set);
        Value *agreeing = build_select(b, is_set, votes, opposite(b, votes));
        peers = peers ? both(b, peers, agreeing) : agreeing;
    }
    return peers;
}

// Row by row, so that equal digits keep their order. The last of the peers moves their place on.
static void order_tile(const Sweep *sweep, Values ordered) {
    Kernel *k = sweep->k;
    Builder *b = k->b;
    for (int row = 0; row < sweep->sorter->rows; row++) {
        Value *digit = own_digit(sweep, row), *peers = peers_of(k, digit), *counter = own_counter(sweep, digit);
        Value *place = plus(b, load(b, sweep->places, counter), build_convert(b, U32, votes_before(k, peers)));
        warp_barrier(b);
        when(b, is(b, bits_down(b, peers, lane_number(k)), 1));
        store(b, sweep->places, counter, shifted(b, place, 1));
        end_when(b);
        warp_barrier(b);
        store_all(b, ordered, wide(b, place), sweep->values[row]);
    }
}

// How many values with this thread's digit lie in earlier tiles.
static Value *in_earlier_tiles(const Sweep *sweep, Value *total) {
    Builder *b = sweep->k->b;
    Value *zero = number(b, 0);
    build_open_if(b, below(b, zero, sweep->tile));
    Values carried = build_open_loop(b, VALUES(shifted(b, sweep->tile, -1), zero), NULL);
    Value *word = load_as(b, ORDER_ATOMIC, sweep->board, descriptor_of(sweep, carried.items[0]));
    Value *status = bits_down(b, word, number(b, STATUS_SHIFT)),
          *count = wide(b, both(b, word, like(b, word, (INT64_C(1) << STATUS_SHIFT) - 1)));
    Value *next = minus(b, carried.items[0], wide(b, is_not(b, status, EMPTY)));
    Value *goes_on = both(b, is_not(b, status, PREFIX), at_most(b, zero, next));
    build_next(b, values_from(build_close(b, VALUES(goes_on, next, plus(b, carried.items[1], count))), 1));
    Value *before = build_close(b, VALUES(zero)).items[0];
    publish(sweep, PREFIX, plus(b, before, wide(b, total)));
    return before;
}

static void write_tile(const Sweep *sweep, Values ordered, Value *moves, Values to) {
    Kernel *k = sweep->k;
    Builder *b = k->b;
    for (int row = 0; row < sweep->sorter->rows; row++) {
        Value *place = shifted(b, k->thread, row * THREADS);
        Values values = load_all(b, ORDER_PLAIN, ordered, place);
        Value *move = load(b, moves, wide(b, digit_of(k, sweep->sorter->op, values, sweep->pass)));
        when(b, below(b, build_convert(b, I32, place), build_convert(b, I32, sweep->valid)));
        store_all(b, to, plus(b, move, place), values);
        end_when(b);
    }
}

static void sweep_once(Host *host, const Sorter *sorter, Value *pass, Values from, Values to) {
    Builder *b = host->b;
    int tile_size = THREADS * sorter->rows;
    Value *tiles = over_rounded_up(b, sorter->count, number(b, tile_size)),
          *board = board_allocate(host, tiles, DIGITS);
    const char *summary = arena_format(
        host->arena, "sort: one pass of %d bits with look-back, %d values for each thread", DIGIT_BITS, sorter->rows);
    Kernel *k = kernel_open(host, sorter->op, (Launch){"sort", summary, tiles, THREADS, 2, .cooperates = true});
    Sweep sweep = {sorter, k, pass, board, take_tile(k, board), .is_digit = is_below(b, k->thread, DIGITS)};
    sweep.valid = least(b, number(b, tile_size), minus(b, sorter->count, scaled(b, sweep.tile, tile_size)));
    sweep.places = kernel_shared(k, U32, THREADS / warp_width(k) * DIGITS);
    Values ordered = shared_like(k, from, tile_size);
    Value *moves = kernel_shared(k, I64, DIGITS); // for each digit, from a place in the tile to one in the result

    read_tile(&sweep, from);
    count_in_warps(&sweep);
    Value *total = total_of_digit(&sweep), *start = before_digit(k, total);
    Value *target = before_digit(k, load_as(b, ORDER_CONSTANT, sorter->totals,
                                            plus(b, scaled(b, pass, DIGITS), modulo(b, k->thread, number(b, DIGITS)))));
    turn_counts_into_places(&sweep, start);
    order_tile(&sweep, ordered);
    when(b, sweep.is_digit);
    store(b, moves, k->thread, plus(b, minus(b, target, wide(b, start)), in_earlier_tiles(&sweep, total)));
    end_when(b);
    barrier(b);
    write_tile(&sweep, ordered, moves, to);
    kernel_close(k);
}

// The passes go back and forth between two sets of buffers. Gives the spent set, and then the one in which they end.
static Values sweep_all(Host *host, const Sorter *sorter, Values first, Values second) {
    Builder *b = host->b;
    int count = first.count;
    Value *idle = build_integer(b, U64, 0), *one = like(b, idle, 1);
    if (sorter->idle) // the first pass always runs, so that the values leave the inputs
        idle = both(b, load(b, sorter->idle, number(b, 0)), opposite(b, one));
    Value *turns = minus(b, number(b, sorter->passes), wide(b, build_unary(b, OP_POPCOUNT, idle)));
    Values state = values_join(host->arena, sorter->inputs, values_join(host->arena, first, second));
    LIST_PUSH(host->arena, state, number(b, 0));
    open_for(b, turns, &state);
    Values to = values_slice(state, count, count);
    Value *pass = state.items[3 * count];
    pass = plus(b, pass, wide(b, build_unary(b, OP_CTZ, opposite(b, bits_down(b, idle, pass)))));
    sweep_once(host, sorter, pass, values_slice(state, 0, count), to);
    host_release_temporaries(host);
    Values next = values_join(host->arena, values_slice(state, count, 2 * count), to);
    LIST_PUSH(host->arena, next, shifted(b, pass, 1));
    return values_slice(close_for(b, next), count, 2 * count);
}

// The array from which the first pass can read one of the values as it lies, or NULL. Where a check fails, zeros are
// counted instead, and the passes stay within their buffers only if they move those same zeros.
static const Value *array_that_holds(const Host *host, const Op *sort, int value) {
    const Op *read = value_op(sort->regions[0]->yields.items[value], OP_INDEX);
    if (!read || read->parent != sort->regions[0] || op_contains(sort, OP_CHECK)) return NULL;
    const Value *array = op_operand(read, 0);
    return nest_is_identity(host->old_integers, read, sort) && !op_encloses(sort, array->region) ? array : NULL;
}

bool schedule_sort(Host *host, const Op *sort) {
    Sorter sorter = {sort, .count = host_count(host, sort),
                     .is_copied = ARENA_ARRAY(host->arena, bool, sort->results.count)};
    int bytes = 0, words = 0;
    LIST_EACH (key, sort->regions[1]->yields) sorter.passes += scalar_bytes(value_scalar(key));
    LIST_EACH (result, sort->results)
        bytes += scalar_bytes(value_scalar(result)), words += scalar_bytes(value_scalar(result)) == 8 ? 2 : 1;
    if (bytes * THREADS > TILE_BYTES) return false;
    sorter.rows = words > MOST_ROWS ? 1 : MOST_ROWS / words;

    Values results = rewrite_values(&host->r, sort->results), spares = {0};
    LIST_EACH (result, sort->results)
        LIST_PUSH(host->arena, spares,
                  value_noted(host_allocate(host, value_scalar(result), VALUES(sorter.count)),
                              "a spare, for the passes of the sort to go back and forth"));
    for (int i = 0; i < results.count; i++) {
        const Value *array = array_that_holds(host, sort, i);
        sorter.is_copied[i] = !array;
        LIST_PUSH(host->arena, sorter.inputs, array ? rewrite_value(&host->r, array) : spares.items[i]);
    }
    sorter.totals = value_noted(host_cleared_temporary(host, I64, number(host->b, (int64_t)sorter.passes * DIGITS)),
                                "the count of each digit in each pass");
    if (sorter.passes > NARROW_KEY)
        sorter.idle = value_noted(host_cleared_temporary(host, U64, number(host->b, 1)), "the passes to leave out");
    for (; sorter.first_counted < sorter.passes; sorter.first_counted += sorter.counted) {
        sorter.counted = sorter.passes - sorter.first_counted;
        if (sorter.counted > COUNTED_PASSES) sorter.counted = COUNTED_PASSES;
        count_digits(host, &sorter);
    }
    Values last = sweep_all(host, &sorter, results, spares);
    rewrite_bind_all(&host->r, sort->results, values_from(last, results.count));
    host_release(host, values_slice(last, 0, results.count));
    return true;
}
