// Shared by the files that implement size.h.
#pragma once
#include "check/size.h"

typedef struct Unknown {
    const char *name; // NULL if it has none
    Value *value;
    int level;
    uint64_t bound; // of its magnitude
    bool is_natural;
    bool of_entry; // a size variable of the entry

    // For a quotient, remainder, minimum or maximum, which can be built again wherever its operands are in scope.
    bool is_derived;
    Opcode opcode;
    Size operands[2];

    // For an inner size of a `map`'s result: what it is unless the `map` is empty.
    const Polynomial *nominal;
} Unknown;

static inline Unknown *unknown_at(const Checker *c, const Term *term, int place) {
    return c->unknowns.items[term->unknowns[place]]; // NOLINT(clang-analyzer-security.ArrayBound): degrees are limited
}

#define EACH_TERM(term, polynomial)                                                                                    \
    for (const Term *term = (polynomial).terms; (polynomial).count && term < (polynomial).terms + (polynomial).count;  \
         term++)

// A bound is one of the magnitude, and saturates. The wrapped one holds for the i64 that the program computes.
uint64_t size_bound(const Checker *c, Size size);
bool size_may_wrap(const Checker *c, Size size);
uint64_t size_wrapped_bound(const Checker *c, Size size);
bool size_has_natural_terms(const Checker *c, Size size);
bool size_is_natural(const Checker *c, Size size);
Size size_add_unknown(Checker *c, Unknown unknown);
