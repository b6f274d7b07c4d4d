// The checker's state, and how its parts fail.
//
// A function that meets a user's mistake reports it and returns NULL or false, and so does each caller in turn, up to
// the item being checked, whose half-built IR is dropped. Helpers that take a datum and return one pass a NULL on, so
// a chain of them needs one test at its end. On the way up, each block looks for more mistakes in its other statements.
#pragma once
#include "check/check.h"
#include "ir/builder.h"

typedef const struct Datum Datum;
typedef LIST(Datum *) Data;
typedef struct Item Item;
typedef struct Module Module;

// One call of a function, or the evaluation of a `const`, a struct's types or a test.
typedef struct Frame {
    Item *item;
    Datum **slots;             // the value of each of the item's local names
    const struct Frame *namer; // where the function's name was written; recursion is a cycle in this chain
    const Position *call;      // NULL unless it was called
    const char *function;
} Frame;

struct Checker {
    Arena *arena;
    Diagnostics *diagnostics;
    CheckOptions options;
    Program program;
    LIST(Module *) modules;
    Module *prelude;
    struct Notes *notes;             // what name resolution found
    LIST(Span) reported;             // so that a fault in a function is not echoed for each of its callers
    Function *math[OPCODE_COUNT][2]; // for f32 and f64
    bool gave_up;                    // a limit was passed, so no more items are checked

    // The function being built.
    Builder *b; // its position is where errors are reported
    Frame *frame;
    int depth; // how many `map`s, and functions given to parallel operations, are around the builder
    LIST(struct Unknown *) unknowns;
    int work, nesting;
    int earlier_work; // on the program's other items
    bool failed;
    bool is_shown;   // the failure was written out, and not kept back as an echo
    int first_error; // how many had been reported when the function was begun
};

// Starts a function, in a new frame for `item`.
void checker_begin(Checker *c, Item *item, const char *name);

Frame *frame_create(Checker *c, Item *item);

// Moves to a span of the current frame's text, and returns the position before.
const Position *checker_move(Checker *c, Span span);

void checker_report(Checker *c, const char *format, ...) __attribute__((format(printf, 2, 3)));
void checker_report_at(Checker *c, Span span, const char *format, ...) __attribute__((format(printf, 3, 4)));
static inline void *checker_no_result(void) { return NULL; }

// These report an error, at the current position or at a span of the current frame, and give NULL. They are macros so
// that a static analyser can see that.
#define checker_fail(...) (checker_report(__VA_ARGS__), checker_no_result())
#define checker_fail_at(...) (checker_report_at(__VA_ARGS__), checker_no_result())

// Fails for a reason that has been reported already.
void *checker_fail_quietly(Checker *c);

// These add to the error that has just been reported. A note in the standard library is left out.
void checker_note(Checker *c, Span span, const char *format, ...) __attribute__((format(printf, 3, 4)));
void checker_help(Checker *c, const char *format, ...) __attribute__((format(printf, 2, 3)));
// The position with one more remark, for an error that may come later.
const Position *checker_remarked(Checker *c, const Position *position, Remark remark);

// Brackets a recursive step. It fails once inlining has gone too deep or made too much.
bool checker_descend(Checker *c);
void checker_ascend(Checker *c);
static inline int checker_work(const Checker *c) { return c->work + c->b->function->id_count; } // on this item
// Counts work that is about to be done, and fails if it is too much.
bool checker_spend(Checker *c, int64_t work);

// The library function that the user called to get here, or `name` if the current position is the user's own.
const char *checker_callee(const Checker *c, const char *name);
