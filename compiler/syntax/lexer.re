// The tokens of gpk, for re2c. No rule matches a NUL but the one that asks whether it is the end of the text, so the
// scanner needs no bounds check. Rules match characters, not bytes, so only valid UTF-8 gets through.
#include "syntax/lexer.h"

#include "syntax/literal.h"
#include <ctype.h>
#include <string.h>

/*!rules:re2c:common
    re2c:define:YYCTYPE = "unsigned char";
    re2c:define:YYCURSOR = scan->cursor;
    re2c:define:YYMARKER = marker;
    re2c:define:YYCTXMARKER = context;
    re2c:yyfill:enable = 0;
    re2c:sentinel = 0;
    re2c:encoding:utf8 = 1;

    name_character = [A-Za-z0-9_];
    character      = [^\x00\r\n\uD800-\uDFFF];
    digits         = [0-9] ("_"? [0-9])*;
    hexadecimal    = "0x" [0-9a-fA-F] ("_"? [0-9a-fA-F])*;
    binary         = "0b" [01] ("_"? [01])*;
    exponent       = [eE] [+-]? digits;
    float          = digits ("." digits exponent? | exponent);
    open_string    = ["] (character \ ["\\] | [\\] ["\\nt])*;
*/

// One token in the making.
typedef struct {
    Parser *parser;
    GRAMMAR_STYPE *value;
    const unsigned char *start, *cursor;
} Scan;

enum { SKIPPED = -1 }; // in place of a token's kind, for space and comments

static Span between(const Scan *scan, const unsigned char *start, const unsigned char *end) {
    const Source *source = scan->parser->source;
    return (Span){source, (int)((const char *)start - source->text), (int)(end - start)};
}

static Span matched(const Scan *scan) { return between(scan, scan->start, scan->cursor); }

static bool is_end(const Scan *scan, const unsigned char *at) {
    return between(scan, at, at).offset == scan->parser->source->length;
}

// Refusals

static int refuse(Scan *scan, const char *message) {
    parser_error(scan->parser, matched(scan), "%s", message);
    return TOKEN_GRAMMAR_error;
}

static int refuse_reserved(Scan *scan, const char *hint) {
    const char *word = parser_quote(scan->parser, matched(scan));
    return refuse(scan, arena_format(scan->parser->arena, "%s is reserved: %s", word, hint));
}

static int refuse_byte(Scan *scan, const unsigned char *at) {
    scan->start = at;
    scan->cursor = at + 1;
    scan->parser->is_not_text = true;
    if (*at == '\0') return refuse(scan, "unexpected NUL byte: source files are UTF-8 text");
    if (*at == '\r') return refuse(scan, "a carriage return stands alone: save the file with LF or CRLF line ends");
    return refuse(scan, arena_format(scan->parser->arena, "the byte 0x%02x is not UTF-8: save the file as UTF-8", *at));
}

static unsigned code_point(const Scan *scan) {
    int length = matched(scan).length;
    unsigned point = length == 1 ? *scan->start : *scan->start & (0x7fU >> length);
    for (int at = 1; at < length; at++) point = point << 6 | (scan->start[at] & 0x3fU);
    return point;
}

static int refuse_character(Scan *scan, const char *hint) {
    Arena *arena = scan->parser->arena;
    unsigned point = code_point(scan);
    const char *shown = point > ' ' && point <= '~' ? parser_quote(scan->parser, matched(scan))
                                                    : arena_format(arena, "U+%04X", point);
    return refuse(scan, arena_format(arena, "unexpected character %s%s%s", shown, *hint ? ": " : "", hint));
}

// The cursor is at the first byte that cannot continue the string.
static int refuse_string(Scan *scan) {
    const unsigned char *at = scan->cursor;
    if (*at == '\n' || *at == '\r' || is_end(scan, at)) return refuse(scan, "this string is not closed on its line");
    if (*at != '\\') return refuse_byte(scan, at);
    scan->start = scan->cursor++;
    return refuse(scan, "unknown escape: a string may hold `\\\"`, `\\\\`, `\\n` and `\\t`");
}

// The whole comment is one token, so that its words are not taken for a program.
static int refuse_block_comment(Scan *scan) {
    const char *end = strstr((const char *)scan->cursor, "*/");
    scan->cursor = end ? (const unsigned char *)end + 2 : scan->cursor + strlen((const char *)scan->cursor);
    return refuse(scan, "there are no block comments: a comment starts with `//`");
}

static int refuse_as(Scan *scan) {
    const AstFile *file = scan->parser->file;
    if (file->tokens.count >= 2 && file->tokens.items[file->tokens.count - 2].kind == TOKEN_IMPORT)
        return refuse_reserved(scan, "a module keeps its name, and the prelude's array functions need no import");
    return refuse_reserved(scan, "convert with `f32(x)`, `i64(x)` and so on");
}

static int refuse_bare_point(Scan *scan) {
    const char *number = parser_quote(scan->parser, matched(scan));
    return refuse(scan, arena_format(scan->parser->arena, "%s needs a digit after the point, as in `1.0`", number));
}

// Tokens with a value or an effect

static int comment(Scan *scan) {
    LIST_PUSH(scan->parser->arena, scan->parser->file->comments, matched(scan));
    return SKIPPED;
}

static int name(Scan *scan) {
    Span span = matched(scan);
    const char *text = arena_text(scan->parser->arena, (const char *)scan->start, (size_t)span.length);
    scan->value->name = (AstName){text, span};
    return TOKEN_NAME;
}

static int string(Scan *scan) {
    scan->value->name = (AstName){literal_string(scan->parser, matched(scan)), matched(scan)};
    return TOKEN_STRING;
}

// Takes in all that clings to the matched digits, so that `12px` is one token with a bad suffix.
static Number with_suffix(Scan *scan) {
    const unsigned char *suffix = scan->cursor;
    while (isalnum(*scan->cursor) || *scan->cursor == '_') scan->cursor++;
    return (Number){matched(scan), between(scan, scan->start, suffix), between(scan, suffix, scan->cursor)};
}

static int floating(Scan *scan) {
    scan->value->floating = literal_float(scan->parser, with_suffix(scan));
    return TOKEN_FLOAT;
}

static int integer(Scan *scan, int base) {
    scan->value->integer = literal_integer(scan->parser, with_suffix(scan), base);
    return TOKEN_INTEGER;
}

static int operation(Scan *scan, int kind, AstOperator meaning) {
    scan->value->operation = meaning;
    return kind;
}

static int opening(Scan *scan, int kind) {
    LIST_PUSH(scan->parser->arena, scan->parser->open_brackets, matched(scan));
    return kind;
}

static size_t indentation(Span span) { return strspn(span_text(span_line_start(span)), " \t"); }

static int closing(Scan *scan, int kind) {
    Parser *parser = scan->parser;
    if (!parser->open_brackets.count) return kind;
    Span opener = parser->open_brackets.items[--parser->open_brackets.count];
    if (!parser->open_brackets.count)
        parser->suspect_brace = (Span){0};
    else if (kind == TOKEN_RIGHT_BRACE && !parser->suspect_brace.source && indentation(matched(scan)) < indentation(opener))
        parser->suspect_brace = opener;
    return kind;
}

// Scanners

static int scan_token(Scan *scan) {
    const unsigned char *marker, *context;
    /*!use:re2c:common
        ([ \t] | "\r"? "\n")+ { return SKIPPED; }
        "//" character*       { return comment(scan); }

        "assert" { return TOKEN_ASSERT; }
        "break"  { return TOKEN_BREAK; }
        "const"  { return TOKEN_CONST; }
        "else"   { return TOKEN_ELSE; }
        "entry"  { return TOKEN_ENTRY; }
        "false"  { return TOKEN_FALSE; }
        "fn"     { return TOKEN_FN; }
        "for"    { return TOKEN_FOR; }
        "if"     { return TOKEN_IF; }
        "import" { return TOKEN_IMPORT; }
        "in"     { return TOKEN_IN; }
        "let"    { return TOKEN_LET; }
        "map"    { return TOKEN_MAP; }
        "print"  { return TOKEN_PRINT; }
        "struct" { return TOKEN_STRUCT; }
        "test"   { return TOKEN_TEST; }
        "true"   { return TOKEN_TRUE; }
        "var"    { return TOKEN_VAR; }
        "while"  { return TOKEN_WHILE; }

        "as"       { return refuse_as(scan); }
        "continue" { return refuse_reserved(scan, "put the rest of the loop's body in an `if`"); }
        "match"    { return refuse_reserved(scan, "use `if` and `else`"); }
        "return"   { return refuse_reserved(scan, "a function's value is its last expression, without `;`"); }
        "type"     { return refuse_reserved(scan, "declare a `struct`"); }

        [A-Za-z_] name_character* { return name(scan); }

        hexadecimal           { return integer(scan, 16); }
        binary                { return integer(scan, 2); }
        float                 { return floating(scan); }
        digits / ("f" | "bf") { return floating(scan); }
        digits                { return integer(scan, 10); }
        digits / ".."         { return integer(scan, 10); }
        digits "."            { return refuse_bare_point(scan); }

        open_string ["] { return string(scan); }
        open_string     { return refuse_string(scan); }

        "("  { return opening(scan, TOKEN_LEFT_PARENTHESIS); }
        "["  { return opening(scan, TOKEN_LEFT_BRACKET); }
        "{"  { return opening(scan, TOKEN_LEFT_BRACE); }
        ")"  { return closing(scan, TOKEN_RIGHT_PARENTHESIS); }
        "]"  { return closing(scan, TOKEN_RIGHT_BRACKET); }
        "}"  { return closing(scan, TOKEN_RIGHT_BRACE); }
        ","  { return TOKEN_COMMA; }
        ";"  { return TOKEN_SEMICOLON; }
        ":"  { return TOKEN_COLON; }
        "."  { return TOKEN_DOT; }
        "->" { return TOKEN_ARROW; }
        "="  { return TOKEN_ASSIGN; }
        "!"  { return TOKEN_NOT; }

        "**" { return operation(scan, TOKEN_POWER, AST_OPERATOR_POWER); }
        "*"  { return operation(scan, TOKEN_PRODUCT, AST_OPERATOR_MULTIPLY); }
        "/"  { return operation(scan, TOKEN_PRODUCT, AST_OPERATOR_DIVIDE); }
        "%"  { return operation(scan, TOKEN_PRODUCT, AST_OPERATOR_REMAINDER); }
        "+"  { return operation(scan, TOKEN_PLUS, AST_OPERATOR_ADD); }
        "-"  { return operation(scan, TOKEN_MINUS, AST_OPERATOR_SUBTRACT); }
        "<<" { return operation(scan, TOKEN_SHIFT, AST_OPERATOR_SHIFT_LEFT); }
        ">>" { return operation(scan, TOKEN_SHIFT, AST_OPERATOR_SHIFT_RIGHT); }
        "&"  { return operation(scan, TOKEN_AMPERSAND, AST_OPERATOR_BIT_AND); }
        "^"  { return operation(scan, TOKEN_CARET, AST_OPERATOR_BIT_XOR); }
        "|"  { return operation(scan, TOKEN_BAR, AST_OPERATOR_BIT_OR); }
        "==" { return operation(scan, TOKEN_COMPARISON, AST_OPERATOR_EQUAL); }
        "!=" { return operation(scan, TOKEN_COMPARISON, AST_OPERATOR_NOT_EQUAL); }
        "<"  { return operation(scan, TOKEN_COMPARISON, AST_OPERATOR_LESS); }
        "<=" { return operation(scan, TOKEN_COMPARISON, AST_OPERATOR_LESS_EQUAL); }
        ">"  { return operation(scan, TOKEN_COMPARISON, AST_OPERATOR_GREATER); }
        ">=" { return operation(scan, TOKEN_COMPARISON, AST_OPERATOR_GREATER_EQUAL); }
        "&&" { return operation(scan, TOKEN_AND, AST_OPERATOR_AND); }
        "||" { return operation(scan, TOKEN_OR, AST_OPERATOR_OR); }
        ".." { return operation(scan, TOKEN_RANGE, AST_OPERATOR_RANGE); }

        "+="  { return operation(scan, TOKEN_UPDATE, AST_OPERATOR_ADD); }
        "-="  { return operation(scan, TOKEN_UPDATE, AST_OPERATOR_SUBTRACT); }
        "*="  { return operation(scan, TOKEN_UPDATE, AST_OPERATOR_MULTIPLY); }
        "/="  { return operation(scan, TOKEN_UPDATE, AST_OPERATOR_DIVIDE); }
        "%="  { return operation(scan, TOKEN_UPDATE, AST_OPERATOR_REMAINDER); }
        "&="  { return operation(scan, TOKEN_UPDATE, AST_OPERATOR_BIT_AND); }
        "|="  { return operation(scan, TOKEN_UPDATE, AST_OPERATOR_BIT_OR); }
        "^="  { return operation(scan, TOKEN_UPDATE, AST_OPERATOR_BIT_XOR); }
        "<<=" { return operation(scan, TOKEN_UPDATE, AST_OPERATOR_SHIFT_LEFT); }
        ">>=" { return operation(scan, TOKEN_UPDATE, AST_OPERATOR_SHIFT_RIGHT); }

        "/*"                        { return refuse_block_comment(scan); }
        "#include"                  { return refuse(scan, "there is no `#include`: the prelude needs no import"); }
        "#define"                   { return refuse(scan, "there is no `#define`: write `const SIZE = 100;`"); }
        "#"                         { return refuse_character(scan, "a comment starts with `//`"); }
        "?"                         { return refuse_character(scan, "choose with `if c { a } else { b }`"); }
        "~"                         { return refuse_character(scan, "`!` flips the bits of an integer"); }
        "@"                         { return refuse_character(scan, "multiply matrices with `matmul(a, b)`"); }
        ['\u2018\u2019\u201C\u201D] { return refuse_character(scan, "a string stands between plain `\"` quotes"); }
        [\u2010-\u2015\u2212]       { return refuse_character(scan, "replace it with a plain `-`"); }
        [\u00A0\u2000-\u200B\u202F\u3000\uFEFF] { return refuse_character(scan, "replace it with a plain space"); }
        character \ [\x00-\x7F]     { return refuse_character(scan, "only comments and strings may go beyond ASCII"); }
        character                   { return refuse_character(scan, ""); }

        [\x00] { return is_end(scan, scan->start) ? (scan->cursor--, TOKEN_END) : refuse_byte(scan, scan->start); }
        *      { return refuse_byte(scan, scan->start); }
    */
}

// After a point, digits are a tuple's field, so that `t.0.1` holds no float.
static int scan_field(Scan *scan) {
    /*!use:re2c:common
        [0-9]+                 { return integer(scan, 10); }
        [0-9]+ name_character+ { return refuse(scan, "a tuple's field is a plain number, as in `pair.0`"); }
        *                      { scan->cursor = scan->start; return scan_token(scan); }
    */
}

void lexer_start(Parser *parser) {
    const Source *source = parser->source;
    const char *text = source->text;
    bool has_mark = strncmp(text, "\xff\xfe", 2) == 0 || strncmp(text, "\xfe\xff", 2) == 0;
    bool has_wide_letter = source->length >= 2 && (text[0] == '\0') != (text[1] == '\0');
    parser->is_not_text = has_mark || has_wide_letter;
    if (parser->is_not_text) parser_error(parser, (Span){source}, "this looks like UTF-16: save it as UTF-8");
    parser->offset = source->line_starts.items[0];
}

static Token read_token(Parser *parser, GRAMMAR_STYPE *value) {
    Scan scan = {parser, value, .cursor = (const unsigned char *)parser->source->text + parser->offset};
    int kind = SKIPPED;
    while (kind == SKIPPED) {
        scan.start = scan.cursor;
        kind = parser->token.kind == TOKEN_DOT ? scan_field(&scan) : scan_token(&scan);
    }
    Span span = matched(&scan);
    parser->offset = span.offset + span.length;
    LIST_PUSH(parser->arena, parser->file->tokens, (Token){kind, span});
    return (Token){kind, span};
}

int lexer_next(GRAMMAR_STYPE *value, Extent *extent, Parser *parser) {
    bool is_first = !parser->token.span.source;
    parser->previous_token = parser->token;
    parser->token = is_first ? (Token){parser->opening_token, {parser->source}} : read_token(parser, value);
    *extent = (Extent){parser->token.span};
    return parser->has_failed ? TOKEN_GRAMMAR_error : parser->token.kind;
}

void lexer_skip(Parser *parser) { lexer_next(&(GRAMMAR_STYPE){0}, &(Extent){0}, parser); }
