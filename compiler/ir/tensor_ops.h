// The ops that feed and drive tensor cores, as a part of ops.h. Each is one instruction, named on the right. NVIDIA's
// come from sm_80, and those from `group_fence` on need sm_90a. The last is for AMD's cards with 64 lanes.
//
// An `address` is a u32 that counts bytes of shared memory. A `pair` is a u32 that holds two f16 or two bf16, as the
// attribute of a product says with a Halves. A `signal` is the address of an mbarrier.
//
//   dynamic_shared<bytes>() => address            at a multiple of 1024; a kernel has at most one
//   copy_async(pointer, offset, address, bytes)   reads 16 bytes or none, and fills up with zeros     cp.async
//   copy_commit()                                 closes a group of this thread's copies
//   copy_wait<n>()                                waits for all but its last n groups
//   load_matrices<transposed>(address) => 4 pairs                                                     ldmatrix
//   warp_multiply(4 totals, 4 pairs, 2 pairs) => 4 totals                                             mma.sync
//
//   group_fence()                                 before products on totals that the thread has set
//   group_multiply(128 totals, 2 descriptors) => 128 totals                                           wgmma
//       Four warps start a product. Only another such product, or `group_wait`, may take its results.
//   group_commit()
//   group_wait<n>(totals..) => totals..           waits for all but the last n groups of products
//   signal_init(signal, arrivals)                                                                     mbarrier
//   signal_arrive(signal)
//   signal_expect(signal, bytes)                  arrives, and makes the phase wait for copies too
//   signal_test(signal, parity) => u32            1 once the phase of this parity is over, after a short wait
//   engine_fence()                                shows this thread's new signals to the copy engine
//   map_fence(map)                                makes the copy engine read this tensor map afresh
//   copy_box(address, map, column, row, signal)   swizzles, and fills with zeros past the edges       cp.async.bulk
//
//   wave_multiply(4 totals, 2 pairs, 2 pairs) => 4 totals                                             v_mfma
//       16 x 16, and 16 deep. Lane L gives four values, from k = L / 16 * 4, of the left operand's row L % 16 and of
//       the right one's column L % 16. Its totals are in that column, from row L / 16 * 4.
#pragma once

#define TENSOR_TRAITS (MEMORY | ON_DEVICE | EFFECT)
#define TENSOR_OPS(X)                                                                                                  \
    X(DYNAMIC_SHARED, "dynamic_shared", 0, ANY, TENSOR_TRAITS)                                                         \
    X(COPY_ASYNC, "copy_async", 4, ANY, TENSOR_TRAITS)                                                                 \
    X(COPY_COMMIT, "copy_commit", 0, ANY, TENSOR_TRAITS)                                                               \
    X(COPY_WAIT, "copy_wait", 0, ANY, TENSOR_TRAITS)                                                                   \
    X(LOAD_MATRICES, "load_matrices", 1, ANY, TENSOR_TRAITS)                                                           \
    X(WARP_MULTIPLY, "warp_multiply", 10, ANY, TENSOR_TRAITS)                                                          \
    X(GROUP_FENCE, "group_fence", 0, ANY, TENSOR_TRAITS)                                                               \
    X(GROUP_MULTIPLY, "group_multiply", 130, ANY, TENSOR_TRAITS)                                                       \
    X(GROUP_COMMIT, "group_commit", 0, ANY, TENSOR_TRAITS)                                                             \
    X(GROUP_WAIT, "group_wait", -1, ANY, TENSOR_TRAITS)                                                                \
    X(SIGNAL_INIT, "signal_init", 2, ANY, TENSOR_TRAITS)                                                               \
    X(SIGNAL_ARRIVE, "signal_arrive", 1, ANY, TENSOR_TRAITS)                                                           \
    X(SIGNAL_EXPECT, "signal_expect", 2, ANY, TENSOR_TRAITS)                                                           \
    X(SIGNAL_TEST, "signal_test", 2, ANY, TENSOR_TRAITS)                                                               \
    X(ENGINE_FENCE, "engine_fence", 0, ANY, TENSOR_TRAITS)                                                             \
    X(MAP_FENCE, "map_fence", 1, ANY, TENSOR_TRAITS)                                                                   \
    X(COPY_BOX, "copy_box", 5, ANY, TENSOR_TRAITS)                                                                     \
    X(WAVE_MULTIPLY, "wave_multiply", 8, ANY, TENSOR_TRAITS)

enum { GROUP_TOTALS = 128 };
