// read_array TYPE ARG [OUTPUT]: reads an argument as the runner would, then prints it or writes it to a file. TYPE may
// start with sizes, as `[_,_,3]u8` does. Errors and warnings go to standard output. NAME and TITLE in the
// environment stand for the names of the result and the entry.
#include "formats/input.h"
#include "formats/literal.h"
#include "formats/random.h"
#include <stdlib.h>
#include <string.h>

static Array parse_type(const char *text) {
    Array wanted = {0};
    for (; *text == '[' || *text == ','; text += 1 + strcspn(text + 1, ",]"))
        wanted.shape[wanted.rank++] = strtoll(text + 1, NULL, 10);
    text += *text == ']';
    while (strcmp(gpk_type_name(wanted.type), text) != 0) wanted.type++;
    return wanted;
}

static bool read_argument(const char *text, Input *input, Array *array, Failure *failure) {
    if (strncmp(text, "random:", strlen("random:")) == 0)
        return random_read(strchr(text, ':') + 1, input->wanted.type, 0, 0, array, failure);
    FileName name = file_name_parse(text);
    if (!name.format) return literal_read(text, input->wanted.type, array, failure);
    bool ok = input_open(name, NULL, input, failure) && name.format->read(input, array, failure);
    input_close(input);
    return ok;
}

static bool write_file(const char *word, const Array *array, const Conventions *conventions, Failure *failure) {
    FileName name = file_name_parse(word);
    Output output = {fopen(name.path, "wb"), &(Result){getenv("NAME"), *array}, 1, getenv("TITLE"), conventions};
    if (!output.file) abort();
    if (!output.title) output.title = "";
    bool ok =
        (!name.format->can_write || name.format->can_write(&output, failure)) && name.format->write(&output, failure);
    fclose(output.file);
    return ok;
}

static void print(const Array *array) {
    char *literal = gpk_format_literal(array->type, array->rank, array->shape, array->elements, false);
    puts(literal);
    free(literal);
}

int main(int count, char **words) {
    Conventions conventions = {.sample_rate = 8000};
    Input input = {.name = "x", .wanted = parse_type(words[1]), &conventions};
    Array array = {0};
    Failure failure = {0};
    bool ok = read_argument(words[2], &input, &array, &failure) &&
              (count == 3 || write_file(words[3], &array, &conventions, &failure));
    if (!ok) printf("error: %s\n", failure.message);
    for (const char *warning = failure.warnings; ok && *warning; warning += strlen(warning) + 1)
        printf("warning: %s\n", warning);
    if (ok && count == 3) print(&array);
    array_free(&array);
    return !ok;
}
