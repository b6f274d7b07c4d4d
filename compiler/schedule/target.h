// What the schedules and code generation know of a target.
#pragma once
#include <stdbool.h>

typedef enum { BACKEND_CPU, BACKEND_NVIDIA, BACKEND_AMD, BACKEND_SIMULATOR } Backend;

// A kind of CPU.
typedef struct {
    const char *name;           // as `--target` spells it, and as a module names what it needs
    const char *triple, *model; // LLVM's
    int vector_bytes, vector_registers;
    bool packs_lanes; // one instruction moves chosen lanes to the front
} Processor;

typedef struct {
    const char *name; // as `--target` spells it
    Backend backend;
    const Processor *host;      // which runs the host program, and on a CPU the kernels
    int capability;             // 80 for sm_80
    int lanes;                  // in a warp; 1 on a CPU, where each kernel has a width of its own
    int block_threads;          // the usual size of a block
    int processor_threads;      // how many threads fit on a multiprocessor
    int processor_shared_bytes; // and how much shared memory it has for their blocks
    int shared_bytes;           // for one block
    int widest_access;          // in bytes
    bool has_native_functions;  // the native ops
    bool has_float_pairs;       // one instruction does two multiply-adds of f32
    bool has_warp_products;     // the first part of TENSOR_OPS
    bool has_warp_groups;       // the second
    bool has_wave_products;     // the third
} Target;

// There, a block is one core's vector, whose lanes are its threads and run in lockstep.
static inline bool target_is_cpu(const Target *target) { return target->backend == BACKEND_CPU; }

// Fills `target` and returns true if there is one of this name. `name` is kept.
bool target_find(const char *name, Target *target);

// The names, for a message.
extern const char target_names[];
