// The constructors that the grammar calls.
//
// Each takes the extent of the rule that matched, which gives the node its span. Those of expressions, types and
// patterns add a level to the extent's height, and that is how the nesting limit is kept without a walk over the tree.
#pragma once
#include "syntax/parser.h"

// The extent of `count` symbols in a row. That of no text has no source.
Extent build_extent(const Extent *parts, int count);

// Items

AstItem *build_import(Parser *parser, Extent *extent, AstName name);
AstItem *build_const(Parser *parser, Extent *extent, AstName name, AstType *type, AstExpression *value);
AstItem *build_struct(Parser *parser, Extent *extent, AstName name, AstFields fields);
AstItem *build_test(Parser *parser, Extent *extent, AstName name, AstExpression *body);
AstItem *build_function(Parser *parser, Extent *extent, bool is_entry, AstName name, AstParameters parameters,
                        AstFunction result, AstExpression *body);
// Appends to the file, with the item's documentation.
void build_add_item(Parser *parser, AstItem *item);
// A function of which only the result is filled in, as build_function takes it.
AstFunction build_named_results(Parser *parser, Extent extent, AstFields fields);

// Types

AstType *build_named_type(Parser *parser, Extent *extent, AstName module, AstName name);
AstType *build_array_type(Parser *parser, Extent *extent, AstExpressions sizes, AstType *element);
AstType *build_tuple_type(Parser *parser, Extent *extent, AstTypes parts);

// Patterns

AstPattern *build_name_pattern(Parser *parser, Extent *extent, AstName name);
AstPattern *build_tuple_pattern(Parser *parser, Extent *extent, AstPatterns parts);

// Statements

AstStatement *build_let(Parser *parser, Extent *extent, bool is_var, AstPattern *pattern, AstType *type,
                        AstExpression *value);
AstStatement *build_assign(Parser *parser, Extent *extent, AstExpression *place, Span sign, AstExpression *value);
AstStatement *build_update(Parser *parser, Extent *extent, AstExpression *place, AstOperator operation, Span sign,
                           AstExpression *value);
AstStatement *build_for(Parser *parser, Extent *extent, AstGenerators generators, AstExpression *body);
AstStatement *build_while(Parser *parser, Extent *extent, AstExpression *condition, AstExpression *body);
AstStatement *build_break(Parser *parser, Extent *extent);
AstStatement *build_assert(Parser *parser, Extent *extent, AstExpression *condition, AstExpressions message);
AstStatement *build_print(Parser *parser, Extent *extent, AstExpressions message);
AstStatement *build_call_statement(Parser *parser, Extent *extent, AstExpression *call);

// While a block is gathered, its `value` is the `if` that stands last so far. Whatever is added after that `if` turns
// it into a statement. An empty statement adds the value NULL.
AstBlock build_add_value(Parser *parser, AstBlock block, AstExpression *value);
AstBlock build_add_statement(Parser *parser, AstBlock block, AstStatement *statement);

// Expressions

AstExpression *build_integer(Parser *parser, Extent *extent, AstInteger value);
AstExpression *build_float(Parser *parser, Extent *extent, AstFloat value);
AstExpression *build_bool(Parser *parser, Extent *extent, bool value);
AstExpression *build_string(Parser *parser, Extent *extent, AstName string);
AstExpression *build_name(Parser *parser, Extent *extent, AstName name);
AstExpression *build_tuple(Parser *parser, Extent *extent, AstExpressions parts);
AstExpression *build_array(Parser *parser, Extent *extent, AstExpressions elements);
AstExpression *build_unary(Parser *parser, Extent *extent, AstOperator operation, AstExpression *operand);
AstExpression *build_binary(Parser *parser, Extent *extent, AstExpression *left, AstOperator operation, Span sign,
                            AstExpression *right);
AstExpression *build_call(Parser *parser, Extent *extent, AstExpression *callee, AstExpressions arguments);
AstExpression *build_index(Parser *parser, Extent *extent, AstExpression *base, Span brackets, AstIndices indices);
AstExpression *build_field(Parser *parser, Extent *extent, AstExpression *base, AstName name);
AstExpression *build_tuple_field(Parser *parser, Extent *extent, AstExpression *base, AstInteger number, Span span);
AstExpression *build_if(Parser *parser, Extent *extent, AstExpression *condition, AstExpression *then,
                        AstExpression *otherwise);
AstExpression *build_map(Parser *parser, Extent *extent, AstGenerators generators, AstExpression *body);
AstExpression *build_lambda(Parser *parser, Extent *extent, AstPatterns parameters, AstExpression *body);
AstExpression *build_block(Parser *parser, Extent *extent, AstBlock block);
AstExpression *build_parentheses(Parser *parser, Extent *extent, AstExpression *inner);
AstIndex build_element(Extent *extent, AstExpression *element);
AstIndex build_slice(Extent *extent, AstExpression *low, AstExpression *high, AstExpression *step);
