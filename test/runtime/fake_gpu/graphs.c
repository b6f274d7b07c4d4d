// Graphs. Both a captured graph and an executable one are lists of work.
#include "fake.h"

static _Thread_local Graph *capturing;

Graph *current_capture(void) { return capturing; }

static Graph *graph_new(ObjectKind kind) {
    Graph *graph = (Graph *)object_new(kind, sizeof *graph, 0)->memory;
    graph->frees = current_card()->frees;
    return graph;
}

static Graph *graph_find(ObjectKind kind, const void *handle) {
    return (Graph *)object_find(kind, handle, sizeof(Graph))->memory;
}

static void graph_free(ObjectKind kind, const void *handle) {
    work_clear(&graph_find(kind, handle)->work);
    object_free(kind, handle);
}

DriverResult fake_capture_begin(DriverStream stream, unsigned mode) {
    BEGIN();
    object_find(STREAM, stream, 1);
    REQUIRE(mode == 1, "the capture's mode is not local to the thread");
    Graph *graph = graph_new(GRAPH);
    graph->stream = stream;
    capturing = graph;
    return 0;
}

// A failure at any point of a capture spoils it, and this still ends it.
DriverResult fake_capture_end(DriverStream stream, DriverGraph *result) {
    TAKE_TURN();
    Graph *graph = capturing;
    REQUIRE(graph && graph->stream == stream, "the stream is not being captured");
    capturing = NULL;
    DriverResult status = begin_call(__func__);
    if (!status && graph->is_spoilt) status = 901;
    if (status) graph_free(GRAPH, graph);
    *result = status ? NULL : (DriverGraph)graph;
    return status;
}

DriverResult fake_graph_instantiate(DriverExecutable *executable, DriverGraph captured, unsigned long long flags) {
    BEGIN();
    const Graph *graph = graph_find(GRAPH, captured);
    REQUIRE(flags == 0 && graph->work.first, "the graph has flags, or is empty");
    Graph *copy = graph_new(EXECUTABLE);
    work_copy(&copy->work, &graph->work);
    *executable = (DriverExecutable)copy;
    return 0;
}

DriverResult fake_executable_launch(DriverExecutable executable, DriverStream stream) {
    BEGIN();
    const Graph *graph = graph_find(EXECUTABLE, executable);
    REQUIRE(graph->frees == current_card()->frees || current_card()->streams > 1,
            "a graph may refer to memory or a kernel that has been freed");
    work_copy(stream_work(stream), &graph->work);
    return 0;
}

DriverResult fake_graph_destroy(DriverGraph graph) {
    TAKE_TURN();
    graph_free(GRAPH, graph);
    return begin_call(__func__);
}

DriverResult fake_executable_destroy(DriverExecutable executable) {
    TAKE_TURN();
    if (!front.frees_queued_graphs) require_idle("an executable graph");
    graph_free(EXECUTABLE, executable);
    return begin_call(__func__);
}
