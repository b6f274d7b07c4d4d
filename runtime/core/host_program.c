#include "core/host_program.h"
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

bool host_processor_runs(const char *needed) {
#if defined(__x86_64__)
    if (strcmp(needed, "x86-64") == 0) return true;
    if (strcmp(needed, "x86-64-v2") == 0) return __builtin_cpu_supports("x86-64-v2");
    if (strcmp(needed, "x86-64-v3") == 0) return __builtin_cpu_supports("x86-64-v3");
    if (strcmp(needed, "x86-64-v4") == 0) return __builtin_cpu_supports("x86-64-v4");
#elif defined(__aarch64__)
    if (strcmp(needed, "aarch64") == 0) return true;
#endif
    return false;
}

static bool write_all(int file, Bytes bytes) {
    for (size_t done = 0; done < bytes.size;) {
        ssize_t written = write(file, (const char *)bytes.data + done, bytes.size - done);
        if (written < 0) return false;
        done += (size_t)written;
    }
    return true;
}

// dlopen takes a path that it has seen for the library it loaded then. So the file stays open while its program is
// loaded, and moves to a higher number if other code in the process has left a library under this one.
static bool find_unused_path(int *file, char *path, size_t room) {
    for (;;) {
        snprintf(path, room, "/proc/self/fd/%d", *file);
        void *other = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
        if (!other) return true;
        dlclose(other);
        int higher = fcntl(*file, F_DUPFD_CLOEXEC, *file + 1);
        if (higher < 0) return false;
        close(*file);
        *file = higher;
    }
}

gpk_error *host_program_load(const TargetDescriptor *target, const char *name, HostProgram *program) {
    if (!host_processor_runs(target->processor))
        return error_new(GPK_ERROR_MODULE,
                         "%s needs a processor of the kind %s, which this is not: compile it again on this machine",
                         name, target->processor);
    char path[32];
    errno = 0;
    int file = memfd_create("gpk-host-program", MFD_CLOEXEC);
    bool is_ready = file >= 0 && write_all(file, target->host_program) && find_unused_path(&file, path, sizeof path);
    *program = (HostProgram){is_ready ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : NULL, file};
    if (program->handle) return NULL;

    gpk_error *error = errno == ENOMEM ? error_no_host_memory()
                                       : error_new(GPK_ERROR_MODULE, "cannot load the host program of %s: %s", name,
                                                   is_ready ? dlerror() : strerror(errno));
    if (file >= 0) close(file);
    return error;
}

void host_program_unload(HostProgram *program) {
    if (!program->handle) return;
    dlclose(program->handle);
    close(program->file);
    program->handle = NULL;
}
