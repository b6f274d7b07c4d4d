// Streams and events. The clock moves on by a millisecond for each piece of work.
#include "fake.h"
#include <stdlib.h>

struct EventHandle {
    DriverStream stream; // NULL until recorded
    uint64_t position;
};

static void run_until(DriverStream stream, uint64_t position) {
    for (; stream->done < position; stream->done++) {
        Work *work = work_take(&stream->queue);
        work->run(work);
        free(work);
    }
}

// NULL is the default stream, which is in no order with the others, since those are all non-blocking.
static DriverStream find_stream(DriverStream stream) {
    return stream ? (DriverStream)object_find(STREAM, stream, sizeof *stream)->memory : &current_card()->default_stream;
}

WorkList *stream_work(DriverStream stream) {
    stream = find_stream(stream);
    Graph *capture = current_capture();
    return capture && capture->stream == stream ? &capture->work : &stream->queue;
}

// gpk frees only on an idle stream. Another device that is open on the same card has a stream of its own, which the
// stand-in cannot tell from this one.
void require_idle(const char *action) {
    REQUIRE(!current_card()->default_stream.queue.first || current_card()->streams > 1,
            "freed %s while work was queued on the default stream", action);
    for (Object *object = current_card()->objects; object; object = object->next) {
        if (object->kind != STREAM) continue;
        DriverStream stream = (DriverStream)object->memory;
        REQUIRE(!stream->queue.first || current_card()->streams > 1, "freed %s while work was queued", action);
    }
}

DriverResult fake_stream_create(DriverStream *stream, unsigned flags) {
    BEGIN();
    REQUIRE(flags == 1, "the stream would block on the default stream");
    current_card()->streams++;
    *stream = (DriverStream)object_new(STREAM, sizeof **stream, flags)->memory;
    return 0;
}

DriverResult fake_stream_destroy(DriverStream stream) {
    TAKE_TURN();
    object_free(STREAM, stream);
    current_card()->streams--;
    return begin_call(__func__);
}

// A failure here reports on work that has ended.
DriverResult fake_stream_wait(DriverStream stream) {
    TAKE_TURN();
    stream = find_stream(stream);
    run_until(stream, stream->queue.added);
    return begin_call(__func__);
}

DriverResult fake_card_wait(void) {
    TAKE_TURN();
    run_until(find_stream(NULL), find_stream(NULL)->queue.added);
    for (Object *object = current_card()->objects; object; object = object->next)
        if (object->kind == STREAM)
            run_until((DriverStream)object->memory, ((DriverStream)object->memory)->queue.added);
    return begin_call(__func__);
}

// A stream's wait for another, as far as the event had got when the wait was asked for.
typedef struct {
    Work work;
    struct EventHandle event;
} Following;

static void run_following(Work *work) {
    struct EventHandle event = ((Following *)work)->event;
    run_until(event.stream, event.position);
}

DriverResult fake_stream_follow(DriverStream stream, DriverEvent event, unsigned flags) {
    BEGIN();
    object_find(EVENT, event, sizeof *event);
    REQUIRE(flags == 0 && event->stream, "a stream waits with flags, or for an event that was not recorded");
    if (event->stream->done < event->position)
        ((Following *)work_add(stream_work(stream), sizeof(Following), run_following))->event = *event;
    return 0;
}

DriverResult fake_event_create(DriverEvent *event, unsigned flags) {
    BEGIN();
    *event = (DriverEvent)object_new(EVENT, sizeof **event, flags)->memory;
    return 0;
}

DriverResult fake_event_destroy(DriverEvent event) {
    TAKE_TURN();
    object_free(EVENT, event);
    return begin_call(__func__);
}

DriverResult fake_event_record(DriverEvent event, DriverStream stream) {
    BEGIN();
    object_find(EVENT, event, sizeof *event);
    stream = find_stream(stream);
    *event = (struct EventHandle){stream, stream->queue.added};
    return 0;
}

DriverResult fake_event_wait(DriverEvent event) {
    BEGIN();
    object_find(EVENT, event, sizeof *event);
    if (event->stream) run_until(event->stream, event->position);
    return 0;
}

static float time_of(DriverEvent event) {
    REQUIRE(!(object_find(EVENT, event, sizeof *event)->flags & 2), "the event keeps no time");
    REQUIRE(event->stream && event->stream->done >= event->position, "the event has not happened");
    return (float)event->position;
}

DriverResult fake_event_elapsed(float *milliseconds, DriverEvent start, DriverEvent end) {
    BEGIN();
    *milliseconds = time_of(end) - time_of(start);
    return 0;
}
