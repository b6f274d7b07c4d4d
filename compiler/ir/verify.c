// What no single op can check: that values are in scope, and that each op suits its stage and its surroundings.
#include "ir/internal.h"
#include "support/diagnostic.h"

#include <stdlib.h>

typedef struct {
    const Function *function;
    const Value **defined; // by id
    const Op *where;
} Verifier;

static bool in_scope(const Verifier *verifier, Values values, const Region *region) {
    LIST_EACH (value, values) {
        if (value->id >= verifier->function->id_count) return false;
        bool known = value_is_constant(value) || verifier->defined[value->id] == value;
        if (!known || !region_encloses(value->region, region)) return false;
    }
    return true;
}

static bool define(Verifier *verifier, Values values, const Region *region) {
    LIST_EACH (value, values) verifier->defined[value->id] = value;
    LIST_EACH (value, values)
        if (!in_scope(verifier, value_shape(value), region)) return false;
    return true;
}

static bool is_collective(const Op *op) {
    return op->opcode == OP_BARRIER || op->opcode == OP_WARP_BARRIER || op->opcode == OP_SHUFFLE ||
           op->opcode == OP_BALLOT;
}

static const char *placement_fault(const Verifier *verifier, const Op *op) {
    if (verifier->function->stage != STAGE_KERNELS)
        return op_has(op, TRAIT_MEMORY) ? "it comes only from scheduling" : NULL;
    if (op_has(op, TRAIT_ARRAYS)) return "scheduling should have removed it";
    bool in_kernel = region_kernel(op->parent);
    if (op_has(op, in_kernel ? TRAIT_ON_HOST : TRAIT_ON_DEVICE))
        return in_kernel ? "it is in a kernel" : "it is outside any kernel";
    for (const Region *region = op->parent; is_collective(op) && region->owner; region = region_parent(region))
        if (region->owner->opcode == OP_ATTEMPT) return "a failed check would skip it";
    LIST_EACH (result, op->results)
        if (in_kernel && op->region_count && value_is_pointer(result)) return "it yields a pointer in a kernel";
    return NULL;
}

static const char *region_fault(Verifier *verifier, const Region *region);

static const char *op_fault(Verifier *verifier, const Op *op) {
    verifier->where = op;
    if (!in_scope(verifier, op->operands, op->parent)) return "an operand is not in scope";
    const char *fault = op_type_fault(op);
    if (!fault) fault = placement_fault(verifier, op);
    for (int i = 0; !fault && i < op->region_count; i++) fault = region_fault(verifier, op->regions[i]);
    if (fault) return fault;
    verifier->where = op;
    return define(verifier, op->results, op->parent) ? NULL : "a size of a result is not in scope";
}

static const char *region_fault(Verifier *verifier, const Region *region) {
    verifier->where = region->owner;
    if (!define(verifier, region->parameters, region)) return "a size of a parameter is not in scope";
    EACH_OP (op, region) {
        const char *fault = op_fault(verifier, op);
        if (fault) return fault;
    }
    verifier->where = region->owner;
    return in_scope(verifier, region->yields, region) ? NULL : "a yield is not in scope";
}

const char *function_fault(const Function *function, const Op **where) {
    Verifier verifier = {function, ARENA_ARRAY(function->arena, const Value *, function->id_count)};
    const char *fault = region_fault(&verifier, function->body);
    *where = verifier.where;
    return fault;
}

void function_verify(const Function *function, const char *culprit) {
    const Op *where;
    const char *fault = function_fault(function, &where);
    if (!fault) return;
    function_print_fault(stderr, function, where, fault);
    compiler_bug(where ? where->position : function->position, "after %s, `%s` is wrong: %s", culprit,
                 where ? op_infos[where->opcode].name : function->name, fault);
}
