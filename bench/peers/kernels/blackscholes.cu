__device__ float normal_cdf(float d) { return 0.5f + 0.5f * erff(d * 0.70710678f); }

__device__ void price(float spot, float strike, float years, float &call, float &put) {
    const float rate = 0.02f, vol = 0.3f;
    float spread = vol * sqrtf(years);
    float d1 = (logf(spot / strike) + (rate + 0.5f * vol * vol) * years) / spread;
    float n1 = normal_cdf(d1), n2 = normal_cdf(d1 - spread);
    float discounted = strike * expf(-rate * years);
    call = spot * n1 - discounted * n2;
    put = discounted * (1 - n2) - spot * (1 - n1);
}

// Four options a thread.
extern "C" __global__ void blackscholes(const float4 *__restrict__ spot, const float4 *__restrict__ strike,
                                        const float4 *__restrict__ years, float4 *__restrict__ call,
                                        float4 *__restrict__ put) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float4 s = spot[i], k = strike[i], t = years[i], c, p;
    price(s.x, k.x, t.x, c.x, p.x);
    price(s.y, k.y, t.y, c.y, p.y);
    price(s.z, k.z, t.z, c.z, p.z);
    price(s.w, k.w, t.w, c.w, p.w);
    call[i] = c;
    put[i] = p;
}
