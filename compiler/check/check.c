#include "check/check.h"

#include "check/entry.h"
#include "check/expression.h"
#include "check/statement.h"
#include "check/type.h"

Checker *checker_create(Arena *arena, Diagnostics *diagnostics, CheckOptions options) {
    Checker *c = ARENA_NEW(arena, Checker);
    *c = (Checker){arena, diagnostics, options};
    c->prelude = module_load_library(c, "prelude");
    if (!c->prelude) compiler_bug(NULL, "the prelude is faulty");
    return c;
}

// Builds the item as a function of its own.
static bool check_item(Checker *c, Item *item, Entry *entry) {
    const AstItem *ast = item->ast;
    bool is_test = ast->kind == AST_ITEM_TEST;
    // Kernels are named after their function, and a title may be any text.
    checker_begin(c, item, is_test ? arena_format(c->arena, "test%d", c->program.entries.count) : ast->name.text);
    *entry = (Entry){ast->name.text, ast->documentation, is_test, c->b->function};
    switch (ast->kind) {
    case AST_ITEM_IMPORT: break;
    case AST_ITEM_CONST: expression_constant(c, item); break;
    case AST_ITEM_STRUCT: type_of_record(c, item); break;
    case AST_ITEM_FUNCTION: entry_check_function(c, entry); break;
    case AST_ITEM_TEST: statement_run_effect(c, ast->test); break;
    }
    item->is_faulty = c->failed;
    if (!c->failed) function_verify(entry->function, "checking");
    return !c->failed;
}

static bool is_exported(const Checker *c, const AstItem *ast) {
    return ast->kind == AST_ITEM_TEST ? c->options.with_tests
                                      : ast->kind == AST_ITEM_FUNCTION && ast->function.is_entry;
}

Program checker_check_file(Checker *c, const char *path) {
    const Module *main = module_load_main(c, path);
    if (!main) return c->program;
    // The standard library has its own tests, so here its functions are checked only as they are called.
    LIST_EACH (module, c->modules)
        LIST_EACH (item, module->items) {
            Entry entry;
            if (module->source->is_library || c->gave_up) break;
            if (check_item(c, item, &entry) && module == main && is_exported(c, item->ast))
                LIST_PUSH(c->arena, c->program.entries, entry);
            c->earlier_work += checker_work(c);
        }
    c->earlier_work = 0; // the math functions come later, and are not the program's to pay for
    return c->program;
}

Function *checker_find_math(void *checker, Opcode opcode, Scalar scalar) {
    Checker *c = checker;
    Function **function = &c->math[opcode][scalar == F64];
    if (*function) return *function;
    const char *name = opcode == OP_FLOAT_REMAINDER ? "remainder" : op_infos[opcode].name;
    const Module *module = module_load_library(c, scalar == F64 ? "math64" : "math32");
    Item *item = module ? module_find(module, name) : NULL;
    Entry entry;
    if (!item || !check_item(c, item, &entry))
        compiler_bug(NULL, "the standard library has no sound `%s` for %s", name, scalar_name(scalar));
    return *function = entry.function;
}
