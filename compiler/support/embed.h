// A file that the build puts into the compiler. `gpk_embed(STAGE NAME PATH…)` defines `NAME_files` and
// `NAME_file_count`.
#pragma once

typedef struct {
    const char *name; // without its folder and extension
    const char *text;
    int length;
} EmbeddedFile;
