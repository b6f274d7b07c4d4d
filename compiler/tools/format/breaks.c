// A line ends between statements, and after each comment. The author may also end one at the edge of a bracket, after a
// comma or an `=`, and before an operator. Any other line end is taken away.
//
// A line end directly inside a bracket spreads it, and each block around it too. Lists around it stay as they are, so
// the `})` of `sum(map … {` holds together.
#include "tools/format/pieces.h"

static bool starts_statement(const Piece *piece) {
    if (piece->role == ROLE_CLOSE || (piece->inside && piece->inside->role != ROLE_BLOCK)) return false;
    if (piece[-1].kind == TOKEN_SEMICOLON) return true;
    return piece[-1].kind == TOKEN_RIGHT_BRACE && !token_is_in(piece->kind, TOKEN_SET(ELSE) | TOKEN_SET(SEMICOLON));
}

bool breaks_start_item(const Piece *piece) {
    return piece_opens(piece - 1) || piece[-1].role == ROLE_SEPARATOR || starts_statement(piece);
}

static bool end_line_before(Piece *piece) {
    if (piece->breaks) return false;
    piece->breaks = 1;
    return true;
}

// The branches of an `if` are spread together.
static void spread_branches(Piece *block) {
    Piece *head = block->head, *after = block->partner + 1;
    if (head->kind == TOKEN_IF && head[-1].kind == TOKEN_ELSE) head--;
    if (head->kind == TOKEN_ELSE) breaks_spread(head[-1].partner);
    if (after->kind != TOKEN_ELSE) return;
    while (after->role != ROLE_BLOCK) after = piece_opens(after) ? after->partner + 1 : after + 1;
    breaks_spread(after);
}

bool breaks_spread(Piece *bracket) {
    if (!bracket || bracket->is_spread) return false;
    bracket->is_spread = true;
    if (bracket->partner != bracket + 1) {
        end_line_before(bracket + 1);
        end_line_before(bracket->partner);
    }
    if (bracket->role == ROLE_BLOCK) spread_branches(bracket);
    Piece *block = bracket->inside;
    while (block && block->role != ROLE_BLOCK) block = block->inside;
    breaks_spread(block);
    return true;
}

bool breaks_insert(Piece *piece) {
    bool is_new = end_line_before(piece);
    return breaks_spread(piece->inside) || is_new;
}

static void move_break(Piece *from, Piece *to) {
    if (!from->breaks || from->comments.count) return;
    from->breaks = 0;
    end_line_before(to);
}

// How many line ends may stand before the piece.
static int most_breaks(const Piece *piece) {
    if (piece->role == ROLE_CLOSE) return piece->comments.count || piece->partner != piece - 1;
    if (piece_opens(piece - 1)) return piece->comments.count ? 2 : 1;
    if (breaks_start_item(piece)) return 2;
    return piece->comments.count || piece->role == ROLE_BINARY || piece[-1].role == ROLE_LEAD;
}

static void limit(int *breaks, int most) {
    if (*breaks > most) *breaks = most;
}

void breaks_settle(Pieces pieces) {
    Piece *first = pieces.items, *end = first + pieces.count - 1;
    for (Piece *piece = first + 1; piece < end; piece++) {
        if (piece->role == ROLE_BINARY) move_break(piece + 1, piece);
        if (piece->role == ROLE_LEAD || piece->role == ROLE_SEPARATOR) move_break(piece, piece + 1);
        // An `else` at the start of a line asks for its branches to be spread.
        if (piece->kind == TOKEN_ELSE && piece->breaks) end_line_before(piece - 1);
    }
    for (Piece *piece = first + 1; piece <= end; piece++) {
        limit(&piece->breaks, most_breaks(piece));
        if (piece->comments.count && piece_opens(piece - 1)) limit(&piece->comments.items[0].breaks, 1);
    }
    for (Piece *piece = first + 1; piece <= end; piece++)
        if (piece->breaks || starts_statement(piece)) breaks_insert(piece);
}
