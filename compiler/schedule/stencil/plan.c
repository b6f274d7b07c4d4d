// The shape of a stencil's patch, and how many steps a pass takes. A brick is as large as registers and code size
// allow. A deeper pass moves fewer bytes but computes more of the halo, so the depth is where a model of both is least.
#include "schedule/stencil/stencil.h"

#include "analysis/work.h"

enum {
    WARPS = 8,                // each of which spans a patch along its last axis
    BRICK_REGISTERS = 64,     // of the 128 that let two blocks share a multiprocessor
    MOST_ROWS_IN_PLANES = 12, // in three dimensions, where a whole old plane stays live
    FEWEST_WORDS = 8,
    WEIGHT_OF_A_STEP = 1600, // for all words of a brick
    DEEPEST = 64,
    WEIGHT_OF_A_BYTE = 10,   // instructions that a GPU runs while it moves one
    WEIGHT_OF_A_LOAD = 4,    // from the cache
    WEIGHT_OF_AN_INDEX = 16, // what finding its cell costs a thread, when each step is a launch
};

static int round_up(int x, int multiple) { return (x + multiple - 1) / multiple * multiple; }

Spot spot_of_word(const Tiling *tiling, int word) {
    Spot spot = {0};
    for (int axis = tiling->rank - 1; axis >= 0; axis--) {
        spot.at[axis] = word % tiling->axes[axis].words;
        word /= tiling->axes[axis].words;
    }
    return spot;
}

int stencil_seam(const Tiling *tiling, Arena *arena, const Op *stage, const Value *array, int *slots) {
    int count = 0;
    for (int word = 0; word < tiling->words; word++) slots[word] = -1;
    for (int axis = 0; axis < tiling->rank; axis++) {
        const PatchAxis *along = &tiling->axes[axis];
        Range offsets = along->is_in_warp ? (Range){0} : stencil_offsets(tiling->stencil, arena, stage, array, axis);
        int pack = along->cells / along->words;
        for (int word = 0; word < tiling->words; word++) {
            int first = spot_of_word(tiling, word).at[axis] * pack;
            if (slots[word] < 0 && (first < offsets.high || first + pack > along->cells + offsets.low))
                slots[word] = count++;
        }
    }
    return count;
}

static int seam_bytes(const Tiling *tiling, Arena *arena) {
    int bytes = 0, *slots = ARENA_ARRAY(arena, int, tiling->words);
    LIST_EACH (stage, tiling->stencil->stages) {
        Values inputs = op_captures(arena, stage);
        LIST_EACH (input, inputs)
            if (value_is_array(input))
                bytes += stencil_seam(tiling, arena, stage, input, slots) * scalar_bytes(word_scalar(tiling, input));
    }
    return bytes * tiling->threads;
}

// ---- The brick ----

static bool add_weight(const Op *op, void *context) {
    Tiling *tiling = context;
    const Stencil *stencil = tiling->stencil;
    if (op->results.count == 0 || op->region_count) return false;
    const Value *result = op_result(op);
    if (op->opcode == OP_INDEX)
        tiling->weight += SPARSE_AT(stencil->outcomes, op->id) ? 0 : WEIGHT_OF_A_LOAD;
    else if (op->opcode == OP_CONVERT && tiling->pack > 1)
        tiling->weight += value_scalar(op_operand(op, 0)) == BOOL;
    else if (SPARSE_AT(stencil->is_data, result->id) || (value_scalar(result) != I64 && value_scalar(result) != BOOL))
        tiling->weight += op_weight(op);
    return false;
}

static int registers_of(const Value *array) { return scalar_bytes(value_scalar(array)) > 4 ? 2 : 1; }

// For the arrays that are live between two stages, before the one numbered `next`.
static int registers_before(const Stencil *stencil, Arena *arena, int next) {
    Values arrays = values_join(arena, stencil->fields, NO_VALUES), needed = stencil->loop->regions[0]->yields;
    for (int i = 0; i < stencil->stages.count; i++) {
        if (i < next) arrays = values_join(arena, arrays, stencil->stages.items[i]->results);
        if (i >= next) needed = values_join(arena, needed, op_captures(arena, stencil->stages.items[i]));
    }
    int registers = 0;
    LIST_EACH (array, arrays) registers += values_find(needed, array) < 0 ? 0 : registers_of(array);
    return registers;
}

static int registers_for_a_word(const Stencil *stencil, Arena *arena) {
    int registers = 0, drift = 0;
    for (int next = 0; next <= stencil->stages.count; next++)
        if (registers_before(stencil, arena, next) > registers) registers = registers_before(stencil, arena, next);
    LIST_EACH (side, stencil->sides) registers += registers_of(side);
    for (int axis = 0; axis < stencil->space.count; axis++)
        if (stencil->axes[axis].drift > drift) drift = stencil->axes[axis].drift;
    return (registers + stencil->reads_others) * (drift > 1 ? 2 : 1); // for the old rows that stay live
}

static void set_axis(Tiling *tiling, int axis, int threads, int words, bool is_in_warp) {
    int cells = axis == tiling->rank - 1 ? words * tiling->pack : words;
    tiling->axes[axis] = (PatchAxis){threads, words, cells, threads * cells, .is_in_warp = is_in_warp};
}

// A patch spans the last axis, and those along which cells are read beside their own.
static void shape_patch(Tiling *tiling, int lanes) {
    int last = tiling->rank - 1, outer[MAX_RANK], count = 0;
    int rows = tiling->words / RUN_WORDS, warps = tiling->threads / lanes;
    for (int axis = 0; axis < last; axis++) {
        set_axis(tiling, axis, 1, 1, true);
        if (tiling->stencil->axes[axis].reach) outer[count++] = axis;
    }
    if (count == 0) {
        tiling->words = FEWEST_WORDS;
        set_axis(tiling, last, tiling->threads, tiling->words, false);
    } else if (count == 1) {
        set_axis(tiling, outer[0], warps, rows, false);
        set_axis(tiling, last, lanes, RUN_WORDS, true);
    } else {
        if (rows > MOST_ROWS_IN_PLANES) rows = MOST_ROWS_IN_PLANES;
        int planes = rows == MOST_ROWS_IN_PLANES ? 3 : rows >= 4 ? 2 : 1;
        tiling->words = rows * RUN_WORDS;
        set_axis(tiling, outer[0], warps, planes, false);
        set_axis(tiling, outer[1], 4, rows / planes, true);
        set_axis(tiling, last, lanes / 4, RUN_WORDS, true);
    }
}

static bool choose_brick(Tiling *tiling, Arena *arena, const Target *target) {
    int registers = registers_for_a_word(tiling->stencil, arena);
    int room = target->shared_bytes - round_up(PARKED_NUMBERS * tiling->rank * scalar_bytes(I64), 16);
    for (int words = BRICK_REGISTERS; words >= FEWEST_WORDS; words /= 2) {
        if (words * registers > BRICK_REGISTERS || words * tiling->weight > WEIGHT_OF_A_STEP) continue;
        tiling->words = words;
        shape_patch(tiling, target->lanes);
        int bytes = seam_bytes(tiling, arena);
        tiling->alternates = 2 * bytes <= room;
        if (bytes <= room) return true;
    }
    return false;
}

// ---- The depth ----

// Gives the share of a patch that is stored, or 0 if there is too little.
static double set_depth(Tiling *tiling, int depth) {
    double share = 1;
    tiling->depth = depth;
    for (int axis = 0; axis < tiling->rank; axis++) {
        const StencilAxis *rule = &tiling->stencil->axes[axis];
        PatchAxis *along = &tiling->axes[axis];
        int alignment = axis == tiling->rank - 1 ? RUN_WORDS * tiling->pack : 1;
        along->halo = round_up(depth * (rule->wraps ? rule->reach : rule->drift), alignment);
        along->stride = along->side - 2 * along->halo;
        along->gap = rule->wraps || along->side == 1 ? 0 : round_up(rule->margin, alignment);
        if (along->stride <= 0 || along->stride < along->gap) return 0;
        if (along->side > 1 && along->side - along->halo < rule->margin + rule->reach)
            return 0; // an edge reads stale cells
        share *= (double)along->stride / along->side;
    }
    return share;
}

static int bytes_of(Values arrays) {
    int bytes = 0;
    LIST_EACH (array, arrays) bytes += scalar_bytes(value_scalar(array));
    return bytes;
}

// Costs are instructions for each cell and step. The cache serves about half of a halo, which other blocks read too.
static bool choose_depth(Tiling *tiling, Arena *arena, bool is_forced) {
    double written = WEIGHT_OF_A_BYTE * bytes_of(tiling->stencil->fields);
    double read = written + WEIGHT_OF_A_BYTE * bytes_of(tiling->stencil->sides);
    double alone = tiling->weight + WEIGHT_OF_AN_INDEX, least = 0, share;
    LIST_EACH (stage, tiling->stencil->stages) alone += WEIGHT_OF_A_LOAD * nest_reads(arena, stage).count;
    int best = 0;
    for (int depth = 2; depth <= DEEPEST && (share = set_depth(tiling, depth)) > 0; depth++) {
        double cost = tiling->weight / (tiling->pack * share) + (written + read * (1 + 1 / share) / 2) / depth;
        if (best == 0 || cost < least) best = depth, least = cost;
    }
    return best && set_depth(tiling, best) > 0 && (is_forced || least < alone || least < read + written);
}

const char *stencil_plan(const Stencil *stencil, const PassOptions *options, const Target *target, Tiling *tiling) {
    if (options->no_tile) return "of `--no-tile`";
    if (form_is_forced(options, "general")) return "of `--force general`";
    if (stencil->obstacle) return stencil->obstacle;
    if (target_is_cpu(target)) {
        *tiling = (Tiling){stencil, stencil->space.count};
        return cpu_stencil_plan(tiling, form_is_forced(options, "tiles"));
    }
    Arena *arena = stencil->function->arena;
    ByteRanges ranges = stencil_byte_ranges(stencil);
    *tiling = (Tiling){
        .stencil = stencil,
        .rank = stencil->space.count,
        .threads = WARPS * target->lanes,
        .pack = ranges == BYTES_NEVER ? 1 : 4,
        .weight = 1,
        .peels = ranges == BYTES_AFTER_A_TURN,
    };
    region_any(stencil->loop->regions[0], add_weight, tiling);
    if (!choose_brick(tiling, arena, target)) return "its cells need too many registers or too much arithmetic";
    if (!choose_depth(tiling, arena, form_is_forced(options, "tiles")))
        return "the overlap of patches would cost more than it saves";
    return NULL;
}
