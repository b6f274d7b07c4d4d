#include "devices/sim/grid.h"
#include <stdlib.h>
#include <string.h>

char *step_shared(const Step *step, uint64_t address) { return step->thread->block->shared.data + (uint32_t)address; }

// ---- Unfinished work ----

void unfinished_add(const Step *step, Unfinished *work, uint32_t address, AccessKind kind) {
    if (work->count == MOST_UNFINISHED)
        STEP_FAULT(step, "the simulator can follow %d unfinished accesses of a thread, and no more", MOST_UNFINISHED);
    access_check(step->thread, step_shared(step, address), CHUNK_BYTES, kind, step->point);
    work->chunks[work->count].address = address;
    work->chunks[work->count++].group = work->committed;
}

void unfinished_wait(const Step *step, Unfinished *work, AccessKind kind) {
    int done = 0;
    for (; done < work->count && work->committed - work->chunks[done].group > step->attribute; done++)
        access_check(step->thread, step_shared(step, work->chunks[done].address), CHUNK_BYTES, kind, step->point);
    work->count -= done;
    memmove(work->chunks, work->chunks + done, work->count * sizeof *work->chunks);
}

// ---- Instructions ----

static Step begin_step(Thread *thread, uint32_t attribute, Slot *values, uint64_t point) {
    Block *block = thread->block;
    size_t threads = thread->grid->launch->kernel->threads;
    if (!block->tensor) block->tensor = calloc(1, sizeof(TensorBlock) + threads * sizeof(TensorThread));
    if (!block->tensor) grid_out_of_memory(thread->grid);
    return (Step){thread, block->tensor, &block->tensor->threads[thread->view.thread], attribute, values, point};
}

void tensor_perform(SimThread *view, uint32_t instruction, uint32_t attribute, Slot *values, uint64_t point) {
    Thread *thread = (Thread *)view;
    const Step step = begin_step(thread, attribute, values, point);
    switch ((TensorInstruction)instruction) {
    case TENSOR_DYNAMIC_SHARED: values[0] = dynamic_shared_start(thread->grid->launch->kernel); break;
    case TENSOR_COPY_ASYNC: copy_async(&step); break;
    case TENSOR_COPY_COMMIT: step.own->copies.committed++; break;
    case TENSOR_COPY_WAIT: unfinished_wait(&step, &step.own->copies, ACCESS_STORE); break;
    case TENSOR_LOAD_MATRICES: product_load_matrices(&step); break;
    case TENSOR_WARP_MULTIPLY: product_of_warp(&step); break;
    case TENSOR_GROUP_FENCE: step.own->is_fenced = true; break;
    case TENSOR_GROUP_MULTIPLY: product_of_group(&step); break;
    case TENSOR_GROUP_COMMIT: step.own->products.committed++; break;
    case TENSOR_GROUP_WAIT: product_wait(&step); break;
    case TENSOR_SIGNAL_INIT: signal_init(&step); break;
    case TENSOR_SIGNAL_ARRIVE: signal_tell(&step, values[0], 1, 0); break;
    case TENSOR_SIGNAL_EXPECT: signal_tell(&step, values[0], 1, (int64_t)values[1]); break;
    case TENSOR_SIGNAL_TEST: signal_test(&step); break;
    case TENSOR_ENGINE_FENCE: break; // the copy engine sees shared memory as threads do
    case TENSOR_MAP_FENCE: copy_fence_map(&step); break;
    case TENSOR_COPY_BOX: copy_box(&step); break;
    case TENSOR_WAVE_MULTIPLY: product_of_wave(&step); break;
    }
}

void tensor_leave(Thread *thread) {
    const TensorBlock *block = thread->block->tensor;
    if (block && block->threads[thread->view.thread].products.count)
        grid_fault(thread->grid, 0, "missing wait: this thread exits while its products are under way");
}
