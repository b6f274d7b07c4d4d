// From arrays to kernels: the passes that a target shapes.
#pragma once
#include "passes/context.h"
#include "schedule/target.h"

// Turns the parallelism inside a `map` into ops of their own, where the sizes may call for it.
Function *pass_distribute(const Function *function, const PassOptions *options, const Target *target);

// Turns the assignments in a stencil loop into `map`s, where the loop then runs in passes.
Function *pass_overlay(const Function *function, const PassOptions *options, const Target *target);

// Does integer arithmetic in the shortest type that it fits, for a CPU.
Function *pass_shorten(const Function *function, const PassOptions *options, const Target *target);

// Makes a host program with kernels of a function that has been through `own`.
Function *pass_schedule(const Function *function, const PassOptions *options, const Target *target);

// These finish a scheduled function.
Function *pass_expand_math(const Function *function, const PassOptions *options, const Target *target);
Function *pass_widen(const Function *function, const PassOptions *options, const Target *target);
Function *pass_cheapen(const Function *function, const PassOptions *options);
