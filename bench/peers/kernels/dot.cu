// A block of 256 threads takes 16 float4 a thread from each vector.
extern "C" __global__ void dot(const float4 *__restrict__ x, const float4 *__restrict__ y, double *total) {
    __shared__ float warps[8];
    int first = blockIdx.x * (256 * 16) + threadIdx.x;
    float sum = 0;
#pragma unroll 4
    for (int i = 0; i < 16; i++) {
        float4 p = x[first + i * 256], q = y[first + i * 256];
        sum += p.x * q.x + p.y * q.y + p.z * q.z + p.w * q.w;
    }
    for (int lane = 16; lane; lane /= 2) sum += __shfl_down_sync(~0u, sum, lane);
    if (threadIdx.x % 32 == 0) warps[threadIdx.x / 32] = sum;
    __syncthreads();
    if (threadIdx.x == 0) {
        for (int w = 1; w < 8; w++) sum += warps[w];
        atomicAdd(total, double(sum));
    }
}
