// The text is walked twice: once for its shape, and once to store its numbers, whose places are then known.
#include "formats/literal.h"
#include "formats/number.h"
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define SPACE " \t\r\n"

typedef struct {
    const char *text, *next;
    Array *array; // without elements in the first walk
    bool has_rank;
    int64_t stored;
    char *word; // room for any word of the text
    Failure *failure;
} Reader;

static bool is_boolean(const char *word) { return strcasecmp(word, "true") == 0 || strcasecmp(word, "false") == 0; }

// As `2024.xlsx` does. In `1.e5` the letter starts an exponent.
static bool ends_like_a_file(const char *text) {
    const char *dot = strrchr(text, '.');
    return dot && isalpha((unsigned char)dot[1]) && isalpha((unsigned char)dot[2]);
}

bool literal_is_meant(const char *text) {
    text += strspn(text, SPACE);
    if (*text == '[' || is_boolean(text)) return true;
    text += *text == '-' || *text == '+';
    if (strcasecmp(text, "nan") == 0 || strcasecmp(text, "inf") == 0 || strcasecmp(text, "infinity") == 0) return true;
    text += *text == '.';
    return isdigit((unsigned char)*text) && !ends_like_a_file(text);
}

static bool accept(Reader *reader, char mark) {
    reader->next += strspn(reader->next, SPACE);
    if (*reader->next != mark) return false;
    reader->next++;
    return true;
}

static bool expected(Reader *reader, const char *what) {
    if (!*reader->next) return failure_set(reader->failure, "expected %s at the end of the literal", what);
    return failure_set(reader->failure, "expected %s at column %td of the literal, before `%.20s`", what,
                       reader->next - reader->text + 1, reader->next);
}

static bool store_word(Reader *reader, int length) {
    Array *array = reader->array;
    char *word = reader->word;
    *(char *)mempcpy(word, reader->next, length) = '\0';
    Number number = strcasecmp(word, "true") == 0;
    Parsed parsed = is_boolean(word) ? PARSED_EXACTLY : number_parse(word, &number);

    const char *complaint = "cannot be held exactly by";
    if (parsed == PARSED_NOTHING || is_boolean(word) != (array->type == GPK_BOOL))
        complaint =
            array->type == GPK_BOOL ? "is not `true` or `false`, the values of" : "is not a number, as needed for";
    else if (parsed == PARSED_EXACTLY || type_is_float(array->type))
        if (number_store(array->type, number, array_element(array, reader->stored))) return true;
    return failure_set(reader->failure, "the value %.*s%s %s %s", length < 100 ? length : 100, reader->next,
                       array_place(array, reader->stored).text, complaint, gpk_type_name(array->type));
}

// The first number, or the first empty row, tells how deep all of them lie.
static void settle_rank(Reader *reader, int rank) {
    if (!reader->has_rank) reader->array->rank = rank;
    reader->has_rank = true;
}

static bool read_scalar(Reader *reader, int depth) {
    int length = (int)strcspn(reader->next, SPACE "[],");
    if (length == 0) return expected(reader, "a value");
    settle_rank(reader, depth);
    if (depth != reader->array->rank) return expected(reader, "a row");
    if (reader->array->elements && !store_word(reader, length)) return false;
    reader->stored++;
    reader->next += length;
    return true;
}

static bool read_value(Reader *reader, int depth);

static bool read_row(Reader *reader, int axis) {
    const char *start = reader->next;
    int64_t length = 0;
    while (!accept(reader, ']')) {
        if (!read_value(reader, axis + 1)) return false;
        length++;
        if (!accept(reader, ',') && *reader->next != ']') return expected(reader, "`,` or `]`");
    }
    settle_rank(reader, axis + 1);
    int64_t *size = &reader->array->shape[axis];
    if (*size < 0) *size = length;
    if (*size == length) return true;
    return failure_set(reader->failure,
                       "the literal is not rectangular: the row at column %td has length %" PRId64
                       ", and those before it %" PRId64,
                       start - reader->text, length, *size);
}

static bool read_value(Reader *reader, int depth) {
    if (!accept(reader, '[')) return read_scalar(reader, depth);
    if (depth == GPK_MAX_RANK) return failure_set(reader->failure, "the literal has more than %d axes", GPK_MAX_RANK);
    if (!reader->has_rank || depth < reader->array->rank) return read_row(reader, depth);
    reader->next--;
    return expected(reader, "a single value");
}

static bool walk(Reader *reader) {
    reader->next = reader->text;
    reader->stored = 0;
    return read_value(reader, 0) && (accept(reader, '\0') || expected(reader, "nothing more"));
}

bool literal_read(const char *text, gpk_type type, Array *array, Failure *failure) {
    *array = (Array){.type = type};
    for (int axis = 0; axis < GPK_MAX_RANK; axis++) array->shape[axis] = -1;
    Array word = {GPK_U8, 1, {(int64_t)strlen(text) + 1}};
    if (!array_allocate(&word, failure)) return false;
    Reader reader = {.text = text, .array = array, .word = word.elements, .failure = failure};
    bool ok = walk(&reader) && array_allocate(array, failure) && walk(&reader);
    array_free(&word);
    return ok;
}
