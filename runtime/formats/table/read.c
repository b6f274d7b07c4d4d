// From a file to the text of a table, and through the steps that table.h lists.
#include "formats/table/table.h"
#include <iconv.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

// ---- The sample ----

enum { FEWEST_SAMPLE_ROWS = 4, SAMPLE_BYTES = 1 << 18 };

// A first line such as `sep=;` is there for Excel, which cannot find the separator by itself.
static void skip_hint(Table *table) {
    Rows *rows = &table->rows;
    rows->separator = SEPARATOR_NONE;
    rows_seek(rows, table->top);
    Cell line = rows_next(rows) ? rows_cell(rows, 0) : (Cell){"", 0};
    if (line.length <= strlen("sep=;") && strncmp(line.text, "sep=", strlen("sep=")) == 0) table->top = rows->next;
}

static void measure_sample(Table *table) {
    Rows *rows = &table->rows;
    rows->separator = SEPARATOR_NONE;
    rows_seek(rows, table->top);
    size_t bytes = 0;
    for (int count = 0; count < MOST_SAMPLE_ROWS && (count < FEWEST_SAMPLE_ROWS || bytes < SAMPLE_BYTES); count++) {
        if (!rows_next_data(rows)) break;
        bytes += rows->text.size;
    }
    table->sample_end = rows->next.text;
}

void table_sample_start(Table *table) { rows_seek(&table->rows, table->top); }

bool table_sample_next(Table *table) { return table->rows.next.text < table->sample_end && rows_next(&table->rows); }

// ---- The steps ----

// `words` is cut up in place.
static bool split_request(Table *table, char *words) {
    size_t bytes = (strlen(words) + 1) * sizeof(Cell);
    table->asked = malloc(bytes);
    if (!table->asked) return failure_out_of_memory(table->failure, bytes);
    for (char *word; (word = strsep(&words, ","));) {
        word += strspn(word, " ");
        size_t length = strlen(word);
        while (length > 0 && word[length - 1] == ' ') word[--length] = '\0';
        if (length == 0)
            return failure_set(table->failure, "expected the name or number of a column in FILE:COLUMN,...");
        table->asked[table->asked_count++] = (Cell){word, length};
    }
    return true;
}

static bool read_text(const Input *input, const char *text, size_t size, Array *array, Failure *failure) {
    static const char byte_order_mark[] = "\ufeff";
    size_t mark_size = strlen(byte_order_mark);
    bool has_mark = size >= mark_size && memcmp(text, byte_order_mark, mark_size) == 0;
    Table table = {input, failure, .rows = {text + size, failure}, .top = {text + (has_mark ? mark_size : 0), 1}};

    char *request = input->part ? strdup(input->part) : NULL;
    bool ok = !input->part ||
              (request ? split_request(&table, request) : failure_out_of_memory(failure, strlen(input->part)));
    if (ok) {
        skip_hint(&table);
        measure_sample(&table);
        table_find_separator(&table);
        ok = table_find_header(&table) && table_choose_columns(&table) && table_read_body(&table, array);
    }
    rows_free(&table.rows);
    free(table.columns);
    free(table.asked);
    free(request);
    return ok;
}

// What Excel calls "Unicode text", and what PowerShell's `>` writes.
static bool read_utf16(const Input *input, char *from, size_t size, Array *array, Failure *failure) {
    Array text = {GPK_U8, 1, {(int64_t)size * 2}};
    if (!array_allocate(&text, failure)) return false;
    char *start = text.elements, *to = start;
    size_t room = text.shape[0];
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    bool ok = (intptr_t)converter != -1 && iconv(converter, &from, &size, &to, &room) != (size_t)-1;
    ok =
        ok ? read_text(input, start, to - start, array, failure) : failure_set(failure, "cannot read it as UTF-16: %m");
    if ((intptr_t)converter != -1) iconv_close(converter);
    array_free(&text);
    return ok;
}

bool table_read(const Input *input, Array *array, Failure *failure) {
    if (input->wanted.rank > 2) return failure_set(failure, "a table has rank 2 at most");
    size_t size = input->size;
    char *text = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fileno(input->file), 0);
    if (text == MAP_FAILED) return failure_out_of_memory(failure, size);
    bool is_utf16 = size >= 2 && (memcmp(text, "\xff\xfe", 2) == 0 || memcmp(text, "\xfe\xff", 2) == 0);
    bool ok = is_utf16 ? read_utf16(input, text, size, array, failure) : read_text(input, text, size, array, failure);
    munmap(text, size);
    return ok;
}
