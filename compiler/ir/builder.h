// The only way to make IR. A builder is a cursor at the end of a region, and may be copied and moved to any region
// that is still open.
//
// As it builds, it
//   - aborts on an ill-typed op;
//   - folds constants and simple identities, so a call may return a value that exists already;
//   - numbers values: an op that repeats one in scope is not made again;
//   - places a pure scalar op outside every loop and parallel op that none of its operands come from. A value that is
//     the same in every turn of a `map` is therefore, as far as pure ops go, defined outside it.
#pragma once
#include "ir/ir.h"

typedef struct {
    Function *function;
    Region *region;
    const Position *position; // for the ops that are made
} Builder;

Builder builder_start(Function *function);

// ---- Scalars ----

Value *build_constant(Builder *b, Constant constant);
Value *build_integer(Builder *b, Scalar scalar, Wide number); // any scalar type, converted as the language does
Value *build_float(Builder *b, Scalar scalar, double number);
Value *build_size(Builder *b, int64_t number); // an i64
Value *build_bool(Builder *b, bool truth);

// Any scalar, math or native op whose operands decide its type.
Value *build_scalar(Builder *b, Opcode opcode, Values operands);
Value *build_unary(Builder *b, Opcode opcode, Value *x);
Value *build_binary(Builder *b, Opcode opcode, Value *x, Value *y);
Value *build_select(Builder *b, Value *condition, Value *yes, Value *no);
Value *build_convert(Builder *b, Scalar scalar, Value *x);
Value *build_bitcast(Builder *b, Scalar scalar, Value *x);
Value *build_lookup(Builder *b, Scalar scalar, const Table *table, Value *index);

// ---- Arguments and effects ----

// `slot` counts as the runtime does: an array's sizes, and then the array. The type of an array may name any sizes
// that have been checked to equal its own.
Value *build_argument(Builder *b, int slot, Type type);
Value *build_size_argument(Builder *b, int slot);
// How many multiprocessors the device has.
Value *build_processors(Builder *b);

// `message` is kept, not copied. Inside a parallel op, `values` are scalars.
void build_check(Builder *b, CheckKind kind, Value *condition, const char *message, Values values);
void build_print(Builder *b, const char *message, Values values);

// Checks that an `index` of any integer type lies below `size`, and gives it as an i64.
Value *build_checked_index(Builder *b, Value *index, Value *size);

// ---- Arrays ----

Value *build_index(Builder *b, Value *array, Values indices); // with no indices, `array` is a scalar and is returned
Value *build_update(Builder *b, Value *array, Values indices, Value *scalar);
Value *build_pack(Builder *b, Values items);
Value *build_empty(Builder *b, Type type);

// The part of `array` at its first `indices`: a scalar, or a `map` that views it.
Value *build_row(Builder *b, Value *array, Values indices);
// A `map` with the elements of `array`, under sizes that are known to equal its own.
Value *build_copy(Builder *b, Value *array, Values shape);

// ---- Ops with regions ----
//
// `build_open_…` enters the first region and gives its parameters, `build_next` ends a region with its yields and
// enters the next, and `build_close` ends the last and gives the op's results.

void build_open_if(Builder *b, Value *condition);
// `types` is NULL to carry the types of `first`, or has one for each. There, a size that is NULL may change in each
// turn: the builder then carries it as one more value, after those of the caller.
Values build_open_for(Builder *b, Value *count, Values first, const Type *types);
Values build_open_loop(Builder *b, Values first, const Type *types);

Values build_open_map(Builder *b, Values space);
Values build_open_reduce(Builder *b, Values space, Values neutral);
Values build_open_scan(Builder *b, Values space, Values neutral, int axis); // closed early, it stores the prefixes
Values build_open_scatter(Builder *b, Values space, Values destinations, Values neutral);
Values build_open_filter(Builder *b, Value *size);
Values build_open_sort(Builder *b, Value *size);

Values build_next(Builder *b, Values yields);
Values build_close(Builder *b, Values yields);

// As `build_close`, with the type of each yield as it is seen from outside: for `map`, when the sizes of an item are
// not themselves defined outside; for `if`, when the branches name equal sizes differently. For `if`, a size that is
// NULL is that of the branch that ran, which becomes one more result. `build_close` does so wherever the two differ.
Values build_close_as(Builder *b, Values yields, const Type *types);

// Moves between the regions of the open op, for a caller that learns the first branch's yields from the second.
void build_enter(Builder *b, int region);
// Ends the function.
void build_return(Builder *b, Values results);

// ---- Any op ----

// Builds an op without regions from its parts, as the functions above would. Memory, host and device ops come
// through here. `types` are those of the results.
typedef struct {
    Opcode opcode;
    Values operands;
    const Type *types;
    int result_count;
    uint64_t attribute;
    const void *detail;
} OpParts;

Values build_op(Builder *b, OpParts parts);

// The same in steps, for an op with regions whose parameters and results the caller spells out.
Op *build_begin(Builder *b, OpParts parts);
Region *build_region(Builder *b, Op *op); // adds a region and enters it
Value *build_parameter(Builder *b, Type type);
void build_yield(Builder *b, Values yields);
Value *build_result(Builder *b, Op *op, Type type);
Values build_end(Builder *b, Op *op);
