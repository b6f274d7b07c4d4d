#include "codegen/ptx.h"

typedef struct {
    Arena *arena;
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

// LLVM leaves labels and an empty section for debugging information that it was not asked to write, and
// gives the line 0 to instructions that it has moved.
static bool is_clutter(const char *line) {
    if (strncmp(line, WITH_LENGTH("\t.loc\t")) == 0) return strncmp(strchr(line, ' '), WITH_LENGTH(" 0 ")) == 0;
    static const char *const starts[] = {"$L__tmp", "$L__func_", "\t.section\t.debug_macinfo"};
    for (int i = 0; i < COUNT_OF(starts); i++)
        if (strncmp(line, WITH_LENGTH(starts[i])) == 0) return true;
    return false;
}

static void append_code(Text *text, const char *line, const char *end) {
    while (line < end) {
        const char *line_break = memchr(line, '\n', end - line), *next = line_break ? line_break + 1 : end;
        if (!is_clutter(line)) append(text, line, next - line);
        line = next;
    }
}

// Copies `ptx` up to the kernel, with the comment in place of LLVM's own, and returns the rest.
static const char *annotate_kernel(Text *text, const char *ptx, const KernelDescriptor *kernel, const char *summary) {
    const char *marker = arena_format(text->arena, "\t// .globl\t%s\n", kernel->name), *found = strstr(ptx, marker);
    if (!found) compiler_bug(NULL, "the PTX lacks the kernel `%s`", kernel->name);
    append_code(text, ptx, found);
    append_comment(text, arena_format(text->arena, "%s:%d", kernel->file, kernel->line));
    if (summary) append_comment(text, summary);
    found += strlen(marker);
    return found + strspn(found, "\n");
}

Bytes ptx_annotate(Arena *arena, const char *ptx, const EntryCode *entries, int entry_count) {
    Text text = {arena};
    for (const EntryCode *entry = entries; entry < entries + entry_count; entry++)
        for (int i = 0; i < entry->kernels.count; i++)
            ptx = annotate_kernel(&text, ptx, &entry->kernels.items[i], entry->summaries.items[i]);
    append_code(&text, ptx, ptx + strlen(ptx));
    return (Bytes){text.bytes.items, text.bytes.count};
}
