// "Did you mean": which of some names is closest to one that is unknown.
#pragma once
#include "support/arena.h"

// Starts as `{unknown}`.
typedef struct {
    const char *unknown;
    const char *best; // NULL until a name is offered that is close enough
    int distance;
} Guess;

// Of names that are equally close, the first stays.
void guess_offer(Guess *guess, const char *name);
// "; did you mean `name`?", or nothing.
const char *guess_question(Arena *arena, const Guess *guess);
