#include "page/assembly.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef LIST(int) Files; // for each number of a `.file`, its place in `Page.sources`

static const char *after(const char *line, const char *start) {
    return strncmp(line, start, strlen(start)) == 0 ? line + strlen(start) : NULL;
}

static const char *next_line(const char *line) {
    line += strcspn(line, "\n");
    return line + (*line == '\n');
}

// The assembly spells a path with escapes. An import's name needs none, and any other file is the main one.
static int find_source(const Page *page, const char *directive) {
    const char *end = strchrnul(directive, '\n');
    for (int i = 1; i < page->sources.count; i++) {
        const char *name = basename(page->sources.items[i]->path), *start = end - strlen(name) - 1;
        if (start > directive && strchr("/\"", start[-1]) && after(start, name)) return i;
    }
    return 0;
}

static Files read_files(const Page *page) {
    Files files = {0};
    for (const char *line = page->assembly; *line; line = next_line(line)) {
        const char *directive = after(line, "\t.file\t");
        int number = directive ? (int)strtol(directive, NULL, 10) : 0;
        while (files.count <= number) LIST_PUSH(page->arena, files, 0);
        if (number) files.items[number] = find_source(page, directive);
    }
    return files;
}

// Labels and comments start their line, and directives start with a point.
static bool is_instruction(const char *line) {
    const char *first = line + strspn(line, " \t");
    return first > line && (isalpha((unsigned char)*first) || *first == '@');
}

// What follows a kernel's last instruction is for the loader.
static const char *end_of_code(const char *line, const char *end) {
    const char *last = line;
    for (; line < end; line = next_line(line)) {
        if (after(line, "\t.section\t")) break;
        if (is_instruction(line) || *line == '}') last = next_line(line);
    }
    return last;
}

static Runs read_kernel(const Page *page, Files files, const char *line, const char *end) {
    Runs runs = {0};
    LIST_PUSH(page->arena, runs, (Run){.text = line});
    for (end = end_of_code(line, end); line < end; line = next_line(line)) {
        Run *run = &runs.items[runs.count - 1];
        const char *location = after(line, "\t.loc\t");
        if (location) {
            char *rest;
            int file = files.items[strtol(location, &rest, 10)], number = (int)strtol(rest, NULL, 10);
            LIST_PUSH(page->arena, runs, (Run){file, number, next_line(line)});
        } else if (!after(line, "\t.file\t")) {
            run->length = (int)(next_line(line) - run->text);
            run->instructions += run->line && is_instruction(line);
        }
    }
    return runs;
}

KernelTexts assembly_read(const Page *page) {
    Files files = read_files(page);
    KernelTexts kernels = {0};
    for (const char *gap = strstr(page->assembly, "\n\n"); gap;) {
        const char *start = gap + 2;
        gap = strstr(start, "\n\n");
        LIST_PUSH(page->arena, kernels, read_kernel(page, files, start, gap ? gap + 1 : strchr(start, '\0')));
    }
    return kernels;
}
