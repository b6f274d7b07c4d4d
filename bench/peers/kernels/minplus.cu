constexpr int TILE = 128, DEPTH = 16;

// A thread's 8 rows (or columns) are two runs of 4, so that it reads them as two float4.
__device__ int spread(int thread, int i) { return i / 4 * 64 + thread * 4 + i % 4; }

// A block of 256 threads makes a 128 x 128 tile, 8 x 8 in each thread's registers.
extern "C" __global__ void __launch_bounds__(256, 2)
    minplus(const float *__restrict__ a, const float *__restrict__ b, float *__restrict__ c, int n) {
    __shared__ __align__(16) float as[DEPTH][TILE + 4], bs[DEPTH][TILE];
    int tx = threadIdx.x % 16, ty = threadIdx.x / 16;
    int row = blockIdx.y * TILE, column = blockIdx.x * TILE;
    float best[8][8];
    for (int i = 0; i < 8; i++)
        for (int j = 0; j < 8; j++) best[i][j] = __int_as_float(0x7f800000);

    for (int k0 = 0; k0 < n; k0 += DEPTH) {
#pragma unroll
        for (int pass = 0; pass < TILE * DEPTH / 256; pass++) {
            int e = pass * 256 + threadIdx.x;
            as[e % DEPTH][e / DEPTH] = a[(row + e / DEPTH) * n + k0 + e % DEPTH];
            bs[e / TILE][e % TILE] = b[(k0 + e / TILE) * n + column + e % TILE];
        }
        __syncthreads();
#pragma unroll 4
        for (int k = 0; k < DEPTH; k++)
            for (int i = 0; i < 8; i++)
                for (int j = 0; j < 8; j++) best[i][j] = fminf(best[i][j], as[k][spread(ty, i)] + bs[k][spread(tx, j)]);
        __syncthreads();
    }
    for (int i = 0; i < 8; i++)
        for (int j = 0; j < 8; j++) c[(row + spread(ty, i)) * n + column + spread(tx, j)] = best[i][j];
}
