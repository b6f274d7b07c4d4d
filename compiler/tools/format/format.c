#include "tools/format/format.h"

#include "support/text.h"
#include "tools/format/pieces.h"
#include <string.h>

static bool asks_to_be_skipped(const Source *source) {
    static const char mark[] = "// gpk fmt: skip";
    LIST_EACH (start, source->line_starts) {
        const char *line = source->text + start;
        if (strncmp(line, mark, strlen(mark)) == 0 && strchr("\r\n", line[strlen(mark)])) return true;
    }
    return false;
}

// The result replaces someone's work, so a fault here must not go unnoticed.
static void require_same_tokens(Arena *arena, Pieces before, const Source *result) {
    const AstFile *file = syntax_parse_file(arena, &(Diagnostics){arena, stderr}, result);
    Pieces after = file ? pieces_read(arena, file) : (Pieces){0};
    for (int i = 0; i < before.count; i++) {
        const Piece *old = &before.items[i], *new = i < after.count ? &after.items[i] : NULL;
        if (!new || new->span.length != old->span.length || new->comments.count != old->comments.count ||
            memcmp(span_text(new->span), span_text(old->span), (size_t)old->span.length) != 0)
            compiler_bug(&(Position){old->span}, "formatting would change this");
    }
}

const Source *format_source(Arena *arena, Diagnostics *diagnostics, const Source *source) {
    if (asks_to_be_skipped(source)) return source;
    const AstFile *file = syntax_parse_file(arena, diagnostics, source);
    if (!file) return NULL;
    Pieces pieces = pieces_read(arena, file);
    breaks_settle(pieces);
    do lines_measure(pieces);
    while (wrap_long_lines(pieces));
    const char *text = lines_print(arena, pieces);
    const Source *result = source_create(arena, source->path, text, (int)strlen(text), false);
    require_same_tokens(arena, pieces, result);
    return result;
}

static const char *describe_difference(Arena *arena, Span old, Span new) {
    if (old.source->line_starts.items[0]) return "drop the byte-order mark";
    if (*span_text(old) == '\r') return "end the lines with LF, not CRLF";
    if (old.offset == old.source->length) return "end this line";
    const char *line = span_text(span_line_start(new));
    int length = (int)strcspn(line, "\n");
    if (!*line) return "end the file before this line";
    return length ? arena_format(arena, "write `%s`", text_printable(arena, line, length)) : "leave a blank line here";
}

void format_report_difference(Diagnostics *diagnostics, const Source *source, const Source *formatted) {
    int at = 0;
    while (at < source->length && source->text[at] == formatted->text[at]) at++;
    diagnostic_error(diagnostics, &(Position){{source, at}}, "not in the standard layout: `gpk fmt` would %s",
                     describe_difference(diagnostics->arena, (Span){source, at}, (Span){formatted, at}));
}
