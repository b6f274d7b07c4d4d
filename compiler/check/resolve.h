// Name resolution: what each name in an item means, and which `var`s each branch and loop assigns.
//
// It needs no types and reports nothing. A generic function that is never called may name anything, so a fault is only
// noted on its node, for whoever evaluates that node.
#pragma once
#include "check/module.h"

// A name that an item binds: a parameter, a size or type variable, or a name in a pattern.
typedef struct Local {
    const char *name;
    int slot; // in the item's frames; no two locals share one
    bool is_var;
    int fence; // how many `map`s and function values are around it
    int reads;
    int place;            // among the visible ones, for as long as it is one
    struct Local *hidden; // the visible one of the same name that it hides

    // For messages.
    Span span;
    bool is_of_let;
    const struct Local *outer; // the last one that was visible before it
} Local;
typedef LIST(Local *) Locals;

typedef struct {
    // What a name or a type's name means; with neither, it is a primitive, a scalar type or unknown. A pattern or a
    // parameter has the local that it binds. A loop, its blocks and `break` have the flag that `break` sets.
    Local *local;
    Item *item;

    const char *fault;    // the name is bound twice, or the assignment or `break` is not allowed here
    Locals assigned;      // by a statement, a branch or a block, of the `var`s declared before it
    bool is_new;          // a name in a parameter's type that introduces a size variable
    bool uses_generators; // a generator whose source uses the name of an earlier one

    // Of a name that means neither a local nor an item, for its message.
    const Local *scope; // the last local that is visible there
    const char *field;  // the name after its `.`, or NULL
    bool is_assigned;
} Note;

// Does nothing the second time.
void resolve_item(Checker *c, Item *item);

// `node` is an expression, type, pattern, parameter, field, statement or generator of a resolved item.
const Note *resolve_note(const Checker *c, const void *node);

// The name in a size of the form `n` or `n + offset`, or NULL. `*offset` is NULL for the first form.
const AstExpression *resolve_size_name(const AstExpression *size, const AstExpression **offset);
