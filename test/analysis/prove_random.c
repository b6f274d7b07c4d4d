// The integer analysis against brute force. Each trial builds random expressions and checks inside a `map`, and asks
// for ranges and orders. It then evaluates the ops at points that favour the edges, where a claim must hold whenever
// the checks do.
#include "analysis/integers.h"

#include <stdlib.h>

enum { TRIALS = 1500, STEPS = 14, POINTS = 60 };

typedef struct {
    const Value *x, *y; // `x + gap <= y`; or without `y`, `x` lies in `range`
    int gap;
    Range range;
} Claim;

typedef struct {
    Builder b;
    uint64_t *state;
    Values pool; // all i64
    Value *size, *scalar, *index;
    LIST(Claim) claims;
    Constant *constants; // by id, at the current point
} Trial;

static uint64_t random_below(Trial *trial, uint64_t count) {
    *trial->state = *trial->state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (*trial->state >> 33) % count;
}

static int64_t random_number(Trial *trial) {
    static const int64_t edges[] = {INT64_MAX, INT64_MIN, INT32_MAX, INT32_MIN, 255, -128, INT64_C(1) << 62};
    uint64_t centre = random_below(trial, 6) ? 1 : (uint64_t)edges[random_below(trial, COUNT_OF(edges))];
    return (int64_t)(centre + random_below(trial, 9) - 4);
}

static Value *random_value(Trial *trial) {
    if (random_below(trial, 4) == 0) return build_size(&trial->b, random_number(trial));
    return trial->pool.items[random_below(trial, (uint64_t)trial->pool.count)];
}

static Value *random_binary(Trial *trial, const Opcode *opcodes, int count, Scalar scalar) {
    Value *x = build_convert(&trial->b, scalar, random_value(trial));
    Value *y = build_convert(&trial->b, scalar, random_value(trial));
    return build_binary(&trial->b, opcodes[random_below(trial, (uint64_t)count)], x, y);
}

static void add_step(Trial *trial) {
    static const Opcode orders[] = {OP_LESS, OP_LESS_EQUAL, OP_LESS, OP_NOT_EQUAL, OP_EQUAL};
    static const Opcode arithmetic[] = {OP_ADD, OP_ADD, OP_SUBTRACT, OP_MULTIPLY, OP_DIVIDE,     OP_REMAINDER,  OP_MIN,
                                        OP_MAX, OP_AND, OP_OR,       OP_XOR,      OP_SHIFT_LEFT, OP_SHIFT_RIGHT};
    Builder *b = &trial->b;
    Scalar scalar = random_below(trial, 4) ? I64 : (Scalar)(I8 + random_below(trial, 8));
    uint64_t kind = random_below(trial, 8);
    if (kind == 0) {
        build_check(b, CHECK_ALWAYS, random_binary(trial, orders, COUNT_OF(orders), scalar), "", NO_VALUES);
        return;
    }
    Value *value = build_convert(b, I64, random_binary(trial, arithmetic, COUNT_OF(arithmetic), scalar));
    if (kind == 1) {
        Value *other = random_value(trial);
        value = build_select(b, random_binary(trial, orders, COUNT_OF(orders), scalar), value, other);
    }
    LIST_PUSH(b->function->arena, trial->pool, value);
}

static void gather_claims(Trial *trial) {
    Arena *arena = trial->b.function->arena;
    Integers *integers = integers_create(trial->b.function);
    Value *zero = build_size(&trial->b, 0);
    Point point = point_at_cursor(&trial->b);
    LIST_EACH (x, trial->pool) {
        LIST_PUSH(arena, trial->claims, (Claim){x, .range = integers_range(integers, x, point)});
        for (int gap = 0; gap < 2; gap++) {
            const Value *y = trial->pool.items[random_below(trial, (uint64_t)trial->pool.count)];
            if (integers_prove_order(integers, x, gap, y, point)) LIST_PUSH(arena, trial->claims, (Claim){x, y, gap});
        }
        if (!integers_prove_within(integers, x, trial->size, point)) continue;
        LIST_PUSH(arena, trial->claims, (Claim){zero, x, 0});
        LIST_PUSH(arena, trial->claims, (Claim){x, trial->size, 1});
    }
}

static Constant constant_at_point(const Trial *trial, const Value *value) {
    return value_is_constant(value) ? value_constant(value) : trial->constants[value->id];
}

// Gives whether all checks hold.
static bool evaluate(Trial *trial, const Region *region) {
    EACH_OP (op, region) {
        Constant operands[3] = {0};
        for (int i = 0; i < op->operands.count; i++) operands[i] = constant_at_point(trial, op_operand(op, i));
        if (op->opcode == OP_CHECK && !operands[0].bits) return false;
        if (op_has(op, TRAIT_PURE))
            trial->constants[op_result(op)->id] = constant_evaluate(op->opcode, value_scalar(op_result(op)), operands);
    }
    return true;
}

static bool reach_a_point(Trial *trial) {
    int64_t size = random_below(trial, 8) ? 1 + (int64_t)random_below(trial, 6) : INT64_C(1) << 48;
    int64_t offset = (int64_t)random_below(trial, 6) % size;
    trial->constants[trial->size->id] = constant_of_integer(I64, size);
    trial->constants[trial->index->id] = constant_of_integer(I64, random_below(trial, 2) ? offset : size - 1 - offset);
    trial->constants[trial->scalar->id] = constant_of_integer(I64, random_number(trial));
    return evaluate(trial, trial->b.function->body) && evaluate(trial, trial->b.region);
}

static bool claim_holds(const Trial *trial, Claim claim) {
    Wide x = constant_integer(constant_at_point(trial, claim.x));
    if (!claim.y) return claim.range.low <= x && x <= claim.range.high;
    return x + claim.gap <= constant_integer(constant_at_point(trial, claim.y));
}

static void fail(Trial *trial, Claim claim) {
    build_return(&trial->b, claim.y ? VALUES((Value *)claim.x, (Value *)claim.y) : VALUES((Value *)claim.x));
    build_close(&trial->b, trial->b.region->yields);
    function_print(stderr, trial->b.function);
    fputs(claim.y ? "the order claimed of the yields is false\n" : "the range claimed of the yield is false\n", stderr);
    abort();
}

// Gives how many orders were proved and then tried.
static int run_trial(Arena *arena, uint64_t *state) {
    Trial trial = {builder_start(function_create(arena, "trial", NULL, STAGE_ARRAYS)), state};
    trial.size = build_size_argument(&trial.b, 0);
    trial.scalar = build_argument(&trial.b, 1, type_scalar(I64));
    trial.index = build_open_map(&trial.b, VALUES(trial.size)).items[0];
    trial.pool = values_join(arena, VALUES(trial.size, trial.scalar, trial.index), NO_VALUES);
    for (int step = 0; step < STEPS; step++) add_step(&trial);
    gather_claims(&trial);

    trial.constants = ARENA_ARRAY(arena, Constant, trial.b.function->id_count);
    bool is_reached = false;
    for (int point = 0; point < POINTS; point++) {
        if (!reach_a_point(&trial)) continue;
        is_reached = true;
        LIST_EACH (claim, trial.claims)
            if (!claim_holds(&trial, claim)) fail(&trial, claim);
    }
    return is_reached ? trial.claims.count - trial.pool.count : 0;
}

// An argument gives another seed.
int main(int count, char **words) {
    uint64_t state = count > 1 ? strtoull(words[1], NULL, 10) : 1;
    int claims = 0;
    for (int i = 0; i < TRIALS; i++) {
        Arena *arena = arena_create();
        claims += run_trial(arena, &state);
        arena_destroy(arena);
    }
    printf("%d claims held\n", claims);
}
