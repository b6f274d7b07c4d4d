// Bad addresses, uninitialised bytes and launches past the limits, each beside its nearest good case.
#include "harness.h"

// Thread 2 of block 1 makes one access on line 7, of (address, bytes, kind).
KERNEL(touch) {
    if (self->block == 1 && self->thread == 2) announce(self, WORDS(1), arguments[2], arguments[3], UINT64_C(7) << 32);
}

KERNEL(touch_shared) { TOUCH(arguments[3], (char *)self->shared + (int64_t)arguments[1], arguments[2]); }

// Whichever block comes after the first in a seat must not see what that one stored.
KERNEL(inherit_shared) {
    if (ATOMIC_ADD(WORDS(1), 1) < 15) STORE(SHARED, 1);
    LOAD(SHARED);
}

KERNEL(read_after_failure) {
    ((KernelStatus *)host_pointer(arguments[0]))->failed = 1;
    TOUCH(ACCESS_LOAD, WORDS(1), 4);
}

KERNEL(nothing) { (void)self; }

static void global(const char *name, Slot address, Slot bytes, AccessKind kind) {
    launch(name, touch, (Shape){2, 4, 0, {address, bytes, kind}});
}

static void shared(const char *name, int64_t offset, Slot bytes, AccessKind kind) {
    launch(name, touch_shared, (Shape){1, 1, 40, {offset, bytes, kind}});
}

static void check_bounds(void) {
    Slot buffer = zeroed(41), freed = zeroed(40);
    global("last_byte", buffer + 40, 1, ACCESS_LOAD);
    global("past_end", buffer + 41, 1, ACCESS_LOAD);
    global("across_end", buffer + 32, 16, ACCESS_STORE);
    global("before_start", buffer - 4, 4, ACCESS_ATOMIC_UPDATE);
    global("empty", allocate(0), 1, ACCESS_STORE);
    global("null", 0, 4, ACCESS_LOAD);
    global("misaligned", buffer + 8, 16, ACCESS_LOAD);
    global("odd_width", buffer, 12, ACCESS_LOAD);
    global("before_free", freed, 4, ACCESS_LOAD);
    sim_device.free(device, freed);
    zeroed(40);
    global("after_free", freed, 4, ACCESS_LOAD);
    shared("shared_last", 36, 4, ACCESS_STORE);
    shared("shared_past_end", 40, 4, ACCESS_STORE);
    shared("shared_before_start", -4, 4, ACCESS_STORE);
    report("host_past_end", sim_device.clear(device, buffer + 1, 41));
    report("host_after_free", sim_device.upload(device, freed, "abc", 4));
    report("too_large", sim_device.allocate(device, UINT64_MAX, &buffer));
}

static void check_initialisation(void) {
    Slot buffer = allocate(64), copy = zeroed(64);
    char bytes[64];
    global("unwritten", buffer, 4, ACCESS_LOAD);
    global("unwritten_atomic", buffer, 4, ACCESS_ATOMIC_UPDATE);
    LAUNCH(read_after_failure, 1, 1, 0, {buffer});
    global("write", buffer, 4, ACCESS_STORE);
    global("written", buffer, 4, ACCESS_LOAD);
    global("half_written", buffer, 8, ACCESS_LOAD);
    require(sim_device.clear(device, buffer + 4, 33));
    require(sim_device.copy(device, copy + 3, buffer, 48));
    report("copied_written", sim_device.download(device, bytes, copy, 40));
    report("copied_unwritten", sim_device.download(device, bytes, copy, 64));
    report("beyond_copy", sim_device.download(device, bytes, copy + 51, 13));
    shared("shared_unwritten", 0, 4, ACCESS_LOAD);
    LAUNCH(inherit_shared, 16, 1, 4, {zeroed(4)});
}

static void check_limits(void) {
    launch("largest", nothing, (Shape){1, 1024, 48 << 10});
    launch("threads", nothing, (Shape){1, 1025});
    launch("no_threads", nothing, (Shape){1, 0});
    launch("shared", nothing, (Shape){1, 1, (48 << 10) + 1});
    launch("blocks", nothing, (Shape){INT64_C(1) << 31, 1});
    launch("most_blocks", touch_shared, (Shape){INT32_MAX, 1, 0, {0, 4, ACCESS_STORE}});
}

void run_cases(void) {
    check_bounds();
    check_initialisation();
    check_limits();
}
