// The container of a module. It is refused, or is written again as a module that stays the same from then on.
//
// A checksum would stop nearly every input, so it is made to fit. An input without the magic bytes is a descriptor
// alone, which can then change its length, and gets a header and blobs of zeros.
#include "core/container_format.h"
#include "support.h"
#include <stdlib.h>
#include <string.h>

enum { BLOB_BYTES = 256 };

static Bytes make_file(const uint8_t *data, size_t size) {
    bool is_whole = size > 0 && *data == (uint8_t)*CONTAINER_MAGIC;
    size_t file_bytes = is_whole ? size : container_align(sizeof(Header) + size) + BLOB_BYTES;
    void *file = calloc(1, file_bytes);
    Header *header = file;
    if (!is_whole) {
        *header = (Header){.version = CONTAINER_VERSION, .file_bytes = file_bytes, size};
        memcpy(header->magic, CONTAINER_MAGIC, sizeof header->magic);
    }
    memcpy(is_whole ? file : header + 1, data, size);
    if (file_bytes >= sizeof *header) header->checksum = container_checksum((Bytes){file, file_bytes});
    return (Bytes){file, file_bytes};
}

// Nothing if the file is refused.
static Bytes rewrite(Bytes file) {
    Container container;
    gpk_error *error = container_read(file, "x.gpkm", &container);
    Bytes written = error ? (Bytes){0} : container_write(&container.module);
    require(error || written.data, "what was read can be written");
    container_free(&container);
    gpk_error_free(error);
    return written;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Bytes file = make_file(data, size), first = rewrite(file), second = first.data ? rewrite(first) : first;
    require(first.size == second.size, "a module comes back as large");
    if (first.data && second.data) require(memcmp(first.data, second.data, first.size) == 0, "and the same");
    free((void *)file.data);
    free((void *)first.data);
    free((void *)second.data);
    return 0;
}
