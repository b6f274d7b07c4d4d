// Reads `.gpkm` files, whose layout docs/modules.md describes. The writer is declared in descriptor.h.
#pragma once
#include "core/descriptor.h"
#include "core/error.h"

// A module whose every field has been checked. Its texts and bytes point into the file and the parsed descriptor.
typedef struct {
    ModuleDescriptor module;
    struct json_t *json;
} Container;

enum { CONTAINER_HEADER_BYTES = 40 };

// Refuses what is plainly no module from its first bytes, and otherwise gives the size that the file should have.
// Messages call the file `name`.
gpk_error *container_read_header(Bytes start, const char *name, uint64_t *file_bytes);
// `file` starts at a multiple of 16 and outlives the container. `container_free` follows, whatever the outcome.
gpk_error *container_read(Bytes file, const char *name, Container *container);
void container_free(Container *container);
