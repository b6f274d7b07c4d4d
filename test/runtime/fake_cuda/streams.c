// Streams and events. The clock moves on by a millisecond for each piece of work.
#include "fake.h"
#include <stdlib.h>

struct CUstream_st {
    WorkList queue;
    uint64_t done;
};

struct CUevent_st {
    CudaStream stream; // NULL until recorded
    uint64_t position;
};

static void run_until(CudaStream stream, uint64_t position) {
    for (; stream->done < position; stream->done++) {
        Work *work = work_take(&stream->queue);
        work->run(work);
        free(work);
    }
}

WorkList *stream_work(CudaStream stream) {
    object_find(STREAM, stream, sizeof *stream);
    Graph *capture = current_capture();
    return capture && capture->stream == stream ? &capture->work : &stream->queue;
}

// gpk frees only on an idle stream. Another device that is open on the same card has a stream of its own, which the
// stand-in cannot tell from this one.
void require_idle(const char *action) {
    for (Object *object = current_context()->objects; object; object = object->next) {
        if (object->kind != STREAM) continue;
        CudaStream stream = (CudaStream)object->memory;
        REQUIRE(!stream->queue.first || current_context()->references > 1, "freed %s while work was queued", action);
    }
}

CudaResult cuStreamCreate(CudaStream *stream, unsigned flags) {
    BEGIN();
    REQUIRE(flags == 1, "the stream would block on the default stream");
    *stream = (CudaStream)object_new(STREAM, sizeof **stream, flags)->memory;
    return 0;
}

CudaResult cuStreamDestroy_v2(CudaStream stream) {
    object_free(STREAM, stream);
    return begin_call(__func__);
}

// A failure here reports on work that has ended.
CudaResult cuStreamSynchronize(CudaStream stream) {
    object_find(STREAM, stream, sizeof *stream);
    run_until(stream, stream->queue.added);
    return begin_call(__func__);
}

CudaResult cuEventCreate(CudaEvent *event, unsigned flags) {
    BEGIN();
    *event = (CudaEvent)object_new(EVENT, sizeof **event, flags)->memory;
    return 0;
}

CudaResult cuEventDestroy_v2(CudaEvent event) {
    object_free(EVENT, event);
    return begin_call(__func__);
}

CudaResult cuEventRecord(CudaEvent event, CudaStream stream) {
    BEGIN();
    object_find(EVENT, event, sizeof *event);
    object_find(STREAM, stream, sizeof *stream);
    *event = (struct CUevent_st){stream, stream->queue.added};
    return 0;
}

CudaResult cuEventSynchronize(CudaEvent event) {
    BEGIN();
    object_find(EVENT, event, sizeof *event);
    if (event->stream) run_until(event->stream, event->position);
    return 0;
}

static float time_of(CudaEvent event) {
    REQUIRE(!(object_find(EVENT, event, sizeof *event)->flags & 2), "the event keeps no time");
    REQUIRE(event->stream && event->stream->done >= event->position, "the event has not happened");
    return (float)event->position;
}

CudaResult cuEventElapsedTime_v2(float *milliseconds, CudaEvent start, CudaEvent end) {
    BEGIN();
    *milliseconds = time_of(end) - time_of(start);
    return 0;
}
