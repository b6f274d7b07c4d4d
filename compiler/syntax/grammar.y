// The grammar of gpk, for Bison. Actions only call the constructors of construct.h and gather lists.
//
// Two things keep it LALR(1): the place of an assignment is parsed as a postfix expression, and an `if` in a block is
// always parsed as a statement, which construct_block turns into the block's value if nothing follows it.

%require "3.8"
%expect 0
%define api.pure full
%define api.prefix {grammar_}
%define api.token.prefix {TOKEN_}
%define api.token.raw
%define api.header.include {"syntax/grammar.h"}
%define api.location.type {Extent}
%define parse.error custom
%define parse.lac full // so that the expected tokens in a message are exactly those that may follow
%locations
%param {Parser *p}

%code requires {
#include "syntax/parser.h"
}

%code provides {
// A token's spelling, or a description such as "a name".
const char *grammar_token_name(int kind);
}

%code {
#include "syntax/construct.h"
#include "syntax/explain.h"
#include "syntax/lexer.h"

#define grammar_lex lexer_next
#define YYLLOC_DEFAULT(whole, parts, count) ((whole) = construct_extent(&YYRHSLOC(parts, 1), count))

// No level of nesting takes this many places on the stack, so a full stack means that the limit was passed.
#define YYMAXDEPTH (16L * SYNTAX_NESTING_LIMIT)
static void grammar_error(const Extent *at, Parser *p, const char *stack_is_full) {
    (void)stack_is_full;
    parser_refuse_nesting(p, at->span);
}

#define FIRST(list, item) do { (list) = (__typeof__(list)){0}; LIST_PUSH(p->arena, list, item); } while (0)
#define NEXT(list, item) LIST_PUSH(p->arena, list, item)
}

%union {
    AstName name;
    AstInteger integer;
    AstFloat floating;
    AstOperator operation;
    AstItem *item;
    AstFunction function;
    AstParameter parameter;
    AstParameters parameters;
    AstField field;
    AstFields fields;
    AstType *type;
    AstTypes types;
    AstPattern *pattern;
    AstPatterns patterns;
    AstGenerator generator;
    AstGenerators generators;
    AstBlock block;
    AstStatement *statement;
    AstExpression *expression;
    AstExpressions expressions;
    AstIndex index;
    AstIndices indices;
    bool flag;
}

// Messages list the expected tokens in this order.
%token END 0 "the end of the text"
%token OPEN_FILE OPEN_EXPRESSION OPEN_REST_OF_BLOCK
%token <name> NAME "a name" STRING "a string"
%token <integer> INTEGER "an integer"
%token <floating> FLOAT "a float"
%token ASSERT "assert" BREAK "break" CONST "const" ELSE "else" ENTRY "entry" FALSE "false" FN "fn" FOR "for" IF "if"
       IMPORT "import" IN "in" LET "let" MAP "map" PRINT "print" STRUCT "struct" TEST "test" TRUE "true" VAR "var"
       WHILE "while"
%token COLON ":" ASSIGN "=" ARROW "->" DOT "." COMMA "," SEMICOLON ";" NOT "!"
       LEFT_PARENTHESIS "(" LEFT_BRACKET "[" LEFT_BRACE "{" RIGHT_PARENTHESIS ")" RIGHT_BRACKET "]" RIGHT_BRACE "}"
%token <operation> POWER "**" PLUS "+" MINUS "-" AMPERSAND "&" CARET "^" BAR "|" AND "&&" OR "||" RANGE ".."
       PRODUCT    // * / %
       SHIFT      // << >>
       COMPARISON // == != < <= > >=
       UPDATE     // += and its like

%nonassoc ".."
%left "||"
%left "&&"
%nonassoc COMPARISON
%left "|"
%left "^"
%left "&"
%left SHIFT
%left "+" "-"
%left PRODUCT
%precedence UNARY
%right "**"

%type <item> item
%type <function> result
%type <flag> is_entry is_var
%type <parameter> parameter
%type <parameters> parameters parameters.opt
%type <field> field
%type <fields> fields
%type <type> type annotation.opt
%type <types> two_types
%type <pattern> pattern
%type <patterns> patterns two_patterns
%type <generator> generator
%type <generators> generators
%type <block> statements
%type <statement> statement
%type <expression> expression expression.opt default.opt not_if if block operation postfix primary printed
%type <expressions> expressions expressions.opt two_expressions message
%type <index> index
%type <indices> indices

%%

start
    : OPEN_FILE items
    | OPEN_EXPRESSION expression { p->expression = $2; }
    | OPEN_REST_OF_BLOCK statements "}"        { YYACCEPT; } // see parse.c
    | OPEN_REST_OF_BLOCK statements not_if "}" { YYACCEPT; }
    ;

// Items

items
    : %empty
    | items item { construct_add_item(p, $2); }
    ;

item
    : "import" NAME ";"                                           { $$ = construct_import(p, &@$, $2); }
    | "const" NAME annotation.opt "=" expression ";"              { $$ = construct_const(p, &@$, $2, $3, $5); }
    | "struct" NAME "{" fields comma.opt "}"                      { $$ = construct_struct(p, &@$, $2, $4); }
    | is_entry NAME "(" parameters.opt ")" result block
        { $$ = construct_function(p, &@$, $1, $2, $4, $6, $7); }
    | "test" STRING block                                         { $$ = construct_test(p, &@$, $2, $3); }
    ;

is_entry: "fn" { $$ = false; } | "entry" { $$ = true; } ;

parameter: NAME annotation.opt default.opt { $$ = (AstParameter){$1, $2, $3}; } ;

field: NAME ":" type { $$ = (AstField){$1, $3}; } ;

result
    : %empty                        { $$ = (AstFunction){0}; }
    | "->" type                     { $$ = (AstFunction){.result = $2}; }
    | "->" "(" fields comma.opt ")" { $$ = construct_named_results(p, construct_extent(&@2, 4), $3); }
    ;

// Types and patterns

type
    : NAME                               { $$ = construct_named_type(p, &@$, (AstName){0}, $1); }
    | NAME "." NAME                      { $$ = construct_named_type(p, &@$, $1, $3); }
    | "[" expressions comma.opt "]" type { $$ = construct_array_type(p, &@$, $2, $5); }
    | "(" two_types comma.opt ")"        { $$ = construct_tuple_type(p, &@$, $2); }
    ;

pattern
    : NAME                           { $$ = construct_name_pattern(p, &@$, $1); }
    | "(" two_patterns comma.opt ")" { $$ = construct_tuple_pattern(p, &@$, $2); }
    ;

generator: pattern "in" operation { $$ = (AstGenerator){$1, $3}; } ;

// Statements

block
    : "{" statements "}"        { $$ = construct_block(p, &@$, $2); }
    | "{" statements not_if "}" { $$ = construct_block(p, &@$, construct_add_value(p, $2, $3)); }
    ;

statements
    : %empty               { $$ = (AstBlock){0}; }
    | statements statement { $$ = construct_add_statement(p, $1, $2); }
    | statements if        { $$ = construct_add_value(p, $1, $2); }
    | statements ";"       { $$ = construct_add_value(p, $1, NULL); }
    ;

statement
    : is_var pattern annotation.opt "=" expression ";"          { $$ = construct_let(p, &@$, $1, $2, $3, $5); }
    | postfix "=" expression ";"                                { $$ = construct_assign(p, &@$, $1, @2.span, $3); }
    | postfix UPDATE expression ";"                             { $$ = construct_update(p, &@$, $1, $2, @2.span, $3); }
    | "for" generators comma.opt block                          { $$ = construct_for(p, &@$, $2, $4); }
    | "while" operation block                                   { $$ = construct_while(p, &@$, $2, $3); }
    | "break" ";"                                               { $$ = construct_break(p, &@$); }
    | "assert" "(" expression comma.opt ")" ";"
        { $$ = construct_assert(p, &@$, $3, (AstExpressions){0}); }
    | "assert" "(" expression "," message comma.opt ")" ";"     { $$ = construct_assert(p, &@$, $3, $5); }
    | "print" "(" message comma.opt ")" ";"                     { $$ = construct_print(p, &@$, $3); }
    | not_if ";"                                                { $$ = construct_call_statement(p, &@$, $1); }
    ;

is_var: "let" { $$ = false; } | "var" { $$ = true; } ;

printed: expression | STRING { $$ = construct_string(p, &@$, $1); } ;

// Expressions

expression: if | not_if ;

not_if
    : operation
    | block
    | "map" generators comma.opt block       { $$ = construct_map(p, &@$, $2, $4); }
    | "|" patterns comma.opt "|" expression  { $$ = construct_lambda(p, &@$, $2, $5); }
    ;

if
    : "if" operation block              { $$ = construct_if(p, &@$, $2, $3, NULL); }
    | "if" operation block "else" block { $$ = construct_if(p, &@$, $2, $3, $5); }
    | "if" operation block "else" if    { $$ = construct_if(p, &@$, $2, $3, $5); }
    ;

operation
    : postfix
    | "-" operation %prec UNARY      { $$ = construct_unary(p, &@$, AST_OPERATOR_NEGATE, $2); }
    | "!" operation %prec UNARY      { $$ = construct_unary(p, &@$, AST_OPERATOR_NOT, $2); }
    | operation "**" operation       { $$ = construct_binary(p, &@$, $1, $2, @2.span, $3); }
    | operation PRODUCT operation    { $$ = construct_binary(p, &@$, $1, $2, @2.span, $3); }
    | operation "+" operation        { $$ = construct_binary(p, &@$, $1, $2, @2.span, $3); }
    | operation "-" operation        { $$ = construct_binary(p, &@$, $1, $2, @2.span, $3); }
    | operation SHIFT operation      { $$ = construct_binary(p, &@$, $1, $2, @2.span, $3); }
    | operation "&" operation        { $$ = construct_binary(p, &@$, $1, $2, @2.span, $3); }
    | operation "^" operation        { $$ = construct_binary(p, &@$, $1, $2, @2.span, $3); }
    | operation "|" operation        { $$ = construct_binary(p, &@$, $1, $2, @2.span, $3); }
    | operation COMPARISON operation { $$ = construct_binary(p, &@$, $1, $2, @2.span, $3); }
    | operation "&&" operation       { $$ = construct_binary(p, &@$, $1, $2, @2.span, $3); }
    | operation "||" operation       { $$ = construct_binary(p, &@$, $1, $2, @2.span, $3); }
    | operation ".." operation       { $$ = construct_binary(p, &@$, $1, $2, @2.span, $3); }
    ;

postfix
    : primary
    | postfix "(" expressions.opt ")"    { $$ = construct_call(p, &@$, $1, $3); }
    | postfix "[" indices comma.opt "]"  { $$ = construct_index(p, &@$, $1, construct_extent(&@2, 4).span, $3); }
    | postfix "." NAME                   { $$ = construct_field(p, &@$, $1, $3); }
    | postfix "." INTEGER                { $$ = construct_tuple_field(p, &@$, $1, $3, @3.span); }
    ;

primary
    : INTEGER                           { $$ = construct_integer(p, &@$, $1); }
    | FLOAT                             { $$ = construct_float(p, &@$, $1); }
    | "true"                            { $$ = construct_bool(p, &@$, true); }
    | "false"                           { $$ = construct_bool(p, &@$, false); }
    | NAME                              { $$ = construct_name(p, &@$, $1); }
    | "(" expression ")"                { $$ = construct_parentheses(p, &@$, $2); }
    | "(" two_expressions comma.opt ")" { $$ = construct_tuple(p, &@$, $2); }
    | "[" expressions.opt "]"           { $$ = construct_array(p, &@$, $2); }
    ;

index
    : expression                                          { $$ = construct_element(&@$, $1); }
    | expression.opt ":" expression.opt                   { $$ = construct_slice(&@$, $1, $3, NULL); }
    | expression.opt ":" expression.opt ":" expression    { $$ = construct_slice(&@$, $1, $3, $5); }
    ;

// Optional parts

comma.opt:       %empty                               | "," ;
annotation.opt:  %empty { $$ = NULL; }                | ":" type              { $$ = $2; } ;
default.opt:     %empty { $$ = NULL; }                | "=" expression        { $$ = $2; } ;
expression.opt:  %empty { $$ = NULL; }                | expression ;
expressions.opt: %empty { $$ = (AstExpressions){0}; } | expressions comma.opt ;
parameters.opt:  %empty { $$ = (AstParameters){0}; }  | parameters comma.opt ;

// Lists. They lean left, so that a long one takes no room on the stack.

expressions: expression { FIRST($$, $1); } | expressions "," expression { $$ = $1; NEXT($$, $3); } ;
message:     printed    { FIRST($$, $1); } | message "," printed        { $$ = $1; NEXT($$, $3); } ;
indices:     index      { FIRST($$, $1); } | indices "," index          { $$ = $1; NEXT($$, $3); } ;
generators:  generator  { FIRST($$, $1); } | generators "," generator   { $$ = $1; NEXT($$, $3); } ;
patterns:    pattern    { FIRST($$, $1); } | patterns "," pattern       { $$ = $1; NEXT($$, $3); } ;
parameters:  parameter  { FIRST($$, $1); } | parameters "," parameter   { $$ = $1; NEXT($$, $3); } ;
fields:      field      { FIRST($$, $1); } | fields "," field           { $$ = $1; NEXT($$, $3); } ;

// A tuple has two parts or more.

two_expressions
    : expression "," expression      { FIRST($$, $1); NEXT($$, $3); }
    | two_expressions "," expression { $$ = $1; NEXT($$, $3); }
    ;

two_patterns
    : pattern "," pattern      { FIRST($$, $1); NEXT($$, $3); }
    | two_patterns "," pattern { $$ = $1; NEXT($$, $3); }
    ;

two_types
    : type "," type      { FIRST($$, $1); NEXT($$, $3); }
    | two_types "," type { $$ = $1; NEXT($$, $3); }
    ;

%%

const char *grammar_token_name(int kind) { return yysymbol_name((yysymbol_kind_t)kind); }

static int yyreport_syntax_error(const yypcontext_t *context, Parser *p) {
    _Static_assert(YYNTOKENS <= 8 * sizeof(TokenSet), "each token needs a bit");
    yysymbol_kind_t kinds[YYNTOKENS];
    int count = yypcontext_expected_tokens(context, kinds, YYNTOKENS);
    TokenSet expected = 0;
    for (int at = 0; at < count; at++) expected |= (TokenSet)1 << kinds[at];
    explain_unexpected_token(p, expected);
    return 0;
}
