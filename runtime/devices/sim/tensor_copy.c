// `cp.async` and `cp.async.bulk.tensor`.
#include "devices/host.h"
#include "devices/sim/grid.h"
#include <inttypes.h>
#include <string.h>

// The chunk counts as unwritten until the wait, so that not even this thread can read it sooner.
void copy_async(const Step *step) {
    char *from = host_pointer(step->values[0]);
    uint32_t to = (uint32_t)step->values[1], bytes = (uint32_t)step->values[2];
    char chunk[CHUNK_BYTES] = {0};
    if (bytes != 0 && bytes != CHUNK_BYTES)
        STEP_FAULT(step, "the simulator copies 16 bytes or none, and not %" PRIu32, bytes);
    if (bytes) {
        access_perform(&step->thread->view, from, CHUNK_BYTES, ACCESS_LOAD, step->point);
        memcpy(chunk, from, CHUNK_BYTES);
    }
    access_perform(&step->thread->view, step_shared(step, to), CHUNK_BYTES, ACCESS_STORE, step->point);
    unfinished_add(step, &step->own->copies, to, ACCESS_STORE);
    memcpy(step_shared(step, to), chunk, CHUNK_BYTES);
    step->thread->block->shared.initialised[to / CHUNK_BYTES] = 0;
}

static bool has_fenced(const TensorThread *own, uint64_t map) {
    for (int i = 0; i < own->map_count && i < MOST_MAPS; i++)
        if (own->maps[i] == map) return true;
    return false;
}

void copy_fence_map(const Step *step) { step->own->maps[step->own->map_count++ % MOST_MAPS] = step->values[0]; }

static Matrix read_map(const Step *step, uint64_t map) {
    if (!has_fenced(step->own, map)) STEP_FAULT(step, "missing fence: the copy engine may hold an older tensor map");
    for (int at = 0; at < TENSOR_MAP_BYTES; at += CHUNK_BYTES)
        access_check(step->thread, host_pointer(map + at), CHUNK_BYTES, ACCESS_LOAD, step->point);
    return *(const Matrix *)host_pointer(map);
}

static void copy_chunk(const Step *step, const Matrix *matrix, int64_t row, int64_t column, uint32_t to) {
    access_check(step->thread, step_shared(step, to), CHUNK_BYTES, ACCESS_STORE, step->point);
    memset(step_shared(step, to), 0, CHUNK_BYTES);
    if ((uint64_t)row >= matrix->rows || (uint64_t)column >= matrix->columns) return;
    char *from = host_pointer(matrix->address + 2 * (row * matrix->columns + column));
    access_by_engine(step->thread, from, CHUNK_BYTES, step->point);
    memcpy(step_shared(step, to), from, CHUNK_BYTES);
}

// Its stores count as this thread's, so others come after them only through the signal.
void copy_box(const Step *step) {
    uint32_t to = (uint32_t)step->values[0];
    Matrix matrix = read_map(step, step->values[1]);
    int64_t column = (int32_t)step->values[2], row = (int32_t)step->values[3];
    if (to % LINE_BYTES || column % 8)
        STEP_FAULT(step, "misaligned: a box from column %" PRId64 " goes to offset %" PRIu32 " of shared memory",
                   column, to);
    for (uint32_t line = 0; line < matrix.box_rows; line++)
        for (uint32_t at = 0; at < LINE_BYTES; at += CHUNK_BYTES)
            copy_chunk(step, &matrix, row + line, column + at / 2, swizzle(to + line * LINE_BYTES + at));
    signal_tell(step, step->values[4], 0, -(int64_t)matrix.box_rows * LINE_BYTES);
}
