#include "driver/pipeline.h"

#include "passes/passes.h"
#include "schedule/explain/explain.h"
#include "schedule/schedule.h"
#include "support/stopwatch.h"
#include "support/text.h"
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
    {"unswitch", pass_unswitch},
    {"unroll", pass_unroll},
    {"join-reads", pass_join_reads},
    {"fuse-views", pass_fuse_views},
    {"fuse-once", pass_fuse_once},
    {"fuse", pass_fuse},
    {"fuse-rows", pass_fuse_rows},
    {"merge-reductions", pass_merge_reductions},
    {"merge", pass_merge},
    {"narrow", pass_narrow},
    {"multiply-add", pass_multiply_add},
    {"distribute", .run_for = pass_distribute},
    {"overlay", .run_for = pass_overlay},
    {"shorten", .run_for = pass_shorten},
    {"own", pass_own},
    {"schedule", .run_for = pass_schedule},
    {"widen", .run_for = pass_widen},
    {"expand-math", .run_for = pass_expand_math},
    {"cheapen", .run = pass_cheapen},
};

// A group of passes runs again until the function keeps its outline, at most `rounds` times.
typedef struct {
    int rounds;
    const char *names[12]; // the rest are NULL
} Group;

static const Group optimizing[] = {
    // No arithmetic is copied before `multiply-add`.
    {8, {"simplify", "hoist", "flatten", "fuse-views", "simplify", "fuse-once", "unroll", "merge-reductions"}},
    {1, {"multiply-add"}},
    {8, {"join-reads", "fuse", "simplify", "hoist", "flatten", "fuse", "unroll", "merge", "fuse-rows", "unswitch"}},
    {1, {"narrow"}},
    {4, {"hoist-bounds", "hoist"}}, // last, since the analysis learns less from its checks
};

static const Group scheduling[] = {
    {8, {"distribute", "flatten", "fuse-views", "simplify", "hoist", "flatten"}},
    {1, {"overlay", "shorten", "own", "schedule", "simplify", "multiply-add", "widen", "expand-math", "cheapen"}},
};

static const Pass *find_pass(const char *name) {
    for (int i = 0; i < COUNT_OF(passes); i++)
        if (strcmp(name, passes[i].name) == 0) return &passes[i];
    return NULL;
}

bool pipeline_has_pass(const char *name) { return find_pass(name); }

const char *pipeline_pass_names(Arena *arena) {
    const char *names = passes[0].name;
    for (int i = 1; i < COUNT_OF(passes); i++) names = text_listed(arena, names, passes[i].name);
    return names;
}

// A function on its way through passes. Each works in an arena of its own, which goes once the next is done, so that
// memory holds two versions of the function and not all of them.
typedef struct {
    const Pipeline *pipeline;
    const Target *target;
    Function *function;
    Arena *lasting; // that of the first version, which is the caller's
} Run;

static Run run_start(const Pipeline *pipeline, const Target *target, Function *function) {
    return (Run){pipeline, target, function, function->arena};
}

static Function *run_finish(Run *run) {
    if (run->function->arena != run->lasting) arena_adopt(run->lasting, run->function->arena);
    run->function->arena = run->lasting;
    run->function->numbering = NULL; // which would allocate from the arena that has ended
    return run->function;
}

// What a pass leaves dead is pruned before the next one counts uses.
static void apply(Run *run, const Pass *pass) {
    const PassOptions *options = &run->pipeline->options;
    Function input = *run->function;
    input.arena = arena_create();
    Function *output = pass->run ? pass->run(&input, options) : pass->run_for(&input, options, run->target);
    function_verify(output, pass->name);
    output = pass_prune(output, options);
    if (output == &input) {
        arena_destroy(input.arena);
        return;
    }
    function_detach(output);
    if (run->function->arena != run->lasting) arena_destroy(run->function->arena);
    run->function = output;
}

static void run_pass(Run *run, const char *name) {
    const char *print_after = run->pipeline->print_after;
    Stopwatch stopwatch = stopwatch_start(run->pipeline->time_passes);
    apply(run, find_pass(name));
    stopwatch_lap(&stopwatch, name);
    if (print_after && (strcmp(print_after, name) == 0 || strcmp(print_after, "all") == 0)) {
        fprintf(stderr, "// after %s\n", name);
        function_print(stderr, run->function);
    }
}

Function *pipeline_run_pass(const Pipeline *pipeline, const char *name, const Target *target, Function *function) {
    Run run = run_start(pipeline, target, function);
    run_pass(&run, name);
    return run_finish(&run);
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

static void run_groups(Run *run, const Group *groups, int count) {
    for (const Group *group = groups; group < groups + count; group++) {
        for (int round = 0; round < group->rounds; round++) {
            uint64_t before = outline_of(run->function);
            for (int i = 0; i < COUNT_OF(group->names) && group->names[i]; i++) run_pass(run, group->names[i]);
            if (outline_of(run->function) == before) break;
        }
    }
}

Function *pipeline_optimize(const Pipeline *pipeline, Function *function) {
    Run run = run_start(pipeline, NULL, function);
    run_pass(&run, "prune");
    run_groups(&run, optimizing, COUNT_OF(optimizing));
    return run_finish(&run);
}

Function *pipeline_schedule(const Pipeline *pipeline, const Target *target, Function *function) {
    const PassOptions *options = &pipeline->options;
    if (options->explanation) explain_note_arrays(function, options);
    Run run = run_start(pipeline, target, function);
    run_groups(&run, scheduling, COUNT_OF(scheduling));
    if (options->explanation) explain_function(run.function, options, target);
    return run_finish(&run);
}

Function *pipeline_schedule_part(const Pipeline *pipeline, const Target *target, Function *function) {
    Run run = run_start(pipeline, target, function);
    run_pass(&run, "simplify");
    run_groups(&run, scheduling, COUNT_OF(scheduling));
    return run_finish(&run);
}
