// The kernel for rows in stages. Element `i` of a phase belongs to lane `i % lanes`, and a team meets after it has
// written an array, and before it overwrites one that another lane may still be reading.
#include "schedule/nests/stages.h"

#include "analysis/work.h"
#include "schedule/nests/team.h"
#include "schedule/schedules.h"

enum {
    HEAVY_ELEMENT = 256, // whose thread needs so many registers that a block should have fewer
    SMALLEST_BLOCK = 64,
    LIGHT_ELEMENT = 32, // of which a lane takes several at once
    AT_ONCE = 4,
};

typedef struct {
    Kernel kernel; // first, since the rewriter's context is both this and the kernel
    Stages stages;
    Team team;
    Value *exists; // a team past the last row repeats it, and stores nothing
    Values slots;
    Value *start;  // of this row in each slot
    bool has_read; // shared memory, since the team last met
} Stager;

static void meet(Stager *stager) {
    Kernel *k = &stager->kernel;
    int64_t lanes;
    (value_as_integer(stager->team.lanes, &lanes) && lanes <= warp_width(k) ? warp_barrier : barrier)(k->b);
    stager->has_read = false;
}

static void finish_reading(Stager *stager) {
    if (stager->has_read) meet(stager);
}

// ---- Arrays ----

static int slot_of(const Stager *stager, const Value *array) {
    return SPARSE_AT(stager->stages.slot_of, array->id) - 1;
}

static Value *count_of(Kernel *k, Values old_sizes) { return product_of(k->b, rewrite_values(&k->r, old_sizes)); }

static Value *padded(Builder *b, Value *position) { return plus(b, position, over(b, position, number(b, BANKS))); }

static Value *position_of(Kernel *k, const Value *array, Values old_indices) {
    Values shape = rewrite_values(&k->r, value_shape(array));
    return place_within(k, place_of_buffer(k->b, NULL), shape, rewrite_values(&k->r, old_indices)).offset;
}

static Value *read_element(Stager *stager, const Value *array, Value *position) {
    Builder *b = stager->kernel.b;
    if (slot_of(stager, array) < 0) {
        Place place = *SPARSE_AT(stager->kernel.places, array->id);
        return load_as(b, place.ordering, place.pointer, plus(b, place.offset, position));
    }
    stager->has_read = true;
    return load(b, stager->slots.items[slot_of(stager, array)], plus(b, stager->start, padded(b, position)));
}

// An array without a slot is a result of the whole map, or the item that goes straight there.
static void write_element(Stager *stager, const Value *array, Value *position, Value *element) {
    Builder *b = stager->kernel.b;
    const Op *map = stager->team.map;
    if (slot_of(stager, array) >= 0) {
        store(b, stager->slots.items[slot_of(stager, array)], plus(b, stager->start, padded(b, position)), element);
        return;
    }
    int result = array->op == map ? array->place : values_find(map->regions[0]->yields, array);
    if (result >= 0)
        store(b, stager->team.items[result].pointer, plus(b, stager->team.items[result].offset, position), element);
}

static bool visit(Rewriter *r, const Op *op) {
    Stager *stager = r->context;
    if (op->opcode != OP_INDEX || slot_of(stager, op_operand(op, 0)) < 0) return thread_visit(r, op);
    Value *position = position_of(&stager->kernel, op_operand(op, 0), values_from(op->operands, 1));
    rewrite_bind(r, op_result(op), read_element(stager, op_operand(op, 0), position));
    return true;
}

static void share_out(Stager *stager, Value *is_wanted, Value *count, int at_once,
                      Values (*visit_positions)(Kernel *k, void *context, Values positions, Values carried),
                      void *context) {
    Kernel *k = &stager->kernel;
    const Team *team = &stager->team;
    when(k->b, both(k->b, team->is_live, is_wanted));
    walk(k, &(Walk){number(k->b, 0), count, team->lane, team->lanes, {1, at_once}, visit_positions, context},
         NO_VALUES);
    end_when(k->b);
}

typedef struct {
    Values to, from;
} Copies;

// Each lane reads all arrays at a position before it writes any, so they may trade slots.
static Values copy_position(Kernel *k, void *context, Values positions, Values none) {
    const Copies *copies = context;
    Builder *b = k->b;
    Values elements = {0}, are_inside = {0};
    LIST_EACH (array, copies->from) {
        LIST_PUSH(k->arena, are_inside, below(b, positions.items[0], count_of(k, value_shape(array))));
        build_open_if(b, are_inside.items[are_inside.count - 1]);
        build_next(b, VALUES(read_element((Stager *)k, array, positions.items[0])));
        LIST_PUSH(k->arena, elements, build_close(b, VALUES(build_integer(b, value_scalar(array), 0))).items[0]);
    }
    for (int i = 0; i < elements.count; i++) {
        when(b, are_inside.items[i]);
        write_element((Stager *)k, copies->to.items[i], positions.items[0], elements.items[i]);
        end_when(b);
    }
    return none;
}

// Copies the arrays among `from` that do not lie in the places of `to` already.
static void copy_arrays(Stager *stager, Value *is_wanted, Values to, Values from) {
    Kernel *k = &stager->kernel;
    Copies copies = {0};
    Value *count = number(k->b, 0);
    for (int i = 0; i < to.count; i++) {
        int slot = value_is_array(from.items[i]) ? slot_of(stager, from.items[i]) : -1;
        if (slot < 0 ? !SPARSE_AT(k->places, from.items[i]->id) : slot == slot_of(stager, to.items[i])) continue;
        LIST_PUSH(k->arena, copies.to, to.items[i]);
        LIST_PUSH(k->arena, copies.from, from.items[i]);
        count = most(k->b, count, count_of(k, value_shape(from.items[i])));
    }
    finish_reading(stager);
    if (copies.to.count == 0) return;
    share_out(stager, is_wanted, count, 1, copy_position, &copies);
    meet(stager);
}

static void hand_over(Stager *stager, Values to, Values from) {
    copy_arrays(stager, build_bool(stager->kernel.b, true), to, from);
}

// ---- Phases ----

static int scalars_in(const Value *item) { return (int)sizes_constant_product(value_shape(item), INT32_MAX); }

// Writes the results of `map` that have slots, or else those that have none.
static void write_items(Stager *stager, const Op *map, Value *position, Values scalars, bool to_slots) {
    Builder *b = stager->kernel.b;
    LIST_EACH (result, map->results) {
        int each = scalars_in(map->regions[0]->yields.items[result->place]);
        for (int i = 0; i < each && (slot_of(stager, result) >= 0) == to_slots; i++)
            write_element(stager, result, shifted(b, scaled(b, position, each), i), scalars.items[i]);
        scalars = values_from(scalars, each);
    }
}

static void write_elements(Stager *stager, const Op *map, Values positions, const Values *elements) {
    for (int i = 0; i < positions.count; i++) write_items(stager, map, positions.items[i], elements[i], true);
    when(stager->kernel.b, stager->exists);
    for (int i = 0; i < positions.count; i++) write_items(stager, map, positions.items[i], elements[i], false);
    end_when(stager->kernel.b);
}

static Values map_positions(Kernel *k, void *map, Values positions, Values none) {
    write_elements((Stager *)k, map, positions, elements_at(k, map, positions, NO_VALUES));
    return none;
}

static void map_in_one_turn(Stager *stager, const Op *map, Value *count) {
    Kernel *k = &stager->kernel;
    Builder *b = k->b;
    Value *lane = stager->team.lane, *takes_part = both(b, stager->team.is_live, below(b, lane, count));
    build_open_if(b, takes_part);
    Values element = *elements_at(k, map, VALUES(lane), NO_VALUES);
    build_next(b, element);
    element = build_close(b, zeros_like(b, element));
    finish_reading(stager);
    when(b, takes_part);
    write_elements(stager, map, VALUES(lane), &element);
    end_when(b);
}

// Whether the map only gives another shape to arrays that lie in its results' slots already.
static bool changes_nothing(const Stager *stager, const Op *map) {
    LIST_EACH (result, map->results) {
        const Op *read = value_op(map->regions[0]->yields.items[result->place], OP_INDEX);
        if (!read || slot_of(stager, result) < 0 || slot_of(stager, op_operand(read, 0)) != slot_of(stager, result) ||
            !nest_is_identity(stager->kernel.host->old_integers, read, map))
            return false;
    }
    return !op_contains(map, OP_CHECK);
}

// Only global memory is slow enough to be worth several elements at once.
static int elements_at_once(const Stager *stager, const Op *map) {
    Ops reads = nest_reads(stager->kernel.arena, map);
    LIST_EACH (read, reads)
        if (slot_of(stager, op_operand(read, 0)) < 0 && op_size(map) <= LIGHT_ELEMENT)
            return elements_that_fit(map->regions[0]) < AT_ONCE ? 1 : AT_ONCE;
    return 1;
}

static void run_map(Stager *stager, const Op *map) {
    Kernel *k = &stager->kernel;
    Value *count = count_of(k, op_space(map));
    if (changes_nothing(stager, map)) return;
    if (stages_take_one_turn(&stager->stages, map)) {
        map_in_one_turn(stager, map, count);
    } else {
        finish_reading(stager);
        share_out(stager, build_bool(k->b, true), count, elements_at_once(stager, map), map_positions, (void *)map);
    }
    meet(stager);
}

static void run_update(Stager *stager, const Op *op) {
    Kernel *k = &stager->kernel;
    const Team *team = &stager->team;
    int last = op->operands.count - 1;
    hand_over(stager, op->results, op->operands);
    when(k->b, both(k->b, team->is_live, is(k->b, team->lane, 0)));
    write_element(stager, op_result(op), position_of(k, op_result(op), values_slice(op->operands, 1, last - 1)),
                  rewrite_value(&k->r, op_operand(op, last)));
    end_when(k->b);
    meet(stager);
}

// ---- Loops and branches, which pass on `is_live` and then their scalars ----

static Values state_of(Stager *stager, Values old) {
    Kernel *k = &stager->kernel;
    Values state = values_join(k->arena, VALUES(stager->team.is_live), NO_VALUES);
    LIST_EACH (value, old)
        if (!value_is_array(value)) LIST_PUSH(k->arena, state, rewrite_value(&k->r, value));
    return state;
}

static void resume(Stager *stager, Values old, Values state) {
    int next = 1;
    if (stager->team.may_fail) stager->team.is_live = state.items[0];
    LIST_EACH (value, old)
        if (!value_is_array(value)) rewrite_bind(&stager->kernel.r, value, state.items[next++]);
}

static void run_region(Stager *stager, const Region *region);

// Runs a region of `op`, and leaves what it yields in the slots of the results.
static Values run_inside(Stager *stager, const Op *op, const Region *region) {
    Values next = values_from(region->yields, op->opcode == OP_FOR);
    run_region(stager, region);
    hand_over(stager, op->results, next);
    return state_of(stager, next);
}

static void run_for(Stager *stager, const Op *op) {
    Kernel *k = &stager->kernel;
    const Region *body = op->regions[0];
    Values first = values_from(op->operands, 1), state = state_of(stager, first);
    hand_over(stager, op->results, first);
    stager->team.may_fail |= op_contains(op, OP_CHECK);
    rewrite_bind(&k->r, body->parameters.items[0], open_for(k->b, rewrite_value(&k->r, op_operand(op, 0)), &state));
    resume(stager, values_from(body->parameters, 1), state);
    resume(stager, op->results, close_for(k->b, run_inside(stager, op, body)));
}

static void run_if(Stager *stager, const Op *op) {
    Kernel *k = &stager->kernel;
    Value *was_live = stager->team.is_live;
    finish_reading(stager);
    build_open_if(k->b, rewrite_value(&k->r, op_operand(op, 0)));
    build_next(k->b, run_inside(stager, op, op->regions[0]));
    stager->team.is_live = was_live;
    resume(stager, op->results, build_close(k->b, run_inside(stager, op, op->regions[1])));
}

static void run_phase(Stager *stager, const Op *op) {
    if (op->opcode != OP_REDUCE) {
        (op->opcode == OP_MAP   ? run_map
         : op->opcode == OP_FOR ? run_for
         : op->opcode == OP_IF  ? run_if
                                : run_update)(stager, op);
        return;
    }
    rewrite_bind_all(&stager->kernel.r, op->results, team_reduce(&stager->team, op));
    stager->has_read = true; // the totals of its warps
}

static void run_region(Stager *stager, const Region *region) {
    EACH_OP (op, region) {
        stager->kernel.b->position = op->position;
        if (op_is_phase(op))
            run_phase(stager, op);
        else
            team_run_scalar_op(&stager->team, op);
    }
    stager->kernel.b->position = region->owner->position;
}

static void run_row(Stager *stager, Values indices) {
    Kernel *k = &stager->kernel;
    Team *team = &stager->team;
    const Region *body = team->map->regions[0];
    team->items = thread_aim_items(k, team->map, indices, places_of_results(k, team->map));
    rewrite_bind_all(&k->r, body->parameters, indices);
    run_region(stager, body);
    copy_arrays(stager, stager->exists, team->map->results, body->yields);
    when(k->b, both(k->b, both(k->b, team->is_live, stager->exists), is(k->b, team->lane, 0)));
    for (int i = 0; i < body->yields.count; i++) {
        const Value *item = body->yields.items[i];
        if (!value_is_array(item) || (value_op(item, OP_PACK) && !SPARSE_AT(k->places, item->id)))
            thread_write_item(k, team->items[i], item);
    }
    end_when(k->b);
}

// ---- The launch ----

typedef struct {
    int threads, room; // of a block: threads, and elements in each slot
    Value *lanes, *pitch;
} Block;

static Block plan_block(Host *host, const Stages *stages) {
    Builder *b = host->b;
    Extents extents = stages_extents(stages, &host->r);
    int longest = stages_longest_allowed(stages, host->target);
    Block block = {host->target->block_threads, longest + longest / BANKS};
    block.pitch = padded(b, clamped(b, extents.longest, 1, longest));
    LIST_EACH (map, stages->maps)
        if (op_size(map) > HEAVY_ELEMENT) block.threads = host->target->block_threads / 2;
    if (block.threads < stages->fewest_lanes) block.threads = stages->fewest_lanes;

    // Rows too long for a block to hold many get more lanes than their narrowest phase can use.
    int64_t pitch;
    bool is_constant = value_as_integer(block.pitch, &pitch);
    if (is_constant) block.threads = stages->fewest_lanes > SMALLEST_BLOCK ? stages->fewest_lanes : SMALLEST_BLOCK;
    Value *for_room = over_rounded_up(b, number(b, block.threads), over(b, number(b, block.room), block.pitch));
    block.lanes =
        clamped(b, power_of_two_from(b, most(b, extents.narrowest, for_room)), stages->fewest_lanes, block.threads);
    int64_t lanes;
    if (is_constant && value_as_integer(block.lanes, &lanes)) block.room = (int)(block.threads / lanes * pitch);
    return block;
}

static bool fetch_sizes(const Op *op, void *context) {
    const Stager *stager = context;
    Values sizes = op_has(op, TRAIT_PARALLEL) ? op_space(op) : NO_VALUES;
    LIST_EACH (result, op->results) sizes = values_join(stager->kernel.host->arena, sizes, value_shape(result));
    LIST_EACH (size, sizes)
        if (!op_encloses(stager->stages.map, size->region)) host_scalar(stager->kernel.host, size);
    return false;
}

// Passes since `distribute` may have left more arrays alive at once than it chose this form for.
bool schedule_stages(Host *host, const Op *map) {
    Builder *b = host->b;
    Stager stager = {.kernel.host = host};
    const Stages *stages = &stager.stages;
    if (!stages_plan(host->r.from, host->old_integers, &host->uses, map, &stager.stages) ||
        stages_longest_allowed(stages, host->target) < (int)map->attribute - ROWS_STAGED)
        return false;
    op_any(map, fetch_sizes, &stager);
    Block block = plan_block(host, stages);
    Value *count = host_count(host, map), *teams = over(b, number(b, block.threads), block.lanes);
    const char *summary = "rows: a team takes each through its phases, with their arrays in shared memory";
    Launch launch = {"stages", summary, over_rounded_up(b, count, teams), block.threads, .cooperates = true};

    Kernel *k = &stager.kernel;
    *k = *kernel_open(host, map, launch);
    k->r.visit = visit;
    k->r.context = &stager;
    LIST_EACH (slot, stages->slots) LIST_PUSH(k->arena, stager.slots, kernel_shared(k, slot.scalar, block.room));
    Value *own = bits_down(b, k->thread, build_unary(b, OP_CTZ, block.lanes));
    Value *row = plus(b, times(b, k->block, teams), own), *lane = both(b, k->thread, shifted(b, block.lanes, -1));
    stager.team = (Team){k, map, ROWS_STAGED, block.lanes, lane, build_bool(b, true)};
    stager.exists = below(b, row, count);
    stager.start = times(b, own, block.pitch);
    run_row(&stager, indices_at(b, kernel_values(k, op_space(map)), least(b, row, shifted(b, count, -1))));
    kernel_close(k);
    return true;
}
