// The workloads that do much arithmetic for each element. Parameters are ordered as in streams.c.

#include <math.h>
#include <stdint.h>
#include <string.h>

enum { TILE_ROWS = 16, TILE_COLUMNS = 256, FIR_BLOCK = 1024, SYSTEMS = 64 };

static int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }

void minplus(float *restrict out, const float *a, const float *b, int64_t m, int64_t depth, int64_t n) {
#pragma omp parallel for collapse(2)
    for (int64_t left = 0; left < n; left += TILE_COLUMNS) {
        for (int64_t top = 0; top < m; top += TILE_ROWS) {
            int64_t rows = least(TILE_ROWS, m - top), columns = least(TILE_COLUMNS, n - left);
            float tile[TILE_ROWS][TILE_COLUMNS];
            for (int64_t i = 0; i < rows; i++)
                for (int64_t j = 0; j < columns; j++) tile[i][j] = INFINITY;
            for (int64_t k = 0; k < depth; k++) {
                for (int64_t i = 0; i < rows; i++) {
                    for (int64_t j = 0; j < columns; j++) {
                        float through = a[(top + i) * depth + k] + b[k * n + left + j];
                        tile[i][j] = through < tile[i][j] ? through : tile[i][j];
                    }
                }
            }
            for (int64_t i = 0; i < rows; i++) memcpy(out + (top + i) * n + left, tile[i], columns * sizeof *out);
        }
    }
}

void fir(float *restrict out, const float *x, const float *taps, int64_t outputs, int64_t tap_count) {
#pragma omp parallel for
    for (int64_t start = 0; start < outputs; start += FIR_BLOCK) {
        int64_t length = least(FIR_BLOCK, outputs - start);
        float totals[FIR_BLOCK] = {0};
        for (int64_t k = 0; k < tap_count; k++)
            for (int64_t i = 0; i < length; i++) totals[i] += x[start + i + k] * taps[k];
        memcpy(out + start, totals, length * sizeof *out);
    }
}

static float diffused(const float *up, const float *row, const float *down, int64_t west, int64_t j, int64_t east) {
    return row[j] + 0.2f * (up[j] + down[j] + row[west] + row[east] - 4 * row[j]);
}

void heat_step(float *restrict out, const float *u, int64_t h, int64_t w) {
#pragma omp parallel for
    for (int64_t i = 0; i < h; i++) {
        const float *row = u + i * w, *up = i > 0 ? row - w : row, *down = i < h - 1 ? row + w : row;
        float *next = out + i * w;
        next[0] = diffused(up, row, down, 0, 0, 1);
#pragma omp simd
        for (int64_t j = 1; j < w - 1; j++) next[j] = diffused(up, row, down, j - 1, j, j + 1);
        next[w - 1] = diffused(up, row, down, w - 2, w - 1, w - 1);
    }
}

static uint8_t lives(const uint8_t *up, const uint8_t *row, const uint8_t *down, int64_t west, int64_t j,
                     int64_t east) {
    uint8_t neighbours = up[west] + up[j] + up[east] + row[west] + row[east] + down[west] + down[j] + down[east];
    return (neighbours | row[j]) == 3;
}

void life_step(uint8_t *restrict out, const uint8_t *cells, int64_t h, int64_t w) {
#pragma omp parallel for
    for (int64_t i = 0; i < h; i++) {
        const uint8_t *up = cells + (i + h - 1) % h * w, *row = cells + i * w, *down = cells + (i + 1) % h * w;
        uint8_t *next = out + i * w;
        next[0] = lives(up, row, down, w - 1, 0, 1);
#pragma omp simd
        for (int64_t j = 1; j < w - 1; j++) next[j] = lives(up, row, down, j - 1, j, j + 1);
        next[w - 1] = lives(up, row, down, w - 2, w - 1, 0);
    }
}

void mandelbrot(int32_t *restrict out, const float *re, const float *im, int64_t limit, int64_t h, int64_t w) {
#pragma omp parallel for schedule(dynamic)
    for (int64_t i = 0; i < h; i++) {
        for (int64_t j = 0; j < w; j++) {
            float x = 0, y = 0;
            int32_t steps = 0;
            for (; steps < limit && x * x + y * y < 4; steps++) {
                float next_x = x * x - y * y + re[j];
                y = 2 * x * y + im[i];
                x = next_x;
            }
            out[i * w + j] = steps;
        }
    }
}

void nbody(float *restrict out, float *restrict axes, const float *position, const float *mass, int64_t n) {
    float *x = axes, *y = x + n, *z = y + n;
    for (int64_t i = 0; i < 3 * n; i++) axes[i % 3 * n + i / 3] = position[i];
#pragma omp parallel for
    for (int64_t i = 0; i < n; i++) {
        float ax = 0, ay = 0, az = 0;
#pragma omp simd reduction(+ : ax, ay, az)
        for (int64_t j = 0; j < n; j++) {
            float dx = x[j] - x[i], dy = y[j] - y[i], dz = z[j] - z[i];
            float squared = dx * dx + dy * dy + dz * dz + 1e-4f, weight = mass[j] / (squared * sqrtf(squared));
            ax += weight * dx;
            ay += weight * dy;
            az += weight * dz;
        }
        memcpy(out + 3 * i, (float[]){ax, ay, az}, 3 * sizeof *out);
    }
}

typedef struct {
    double x, y, z;
} State;

static State slope(State s, double r) {
    return (State){10 * (s.y - s.x), s.x * (r - s.z) - s.y, s.x * s.y - 8.0 / 3 * s.z};
}

static State moved(State s, State by, double time) {
    return (State){s.x + time * by.x, s.y + time * by.y, s.z + time * by.z};
}

// One system is a chain of dependent steps, so a group of them advances together.
void lorenz(State *restrict out, const double *rayleigh, int64_t steps, int64_t n) {
    const double dt = 0.01;
#pragma omp parallel for
    for (int64_t start = 0; start < n; start += SYSTEMS) {
        int64_t count = least(SYSTEMS, n - start);
        double x[SYSTEMS], y[SYSTEMS], z[SYSTEMS];
        for (int64_t i = 0; i < count; i++) x[i] = y[i] = z[i] = 10;
        for (int64_t step = 0; step < steps; step++) {
            for (int64_t i = 0; i < count; i++) {
                double r = rayleigh[start + i];
                State s = {x[i], y[i], z[i]}, k1 = slope(s, r), k2 = slope(moved(s, k1, dt / 2), r);
                State k3 = slope(moved(s, k2, dt / 2), r), k4 = slope(moved(s, k3, dt), r);
                s = moved(s, moved(moved(k1, k4, 1), moved(k2, k3, 1), 2), dt / 6);
                x[i] = s.x, y[i] = s.y, z[i] = s.z;
            }
        }
        for (int64_t i = 0; i < count; i++) out[start + i] = (State){x[i], y[i], z[i]};
    }
}

// SplitMix64 (Steele et al., 2014), as a function of its counter.
static uint64_t random_bits(uint64_t counter) {
    uint64_t z = (counter + 1) * 0x9e3779b97f4a7c15u;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9u;
    z = (z ^ z >> 27) * 0x94d049bb133111ebu;
    return z ^ z >> 31;
}

// `steps` is even, since the Box-Muller transform gives two normal numbers at a time.
void asian(float *out, int64_t paths, int64_t steps) {
    const float spot = 100, strike = 100, rate = 0.05f, volatility = 0.2f, dt = 1 / (float)steps;
    const float drift = (rate - 0.5f * volatility * volatility) * dt, shock = volatility * sqrtf(dt);
    double payoffs = 0;
#pragma omp parallel for reduction(+ : payoffs)
    for (int64_t path = 0; path < paths; path++) {
        float price = spot, total = 0;
        for (int64_t step = 0; step < steps; step += 2) {
            uint64_t bits = random_bits(path * steps + step);
            float radius = shock * sqrtf(-2 * logf(1 - (float)(bits >> 40) * 0x1p-24f));
            float angle = 6.2831853f * (float)(bits & 0xffffff) * 0x1p-24f;
            total += price *= expf(drift + radius * cosf(angle));
            total += price *= expf(drift + radius * sinf(angle));
        }
        payoffs += fmaxf(total * dt - strike, 0);
    }
    *out = expf(-rate) * (float)(payoffs / (double)paths);
}

// `axes` holds the centres as [d, k], so that the distances to all of them are found together.
static int64_t nearest(const float *point, const float *axes, int64_t d, int64_t k) {
    float distances[k];
    for (int64_t c = 0; c < k; c++) distances[c] = 0;
    for (int64_t j = 0; j < d; j++)
        for (int64_t c = 0; c < k; c++) distances[c] += (point[j] - axes[j * k + c]) * (point[j] - axes[j * k + c]);
    int64_t best = 0;
    float shortest = INFINITY;
    for (int64_t c = 0; c < k; c++)
        if (distances[c] < shortest) shortest = distances[best = c];
    return best;
}

void kmeans(float *restrict centres, float *restrict axes, const float *points, int64_t k, int64_t iterations,
            int64_t n, int64_t d) {
    memcpy(centres, points, k * d * sizeof *centres);
    for (int64_t round = 0; round < iterations; round++) {
        float totals[k * d];
        int64_t sizes[k];
        memset(totals, 0, sizeof totals);
        memset(sizes, 0, sizeof sizes);
        for (int64_t c = 0; c < k; c++)
            for (int64_t j = 0; j < d; j++) axes[j * k + c] = centres[c * d + j];
#pragma omp parallel for reduction(+ : totals[ : k * d], sizes[ : k])
        for (int64_t i = 0; i < n; i++) {
            int64_t c = nearest(points + i * d, axes, d, k);
            for (int64_t j = 0; j < d; j++) totals[c * d + j] += points[i * d + j];
            sizes[c]++;
        }
        for (int64_t c = 0; c < k; c++)
            for (int64_t j = 0; j < d && sizes[c] > 0; j++) centres[c * d + j] = totals[c * d + j] / (float)sizes[c];
    }
}
