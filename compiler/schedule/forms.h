// The forms that `--force` can name. Where the sizes choose between two ways to run an op, both must be right at every
// size, so that a test can take either on small inputs.
#pragma once
#include "ir/builder.h"
#include "passes/context.h"

bool form_exists(const char *name);
// The names, for a message.
const char *form_list(Arena *arena);

bool form_is_forced(const PassOptions *options, const char *name);
// The condition `natural`, unless `--force` names `yes` or `no`.
Value *choose_form(Builder *b, const PassOptions *options, Value *natural, const char *yes, const char *no);
