// Philox4x32-10 (Salmon et al., 2011).
__device__ uint4 philox(uint4 c, uint2 key) {
#pragma unroll
    for (int round = 0; round < 10; round++) {
        unsigned long long p = 0xD2511F53ull * c.x, q = 0xCD9E8D57ull * c.z;
        c = make_uint4(unsigned(q >> 32) ^ c.y ^ key.x, unsigned(q), unsigned(p >> 32) ^ c.w ^ key.y, unsigned(p));
        key.x += 0x9E3779B9;
        key.y += 0xBB67AE85;
    }
    return c;
}

// Two normals from two words.
__device__ void box_muller(unsigned a, unsigned b, float *normals) {
    const float unit = 2.3283064e-10f; // 2^-32
    float radius = sqrtf(-2 * logf(a * unit + unit / 2)), sine, cosine;
    sincospif(int(b) * (2 * unit), &sine, &cosine);
    normals[0] = radius * sine;
    normals[1] = radius * cosine;
}

// One path a thread; `steps` is a multiple of 4.
extern "C" __global__ void asian(float *__restrict__ payoffs, int steps, unsigned seed) {
    const float spot = 100, strike = 100, rate = 0.05f, vol = 0.2f;
    float drift = (rate - 0.5f * vol * vol) / steps, shock = vol / sqrtf(steps);
    unsigned path = blockIdx.x * blockDim.x + threadIdx.x;
    float log_growth = 0, total = 0;
    for (int draw = 0; draw < steps / 4; draw++) {
        uint4 bits = philox(make_uint4(draw, 0, path, 0), make_uint2(seed, 0));
        float normals[4];
        box_muller(bits.x, bits.y, normals);
        box_muller(bits.z, bits.w, normals + 2);
        for (int k = 0; k < 4; k++) {
            log_growth += drift + shock * normals[k];
            total += expf(log_growth);
        }
    }
    payoffs[path] = expf(-rate) * fmaxf(spot * total / steps - strike, 0);
}
