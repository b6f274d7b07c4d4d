// Loads a target's shared object from memory, without touching a disk.
#pragma once
#include "core/descriptor.h"
#include "core/error.h"

typedef struct {
    void *handle; // for dlsym; NULL while nothing is loaded
    int file;
} HostProgram;

// Refuses a program that this processor cannot run, before any of it runs. Messages call the module `name`.
gpk_error *host_program_load(const TargetDescriptor *target, const char *name, HostProgram *program);
void host_program_unload(HostProgram *program);

// Whether this processor has all that code for the kind `needed`, such as "x86-64-v3", may use.
bool host_processor_runs(const char *needed);
