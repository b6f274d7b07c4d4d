// Lets a stand-in give real results. It holds the card's memory in gpk's simulator, and runs there the kernel that
// gpkc made for the simulator in place of the card's. So the card's host program, and all that the runtime asks of the
// driver, are put to the test, but not the card's machine code. Any fault aborts.
#pragma once
#include "core/abi.h"
#include <stddef.h>

typedef struct Engine Engine;
typedef enum { TO_DEVICE, TO_HOST, ON_DEVICE, FILL } Direction;

// Colons separate the paths.
Engine *engine_open(const char *module_paths, const char *device_name);
// Takes NULL too.
void engine_close(Engine *engine);
void *engine_allocate(Engine *engine, size_t bytes);
void engine_free(Engine *engine, void *memory);
void engine_transfer(Engine *engine, Direction direction, void *to, const void *from, size_t bytes);
void engine_launch(Engine *engine, const char *name, int64_t blocks, unsigned threads, const Slot *arguments,
                   size_t argument_count);
