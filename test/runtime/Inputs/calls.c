// calls MODULE DEVICE STEP...: makes calls through gpk.h on one device, and prints what came of each.
//
// A step is "ENTRY ARGUMENT...", after "profile " or "time " for those. An argument is an integer, a list as in
// "[1,2]", "iota:N", "same" for the one before it, "_" for NULL, or "f32" for a scalar of that type.
#include "expect.h"
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_VALUES = 8, MOST_ELEMENTS = 1000 };

static const char *const status_names[] = {"ok",     "program", "memory",      "argument",
                                           "module", "device",  "interrupted", "lost"};

static bool failed(gpk_error *error) {
    if (!error) return false;
    printf("%s%s: %s\n", status_names[gpk_error_status(error)], gpk_error_has_position(error) ? " at" : "",
           gpk_error_message(error));
    gpk_error_free(error);
    return true;
}

static gpk_array *parse_argument(gpk_device *device, char *word) {
    int64_t elements[MOST_ELEMENTS], count = 0;
    gpk_array *array = NULL;
    if (strcmp(word, "_") == 0) return NULL;
    if (strncmp(word, "iota:", 5) == 0)
        for (; count < strtol(word + 5, NULL, 10) && count < MOST_ELEMENTS; count++) elements[count] = count;
    else if (*word == '[')
        for (char *at = word; *at != ']' && at[1] != ']';) elements[count++] = strtoll(at + 1, &at, 10);
    else
        elements[0] = strtoll(word, NULL, 0);
    MUST(gpk_array_create(device, *word == 'f' ? GPK_F32 : GPK_I64, *word == '[' || *word == 'i', &count, elements,
                          &array));
    return array;
}

static void print_array(const char *label, const gpk_array *array) {
    int64_t elements[MOST_ELEMENTS];
    MUST(gpk_array_download(array, elements));
    char *text =
        gpk_format_literal(gpk_array_type(array), gpk_array_rank(array), gpk_array_shape(array), elements, true);
    printf("%s %s\n", label, text);
    free(text);
}

static void print_line(void *label, const char *text) { printf("%s %s\n", (const char *)label, text); }

static void print_profile(const gpk_profile *profile) {
    printf("launches %" PRIu64 ", peak %" PRIu64 ", counts %d\n", profile->launches, profile->peak_bytes,
           profile->counts != NULL);
    const gpk_kernel_profile *row;
    for (int i = 0; (row = gpk_profile_kernel(profile, i)); i++)
        printf("%s %s:%d, launches %" PRIu64 ", %f ms\n", row->name, row->file, row->line, row->launches,
               row->milliseconds);
}

// Arguments that are arrays are printed after the call, to show that they have not changed.
static void call(gpk_device *device, gpk_function *function, int result_count, char *words, gpk_call_options options) {
    gpk_array *arguments[MOST_VALUES], *results[MOST_VALUES];
    int count = 0;
    for (char *word; (word = strsep(&words, " ")); count++)
        arguments[count] = count > 0 && strcmp(word, "same") == 0 ? arguments[count - 1] : parse_argument(device, word);
    puts("call");
    bool has_failed = failed(gpk_call(function, arguments, count, results, result_count, &options));
    puts("returned");
    for (int i = 0; i < result_count; i++) {
        EXPECT(has_failed == !results[i]);
        if (results[i]) print_array("result", results[i]);
        gpk_array_free(results[i]);
    }
    for (int i = count - 1; i >= 0; i--) {
        if (!arguments[i] || (i > 0 && arguments[i] == arguments[i - 1])) continue;
        if (gpk_array_rank(arguments[i]) > 0) print_array("kept", arguments[i]);
        gpk_array_free(arguments[i]);
    }
}

static void run_step(gpk_device *device, const gpk_module *module, gpk_function **functions, char *words) {
    gpk_profile *profile = NULL;
    double milliseconds = -1;
    gpk_call_options options = GPK_CALL_OPTIONS_INIT;
    options.print = print_line;
    options.print_context = "print";
    char *name = strsep(&words, " ");
    if (strcmp(name, "profile") == 0) options.profile = &profile;
    if (strcmp(name, "time") == 0) options.milliseconds = &milliseconds;
    if (options.profile || options.milliseconds) name = strsep(&words, " ");

    int index = 0;
    const gpk_entry *entry;
    while ((entry = gpk_module_entry(module, index)) && name && strcmp(entry->name, name) != 0) index++;
    EXPECT(entry && index < MOST_VALUES);
    if (!functions[index] && failed(gpk_function_load(device, entry, &functions[index]))) return;
    call(device, functions[index], entry->result_count, words, options);
    if (profile) print_profile(profile);
    if (options.milliseconds) printf("took %f ms\n", milliseconds);
    gpk_profile_free(profile);
}

int main(int argc, char **argv) {
    gpk_module *module = NULL;
    gpk_device *device = NULL;
    gpk_function *functions[MOST_VALUES] = {0};
    EXPECT(argc >= 3);
    // The stand-in's trace goes to standard error, and tests read the two in order.
    if (getenv("FAKE_CUDA_TRACE") || getenv("FAKE_HIP_TRACE")) setvbuf(stdout, NULL, _IOLBF, 0);
    if (!failed(gpk_module_load_file(argv[1], &module)) &&
        !failed(gpk_device_open(strcmp(argv[2], "default") == 0 ? NULL : argv[2], &device))) {
        const gpk_device_info *info = gpk_device_describe(device);
        printf("opened %s (%s) for %s\n", info->name, info->description, info->target);
        for (int i = 3; i < argc; i++) run_step(device, module, functions, argv[i]);
    }
    gpk_module_free(module);
    gpk_device_free(device);
    for (int i = 0; i < MOST_VALUES; i++) gpk_function_free(functions[i]);
    return 0;
}
