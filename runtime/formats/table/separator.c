// The extension says little about what parts a table's cells, so each separator is tried on the sample. The right one
// gives the most rows that have numbers and agree in their count of cells.
#include "formats/table/table.h"
#include <inttypes.h>
#include <string.h>

// Of two that do equally well, the earlier is taken: `1,5;2,5` has two cells, not three.
static const char separators[] = {'\t', ';', ',', '|', SEPARATOR_BLANKS, SEPARATOR_GAPS};

typedef struct {
    int count; // of cells
    bool has_number, has_text;
} Shape;

typedef struct {
    char separator;
    int cell_count;
    int rows;        // that have numbers and that count of cells
    bool has_header; // a row with that count and no numbers comes before them
    bool has_text;   // among those rows
} Trial;

static Shape shape_of(const Rows *rows) {
    enum { ENOUGH_CELLS = 4096 };
    Shape shape = {rows->count};
    for (int column = 0; column < rows->count && column < ENOUGH_CELLS; column++) {
        CellKind kind = cell_kind(rows_cell(rows, column));
        shape.has_number |= kind_is_number(kind);
        shape.has_text |= kind == CELL_TEXT;
    }
    return shape;
}

static Trial tally(char separator, const Shape *shapes, int row_count, int cell_count) {
    Trial trial = {separator, cell_count};
    for (const Shape *shape = shapes; shape < shapes + row_count; shape++) {
        if (shape->count != cell_count) continue;
        trial.has_header |= trial.rows == 0 && !shape->has_number;
        trial.has_text |= shape->has_number && shape->has_text;
        trial.rows += shape->has_number;
    }
    return trial;
}

static int merit(Trial trial) { return trial.rows > 0 ? 2 * (trial.rows + trial.has_header) + !trial.has_text : 0; }

// A table without any number may still be a header over missing values, and then has the most cells that it can.
static bool is_better(Trial a, Trial b) {
    return merit(a) > merit(b) || (merit(b) == 0 && a.cell_count > b.cell_count && a.separator != SEPARATOR_BLANKS);
}

static Trial try_separator(Table *table, char separator) {
    Shape shapes[MOST_SAMPLE_ROWS];
    int count = 0;
    table->rows.separator = separator;
    for (table_sample_start(table); count < MOST_SAMPLE_ROWS && table_sample_next(table);)
        if (!table->rows.is_comment) shapes[count++] = shape_of(&table->rows);
    Trial best = {separator};
    for (int i = 0; i < count; i++) {
        Trial trial = tally(separator, shapes, count, shapes[i].count);
        if (is_better(trial, best)) best = trial;
    }
    return best;
}

static bool sample_has(const Table *table, char letter) {
    return memchr(table->top.text, letter, table->sample_end - table->top.text) != NULL;
}

static bool could_part(const Table *table, char separator) {
    bool is_blank = separator == SEPARATOR_BLANKS || separator == SEPARATOR_GAPS;
    return is_blank ? sample_has(table, ' ') || sample_has(table, '\t') : sample_has(table, separator);
}

// Lines such as `1,5` are two cells, or one with a decimal comma. They are one if --decimal says so, or if they have a
// header of one cell and one column is wanted.
static void settle_commas(Table *table) {
    Rows *rows = &table->rows;
    int64_t heading = 0;
    bool is_one_column = true, has_numbers = false, has_commas = false;
    rows->separator = ';'; // as usual beside decimal commas
    for (table_sample_start(table); table_sample_next(table) && is_one_column;) {
        Cell line = rows_cell(rows, 0);
        if (rows->is_comment) continue;
        if (kind_is_number(cell_kind(line))) {
            has_numbers = true;
            has_commas |= strchr(line.text, ',') != NULL;
            is_one_column = !strchr(line.text, '.') || table->input->conventions->decimal_mark == ',';
        } else if (!has_numbers) {
            heading = strchr(line.text, ',') ? 0 : rows->start.line;
        } else {
            is_one_column = !strchr(line.text, ',');
        }
    }
    is_one_column &= has_numbers && has_commas;
    char mark = table->input->conventions->decimal_mark;
    bool wants_one = table->asked_count ? table->asked_count == 1 && table_is_name(table, *table->asked)
                                        : table->input->wanted.rank < 2;
    if (is_one_column && (mark == ',' || (!mark && heading && wants_one))) {
        table->cell_count = table->column_count = 1;
        return;
    }
    rows->separator = ',';
    if (is_one_column && !mark && heading && table->cell_count == 2)
        failure_warn(table->failure,
                     "line %" PRId64 " is taken as a title over two columns; for one column with decimal commas, give "
                     "--decimal comma",
                     heading);
}

void table_find_separator(Table *table) {
    // With a wrong separator, a quote may seem open to the end of the file.
    const char *end = table->rows.end;
    table->rows.end = table->sample_end;
    Trial best = {',', 1};
    for (const char *separator = separators; separator < separators + sizeof separators; separator++) {
        // Commas are always tried, and stand for a table of one column.
        if (*separator != ',' && !could_part(table, *separator)) continue;
        Trial trial = try_separator(table, *separator);
        if ((trial.cell_count > 1 || *separator == ',') && is_better(trial, best)) best = trial;
    }
    table->rows.separator = best.separator;
    table->cell_count = table->column_count = best.cell_count;
    if (best.separator == ',' && best.cell_count <= 2 && best.rows > 0 && !best.has_text && sample_has(table, ','))
        settle_commas(table);
    table->rows.end = end;
}
