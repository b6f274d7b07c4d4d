#include "formats/table/rows.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_CELLS = 1 << 30 };

static bool is_blank(char letter) { return letter == ' ' || letter == '\t'; }

// ---- Cells ----

// Copies text to the end of the row's, with room for a NUL after it. NULL after a failure.
static char *keep(Rows *rows, const char *text, size_t length) {
    char *copy = buffer_extend(&rows->text, length + 1, rows->failure);
    rows->has_failed |= !copy;
    return copy ? memcpy(copy, text, length) : NULL;
}

// Takes a part of what is kept.
static inline void add_cell(Rows *rows, char *start, char *end) {
    while (start < end && is_blank(end[-1])) end--;
    while (start < end && is_blank(*start)) start++;
    *end = '\0';
    Span *span = rows->count < MOST_CELLS ? buffer_extend(&rows->spans, sizeof *span, rows->failure) : NULL;
    if (!span) {
        if (rows->count == MOST_CELLS) failure_set(rows->failure, "a row has more than %d cells", MOST_CELLS);
        rows->has_failed = true;
        return;
    }
    *span = (Span){start - rows->text.bytes, end - start};
    rows->has_content |= start < end;
    rows->count++;
}

static const char *find(const char *start, const char *end, char letter) {
    const char *found = memchr(start, letter, end - start);
    return found ? found : end;
}

// Most lines need no parser, which would take as long as all the rest of the reading. Returns false for one that does:
// it has a quote that is not the first or last character of a cell with content.
static bool split_line(Rows *rows, Cell line) {
    char *copy = keep(rows, line.text, line.length);
    // Searching the copy would wait for the stores to it.
    const char *start = line.text, *end = start + line.length;
    const char *quote = rows->separator == SEPARATOR_NONE ? end : find(start, end, '"');
    for (const char *next; start <= end && !rows->has_failed; start = next + 1) {
        const char *last = next = find(start, end, rows->separator);
        if (quote < next) {
            last = find(quote + 1, end, '"');
            next = last + 1;
            if (quote != start || last == start + 1 || last == end || (next < end && *next != rows->separator))
                return false;
            start++;
            quote = find(next, end, '"');
        }
        add_cell(rows, copy + (start - line.text), copy + (last - line.text));
    }
    return rows->is_complete = true;
}

static void clear_row(Rows *rows) {
    rows->count = 0;
    rows->text.size = rows->spans.size = 0;
    rows->is_complete = rows->has_content = false;
}

// ---- What libcsv calls ----

static void end_cell(void *text, size_t length, void *rows) {
    char *copy = keep(rows, length > 0 ? text : "", length);
    if (copy) add_cell(rows, copy, copy + length);
}

// A lone `""` is how a row of one missing value is written.
static void end_row(int letter, void *context) {
    (void)letter;
    Rows *rows = context;
    rows->is_complete = true;
    rows->has_content |= rows->count == 1;
}

// ---- Lines ----

// Takes LF, CRLF and CR, and returns the line without them. The next LF is remembered, or a file that has only CRs
// would be searched to its end for each line.
static Cell take_line(Rows *rows) {
    const char *start = rows->next.text;
    if (!rows->newline || rows->newline < start) rows->newline = find(start, rows->end, '\n');
    const char *end = find(start, rows->newline, '\r');
    const char *last = end + 1 == rows->newline ? rows->newline : end;
    rows->next = (Position){last < rows->end ? last + 1 : rows->end, rows->next.line + 1};
    return (Cell){start, end - start};
}

static Cell without_indent(Cell line) {
    while (line.length > 0 && is_blank(*line.text)) line.text++, line.length--;
    return line;
}

// A spreadsheet's errors start with the same mark as comments do, and belong to rows of data.
static bool is_comment(Cell line) {
    static const char *const errors[] = {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"};
    if (line.length == 0 || *line.text != '#') return false;
    for (size_t i = 0; i < sizeof errors / sizeof *errors; i++) {
        size_t length = strlen(errors[i]);
        if (line.length >= length && memcmp(line.text, errors[i], length) == 0) return false;
    }
    return true;
}

// Puts one separator for each run of blanks that parts two cells.
static Cell squeeze(Rows *rows, Cell line) {
    rows->squeezed.size = 0;
    char *start = buffer_extend(&rows->squeezed, line.length, rows->failure), *to = start;
    rows->has_failed |= !start;
    if (!start) return (Cell){"", 0};
    line = without_indent(line);
    while (line.length > 0 && is_blank(line.text[line.length - 1])) line.length--;
    // Without branches, which the lengths of numbers would defeat: each further blank replaces the one before it.
    const char replacements[] = {0, ' ', rows->separator};
    bool was_blank = false;
    for (const char *from = line.text, *end = from + line.length; from < end; from++) {
        bool blank = (*from == ' ') | (*from == '\t'), is_run = blank & was_blank;
        to -= is_run;
        *to++ = (char)(*from * !blank | replacements[blank + is_run]);
        was_blank = blank;
    }
    return (Cell){start, to - start};
}

static void parse_line(Rows *rows, Cell line, bool starts_row) {
    if (rows->separator == SEPARATOR_BLANKS || rows->separator == SEPARATOR_GAPS) line = squeeze(rows, line);
    if (starts_row && split_line(rows, line)) return;
    if (starts_row) clear_row(rows);
    if (csv_parse(&rows->parser, line.text, line.length, end_cell, end_row, rows) != line.length ||
        csv_parse(&rows->parser, "\n", 1, end_cell, end_row, rows) != 1) {
        failure_out_of_memory(rows->failure, line.length);
        rows->has_failed = true;
    }
}

// ---- Rows ----

void rows_seek(Rows *rows, Position position) {
    csv_free(&rows->parser);
    csv_init(&rows->parser, 0);
    csv_set_delim(&rows->parser, rows->separator);
    csv_set_blk_size(&rows->parser, 1 << 16);
    rows->next = position;
    rows->newline = NULL;
    rows->has_failed = false;
}

static void read_row(Rows *rows) {
    rows->start = rows->next;
    clear_row(rows);

    Cell line = take_line(rows), content = without_indent(line);
    rows->is_comment = is_comment(content);
    parse_line(rows, rows->is_comment ? (Cell){content.text + 1, content.length - 1} : line, true);
    if (rows->is_comment && !rows->is_complete) csv_fini(&rows->parser, end_cell, end_row, rows);
    // Only an open quote keeps a row going.
    while (!rows->is_complete && !rows->has_failed && rows->next.text < rows->end)
        parse_line(rows, take_line(rows), false);
    if (rows->is_complete || rows->has_failed) return;
    failure_set(rows->failure, "a quote on line %" PRId64 " is never closed", rows->start.line);
    rows->has_failed = true;
}

bool rows_next(Rows *rows) {
    while (!rows->has_failed && rows->next.text < rows->end) {
        read_row(rows);
        if (rows->has_content) return !rows->has_failed;
    }
    return false;
}

bool rows_next_data(Rows *rows) {
    while (rows_next(rows))
        if (!rows->is_comment) return true;
    return false;
}

int rows_width(const Rows *rows) {
    int width = rows->count;
    while (width > 0 && rows_cell(rows, width - 1).length == 0) width--;
    return width;
}

void rows_free(Rows *rows) {
    csv_free(&rows->parser);
    free(rows->text.bytes);
    free(rows->spans.bytes);
    free(rows->squeezed.bytes);
}
