#include "driver/pipeline.h"

#include "passes/passes.h"
#include "schedule/explain/explain.h"
#include "schedule/schedule.h"
#include "support/stopwatch.h"
#include <string.h>

typedef struct {
    const char *name;
    Function *(*run)(const Function *function, const PassOptions *options);
    Function *(*run_for)(const Function *function, const PassOptions *options, const Target *target);
} Pass;

static const Pass passes[] = {
    {"prune", pass_prune},
    {"simplify", pass_simplify},
    {"hoist", pass_hoist},
    {"hoist-bounds", pass_hoist_bounds},
    {"flatten", pass_flatten},
    {"unroll", pass_unroll},
    {"fuse-views", pass_fuse_views},
    {"fuse-once", pass_fuse_once},
    {"fuse", pass_fuse},
    {"merge-reductions", pass_merge_reductions},
    {"merge", pass_merge},
    {"narrow", pass_narrow},
    {"multiply-add", pass_multiply_add},
    {"distribute", .run_for = pass_distribute},
    {"overlay", .run_for = pass_overlay},
    {"own", pass_own},
    {"schedule", .run_for = pass_schedule},
    {"widen", .run_for = pass_widen},
    {"expand-math", .run_for = pass_expand_math},
    {"cheapen", .run_for = pass_cheapen},
};

// A group of passes runs again until the function keeps its outline, at most `rounds` times.
typedef struct {
    int rounds;
    const char *names[10];
} Group;

static const Group optimizing[] = {
    // No arithmetic is copied before `multiply-add`.
    {8, {"simplify", "hoist", "flatten", "fuse-views", "simplify", "fuse-once", "unroll", "merge-reductions"}},
    {1, {"multiply-add"}},
    {8, {"fuse", "simplify", "hoist", "flatten", "fuse", "unroll", "merge"}},
    {1, {"narrow"}},
    {4, {"hoist-bounds", "hoist"}}, // last, since the analysis learns less from its checks
};

static const Group scheduling[] = {
    {4, {"distribute", "flatten", "fuse-views", "simplify"}},
    {1, {"overlay", "own", "schedule", "simplify", "multiply-add", "widen", "expand-math", "cheapen"}},
};

static const Pass *find_pass(const char *name) {
    for (int i = 0; i < COUNT_OF(passes); i++)
        if (strcmp(name, passes[i].name) == 0) return &passes[i];
    return NULL;
}

bool pipeline_has_pass(const char *name) { return find_pass(name); }

const char *pipeline_pass_names(Arena *arena) {
    const char *names = passes[0].name;
    for (int i = 1; i < COUNT_OF(passes); i++) names = arena_format(arena, "%s, %s", names, passes[i].name);
    return names;
}

// What a pass leaves dead is pruned before the next one counts uses.
Function *pipeline_run_pass(const Pipeline *pipeline, const char *name, const Target *target, Function *function) {
    const Pass *pass = find_pass(name);
    Stopwatch stopwatch = stopwatch_start(pipeline->time_passes);
    function =
        pass->run ? pass->run(function, &pipeline->options) : pass->run_for(function, &pipeline->options, target);
    function_verify(function, name);
    function = pass_prune(function, &pipeline->options);
    stopwatch_lap(&stopwatch, name);
    if (pipeline->print_after &&
        (strcmp(pipeline->print_after, name) == 0 || strcmp(pipeline->print_after, "all") == 0)) {
        fprintf(stderr, "// after %s\n", name);
        function_print(stderr, function);
    }
    return function;
}

static bool add_to_outline(const Op *op, void *context) {
    uint64_t *outline = context;
    if (!op_has(op, TRAIT_PURE))
        *outline = *outline * 1000003 + (uint64_t)(op->opcode + 256 * (op->parent->depth + 64 * op->results.count));
    return false;
}

// A hash of all but the scalar arithmetic.
static uint64_t outline_of(const Function *function) {
    uint64_t outline = 0;
    region_any(function->body, add_to_outline, &outline);
    return outline;
}

static Function *run_groups(const Pipeline *pipeline, const Group *groups, int count, const Target *target,
                            Function *function) {
    for (const Group *group = groups; group < groups + count; group++) {
        for (int round = 0; round < group->rounds; round++) {
            uint64_t before = outline_of(function);
            for (const char *const *name = group->names; *name; name++)
                function = pipeline_run_pass(pipeline, *name, target, function);
            if (outline_of(function) == before) break;
        }
    }
    return function;
}

Function *pipeline_optimize(const Pipeline *pipeline, Function *function) {
    function = pipeline_run_pass(pipeline, "prune", NULL, function);
    return run_groups(pipeline, optimizing, COUNT_OF(optimizing), NULL, function);
}

Function *pipeline_schedule(const Pipeline *pipeline, const Target *target, Function *function) {
    const PassOptions *options = &pipeline->options;
    if (options->explanation) explain_note_arrays(function, options);
    function = run_groups(pipeline, scheduling, COUNT_OF(scheduling), target, function);
    if (options->explanation) explain_function(function, options, target);
    return function;
}
