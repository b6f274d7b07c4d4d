#include "check/library.h"

#include <string.h>

const EmbeddedFile *library_find(const char *name) {
    for (int i = 0; i < library_file_count; i++)
        if (strcmp(library_files[i].name, name) == 0) return &library_files[i];
    return NULL;
}

const Source *library_source(Arena *arena, const EmbeddedFile *file) {
    return source_create(arena, arena_format(arena, "stdlib/%s.gpk", file->name), file->text, file->length, true);
}

bool library_is_for_import(const EmbeddedFile *file) {
    return strcmp(file->name, "prelude") != 0 && strncmp(file->name, "math", strlen("math")) != 0;
}
