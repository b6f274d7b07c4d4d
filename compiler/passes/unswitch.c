// Takes a branch out of a `map` where all rows go the same way, and the branch is nearly all of their work. Each side
// then gets a schedule of its own, and what is the same for all rows can leave it.
//
//     map %m { yield if %c { A } { B } }   =>   if %c { map %m { A } } { map %m { B } }
#include "analysis/work.h"
#include "passes/passes.h"

enum { COPIED_WEIGHT = 200 }; // of the rest of the body

static const Op *find_branch(const Op *map, const Region *region) {
    EACH_OP (op, region)
        if (op->opcode == OP_IF && op_needs_memory(op, NULL) && !op_encloses(map, op_operand(op, 0)->region))
            return region_size(region) - op_size(op) <= COPIED_WEIGHT ? op : NULL;
    return NULL;
}

// Inside each copy the condition is a constant, and `simplify` then drops the other side.
static Values copy_for_each_side(Rewriter *r, const Op *map, const Op *branch) {
    Builder *b = r->b;
    if (!branch) {
        rewrite_copy(r, map);
        return rewrite_values(r, map->results);
    }
    const Value *old = op_operand(branch, 0);
    Value *condition = rewrite_value(r, old);
    if (value_is_constant(condition))
        return copy_for_each_side(r, map, find_branch(map, branch->regions[value_equals(condition, false)]));
    build_open_if(b, condition);
    rewrite_bind(r, old, build_bool(b, true));
    build_next(b, copy_for_each_side(r, map, branch));
    rewrite_bind(r, old, build_bool(b, false));
    Values results = build_close(b, copy_for_each_side(r, map, branch));
    rewrite_bind(r, old, condition);
    return results;
}

bool unswitch_map(Rewriter *r, const Op *map) {
    const Op *branch = find_branch(map, map->regions[0]);
    if (branch) rewrite_bind_all(r, map->results, copy_for_each_side(r, map, branch));
    return branch;
}

static bool visit(Rewriter *r, const Op *op) {
    return op->opcode == OP_MAP && !region_outermost(op->parent, TRAIT_PARALLEL) && unswitch_map(r, op);
}

Function *pass_unswitch(const Function *function, const PassOptions *options) {
    (void)options;
    return rewrite_function(function, visit, NULL);
}
