// A result of a call, which is either kept in memory or written to its draft piece by piece.
#pragma once
#include "formats/format.h"
#include "runner/destination.h"

typedef struct Sink {
    gpk_store store;
    const Format *format;
    const Destination *destination;
    Packing packing; // of the draft so far
    int64_t size;
} Sink;

// The format has `write_header`. A sink that is left as zeros keeps its result in memory.
void sink_to_file(Sink *sink, const Format *format, const Destination *destination);
Array sink_array(const Sink *sink);
