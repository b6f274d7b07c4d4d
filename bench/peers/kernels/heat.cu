__device__ float relax(float u, float north, float south, float east, float west) {
    return u + 0.2f * (north + south + east + west - 4 * u);
}

// One cell a thread.
extern "C" __global__ void heat(const float *__restrict__ u, float *__restrict__ out, int n) {
    int j = blockIdx.x * blockDim.x + threadIdx.x, i = blockIdx.y * blockDim.y + threadIdx.y;
    out[i * n + j] = relax(u[i * n + j], u[max(i - 1, 0) * n + j], u[min(i + 1, n - 1) * n + j],
                           u[i * n + min(j + 1, n - 1)], u[i * n + max(j - 1, 0)]);
}

// Four cells of a row a thread.
extern "C" __global__ void heat_float4(const float *__restrict__ u, float *__restrict__ out, int n) {
    int j = 4 * (blockIdx.x * blockDim.x + threadIdx.x), i = blockIdx.y * blockDim.y + threadIdx.y;
    float4 c = *(const float4 *)&u[i * n + j];
    float4 north = *(const float4 *)&u[max(i - 1, 0) * n + j];
    float4 south = *(const float4 *)&u[min(i + 1, n - 1) * n + j];
    float west = u[i * n + max(j - 1, 0)], east = u[i * n + min(j + 4, n - 1)];
    *(float4 *)&out[i * n + j] =
        make_float4(relax(c.x, north.x, south.x, c.y, west), relax(c.y, north.y, south.y, c.z, c.x),
                    relax(c.z, north.z, south.z, c.w, c.y), relax(c.w, north.w, south.w, east, c.z));
}
