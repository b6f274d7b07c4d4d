// Two reads and a write. Moments are taken about the first row, which keeps them from cancelling.
constexpr int COLUMNS = 256, ROWS = 256;

// A thread sums ROWS of one column.
extern "C" __global__ void moments(const float *__restrict__ x, double *sums) {
    int j = threadIdx.x;
    float origin = x[j], first = 0, second = 0;
    x += blockIdx.x * (ROWS * COLUMNS) + j;
#pragma unroll 16
    for (int i = 0; i < ROWS; i++) {
        float d = x[i * COLUMNS] - origin;
        first += d;
        second += d * d;
    }
    atomicAdd(&sums[j], double(first));
    atomicAdd(&sums[COLUMNS + j], double(second));
}

// One block: each column's mean, and the reciprocal of its deviation.
extern "C" __global__ void factors(const float *x, const double *sums, float *out, int rows) {
    int j = threadIdx.x;
    double mean = sums[j] / rows;
    out[j] = x[j] + mean;
    out[COLUMNS + j] = rsqrt(sums[COLUMNS + j] / rows - mean * mean);
}

// Four elements a thread.
extern "C" __global__ void rescale(const float4 *__restrict__ x, const float4 *__restrict__ factors,
                                   float4 *__restrict__ out) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x, j = i % (COLUMNS / 4);
    float4 v = x[i], m = factors[j], s = factors[COLUMNS / 4 + j];
    out[i] = make_float4((v.x - m.x) * s.x, (v.y - m.y) * s.y, (v.z - m.z) * s.z, (v.w - m.w) * s.w);
}
