// Short names for the index arithmetic and control flow that schedules are written in.
#pragma once
#include "ir/builder.h"

static inline Value *number(Builder *b, int64_t value) { return build_size(b, value); }
static inline Value *plus(Builder *b, Value *x, Value *y) { return build_binary(b, OP_ADD, x, y); }
static inline Value *minus(Builder *b, Value *x, Value *y) { return build_binary(b, OP_SUBTRACT, x, y); }
static inline Value *times(Builder *b, Value *x, Value *y) { return build_binary(b, OP_MULTIPLY, x, y); }
static inline Value *least(Builder *b, Value *x, Value *y) { return build_binary(b, OP_MIN, x, y); }
static inline Value *most(Builder *b, Value *x, Value *y) { return build_binary(b, OP_MAX, x, y); }
static inline Value *below(Builder *b, Value *x, Value *y) { return build_binary(b, OP_LESS, x, y); }
static inline Value *at_most(Builder *b, Value *x, Value *y) { return build_binary(b, OP_LESS_EQUAL, x, y); }
static inline Value *equals(Builder *b, Value *x, Value *y) { return build_binary(b, OP_EQUAL, x, y); }
static inline Value *both(Builder *b, Value *x, Value *y) { return build_binary(b, OP_AND, x, y); }
static inline Value *either(Builder *b, Value *x, Value *y) { return build_binary(b, OP_OR, x, y); }
static inline Value *opposite(Builder *b, Value *x) { return build_unary(b, OP_NOT, x); }

// With a constant of the same type.
static inline Value *like(Builder *b, Value *x, int64_t value) { return build_integer(b, value_scalar(x), value); }
static inline Value *shifted(Builder *b, Value *x, int64_t by) { return plus(b, x, like(b, x, by)); }
static inline Value *scaled(Builder *b, Value *x, int64_t by) { return times(b, x, like(b, x, by)); }
static inline Value *is(Builder *b, Value *x, int64_t value) { return equals(b, x, like(b, x, value)); }
static inline Value *is_not(Builder *b, Value *x, int64_t value) { return opposite(b, is(b, x, value)); }
static inline Value *is_below(Builder *b, Value *x, int64_t value) { return below(b, x, like(b, x, value)); }
static inline Value *bits_up(Builder *b, Value *x, Value *count) { return build_binary(b, OP_SHIFT_LEFT, x, count); }
static inline Value *bits_down(Builder *b, Value *x, Value *count) { return build_binary(b, OP_SHIFT_RIGHT, x, count); }

// These take operands that are not negative.
Value *over(Builder *b, Value *x, Value *divisor);
Value *modulo(Builder *b, Value *x, Value *divisor);
Value *over_rounded_up(Builder *b, Value *x, Value *divisor);
// The least power of two that is at least `x`, and at least 1.
Value *power_of_two_from(Builder *b, Value *x);
Value *clamped(Builder *b, Value *x, int64_t low, int64_t high);
Value *product_of(Builder *b, Values sizes);

// The indices of the point at `position`, in row-major order.
Values indices_at(Builder *b, Values space, Value *position);

Values select_all(Builder *b, Value *condition, Values yes, Values no);
Values zeros_like(Builder *b, Values values);

// A branch without results: when(b, condition); ...; end_when(b).
void when(Builder *b, Value *condition);
void otherwise(Builder *b);
void end_when(Builder *b);

// A counted loop that runs to its end. `open_for` gives the index and points `carried` at the carried values.
Value *open_for(Builder *b, Value *count, Values *carried);
Values close_for(Builder *b, Values next);
// Leaves it to the back end how many turns of the open loop run together.
void allow_unrolling(Builder *b);

// A loop over the rows that the positions from `*first` to `*end` of a space touch, if it has more than one axis. Gives
// the indices of the row at hand, and turns the two into its part of the last axis.
Values open_rows(Builder *b, Values space, Value **first, Value **end, Values *carried);
Values close_rows(Builder *b, Values space, Values next);
