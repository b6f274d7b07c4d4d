#include "devices/sim/grid.h"
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const SimTable table = {access_perform,  meeting_barrier, meeting_fence, meeting_warp_barrier,
                               meeting_shuffle, meeting_ballot,  tensor_perform};

// ---- Blocks ----

static void start_warp(Grid *grid, Block *block, int index) {
    int lanes = grid->machine->lanes, first = index * lanes, left = grid->launch->kernel->threads - first;
    Warp *warp = &block->warps[index];
    warp->threads = &block->threads[first];
    warp->lanes = lanes_first(left < lanes ? left : lanes);
    warp->meeting = (Meeting){0};
    for (int lane = 0; lane < lanes && lane < left; lane++) {
        Thread *thread = &warp->threads[lane];
        SimThread view = {&table, block->shared.data, first + lane, block->index, grid->launch->blocks};
        Clock clock = order_start_thread(&grid->order, block->index, first + lane);
        *thread = (Thread){view, grid, block, warp, .lane = lane, .clock = clock};
    }
    turn_wake(grid, warp);
}

static int64_t all_shared_bytes(const KernelDescriptor *kernel) {
    return kernel->dynamic_shared_bytes ? dynamic_shared_start(kernel) + kernel->dynamic_shared_bytes
                                        : kernel->shared_bytes;
}

static void forget_tensor_state(Block *block) {
    free(block->tensor);
    block->tensor = NULL;
}

// Gives an empty seat to the next block, if there is one.
static void start_block(Grid *grid, Block *block) {
    forget_tensor_state(block);
    if (!grid->unstarted_blocks) return;
    grid->unstarted_blocks--;
    block->index = grid->next_block;
    grid->next_block = (grid->next_block + grid->block_stride) % grid->launch->blocks;
    block->live_threads = grid->launch->kernel->threads;
    block->arrived_threads = 0;
    block->meeting = (Meeting){0};
    block->time = grid->order.tick;
    block->shared.bytes = all_shared_bytes(grid->launch->kernel);
    region_forget(&block->shared);
    shadow_forget(&block->shared_shadow);
    for (int i = 0; i < grid->warp_count; i++) start_warp(grid, block, i);
}

static int64_t common_divisor(int64_t a, int64_t b) { return b ? common_divisor(b, a % b) : a; }

// A stride with no factor in common with the number of blocks reaches each of them once.
static void shuffle_blocks(Grid *grid, int64_t blocks) {
    grid->unstarted_blocks = blocks;
    grid->next_block = (int64_t)turn_random(grid, blocks);
    grid->block_stride = (int64_t)turn_random(grid, blocks);
    while (common_divisor(blocks, grid->block_stride) != 1) grid->block_stride++;
}

// ---- Threads ----

static void switch_to(Grid *grid, Fiber *to) {
    Fiber *from = grid->running;
    grid->running = to;
    if (from != to) fiber_switch(from, to);
}

static _Noreturn void stop(Grid *grid, gpk_error *fault) {
    grid->fault = fault;
    switch_to(grid, &grid->host);
    __builtin_unreachable();
}

static void run_threads(void *argument);

// NULL if memory ran out.
static Fiber *take_fiber(Grid *grid) {
    if (grid->idle_count) return grid->idle[--grid->idle_count];
    Fiber *fiber = fiber_new(run_threads, grid, grid->fiber_count);
    if (fiber) grid->fibers[grid->fiber_count++] = fiber;
    return fiber;
}

// With no thread left, this goes back to the host.
void grid_yield(Grid *grid) {
    gpk_error *interrupted = interrupt_check(grid->launch->interruption);
    if (interrupted) stop(grid, interrupted);
    Thread *next = grid->current = turn_next(grid);
    if (next && !next->fiber && !(next->fiber = take_fiber(grid))) grid_out_of_memory(grid);
    switch_to(grid, next ? next->fiber : &grid->host);
}

static void end_thread(Grid *grid, Thread *thread) {
    meeting_leave(thread);
    tensor_leave(thread);
    turn_suspend(thread);
    if (grid->counts.depth < thread->depth) grid->counts.depth = thread->depth;
    grid->watch.progressed = true;
    grid->idle[grid->idle_count++] = thread->fiber;
    thread->fiber = NULL;
    Block *block = thread->block;
    if (--block->live_threads == 0) start_block(grid, block);
}

// The life of a fiber. It is idle inside `grid_yield`, until it is given a thread that has not started.
static void run_threads(void *argument) {
    Grid *grid = argument;
    for (;;) {
        Thread *thread = grid->current;
        SimKernel *kernel = (SimKernel *)grid->launch->handle;
        kernel(grid->launch->arguments, &thread->view);
        end_thread(grid, thread);
        grid_yield(grid);
    }
}

// ---- Faults ----

void grid_out_of_memory(Grid *grid) { stop(grid, error_no_host_memory()); }

// Kernels know their lines but not their columns.
void grid_fault(Grid *grid, uint64_t point, const char *format, ...) {
    char cause[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    const KernelDescriptor *kernel = grid->launch->kernel;
    const SimThread *view = &grid->current->view;
    uint32_t line = point_line(point) ? point_line(point) : (uint32_t)kernel->line;
    stop(grid, error_with_position(GPK_ERROR_PROGRAM,
                                   "%s:%" PRIu32 ":1: error: %s\nnote: in kernel `%s`, block %" PRId64
                                   ", thread %" PRId64 ", with GPK_SIM_SEED=%" PRIu64,
                                   kernel->file, line, cause, kernel->name, view->block, view->thread, grid->seed));
}

// Drops the threads that a fault left in the middle of their work, and what they had logged.
static void abandon_threads(Grid *grid) {
    while (grid->fiber_count) fiber_free(grid->fibers[--grid->fiber_count]);
    grid->idle_count = grid->runnable_count = 0;
    for (Block *block = grid->blocks; block < grid->blocks + RESIDENT_BLOCKS; block++) {
        block->live_threads = 0;
        forget_tensor_state(block);
        for (int i = 0; i < MAX_WARPS; i++) tally_free_log(&block->warps[i].log);
    }
}

// ---- Launches ----

static gpk_error *check_limit(const KernelDescriptor *kernel, const char *what, int64_t count, int64_t least,
                              int64_t most) {
    if (count >= least && count <= most) return NULL;
    return error_with_position(GPK_ERROR_PROGRAM,
                               "%s:%d:1: error: launch past the limits: kernel `%s` asks for %" PRId64
                               " %s, and the device allows %" PRId64 " to %" PRId64,
                               kernel->file, kernel->line, kernel->name, count, what, least, most);
}

static gpk_error *check_limits(const Machine *machine, const Launch *launch) {
    const KernelDescriptor *kernel = launch->kernel;
    TRY(check_limit(kernel, "threads in a block", kernel->threads, 1, machine->max_threads));
    TRY(check_limit(kernel, "bytes of shared memory", kernel->shared_bytes, 0, machine->max_shared_bytes));
    TRY(check_limit(kernel, "bytes of shared memory, with the dynamic ones", all_shared_bytes(kernel), 0,
                    machine->max_dynamic_shared_bytes));
    TRY(check_limit(kernel, "blocks", launch->blocks, 1, machine->max_blocks));
    return check_limit(kernel, "threads", launch->blocks * kernel->threads, 1, machine->max_launch_threads);
}

static void begin_launch(Grid *grid, const Launch *launch) {
    int lanes = grid->machine->lanes;
    grid->launch = launch;
    grid->warp_count = (launch->kernel->threads + lanes - 1) / lanes;
    grid->counts = (gpk_counts){0};
    grid->fault = NULL;
    grid->turn = (Turn){0};
    grid->watch = (Watch){.progressed = true};
    memset(grid->region_hints, 0, sizeof grid->region_hints);
    order_begin(&grid->order, lanes, launch->blocks);
    shuffle_blocks(grid, launch->blocks);
    for (int seat = 0; seat < RESIDENT_BLOCKS; seat++) start_block(grid, &grid->blocks[seat]);
}

// Everything in one launch happens before everything in the next, so no history outlasts it.
static void forget_history(Grid *grid) {
    shadow_forget(&grid->global_shadow);
    for (int seat = 0; seat < RESIDENT_BLOCKS; seat++) shadow_forget(&grid->blocks[seat].shared_shadow);
}

gpk_error *grid_run(Grid *grid, const Launch *launch) {
    TRY(check_limits(grid->machine, launch));
    Fiber *first = take_fiber(grid);
    if (!first) return error_no_host_memory();
    begin_launch(grid, launch);
    grid->current = turn_next(grid);
    grid->current->fiber = first;
    switch_to(grid, first);
    forget_history(grid);
    if (grid->fault) abandon_threads(grid);
    if (launch->counts) *launch->counts = grid->counts;
    return grid->fault;
}

Grid *grid_new(const Machine *machine, const Heap *heap, uint64_t seed) {
    Grid *grid = calloc(1, sizeof *grid);
    if (!grid) return NULL;
    grid->machine = machine;
    grid->heap = heap;
    grid->seed = grid->random = seed;
    grid->running = &grid->host;
    for (int seat = 0; seat < RESIDENT_BLOCKS; seat++) {
        grid->blocks[seat].seat = seat;
        if (region_open(&grid->blocks[seat].shared, machine->max_dynamic_shared_bytes)) continue;
        grid_free(grid);
        return NULL;
    }
    return grid;
}

void grid_free(Grid *grid) {
    abandon_threads(grid);
    for (int seat = 0; seat < RESIDENT_BLOCKS; seat++) region_close(&grid->blocks[seat].shared);
    order_free(&grid->order);
    tally_free(&grid->tally);
    free(grid);
}
