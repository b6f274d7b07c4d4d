// kill-at N COMMAND...: runs a command, and kills it as it is about to write to or rename a file for the Nth time.
// The status is 0 if it was killed, 1 if it succeeded first, and 2 otherwise. Its children run freely.
#include <err.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static bool is_about_to_change_a_file(pid_t thread) {
    struct __ptrace_syscall_info call;
    if (ptrace(PTRACE_GET_SYSCALL_INFO, thread, sizeof call, &call) < 0) return false;
    if (call.op != PTRACE_SYSCALL_INFO_ENTRY) return false;
#ifdef SYS_rename
    if (call.entry.nr == SYS_rename) return true;
#endif
    return call.entry.nr == SYS_write || call.entry.nr == SYS_renameat;
}

int main(int argc, char **argv) {
    enum { AT_A_CALL = SIGTRAP | 0x80 };
    if (argc < 3) errx(2, "usage: kill-at N COMMAND...");
    long left = strtol(argv[1], NULL, 10);
    pid_t child = fork();
    if (child == 0) {
        if (ptrace(PTRACE_TRACEME, 0, 0, 0) == 0) execvp(argv[2], argv + 2);
        err(2, "cannot trace %s", argv[2]);
    }
    int status = 0;
    for (pid_t thread; (thread = waitpid(-1, &status, __WALL)) > 0;) { // the first thread is the last to end
        if (!WIFSTOPPED(status)) continue;
        long cause = WSTOPSIG(status);
        if (cause == SIGTRAP) ptrace(PTRACE_SETOPTIONS, thread, 0, PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACECLONE);
        bool counts = cause == AT_A_CALL && left > 0 && is_about_to_change_a_file(thread);
        if (counts && --left == 0) kill(child, SIGKILL);
        ptrace(PTRACE_SYSCALL, thread, 0, cause == SIGTRAP || cause == SIGSTOP || cause == AT_A_CALL ? 0 : cause);
    }
    return left == 0 ? 0 : status == 0 ? 1 : 2;
}
