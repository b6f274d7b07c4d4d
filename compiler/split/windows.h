// Which rows of a growing array an op reads, when one of its indices `i` is confined to a piece.
//
// A read's place along one axis must be `scale * i + base + near`. The first two factors are known before the op, and
// `near` stays within bounds that do not grow. The sum may be divided by a size, as `reshape` does, and then be
// clamped to the axis or wrap around it.
#pragma once
#include "analysis/integers.h"
#include "split/growth.h"

// The term `factor * j` of `near`, for an inner index `j` below `size`.
typedef struct {
    Polynomial factor;
    Value *size;
} Sweep;

typedef struct {
    const Op *op;
    const Value *place; // before it is clamped or wrapped
} Read;

typedef enum { EDGE_UNREACHED, EDGE_CLAMPS, EDGE_WRAPS } Edge;

typedef struct {
    Value *array;
    int axis;
    Edge edge;
    Polynomial scale, base;
    int64_t low, high; // of `near`, apart from the sweeps
    LIST(Sweep) sweeps;
    Value *divisor; // or NULL
    LIST(Read) reads;
} Window;

typedef LIST(Window) Windows;

typedef struct {
    Windows windows;
    Values whole; // the growing arrays from outside that no windows cover
} Needs;

// What is confined to the piece in an op. It is all zeros for one that runs whole.
typedef struct {
    Values rows;      // each stands for `i`
    const Op *filter; // if it reads what this has kept of the same piece, which needs no window
} Cursor;

Needs windows_find(Integers *integers, Arena *arena, Marks growth, const Op *op, Cursor cursor);

// Whether it has just the rows of the piece.
bool window_is_exact(const Window *window);
// Adds `window` to `windows`, or widens one there that moves with it.
void windows_add(Arena *arena, Windows *windows, Window window);
// The values from before the op that its bounds are made of.
Values window_inputs(const Integers *integers, Arena *arena, const Window *window);
