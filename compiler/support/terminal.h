// Colour for messages. Compile-time and run-time errors are composed as plain text of one form, and painted here.
#pragma once
#include <stdio.h>

// In colour if the stream is a terminal, unless NO_COLOR is set or TERM is `dumb`.
void terminal_write_message(FILE *stream, const char *message);
