__device__ int before(int i, int n) { return i == 0 ? n - 1 : i - 1; }
__device__ int after(int i, int n) { return i == n - 1 ? 0 : i + 1; }

// One cell a thread.
extern "C" __global__ void life(const unsigned char *__restrict__ cells, unsigned char *__restrict__ out, int n) {
    int j = blockIdx.x * blockDim.x + threadIdx.x, i = blockIdx.y * blockDim.y + threadIdx.y;
    int up = before(i, n) * n, row = i * n, down = after(i, n) * n;
    int left = before(j, n), right = after(j, n);
    int around = cells[up + left] + cells[up + j] + cells[up + right] + cells[row + left] + cells[row + right] +
                 cells[down + left] + cells[down + j] + cells[down + right];
    out[row + j] = (around | cells[row + j]) == 3;
}

// Still a byte a cell, but added four at a time in a word; a thread takes 8 rows of one word.
extern "C" __global__ void life_packed(const unsigned *__restrict__ cells, unsigned *__restrict__ out, int n) {
    constexpr int ROWS = 8;
    int words = n / 4, j = blockIdx.x * blockDim.x + threadIdx.x;
    int top = (blockIdx.y * blockDim.y + threadIdx.y) * ROWS;
    int left = before(j, words), right = after(j, words);
    unsigned self[ROWS + 2], triple[ROWS + 2];
#pragma unroll
    for (int r = 0; r < ROWS + 2; r++) {
        int i = r == 0 ? before(top, n) : r == ROWS + 1 ? after(top + ROWS - 1, n) : top + r - 1;
        const unsigned *row = cells + i * words;
        unsigned w = self[r] = row[j];
        triple[r] = w + (w << 8 | row[left] >> 24) + (w >> 8 | row[right] << 24);
    }
#pragma unroll
    for (int r = 1; r <= ROWS; r++) {
        unsigned around = triple[r - 1] + triple[r] + triple[r + 1] - self[r];
        unsigned dead = (around | self[r]) ^ 0x03030303; // a byte is zero where the cell lives
        out[(top + r - 1) * words + j] = ~(dead + 0x0f0f0f0f) >> 4 & 0x01010101;
    }
}
