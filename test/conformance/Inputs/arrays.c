// arrays DEVICE: what gpk.h promises about making and copying arrays.
#include "expect.h"

static void refuses_bad_arrays(gpk_device *device) {
    gpk_array *array;
    const int64_t most = INT64_C(1) << 48;
    expect_error(gpk_array_create(device, (gpk_type)99, 0, NULL, NULL, &array), GPK_ERROR_ARGUMENT, "not a gpk_type");
    expect_error(gpk_array_create(device, GPK_U8, 9, NULL, NULL, &array), GPK_ERROR_ARGUMENT, "0 to 8, not 9");
    expect_error(gpk_array_create(device, GPK_U8, 2, (int64_t[]){1, -1}, NULL, &array), GPK_ERROR_ARGUMENT,
                 "axis 1 has -1");
    expect_error(gpk_array_create(device, GPK_U8, 2, (int64_t[]){most + 1, 0}, NULL, &array), GPK_ERROR_ARGUMENT,
                 "axis 0 has 281474976710657");
    expect_error(gpk_array_create(device, GPK_U8, 1, &most, NULL, &array), GPK_ERROR_MEMORY, "(256 TiB)");
    expect_error(gpk_array_create(device, GPK_U8, 2, (int64_t[]){most, most}, NULL, &array), GPK_ERROR_MEMORY, "2^64");
    expect_error(gpk_array_create(device, GPK_BOOL, 1, (int64_t[]){2}, "\1\2", &array), GPK_ERROR_ARGUMENT,
                 "element 1 is 2");
    EXPECT(!array);
    MUST(gpk_array_create(device, GPK_F64, 3, (int64_t[]){most, most, 0}, NULL, &array));
    EXPECT(gpk_array_bytes(array) == 0);
    gpk_array_free(array);
}

// On both sides of the size of a staging buffer, and in a buffer that the pool has given out before.
static void copies_whole_arrays(gpk_device *device) {
    static const int64_t sizes[] = {1, (1 << 20) - 1, 1 << 20, (1 << 20) + 1, (3 << 20) + 5};
    static uint8_t sent[4 << 20], received[4 << 20];
    for (size_t i = 0; i < sizeof sent; i++) sent[i] = (uint8_t)(i % 251 + 1);
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        gpk_array *array;
        MUST(gpk_array_create(device, GPK_U8, 1, &sizes[i], NULL, &array));
        MUST(gpk_array_download(array, received));
        EXPECT(received[0] == 0 && memcmp(received, received + 1, sizes[i] - 1) == 0);
        MUST(gpk_array_upload(array, sent + i));
        MUST(gpk_array_download(array, received));
        EXPECT(memcmp(sent + i, received, sizes[i]) == 0);
        gpk_array_free(array);
    }
}

int main(int argc, char **argv) {
    gpk_device *device;
    EXPECT(argc == 2);
    MUST(gpk_device_open(argv[1], &device));
    refuses_bad_arrays(device);
    copies_whole_arrays(device);
    gpk_device_free(device);
    return 0;
}
