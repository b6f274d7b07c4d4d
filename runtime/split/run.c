#include "split/run.h"
#include <inttypes.h>

void run_print(void *context, const char *text) {
    Run *run = context;
    if (++run->lines <= run->heard_lines) return;
    run->heard_lines = run->lines;
    if (run->options.print) run->options.print(run->options.print_context, text);
}

// ---- Errors ----

gpk_error *run_fault(const Run *run, const char *what) {
    return error_new(GPK_ERROR_MODULE, "%s is faulty: the plan of `%s` %s (a bug in gpkc %s)",
                     module_name(run->entry->module), run->entry->public.name, what,
                     gpk_module_compiler(run->entry->module));
}

gpk_error *run_explain_lack(const Run *run, gpk_error *error, Lack lack, const char *obstacle) {
    if (!lack.member) return error;
    const gpk_entry *entry = &run->entry->public;
    const char *why = entry->split_size ? "even when it is split"
                      : obstacle        ? "and it cannot be split"
                                        : "and it was compiled with --no-split";
    gpk_error *longer = (gpk_error_has_position(error) ? error_with_position : error_new)(
        GPK_ERROR_MEMORY, "%s\nnote: `%s` needs at least %s at once, of the %s that it may take, %s%s%s",
        gpk_error_message(error), entry->name, pool_spell_bytes(lack.bytes).text,
        pool_spell_bytes(lack.member->cap).text, why, obstacle ? "\n" : "", obstacle ? obstacle : "");
    gpk_error_free(error);
    return longer;
}

// ---- Cells ----

void run_set_cell(Run *run, int cell, Store *store) {
    if (store) store->cells++;
    if (run->cells[cell]) run->cells[cell]->cells--;
    store_replace(&run->cells[cell], store);
}

static int count_among(Cells cells, int cell) {
    int count = 0;
    for (int i = 0; i < cells.count; i++) count += cells.items[i].cell == cell;
    return count;
}

static bool reads(const StepDescriptor *step, int cell) {
    for (int i = 0; i < step->window_count; i++)
        if (step->windows[i].cell == cell) return true;
    return count_among(step->inputs, cell) || count_among(step->reach_inputs, cell) ||
           count_among(step->combine_inputs, cell) || (step->kind == STEP_PASS && step->size == cell);
}

bool run_only_delivers(const Run *run, int cell) {
    if (count_among(run->plan->results, cell) != 1) return false;
    for (int i = 0; i < run->plan->step_count; i++)
        if (reads(&run->plan->steps[i], cell)) return false;
    return true;
}

gpk_error *run_create_store(Run *run, int cell, gpk_type type, int rank, const int64_t *shape, Store **store) {
    if (run->team->ranks.rank > 0 || !run_only_delivers(run, cell))
        return store_create(&run->allowance, type, rank, shape, store);
    int result = 0;
    while (run->plan->results.items[result].cell != cell) result++;
    return store_of_result(run->results[result], type, rank, shape, store);
}

void run_note_peak(Run *run) {
    for (int i = 0; run->profile && i < run->team->member_count; i++) {
        uint64_t bytes = member_peak_bytes(&run->team->members[i]);
        if (bytes > run->profile->peak_bytes) run->profile->peak_bytes = bytes;
    }
}
