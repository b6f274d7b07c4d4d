#include "driver/dependencies.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

void dependencies_print(FILE *stream, const Program *program) {
    LIST_EACH (dependency, program->dependencies) {
        if (dependency.text)
            fprintf(stream, "%016" PRIx64, (uint64_t)XXH3_64bits(dependency.text, dependency.length));
        else
            fputs("----------------", stream);
        fwrite(dependency.path, 1, strlen(dependency.path) + 1, stream);
    }
}

static void print_for_make(FILE *stream, const char *path) {
    for (const char *at = path; *at; at++) {
        if (strchr(" \t#$", *at)) fputc(*at == '$' ? '$' : '\\', stream);
        fputc(*at, stream);
    }
}

void dependencies_print_rule(FILE *stream, const char *target, const Program *program) {
    print_for_make(stream, target);
    fputc(':', stream);
    LIST_EACH (dependency, program->dependencies) {
        if (!dependency.text) continue;
        char resolved[PATH_MAX]; // the rule's reader may run in another folder
        fputc(' ', stream);
        print_for_make(stream, realpath(dependency.path, resolved) ? resolved : dependency.path);
    }
    fputc('\n', stream);
}
