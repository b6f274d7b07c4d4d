// Prints the IR that the checker builds, before any pass: for the entries and tests of a file, each after its
// signature; or with `--math`, for every math function.
#include "check/check.h"

#include <string.h>

static void print_ports(const char *role, Ports ports) {
    LIST_EACH (port, ports) {
        printf("// %s %s: %s, %s of rank %d", role, port.name ? port.name : "_", port.spelling,
               scalar_name(port.scalar), port.rank);
        if (port.has_default) printf(", default");
        for (int axis = 0; port.has_default && axis < port.rank; axis++)
            printf(" [%lld]", (long long)port.default_shape[axis]);
        for (size_t i = 0; i < port.default_bytes; i++) printf(" %02x", ((const unsigned char *)port.default_data)[i]);
        printf("\n");
    }
}

static CheckStatus print_file(Checker *checker, const char *path) {
    Program program = checker_check_file(checker, path);
    if (program.status != CHECK_PASSED) return program.status;
    LIST_EACH (entry, program.entries) {
        print_ports("parameter", entry.parameters);
        print_ports("result", entry.results);
        function_print(stdout, entry.function);
    }
    return CHECK_PASSED;
}

static CheckStatus print_math(Checker *checker) {
    for (int opcode = 0; opcode < OPCODE_COUNT; opcode++) {
        if (!(op_infos[opcode].traits & TRAIT_MATH)) continue;
        function_print(stdout, checker_find_math(checker, opcode, F32));
        function_print(stdout, checker_find_math(checker, opcode, F64));
    }
    return CHECK_PASSED;
}

int main(int count, char **words) {
    if (count != 2) return 2;
    Arena *arena = arena_create();
    Diagnostics diagnostics = {arena, stderr};
    Checker *checker = checker_create(arena, &diagnostics, (CheckOptions){.with_tests = true});
    CheckStatus status = strcmp(words[1], "--math") == 0 ? print_math(checker) : print_file(checker, words[1]);
    arena_destroy(arena);
    return (int)status;
}
