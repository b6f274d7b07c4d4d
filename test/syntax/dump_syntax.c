// Prints syntax trees as S-expressions, with a line for each item and `_` for what is left out.
//
//   dump-syntax [--spans] [--comments] FILE...
//   dump-syntax [--spans] --cases FILE...    parses the rest of each line that starts with "PARSE: " as an expression
//
// `--spans` writes each expression's text after it. The status is 1 if any input was refused.
#include "syntax/parse.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Diagnostics diagnostics;
    bool spans, comments, cases;
} Dump;

static void put(const char *text) { fputs(text, stdout); }
static void put_span(Span span) { printf("%.*s", span.length, span.source->text + span.offset); }
static void begin(const char *head) { printf(" (%s", head); }
static void end(void) { put(")"); }

#define DUMP_LIST(head, list, dump_one)                                                                                \
    do {                                                                                                               \
        begin(head);                                                                                                   \
        LIST_EACH (one, list) dump_one(dump, one);                                                                     \
        end();                                                                                                         \
    } while (0)

static void dump_expression(Dump *dump, const AstExpression *node);

static void dump_node(Dump *dump, const char *head, int count, AstExpression *const children[]) {
    begin(head);
    for (int at = 0; at < count; at++) dump_expression(dump, children[at]);
    end();
}

#define DUMP_NODE(head, ...)                                                                                           \
    dump_node(dump, head, COUNT_OF(((AstExpression *[]){__VA_ARGS__})), (AstExpression *[]){__VA_ARGS__})

static void dump_type(Dump *dump, const AstType *type) {
    if (!type) {
        put(" _");
        return;
    }
    switch (type->kind) {
    case AST_TYPE_NAME:
        put(" ");
        if (type->named.module.text) printf("%s.", type->named.module.text);
        put(type->named.name.text);
        break;
    case AST_TYPE_ARRAY:
        begin("array");
        LIST_EACH (size, type->array.sizes) dump_expression(dump, size);
        put(" of");
        dump_type(dump, type->array.element);
        end();
        break;
    case AST_TYPE_TUPLE: DUMP_LIST("tuple", type->tuple, dump_type); break;
    }
}

static void dump_pattern(Dump *dump, const AstPattern *pattern) {
    switch (pattern->kind) {
    case AST_PATTERN_NAME: printf(" %s", pattern->name); break;
    case AST_PATTERN_TUPLE: DUMP_LIST("tuple", pattern->tuple, dump_pattern); break;
    }
}

static void dump_loop(Dump *dump, const char *head, AstGenerators generators, const AstExpression *body) {
    begin(head);
    LIST_EACH (generator, generators) {
        begin("in");
        dump_pattern(dump, generator.pattern);
        dump_expression(dump, generator.source);
        end();
    }
    dump_expression(dump, body);
    end();
}

static void dump_statement(Dump *dump, const AstStatement *node) {
    switch (node->kind) {
    case AST_STATEMENT_LET:
        begin(node->let.is_var ? "var" : "let");
        dump_pattern(dump, node->let.pattern);
        dump_type(dump, node->let.type);
        dump_expression(dump, node->let.value);
        end();
        break;
    case AST_STATEMENT_ASSIGN: {
        const char *sign = node->assign.is_compound ? ast_operator_spelling(node->assign.operation) : "";
        DUMP_NODE(arena_format(dump->diagnostics.arena, "%s=", sign), node->assign.place, node->assign.value);
        break;
    }
    case AST_STATEMENT_FOR: dump_loop(dump, "for", node->for_loop.generators, node->for_loop.body); break;
    case AST_STATEMENT_WHILE: DUMP_NODE("while", node->while_loop.condition, node->while_loop.body); break;
    case AST_STATEMENT_IF:
    case AST_STATEMENT_CALL: DUMP_NODE("do", node->expression); break;
    case AST_STATEMENT_BREAK: put(" (break)"); break;
    case AST_STATEMENT_ASSERT:
        begin("assert");
        dump_expression(dump, node->assertion.condition);
        DUMP_LIST("message", node->assertion.message, dump_expression);
        end();
        break;
    case AST_STATEMENT_PRINT: DUMP_LIST("print", node->print, dump_expression); break;
    }
}

static void dump_index(Dump *dump, AstIndex index) {
    switch (index.kind) {
    case AST_INDEX_ELEMENT: dump_expression(dump, index.element); break;
    case AST_INDEX_SLICE: DUMP_NODE("slice", index.slice.low, index.slice.high, index.slice.step); break;
    }
}

static void put_suffix(const char *suffix) {
    if (suffix) printf(":%s", suffix);
}

static void dump_expression(Dump *dump, const AstExpression *node) {
    if (!node) {
        put(" _");
        return;
    }
    switch (node->kind) {
    case AST_INTEGER:
        printf(" %" PRIu64, node->integer.value);
        put_suffix(node->integer.suffix);
        break;
    case AST_FLOAT:
        printf(" (float %s %.17g)", node->floating.text, node->floating.value);
        put_suffix(node->floating.suffix);
        break;
    case AST_BOOL: put(node->boolean ? " #true" : " #false"); break;
    case AST_STRING: printf(" <%s>", node->string); break;
    case AST_NAME: printf(" %s", node->name); break;
    case AST_TUPLE: DUMP_LIST("tuple", node->tuple, dump_expression); break;
    case AST_ARRAY: DUMP_LIST("array", node->array, dump_expression); break;
    case AST_UNARY: DUMP_NODE(ast_operator_spelling(node->unary.operation), node->unary.operand); break;
    case AST_BINARY:
        DUMP_NODE(ast_operator_spelling(node->binary.operation), node->binary.left, node->binary.right);
        break;
    case AST_CALL:
        begin("call");
        dump_expression(dump, node->call.callee);
        LIST_EACH (argument, node->call.arguments) dump_expression(dump, argument);
        end();
        break;
    case AST_INDEX:
        begin("index");
        dump_expression(dump, node->index.base);
        LIST_EACH (index, node->index.indices) dump_index(dump, index);
        end();
        break;
    case AST_FIELD:
        dump_expression(dump, node->field.base);
        printf(".%s", node->field.name.text);
        break;
    case AST_TUPLE_FIELD:
        dump_expression(dump, node->tuple_field.base);
        printf(".#%" PRIu64, node->tuple_field.number);
        break;
    case AST_IF:
        DUMP_NODE("if", node->conditional.condition, node->conditional.then, node->conditional.otherwise);
        break;
    case AST_MAP: dump_loop(dump, "map", node->map.generators, node->map.body); break;
    case AST_LAMBDA:
        begin("lambda");
        LIST_EACH (parameter, node->lambda.parameters) dump_pattern(dump, parameter);
        dump_expression(dump, node->lambda.body);
        end();
        break;
    case AST_BLOCK:
        begin("block");
        LIST_EACH (statement, node->block.statements) dump_statement(dump, statement);
        dump_expression(dump, node->block.value);
        end();
        break;
    }
    if (!dump->spans) return;
    put("`");
    put_span(node->span);
    put("`");
}

static void dump_field(Dump *dump, AstField field) {
    begin(field.name.text);
    dump_type(dump, field.type);
    end();
}

static void dump_parameter(Dump *dump, AstParameter parameter) {
    begin(parameter.name.text);
    dump_type(dump, parameter.type);
    dump_expression(dump, parameter.default_value);
    end();
}

static void dump_item(Dump *dump, const AstItem *item) {
    if (item->documentation) printf("documented <%s>\n", item->documentation);
    printf("%s:", item->name.text);
    switch (item->kind) {
    case AST_ITEM_IMPORT: put(" import"); break;
    case AST_ITEM_CONST:
        put(" const");
        dump_type(dump, item->constant.type);
        dump_expression(dump, item->constant.value);
        break;
    case AST_ITEM_STRUCT: DUMP_LIST("struct", item->fields, dump_field); break;
    case AST_ITEM_FUNCTION:
        DUMP_LIST(item->function.is_entry ? "entry" : "fn", item->function.parameters, dump_parameter);
        dump_type(dump, item->function.result);
        if (item->function.named_results.count) DUMP_LIST("named", item->function.named_results, dump_field);
        dump_expression(dump, item->function.body);
        break;
    case AST_ITEM_TEST: DUMP_NODE("test", item->test); break;
    }
    put("\n");
}

static Source *read_source(Arena *arena, const char *path) {
    FILE *stream = fopen(path, "rb");
    if (!stream) {
        perror(path);
        abort();
    }
    LIST(char) text = {0};
    for (int byte; (byte = fgetc(stream)) != EOF;) LIST_PUSH(arena, text, (char)byte);
    fclose(stream);
    return source_create(arena, path, arena_text(arena, text.items, (size_t)text.count), text.count, false);
}

static void dump_file(Dump *dump, const char *path) {
    Arena *arena = dump->diagnostics.arena;
    AstFile *file = syntax_parse_file(arena, &dump->diagnostics, read_source(arena, path));
    if (!file) return;
    LIST_EACH (item, file->items) dump_item(dump, item);
    if (!dump->comments) return;
    LIST_EACH (comment, file->comments) {
        printf("comment %d:%d <", span_line(comment), span_column(comment));
        put_span(comment);
        put(">\n");
    }
}

static void dump_cases(Dump *dump, const char *path) {
    static const char mark[] = "\nPARSE: ";
    Arena *arena = dump->diagnostics.arena;
    for (const char *line = read_source(arena, path)->text; (line = strstr(line, mark));) {
        line += strlen(mark);
        size_t length = strcspn(line, "\n");
        Source *source = source_create(arena, "case", arena_text(arena, line, length), (int)length, false);
        AstExpression *expression = syntax_parse_expression(arena, &dump->diagnostics, source);
        if (!expression) continue;
        dump_expression(dump, expression);
        put("\n");
    }
}

int main(int count, char **arguments) {
    Dump dump = {{arena_create(), stdout}};
    for (int at = 1; at < count; at++) {
        if (strcmp(arguments[at], "--spans") == 0)
            dump.spans = true;
        else if (strcmp(arguments[at], "--comments") == 0)
            dump.comments = true;
        else if (strcmp(arguments[at], "--cases") == 0)
            dump.cases = true;
        else
            (dump.cases ? dump_cases : dump_file)(&dump, arguments[at]);
    }
    arena_destroy(dump.diagnostics.arena);
    return dump.diagnostics.error_count > 0;
}
