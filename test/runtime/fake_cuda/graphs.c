// Graphs. Both a captured graph and an executable one are lists of work.
#include "fake.h"

static Graph *graph_new(ObjectKind kind) {
    Graph *graph = (Graph *)object_new(kind, sizeof *graph, 0)->memory;
    graph->frees = current_context()->frees;
    return graph;
}

static Graph *graph_find(ObjectKind kind, const void *handle) {
    return (Graph *)object_find(kind, handle, sizeof(Graph))->memory;
}

static void graph_free(ObjectKind kind, const void *handle) {
    work_clear(&graph_find(kind, handle)->work);
    object_free(kind, handle);
}

CudaResult cuStreamBeginCapture_v2(CudaStream stream, unsigned mode) {
    BEGIN();
    object_find(STREAM, stream, 1);
    REQUIRE(mode == 1, "the capture's mode is not local to the thread");
    Graph *graph = graph_new(GRAPH);
    graph->stream = stream;
    current_context()->capture = graph;
    return 0;
}

// A failure at any point of a capture spoils it, and this still ends it.
CudaResult cuStreamEndCapture(CudaStream stream, CudaGraph *result) {
    Graph *graph = current_context()->capture;
    REQUIRE(graph && graph->stream == stream, "the stream is not being captured");
    current_context()->capture = NULL;
    CudaResult status = begin_call(__func__);
    if (!status && graph->is_spoilt) status = 901;
    if (status) graph_free(GRAPH, graph);
    *result = status ? NULL : (CudaGraph)graph;
    return status;
}

CudaResult cuGraphInstantiateWithFlags(CudaExecutable *executable, CudaGraph captured, unsigned long long flags) {
    BEGIN();
    const Graph *graph = graph_find(GRAPH, captured);
    REQUIRE(flags == 0 && graph->work.first, "the graph has flags, or is empty");
    Graph *copy = graph_new(EXECUTABLE);
    work_copy(&copy->work, &graph->work);
    *executable = (CudaExecutable)copy;
    return 0;
}

CudaResult cuGraphLaunch(CudaExecutable executable, CudaStream stream) {
    BEGIN();
    const Graph *graph = graph_find(EXECUTABLE, executable);
    REQUIRE(graph->frees == current_context()->frees || current_context()->references > 1,
            "a graph may refer to memory or a kernel that has been freed");
    work_copy(stream_work(stream), &graph->work);
    return 0;
}

CudaResult cuGraphDestroy(CudaGraph graph) {
    graph_free(GRAPH, graph);
    return begin_call(__func__);
}

CudaResult cuGraphExecDestroy(CudaExecutable executable) {
    graph_free(EXECUTABLE, executable);
    return begin_call(__func__);
}
