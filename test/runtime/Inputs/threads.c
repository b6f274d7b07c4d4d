// threads MODULE DEVICE: threads share a module, each with a device of its own, and hand their results to another.
#include "expect.h"
#include <pthread.h>

enum { THREADS = 8, CALLS = 200 };

typedef struct {
    pthread_t thread;
    const gpk_module *module;
    const char *device;
    int64_t amount;
    gpk_array *x;
} Worker;

static void *add_again_and_again(void *context) {
    Worker *worker = context;
    gpk_device *device;
    gpk_array *amount;
    MUST(gpk_device_open(worker->device, &device));
    MUST(gpk_array_create(device, GPK_I64, 0, NULL, &worker->amount, &amount));
    MUST(gpk_array_create(device, GPK_I64, 1, (int64_t[]){1}, NULL, &worker->x));
    for (int i = 0; i < CALLS; i++) {
        gpk_function *add;
        gpk_array *sum;
        MUST(gpk_function_load(device, gpk_module_find_entry(worker->module, "add"), &add));
        MUST(gpk_call(add, (gpk_array *[]){worker->x, amount}, 2, &sum, 1, NULL));
        gpk_function_free(add);
        gpk_array_free(worker->x);
        worker->x = sum;
    }
    gpk_array_free(amount);
    gpk_device_free(device);
    return NULL;
}

int main(int argc, char **argv) {
    gpk_module *module;
    Worker workers[THREADS];
    EXPECT(argc == 3);
    MUST(gpk_module_load_file(argv[1], &module));
    for (int i = 0; i < THREADS; i++) {
        workers[i] = (Worker){.module = module, .device = argv[2], .amount = i};
        EXPECT(pthread_create(&workers[i].thread, NULL, add_again_and_again, &workers[i]) == 0);
    }
    for (int i = 0; i < THREADS; i++) {
        int64_t total;
        EXPECT(pthread_join(workers[i].thread, NULL) == 0);
        MUST(gpk_array_download(workers[i].x, &total));
        EXPECT(total == i * CALLS);
        gpk_array_free(workers[i].x);
    }
    gpk_module_free(module);
    return 0;
}
