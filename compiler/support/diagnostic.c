#include "support/diagnostic.h"

#include <stdlib.h>

static void write_line(FILE *stream, Span span, const char *kind, const char *format, va_list arguments) {
    if (span.source) fprintf(stream, "%s:%d:%d: ", span.source->path, span_line(span), span_column(span));
    fprintf(stream, "%s: ", kind);
    vfprintf(stream, format, arguments);
    fputc('\n', stream);
}

char *diagnostic_context(Arena *arena, const Position *position) {
    position = position_for_user(position);
    char *context = span_excerpt(arena, position->span);
    for (; position->call; position = position->call) {
        Span call = position->call->span;
        if (call.source->is_library) continue;
        context = arena_format(arena, "%s%s:%d:%d: note: in this call of `%s`\n", context, call.source->path,
                               span_line(call), span_column(call), position->function);
    }
    return context;
}

void diagnostic_verror(Diagnostics *diagnostics, const Position *position, const char *format, va_list arguments) {
    diagnostics->error_count++;
    write_line(diagnostics->stream, position_for_user(position)->span, "error", format, arguments);
    fputs(diagnostic_context(diagnostics->arena, position), diagnostics->stream);
}

void diagnostic_error(Diagnostics *diagnostics, const Position *position, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    diagnostic_verror(diagnostics, position, format, arguments);
    va_end(arguments);
}

void diagnostic_note(Diagnostics *diagnostics, Span span, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    write_line(diagnostics->stream, span, "note", format, arguments);
    va_end(arguments);
}

void compiler_bug(const Position *position, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    write_line(stderr, position ? position_for_user(position)->span : (Span){0}, "compiler bug", format, arguments);
    va_end(arguments);
    abort();
}
