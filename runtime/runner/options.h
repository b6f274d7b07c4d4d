// The command line after the command's name.
#pragma once
#include "runner/report.h"

typedef struct {
    const char **items;
    int count;
} Words;

// A command takes an option if it has the option's group.
typedef enum {
    TAKES_SOURCE = 1 << 0, // options that are passed on to gpkc
    TAKES_DEVICE = 1 << 1,
    TAKES_ARGUMENTS = 1 << 2,
    TAKES_OUTPUTS = 1 << 3,
    TAKES_RUNS = 1 << 4,
    TAKES_JSON = 1 << 5,
    TAKES_TARGET = 1 << 6,
    TAKES_ENTRY = 1 << 7,
    TAKES_FRAMES = 1 << 8,
    TAKES_TEAM = 1 << 9, // a cap on memory, several devices, and ranks
    TAKES_CHECK = 1 << 12,
    TAKES_MARKDOWN = 1 << 13,
} OptionGroup;

typedef struct {
    Words operands; // files and arguments
    Words compiler; // for gpkc, with each option and each value as a word
    Words outputs;
    const char *entry;  // or NULL
    const char *device; // from --device or GPK_DEVICE, or NULL
    const char *target;
    uint64_t seed;
    uint64_t memory_bytes, runs, sample_rate, frames, frames_per_second; // or 0
    char decimal_mark;                                                   // or 0
    bool check, markdown, no_split;
    bool json, help;
} Options;

// `words[0]` is the command. The caller frees the options, after a failure too.
Status options_parse(int count, char **words, unsigned groups, Options *options);
void options_free(Options *options);
void options_print_help(unsigned groups);
