// `--explain`: each kernel with its source lines, schedule and checks, and each stored array with the reason.
#include "schedule/schedules.h"

#include <stdlib.h>
#include <string.h>

static void write_place(FILE *stream, const Position *position) {
    Span span = position_for_user(position)->span;
    fprintf(stream, "%s:%d:%d", span.source->path, span_line(span), span_column(span));
}

void explain_entry(Host *host) {
    FILE *stream = host->options->explanation;
    if (stream) fprintf(stream, "entry %s, for %s\n", host->r.from->name, host->target->name);
}

typedef struct {
    Arena *arena;
    const Source *source;
    LIST(int) lines;
    Ops checks;
} Contents;

static bool note_op(const Op *op, void *context) {
    Contents *contents = context;
    Span span = position_for_user(op->position)->span;
    if (span.source == contents->source) LIST_PUSH(contents->arena, contents->lines, span_line(span));
    bool is_new = op->opcode == OP_CHECK;
    LIST_EACH (other, contents->checks)
        is_new = is_new && (position_for_user(other->position)->span.offset != span.offset ||
                            strcmp(other->message, op->message) != 0);
    if (is_new) LIST_PUSH(contents->arena, contents->checks, op);
    return false;
}

static int compare_lines(const void *x, const void *y) { return *(const int *)x - *(const int *)y; }

static void write_check(FILE *stream, const Op *check) {
    fputs("    check at ", stream);
    write_place(stream, check->position);
    fputs(": ", stream);
    for (const char *at = check->message; *at; at++) {
        bool is_value = at[0] == '{' && at[1] == '}';
        fputc(is_value ? '_' : (unsigned char)*at < ' ' ? ' ' : *at, stream);
        at += *at == '{';
    }
    fputc('\n', stream);
}

void explain_kernel(const Kernel *k) {
    FILE *stream = k->host->options->explanation;
    if (!stream) return;
    Contents contents = {k->arena, position_for_user(k->op->position)->span.source};
    op_any(k->op, note_op, &contents);
    qsort(contents.lines.items, (size_t)contents.lines.count, sizeof(int), compare_lines);

    fprintf(stream, "  kernel `%s` at ", k->info->role);
    write_place(stream, k->op->position);
    fprintf(stream, "%s\n    lines",
            k->op->parent->owner && k->op->parent->owner->opcode == OP_IF ? ", if the host chooses it" : "");
    for (int i = 0; i < contents.lines.count; i++)
        if (i == 0 || contents.lines.items[i] != contents.lines.items[i - 1])
            fprintf(stream, "%s %d", i ? "," : "", contents.lines.items[i]);
    fprintf(stream, "\n    %s; %d thread%s a block\n", k->info->summary, k->threads, k->threads > 1 ? "s" : "");
    LIST_EACH (check, contents.checks) write_check(stream, check);
    if (contents.checks.count == 0) fputs("    no checks\n", stream);
}

static const char *why_stored(const Host *host, const Value *array) {
    LIST_EACH (use, uses_of(&host->plan.uses, array)) {
        const Op *owner = use.op ? use.op : use.region->owner;
        if (!owner) return "it is a result";
        if (use_overwrites(use)) return "it is updated in place";
        if (use_consumes(use)) return owner->opcode == OP_IF ? "a branch gives it" : "a loop carries it";
    }
    const char *reason = host->plan.verdicts[array->op->id].reason;
    return reason ? reason : "it is needed as a whole";
}

static void explain_array(const Host *host, const Value *array, const char *where) {
    FILE *stream = host->options->explanation;
    fprintf(stream, "  array%s%s%s of %s, rank %d, at ", array->name ? " `" : "", array->name ? array->name : "",
            array->name ? "`" : "", scalar_name(value_scalar(array)), value_shape(array).count);
    write_place(stream, array->op->position);
    fprintf(stream, "\n    stored%s, because %s\n", where, why_stored(host, array));
}

typedef struct {
    const Host *host;
    const Op *root;
} Inside;

static bool explain_inner_results(const Op *op, void *context) {
    const Inside *inside = context;
    if (op == inside->root || !op_has(op, TRAIT_PARALLEL) || op->opcode == OP_SCATTER) return false;
    LIST_EACH (result, op->results)
        if (value_is_array(result) && !thread_makes_in_place(inside->root, result))
            explain_array(inside->host, result, " for each thread");
    return false;
}

void explain_results(Host *host, const Op *op) {
    if (!host->options->explanation) return;
    LIST_EACH (result, op->results)
        if (value_is_array(result) && op->opcode != OP_SCATTER) explain_array(host, result, "");
    op_any(op, explain_inner_results, &(Inside){host, op});
}
