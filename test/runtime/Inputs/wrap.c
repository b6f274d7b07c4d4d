// wrap MODULE: arrays whose elements stay the caller's.
#include "expect.h"

static void reads_in_place(gpk_device *device, const gpk_module *module) {
    _Alignas(GPK_ALIGNMENT) int64_t elements[] = {1, 2, 3}, seen[3];
    gpk_function *set;
    gpk_array *start, *whole, *results[4];
    MUST(gpk_function_load(device, gpk_module_find_entry(module, "set"), &set));
    MUST(gpk_array_wrap(device, GPK_I64, 1, (int64_t[]){2}, elements, &start));
    MUST(gpk_array_wrap(device, GPK_I64, 1, (int64_t[]){3}, elements, &whole));
    EXPECT(gpk_array_elements(whole) == elements);

    // The entry updates its first argument, which shares an address with the second.
    elements[1] = 7;
    MUST(gpk_call(set, (gpk_array *[]){start, whole}, 2, results, 4, NULL));
    EXPECT(memcmp(gpk_array_elements(results[0]), (int64_t[]){7, 7}, 2 * sizeof(int64_t)) == 0);
    EXPECT(*(int64_t *)gpk_array_elements(results[2]) == 1);
    MUST(gpk_array_download(whole, seen));
    EXPECT(seen[0] == 1 && seen[1] == 7 && seen[2] == 3);

    for (int i = 0; i < 4; i++) gpk_array_free(results[i]);
    gpk_array_free(start);
    gpk_array_free(whole);
    gpk_function_free(set);
}

static void refuses_what_it_cannot_use(gpk_device *device) {
    _Alignas(GPK_ALIGNMENT) static const char bytes[32] = {1, 2};
    const int64_t two = 2, none = 0, huge[] = {INT64_C(1) << 48, INT64_C(1) << 48};
    gpk_array *array;
    expect_error(gpk_array_wrap(device, GPK_U8, 1, &two, bytes + 8, &array), GPK_ERROR_ARGUMENT, "multiple of 16");
    expect_error(gpk_array_wrap(device, GPK_U8, 1, &two, NULL, &array), GPK_ERROR_ARGUMENT, "multiple of 16");
    expect_error(gpk_array_wrap(device, GPK_U8, 0, NULL, bytes, &array), GPK_ERROR_ARGUMENT, "a scalar");
    expect_error(gpk_array_wrap(device, GPK_U8, 2, huge, bytes, &array), GPK_ERROR_ARGUMENT, "too large");
    expect_error(gpk_array_wrap(device, GPK_BOOL, 1, &two, bytes, &array), GPK_ERROR_ARGUMENT, "element 1 is 2");
    MUST(gpk_array_wrap(device, GPK_U8, 1, &none, NULL, &array));
    gpk_array_free(array);

    gpk_device *sim;
    MUST(gpk_device_open("sim", &sim));
    expect_error(gpk_array_wrap(sim, GPK_U8, 1, &two, bytes, &array), GPK_ERROR_ARGUMENT, "memory of its own");
    gpk_device_free(sim);
}

int main(int argc, char **argv) {
    gpk_module *module;
    gpk_device *device;
    EXPECT(argc == 2);
    MUST(gpk_module_load_file(argv[1], &module));
    MUST(gpk_device_open("cpu", &device));
    reads_in_place(device, module);
    refuses_what_it_cannot_use(device);
    gpk_device_free(device);
    gpk_module_free(module);
    return 0;
}
