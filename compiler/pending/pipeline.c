// Lets gpkc link, for scheduled IR, until the pipeline exists.
#include "driver/pipeline.h"
#include "support/diagnostic.h"

bool pipeline_has_pass(const char *name) { return !name; }
const char *pipeline_pass_names(Arena *arena) { return arena_text(arena, "none", 4); }
Function *pipeline_optimize(const Pipeline *pipeline, Function *function) {
    (void)pipeline;
    compiler_bug(function->position, "there is no pipeline yet");
}
Function *pipeline_schedule(const Pipeline *pipeline, const Target *target, Function *function) {
    (void)target;
    return pipeline_optimize(pipeline, function);
}
Function *pipeline_run_pass(const Pipeline *pipeline, const char *name, const Target *target, Function *function) {
    (void)name;
    return pipeline_schedule(pipeline, target, function);
}
