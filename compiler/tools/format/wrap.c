// A line that is too long is cut at its loosest joints. What is still too long is cut again in the next round.
#include "tools/format/pieces.h"

enum { DEEPEST_INDENT = LINE_WIDTH / 2 }; // from here on, cutting a line makes it no easier to read

typedef struct {
    Piece *first, *last;
} Line;

static bool encloses_on(Line line, const Piece *piece) { return piece_opens(piece) && piece->partner <= line.last; }

// Visits the pieces of a line, but for those in a bracket that opens and closes on it.
#define EACH_OUTER(piece, line)                                                                                        \
    for (Piece *piece = (line).first; piece <= (line).last;                                                            \
         piece = encloses_on(line, piece) ? piece->partner + 1 : piece + 1)

static bool holds_only_numbers(Line line) {
    const TokenSet numeric = TOKENS_LITERAL | TOKEN_SET(COMMA) | TOKEN_SET(MINUS);
    EACH_OUTER (piece, line)
        if (!token_is_in(piece->kind, numeric & ~TOKEN_SET(STRING))) return false;
    return true;
}

// Each item gets a line, but numbers fill theirs.
static bool cut_at_commas(Line line) {
    bool fills = holds_only_numbers(line), changed = false;
    Piece *item = line.first;
    int gained = 0;
    EACH_OUTER (piece, line) {
        if (piece->role != ROLE_SEPARATOR && piece != line.last) continue;
        if (item != line.first && (!fills || piece->end - gained > LINE_WIDTH)) {
            changed |= breaks_insert(item);
            gained = item[-1].end + 1 - line.first->indent;
        }
        item = piece + 1;
    }
    return changed || (item <= line.last && item != line.first && breaks_insert(item));
}

// As in `let total = sum(map i in 0..n { … });`.
static bool spread_last_block(Line line) {
    Piece *last = line.last;
    const TokenSet tail = TOKEN_SET(SEMICOLON) | TOKEN_SET(COMMA) | TOKEN_SET(RIGHT_PARENTHESIS);
    while (last > line.first && token_is_in(last->kind, tail)) last--;
    return last->kind == TOKEN_RIGHT_BRACE && last->partner != last - 1 && breaks_spread(last->partner);
}

// 0 for a piece at which no line is cut.
static int looseness(const Piece *piece) {
    static const int tightest_first[] = {TOKEN_PRODUCT, TOKEN_PLUS,       TOKEN_SHIFT, TOKEN_AMPERSAND, TOKEN_CARET,
                                         TOKEN_BAR,     TOKEN_COMPARISON, TOKEN_AND,   TOKEN_OR};
    if (piece[-1].kind == TOKEN_COMMA && piece[-1].role == ROLE_LEAD) return COUNT_OF(tightest_first) + 1;
    for (int i = 0; piece->role == ROLE_BINARY && i < COUNT_OF(tightest_first); i++)
        if (tightest_first[i] == (piece->kind == TOKEN_MINUS ? TOKEN_PLUS : piece->kind)) return i + 1;
    return 0;
}

static bool cut_at_operators(Line line) {
    int loosest = 0;
    EACH_OUTER (piece, line)
        if (piece != line.first && looseness(piece) > loosest) loosest = looseness(piece);
    bool changed = false;
    EACH_OUTER (piece, line)
        if (loosest && piece != line.first && looseness(piece) == loosest) changed |= breaks_insert(piece);
    return changed;
}

static int width_on(Line line, const Piece *bracket) {
    return (encloses_on(line, bracket) ? bracket->partner : line.last)->end - bracket->end;
}

// A bracket around one token is not worth three lines.
static bool spread_widest_bracket(Line line) {
    Piece *widest = NULL;
    EACH_OUTER (piece, line)
        if (piece_opens(piece) && !piece->is_spread && piece->partner > piece + 2 &&
            (!widest || width_on(line, piece) > width_on(line, widest)))
            widest = piece;
    return breaks_spread(widest);
}

static bool cut(Line line) {
    if (line.last->end <= LINE_WIDTH || line.first->indent >= DEEPEST_INDENT) return false;
    return cut_at_commas(line) || spread_last_block(line) || cut_at_operators(line) || spread_widest_bracket(line);
}

bool wrap_long_lines(Pieces pieces) {
    bool changed = false;
    Piece *first = pieces.items;
    for (Piece *piece = first + 1; piece < pieces.items + pieces.count; piece++) {
        if (!piece->breaks) continue;
        changed |= cut((Line){first, piece - 1});
        first = piece;
    }
    return changed;
}
