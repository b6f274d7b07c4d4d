// Reading a table takes four steps, each in its own file. The first three look only at a sample of rows from its top.
//
//   separator.c   what parts the cells, and how many a row has
//   header.c      which row names the columns, and where the data start
//   columns.c     which columns are asked for
//   body.c        their numbers
#pragma once
#include "formats/format.h"
#include "formats/table/cell.h"

enum { MOST_SAMPLE_ROWS = 200 }; // not counting comments

typedef struct {
    const Input *input;
    Failure *failure;
    Rows rows;
    Position top;
    const char *sample_end;
    Cell *asked; // the words of `FILE:COLUMN,…`
    int asked_count;

    int cell_count;   // of most rows of data, which may end with empty cells
    int column_count; // without those

    Position header; // its text is NULL if there is none
    int first_named; // the column under its first cell: 0, or 1 after the rows' labels
    Position body;

    int *columns; // those to read, from 0
    int chosen_count;
} Table;

void table_find_separator(Table *table);
bool table_find_header(Table *table);
bool table_choose_columns(Table *table);
bool table_read_body(Table *table, Array *array);

// Starts over at the top. `table_sample_next` then goes through the sample, comments included.
void table_sample_start(Table *table);
bool table_sample_next(Table *table);

// Whether a word of `FILE:COLUMN,…` is a name rather than a number.
bool table_is_name(const Table *table, Cell word);
// In any letter case.
bool table_names_match(Cell a, Cell b);

// For messages: "column 2 (`price`)". This moves the rows to the header.
typedef struct {
    char text[80];
} ColumnName;
ColumnName table_column_name(Table *table, int column);

bool table_read(const Input *input, Array *array, Failure *failure);
