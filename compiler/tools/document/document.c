#include "tools/document/document.h"

#include "check/library.h"
#include "support/text.h"
#include "tools/format/pieces.h"
#include <string.h>

enum { LONGEST_CONSTANT = 80 }; // the value of a longer one is left out

// The comments of the first lines, up to a blank line or an item's documentation.
static const char *read_opening(Arena *arena, const AstFile *file) {
    Text text = text_start(arena);
    for (int i = 0; i < file->comments.count; i++) {
        Span comment = file->comments.items[i];
        const char *line = span_text(comment);
        if (span_line(comment) != i + 1 || span_column(comment) != 1 || strspn(line, "/") != 2) break;
        int start = line[2] == ' ' ? 3 : 2;
        text_append(&text, "%s%.*s", i ? "\n" : "", comment.length - start, line + start);
    }
    return text_printable(arena, text.data, (int)text.length);
}

static bool ends_declaration(const AstItem *item, const Piece *piece) {
    if (piece->inside) return false;
    if (piece->kind == TOKEN_ASSIGN) return item->span.length > LONGEST_CONSTANT;
    if (item->kind == AST_ITEM_FUNCTION) return piece->kind == TOKEN_LEFT_BRACE;
    return piece->kind == TOKEN_SEMICOLON || piece->span.offset >= item->span.offset + item->span.length;
}

static const char *read_declaration(Arena *arena, const AstItem *item, const Piece *first) {
    Text text = text_start(arena);
    for (const Piece *piece = first; !ends_declaration(item, piece); piece++)
        text_append(&text, "%s%.*s", piece != first && piece->is_spaced ? " " : "", piece->span.length,
                    span_text(piece->span));
    return text_printable(arena, text.data, (int)text.length);
}

static Article *article_for(Arena *arena, Document *document, const AstItem *item) {
    const char *text = item->documentation ? item->documentation : "";
    int last = document->articles.count - 1;
    if (last < 0 || *text || strcmp(document->articles.items[last].name, item->name.text) != 0)
        LIST_PUSH(arena, document->articles,
                  (Article){item->name.text, .text = text_printable(arena, text, (int)strlen(text))});
    return &document->articles.items[document->articles.count - 1];
}

bool document_read(Arena *arena, Diagnostics *diagnostics, const char *name, const Source *source, Document *document) {
    const AstFile *file = syntax_parse_file(arena, diagnostics, source);
    if (!file) return false;
    *document = (Document){text_printable(arena, name, (int)strlen(name)), read_opening(arena, file)};
    const Piece *piece = pieces_read(arena, file).items;
    LIST_EACH (item, file->items) {
        if (item->kind == AST_ITEM_IMPORT || item->kind == AST_ITEM_TEST || item->name.text[0] == '_') continue;
        while (piece->span.offset < item->span.offset) piece++;
        Article *article = article_for(arena, document, item);
        LIST_PUSH(arena, article->declarations, read_declaration(arena, item, piece));
    }
    return true;
}

Documents document_library(Arena *arena) {
    Documents documents = {0};
    for (const EmbeddedFile *file = library_files; file < library_files + library_file_count; file++) {
        Document document;
        if (!library_is_for_import(file)) continue;
        if (!document_read(arena, &(Diagnostics){arena, stderr}, file->name, library_source(arena, file), &document))
            compiler_bug(NULL, "the standard module `%s` is faulty", file->name);
        LIST_PUSH(arena, documents, document);
    }
    return documents;
}

const char *document_summary(Arena *arena, const Document *document) {
    char *summary = arena_format(arena, "%s", document->text);
    for (char *at = summary; *at; at++) {
        if (*at == '\n') *at = ' ';
        if (strchr(".:", *at) && strchr(" \n", at[1])) return arena_text(arena, summary, (size_t)(at - summary));
    }
    return summary;
}
