// What an expression evaluates to while it is checked: IR values, with all that the language knows about them.
//
// An array of tuples or records is a tuple of arrays. Its shape is the leading part of each field's shape, so a field
// of it is simply one of its `fields`. The scalars and arrays at the bottom are *leaves*, one IR value each.
//
// A *type* is a datum whose values are absent or ignored. Any datum can therefore say what another must be like.
#pragma once
#include "check/resolve.h"
#include "check/size.h"

typedef enum {
    DATUM_LEAF,
    DATUM_TUPLE,    // or record
    DATUM_EMPTY,    // `[]`, which has no element type yet, and so no value
    DATUM_ANY,      // in a type, the elements that a type variable stands for
    DATUM_FUNCTION, // exists only at compile time
    DATUM_NOTHING,  // of a block without a last expression
} DatumKind;

// What is known of a leaf that has met no type yet, and is meanwhile carried as f64 or in the low bits of an i64.
// The constants that it may be must fit the type that it meets. All zeros stands for none.
typedef struct {
    Wide lowest, highest;     // of the integer constants
    double largest, smallest; // the finite constants furthest from and nearest to 0, without 0 itself
    bool lost_remainder;      // it comes from a division of integer constants that left one
} Untyped;

struct Datum {
    DatumKind kind;
    Shape shape;
    union {
        struct { // a leaf
            Scalar scalar;
            int level;        // of a scalar: see size.h
            bool is_constant; // as the language defines it; the value is then a constant, or packs of them
            Value *value;
            const Untyped *untyped; // NULL once it has a type
            const Size *size;       // of a scalar i64, if it has one
        };
        struct { // a tuple
            Data fields;
            const Item *record; // the struct, if any
            int weight;         // how many data it holds, at any depth
        };
        const Local *variable; // for DATUM_ANY; NULL inside the type that a generic struct's name stands for
        const struct Callable *callable;
    };
};

#define DATA(...) ((Data){(Datum *[]){__VA_ARGS__}, COUNT_OF(((Datum *[]){__VA_ARGS__}))})

extern Datum datum_nothing;
extern Datum datum_faulty; // of a name whose `let` was refused

// Sets of scalar types.
typedef enum {
    BOOLS = 1,
    INTEGERS = 2,
    FLOATS = 4,
    LOGICALS = BOOLS | INTEGERS,
    NUMBERS = INTEGERS | FLOATS,
    ALL_SCALARS = BOOLS | NUMBERS,
} Kinds;

static inline int datum_rank(Datum *datum) { return datum->shape.count; }
static inline bool datum_is_scalar(Datum *datum) { return datum->kind == DATUM_LEAF && !datum_rank(datum); }
static inline bool datum_is_untyped(Datum *datum) { return datum->kind == DATUM_LEAF && datum->untyped; }
bool datum_holds(Datum *datum, Kinds kinds); // whether it is a leaf of these kinds, typed or not

// ---- Making data ----

Datum *datum_create(Checker *c, struct Datum parts);
Datum *datum_scalar_type(Checker *c, Scalar scalar);
Datum *datum_leaf(Checker *c, Value *value, Shape shape); // as a scalar, it varies with the innermost `map`
Datum *datum_constant(Checker *c, Value *value);
Datum *datum_of_size(Checker *c, Size size);
// Fails if it is too large. The fields have `shape` as their leading axes.
Datum *datum_tuple(Checker *c, Shape shape, Data fields, const Item *record);

// ---- Types ----

// The type with its first `count` axes replaced by `axes`. Fails if a rank gets too high.
Datum *datum_splice(Checker *c, Datum *datum, int count, Shape axes);
// The type without its first `count` axes.
Datum *datum_drop_axes(Checker *c, Datum *datum, int count);

// Gives the size to use for one axis of a datum, where a type of the same form has `other`.
typedef Size Resizer(Checker *c, Datum *datum, int axis, Size other, void *context);
// The datum with new sizes, which are equal to the old when the program runs. Each axis is visited once, even if
// fields share it. A leaf is copied where a size becomes firmer, so that its IR type says so too.
Datum *datum_resize(Checker *c, Datum *datum, Datum *other, Resizer *resizer, void *context);
// Replaces each `_` by the size of the IR value, as a new unknown.
Datum *datum_measure(Checker *c, Datum *datum, int level);

bool datum_has_constant_shape(Datum *datum); // in all of its fields too
bool datum_has_any(Datum *datum);            // a DATUM_ANY
int datum_size_level(const Checker *c, Datum *datum);
const char *datum_describe(Checker *c, Datum *datum);

// ---- Values ----

// The first of `*values`, which moves past it.
Value *values_take(Values *values);

Data datum_leaves(Checker *c, Datum *datum);
Values datum_values(Checker *c, Datum *datum);
const Type *datum_ir_types(Checker *c, Data data); // one for each leaf of each
// A datum of `type` whose leaves take the first of `*values`, which moves past them.
Datum *datum_take(Checker *c, Datum *type, Values *values);
Datum *datum_with_values(Checker *c, Datum *type, Values values);
// The element or row at indices that are known to be in bounds.
Datum *datum_row(Checker *c, Datum *datum, Values indices);

// ---- Requirements: each returns its datum, or fails ----

Datum *require_data(Checker *c, Datum *datum); // neither a function nor nothing
Datum *require_array(Checker *c, Datum *datum);
Datum *require_rank(Checker *c, Datum *datum, int rank);
Datum *require_elements(Checker *c, Datum *datum, Kinds kinds);
Datum *require_scalar(Checker *c, Datum *datum, Kinds kinds);
// Its sizes are fixed for every `map` around it. `use` completes "it cannot be …".
Datum *require_fixed(Checker *c, Datum *datum, const char *use);
