constexpr int TILE = 256;

// One body a thread; the others pass through shared memory a tile at a time.
extern "C" __global__ void __launch_bounds__(TILE)
    nbody(const float3 *__restrict__ pos, const float *__restrict__ mass, float3 *__restrict__ acceleration, int n) {
    __shared__ float4 tile[TILE];
    int i = blockIdx.x * TILE + threadIdx.x;
    float3 p = pos[i], a = {0, 0, 0};
    for (int j = threadIdx.x; j < n; j += TILE) {
        tile[threadIdx.x] = make_float4(pos[j].x, pos[j].y, pos[j].z, mass[j]);
        __syncthreads();
#pragma unroll 32
        for (int k = 0; k < TILE; k++) {
            float4 q = tile[k];
            float dx = q.x - p.x, dy = q.y - p.y, dz = q.z - p.z;
            float inverse = rsqrtf(1e-4f + dx * dx + dy * dy + dz * dz);
            float weight = q.w * inverse * inverse * inverse;
            a.x += weight * dx;
            a.y += weight * dy;
            a.z += weight * dz;
        }
        __syncthreads();
    }
    acceleration[i] = a;
}
