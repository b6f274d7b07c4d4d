// An mbarrier goes through phases. One ends when it has had its arrivals and the bytes that they announced, and then
// whoever sees that comes after all who took part.
#include "devices/sim/grid.h"
#include <inttypes.h>

enum { SIGNAL_BYTES = 8 };

static Signal *find(TensorBlock *block, uint64_t address) {
    for (int i = 0; i < block->signal_count; i++)
        if (block->signals[i].address == address) return &block->signals[i];
    return NULL;
}

// Each use reads what `signal_init` stored, and so must come after it.
static Signal *use(const Step *step, uint64_t address) {
    access_check(step->thread, step_shared(step, address), SIGNAL_BYTES, ACCESS_LOAD, step->point);
    Signal *signal = find(step->block, address);
    if (!signal) STEP_FAULT(step, "uninitialised memory: offset %" PRIu64 " of shared memory is no mbarrier", address);
    return signal;
}

void signal_init(const Step *step) {
    uint32_t address = (uint32_t)step->values[0], arrivals = (uint32_t)step->values[1];
    access_check(step->thread, step_shared(step, address), SIGNAL_BYTES, ACCESS_STORE, step->point);
    Signal *signal = find(step->block, address);
    if (!signal && step->block->signal_count == MOST_SIGNALS)
        STEP_FAULT(step, "the simulator can follow %d mbarriers in a block, and no more", MOST_SIGNALS);
    if (!signal) signal = &step->block->signals[step->block->signal_count++];
    *signal = (Signal){address, arrivals, .missing_arrivals = arrivals};
    *(uint64_t *)step_shared(step, address) = 0;
}

void signal_tell(const Step *step, uint64_t address, int arrivals, int64_t bytes) {
    Thread *thread = step->thread;
    Signal *signal = use(step, address);
    if (arrivals > signal->missing_arrivals)
        STEP_FAULT(step, "too many arrivals: the mbarrier takes %" PRIu32 " in each phase", signal->arrivals);
    Clock before = thread->clock;
    meeting_fence(&thread->view, step->point);
    signal->gathered = order_join(&thread->grid->order, signal->gathered, thread->clock.released);
    before.horizon = thread->clock.horizon; // to atomics, this is no fence
    thread->clock = before;

    thread->grid->watch.progressed = true;
    signal->missing_arrivals -= arrivals;
    signal->missing_bytes += bytes;
    if (signal->missing_arrivals || signal->missing_bytes) return;
    *signal =
        (Signal){signal->address, signal->arrivals, signal->phase + 1, signal->arrivals, .completed = signal->gathered};
}

// The phase before the first counts as over.
void signal_test(const Step *step) {
    Thread *thread = step->thread;
    uint64_t address = step->values[0], parity = step->values[1];
    const Signal *signal = find(step->block, address);
    if (parity > 1) STEP_FAULT(step, "a parity is 0 or 1, and not %" PRIu64, parity);
    step->values[0] = !signal || signal->phase % 2 != parity;
    if (step->values[0]) {
        Event completed = use(step, address)->completed;
        thread->clock.acquired = order_join(&thread->grid->order, thread->clock.acquired, completed);
        thread->grid->watch.progressed = true;
        return;
    }
    if (deadlock_is_reached(thread, step_shared(step, address)))
        STEP_FAULT(step, "deadlock: the phase of the mbarrier at offset %" PRIu64 " of shared memory never ends",
                   address);
    grid_yield(thread->grid);
}
