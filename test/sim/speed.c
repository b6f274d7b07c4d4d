// The benchmark behind the figures in docs/simulator.md. It is not a test. Accesses to global and shared memory
// are counted on their way to the simulator.
#include "kernels.h"
#include <sys/resource.h>
#include <time.h>

// (x, y), in runs of arguments[3] bytes.
KERNEL(saxpy) {
    for (int64_t i = 0; i < 4; i++) {
        int64_t at = ((self->block * 4 + i) * BLOCK + self->thread) * (int64_t)arguments[3];
        TOUCH(ACCESS_LOAD, (char *)WORDS(1) + at, arguments[3]);
        TOUCH(ACCESS_LOAD, (char *)WORDS(2) + at, arguments[3]);
        TOUCH(ACCESS_STORE, (char *)WORDS(2) + at, arguments[3]);
    }
}

// The accesses of a contraction, through a tile in shared memory.
KERNEL(tiles) {
    for (int64_t step = 0; step < 32; step++) {
        STORE(SHARED + self->thread, LOAD(WORDS(1) + step * BLOCK + self->thread));
        BARRIER();
        for (int64_t k = 0; k < 32; k++) LOAD(SHARED + (self->thread + k) % BLOCK);
        BARRIER();
    }
}

KERNEL(one_thread) {
    for (Slot i = 0; i < arguments[2]; i++) LOAD(WORDS(1) + i);
}

static SimKernel *counted_kernel;
static SimTable counting_table, simulator_table;
static uint64_t accesses;

static void count_access(SimThread *self, void *address, uint32_t bytes, uint32_t kind, uint64_t point) {
    accesses++;
    simulator_table.access(self, address, bytes, kind, point);
}

KERNEL(counted) {
    counting_table = simulator_table = *self->table;
    counting_table.access = count_access;
    self->table = &counting_table;
    counted_kernel(arguments, self);
}

static double processor_seconds(void) { return (double)clock() / CLOCKS_PER_SEC; }

static void measure(const char *name, SimKernel *kernel, int launches, Shape shape) {
    counted_kernel = kernel;
    accesses = 0;
    double start = processor_seconds();
    for (int i = 0; i < launches; i++) require(launch_quietly(name, counted, shape, NULL));
    double seconds = processor_seconds() - start;
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%-24s %6.1f million accesses a second %10.1f us a launch %5ld MiB at most so far\n", name,
           (double)accesses / seconds / 1e6, seconds / launches * 1e6, usage.ru_maxrss / 1024);
}

void run_cases(void) {
    enum { N = 25 << 20, TILES = 4096 };
    Slot x = counting(N), y = zeroed(4 * N);
    measure("tiny launch", saxpy, 10000, (Shape){1, 32, 0, {x, y, 4}});
    measure("shared-memory tiles", tiles, 1, (Shape){128, BLOCK, 4 * BLOCK, {x}});
    measure("look-back", look_back, 1, (Shape){TILES, BLOCK, 20, {x, y, zeroed(8 * TILES), zeroed(4)}});
    measure("compare and swap", compare_and_swap, 1, (Shape){2048, BLOCK, 0, {zeroed(4), 8}});
    measure("one lock", locks, 1, (Shape){512, BLOCK, 0, {zeroed(12), 1, 8}});
    measure("1000 locks", locks, 1, (Shape){512, BLOCK, 0, {zeroed(12000), 1000, 8}});
    measure("histogram", histogram, 1, (Shape){528, BLOCK, 1024, {x, N / 4, zeroed(1024)}});
    measure("sum", last_block, 1, (Shape){528, BLOCK, 20, {x, N / 4, allocate(4 * 528), zeroed(8)}});
    measure("one thread", one_thread, 1, (Shape){1, 1, 0, {x, N / 4}});
    measure("saxpy, 16 bytes", saxpy, 1, (Shape){N / 16 / BLOCK, BLOCK, 0, {x, y, 16}});
    measure("saxpy, 4 bytes", saxpy, 1, (Shape){N / 4 / BLOCK, BLOCK, 0, {x, y, 4}});
}
