// Contractions on tensor cores: sums in f32 of products of two f16 or two bf16.
//
//   tensor.c   recognises them, and chooses the kernel
//   operand.c  makes each operand a matrix that the copies can take
//   warps.c    the kernel for sm_80 and later, with `cp.async` and `mma.sync`
//   groups.c   the kernel for Hopper, with the copy engine and `wgmma`
//   waves.c    the kernel for AMD's matrix cores, with `v_mfma`
//   tile.c     what they share: the order of the tiles, and storing one
//
// On NVIDIA's cards, shared memory holds a ring of stages. A stage is made of lines of 128 bytes: one for each row of
// the tile, with 64 values of k, and then panels of 64 columns, with a line for each k. Chunk c of line r lies at chunk
// c ^ r % 8.
#pragma once
#include "core/tensor_abi.h"
#include "schedule/kit/tiles.h"

bool tensor_suits(const Target *target, const PassOptions *options, const Contraction *contraction);
// Tests that first.
bool schedule_tensor(Host *host, const Contraction *contraction);

enum { FEWEST_TENSOR_RESULTS = 1024 }; // in a batch, below which a tile would be nearly all padding

enum {
    TILE_ROWS = 128,
    STAGE_DEPTH = 64,
    STEP_DEPTH = 16, // of one instruction
    STAGE_STEPS = STAGE_DEPTH / STEP_DEPTH,
    CHUNK_BYTES = 16,
    CHUNK_ELEMENTS = 8,
    LINE_BYTES = 128,
    LINE_CHUNKS = LINE_BYTES / CHUNK_BYTES,
    PANEL_COLUMNS = 64,
    PANEL_BYTES = STAGE_DEPTH * LINE_BYTES,
    PANELS_START = TILE_ROWS * LINE_BYTES,
};

static inline int stage_bytes(int tile_columns) { return (TILE_ROWS + tile_columns) * LINE_BYTES; }

// For each batch, `height` rows of `width` elements. The width is a positive multiple of a chunk, and all past the
// end of k is zero.
typedef struct {
    Value *buffer, *height, *width;
} Operand;

// All values are the host's.
typedef struct {
    const Contraction *contraction;
    Halves halves;
    bool is_in_parts; // mostly for want of tiles, so the smallest tile and the cheapest launch serve it best
    Value *batches, *rows, *columns;
    Value *depth;        // of the longest sum
    Operand left, right; // rows by k, and k by columns
} Product;

// ---- operand.c ----

// The caller releases the buffer.
Operand operand_left(Host *host, const Product *product);
Operand operand_right(Host *host, const Product *product);

// ---- warps.c, groups.c and waves.c ----

void launch_warp_products(Host *host, const Product *product);
void launch_group_products(Host *host, const Product *product);
void launch_wave_products(Host *host, const Product *product);

// ---- tile.c ----

// Inside the kernels, numbers that are known to be small are u32.
static inline Value *word(Builder *b, int64_t value) { return build_integer(b, U32, value); }
static inline Value *as_word(Builder *b, Value *x) { return build_convert(b, U32, x); }
static inline Value *as_size(Builder *b, Value *x) { return build_convert(b, I64, x); }
static inline Value *over_by(Builder *b, Value *x, int64_t divisor) { return over(b, x, like(b, x, divisor)); }
static inline Value *modulo_by(Builder *b, Value *x, int64_t divisor) { return modulo(b, x, like(b, x, divisor)); }

// Any of TENSOR_OPS: one without results, or with `count` of one type.
void tensor_do(Builder *b, Opcode opcode, int attribute, Values operands);
Values tensor_get(Builder *b, Opcode opcode, int attribute, Values operands, Scalar scalar, int count);

// The address of a chunk within a stage, in bytes.
Value *swizzled(Builder *b, Value *line, Value *chunk);

typedef struct {
    Value *batch, *row, *column;
} Corner;

Value *tile_count(Builder *b, const Product *product, int tile_columns);
Corner tile_corner(Builder *b, const Product *product, int tile_columns, Value *tile);
// How many stages a tile goes through; at least one.
Value *tile_stages(Builder *b, const Product *product);

// The part of a product of which each lane of a warp has four totals: `run` neighbours in a row, and as many more runs
// further down as it takes.
typedef struct {
    int rows, columns, run;
} Fragment;

#define NVIDIA_FRAGMENT ((Fragment){16, 8, 2})

// A warp's totals: `down` by `across` fragments, row by row.
typedef struct {
    Corner corner;
    Fragment fragment;
    int down, across;
    Values totals;
} Patch;

Values patch_zeros(Builder *b, int fragments);
// Runs the rest of the `map` on each total, and stores its items.
void patch_store(Kernel *k, const Product *product, Patch patch);
