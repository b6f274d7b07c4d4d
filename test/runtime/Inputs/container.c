// Writes modules and reads them back: whole, cut, and with seeded damage.
#include "core/container_format.h"
#include "expect.h"
#include <stdlib.h>
#include <string.h>

static const float grid[] = {1, 2, 3, 4, 5, 6};
static ValueDescriptor values[] = {
    {"grid", {"f32", 2}, "[m, n]f32", true, {2, 3}, {grid, sizeof grid}},
    {"none", {"u8", 2}, "[m, n]u8", true, {0, 7}},
    {NULL, {"bool", 0}, "bool"},
};
static PieceDescriptor pieces[] = {{""}, {"\"%s\"\\\n\x01 \xc3\xa9"}, {NULL, {"bf16", 1}}};
static SiteDescriptor sites[] = {{"caf\xe9.gpk", 3, 4, "\xff\n^\n", pieces, 3}};
static KernelDescriptor kernels[] = {{"k", "caf\xe9.gpk", 5, 256, 1024, 3, true, false, true}};
static EntryDescriptor entries[] = {{"main", "Doc.", false, values, values + 2, 2, 1}, {"a test", NULL, true}};
static CodeDescriptor codes[] = {{{"ptx of sixteen b", 16}, kernels, sites, 1, 1}, {{0}}};
static TargetDescriptor targets[] = {{"sm_80", "x86-64-v3", {"\177ELF\0\1", 6}, codes}};
static const ModuleDescriptor sample = {"1.2.3", entries, targets, 2, 1};

static void survives_a_round_trip(Bytes file) {
    Container container;
    MUST(container_read(file, "it", &container));
    const ModuleDescriptor *module = &container.module;
    EXPECT(module->entry_count == 2 && module->entries[1].is_test && !module->entries[1].doc);
    const ValueDescriptor *parameters = module->entries[0].parameters;
    EXPECT(parameters[0].default_shape[1] == 3 && ((const float *)parameters[0].default_data.data)[5] == 6);
    EXPECT(parameters[1].has_default && parameters[1].default_shape[1] == 7 && !module->entries[0].results[0].name);
    EXPECT(memcmp(module->targets[0].host_program.data, "\177ELF\0\1", 6) == 0);

    const CodeDescriptor *code = module->targets[0].codes;
    const KernelDescriptor *kernel = code->kernels;
    EXPECT(strcmp(code->device_code.data, "ptx of sixteen b") == 0);
    EXPECT(kernel->line == 5 && kernel->threads == 256 && kernel->shared_bytes == 1024 && kernel->parameter_count == 3);
    EXPECT(kernel->can_fail && !kernel->prints && kernel->needs_valid_input);
    EXPECT(strcmp(code->sites->file, sites->file) == 0 && strcmp(code->sites->context, sites->context) == 0);
    EXPECT(*code->sites->pieces[0].text == '\0' && strcmp(code->sites->pieces[1].text, pieces[1].text) == 0);

    Bytes again = container_write(module);
    EXPECT(again.size == file.size && memcmp(again.data, file.data, file.size) == 0);
    free((void *)again.data);
    container_free(&container);
}

// With no room to spare, so that a sanitizer sees any read past its end.
static char *copy_of(Bytes file, size_t size) {
    char *copy = calloc(size ? size : 1, 1);
    EXPECT(copy);
    return memcpy(copy, file.data, size < file.size ? size : file.size);
}

// Frees the copy. What is accepted is written again, which reads every part of it.
static bool is_refused(char *copy, size_t size, const char *words) {
    Container container;
    gpk_error *error = container_read((Bytes){copy, size}, "it", &container);
    bool refused = gpk_error_status(error) == GPK_ERROR_MODULE && strstr(gpk_error_message(error), words);
    if (!error) free((void *)container_write(&container.module).data);
    gpk_error_free(error);
    container_free(&container);
    free(copy);
    return refused;
}

static char *sealed(char *copy, size_t size) {
    ((Header *)copy)->checksum = container_checksum((Bytes){copy, size});
    return copy;
}

static void notices_any_cut_or_flipped_bit(Bytes file) {
    for (size_t size = 1; size < file.size; size++) EXPECT(is_refused(copy_of(file, size), size, "it is truncated"));
    EXPECT(is_refused(copy_of(file, file.size + 1), file.size + 1, "goes on past"));
    for (size_t bit = 0; bit < 8 * file.size; bit++) {
        char *copy = copy_of(file, file.size);
        copy[bit / 8] ^= (char)(1 << bit % 8);
        EXPECT(is_refused(copy, file.size, bit / 8 < sizeof(Header) ? "it " : "checksum"));
    }
}

static bool is_refused_with(Bytes file, const char *old, const char *new, const char *words) {
    char *copy = copy_of(file, file.size), *place = memmem(copy, file.size, old, strlen(old));
    EXPECT(place && strlen(old) == strlen(new));
    for (size_t i = 0; new[i]; i++) place[i] = new[i];
    return is_refused(sealed(copy, file.size), file.size, words);
}

static void checks_what_a_checksum_cannot(Bytes file) {
    EXPECT(is_refused_with(file, "\"f32\"", "\"f33\"", "`scalar`"));
    EXPECT(is_refused_with(file, "\"rank\":1", "\"rank\":9", "`rank`"));
    EXPECT(is_refused_with(file, "[2,3]", "[2,4]", "`default_data`"));
    EXPECT(is_refused_with(file, "[0,24]", "[8,24]", "`default_data`"));
    EXPECT(is_refused_with(file, ",16]", ",99]", "`device_code`"));
    EXPECT(is_refused_with(file, ":256", ":-25", "`threads`"));
    EXPECT(is_refused_with(file, ",{}]", "]   ", "`codes`"));
    EXPECT(is_refused_with(file, "\"compiler\"", "\"compilex\"", "`compiler`"));
    EXPECT(is_refused_with(file, "\"compiler\":", "\"compiler\";", "not JSON"));
    // A key that a later version adds is passed over.
    EXPECT(!is_refused_with(file, "\"doc\"", "\"new\"", ""));
}

static void survives_damage_under_a_good_checksum(Bytes file) {
    enum { TRIALS = 5000 };
    unsigned seed = 1;
    int refused = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        char *copy = copy_of(file, file.size);
        for (int i = 0; i <= trial % 2; i++)
            copy[rand_r(&seed) % file.size] = "0123456789-[]{}\",:e"[rand_r(&seed) % 20];
        refused += is_refused(sealed(copy, file.size), file.size, "it ");
    }
    EXPECT(refused > TRIALS / 4 && refused < TRIALS);
}

int main(void) {
    Bytes file = container_write(&sample);
    survives_a_round_trip(file);
    notices_any_cut_or_flipped_bit(file);
    checks_what_a_checksum_cannot(file);
    survives_damage_under_a_good_checksum(file);
    free((void *)file.data);
    return 0;
}
