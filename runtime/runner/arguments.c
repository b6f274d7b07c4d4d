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

typedef struct Argument {
    gpk_store store;
    const gpk_value_info *parameter;
    const char *text;
    Input input; // stays open if the elements are left in it
    Packing packing;
} Argument;

typedef struct {
    const gpk_entry *entry;
    uint64_t seed;
    Conventions *conventions;
    Arguments *arguments;
    StandardInput standard_input;
} Loader;

// An array that is left in its file gets no elements.
static bool read_elements(Argument *argument, const Format *format, Array *array, Failure *failure) {
    Input *input = &argument->input;
    if (!format->read_header) return format->read(input, array, failure);
    if (!format->read_header(input, &argument->packing, failure)) return false;
    *array = argument->packing.array;
    array->type = input->wanted.type;
    if (array->rank > 0 && packing_reads_in_pieces(&argument->packing)) return true;
    return packing_read(input->file, &argument->packing, array->type, array, failure);
}

static bool read_file(Loader *loader, int position, const char *text, Array *array, Failure *failure) {
    Argument *argument = &loader->arguments->items[position];
    const gpk_value_info *parameter = argument->parameter;
    Input *input = &argument->input;
    *input = (Input){.name = parameter->name, .wanted = {parameter->type, parameter->rank}, loader->conventions};
    for (int axis = 0; axis < parameter->rank; axis++)
        input->wanted.shape[axis] = signature_size(loader->entry, position, axis, loader->arguments->stores);
    FileName name = file_name_parse(text);
    bool ok = input_open(name, &loader->standard_input, input, failure);
    progress_begin("reading", text);
    ok = ok && read_elements(argument, name.format, array, failure);
    progress_end();
    if (array->elements) input_close(input);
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
            array->shape[array->rank] = signature_size(loader->entry, position, array->rank, loader->arguments->stores);
    return array->rank == rank ||
           failure_set(failure, "it has rank %d, but the parameter has rank %d", array->rank, rank);
}

static gpk_error *refuse_word(const Argument *argument, const Failure *failure) {
    enum { SHOWN = 40 };
    const char *text = argument->text;
    bool is_long = !file_name_parse(text).format && strlen(text) > SHOWN;
    return error_format(failure->out_of_memory ? GPK_ERROR_MEMORY : GPK_ERROR_ARGUMENT,
                        "cannot use `%.*s%s` for `%s: %s`: %s", is_long ? SHOWN : (int)strlen(text), text,
                        is_long ? "..." : "", argument->parameter->name, argument->parameter->spelling,
                        failure->message);
}

static gpk_error *read_stretch(const gpk_store *store, uint64_t first, uint64_t count, void *elements) {
    const Argument *argument = store->context;
    Stretch stretch = {store->type, (int64_t)first, (int64_t)count, elements};
    Failure failure = {0};
    return packing_read_at(fileno(argument->input.file), &argument->packing, stretch, &failure)
               ? NULL
               : refuse_word(argument, &failure);
}

static Status load_word(Loader *loader, int position, const char *text) {
    Argument *argument = &loader->arguments->items[position];
    *argument = (Argument){.parameter = gpk_entry_parameter(loader->entry, position), text};
    Array array = {0};
    Failure failure = {0};
    bool ok = read_word(loader, position, text, &array, &failure) && fit_rank(loader, position, &array, &failure);
    argument->store =
        (gpk_store){array.type, array.rank, .elements = array.elements, read_stretch, .context = argument};
    memcpy(argument->store.shape, array.shape, sizeof array.shape);
    if (!ok) return report_error(refuse_word(argument, &failure));
    report_warnings(text, failure.warnings);
    loader->arguments->stores[position] = &argument->store;
    return STATUS_SUCCESS;
}

Status arguments_open(Arguments *arguments, const gpk_entry *entry, const Options *options, Conventions *conventions) {
    int count = entry->parameter_count;
    *arguments = (Arguments){count, allocate(count, sizeof(Argument)), allocate(count, sizeof(gpk_store *))};
    const char **texts = allocate(count, sizeof *texts);
    Loader loader = {entry, options->seed, conventions, arguments};
    Status status = match(entry, (Words){options->operands.items + 1, options->operands.count - 1}, texts);
    if (status == STATUS_SUCCESS) status = check_complete(entry, texts);
    for (int i = 0; i < count && status == STATUS_SUCCESS; i++)
        if (texts[i]) status = load_word(&loader, i, texts[i]);
    standard_input_free(&loader.standard_input);
    free(texts);
    return status;
}

// The host's copy goes at once, so that there is room for the next.
static Status upload(Argument *argument, gpk_device *device, gpk_array **uploaded) {
    gpk_store *store = &argument->store;
    Array array = {.elements = store->elements};
    store->elements = NULL;
    Failure failure = {0};
    bool ok = array.elements || packing_read(argument->input.file, &argument->packing, store->type, &array, &failure);
    gpk_error *error = ok ? gpk_array_create(device, store->type, store->rank, store->shape, array.elements, uploaded)
                          : refuse_word(argument, &failure);
    array_free(&array);
    return report_error(error);
}

Status arguments_upload(Arguments *arguments, gpk_device *device, gpk_array **arrays) {
    for (int i = 0; i < arguments->count; i++)
        if (arguments->stores[i]) TRY(upload(&arguments->items[i], device, &arrays[i]));
    return STATUS_SUCCESS;
}

void arguments_free(Arguments *arguments) {
    for (int i = 0; i < arguments->count; i++) {
        free(arguments->items[i].store.elements);
        input_close(&arguments->items[i].input);
    }
    free(arguments->items);
    free(arguments->stores);
}
