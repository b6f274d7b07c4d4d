constexpr int TILE = 64, ROWS = 8;

// A block of TILE x ROWS threads turns one tile of a square matrix in shared memory.
extern "C" __global__ void transpose(const float *__restrict__ a, float *__restrict__ out, int n) {
    __shared__ float tile[TILE][TILE + 1];
    int top = blockIdx.x * TILE, left = blockIdx.y * TILE, x = threadIdx.x;
#pragma unroll
    for (int pass = 0; pass < TILE / ROWS; pass++) {
        int y = pass * ROWS + threadIdx.y;
        tile[y][x] = a[(top + y) * n + left + x];
    }
    __syncthreads();
#pragma unroll
    for (int pass = 0; pass < TILE / ROWS; pass++) {
        int y = pass * ROWS + threadIdx.y;
        out[(left + y) * n + top + x] = tile[x][y];
    }
}
