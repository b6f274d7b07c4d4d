// The file has been parsed, so a token's neighbours are enough to tell which of its meanings it has.
#include "tools/format/pieces.h"

// What is going on directly inside one bracket.
typedef struct {
    Piece *bracket;
    Piece *head;        // the keyword that is waiting for its `{`
    bool in_parameters; // of a function value
} Level;

static bool ends_operand(const Piece *piece) {
    return piece->role == ROLE_OPERAND || (piece->role == ROLE_CLOSE && piece->kind != TOKEN_RIGHT_BRACE);
}

static bool takes_arguments(const Piece *piece) {
    return ends_operand(piece) || piece->kind == TOKEN_ASSERT || piece->kind == TOKEN_PRINT;
}

static Role role_of_comma(Level *level) {
    if (level->in_parameters) return ROLE_OTHER;
    if (level->head) return ROLE_LEAD;
    level->bracket->role = ROLE_LIST; // if it was taken for a group, it is a tuple
    return ROLE_SEPARATOR;
}

static Role role_of_bar(Level *level, const Piece *before) {
    if (!level->in_parameters && ends_operand(before)) return ROLE_BINARY;
    level->in_parameters = !level->in_parameters;
    return level->in_parameters ? ROLE_PREFIX : ROLE_LEAD;
}

static Role role_of(int kind, const Piece *before, Level *level) {
    if (token_is_in(kind, TOKENS_LITERAL | TOKEN_SET(NAME))) return ROLE_OPERAND;
    switch (kind) {
    case TOKEN_COMMA: return role_of_comma(level);
    case TOKEN_BAR: return role_of_bar(level, before);
    case TOKEN_MINUS: return ends_operand(before) ? ROLE_BINARY : ROLE_PREFIX;
    case TOKEN_NOT: return ROLE_PREFIX;
    case TOKEN_DOT:
    case TOKEN_RANGE: return ROLE_JOINT;
    case TOKEN_COLON: return level->bracket && level->bracket->kind == TOKEN_LEFT_BRACKET ? ROLE_JOINT : ROLE_OTHER;
    case TOKEN_ASSIGN:
    case TOKEN_UPDATE: return ROLE_LEAD;
    case TOKEN_LEFT_PARENTHESIS: return takes_arguments(before) ? ROLE_LIST : ROLE_GROUP;
    case TOKEN_LEFT_BRACKET: return ROLE_LIST;
    case TOKEN_LEFT_BRACE: return level->head && level->head->kind == TOKEN_STRUCT ? ROLE_LIST : ROLE_BLOCK;
    }
    return token_is_in(kind, TOKENS_CLOSING) ? ROLE_CLOSE : token_is_in(kind, TOKENS_BINARY) ? ROLE_BINARY : ROLE_OTHER;
}

static bool is_spaced(const Piece *before, const Piece *piece) {
    if (token_is_in(piece->kind, TOKEN_SET(COMMA) | TOKEN_SET(SEMICOLON))) return false;
    if (piece->role == ROLE_CLOSE) return piece->kind == TOKEN_RIGHT_BRACE && piece->partner != before;
    if (piece_opens(before)) return before->kind == TOKEN_LEFT_BRACE;
    if (before->role == ROLE_PREFIX || before->role == ROLE_JOINT) return false;
    if (before->kind == TOKEN_COMMA) return true;
    // Without its space, `1 .0` would be a float.
    if (piece->kind == TOKEN_DOT) return before->kind == TOKEN_INTEGER && before[-1].kind != TOKEN_DOT;
    if (piece->role == ROLE_JOINT || piece->kind == TOKEN_COLON) return false;
    if (piece->kind == TOKEN_BAR) return piece->role != ROLE_LEAD;
    if (piece->kind == TOKEN_NAME) return before->kind != TOKEN_RIGHT_BRACKET; // `[n]f32`
    return !piece_opens(piece) || piece->kind == TOKEN_LEFT_BRACE || !takes_arguments(before);
}

static void find_roles(Arena *arena, Pieces pieces) {
    const TokenSet heads = TOKEN_SET(FN) | TOKEN_SET(ENTRY) | TOKEN_SET(STRUCT) | TOKEN_SET(TEST) | TOKEN_SET(IF) |
                           TOKEN_SET(ELSE) | TOKEN_SET(MAP) | TOKEN_SET(FOR) | TOKEN_SET(WHILE);
    LIST(Level) levels = {0};
    LIST_PUSH(arena, levels, (Level){0});
    for (Piece *piece = pieces.items; piece < pieces.items + pieces.count; piece++) {
        Level *level = &levels.items[levels.count - 1];
        piece->inside = level->bracket;
        if (token_is_in(piece->kind, heads)) level->head = piece;
        if (piece == pieces.items) continue; // the keyword of an item, or the end
        piece->role = role_of(piece->kind, piece - 1, level);
        if (piece_opens(piece)) {
            piece->head = piece->kind == TOKEN_LEFT_BRACE && level->head ? level->head : piece;
            if (piece->kind == TOKEN_LEFT_BRACE) level->head = NULL;
            LIST_PUSH(arena, levels, (Level){piece});
        } else if (piece->role == ROLE_CLOSE) {
            piece->partner = level->bracket;
            level->bracket->partner = piece;
            levels.count--;
        }
        piece->is_spaced = is_spaced(piece - 1, piece);
    }
}

// Marks each comma that ends a list, the generators before a `{`, or the parameters before a `|`.
static bool *find_last_commas(Arena *arena, Pieces pieces) {
    bool *is_last = ARENA_ARRAY(arena, bool, pieces.count);
    for (int i = 0; i < pieces.count; i++) {
        const Piece *comma = &pieces.items[i], *next = comma + 1;
        is_last[i] = comma->kind == TOKEN_COMMA && (next->role == ROLE_CLOSE || next->role == ROLE_LEAD ||
                                                    (comma->role == ROLE_LEAD && next->role == ROLE_BLOCK));
    }
    return is_last;
}

static int breaks_before(Span span, int *line) {
    int breaks = span_line(span) - *line;
    *line += breaks;
    return breaks > 2 ? 2 : breaks;
}

static Pieces gather(Arena *arena, const AstFile *file, const bool *is_left_out) {
    Pieces pieces = {ARENA_ARRAY(arena, Piece, file->tokens.count)};
    int line = 0, next_comment = 0;
    for (int i = 0; i < file->tokens.count; i++) {
        if (is_left_out && is_left_out[i]) continue;
        Piece *piece = &pieces.items[pieces.count++];
        *piece = (Piece){file->tokens.items[i].kind, file->tokens.items[i].span};
        for (; next_comment < file->comments.count; next_comment++) {
            Span comment = file->comments.items[next_comment];
            if (comment.offset > piece->span.offset) break;
            LIST_PUSH(arena, piece->comments, (Comment){comment, breaks_before(comment, &line)});
        }
        piece->breaks = breaks_before(piece->span, &line);
    }
    return pieces;
}

Pieces pieces_read(Arena *arena, const AstFile *file) {
    Pieces all = gather(arena, file, NULL);
    find_roles(arena, all);
    Pieces pieces = gather(arena, file, find_last_commas(arena, all));
    find_roles(arena, pieces);
    return pieces;
}
