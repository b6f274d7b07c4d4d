// handles MODULE DEVICE: what gpk.h promises about listing, calls and lifetimes.
#include "expect.h"
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static size_t read_file(const char *path, char *bytes, size_t room) {
    FILE *file = fopen(path, "rb");
    EXPECT(file);
    size_t size = fread(bytes, 1, room, file);
    fclose(file);
    return size;
}

static void lists_a_module(const gpk_module *module) {
    EXPECT(strcmp(gpk_module_compiler(module), "by hand") == 0);
    EXPECT(gpk_module_target_count(module) == 2 && strcmp(gpk_module_target(module, 1), "sm_80") == 0);
    EXPECT(!gpk_module_target(module, 2) && !gpk_module_entry(module, -1) && !gpk_module_entry(module, 8));
    EXPECT(gpk_module_entry_count(module) == 8 && gpk_module_entry(module, 7)->is_test);
    EXPECT(!gpk_module_find_entry(module, "nothing") && !gpk_module_find_entry(module, "ad"));

    const gpk_entry *add = gpk_module_find_entry(module, "add"), *gather = gpk_module_find_entry(module, "gather");
    EXPECT(strcmp(add->doc, "Adds to each.") == 0 && !gather->doc);
    EXPECT(!gpk_entry_parameter(add, 0)->has_default && !gpk_entry_parameter(add, 2) && !gpk_entry_result(add, 1));
    EXPECT(strcmp(gpk_entry_result(add, 0)->name, "sum") == 0 && !gpk_entry_result(gather, 0)->name);
    const gpk_value_info *indices = gpk_entry_parameter(gather, 1);
    EXPECT(strcmp(indices->spelling, "[m]i64") == 0 && indices->type == GPK_I64 && indices->rank == 1);
    EXPECT(indices->default_shape[0] == 2 && ((const int64_t *)indices->default_elements)[0] == 1);
}

static void refuses_bad_calls(const char *name, gpk_device *device, const gpk_module *module) {
    gpk_device *other;
    gpk_function *add;
    gpk_array *x, *sum;
    MUST(gpk_device_open(name, &other));
    MUST(gpk_array_create(other, GPK_I64, 1, (int64_t[]){1}, NULL, &x));
    expect_error(gpk_function_load(device, NULL, &add), GPK_ERROR_ARGUMENT, "no such entry");
    MUST(gpk_function_load(device, gpk_module_find_entry(module, "add"), &add));
    expect_error(gpk_call(add, &x, 1, &sum, 1, NULL), GPK_ERROR_ARGUMENT, "on another device");
    expect_error(gpk_call(add, &x, 1, &sum, 0, NULL), GPK_ERROR_ARGUMENT, "room for 0");
    expect_error(gpk_call(add, &x, 1, &sum, 1, &(gpk_call_options){0}), GPK_ERROR_ARGUMENT, "GPK_CALL_OPTIONS_INIT");
    gpk_function_free(add);
    gpk_array_free(x);
    gpk_device_free(other);
}

// As other code in a process may: dlopen now knows another library by the name of the next file to be opened.
static void *leave_a_library_under_a_closed_file(char *bytes, size_t room) {
    size_t size = read_file(DECOY_PATH, bytes, room);
    int file = memfd_create("decoy", 0);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    EXPECT(file >= 0 && write(file, bytes, size) == (ssize_t)size);
    void *library = dlopen(path, RTLD_NOW);
    EXPECT(library);
    close(file);
    return library;
}

static void result_outlives_all_else(const char *path, const char *name) {
    static char bytes[1 << 21];
    gpk_module *module;
    gpk_device *device;
    gpk_function *add;
    gpk_array *x, *sum;
    int64_t element = 5;
    MUST(gpk_module_load_memory(bytes, read_file(path, bytes, sizeof bytes), &module));
    void *decoy = leave_a_library_under_a_closed_file(bytes, sizeof bytes);
    MUST(gpk_device_open(name, &device));
    MUST(gpk_function_load(device, gpk_module_find_entry(module, "add"), &add));
    MUST(gpk_array_create(device, GPK_I64, 1, (int64_t[]){1}, &element, &x));
    gpk_module_free(module);
    gpk_device_free(device);
    MUST(gpk_call(add, &x, 1, &sum, 1, NULL));
    gpk_function_free(add);
    gpk_array_free(x);
    MUST(gpk_array_download(sum, &element));
    EXPECT(element == 15);
    gpk_array_free(sum);
    dlclose(decoy);
}

int main(int argc, char **argv) {
    gpk_module *module;
    gpk_device *device;
    EXPECT(argc == 3);
    MUST(gpk_module_load_file(argv[1], &module));
    MUST(gpk_device_open(argv[2], &device));
    lists_a_module(module);
    refuses_bad_calls(argv[2], device, module);
    gpk_device_free(device);
    gpk_module_free(module);
    result_outlives_all_else(argv[1], argv[2]);
    return 0;
}
