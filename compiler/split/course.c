// Gathers the ops of a prepared function into steps.
#include "split/course.h"

#include "analysis/operators.h"
#include "split/selection.h"

typedef struct {
    Course course;
    Arena *arena;
    Builder b;            // for constants
    SPARSE(int) ready_at; // by id: how many steps must have run before the value is known, plus 1
    int fence;            // no op may join a step before this one, which a jump reaches
} Planner;

// ---- How one op is cut ----

static bool is_outside(const Op *op, Values values) {
    LIST_EACH (value, values)
        if (op_encloses(op, value->region)) return false;
    return true;
}

static const Op *find_cut(const Planner *p, const Op *op) {
    if (!op_has(op, TRAIT_PARALLEL)) return NULL;
    if (growing_axis(p->course.growth, op_space(op)) >= 0) return op;
    Ops reductions = map_growing_reductions(p->arena, p->course.growth, op);
    if (reductions.count != 1) return NULL;
    const Op *reduce = reductions.items[0];
    bool stands_alone = values_equal(reduce->results, op->regions[0]->yields) &&
                        is_outside(op, region_captures(p->arena, reduce->regions[1]));
    return stands_alone ? reduce : NULL;
}

// Why an op over a growing space cannot be cut along `axis`, or NULL.
static const char *objection(const Planner *p, const Op *op, int axis) {
    if (op->opcode == OP_SORT) return "a sort needs all of its elements at once";
    if (op->opcode == OP_REDUCE && axis > 0 && !operator_commutes(p->course.function, op->regions[1]))
        return "this reduction must keep an order that pieces would break";
    if (op->opcode != OP_SCATTER) return NULL;
    if (value_grows(p->course.growth, op_result(op))) return "any piece could write to any place of this array";
    return op->region_count == 1 ? "this scatter has no operator to merge its pieces with" : NULL;
}

static Join join_of(const Op *cut, int axis) {
    if (cut->opcode == OP_REDUCE || cut->opcode == OP_SCATTER) return JOIN_COMBINE;
    if (cut->opcode == OP_SCAN && (int)cut->attribute == axis) return JOIN_CARRY;
    return cut->opcode == OP_FILTER ? JOIN_VARYING : JOIN_ROWS;
}

static const char *why_whole(const Op *op) {
    if (op->opcode == OP_FOR || op->opcode == OP_LOOP) return "each turn of this loop depends on the one before";
    return "the work that grows here lies inside other work";
}

// A scan has its indices twice: for its elements, and for what it makes of their prefixes.
static Cursor cursor_of(const Planner *p, const Task *task) {
    Cursor cursor = {0};
    for (int i = 0; task->cut && i < task->cut->region_count; i += 2)
        LIST_PUSH(p->arena, cursor.rows, task->cut->regions[i]->parameters.items[task->axis]);
    return cursor;
}

static Task study(const Planner *p, const Op *op, const char **block) {
    Marks growth = p->course.growth;
    Task task = {op, find_cut(p, op)};
    if (task.cut) {
        task.axis = growing_axis(growth, op_space(task.cut));
        task.join = join_of(task.cut, task.axis);
        if ((*block = objection(p, task.cut, task.axis))) task = (Task){op};
    } else if (work_grows(growth, op) || (op->opcode == OP_FOR && value_grows(growth, op_operand(op, 0)))) {
        *block = why_whole(op);
    } else if (op->opcode == OP_PACK && value_grows(growth, op_result(op))) {
        *block = "this stacks whole arrays";
    }
    task.needs = windows_find(p->course.integers, p->arena, growth, op, cursor_of(p, &task));
    return task;
}

// ---- Steps ----

static Step *add_step(Planner *p, Step step) {
    LIST_PUSH(p->arena, p->course.steps, arena_copy(p->arena, &step, sizeof step));
    return p->course.steps.items[p->course.steps.count - 1];
}

// The step that many from the end, if it is of this kind and may still take ops.
static Step *open_step(const Planner *p, int back, StepKind kind) {
    int number = p->course.steps.count - back;
    return number >= p->fence && p->course.steps.items[number]->kind == kind ? p->course.steps.items[number] : NULL;
}

static Step *whole_step(Planner *p) {
    Step *last = open_step(p, 1, STEP_WHOLE);
    return last ? last : add_step(p, (Step){STEP_WHOLE});
}

// Makes sure that the values have cells by the next step.
static Values ask_for(Planner *p, Values values) {
    LIST_EACH (value, values) {
        if (!value_is_derived(value)) continue;
        Step *step = whole_step(p);
        if (values_find(step->asked, value) < 0) LIST_PUSH(p->arena, step->asked, value);
    }
    return values_join(p->arena, values, NO_VALUES);
}

static int ready_at(const Planner *p, Values values) {
    int latest = 0;
    LIST_EACH (value, values) {
        int *known = &SPARSE_AT(p->ready_at, value->id);
        if (!*known) *known = 1 + (value_is_derived(value) ? ready_at(p, value->op->operands) : 0);
        if (*known - 1 > latest) latest = *known - 1;
    }
    return latest;
}

static bool is_ready_for_last(const Planner *p, Values values) { return ready_at(p, values) < p->course.steps.count; }

bool step_gives(const Step *step, const Value *value) {
    LIST_EACH (task, step->tasks)
        if (value->op == task.op) return true;
    return false;
}

static void note_obstacle(const Planner *p, Step *step, const Task *task, const char *block) {
    if (step->is_blocked || (!block && (step->obstacle || !task->needs.whole.count))) return;
    const char *name = block ? NULL : task->needs.whole.items[0]->name;
    step->obstacle = task->op;
    step->is_blocked = block;
    step->reason = block  ? block
                   : name ? arena_format(p->arena, "this may read any part of `%s`", name)
                          : "this may read any part of an array";
}

static void add_task(Planner *p, int back, Task task, const char *block) {
    Step *step = p->course.steps.items[p->course.steps.count - back];
    LIST_EACH (window, task.needs.windows)
        if (!step_gives(step, window.array)) windows_add(p->arena, &step->windows, window);
    note_obstacle(p, step, &task, block);
    LIST_PUSH(p->arena, step->tasks, task);
    LIST_EACH (result, task.op->results) SPARSE_AT(p->ready_at, result->id) = p->course.steps.count - back + 2;
}

// ---- Placing a task ----

static bool windows_are_ready(const Planner *p, const Task *task) {
    LIST_EACH (window, task->needs.windows)
        if (!is_ready_for_last(p, window_inputs(p->course.integers, p->arena, &window))) return false;
    return true;
}

// Whether the task reads only those rows of `array` that the same piece of the pass makes.
static bool follows_in_step(const Step *pass, const Task *task, const Value *array) {
    bool is_windowed = false;
    LIST_EACH (window, task->needs.windows) {
        if (window.array != array) continue;
        is_windowed = true;
        LIST_EACH (maker, pass->tasks) {
            bool gives_rows = maker.join == JOIN_ROWS || maker.join == JOIN_CARRY;
            if (maker.op == array->op && !(gives_rows && maker.axis == window.axis && window_is_exact(&window)))
                return false;
        }
    }
    return is_windowed;
}

static bool can_follow(const Planner *p, const Step *pass, const Task *task) {
    if (op_contains(task->op, OP_PRINT)) return false; // whose lines would come between those of the ops before
    LIST_EACH (input, op_inputs(p->arena, task->op)) {
        bool is_selected = task->filter && input->op == task->filter;
        if (!is_selected && !is_ready_for_last(p, VALUES(input)) && !follows_in_step(pass, task, input)) return false;
    }
    return true;
}

// The filter itself must range over the pass's own rows.
static bool try_to_follow_filter(Planner *p, const Step *pass, Task task) {
    Cursor cursor = selection_find(p->arena, task.op, task.cut, task.axis);
    bool is_there = false;
    LIST_EACH (earlier, pass->tasks) is_there |= earlier.op == cursor.filter && !earlier.filter;
    if (!is_there) return false;
    task.filter = cursor.filter;
    task.needs = windows_find(p->course.integers, p->arena, p->course.growth, task.op, cursor);
    if (task.join == JOIN_ROWS) task.join = JOIN_VARYING;
    if (!can_follow(p, pass, &task)) return false;
    add_task(p, 1, task, NULL);
    return true;
}

static void place_in_pass(Planner *p, Task task) {
    Value *size = op_operand(task.cut, task.axis);
    const Step *pass = open_step(p, 1, STEP_PASS);
    if (pass && try_to_follow_filter(p, pass, task)) return;
    if (!pass || !integers_same(p->course.integers, pass->size, size) || !can_follow(p, pass, &task)) {
        whole_step(p); // for the short ops that follow, but need not wait
        ask_for(p, VALUES(size));
        add_step(p, (Step){STEP_PASS, .size = size});
        p->course.pass_count++;
    }
    add_task(p, 1, task, NULL);
}

static void place_whole(Planner *p, Task task, const char *block) {
    bool may_go_first = open_step(p, 1, STEP_PASS) && !block && !task.needs.windows.count &&
                        !op_contains_trait(task.op, TRAIT_EFFECT) && is_ready_for_last(p, op_inputs(p->arena, task.op));
    if (!may_go_first && !(open_step(p, 1, STEP_WHOLE) && windows_are_ready(p, &task))) add_step(p, (Step){STEP_WHOLE});
    add_task(p, may_go_first ? 2 : 1, task, block);
}

// ---- Branches and loops ----

static void place_all(Planner *p, const Region *region);

static void add_move(Planner *p, Values from, Values to) {
    add_step(p, (Step){STEP_MOVE, .from = ask_for(p, from), .to = values_join(p->arena, to, NO_VALUES)});
}

static Step *add_jump(Planner *p, Values condition) {
    return add_step(p, (Step){STEP_JUMP, .from = ask_for(p, condition)});
}

static int label(Planner *p) { return p->fence = p->course.steps.count; }

static void place_branch(Planner *p, const Op *op) {
    Step *to_second = add_jump(p, op->operands);
    place_all(p, op->regions[0]);
    add_move(p, op->regions[0]->yields, op->results);
    Step *to_end = add_jump(p, NO_VALUES);
    to_second->target = label(p);
    place_all(p, op->regions[1]);
    add_move(p, op->regions[1]->yields, op->results);
    to_end->target = label(p);
}

// A value that only a cell holds.
static Value *new_variable(Planner *p, Scalar scalar) {
    Value value = {p->b.function->id_count++, type_scalar(scalar), .region = p->b.region};
    return arena_copy(p->arena, &value, sizeof value);
}

static void place_loop(Planner *p, const Op *op) {
    const Region *body = op->regions[0];
    bool counts = op->opcode == OP_FOR;
    Value *more = new_variable(p, BOOL), *count = new_variable(p, I64),
          *index = counts ? body->parameters.items[0] : NULL;
    Values carried = values_from(body->parameters, counts), changing = values_join(p->arena, VALUES(more), carried);
    Values from = values_join(p->arena, VALUES(build_bool(&p->b, true)), values_from(op->operands, counts));
    if (counts)
        add_move(p, values_join(p->arena, from, VALUES(op_operand(op, 0), build_size(&p->b, -1))),
                 values_join(p->arena, changing, VALUES(count, index)));
    else
        add_move(p, from, changing);
    int top = label(p);
    if (counts)
        add_step(p, (Step){STEP_WHOLE, .turn = op, .from = values_join(p->arena, VALUES(index, count, more), NO_VALUES),
                           .to = values_join(p->arena, VALUES(index, more), NO_VALUES)});
    Step *to_end = add_jump(p, VALUES(more));
    place_all(p, body);
    add_move(p, body->yields, changing);
    add_jump(p, NO_VALUES)->target = top;
    to_end->target = label(p);
    add_move(p, carried, op->results);
}

static void place_all(Planner *p, const Region *region) {
    EACH_OP (op, region) {
        if (op_has(op, TRAIT_PURE) || op_is_argument(op)) continue;
        if (op_is_opened(p->course.growth, op)) {
            (op->opcode == OP_IF ? place_branch : place_loop)(p, op);
            continue;
        }
        const char *block = NULL;
        Task task = study(p, op, &block);
        if (task.cut)
            place_in_pass(p, task);
        else
            place_whole(p, task, block);
    }
}

Course course_along(Function *prepared, int slot) {
    Arena *arena = prepared->arena;
    Planner p = {{prepared, integers_create(prepared), growth_find(prepared, slot)},
                 arena,
                 builder_start(prepared),
                 {sparse_create(arena)}};
    EACH_OP (op, prepared->body)
        if (op_is_argument(op) && (int)op->attribute == slot) p.course.root = op_result(op);
    place_all(&p, prepared->body);
    p.course.results = ask_for(&p, prepared->body->yields);
    return p.course;
}

const Step *course_obstacle(const Course *course) {
    const Step *found = NULL;
    LIST_EACH (step, course->steps)
        if (step->obstacle && (!found || step->is_blocked > found->is_blocked)) found = step;
    return found;
}
