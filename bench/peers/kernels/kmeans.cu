constexpr int D = 32, K = 128, THREADS = 128, HELD = 4;

// One assignment pass. A thread holds HELD points in registers and meets every centre in shared
// memory. With EXPANDED it ranks by |c|^2 - 2 p.c, which is half the instructions of |p - c|^2.
// `totals` is [K][D + 1]: the sums of each cluster's points, then its size.
template <bool EXPANDED>
__device__ void assign(const float *__restrict__ points, const float *__restrict__ centres, float *totals, int n) {
    __shared__ __align__(16) float cs[K][D];
    __shared__ float halves[K], sums[K * (D + 1)];
    int t = threadIdx.x, lane = t % 32;
    for (int e = t; e < K * D; e += THREADS) cs[e / D][e % D] = centres[e];
    for (int e = t; e < K * (D + 1); e += THREADS) sums[e] = 0;
    for (int c = t; c < K; c += THREADS) {
        float norm = 0;
        for (int d = 0; d < D; d++) norm += centres[c * D + d] * centres[c * D + d];
        halves[c] = norm / 2;
    }
    __syncthreads();

    for (int base = blockIdx.x * THREADS * HELD; base < n; base += gridDim.x * THREADS * HELD) {
        float p[HELD][D], best[HELD];
        int nearest[HELD] = {};
#pragma unroll
        for (int h = 0; h < HELD; h++) {
            best[h] = __int_as_float(0x7f800000);
#pragma unroll
            for (int d = 0; d < D; d += 4) {
                float4 v = *(const float4 *)&points[(base + h * THREADS + t) * D + d];
                p[h][d] = v.x, p[h][d + 1] = v.y, p[h][d + 2] = v.z, p[h][d + 3] = v.w;
            }
        }
#pragma unroll 2
        for (int c = 0; c < K; c++) {
#pragma unroll
            for (int h = 0; h < HELD; h++) {
                float score = EXPANDED ? halves[c] : 0;
#pragma unroll
                for (int d = 0; d < D; d++) {
                    float gap = p[h][d] - cs[c][d];
                    score += EXPANDED ? -p[h][d] * cs[c][d] : gap * gap;
                }
                if (score < best[h]) best[h] = score, nearest[h] = c;
            }
        }
        // The warp adds its points one at a time, a coordinate to a lane.
#pragma unroll
        for (int h = 0; h < HELD; h++) {
            atomicAdd(&sums[nearest[h] * (D + 1) + D], 1.0f);
            const float *column = &points[(base + h * THREADS + t - lane) * D + lane];
            float coordinates[32];
#pragma unroll
            for (int owner = 0; owner < 32; owner++) coordinates[owner] = column[owner * D];
#pragma unroll
            for (int owner = 0; owner < 32; owner++)
                atomicAdd(&sums[__shfl_sync(~0u, nearest[h], owner) * (D + 1) + lane], coordinates[owner]);
        }
    }
    __syncthreads();
    for (int e = t; e < K * (D + 1); e += THREADS) atomicAdd(&totals[e], sums[e]);
}

extern "C" __global__ void __launch_bounds__(THREADS, 3)
    direct(const float *points, const float *centres, float *totals, int n) {
    assign<false>(points, centres, totals, n);
}

extern "C" __global__ void __launch_bounds__(THREADS, 3)
    expanded(const float *points, const float *centres, float *totals, int n) {
    assign<true>(points, centres, totals, n);
}

// A block to a centre, a thread to a coordinate.
extern "C" __global__ void move(const float *totals, float *centres) {
    const float *total = totals + blockIdx.x * (D + 1);
    if (total[D] > 0) centres[blockIdx.x * D + threadIdx.x] = total[threadIdx.x] / total[D];
}
