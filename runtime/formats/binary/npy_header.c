#include "formats/binary/npy_header.h"
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define SIGNATURE "\x93NUMPY"
enum { SIGNATURE_SIZE = 6, LONGEST_HEADER = 1 << 16, ALIGNMENT = 64 };

static const char *const type_codes[] = {
    [GPK_BOOL] = "b1", [GPK_I8] = "i1",  [GPK_I16] = "i2", [GPK_I32] = "i4", [GPK_I64] = "i8", [GPK_U8] = "u1",
    [GPK_U16] = "u2",  [GPK_U32] = "u4", [GPK_U64] = "u8", [GPK_F16] = "f2", [GPK_F32] = "f4", [GPK_F64] = "f8",
};

// ---- The dictionary: {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), } ----

typedef struct {
    const char *text, *next;
    Packing *header;
    Failure *failure;
} Reader;

static bool accept(Reader *reader, const char *word) {
    reader->next += strspn(reader->next, " \t\r\n");
    if (strncmp(reader->next, word, strlen(word)) != 0) return false;
    reader->next += strlen(word);
    return true;
}

static bool damaged(Reader *reader) {
    return failure_set(reader->failure, "its header is damaged, at character %td", reader->next - reader->text + 1);
}

typedef char Word[32];

static bool read_string(Reader *reader, Word word) {
    if (!accept(reader, "'") && !accept(reader, "\"")) return damaged(reader);
    const char *end = strchr(reader->next, reader->next[-1]);
    if (!end || end - reader->next >= (int)sizeof(Word)) return damaged(reader);
    *(char *)mempcpy(word, reader->next, end - reader->next) = '\0';
    reader->next = end + 1;
    return true;
}

static bool refuse_type(Reader *reader, const char *code) {
    const char *what = *code == 'c'                   ? "complex numbers"
                       : *code == 'O'                 ? "Python objects"
                       : *code == 'U' || *code == 'S' ? "text"
                       : *code == 'M' || *code == 'm' ? "dates or durations"
                                                      : "elements of an unknown type";
    return failure_set(reader->failure, "it holds %s (`%s`), not real numbers or booleans", what, code);
}

static bool read_type(Reader *reader) {
    Packing *header = reader->header;
    if (accept(reader, "[")) return failure_set(reader->failure, "it holds records; save each field as its own array");
    Word word = "";
    if (!read_string(reader, word)) return false;
    const char *code = word + (*word && strchr("<>|=", *word));
    header->is_big_endian = *word == '>';
    header->is_long_double = strcmp(code, "f16") == 0;
    header->element_size = sizeof(long double);
    if (header->is_long_double) return true;
    for (gpk_type type = 0; type < sizeof type_codes / sizeof *type_codes; type++) {
        if (!type_codes[type] || strcmp(code, type_codes[type]) != 0) continue;
        header->array.type = type;
        header->element_size = gpk_type_size(type);
        return true;
    }
    return refuse_type(reader, code);
}

static bool read_order(Reader *reader) {
    reader->header->is_column_major = accept(reader, "True");
    return reader->header->is_column_major || accept(reader, "False") || damaged(reader);
}

static bool read_shape(Reader *reader) {
    Array *array = &reader->header->array;
    if (!accept(reader, "(")) return damaged(reader);
    while (!accept(reader, ")")) {
        if (array->rank == GPK_MAX_RANK) return failure_set(reader->failure, "it has more than %d axes", GPK_MAX_RANK);
        if (!isdigit((unsigned char)*reader->next)) return damaged(reader);
        char *end;
        errno = 0;
        array->shape[array->rank++] = strtoll(reader->next, &end, 10);
        if (errno) return damaged(reader);
        reader->next = end + (*end == 'L'); // as Python 2 wrote sizes
        if (!accept(reader, ",") && *reader->next != ')') return damaged(reader);
    }
    return true;
}

static const struct {
    const char *key;
    bool (*read)(Reader *reader);
} fields[] = {{"descr", read_type}, {"fortran_order", read_order}, {"shape", read_shape}};
enum { FIELD_COUNT = sizeof fields / sizeof *fields };

static bool read_field(Reader *reader, bool *seen) {
    Word key;
    if (!read_string(reader, key)) return false;
    for (int i = 0; i < FIELD_COUNT; i++) {
        if (seen[i] || strcmp(key, fields[i].key) != 0 || !accept(reader, ":")) continue;
        seen[i] = true;
        return fields[i].read(reader);
    }
    return damaged(reader);
}

static bool read_dictionary(Reader *reader) {
    bool seen[FIELD_COUNT] = {false};
    if (!accept(reader, "{")) return damaged(reader);
    while (!accept(reader, "}")) {
        if (!read_field(reader, seen)) return false;
        if (!accept(reader, ",") && *reader->next != '}') return damaged(reader);
    }
    for (int i = 0; i < FIELD_COUNT; i++)
        if (!seen[i]) return failure_set(reader->failure, "its header lacks `%s`", fields[i].key);
    return true;
}

// ---- Around the dictionary ----

static bool read_signature(FILE *file, Failure *failure) {
    char start[SIGNATURE_SIZE] = "";
    if (fread(start, 1, sizeof start, file) < sizeof start && ferror(file)) return failure_set(failure, "%m");
    if (memcmp(start, SIGNATURE, sizeof start) == 0) return true;
    return failure_set(failure, "it does not begin as a .npy file does; write it with numpy.save");
}

static bool read_bytes(FILE *file, void *bytes, size_t size, Failure *failure) {
    return fread(bytes, 1, size, file) == size || failure_set(failure, "it ends inside its header");
}

bool npy_header_read(FILE *file, Packing *header, Failure *failure) {
    *header = (Packing){0};
    uint8_t version[2];
    if (!read_signature(file, failure) || !read_bytes(file, version, sizeof version, failure)) return false;
    if (version[0] < 1 || version[0] > 3)
        return failure_set(failure, "its version is %d.%d, and only 1 to 3 are known", version[0], version[1]);
    uint32_t length = 0;
    int length_size = version[0] == 1 ? 2 : 4;
    if (!read_bytes(file, &length, length_size, failure)) return false;
    if (length > LONGEST_HEADER)
        return failure_set(failure, "its header claims %" PRIu32 " bytes, past the limit of %d", length,
                           LONGEST_HEADER);
    char text[LONGEST_HEADER + 1];
    if (!read_bytes(file, text, length, failure)) return false;
    text[length] = '\0';
    header->offset = SIGNATURE_SIZE + (int64_t)sizeof version + length_size + length;
    return read_dictionary(&(Reader){text, text, header, failure});
}

int npy_header_write(FILE *file, gpk_type type, int rank, const int64_t *shape) {
    char text[128 + GPK_MAX_RANK * 24];
    int length = sprintf(text, "{'descr': '%c%s', 'fortran_order': False, 'shape': (",
                         gpk_type_size(type) == 1 ? '|' : '<', type_codes[type]);
    for (int axis = 0; axis < rank; axis++)
        length += sprintf(text + length, "%s%" PRId64, axis ? ", " : "", shape[axis]);
    length += sprintf(text + length, "%s), }", rank == 1 ? "," : "");

    int before = SIGNATURE_SIZE + 4,
        spare = rank > 0 ? snprintf(NULL, 0, "%" PRId64, INT64_MAX) - snprintf(NULL, 0, "%" PRId64, shape[0]) : 0;
    int padded = (before + length + spare + ALIGNMENT) / ALIGNMENT * ALIGNMENT - before;
    fprintf(file, SIGNATURE "%c%c%c%c%-*s\n", 1, 0, padded & 0xff, padded >> 8, padded - 1, text);
    return before + padded;
}
