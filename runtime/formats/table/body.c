// The numbers of the chosen columns, in one pass. Most cells are plain decimals, and take a short cut.
#include "formats/table/decimal.h"
#include "formats/table/table.h"
#include <inttypes.h>
#include <math.h>
#include <string.h>

// A cell that a message may have to name.
typedef struct {
    int64_t line; // 0 if there is none
    int column;
    Excerpt excerpt;
} Witness;

typedef struct {
    Table *table;
    gpk_type type;
    char mark;          // the decimal mark, or 0 until a cell shows it
    Witness mark_shown; // that cell
    int64_t missing_count;
    Witness first_missing;
} Body;

static Witness witness(const Rows *rows, int column) {
    return (Witness){rows->start.line, column, cell_excerpt(rows_cell(rows, column))};
}

// For messages: "`1,5` on line 3, column 2 (`price`)". This moves the rows.
typedef struct {
    char text[200];
} Whereabouts;

static Whereabouts locate(Table *table, Witness cell) {
    Whereabouts where;
    int length =
        snprintf(where.text, sizeof where.text, *cell.excerpt.text ? "`%s`" : "an empty cell", cell.excerpt.text);
    snprintf(where.text + length, sizeof where.text - length, " on line %" PRId64 ", %s", cell.line,
             table_column_name(table, cell.column).text);
    return where;
}

// A second reader, for a look at other rows. The caller frees it.
static Rows rows_from(const Table *table, Position position) {
    Rows rows = {table->rows.end, table->failure, table->rows.separator};
    rows_seek(&rows, position);
    return rows;
}

// ---- The decimal mark ----

static bool learn_mark(Body *body, const Rows *rows, int column) {
    CellKind kind = cell_kind(rows_cell(rows, column));
    if (kind != CELL_POINT && kind != CELL_COMMA) return false;
    body->mark = kind == CELL_POINT ? '.' : ',';
    body->mark_shown = witness(rows, column);
    return true;
}

// Looks for a cell that shows the mark: in the chosen columns, and failing that in any.
static void search_for_mark(Body *body) {
    const Table *table = body->table;
    Rows rows = rows_from(table, table->body);
    bool is_sure = false;
    while (!is_sure && rows_next_data(&rows)) {
        for (int i = 0; i < table->chosen_count && !is_sure; i++) is_sure = learn_mark(body, &rows, table->columns[i]);
        for (int column = 0; column < rows.count && !body->mark && table->asked_count > 0; column++)
            learn_mark(body, &rows, column);
    }
    rows_free(&rows);
}

// `1.234` has a decimal point unless the table shows otherwise, and between commas it is not even in doubt. `1,234` is
// too often a thousand for that.
static bool resolve_doubt(Body *body, int column) {
    Table *table = body->table;
    Witness cell = witness(&table->rows, column);
    bool has_point = strchr(cell.excerpt.text, '.');
    if (!has_point || table->rows.separator != ',') search_for_mark(body);
    if (body->mark) return true;
    if (!has_point)
        return failure_set(table->failure,
                           "%s, is ambiguous: its comma may be a decimal mark, or part thousands; give --decimal comma "
                           "or --decimal point",
                           locate(table, cell).text);
    body->mark = '.';
    body->mark_shown = cell;
    if (table->rows.separator == ';')
        failure_warn(table->failure,
                     "`%s` on line %" PRId64 " is read with a decimal point; if its point parts thousands, give "
                     "--decimal comma",
                     cell.excerpt.text, cell.line);
    return true;
}

static bool refuse_mark(Body *body, Witness cell) {
    Table *table = body->table;
    failure_set(table->failure, "%s, is not a number with a decimal %s", locate(table, cell).text,
                body->mark == '.' ? "point" : "comma");
    if (body->mark_shown.line) failure_append(table->failure, ", as %s, is", locate(table, body->mark_shown).text);
    return false;
}

// ---- Cells ----

static bool refuse_text(Body *body, Witness cell) {
    Table *table = body->table;
    failure_set(table->failure, "%s, is not a number", locate(table, cell).text);
    if (table->asked_count > 0) return false;
    if (table->column_count > 1)
        failure_append(table->failure, "; to leave out text, choose columns with FILE:COLUMN,...");
    else if (cell.line == table->body.line)
        failure_append(table->failure, "; if it is the header, choose it with FILE:COLUMN");
    return false;
}

static bool store_missing(Body *body, int column, void *element) {
    Table *table = body->table;
    if (body->missing_count++ == 0) body->first_missing = witness(&table->rows, column);
    if (type_is_float(body->type)) return number_store(body->type, NAN, element);
    return failure_set(table->failure, "%s, is a missing value, which only a float can stand for, not %s",
                       locate(table, body->first_missing).text, gpk_type_name(body->type));
}

static bool store_cell(Body *body, int column, void *element) {
    Table *table = body->table;
    const Rows *rows = &table->rows;
    Cell cell = rows_cell(rows, column);
    if (decimal_store(body->type, cell, body->mark, element)) return true;

    CellKind kind = cell_kind(cell);
    if (kind == CELL_TEXT) return refuse_text(body, witness(rows, column));
    if (kind == CELL_MISSING) return store_missing(body, column, element);
    if (!body->mark && kind == CELL_DOUBTFUL && !resolve_doubt(body, column)) return false;
    if (!body->mark) learn_mark(body, rows, column);

    Number number;
    Parsed parsed = cell_parse(cell, body->mark ? body->mark : '.', &number);
    if (parsed == PARSED_NOTHING) return refuse_mark(body, witness(rows, column));
    if ((parsed == PARSED_EXACTLY || type_is_float(body->type)) && number_store(body->type, number, element))
        return true;
    return failure_set(table->failure, "%s, cannot be held exactly by %s", locate(table, witness(rows, column)).text,
                       gpk_type_name(body->type));
}

// ---- Rows ----

// Under a table may stand its source or a legend: lines with no number, and too few cells to be rows.
static bool is_note(const Table *table, const Rows *rows) {
    return rows->count < table->column_count && cell_kind(rows_cell(rows, 0)) == CELL_TEXT && !row_has_number(rows);
}

// A spreadsheet's last row often sums up the others, and would then count twice.
static bool is_total(const Rows *rows) {
    static const char *const labels[] = {"total", "totals", "total:", "grand total", "sum", NULL};
    Cell label = rows_cell(rows, 0);
    return *label.text > '9' && cell_is_one_of(label, labels);
}

// Whether the data end before the current row. A last note without its line's end may be a row that was cut short.
static bool is_footer(const Table *table) {
    const Rows *rows = &table->rows;
    if (!is_total(rows) && !is_note(table, rows)) return false;
    Rows rest = rows_from(table, rows->next);
    bool has_notes = !is_total(rows), has_data = false;
    while (!has_data && rows_next_data(&rest)) has_notes = true, has_data = !is_note(table, &rest);
    bool is_end = !has_data && !rest.has_failed && (!has_notes || rows->end[-1] == '\n' || rows->end[-1] == '\r');
    rows_free(&rest);
    if (is_end)
        failure_warn(table->failure, "line %" PRId64 " starts with `%s`, so it is taken as %s, and left out",
                     rows->start.line, cell_excerpt(rows_cell(rows, 0)).text,
                     is_total(rows) ? "a sum of the others" : "notes under the table");
    return is_end;
}

static bool check_width(const Table *table) {
    const Rows *rows = &table->rows;
    if (rows->count >= table->column_count && rows_width(rows) <= table->column_count) return true;
    return failure_set(table->failure,
                       "line %" PRId64 ", which starts with `%s`, has %d cell%s, but the table has %d column%s",
                       rows->start.line, cell_excerpt(rows_cell(rows, 0)).text, rows->count,
                       rows->count == 1 ? "" : "s", table->column_count, table->column_count == 1 ? "" : "s");
}

static bool read_rows(Body *body, Buffer *elements, int64_t *row_count) {
    Table *table = body->table;
    size_t size = gpk_type_size(body->type);
    rows_seek(&table->rows, table->body);
    for (; rows_next_data(&table->rows) && !is_footer(table); ++*row_count) {
        if (!check_width(table)) return false;
        char *row = buffer_extend(elements, table->chosen_count * size, table->failure);
        if (!row) return false;
        for (int i = 0; i < table->chosen_count; i++)
            if (!store_cell(body, table->columns[i], row + i * size)) return false;
    }
    return !table->rows.has_failed;
}

// One row or one column serves for rank 1, and one cell for a scalar.
static bool fit_rank(const Table *table, Array *array) {
    int64_t rows = array->shape[0], columns = array->shape[1];
    int rank = table->input->wanted.rank;
    // Text that has no numbers is an empty table only to one who knows its header.
    if (rows == 0 && !(table->asked_count > 0 && table->header.text))
        return failure_set(table->failure, "it has no rows of numbers");
    if (rank == 2) return true;
    if (rank == 1 ? rows == 1 || columns == 1 : rows == 1 && columns == 1) {
        array->rank = rank;
        array->shape[0] = rows * columns;
        return true;
    }
    failure_set(table->failure, "it has %" PRId64 " row%s and %" PRId64 " column%s, but the parameter has rank %d",
                rows, rows == 1 ? "" : "s", columns, columns == 1 ? "" : "s", rank);
    if (rank == 1) failure_append(table->failure, "; choose one column with FILE:COLUMN");
    if (rank == 1 && table->column_count == 2 && table->rows.separator == ',' && !table->header.text)
        failure_append(table->failure, ", or give --decimal comma if each line is one number");
    return false;
}

bool table_read_body(Table *table, Array *array) {
    Body body = {table, table->input->wanted.type, table->input->conventions->decimal_mark};
    Buffer elements = {0};
    *array = (Array){body.type, 2, {0, table->chosen_count}};
    bool ok = read_rows(&body, &elements, &array->shape[0]);
    array->elements = elements.bytes;
    if (ok && body.missing_count > 0)
        failure_warn(table->failure, "%" PRId64 " missing value%s read as NaN, first %s", body.missing_count,
                     body.missing_count == 1 ? " is" : "s are", locate(table, body.first_missing).text);
    return ok && fit_rank(table, array);
}
