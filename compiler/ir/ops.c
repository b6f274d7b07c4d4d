#include "ir/scalar.h"

enum {
    UNSIGNED = 1 << U8 | 1 << U16 | 1 << U32 | 1 << U64,
    INTEGER = UNSIGNED | 1 << I8 | 1 << I16 | 1 << I32 | 1 << I64,
    FLOAT = 1 << F16 | 1 << BF16 | 1 << F32 | 1 << F64,
    NUMBER = INTEGER | FLOAT,
    BITS = INTEGER | 1 << BOOL,
    ANY = NUMBER | BITS,
};

enum {
    REPEATABLE = TRAIT_REPEATABLE,
    PURE = TRAIT_PURE,
    COMMUTES = TRAIT_COMMUTES,
    COMPARES = TRAIT_COMPARES,
    MATH = TRAIT_MATH,
    EFFECT = TRAIT_EFFECT,
    REPEATS = TRAIT_REPEATS,
    PARALLEL = TRAIT_PARALLEL,
    ARRAYS = TRAIT_ARRAYS,
    MEMORY = TRAIT_MEMORY,
    ON_HOST = TRAIT_ON_HOST,
    ON_DEVICE = TRAIT_ON_DEVICE,
};

#define OP_INFO(code, name, operands, scalars, traits) [OP_##code] = {name, operands, scalars, traits},
const OpInfo op_infos[OPCODE_COUNT] = {ALL_OPS(OP_INFO)};
