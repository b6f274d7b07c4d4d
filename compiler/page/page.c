#include "page/page.h"

#include "page/assembly.h"
#include "page/html.h"
#include "schedule/explain/explain.h"
#include "support/diagnostic.h"
#include "support/embed.h"
#include <string.h>

extern const EmbeddedFile page_files[]; // style.css and script.js

typedef struct {
    const Page *page;
    Arena *arena;
    FILE *stream;
    KernelTexts kernels;
    LIST(Outline) outlines; // one for each entry
    int elements;           // with keys, so far
    int **listed_in;        // by file and line: the last of those that has its key
} Writer;

// ---- From ops to source lines ----

typedef struct {
    const Writer *w;
    int element; // its number
    const char *separator;
} KeyList;

// An op belongs to its own line, and to that of each call that led there.
static bool add_keys(const Op *op, void *context) {
    KeyList *list = context;
    const Writer *w = list->w;
    for (const Position *at = op->position; at; at = at->call)
        for (int file = 0; !at->span.source->is_library && file < w->page->sources.count; file++) {
            if (strcmp(w->page->sources.items[file]->path, at->span.source->path) != 0) continue;
            int line = span_line(at->span);
            if (w->listed_in[file][line] == list->element) continue;
            w->listed_in[file][line] = list->element;
            fprintf(w->stream, "%s%d:%d", list->separator, file, line);
            list->separator = " ";
        }
    return false;
}

static void print_keys(Writer *w, const Op *op) {
    KeyList list = {w, ++w->elements, ""};
    fputs(" data-lines=\"", w->stream);
    if (op->opcode == OP_KERNEL)
        op_any(op, add_keys, &list);
    else
        add_keys(op, &list);
    fputc('"', w->stream);
}

// ---- The three panes ----

static void print_source(const Writer *w, int file) {
    const Source *source = w->page->sources.items[file];
    const char **lines = html_colour_lines(w->arena, source);
    int count = source->line_starts.count, *instructions = ARENA_ARRAY(w->arena, int, count + 1);
    LIST_EACH (runs, w->kernels)
        LIST_EACH (run, runs)
            if (run.file == file && run.line <= count) instructions[run.line] += run.instructions;
    fputs("<h3 role=\"presentation\">", w->stream);
    html_print_text(w->arena, w->stream, source->path);
    fputs("</h3>\n", w->stream);
    for (int line = 1; line <= count - !*lines[count - 1]; line++)
        fprintf(w->stream,
                "<div role=\"option\" id=\"%d:%d\" data-count=\"%.0d\" data-number=\"%d\"><pre>%s</pre></div>\n", file,
                line, instructions[line], line, lines[line - 1]);
}

static bool is_kernel(OutlineLine line) { return line.op && line.op->opcode == OP_KERNEL; }

static void print_entry_name(const Writer *w, int entry) {
    fputs("<code>", w->stream);
    html_print_text(w->arena, w->stream, w->page->entries.items[entry]->name);
    fputs("</code>", w->stream);
}

// `*kernel` counts the kernels of all entries.
static void print_outline(Writer *w, int entry, int *kernel) {
    fputs("<h3>entry ", w->stream);
    print_entry_name(w, entry);
    fputs("</h3>\n", w->stream);
    LIST_EACH (line, w->outlines.items[entry]) {
        fprintf(w->stream, "<p style=\"--depth: %d\"", line.depth);
        if (line.op) print_keys(w, line.op);
        fputc('>', w->stream);
        if (is_kernel(line)) fprintf(w->stream, "<a href=\"#kernel-%d\">", ++*kernel);
        html_print_prose(w->arena, w->stream, line.text);
        fputs(is_kernel(line) ? "</a></p>\n" : "</p>\n", w->stream);
    }
}

static void print_runs(const Writer *w, Runs runs) {
    LIST_EACH (run, runs) {
        if (!run.length) continue;
        fputs("<pre", w->stream);
        if (run.line) fprintf(w->stream, " data-lines=\"%d:%d\" data-number=\"%d\"", run.file, run.line, run.line);
        // An import's name is a plain word.
        if (run.file) fprintf(w->stream, " data-file=\"%s\"", basename(w->page->sources.items[run.file]->path));
        fputc('>', w->stream);
        html_print_bytes(w->arena, w->stream, run.text, run.length);
        fputs("</pre>", w->stream);
    }
}

static void print_kernels(Writer *w, int entry, int *kernel) {
    LIST_EACH (line, w->outlines.items[entry]) {
        if (!is_kernel(line)) continue;
        if (*kernel == w->kernels.count) compiler_bug(line.op->position, "the assembly lacks this kernel");
        fprintf(w->stream, "<article id=\"kernel-%d\"", *kernel + 1);
        print_keys(w, line.op);
        fputs("><h3>", w->stream);
        print_entry_name(w, entry);
        fputs(", ", w->stream);
        html_print_prose(w->arena, w->stream, line.text);
        fputs("</h3>\n", w->stream);
        print_runs(w, w->kernels.items[(*kernel)++]);
        fputs("</article>\n", w->stream);
    }
}

// ---- The page ----

static void print_title(const Writer *w) {
    html_print_text(w->arena, w->stream, w->page->sources.items[0]->path);
    fprintf(w->stream, " for %s", w->page->target->name);
}

static void print_top(const Writer *w) {
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
          "<meta name=\"generator\" content=\"gpkc " GPK_VERSION "\">\n<title>",
          w->stream);
    print_title(w);
    fprintf(w->stream, "</title>\n<style>\n%s</style>\n<header><h1>", page_files[0].text);
    print_title(w);
    fputs("</h1>\n<p id=\"status\" role=\"status\">Choose a source line: click it, or use the arrow keys.</p>\n"
          "<button id=\"previous\" disabled>Previous <kbd>p</kbd></button>\n"
          "<button id=\"next\" disabled>Next <kbd>n</kbd></button></header>\n",
          w->stream);
}

static void open_pane(const Writer *w, const char *id, const char *role, const char *heading, const char *remark) {
    fprintf(w->stream, "<section><h2 id=\"%s-title\">%s <small>%s</small></h2>\n", id, heading, remark);
    fprintf(w->stream, "<div id=\"%s\" role=\"%s\" tabindex=\"0\" aria-labelledby=\"%s-title\">\n", id, role, id);
}

static void close_pane(const Writer *w) { fputs("</div></section>\n", w->stream); }

void page_print(const Page *page, FILE *stream) {
    Writer w = {page, page->arena, stream, assembly_read(page)};
    LIST_EACH (entry, page->entries) LIST_PUSH(w.arena, w.outlines, explain_outline(entry, page->target));
    w.listed_in = ARENA_ARRAY(w.arena, int *, page->sources.count);
    for (int file = 0; file < page->sources.count; file++)
        w.listed_in[file] = ARENA_ARRAY(w.arena, int, page->sources.items[file]->line_starts.count + 1);
    print_top(&w);
    fputs("<main>\n", stream);
    open_pane(&w, "source", "listbox", "Source", "with each line's instructions in all kernels");
    for (int file = 0; file < page->sources.count; file++) print_source(&w, file);
    close_pane(&w);
    open_pane(&w, "outline", "region", "Outline", "arrays, kernels and checks, in the order in which they run");
    for (int entry = 0, kernel = 0; entry < page->entries.count; entry++) print_outline(&w, entry, &kernel);
    close_pane(&w);
    open_pane(&w, "code", "region", "Kernels", "with each instruction's source line");
    for (int entry = 0, kernel = 0; entry < page->entries.count; entry++) print_kernels(&w, entry, &kernel);
    if (!w.kernels.count) fputs("<p>This program launches no kernel.</p>\n", stream);
    close_pane(&w);
    fprintf(stream, "</main>\n<script>\n%s</script>\n</html>\n", page_files[1].text);
}
