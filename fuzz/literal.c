// A literal on the command line. It is refused with a message, or its array prints as a literal of the same array.
#include "formats/literal.h"
#include "arrays.h"
#include <stdlib.h>
#include <string.h>

static void fuzz_literal(const char *text, gpk_type type) {
    Array array = {0}, again = {0};
    Failure failure = {0};
    if (literal_read(text, type, &array, &failure)) {
        char *printed = literal_of(&array);
        require(literal_is_meant(printed) && literal_read(printed, type, &again, &failure), "a result is a literal");
        require(arrays_agree(&array, &again), "an array comes back the same");
        free(printed);
    } else {
        require(*failure.message, "a refusal has a message");
    }
    array_free(&array);
    array_free(&again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const gpk_type types[] = {GPK_F64, GPK_F32, GPK_F16, GPK_BF16, GPK_I64, GPK_U64, GPK_I8, GPK_BOOL};
    char *text = strndup((const char *)data, size);
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) fuzz_literal(text, types[i]);
    free(text);
    return 0;
}
