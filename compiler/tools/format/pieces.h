// A file as the formatter's parts see it: an array of tokens that ends with TOKEN_END, so a piece has neighbours.
#pragma once
#include "syntax/tokens.h"

enum { LINE_WIDTH = 120, INDENT_WIDTH = 4 };

typedef enum {
    ROLE_OTHER,
    ROLE_OPERAND,   // a name or a literal
    ROLE_PREFIX,    // a unary operator, or the `|` that opens a function value
    ROLE_BINARY,    // an operator with spaces around it
    ROLE_JOINT,     // `.`, `..`, or the `:` of a slice
    ROLE_LEAD,      // `=` and its like, the `|` before a function's body, or the `,` between generators
    ROLE_SEPARATOR, // the `,` between the items of a list
    ROLE_BLOCK,     // these three open a bracket: of statements,
    ROLE_LIST,      // of items with commas between,
    ROLE_GROUP,     // and around one operand
    ROLE_CLOSE,
} Role;

// Wherever it is found, `breaks` counts the line ends before something: 0, 1, or 2 for a blank line.
typedef struct {
    Span span;
    int breaks;
} Comment;

typedef struct Piece {
    int kind;
    Span span;
    Role role;
    bool is_spaced;         // from the piece before, if they share a line
    LIST(Comment) comments; // between the two
    int breaks;             // after those comments

    struct Piece *inside;  // the innermost bracket around it, or NULL. A closing bracket is inside its partner
    struct Piece *partner; // of a bracket
    struct Piece *head;    // of a bracket: itself, or the keyword that a `{` belongs to
    bool is_spread;        // of an opening bracket: its contents have lines of their own

    int indent, end; // the column at which its line starts, and the one after its text
} Piece;
typedef LIST(Piece) Pieces;

// Leaves out the comma at the end of each list. `breaks` are as in the source.
Pieces pieces_read(Arena *arena, const AstFile *file);

static inline bool piece_opens(const Piece *piece) {
    return piece->role == ROLE_BLOCK || piece->role == ROLE_LIST || piece->role == ROLE_GROUP;
}

// Whether a statement, an item of the file or an item of a list starts here. Not for the first piece.
bool breaks_start_item(const Piece *piece);
void breaks_settle(Pieces pieces);
// These end a line before a piece, or at both edges of a bracket, with all that follows from that. Each says whether
// anything changed.
bool breaks_insert(Piece *piece);
bool breaks_spread(Piece *bracket);

// One step on each measured line that is too long. Says whether anything changed.
bool wrap_long_lines(Pieces pieces);

void lines_measure(Pieces pieces);
const char *lines_print(Arena *arena, Pieces pieces);
