extern "C" __global__ void mandelbrot(const float *__restrict__ re, const float *__restrict__ im,
                                      int *__restrict__ counts, int width, int limit) {
    int j = blockIdx.x * blockDim.x + threadIdx.x, i = blockIdx.y * blockDim.y + threadIdx.y;
    float cx = re[j], cy = im[i], x = 0, y = 0;
    int count = 0;
#pragma unroll 8
    for (; count < limit; count++) {
        if (x * x + y * y >= 4) break;
        float next = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next;
    }
    counts[i * width + j] = count;
}
