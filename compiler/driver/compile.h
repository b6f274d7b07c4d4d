// One run of the compiler, from the input file to the outputs.
#pragma once
#include "driver/options.h"

Status compile(Arena *arena, const Options *options);
