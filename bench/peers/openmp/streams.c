// The workloads that stream through memory. A function takes its results, its scratch, its inputs and then their sizes.

#include <math.h>
#include <stdint.h>
#include <string.h>

// Work that needs a total from all that precedes it is cut into this many parts, and takes two passes.
enum { PARTS = 64, DIGITS = 256, TILE = 32 };

static int64_t part_start(int64_t part, int64_t n) { return n * part / PARTS; }

void copy(float *restrict out, const float *x, int64_t n) {
#pragma omp parallel for simd
    for (int64_t i = 0; i < n; i++) out[i] = x[i];
}

// Each thread takes one piece, since the C library goes round the caches only for a long copy.
void copy_memcpy(float *restrict out, const float *x, int64_t n) {
    int64_t threads = 0;
#pragma omp parallel reduction(+ : threads)
    threads++;
#pragma omp parallel for
    for (int64_t piece = 0; piece < threads; piece++) {
        int64_t start = n * piece / threads, end = n * (piece + 1) / threads;
        memcpy(out + start, x + start, (end - start) * sizeof *x);
    }
}

void saxpy(float *restrict out, float a, const float *x, const float *y, int64_t n) {
#pragma omp parallel for simd
    for (int64_t i = 0; i < n; i++) out[i] = a * x[i] + y[i];
}

static float normal_cdf(float x) { return 0.5f + 0.5f * erff(x * 0.70710678f); }

void blackscholes(float *restrict call, float *restrict put, const float *spot, const float *strike, const float *years,
                  int64_t n) {
    const float rate = 0.02f, volatility = 0.3f;
#pragma omp parallel for simd
    for (int64_t i = 0; i < n; i++) {
        float spread = volatility * sqrtf(years[i]);
        float d1 = (logf(spot[i] / strike[i]) + (rate + 0.5f * volatility * volatility) * years[i]) / spread;
        float discounted = strike[i] * expf(-rate * years[i]);
        call[i] = spot[i] * normal_cdf(d1) - discounted * normal_cdf(d1 - spread);
        put[i] = call[i] - spot[i] + discounted;
    }
}

// A running float would stop growing long before the end.
void dot(float *out, const float *x, const float *y, int64_t n) {
    double total = 0;
#pragma omp parallel for simd reduction(+ : total)
    for (int64_t i = 0; i < n; i++) total += x[i] * y[i];
    *out = (float)total;
}

void cumsum(uint32_t *restrict out, const uint32_t *x, int64_t n) {
    uint32_t before[PARTS] = {0};
#pragma omp parallel for
    for (int part = 1; part < PARTS; part++) {
        uint32_t total = 0;
        for (int64_t i = part_start(part - 1, n); i < part_start(part, n); i++) total += x[i];
        before[part] = total;
    }
    for (int part = 1; part < PARTS; part++) before[part] += before[part - 1];
#pragma omp parallel for
    for (int part = 0; part < PARTS; part++) {
        uint32_t total = before[part];
        for (int64_t i = part_start(part, n); i < part_start(part + 1, n); i++) out[i] = total += x[i];
    }
}

void recurrence(float *restrict out, const float *a, const float *b, int64_t n) {
    float gain[PARTS], before[PARTS] = {0};
#pragma omp parallel for
    for (int part = 1; part < PARTS; part++) {
        float product = 1, h = 0;
        for (int64_t i = part_start(part - 1, n); i < part_start(part, n); i++) {
            product *= a[i];
            h = a[i] * h + b[i];
        }
        gain[part] = product;
        before[part] = h;
    }
    for (int part = 1; part < PARTS; part++) before[part] += gain[part] * before[part - 1];
#pragma omp parallel for
    for (int part = 0; part < PARTS; part++) {
        float h = before[part];
        for (int64_t i = part_start(part, n); i < part_start(part + 1, n); i++) out[i] = h = a[i] * h + b[i];
    }
}

// Every element is stored and only a kept one moves the place on, which avoids a branch that cannot be predicted.
void filter(float *restrict out, int64_t *count, const float *x, int64_t n) {
    int64_t before[PARTS + 1] = {0};
#pragma omp parallel for
    for (int part = 0; part < PARTS; part++) {
        int64_t kept = 0;
        for (int64_t i = part_start(part, n); i < part_start(part + 1, n); i++) kept += x[i] > 0.5f;
        before[part + 1] = kept;
    }
    for (int part = 0; part < PARTS; part++) before[part + 1] += before[part];
#pragma omp parallel for
    for (int part = 0; part < PARTS; part++) {
        for (int64_t i = part_start(part, n), place = before[part]; place < before[part + 1]; i++) {
            out[place] = x[i];
            place += x[i] > 0.5f;
        }
    }
    *count = before[PARTS];
}

void histogram(int64_t *restrict counts, const int32_t *keys, int64_t n) {
    memset(counts, 0, 256 * sizeof *counts);
#pragma omp parallel for reduction(+ : counts[ : 256])
    for (int64_t i = 0; i < n; i++) counts[keys[i]]++;
}

static unsigned digit(int32_t key, int shift) { return ((uint32_t)key ^ 0x80000000u) >> shift & (DIGITS - 1); }

static void sort_by_digit(int32_t *restrict out, const int32_t *keys, int64_t n, int shift) {
    int64_t places[PARTS][DIGITS] = {{0}}, place = 0;
#pragma omp parallel for
    for (int part = 0; part < PARTS; part++)
        for (int64_t i = part_start(part, n); i < part_start(part + 1, n); i++) places[part][digit(keys[i], shift)]++;
    for (int value = 0; value < DIGITS; value++) {
        for (int part = 0; part < PARTS; part++) {
            int64_t count = places[part][value];
            places[part][value] = place;
            place += count;
        }
    }
#pragma omp parallel for
    for (int part = 0; part < PARTS; part++)
        for (int64_t i = part_start(part, n); i < part_start(part + 1, n); i++)
            out[places[part][digit(keys[i], shift)]++] = keys[i];
}

void sort(int32_t *out, int32_t *spare, const int32_t *keys, int64_t n) {
    sort_by_digit(spare, keys, n, 0);
    sort_by_digit(out, spare, n, 8);
    sort_by_digit(spare, out, n, 16);
    sort_by_digit(out, spare, n, 24);
}

void transpose(float *restrict out, const float *a, int64_t m, int64_t n) {
#pragma omp parallel for
    for (int64_t left = 0; left < n; left += TILE) {
        for (int64_t top = 0; top < m; top += TILE) {
            int64_t right = left + TILE < n ? left + TILE : n, bottom = top + TILE < m ? top + TILE : m;
            for (int64_t j = left; j < right; j++)
                for (int64_t i = top; i < bottom; i++) out[j * m + i] = a[i * n + j];
        }
    }
}

void softmax(float *restrict out, const float *x, int64_t m, int64_t n) {
#pragma omp parallel for
    for (int64_t i = 0; i < m; i++) {
        const float *row = x + i * n;
        float *e = out + i * n, most = row[0], total = 0;
#pragma omp simd reduction(max : most)
        for (int64_t j = 0; j < n; j++) most = row[j] > most ? row[j] : most;
        for (int64_t j = 0; j < n; j++) e[j] = expf(row[j] - most);
#pragma omp simd reduction(+ : total)
        for (int64_t j = 0; j < n; j++) total += e[j];
        float inverse = 1 / total;
        for (int64_t j = 0; j < n; j++) e[j] *= inverse;
    }
}

void standardize(float *restrict out, float *restrict mean, float *restrict scale, const float *x, int64_t m,
                 int64_t n) {
    for (int64_t j = 0; j < n; j++) mean[j] = scale[j] = 0;
#pragma omp parallel for reduction(+ : mean[ : n])
    for (int64_t i = 0; i < m; i++)
        for (int64_t j = 0; j < n; j++) mean[j] += x[i * n + j];
    for (int64_t j = 0; j < n; j++) mean[j] /= (float)m;
#pragma omp parallel for reduction(+ : scale[ : n])
    for (int64_t i = 0; i < m; i++)
        for (int64_t j = 0; j < n; j++) scale[j] += (x[i * n + j] - mean[j]) * (x[i * n + j] - mean[j]);
    for (int64_t j = 0; j < n; j++) scale[j] = 1 / sqrtf(scale[j] / (float)m);
#pragma omp parallel for
    for (int64_t i = 0; i < m; i++)
        for (int64_t j = 0; j < n; j++) out[i * n + j] = (x[i * n + j] - mean[j]) * scale[j];
}

void spmv(float *restrict out, const int32_t *start, const int32_t *column, const float *value, const float *x,
          int64_t rows) {
#pragma omp parallel for schedule(dynamic, 1024)
    for (int64_t i = 0; i < rows; i++) {
        float total = 0;
        for (int32_t k = start[i]; k < start[i + 1]; k++) total += value[k] * x[column[k]];
        out[i] = total;
    }
}
