// The host's part of a stencil loop. The loop as written takes all steps where tiles are of no use; else it takes
// none, or the one that packing needs, and a second loop takes the rest in passes.
#include "schedule/stencil/stencil.h"

enum { FEWEST_STEPS = 2 };

static int least_size(const Tiling *tiling, int axis) {
    int patch = tiling->axes[axis].side + 2 * tiling->axes[axis].gap;
    int studied = 2 * tiling->stencil->axes[axis].studied + 1;
    return patch > studied ? patch : studied;
}

static const char *least_sizes(Arena *arena, const Tiling *tiling) {
    const char *sizes = "";
    for (int axis = 0; axis < tiling->rank; axis++)
        sizes = arena_format(arena, "%s%s%d", sizes, axis ? " x " : "", least_size(tiling, axis));
    return tiling->least_cells ? arena_format(arena, "%s or %lld cells in all", sizes, (long long)tiling->least_cells)
                               : sizes;
}

Value *stencil_applies(Builder *b, const Tiling *tiling, Values space, Value *count) {
    Arena *arena = b->function->arena;
    Value *applies = at_most(b, number(b, FEWEST_STEPS + tiling->peels), count);
    if (tiling->least_cells)
        applies = both(b, applies, at_most(b, number(b, tiling->least_cells), product_of(b, space)));
    for (int axis = 0; axis < tiling->rank; axis++)
        applies = both(b, applies, at_most(b, number(b, least_size(tiling, axis)), space.items[axis]));
    return value_noted(applies, arena_format(arena, "there are %d steps or more, and no sizes below %s",
                                             FEWEST_STEPS + tiling->peels, least_sizes(arena, tiling)));
}

static const char *when_single(Arena *arena, const Tiling *tiling) {
    return arena_format(arena, "one step a launch, for %sfewer than %d steps or sizes below %s",
                        tiling->peels ? "the first step, " : "", FEWEST_STEPS + tiling->peels,
                        least_sizes(arena, tiling));
}

static const char *find_obstacle(const Host *host, const Stencil *stencil, Tiling *tiling) {
    LIST_EACH (counter, stencil->counters)
        if (host->is_on_device[counter->id]) return "it carries a scalar that comes from an array";
    return stencil_plan(stencil, host->options, host->target, tiling);
}

StencilLoop stencil_begin(Host *host, const Op *loop, Value *count) {
    Builder *b = host->b;
    StencilLoop untiled = {NULL, count, count};
    const Stencil *stencil = stencil_study(host->old_integers, host->r.from, loop);
    if (!stencil) return untiled;

    Tiling *tiling = ARENA_NEW(host->arena, Tiling);
    Value *turn = loop->regions[0]->parameters.items[0]; // whose note `--explain` gives with the loop
    const char *obstacle = find_obstacle(host, stencil, tiling);
    if (obstacle) {
        value_noted(turn, arena_format(host->arena, "one step a launch, because %s", obstacle));
        return untiled;
    }
    value_noted(turn, when_single(host->arena, tiling));
    Value *applies = stencil_applies(b, tiling, host_scalars(host, stencil->space), count);
    return (StencilLoop){tiling, build_select(b, applies, number(b, tiling->peels), count), count};
}

// The kernel steps its own copies of the counters, and the host repeats that. What else this builds is pruned.
static Values advance_counters(Host *host, const Stencil *stencil, Steps steps) {
    const Region *body = stencil->loop->regions[0];
    Values counters = steps.counters, next = {0};
    if (counters.count == 0) return counters;
    rewrite_bind(&host->r, body->parameters.items[0],
                 plus(host->b, steps.turn, open_for(host->b, steps.count, &counters)));
    rewrite_bind_all(&host->r, stencil->counters, counters);
    EACH_OP (op, body)
        if (op_has(op, TRAIT_PURE) && !host->is_on_device[op_result(op)->id]) rewrite_op(&host->r, op);
    LIST_EACH (counter, stencil->counters)
        LIST_PUSH(host->arena, next, rewrite_value(&host->r, body->yields.items[counter->place]));
    return close_for(host->b, next);
}

// Of values in the order in which the loop carries them, those that stand for `parameters`.
static Values pick(Arena *arena, Values carried, Values parameters) {
    Values picked = {0};
    LIST_EACH (parameter, parameters) LIST_PUSH(arena, picked, carried.items[parameter->place - 1]);
    return picked;
}

static void put(Values carried, Values parameters, Values values) {
    for (int i = 0; i < parameters.count; i++) carried.items[parameters.items[i]->place - 1] = values.items[i];
}

Values stencil_finish(Host *host, StencilLoop loop, Values carried) {
    if (!loop.tiling) return carried;
    Builder *b = host->b;
    const Stencil *stencil = loop.tiling->stencil;
    Values space = host_scalars(host, stencil->space);
    Value *depth = number(b, loop.tiling->depth);
    Value *pass = open_for(b, over_rounded_up(b, minus(b, loop.steps, loop.single_steps), depth), &carried);
    Value *turn = plus(b, loop.single_steps, times(b, value_noted(pass, "in passes"), depth));
    Steps steps = {turn, least(b, minus(b, loop.steps, turn), depth), pick(host->arena, carried, stencil->counters)};

    Values from = pick(host->arena, carried, stencil->fields), to = {0};
    LIST_EACH (field, from)
        LIST_PUSH(host->arena, to,
                  value_noted(host_allocate(host, value_scalar(field), space), "stored because a loop carries it"));
    (target_is_cpu(host->target) ? cpu_stencil_launch : stencil_launch)(host, loop.tiling, steps, from, to);
    host_release(host, from);

    Values next = values_join(host->arena, carried, NO_VALUES);
    put(next, stencil->fields, to);
    put(next, stencil->counters, advance_counters(host, stencil, steps));
    return close_for(b, next);
}
