// Reads in three steps, each of which trusts only the one before: the header and checksum, the form of each field by
// the schema, and then what the fields say about each other.
#include "core/container_format.h"
#include "core/type.h"
#include <errno.h>
#include <inttypes.h>
#include <jansson.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name;
    const ModuleDescriptor *module;
    Bytes blobs;
} Reader;

static gpk_error *malformed(const Reader *reader, const char *key) {
    return error_new(GPK_ERROR_MODULE, "%s is damaged: its descriptor has a missing or wrong `%s`", reader->name, key);
}

// ---- Fields ----

static bool is_within(const json_t *json, json_int_t most) {
    return json_is_integer(json) && json_integer_value(json) >= 0 && json_integer_value(json) <= most;
}

static bool read_blob(const Reader *reader, const json_t *json, Bytes *bytes) {
    const json_t *offset = json_array_get(json, 0), *size = json_array_get(json, 1);
    json_int_t last = (json_int_t)reader->blobs.size - 1;
    if (!is_within(offset, last) || json_integer_value(offset) % CONTAINER_ALIGNMENT != 0) return false;
    if (!is_within(size, last - json_integer_value(offset))) return false;
    const char *data = (const char *)reader->blobs.data + json_integer_value(offset);
    *bytes = (Bytes){data, (size_t)json_integer_value(size)};
    return data[bytes->size] == '\0';
}

static bool read_text(const Reader *reader, const json_t *json, const char **text) {
    Bytes bytes = {json_string_value(json)};
    if (!bytes.data && !read_blob(reader, json, &bytes)) return false;
    *text = bytes.data;
    return true;
}

static bool read_shape(const json_t *json, int64_t *shape) {
    if (!json_is_array(json) || json_array_size(json) > ABI_MAX_RANK) return false;
    for (size_t i = 0; i < json_array_size(json); i++) {
        if (!is_within(json_array_get(json, i), ABI_MAX_SIZE)) return false;
        shape[i] = json_integer_value(json_array_get(json, i));
    }
    return true;
}

static gpk_error *read_record(const Reader *reader, const Schema *schema, const json_t *json, char *record);

static gpk_error *read_list(const Reader *reader, const Field *field, const json_t *json, char *record) {
    size_t count = json_array_size(json);
    if ((json && !json_is_array(json)) || count > INT_MAX) return malformed(reader, field->key);
    if (field->kind == FIELD_LIST) *(int *)(record + field->count_offset) = (int)count;
    if ((int)count != field_count(field, record, reader->module)) return malformed(reader, field->key);
    if (count == 0) return NULL;

    char *records = calloc(count, field->element->size);
    if (!records) return error_no_host_memory();
    memcpy(record + field->offset, &records, sizeof records);
    for (size_t i = 0; i < count; i++) {
        if (!json_is_object(json_array_get(json, i))) return malformed(reader, field->key);
        TRY(read_record(reader, field->element, json_array_get(json, i), records + i * field->element->size));
    }
    return NULL;
}

// A field that is absent stays zero.
static gpk_error *read_field(const Reader *reader, const Field *field, const json_t *json, char *record) {
    void *member = record + field->offset;
    bool is_valid = false;
    switch (field->kind) {
    case FIELD_TEXT: is_valid = read_text(reader, json, member); break;
    case FIELD_OPTIONAL_TEXT: is_valid = !json || read_text(reader, json, member); break;
    case FIELD_NUMBER:
        is_valid = !json || is_within(json, INT_MAX);
        *(int *)member = (int)json_integer_value(json);
        break;
    case FIELD_FLAG:
        is_valid = !json || json_is_boolean(json);
        *(bool *)member = json_is_true(json);
        break;
    case FIELD_SHAPE: is_valid = !json || read_shape(json, member); break;
    case FIELD_BYTES: is_valid = !json || read_blob(reader, json, member); break;
    case FIELD_LIST:
    case FIELD_ENTRY_LIST: return read_list(reader, field, json, record);
    }
    return is_valid ? NULL : malformed(reader, field->key);
}

static gpk_error *read_record(const Reader *reader, const Schema *schema, const json_t *json, char *record) {
    for (const Field *field = schema->fields; field->key; field++)
        TRY(read_field(reader, field, json_object_get(json, field->key), record));
    return NULL;
}

static void free_record(const Schema *schema, char *record, const ModuleDescriptor *module) {
    for (const Field *field = schema->fields; field->key; field++) {
        if (!field->element) continue;
        char *records;
        memcpy(&records, record + field->offset, sizeof records);
        for (int i = 0; records && i < field_count(field, record, module); i++)
            free_record(field->element, records + i * field->element->size, module);
        free(records);
    }
}

// ---- What the fields mean ----

static gpk_error *check_type(const Reader *reader, TypeDescriptor type) {
    gpk_type found;
    if (!type.scalar || !type_find(type.scalar, &found)) return malformed(reader, "scalar");
    return type.rank > ABI_MAX_RANK ? malformed(reader, "rank") : NULL;
}

static gpk_error *check_value(const Reader *reader, const ValueDescriptor *value) {
    TRY(check_type(reader, value->type));
    if (!value->has_default) return NULL;
    uint64_t bytes = type_array_bytes(type_of(value->type), value->type.rank, value->default_shape);
    return bytes != value->default_data.size ? malformed(reader, "default_data") : NULL;
}

static gpk_error *check_entry(const Reader *reader, const EntryDescriptor *entry) {
    for (int i = 0; i < entry->parameter_count; i++) {
        if (!entry->parameters[i].name) return malformed(reader, "name");
        TRY(check_value(reader, &entry->parameters[i]));
    }
    for (int i = 0; i < entry->result_count; i++) TRY(check_value(reader, &entry->results[i]));
    return NULL;
}

static gpk_error *check_code(const Reader *reader, const CodeDescriptor *code) {
    for (int i = 0; i < code->kernel_count; i++) {
        if (code->kernels[i].threads < 1) return malformed(reader, "threads");
        if (code->kernels[i].parameter_count < 1) return malformed(reader, "parameter_count");
    }
    for (int i = 0; i < code->site_count; i++) {
        const SiteDescriptor *site = &code->sites[i];
        for (int j = 0; j < site->piece_count; j++)
            if (!site->pieces[j].text) TRY(check_type(reader, site->pieces[j].type));
    }
    return NULL;
}

static gpk_error *check_module(const Reader *reader, const ModuleDescriptor *module) {
    if (module->part_count > module->entry_count) return malformed(reader, "part_count");
    for (int i = 0; i < module->entry_count; i++) TRY(check_entry(reader, &module->entries[i]));
    for (int i = 0; i < module->target_count; i++)
        for (int j = 0; j < module->entry_count; j++) TRY(check_code(reader, &module->targets[i].codes[j]));
    return NULL;
}

// ---- The file ----

gpk_error *container_read_header(Bytes start, const char *name, uint64_t *file_bytes) {
    Header header;
    if (start.size == 0) return error_new(GPK_ERROR_MODULE, "%s is not a gpk module: it is empty", name);
    if (memcmp(start.data, CONTAINER_MAGIC, start.size < sizeof header.magic ? start.size : sizeof header.magic) != 0)
        return error_new(GPK_ERROR_MODULE, "%s is not a gpk module", name);
    if (start.size < sizeof header) return error_new(GPK_ERROR_MODULE, "%s is truncated within its header", name);
    memcpy(&header, start.data, sizeof header);
    if (header.version > CONTAINER_VERSION)
        return error_new(GPK_ERROR_MODULE,
                         "%s has format version %" PRIu64 ", and gpk " GPK_VERSION " reads only up to version %d: "
                         "update gpk, or compile the module again",
                         name, header.version, CONTAINER_VERSION);
    if (header.version == 0 || header.file_bytes < sizeof header ||
        header.descriptor_bytes > header.file_bytes - sizeof header)
        return error_new(GPK_ERROR_MODULE, "%s is damaged: its header is wrong", name);
    *file_bytes = header.file_bytes;
    return NULL;
}

static gpk_error *check_whole(Bytes file, const char *name) {
    uint64_t expected = 0;
    TRY(container_read_header(file, name, &expected));
    if (file.size < expected)
        return error_new(GPK_ERROR_MODULE, "%s is truncated: it has %zu of its %" PRIu64 " bytes", name, file.size,
                         expected);
    if (file.size > expected)
        return error_new(GPK_ERROR_MODULE, "%s is damaged: it goes on past its %" PRIu64 " bytes", name, expected);
    if (((const Header *)file.data)->checksum != container_checksum(file))
        return error_new(GPK_ERROR_MODULE, "%s is damaged: its checksum does not match", name);
    return NULL;
}

gpk_error *container_read(Bytes file, const char *name, Container *container) {
    *container = (Container){0};
    TRY(check_whole(file, name));
    const Header *header = file.data;
    json_error_t fault;
    errno = 0; // Jansson may call a lack of memory a fault of syntax
    container->json = json_loadb((const char *)(header + 1), header->descriptor_bytes, 0, &fault);
    if (!container->json && errno == ENOMEM) return error_no_host_memory();
    if (!container->json)
        return error_new(GPK_ERROR_MODULE, "%s is damaged: its descriptor is not JSON from byte %d", name,
                         fault.position);

    size_t blobs_start = container_align(sizeof *header + header->descriptor_bytes);
    if (blobs_start > file.size) blobs_start = file.size;
    Reader reader = {name, &container->module, {(const char *)file.data + blobs_start, file.size - blobs_start}};
    TRY(read_record(&reader, &module_schema, container->json, (char *)&container->module));
    return check_module(&reader, &container->module);
}

void container_free(Container *container) {
    free_record(&module_schema, (char *)&container->module, &container->module);
    json_decref(container->json);
    *container = (Container){0};
}
