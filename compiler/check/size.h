// Sizes, and other i64 values, as polynomials in unknowns.
//
// The *level* of a scalar or a size is the depth of the innermost `map` for which it is not fixed, or 0. Its IR value
// is defined outside all deeper `map`s, because it comes from pure ops and the builder hoists those.
#pragma once
#include "check/checker.h"
#include "support/polynomial.h"

typedef struct {
    Polynomial polynomial;
    bool is_any; // `_` in a type

    // Whether it is known not to be negative, as the size of an array is; and inside how many `map`s that was learnt.
    // Outside those, the knowledge is void, since a `map` may have no iterations.
    bool is_checked;
    int depth;

    const Position *origin; // where it first was an array's size or stood in a type, for messages; may be NULL
} Size;
typedef LIST(Size) Shape;

#define SHAPE(...) ((Shape){(Size[]){__VA_ARGS__}, COUNT_OF(((Size[]){__VA_ARGS__}))})
#define ANY_SIZE ((Size){.is_any = true})

static inline Shape shape_slice(Shape shape, int start, int count) {
    return (Shape){count ? shape.items + start : NULL, count};
}
static inline Shape shape_from(Shape shape, int start) { return shape_slice(shape, start, shape.count - start); }
Shape shape_join(Checker *c, Shape first, Shape second); // a new list
Values shape_values(Checker *c, Shape shape);            // NULL for each `_`
// The number of elements, saturated, or -1 unless every size is a constant.
int64_t shape_constant_count(Shape shape);

Size size_constant(Checker *c, int64_t number);
// A new unknown: any i64; an array's size; one of an argument; or one that lies between two others.
Size size_unknown(Checker *c, Value *value, const char *name, int level);
Size size_measured(Checker *c, Value *value, int level);
Size size_of_argument(Checker *c, Value *value, const char *name, bool of_entry);
Size size_between(Checker *c, Value *value, const char *name, Size low, Size high);

// `x` op `y` for add, subtract, multiply, divide, remainder, min and max, if a polynomial can hold it.
bool size_combine(Checker *c, Opcode opcode, Size x, Size y, Size *result);
// The same, with a new unknown where none can.
Size size_compute(Checker *c, Opcode opcode, Size x, Size y);

bool size_as_constant(Size size, int64_t *number);
bool size_equal(Size x, Size y);
int size_level(const Checker *c, Size size);
Value *size_value(Checker *c, Size size);
const char *size_describe(Checker *c, Size size);

// Gives it the current position as its origin, unless it has one.
Size size_arising_here(const Checker *c, Size size);
// Records that the program has just made sure that `size` is not negative.
Size size_checked(Checker *c, Size size);
// These build the checks that it takes to give the size of an array.
Size size_require_natural(Checker *c, Size size);
Size size_of_range(Checker *c, Size low, Size high);
Size size_sum(Checker *c, Size x, Size y);
Size size_product(Checker *c, Shape shape);

// The size that an item of a `map` gives to the result. The builder and `c->depth` are just outside the `map`.
Size size_leave_map(Checker *c, Size size);

// The rule for two sizes that must agree: refuse the program, build a check, or do nothing. Gives the one to go on
// with, which is `wanted` unless that varies more. Sets `c->failed` on a refusal.
Size size_agree(Checker *c, Size actual, Size wanted);
// The same for two sizes of equal standing: a constant is preferred, then the one that varies less, then the first.
Size size_agree_either(Checker *c, Size first, Size second);
bool size_is_firmer(const Checker *c, Size size, Size other);
