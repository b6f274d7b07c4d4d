#include "schedule/explain/phrases.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST_SIZE = 3 };

const char *phrase_text(const Phraser *phraser, const char *text) {
    char *copy = arena_text(phraser->arena, text, strlen(text));
    for (char *at = copy; *at; at++)
        if ((unsigned char)*at < ' ' || *at == '\x7f') *at = ' ';
    return copy;
}

const char *phrase_message(const Phraser *phraser, const char *message) {
    char *text = arena_allocate(phraser->arena, strlen(message) + 1), *end = text;
    for (const char *at = message; *at; at += at[0] == '{' && at[1] ? 2 : 1)
        *end++ = (char)(at[0] == '{' && at[1] == '}' ? '_' : *at);
    return phrase_text(phraser, text);
}

// ---- Places ----

const char *phrase_place(const Phraser *phraser, const Position *position) {
    Span span = position_for_user(position)->span;
    const char *place = arena_format(phraser->arena, "%d:%d", span_line(span), span_column(span));
    if (span.source == phraser->home) return place;
    return arena_format(phraser->arena, "%s:%s", phrase_text(phraser, span.source->path), place);
}

const char *phrase_origin(const Phraser *phraser, const Position *position) {
    const char *place = phrase_place(phraser, position), *called = NULL;
    for (const Position *user = position_for_user(position); position != user; position = position->call)
        called = position->function;
    return called ? arena_format(phraser->arena, "of `%s` at %s", called, place)
                  : arena_format(phraser->arena, "at %s", place);
}

typedef struct {
    const Phraser *phraser;
    LIST(int) numbers;
} LineSet;

// Code from another file counts for the line that calls it.
static bool add_line_of(const Op *op, void *context) {
    LineSet *set = context;
    const Position *position = op->position;
    while (position->call && position->span.source != set->phraser->home) position = position->call;
    LIST_PUSH(set->phraser->arena, set->numbers, span_line(position->span));
    return false;
}

static int compare_numbers(const void *x, const void *y) { return *(const int *)x - *(const int *)y; }

const char *phrase_lines(const Phraser *phraser, const Op *op) {
    LineSet set = {phraser};
    op_any(op, add_line_of, &set);
    int *numbers = set.numbers.items, count = set.numbers.count;
    qsort(numbers, (size_t)count, sizeof *numbers, compare_numbers);
    const char *text = numbers[0] == numbers[count - 1] ? "line" : "lines";
    for (int first = 0, last = 0; first < count; first = ++last) {
        while (last + 1 < count && numbers[last + 1] <= numbers[last] + 1) last++;
        text = arena_format(phraser->arena, "%s%s %d", text, first ? "," : "", numbers[first]);
        if (numbers[last] > numbers[first]) text = arena_format(phraser->arena, "%s-%d", text, numbers[last]);
    }
    return text;
}

// ---- Sizes ----

static const char *size_within(const Phraser *phraser, const Value *size, int depth, bool is_factor);

static const char *arithmetic_within(const Phraser *phraser, const Op *op, int depth, bool is_factor) {
    bool is_product = op->opcode == OP_MULTIPLY, subtracts = op->opcode == OP_SUBTRACT;
    const char *x = size_within(phraser, op_operand(op, 0), depth - 1, is_product),
               *y = size_within(phraser, op_operand(op, 1), depth - 1, is_product || subtracts);
    if (!x || !y) return NULL;
    if (is_product) return arena_format(phraser->arena, "%s * %s", x, y);
    bool is_negative = y[0] == '-' && !subtracts;
    return arena_format(phraser->arena, is_factor ? "(%s %c %s)" : "%s %c %s", x, subtracts || is_negative ? '-' : '+',
                        y + is_negative);
}

// That a size is never below 0 goes without saying.
static const char *size_within(const Phraser *phraser, const Value *size, int depth, bool is_factor) {
    int64_t constant;
    if (value_as_integer(size, &constant)) return arena_format(phraser->arena, "%" PRId64, constant);
    const Op *op = size->op;
    if (size->name || !op || depth == 0) return size->name;
    if (op->opcode == OP_SIZE_ARGUMENT)
        return size->note && is_factor ? arena_format(phraser->arena, "(%s)", size->note) : size->note;
    if (op->opcode == OP_CONVERT || (op->opcode == OP_MAX && value_equals(op_operand(op, 1), 0)))
        return size_within(phraser, op_operand(op, 0), depth, is_factor);
    bool is_arithmetic = op->opcode == OP_ADD || op->opcode == OP_SUBTRACT || op->opcode == OP_MULTIPLY;
    return is_arithmetic ? arithmetic_within(phraser, op, depth, is_factor) : NULL;
}

const char *phrase_size(const Phraser *phraser, const Value *size) {
    return size_within(phraser, size, DEEPEST_SIZE, false);
}

const char *phrase_type(const Phraser *phraser, Scalar scalar, Values sizes) {
    const char *text = "";
    LIST_EACH (size, sizes) {
        const char *own = phrase_size(phraser, size);
        text = arena_format(phraser->arena, "%s%s%s", text, *text ? ", " : "", own ? own : "_");
    }
    return arena_format(phraser->arena, "[%s]%s", text, scalar_name(scalar));
}
