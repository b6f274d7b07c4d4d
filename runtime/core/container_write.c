// Turns a descriptor into JSON by its schema, and gathers the blobs on the way. Jansson's setters take over a value and
// fail on NULL, so lack of memory only needs to be noticed there.
#include "core/container_format.h"
#include "core/text.h"
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const ModuleDescriptor *module;
    FILE *blobs;
    size_t blob_bytes;
    bool failed;
} Writer;

// A NUL follows each blob, so that a reader can use text and PTX where they lie.
static json_t *write_blob(Writer *writer, Bytes bytes) {
    static const char zeros[CONTAINER_ALIGNMENT];
    size_t offset = writer->blob_bytes, padding = container_align(bytes.size + 1) - bytes.size;
    fwrite(bytes.data, 1, bytes.size, writer->blobs);
    fwrite(zeros, 1, padding, writer->blobs);
    writer->blob_bytes += bytes.size + padding;
    return json_pack("[II]", (json_int_t)offset, (json_int_t)bytes.size);
}

// JSON holds only UTF-8, which a file name need not be.
static json_t *write_text(Writer *writer, const char *text) {
    json_t *string = json_string(text);
    return string ? string : write_blob(writer, (Bytes){text, strlen(text)});
}

static json_t *write_shape(Writer *writer, const int64_t *shape) {
    int count = ABI_MAX_RANK;
    while (count > 0 && shape[count - 1] == 0) count--;
    if (count == 0) return json_null();
    json_t *sizes = json_array();
    for (int i = 0; i < count; i++) writer->failed |= json_array_append_new(sizes, json_integer(shape[i])) != 0;
    return sizes;
}

static json_t *write_record(Writer *writer, const Schema *schema, const char *record);

static json_t *write_list(Writer *writer, const Schema *schema, const char *records, int count) {
    if (count == 0) return json_null();
    json_t *list = json_array();
    for (int i = 0; i < count; i++)
        writer->failed |= json_array_append_new(list, write_record(writer, schema, records + i * schema->size)) != 0;
    return list;
}

// JSON's null stands for a field that is zero or empty, which is left out.
static json_t *write_field(Writer *writer, const Field *field, const char *record) {
    const void *member = record + field->offset;
    switch (field->kind) {
    case FIELD_TEXT:
    case FIELD_OPTIONAL_TEXT: {
        const char *text = *(const char *const *)member;
        return text ? write_text(writer, text) : json_null();
    }
    case FIELD_NUMBER: return *(const int *)member ? json_integer(*(const int *)member) : json_null();
    case FIELD_FLAG: return *(const bool *)member ? json_true() : json_null();
    case FIELD_SHAPE: return write_shape(writer, member);
    case FIELD_BYTES: return ((const Bytes *)member)->size ? write_blob(writer, *(const Bytes *)member) : json_null();
    case FIELD_LIST:
    case FIELD_ENTRY_LIST: {
        const char *records;
        memcpy(&records, member, sizeof records);
        return write_list(writer, field->element, records, field_count(field, record, writer->module));
    }
    }
    return NULL;
}

static json_t *write_record(Writer *writer, const Schema *schema, const char *record) {
    json_t *object = json_object();
    for (const Field *field = schema->fields; field->key; field++) {
        json_t *value = write_field(writer, field, record);
        if (!json_is_null(value)) writer->failed |= json_object_set_new(object, field->key, value) != 0;
    }
    return object;
}

static Bytes assemble(const char *descriptor, Bytes blobs) {
    Header header = {.version = CONTAINER_VERSION, .descriptor_bytes = strlen(descriptor)};
    size_t blobs_start = container_align(sizeof header + header.descriptor_bytes);
    header.file_bytes = blobs_start + blobs.size;
    memcpy(header.magic, CONTAINER_MAGIC, sizeof header.magic);

    Header *file = calloc(1, header.file_bytes);
    if (!file) return (Bytes){0};
    *file = header;
    memcpy(file + 1, descriptor, header.descriptor_bytes);
    memcpy((char *)file + blobs_start, blobs.data, blobs.size);
    file->checksum = container_checksum((Bytes){file, header.file_bytes});
    return (Bytes){file, header.file_bytes};
}

Bytes container_write(const ModuleDescriptor *module) {
    Text text;
    Writer writer = {module, text_open(&text)};
    if (!writer.blobs) return (Bytes){0};
    json_t *json = write_record(&writer, &module_schema, (const char *)module);
    char *descriptor = json_dumps(json, JSON_COMPACT), *blobs = text_close(&text);
    writer.failed |= !descriptor || !blobs;

    Bytes file = writer.failed ? (Bytes){0} : assemble(descriptor, (Bytes){blobs, writer.blob_bytes});
    json_decref(json);
    free(descriptor);
    free(blobs);
    return file;
}
