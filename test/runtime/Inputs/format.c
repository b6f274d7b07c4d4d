// format TYPE whole|short SIZE...: prints the elements on standard input as a literal.
#include "expect.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv) {
    static char elements[1 << 20];
    int64_t shape[GPK_MAX_RANK];
    EXPECT(argc >= 3 && argc - 3 <= GPK_MAX_RANK && fread(elements, 1, sizeof elements, stdin) < sizeof elements);
    gpk_type type = GPK_BOOL;
    while (strcmp(gpk_type_name(type), argv[1]) != 0) type++;
    for (int i = 3; i < argc; i++) shape[i - 3] = strtoll(argv[i], NULL, 10);
    char *text = gpk_format_literal(type, argc - 3, shape, elements, strcmp(argv[2], "short") == 0);
    fputs(text ? text : "NULL", stdout);
    free(text);
    return 0;
}
