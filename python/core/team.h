// A call on several devices, or in less memory than it would take whole. Its arrays are all in host memory.
#pragma once
#include "run.h"

// Whether a device's name, or GPK_DEVICE for None, lists several.
bool team_is_named(PyObject *name);

typedef struct {
    PyObject *owner; // whose `_planned_for` compiles it
    const gpk_entry *entry;
    PyObject *devices; // or None
    uint64_t memory_bytes;
    Argument *arguments;
    Unlocked *unlocked;
} TeamCall;

// Fills an empty view for each result.
bool team_call(const TeamCall *call, View *results);
