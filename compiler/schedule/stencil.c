// The host's part of a stencil loop. The loop as written takes all steps where tiles are of no use; else it takes
// none, or the one that packing needs, and a second loop takes the rest in passes.
#include "schedule/stencil.h"

enum { FEWEST_STEPS = 2 };

static int least_size(const Tiling *tiling, int axis) {
    int patch = tiling->axes[axis].side + 2 * tiling->axes[axis].gap;
    int studied = 2 * tiling->stencil->axes[axis].studied + 1;
    return patch > studied ? patch : studied;
}

static Value *passes_apply(Host *host, const Tiling *tiling, Value *count) {
    Builder *b = host->b;
    Values space = host_scalars(host, tiling->stencil->space);
    Value *applies = at_most(b, number(b, FEWEST_STEPS + tiling->peels), count);
    for (int axis = 0; axis < tiling->rank; axis++)
        applies = both(b, applies, at_most(b, number(b, least_size(tiling, axis)), space.items[axis]));
    return applies;
}

static const char *when_single(Arena *arena, const Tiling *tiling) {
    const char *sizes = "";
    for (int axis = 0; axis < tiling->rank; axis++)
        sizes = arena_format(arena, "%s%s%d", sizes, axis ? " x " : "", least_size(tiling, axis));
    return arena_format(arena, "one step a launch, for %sfewer than %d steps or sizes below %s",
                        tiling->peels ? "the first step, " : "", FEWEST_STEPS + tiling->peels, sizes);
}

static const char *find_obstacle(const Host *host, const Stencil *stencil, Tiling *tiling) {
    if (host->options->no_tile) return "of `--no-tile`";
    if (form_is_forced(host->options, "general")) return "of `--force general`";
    return stencil->obstacle ? stencil->obstacle : stencil_plan(host, stencil, tiling);
}

StencilLoop stencil_begin(Host *host, const Op *loop, Value *count) {
    Builder *b = host->b;
    StencilLoop untiled = {NULL, count, count};
    const Stencil *stencil = host->target->lanes > 1 ? stencil_study(host->old_integers, host->r.from, loop) : NULL;
    if (!stencil) return untiled;

    Tiling *tiling = ARENA_NEW(host->arena, Tiling);
    Value *turn = loop->regions[0]->parameters.items[0]; // whose note `--explain` gives with the loop
    const char *obstacle = find_obstacle(host, stencil, tiling);
    if (obstacle) {
        value_noted(turn, arena_format(host->arena, "one step a launch, because %s", obstacle));
        return untiled;
    }
    value_noted(turn, when_single(host->arena, tiling));
    Value *applies = passes_apply(host, tiling, count);
    return (StencilLoop){tiling, build_select(b, applies, number(b, tiling->peels), count), count};
}

Values stencil_finish(Host *host, StencilLoop loop, Values fields) {
    if (!loop.tiling) return fields;
    Builder *b = host->b;
    Values space = host_scalars(host, loop.tiling->stencil->space), next = {0};
    Value *depth = number(b, loop.tiling->depth);
    Value *pass = open_for(b, over_rounded_up(b, minus(b, loop.steps, loop.single_steps), depth), &fields);
    Value *turn = plus(b, loop.single_steps, times(b, value_noted(pass, "in passes, for the other steps"), depth));
    LIST_EACH (field, fields)
        LIST_PUSH(host->arena, next,
                  value_noted(host_allocate(host, value_scalar(field), space), "stored because a loop carries it"));
    stencil_launch(host, loop.tiling, turn, least(b, minus(b, loop.steps, turn), depth), fields, next);
    host_release(host, fields);
    return close_for(b, next);
}
