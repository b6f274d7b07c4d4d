// Where scalars live. Fetching one from the device makes the host wait, so that is put off until a size, a branch or
// a check needs it, and most are never fetched at all.
#include "schedule/kit/kernel.h"

#include "passes/passes.h"

#include <limits.h>

static bool any_on_device(const Host *host, Values values) {
    LIST_EACH (value, values)
        if (host->is_on_device[value->id]) return true;
    return false;
}

bool placement_wants_a_thread(const Host *host, const Op *op) {
    if (op->opcode == OP_INDEX || op->opcode == OP_UPDATE || op->opcode == OP_PACK) return true;
    if (op->region_count == 0 || !op_is_sequential(op)) return false;
    Values inputs = op_inputs(host->arena, op);
    LIST_EACH (input, inputs)
        if (value_is_array(input)) return true;
    return any_on_device(host, inputs);
}

static bool mark_sizes(const Op *op, void *context) {
    Host *host = context;
    Values defined = op->region_count ? values_join(host->arena, op->results, op->regions[0]->parameters) : op->results;
    LIST_EACH (value, defined)
        LIST_EACH (size, value_shape(value)) host->is_size[size->id] = true;
    return false;
}

static bool decide_region(Host *host, const Region *region);

// What a branch or a loop passes on is on the device if any of its sources is. Gives whether anything changed.
static bool decide_passed_on(Host *host, const Op *op) {
    bool changed = false;
    for (int i = 0; i < op->region_count; i++) changed |= decide_region(host, op->regions[i]);
    LIST_EACH (result, op->results) {
        int from_end = op->results.count - result->place;
        bool is_on_device =
            op->opcode != OP_IF && host->is_on_device[op_operand(op, op->operands.count - from_end)->id];
        for (int i = 0; i < op->region_count; i++) {
            Values yields = op->regions[i]->yields;
            is_on_device |= host->is_on_device[yields.items[yields.count - from_end]->id];
        }
        if (!is_on_device || host->is_on_device[result->id] || host->is_size[result->id]) continue;
        Values parameters = op->regions[0]->parameters;
        if (op->opcode != OP_IF) host->is_on_device[parameters.items[parameters.count - from_end]->id] = true;
        changed = host->is_on_device[result->id] = true;
    }
    return changed;
}

static bool decide_region(Host *host, const Region *region) {
    bool changed = false;
    EACH_OP (op, region) {
        bool runs_on_device = op_has(op, TRAIT_PARALLEL) || placement_wants_a_thread(host, op);
        if (op->region_count && !runs_on_device) {
            changed |= decide_passed_on(host, op);
        } else if (runs_on_device || any_on_device(host, op->operands)) {
            LIST_EACH (result, op->results) host->is_on_device[result->id] = !value_is_array(result);
        }
    }
    return changed;
}

void placement_decide(Host *host) {
    region_any(host->r.from->body, mark_sizes, host);
    while (decide_region(host, host->r.from->body)) continue;
}

void host_adopt_cell(Host *host, const Value *old, Value *buffer) {
    host->cells[old->id] = buffer;
    LIST_PUSH(host->arena, host->region_cells, buffer);
}

// The place in program order of an op of `region` that is or holds the use. A yield comes last.
static int order_in(const Host *host, Use use, const Region *region) {
    const Op *user = use_within(use, region);
    return user ? host->uses.order[user->id] : INT_MAX;
}

// How long the array must last for the readers of one of its elements, which include those of pure ops on it. Only
// a parallel op is over before any of its own arrays is released.
static int needed_until(const Host *host, const Op *read) {
    enum { MOST_FOLLOWED = 64 };
    Values derived = values_join(host->arena, read->results, NO_VALUES);
    int until = 0;
    for (int i = 0; i < derived.count; i++) {
        if (host->is_size[derived.items[i]->id] || i == MOST_FOLLOWED) return INT_MAX;
        LIST_EACH (use, uses_of(&host->uses, derived.items[i])) {
            const Op *user = use_within(use, read->parent);
            if (!user) return INT_MAX;
            int order = host->uses.order[user->id] + !op_has(user, TRAIT_PARALLEL);
            if (order > until) until = order;
            if (op_has(user, TRAIT_PURE) && values_find(derived, op_result(user)) < 0)
                LIST_PUSH(host->arena, derived, op_result(user));
        }
    }
    return until;
}

static bool outlasts_readers(const Host *host, const Op *read, bool is_borrowed) {
    int until = needed_until(host, read), last_use = 0;
    LIST_EACH (use, uses_of(&host->uses, op_operand(read, 0))) {
        if (!region_encloses(read->parent, use.region)) continue;
        last_use = order_in(host, use, read->parent);
        if (use_consumes(use) && use_within(use, read->parent) && last_use <= until) return false;
    }
    return is_borrowed || last_use >= until;
}

bool host_leave_in_array(Host *host, const Op *read, bool is_borrowed) {
    const Value *array = op_operand(read, 0), *element = op_result(read);
    Values indices = values_from(read->operands, 1), shape = value_shape(array);
    if (any_on_device(host, indices)) return false;
    if (!host->is_size[element->id] && !outlasts_readers(host, read, is_borrowed)) return false;
    Value *offset = host_scalar(host, indices.items[0]);
    for (int axis = 1; axis < indices.count; axis++)
        offset = plus(host->b, times(host->b, offset, host_scalar(host, shape.items[axis])),
                      host_scalar(host, indices.items[axis]));
    host->cells[element->id] = rewrite_value(&host->r, array);
    host->offsets[element->id] = offset;
    if (host->is_size[element->id]) host_scalar(host, element); // which then needs the array no longer
    return true;
}

Value *host_load_cell(Host *host, const Value *old) {
    Builder *b = host->b;
    if (host->offsets[old->id]) return load(b, host->cells[old->id], host->offsets[old->id]); // a stretch may write it
    return load_as(b, region_kernel(b->region) ? ORDER_CONSTANT : ORDER_PLAIN, host->cells[old->id], number(b, 0));
}

// A new cell, filled by a kernel.
static Value *compute_on_device(Host *host, const Value *old) {
    Value *cell = host_allocate(host, value_scalar(old), NO_VALUES);
    Kernel *k = kernel_open(host, NULL, (Launch){"scalar", "one thread computes a scalar", number(host->b, 1), 1});
    store(k->b, cell, number(k->b, 0), kernel_scalar(k, old));
    kernel_close(k);
    return cell;
}

static Value *fetch(Host *host, const Value *old) {
    Builder *b = host->b;
    if (host->cells[old->id]) return host_load_cell(host, old);
    if (op_has(old->op, TRAIT_MATH)) { // the host's own function could give other bits than the kernels get
        Value *cell = compute_on_device(host, old), *value = load(b, cell, number(b, 0));
        host_release(host, VALUES(cell));
        return value;
    }
    rewrite_copy_with(&host->r, old->op, host_scalars(host, old->op->operands));
    return rewrite_value(&host->r, old);
}

Value *host_scalar(Host *host, const Value *old) {
    if (value_is_constant(old) || !host->is_on_device[old->id]) return rewrite_value(&host->r, old);
    Value *fetched = SPARSE_AT(host->r.images, old->id);
    if (!fetched || !region_encloses(fetched->region, host->b->region)) rewrite_bind(&host->r, old, fetch(host, old));
    return SPARSE_AT(host->r.images, old->id);
}

Values host_scalars(Host *host, Values old) {
    Values values = {0};
    LIST_EACH (value, old) LIST_PUSH(host->arena, values, host_scalar(host, value));
    return values;
}

Value *host_take_cell(Host *host, const Value *old) {
    Value *cell = host->cells[old->id];
    if (cell && !host->offsets[old->id]) {
        host_retain(host, cell);
        return cell;
    }
    if (host->is_on_device[old->id]) return compute_on_device(host, old);
    cell = host_allocate(host, value_scalar(old), NO_VALUES);
    store(host->b, cell, number(host->b, 0), host_scalar(host, old));
    return cell;
}
