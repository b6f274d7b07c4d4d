// The passes that no target shapes. Each makes a new function, and may leave dead ops behind for `prune`.
#pragma once
#include "ir/rewrite.h"
#include "passes/context.h"

Function *pass_prune(const Function *function, const PassOptions *options);
Function *pass_simplify(const Function *function, const PassOptions *options);
Function *pass_hoist(const Function *function, const PassOptions *options);
Function *pass_hoist_bounds(const Function *function, const PassOptions *options);
Function *pass_flatten(const Function *function, const PassOptions *options);
Function *pass_unswitch(const Function *function, const PassOptions *options);
Function *pass_unroll(const Function *function, const PassOptions *options);

Function *pass_join_reads(const Function *function, const PassOptions *options);
Function *pass_fuse_views(const Function *function, const PassOptions *options);
Function *pass_fuse_once(const Function *function, const PassOptions *options);
Function *pass_fuse(const Function *function, const PassOptions *options);
Function *pass_fuse_rows(const Function *function, const PassOptions *options);
Function *pass_merge_reductions(const Function *function, const PassOptions *options);
Function *pass_merge(const Function *function, const PassOptions *options);

Function *pass_multiply_add(const Function *function, const PassOptions *options);
Function *pass_narrow(const Function *function, const PassOptions *options);
Function *pass_own(const Function *function, const PassOptions *options);

// What `unswitch` does to one `map`; false if it has no such branch.
bool unswitch_map(Rewriter *r, const Op *map);

// Whether the op runs no parallel op, prints nothing, and makes no array but by updating one in place. One thread
// can then run all of it on the arrays as they lie.
bool op_is_sequential(const Op *op);
// For a result of such an op: the array from before the op whose memory it has.
const Value *array_origin(const Value *array);
