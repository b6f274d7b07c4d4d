// A stage for four cells at once, one in each byte of a word. Every integer is known to lie in 0..127, so no sum
// carries into the next byte. A `bool` is the top bit of its byte, and the bits below it mean nothing.
//
//     x != y   =>   (x ^ y) + 0x7f7f7f7f          x <= y   =>   y + 0x80808080 - x
//
// Both sides of each branch run. What comes from the indices alone is computed for each cell, and then gathered.
#include "schedule/stencil/stencil.h"

enum { PARTS = 4, TOP = 7 };

typedef struct {
    Patch *patch;
    Builder *b;
    Marks is_data;
    Values plain, parts[PARTS]; // the stage's values that are not data, and their images for each cell
} Bytes;

static Value *in_each_byte(Builder *b, int byte) { return build_integer(b, U32, (Wide)byte * 0x01010101); }

static Value *numbers_of_truths(Builder *b, Value *truths) {
    return both(b, bits_down(b, truths, like(b, truths, TOP)), in_each_byte(b, 1));
}

static Value *truths_of_numbers(Builder *b, Value *numbers) { return plus(b, numbers, in_each_byte(b, 127)); }

static Value *exclusive(Builder *b, Value *x, Value *y) { return build_binary(b, OP_XOR, x, y); }

static Value *in_order(Builder *b, Value *x, Value *y) { return minus(b, plus(b, y, in_each_byte(b, 128)), x); }

static Value *choose(Builder *b, Value *truths, Value *yes, Value *no) {
    if (value_is_constant(truths) && value_constant(truths).bits % 0x80808080 == 0)
        return value_equals(truths, 0) ? no : yes;
    Value *mask = scaled(b, numbers_of_truths(b, truths), 255);
    return either(b, both(b, yes, mask), both(b, no, opposite(b, mask)));
}

static Value *word_of(const Bytes *bytes, const Value *value) {
    Builder *b = bytes->b;
    if (SPARSE_AT(bytes->is_data, value->id)) return rewrite_value(&bytes->patch->r, value);
    int at = values_find(bytes->plain, value);
    Value *word = in_each_byte(b, 0);
    for (int part = 0; part < PARTS; part++) {
        Value *image = at < 0 ? rewrite_value(&bytes->patch->r, value) : bytes->parts[part].items[at];
        int bit = 8 * part + (value_scalar(value) == BOOL ? TOP : 0);
        word = either(b, word, bits_up(b, build_convert(b, U32, image), like(b, word, bit)));
    }
    return word;
}

// ---- Sums ----

// A sum may be taken in any order. Those of each row go first, since the cells above and below need them too.
typedef struct {
    Value *rows[2 * FARTHEST_PLACE + 1];
    int terms;
} Sum;

static int row_of(const Bytes *bytes, const Value *term) {
    const Tiling *tiling = bytes->patch->tiling;
    while (value_op(term, OP_CONVERT)) term = op_operand(term->op, 0);
    const Outcomes *offsets = value_op(term, OP_INDEX) ? SPARSE_AT(tiling->stencil->outcomes, term->op->id) : NULL;
    int offset = offsets && tiling->rank > 1 ? outcome_at(offsets, tiling->rank - 2, INTERIOR) : 0;
    return FARTHEST_PLACE + (offset == OUTCOME_UNREACHED ? 0 : offset);
}

static void add_terms(const Bytes *bytes, Sum *sum, const Value *value) {
    enum { MOST_TERMS = 128 };
    if (value_op(value, OP_ADD) && SPARSE_AT(bytes->is_data, value->id) && ++sum->terms < MOST_TERMS) {
        LIST_EACH (operand, value->op->operands) add_terms(bytes, sum, operand);
        return;
    }
    Value **row = &sum->rows[row_of(bytes, value)];
    *row = *row ? plus(bytes->b, *row, word_of(bytes, value)) : word_of(bytes, value);
}

static Value *sum_by_rows(const Bytes *bytes, const Op *add) {
    Sum sum = {0};
    Value *total = in_each_byte(bytes->b, 0);
    add_terms(bytes, &sum, op_result(add));
    for (int row = 0; row < COUNT_OF(sum.rows); row++)
        if (sum.rows[row]) total = plus(bytes->b, total, sum.rows[row]);
    return total;
}

// ---- Ops ----

static Value *convert(Builder *b, Scalar from, Scalar to, Value *word) {
    return from == to     ? word
           : from == BOOL ? numbers_of_truths(b, word)
           : to == BOOL   ? truths_of_numbers(b, word)
                          : word;
}

static Value *evaluate_binary(Builder *b, const Op *op, Value *x, Value *y) {
    Opcode opcode = op->opcode;
    if (opcode == OP_EQUAL || opcode == OP_NOT_EQUAL) {
        Value *differs = convert(b, value_scalar(op_operand(op, 0)), BOOL, exclusive(b, x, y));
        return opcode == OP_EQUAL ? opposite(b, differs) : differs;
    }
    if (opcode == OP_LESS_EQUAL) return in_order(b, x, y);
    if (opcode == OP_LESS) return opposite(b, in_order(b, y, x));
    if (opcode == OP_MIN) return choose(b, in_order(b, x, y), x, y);
    if (opcode == OP_MAX) return choose(b, in_order(b, x, y), y, x);
    if (opcode == OP_MULTIPLY) return times(b, x, both(b, y, like(b, y, 255))); // by a constant
    return build_binary(b, opcode, x, y);
}

static Value *evaluate(const Bytes *bytes, const Op *op, int place) {
    Builder *b = bytes->b;
    Scalar scalar = value_scalar(op_result(op));
    if (op->opcode == OP_INDEX) return convert(b, U8, scalar, patch_read(bytes->patch, op));
    if (op->opcode == OP_ADD) return sum_by_rows(bytes, op);
    Value *x = word_of(bytes, op_operand(op, 0));
    if (op->opcode == OP_IF)
        return choose(b, x, word_of(bytes, op->regions[0]->yields.items[place]),
                      word_of(bytes, op->regions[1]->yields.items[place]));
    if (op->opcode == OP_SELECT)
        return choose(b, x, word_of(bytes, op_operand(op, 1)), word_of(bytes, op_operand(op, 2)));
    if (op->opcode == OP_CONVERT) return convert(b, value_scalar(op_operand(op, 0)), scalar, x);
    if (op->opcode == OP_NOT) return opposite(b, x);
    return evaluate_binary(b, op, x, word_of(bytes, op_operand(op, 1)));
}

static void evaluate_data(const Bytes *bytes, const Region *region) {
    EACH_OP (op, region) {
        for (int i = 0; i < op->region_count; i++) evaluate_data(bytes, op->regions[i]);
        LIST_EACH (result, op->results)
            if (SPARSE_AT(bytes->is_data, result->id))
                rewrite_bind(&bytes->patch->r, result, evaluate(bytes, op, result->place));
    }
}

static bool collect_plain(const Op *op, void *context) {
    Bytes *bytes = context;
    if (op->results.count && !SPARSE_AT(bytes->is_data, op_result(op)->id))
        LIST_PUSH(bytes->patch->k->arena, bytes->plain, op_result(op));
    return false;
}

Values patch_evaluate_bytes(Patch *patch, Spot first) {
    Arena *arena = patch->k->arena;
    const Region *body = patch->stage->regions[0];
    Bytes bytes = {patch, patch->k->b, patch->tiling->stencil->is_data,
                   values_join(arena, body->parameters, NO_VALUES)};
    region_any(body, collect_plain, &bytes);
    for (int part = PARTS - 1; part >= 0; part--) { // ends at the word's first cell
        Spot cell = first;
        cell.at[patch->tiling->rank - 1] += part;
        patch_enter_cell(patch, cell);
        LIST_EACH (value, bytes.plain)
            if (value->op) rewrite_op(&patch->r, value->op);
        bytes.parts[part] = rewrite_values(&patch->r, bytes.plain);
    }
    evaluate_data(&bytes, body);
    Values words = {0};
    LIST_EACH (item, body->yields)
        LIST_PUSH(arena, words, convert(bytes.b, value_scalar(item), U8, word_of(&bytes, item)));
    return words;
}
