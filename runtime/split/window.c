#include "split/window.h"
#include "core/type.h"
#include <stdlib.h>
#include <string.h>

static int64_t rows_of(const Store *store, int axis) { return store->rank > 0 ? store->shape[axis] : 1; }

// In one row, at one index of the axes before.
static uint64_t row_elements(const Window *window) {
    uint64_t elements = 1;
    for (int axis = window->axis + 1; axis < window->store->rank; axis++)
        elements *= (uint64_t)window->store->shape[axis];
    return elements;
}

Window window_of_all(Store *store) { return (Window){store, .length = rows_of(store, 0)}; }

static bool window_is_inside(const Window *window) {
    return window->start >= 0 && window->start <= rows_of(window->store, window->axis) - window->length;
}

static bool is_all(const Window *window) {
    return window->start == 0 && window->length == rows_of(window->store, window->axis);
}

void window_shape(const Window *window, int64_t *shape) {
    memcpy(shape, window->store->shape, sizeof window->store->shape);
    shape[window->axis] = window->length;
}

uint64_t window_bytes(const Window *window) {
    int64_t shape[GPK_MAX_RANK];
    window_shape(window, shape);
    return type_array_bytes(window->store->type, window->store->rank, shape);
}

bool window_holds(const Window *outer, const Window *inner, uint64_t *offset) {
    *offset = 0;
    if (outer->store != inner->store) return false;
    if (is_all(outer) && is_all(inner)) return true;
    if (outer->axis != 0 || inner->axis != 0 || inner->length > outer->length) return false;
    uint64_t skipped = (uint64_t)inner->start - (uint64_t)outer->start;
    *offset = skipped * row_elements(inner) * gpk_type_size(inner->store->type);
    return skipped <= (uint64_t)(outer->length - inner->length) &&
           (outer->wraps == inner->wraps || window_is_inside(inner));
}

static int add_overlap(const Window *rows, int64_t start, int64_t end, Window *part) {
    if (start < rows->start) start = rows->start;
    if (end > rows->start + rows->length) end = rows->start + rows->length;
    *part = (Window){rows->store, rows->axis, start, end - start};
    return start < end;
}

int window_overlap(const Window *wanted, const Window *rows, Window parts[2]) {
    int64_t size = rows_of(rows->store, rows->axis), start = wanted->start, end;
    if (wanted->length == 0 || size == 0) return 0;
    if (wanted->axis != rows->axis || __builtin_add_overflow(start, wanted->length, &end) ||
        (wanted->wraps && wanted->length >= size))
        return add_overlap(rows, 0, size, parts);
    if (!wanted->wraps) return add_overlap(rows, start < size ? start : size - 1, end > 0 ? end : 1, parts);
    start = (start % size + size) % size;
    int count = add_overlap(rows, start, start + wanted->length, parts);
    return count + add_overlap(rows, 0, start + wanted->length - size, parts + count);
}

// ---- Elements ----

// Elements that lie side by side in the store.
typedef struct {
    uint64_t first, count;
} Stretch;

// The longest that starts at the window's element `at`, up to `most`. The store has rows.
static Stretch stretch_at(const Window *window, uint64_t at, uint64_t most) {
    if (is_all(window)) return (Stretch){at, most};
    uint64_t inner = row_elements(window), outer = at / inner / (uint64_t)window->length;
    int64_t rows = rows_of(window->store, window->axis), nth = (int64_t)(at / inner % (uint64_t)window->length);
    int64_t row = (int64_t)((uint64_t)window->start + (uint64_t)nth), run = window->length - nth;
    if (window->wraps) row = (row % rows + rows) % rows;
    if (row < 0 || row >= rows) {
        row = row < 0 ? 0 : rows - 1;
        run = 1;
    }
    if (run > rows - row) run = rows - row;
    uint64_t count = (uint64_t)run * inner - at % inner;
    return (Stretch){(outer * (uint64_t)rows + (uint64_t)row) * inner + at % inner, count < most ? count : most};
}

gpk_error *window_read(const Window *window, void *to, uint64_t offset, size_t bytes) {
    size_t size = gpk_type_size(window->store->type);
    if (rows_of(window->store, window->axis) == 0) {
        memset(to, 0, bytes);
        return NULL;
    }
    for (size_t done = 0; done < bytes;) {
        Stretch stretch = stretch_at(window, (offset + done) / size, (bytes - done) / size);
        TRY(store_read(window->store, stretch.first, stretch.count, (char *)to + done));
        done += stretch.count * size;
    }
    return NULL;
}

gpk_error *window_write(const Window *window, const void *from, uint64_t offset, size_t bytes) {
    size_t size = gpk_type_size(window->store->type);
    for (size_t done = 0; done < bytes;) {
        Stretch stretch = stretch_at(window, (offset + done) / size, (bytes - done) / size);
        TRY(store_write(window->store, stretch.first, stretch.count, (const char *)from + done));
        done += stretch.count * size;
    }
    return NULL;
}

// ---- Conveyors ----

static gpk_error *move_out(const void *window, void *memory, uint64_t offset, size_t bytes) {
    return window_read(window, memory, offset, bytes);
}

static gpk_error *move_in(const void *window, void *memory, uint64_t offset, size_t bytes) {
    return window_write(window, memory, offset, bytes);
}

Conveyor window_reader(const Window *window) { return (Conveyor){move_out, window}; }
Conveyor window_writer(const Window *window) { return (Conveyor){move_in, window}; }

gpk_error *convey(Conveyor to, Conveyor from, uint64_t bytes) {
    if (bytes == 0) return NULL;
    void *buffer = malloc(bytes < CONVEYED_BYTES ? bytes : CONVEYED_BYTES);
    gpk_error *error = buffer ? NULL : error_no_host_memory();
    for (uint64_t done = 0; done < bytes && !error; done += CONVEYED_BYTES) {
        size_t stretch = bytes - done < CONVEYED_BYTES ? bytes - done : CONVEYED_BYTES;
        error = from.move(from.context, buffer, done, stretch);
        if (!error) error = to.move(to.context, buffer, done, stretch);
    }
    free(buffer);
    return error;
}

gpk_error *convey_in_place(Conveyor conveyor, void *memory, uint64_t bytes) {
    for (uint64_t done = 0; done < bytes; done += CONVEYED_BYTES) {
        size_t stretch = bytes - done < CONVEYED_BYTES ? bytes - done : CONVEYED_BYTES;
        TRY(conveyor.move(conveyor.context, (char *)memory + done, done, stretch));
    }
    return NULL;
}

gpk_error *window_copy(const Window *to, const Window *from) {
    const Store *store = from->store;
    if (is_all(from) && store->allowance && store->elements)
        return convey_in_place(window_writer(to), store->elements, window_bytes(from));
    return convey(window_writer(to), window_reader(from), window_bytes(from));
}
