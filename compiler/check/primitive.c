#include "check/primitive.h"

#include "check/operator.h"
#include "check/untyped.h"

#include <string.h>

static const Primitive *const tables[] = {number_primitives, array_primitives, parallel_primitives, sort_primitives};

const Primitive *primitive_find(const char *name) {
    for (int i = 0; i < COUNT_OF(tables); i++)
        for (const Primitive *primitive = tables[i]; primitive->name; primitive++)
            if (strcmp(primitive->name, name) == 0) return primitive;
    return NULL;
}

void primitive_offer_names(Guess *guess) {
    for (int i = 0; i < COUNT_OF(tables); i++)
        for (const Primitive *primitive = tables[i]; primitive->name; primitive++)
            if (primitive->name[0] != '_') guess_offer(guess, primitive->name);
}

Datum *primitive_array(Checker *c, Datum *datum) { return require_array(c, untyped_settle(c, datum)); }

bool primitive_size(Checker *c, Datum *datum, Size *size) {
    if (!(datum = operator_as_size(c, datum))) return false;
    *size = size_require_natural(c, *datum->size);
    return true;
}

int primitive_axis(Checker *c, Datum *datum, int rank) {
    int64_t axis;
    if (!(datum = operator_as_size(c, datum))) return -1;
    if (!size_as_constant(*datum->size, &axis))
        checker_fail(c, "an axis must be a constant");
    else if (axis < 0 || axis >= rank)
        checker_fail(c, "an array of rank %d has no axis %lld: axes count from 0, and the last is %d", rank,
                     (long long)axis, rank - 1);
    return c->failed ? -1 : (int)axis;
}

Datum *primitive_require_fixed(Checker *c, const Primitive *primitive, Datum *datum) {
    return require_fixed(c, datum, arena_format(c->arena, "given to `%s`", checker_callee(c, primitive->name)));
}
