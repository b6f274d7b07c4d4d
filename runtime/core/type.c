#include "core/type.h"
#include <string.h>

static const struct {
    const char *name;
    size_t size;
} types[] = {
    [GPK_BOOL] = {"bool", 1}, [GPK_I8] = {"i8", 1},   [GPK_I16] = {"i16", 2},   [GPK_I32] = {"i32", 4},
    [GPK_I64] = {"i64", 8},   [GPK_U8] = {"u8", 1},   [GPK_U16] = {"u16", 2},   [GPK_U32] = {"u32", 4},
    [GPK_U64] = {"u64", 8},   [GPK_F16] = {"f16", 2}, [GPK_BF16] = {"bf16", 2}, [GPK_F32] = {"f32", 4},
    [GPK_F64] = {"f64", 8},
};
enum { TYPE_COUNT = sizeof types / sizeof *types };

const char *gpk_type_name(gpk_type type) { return (unsigned)type < TYPE_COUNT ? types[type].name : NULL; }
size_t gpk_type_size(gpk_type type) { return (unsigned)type < TYPE_COUNT ? types[type].size : 0; }

bool type_find(const char *name, gpk_type *type) {
    for (int i = 0; i < TYPE_COUNT; i++) {
        if (strcmp(types[i].name, name) != 0) continue;
        *type = (gpk_type)i;
        return true;
    }
    return false;
}

gpk_type type_of(TypeDescriptor descriptor) {
    gpk_type type = GPK_BOOL;
    type_find(descriptor.scalar, &type);
    return type;
}

uint64_t type_array_bytes(gpk_type type, int rank, const int64_t *shape) {
    uint64_t bytes = gpk_type_size(type);
    bool overflowed = false;
    for (int i = 0; i < rank; i++) {
        if (shape[i] == 0) return 0;
        overflowed |= __builtin_mul_overflow(bytes, (uint64_t)shape[i], &bytes);
    }
    return overflowed ? UINT64_MAX : bytes;
}
