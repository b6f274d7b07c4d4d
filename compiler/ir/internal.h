// Shared by the files of the IR itself.
#pragma once
#include "ir/builder.h"

// What is wrong with the types of a finished op, or NULL. Nested ops are not looked at.
const char *op_type_fault(const Op *op);

// What is wrong with a function, or NULL. `*where` becomes the op at fault, if it is one.
const char *function_fault(const Function *function, const Op **where);

// A value that an op on these operands is known to equal, or NULL. It may build simpler ops.
Value *fold_op(Builder *b, const OpParts *parts);

// Puts `op` at the end of its parent as it stands: unchecked, unfolded and unnumbered.
void op_append(Op *op);

// How the text form spells an op's attribute, as a list that ends with NULL; NULL where it is a plain number.
const char *const *attribute_names(Opcode opcode);
extern const char *const form_names[FORM_LOCAL + 1];
extern const char *const stage_names[STAGE_KERNELS + 1];

// Prints as `function_print` does, with `fault` beside the op `where`.
void function_print_fault(FILE *stream, const Function *function, const Op *where, const char *fault);

// The part of `op_type_fault` for TENSOR_OPS.
const char *tensor_type_fault(const Op *op);
