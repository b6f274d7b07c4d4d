// retry MODULE DEVICE: uses every function of the driver. Each step that fails is reported and must succeed the second
// time, with the right results in the end. If it says that the device is lost, the next use must say so too.
#include "expect.h"
#include <stdio.h>
#include <string.h>

typedef struct {
    gpk_module *module;
    gpk_device *device;
    gpk_function *set, *talk;
    gpk_array *x, *lines, *results[4];
    gpk_profile *profile;
} Handles;

static gpk_status reported(gpk_error *error) {
    gpk_status status = gpk_error_status(error);
    if (error) fprintf(stderr, "error %d: %s\n", status, gpk_error_message(error));
    gpk_error_free(error);
    return status;
}

#define RETRY(call)                                                                                                    \
    do {                                                                                                               \
        gpk_status status = reported(call);                                                                            \
        if (status == GPK_ERROR_DEVICE_LOST) return false;                                                             \
        if (status != GPK_OK) MUST(call);                                                                              \
    } while (0)

static void keep_line(void *last, const char *text) { snprintf(last, 32, "%s", text); }

// False if the device was lost.
static bool use(Handles *h, const char *device_name) {
    int64_t elements[] = {1, 2, 3};
    double milliseconds;
    char last[32] = "";
    gpk_call_options options = {sizeof options, keep_line, last, &milliseconds, &h->profile};
    RETRY(gpk_device_open(device_name, &h->device));
    RETRY(gpk_function_load(h->device, gpk_module_find_entry(h->module, "set"), &h->set));
    RETRY(gpk_function_load(h->device, gpk_module_find_entry(h->module, "talk"), &h->talk));
    RETRY(gpk_array_create(h->device, GPK_I64, 1, (int64_t[]){3}, elements, &h->x));
    MUST(gpk_array_create(h->device, GPK_I64, 0, NULL, NULL, &h->lines));
    RETRY(gpk_call(h->set, (gpk_array *[]){h->x, h->x}, 2, h->results, 4, NULL));
    RETRY(gpk_device_set_stream(h->device, NULL));
    RETRY(gpk_device_synchronize_all(h->device));
    RETRY(gpk_call(h->talk, (gpk_array *[]){h->x, h->lines}, 2, NULL, 0, &options));
    RETRY(gpk_array_download(h->results[1], elements));
    EXPECT(elements[0] == 2 && elements[1] == 2 && elements[2] == 0);
    EXPECT(strcmp(last, "line 0 0.1") == 0 && h->profile->launches == 1);
    return true;
}

int main(int argc, char **argv) {
    Handles h = {0};
    EXPECT(argc == 3);
    MUST(gpk_module_load_file(argv[1], &h.module));
    if (!use(&h, argv[2]) && h.device)
        expect_error(gpk_device_synchronize(h.device), GPK_ERROR_DEVICE_LOST, "only a new process");

    fputs("closing\n", stderr);
    for (int i = 0; i < 4; i++) gpk_array_free(h.results[i]);
    gpk_array_free(h.x);
    gpk_array_free(h.lines);
    gpk_profile_free(h.profile);
    gpk_function_free(h.set);
    gpk_function_free(h.talk);
    gpk_device_free(h.device);
    gpk_module_free(h.module);
    return 0;
}
