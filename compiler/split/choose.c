// Chooses the size along which an entry splits. Which size will be large is not known here, so it goes by which one
// lets most of the entry's arrays flow through in order.
#include "split/course.h"

#include <string.h>

enum { MOST_CANDIDATES = 16 };

// Earlier fields weigh more, and higher is better.
typedef struct {
    unsigned char has_pass, streams_any, cuts_all_work, needs_nothing_whole, is_in_order, streams;
} Merit;

static bool is_streamed(const Course *course, const Value *array) {
    if (!value_is_array(array) || !value_grows(course->growth, array)) return false;
    LIST_EACH (step, course->steps)
        LIST_EACH (task, step->tasks)
            if (values_find(task.needs.whole, array) >= 0 || (task.op == array->op && !task.cut)) return false;
    return true;
}

static bool is_in_order(const Step *step) {
    LIST_EACH (window, step->windows)
        if (window.axis > 0) return false;
    LIST_EACH (task, step->tasks)
        if (task.cut && task.axis > 0) return false;
    return true;
}

static Merit merit_of(const Course *course) {
    const Step *obstacle = course_obstacle(course);
    int streams = 0;
    EACH_OP (op, course->function->body) streams += op->opcode == OP_ARGUMENT && is_streamed(course, op_result(op));
    LIST_EACH (result, course->results) streams += is_streamed(course, result);
    Merit merit = {course->pass_count > 0,       streams > 0, !obstacle || !obstacle->is_blocked, !obstacle, true,
                   streams < 255 ? streams : 255};
    LIST_EACH (step, course->steps) merit.is_in_order &= is_in_order(step);
    return merit;
}

static bool is_candidate(const Function *function, const Op *argument) {
    if (!op_is_argument(argument) || value_is_array(op_result(argument))) return false;
    if (!scalar_is_integer(value_scalar(op_result(argument)))) return false;
    Marks growth = growth_find(function, (int)argument->attribute);
    EACH_OP (op, function->body)
        if (work_grows(growth, op) ||
            (op->opcode == OP_FOR && argument->opcode == OP_SIZE_ARGUMENT && value_grows(growth, op_operand(op, 0))))
            return true;
    return false;
}

Course course_find(const Function *function) {
    Course best = {function};
    Merit highest = {0};
    int tried = 0;
    EACH_OP (op, function->body) {
        if (tried == MOST_CANDIDATES || !is_candidate(function, op)) continue;
        Course course = course_along(course_prepare(function, (int)op->attribute), (int)op->attribute);
        Merit merit = course.pass_count ? merit_of(&course) : (Merit){0};
        if (tried++ > 0 && memcmp(&merit, &highest, sizeof merit) <= 0) continue;
        best = course;
        highest = merit;
    }
    return best;
}
