#include "runner/sink.h"
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/statvfs.h>

Array sink_array(const Sink *sink) {
    Array array = {sink->store.type, sink->store.rank, .elements = sink->store.elements};
    memcpy(array.shape, sink->store.shape, sizeof array.shape);
    return array;
}

static gpk_error *refuse(const Sink *sink, const Failure *failure) {
    return error_format(GPK_ERROR_ARGUMENT, "cannot write %s: %s", sink->destination->path, failure->message);
}

// A disk that is too small is found before the work, and not hours into it.
static bool check_room(Sink *sink, Failure *failure) {
    int64_t count = array_count(&sink->packing.array), before = sink->size;
    if (count < 0) return failure_set(failure, "it has more elements than any file could hold");
    sink->size = count * (int64_t)sink->packing.element_size;
    struct statvfs disk;
    if (fstatvfs(fileno(sink->destination->draft.stream), &disk) != 0 || disk.f_blocks == 0) return true;
    uint64_t room = disk.f_bavail * disk.f_frsize;
    return sink->size - before <= (int64_t)room ||
           failure_set(failure, "%s: it needs %" PRId64 " bytes more, and %" PRIu64 " are free", strerror(ENOSPC),
                       sink->size - before, room);
}

static gpk_error *resize(const gpk_store *store) {
    Sink *sink = store->context;
    FILE *file = sink->destination->draft.stream;
    Array array = sink_array(sink);
    Failure failure = {0};
    bool ok = fseek(file, 0, SEEK_SET) == 0;
    sink->packing = sink->format->write_header(file, &array);
    ok = ok && fflush(file) == 0 ? check_room(sink, &failure) : failure_set(&failure, "%m");
    return ok ? NULL : refuse(sink, &failure);
}

static gpk_error *write_elements(const gpk_store *store, uint64_t first, uint64_t count, const void *elements) {
    const Sink *sink = store->context;
    Stretch stretch = {store->type, (int64_t)first, (int64_t)count, (void *)elements};
    if (packing_write_at(fileno(sink->destination->draft.stream), &sink->packing, stretch)) return NULL;
    Failure failure = {0};
    failure_set(&failure, "%m");
    return refuse(sink, &failure);
}

void sink_to_file(Sink *sink, const Format *format, const Destination *destination) {
    *sink = (Sink){{.write = write_elements, .resize = resize, .context = sink}, format, destination};
}
