#include "runner/compiler.h"
#include "runner/interrupt.h"
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

char *compiler_path(void) {
    char *runner = realpath("/proc/self/exe", NULL);
    if (!runner) exit(report(STATUS_USAGE, "cannot find gpkc, since /proc/self/exe is unreadable: %m"));
    char *path = text_format("%.*sgpkc", (int)(basename(runner) - runner), runner);
    free(runner);
    return path;
}

static Status wait_for(pid_t child) {
    int outcome;
    for (;;) {
        if (interrupt_pending()) kill(child, interrupt_pending());
        if (waitpid(child, &outcome, 0) == child) break;
        if (errno != EINTR) return report(STATUS_PROGRAM, "cannot wait for gpkc: %m");
    }
    if (interrupt_pending()) return STATUS_PROGRAM;
    if (WIFSIGNALED(outcome))
        return report(STATUS_PROGRAM, "gpkc was ended by a signal: %s", strsignal(WTERMSIG(outcome)));
    if (WEXITSTATUS(outcome) > STATUS_USAGE)
        return report(STATUS_USAGE, "gpkc ended with status %d", WEXITSTATUS(outcome));
    return WEXITSTATUS(outcome);
}

// `action` ends with NULL.
static Status run_compiler(const char *path, Words options, const char *const *action) {
    int action_count = 0;
    while (action[action_count]) action_count++;
    char *program = compiler_path(), *source = text_format("%s%s", *path == '-' ? "./" : "", path);
    char **words = allocate(2 + options.count + action_count + 1, sizeof *words);
    words[0] = program;
    words[1] = source;
    memcpy(words + 2, options.items, options.count * sizeof *words);
    memcpy(words + 2 + options.count, action, action_count * sizeof *words);

    pid_t child;
    int cause = posix_spawn(&child, program, NULL, NULL, words, environ);
    Status status = cause ? report(STATUS_USAGE, "cannot run the compiler %s: %s; without it, only a .gpkm can be run",
                                   program, strerror(cause))
                          : wait_for(child);
    free(words);
    free(source);
    free(program);
    return status;
}

Status compiler_check(const char *path, Words options) {
    Deferral deferral = interrupt_defer();
    Status status = run_compiler(path, options, (const char *[]){"--emit", "none", NULL});
    interrupt_resume(&deferral);
    return status;
}

static Status compile_into(const char *module, const char *dependencies, const Request *request, Compiled *compiled) {
    const char *extent = request->tests ? "--tests" : request->plans ? NULL : "--no-split";
    const char *action[] = {"--target", request->target, "-o", module, "--dependencies", dependencies, extent, NULL};
    Status status = run_compiler(request->path, request->options, action);
    if (status != STATUS_SUCCESS) return status;
    if (file_read(module, &compiled->module) && file_read(dependencies, &compiled->dependencies)) return STATUS_SUCCESS;
    return report(errno == ENOMEM ? STATUS_PROGRAM : STATUS_USAGE, "cannot read what gpkc wrote: %m");
}

// gpkc inherits two files in memory, so compiling needs no disk and leaves nothing behind, however it ends.
Status compiler_compile(const Request *request, Compiled *compiled) {
    int files[] = {memfd_create("module", 0), memfd_create("dependencies", 0)};
    char *module = text_format("/proc/self/fd/%d", files[0]), *dependencies = text_format("/proc/self/fd/%d", files[1]);
    Deferral deferral = interrupt_defer();
    Status status = files[0] >= 0 && files[1] >= 0 ? compile_into(module, dependencies, request, compiled)
                                                   : report(STATUS_USAGE, "cannot make a file for gpkc: %m");
    interrupt_resume(&deferral);
    for (int i = 0; i < 2; i++)
        if (files[i] >= 0) close(files[i]);
    free(module);
    free(dependencies);
    return status;
}

void compiled_free(Compiled *compiled) {
    free(compiled->module.data);
    free(compiled->dependencies.data);
}
