// Four elements a thread.
extern "C" __global__ void copy(const float4 *__restrict__ x, float4 *__restrict__ out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = x[i];
}
