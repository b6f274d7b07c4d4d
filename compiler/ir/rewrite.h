// The one walker. A pass copies a function through the builder, and steps in for the ops that it cares about:
//
//     static bool visit(Rewriter *r, const Op *op) {
//         if (op->opcode != OP_NEGATE) return false;       // copied as it is
//         rewrite_bind(r, op_result(op), build_…(r->b, rewrite_value(r, op_operand(op, 0))));
//         return true;
//     }
//
// An old region may be copied any number of times, anywhere that the values which it uses are in scope.
#pragma once
#include "ir/builder.h"
#include "support/sparse.h"

typedef struct Rewriter Rewriter;
typedef SPARSE(Value *) Images;

struct Rewriter {
    Builder *b;
    const Function *from;
    Images images;                            // by old id: what stands for each value in the new function
    bool (*visit)(Rewriter *r, const Op *op); // true if it has dealt with the op; may be NULL
    void *context;
};

// The whole of a simple pass.
Function *rewrite_function(const Function *from, bool (*visit)(Rewriter *r, const Op *op), void *context);

// A rewriter from `from` to wherever `b` stands.
Rewriter rewriter_start(Builder *b, const Function *from, bool (*visit)(Rewriter *r, const Op *op), void *context);

// A constant is its own image.
Value *rewrite_value(Rewriter *r, const Value *old);
Values rewrite_values(Rewriter *r, Values old);
Type rewrite_type(Rewriter *r, Type old);

void rewrite_bind(Rewriter *r, const Value *old, Value *image);
void rewrite_bind_all(Rewriter *r, Values old, Values images);

// Through `visit`; and without it for the op itself.
void rewrite_op(Rewriter *r, const Op *op);
void rewrite_copy(Rewriter *r, const Op *op);
void rewrite_copy_with(Rewriter *r, const Op *op, Values operands); // new ones

// Copies the ops of `region` to the cursor, with `arguments` for its parameters. `rewrite_inline` also gives the
// images of its yields.
void rewrite_ops(Rewriter *r, const Region *region, Values arguments);
Values rewrite_inline(Rewriter *r, const Region *region, Values arguments);

// Makes and binds parameters of the open region, or else results of `op`, like the old values.
void rewrite_definitions(Rewriter *r, Values old, Op *op);
