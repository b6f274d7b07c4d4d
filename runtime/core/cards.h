// The cards that gpkc has a target for. A device names one of these as the best to compile for.
#pragma once

// X(target, compute capability, a multiprocessor's threads, its shared memory in KiB), with the figures of libcu++'s
// `arch_traits`.
// clang-format off
#define NVIDIA_CARDS(X)                                                                                                \
    X(sm_75,  75,  1024, 64)  X(sm_80,  80,  2048, 164) X(sm_86,  86,  1536, 100) X(sm_87,  87,  1536, 164)            \
    X(sm_89,  89,  1536, 100) X(sm_90,  90,  2048, 228) X(sm_90a, 90,  2048, 228) X(sm_100, 100, 2048, 228)            \
    X(sm_103, 103, 2048, 228) X(sm_110, 110, 1536, 228) X(sm_120, 120, 1536, 100) X(sm_121, 121, 1536, 100)

// X(target, lanes in a wave, a multiprocessor's shared memory in KiB). Where waves have 32 lanes, a multiprocessor is a
// pair of compute units, which share a block's memory.
#define AMD_CARDS(X)                                                                                                   \
    X(gfx90a,  64, 64)  X(gfx942,  64, 64)  X(gfx950,  64, 160)                                                        \
    X(gfx1030, 32, 128) X(gfx1031, 32, 128) X(gfx1032, 32, 128) X(gfx1033, 32, 128)                                    \
    X(gfx1034, 32, 128) X(gfx1035, 32, 128) X(gfx1036, 32, 128)                                                        \
    X(gfx1100, 32, 128) X(gfx1101, 32, 128) X(gfx1102, 32, 128) X(gfx1103, 32, 128)                                    \
    X(gfx1150, 32, 128) X(gfx1151, 32, 128) X(gfx1152, 32, 128) X(gfx1153, 32, 128)                                    \
    X(gfx1200, 32, 128) X(gfx1201, 32, 128)
// clang-format on
