#include "support/diagnostic.h"

#include "support/terminal.h"
#include "support/text.h"
#include <stdlib.h>

static void add_line(Text *text, Span span, const char *kind, const char *message) {
    if (span.source) text_append(text, "%s:%d:%d: ", span.source->path, span_line(span), span_column(span));
    text_append(text, "%s: %s\n", kind, message);
}

static void add_remark(Text *text, const Remark *remark) {
    add_line(text, remark->span, remark->is_help ? "help" : "note", remark->text);
    if (remark->span.source) text_append(text, "%s", span_excerpt(text->arena, remark->span));
}

char *diagnostic_context(Arena *arena, const Position *position) {
    Text text = text_start(arena);
    text_append(&text, "%s", span_excerpt(arena, position_for_user(position)->span));
    for (const Position *at = position_for_user(position); at->call; at = at->call)
        if (!at->call->span.source->is_library)
            add_line(&text, at->call->span, "note", arena_format(arena, "in this call of `%s`", at->function));
    LIST_EACH (remark, position->remarks) add_remark(&text, &remark);
    return text.data;
}

void diagnostic_verror(Diagnostics *diagnostics, const Position *position, const char *format, va_list arguments) {
    Text text = text_start(diagnostics->arena);
    add_line(&text, position_for_user(position)->span, "error", arena_vformat(text.arena, format, arguments));
    text_append(&text, "%s", diagnostic_context(text.arena, position));
    terminal_write_message(diagnostics->stream, text.data);
    diagnostics->error_count++;
}

void diagnostic_error(Diagnostics *diagnostics, const Position *position, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    diagnostic_verror(diagnostics, position, format, arguments);
    va_end(arguments);
}

void diagnostic_fatal(const Position *position, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    diagnostic_verror(&(Diagnostics){arena_create(), stderr}, position, format, arguments);
    va_end(arguments);
    exit(1);
}

void diagnostic_remark(Diagnostics *diagnostics, Remark remark) {
    Text text = text_start(diagnostics->arena);
    add_remark(&text, &remark);
    terminal_write_message(diagnostics->stream, text.data);
}

bool diagnostic_stop_after(Diagnostics *diagnostics, int errors) {
    if (errors < DIAGNOSTIC_ERROR_LIMIT) return false;
    diagnostic_remark(diagnostics,
                      (Remark){.text = arena_format(diagnostics->arena, "stopping after %d errors", errors)});
    return true;
}

void compiler_bug(const Position *position, const char *format, ...) {
    Text text = text_start(arena_create());
    va_list arguments;
    va_start(arguments, format);
    add_line(&text, position ? position_for_user(position)->span : (Span){0}, "compiler bug",
             arena_vformat(text.arena, format, arguments));
    va_end(arguments);
    fputs(text.data, stderr);
    abort();
}
