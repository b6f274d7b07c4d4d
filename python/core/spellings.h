// Each element type as the buffer protocol and DLPack spell it.
#pragma once
#include "dlpack.h"
#include "gpk.h"

static const struct {
    const char *format; // NULL where the buffer protocol has none
    uint8_t code;
} spellings[] = {
    [GPK_BOOL] = {"?", DL_BOOL}, [GPK_I8] = {"b", DL_INT},       [GPK_I16] = {"h", DL_INT},
    [GPK_I32] = {"i", DL_INT},   [GPK_I64] = {"l", DL_INT},      [GPK_U8] = {"B", DL_UINT},
    [GPK_U16] = {"H", DL_UINT},  [GPK_U32] = {"I", DL_UINT},     [GPK_U64] = {"L", DL_UINT},
    [GPK_F16] = {"e", DL_FLOAT}, [GPK_BF16] = {NULL, DL_BFLOAT}, [GPK_F32] = {"f", DL_FLOAT},
    [GPK_F64] = {"d", DL_FLOAT},
};
enum { TYPE_COUNT = sizeof spellings / sizeof *spellings };

static inline DLType dlpack_type(gpk_type type) { return (DLType){spellings[type].code, 8 * gpk_type_size(type), 1}; }
