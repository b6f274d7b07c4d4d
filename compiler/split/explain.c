// What `--explain` says of splitting.
#include "schedule/explain/phrases.h"
#include "split/course.h"
#include "split/split.h"

const char course_lacks_size[] = "none of its parallel work grows with a size or an integer argument";

const char *course_size_name(const Course *course) {
    const char *name = phrase_size(&(Phraser){course->function->arena}, course->root);
    return name ? name : "_";
}

static const char *array_name(const Phraser *phraser, const Value *array) {
    if (array->name) return arena_format(phraser->arena, "`%s`", array->name);
    const Op *maker = array->op ? array->op : array->region->owner;
    return arena_format(phraser->arena, "the array %s", phrase_origin(phraser, maker->position));
}

static const char *along(const Phraser *phraser, int axis) {
    return axis ? arena_format(phraser->arena, " along axis %d", axis) : "";
}

static const char *how_joined(const Phraser *phraser, const Task *task) {
    switch (task->join) {
    case JOIN_ROWS: break;
    case JOIN_VARYING: return "joined, with varying lengths";
    case JOIN_COMBINE: return task->cut->opcode == OP_SCATTER ? "merged by bins" : "reduced";
    case JOIN_CARRY: return "joined, with a carry from each to the next";
    }
    return arena_format(phraser->arena, "joined in order%s", along(phraser, task->axis));
}

static const char *halo_of(const Window *window) {
    if (window->low == window->high && window->sweeps.count == 0) return "";
    return window->edge == EDGE_WRAPS ? ", with a halo that wraps" : ", with a halo";
}

static bool is_windowed(const Task *task, const Value *array) {
    LIST_EACH (window, task->needs.windows)
        if (window.array == array) return true;
    return false;
}

static void explain_pass(FILE *stream, const Phraser *phraser, const Step *pass) {
    LIST_EACH (window, pass->windows)
        if (window.scale.count == 0)
            fprintf(stream, "    %s is given in part\n", array_name(phraser, window.array));
        else
            fprintf(stream, "    %s is cut%s%s\n", array_name(phraser, window.array), along(phraser, window.axis),
                    halo_of(&window));
    Values whole = {0};
    LIST_EACH (task, pass->tasks)
        LIST_EACH (input, op_captures(phraser->arena, task.op))
            if (value_is_array(input) && !is_windowed(&task, input) && !step_gives(pass, input) &&
                values_find(whole, input) < 0)
                LIST_PUSH(phraser->arena, whole, input);
    LIST_EACH (array, whole) fprintf(stream, "    %s is given whole\n", array_name(phraser, array));
    LIST_EACH (task, pass->tasks)
        fprintf(stream, "    the pieces %s are %s\n", phrase_origin(phraser, task.cut->position),
                how_joined(phraser, &task));
}

static void explain_obstacle(FILE *stream, const Phraser *phraser, const Step *step) {
    fprintf(stream, "  at %s, %s\n", phrase_place(phraser, step->obstacle->position), step->reason);
}

void split_explain(FILE *stream, const Function *function) {
    Phraser phraser = {function->arena, function->position->span.source};
    Course course = course_find(function);
    const char *name = phrase_text(&phraser, function->name);
    if (course.pass_count == 0) {
        fprintf(stream, "%s does not split\n", name);
        if (course_obstacle(&course))
            explain_obstacle(stream, &phraser, course_obstacle(&course));
        else
            fprintf(stream, "  %s\n", course_lacks_size);
        return;
    }
    fprintf(stream, "%s splits along %s\n", name, course_size_name(&course));
    int passes = 0;
    LIST_EACH (step, course.steps) {
        if (step->kind == STEP_PASS) {
            fprintf(stream, "  pass %d\n", ++passes);
            explain_pass(stream, &phraser, step);
        }
        if (step->obstacle) explain_obstacle(stream, &phraser, step);
    }
}
