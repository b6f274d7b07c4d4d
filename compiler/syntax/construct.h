// The constructors that the grammar calls.
//
// Each takes the extent of the rule that matched, which gives the node its span. Those of expressions, types and
// patterns add a level to the extent's height, and that is how the nesting limit is kept without a walk over the tree.
#pragma once
#include "syntax/parser.h"

// The extent of `count` symbols in a row. That of no text has no source.
Extent construct_extent(const Extent *parts, int count);

// Items

AstItem *construct_import(Parser *parser, Extent *extent, AstName name);
AstItem *construct_const(Parser *parser, Extent *extent, AstName name, AstType *type, AstExpression *value);
AstItem *construct_struct(Parser *parser, Extent *extent, AstName name, AstFields fields);
AstItem *construct_test(Parser *parser, Extent *extent, AstName name, AstExpression *body);
AstItem *construct_function(Parser *parser, Extent *extent, bool is_entry, AstName name, AstParameters parameters,
                            AstFunction result, AstExpression *body);
// Appends to the file, with the item's documentation.
void construct_add_item(Parser *parser, AstItem *item);
// A function of which only the result is filled in, as construct_function takes it.
AstFunction construct_named_results(Parser *parser, Extent extent, AstFields fields);

// Types

AstType *construct_named_type(Parser *parser, Extent *extent, AstName module, AstName name);
AstType *construct_array_type(Parser *parser, Extent *extent, AstExpressions sizes, AstType *element);
AstType *construct_tuple_type(Parser *parser, Extent *extent, AstTypes parts);

// Patterns

AstPattern *construct_name_pattern(Parser *parser, Extent *extent, AstName name);
AstPattern *construct_tuple_pattern(Parser *parser, Extent *extent, AstPatterns parts);

// Statements

AstStatement *construct_let(Parser *parser, Extent *extent, bool is_var, AstPattern *pattern, AstType *type,
                            AstExpression *value);
AstStatement *construct_assign(Parser *parser, Extent *extent, AstExpression *place, Span sign, AstExpression *value);
AstStatement *construct_update(Parser *parser, Extent *extent, AstExpression *place, AstOperator operation, Span sign,
                               AstExpression *value);
AstStatement *construct_for(Parser *parser, Extent *extent, AstGenerators generators, AstExpression *body);
AstStatement *construct_while(Parser *parser, Extent *extent, AstExpression *condition, AstExpression *body);
AstStatement *construct_break(Parser *parser, Extent *extent);
AstStatement *construct_assert(Parser *parser, Extent *extent, AstExpression *condition, AstExpressions message);
AstStatement *construct_print(Parser *parser, Extent *extent, AstExpressions message);
AstStatement *construct_call_statement(Parser *parser, Extent *extent, AstExpression *call);

// While a block is gathered, its `value` is the `if` that stands last so far. Whatever is added after that `if` turns
// it into a statement. An empty statement adds the value NULL.
AstBlock construct_add_value(Parser *parser, AstBlock block, AstExpression *value);
AstBlock construct_add_statement(Parser *parser, AstBlock block, AstStatement *statement);

// Expressions

AstExpression *construct_integer(Parser *parser, Extent *extent, AstInteger value);
AstExpression *construct_float(Parser *parser, Extent *extent, AstFloat value);
AstExpression *construct_bool(Parser *parser, Extent *extent, bool value);
AstExpression *construct_string(Parser *parser, Extent *extent, AstName string);
AstExpression *construct_name(Parser *parser, Extent *extent, AstName name);
AstExpression *construct_tuple(Parser *parser, Extent *extent, AstExpressions parts);
AstExpression *construct_array(Parser *parser, Extent *extent, AstExpressions elements);
AstExpression *construct_unary(Parser *parser, Extent *extent, AstOperator operation, AstExpression *operand);
AstExpression *construct_binary(Parser *parser, Extent *extent, AstExpression *left, AstOperator operation, Span sign,
                                AstExpression *right);
AstExpression *construct_call(Parser *parser, Extent *extent, AstExpression *callee, AstExpressions arguments);
AstExpression *construct_index(Parser *parser, Extent *extent, AstExpression *base, Span brackets, AstIndices indices);
AstExpression *construct_field(Parser *parser, Extent *extent, AstExpression *base, AstName name);
AstExpression *construct_tuple_field(Parser *parser, Extent *extent, AstExpression *base, AstInteger number, Span span);
AstExpression *construct_if(Parser *parser, Extent *extent, AstExpression *condition, AstExpression *then,
                            AstExpression *otherwise);
AstExpression *construct_map(Parser *parser, Extent *extent, AstGenerators generators, AstExpression *body);
AstExpression *construct_lambda(Parser *parser, Extent *extent, AstPatterns parameters, AstExpression *body);
AstExpression *construct_block(Parser *parser, Extent *extent, AstBlock block);
AstExpression *construct_parentheses(Parser *parser, Extent *extent, AstExpression *inner);
AstIndex construct_element(Extent *extent, AstExpression *element);
AstIndex construct_slice(Extent *extent, AstExpression *low, AstExpression *high, AstExpression *step);
