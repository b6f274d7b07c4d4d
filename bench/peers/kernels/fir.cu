// A thread makes RUN neighbouring outputs; an odd RUN keeps shared memory free of conflicts.
constexpr int TAPS = 127, THREADS = 256, RUN = 9, TILE = THREADS * RUN;

extern "C" __global__ void __launch_bounds__(THREADS)
    fir(const float *__restrict__ x, const float *__restrict__ taps, float *__restrict__ y, int n) {
    __shared__ __align__(16) float tile[TILE + THREADS], weights[TAPS];
    int t = threadIdx.x, base = blockIdx.x * TILE;
    for (int r = 0; r <= RUN; r++) {
        int i = r * THREADS + t;
        tile[i] = base + i < n ? x[base + i] : 0;
    }
    if (t < TAPS) weights[t] = taps[t];
    __syncthreads();

    float sums[RUN] = {};
#pragma unroll
    for (int k = 0; k < TAPS; k++)
        for (int r = 0; r < RUN; r++) sums[r] += tile[t * RUN + r + k] * weights[k];
    __syncthreads();

    // Back through shared memory, so that the stores coalesce.
    for (int r = 0; r < RUN; r++) tile[t * RUN + r] = sums[r];
    __syncthreads();
    for (int r = 0; r < RUN; r++) {
        int i = r * THREADS + t;
        if (base + i <= n - TAPS) y[base + i] = tile[i];
    }
}
