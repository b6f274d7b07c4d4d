// The layout of a `.gpkm` file, stated once for the writer and the reader.
#pragma once
#include "core/container.h"

#define CONTAINER_MAGIC "\x89GPKM\r\n\x1a"
enum { CONTAINER_VERSION = 1, CONTAINER_ALIGNMENT = 16 };

typedef struct {
    char magic[8];
    uint64_t version;
    uint64_t checksum; // of all that follows it
    uint64_t file_bytes;
    uint64_t descriptor_bytes;
} Header;

_Static_assert(sizeof(Header) == CONTAINER_HEADER_BYTES, "the header has no padding");
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "files and slots are little-endian");

uint64_t container_checksum(Bytes file);

static inline size_t container_align(size_t offset) {
    return (offset + CONTAINER_ALIGNMENT - 1) / CONTAINER_ALIGNMENT * CONTAINER_ALIGNMENT;
}

typedef enum {
    FIELD_TEXT,          // const char *
    FIELD_OPTIONAL_TEXT, // the same, or NULL
    FIELD_NUMBER,        // int, not negative
    FIELD_FLAG,          // bool
    FIELD_SHAPE,         // int64_t[ABI_MAX_RANK]
    FIELD_BYTES,         // Bytes
    FIELD_LIST,          // a pointer to records, with an int that counts them
    FIELD_ENTRY_LIST,    // a pointer to a record for each of the module's entries
} FieldKind;

typedef struct Schema Schema;

// A member of a descriptor structure, and of its JSON object.
typedef struct {
    const char *key;
    FieldKind kind;
    size_t offset;
    const Schema *element; // of a list
    size_t count_offset;
} Field;

struct Schema {
    size_t size;
    const Field *fields; // ended by one without a key
};

extern const Schema module_schema;

// How many records a list holds.
static inline int field_count(const Field *field, const void *record, const ModuleDescriptor *module) {
    return field->kind == FIELD_ENTRY_LIST ? module->entry_count
                                           : *(const int *)((const char *)record + field->count_offset);
}
