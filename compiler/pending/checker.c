// Lets gpkc link, for IR input, until the checker exists.
#include "check/check.h"

Checker *checker_create(Arena *arena, Diagnostics *diagnostics, CheckOptions options) {
    (void)arena, (void)diagnostics, (void)options;
    return NULL;
}
Program checker_check_file(Checker *checker, const char *path) {
    (void)checker;
    compiler_bug(NULL, "there is no checker yet for %s", path);
}
Function *checker_find_math(void *checker, Opcode opcode, Scalar scalar) {
    (void)checker, (void)opcode, (void)scalar;
    compiler_bug(NULL, "there is no checker yet");
}
