// A cell has one type, which its first mention settles. Whether it is set before it is read is left to the interpreter.
#include "core/plan_check.h"
#include <stdlib.h>
#include <string.h>

static const TypeDescriptor index_type = {"i64"}, condition_type = {"bool"};

typedef struct {
    const ModuleDescriptor *module;
    const PlanDescriptor *plan;
    TypeDescriptor *types; // of the cells; `scalar` is NULL until one is known
    const char *fault;     // the key of the first
} Checker;

// The parameters or the results of a part, which are matched in order.
typedef struct {
    const ValueDescriptor *next;
    int left;
} Values;

static bool require(Checker *checker, bool condition, const char *key) {
    if (!condition && !checker->fault) checker->fault = key;
    return condition;
}

static bool is_same(TypeDescriptor a, TypeDescriptor b) { return a.rank == b.rank && strcmp(a.scalar, b.scalar) == 0; }
static bool is_cell(Checker *checker, int cell) { return require(checker, cell < checker->plan->cell_count, "cell"); }

// A type that is not known yet says nothing.
static void settle(Checker *checker, int cell, TypeDescriptor type) {
    if (!is_cell(checker, cell) || !type.scalar) return;
    if (!checker->types[cell].scalar) checker->types[cell] = type;
    require(checker, is_same(checker->types[cell], type), "cell");
}

// ---- Parts ----

static TypeDescriptor take(Checker *checker, Values *values) {
    return require(checker, values->left-- > 0, "part") ? values->next++->type : index_type;
}

static void take_indices(Checker *checker, Values *values, int count) {
    for (int i = 0; i < count; i++) require(checker, is_same(take(checker, values), index_type), "part");
}

static void take_cells(Checker *checker, Values *values, Cells cells) {
    for (int i = 0; i < cells.count; i++) settle(checker, cells.items[i].cell, take(checker, values));
}

static void take_outputs(Checker *checker, Values *values, const StepDescriptor *step, Join join) {
    for (int i = 0; i < step->output_count; i++)
        if (step->outputs[i].join == (int)join) settle(checker, step->outputs[i].cell, take(checker, values));
}

static bool open_part(Checker *checker, int part, Values *parameters, Values *results) {
    const ModuleDescriptor *module = checker->module;
    if (!require(checker, part >= module->entry_count - module->part_count && part < module->entry_count, "part"))
        return false;
    const EntryDescriptor *entry = &module->entries[part];
    *parameters = (Values){entry->parameters, entry->parameter_count};
    *results = (Values){entry->results, entry->result_count};
    return true;
}

static void close_part(Checker *checker, Values parameters, Values results) {
    require(checker, parameters.left == 0 && results.left == 0, "part");
}

static void check_reach(Checker *checker, const StepDescriptor *step) {
    Values parameters, results;
    if (step->window_count == 0 || !open_part(checker, step->reach, &parameters, &results)) return;
    if (step->kind == STEP_PASS) take_indices(checker, &parameters, 2);
    take_cells(checker, &parameters, step->reach_inputs);
    for (int i = 0; i < step->window_count; i++) take_indices(checker, &results, 2);
    close_part(checker, parameters, results);
}

static void check_combine(Checker *checker, const StepDescriptor *step) {
    bool combines = false;
    for (int i = 0; i < step->output_count; i++) combines |= step->outputs[i].join == JOIN_COMBINE;
    Values parameters, results;
    if (!combines || !open_part(checker, step->combine, &parameters, &results)) return;
    for (int side = 0; side < 2; side++) take_outputs(checker, &parameters, step, JOIN_COMBINE);
    take_cells(checker, &parameters, step->combine_inputs);
    take_outputs(checker, &results, step, JOIN_COMBINE);
    close_part(checker, parameters, results);
}

static void check_output(Checker *checker, const StepDescriptor *step, OutputDescriptor output, TypeDescriptor type) {
    settle(checker, output.cell, type);
    if (step->kind != STEP_PASS) return;
    require(checker, output.join <= JOIN_CARRY, "join");
    if (output.join == JOIN_ROWS) require(checker, output.axis < type.rank, "axis");
    if (output.join == JOIN_VARYING) require(checker, output.axis == 0 && type.rank > 0, "axis");
}

static void check_call(Checker *checker, const StepDescriptor *step) {
    Values parameters, results;
    if (!open_part(checker, step->part, &parameters, &results)) return;
    if (step->kind == STEP_PASS) take_indices(checker, &parameters, 2);
    take_cells(checker, &parameters, step->inputs);
    for (int i = 0; i < step->window_count; i++) {
        TypeDescriptor type = take(checker, &parameters);
        settle(checker, step->windows[i].cell, type);
        require(checker, step->windows[i].axis < type.rank, "axis");
    }
    if (step->kind == STEP_PASS) take_outputs(checker, &parameters, step, JOIN_CARRY);
    for (int i = 0; i < step->output_count; i++) check_output(checker, step, step->outputs[i], take(checker, &results));
    close_part(checker, parameters, results);
    check_reach(checker, step);
}

// ---- Steps ----

static void check_move(Checker *checker, const StepDescriptor *step) {
    if (!require(checker, step->inputs.count == step->output_count, "outputs")) return;
    for (int i = 0; i < step->output_count; i++) {
        int from = step->inputs.items[i].cell, to = step->outputs[i].cell;
        if (is_cell(checker, from)) settle(checker, to, checker->types[from]);
    }
}

static void check_cells(Checker *checker, Cells cells) {
    for (int i = 0; i < cells.count; i++) is_cell(checker, cells.items[i].cell);
}

static void check_step(Checker *checker, const StepDescriptor *step) {
    check_cells(checker, step->expired);
    check_cells(checker, step->reach_inputs);
    check_cells(checker, step->combine_inputs);
    if (!require(checker, step->kind <= STEP_JUMP, "kind")) return;
    if (step->kind >= STEP_MOVE) require(checker, step->window_count == 0, "windows");
    switch ((StepKind)step->kind) {
    case STEP_WHOLE: check_call(checker, step); break;
    case STEP_PASS:
        settle(checker, step->size, index_type);
        check_call(checker, step);
        check_combine(checker, step);
        break;
    case STEP_MOVE: check_move(checker, step); break;
    case STEP_JUMP:
        require(checker, step->target <= checker->plan->step_count, "target");
        require(checker, step->inputs.count <= 1 && step->output_count == 0, "inputs");
        if (step->inputs.count == 1) settle(checker, step->inputs.items[0].cell, condition_type);
        break;
    }
}

static void check_ends(Checker *checker, const EntryDescriptor *entry) {
    int cell = 0;
    for (int i = 0; i < entry->parameter_count; i++) {
        for (int axis = 0; axis < entry->parameters[i].type.rank; axis++) settle(checker, cell++, index_type);
        settle(checker, cell++, entry->parameters[i].type);
    }
    if (require(checker, entry->plan.results.count == entry->result_count, "result_cells"))
        take_cells(checker, &(Values){entry->results, entry->result_count}, entry->plan.results);
}

static int count_known(const Checker *checker) {
    int known = 0;
    for (int i = 0; i < checker->plan->cell_count; i++) known += checker->types[i].scalar != NULL;
    return known;
}

gpk_error *plan_check(const ModuleDescriptor *module, int entry, const char *name) {
    const PlanDescriptor *plan = &module->entries[entry].plan;
    if (!plan->size) return NULL;
    Checker checker = {module, plan, calloc((size_t)plan->cell_count + 1, sizeof(TypeDescriptor))};
    if (!checker.types) return error_no_host_memory();
    check_ends(&checker, &module->entries[entry]);
    // A move may come before the step that tells the type of its input.
    for (int known = -1; !checker.fault && known < count_known(&checker);) {
        known = count_known(&checker);
        for (int i = 0; i < plan->step_count; i++) check_step(&checker, &plan->steps[i]);
    }
    free(checker.types);
    if (!checker.fault) return NULL;
    return error_new(GPK_ERROR_MODULE, "%s is damaged: the plan of `%s` has a wrong `%s`", name,
                     module->entries[entry].name, checker.fault);
}
