// read_array TYPE ARG [OUTPUT]: reads an argument as the runner would, then prints it or writes it to a file.
#include "formats/format.h"
#include "formats/literal.h"
#include "formats/random.h"
#include <stdlib.h>
#include <string.h>

static bool read_argument(const char *text, gpk_type type, Array *array, Failure *failure) {
    if (strncmp(text, "random:", strlen("random:")) == 0)
        return random_read(strchr(text, ':') + 1, type, 0, 0, array, failure);
    if (!format_find(text)) return literal_read(text, type, array, failure);
    FILE *file = fopen(text, "rb");
    if (!file) abort();
    bool ok = format_find(text)->read(file, &(gpk_value_info){.type = type}, array, failure);
    fclose(file);
    return ok;
}

static void write_file(const char *path, const Array *array) {
    FILE *file = fopen(path, "wb");
    if (!file) abort();
    format_find(path)->write(file, array);
    fclose(file);
}

static void print(const Array *array) {
    char *literal = gpk_format_literal(array->type, array->rank, array->shape, array->elements, false);
    puts(literal);
    free(literal);
}

int main(int count, char **words) {
    gpk_type type = 0;
    while (strcmp(gpk_type_name(type), words[1]) != 0) type++;
    Array array = {0};
    Failure failure = {0};
    bool ok = read_argument(words[2], type, &array, &failure);
    if (!ok)
        printf("error: %s\n", failure.message);
    else if (count > 3)
        write_file(words[3], &array);
    else
        print(&array);
    array_free(&array);
    return !ok;
}
