#include "runner/commands/commands.h"
#include "runner/files.h"
#include "tools/format/format.h"
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool write_draft(Draft *draft, const char *destination, const Source *text) {
    if (access(destination, W_OK) != 0 || !draft_open(draft, destination)) return false;
    fwrite(text->text, 1, text->length, draft->stream);
    return draft_close(draft) && draft_publish(draft);
}

// A symbolic link is written through, and stays.
static Status replace(const char *path, const Source *text) {
    struct stat file;
    if (stat(path, &file) == 0 && !S_ISREG(file.st_mode))
        return report(STATUS_USAGE, "cannot rewrite %s: it is not a regular file", path);
    char *destination = realpath(path, NULL);
    Draft draft = {0};
    bool is_written = destination && write_draft(&draft, destination, text);
    Status status = is_written ? STATUS_SUCCESS : report(STATUS_USAGE, "cannot write %s: %m", path);
    draft_discard(&draft);
    free(destination);
    return status;
}

static Status format_file(Arena *arena, const char *path, bool only_checks) {
    bool is_piped = strcmp(path, "-") == 0;
    const char *fault;
    const Source *source = source_read(arena, is_piped ? "/dev/stdin" : path, &fault);
    if (!source) return report(STATUS_USAGE, "cannot read %s: %s", path, fault);
    Diagnostics diagnostics = {arena, stderr};
    const Source *result = format_source(arena, &diagnostics, source);
    if (!result) return STATUS_PROGRAM;
    if (is_piped && !only_checks) {
        fwrite(result->text, 1, result->length, stdout);
        return STATUS_SUCCESS;
    }
    if (result->length == source->length && memcmp(result->text, source->text, source->length) == 0)
        return STATUS_SUCCESS;
    if (!only_checks) return replace(path, result);
    format_report_difference(&diagnostics, source, result);
    return STATUS_PROGRAM;
}

Status command_fmt(const Options *options) {
    Status worst = STATUS_SUCCESS;
    for (int i = 0; i < options->operands.count; i++) {
        Arena *arena = arena_create();
        Status status = format_file(arena, options->operands.items[i], options->check);
        if (status > worst) worst = status;
        arena_destroy(arena);
    }
    return worst;
}
