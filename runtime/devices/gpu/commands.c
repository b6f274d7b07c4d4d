// Launches, clears and copies on the card. replay.h has them issued one by one, or captured as a graph.
#include "devices/gpu/card.h"
#include <inttypes.h>

// ---- From the core ----

gpk_error *card_launch(Device *device, const Launch *launch) {
    Card *card = (Card *)device;
    const KernelDescriptor *kernel = launch->kernel;
    int64_t most = card->most_threads / kernel->threads;
    if (most > card->most_blocks) most = card->most_blocks;
    if (launch->blocks > most)
        return error_new(GPK_ERROR_PROGRAM,
                         "the kernel `%s` (%s:%d) needs %" PRId64 " blocks, and the card allows %" PRId64, kernel->name,
                         kernel->file, kernel->line, launch->blocks, most);
    Command command = {COMMAND_LAUNCH,
                       launch->handle,
                       launch->blocks,
                       kernel->threads,
                       kernel->parameter_count,
                       launch->arguments,
                       kernel->dynamic_shared_bytes};
    return replay_submit(&card->replay, &command);
}

static gpk_error *submit_move(Device *device, CommandKind kind, DeviceAddress to, DeviceAddress from, uint64_t bytes) {
    Slot arguments[MOVE_ARGUMENTS] = {[MOVE_TO] = to, [MOVE_FROM] = from, [MOVE_BYTES] = bytes};
    Command command = {kind, .argument_count = MOVE_ARGUMENTS, .arguments = arguments};
    return replay_submit(&((Card *)device)->replay, &command);
}

gpk_error *card_clear(Device *device, DeviceAddress to, uint64_t bytes) {
    return submit_move(device, COMMAND_CLEAR, to, 0, bytes);
}

gpk_error *card_copy(Device *device, DeviceAddress to, DeviceAddress from, uint64_t bytes) {
    return submit_move(device, COMMAND_COPY, to, from, bytes);
}

gpk_error *card_flush(Device *device) { return replay_flush(&((Card *)device)->replay); }

// ---- To the driver ----

// Every parameter is 64 bits wide, so the slots are already laid out as the kernel expects them.
static gpk_error *queue_kernel(Card *card, const Command *command, DriverStream stream) {
    size_t bytes = command->argument_count * sizeof(Slot);
    void *extra[] = {driver_number(DRIVER_LAUNCH_BUFFER), (void *)command->arguments,
                     driver_number(DRIVER_LAUNCH_BUFFER_BYTES), &bytes, driver_number(card->vendor->launch_end)};
    return CARD_CALL(card, launch, command->kernel, (unsigned)command->blocks, 1, 1, command->threads, 1, 1,
                     command->shared_bytes, stream, NULL, extra);
}

static gpk_error *queue(Card *card, const Command *command, DriverStream stream) {
    const Slot *move = command->arguments;
    switch (command->kind) {
    case COMMAND_LAUNCH: return queue_kernel(card, command, stream);
    case COMMAND_CLEAR: return CARD_CALL(card, set_bytes, move[MOVE_TO], 0, move[MOVE_BYTES], stream);
    case COMMAND_COPY: return CARD_CALL(card, copy_on_device, move[MOVE_TO], move[MOVE_FROM], move[MOVE_BYTES], stream);
    }
    __builtin_unreachable();
}

static gpk_error *issue(Device *device, const Command *command) {
    Card *card = (Card *)device;
    TRY(card_push(card));
    return card_leave(card, queue(card, command, card->stream));
}

// A capture must be ended even when it has failed. Its mode leaves other threads free to allocate meanwhile. The
// user's stream is left alone, since others may be using it and the default one cannot be captured.
static gpk_error *capture(Card *card, const Loop *loop, DriverGraph *graph) {
    TRY(CARD_CALL(card, capture_begin, card->own_stream, DRIVER_CAPTURE_THREAD_LOCAL));
    gpk_error *error = NULL;
    for (int i = 0; i < loop->length && !error; i++) error = queue(card, loop_command(loop, i), card->own_stream);
    return error_first(error, CARD_CALL(card, capture_end, card->own_stream, graph));
}

static gpk_error *record(Device *device, const Loop *loop, void **graph) {
    Card *card = (Card *)device;
    DriverGraph captured = NULL;
    DriverExecutable executable = NULL;
    TRY(card_push(card));
    gpk_error *error = capture(card, loop, &captured);
    if (!error) error = CARD_CALL(card, graph_instantiate, &executable, captured, 0);
    if (!error) *graph = executable;
    if (captured) card->driver.graph_destroy(captured);
    return card_leave(card, error);
}

static gpk_error *launch_graph(Device *device, void *graph) {
    Card *card = (Card *)device;
    TRY(card_push(card));
    return card_leave(card, CARD_CALL(card, executable_launch, graph, card->stream));
}

static void discard(Device *device, void *graph) {
    Card *card = (Card *)device;
    if (!card_push_quietly(card)) return;
    if (!card->vendor->frees_queued_graphs) card->driver.stream_wait(card->stream);
    card->driver.executable_destroy(graph);
    card_leave(card, NULL);
}

const GraphDriver card_graphs = {issue, record, launch_graph, discard};
