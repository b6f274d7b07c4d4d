// From the words of `FILE:COLUMN,…` to the columns that they mean.
#include "formats/table/table.h"
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

// ---- Names ----

// A year heads a column more often than it counts one.
bool table_is_name(const Table *table, Cell word) {
    if (strspn(word.text, "0123456789") < word.length) return true;
    long long number = strtoll(word.text, NULL, 10);
    return number >= 1000 && number > table->cell_count;
}

static bool is_ascii(Cell cell) {
    for (size_t i = 0; i < cell.length; i++)
        if (cell.text[i] & 0x80) return false;
    return true;
}

// Runs a test of text with UTF-8 as the thread's encoding.
static bool holds_in_utf8(bool (*test)(Cell, Cell), Cell a, Cell b) {
    locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    if (!unicode) return false;
    locale_t before = uselocale(unicode);
    bool holds = test(a, b);
    uselocale(before);
    freelocale(unicode);
    return holds;
}

static bool are_alike_but_for_case(Cell a, Cell b) {
    enum { LONGEST = 256 };
    wchar_t left[LONGEST], right[LONGEST];
    return mbstowcs(left, a.text, LONGEST) < LONGEST && mbstowcs(right, b.text, LONGEST) < LONGEST &&
           wcscasecmp(left, right) == 0;
}

static bool is_only_first_text(Cell a, Cell b) {
    return mbstowcs(NULL, a.text, 0) != (size_t)-1 && mbstowcs(NULL, b.text, 0) == (size_t)-1;
}

bool table_names_match(Cell a, Cell b) {
    if (cell_is_one_of(b, (const char *[]){a.text, NULL})) return true;
    return !is_ascii(a) && !is_ascii(b) && holds_in_utf8(are_alike_but_for_case, a, b);
}

static bool go_to_header(Table *table) {
    if (!table->header.text) return false;
    rows_seek(&table->rows, table->header);
    return rows_next(&table->rows);
}

// The rows must be at the header.
static Cell heading_of(const Table *table, int column) {
    return column < table->first_named ? (Cell){"", 0} : rows_cell(&table->rows, column - table->first_named);
}

ColumnName table_column_name(Table *table, int column) {
    ColumnName name;
    Cell heading = go_to_header(table) ? heading_of(table, column) : (Cell){0};
    snprintf(name.text, sizeof name.text, heading.length > 0 ? "column %d (`%s`)" : "column %d", column + 1,
             cell_excerpt(heading).text);
    return name;
}

// ---- Choosing ----

static bool refuse_name(Table *table, Cell word) {
    for (int column = table->first_named; column < table->column_count && !is_ascii(word); column++)
        if (holds_in_utf8(is_only_first_text, word, heading_of(table, column)))
            return failure_set(table->failure,
                               "`%s` cannot be found, since the header of column %d is not UTF-8; save the table as "
                               "UTF-8, or choose by number",
                               cell_excerpt(word).text, column + 1);
    failure_set(table->failure, "it has no column `%s`; its header has", cell_excerpt(word).text);
    for (int column = table->first_named; column < table->column_count; column++)
        failure_append(table->failure, "%s `%s`", column > table->first_named ? "," : "",
                       cell_excerpt(heading_of(table, column)).text);
    return false;
}

// The very spelling comes before one in another letter case.
static bool find_named(Table *table, Cell word, int *found) {
    if (!go_to_header(table))
        return failure_set(table->failure, "it has no header, and so no column `%s`; choose by number, from 1 to %d",
                           cell_excerpt(word).text, table->column_count);
    int best = 0, rival = -1;
    for (int column = 0; column < table->column_count; column++) {
        Cell name = heading_of(table, column);
        int likeness = table_names_match(word, name) + (strcmp(word.text, name.text) == 0);
        if (likeness == best) rival = column;
        if (likeness <= best) continue;
        best = likeness;
        *found = column;
        rival = -1;
    }
    if (best == 0) return refuse_name(table, word);
    return rival < 0 || failure_set(table->failure, "columns %d and %d are both named `%s`; choose one by its number",
                                    *found + 1, rival + 1, cell_excerpt(word).text);
}

static bool find_numbered(Table *table, Cell word, int *found) {
    long long number = strtoll(word.text, NULL, 10);
    *found = (int)number - 1;
    return (number >= 1 && number <= table->column_count) ||
           failure_set(table->failure, "it has no column %s; its columns are numbered from 1 to %d", word.text,
                       table->column_count);
}

// pandas and R write the labels of rows as a first column without a name.
static void choose_all(Table *table) {
    const Rows *rows = &table->rows;
    bool has_labels = table->column_count > 1 && go_to_header(table) && rows_cell(rows, 0).length == 0 &&
                      rows_width(rows) == table->column_count;
    if (has_labels)
        failure_warn(table->failure, "column 1 has no name, so it is taken as the rows' labels, and left out; "
                                     "FILE:1,2,... reads it");
    for (int column = has_labels; column < table->column_count; column++)
        table->columns[table->chosen_count++] = column;
}

bool table_choose_columns(Table *table) {
    size_t bytes = (table->asked_count ? table->asked_count : table->column_count) * sizeof *table->columns;
    table->columns = malloc(bytes);
    if (!table->columns) return failure_out_of_memory(table->failure, bytes);
    if (table->asked_count == 0) choose_all(table);
    for (const Cell *word = table->asked; word < table->asked + table->asked_count; word++) {
        int *column = &table->columns[table->chosen_count++];
        if (!(table_is_name(table, *word) ? find_named : find_numbered)(table, *word, column)) return false;
    }
    return true;
}
