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

// A `bool` is 0 or 1, which every reader of numbers takes.
static bool write_cell(FILE *file, const Array *array, int64_t position, Failure *failure) {
    gpk_type type = array->type == GPK_BOOL ? GPK_U8 : array->type;
    char *literal = gpk_format_literal(type, 0, NULL, array_element(array, position), false);
    if (!literal) return failure_out_of_memory(failure, BUFSIZ);
    fputs(literal, file);
    free(literal);
    return true;
}

static bool write_row(const Output *output, int64_t row, char separator, Failure *failure) {
    bool is_first = true;
    for (const Result *result = output->results; result < output->results + output->count; result++) {
        for (int64_t column = 0, columns = column_count(&result->array); column < columns; column++) {
            if (!is_first) fputc(separator, output->file);
            is_first = false;
            if (!write_cell(output->file, &result->array, row * columns + column, failure)) return false;
        }
    }
    fputc('\n', output->file);
    return true;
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
    for (int64_t row = 0; row < rows && !ferror(output->file); row++)
        if (!write_row(output, row, separator, failure)) return false;
    return true;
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
