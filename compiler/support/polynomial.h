// Polynomials with i64 coefficients over numbered unknowns. The checker compares sizes with them, and the integer
// analysis proves bounds. Coefficients wrap as i64 arithmetic does, so an identity here holds in the program too.
#pragma once
#include "support/arena.h"
#include <stdbool.h>
#include <stdint.h>

enum { POLYNOMIAL_MAX_DEGREE = 10, POLYNOMIAL_MAX_TERMS = 64 };

typedef struct {
    int64_t coefficient; // never 0
    int degree;
    int unknowns[POLYNOMIAL_MAX_DEGREE]; // highest first, repeated for a power
} Term;

// Immutable. Terms are ordered by their unknowns, lowest first, so a constant term leads. All zeros is the number 0.
typedef struct {
    const Term *terms;
    int count;
    bool too_large; // past the limits above, so nothing is known; whatever is computed from it is too
} Polynomial;

Polynomial polynomial_constant(Arena *arena, int64_t number);
Polynomial polynomial_unknown(Arena *arena, int unknown);
Polynomial polynomial_add(Arena *arena, Polynomial x, Polynomial y);
Polynomial polynomial_subtract(Arena *arena, Polynomial x, Polynomial y);
Polynomial polynomial_multiply(Arena *arena, Polynomial x, Polynomial y);
Polynomial polynomial_scale(Arena *arena, Polynomial x, int64_t factor);
Polynomial polynomial_offset(Arena *arena, Polynomial x, int64_t number);

bool polynomial_equal(Polynomial x, Polynomial y);
bool polynomial_as_constant(Polynomial x, int64_t *number);
int64_t polynomial_constant_term(Polynomial x);
Polynomial polynomial_varying_part(Polynomial x); // all but that term
int polynomial_highest_unknown(Polynomial x);     // or -1
bool polynomial_mentions(Polynomial x, int unknown);

// Writes `x` as `factor * unknown + rest`, where `rest` is free of the unknown. `factor` is too if `x` is linear in it.
void polynomial_split(Arena *arena, Polynomial x, int unknown, Polynomial *factor, Polynomial *rest);
