// The scalar types, and constants of them.
#pragma once
#include "ir/ops.h"
#include <stdbool.h>
#include <stdint.h>

typedef enum { BOOL, I8, I16, I32, I64, U8, U16, U32, U64, F16, BF16, F32, F64 } Scalar;
enum { SCALAR_COUNT = F64 + 1 };

const char *scalar_name(Scalar scalar);
int scalar_bytes(Scalar scalar); // in memory
Scalar scalar_unsigned(int bytes);

static inline bool scalar_is_signed(Scalar scalar) { return scalar >= I8 && scalar <= I64; }
static inline bool scalar_is_unsigned(Scalar scalar) { return scalar >= U8 && scalar <= U64; }
static inline bool scalar_is_integer(Scalar scalar) { return scalar >= I8 && scalar <= U64; }
static inline bool scalar_is_float(Scalar scalar) { return scalar >= F16; }
static inline bool scalar_is_narrow_float(Scalar scalar) { return scalar == F16 || scalar == BF16; }

// Holds every value of every integer type.
__extension__ typedef __int128 Wide;

// Of an integer type or `bool`.
Wide scalar_lowest(Scalar scalar);
Wide scalar_highest(Scalar scalar);

typedef struct {
    Scalar scalar;
    uint64_t bits; // zero-extended
} Constant;

// As the language converts: these wrap, round or saturate.
Constant constant_of_integer(Scalar scalar, Wide value);
Constant constant_of_float(Scalar scalar, double value);
Constant constant_convert(Scalar scalar, Constant value);

Wide constant_integer(Constant constant); // of an integer type or `bool`
double constant_float(Constant constant); // of a float type

// The result, of type `scalar`, of an op with TRAIT_PURE. Math functions come from the C library.
Constant constant_evaluate(Opcode opcode, Scalar scalar, const Constant *operands);
