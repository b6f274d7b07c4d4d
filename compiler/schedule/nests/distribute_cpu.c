// The forms of a nest on a CPU. A core does well with whole rows, so a nest is taken apart only where that finds tiles,
// where it reads down columns, or where there are too few rows. The form decides the bits of a sum, so it follows from
// the sizes alone, as if there were always the same number of cores.
#include "schedule/nests/distribute.h"

#include "schedule/cpu/cpu.h"

enum {
    CORES = 64,
    LONG_ROW = 1 << 16, // from which a row is worth sharing among cores
    PART = 1 << 13,     // of such a row, at least
    THINNEST_ROWS = 4,  // of a contraction that is worth tiles
    THINNEST_COLUMNS = 8,
    TILE = 256 * 256,
    SHORT_COLUMN = 32, // down which each lane does well alone
    COLUMN_PART = 256,
};

static Value *has_few_long_rows(const Nest *nest) {
    Builder *b = nest->r->b;
    Value *are_long = at_most(b, scaled(b, nest->count, LONG_ROW / 4), nest->length);
    return both(b, below(b, nest->count, number(b, CORES)),
                both(b, are_long, at_most(b, number(b, LONG_ROW), nest->length)));
}

static Values rows_in_parts(const Nest *nest) {
    return fission_split(nest->r, nest->map, &nest->rows, (Cut){number(nest->r->b, CORES), PART, ROWS_BLOCK});
}

static Values columns_in_parts(const Nest *nest) {
    return fission_split(nest->r, nest->map, &nest->rows, (Cut){number(nest->r->b, CORES), COLUMN_PART, ROWS_COLUMNS});
}

static bool reads_down_columns(const Nest *nest, const Op *phase) {
    Integers *integers = nest->distributor->integers;
    Arena *arena = nest->r->from->arena;
    Values outer = nest->map->regions[0]->parameters, inner = phase->regions[0]->parameters;
    Ops reads = nest_reads(arena, phase);
    LIST_EACH (read, reads)
        if (nest_stride(integers, arena, read, outer.items[outer.count - 1]) == STRIDE_CONTIGUOUS &&
            nest_stride(integers, arena, read, inner.items[inner.count - 1]) == STRIDE_FAR)
            return true;
    return false;
}

static Values for_reductions(const Nest *nest) {
    Builder *b = nest->r->b;
    bool reduces = false, has_columns = false;
    LIST_EACH (phase, nest->rows.phases) {
        reduces |= phase->opcode == OP_REDUCE;
        has_columns |= !nest->rows.reads_rows && reads_down_columns(nest, phase);
    }
    if (!reduces || nest->rows.is_ragged) return nest_by_threads(nest);
    if (!has_columns)
        return nest_choose(nest, nest_unless_forced(nest, has_few_long_rows(nest), "parts", "whole"), rows_in_parts,
                           nest_by_threads);
    Value *are_long = value_noted(below(b, number(b, SHORT_COLUMN), nest->length), "the columns are long");
    return nest_choose(nest, nest_unless_forced(nest, are_long, "parts", "whole"), columns_in_parts, nest_by_threads);
}

static Values for_contraction(Nest *nest, const Contraction *c) {
    Builder *b = nest->r->b;
    Value *tall = nest_count_of(nest, c->across ? c->columns : c->rows),
          *wide = nest_count_of(nest, c->across ? c->rows : c->columns);
    Value *parts = least(b, over(b, number(b, (int64_t)4 * TILE), most(b, nest->count, number(b, TILE / 16))),
                         over(b, nest->length, number(b, PART)));
    if (form_is_forced(nest->distributor->options, "parts")) parts = number(b, 3);
    nest->cut = (Cut){parts, COLUMN_PART, ROWS_TILED_PARTS};
    Value *is_wide = both(b, at_most(b, number(b, THINNEST_ROWS), tall), at_most(b, number(b, THINNEST_COLUMNS), wide));
    value_noted(is_wide, "the rows and the columns are both many enough for tiles");
    return nest_choose(nest, nest_unless_forced(nest, is_wide, "tiles", "thin"),
                       c->across ? nest_tiled_whole : nest_tiled, for_reductions);
}

Values distribute_for_cpu(Nest *nest) {
    Builder *b = nest->r->b;
    const PassOptions *options = nest->distributor->options;
    Contraction contraction;
    if (nest->rows.suits_teams) {
        bool has_tiles = !options->no_tile && !nest->rows.is_ragged &&
                         contraction_study(nest->r->from, nest->map, &contraction) &&
                         cpu_contraction_fits(&contraction);
        return has_tiles ? for_contraction(nest, &contraction) : for_reductions(nest);
    }
    if (fission_can_separate(nest->map, &nest->rows) &&
        (nest_shares_operands(nest) || form_is_forced(options, "phases"))) {
        Value *are_many = at_most(b, number(b, THINNEST_COLUMNS), nest->count);
        Value *pays = either(b, both(b, are_many, nest_is_worth_separating(nest)), has_few_long_rows(nest));
        return nest_choose(nest, nest_unless_forced(nest, pays, "phases", "whole"), nest_by_phases, nest_by_threads);
    }
    return nest_choose(nest, nest_unless_forced(nest, has_few_long_rows(nest), "sequence", "whole"), nest_in_sequence,
                       nest_by_threads);
}
