// Collects what loops, branches and checks say, each fact under its newest unknown.
#include "analysis/integers_internal.h"

#include <string.h>

static int region_key(const Region *region) {
    return region->owner ? region->owner->id * MAX_REGIONS + region_number(region) : -1;
}

// How many of the facts belong to earlier regions, or to this one from ops with ids below `before`.
static int facts_before(const Knowledge *known, const Region *region, int before) {
    int low = 0, high = known->facts.count, key = region_key(region);
    while (low < high) {
        int middle = (low + high) / 2;
        const Fact *fact = known->facts.items[middle];
        if (fact->region == region ? fact->since < before : region_key(fact->region) < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool is_implied(const Facts *facts, Polynomial fact) {
    for (int i = 0; i < facts->count; i++)
        if (polynomial_constant_term(facts->items[i]) <= polynomial_constant_term(fact) &&
            polynomial_equal(polynomial_varying_part(facts->items[i]), polynomial_varying_part(fact)))
            return true;
    return false;
}

Facts facts_about(Integers *integers, int unknown, Point point) {
    Facts facts = {0};
    int reach = 8 * MOST_FACTS;
    const Knowledge *known = knowledge_of(integers, unknown);
    if (known->facts.count == 0) return facts;
    for (const Region *region = point.region; region; region = region_parent(region)) {
        if (region->depth >= point.skip_from && region->depth < point.skip_end) continue;
        for (int i = facts_before(known, region, point.before) - 1; i >= 0; i--) {
            const Fact *fact = known->facts.items[i];
            if (fact->region != region) break;
            if (!is_implied(&facts, fact->polynomial)) facts.items[facts.count++] = fact->polynomial;
            if (facts.count == MOST_FACTS || --reach == 0) return facts;
        }
    }
    return facts;
}

// Coefficients wrap, so the difference of two polynomials is a true one only while theirs are well short of that.
static bool can_subtract(Polynomial polynomial) {
    for (int i = 0; i < polynomial.count; i++)
        if (polynomial.terms[i].coefficient > INT64_MAX / 4 || polynomial.terms[i].coefficient < INT64_MIN / 4)
            return false;
    return true;
}

typedef struct {
    Integers *integers;
    Point point;
} Recorder;

// Records `x + gap <= y`. An `x` that is NULL stands for 0.
static void record_order(const Recorder *recorder, const Value *x, int gap, const Value *y) {
    Integers *integers = recorder->integers;
    Point point = recorder->point;
    if ((x && !is_exact(integers, x, point)) || !is_exact(integers, y, point)) return;
    Polynomial low = x ? integers_polynomial(integers, x) : (Polynomial){0}, high = integers_polynomial(integers, y);
    if (!can_subtract(low) || !can_subtract(high)) return;
    Polynomial difference = polynomial_offset(integers->arena, polynomial_subtract(integers->arena, high, low), -gap);
    int newest = polynomial_highest_unknown(difference);
    if (newest < 0) return;
    Knowledge *known = knowledge_of(integers, newest);
    int place = facts_before(known, point.region, point.before);
    LIST_PUSH(integers->arena, known->facts, NULL);
    Fact **slot = known->facts.items + place;
    memmove(slot + 1, slot, sizeof(Fact *) * (size_t)(known->facts.count - 1 - place));
    *slot = arena_copy(integers->arena, &(Fact){difference, point.region, point.before - 1}, sizeof(Fact));
}

// Values that differ, and of which one is known not to exceed the other, are in strict order.
static void record_difference(const Recorder *recorder, const Value *x, const Value *y) {
    Range first = range_anywhere(recorder->integers, x), second = range_anywhere(recorder->integers, y);
    if (first.high <= second.low) record_order(recorder, x, 1, y);
    if (second.high <= first.low) record_order(recorder, y, 1, x);
}

static void record_condition(const Recorder *recorder, const Value *condition, bool truth, int depth) {
    const Op *op = condition->op;
    if (!op || depth == 0) return;
    if (op->opcode == OP_NOT) record_condition(recorder, op_operand(op, 0), !truth, depth - 1);
    if (op->opcode == (truth ? OP_AND : OP_OR))
        LIST_EACH (operand, op->operands) record_condition(recorder, operand, truth, depth - 1);
    if (!op_has(op, TRAIT_COMPARES) || !scalar_is_integer(value_scalar(op_operand(op, 0)))) return;

    const Value *x = op_operand(op, 0), *y = op_operand(op, 1);
    if (!op_has(op, TRAIT_COMMUTES)) {
        record_order(recorder, truth ? x : y, (op->opcode == OP_LESS) == truth, truth ? y : x);
    } else if ((op->opcode == OP_EQUAL) == truth) {
        record_order(recorder, x, 0, y);
        record_order(recorder, y, 0, x);
    } else {
        record_difference(recorder, x, y);
    }
}

enum { CONDITION_DEPTH = 8 };

// An index below `max(size, 0)` is below `size`, and an index below `min(x, y)` is below both.
static void record_index(const Recorder *recorder, const Value *index, const Value *size, int depth) {
    record_order(recorder, index, 1, size);
    const Op *op = size->op;
    if (op && depth && op->opcode == OP_MAX && value_equals(op_operand(op, 1), 0))
        record_index(recorder, index, op_operand(op, 0), depth - 1);
    if (op && depth && op->opcode == OP_MIN)
        LIST_EACH (operand, op->operands) record_index(recorder, index, operand, depth - 1);
}

static void record_entry(const Recorder *recorder, const Region *region, int number) {
    const Op *owner = region->owner;
    if (owner->opcode == OP_IF) record_condition(recorder, op_operand(owner, 0), number == 0, CONDITION_DEPTH);
    int indices = owner->opcode == OP_FOR                        ? 1
                  : op_has(owner, TRAIT_PARALLEL) && number != 1 ? op_space(owner).count
                                                                 : 0;
    for (int i = 0; i < indices; i++) {
        record_index(recorder, region->parameters.items[i], op_operand(owner, i), CONDITION_DEPTH);
        record_index(recorder, NULL, op_operand(owner, i), CONDITION_DEPTH); // for goals without the index
    }
}

static void gather_region(Integers *integers, const Region *region) {
    const Op *owner = region->owner;
    Knowledge *known = owner ? knowledge_of(integers, owner->id) : &integers->body;
    int number = owner ? region_number(region) : 0;
    if (owner) gather_region(integers, owner->parent);
    if (owner && !known->entered[number]) record_entry(&(Recorder){integers, {region, owner->id + 1}}, region, number);
    known->entered[number] = true;

    for (const Op *op = known->read[number] ? known->read[number]->next : region->first; op; op = op->next) {
        known->read[number] = op;
        if (op->opcode == OP_CHECK)
            record_condition(&(Recorder){integers, {region, op->id + 1}}, op_operand(op, 0), true, CONDITION_DEPTH);
    }
}

void facts_gather(Integers *integers, Point point) { gather_region(integers, point.region); }
