#include "support/polynomial.h"

#include <stdlib.h>
#include <string.h>

static const Polynomial too_large = {.too_large = true};

static int64_t wrapping_product(int64_t x, int64_t y) { return (int64_t)((uint64_t)x * (uint64_t)y); }

static int compare_unknowns(const void *first, const void *second) {
    const Term *x = first, *y = second;
    for (int i = 0; i < x->degree && i < y->degree; i++)
        if (x->unknowns[i] != y->unknowns[i]) return x->unknowns[i] < y->unknowns[i] ? -1 : 1;
    return x->degree - y->degree;
}

// Orders `terms` in place, and adds up those with the same unknowns.
static Polynomial collect(Term *terms, int count) {
    qsort(terms, (size_t)count, sizeof *terms, compare_unknowns);
    int kept = 0;
    for (int i = 0; i < count;) {
        Term sum = terms[i++];
        for (; i < count && compare_unknowns(&sum, &terms[i]) == 0; i++)
            sum.coefficient = (int64_t)((uint64_t)sum.coefficient + (uint64_t)terms[i].coefficient);
        if (sum.coefficient) terms[kept++] = sum;
    }
    return kept > POLYNOMIAL_MAX_TERMS ? too_large : (Polynomial){terms, kept};
}

Polynomial polynomial_constant(Arena *arena, int64_t number) {
    return number ? (Polynomial){arena_copy(arena, &(Term){number}, sizeof(Term)), 1} : (Polynomial){0};
}

Polynomial polynomial_unknown(Arena *arena, int unknown) {
    return (Polynomial){arena_copy(arena, &(Term){1, 1, {unknown}}, sizeof(Term)), 1};
}

static Polynomial add_scaled(Arena *arena, Polynomial x, Polynomial y, int64_t factor) {
    if (x.too_large || y.too_large) return too_large;
    if (y.count == 0) return x;
    Term *terms = ARENA_ARRAY(arena, Term, x.count + y.count);
    for (int i = 0; i < x.count; i++) terms[i] = x.terms[i];
    for (int i = 0; i < y.count; i++) {
        terms[x.count + i] = y.terms[i];
        terms[x.count + i].coefficient = wrapping_product(y.terms[i].coefficient, factor);
    }
    return collect(terms, x.count + y.count);
}

Polynomial polynomial_add(Arena *arena, Polynomial x, Polynomial y) { return add_scaled(arena, x, y, 1); }

Polynomial polynomial_subtract(Arena *arena, Polynomial x, Polynomial y) { return add_scaled(arena, x, y, -1); }

Polynomial polynomial_scale(Arena *arena, Polynomial x, int64_t factor) {
    return factor == 1 ? x : add_scaled(arena, (Polynomial){0}, x, factor);
}

Polynomial polynomial_offset(Arena *arena, Polynomial x, int64_t number) {
    return add_scaled(arena, x, (Polynomial){&(Term){number}, number != 0}, 1);
}

static Term multiply_terms(const Term *x, const Term *y) {
    Term product = {wrapping_product(x->coefficient, y->coefficient)};
    for (int i = 0, j = 0; i < x->degree || j < y->degree;) {
        bool from_x = j == y->degree || (i < x->degree && x->unknowns[i] > y->unknowns[j]);
        product.unknowns[product.degree++] = from_x ? x->unknowns[i++] : y->unknowns[j++];
    }
    return product;
}

Polynomial polynomial_multiply(Arena *arena, Polynomial x, Polynomial y) {
    if (x.too_large || y.too_large || x.count * y.count > 4 * POLYNOMIAL_MAX_TERMS) return too_large;
    Term *terms = ARENA_ARRAY(arena, Term, x.count * y.count);
    for (int i = 0; i < x.count; i++) {
        for (int j = 0; j < y.count; j++) {
            if (x.terms[i].degree + y.terms[j].degree > POLYNOMIAL_MAX_DEGREE) return too_large;
            terms[i * y.count + j] = multiply_terms(&x.terms[i], &y.terms[j]);
        }
    }
    return collect(terms, x.count * y.count);
}

bool polynomial_equal(Polynomial x, Polynomial y) {
    if (x.too_large || y.too_large || x.count != y.count) return false;
    for (int i = 0; i < x.count; i++)
        if (x.terms[i].coefficient != y.terms[i].coefficient || compare_unknowns(&x.terms[i], &y.terms[i]) != 0)
            return false;
    return true;
}

int64_t polynomial_constant_term(Polynomial x) {
    return x.count && x.terms[0].degree == 0 ? x.terms[0].coefficient : 0;
}

Polynomial polynomial_varying_part(Polynomial x) {
    return polynomial_constant_term(x) ? (Polynomial){x.terms + 1, x.count - 1} : x;
}

int polynomial_highest_unknown(Polynomial x) {
    return x.count && x.terms[x.count - 1].degree ? x.terms[x.count - 1].unknowns[0] : -1;
}

bool polynomial_as_constant(Polynomial x, int64_t *number) {
    if (x.too_large || polynomial_highest_unknown(x) >= 0) return false;
    *number = polynomial_constant_term(x);
    return true;
}

static int find_unknown(const Term *term, int unknown) {
    for (int i = 0; i < term->degree; i++)
        if (term->unknowns[i] == unknown) return i;
    return -1;
}

bool polynomial_mentions(Polynomial x, int unknown) {
    for (int i = 0; i < x.count; i++)
        if (find_unknown(&x.terms[i], unknown) >= 0) return true;
    return x.too_large;
}

void polynomial_split(Arena *arena, Polynomial x, int unknown, Polynomial *factor, Polynomial *rest) {
    Term *with = ARENA_ARRAY(arena, Term, x.count), *without = ARENA_ARRAY(arena, Term, x.count);
    int with_count = 0, without_count = 0;
    for (int i = 0; i < x.count; i++) {
        Term term = x.terms[i];
        int at = find_unknown(&term, unknown);
        if (at < 0) {
            without[without_count++] = term;
            continue;
        }
        term.degree--;
        memmove(term.unknowns + at, term.unknowns + at + 1, sizeof(int) * (size_t)(term.degree - at));
        with[with_count++] = term;
    }
    *factor = x.too_large ? too_large : collect(with, with_count);
    *rest = (Polynomial){without, without_count, x.too_large};
}
