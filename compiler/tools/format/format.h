// The standard layout of a source file, for `gpk fmt`.
//
// Only the space between tokens changes, and the comma at the end of a list. Working on tokens, not on the syntax tree,
// is what keeps each comment and each pair of parentheses where it was.
//
//   pieces.c   gives each token its role, its spacing and its comments
//   breaks.c   says where lines end: where they must, and where the author chose to and may
//   wrap.c     ends more lines, until none is too long
//   lines.c    indents, measures and prints them
//
// The result is a fixed point of the middle two, so formatting it again changes nothing.
#pragma once
#include "support/diagnostic.h"

// NULL after reporting syntax errors. A file with a line `// gpk fmt: skip` is returned as it is, errors and all.
const Source *format_source(Arena *arena, Diagnostics *diagnostics, const Source *source);

// An error at the first place where a source differs from its formatted text.
void format_report_difference(Diagnostics *diagnostics, const Source *source, const Source *formatted);
