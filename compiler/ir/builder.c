// The builder's core, through which every op passes: check, fold, number, place.
#include "ir/internal.h"
#include "ir/numbering.h"
#include "support/diagnostic.h"

enum { MOST_IDS = 4000000 }; // docs/language.md states it

Builder builder_start(Function *function) { return (Builder){function, function->body, function->position}; }

static Values copy_values(Builder *b, Values values) { return values_join(b->function->arena, values, NO_VALUES); }

static Value *new_value(Builder *b, Type type, Region *region, Op *op, Values *siblings) {
    Value *value = ARENA_NEW(b->function->arena, Value);
    type.shape = copy_values(b, type.shape);
    *value = (Value){b->function->id_count++, type, op, region, siblings->count};
    LIST_PUSH(b->function->arena, *siblings, value);
    return value;
}

static Op op_from(const Builder *b, const OpParts *parts) {
    return (Op){.opcode = parts->opcode,
                .operands = parts->operands,
                .attribute = parts->attribute,
                .detail = parts->detail,
                .position = b->position,
                .parent = b->region};
}

// Every op of every pass begins here, so this one limit bounds the compiler's memory.
Op *build_begin(Builder *b, OpParts parts) {
    if (b->function->id_count > MOST_IDS)
        diagnostic_fatal(b->position, "by here, `%s` has come to too much code; use a loop for what repeats",
                         b->function->name);
    Op *op = ARENA_NEW(b->function->arena, Op);
    *op = op_from(b, &parts);
    op->id = b->function->id_count++;
    op->operands = copy_values(b, parts.operands);
    return op;
}

Region *build_region(Builder *b, Op *op) {
    Region *region = ARENA_NEW(b->function->arena, Region);
    *region = (Region){.owner = op, .depth = op->parent->depth + 1};
    op->regions[op->region_count++] = region;
    return b->region = region;
}

Value *build_parameter(Builder *b, Type type) { return new_value(b, type, b->region, NULL, &b->region->parameters); }

void build_yield(Builder *b, Values yields) { b->region->yields = copy_values(b, yields); }

Value *build_result(Builder *b, Op *op, Type type) { return new_value(b, type, op->parent, op, &op->results); }

void op_append(Op *op) {
    op->previous = op->parent->last;
    *(op->previous ? &op->previous->next : &op->parent->first) = op;
    op->parent->last = op;
}

static void require_well_typed(const Op *op) {
    const char *fault = op_type_fault(op);
    if (fault) compiler_bug(op->position, "ill-typed `%s`: %s", op_infos[op->opcode].name, fault);
}

static bool cannot_be_shared(const Op *op, void *context) {
    (void)context;
    return op->opcode == OP_PRINT || op_has(op, TRAIT_MEMORY);
}

static bool is_numbered(const Builder *b, const Op *op) {
    if (b->function->stage == STAGE_OWNED && op_gives_arrays(op)) return false;
    if (op->opcode == OP_LOAD) return op->attribute == ORDER_CONSTANT;
    if (op->region_count) return op->results.count && !op_any(op, cannot_be_shared, NULL);
    return op_has(op, TRAIT_REPEATABLE) || op->opcode == OP_CHECK;
}

static Values add_new(Builder *b, Op *op) {
    if (is_numbered(b, op)) numbering_add(b->function->numbering, op);
    op_append(op);
    return op->results;
}

// Gives the results of `op`, which joins its parent, or those of an op in scope that it repeats.
static Values add_unless_known(Builder *b, Op *op) {
    const Op *twin = is_numbered(b, op) ? numbering_find(b->function->numbering, op, b->region) : NULL;
    return twin ? twin->results : add_new(b, op);
}

Values build_end(Builder *b, Op *op) {
    b->region = op->parent;
    require_well_typed(op);
    numbering_leave(b->function->numbering, op);
    return add_unless_known(b, op);
}

// A math function may give other bits on the device than on the host. Once code may have been copied, moving one
// copy to the host could give a value two sets of bits, so from then on it stays on its side.
static bool must_stay_inside(const Builder *b, const Op *op, const Op *around) {
    if (!op_has(op, TRAIT_MATH) || b->function->stage == STAGE_SOURCE) return false;
    return around->opcode == OP_KERNEL || around == region_outermost(b->region, TRAIT_PARALLEL);
}

// Just outside the outermost loop that the operands allow. Leaving a mere branch would only add work.
static Region *home_of(const Builder *b, const Op *op) {
    if (!op_has(op, TRAIT_PURE)) return b->region;
    int needed = 0;
    LIST_EACH (operand, op->operands)
        if (operand->region->depth > needed) needed = operand->region->depth;
    Region *home = b->region;
    for (Region *region = home; region->depth > needed; region = region_parent(region)) {
        if (must_stay_inside(b, op, region->owner)) break;
        if (op_has(region->owner, TRAIT_REPEATS)) home = region_parent(region);
    }
    return home;
}

Value *build_constant(Builder *b, Constant constant) {
    Value result = {.type = type_scalar(constant.scalar)};
    Op wanted = {.opcode = OP_CONSTANT, .attribute = constant.bits, .results = VALUES(&result)};
    Op *op = numbering_find(b->function->numbering, &wanted, b->region);
    if (op) return op_result(op);
    op = build_begin(b, (OpParts){OP_CONSTANT, .attribute = constant.bits});
    op->parent = NULL;
    op->position = NULL;
    new_value(b, result.type, b->function->body, op, &op->results);
    numbering_add(b->function->numbering, op);
    return op_result(op);
}

// A constant goes last, and otherwise the older value first, so that numbering sees `a + b` in `b + a`.
static bool is_out_of_order(Values operands) {
    if (operands.count != 2) return false;
    const Value *x = operands.items[0], *y = operands.items[1];
    return value_is_constant(x) == value_is_constant(y) ? x->id > y->id : value_is_constant(x);
}

// Most ops that a schedule asks for fold or repeat another, so one with a single result is drafted on the stack first.
// Gives what stands for it, or NULL if it is new.
static Value *find_equal(Builder *b, const OpParts *parts) {
    Value result = {.type = parts->types[0]};
    Op draft = op_from(b, parts);
    draft.results = VALUES(&result);
    result.op = &draft;
    result.region = draft.parent = home_of(b, &draft);
    require_well_typed(&draft);
    Value *folded = fold_op(b, parts);
    if (folded || !is_numbered(b, &draft)) return folded;
    const Op *twin = numbering_find(b->function->numbering, &draft, b->region);
    return twin ? op_result(twin) : NULL;
}

Values build_op(Builder *b, OpParts parts) {
    if (parts.opcode == OP_CHECK && value_equals(parts.operands.items[0], true)) return NO_VALUES;
    Value *swapped[2];
    if ((op_infos[parts.opcode].traits & TRAIT_COMMUTES) && is_out_of_order(parts.operands)) {
        swapped[0] = parts.operands.items[1];
        swapped[1] = parts.operands.items[0];
        parts.operands.items = swapped;
    }
    Value *equal = parts.result_count == 1 ? find_equal(b, &parts) : NULL;
    if (equal) return equal->op && equal->op->results.count == 1 ? equal->op->results : copy_values(b, VALUES(equal));

    Op *op = build_begin(b, parts);
    op->parent = home_of(b, op);
    for (int i = 0; i < parts.result_count; i++) build_result(b, op, parts.types[i]);
    if (parts.result_count == 1) return add_new(b, op);
    require_well_typed(op);
    return add_unless_known(b, op);
}

void build_return(Builder *b, Values results) { build_yield(b, results); }
