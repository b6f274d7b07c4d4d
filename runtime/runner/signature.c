#include "runner/signature.h"
#include "formats/number.h"
#include "runner/report.h"
#include <stdlib.h>
#include <string.h>

// ---- Text ----

static void print_value(FILE *stream, const gpk_value_info *value, int index) {
    fprintf(stream, "%s%s%s%s", index ? ", " : "", value->name ? value->name : "", value->name ? ": " : "",
            value->spelling);
    if (!value->has_default) return;
    char *literal = gpk_format_literal(value->type, value->rank, value->default_shape, value->default_elements, true);
    fprintf(stream, " = %s", literal ? literal : "...");
    free(literal);
}

static void print_results(FILE *stream, const gpk_entry *entry) {
    bool is_list = entry->result_count > 1 || gpk_entry_result(entry, 0)->name;
    fputs(is_list ? " -> (" : " -> ", stream);
    for (int i = 0; i < entry->result_count; i++) print_value(stream, gpk_entry_result(entry, i), i);
    if (is_list) fputc(')', stream);
}

char *signature_text(const gpk_entry *entry) {
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    if (!stream) exit(report(STATUS_PROGRAM, "out of memory"));
    fprintf(stream, "%s(", entry->name);
    for (int i = 0; i < entry->parameter_count; i++) print_value(stream, gpk_entry_parameter(entry, i), i);
    fputc(')', stream);
    if (entry->result_count > 0) print_results(stream, entry);
    if (fclose(stream) != 0) exit(report(STATUS_PROGRAM, "out of memory"));
    return text;
}

// ---- Sizes ----

typedef struct {
    const char *start;
    size_t length;
} Span;

// For axis 1 of "[m, min(n, 3)]f32" or "[m][min(n, 3)]f32", that is "min(n, 3)".
static Span axis_spelling(const char *type, int axis) {
    for (;; axis--) {
        type += strspn(type, "[], ");
        Span span = {type};
        for (int depth = 0; *type && (depth > 0 || !strchr(",]", *type)); type++)
            depth += (strchr("([", *type) != NULL) - (strchr(")]", *type) != NULL);
        span.length = type - span.start;
        if (axis == 0) return span;
    }
}

static bool spans_equal(Span a, Span b) { return a.length == b.length && memcmp(a.start, b.start, a.length) == 0; }

static int64_t scalar_as_size(const gpk_store *scalar) {
    int64_t size = 0;
    number_store(GPK_I64, number_load(scalar->type, scalar->elements), &size);
    return size > 0 ? size : 0;
}

int64_t signature_size(const gpk_entry *entry, int position, int axis, const gpk_store *const *earlier) {
    Span size = axis_spelling(gpk_entry_parameter(entry, position)->spelling, axis);
    if (strspn(size.start, "0123456789") == size.length) return strtoll(size.start, NULL, 10);
    for (int i = 0; i < position; i++) {
        const gpk_value_info *other = gpk_entry_parameter(entry, i);
        if (!earlier[i]) continue;
        if (other->rank == 0 && spans_equal(size, (Span){other->name, strlen(other->name)}))
            return scalar_as_size(earlier[i]);
        for (int k = 0; k < other->rank; k++)
            if (spans_equal(size, axis_spelling(other->spelling, k))) return earlier[i]->shape[k];
    }
    return 0;
}
