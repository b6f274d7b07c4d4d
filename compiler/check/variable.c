#include "check/variable.h"

Datum *variable_read(Checker *c, const Local *local) {
    Datum *datum = c->frame->slots[local->slot];
    if (!datum) return checker_fail(c, "`%s` is not known yet", local->name);
    if (datum == &datum_faulty) return checker_fail_quietly(c);
    return local->is_var ? datum_measure(c, datum, 0) : datum;
}

// The library's names would mean nothing to the reader of a message or of the IR.
static void name_values(Checker *c, Datum *datum, const char *name) {
    if (c->frame->item->module->source->is_library) return;
    Data leaves = datum_leaves(c, datum);
    LIST_EACH (leaf, leaves)
        if (!leaf->value->name && !value_is_constant(leaf->value)) leaf->value->name = name;
}

Datum *variable_name(Checker *c, Datum *datum, const char *name) {
    name_values(c, datum, name);
    if (!datum_is_scalar(datum) || datum->scalar != I64 || datum->is_constant || datum->size) return datum;
    Size size = size_unknown(c, datum->value, name, datum->level);
    struct Datum named = *datum;
    named.size = arena_copy(c->arena, &size, sizeof size);
    return datum_create(c, named);
}

bool variable_bind_name(Checker *c, const void *node, Datum *datum) {
    const Note *note = resolve_note(c, node);
    if (note->fault) return checker_fail(c, "%s", note->fault);
    if (!note->local) return true;
    if (datum->kind == DATUM_NOTHING) return require_data(c, datum);
    datum = variable_name(c, datum, note->local->name);
    // A `var` is neither a constant nor a size, whatever it holds now.
    c->frame->slots[note->local->slot] =
        note->local->is_var ? datum_with_values(c, datum, datum_values(c, datum)) : datum;
    return true;
}

bool variable_split(Checker *c, Datum *datum, int count, Data *parts) {
    if (datum->kind == DATUM_TUPLE && !datum_rank(datum) && !datum->record && datum->fields.count == count) {
        *parts = datum->fields;
        return true;
    }
    if (!datum_rank(datum) || shape_constant_count(shape_slice(datum->shape, 0, 1)) != count)
        return checker_fail(c, "expected a tuple or an array of length %d, found %s", count, datum_describe(c, datum));
    *parts = (Data){0};
    for (int i = 0; i < count; i++) LIST_PUSH(c->arena, *parts, datum_row(c, datum, VALUES(build_size(c->b, i))));
    return true;
}

bool variable_bind(Checker *c, const AstPattern *pattern, Datum *datum) {
    if (!datum) return false;
    const Position *before = checker_move(c, pattern->span);
    if (pattern->kind == AST_PATTERN_NAME) {
        if (!variable_bind_name(c, pattern, datum)) return false;
    } else {
        Data parts;
        if (!variable_split(c, datum, pattern->tuple.count, &parts)) return false;
        for (int i = 0; i < parts.count; i++)
            if (!variable_bind(c, pattern->tuple.items[i], parts.items[i])) return false;
    }
    c->b->position = before;
    return true;
}

void variable_bind_faulty(Checker *c, const AstPattern *pattern) {
    const Local *local = resolve_note(c, pattern)->local;
    if (local) c->frame->slots[local->slot] = &datum_faulty;
    if (pattern->kind == AST_PATTERN_TUPLE)
        LIST_EACH (part, pattern->tuple) variable_bind_faulty(c, part);
}

void variables_restore(Checker *c, Locals locals, Data saved) {
    for (int i = 0; i < locals.count; i++) c->frame->slots[locals.items[i]->slot] = saved.items[i];
}

Data variables_save(Checker *c, Locals locals) {
    Data saved = {0};
    LIST_EACH (local, locals) LIST_PUSH(c->arena, saved, c->frame->slots[local->slot]);
    return saved;
}

Values variables_values(Checker *c, Data saved) {
    Values values = {0};
    LIST_EACH (datum, saved) {
        Data leaves = datum_leaves(c, datum);
        LIST_EACH (leaf, leaves) LIST_PUSH(c->arena, values, leaf->value);
    }
    return values;
}

void variable_write(Checker *c, const Local *local, Datum *datum) {
    name_values(c, datum, local->name);
    c->frame->slots[local->slot] = datum;
}

void variables_take(Checker *c, Locals locals, Values *values) {
    LIST_EACH (local, locals) variable_write(c, local, datum_take(c, c->frame->slots[local->slot], values));
}
