// Above a table's data may stand a title, details of its export, the header, and a row of units. Such a *heading* is
// known by its text in a column that otherwise holds numbers. A row that could be data is never passed over in silence.
#include "formats/table/table.h"
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Table *table;
    int *votes; // for each column: its numbers less its texts. It is numeric if that is positive
    int numeric_count;
} Survey;

// The current row's cells in the numeric columns.
typedef struct {
    int numbers, texts;
} Census;

static bool fits(const Table *table) {
    return table->rows.count >= table->column_count && rows_width(&table->rows) <= table->cell_count;
}

static int filled_cells(const Rows *rows) {
    int count = 0;
    for (int column = 0; column < rows->count; column++) count += rows_cell(rows, column).length > 0;
    return count;
}

// ---- The columns ----

static void survey_columns(Survey *survey) {
    Table *table = survey->table;
    Rows *rows = &table->rows;
    int width = 0;
    for (table_sample_start(table); table_sample_next(table);) {
        if (rows->is_comment || rows->count != table->cell_count || (width == 0 && !row_has_number(rows))) continue;
        if (rows_width(rows) > width) width = rows_width(rows);
        for (int column = 0; column < rows->count; column++) {
            CellKind kind = cell_kind(rows_cell(rows, column));
            // A number counts a little more, so that one bad cell does not hide a column of two.
            survey->votes[column] += kind_is_number(kind) ? 3 : kind == CELL_TEXT ? -2 : 0;
        }
    }
    for (int column = 0; column < table->cell_count; column++) survey->numeric_count += survey->votes[column] > 0;
    table->column_count = width > 0 ? width : 1;
}

static Census take_census(const Survey *survey) {
    Census census = {0};
    for (int column = 0; column < survey->table->cell_count; column++) {
        if (survey->votes[column] <= 0 && survey->numeric_count > 0) continue;
        CellKind kind = cell_kind(rows_cell(&survey->table->rows, column));
        census.numbers += kind_is_number(kind);
        census.texts += kind == CELL_TEXT;
    }
    return census;
}

// ---- The header ----

// pandas names columns that have no names 0, 1, 2 and so on.
static bool counts_up(const Rows *rows, int first) {
    for (int column = first; column < rows->count; column++) {
        char name[16];
        snprintf(name, sizeof name, "%d", column - first);
        if (strcmp(rows_cell(rows, column).text, name) != 0) return false;
    }
    return rows->count > first;
}

static bool is_numbered_header(const Rows *rows) { return rows_cell(rows, 0).length == 0 && counts_up(rows, 1); }

// The header is the heading that fills the most columns: the first of them, unless an empty line follows it. Returns
// where the last heading ends.
static Position find_by_shape(Survey *survey) {
    Table *table = survey->table;
    Rows *rows = &table->rows;
    Position end = table->top;
    int best = 0;
    for (table_sample_start(table); table_sample_next(table);) {
        if (rows->is_comment) continue;
        Census census = take_census(survey);
        bool is_numbered = best == 0 && is_numbered_header(rows), is_full = best >= table->column_count && best > 0;
        if (!is_numbered && census.numbers > 0) {
            if (is_full || (fits(table) && 2 * census.numbers > survey->numeric_count)) break;
            continue;
        }
        if (!is_numbered && census.texts == 0 && (is_full || fits(table) || row_has_number(rows))) continue;
        int filled = fits(table) ? filled_cells(rows) + (rows_cell(rows, 0).length == 0) : 1;
        if (filled > best || (filled == best && (rows->start.line > end.line || filled < table->column_count))) {
            best = filled;
            table->header = rows->start;
            table->body = rows->next;
        }
        end = rows->next;
    }
    return end;
}

static int count_names_found(const Table *table) {
    int found = 0;
    for (const Cell *word = table->asked; word < table->asked + table->asked_count; word++) {
        bool is_found = false;
        for (int column = 0; column < table->rows.count && !is_found && table_is_name(table, *word); column++)
            is_found = table_names_match(*word, rows_cell(&table->rows, column));
        found += is_found;
    }
    return found;
}

// Names that are asked for settle it: the header is the first row that has the most of them, if possible one that fits.
// It may even be a comment, as numpy.savetxt writes it, or follow numbers, but not many rows of them.
static void find_by_names(Survey *survey) {
    enum { MOST_DETAILS = 30 };
    Table *table = survey->table;
    Rows *rows = &table->rows;
    int best = 0, numeric_rows = 0;
    for (table_sample_start(table); numeric_rows < MOST_DETAILS && table_sample_next(table);) {
        Census census = take_census(survey);
        bool is_data = census.numbers > 0 && census.texts == 0 && fits(table) && !rows->is_comment;
        int found = is_data && numeric_rows > 0 ? 0 : count_names_found(table);
        int merit = found > 0 ? 4 * found + 2 * fits(table) + !rows->is_comment : 0;
        numeric_rows += is_data;
        if (merit <= best || (rows->is_comment && numeric_rows > 0)) continue;
        best = merit;
        table->header = rows->start;
        table->body = rows->next;
    }
}

// Headings under the header, such as units, are left out. With a single column of numbers they might as well be bad
// cells, so there they stay.
static void skip_subheadings(const Survey *survey, Position end) {
    Table *table = survey->table;
    if (end.text <= table->body.text || survey->numeric_count < 2) return;
    rows_seek(&table->rows, table->body);
    while (rows_next_data(&table->rows) && table->rows.start.text < end.text)
        failure_warn(table->failure, "line %" PRId64 " is taken as part of the header, and left out",
                     table->rows.start.line);
    table->body = end;
}

// R's write.table and pandas' to_string give the column of the rows' labels no cell in the header. Between commas, a
// decimal comma is the likelier cause.
static bool may_lack_labels(const Table *table) {
    return table->rows.count == table->column_count - 1 && table->rows.separator != ',';
}

static void take_as_title(Table *table) {
    Rows *rows = &table->rows;
    bool is_doubtful = may_lack_labels(table) && rows_next_data(rows) &&
                       cell_is_one_of(rows_cell(rows, 0), (const char *[]){"0", "1", NULL}) && rows_next_data(rows) &&
                       cell_is_one_of(rows_cell(rows, 0), (const char *[]){"1", "2", NULL});
    if (is_doubtful)
        failure_warn(table->failure,
                     "line %" PRId64
                     " is taken as a title, and column 1 as data; if that only numbers the rows, choose "
                     "the others with FILE:COLUMN,...",
                     table->header.line);
    table->header = (Position){0};
}

// A header that does not fit the data is a title if it could be one, and otherwise a sign of a misreading.
static bool check_header(Table *table) {
    Rows *rows = &table->rows;
    rows_seek(rows, table->header);
    rows_next(rows);
    int width = rows_width(rows);
    if (width > table->column_count && width <= table->cell_count) table->column_count = width;
    if (fits(table)) return true;
    if (count_names_found(table) == 0 && (width == 1 || rows->separator == SEPARATOR_BLANKS)) {
        take_as_title(table);
        return true;
    }
    if (count_names_found(table) > 0 && may_lack_labels(table)) {
        table->first_named = 1;
        failure_warn(table->failure,
                     "the header on line %" PRId64 " lacks a cell, so column 1 is taken as the rows' labels",
                     table->header.line);
        return true;
    }
    failure_set(table->failure, "the header on line %" PRId64 " has %d cell%s, but the rows under it have %d",
                table->header.line, width, width == 1 ? "" : "s", table->column_count);
    if (rows->separator == ',' && width < table->column_count)
        failure_append(table->failure, "; numbers with commas need quotes, or semicolons between them");
    return false;
}

// Such a row is data as far as anyone can tell, but more often it is a header from pandas.
static void doubt_first_row(Table *table) {
    Rows *rows = &table->rows;
    rows_seek(rows, table->body);
    if (!rows_next_data(rows) || !counts_up(rows, 0)) return;
    int64_t line = rows->start.line;
    if (rows_next_data(rows) && strchr(rows_cell(rows, 0).text, '.'))
        failure_warn(table->failure,
                     "line %" PRId64 " counts up from 0, and is taken as data; if it is a header, put # before it",
                     line);
}

// `#DIV/0!`, `5%` and `about 3` are, and `CO2` is not.
static bool is_like_number(Cell cell) {
    static const char full_width[] = "\xef\xbc"; // how the digits of East Asian text start
    size_t digit = strcspn(cell.text, "0123456789");
    if (*cell.text == '#' || strncmp(cell.text, full_width, strlen(full_width)) == 0) return cell.length > 1;
    return digit < cell.length &&
           (digit == 0 || (!isalpha((unsigned char)cell.text[digit - 1]) && cell.text[digit - 1] != '_'));
}

// Over a single column of numbers, nothing but its spelling tells a header from a bad first cell.
static void doubt_header(const Survey *survey) {
    Table *table = survey->table;
    Rows *rows = &table->rows;
    rows_seek(rows, table->header);
    if (survey->numeric_count != 1 || !rows_next(rows) || !fits(table) || count_names_found(table) > 0) return;
    for (int column = 0; column < table->column_count; column++)
        if (survey->votes[column] > 0 && is_like_number(rows_cell(rows, column)))
            failure_warn(table->failure, "`%s` on line %" PRId64 " is not a number, so it is taken as the header",
                         cell_excerpt(rows_cell(rows, column)).text, table->header.line);
}

bool table_find_header(Table *table) {
    Survey survey = {table, calloc(table->cell_count, sizeof(int))};
    if (!survey.votes) return failure_out_of_memory(table->failure, table->cell_count * sizeof(int));
    survey_columns(&survey);
    table->body = table->top;
    Position end = find_by_shape(&survey);
    find_by_names(&survey);
    skip_subheadings(&survey, end);
    if (table->header.text) doubt_header(&survey);
    free(survey.votes);
    if (table->header.text) return check_header(table);
    doubt_first_row(table);
    return true;
}
