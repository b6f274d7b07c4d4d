// Nested parallelism. Three rows of a million elements need the parallelism inside a `map`, and a million rows of
// three need the nest whole. So this pass builds the forms that may pay, and a branch on the sizes among them, which
// the host takes when it runs:
//
//     map %m { reduce %n }   =>   if few and long { map %m, %parts { reduce %share };  map %m { reduce %parts } }
//                                 else            { map %m { reduce %n } }
//
// The maps that it makes may be nests again, so it runs several times. `--force` names a form to take.
#include "schedule/nests/distribute.h"

#include "analysis/work.h"
#include "passes/passes.h"
#include "schedule/kit/arithmetic.h"
#include "schedule/nests/stages.h"
#include "schedule/tensor/tensor.h"

enum {
    MOST_WEIGHT = 2000,     // of a map that is built in several forms
    MOST_FOR_CHOICES = 500, // weight of a map whose phases may have several forms in turn
    SHORT_ROW = 16,         // up to which one thread does well
    MOST_TURNS = 64,        // of a staged row's longest phase, if its narrowest keeps the team busy
    BLOCK_STEP = 8,         // elements that each thread of a block takes at once
    THINNEST = 16,          // side of a contraction, below which its tiles would be mostly empty
    TILED_STEP = 256,       // of a tiled reduction: a part is a multiple of it
    LONGEST_SUM = 1 << 16,  // that a tile keeps as one running total
    LONG_ROW = 8192,        // from which a row is worth more than one block
    ROWS_OF_LAUNCHES = 512, // elements that one thread gets through in the time of a row's launches
};
static const double most_stored_bytes = 0x1p31; // for the phases of all rows, where threads could do with less
static const double most_stored_for_tiles = 0x1p33;

Values nest_choose(const Nest *nest, Value *condition, Way yes, Way no) {
    Builder *b = nest->r->b;
    if (value_is_constant(condition)) return (value_equals(condition, true) ? yes : no)(nest);
    Type *types = ARENA_ARRAY(b->function->arena, Type, nest->map->results.count);
    LIST_EACH (result, nest->map->results) types[result->place] = rewrite_type(nest->r, result->type);
    build_open_if(b, condition);
    build_next(b, yes(nest));
    return build_close_as(b, no(nest), types);
}

Value *nest_unless_forced(const Nest *nest, Value *natural, const char *yes, const char *no) {
    return choose_form(nest->r->b, nest->distributor->options, natural, yes, no);
}

Values nest_by_threads(const Nest *nest) { return fission_keep(nest->r, nest->map, ROWS_THREAD); }

static Values by_teams(const Nest *nest) { return fission_keep(nest->r, nest->map, ROWS_TEAM); }

static Values by_few_lanes(const Nest *nest) { return fission_keep(nest->r, nest->map, ROWS_RAGGED); }

static Values in_parts(const Nest *nest) {
    Builder *b = nest->r->b;
    int team = nest->rows.reads_rows ? nest->distributor->target->block_threads : 1;
    Cut cut = {over(b, nest->threads, scaled(b, nest->count, team)), team > 1 ? team * BLOCK_STEP : SHORT_ROW,
               team > 1 ? ROWS_BLOCK : ROWS_THREAD};
    return fission_split(nest->r, nest->map, &nest->rows, cut);
}

static bool is_heavy(const Nest *nest) { return op_size(nest->map) > MOST_WEIGHT; }

Values nest_by_phases(const Nest *nest) {
    bool is_apart = op_size(nest->map) > MOST_FOR_CHOICES || nest->map->attribute == ROWS_APART;
    return fission_separate(nest->r, nest->map, &nest->rows, is_apart ? ROWS_APART : ROWS_UNDECIDED);
}

static Values staged(const Nest *nest) { return fission_keep(nest->r, nest->map, ROWS_STAGED + nest->longest_staged); }

Values nest_in_sequence(const Nest *nest) { return fission_serialise(nest->r, nest->map); }

// ---- Maps that suit teams ----

static Value *fits_in(const Nest *nest, RowForm form) {
    Builder *b = nest->r->b;
    int longest = residence_of(form).longest;
    const char *note = arena_format(b->function->arena, "a row has 1 to %d elements", longest);
    Value *is_short = value_noted(at_most(b, nest->length, number(b, longest)), note);
    return value_noted(both(b, below(b, number(b, 0), nest->length), is_short), note);
}

static Values resident_short(const Nest *nest) { return fission_keep(nest->r, nest->map, ROWS_SHORT); }

static Values resident_medium(const Nest *nest) { return fission_keep(nest->r, nest->map, ROWS_MEDIUM); }

static Values resident_long(const Nest *nest) { return fission_keep(nest->r, nest->map, ROWS_LONG); }

static Values resident_past_short(const Nest *nest) {
    return nest_choose(nest, fits_in(nest, ROWS_MEDIUM), resident_medium, resident_long);
}

static Values resident(const Nest *nest) {
    return nest_choose(nest, fits_in(nest, ROWS_SHORT), resident_short, resident_past_short);
}

static Values for_teams(const Nest *nest) {
    Builder *b = nest->r->b;
    const Rows *rows = &nest->rows;
    if (rows->is_ragged && !rows->reads_rows) return nest_by_threads(nest);
    if (rows->is_ragged) {
        Value *are_many = below(b, over(b, nest->threads, number(b, nest->distributor->target->lanes)), nest->count);
        return nest_choose(nest, nest_unless_forced(nest, are_many, "narrow-teams", "whole"), by_few_lanes, by_teams);
    }
    if (rows->can_reside)
        return nest_choose(
            nest, both(b, fits_in(nest, ROWS_LONG), nest_unless_forced(nest, build_bool(b, true), "whole", "parts")),
            resident, in_parts);
    bool reduces = false;
    LIST_EACH (phase, rows->phases) reduces |= phase->opcode == OP_REDUCE;
    if (!reduces) return by_teams(nest);

    int team = rows->reads_rows ? nest->distributor->target->block_threads : 1;
    Value *are_few = below(b, nest->count, over(b, nest->threads, number(b, 2 * team)));
    Value *are_long = below(b, number(b, rows->reads_rows ? LONG_ROW : 4 * SHORT_ROW), nest->length);
    return nest_choose(nest, nest_unless_forced(nest, both(b, are_few, are_long), "parts", "whole"), in_parts,
                       rows->reads_rows ? by_teams : nest_by_threads);
}

// ---- Maps whose reads can be reused ----

Value *nest_count_of(const Nest *nest, Values indices) {
    Value *count = number(nest->r->b, 1);
    LIST_EACH (index, indices) count = times(nest->r->b, count, rewrite_value(nest->r, index_size(index)));
    return count;
}

Values nest_tiled_whole(const Nest *nest) {
    return fission_keep(nest->r, nest->map, nest->cut.form == ROWS_PAIRS ? ROWS_PAIRS : ROWS_TILED);
}

static Values tiled_in_parts(const Nest *nest) { return fission_split(nest->r, nest->map, &nest->rows, nest->cut); }

Values nest_tiled(const Nest *nest) {
    Builder *b = nest->r->b;
    return nest_choose(nest, nest_unless_forced(nest, below(b, number(b, 1), nest->cut.parts), "parts", "whole"),
                       tiled_in_parts, nest_tiled_whole);
}

// Parts give more blocks where there are too few, and keep a long sum of floats from stalling.
static Cut cut_for_tiles(const Nest *nest, Value *blocks, int blocks_each, RowForm form) {
    Builder *b = nest->r->b;
    Value *to_fill = over(b, scaled(b, build_processors(b), blocks_each), blocks);
    Value *parts = least(b, to_fill, over(b, nest->length, number(b, TILED_STEP)));
    if (form_is_forced(nest->distributor->options, "parts")) parts = number(b, 3);
    return (Cut){most(b, parts, over_rounded_up(b, nest->length, number(b, LONGEST_SUM))), TILED_STEP, form};
}

static Values for_contraction(Nest *nest, const Contraction *contraction) {
    enum { SMALL_TILE = 32 * 64 };
    Builder *b = nest->r->b;
    Value *rows = nest_count_of(nest, contraction->rows), *columns = nest_count_of(nest, contraction->columns);
    nest->cut = cut_for_tiles(nest, over_rounded_up(b, nest->count, number(b, SMALL_TILE)), 1, ROWS_TILED_PARTS);
    Value *is_wide = at_most(b, number(b, THINNEST), least(b, rows, columns));
    if (tensor_suits(nest->distributor->target, nest->distributor->options, contraction))
        is_wide = both(b, is_wide, at_most(b, number(b, FEWEST_TENSOR_RESULTS), times(b, rows, columns)));
    if (contraction->across) // its blocks only divide the rows
        is_wide = both(b, is_wide,
                       either(b, below(b, nest->length, number(b, LONG_ROW)),
                              below(b, scaled(b, build_processors(b), 16), nest->count)));
    value_noted(is_wide, "the rows and the columns are both many enough for tiles");
    return nest_choose(nest, nest_unless_forced(nest, is_wide, "tiles", "thin"),
                       contraction->across ? nest_tiled_whole : nest_tiled, for_teams);
}

static Values for_pairs(Nest *nest, const Pairs *pairs) {
    Builder *b = nest->r->b;
    Values space = rewrite_values(nest->r, op_space(nest->map));
    Value *tile = number(b, pairs_tile(pairs)), *width = space.items[space.count - 1];
    nest->cut = cut_for_tiles(nest, over_rounded_up(b, nest->count, tile), pairs->windows.count ? 2 : 16, ROWS_PAIRS);
    Value *is_wide = both(b, at_most(b, tile, scaled(b, width, 4)),
                          at_most(b, number(b, pairs->windows.count ? 4 : THINNEST), nest->length));
    value_noted(is_wide, "the map and the reduction are both long enough for tiles");
    return nest_choose(nest, nest_unless_forced(nest, is_wide, "tiles", "thin"), nest_tiled, for_teams);
}

static Values for_tiles_or_teams(Nest *nest) {
    const Distributor *distributor = nest->distributor;
    Contraction contraction;
    Pairs pairs;
    if (distributor->options->no_tile || nest->rows.is_ragged) return for_teams(nest);
    if (contraction_study(nest->r->from, nest->map, &contraction) &&
        contraction_fits(distributor->target, &contraction))
        return for_contraction(nest, &contraction);
    if (pairs_study(nest->r->from, distributor->integers, nest->map, &pairs) && pairs_fit(&pairs))
        return for_pairs(nest, &pairs);
    return for_teams(nest);
}

// ---- Other maps ----

static bool shares_a_read(const Nest *nest, const Op *reduce, const Value *index) {
    Arena *arena = nest->r->from->arena;
    Ops reads = nest_reads(arena, reduce);
    LIST_EACH (read, reads)
        if (!value_depends_on(arena, op_result(read), index)) return true;
    return false;
}

bool nest_shares_operands(const Nest *nest) {
    Values indices = nest->map->regions[0]->parameters;
    LIST_EACH (phase, nest->rows.phases) {
        if (phase->opcode != OP_MAP) continue;
        EACH_OP (op, phase->regions[0])
            if (op->opcode == OP_REDUCE && shares_a_read(nest, op, indices.items[indices.count - 1])) return true;
    }
    return false;
}

Value *nest_is_worth_separating(const Nest *nest) {
    Builder *b = nest->r->b;
    Value *bytes = build_float(b, F64, 0);
    LIST_EACH (phase, nest->rows.phases) {
        LIST_EACH (result, phase->results) {
            if (values_find(nest->map->regions[0]->yields, result) >= 0) continue;
            Value *elements = times(b, build_convert(b, F64, nest->count),
                                    build_convert(b, F64, product_of(b, rewrite_values(nest->r, value_shape(result)))));
            bytes = plus(b, bytes, scaled(b, elements, scalar_bytes(value_scalar(result))));
        }
    }
    double limit = nest_shares_operands(nest) ? most_stored_for_tiles : most_stored_bytes;
    Value *is_affordable =
        either(b, at_most(b, bytes, build_float(b, F64, limit)), below(b, nest->count, build_processors(b)));
    return both(b, below(b, number(b, SHORT_ROW), nest->length), is_affordable);
}

static bool measure_phase(const Op *op, void *context) {
    Nest *nest = context;
    if (op == nest->map || !op_has(op, TRAIT_PARALLEL)) return false;
    LIST_EACH (size, op_space(op))
        if (op_encloses(nest->map, size->region)) return false;
    nest->length = most(nest->r->b, nest->length, product_of(nest->r->b, rewrite_values(nest->r, op_space(op))));
    return false;
}

static Values through_global_memory(const Nest *nest) {
    Builder *b = nest->r->b;
    if (fission_can_separate(nest->map, &nest->rows))
        return nest_choose(nest, nest_unless_forced(nest, nest_is_worth_separating(nest), "phases", "whole"),
                           nest_by_phases, nest_by_threads);
    if (is_heavy(nest)) return nest_by_threads(nest);
    if (value_is_constant(nest->length) && !form_is_forced(nest->distributor->options, "sequence") &&
        constant_integer(value_constant(nest->length)) < LONG_ROW)
        return nest_by_threads(nest);
    Value *are_few = at_most(b, most(b, nest->count, number(b, 4)), over(b, nest->length, number(b, ROWS_OF_LAUNCHES)));
    return nest_choose(nest, nest_unless_forced(nest, are_few, "sequence", "whole"), nest_in_sequence, nest_by_threads);
}

static Value *suits_stages(Nest *nest) {
    const Distributor *distributor = nest->distributor;
    const PassOptions *options = distributor->options;
    Builder *b = nest->r->b;
    Stages stages;
    if (form_is_forced(options, "phases") || form_is_forced(options, "whole") || form_is_forced(options, "sequence") ||
        !stages_plan(nest->r->from, distributor->integers, &distributor->uses, nest->map, &stages))
        return build_bool(b, false);
    nest->longest_staged = stages_longest_allowed(&stages, distributor->target);
    Extents extents = stages_extents(&stages, nest->r);
    Value *is_long = below(b, number(b, SHORT_ROW), extents.longest);
    Value *limit = least(b, number(b, nest->longest_staged), scaled(b, extents.narrowest, MOST_TURNS));
    return value_noted(both(b, is_long, at_most(b, extents.longest, limit)),
                       "the rows are long enough to share out, and fit in shared memory");
}

static Values distribute_map(Nest *nest) {
    Builder *b = nest->r->b;
    const Rows *rows = &nest->rows;
    nest->count = product_of(b, rewrite_values(nest->r, op_space(nest->map)));
    nest->threads = scaled(b, build_processors(b), nest->distributor->target->processor_threads);
    nest->length = number(b, 0);
    if (rows->suits_teams)
        LIST_EACH (phase, rows->phases) measure_phase(phase, nest);
    else
        op_any(nest->map, measure_phase, nest);
    bool is_cpu = target_is_cpu(nest->distributor->target);
    if (is_heavy(nest) && (rows->suits_teams || is_cpu)) return nest_by_threads(nest);
    if (is_cpu) return distribute_for_cpu(nest);
    if (rows->suits_teams) return for_tiles_or_teams(nest);
    if (nest->map->attribute == ROWS_APART && fission_can_separate(nest->map, rows)) return nest_by_phases(nest);
    return nest_choose(nest, suits_stages(nest), staged, through_global_memory);
}

// Only a `map` can be distributed, so another op's elements get one if they are parallel work.
static void store_elements(Rewriter *r, const Op *op) {
    Builder *b = r->b;
    const Region *element = op->regions[0];
    Values arrays = build_close(b, rewrite_inline(r, element, build_open_map(b, rewrite_values(r, op_space(op)))));
    Op *copy = build_begin(b, (OpParts){op->opcode, rewrite_values(r, op->operands), .attribute = op->attribute});
    for (int i = 0; i < op->region_count; i++) {
        const Region *region = build_region(b, copy);
        rewrite_definitions(r, op->regions[i]->parameters, NULL);
        Values yields = i ? rewrite_inline(r, op->regions[i], region->parameters) : NO_VALUES;
        for (int j = 0; i == 0 && j < arrays.count; j++)
            LIST_PUSH(r->from->arena, yields, build_index(b, arrays.items[j], region->parameters));
        build_yield(b, yields);
    }
    rewrite_definitions(r, op->results, copy);
    rewrite_bind_all(r, op->results, build_end(b, copy));
}

static bool has_phases(const Region *region) {
    EACH_OP (op, region)
        if (op_is_phase(op)) return true;
    return false;
}

// What a form has moved to the host waits for the next run.
static bool visit(Rewriter *r, const Op *op) {
    const Distributor *distributor = r->context;
    if (!op_has(op, TRAIT_PARALLEL) || region_outermost(op->parent, TRAIT_PARALLEL) || !has_phases(op->regions[0]))
        return false;
    if (op->opcode != OP_MAP) {
        store_elements(r, op);
        return true;
    }
    if (op->attribute > ROWS_APART) return false;
    if (unswitch_map(r, op)) return true;
    Nest nest = {r, distributor, op, rows_study(r->from, distributor->integers, op)};
    rewrite_bind_all(r, op->results, distribute_map(&nest));
    return true;
}

Function *pass_distribute(const Function *function, const PassOptions *options, const Target *target) {
    bool applies = !form_is_forced(options, "general");
    return rewrite_function(function, applies ? visit : NULL,
                            &(Distributor){options, target, integers_create(function), uses_find(function)});
}
