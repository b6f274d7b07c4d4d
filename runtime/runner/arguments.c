#include "runner/arguments.h"
#include "formats/format.h"
#include "formats/literal.h"
#include "formats/random.h"
#include "runner/signature.h"
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

// ---- Which word is whose ----

// The length of the name in `name=ARG`, or 0.
static int name_length(const char *word) {
    int length = 0;
    while (isalnum((unsigned char)word[length]) || word[length] == '_') length++;
    return word[length] == '=' && !isdigit((unsigned char)*word) ? length : 0;
}

static Status refuse_call(const gpk_entry *entry, char *complaint) {
    char *signature = signature_text(entry);
    report(STATUS_USAGE, "%s; the entry is %s", complaint, signature);
    free(signature);
    free(complaint);
    return STATUS_USAGE;
}

static Status match_by_name(const gpk_entry *entry, const char *word, const char **texts) {
    int length = name_length(word);
    for (int i = 0; i < entry->parameter_count; i++) {
        const char *name = gpk_entry_parameter(entry, i)->name;
        if (strncmp(name, word, length) != 0 || name[length]) continue;
        if (texts[i]) return report(STATUS_USAGE, "the argument `%s` is given twice", name);
        texts[i] = word + length + 1;
        return STATUS_SUCCESS;
    }
    return refuse_call(entry, text_format("there is no parameter `%.*s`", length, word));
}

static Status match_by_position(const gpk_entry *entry, const char *word, const char **texts) {
    for (int i = 0; i < entry->parameter_count; i++) {
        if (texts[i]) continue;
        texts[i] = word;
        return STATUS_SUCCESS;
    }
    return refuse_call(entry, text_format("too many arguments, from `%.100s` on", word));
}

static Status match(const gpk_entry *entry, Words words, const char **texts) {
    for (int i = 0; i < words.count; i++)
        if (name_length(words.items[i])) TRY(match_by_name(entry, words.items[i], texts));
    for (int i = 0; i < words.count; i++)
        if (!name_length(words.items[i])) TRY(match_by_position(entry, words.items[i], texts));
    for (int i = 0; i < entry->parameter_count; i++) {
        const gpk_value_info *parameter = gpk_entry_parameter(entry, i);
        if (!texts[i] && !parameter->has_default)
            return refuse_call(entry, text_format("the argument `%s` is missing", parameter->name));
    }
    return STATUS_SUCCESS;
}

// ---- What a word stands for ----

static bool read_file(const char *path, const gpk_value_info *parameter, Array *array, Failure *failure) {
    FILE *file = fopen(path, "rbe");
    if (!file) return failure_set(failure, "%m");
    bool ok = format_find(path)->read(file, parameter, array, failure);
    fclose(file);
    return ok;
}

static bool read_word(const char *text, const gpk_value_info *parameter, uint64_t seed, int position, Array *array,
                      Failure *failure) {
    static const char random[] = "random:";
    if (format_find(text)) return read_file(text, parameter, array, failure);
    if (strncmp(text, random, strlen(random)) == 0)
        return random_read(text + strlen(random), parameter->type, seed, position, array, failure);
    if (literal_is_meant(text)) return literal_read(text, parameter->type, array, failure);
    return failure_set(failure, "expected a literal, random:SHAPE, or a file of a known format (%s)",
                       format_extensions().text);
}

static bool fit_rank(const gpk_entry *entry, int position, gpk_array *const *earlier, Array *array, Failure *failure) {
    int rank = gpk_entry_parameter(entry, position)->rank;
    // `[]` says nothing of its further axes, so they are whatever the parameter's type needs.
    if (array->rank > 0 && array->shape[array->rank - 1] == 0)
        for (; array->rank < rank; array->rank++)
            array->shape[array->rank] = signature_size(entry, position, array->rank, earlier);
    return array->rank == rank ||
           failure_set(failure, "it has rank %d, but the parameter has rank %d", array->rank, rank);
}

static Status refuse_word(const gpk_value_info *parameter, const char *text, const Failure *failure) {
    enum { SHOWN = 40 };
    bool is_long = !format_find(text) && strlen(text) > SHOWN;
    return report(failure->out_of_memory ? STATUS_PROGRAM : STATUS_USAGE, "cannot use `%.*s%s` for `%s: %s`: %s",
                  is_long ? SHOWN : (int)strlen(text), text, is_long ? "..." : "", parameter->name, parameter->spelling,
                  failure->message);
}

static Status load_word(const gpk_entry *entry, int position, const char *text, uint64_t seed, gpk_device *device,
                        gpk_array **arguments) {
    const gpk_value_info *parameter = gpk_entry_parameter(entry, position);
    Array array = {0};
    Failure failure = {0};
    bool ok = read_word(text, parameter, seed, position, &array, &failure) &&
              fit_rank(entry, position, arguments, &array, &failure);
    Status status = ok ? report_error(gpk_array_create(device, array.type, array.rank, array.shape, array.elements,
                                                       &arguments[position]))
                       : refuse_word(parameter, text, &failure);
    array_free(&array);
    return status;
}

Status arguments_load(const gpk_entry *entry, Words words, uint64_t seed, gpk_device *device, gpk_array **arguments) {
    const char **texts = allocate(entry->parameter_count, sizeof *texts);
    Status status = match(entry, words, texts);
    for (int i = 0; i < entry->parameter_count && status == STATUS_SUCCESS; i++)
        if (texts[i]) status = load_word(entry, i, texts[i], seed, device, arguments);
    free(texts);
    return status;
}
