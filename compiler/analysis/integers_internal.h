// Shared by the files of the integer analysis.
#pragma once
#include "analysis/integers.h"

// `polynomial >= 0` holds in `region`, after the op with the id `since`.
typedef struct {
    Polynomial polynomial;
    const Region *region;
    int since;
} Fact;

// What is known under one id: of a value, or of the regions of an op.
typedef struct {
    Value *value;
    bool has_polynomial, has_range;
    Polynomial polynomial;
    Range range;
    LIST(Fact *) facts;          // those in which this is the newest unknown, sorted by region and then by age
    bool entered[MAX_REGIONS];   // whether the facts that hold from the region's start are recorded
    const Op *read[MAX_REGIONS]; // the last op whose check is
} Knowledge;

struct Integers {
    Arena *arena;
    LIST(Knowledge *) by_id;
    Knowledge body;
};

Knowledge *knowledge_of(Integers *integers, int id);

// What holds wherever the value is defined.
Range range_anywhere(Integers *integers, const Value *value);
// Of a polynomial as a true integer, by the facts at `point` if that is not NULL.
Range range_of_polynomial(Integers *integers, Polynomial polynomial, const Point *point);

// Whether the value equals its polynomial, and not merely modulo 2^64.
bool is_exact(Integers *integers, const Value *value, Point point);

// Records all facts that hold at `point`.
void facts_gather(Integers *integers, Point point);

// The facts at `point` in which `unknown` is the newest. A long run of checks must not slow every question down, so
// these are only the latest, without those that a later one implies.
enum { MOST_FACTS = 12 };
typedef struct {
    Polynomial items[MOST_FACTS];
    int count;
} Facts;

Facts facts_about(Integers *integers, int unknown, Point point);
