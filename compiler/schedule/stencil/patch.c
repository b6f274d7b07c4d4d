// The kernel of a pass: a block finds its patch, loads it, steps it, and stores the part that it owns.
#include "schedule/stencil/stencil.h"

enum { RESIDENT_THREADS = 512, WEIGHT_OF_TWO_COPIES = 800 }; // of a step, up to which inner patches get their own loop

// Along one axis. On one that wraps, these may lie outside the array.
typedef struct {
    Value *size;
    Value *origin, *first;      // of the patch and of this thread's brick
    Value *own_start, *own_end; // of the cells that this block stores
    Value *within;              // where the brick begins in the patch
} Extent;

typedef struct {
    Patch patch;
    Builder *b;
    const Tiling *tiling;
    int last;
    Extent extents[MAX_RANK];
} Pass;

// ---- Where the patch lies ----

static Value *count_patches(Builder *b, const Tiling *tiling, int axis, Value *size) {
    const PatchAxis *along = &tiling->axes[axis];
    if (tiling->stencil->axes[axis].wraps) return over_rounded_up(b, size, number(b, along->stride));
    return shifted(b, over_rounded_up(b, shifted(b, size, -along->side), number(b, along->stride)), 1);
}

static Value *flush_origin(Builder *b, const PatchAxis *along, Value *patch, Value *count, Value *size) {
    Value *flush = shifted(b, size, -along->side);
    return build_select(b, below(b, shifted(b, patch, 1), count),
                        least(b, scaled(b, patch, along->stride), shifted(b, flush, -along->gap)), flush);
}

static Extent find_extent(const Pass *pass, int axis, Value *patch, Value *count, Value *size) {
    Builder *b = pass->b;
    const PatchAxis *along = &pass->tiling->axes[axis];
    if (pass->tiling->stencil->axes[axis].wraps) {
        Value *start = scaled(b, patch, along->stride);
        return (Extent){size, shifted(b, start, -along->halo), NULL, start,
                        least(b, shifted(b, start, along->stride), size)};
    }
    Value *origin = flush_origin(b, along, patch, count, size), *next = shifted(b, patch, 1);
    Value *end = shifted(b, flush_origin(b, along, next, count, size), along->halo);
    return (Extent){size, origin, NULL, build_select(b, is(b, patch, 0), origin, shifted(b, origin, along->halo)),
                    build_select(b, below(b, next, count), end, size)};
}

// The index of a cell of the brick. No size is less than a patch's side, so it goes round an end once at most.
static Value *index_along(const Pass *pass, int axis, Value *cell) {
    Builder *b = pass->b;
    Value *index = plus(b, pass->extents[axis].first, cell), *size = pass->extents[axis].size;
    if (!pass->tiling->stencil->axes[axis].wraps) return index;
    return build_select(b, is_below(b, index, 0), plus(b, index, size),
                        build_select(b, below(b, index, size), index, minus(b, index, size)));
}

static void place_patch(Pass *pass, Values space, Values grid) {
    Builder *b = pass->b;
    Kernel *k = pass->patch.k;
    Values team = {0};
    for (int axis = 0; axis <= pass->last; axis++)
        LIST_PUSH(k->arena, team, number(b, pass->tiling->axes[axis].threads));
    Values patch = indices_at(b, grid, k->block), thread = indices_at(b, team, k->thread);
    for (int axis = 0; axis <= pass->last; axis++) {
        int cells = pass->tiling->axes[axis].cells;
        Extent *extent = &pass->extents[axis];
        *extent = find_extent(pass, axis, patch.items[axis], grid.items[axis], space.items[axis]);
        extent->within = scaled(b, thread.items[axis], cells);
        extent->first = plus(b, extent->origin, extent->within);
        for (int cell = 0; cell < cells; cell++)
            LIST_PUSH(k->arena, pass->patch.indices[axis], index_along(pass, axis, number(b, cell)));
    }
}

// The steps need every register, so what the stores need of the extents waits in shared memory.
static Value *park_extents(const Pass *pass) {
    Builder *b = pass->b;
    Value *room = kernel_shared(pass->patch.k, I64, PARKED_NUMBERS * pass->tiling->rank);
    when(b, is(b, pass->patch.k->thread, 0));
    for (int axis = 0; axis <= pass->last; axis++) {
        const Extent *extent = &pass->extents[axis];
        Value *numbers[PARKED_NUMBERS] = {extent->origin, extent->own_start, extent->own_end};
        for (int i = 0; i < PARKED_NUMBERS; i++) store(b, room, number(b, PARKED_NUMBERS * axis + i), numbers[i]);
    }
    end_when(b);
    return room;
}

static void recover_extents(Pass *pass, Value *room) {
    Builder *b = pass->b;
    barrier(b);
    for (int axis = 0; axis <= pass->last; axis++) {
        Extent *extent = &pass->extents[axis];
        Value **numbers[PARKED_NUMBERS] = {&extent->origin, &extent->own_start, &extent->own_end};
        for (int i = 0; i < PARKED_NUMBERS; i++) *numbers[i] = load(b, room, number(b, PARKED_NUMBERS * axis + i));
        extent->first = plus(b, extent->origin, extent->within);
    }
}

static Value *is_clear_of_edges(const Pass *pass) {
    Builder *b = pass->b;
    Value *is_clear = build_bool(b, true);
    for (int axis = 0; axis <= pass->last; axis++) {
        const Extent *extent = &pass->extents[axis];
        int margin = pass->tiling->stencil->axes[axis].margin;
        if (margin == 0) continue;
        Value *end = shifted(b, extent->origin, pass->tiling->axes[axis].side + margin);
        is_clear =
            both(b, is_clear, both(b, at_most(b, number(b, margin), extent->origin), at_most(b, end, extent->size)));
    }
    return is_clear;
}

// ---- Loads and stores ----
//
// Where the rows are a whole number of runs long, a run is one access, or two. Elsewhere a loop shifts the cells
// through each run one at a time, which keeps few addresses live.

static Value *has_whole_runs(const Pass *pass) {
    Builder *b = pass->b;
    return is(b, modulo(b, pass->extents[pass->last].size, number(b, RUN_WORDS * pass->tiling->pack)), 0);
}

// How far along the brick the cell `part` of a word is.
static Value *cell_along(const Pass *pass, int axis, int word, Value *part) {
    int at = spot_of_word(pass->tiling, word).at[axis];
    return axis < pass->last ? number(pass->b, at) : shifted(pass->b, part, at * pass->tiling->pack);
}

static Value *source_of(const Pass *pass, int word, Value *part) {
    Builder *b = pass->b;
    Value *offset = number(b, 0);
    for (int axis = 0; axis <= pass->last; axis++)
        offset = plus(b, times(b, offset, pass->extents[axis].size),
                      index_along(pass, axis, cell_along(pass, axis, word, part)));
    return offset;
}

// A cell that is stored has not gone round an end. Counting from the brick's corner shares nothing with the loads,
// which would have to stay in registers through the steps.
static Value *destination_of(const Pass *pass, int word, Value *part) {
    Builder *b = pass->b;
    Value *corner = number(b, 0), *within = corner;
    for (int axis = 0; axis <= pass->last; axis++) {
        corner = plus(b, times(b, corner, pass->extents[axis].size), pass->extents[axis].first);
        within = plus(b, times(b, within, pass->extents[axis].size), cell_along(pass, axis, word, part));
    }
    return plus(b, corner, within);
}

static int words_at_once(const Pass *pass, const Value *buffer) {
    int words = pass->patch.k->host->target->widest_access / scalar_bytes(word_scalar(pass->tiling, buffer));
    return words < RUN_WORDS ? words : RUN_WORDS;
}

static Values load_runs(const Pass *pass, Values buffers) {
    Builder *b = pass->b;
    Values words = {0};
    LIST_EACH (buffer, buffers) {
        Type type = type_scalar(word_scalar(pass->tiling, buffer)), types[RUN_WORDS] = {type, type, type, type};
        for (int word = 0, count = words_at_once(pass, buffer); word < pass->tiling->words; word += count) {
            OpParts parts = {OP_LOAD, VALUES(buffer, source_of(pass, word, number(b, 0))), types, count};
            words = values_join(b->function->arena, words, build_op(b, parts));
        }
    }
    return words;
}

// Appends `run` to `words` without its first cell, and with `cell` as its last.
static void shift_run(const Pass *pass, Values run, Value *cell, Values *words) {
    Builder *b = pass->b;
    for (int i = 0; i < RUN_WORDS; i++) {
        Value *next = i + 1 < RUN_WORDS ? run.items[i + 1] : build_convert(b, value_scalar(run.items[i]), cell);
        if (pass->tiling->pack > 1)
            next = either(b, bits_down(b, run.items[i], like(b, next, 8)), bits_up(b, next, like(b, next, 24)));
        LIST_PUSH(b->function->arena, *words, next);
    }
}

static Values load_cells(const Pass *pass, Values buffers) {
    Builder *b = pass->b;
    const Tiling *tiling = pass->tiling;
    Values words = {0}, next = {0};
    LIST_EACH (buffer, buffers)
        for (int word = 0; word < tiling->words; word++)
            LIST_PUSH(b->function->arena, words, build_integer(b, word_scalar(tiling, buffer), 0));
    Value *part = open_for(b, number(b, RUN_WORDS * tiling->pack), &words);
    for (int run = 0; run < words.count; run += RUN_WORDS) {
        Value *cell = load(b, buffers.items[run / tiling->words], source_of(pass, run % tiling->words, part));
        shift_run(pass, values_slice(words, run, RUN_WORDS), cell, &next);
    }
    return close_for(b, next);
}

static Values load_bricks(const Pass *pass, Values buffers) {
    build_open_if(pass->b, has_whole_runs(pass));
    build_next(pass->b, load_runs(pass, buffers));
    return build_close(pass->b, load_cells(pass, buffers));
}

// Distances within a patch are short, which makes this one comparison of 32 bits for each axis.
static Value *is_owned(const Pass *pass, int word, Value *part) {
    Builder *b = pass->b;
    Value *owned = build_bool(b, true);
    for (int axis = pass->last; axis >= 0; axis--) {
        const Extent *extent = &pass->extents[axis];
        Value *cell = cell_along(pass, axis, word, part);
        Value *first = build_convert(b, U32, minus(b, extent->first, extent->own_start));
        Value *count = build_convert(b, U32, minus(b, extent->own_end, extent->own_start));
        owned = both(b, owned, below(b, plus(b, first, build_convert(b, U32, cell)), count));
    }
    return owned;
}

static void store_runs(const Pass *pass, Values buffers, Values words) {
    Builder *b = pass->b;
    for (int run = 0; run < pass->tiling->words; run += RUN_WORDS) {
        when(b, is_owned(pass, run, number(b, 0)));
        for (int i = 0; i < buffers.count; i++) {
            for (int word = run, count = words_at_once(pass, buffers.items[i]); word < run + RUN_WORDS; word += count) {
                Values place = VALUES(buffers.items[i], destination_of(pass, word, number(b, 0)));
                Values stored = values_slice(words, i * pass->tiling->words + word, count);
                build_op(b, (OpParts){OP_STORE, values_join(b->function->arena, place, stored)});
            }
        }
        end_when(b);
    }
}

static void store_cells(const Pass *pass, Values buffers, Values words) {
    Builder *b = pass->b;
    const Tiling *tiling = pass->tiling;
    Values next = {0};
    Value *part = open_for(b, number(b, RUN_WORDS * tiling->pack), &words);
    for (int run = 0; run < words.count; run += RUN_WORDS) {
        Value *buffer = buffers.items[run / tiling->words], *first = words.items[run];
        Value *cell = build_convert(b, value_scalar(buffer), tiling->pack > 1 ? build_convert(b, U8, first) : first);
        when(b, is_owned(pass, run % tiling->words, part));
        store(b, buffer, destination_of(pass, run % tiling->words, part), cell);
        end_when(b);
        shift_run(pass, values_slice(words, run, RUN_WORDS), like(b, first, 0), &next);
    }
    close_for(b, next);
}

static void store_bricks(const Pass *pass, Values buffers, Values words) {
    when(pass->b, has_whole_runs(pass));
    store_runs(pass, buffers, words);
    otherwise(pass->b);
    store_cells(pass, buffers, words);
    end_when(pass->b);
}

// ---- The kernel ----

static Values step_bricks(Pass *pass, Values words, Steps steps) {
    Value *is_clear = is_clear_of_edges(pass);
    if (value_is_constant(is_clear) || pass->tiling->words * pass->tiling->weight > WEIGHT_OF_TWO_COPIES)
        return patch_iterate(&pass->patch, words, steps, true);
    build_open_if(pass->b, is_clear);
    build_next(pass->b, patch_iterate(&pass->patch, words, steps, false));
    return build_close(pass->b, patch_iterate(&pass->patch, words, steps, true));
}

static const char *summary_of(Arena *arena, const Tiling *tiling) {
    const char *patch = "", *stored = "", *brick = "";
    for (int axis = 0; axis < tiling->rank; axis++) {
        patch = arena_format(arena, "%s%s%d", patch, axis ? " x " : "", tiling->axes[axis].side);
        stored = arena_format(arena, "%s%s%d", stored, axis ? " x " : "", tiling->axes[axis].stride);
        brick = arena_format(arena, "%s%s%d", brick, axis ? " x " : "", tiling->axes[axis].cells);
    }
    return arena_format(arena, "%d steps a pass: a block steps %s cells and stores %s, and a thread holds %s%s",
                        tiling->depth, patch, stored, brick, tiling->pack > 1 ? ", 4 to a register" : "");
}

static void admit_captures(Kernel *k, const Op *loop) {
    Values captures = op_captures(k->arena, loop);
    LIST_EACH (value, captures) kernel_values(k, value_is_array(value) ? value_shape(value) : VALUES(value));
}

void stencil_launch(Host *host, const Tiling *tiling, Steps steps, Values from, Values to) {
    Builder *b = host->b;
    const Stencil *stencil = tiling->stencil;
    Values space = host_scalars(host, stencil->space), grid = {0};
    for (int axis = 0; axis < tiling->rank; axis++)
        LIST_PUSH(host->arena, grid, count_patches(b, tiling, axis, space.items[axis]));
    Launch launch = {"stencil",       summary_of(host->arena, tiling),    product_of(b, grid),
                     tiling->threads, RESIDENT_THREADS / tiling->threads, .cooperates = true};
    Kernel *k = kernel_open(host, NULL, launch);
    Pass pass = {{k, tiling}, b, tiling, tiling->rank - 1};
    admit_captures(k, stencil->loop);
    patch_prepare(&pass.patch);
    place_patch(&pass, space, grid);

    Value *parked = park_extents(&pass);
    Values words = load_bricks(&pass, values_join(host->arena, from, rewrite_values(&host->r, stencil->sides)));
    for (int i = 0; i < stencil->sides.count; i++)
        SPARSE_AT(pass.patch.bricks, stencil->sides.items[i]->id) =
            values_slice(words, (from.count + i) * tiling->words, tiling->words);
    words = step_bricks(&pass, values_slice(words, 0, from.count * tiling->words), steps);
    recover_extents(&pass, parked);
    store_bricks(&pass, to, words);
    kernel_close(k);
}
