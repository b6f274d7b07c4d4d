// A comment has paragraphs, `code` in backquotes, and examples on indented lines. All else in it is plain text, however
// much it looks like Markdown or HTML.
#include "tools/document/document.h"

#include "support/text.h"
#include <ctype.h>
#include <string.h>

// Of the code that starts here, with its backquotes, or 0.
static size_t code_length(const char *text) {
    const char *end = *text == '`' ? strchr(text + 1, '`') : NULL;
    return end && end > text + 1 && end[1] != '`' ? (size_t)(end + 1 - text) : 0;
}

static bool is_markup(const char *line, const char *at) {
    if (*at == '_') return at == line || !isalnum((unsigned char)at[-1]) || !isalnum((unsigned char)at[1]);
    if (*at == ']') return at[1] == '(' || at[1] == ':';
    if (*at == '<' || *at == '&') return !strchr(" =", at[1]);
    return strchr("\\`*~|$", *at) || (at == line && strchr("#>+-", *at));
}

static void print_prose(FILE *stream, const char *line) {
    for (const char *at = line; *at;) {
        size_t length = at > line && at[-1] == '`' ? 0 : code_length(at);
        if (!length && is_markup(line, at)) fputc('\\', stream);
        at += fwrite(at, 1, length ? length : 1, stream);
        if (ferror(stream)) return;
    }
}

static bool is_example(const char *line) { return *line == ' ' || *line == '\t'; }

// Each paragraph goes on one line, so that nothing inside it can start a block.
static void print_comment(Arena *arena, FILE *stream, const char *indent, const char *comment) {
    char *rest = arena_format(arena, "%s", comment);
    bool follows_example = false;
    while (rest) {
        const char *line = strsep(&rest, "\n");
        if (!*line) continue;
        if (!follows_example || !is_example(line)) fputc('\n', stream);
        if ((follows_example = is_example(line))) {
            fprintf(stream, "%s    %s\n", indent, line + (strspn(line, " ") >= 4 ? 4 : 0));
            continue;
        }
        Text paragraph = text_start(arena);
        text_append(&paragraph, "%s", line);
        while (rest && *rest && *rest != '\n' && !is_example(rest)) text_append(&paragraph, " %s", strsep(&rest, "\n"));
        fputs(indent, stream);
        print_prose(stream, paragraph.data);
        fputc('\n', stream);
    }
}

void document_print_section(Arena *arena, FILE *stream, const Document *document) {
    fputs("## ", stream);
    print_prose(stream, document->name);
    fputc('\n', stream);
    print_comment(arena, stream, "", document->text);
    LIST_EACH (article, document->articles) {
        for (int i = 0; i < article.declarations.count; i++) {
            fputs(i ? "\\\n  " : "\n- ", stream);
            print_prose(stream, arena_format(arena, "`%s`", article.declarations.items[i]));
        }
        fputc('\n', stream);
        print_comment(arena, stream, "  ", article.text);
    }
}

void document_print_reference(Arena *arena, FILE *stream, Documents documents) {
    fputs("# The standard library\n\n"
          "After `import random;`, a program calls `random.normal` and so on. `gpk doc random` prints a module's part "
          "of this page.\nThe functions that need no import are in [the prelude](language.md#the-prelude).\n\n"
          "`gpk doc --markdown > docs/library.md` writes this page from the comments in [stdlib/](../stdlib).\n\n"
          "| module | holds |\n|---|---|\n",
          stream);
    LIST_EACH (document, documents) {
        fprintf(stream, "| [`%s`](#%s) | ", document.name, document.name);
        print_prose(stream, document_summary(arena, &document));
        fputs(" |\n", stream);
    }
    LIST_EACH (document, documents) {
        fputc('\n', stream);
        document_print_section(arena, stream, &document);
    }
}
