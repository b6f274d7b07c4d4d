#include "codegen/listing.h"

typedef struct {
    Arena *arena;
    const char *opening;
    LIST(char) bytes;
} Text;

static void append(Text *text, const char *start, size_t length) {
    for (size_t i = 0; i < length; i++) LIST_PUSH(text->arena, text->bytes, start[i]);
}

// ptxas refuses a byte outside ASCII even in a comment, and a user's line break must not end one.
static void append_comment(Text *text, const char *comment) {
    while (*comment) {
        append(text, WITH_LENGTH("// "));
        for (; *comment && *comment != '\n'; comment++) {
            bool continues_character = (*comment & 0xc0) == 0x80, is_plain = *comment >= ' ' && *comment <= '~';
            if (!continues_character) append(text, is_plain ? comment : *comment == '\t' ? " " : "?", 1);
        }
        append(text, WITH_LENGTH("\n"));
        comment += *comment == '\n';
    }
}

static bool starts_with(const char *text, const char *start) { return strncmp(text, WITH_LENGTH(start)) == 0; }

// LLVM's notes to itself, and what it leaves of debugging information that it was not asked to write.
static bool is_clutter(const char *line) {
    static const char *const starts[] = {
        "\n", "//", "\t//", "$L__tmp", "$L__func_", "\t.section\t.debug_macinfo", ".Ltmp", ".Lfunc_begin", "\t.cfi_"};
    for (int i = 0; i < COUNT_OF(starts); i++)
        if (starts_with(line, starts[i])) return true;
    return false;
}

// An instruction that LLVM has moved gets the line 0, and the one after it repeats the line before.
static bool tells_new_line(const char *location, size_t length, const char *earlier) {
    return !starts_with(strchr(location, ' '), " 0 ") && strncmp(location, earlier, length) != 0;
}

static void append_code(Text *text, const char *line, const char *end) {
    const char *location = "";
    for (size_t length; line < end; line += length) {
        length = strcspn(line, "\n");
        length += line[length] == '\n';
        bool is_location = starts_with(line, "\t.loc\t");
        if (is_location ? !tells_new_line(line, length, location) : is_clutter(line)) continue;
        if (is_location) location = line;
        append(text, line, length);
    }
}

// Copies `assembly` up to the kernel, adds the comment, and returns the rest.
static const char *annotate_kernel(Text *text, const char *assembly, const KernelDescriptor *kernel,
                                   const char *summary) {
    const char *marker = arena_format(text->arena, "%s%s\n", text->opening, kernel->name),
               *found = strstr(assembly, marker);
    if (!found) compiler_bug(NULL, "the assembly lacks the kernel `%s`", kernel->name);
    append_code(text, assembly, found);
    append(text, WITH_LENGTH("\n"));
    append_comment(text, arena_format(text->arena, "%s:%d", kernel->file, kernel->line));
    if (summary) append_comment(text, summary);
    return found;
}

Bytes listing_annotate(Arena *arena, const char *assembly, const char *opening, const EntryCode *entries,
                       int entry_count) {
    Text text = {arena, opening};
    append_comment(&text, "Made by gpkc " GPK_VERSION);
    for (const EntryCode *entry = entries; entry < entries + entry_count; entry++)
        for (int i = 0; i < entry->kernels.count; i++)
            assembly = annotate_kernel(&text, assembly, &entry->kernels.items[i], entry->summaries.items[i]);
    append_code(&text, assembly, assembly + strlen(assembly));
    return (Bytes){text.bytes.items, text.bytes.count};
}
