#include "syntax/construct.h"

#include <string.h>

Extent construct_extent(const Extent *parts, int count) {
    Extent whole = {0};
    for (int at = 0; at < count; at++) {
        Span part = parts[at].span;
        if (!part.source) continue;
        if (!whole.span.source) whole.span = part;
        whole.span.length = part.offset + part.length - whole.span.offset;
        if (parts[at].height > whole.height) whole.height = parts[at].height;
    }
    return whole;
}

static void add_level(Parser *parser, Extent *extent) {
    if (++extent->height > SYNTAX_NESTING_LIMIT) parser_refuse_nesting(parser, extent->span);
}

// Items

static AstItem *new_item(Parser *parser, Extent *extent, AstItem node) {
    node.span = extent->span;
    return arena_copy(parser->arena, &node, sizeof node);
}

AstItem *construct_import(Parser *parser, Extent *extent, AstName name) {
    return new_item(parser, extent, (AstItem){AST_ITEM_IMPORT, .name = name});
}

AstItem *construct_const(Parser *parser, Extent *extent, AstName name, AstType *type, AstExpression *value) {
    return new_item(parser, extent, (AstItem){AST_ITEM_CONST, .name = name, .constant = {type, value}});
}

AstItem *construct_struct(Parser *parser, Extent *extent, AstName name, AstFields fields) {
    return new_item(parser, extent, (AstItem){AST_ITEM_STRUCT, .name = name, .fields = fields});
}

AstItem *construct_test(Parser *parser, Extent *extent, AstName name, AstExpression *body) {
    return new_item(parser, extent, (AstItem){AST_ITEM_TEST, .name = name, .test = body});
}

AstItem *construct_function(Parser *parser, Extent *extent, bool is_entry, AstName name, AstParameters parameters,
                            AstFunction result, AstExpression *body) {
    AstFunction function = {is_entry, parameters, result.result, result.named_results, body};
    return new_item(parser, extent, (AstItem){AST_ITEM_FUNCTION, .name = name, .function = function});
}

// The `///` comments between the item before and this one.
static const char *take_documentation(Parser *parser, Span item) {
    LIST(char) text = {0};
    for (; parser->next_comment < parser->file->comments.count; parser->next_comment++) {
        Span comment = parser->file->comments.items[parser->next_comment];
        const char *line = comment.source->text + comment.offset;
        if (comment.offset >= item.offset + item.length) break;
        if (comment.offset > item.offset || strspn(line, "/") != 3) continue;
        for (int at = line[3] == ' ' ? 4 : 3; at < comment.length; at++) LIST_PUSH(parser->arena, text, line[at]);
        LIST_PUSH(parser->arena, text, '\n');
    }
    return text.count ? arena_text(parser->arena, text.items, (size_t)text.count - 1) : NULL;
}

void construct_add_item(Parser *parser, AstItem *item) {
    item->documentation = take_documentation(parser, item->span);
    LIST_PUSH(parser->arena, parser->file->items, item);
}

AstFunction construct_named_results(Parser *parser, Extent extent, AstFields fields) {
    AstTypes types = {0};
    LIST_EACH (field, fields) LIST_PUSH(parser->arena, types, field.type);
    AstType *result = types.count == 1 ? types.items[0] : construct_tuple_type(parser, &extent, types);
    return (AstFunction){.result = result, .named_results = fields};
}

// Types

static AstType *new_type(Parser *parser, Extent *extent, AstType node) {
    add_level(parser, extent);
    node.span = extent->span;
    return arena_copy(parser->arena, &node, sizeof node);
}

AstType *construct_named_type(Parser *parser, Extent *extent, AstName module, AstName name) {
    return new_type(parser, extent, (AstType){AST_TYPE_NAME, .named = {module, name}});
}

AstType *construct_array_type(Parser *parser, Extent *extent, AstExpressions sizes, AstType *element) {
    return new_type(parser, extent, (AstType){AST_TYPE_ARRAY, .array = {sizes, element}});
}

AstType *construct_tuple_type(Parser *parser, Extent *extent, AstTypes parts) {
    return new_type(parser, extent, (AstType){AST_TYPE_TUPLE, .tuple = parts});
}

// Patterns

static AstPattern *new_pattern(Parser *parser, Extent *extent, AstPattern node) {
    add_level(parser, extent);
    node.span = extent->span;
    return arena_copy(parser->arena, &node, sizeof node);
}

AstPattern *construct_name_pattern(Parser *parser, Extent *extent, AstName name) {
    return new_pattern(parser, extent, (AstPattern){AST_PATTERN_NAME, .name = name.text});
}

AstPattern *construct_tuple_pattern(Parser *parser, Extent *extent, AstPatterns parts) {
    return new_pattern(parser, extent, (AstPattern){AST_PATTERN_TUPLE, .tuple = parts});
}

// Statements

static AstStatement *new_statement(Parser *parser, Extent *extent, AstStatement node) {
    node.span = extent->span;
    return arena_copy(parser->arena, &node, sizeof node);
}

AstStatement *construct_let(Parser *parser, Extent *extent, bool is_var, AstPattern *pattern, AstType *type,
                            AstExpression *value) {
    return new_statement(parser, extent, (AstStatement){AST_STATEMENT_LET, .let = {is_var, pattern, type, value}});
}

AstStatement *construct_assign(Parser *parser, Extent *extent, AstExpression *place, Span sign, AstExpression *value) {
    return new_statement(
        parser, extent, (AstStatement){AST_STATEMENT_ASSIGN, .assign = {place, .operator_span = sign, .value = value}});
}

AstStatement *construct_update(Parser *parser, Extent *extent, AstExpression *place, AstOperator operation, Span sign,
                               AstExpression *value) {
    return new_statement(parser, extent,
                         (AstStatement){AST_STATEMENT_ASSIGN, .assign = {place, true, operation, sign, value}});
}

AstStatement *construct_for(Parser *parser, Extent *extent, AstGenerators generators, AstExpression *body) {
    return new_statement(parser, extent, (AstStatement){AST_STATEMENT_FOR, .for_loop = {generators, body}});
}

AstStatement *construct_while(Parser *parser, Extent *extent, AstExpression *condition, AstExpression *body) {
    return new_statement(parser, extent, (AstStatement){AST_STATEMENT_WHILE, .while_loop = {condition, body}});
}

AstStatement *construct_break(Parser *parser, Extent *extent) {
    return new_statement(parser, extent, (AstStatement){AST_STATEMENT_BREAK});
}

AstStatement *construct_assert(Parser *parser, Extent *extent, AstExpression *condition, AstExpressions message) {
    return new_statement(parser, extent, (AstStatement){AST_STATEMENT_ASSERT, .assertion = {condition, message}});
}

AstStatement *construct_print(Parser *parser, Extent *extent, AstExpressions message) {
    return new_statement(parser, extent, (AstStatement){AST_STATEMENT_PRINT, .print = message});
}

AstStatement *construct_call_statement(Parser *parser, Extent *extent, AstExpression *call) {
    if (call->kind != AST_CALL)
        parser_error(parser, call->span,
                     "this value is not used: name it with `let`, or drop the `;` to end the block with it");
    return new_statement(parser, extent, (AstStatement){AST_STATEMENT_CALL, .expression = call});
}

AstBlock construct_add_value(Parser *parser, AstBlock block, AstExpression *value) {
    if (block.value) {
        AstStatement earlier_if = {AST_STATEMENT_IF, .expression = block.value};
        LIST_PUSH(parser->arena, block.statements, new_statement(parser, &(Extent){block.value->span}, earlier_if));
    }
    block.value = value;
    return block;
}

AstBlock construct_add_statement(Parser *parser, AstBlock block, AstStatement *statement) {
    block = construct_add_value(parser, block, NULL);
    LIST_PUSH(parser->arena, block.statements, statement);
    return block;
}

// Expressions

static AstExpression *new_expression(Parser *parser, Extent *extent, AstExpression node) {
    add_level(parser, extent);
    node.span = extent->span;
    return arena_copy(parser->arena, &node, sizeof node);
}

AstExpression *construct_integer(Parser *parser, Extent *extent, AstInteger value) {
    return new_expression(parser, extent, (AstExpression){AST_INTEGER, .integer = value});
}

AstExpression *construct_float(Parser *parser, Extent *extent, AstFloat value) {
    return new_expression(parser, extent, (AstExpression){AST_FLOAT, .floating = value});
}

AstExpression *construct_bool(Parser *parser, Extent *extent, bool value) {
    return new_expression(parser, extent, (AstExpression){AST_BOOL, .boolean = value});
}

AstExpression *construct_string(Parser *parser, Extent *extent, AstName string) {
    return new_expression(parser, extent, (AstExpression){AST_STRING, .string = string.text});
}

AstExpression *construct_name(Parser *parser, Extent *extent, AstName name) {
    return new_expression(parser, extent, (AstExpression){AST_NAME, .name = name.text});
}

AstExpression *construct_tuple(Parser *parser, Extent *extent, AstExpressions parts) {
    return new_expression(parser, extent, (AstExpression){AST_TUPLE, .tuple = parts});
}

AstExpression *construct_array(Parser *parser, Extent *extent, AstExpressions elements) {
    return new_expression(parser, extent, (AstExpression){AST_ARRAY, .array = elements});
}

AstExpression *construct_unary(Parser *parser, Extent *extent, AstOperator operation, AstExpression *operand) {
    return new_expression(parser, extent, (AstExpression){AST_UNARY, .unary = {operation, operand}});
}

AstExpression *construct_binary(Parser *parser, Extent *extent, AstExpression *left, AstOperator operation, Span sign,
                                AstExpression *right) {
    return new_expression(parser, extent, (AstExpression){AST_BINARY, .binary = {operation, sign, left, right}});
}

AstExpression *construct_call(Parser *parser, Extent *extent, AstExpression *callee, AstExpressions arguments) {
    return new_expression(parser, extent, (AstExpression){AST_CALL, .call = {callee, arguments}});
}

AstExpression *construct_index(Parser *parser, Extent *extent, AstExpression *base, Span brackets, AstIndices indices) {
    return new_expression(parser, extent, (AstExpression){AST_INDEX, .index = {base, brackets, indices}});
}

AstExpression *construct_field(Parser *parser, Extent *extent, AstExpression *base, AstName name) {
    return new_expression(parser, extent, (AstExpression){AST_FIELD, .field = {base, name}});
}

AstExpression *construct_tuple_field(Parser *parser, Extent *extent, AstExpression *base, AstInteger number,
                                     Span span) {
    return new_expression(parser, extent, (AstExpression){AST_TUPLE_FIELD, .tuple_field = {base, number.value, span}});
}

AstExpression *construct_if(Parser *parser, Extent *extent, AstExpression *condition, AstExpression *then,
                            AstExpression *otherwise) {
    return new_expression(parser, extent, (AstExpression){AST_IF, .conditional = {condition, then, otherwise}});
}

AstExpression *construct_map(Parser *parser, Extent *extent, AstGenerators generators, AstExpression *body) {
    return new_expression(parser, extent, (AstExpression){AST_MAP, .map = {generators, body}});
}

AstExpression *construct_lambda(Parser *parser, Extent *extent, AstPatterns parameters, AstExpression *body) {
    return new_expression(parser, extent, (AstExpression){AST_LAMBDA, .lambda = {parameters, body}});
}

AstExpression *construct_block(Parser *parser, Extent *extent, AstBlock block) {
    return new_expression(parser, extent, (AstExpression){AST_BLOCK, .block = block});
}

AstExpression *construct_parentheses(Parser *parser, Extent *extent, AstExpression *inner) {
    add_level(parser, extent);
    return inner;
}

AstIndex construct_element(Extent *extent, AstExpression *element) {
    return (AstIndex){AST_INDEX_ELEMENT, extent->span, .element = element};
}

AstIndex construct_slice(Extent *extent, AstExpression *low, AstExpression *high, AstExpression *step) {
    return (AstIndex){AST_INDEX_SLICE, extent->span, .slice = {low, high, step}};
}
