#include "support/terminal.h"

#include "support/arena.h"
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BOLD "\033[1m"
#define PLAIN "\033[0m"

static const struct {
    const char *label, *colour;
} kinds[] = {{"error:", "\033[1;31m"}, {"warning:", "\033[1;33m"}, {"note:", "\033[1;36m"}, {"help:", "\033[1;32m"}};

static bool takes_colour(FILE *stream) {
    const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return !(refusal && *refusal) && !(terminal && strcmp(terminal, "dumb") == 0) && isatty(fileno(stream));
}

static bool is_underline(const char *line) {
    line += strspn(line, " \t");
    return *line == '^' && strchr("\n", line[1 + strspn(line + 1, "~")]);
}

// The first label that starts the line or follows a place, or NULL.
static const char *find_label(const char *line, int length, int *kind) {
    for (const char *at = line; at < line + length; at++) {
        if (at != line && (at < line + 2 || strncmp(at - 2, ": ", 2) != 0)) continue;
        for (*kind = 0; *kind < COUNT_OF(kinds); ++*kind)
            if (strncmp(at, kinds[*kind].label, strlen(kinds[*kind].label)) == 0) return at;
    }
    return NULL;
}

// An underline has the colour of the last label.
static void paint_line(FILE *stream, const char *line, int length, const char **colour) {
    bool is_source = line[length] && is_underline(line + length + 1);
    int kind;
    const char *label = is_source ? NULL : find_label(line, length, &kind);
    if (label) {
        const char *text = label + strlen(kinds[kind].label);
        *colour = kinds[kind].colour;
        fprintf(stream, BOLD "%.*s%s%s" PLAIN "%s%.*s" PLAIN, (int)(label - line), line, *colour, kinds[kind].label,
                kind == 0 ? BOLD : "", (int)(line + length - text), text);
    } else if (is_underline(line)) {
        fprintf(stream, "%s%.*s" PLAIN, *colour, length, line);
    } else {
        fprintf(stream, "%.*s", length, line);
    }
}

void terminal_write_message(FILE *stream, const char *message) {
    if (!takes_colour(stream)) {
        fputs(message, stream);
        return;
    }
    const char *colour = "";
    while (*message) {
        int length = (int)strcspn(message, "\n");
        paint_line(stream, message, length, &colour);
        message += length;
        if (*message) fputc(*message++, stream);
    }
}
