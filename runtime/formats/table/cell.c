#include "formats/table/cell.h"
#include <ctype.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_NUMBER = 1100 }; // the longest `f64`, written out exactly, is shorter

bool cell_is_one_of(Cell cell, const char *const *words) {
    for (; *words; words++)
        if (cell.length == strlen(*words) && strcasecmp(cell.text, *words) == 0) return true;
    return false;
}

// ---- From a person's spelling to C's ----

typedef struct {
    const char *from;
    char *to;
} Speller;

static bool skip(Speller *speller, const char *word) {
    if (strncmp(speller->from, word, strlen(word)) != 0) return false;
    speller->from += strlen(word);
    return true;
}

static int copy_digits(Speller *speller) {
    int count = 0;
    for (; isdigit((unsigned char)*speller->from); count++) *speller->to++ = *speller->from++;
    return count;
}

static void copy_sign(Speller *speller) {
    if (skip(speller, "-") || skip(speller, "\u2212"))
        *speller->to++ = '-';
    else
        skip(speller, "+");
}

// Between thousands stands the other mark, an apostrophe, or a space that does not break.
static bool skip_grouping(Speller *speller, char mark) {
    return skip(speller, mark == '.' ? "," : ".") || skip(speller, "'") || skip(speller, "\u2019") ||
           skip(speller, "\u00a0") || skip(speller, "\u202f");
}

static bool copy_decimal(Speller *speller, char mark) {
    bool starts_with_zero = *speller->from == '0';
    int whole = copy_digits(speller), fraction = 0;
    if (whole >= 1 && whole <= 3 && !starts_with_zero)
        while (skip_grouping(speller, mark))
            if (copy_digits(speller) != 3) return false;
    if (skip(speller, (char[]){mark, '\0'})) {
        *speller->to++ = '.';
        fraction = copy_digits(speller);
        if (mark == ',' && (whole == 0 || fraction == 0)) return false; // that is a separator
    }
    if (whole + fraction == 0) return false;
    if (!skip(speller, "e") && !skip(speller, "E")) return true;
    *speller->to++ = 'e';
    copy_sign(speller);
    return copy_digits(speller) > 0;
}

// Returns false if the cell is no number with that mark.
static bool respell(Cell cell, char mark, char plain[LONGEST_NUMBER + 1]) {
    static const char *const truths[] = {"true", "false", NULL}, *const specials[] = {"nan", "inf", "infinity", NULL};
    if (cell.length > LONGEST_NUMBER) return false;
    Speller speller = {cell.text, plain};
    copy_sign(&speller);
    Cell rest = {speller.from, cell.length - (speller.from - cell.text)};
    if (cell_is_one_of(cell, truths))
        *speller.to++ = tolower((unsigned char)*cell.text) == 't' ? '1' : '0';
    else if (cell_is_one_of(rest, specials))
        speller.to = mempcpy(speller.to, rest.text, rest.length);
    else if (!copy_decimal(&speller, mark) || speller.from != cell.text + cell.length)
        return false;
    *speller.to = '\0';
    return true;
}

CellKind cell_kind(Cell cell) {
    static const char *const missing[] = {"", "NA", "N/A", "#N/A", "<NA>", "null", "None", NULL};
    char plain[LONGEST_NUMBER + 1];
    bool with_point = respell(cell, '.', plain), with_comma = respell(cell, ',', plain);
    if (with_point && with_comma) return strpbrk(cell.text, ".,") ? CELL_DOUBTFUL : CELL_PLAIN;
    if (with_point || with_comma) return with_point ? CELL_POINT : CELL_COMMA;
    return cell_is_one_of(cell, missing) ? CELL_MISSING : CELL_TEXT;
}

bool row_has_number(const Rows *rows) {
    for (int column = 0; column < rows->count; column++)
        if (kind_is_number(cell_kind(rows_cell(rows, column)))) return true;
    return false;
}

Parsed cell_parse(Cell cell, char mark, Number *number) {
    char plain[LONGEST_NUMBER + 1];
    return respell(cell, mark, plain) ? number_parse(plain, number) : PARSED_NOTHING;
}

Excerpt cell_excerpt(Cell cell) {
    enum { SHOWN = 40 };
    Excerpt excerpt = {""};
    size_t length = cell.length < SHOWN ? cell.length : SHOWN;
    while (length > 0 && length < cell.length && (cell.text[length] & 0xc0) == 0x80) length--; // inside a character
    for (size_t i = 0; i < length; i++) excerpt.text[i] = cell.text[i] ? cell.text[i] : '?';
    if (length < cell.length) memcpy(excerpt.text + length, "...", 4);
    return excerpt;
}
