constexpr int THREADS = 256, VECTORS = 4;

template <typename Combine> __device__ float over_block(float value, float *warps, Combine combine) {
    for (int lane = 16; lane; lane /= 2) value = combine(value, __shfl_xor_sync(~0u, value, lane));
    if (threadIdx.x % 32 == 0) warps[threadIdx.x / 32] = value;
    __syncthreads();
    value = warps[0];
    for (int w = 1; w < THREADS / 32; w++) value = combine(value, warps[w]);
    return value;
}

// A block holds one row of 4096 in its registers.
extern "C" __global__ void softmax(const float4 *__restrict__ x, float4 *__restrict__ out) {
    __shared__ float tops[THREADS / 32], sums[THREADS / 32];
    int first = blockIdx.x * (THREADS * VECTORS) + threadIdx.x;
    float4 row[VECTORS];
    for (int i = 0; i < VECTORS; i++) row[i] = x[first + i * THREADS];

    float top = row[0].x, sum = 0;
    for (float4 v : row) top = fmaxf(top, fmaxf(fmaxf(v.x, v.y), fmaxf(v.z, v.w)));
    top = over_block(top, tops, [](float a, float b) { return fmaxf(a, b); });
    for (float4 &v : row) {
        v = make_float4(expf(v.x - top), expf(v.y - top), expf(v.z - top), expf(v.w - top));
        sum += v.x + v.y + v.z + v.w;
    }
    float scale = 1 / over_block(sum, sums, [](float a, float b) { return a + b; });

    for (int i = 0; i < VECTORS; i++) {
        float4 v = row[i];
        out[first + i * THREADS] = make_float4(v.x * scale, v.y * scale, v.z * scale, v.w * scale);
    }
}
