// Replaces each math op with the standard library's function for it. That function is checked and optimised on first
// use, once for code that has the target's native approximations and once for code that has not.
#include "analysis/work.h"
#include "ir/rewrite.h"
#include "passes/passes.h"
#include "schedule/schedule.h"

enum { ROUNDS = 3 }; // enough for the library's nests of small arrays to become scalars

typedef struct {
    const PassOptions *options;
    const Target *target;
    Function *prepared[OPCODE_COUNT][2][2]; // by whether it is f64, and whether native ops serve
} Expander;

// The library's indices are in range by construction.
static bool specialise(Rewriter *r, const Op *op) {
    if (op->opcode == OP_HAS_NATIVE) rewrite_bind(r, op_result(op), build_bool(r->b, *(bool *)r->context));
    return op->opcode == OP_HAS_NATIVE || op->opcode == OP_CHECK;
}

static Function *prepare(const Expander *expander, Opcode opcode, Scalar scalar, bool has_native) {
    const MathLibrary *library = &expander->options->math;
    const PassOptions plain = {0};
    Function *function = rewrite_function(library->find(library->context, opcode, scalar), specialise, &has_native);
    for (int round = 0; round < ROUNDS; round++) {
        function = pass_prune(pass_simplify(function, &plain), &plain);
        if (!region_contains_trait(function->body, TRAIT_ARRAYS) && !region_contains(function->body, OP_FOR)) break;
        function = pass_unroll(pass_prune(pass_fuse(function, &plain), &plain), &plain);
    }
    return pass_prune(pass_fuse(function, &plain), &plain);
}

typedef struct {
    Values arguments;
    const Position *position;
} Call;

static bool inline_op(Rewriter *r, const Op *op) {
    const Call *call = r->context;
    r->b->position = call->position;
    if (op->opcode != OP_ARGUMENT) return false;
    rewrite_bind(r, op_result(op), call->arguments.items[op->attribute]);
    return true;
}

static bool visit(Rewriter *r, const Op *op) {
    Expander *expander = r->context;
    if (!op_has(op, TRAIT_MATH)) return false;
    Scalar scalar = value_scalar(op_result(op));
    bool has_native =
        expander->target->has_native_functions && region_kernel(op->parent) && op->attribute != MATH_AS_ON_HOST;
    Function **function = &expander->prepared[op->opcode][scalar == F64][has_native];
    if (!*function) *function = prepare(expander, op->opcode, scalar, has_native);
    Rewriter inliner =
        rewriter_start(r->b, *function, inline_op, &(Call){rewrite_values(r, op->operands), op->position});
    rewrite_bind_all(r, op->results, rewrite_inline(&inliner, (*function)->body, NO_VALUES));
    return true;
}

Function *pass_expand_math(const Function *function, const PassOptions *options, const Target *target) {
    return rewrite_function(function, visit, &(Expander){options, target});
}
