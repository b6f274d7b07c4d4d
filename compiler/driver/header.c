// Parameters are named only in comments, since a name of gpk's may be a keyword or a macro in C or C++.
#include "driver/header.h"

#include <ctype.h>
#include <string.h>

static const char preamble[] =
    "/* Written by gpkc " GPK_VERSION ". Each function runs one entry on a device, as gpk_call does.\n"
    " *\n"
    " * An array that is NULL takes its default. Each result that is an array is new, for gpk_array_free, or NULL\n"
    " * after an error. The options may be NULL. f16 and bf16 are passed as their bits. */\n"
    "#pragma once\n"
    "#include <gpk.h>\n"
    "\n"
    "#ifdef __cplusplus\n"
    "extern \"C\" {\n"
    "#endif\n";

static const char *const c_types[] = {
    [BOOL] = "bool",     [I8] = "int8_t",    [I16] = "int16_t",  [I32] = "int32_t",  [I64] = "int64_t",
    [U8] = "uint8_t",    [U16] = "uint16_t", [U32] = "uint32_t", [U64] = "uint64_t", [F16] = "uint16_t",
    [BF16] = "uint16_t", [F32] = "float",    [F64] = "double",
};

const char *header_prefix(Arena *arena, const char *library) {
    char *prefix = arena_format(arena, "%s%s_", isdigit((unsigned char)*library) ? "_" : "", library);
    for (char *at = prefix; *at; at++)
        if (!isalnum((unsigned char)*at)) *at = '_';
    return prefix;
}

// Keeps the user's text inside its comment: a space parts what would open or close one, or begin a trigraph.
static void print_in_comment(FILE *stream, const char *text) {
    for (const char *at = text; *at; at++) {
        if (*at == '\n')
            fputs(at[1] == '\n' ? "\n *" : "\n * ", stream);
        else
            fputc(iscntrl((unsigned char)*at) ? ' ' : *at, stream);
        if (strncmp(at, "*/", 2) == 0 || strncmp(at, "/*", 2) == 0 || strncmp(at, "??", 2) == 0) fputc(' ', stream);
    }
}

static void print_port(FILE *stream, const Port *port, bool is_result) {
    const char *array = is_result ? "gpk_array *" : "const gpk_array *";
    int width = fprintf(stream, "    %s%s,", port->rank > 0 ? array : c_types[port->scalar],
                        !is_result       ? ""
                        : port->rank > 0 ? "*"
                                         : " *");
    fprintf(stream, "%*s/* %s", 23 - width, "", is_result ? "-> " : "");
    if (port->name) fprintf(stream, "%s: ", port->name);
    print_in_comment(stream, port->spelling);
    fputs(" */\n", stream);
}

static void print_function(FILE *stream, const char *prefix, const Entry *entry) {
    fputc('\n', stream);
    if (entry->doc) {
        fputs("/* ", stream);
        print_in_comment(stream, entry->doc);
        fputs(" */\n", stream);
    }
    fprintf(stream, "gpk_error *%s%s(\n    gpk_device *,\n", prefix, entry->name);
    LIST_EACH (parameter, entry->parameters) print_port(stream, &parameter, false);
    LIST_EACH (result, entry->results) print_port(stream, &result, true);
    fputs("    const gpk_call_options *);\n", stream);
}

void header_print(FILE *stream, const char *prefix, const Entry *entries, int entry_count) {
    fputs(preamble, stream);
    for (int i = 0; i < entry_count; i++) print_function(stream, prefix, &entries[i]);
    fputs("\n#ifdef __cplusplus\n}\n#endif\n", stream);
}
