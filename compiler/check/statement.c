#include "check/statement.h"

#include "check/assign.h"
#include "check/branch.h"
#include "check/expression.h"
#include "check/loop.h"
#include "check/message.h"
#include "check/type.h"
#include "check/unknown.h"
#include "check/untyped.h"
#include "check/variable.h"

static Size keep_any(Checker *c, Datum *datum, int axis, Size declared, void *context) {
    (void)context;
    if (!declared.is_any) return datum->shape.items[axis];
    if (c->depth) checker_fail(c, "a `var` with `_` for a size is allowed only outside any `map`");
    return declared;
}

static bool run_let(Checker *c, const AstStatement *node) {
    checker_move(c, node->let.value->span);
    Datum *datum = expression_evaluate(c, node->let.value);
    Datum *declared = datum && node->let.type ? type_evaluate(c, node->let.type) : NULL;
    if (node->let.type) datum = type_conform(c, datum, declared);
    if (node->let.is_var) {
        datum = require_fixed(c, untyped_settle(c, require_data(c, datum)), "put in a `var`");
        if (declared) datum = datum_resize(c, datum, declared, keep_any, NULL);
    }
    return variable_bind(c, node->let.pattern, datum);
}

static bool run_without_value(Checker *c, const AstExpression *node, const char *help) {
    Datum *datum = expression_evaluate(c, node);
    if (!datum || datum->kind == DATUM_NOTHING) return datum;
    checker_report_at(c, node->span, "this value is not used");
    checker_help(c, "%s", help);
    return false;
}

static bool run_break(Checker *c, const AstStatement *node) {
    const Note *note = resolve_note(c, node);
    if (note->fault) return checker_fail(c, "%s", note->fault);
    loop_set_flag(c, note->local, true);
    return true;
}

static bool run(Checker *c, const AstStatement *node) {
    switch (node->kind) {
    case AST_STATEMENT_LET: return run_let(c, node);
    case AST_STATEMENT_ASSIGN: return assign_run(c, node);
    case AST_STATEMENT_FOR: return loop_for(c, node);
    case AST_STATEMENT_WHILE: return loop_while(c, node);
    case AST_STATEMENT_IF: return statement_run_effect(c, node->expression);
    case AST_STATEMENT_CALL:
        return run_without_value(c, node->expression,
                                 "name it with `let`, or make it the value of its block: last, and without `;`");
    case AST_STATEMENT_BREAK: return run_break(c, node);
    case AST_STATEMENT_ASSERT: return message_assert(c, node);
    case AST_STATEMENT_PRINT: break;
    }
    return message_print(c, node);
}

// What a refused statement may have left in disorder.
typedef struct {
    Builder builder;
    Frame *frame;
    int depth, nesting;
    Data assigned;
} Checkpoint;

// Goes back to before a refused statement. The ops that it left open are never closed.
static void recover(Checker *c, const AstStatement *node, const Checkpoint *before) {
    *c->b = before->builder;
    c->frame = before->frame;
    c->depth = before->depth;
    c->nesting = before->nesting;
    variables_restore(c, resolve_note(c, node)->assigned, before->assigned);
    if (node->kind == AST_STATEMENT_LET) variable_bind_faulty(c, node->let.pattern);
    unknown_names_in(c, node->span);
    c->failed = c->gave_up || c->frame->item->module->source->is_library;
}

bool statement_run(Checker *c, const AstStatement *node) {
    Checkpoint before = {*c->b, c->frame, c->depth, c->nesting, variables_save(c, resolve_note(c, node)->assigned)};
    checker_move(c, node->span);
    bool passed = checker_descend(c) && run(c, node) && !c->failed;
    checker_ascend(c);
    c->b->position = before.builder.position;
    if (!passed) recover(c, node, &before);
    return passed;
}

void *statement_check_rest(Checker *c, const AstExpression *node, int first, bool wants_value) {
    const AstBlock *block = &node->block;
    for (int i = first; i < block->statements.count && !c->failed; i++) statement_run(c, block->statements.items[i]);
    if (!block->value || c->failed) return checker_fail_quietly(c);
    if (wants_value || block->value->kind != AST_IF)
        expression_evaluate(c, block->value);
    else
        statement_run_effect(c, block->value);
    if (c->failed) unknown_names_in(c, block->value->span);
    return checker_fail_quietly(c);
}

static bool run_block(Checker *c, const AstExpression *node, int first);

// What follows a statement that may `break` runs only if it did not.
static bool run_rest(Checker *c, const AstExpression *node, int first) {
    const Note *note = resolve_note(c, node);
    Branch branch = branch_open(c, loop_goes_on(c, note->local), note->assigned);
    Datum **flag = &c->frame->slots[note->local->slot], *before = *flag;
    loop_set_flag(c, note->local, false);
    if (!checker_descend(c) || !run_block(c, node, first)) return false;
    checker_ascend(c);
    // Without a further `break`, the branch need not carry the flag.
    if (value_equals((*flag)->value, false)) *flag = before;
    branch_switch(c, &branch);
    return branch_close(c, &branch, &datum_nothing, &datum_nothing);
}

static bool run_block(Checker *c, const AstExpression *node, int first) {
    const AstBlock *block = &node->block;
    const Local *flag = resolve_note(c, node)->local;
    for (int i = first; i < block->statements.count; i++) {
        if (!statement_run(c, block->statements.items[i])) return statement_check_rest(c, node, i + 1, false);
        bool is_last = i + 1 == block->statements.count && !block->value;
        if (flag && !is_last && !value_equals(c->frame->slots[flag->slot]->value, false))
            return run_rest(c, node, i + 1);
    }
    if (!block->value) return true;
    if (block->value->kind == AST_IF) return statement_run_effect(c, block->value);
    return run_without_value(c, block->value, "this block gives no value: assign to a `var`, or collect with `map`");
}

static bool run_if(Checker *c, const AstExpression *node) {
    Datum *condition = expression_condition(c, node->conditional.condition);
    if (!condition) return false;
    Branch branch = branch_open(c, condition, resolve_note(c, node)->assigned);
    if (!statement_run_effect(c, node->conditional.then)) return false;
    branch_switch(c, &branch);
    if (node->conditional.otherwise && !statement_run_effect(c, node->conditional.otherwise)) return false;
    return branch_close(c, &branch, &datum_nothing, &datum_nothing);
}

bool statement_run_effect(Checker *c, const AstExpression *node) {
    const Position *before = checker_move(c, node->span);
    bool passed = checker_descend(c) && (node->kind == AST_IF ? run_if(c, node) : run_block(c, node, 0));
    checker_ascend(c);
    c->b->position = before;
    return passed;
}
