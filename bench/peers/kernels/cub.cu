// CUB's device-wide algorithms behind one C signature. With a null `scratch`, each only sets `bytes`.
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/transform_output_iterator.h>

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <cub/version.cuh>

// The map h -> x * h + y is a float2.
struct MapAt {
    const float *a, *b;
    __host__ __device__ float2 operator()(int i) const { return {a[i], b[i]}; }
};

struct Compose {
    __host__ __device__ float2 operator()(float2 f, float2 g) const { return {f.x * g.x, g.x * f.y + g.y}; }
};

struct AtZero {
    __host__ __device__ float operator()(float2 f) const { return f.y; }
};

struct AboveHalf {
    __host__ __device__ bool operator()(float x) const { return x > 0.5f; }
};

extern "C" {

int version() { return CUB_VERSION; }

int cumsum(void *scratch, size_t &bytes, int n, const int *x, int *out) {
    return cub::DeviceScan::InclusiveSum(scratch, bytes, x, out, n);
}

int recurrence(void *scratch, size_t &bytes, int n, const float *a, const float *b, float *out) {
    auto maps = thrust::make_transform_iterator(thrust::make_counting_iterator(0), MapAt{a, b});
    auto values = thrust::make_transform_output_iterator(out, AtZero{});
    return cub::DeviceScan::InclusiveScan(scratch, bytes, maps, values, Compose{}, n);
}

int filter(void *scratch, size_t &bytes, int n, const float *x, float *out, int *count) {
    return cub::DeviceSelect::If(scratch, bytes, x, out, count, n, AboveHalf{});
}

int histogram(void *scratch, size_t &bytes, int n, const int *keys, int *counts) {
    return cub::DeviceHistogram::HistogramEven(scratch, bytes, keys, counts, 257, 0, 256, n);
}

int sort(void *scratch, size_t &bytes, int n, const int *keys, int *out) {
    return cub::DeviceRadixSort::SortKeys(scratch, bytes, keys, out, n);
}
}
