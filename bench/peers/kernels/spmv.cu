constexpr int LANES = 8;

// LANES neighbouring threads share a row.
extern "C" __global__ void spmv(const int *__restrict__ offsets, const int *__restrict__ columns,
                                const float *__restrict__ values, const float *__restrict__ x, float *__restrict__ y) {
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / LANES, lane = threadIdx.x % LANES;
    int end = offsets[row + 1];
    float sum = 0;
#pragma unroll 4
    for (int k = offsets[row] + lane; k < end; k += LANES) sum += __ldcs(values + k) * x[__ldcs(columns + k)];
    for (int step = LANES / 2; step; step /= 2) sum += __shfl_down_sync(~0u, sum, step);
    if (lane == 0) y[row] = sum;
}
