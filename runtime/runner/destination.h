// A file that -o names, from its checks to its appearance.
#pragma once
#include "formats/failure.h"
#include "runner/files.h"
#include "runner/report.h"

typedef struct {
    const char *path;
    char *resolved; // with symbolic links followed, so that they are written through and not replaced
    Draft draft;
} Destination;

// The caller frees it, after a failure too, and must not move it until then.
Status destination_open(Destination *destination, const char *path);
// Ends the writing of the draft, which a format says it `has_written` or not, and reports its failure or its warnings.
Status destination_close(Destination *destination, bool has_written, const Failure *failure);
Status destination_publish(Destination *destination);
void destination_free(Destination *destination);

Status report_unwritable(const char *path, const Failure *failure);
