// The part that runs a step's ops on one piece, and the one that says which rows it reads. An op keeps its body. Its
// index starts at `first`, so that positions, random numbers and messages are as in one piece, and it reads windows:
//
//     map n { |i| x[max(i - 1, 0)] + x[i] }   =>   map count { |i| window[i] + window[i + 1] }
//
// where the window starts at the row `first - 1`.
#include "schedule/kit/arithmetic.h"
#include "split/part.h"

// ---- The bounds of windows ----

typedef struct {
    Value *start, *length;
} Reach;

static Value *build_polynomial(Maker *m, Polynomial polynomial) {
    Builder *b = &m->b;
    Value *sum = number(b, 0);
    for (const Term *term = polynomial.terms; term < polynomial.terms + polynomial.count; term++) {
        Value *product = number(b, term->coefficient);
        for (int i = 0; i < term->degree; i++) {
            Value *factor = part_values(m, VALUES(integers_unknown(m->course->integers, term->unknowns[i]))).items[0];
            product = times(b, product, build_convert(b, I64, factor));
        }
        sum = plus(b, sum, product);
    }
    return sum;
}

// How far `factor * j` moves for `j` below `size`. Where that could wrap, it is more than any memory holds.
static Value *travel(Builder *b, Value *factor, Value *size) {
    Value *last = shifted(b, most(b, size, number(b, 1)), -1);
    Value *rough = times(b, build_convert(b, F64, factor), build_convert(b, F64, last));
    Value *is_sane = below(b, build_unary(b, OP_ABS, rough), build_float(b, F64, 0x1p52));
    return build_select(b, is_sane, times(b, factor, last), number(b, INT64_C(1) << 52));
}

static void widen(Builder *b, Reach *rows, Polynomial polynomial, Value *factor, Value *size) {
    int64_t constant;
    Value *distance = travel(b, factor, size);
    if (!polynomial_as_constant(polynomial, &constant) || constant < 0)
        rows->start = plus(b, rows->start, least(b, distance, number(b, 0)));
    rows->length = plus(b, rows->length, build_unary(b, OP_ABS, distance));
}

static Reach divided(Builder *b, Reach rows, Value *divisor) {
    Value *skipped = build_binary(b, OP_REMAINDER, rows.start, divisor);
    Value *last = build_binary(b, OP_DIVIDE, shifted(b, plus(b, skipped, rows.length), -1), divisor);
    return (Reach){build_binary(b, OP_DIVIDE, rows.start, divisor), shifted(b, last, 1)};
}

static Reach reach_of(Maker *m, const Window *window) {
    Builder *b = &m->b;
    if (window_is_exact(window)) return (Reach){m->first, m->count};
    Reach rows = {shifted(b, build_polynomial(m, window->base), window->low),
                  number(b, window->high - window->low + 1)};
    if (window->scale.count) {
        Value *scale = build_polynomial(m, window->scale);
        rows.start = plus(b, rows.start, times(b, scale, m->first));
        widen(b, &rows, window->scale, scale, m->count);
    }
    LIST_EACH (sweep, window->sweeps)
        widen(b, &rows, sweep.factor, build_polynomial(m, sweep.factor), part_values(m, VALUES(sweep.size)).items[0]);
    return window->divisor ? divided(b, rows, part_values(m, VALUES(window->divisor)).items[0]) : rows;
}

static Maker *open_for_step(const Course *course, const Step *step) {
    Maker *m = part_open(course, step, course->function->position);
    if (step->kind == STEP_PASS) part_take_piece(m);
    LIST_EACH (window, step->windows) part_import(m, window_inputs(course->integers, m->arena, &window));
    return m;
}

Maker *part_for_reach(const Course *course, const Step *step, Part *part) {
    Maker *m = open_for_step(course, step);
    Values results = {0};
    LIST_EACH (window, step->windows) {
        Reach rows = reach_of(m, &window);
        results = values_join(m->arena, results, VALUES(rows.start, rows.length));
    }
    *part = part_close(m, results);
    return m;
}

// ---- Reads ----

typedef struct {
    Value *array, *start; // `array` is NULL for one of the step's own
    int axis;
    const Value *place;
} Redirect;

typedef struct Cutting {
    SPARSE(Redirect) sources; // by the id of a read
    const Task *task;
    Values carry; // the state of its scan before the piece
} Cutting;

static void redirect_reads(Maker *m, const Window *window, Value *array, Value *start) {
    LIST_EACH (read, window->reads)
        SPARSE_AT(m->cutting->sources, read.op->id) = (Redirect){array, start, window->axis, read.place};
}

static void take_window(Maker *m, const Window *window) {
    Values shape = part_values(m, value_shape(window->array));
    shape.items[window->axis] = window_is_exact(window) ? m->count : NULL;
    Value *array = part_take(m, type_array(value_scalar(window->array), shape));
    array->name = window->array->name;
    redirect_reads(m, window, array, reach_of(m, window).start);
}

static void read_window(Maker *m, const Op *read, Redirect source) {
    Values indices = rewrite_values(&m->r, values_from(read->operands, 1));
    indices.items[source.axis] = minus(&m->b, rewrite_value(&m->r, source.place), source.start);
    Value *array = source.array ? source.array : rewrite_value(&m->r, op_operand(read, 0));
    rewrite_bind(&m->r, op_result(read), build_index(&m->b, array, indices));
}

// ---- The op that is cut ----

static Values with_item(Maker *m, Values values, int place, Value *item) {
    Values copy = values_join(m->arena, values, NO_VALUES);
    copy.items[place] = item;
    return copy;
}

static Values without_item(Maker *m, Values values, int place) {
    return values_join(m->arena, values_slice(values, 0, place), values_from(values, place + 1));
}

static Values in_whole(Maker *m, Values indices, int axis) {
    return with_item(m, indices, axis, plus(&m->b, m->first, indices.items[axis]));
}

// The state of a scan at the indices of its other axes, combined with `later`.
static Values after_carry(Maker *m, Values others, Values later) {
    Values earlier = {0};
    LIST_EACH (state, m->cutting->carry) LIST_PUSH(m->arena, earlier, build_index(&m->b, state, others));
    return rewrite_inline(&m->r, m->cutting->task->cut->regions[1], values_join(m->arena, earlier, later));
}

static Values next_carry(Maker *m) {
    Builder *b = &m->b;
    const Op *scan = m->cutting->task->cut;
    int axis = m->cutting->task->axis;
    Values space = without_item(m, rewrite_values(&m->r, op_space(scan)), axis);
    Values others = space.count ? build_open_map(b, space) : NO_VALUES;
    Value *index =
        plus(b, m->first, build_open_reduce(b, VALUES(m->count), rewrite_values(&m->r, op_neutral(scan))).items[0]);
    Values indices = values_join(m->arena, values_join(m->arena, values_slice(others, 0, axis), VALUES(index)),
                                 values_from(others, axis));
    Values pair = build_next(b, rewrite_inline(&m->r, scan->regions[0], indices));
    Values state = after_carry(m, others, build_close(b, rewrite_inline(&m->r, scan->regions[1], pair)));
    return space.count ? build_close(b, state) : state;
}

// Only the first piece starts from what the bins held.
static Value *bins_of_piece(Maker *m, Value *bins, Value *neutral) {
    Builder *b = &m->b;
    Value *is_first = is(b, m->first, 0), *old = build_index(b, bins, build_open_map(b, value_shape(bins)));
    return build_close(b, VALUES(build_select(b, is_first, old, neutral))).items[0];
}

static Values arguments_of_region(Maker *m, const Task *task, int region, Values parameters) {
    if (region == 1 || task->filter) return parameters;
    int axes = op_space(task->cut).count;
    Values indices = in_whole(m, values_slice(parameters, 0, axes), task->axis), rest = values_from(parameters, axes);
    if (region == 2 && task->join == JOIN_CARRY) rest = after_carry(m, without_item(m, indices, task->axis), rest);
    return values_join(m->arena, indices, rest);
}

static void cut_op(Maker *m, const Task *task) {
    Builder *b = &m->b;
    const Op *op = task->cut;
    Values operands = rewrite_values(&m->r, op->operands);
    operands = with_item(m, operands, task->axis, task->filter ? operands.items[task->axis] : m->count);
    for (int i = 0, axes = op_space(op).count, bins = op_destinations(op).count; i < bins; i++)
        operands.items[axes + i] = bins_of_piece(m, operands.items[axes + i], operands.items[axes + bins + i]);
    Op *copy = build_begin(b, (OpParts){op->opcode, operands, .attribute = op->attribute});
    for (int i = 0; i < op->region_count; i++) {
        Region *region = build_region(b, copy);
        LIST_EACH (parameter, op->regions[i]->parameters) build_parameter(b, parameter->type);
        build_yield(b, rewrite_inline(&m->r, op->regions[i], arguments_of_region(m, task, i, region->parameters)));
    }
    rewrite_definitions(&m->r, op->results, copy);
    if (task->join == JOIN_ROWS || task->join == JOIN_CARRY)
        LIST_EACH (result, copy->results) result->type.shape.items[task->axis] = m->count;
    rewrite_bind_all(&m->r, op->results, build_end(b, copy));
}

static bool visit(Rewriter *r, const Op *op) {
    Maker *m = r->context;
    Redirect source = SPARSE_AT(m->cutting->sources, op->id);
    if (source.start)
        read_window(m, op, source);
    else if (m->cutting->task && op == m->cutting->task->cut)
        cut_op(m, m->cutting->task);
    else
        return false;
    return true;
}

// ---- The step ----

// What the op uses from outside, with the sizes of an array in place of one that it reads through windows.
static Values inputs_of(Maker *m, const Task *task) {
    Values windowed = {0}, inputs = {0};
    LIST_EACH (window, task->needs.windows) LIST_PUSH(m->arena, windowed, window.array);
    LIST_EACH (input, op_inputs(m->arena, task->op))
        LIST_EACH (value, values_find(windowed, input) < 0 ? VALUES(input) : value_shape(input))
            LIST_PUSH(m->arena, inputs, value);
    return inputs;
}

static Values take_carry(Maker *m, const Task *task) {
    Values states = {0};
    if (task->join != JOIN_CARRY) return states;
    Values shape = part_values(m, without_item(m, op_space(task->cut), task->axis));
    LIST_EACH (neutral, op_neutral(task->cut))
        LIST_PUSH(m->arena, states, part_take(m, type_array(value_scalar(neutral), shape)));
    return states;
}

// Gives the state of its scan after the piece, if that is carried.
static Values run_task(Maker *m, const Task *task) {
    part_values(m, inputs_of(m, task));
    LIST_EACH (window, task->needs.windows)
        if (task->cut && step_gives(m->step, window.array)) redirect_reads(m, &window, NULL, m->first);
    m->cutting->task = task;
    m->cutting->carry = take_carry(m, task);
    rewrite_op(&m->r, task->op);
    m->b.position = task->op->position;
    return task->join == JOIN_CARRY ? next_carry(m) : NO_VALUES;
}

Maker *part_for_step(const Course *course, const Step *step, Values outputs, Part *part) {
    Maker *m = open_for_step(course, step);
    Cutting cutting = {{sparse_create(m->arena)}};
    m->cutting = &cutting;
    m->r.visit = visit;
    LIST_EACH (task, step->tasks) part_import(m, inputs_of(m, &task));
    part_import(m, outputs);
    LIST_EACH (window, step->windows) take_window(m, &window);
    Values states = {0};
    for (int i = 0; i < step->tasks.count; i++)
        states = values_join(m->arena, states, run_task(m, &step->tasks.items[i]));
    cutting.task = NULL;
    *part = part_close(m, values_join(m->arena, part_values(m, outputs), states));
    m->cutting = NULL;
    return m;
}
