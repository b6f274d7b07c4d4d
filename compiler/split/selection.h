// An op that ranges over what a `filter` has kept, and reads each of those elements only at its own index. It can
// follow the filter in the same piece. That matters for a filter of rows, which keeps their numbers and then gathers
// them:
//
//     count, kept = filter n { |i| .., i };  map count, k { |j, c| x[kept[j], c] }
//
// `kept[j]` lies in the piece, so `x` needs only a window.
#pragma once
#include "split/windows.h"

// `cut` is the op, or the `reduce` in it. The result has no `filter` if the op is not of this kind along `axis`.
Cursor selection_find(Arena *arena, const Op *op, const Op *cut, int axis);
