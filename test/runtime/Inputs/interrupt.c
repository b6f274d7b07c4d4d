// interrupt MODULE DEVICE ENTRY: stops an entry that would never end, in each way, and then uses the device again.
// The entry takes a count of steps, and gives a number that is 0 for no steps.
#include "expect.h"
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

enum { MICROSECONDS_INTO_THE_CALL = 20000 };

static gpk_device *device;
static pthread_t caller;

static gpk_error *call(gpk_function *function, int64_t steps, int64_t *answer) {
    gpk_array *argument, *result;
    MUST(gpk_array_create(device, GPK_I64, 0, NULL, &steps, &argument));
    gpk_error *error = gpk_call(function, &argument, 1, &result, 1, NULL);
    if (!error) MUST(gpk_array_download(result, answer));
    gpk_array_free(argument);
    gpk_array_free(result);
    return error;
}

static void expect_interruption(gpk_function *function) {
    int64_t answer = -1;
    expect_error(call(function, INT64_C(1) << 46, &answer), GPK_ERROR_INTERRUPTED, "interrupted");
    MUST(call(function, 0, &answer));
    EXPECT(answer == 0);
}

// NOLINTNEXTLINE(bugprone-signal-handler): gpk.h allows it
static void handle_alarm(int number) { (void)number, gpk_device_interrupt(device); }

static void *interrupt_soon(void *through_signal) {
    usleep(MICROSECONDS_INTO_THE_CALL);
    if (through_signal)
        pthread_kill(caller, SIGALRM);
    else
        gpk_device_interrupt(device);
    return NULL;
}

int main(int argc, char **argv) {
    gpk_module *module;
    gpk_function *function;
    EXPECT(argc == 4);
    MUST(gpk_module_load_file(argv[1], &module));
    MUST(gpk_device_open(argv[2], &device));
    MUST(gpk_function_load(device, gpk_module_find_entry(module, argv[3]), &function));
    caller = pthread_self();
    signal(SIGALRM, handle_alarm);

    gpk_device_interrupt(device);
    expect_interruption(function);
    for (int round = 0; round < 4; round++) {
        pthread_t other;
        EXPECT(pthread_create(&other, NULL, interrupt_soon, round % 2 ? &caller : NULL) == 0);
        expect_interruption(function);
        pthread_join(other, NULL);
    }
    gpk_function_free(function);
    gpk_device_free(device);
    gpk_module_free(module);
    return 0;
}
