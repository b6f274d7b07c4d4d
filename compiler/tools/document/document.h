// What a module offers to its importers, for `gpk doc`.
#pragma once
#include "support/diagnostic.h"

// An item, together with the functions of the same name that follow it without documentation of their own.
typedef struct {
    const char *name;
    LIST(const char *) declarations; // each on one line, without a body
    const char *text;                // its `///` lines, which may be none
} Article;

typedef struct {
    const char *name;
    const char *text; // the `//` lines that open the file, which may be none
    LIST(Article) articles;
} Document;
typedef LIST(Document) Documents;

// False after reporting syntax errors. Imports, tests and private items are left out.
bool document_read(Arena *arena, Diagnostics *diagnostics, const char *name, const Source *source, Document *document);
// Of the standard library's modules for import.
Documents document_library(Arena *arena);

// For a terminal.
void document_print(FILE *stream, const Document *document);
void document_print_index(Arena *arena, FILE *stream, Documents documents);

// In Markdown: a section, and the library's reference page.
void document_print_section(Arena *arena, FILE *stream, const Document *document);
void document_print_reference(Arena *arena, FILE *stream, Documents documents);

// The first sentence of the module's text, or its part before a colon, on one line.
const char *document_summary(Arena *arena, const Document *document);
