// The syntax tree: a program as it was written, with no name resolved and no type known.
//
// A node's `span` covers all of its text. A pointer is never NULL unless its comment says what NULL means. The tree's
// depth is limited (see SYNTAX_NESTING_LIMIT in parse.h), so a walk over it may recurse.
#pragma once
#include "support/source.h"
#include <stdint.h>

typedef struct AstExpression AstExpression;
typedef struct AstType AstType;
typedef struct AstPattern AstPattern;
typedef struct AstStatement AstStatement;

typedef LIST(AstExpression *) AstExpressions;
typedef LIST(AstType *) AstTypes;
typedef LIST(AstPattern *) AstPatterns;
typedef LIST(AstStatement *) AstStatements;

// `_` is a name like any other here. Where a name is optional, its `text` is NULL when it is absent.
typedef struct {
    const char *text;
    Span span;
} AstName;

// Types and patterns

typedef enum { AST_TYPE_NAME, AST_TYPE_ARRAY, AST_TYPE_TUPLE } AstTypeKind;

struct AstType {
    AstTypeKind kind;
    Span span;
    union {
        struct {
            AstName module; // optional
            AstName name;
        } named;
        struct {
            AstExpressions sizes;
            AstType *element; // `[n][m]T` is kept as written: an array whose element is an array
        } array;
        AstTypes tuple; // two or more
    };
};

typedef enum { AST_PATTERN_NAME, AST_PATTERN_TUPLE } AstPatternKind;

struct AstPattern {
    AstPatternKind kind;
    Span span;
    union {
        const char *name;
        AstPatterns tuple; // two or more
    };
};

// Expressions

// X(NAME, spelling)
#define AST_OPERATORS(X)                                                                                               \
    X(NEGATE, "-")                                                                                                     \
    X(NOT, "!")                                                                                                        \
    X(POWER, "**")                                                                                                     \
    X(MULTIPLY, "*")                                                                                                   \
    X(DIVIDE, "/")                                                                                                     \
    X(REMAINDER, "%")                                                                                                  \
    X(ADD, "+")                                                                                                        \
    X(SUBTRACT, "-")                                                                                                   \
    X(SHIFT_LEFT, "<<")                                                                                                \
    X(SHIFT_RIGHT, ">>")                                                                                               \
    X(BIT_AND, "&")                                                                                                    \
    X(BIT_XOR, "^")                                                                                                    \
    X(BIT_OR, "|")                                                                                                     \
    X(EQUAL, "==")                                                                                                     \
    X(NOT_EQUAL, "!=")                                                                                                 \
    X(LESS, "<")                                                                                                       \
    X(LESS_EQUAL, "<=")                                                                                                \
    X(GREATER, ">")                                                                                                    \
    X(GREATER_EQUAL, ">=")                                                                                             \
    X(AND, "&&")                                                                                                       \
    X(OR, "||")                                                                                                        \
    X(RANGE, "..")

typedef enum {
#define X(name, spelling) AST_OPERATOR_##name,
    AST_OPERATORS(X)
#undef X
} AstOperator;

const char *ast_operator_spelling(AstOperator operation);

// A literal is never negative: `-128i8` is a negation of `128i8`, and whether that fits is the checker's question.
typedef struct {
    uint64_t value;
    const char *suffix; // "i8" to "u64"; NULL if there is none. `0f64` is an AstFloat
} AstInteger;

typedef struct {
    double value;       // rounded to nearest; finite, and zero only if the text says zero
    const char *text;   // without `_` and suffix, as strtod and strtof take it
    const char *suffix; // "f16", "bf16", "f32" or "f64"; NULL if there is none
} AstFloat;

typedef struct {
    AstPattern *pattern;
    AstExpression *source;
} AstGenerator;
typedef LIST(AstGenerator) AstGenerators;

typedef enum { AST_INDEX_ELEMENT, AST_INDEX_SLICE } AstIndexKind;

// What stands between two commas in `a[i, lo:hi:step]`.
typedef struct {
    AstIndexKind kind;
    Span span;
    union {
        AstExpression *element;
        struct {
            AstExpression *low, *high, *step; // each NULL if left out
        } slice;
    };
} AstIndex;
typedef LIST(AstIndex) AstIndices;

// An `if` that stands last, with no `;` after it, is the `value`, even in a block of which no value is wanted. So is
// a last call with no `;`.
typedef struct {
    AstStatements statements; // empty statements are left out
    AstExpression *value;     // NULL if there is none
} AstBlock;

typedef enum {
    AST_INTEGER,
    AST_FLOAT,
    AST_BOOL,
    AST_STRING, // only as an argument of `print`, or in the message of `assert`
    AST_NAME,
    AST_TUPLE,
    AST_ARRAY,
    AST_UNARY,
    AST_BINARY,
    AST_CALL,
    AST_INDEX,
    AST_FIELD,       // `body.mass`, and also `random.uniform`
    AST_TUPLE_FIELD, // `pair.0`
    AST_IF,
    AST_MAP,
    AST_LAMBDA,
    AST_BLOCK,
} AstExpressionKind;

// Parentheses have no node. They lie outside the span of what they enclose, and inside that of its parent.
struct AstExpression {
    AstExpressionKind kind;
    Span span;
    union {
        AstInteger integer;
        AstFloat floating;
        bool boolean;
        const char *string; // with its escapes replaced
        const char *name;
        AstExpressions tuple; // two or more
        AstExpressions array; // may be empty
        struct {
            AstOperator operation;
            AstExpression *operand;
        } unary;
        struct {
            AstOperator operation;
            Span operator_span;
            AstExpression *left, *right;
        } binary;
        struct {
            AstExpression *callee;
            AstExpressions arguments;
        } call;
        struct {
            AstExpression *base;
            Span brackets; // from `[` to `]`
            AstIndices indices;
        } index;
        struct {
            AstExpression *base;
            AstName name;
        } field;
        struct {
            AstExpression *base;
            uint64_t number;
            Span number_span;
        } tuple_field;
        struct {
            AstExpression *condition;
            AstExpression *then;      // an AST_BLOCK
            AstExpression *otherwise; // an AST_BLOCK, an AST_IF, or NULL if there is no `else`
        } conditional;
        struct {
            AstGenerators generators;
            AstExpression *body; // an AST_BLOCK
        } map;
        struct {
            AstPatterns parameters;
            AstExpression *body;
        } lambda;
        AstBlock block;
    };
};

// Statements

typedef enum {
    AST_STATEMENT_LET,
    AST_STATEMENT_ASSIGN,
    AST_STATEMENT_FOR,
    AST_STATEMENT_WHILE,
    AST_STATEMENT_IF,
    AST_STATEMENT_CALL,
    AST_STATEMENT_BREAK,
    AST_STATEMENT_ASSERT,
    AST_STATEMENT_PRINT,
} AstStatementKind;

struct AstStatement {
    AstStatementKind kind;
    Span span;
    union {
        struct {
            bool is_var;
            AstPattern *pattern;
            AstType *type; // NULL if there is none
            AstExpression *value;
        } let;
        struct {
            AstExpression *place; // any postfix expression: the checker decides whether it is a place
            bool is_compound;
            AstOperator operation; // if compound: AST_OPERATOR_ADD for `+=`
            Span operator_span;
            AstExpression *value;
        } assign;
        struct {
            AstGenerators generators;
            AstExpression *body; // an AST_BLOCK
        } for_loop;
        struct {
            AstExpression *condition;
            AstExpression *body; // an AST_BLOCK
        } while_loop;
        AstExpression *expression; // the AST_IF or the AST_CALL
        struct {
            AstExpression *condition;
            AstExpressions message; // may be empty
        } assertion;
        AstExpressions print;
    };
};

// Items

// A field of a struct, or a named result.
typedef struct {
    AstName name;
    AstType *type;
} AstField;
typedef LIST(AstField) AstFields;

typedef struct {
    AstName name;
    AstType *type;                // NULL if there is none
    AstExpression *default_value; // NULL if there is none
} AstParameter;
typedef LIST(AstParameter) AstParameters;

typedef struct {
    bool is_entry;
    AstParameters parameters;
    AstType *result;         // NULL if not declared. For named results: their tuple, or the type of a single one
    AstFields named_results; // empty if the results have no names
    AstExpression *body;     // an AST_BLOCK
} AstFunction;

typedef enum { AST_ITEM_IMPORT, AST_ITEM_CONST, AST_ITEM_STRUCT, AST_ITEM_FUNCTION, AST_ITEM_TEST } AstItemKind;

typedef struct {
    AstItemKind kind;
    Span span;
    AstName name;              // of a test: its string, with the escapes replaced
    const char *documentation; // the `///` lines before the item, without `/// `, joined by "\n"; NULL if none
    union {
        struct {
            AstType *type; // NULL if there is none
            AstExpression *value;
        } constant;
        AstFields fields; // of a struct
        AstFunction function;
        AstExpression *test; // an AST_BLOCK
    };
} AstItem;
typedef LIST(AstItem *) AstItems;

typedef struct {
    int kind; // a TOKEN_… of the grammar
    Span span;
} Token;

typedef struct {
    const Source *source;
    AstItems items;
    LIST(Token) tokens;  // up to and with the end of the text
    LIST(Span) comments; // every comment in order, `///` too, from its `//` up to the line end
} AstFile;
