// A function that a plan calls, while it is being made from the ops of an entry.
#pragma once
#include "ir/rewrite.h"
#include "split/course.h"
#include "split/split.h"

typedef struct {
    const Course *course;
    Arena *arena;
    Builder b;
    Rewriter r;
    Part part;
    int slot;             // the next of its arguments
    const Step *step;     // whose ops it runs, if any
    Values inputs;        // the entry's values that it takes from cells
    Marks is_imported;    // by id: those, and the arithmetic on them that has been looked through
    Value *first, *count; // of the piece, or NULL
    struct Cutting *cutting;
} Maker;

Maker *part_open(const Course *course, const Step *step, const Position *position);
Part part_close(Maker *m, Values results);

// Adds a parameter. Sizes that are NULL are the argument's own.
Value *part_take(Maker *m, Type type);
// Adds the parameters `first` and `count`.
void part_take_piece(Maker *m);
// Adds a parameter for each value with a cell that `values` are made from, apart from what the step itself gives.
void part_import(Maker *m, Values values);
// The images of imported values, or of arithmetic on those and on the step's results so far.
Values part_values(Maker *m, Values values);

// ---- The parts of a step, as plan.h has them ----

// `*outputs` are the entry's values that are wanted of it. The states of its carried scans follow those.
Maker *part_for_step(const Course *course, const Step *step, Values outputs, Part *part);
Maker *part_for_reach(const Course *course, const Step *step, Part *part);
Maker *part_for_combining(const Course *course, const Step *step, Part *part);
// It gives the states with which the carried scans of a pass begin.
Maker *part_for_first_carries(const Course *course, const Step *step, Part *part);
Part part_for_turns(const Course *course);

// The results of a task that the pieces combine, whether or not they are used.
Values task_combined(const Task *task);
