// Files, their items and their imports.
#pragma once
#include "check/checker.h"
#include "syntax/ast.h"

struct Item {
    const AstItem *ast;
    Module *module;
    Item *overload;             // the next function of the same name
    Module *imported;           // for an import
    const AstExpression *value; // of a `const`, which `-D` may have replaced

    bool is_resolved;
    int slot_count;
    LIST(const struct Local *) locals;   // all that it binds
    LIST(const AstExpression *) unbound; // its names that mean neither a local nor an item
    LIST(const char *) reported_names;   // those of them that were found to be unknown
    bool is_faulty;                      // it was checked on its own and refused, so its callers fail without a word

    // The value of a `const` in one function, or the type of a struct in all.
    Datum *datum;
    const Function *datum_function;
    const Function *started_in; // while it is being evaluated
};

typedef LIST(Item *) Items;

struct Module {
    const char *name;
    const Source *source;
    Items items;   // in source order
    Items by_name; // all but tests
    uint64_t device, inode;
    bool is_loading;
};

// These parse a file and all that it imports, each once, and return NULL after reporting a fault. `c->modules` then
// has each module after its imports.
Module *module_load_main(Checker *c, const char *path);
Module *module_load_library(Checker *c, const char *name);

// The first item of this name, or NULL.
Item *module_find(const Module *module, const char *name);
// The same for a name in `module`'s own text, which may also mean an item of the prelude.
Item *module_look_up(const Checker *c, const Module *module, const char *name);
// Whether `module` may use this name of the prelude: those that start with `_` are for the standard library alone.
bool module_may_use(const Module *module, const char *name);
