// Calls `main(x: [n]i32) -> (kept: [_]i32, total: i32)` of a module on a team, with an argument that is made on demand.
#include "gpk.h"
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    gpk_team *team;
    uint64_t unreadable; // the position from which reading fails
    int64_t stop_after, done;
} Trial;

static gpk_error *read_numbers(const gpk_store *store, uint64_t first, uint64_t count, void *elements) {
    const Trial *trial = store->context;
    if (first + count > trial->unreadable) return gpk_error_create(GPK_ERROR_ARGUMENT, "the tape has snapped");
    for (uint64_t i = 0; i < count; i++) ((int32_t *)elements)[i] = (int32_t)(first + i);
    return NULL;
}

static void hear_progress(void *context, int64_t done, int64_t total) {
    Trial *trial = context;
    if (done <= trial->done || done > total) abort();
    trial->done = done;
    if (done > trial->stop_after) gpk_team_interrupt(trial->team);
}

static void call(const gpk_entry *entry, Trial trial) {
    gpk_store x = {GPK_I32, 1, {1000000}, .read = read_numbers, .context = &trial}, kept = {0}, total = {0};
    gpk_call_options options = GPK_CALL_OPTIONS_INIT;
    options.progress = hear_progress;
    options.print_context = &trial;
    gpk_error *error =
        gpk_team_call(trial.team, entry, (const gpk_store *[]){&x}, 1, (gpk_store *[]){&kept, &total}, 2, &options);
    if (error)
        printf("%s; %s\n", gpk_error_message(error), kept.elements || total.elements ? "some results" : "no results");
    else
        printf("%" PRId64 " rows give %" PRId64 " up to %d, and %d\n", trial.done, kept.shape[0],
               ((int32_t *)kept.elements)[kept.shape[0] - 1], *(int32_t *)total.elements);
    gpk_error_free(error);
    free(kept.elements);
    free(total.elements);
}

int main(int count, char **words) {
    gpk_module *module = NULL;
    gpk_team *team = NULL;
    gpk_error *error = count == 3 ? gpk_module_load_file(words[1], &module)
                                  : gpk_error_create(GPK_ERROR_ARGUMENT, "usage: MODULE DEVICES");
    if (!error) error = gpk_team_open(words[2], 1 << 19, NULL, &team);
    if (error) {
        puts(gpk_error_message(error));
    } else {
        const gpk_entry *entry = gpk_module_find_entry(module, "main");
        call(entry, (Trial){team, 700000, INT64_MAX});
        call(entry, (Trial){team, UINT64_MAX, 100000});
        call(entry, (Trial){team, UINT64_MAX, INT64_MAX});
    }
    gpk_error_free(error);
    gpk_team_free(team);
    gpk_module_free(module);
}
