// Fusion into the producer. A `map` whose items are whole arrays cannot be computed element by element where it is
// read. But if its one reader takes each element in its place, the reader can follow it row by row.
//
//     %a = map %m { ...; yield %row };  map %m, %n { |%i, %j| yield exp (index %a, %i, %j) }
//       =>   map %m { ...; yield map %n { |%j| yield exp (index %row, %j) } }
#include "analysis/nest.h"
#include "analysis/work.h"
#include "ir/rewrite.h"
#include "passes/fusion_plan.h"
#include "passes/passes.h"

typedef struct {
    Arena *arena;
    Uses uses;
    Integers *integers;
    const Op *open; // the producer whose results stand for one row's items
} Fuser;

// The `map` that alone uses the results of `op`, and reads them at its own indices; or NULL.
static const Op *only_reader(const Fuser *fuser, const Op *op) {
    const Op *reader = NULL;
    LIST_EACH (result, op->results) {
        LIST_EACH (use, uses_of(&fuser->uses, result)) {
            const Op *user = use_within(use, op->parent);
            if (!user || user->opcode != OP_MAP || (reader && user != reader)) return NULL;
            if (!use.op || use.op->opcode != OP_INDEX ||
                !values_equal(values_from(use.op->operands, 1), user->regions[0]->parameters))
                return NULL;
            reader = user;
        }
    }
    return reader;
}

// It must do no more than take the place of the producer's stores, since it will get no schedule of its own.
static bool is_an_epilogue(const Fuser *fuser, const Op *producer, const Op *reader) {
    Values rows = op_space(producer), space = op_space(reader);
    if (space.count <= rows.count || !integers_same_all(fuser->integers, rows, values_slice(space, 0, rows.count)))
        return false;
    Ops reads = nest_reads(fuser->arena, reader);
    LIST_EACH (read, reads)
        if (op_operand(read, 0)->op != producer && value_shape(op_operand(read, 0)).count >= space.count) return false;
    return !region_contains_trait(reader->regions[0], TRAIT_REPEATS) && !op_needs_memory(reader, reader);
}

static const Op *epilogue_of(const Fuser *fuser, const Op *op) {
    if (op->opcode != OP_MAP || region_outermost(op->parent, TRAIT_PARALLEL) || !op_needs_memory(op, op)) return NULL;
    const Op *reader = only_reader(fuser, op);
    return reader && is_an_epilogue(fuser, op, reader) &&
                   fuser->uses.order[reader->id] < fusion_deadline(fuser->arena, &fuser->uses, op)
               ? reader
               : NULL;
}

static void fuse(Rewriter *r, const Op *producer, const Op *reader) {
    Fuser *fuser = r->context;
    Builder *b = r->b;
    int axes = op_space(producer).count;
    Values space = rewrite_values(r, op_space(reader));
    b->position = producer->position;
    Values row = build_open_map(b, values_slice(space, 0, axes));
    rewrite_bind_all(r, producer->results, rewrite_inline(r, producer->regions[0], row));
    b->position = reader->position;
    fuser->open = producer;
    Values indices = values_join(fuser->arena, row, build_open_map(b, values_from(space, axes)));
    Values items = build_close(b, rewrite_inline(r, reader->regions[0], indices));
    fuser->open = NULL;
    rewrite_bind_all(r, reader->results, build_close(b, items));
}

static bool visit(Rewriter *r, const Op *op) {
    const Fuser *fuser = r->context;
    if (op->opcode == OP_INDEX && fuser->open && op_operand(op, 0)->op == fuser->open) {
        Values indices = rewrite_values(r, values_from(op->operands, 1 + op_space(fuser->open).count));
        rewrite_bind(r, op_result(op), build_index(r->b, rewrite_value(r, op_operand(op, 0)), indices));
        return true;
    }
    if (op->opcode != OP_MAP || region_outermost(op->parent, TRAIT_PARALLEL)) return false;
    if (epilogue_of(fuser, op)) return true;
    Ops reads = nest_reads(fuser->arena, op);
    LIST_EACH (read, reads) {
        const Op *producer = op_operand(read, 0)->op;
        if (!producer || epilogue_of(fuser, producer) != op) continue;
        fuse(r, producer, op);
        return true;
    }
    return false;
}

Function *pass_fuse_rows(const Function *function, const PassOptions *options) {
    Fuser fuser = {function->arena, uses_find(function), integers_create(function)};
    return rewrite_function(function, options->no_fuse ? NULL : visit, &fuser);
}
