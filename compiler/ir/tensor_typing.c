// The type rules of TENSOR_OPS.
#include "ir/internal.h"

// A letter for each value: `g` is a global pointer, `i` an i64, `d` a u64, `w` a u32 and `f` an f32. A `*` stands for
// the totals of a group's product, which an op that has them both takes and gives.
typedef struct {
    const char *operands, *results;
} Signature;

static const Signature signatures[OPCODE_COUNT] = {
    [OP_DYNAMIC_SHARED] = {"", "w"}, [OP_COPY_ASYNC] = {"giww", ""},     [OP_COPY_COMMIT] = {"", ""},
    [OP_COPY_WAIT] = {"", ""},       [OP_LOAD_MATRICES] = {"w", "wwww"}, [OP_WARP_MULTIPLY] = {"ffffwwwwww", "ffff"},
    [OP_GROUP_FENCE] = {"", ""},     [OP_GROUP_MULTIPLY] = {"*dd", "*"}, [OP_GROUP_COMMIT] = {"", ""},
    [OP_GROUP_WAIT] = {"*", "*"},    [OP_SIGNAL_INIT] = {"ww", ""},      [OP_SIGNAL_ARRIVE] = {"w", ""},
    [OP_SIGNAL_EXPECT] = {"ww", ""}, [OP_SIGNAL_TEST] = {"ww", "w"},     [OP_ENGINE_FENCE] = {"", ""},
    [OP_MAP_FENCE] = {"g", ""},      [OP_COPY_BOX] = {"wgwww", ""},      [OP_WAVE_MULTIPLY] = {"ffffwwww", "ffff"},
};

static bool fits_letter(const Value *value, char letter) {
    if (letter == 'g') return value->type.form == FORM_GLOBAL;
    Scalar scalar = letter == 'i' ? I64 : letter == 'd' ? U64 : letter == 'w' ? U32 : F32;
    return value->type.form == FORM_SCALAR && value_scalar(value) == scalar;
}

static bool fits(Values values, const char *letters) {
    int place = 0;
    for (; *letters; letters++)
        for (int left = *letters == '*' ? GROUP_TOTALS : 1; left > 0; left--, place++)
            if (place == values.count || !fits_letter(values.items[place], *letters)) return false;
    return place == values.count;
}

const char *tensor_type_fault(const Op *op) {
    if (op->opcode == OP_GROUP_WAIT && op->operands.count + op->results.count == 0) return NULL;
    if (!fits(op->operands, signatures[op->opcode].operands)) return "the operands do not fit the instruction";
    return fits(op->results, signatures[op->opcode].results) ? NULL : "the results do not fit the instruction";
}
