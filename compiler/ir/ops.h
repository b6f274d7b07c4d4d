// Every op of the IR, declared once: X(CODE, name, operand count or -1, scalar types taken, traits).
//
// Below, `op(a, b) { p -> y } => r` has the operands a and b, a region with the parameter p that yields y, and the
// result r. A name that ends in `..` stands for a list. Sizes, indices and offsets are i64.
#pragma once
#include "ir/tensor_ops.h"

// Ops on scalars, with the meaning that the language gives them. Operands share one type unless a line says
// otherwise. None takes f16 or bf16 but `select`, `convert` and `bitcast`: the builder goes through f32.
#define SCALAR_OPS(X)                                                                                                  \
    X(CONSTANT, "constant", 0, ANY, PURE) /* its bits are the attribute; it stands in no region */                     \
    X(ADD, "add", 2, NUMBER, PURE | COMMUTES)                                                                          \
    X(SUBTRACT, "subtract", 2, NUMBER, PURE)                                                                           \
    X(MULTIPLY, "multiply", 2, NUMBER, PURE | COMMUTES) /* never contracted by code generation */                      \
    X(MULTIPLY_HIGH, "multiply_high", 2, UNSIGNED, PURE | COMMUTES)                                                    \
    X(DIVIDE, "divide", 2, NUMBER, PURE)        /* integers round down, and a divisor of 0 counts as 1 */              \
    X(REMAINDER, "remainder", 2, INTEGER, PURE) /* likewise */                                                         \
    X(NEGATE, "negate", 1, NUMBER, PURE)                                                                               \
    X(ABS, "abs", 1, NUMBER, PURE)                                                                                     \
    X(MIN, "min", 2, NUMBER, PURE | COMMUTES)                                                                          \
    X(MAX, "max", 2, NUMBER, PURE | COMMUTES)                                                                          \
    X(AND, "and", 2, BITS, PURE | COMMUTES)                                                                            \
    X(OR, "or", 2, BITS, PURE | COMMUTES)                                                                              \
    X(XOR, "xor", 2, BITS, PURE | COMMUTES)                                                                            \
    X(NOT, "not", 1, BITS, PURE)                                                                                       \
    X(SHIFT_LEFT, "shift_left", 2, INTEGER, PURE) /* the count has any integer type and any value */                   \
    X(SHIFT_RIGHT, "shift_right", 2, INTEGER, PURE)                                                                    \
    X(POPCOUNT, "popcount", 1, INTEGER, PURE)                                                                          \
    X(CLZ, "clz", 1, INTEGER, PURE)                                                                                    \
    X(CTZ, "ctz", 1, INTEGER, PURE)                                                                                    \
    X(EQUAL, "equal", 2, ANY, PURE | COMMUTES | COMPARES)                                                              \
    X(NOT_EQUAL, "not_equal", 2, ANY, PURE | COMMUTES | COMPARES)                                                      \
    X(LESS, "less", 2, NUMBER, PURE | COMPARES)                                                                        \
    X(LESS_EQUAL, "less_equal", 2, NUMBER, PURE | COMPARES)                                                            \
    X(SELECT, "select", 3, ANY, PURE) /* (condition, yes, no) */                                                       \
    X(CONVERT, "convert", 1, ANY, PURE)                                                                                \
    X(BITCAST, "bitcast", 1, NUMBER, PURE)                                                                             \
    X(FMA, "fma", 3, FLOAT, PURE)                                                                                      \
    X(SQRT, "sqrt", 1, FLOAT, PURE)                                                                                    \
    X(FLOOR, "floor", 1, FLOAT, PURE)                                                                                  \
    X(CEIL, "ceil", 1, FLOAT, PURE)                                                                                    \
    X(TRUNC, "trunc", 1, FLOAT, PURE)                                                                                  \
    X(ROUND, "round", 1, FLOAT, PURE)                                                                                  \
    X(COPYSIGN, "copysign", 2, FLOAT, PURE)                                                                            \
    X(LOOKUP, "lookup", 1, INTEGER, REPEATABLE) /* an element of the op's table, at an i64 within it */

// After scheduling, each becomes the function of its name in the standard library's math32 or math64.
#define MATH_OPS(X)                                                                                                    \
    X(RSQRT, "rsqrt", 1, FLOAT, PURE | MATH)                                                                           \
    X(CBRT, "cbrt", 1, FLOAT, PURE | MATH)                                                                             \
    X(EXP, "exp", 1, FLOAT, PURE | MATH)                                                                               \
    X(EXP2, "exp2", 1, FLOAT, PURE | MATH)                                                                             \
    X(EXPM1, "expm1", 1, FLOAT, PURE | MATH)                                                                           \
    X(LOG, "log", 1, FLOAT, PURE | MATH)                                                                               \
    X(LOG2, "log2", 1, FLOAT, PURE | MATH)                                                                             \
    X(LOG10, "log10", 1, FLOAT, PURE | MATH)                                                                           \
    X(LOG1P, "log1p", 1, FLOAT, PURE | MATH)                                                                           \
    X(POW, "pow", 2, FLOAT, PURE | MATH)                                                                               \
    X(POW_INTEGER, "pow_integer", 2, FLOAT, PURE | MATH) /* the exponent is i64 */                                     \
    X(SIN, "sin", 1, FLOAT, PURE | MATH)                                                                               \
    X(COS, "cos", 1, FLOAT, PURE | MATH)                                                                               \
    X(TAN, "tan", 1, FLOAT, PURE | MATH)                                                                               \
    X(ASIN, "asin", 1, FLOAT, PURE | MATH)                                                                             \
    X(ACOS, "acos", 1, FLOAT, PURE | MATH)                                                                             \
    X(ATAN, "atan", 1, FLOAT, PURE | MATH)                                                                             \
    X(ATAN2, "atan2", 2, FLOAT, PURE | MATH)                                                                           \
    X(SINH, "sinh", 1, FLOAT, PURE | MATH)                                                                             \
    X(COSH, "cosh", 1, FLOAT, PURE | MATH)                                                                             \
    X(TANH, "tanh", 1, FLOAT, PURE | MATH)                                                                             \
    X(ERF, "erf", 1, FLOAT, PURE | MATH)                                                                               \
    X(ERFC, "erfc", 1, FLOAT, PURE | MATH)                                                                             \
    X(LGAMMA, "lgamma", 1, FLOAT, PURE | MATH)                                                                         \
    X(HYPOT, "hypot", 2, FLOAT, PURE | MATH)                                                                           \
    X(FLOAT_REMAINDER, "float_remainder", 2, FLOAT, PURE | MATH) /* its function is `remainder` */

// A target's own f32 approximations, which the math functions reach as `_has_native()`, `_native_exp2(x)` and so on.
// `has_native` becomes a constant on expansion, and the others remain only in kernels of targets that have them.
#define NATIVE_OPS(X)                                                                                                  \
    X(HAS_NATIVE, "has_native", 0, ANY, REPEATABLE)                                                                    \
    X(NATIVE_EXP2, "native_exp2", 1, FLOAT, REPEATABLE)             /* flushes subnormals */                           \
    X(NATIVE_LOG2, "native_log2", 1, FLOAT, REPEATABLE)             /* likewise */                                     \
    X(NATIVE_RECIPROCAL, "native_reciprocal", 1, FLOAT, REPEATABLE) /* likewise */                                     \
    X(NATIVE_RSQRT, "native_rsqrt", 1, FLOAT, REPEATABLE)           /* keeps them */

// Ops of every stage.
//
//   argument() => value       the slot of the entry's arguments that the attribute numbers
//   size_argument() => size   the same for a size of an array argument, which lies in 0..2^48
//   if(condition) { -> yes.. } { -> no.. } => chosen..
//   for(count, first..) { index, carried.. -> more, next.. } => last..     ends early unless `more`
//   loop(first..) { carried.. -> more, next.. } => last..                  runs once, and again while `more`
//   check(condition, values..)   fails with the op's message unless the condition holds; the attribute is a CheckKind
//   print(values..)              writes the op's message
//
// Nothing after a failed check runs, and the ops after it rely on that. A check or print inside a parallel op is
// dropped or repeated with that op; any other runs once, in order.
#define CONTROL_OPS(X)                                                                                                 \
    X(ARGUMENT, "argument", 0, ANY, REPEATABLE)                                                                        \
    X(SIZE_ARGUMENT, "size_argument", 0, ANY, REPEATABLE)                                                              \
    X(IF, "if", 1, ANY, 0)                                                                                             \
    X(FOR, "for", -1, ANY, REPEATS)                                                                                    \
    X(LOOP, "loop", -1, ANY, REPEATS)                                                                                  \
    X(CHECK, "check", -1, ANY, EFFECT)                                                                                 \
    X(PRINT, "print", -1, ANY, EFFECT)

// Ops on arrays, which are immutable. Scheduling removes them. None of them checks an index or a size.
//
//   index(array, indices..) => scalar          one index for each axis
//   update(array, indices.., scalar) => array
//   pack(items..) => array                     one or more scalars, or arrays of one shape, along a new first axis
//   empty() => array                           whose elements must not be read
//
// A parallel op ranges over an index space, whose sizes are its first operands and are never negative. Apart from
// `map`, its regions yield scalars alone.
//
//   map(sizes..) { indices.. -> items.. } => arrays..
//       An item that is an array adds its axes, whose sizes are computed outside the op.
//   reduce(sizes.., neutral..) { indices.. -> element.. } { left.., right.. -> combined.. } => total..
//       In row-major order.
//   scan(sizes.., neutral..) { indices.. -> element.. } { left.., right.. -> combined.. }
//                            { indices.., prefix.. -> items.. } => arrays..
//       Inclusive, along the axis that the attribute numbers.
//   scatter(sizes.., destinations.., neutral..) { indices.. -> active, place.., values.. }
//                                               { old.., values.. -> combined.. } => arrays..
//       The destinations share one shape, and `place` indexes all of its axes, within bounds where `active`.
//       Without the last region there is no neutral element, and a value replaces the old one.
//   filter(size) { index -> keep, values.. } => count, arrays..
//   sort(size) { index -> values.. } { values.. -> keys.. } => arrays..
//       Stable, and ascending by the keys, which are unsigned integers with the most significant first.
#define ARRAY_OPS(X)                                                                                                   \
    X(INDEX, "index", -1, ANY, ARRAYS | REPEATABLE)                                                                    \
    X(UPDATE, "update", -1, ANY, ARRAYS)                                                                               \
    X(PACK, "pack", -1, ANY, ARRAYS | REPEATABLE)                                                                      \
    X(EMPTY, "empty", 0, ANY, ARRAYS)                                                                                  \
    X(MAP, "map", -1, ANY, ARRAYS | PARALLEL | REPEATS)                                                                \
    X(REDUCE, "reduce", -1, ANY, ARRAYS | PARALLEL | REPEATS)                                                          \
    X(SCAN, "scan", -1, ANY, ARRAYS | PARALLEL | REPEATS)                                                              \
    X(SCATTER, "scatter", -1, ANY, ARRAYS | PARALLEL | REPEATS)                                                        \
    X(FILTER, "filter", 1, ANY, ARRAYS | PARALLEL | REPEATS)                                                           \
    X(SORT, "sort", 1, ANY, ARRAYS | PARALLEL | REPEATS)

// Ops on memory, which scheduling makes. An offset counts elements. In the host program, `load` and `store` copy
// from and to the device.
//
//   load(pointer, offset) => values..     The attribute is an Ordering. Several values are neighbours, and then
//   store(pointer, offset, values..)      fill 2, 4, 8 or 16 bytes at a multiple of that width, in one access.
//                                         Elements of 1 or 2 bytes may then also be packed in u32s, the first lowest.
#define MEMORY_OPS(X)                                                                                                  \
    X(LOAD, "load", 2, ANY, MEMORY)                                                                                    \
    X(STORE, "store", -1, ANY, MEMORY | EFFECT)

// Ops of the host program. Buffers are counted references, as the runtime's HostTable describes.
//
//   allocate(sizes..) => pointer      room for the product of the sizes, in elements; the product may overflow
//   own(pointer, sizes..) => pointer
//   clear(pointer, count)             writes zeros to the first elements
//   view(pointer) => array            gives a buffer a shape, to be a result or part of a message
//   map_matrix(map, pointer, rows, columns)      writes a tensor map, for boxes of as many rows as the attribute says
//   shared_limit() => bytes           the most shared memory that a block may have on this device
//   kernel(blocks) { -> }             launches its region, in which values from outside are parameters
#define HOST_OPS(X)                                                                                                    \
    X(ALLOCATE, "allocate", -1, ANY, MEMORY | ON_HOST)                                                                 \
    X(RETAIN, "retain", 1, ANY, MEMORY | ON_HOST | EFFECT)                                                             \
    X(RELEASE, "release", 1, ANY, MEMORY | ON_HOST | EFFECT)                                                           \
    X(OWN, "own", -1, ANY, MEMORY | ON_HOST | EFFECT)                                                                  \
    X(CLEAR, "clear", 2, ANY, MEMORY | ON_HOST | EFFECT)                                                               \
    X(VIEW, "view", 1, ANY, MEMORY | ON_HOST)                                                                          \
    X(PROCESSORS, "processors", 0, ANY, ON_HOST | REPEATABLE)                                                          \
    X(MAP_MATRIX, "map_matrix", 4, ANY, MEMORY | ON_HOST | EFFECT)                                                     \
    X(SHARED_LIMIT, "shared_limit", 0, ANY, ON_HOST | REPEATABLE)                                                      \
    X(KERNEL, "kernel", 1, ANY, MEMORY | ON_HOST | REPEATS | EFFECT)

// Ops of kernels. No region inside a kernel yields a pointer. Atomics are relaxed, at the scope of the device for
// global memory and of the block for shared memory.
//
//   thread(), block() => number                   within the block; within the launch
//   worker() => number                            on a CPU: which core runs the block; below both `processors` and the
//                                                 number of blocks
//   shared(), local() => pointer                  as many elements as the attribute says, for the block or the thread,
//                                                 at a multiple of 16 bytes; each op has room of its own
//   atomic(pointer, offset, value) => old         The attribute is an AtomicKind. Takes integers of 32 or 64 bits, and
//                                                 floats to add.
//   compare_swap(pointer, offset, expected, new) => old      on any scalar type, by its bits
//   fence()                                       acquires and releases, across the device
//   shuffle(value, amount) => value               any scalar type; the attribute is a ShuffleKind
//   ballot(vote) => lanes                         u32, or u64 where a warp has more than 32 lanes
//   compress(pointer, offset, value, vote)        on a CPU: stores the values of the lanes that vote side by side, and
//                                                 anything behind them, up to an element for each lane
//   attempt(fallback..) { -> values.. } => values..
//       A check that fails inside records its failure, and the op then gives the fallback. Outside any `attempt`, the
//       thread ends instead. That is how barriers and shuffles, which never stand inside one, still complete.
//
// On a CPU the threads of a block run in lockstep, and an op whose operands are the same in all of them runs once. A
// `local` is then the block's, and a failed check ends the block.
#define DEVICE_OPS(X)                                                                                                  \
    X(THREAD, "thread", 0, ANY, MEMORY | ON_DEVICE | REPEATABLE)                                                       \
    X(BLOCK, "block", 0, ANY, MEMORY | ON_DEVICE | REPEATABLE)                                                         \
    X(WORKER, "worker", 0, ANY, MEMORY | ON_DEVICE | REPEATABLE)                                                       \
    X(SHARED, "shared", 0, ANY, MEMORY | ON_DEVICE)                                                                    \
    X(LOCAL, "local", 0, ANY, MEMORY | ON_DEVICE)                                                                      \
    X(ATOMIC, "atomic", 3, ANY, MEMORY | ON_DEVICE | EFFECT)                                                           \
    X(COMPARE_SWAP, "compare_swap", 4, ANY, MEMORY | ON_DEVICE | EFFECT)                                               \
    X(FENCE, "fence", 0, ANY, MEMORY | ON_DEVICE | EFFECT)                                                             \
    X(BARRIER, "barrier", 0, ANY, MEMORY | ON_DEVICE | EFFECT)                                                         \
    X(WARP_BARRIER, "warp_barrier", 0, ANY, MEMORY | ON_DEVICE | EFFECT)                                               \
    X(SHUFFLE, "shuffle", 2, ANY, MEMORY | ON_DEVICE)                                                                  \
    X(BALLOT, "ballot", 1, ANY, MEMORY | ON_DEVICE)                                                                    \
    X(COMPRESS, "compress", 4, ANY, MEMORY | ON_DEVICE | EFFECT)                                                       \
    TENSOR_OPS(X)                                                                                                      \
    X(ATTEMPT, "attempt", -1, ANY, MEMORY | ON_DEVICE)

#define ALL_OPS(X)                                                                                                     \
    SCALAR_OPS(X) MATH_OPS(X) NATIVE_OPS(X) CONTROL_OPS(X) ARRAY_OPS(X) MEMORY_OPS(X) HOST_OPS(X) DEVICE_OPS(X)

// For switches without a `default`: `MATH_OPS(OP_CASE)` is the labels of a whole group.
#define OP_CASE(code, ...) case OP_##code:

#define OP_ENUMERATOR(code, ...) OP_##code,
typedef enum { ALL_OPS(OP_ENUMERATOR) } Opcode;
#undef OP_ENUMERATOR
enum { OPCODE_COUNT = OP_ATTEMPT + 1 };

typedef enum {
    TRAIT_REPEATABLE = 1 << 0, // the same operands give the same result, so one op can stand for two
    TRAIT_HARMLESS = 1 << 1,   // it may also run where the program would not have reached it
    TRAIT_PURE = TRAIT_REPEATABLE | TRAIT_HARMLESS,
    TRAIT_COMMUTES = 1 << 2,
    TRAIT_COMPARES = 1 << 3,
    TRAIT_MATH = 1 << 4,
    TRAIT_EFFECT = 1 << 5,
    TRAIT_REPEATS = 1 << 6, // its regions run many times
    TRAIT_PARALLEL = 1 << 7,
    TRAIT_ARRAYS = 1 << 8, // only before scheduling
    TRAIT_MEMORY = 1 << 9, // only after it
    TRAIT_ON_HOST = 1 << 10,
    TRAIT_ON_DEVICE = 1 << 11,
} Trait;

typedef struct {
    const char *name;
    int operand_count;
    unsigned scalars; // a bit for each Scalar
    unsigned traits;
} OpInfo;

extern const OpInfo op_infos[OPCODE_COUNT];

typedef enum { CHECK_ALWAYS, CHECK_BOUNDS } CheckKind; // `--unchecked` drops the checks of indices and slices
typedef enum {
    ORDER_PLAIN,
    ORDER_RACING, // a store that may meet others of its kind
    ORDER_ATOMIC,
    ORDER_CONSTANT,  // a load of memory that nothing writes while the kernel runs
    ORDER_STREAMING, // a store that need not stay in the caches, and is seen when the kernel ends
    ORDER_APPENDING, // a store behind which more will follow, among too many such streams for a CPU to foresee
} Ordering;
enum { DIVISION_OF_NATURALS = 1 }; // the attribute of a `divide` or `remainder` whose operands are not negative
enum { LOOP_AS_WRITTEN = 1 };      // the attribute of a `for` that a schedule has shaped, and no back end should unroll
enum { PRODUCT_FOR_A_SUM = 1 };    // the attribute of a `multiply` that a reduction may fuse into its sum
enum { MATH_AS_ON_HOST = 1 };      // the attribute of a math op in a kernel that must not use native approximations
typedef enum { ATOMIC_ADD, ATOMIC_MIN, ATOMIC_MAX, ATOMIC_AND, ATOMIC_OR, ATOMIC_XOR, ATOMIC_EXCHANGE } AtomicKind;

// Which lane a value comes from: `amount`, or the own lane minus, plus or xor it. Past the warp, it is the own lane.
typedef enum { SHUFFLE_FROM, SHUFFLE_UP, SHUFFLE_DOWN, SHUFFLE_XOR } ShuffleKind;
