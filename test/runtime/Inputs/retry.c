// retry MODULE DEVICE: uses every function of the driver. Each step that fails is reported and must succeed the second
// time, with the right results in the end.
#include "expect.h"
#include <stdio.h>
#include <string.h>

static bool reported(gpk_error *error) {
    if (error) fprintf(stderr, "error %d: %s\n", gpk_error_status(error), gpk_error_message(error));
    gpk_error_free(error);
    return error != NULL;
}

#define RETRY(call) (reported(call) ? MUST(call) : (void)0)

static void keep_line(void *last, const char *text) { snprintf(last, 32, "%s", text); }

int main(int argc, char **argv) {
    gpk_module *module;
    gpk_device *device;
    gpk_function *set, *talk;
    gpk_array *x, *lines, *results[4];
    gpk_profile *profile;
    int64_t elements[] = {1, 2, 3};
    double milliseconds;
    char last[32] = "";
    gpk_call_options options = {sizeof options, keep_line, last, &milliseconds, &profile};
    EXPECT(argc == 3);
    MUST(gpk_module_load_file(argv[1], &module));
    RETRY(gpk_device_open(argv[2], &device));
    RETRY(gpk_function_load(device, gpk_module_find_entry(module, "set"), &set));
    RETRY(gpk_function_load(device, gpk_module_find_entry(module, "talk"), &talk));
    RETRY(gpk_array_create(device, GPK_I64, 1, (int64_t[]){3}, elements, &x));
    MUST(gpk_array_create(device, GPK_I64, 0, NULL, NULL, &lines));
    RETRY(gpk_call(set, (gpk_array *[]){x, x}, 2, results, 4, NULL));
    RETRY(gpk_device_set_stream(device, NULL));
    RETRY(gpk_device_synchronize_all(device));
    RETRY(gpk_call(talk, (gpk_array *[]){x, lines}, 2, NULL, 0, &options));
    RETRY(gpk_array_download(results[1], elements));
    EXPECT(elements[0] == 2 && elements[1] == 2 && elements[2] == 0);
    EXPECT(strcmp(last, "line 0 0.1") == 0 && profile->launches == 1);

    fputs("closing\n", stderr);
    for (int i = 0; i < 4; i++) gpk_array_free(results[i]);
    gpk_array_free(x);
    gpk_array_free(lines);
    gpk_profile_free(profile);
    gpk_function_free(set);
    gpk_function_free(talk);
    gpk_device_free(device);
    gpk_module_free(module);
    return 0;
}
