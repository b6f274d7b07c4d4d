// Results as the columns of a table, under a header if they have names. The three extensions are read alike, and
// differ only here, in their separator.
#include "formats/table/table.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static int64_t row_count(const Array *array) { return array->rank > 0 ? array->shape[0] : 1; }
static int64_t column_count(const Array *array) { return array->rank > 1 ? array->shape[1] : 1; }

static bool table_can_write(const Output *output, Failure *failure) {
    for (const Result *result = output->results; result < output->results + output->count; result++) {
        if (result->array.rank > 2)
            return failure_set(failure, "a table has rank 2 at most, but a result has rank %d", result->array.rank);
        if ((result->array.rank == 0) != (output->results->array.rank == 0))
            return failure_set(failure, "scalars and arrays make no table together; give -o once for each result");
    }
    return true;
}

// A module may name its results anyhow. Quotes keep such a name in its cell, and an apostrophe keeps a spreadsheet from
// taking it for a formula.
static void write_name(FILE *file, const char *name, const Array *array, int64_t column) {
    bool needs_quotes = strpbrk(name, " \t\r\n,;|\"#") != NULL;
    if (needs_quotes) fputc('"', file);
    if (*name && strchr("=+-@\t\r", *name)) fputc('\'', file);
    for (; *name; name++) fprintf(file, *name == '"' ? "\"%c" : "%c", *name);
    if (array->rank == 2) fprintf(file, "_%" PRId64, column + 1);
    if (needs_quotes) fputc('"', file);
}

static void write_header(const Output *output, char separator) {
    bool is_first = true;
    for (const Result *result = output->results; result < output->results + output->count; result++) {
        for (int64_t column = 0; column < column_count(&result->array) && !ferror(output->file); column++) {
            if (!is_first) fputc(separator, output->file);
            is_first = false;
            write_name(output->file, result->name ? result->name : "", &result->array, column);
        }
    }
    fputc('\n', output->file);
}

// A result's elements as text, which comes a piece at a time, from a literal such as `[1.5, 2.0]`.
typedef struct {
    const Array *array;
    int64_t position; // of the next piece
    char *literal;
    const char *next; // NULL at its end
} Cells;

// A `bool` is 0 or 1, which every reader of numbers takes.
static bool spell_piece(Cells *cells, Failure *failure) {
    enum { PIECE = 4096 };
    const Array *array = cells->array;
    int64_t left = array_count(array) - cells->position, count = left < PIECE ? left : PIECE;
    free(cells->literal);
    cells->literal = gpk_format_literal(array->type == GPK_BOOL ? GPK_U8 : array->type, 1, &count,
                                        array_element(array, cells->position), false);
    if (!cells->literal) return failure_out_of_memory(failure, PIECE);
    cells->next = cells->literal + strlen("[");
    cells->position += count;
    return true;
}

static bool write_cell(FILE *file, Cells *cells, char ending, Failure *failure) {
    if (!cells->next && !spell_piece(cells, failure)) return false;
    // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): a failure is always false
    size_t length = strcspn(cells->next, ",]");
    fwrite(cells->next, 1, length, file);
    fputc(ending, file);
    cells->next = cells->next[length] == ',' ? cells->next + length + strlen(", ") : NULL;
    return true;
}

static bool write_row(const Output *output, Cells *cells, char separator, Failure *failure) {
    for (int i = 0; i < output->count; i++) {
        for (int64_t left = column_count(cells[i].array); left > 0; left--) {
            bool is_last = i == output->count - 1 && left == 1;
            if (!write_cell(output->file, &cells[i], is_last ? '\n' : separator, failure)) return false;
        }
    }
    return true;
}

static bool write_rows(const Output *output, int64_t rows, char separator, Failure *failure) {
    Cells *cells = calloc(output->count, sizeof *cells);
    if (!cells) return failure_out_of_memory(failure, output->count * sizeof *cells);
    for (int i = 0; i < output->count; i++) cells[i].array = &output->results[i].array;
    bool ok = true;
    for (int64_t row = 0; row < rows && ok && !ferror(output->file); row++)
        ok = write_row(output, cells, separator, failure);
    for (int i = 0; i < output->count; i++) free(cells[i].literal);
    free(cells);
    return ok;
}

static bool write_table(const Output *output, char separator, Failure *failure) {
    int64_t rows = row_count(&output->results->array);
    for (const Result *result = output->results; result < output->results + output->count; result++) {
        if (column_count(&result->array) == 0) return failure_set(failure, "a result has no columns");
        if (row_count(&result->array) != rows)
            return failure_set(failure,
                               "results of the lengths %" PRId64 " and %" PRId64
                               " make no table together; give -o once for each result",
                               rows, row_count(&result->array));
    }
    if (output->results->name) write_header(output, separator);
    return write_rows(output, rows, separator, failure);
}

static bool csv_write_table(const Output *output, Failure *failure) { return write_table(output, ',', failure); }
static bool tsv_write_table(const Output *output, Failure *failure) { return write_table(output, '\t', failure); }
static bool txt_write_table(const Output *output, Failure *failure) { return write_table(output, ' ', failure); }

const Format csv_format = {".csv",          table_read,        csv_write_table,
                           table_can_write, .has_parts = true, .takes_several = true};
const Format tsv_format = {".tsv",          table_read,        tsv_write_table,
                           table_can_write, .has_parts = true, .takes_several = true};
const Format txt_format = {".txt",          table_read,        txt_write_table,
                           table_can_write, .has_parts = true, .takes_several = true};
