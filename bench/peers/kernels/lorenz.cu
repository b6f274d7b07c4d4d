__device__ double3 slope(double3 s, double r) {
    return {10 * (s.y - s.x), s.x * (r - s.z) - s.y, s.x * s.y - 8.0 / 3 * s.z};
}

__device__ double3 moved(double3 s, double3 k, double h) { return {s.x + h * k.x, s.y + h * k.y, s.z + h * k.z}; }

// One system a thread, its state in registers throughout.
extern "C" __global__ void lorenz(const double *__restrict__ rs, double3 *__restrict__ states, int steps) {
    const double dt = 0.01;
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    double r = rs[i];
    double3 s = {10, 10, 10};
    for (int step = 0; step < steps; step++) {
        double3 k1 = slope(s, r);
        double3 k2 = slope(moved(s, k1, dt / 2), r);
        double3 k3 = slope(moved(s, k2, dt / 2), r);
        double3 k4 = slope(moved(s, k3, dt), r);
        s = moved(s, moved(moved(moved(k1, k2, 2), k3, 2), k4, 1), dt / 6);
    }
    states[i] = s;
}
