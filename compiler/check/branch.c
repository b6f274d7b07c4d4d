#include "check/branch.h"

#include "check/type.h"
#include "check/untyped.h"
#include "check/variable.h"

Branch branch_open(Checker *c, Datum *condition, Locals assigned) {
    build_open_if(c->b, condition->value);
    return (Branch){condition, assigned, variables_save(c, assigned)};
}

void branch_switch(Checker *c, Branch *branch) {
    branch->after_yes = variables_save(c, branch->assigned);
    variables_restore(c, branch->assigned, branch->before);
    build_enter(c->b, 1);
}

// Each side meets the other's type in its own region.
static bool meet(Checker *c, Datum **yes, Datum **no) {
    if ((*yes)->kind == DATUM_NOTHING && (*no)->kind == DATUM_NOTHING) return true;
    if (!require_data(c, *yes) || !require_data(c, *no)) return false;
    Datum *common = untyped_common_type(c, DATA(*yes, *no));
    build_enter(c->b, 0);
    *yes = untyped_give(c, *yes, common);
    build_enter(c->b, 1);
    *no = untyped_give(c, *no, common);
    return type_require_form(c, *no, *yes);
}

// Sizes that must agree are compared outside the `if`, so before either side runs. The others become `_`.
static Size join_sizes(Checker *c, Datum *datum, int axis, Size no, void *context) {
    (void)context;
    Size yes = datum->shape.items[axis];
    if (size_equal(yes, no)) return yes.depth > no.depth ? yes : no;
    int64_t number;
    bool are_constant = size_as_constant(yes, &number) && size_as_constant(no, &number);
    bool are_fixed = size_level(c, yes) < c->depth && size_level(c, no) < c->depth;
    return are_constant || are_fixed ? size_agree_either(c, yes, no) : ANY_SIZE;
}

// A scalar that is fixed for the `map` around must be defined outside it, so it is chosen by a `select`.
static Datum *lift_fixed_scalars(Checker *c, Datum *condition, Datum *result, Datum *yes, Datum *no) {
    struct Datum lifted = *result;
    if (result->kind == DATUM_TUPLE) {
        lifted.fields = (Data){0};
        for (int i = 0; i < result->fields.count; i++)
            LIST_PUSH(
                c->arena, lifted.fields,
                lift_fixed_scalars(c, condition, result->fields.items[i], yes->fields.items[i], no->fields.items[i]));
        return datum_create(c, lifted);
    }
    if (!datum_is_scalar(result)) return result;
    lifted.level = yes->level > no->level ? yes->level : no->level;
    if (condition->level > lifted.level) lifted.level = condition->level;
    if (lifted.level >= c->depth) return result;
    lifted.value = build_select(c->b, condition->value, yes->value, no->value);
    return datum_create(c, lifted);
}

Datum *branch_close(Checker *c, Branch *branch, Datum *yes, Datum *no) {
    if (!yes || !no || !meet(c, &yes, &no)) return NULL;
    Locals changed = {0};
    Data yes_data = DATA(yes), no_data = DATA(no);
    for (int i = 0; i < branch->assigned.count; i++) {
        Datum *after_no = c->frame->slots[branch->assigned.items[i]->slot];
        if (after_no == branch->after_yes.items[i]) continue;
        LIST_PUSH(c->arena, changed, branch->assigned.items[i]);
        LIST_PUSH(c->arena, yes_data, branch->after_yes.items[i]);
        LIST_PUSH(c->arena, no_data, after_no);
    }
    Values yes_values = variables_values(c, yes_data), no_values = variables_values(c, no_data);

    Region *inside = c->b->region;
    c->b->region = region_parent(inside);
    Datum *type = no_data.items[0] = datum_resize(c, datum_drop_axes(c, yes, 0), no, join_sizes, NULL);
    if (!type) return NULL;
    const Type *types = datum_ir_types(c, no_data);
    c->b->region = inside;

    build_enter(c->b, 0);
    build_next(c->b, yes_values);
    Values results = build_close_as(c->b, no_values, types);
    Datum *result = datum_take(c, type, &results);
    variables_take(c, changed, &results);
    return lift_fixed_scalars(c, branch->condition, datum_measure(c, result, c->depth), yes, no);
}
