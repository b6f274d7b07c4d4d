// A GPU's assembly, cut into kernels, and each of those into runs of text that come from one source line.
#pragma once
#include "page/page.h"

typedef struct {
    int file, line; // the place of the file in `Page.sources`. The line is 0 before a kernel's first instruction
    const char *text;
    int length, instructions;
} Run;
typedef LIST(Run) Runs;
typedef LIST(Runs) KernelTexts;

// In the order in which the entries' kernels stand in their outlines.
KernelTexts assembly_read(const Page *page);
