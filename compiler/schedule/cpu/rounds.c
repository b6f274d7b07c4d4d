#include "schedule/cpu/rounds.h"

enum { TILE = 16384, TILES_FOR_A_CORE = 4, SPARE = 64 }; // the last is room for a vector past a tile's end

typedef struct {
    const Rounds *rounds;
    Share share;
    Value *skipped, *tiles; // before this round, and in it
    Values stage, cells;
    Values totals; // of all earlier rounds, and then of each tile
} Round;

static Kernel *open_round(Host *host, const Round *round, int phase, RoundTile *tile) {
    Builder *b = host->b;
    const Rounds *rounds = round->rounds;
    Kernel *k = kernel_open(host, rounds->op,
                            (Launch){phase ? "finish" : op_infos[rounds->op->opcode].name, rounds->summaries[phase],
                                     round->tiles, rounds->lanes});
    Value *first = times(b, plus(b, round->skipped, k->block), round->share.each);
    *tile = (RoundTile){first, least(b, plus(b, first, round->share.each), round->share.count), round->stage,
                        times(b, k->block, shifted(b, round->share.each, SPARE))};
    return k;
}

static void launch_stage(Host *host, const Round *round) {
    Builder *b = host->b;
    RoundTile tile;
    Kernel *k = open_round(host, round, 0, &tile);
    store_all(b, round->totals, shifted(b, k->block, 1), round->rounds->stage(k, round->rounds->op, tile));
    when(b, is(b, k->block, 0));
    build_open_if(b, is(b, round->skipped, 0));
    build_next(b, round->rounds->combiner(k, round->rounds->op).neutral);
    store_all(b, round->totals, number(b, 0), build_close(b, load_all(b, ORDER_PLAIN, round->cells, number(b, 0))));
    end_when(b);
    kernel_close(k);
}

static void launch_finish(Host *host, const Round *round) {
    Builder *b = host->b;
    RoundTile tile;
    Kernel *k = open_round(host, round, 1, &tile);
    Operator combiner = round->rounds->combiner(k, round->rounds->op);
    Values before = load_all(b, ORDER_PLAIN, round->totals, number(b, 0));
    Value *earlier = shifted(b, open_for(b, k->block, &before), 1);
    before = close_for(b, combine(&combiner, before, load_all(b, ORDER_PLAIN, round->totals, earlier)));
    Values total = load_all(b, ORDER_PLAIN, round->totals, shifted(b, k->block, 1));
    round->rounds->finish(k, round->rounds->op, tile, before, total);
    when(b, equals(b, shifted(b, k->block, 1), round->tiles));
    store_all(b, round->cells, number(b, 0), combine(&combiner, before, total));
    end_when(b);
    kernel_close(k);
}

Values rounds_run(Host *host, const Rounds *rounds) {
    Builder *b = host->b;
    Value *count = host_count(host, rounds->op);
    Round round = {rounds, {count, number(b, form_is_forced(host->options, "parts") ? SPARE : TILE)}};
    round.share.blocks = most(b, over_rounded_up(b, count, round.share.each), number(b, 1));
    Value *at_once = least(b, round.share.blocks, scaled(b, host_processors(host), TILES_FOR_A_CORE));
    Value *room = times(b, at_once, shifted(b, least(b, count, round.share.each), SPARE));
    round.stage = temporaries_like(host, rounds->staged, room, "the tiles of one round");
    round.totals = temporaries_like(host, rounds->totals, shifted(b, at_once, 1), "a total for each tile of a round");
    LIST_EACH (total, rounds->totals)
        LIST_PUSH(host->arena, round.cells, host_allocate(host, value_scalar(total), NO_VALUES));

    Value *turn = open_for(b, over_rounded_up(b, round.share.blocks, at_once), NULL);
    round.skipped = times(b, value_noted(turn, "in rounds that fit in the caches"), at_once);
    round.tiles = least(b, at_once, minus(b, round.share.blocks, round.skipped));
    launch_stage(host, &round);
    launch_finish(host, &round);
    host_release_temporaries(host);
    close_for(b, NO_VALUES);
    return round.cells;
}
