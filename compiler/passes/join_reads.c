// An array whose size a kernel computes cannot be stored, so `fuse` copies its body to each read. In a chain of
// branches that each read the array before on both sides, the code would double at each link. This pass leaves such a
// branch with one read: a first `if` finds the place, and a second uses the element.
//
//     if %c { yield index %a, %i } { yield 2 * index %a, %j }
//       =>   %k = if %c { yield %i } { yield %j };  %x = index %a, %k;  if %c { yield %x } { yield 2 * %x }
//
// Before that, a branch between such arrays becomes a `map` that branches for each element.
#include "ir/rewrite.h"
#include "passes/fusion_plan.h"
#include "passes/passes.h"

static bool is_unstorable(const Value *value) {
    return value_is_array(value) && value->op && op_cannot_be_stored(value->op);
}

// ---- Branches between arrays ----

static Value *element_of_item(Rewriter *r, const Value *item, Values indices);

// Whether the op's results are only ever wanted an element at a time, by the branch that yields them.
static bool is_entered(const Uses *uses, const Op *op) {
    if (op->opcode != OP_IF && op->opcode != OP_MAP) return false;
    int rank = op->opcode == OP_MAP ? op_space(op).count : 0;
    LIST_EACH (result, op->results) {
        UseList list = uses_of(uses, result);
        if (list.count > 1 || (rank && value_shape(result).count != rank)) return false;
        LIST_EACH (use, list)
            if (use.op || !use.region->owner || use.region->owner->opcode != OP_IF ||
                (!rank && use.region != op->parent))
                return false;
    }
    return op_gives_arrays(op) && op_cannot_be_stored(op);
}

static Value *element_of_arm(Rewriter *r, const Region *arm, int place, Values indices) {
    EACH_OP (op, arm)
        if (!is_entered(r->context, op) || !op_is_only_yielded(r->context, op)) rewrite_op(r, op);
    return element_of_item(r, arm->yields.items[place], indices);
}

static Value *element_of_if(Rewriter *r, const Value *array, Values indices) {
    const Op *op = array->op;
    build_open_if(r->b, rewrite_value(r, op_operand(op, 0)));
    build_next(r->b, VALUES(element_of_arm(r, op->regions[0], array->place, indices)));
    return build_close(r->b, VALUES(element_of_arm(r, op->regions[1], array->place, indices))).items[0];
}

static Value *element_of_item(Rewriter *r, const Value *item, Values indices) {
    if (!item->op || !is_entered(r->context, item->op)) return build_index(r->b, rewrite_value(r, item), indices);
    if (item->op->opcode == OP_IF) return element_of_if(r, item, indices);
    return rewrite_inline(r, item->op->regions[0], indices).items[item->place];
}

static bool is_a_link(const Op *op, Arena *arena) {
    Values captures = op_captures(arena, op);
    LIST_EACH (capture, captures)
        if (is_unstorable(capture)) return true;
    return false;
}

// The branch itself stays, for its sizes and checks.
static bool branch_for_each_element(Rewriter *r, const Op *op) {
    if (op->opcode != OP_IF || !op_cannot_be_stored(op) || !is_a_link(op, r->from->arena)) return false;
    rewrite_copy(r, op);
    LIST_EACH (result, op->results) {
        if (!value_is_array(result)) continue;
        Values indices = build_open_map(r->b, rewrite_values(r, value_shape(result)));
        rewrite_bind(r, result, build_close(r->b, VALUES(element_of_if(r, result, indices))).items[0]);
    }
    return true;
}

// ---- Branches between elements ----

static bool is_read_of(const Op *op, void *array) { return op->opcode == OP_INDEX && op_operand(op, 0) == array; }

// The reads of `array` in the op, or -1 if one path through it could take two.
static int count_reads(const Op *op, Value *array) {
    if (op->opcode != OP_IF) return is_read_of(op, array);
    int total = 0;
    for (int i = 0; i < 2; i++) {
        int before = total;
        EACH_OP (inner, op->regions[i]) {
            int count = count_reads(inner, array);
            if (count < 0 || (count && total > before)) return -1;
            total += count;
        }
    }
    return total;
}

static Values locate(Rewriter *r, const Op *op, Value *array);

static Values locate_in_arm(Rewriter *r, const Region *arm, Value *array) {
    const Op *reader = arm->first;
    while (reader && !op_any(reader, is_read_of, array)) reader = reader->next;
    for (const Op *op = arm->first; reader && op != reader; op = op->next) rewrite_op(r, op);
    if (reader) return locate(r, reader, array);
    Values nowhere = values_join(r->from->arena, VALUES(build_bool(r->b, false)), NO_VALUES);
    while (nowhere.count <= value_shape(array).count) LIST_PUSH(r->from->arena, nowhere, build_size(r->b, 0));
    return nowhere;
}

// Runs the op up to its read. Gives whether it comes to one, and then the indices.
static Values locate(Rewriter *r, const Op *op, Value *array) {
    if (op->opcode == OP_INDEX)
        return values_join(r->from->arena, VALUES(build_bool(r->b, true)),
                           rewrite_values(r, values_from(op->operands, 1)));
    build_open_if(r->b, rewrite_value(r, op_operand(op, 0)));
    Values yes = locate_in_arm(r, op->regions[0], array);
    build_next(r->b, yes);
    Values no = locate_in_arm(r, op->regions[1], array);
    Values place = values_join(r->from->arena, build_close(r->b, no), NO_VALUES);
    if (yes.items[0] == no.items[0] && value_is_constant(yes.items[0])) place.items[0] = yes.items[0];
    return place;
}

static Value *read_once(Rewriter *r, const Op *op, Value *array) {
    Values place = locate(r, op, array);
    bool is_certain = value_equals(place.items[0], true);
    if (!is_certain) build_open_if(r->b, place.items[0]);
    Value *element = build_index(r->b, rewrite_value(r, array), values_from(place, 1));
    if (is_certain) return element;
    build_next(r->b, VALUES(element));
    return build_close(r->b, VALUES(build_integer(r->b, value_scalar(array), 0))).items[0];
}

// A loop may give other bits in each copy, and a message would be written twice.
static bool cannot_be_copied(const Op *op, void *unused) {
    (void)unused;
    return op_has(op, TRAIT_REPEATS) || op->opcode == OP_PRINT || op_gives_arrays(op);
}

// The context holds, by the id of an array, the element that all of its reads in the open branch stand for.
static bool join_reads(Rewriter *r, const Op *op) {
    Value **elements = r->context;
    if (op->opcode == OP_INDEX && elements[op_operand(op, 0)->id]) {
        rewrite_bind(r, op_result(op), elements[op_operand(op, 0)->id]);
        return true;
    }
    if (op->opcode != OP_IF || op_any(op, cannot_be_copied, NULL)) return false;
    Values captures = op_captures(r->from->arena, op), joined = {0};
    LIST_EACH (array, captures) {
        if (!is_unstorable(array) || elements[array->id] || count_reads(op, array) < 2) continue;
        elements[array->id] = read_once(r, op, array);
        LIST_PUSH(r->from->arena, joined, array);
    }
    rewrite_copy(r, op);
    LIST_EACH (array, joined) elements[array->id] = NULL;
    return true;
}

static bool gives_the_unstorable(const Op *op, void *unused) {
    (void)unused;
    return op_gives_arrays(op) && op_cannot_be_stored(op);
}

Function *pass_join_reads(const Function *function, const PassOptions *options) {
    if (!region_any(function->body, gives_the_unstorable, NULL)) return (Function *)function;
    Uses uses = uses_find(function);
    function = pass_prune(rewrite_function(function, branch_for_each_element, &uses), options);
    return rewrite_function(function, join_reads, ARENA_ARRAY(function->arena, Value *, function->id_count));
}
