// Documentation as text for a terminal.
#include "tools/document/document.h"

#include <string.h>

static void print_indented(FILE *stream, const char *text) {
    for (const char *line = text; *line;) {
        int length = (int)strcspn(line, "\n");
        fprintf(stream, "%s%.*s\n", length ? "    " : "", length, line);
        line += length + (line[length] == '\n');
    }
}

void document_print(FILE *stream, const Document *document) {
    fprintf(stream, "module %s\n", document->name);
    print_indented(stream, document->text);
    LIST_EACH (article, document->articles) {
        fputc('\n', stream);
        LIST_EACH (declaration, article.declarations) fprintf(stream, "%s\n", declaration);
        print_indented(stream, article.text);
    }
}

void document_print_index(Arena *arena, FILE *stream, Documents documents) {
    LIST_EACH (document, documents) fprintf(stream, "%-10s %s\n", document.name, document_summary(arena, &document));
}
