// A block of 256 threads counts 64 int4 a thread in shared memory; thread t then owns bin t.
extern "C" __global__ void histogram(const uint4 *__restrict__ keys, unsigned long long *counts) {
    __shared__ unsigned bins[256];
    bins[threadIdx.x] = 0;
    __syncthreads();
    keys += blockIdx.x * (256 * 64) + threadIdx.x;
#pragma unroll 4
    for (int i = 0; i < 64; i++) {
        uint4 v = keys[i * 256];
        unsigned four[] = {v.x, v.y, v.z, v.w};
        for (unsigned key : four)
            if (key < 256) atomicAdd(&bins[key], 1);
    }
    __syncthreads();
    atomicAdd(&counts[threadIdx.x], bins[threadIdx.x]);
}
