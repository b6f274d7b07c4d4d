// The files of stdlib/, which the build embeds (see embed.cmake).
#pragma once
#include "support/source.h"

typedef struct {
    const char *name; // as `import` spells it
    const char *text;
    int length;
} LibraryFile;

extern const LibraryFile library_files[]; // in order of their names
extern const int library_file_count;

// NULL if there is none.
const LibraryFile *library_find(const char *name);
const Source *library_source(Arena *arena, const LibraryFile *file);

// Whether programs import it. The compiler itself loads the prelude and the math functions.
bool library_is_for_import(const LibraryFile *file);
