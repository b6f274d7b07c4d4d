// The files of stdlib/, which the build embeds (see embed.cmake).
#pragma once

typedef struct {
    const char *name; // as `import` spells it
    const char *text;
    int length;
} LibraryFile;

extern const LibraryFile library_files[];
extern const int library_file_count;
