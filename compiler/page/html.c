#include "page/html.h"

#include "support/text.h"
#include "syntax/tokens.h"
#include <string.h>

static void append_escaped(Text *html, const char *text, int length) {
    for (const char *rest = text_printable(html->arena, text, length); *rest;) {
        int plain = (int)strcspn(rest, "&<>\"");
        text_append(html, "%.*s", plain, rest);
        rest += plain;
        if (*rest) text_append(html, "&#%d;", *rest++);
    }
}

void html_print_bytes(Arena *arena, FILE *stream, const char *text, int length) {
    Text html = text_start(arena);
    append_escaped(&html, text, length);
    fputs(html.data, stream);
}

void html_print_text(Arena *arena, FILE *stream, const char *text) {
    html_print_bytes(arena, stream, text, (int)strlen(text));
}

void html_print_prose(Arena *arena, FILE *stream, const char *text) {
    for (const char *open, *close; (open = strchr(text, '`')) && (close = strchr(open + 1, '`')); text = close + 1) {
        html_print_bytes(arena, stream, text, (int)(open - text));
        fputs("<code>", stream);
        html_print_bytes(arena, stream, open + 1, (int)(close - open - 1));
        fputs("</code>", stream);
    }
    html_print_text(arena, stream, text);
}

// ---- Sources ----

// The class of each byte, or NULL.
static const char **classify(Arena *arena, const Source *source) {
    const AstFile *file = syntax_parse_file(arena, &(Diagnostics){arena, stderr}, source);
    const char **classes = ARENA_ARRAY(arena, const char *, source->length);
    LIST_EACH (token, file->tokens) {
        const char *class = token_is_in(token.kind, TOKENS_LITERAL)   ? "literal"
                            : token_is_in(token.kind, TOKENS_KEYWORD) ? "keyword"
                                                                      : NULL;
        for (int i = 0; i < token.span.length; i++) classes[token.span.offset + i] = class;
    }
    LIST_EACH (comment, file->comments)
        for (int i = 0; i < comment.length; i++) classes[comment.offset + i] = "comment";
    return classes;
}

const char **html_colour_lines(Arena *arena, const Source *source) {
    const char **classes = classify(arena, source),
               **lines = ARENA_ARRAY(arena, const char *, source->line_starts.count);
    for (int i = 0; i < source->line_starts.count; i++) {
        Text html = text_start(arena);
        int at = source->line_starts.items[i];
        int end = i + 1 < source->line_starts.count ? source->line_starts.items[i + 1] - 1 : source->length;
        end -= end > at && source->text[end - 1] == '\r';
        for (int next = at; at < end; at = next) {
            while (next < end && classes[next] == classes[at]) next++;
            if (classes[at]) text_append(&html, "<span class=\"%s\">", classes[at]);
            append_escaped(&html, source->text + at, next - at);
            if (classes[at]) text_append(&html, "</span>");
        }
        lines[i] = html.data;
    }
    return lines;
}
