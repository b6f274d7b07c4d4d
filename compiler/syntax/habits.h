// Mistakes that are right in another language.
#pragma once
#include "syntax/parser.h"

// What to write in gpk, if the line around a refused token shows a known habit. Otherwise NULL.
const char *habits_explain(Arena *arena, Span refused);
