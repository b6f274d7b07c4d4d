// Four elements a thread.
extern "C" __global__ void saxpy(float a, const float4 *__restrict__ x, const float4 *__restrict__ y,
                                 float4 *__restrict__ out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float4 p = x[i], q = y[i];
    out[i] = make_float4(a * p.x + q.x, a * p.y + q.y, a * p.z + q.z, a * p.w + q.w);
}
