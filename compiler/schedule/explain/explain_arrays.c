// Why each array is stored. This is asked before scheduling, whose branches among forms would hide the reasons.
#include "schedule/explain/explain.h"

#include "passes/fusion_plan.h"

typedef struct {
    Arena *arena;
    FusionPlan plan;
} Reasons;

static const char *why_it_is_kept(const Reasons *reasons, const Value *array) {
    LIST_EACH (use, uses_of(&reasons->plan.uses, array)) {
        const Op *owner = use.op ? use.op : use.region->owner;
        if (!owner) return "it is a result";
        if (use_overwrites(use))
            return owner->opcode == OP_SCATTER ? "a scatter writes into it" : "it is updated in place";
        if (use_consumes(use)) return owner->opcode == OP_IF ? "a branch gives it" : "a loop carries it";
    }
    return NULL;
}

// An update keeps its array's memory, so the user's name for the outcome serves for that memory too.
static const char *name_of(const Reasons *reasons, const Value *array) {
    LIST_EACH (use, uses_of(&reasons->plan.uses, array)) {
        if (array->name || !use_overwrites(use)) continue;
        int first = use.op->opcode == OP_SCATTER ? op_space(use.op).count : 0;
        return name_of(reasons, use.op->results.items[use.place - first]);
    }
    return array->name;
}

static bool note_results(const Op *op, void *context) {
    const Reasons *reasons = context;
    LIST_EACH (result, op->results) {
        if (!value_is_array(result) || !(op_has(op, TRAIT_PARALLEL) || op->opcode == OP_PACK)) continue;
        const char *reason = why_it_is_kept(reasons, result);
        if (!reason) reason = reasons->plan.verdicts[op->id].reason;
        if (reason && op->opcode != OP_SCATTER)
            value_noted(result, arena_format(reasons->arena, "stored because %s", reason));
        result->name = name_of(reasons, result);
    }
    return false;
}

void explain_note_arrays(const Function *function, const PassOptions *options) {
    Reasons reasons = {function->arena, fusion_plan(function, options->no_fuse ? FUSE_FORCED : FUSE_ALL)};
    region_any(function->body, note_results, &reasons);
}
