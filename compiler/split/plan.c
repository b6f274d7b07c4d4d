// Writes a course down as a plan: gives values their cells, and steps their parts.
#include "schedule/explain/phrases.h"
#include "split/part.h"

typedef LIST(CellDescriptor) CellList;

typedef struct {
    const Course *course;
    Arena *arena;
    Parts *parts;
    int first_part, turn_part;
    SPARSE(int) cells; // by id, plus 1
    Marks holds_array; // by cell
    int cell_count;
    LIST(StepDescriptor) reversed;
} Writer;

static int cell_of(Writer *w, const Value *value) {
    int *cell = &SPARSE_AT(w->cells, value->id);
    if (!*cell) *cell = 1 + (value->op && op_is_argument(value->op) ? (int)value->op->attribute : w->cell_count++);
    SPARSE_AT(w->holds_array, *cell - 1) = value_is_array(value);
    return *cell - 1;
}

static Cells cells_of(Writer *w, Values values) {
    Cells cells = {ARENA_ARRAY(w->arena, CellDescriptor, values.count)};
    LIST_EACH (value, values) cells.items[cells.count++].cell = cell_of(w, value);
    return cells;
}

static int add_part(Writer *w, Part part) {
    LIST_PUSH(w->arena, *w->parts, part);
    return w->first_part + w->parts->count - 1;
}

static void add_output(const Writer *w, StepDescriptor *step, OutputDescriptor output) {
    LIST(OutputDescriptor) outputs = {step->outputs, step->output_count};
    LIST_PUSH(w->arena, outputs, output);
    step->outputs = outputs.items;
    step->output_count = outputs.count;
}

static const char *obstacle_of(Arena *arena, const Step *step) {
    if (!step || !step->obstacle) return NULL;
    return arena_format(arena, "%s: note: %s", phrase_place(&(Phraser){arena}, step->obstacle->position), step->reason);
}

// ---- Steps that run ops ----

// The steps are written from the last to the first, so a value that has a cell by now is one that is read later.
static Values choose_outputs(Writer *w, const Step *step, StepDescriptor *to) {
    Values outputs = values_join(w->arena, step->asked, NO_VALUES);
    LIST_EACH (value, step->asked) add_output(w, to, (OutputDescriptor){cell_of(w, value)});
    LIST_EACH (task, step->tasks) {
        LIST_EACH (result, task.op->results) {
            bool is_combined = values_find(task_combined(&task), result) >= 0;
            if (!is_combined && !SPARSE_AT(w->cells, result->id)) continue;
            Join join = is_combined ? JOIN_COMBINE : task.join == JOIN_VARYING ? JOIN_VARYING : JOIN_ROWS;
            add_output(w, to, (OutputDescriptor){cell_of(w, result), join, join == JOIN_ROWS ? task.axis : 0});
            LIST_PUSH(w->arena, outputs, result);
        }
    }
    return outputs;
}

static void write_windows(Writer *w, const Step *step, StepDescriptor *to) {
    Part part;
    to->reach_inputs = cells_of(w, part_for_reach(w->course, step, &part)->inputs);
    to->reach = add_part(w, part);
    to->windows = ARENA_ARRAY(w->arena, WindowDescriptor, step->windows.count);
    LIST_EACH (window, step->windows)
        to->windows[to->window_count++] =
            (WindowDescriptor){cell_of(w, window.array), window.axis, window.edge == EDGE_WRAPS};
}

static void write_combining(Writer *w, const Step *step, StepDescriptor *to) {
    Part part;
    Values inputs = part_for_combining(w->course, step, &part)->inputs;
    if (part.parameters.count == 0) return;
    to->combine_inputs = cells_of(w, inputs);
    to->combine = add_part(w, part);
}

// Gives the step that must come before the pass, which has no outputs if no scan is carried.
static StepDescriptor write_carries(Writer *w, const Step *step, StepDescriptor *to) {
    Part part;
    StepDescriptor start = {STEP_WHOLE, .inputs = cells_of(w, part_for_first_carries(w->course, step, &part)->inputs)};
    for (int i = 0; i < part.function->body->yields.count; i++) {
        add_output(w, to, (OutputDescriptor){w->cell_count, JOIN_CARRY});
        add_output(w, &start, (OutputDescriptor){w->cell_count++});
    }
    if (start.output_count) start.part = add_part(w, part);
    return start;
}

static void write_ops(Writer *w, const Step *step) {
    Part part;
    StepDescriptor to = {step->kind, .obstacle = obstacle_of(w->arena, step)}, start = {0};
    to.inputs = cells_of(w, part_for_step(w->course, step, choose_outputs(w, step, &to), &part)->inputs);
    to.part = add_part(w, part);
    if (step->windows.count) write_windows(w, step, &to);
    if (step->kind == STEP_PASS) {
        to.size = cell_of(w, step->size);
        write_combining(w, step, &to);
        start = write_carries(w, step, &to);
    }
    LIST_PUSH(w->arena, w->reversed, to);
    if (start.output_count) LIST_PUSH(w->arena, w->reversed, start);
}

// ---- The other steps ----

static void write_step(Writer *w, const Step *step) {
    if (step->tasks.count || step->asked.count) {
        write_ops(w, step);
        return;
    }
    if (step->kind != STEP_JUMP && step->to.count == 0) return;
    if (step->turn && !w->turn_part) w->turn_part = add_part(w, part_for_turns(w->course));
    StepDescriptor to = {step->kind, step->turn ? w->turn_part : 0, .target = step->target,
                         .inputs = cells_of(w, step->from)};
    LIST_EACH (value, step->to) add_output(w, &to, (OutputDescriptor){cell_of(w, value)});
    LIST_PUSH(w->arena, w->reversed, to);
}

static void write_steps(Writer *w, PlanDescriptor *plan) {
    int count = w->course->steps.count;
    int *remaining = ARENA_ARRAY(w->arena, int, count + 1); // how many are written for each step and those after it
    for (int i = count - 1; i >= 0; i--) {
        write_step(w, w->course->steps.items[i]);
        remaining[i] = w->reversed.count;
    }
    plan->step_count = w->reversed.count;
    plan->steps = ARENA_ARRAY(w->arena, StepDescriptor, plan->step_count);
    for (int i = 0; i < plan->step_count; i++) {
        StepDescriptor *step = &plan->steps[i];
        *step = w->reversed.items[plan->step_count - 1 - i];
        if (step->kind == STEP_JUMP) step->target = plan->step_count - remaining[step->target];
    }
}

// ---- When arrays expire ----

typedef struct {
    int first, last; // the steps that touch a cell, plus 1
} Life;

static void touch(Life *lives, int cell, int step) {
    if (!lives[cell].first) lives[cell].first = step + 1;
    lives[cell].last = step + 1;
}

static void touch_all(Life *lives, const StepDescriptor *step, int number) {
    LIST_EACH (input, step->inputs) touch(lives, input.cell, number);
    LIST_EACH (input, step->combine_inputs) touch(lives, input.cell, number);
    for (int i = 0; i < step->window_count; i++) touch(lives, step->windows[i].cell, number);
    for (int i = 0; i < step->output_count; i++) touch(lives, step->outputs[i].cell, number);
}

// An array from before a loop lasts until the step after the loop's jump back, if there is one.
static void mark_expiry(const Writer *w, PlanDescriptor *plan, int slots) {
    Life *lives = ARENA_ARRAY(w->arena, Life, w->cell_count);
    for (int i = 0; i < plan->step_count; i++) {
        const StepDescriptor *step = &plan->steps[i];
        touch_all(lives, step, i);
        for (int cell = slots; step->kind == STEP_JUMP && step->target <= i && cell < w->cell_count; cell++)
            if (lives[cell].first <= step->target && lives[cell].last > step->target) lives[cell].last = i + 2;
    }
    LIST_EACH (result, plan->results) lives[result.cell].last = 0;
    CellList *expired = ARENA_ARRAY(w->arena, CellList, plan->step_count + 2);
    for (int cell = slots; cell < w->cell_count; cell++)
        if (SPARSE_AT(w->holds_array, cell)) LIST_PUSH(w->arena, expired[lives[cell].last], (CellDescriptor){cell});
    for (int i = 0; i < plan->step_count; i++)
        plan->steps[i].expired = (Cells){expired[i + 1].items, expired[i + 1].count};
}

PlanDescriptor split_entry(const Function *function, int slots, Parts *parts, int first_part) {
    Arena *arena = function->arena;
    Course course = course_find(function);
    if (course.pass_count == 0) {
        Step nothing = {.obstacle = &(Op){.position = function->position}, .reason = course_lacks_size};
        return (PlanDescriptor){.obstacle = obstacle_of(arena, course_obstacle(&course) ?: &nothing)};
    }
    Writer w = {&course, arena, parts, first_part, .cells = {sparse_create(arena)}, {sparse_create(arena)}, slots};
    PlanDescriptor plan = {course_size_name(&course), .results = cells_of(&w, course.results)};
    write_steps(&w, &plan);
    plan.cell_count = w.cell_count;
    mark_expiry(&w, &plan, slots);
    return plan;
}
