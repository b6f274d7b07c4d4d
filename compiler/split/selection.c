#include "split/selection.h"

typedef struct {
    Arena *arena;
    const Op *cut;
    int axis;
    const Value *index;
    Cursor cursor;
} Selector;

// Such a value means something else in a piece.
static bool is_local(const Selector *s, const Value *value) {
    return value == s->index || value->op == s->cursor.filter;
}

static bool gives_row_numbers(const Op *filter, const Value *array) {
    const Region *body = filter->regions[0];
    return body->yields.items[values_find(filter->results, array)] == body->parameters.items[0];
}

static bool misuses(const Op *op, void *context) {
    Selector *s = context;
    if (op->opcode == OP_INDEX && op_operand(op, 0)->op == s->cursor.filter && op_operand(op, 1) == s->index) {
        if (gives_row_numbers(s->cursor.filter, op_operand(op, 0))) LIST_PUSH(s->arena, s->cursor.rows, op_result(op));
        return false;
    }
    for (int i = 0; i < op->operands.count; i++)
        if (is_local(s, op_operand(op, i)) && !(op == s->cut && i == s->axis)) return true;
    for (int i = 0; i < op->region_count; i++)
        LIST_EACH (value, op->regions[i]->yields)
            if (is_local(s, value)) return true;
    return false;
}

Cursor selection_find(Arena *arena, const Op *op, const Op *cut, int axis) {
    const Op *filter = value_op(op_operand(cut, axis), OP_FILTER);
    if (!filter || cut->opcode == OP_SCAN || (cut->opcode == OP_MAP && axis > 0)) return (Cursor){0};
    Selector s = {arena, cut, axis, cut->regions[0]->parameters.items[axis], {.filter = filter}};
    return op_any(op, misuses, &s) ? (Cursor){0} : s.cursor;
}
