// A `.npy` file, converted to a type of each kind.
#include "arrays.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const gpk_type types[] = {GPK_F64, GPK_F16, GPK_BF16, GPK_I64, GPK_U8, GPK_BOOL};
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) fuzz_format(&npy_format, (Request){types[i]}, data, size);
    return 0;
}
