// Function values and calls. Each call evaluates the function's body anew, so generics and inlining are one thing.
#pragma once
#include "check/datum.h"

typedef struct Primitive Primitive;

typedef enum { CALL_FUNCTION, CALL_LAMBDA, CALL_PRIMITIVE, CALL_CONVERSION, CALL_CONSTRUCTOR } CallableKind;

typedef struct Callable {
    CallableKind kind;
    union {
        Item *item; // the first function of its name, or the struct
        const AstExpression *lambda;
        const Primitive *primitive;
        Datum *type; // that it converts to
    };
    const Frame *frame; // where a function was named; or a lambda's copy of the frame that it was written in
} Callable;

// These make function values.
Datum *call_function(Checker *c, Item *item);
Datum *call_lambda(Checker *c, const AstExpression *node);
Datum *call_primitive(Checker *c, const Primitive *primitive);
Datum *call_conversion(Checker *c, Datum *type);
Datum *call_constructor(Checker *c, Item *item);

// The call stands at the current position. `arguments` may be changed.
Datum *call_apply(Checker *c, Datum *function, Data arguments);
Datum *call_prelude(Checker *c, const char *name, Data arguments);

// The value of the current frame's function, whose parameters are bound.
Datum *call_body(Checker *c);
// The default of one of its parameters.
Datum *call_default(Checker *c, const AstParameter *parameter);
