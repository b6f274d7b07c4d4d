#include "scale.h"
#include <stdio.h>

int main(void) {
    gpk_device *device;
    gpk_array *x, *y;
    int64_t numbers[] = {1, 2}, size = 2;
    if (gpk_device_open("cpu", &device) || gpk_array_create(device, GPK_I64, 1, &size, numbers, &x) ||
        scale_up(device, x, &y, NULL) || gpk_array_download(y, numbers))
        return 1;
    printf("scaled to %ld %ld\n", numbers[0], numbers[1]);
}
