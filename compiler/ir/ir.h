// The one IR: typed SSA with nested regions, from the checker to code generation. ops.h says what each op means.
//
// A value may be used after its op, in the same region and in those nested there. Only the builder makes nodes, and
// a pass makes a new function rather than changing the old one, so there are no lists of uses to keep valid.
#pragma once
#include "ir/scalar.h"
#include "support/source.h"
#include <stdio.h>

enum { MAX_RANK = 8, MAX_REGIONS = 3 };

typedef struct Value Value;
typedef struct Op Op;
typedef struct Region Region;
typedef struct Function Function;

typedef LIST(Value *) Values;

// A list on the stack, for a call: build_index(b, array, VALUES(i, j)).
#define VALUES(...) ((Values){(Value *[]){__VA_ARGS__}, COUNT_OF(((Value *[]){__VA_ARGS__}))})
#define NO_VALUES ((Values){0})

static inline Values values_slice(Values values, int start, int count) {
    return (Values){start ? values.items + start : values.items, count};
}
static inline Values values_from(Values values, int start) { return values_slice(values, start, values.count - start); }
Values values_join(Arena *arena, Values first, Values second); // a new list
int values_find(Values values, const Value *value);            // or -1
bool values_equal(Values first, Values second);

typedef enum { FORM_SCALAR, FORM_ARRAY, FORM_GLOBAL, FORM_SHARED, FORM_LOCAL } Form; // the last three are pointers

// The sizes of an array are values that are defined before it, or beside it by the same op or region. Where two
// arrays must have one shape, their sizes are equal when the program runs, but need not be the same values.
typedef struct {
    Scalar scalar;
    Form form;
    Values shape;
} Type;

static inline Type type_scalar(Scalar scalar) { return (Type){scalar, FORM_SCALAR}; }
static inline Type type_array(Scalar scalar, Values shape) {
    return (Type){scalar, shape.count ? FORM_ARRAY : FORM_SCALAR, shape};
}

struct Value {
    int id; // dense within a function, and higher than those of the values that it is computed from
    Type type;
    Op *op;           // NULL for a parameter of a region
    Region *region;   // where it is defined; the function's body for a constant
    int place;        // among the op's results or the region's parameters
    const char *name; // the user's, if any, for messages and printing
    const char *note; // for `--explain`: why a buffer exists, what a condition means, or how a size was declared
};

typedef struct {
    const char *role;    // "map", "reduce" and so on; with the entry and the line, it names the kernel
    const char *summary; // what it computes and how it is launched, for people
    int threads;         // in each block
    int resident_blocks; // how many should fit on a multiprocessor at once, or 0 for no wish
    bool needs_valid_input;
    // Its loads run ahead of their use on purpose, so no back end may move them down. Its threads exchange values only
    // through shared memory, so a barrier need not wait for those loads either.
    bool keeps_loads_in_place;
} KernelInfo;

typedef struct {
    const uint64_t *bits;
    int count;
} Table;

struct Op {
    Opcode opcode;
    int id; // from the same sequence as values
    Values operands, results;
    Region *regions[MAX_REGIONS];
    int region_count;
    uint64_t attribute;
    union {
        const char *message;      // check, print: `{}` stands for the next value, and `{{` for a brace
        const Table *table;       // lookup
        const KernelInfo *kernel; // kernel
        const void *detail;       // any of them
    };
    const Position *position; // NULL only for constants
    Region *parent;
    Op *previous, *next;
};

struct Region {
    Values parameters, yields;
    Op *first, *last;
    Op *owner; // NULL for the function's body
    int depth; // 0 for the function's body
};

typedef enum {
    STAGE_SOURCE,  // as the checker builds it: no code has been copied yet
    STAGE_ARRAYS,  // being optimised
    STAGE_OWNED,   // arrays are overwritten in place, so two equal ones are no longer one
    STAGE_KERNELS, // scheduled
} Stage;

// An entry, a test or a math function. Its body has no parameters, and yields its results.
struct Function {
    Arena *arena;
    const char *name;
    const Position *position;
    Stage stage;
    Region *body;
    int id_count;
    struct Numbering *numbering; // the builder's
};

Function *function_create(Arena *arena, const char *name, const Position *position, Stage stage);
// Copies the texts, tables and kernel descriptions that it points to into its own arena, so that the arena of the
// function from which it was made can go. Positions, and the function's name, last for the whole compilation.
void function_detach(Function *function);

#define EACH_OP(op, region) for (Op *op = (region)->first; op; op = op->next)

static inline bool op_has(const Op *op, Trait trait) { return (op_infos[op->opcode].traits & trait) == trait; }
static inline Value *op_operand(const Op *op, int place) { return op->operands.items[place]; }
static inline Value *op_result(const Op *op) { return op->results.items[0]; }

// The parts of a parallel op's operands.
Values op_space(const Op *op);
Values op_destinations(const Op *op);
Values op_neutral(const Op *op);

static inline Scalar value_scalar(const Value *value) { return value->type.scalar; }
static inline Values value_shape(const Value *value) { return value->type.shape; }
static inline bool value_is_array(const Value *value) { return value->type.form == FORM_ARRAY; }
static inline bool value_is_pointer(const Value *value) { return value->type.form >= FORM_GLOBAL; }

// The op that gives `value`, if it has this opcode.
static inline Op *value_op(const Value *value, Opcode opcode) {
    return value->op && value->op->opcode == opcode ? value->op : NULL;
}
static inline bool value_is_constant(const Value *value) { return value_op(value, OP_CONSTANT); }
static inline Constant value_constant(const Value *value) {
    return (Constant){value->type.scalar, value->op->attribute};
}

// Gives `value` a note, unless it has one or is a constant. Its images inherit that.
static inline Value *value_noted(Value *value, const char *note) {
    if (!value->note && !value_is_constant(value)) value->note = note;
    return value;
}

// Whether `value` is an integer or `bool` constant: this one; or one that fits in `*number`.
bool value_equals(const Value *value, int64_t number);
bool value_as_integer(const Value *value, int64_t *number);

static inline Region *region_parent(const Region *region) { return region->owner ? region->owner->parent : NULL; }
int region_number(const Region *region);                        // among its owner's
bool region_encloses(const Region *outer, const Region *inner); // or is it
bool op_encloses(const Op *op, const Region *region);

// The outermost op around `region` that has `trait`, or NULL.
Op *region_outermost(const Region *region, Trait trait);
// The `kernel` op around `region`, or NULL.
Op *region_kernel(const Region *region);

// Calls `visit` for `op` and for every op nested in it, outer ones first, until one call returns true.
bool op_any(const Op *op, bool (*visit)(const Op *op, void *context), void *context);
bool region_any(const Region *region, bool (*visit)(const Op *op, void *context), void *context);
// Whether `op` is or holds an op with this opcode; with this trait.
bool op_contains(const Op *op, Opcode opcode);
bool op_contains_trait(const Op *op, Trait trait);
bool region_contains(const Region *region, Opcode opcode);
bool region_contains_trait(const Region *region, Trait trait);

// The values from outside that the regions of `op` use, in order of first use and without constants.
Values op_captures(Arena *arena, const Op *op);
Values region_captures(Arena *arena, const Region *region);
// All that must exist before `op`: its operands, its captures and the sizes of its results. Some may repeat.
Values op_inputs(Arena *arena, const Op *op);

bool op_gives_arrays(const Op *op);
// Whether `op` or an op in it, but for `except`, gives an array that is more than a `pack` of scalars.
bool op_needs_memory(const Op *op, const Op *except);

// Text form. `function_read` reports mistakes to `stderr` and then gives NULL.
void function_print(FILE *stream, const Function *function);
Function *function_read(Arena *arena, const Source *source);

// Aborts, blaming `culprit` (a pass, say), unless the function is well formed for its stage.
void function_verify(const Function *function, const char *culprit);
