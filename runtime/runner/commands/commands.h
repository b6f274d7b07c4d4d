// One file for each command. The table in main.c has checked the options and the number of operands.
#pragma once
#include "runner/options.h"

Status command_run(const Options *options);
Status command_check(const Options *options);
Status command_compile(const Options *options);
Status command_test(const Options *options);
Status command_bench(const Options *options);
Status command_profile(const Options *options);
Status command_animate(const Options *options);
Status command_info(const Options *options);
Status command_devices(const Options *options);
Status command_fmt(const Options *options);
Status command_doc(const Options *options);
