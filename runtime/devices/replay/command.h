// Work that stays on the device, as plain data that can be kept and compared.
#pragma once
#include "core/abi.h"
#include <stdbool.h>
#include <string.h>

typedef enum { COMMAND_LAUNCH, COMMAND_CLEAR, COMMAND_COPY } CommandKind;

typedef struct {
    CommandKind kind;
    void *kernel; // the driver's handle
    int64_t blocks;
    int threads;
    int argument_count;
    const Slot *arguments;
    int shared_bytes; // dynamic ones
} Command;

// The arguments of a clear or a copy.
enum { MOVE_TO, MOVE_FROM, MOVE_BYTES, MOVE_ARGUMENTS };

enum { MOST_KEPT_ARGUMENTS = 60 };

// It points into itself, so only `command_keep` may copy it.
typedef struct {
    Command command;
    Slot arguments[MOST_KEPT_ARGUMENTS];
} KeptCommand;

static inline void command_keep(KeptCommand *kept, const Command *command) {
    kept->command = *command;
    kept->command.arguments = memcpy(kept->arguments, command->arguments, command->argument_count * sizeof(Slot));
}

// The kernel fixes the numbers of threads, of arguments and of shared bytes.
static inline bool command_equals(const Command *a, const Command *b) {
    return a->kind == b->kind && a->kernel == b->kernel && a->blocks == b->blocks &&
           memcmp(a->arguments, b->arguments, a->argument_count * sizeof(Slot)) == 0;
}
