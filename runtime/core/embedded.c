// Calls on behalf of the typed functions of `gpkc --emit library`. Those have no handle but the device, which therefore
// keeps each entry that has been called.
#include "core/function.h"
#include <stdlib.h>
#include <string.h>

// A module's header holds its checksum, and tells it from others even if a library that was unloaded had its address.
static bool is_same_module(const gpk_module *module, Bytes bytes) {
    size_t size;
    const void *start = gpk_module_bytes(module, &size);
    return size == bytes.size && memcmp(start, bytes.data, CONTAINER_HEADER_BYTES) == 0;
}

static gpk_error *find_function(gpk_device *device, Bytes bytes, int index, gpk_function **function) {
    gpk_module *module = NULL;
    for (*function = device->kept; *function; *function = (*function)->next_kept) {
        const Entry *entry = (*function)->entry;
        if (!is_same_module(entry->module, bytes)) continue;
        if (entry->index == index) return NULL;
        module = entry->module;
    }
    if (module)
        module_retain(module);
    else
        TRY(gpk_module_load_memory(bytes.data, bytes.size, &module));
    gpk_error *error = gpk_function_load(device, gpk_module_entry(module, index), function);
    gpk_module_free(module);
    if (error) return error;
    (*function)->next_kept = device->kept;
    device->kept = *function;
    return NULL;
}

// `arrays` has room for the arguments and then the results. Those that stand for scalars are the caller's to free.
static gpk_error *call_with_values(gpk_function *function, void *const *values, gpk_array **arrays,
                                   const gpk_call_options *options) {
    const gpk_value_info *infos = function->entry->values;
    int parameters = function->entry->public.parameter_count, results = function->entry->public.result_count;
    for (int i = 0; i < parameters; i++) {
        if (infos[i].rank > 0)
            arrays[i] = values[i];
        else
            TRY(gpk_array_create(function->device, infos[i].type, 0, NULL, values[i], &arrays[i]));
    }
    TRY(gpk_call(function, arrays, parameters, arrays + parameters, results, options));
    for (int i = parameters; i < parameters + results; i++) {
        if (infos[i].rank > 0)
            *(gpk_array **)values[i] = arrays[i];
        else
            memcpy(values[i], &arrays[i]->scalar, arrays[i]->bytes);
    }
    return NULL;
}

gpk_error *gpk_call_embedded(gpk_device *device, const void *module, size_t size, int entry, void *const *values,
                             const gpk_call_options *options) {
    gpk_function *function;
    TRY(find_function(device, (Bytes){module, size}, entry, &function));
    int count = function->entry->public.parameter_count + function->entry->public.result_count;
    gpk_array **arrays = calloc((size_t)count + 1, sizeof *arrays);
    if (!arrays) return error_no_host_memory();
    gpk_error *error = call_with_values(function, values, arrays, options);
    for (int i = 0; i < count; i++)
        if (function->entry->values[i].rank == 0) gpk_array_free(arrays[i]);
    free(arrays);
    return error;
}
