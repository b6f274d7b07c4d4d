// Text as HTML. Whatever it holds, it stays text.
#pragma once
#include "support/source.h"
#include <stdio.h>

void html_print_bytes(Arena *arena, FILE *stream, const char *text, int length);
void html_print_text(Arena *arena, FILE *stream, const char *text);
// The same, with what stands between backquotes as code.
void html_print_prose(Arena *arena, FILE *stream, const char *text);

// Each line of a source that parses, with a `span` around each keyword, literal and comment.
const char **html_colour_lines(Arena *arena, const Source *source);
