// Choosing and loading PTX.
#include "core/cards.h"
#include "devices/cuda/cuda.h"
#include <stdlib.h>
#include <string.h>

enum { MAP_FENCE_DRIVER = 12030 }; // the first to know PTX 8.3, whose fence for tensor maps a `wgmma` kernel has

// PTX for sm_N runs on any card from N on, and PTX for sm_Na only on N itself. There it is the best choice, or the last
// if the driver may not load it.
int cuda_rate_target(const Device *device, const char *target) {
    const CudaCard *cuda = (const CudaCard *)device;
    if (strncmp(target, "sm_", 3) != 0) return 0;
    char *suffix;
    long wanted = strtol(target + 3, &suffix, 10);
    if (wanted <= 0 || wanted > cuda->capability) return 0;
    if (*suffix == '\0') return 2 * (int)wanted;
    if (strcmp(suffix, "a") != 0 || wanted != cuda->capability) return 0;
    return cuda->driver_version >= MAP_FENCE_DRIVER ? 2 * cuda->capability + 1 : 1;
}

const char *cuda_best_target(const Device *device) {
#define NAME(name, ...) #name,
    static const char *const targets[] = {NVIDIA_CARDS(NAME)};
#undef NAME
    const char *best = NULL;
    for (size_t i = 0; i < sizeof targets / sizeof *targets; i++)
        if (cuda_rate_target(device, targets[i]) > (best ? cuda_rate_target(device, best) : 0)) best = targets[i];
    return best;
}

static gpk_error *driver_too_old(const Card *card, const char *log) {
    int version = ((const CudaCard *)card)->driver_version;
    return error_new(GPK_ERROR_DEVICE,
                     "NVIDIA's driver, for CUDA %d.%d, is too old for this module's PTX: update it, or compile for an "
                     "older --target%s%s",
                     version / 1000, version % 1000 / 10, *log ? "\n" : "", log);
}

static gpk_error *load_ptx(Card *card, Program *program) {
    char log[4096] = "";
    unsigned options[] = {CUDA_JIT_LOG, CUDA_JIT_LOG_BYTES};
    void *values[] = {log, driver_number(sizeof log - 1)};
    DriverModule module = NULL;
    // The container ends every blob with a NUL.
    DriverResult result = card->driver.load_ptx(&module, program->code->device_code.data, 2, options, values);
    if (result == 0) {
        program->module = module;
        return NULL;
    }
    for (size_t end = strlen(log); end > 0 && log[end - 1] == '\n'; end--) log[end - 1] = '\0';
    if (result == CUDA_PTX_TOO_NEW) return driver_too_old(card, log);
    gpk_error *cause = driver_check(&card->driver, result, "load_ptx");
    gpk_error *error = error_new(gpk_error_status(cause), "%s%s%s", gpk_error_message(cause), *log ? "\n" : "", log);
    gpk_error_free(cause);
    return error;
}

gpk_error *cuda_load(Card *card, Program *program) {
    TRY(load_ptx(card, program));
    TRY(card_find_kernels(card, program));
    for (int i = 0; i < program->code->kernel_count; i++) {
        // The host program never launches a kernel that wants more than this card has, of both kinds together.
        int bytes = program->code->kernels[i].dynamic_shared_bytes;
        if (bytes && bytes <= card->base.shared_limit - program->code->kernels[i].shared_bytes)
            TRY(CARD_CALL(card, function_set, program->kernels[i], CUDA_DYNAMIC_SHARED, bytes));
    }
    return NULL;
}
