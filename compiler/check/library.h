// The files of stdlib/, which the build embeds. Their names are as `import` spells them.
#pragma once
#include "support/embed.h"
#include "support/source.h"

extern const EmbeddedFile library_files[]; // in order of their names
extern const int library_file_count;

// NULL if there is none.
const EmbeddedFile *library_find(const char *name);
const Source *library_source(Arena *arena, const EmbeddedFile *file);

// Whether programs import it. The compiler itself loads the prelude and the math functions.
bool library_is_for_import(const EmbeddedFile *file);
