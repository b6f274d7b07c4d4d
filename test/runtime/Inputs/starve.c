// starve MODULE DEVICE: uses the library again and again, each time with another of its allocations refused: first that
// one alone, and then with all that follow it. A step may fail only for lack of memory, and must then succeed when it
// is repeated. Results must be right either way, and no memory or file may be left. The module is compiled/starve.gpk.
#include "expect.h"
#include "scarcity.h"
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { LENGTH = 5, TURNS = 40, LINE_BYTES = 1 << 14, SHOWN = 2000 };

static long error_count;

static void say_which(int status, void *context) {
    (void)context;
    if (status) warnx("that was with allocation %ld refused", scarcity_refused());
}

static bool lacked_memory(gpk_error *error) {
    if (gpk_error_status(error) != GPK_ERROR_MEMORY) return false;
    EXPECT(scarcity_refused());
    expect_error(error, GPK_ERROR_MEMORY, "memory");
    scarcity_relent();
    error_count++;
    return true;
}

// The outcome of a call, or of its repetition.
#define OUTCOME(call) (lacked_memory(outcome = (call)) ? (call) : outcome)

typedef struct {
    gpk_module *module;
    gpk_device *device;
    gpk_array *x;
} Setting;

static gpk_error *outcome;

static gpk_function *load(const Setting *s, const char *name) {
    gpk_function *function;
    MUST(OUTCOME(gpk_function_load(s->device, gpk_module_find_entry(s->module, name), &function)));
    return function;
}

static void expect_first(gpk_array *array, int64_t wanted) {
    int64_t elements[LENGTH];
    MUST(OUTCOME(gpk_array_download(array, elements)));
    EXPECT(elements[0] == wanted);
    gpk_array_free(array);
}

static void run_a_loop(const Setting *s) {
    gpk_function *function = load(s, "turn");
    gpk_array *result;
    MUST(OUTCOME(gpk_call(function, &s->x, 1, &result, 1, NULL)));
    expect_first(result, 1 + TURNS % LENGTH + TURNS);
    gpk_function_free(function);
}

static void keep_line(void *line, const char *text) { snprintf(line, LINE_BYTES, "%s", text); }

// The line is long enough that the room for it has to grow.
static void print_with_a_profile(const Setting *s) {
    static char line[LINE_BYTES], wanted[LINE_BYTES];
    int length = 0;
    for (int i = 0; i < SHOWN; i++) length += sprintf(wanted + length, "%s%d", i ? ", " : "shown [", 1000 + i);
    wanted[length] = ']';
    *line = '\0';

    gpk_function *function = load(s, "talk");
    gpk_array *result;
    gpk_profile *profile;
    gpk_call_options options = {sizeof options, keep_line, line, NULL, &profile};
    MUST(OUTCOME(gpk_call(function, &s->x, 1, &result, 1, &options)));
    EXPECT(strcmp(line, wanted) == 0 && profile->launches > 0);
    expect_first(result, 2);
    gpk_profile_free(profile);
    gpk_function_free(function);
}

// As a library's typed function does. The entry is `pick`.
static void fail_in_a_kernel(const Setting *s) {
    size_t size;
    const void *bytes = gpk_module_bytes(s->module, &size);
    gpk_array *result;
    int64_t shift = 0;
    void *values[] = {s->x, &shift, &result};
    expect_error(OUTCOME(gpk_call_embedded(s->device, bytes, size, 0, values, NULL)), GPK_ERROR_PROGRAM,
                 "error: index 5 is out of bounds");
    shift = 1;
    MUST(OUTCOME(gpk_call_embedded(s->device, bytes, size, 0, values, NULL)));
    expect_first(result, 1);
}

static void use_library(const char *path, const char *device) {
    Setting s;
    MUST(OUTCOME(gpk_module_load_file(path, &s.module)));
    MUST(OUTCOME(gpk_device_open(device, &s.device)));
    MUST(OUTCOME(gpk_array_create(s.device, GPK_I64, 1, (int64_t[]){LENGTH}, (int64_t[]){1, 2, 3, 4, 5}, &s.x)));
    run_a_loop(&s);
    print_with_a_profile(&s);
    fail_in_a_kernel(&s);
    gpk_array_free(s.x);
    gpk_device_free(s.device);
    gpk_module_free(s.module);
    while (dlerror()) continue; // which frees the loader's last message
}

static int lowest_free_file(void) {
    int file = dup(STDERR_FILENO);
    close(file);
    return file;
}

int main(int argc, char **argv) {
    EXPECT(argc == 3);
    on_exit(say_which, NULL);
    use_library(argv[1], argv[2]); // for what the C library allocates once and keeps
    int file = lowest_free_file();
    long count = 0;
    for (long number = 1; count == 0 || scarcity_refused(); number = scarcity_refused() + 1, count++) {
        for (int lasts = 0; lasts < 2; lasts++) {
            scarcity_begin(number, lasts);
            use_library(argv[1], argv[2]);
            EXPECT(scarcity_end() == 0 && lowest_free_file() == file);
        }
    }
    printf("%ld allocations, %ld errors\n", count - 1, error_count);
    return 0;
}
