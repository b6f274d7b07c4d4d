// The small parts that lie between pieces: they combine partial results, begin scans and count a loop's turns.
#include "schedule/kit/arithmetic.h"
#include "split/part.h"

Values task_combined(const Task *task) {
    if (task->op->opcode == OP_FILTER) return values_slice(task->op->results, 0, 1);
    return task->join == JOIN_COMBINE ? task->op->results : NO_VALUES;
}

static Values take_partials(Maker *m, const Step *pass) {
    Value *own_sizes[MAX_RANK] = {0};
    Values partials = {0};
    LIST_EACH (task, pass->tasks)
        LIST_EACH (result, task_combined(&task))
            LIST_PUSH(m->arena, partials,
                      part_take(m, type_array(value_scalar(result), (Values){own_sizes, value_shape(result).count})));
    return partials;
}

static Values combine(Maker *m, const Task *task, Values left, Values right) {
    Builder *b = &m->b;
    b->position = task->op->position;
    if (task->join == JOIN_VARYING)
        return values_join(m->arena, VALUES(plus(b, left.items[0], right.items[0])), NO_VALUES);
    const Region *operation = task->cut->regions[1];
    Values captures = region_captures(m->arena, operation), shape = value_shape(left.items[0]), elements = {0};
    part_import(m, captures);
    part_values(m, captures);
    Values indices = shape.count ? build_open_map(b, shape) : NO_VALUES;
    LIST_EACH (partial, values_join(m->arena, left, right))
        LIST_PUSH(m->arena, elements, build_index(b, partial, indices));
    Values combined = rewrite_inline(&m->r, operation, elements);
    return shape.count ? build_close(b, combined) : combined;
}

Maker *part_for_combining(const Course *course, const Step *step, Part *part) {
    Maker *m = part_open(course, NULL, course->function->position);
    Values left = take_partials(m, step), right = take_partials(m, step), results = {0};
    LIST_EACH (task, step->tasks) {
        int count = task_combined(&task).count, at = results.count;
        if (count == 0) continue;
        Values combined = combine(m, &task, values_slice(left, at, count), values_slice(right, at, count));
        results = values_join(m->arena, results, combined);
    }
    *part = part_close(m, results);
    return m;
}

Maker *part_for_first_carries(const Course *course, const Step *step, Part *part) {
    Maker *m = part_open(course, NULL, course->function->position);
    Values states = {0};
    LIST_EACH (task, step->tasks) {
        if (task.join != JOIN_CARRY) continue;
        Values space = op_space(task.cut);
        space = values_join(m->arena, values_slice(space, 0, task.axis), values_from(space, task.axis + 1));
        part_import(m, values_join(m->arena, space, op_neutral(task.cut)));
        Values neutral = part_values(m, op_neutral(task.cut));
        m->b.position = task.op->position;
        if (space.count) build_open_map(&m->b, part_values(m, space));
        states = values_join(m->arena, states, space.count ? build_close(&m->b, neutral) : neutral);
    }
    *part = part_close(m, states);
    return m;
}

Part part_for_turns(const Course *course) {
    Maker *m = part_open(course, NULL, course->function->position);
    Builder *b = &m->b;
    Value *index = shifted(b, part_take(m, type_scalar(I64)), 1);
    Value *is_within = below(b, index, part_take(m, type_scalar(I64)));
    return part_close(m, VALUES(index, both(b, is_within, part_take(m, type_scalar(BOOL)))));
}
