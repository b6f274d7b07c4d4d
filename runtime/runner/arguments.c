#include "runner/arguments.h"
#include "formats/input.h"
#include "formats/literal.h"
#include "formats/random.h"
#include "runner/progress.h"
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

// An archive alone gives its arrays to the parameters of their names that still need one. Returns whether the word is
// settled so, or refused. An archive with no such array goes by position.
static bool match_archive(const gpk_entry *entry, const char *word, const char **texts, Status *status) {
    FileName name = file_name_parse(word);
    if (!name.format || !name.format->holds || name.part) return false;
    Input input = {0};
    Failure failure = {0};
    bool ok = input_open(name, NULL, &input, &failure), is_used = false;
    for (int i = 0; i < entry->parameter_count && ok; i++) {
        bool is_held = false;
        ok = texts[i] || name.format->holds(&input, gpk_entry_parameter(entry, i)->name, &is_held, &failure);
        if (is_held) texts[i] = word;
        is_used |= is_held;
    }
    input_close(&input);
    if (!ok) *status = report(STATUS_USAGE, "cannot use `%s`: %s", word, failure.message);
    return is_used || !ok;
}

static Status match_unnamed(const gpk_entry *entry, Words words, const char **texts) {
    Words left = {allocate(words.count, sizeof *left.items)};
    Status status = STATUS_SUCCESS;
    for (int i = 0; i < words.count && status == STATUS_SUCCESS; i++)
        if (!name_length(words.items[i]) && !match_archive(entry, words.items[i], texts, &status))
            left.items[left.count++] = words.items[i];
    for (int i = 0; i < left.count && status == STATUS_SUCCESS; i++)
        status = match_by_position(entry, left.items[i], texts);
    free(left.items);
    return status;
}

static Status match(const gpk_entry *entry, Words words, const char **texts) {
    for (int i = 0; i < words.count; i++)
        if (name_length(words.items[i])) TRY(match_by_name(entry, words.items[i], texts));
    return match_unnamed(entry, words, texts);
}

static Status check_complete(const gpk_entry *entry, const char **texts) {
    for (int i = 0; i < entry->parameter_count; i++) {
        const gpk_value_info *parameter = gpk_entry_parameter(entry, i);
        if (!texts[i] && !parameter->has_default)
            return refuse_call(entry, text_format("the argument `%s` is missing", parameter->name));
    }
    return STATUS_SUCCESS;
}

// ---- What a word stands for ----

typedef struct {
    const gpk_entry *entry;
    uint64_t seed;
    Conventions *conventions;
    gpk_device *device;
    gpk_array **arguments;
    StandardInput standard_input;
} Loader;

static bool read_file(Loader *loader, int position, const char *text, Array *array, Failure *failure) {
    const gpk_value_info *parameter = gpk_entry_parameter(loader->entry, position);
    Input input = {.name = parameter->name, .wanted = {parameter->type, parameter->rank}, loader->conventions};
    for (int axis = 0; axis < parameter->rank; axis++)
        input.wanted.shape[axis] = signature_size(loader->entry, position, axis, loader->arguments);
    FileName name = file_name_parse(text);
    bool ok = input_open(name, &loader->standard_input, &input, failure);
    progress_begin("reading", text);
    ok = ok && name.format->read(&input, array, failure);
    progress_end();
    input_close(&input);
    return ok;
}

static bool read_word(Loader *loader, int position, const char *text, Array *array, Failure *failure) {
    static const char random[] = "random:";
    gpk_type type = gpk_entry_parameter(loader->entry, position)->type;
    const Format *format = file_name_parse(text).format;
    if (format && format->read) return read_file(loader, position, text, array, failure);
    if (strncmp(text, random, strlen(random)) == 0)
        return random_read(text + strlen(random), type, loader->seed, position, array, failure);
    if (literal_is_meant(text)) return literal_read(text, type, array, failure);
    return failure_set(failure, "expected a literal, random:SHAPE, or a file of a known format (%s, or raw:FILE)",
                       format_extensions(false).text);
}

static bool fit_rank(const Loader *loader, int position, Array *array, Failure *failure) {
    int rank = gpk_entry_parameter(loader->entry, position)->rank;
    // `[]` says nothing of its further axes, so they are whatever the parameter's type needs.
    if (array->rank > 0 && array->shape[array->rank - 1] == 0)
        for (; array->rank < rank; array->rank++)
            array->shape[array->rank] = signature_size(loader->entry, position, array->rank, loader->arguments);
    return array->rank == rank ||
           failure_set(failure, "it has rank %d, but the parameter has rank %d", array->rank, rank);
}

static Status refuse_word(const gpk_value_info *parameter, const char *text, const Failure *failure) {
    enum { SHOWN = 40 };
    bool is_long = !file_name_parse(text).format && strlen(text) > SHOWN;
    return report(failure->out_of_memory ? STATUS_PROGRAM : STATUS_USAGE, "cannot use `%.*s%s` for `%s: %s`: %s",
                  is_long ? SHOWN : (int)strlen(text), text, is_long ? "..." : "", parameter->name, parameter->spelling,
                  failure->message);
}

static Status load_word(Loader *loader, int position, const char *text) {
    Array array = {0};
    Failure failure = {0};
    bool ok = read_word(loader, position, text, &array, &failure) && fit_rank(loader, position, &array, &failure);
    if (ok) report_warnings(text, failure.warnings);
    Status status = ok ? report_error(gpk_array_create(loader->device, array.type, array.rank, array.shape,
                                                       array.elements, &loader->arguments[position]))
                       : refuse_word(gpk_entry_parameter(loader->entry, position), text, &failure);
    array_free(&array);
    return status;
}

Status arguments_load(const gpk_entry *entry, Words words, uint64_t seed, Conventions *conventions, gpk_device *device,
                      gpk_array **arguments) {
    const char **texts = allocate(entry->parameter_count, sizeof *texts);
    Loader loader = {entry, seed, conventions, device, arguments};
    Status status = match(entry, words, texts);
    if (status == STATUS_SUCCESS) status = check_complete(entry, texts);
    for (int i = 0; i < entry->parameter_count && status == STATUS_SUCCESS; i++)
        if (texts[i]) status = load_word(&loader, i, texts[i]);
    standard_input_free(&loader.standard_input);
    free(texts);
    return status;
}
