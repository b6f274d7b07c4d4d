// A table, whole and by its columns.
#include "arrays.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const Request requests[] = {
        {GPK_F64, 2}, {GPK_F32, 2, "b,a"}, {GPK_I64, 1, "2"}, {GPK_F16, 1, NULL, ','}, {GPK_U8, 0, "2024", '.'},
    };
    for (size_t i = 0; i < sizeof requests / sizeof *requests; i++) fuzz_format(&csv_format, requests[i], data, size);
    return 0;
}
