// One call from start to end: the arguments go into slots, the host program runs, and the results come out of slots.
#include "core/call.h"
#include "core/host_table.h"
#include "core/profile.h"
#include "core/type.h"
#include <string.h>

// ---- Arguments ----

// The "[][]" before an array's element type.
static const char *brackets(int rank) { return &"[][][][][][][][]"[2 * (GPK_MAX_RANK - rank)]; }

gpk_error *call_check_counts(const gpk_entry *entry, int argument_count, int result_count) {
    if (result_count != entry->result_count)
        return error_new(GPK_ERROR_ARGUMENT, "`%s` has %d results, but was given room for %d", entry->name,
                         entry->result_count, result_count);
    if (argument_count < 0 || argument_count > entry->parameter_count)
        return error_new(GPK_ERROR_ARGUMENT, "`%s` has %d parameters, but was given %d arguments", entry->name,
                         entry->parameter_count, argument_count);
    return NULL;
}

gpk_error *call_lacks_argument(const gpk_entry *entry, const gpk_value_info *parameter) {
    return error_new(GPK_ERROR_ARGUMENT, "`%s` needs an argument for `%s: %s`", entry->name, parameter->name,
                     parameter->spelling);
}

gpk_error *call_check_type(const gpk_entry *entry, const gpk_value_info *parameter, gpk_type type, int rank) {
    if (type == parameter->type && rank == parameter->rank) return NULL;
    return error_new(GPK_ERROR_ARGUMENT, "`%s` takes `%s: %s`, but the argument is %s%s", entry->name, parameter->name,
                     parameter->spelling, brackets(rank), gpk_type_name(type));
}

static gpk_error *check_argument(const gpk_function *function, const gpk_value_info *parameter,
                                 const gpk_array *array) {
    const gpk_entry *entry = &function->entry->public;
    if (!array) return call_lacks_argument(entry, parameter);
    TRY(call_check_type(entry, parameter, array->type, array->rank));
    if (array->rank > 0 && array->device != function->device)
        return error_new(GPK_ERROR_ARGUMENT,
                         "`%s` was loaded on %s, but the argument for `%s` is on another device (%s)", entry->name,
                         function->device->name, parameter->name, array->device->name);
    return NULL;
}

static gpk_error *find_default(gpk_function *function, int index, const gpk_array **array) {
    const gpk_value_info *parameter = &function->entry->values[index];
    if (parameter->has_default && !function->defaults[index])
        TRY(gpk_array_create(function->device, parameter->type, parameter->rank, parameter->default_shape,
                             parameter->default_elements, &function->defaults[index]));
    *array = function->defaults[index];
    return NULL;
}

static gpk_error *pass_arguments(gpk_function *function, gpk_array *const *arguments, int count) {
    const gpk_entry *entry = &function->entry->public;
    Slot *slot = function->argument_slots;
    for (int i = 0; i < entry->parameter_count; i++) {
        const gpk_array *array = i < count ? arguments[i] : NULL;
        if (!array) TRY(find_default(function, i, &array));
        TRY(check_argument(function, &function->entry->values[i], array));
        for (int axis = 0; axis < array->rank; axis++) *slot++ = (Slot)array->shape[axis];
        *slot++ = array->rank > 0 ? array->address : array->scalar;
        if (array->rank > 0) TRY(holdings_borrow(&function->holdings, array->address, array->bytes));
    }
    return NULL;
}

// ---- Results ----

static gpk_error *take_result(gpk_function *function, const gpk_value_info *result, const Slot *slots,
                              gpk_array **array) {
    *array = array_new(function->device, result->type, result->rank, (const int64_t *)slots);
    if (!*array) return error_no_host_memory();
    if (result->rank == 0) {
        memcpy(&(*array)->scalar, slots, (*array)->bytes);
        return NULL;
    }
    Holding *holding = holdings_find(&function->holdings, slots[result->rank]);
    if (!holding || !holding->buffer || holding->bytes < (*array)->bytes)
        return function_fault(function, "returns an array that is not its own");
    (*array)->buffer = holdings_detach(&function->holdings, holding);
    (*array)->address = (*array)->buffer->address;
    return NULL;
}

static gpk_error *take_results(gpk_function *function, gpk_array **results) {
    const Slot *slots = function->result_slots;
    for (int i = 0; i < function->entry->public.result_count; i++) {
        const gpk_value_info *result = gpk_entry_result(&function->entry->public, i);
        TRY(take_result(function, result, slots, &results[i]));
        slots += result->rank + 1;
    }
    return NULL;
}

// ---- Running ----

static void run_host_program(void *context) {
    Call *call = context;
    gpk_function *function = call->function;
    call->has_succeeded = function->run(&host_table, call, function->argument_slots, function->result_slots) == 0;
}

static gpk_error *run(Call *call) {
    gpk_function *function = call->function;
    gpk_device *device = call->device;
    TRY(reports_reset(&function->reports));
    if (call->options.milliseconds) TRY(device->kind->start_timer(device->state, TIMER_CALL));

    function->reports.is_stale = true;
    interrupt_run(&device->interruption, run_host_program, call);
    // Work that was held back came before whatever ended the host program.
    TRY(error_first(device->kind->flush(device->state), call->error));
    if (!call->has_succeeded)
        return error_first(interrupt_check(&device->interruption),
                           function_fault(function, "failed without saying why"));

    // The timer stops first, so that it measures the work and not the wait for it.
    if (call->options.milliseconds)
        TRY(device->kind->stop_timer(device->state, TIMER_CALL, call->options.milliseconds));
    TRY(host_table_settle(call));
    function->reports.is_stale = false;
    return NULL;
}

// A caller built against an older header has a shorter structure, and the rest stays zero.
gpk_error *call_read_options(const gpk_call_options *from, gpk_call_options *options) {
    if (!from) return NULL;
    if (from->size < sizeof from->size)
        return error_new(GPK_ERROR_ARGUMENT, "gpk_call_options must start from GPK_CALL_OPTIONS_INIT");
    memcpy(options, from, from->size < sizeof *options ? from->size : sizeof *options);
    return NULL;
}

static gpk_error *perform(Call *call, gpk_array *const *arguments, int argument_count, gpk_array **results,
                          int result_count) {
    gpk_function *function = call->function;
    TRY(call_check_counts(&function->entry->public, argument_count, result_count));
    if (call->options.profile && !(call->profile = profile_new(function))) return error_no_host_memory();
    TRY(pass_arguments(function, arguments, argument_count));
    TRY(run(call));
    if (call->profile) call->profile->peak_bytes = function->holdings.peak_bytes;
    return take_results(function, results);
}

gpk_error *gpk_call(gpk_function *function, gpk_array *const *arguments, int argument_count, gpk_array **results,
                    int result_count, const gpk_call_options *options) {
    Call call = {function, function->device};
    for (int i = 0; i < result_count; i++) results[i] = NULL;
    TRY(call_read_options(options, &call.options));
    Interruption *interruption = &call.device->interruption;
    interrupt_begin_call(interruption, function->code);
    gpk_error *error =
        interrupt_end_call(interruption, perform(&call, arguments, argument_count, results, result_count));
    holdings_clear(&function->holdings);
    if (call.options.profile) *call.options.profile = error ? NULL : call.profile;
    if (!error) return NULL;

    gpk_profile_free(call.profile);
    for (int i = 0; i < result_count; i++) {
        gpk_array_free(results[i]);
        results[i] = NULL;
    }
    return error;
}
