// Ownership. Up to here arrays are values; from here on `update` and `scatter` write in place. This pass copies an
// array wherever that would be seen: where it is overwritten and its old value is still needed.
//
//     %b = update %a, %i, %x;  index %a, %j   =>   %c = map { copy of %a };  %b = update %c, %i, %x;  index %a, %j
//
// Within a thread, a loop or a branch also takes over the memory of the arrays that it is handed, and the same rule
// serves. The host counts references instead, so it copies an argument, or an array that a branch has given a second
// name, only when it is about to overwrite it.
#include "analysis/uses.h"
#include "ir/rewrite.h"
#include "passes/passes.h"

// The array whose memory `array` would have if all were in place, looking no further out than `op`; or NULL.
static const Value *origin(const Value *array, const Op *op) {
    const Op *maker = array->op;
    if (!maker || (maker != op && !op_encloses(op, array->region))) return array;
    if (maker->opcode == OP_UPDATE) return origin(op_operand(maker, 0), op);
    if (maker->opcode == OP_IF) {
        // Each branch is followed only to its own start, or a chain of branches would take exponential time.
        const Value *yes = origin(maker->regions[0]->yields.items[array->place], maker);
        return yes && yes == origin(maker->regions[1]->yields.items[array->place], maker) ? origin(yes, op) : NULL;
    }
    if (maker->opcode != OP_FOR && maker->opcode != OP_LOOP) return NULL;
    int place = array->place + (maker->opcode == OP_FOR);
    const Region *body = maker->regions[0];
    bool keeps = origin(body->yields.items[1 + array->place], op) == body->parameters.items[place];
    return keeps ? origin(op_operand(maker, place), op) : NULL;
}

const Value *array_origin(const Value *array) { return origin(array, array->op); }

static bool needs_the_host(const Op *op, void *context) {
    (void)context;
    if (op_has(op, TRAIT_PARALLEL) || op->opcode == OP_PRINT) return true;
    LIST_EACH (operand, op->operands)
        if (op->opcode == OP_CHECK && value_is_array(operand)) return true;
    LIST_EACH (result, op->results)
        if (value_is_array(result) && !array_origin(result)) return true;
    return false;
}

bool op_is_sequential(const Op *op) { return !op_any(op, needs_the_host, NULL); }

// Whether one thread will run the op that the use hands the array to.
static bool is_in_a_thread(Use use) {
    const Op *op = use.op ? use.op : use.region->owner;
    if (region_outermost(op->parent, TRAIT_PARALLEL)) return true;
    for (; op; op = op->parent->owner)
        if (op_is_sequential(op) && op_gives_arrays(op)) return true;
    return false;
}

// Value numbering makes one array of two equal `fill`s. Filling the second again saves reading the first.
static Value *duplicate(Rewriter *r, const Value *array) {
    const Op *map = value_op(array, OP_MAP);
    Value *image = rewrite_value(r, array);
    if (!map || map->regions[0]->first || value_shape(array).count > op_space(map).count)
        return build_copy(r->b, image, value_shape(image));
    Values items = rewrite_inline(r, map->regions[0], build_open_map(r->b, value_shape(image)));
    return build_close(r->b, values_slice(items, array->place, 1)).items[0];
}

static Values owned(Rewriter *r, Values old, const Op *op, const Region *region) {
    Values images = rewrite_values(r, old);
    for (int i = 0; i < old.count; i++) {
        Use use = {op, region, i};
        if (!value_is_array(old.items[i]) || !use_consumes(use) || use_is_last(r->context, old.items[i], use)) continue;
        if (use_overwrites(use) || is_in_a_thread(use))
            images.items[i] =
                value_noted(duplicate(r, old.items[i]), "a copy to overwrite, because the old value is still needed");
    }
    return images;
}

static bool visit(Rewriter *r, const Op *op) {
    Values operands = owned(r, op->operands, op, op->parent);
    if (op->region_count == 0 || op_has(op, TRAIT_PARALLEL)) {
        rewrite_copy_with(r, op, operands);
        return true;
    }
    Op *copy = build_begin(r->b, (OpParts){op->opcode, operands});
    for (int i = 0; i < op->region_count; i++) {
        const Region *region = op->regions[i], *new_region = build_region(r->b, copy);
        rewrite_definitions(r, region->parameters, NULL);
        rewrite_ops(r, region, new_region->parameters);
        build_yield(r->b, owned(r, region->yields, NULL, region));
    }
    rewrite_definitions(r, op->results, copy);
    rewrite_bind_all(r, op->results, build_end(r->b, copy));
    return true;
}

Function *pass_own(const Function *function, const PassOptions *options) {
    (void)options;
    Uses uses = uses_find(function);
    Builder b = builder_start(function_create(function->arena, function->name, function->position, STAGE_OWNED));
    Rewriter r = rewriter_start(&b, function, visit, &uses);
    build_return(&b, rewrite_inline(&r, function->body, NO_VALUES));
    return b.function;
}
