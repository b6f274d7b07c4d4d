// The indentation and columns of pieces whose breaks are decided, and their text.
#include "tools/format/pieces.h"

#include "support/text.h"
#include <string.h>

// ---- Measuring ----

static int indent_inside(const Piece *bracket) { return bracket ? bracket->head->indent + INDENT_WIDTH : 0; }

// Of a line that starts with the piece.
static int indent_for(const Piece *piece) {
    if (piece->role == ROLE_CLOSE) return piece->partner->head->indent;
    if (piece->kind == TOKEN_ELSE) return piece[-1].indent;
    if (piece_opens(piece) && piece->head != piece) return piece->head->indent;
    bool continues = !breaks_start_item(piece) && !(piece->inside && piece->inside->role == ROLE_GROUP);
    return indent_inside(piece->inside) + (continues ? INDENT_WIDTH : 0);
}

static bool is_followed_by_comma(const Piece *piece) {
    const Piece *next = piece + 1;
    return piece->kind != TOKEN_END && next->role == ROLE_CLOSE && next->partner != piece &&
           next->partner->role == ROLE_LIST && next->partner->is_spread;
}

// After a head of several lines, a `{` stands alone. Otherwise the head would run into the statements.
static void place_brace(Piece *brace) {
    if (brace->role != ROLE_BLOCK || brace->head == brace || brace->comments.count) return;
    brace->breaks = brace[1].breaks && brace[-1].indent != brace->head->indent;
}

void lines_measure(Pieces pieces) {
    pieces.items[0].end = pieces.items[0].span.length;
    for (Piece *piece = pieces.items + 1; piece < pieces.items + pieces.count; piece++) {
        place_brace(piece);
        piece->indent = piece->breaks ? indent_for(piece) : piece[-1].indent;
        int start = piece->breaks ? piece->indent : piece[-1].end + piece->is_spaced;
        piece->end = start + span_width(piece->span) + is_followed_by_comma(piece);
    }
}

// ---- Printing ----

typedef struct {
    int breaks, indent;
    const Piece *first, *last; // NULL on a line that has only a comment
    Span comment;              // has no source if there is none
    int comment_column;
} Line;
typedef LIST(Line) Lines;

static Span without_last_spaces(Span comment) {
    while (strchr(" \t", span_text(comment)[comment.length - 1])) comment.length--;
    return comment;
}

static void add_comments(Arena *arena, Lines *lines, const Piece *piece) {
    int indent = piece->role == ROLE_CLOSE ? indent_inside(piece->partner) : piece->indent;
    LIST_EACH (comment, piece->comments) {
        if (comment.breaks) LIST_PUSH(arena, *lines, (Line){comment.breaks, indent});
        Line *line = &lines->items[lines->count - 1];
        line->comment = without_last_spaces(comment.span);
        line->comment_column = line->last ? line->last->end + 1 : indent;
    }
}

// A blank line follows an item of several lines, unless a plain comment clings to it.
static bool needs_blank_line(const Line *before, const Line *line) {
    bool ends_item = before->last && before->last->kind == TOKEN_RIGHT_BRACE && before->last->breaks &&
                     !before->last->partner->inside && !before->last->indent;
    return ends_item && (line->first || strspn(span_text(line->comment), "/") == 3);
}

static Lines gather_lines(Arena *arena, Pieces pieces) {
    Lines lines = {0};
    for (const Piece *piece = pieces.items; piece < pieces.items + pieces.count; piece++) {
        add_comments(arena, &lines, piece);
        if (piece->kind == TOKEN_END) break;
        if (piece->breaks) LIST_PUSH(arena, lines, (Line){piece->breaks, piece->indent, piece});
        lines.items[lines.count - 1].last = piece;
    }
    for (int i = 1; i < lines.count; i++)
        if (needs_blank_line(&lines.items[i - 1], &lines.items[i])) lines.items[i].breaks = 2;
    return lines;
}

// Comments after the code of neighbouring lines share a column, as long as all of them fit.
static void align_comments(Lines lines) {
    for (int first = 0, end; first < lines.count; first = (end > first) ? end : first + 1) {
        int column = 0, widest = 0;
        for (end = first; end < lines.count; end++) {
            const Line *line = &lines.items[end];
            if (!line->first || !line->comment.source) break;
            int next_column = line->comment_column > column ? line->comment_column : column;
            if (span_width(line->comment) > widest) widest = span_width(line->comment);
            bool is_neighbour = line->breaks == 1 && line->indent == lines.items[first].indent;
            if (end > first && (!is_neighbour || next_column + widest > LINE_WIDTH)) break;
            column = next_column;
        }
        for (int i = first; i < end; i++) lines.items[i].comment_column = column;
    }
}

static void print_line(Text *text, const Line *line) {
    for (const Piece *piece = line->first; piece && piece <= line->last; piece++)
        text_append(text, "%*s%.*s%s", piece == line->first ? line->indent : piece->is_spaced, "", piece->span.length,
                    span_text(piece->span), is_followed_by_comma(piece) ? "," : "");
    if (line->comment.source)
        text_append(text, "%*s%.*s", line->comment_column - (line->last ? line->last->end : 0), "",
                    line->comment.length, span_text(line->comment));
    text_append(text, "\n");
}

const char *lines_print(Arena *arena, Pieces pieces) {
    Lines lines = gather_lines(arena, pieces);
    align_comments(lines);
    Text text = text_start(arena);
    for (int i = 0; i < lines.count; i++) {
        if (i && lines.items[i].breaks == 2) text_append(&text, "\n");
        print_line(&text, &lines.items[i]);
    }
    return text.data;
}
