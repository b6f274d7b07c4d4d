// The account that `--explain` gives of a host program: an outline of its buffers, kernels, checks and waits, under
// its loops and branches. What both sides of a branch have in common is said once, ahead of it.
#include "schedule/explain/explain.h"

#include "analysis/uses.h"
#include "schedule/explain/phrases.h"
#include <string.h>

typedef struct Line Line;
typedef LIST(Line *) Lines;

struct Line {
    const char *text;
    const char *key; // which is the same for the same buffer, wherever a form makes it
    Lines below;
    int buffers; // how many it stands for, if it describes one
    const Op *op;
};

typedef struct {
    Arena *arena;
    Phraser phraser;
    Uses uses;
    const Position *entry; // which is the position of what is done for the results
    const char *unit;      // what a block is made of
    LIST(const KernelInfo *) kernels;
} Explainer;

static Line *add_line(const Explainer *e, Lines *lines, const char *text) {
    LIST_PUSH(e->arena, *lines, arena_copy(e->arena, &(Line){text, text}, sizeof(Line)));
    return lines->items[lines->count - 1];
}

static int find_line(Lines lines, const char *key) {
    for (int i = 0; i < lines.count; i++)
        if (strcmp(lines.items[i]->key, key) == 0) return i;
    return -1;
}

static const char *origin_of(const Explainer *e, const Op *op) {
    return op->position == e->entry ? "for the results" : phrase_origin(&e->phraser, op->position);
}

// ---- Kernels ----

static void add_check(const Explainer *e, Lines *lines, const Op *check) {
    const char *text = arena_format(e->arena, "check at %s: %s", phrase_place(&e->phraser, check->position),
                                    phrase_message(&e->phraser, check->message));
    if (find_line(*lines, text) < 0) add_line(e, lines, text)->op = check;
}

static void add_checks(const Explainer *e, Lines *lines, const Region *region) {
    EACH_OP (op, region) {
        if (op->opcode == OP_CHECK) add_check(e, lines, op);
        for (int i = 0; i < op->region_count; i++) add_checks(e, lines, op->regions[i]);
    }
}

// The number of the first kernel with the same schedule.
static int first_of_its_kind(const Explainer *e, const KernelInfo *info) {
    int at = 0;
    while (strcmp(e->kernels.items[at]->summary, info->summary) != 0 || e->kernels.items[at]->threads != info->threads)
        at++;
    return at + 1;
}

static void add_kernel(Explainer *e, Lines *lines, const Op *op) {
    const KernelInfo *info = op->kernel;
    LIST_PUSH(e->arena, e->kernels, info);
    int own = e->kernels.count, first = first_of_its_kind(e, info);
    Line *line = add_line(e, lines,
                          arena_format(e->arena, "kernel %d, `%s`: %s%s%s", own, info->role,
                                       phrase_lines(&e->phraser, op), op_contains(op, OP_CHECK) ? "" : ", no checks",
                                       first < own ? arena_format(e->arena, ", scheduled like kernel %d", first) : ""));
    if (first == own)
        add_line(e, &line->below,
                 arena_format(e->arena, "%s; %d %s%s a block", info->summary, info->threads, e->unit,
                              info->threads > 1 ? "s" : ""));
    add_checks(e, &line->below, op->regions[0]);
}

// ---- Buffers ----

// Whether something else may hold the buffer, so that an `own` copies it. `seen` ends the search around a loop.
static bool may_be_shared(const Explainer *e, const Value *buffer, Values *seen) {
    if (values_find(*seen, buffer) >= 0) return false;
    LIST_PUSH(e->arena, *seen, (Value *)buffer);
    LIST_EACH (use, uses_of(&e->uses, buffer))
        if (use.op && use.op->opcode == OP_RETAIN) return true;
    const Op *op = buffer->op ? buffer->op : buffer->region->owner;
    if (op->region_count == 0) return op->opcode == OP_ARGUMENT;

    int from_end = (buffer->op ? op->results : buffer->region->parameters).count - buffer->place;
    for (int i = 0; i < op->region_count; i++)
        if (may_be_shared(e, op->regions[i]->yields.items[op->regions[i]->yields.count - from_end], seen)) return true;
    return op->opcode != OP_IF && may_be_shared(e, op_operand(op, op->operands.count - from_end), seen);
}

static void add_buffer(const Explainer *e, Lines *lines, const Op *op, Values sizes, const char *note) {
    const Value *buffer = op_result(op);
    const char *what = phrase_type(&e->phraser, value_scalar(buffer), sizes);
    if (buffer->name) what = arena_format(e->arena, "`%s` %s", buffer->name, what);
    const char *text = arena_format(e->arena, "%s %s: %s", what, origin_of(e, op), note);
    Line *line = lines->count ? lines->items[lines->count - 1] : NULL;
    if (!line || strcmp(line->text, text) != 0) line = add_line(e, lines, text);
    if (buffer->name) line->key = arena_format(e->arena, "%s: %s", what, note);
    line->buffers++;
}

static void add_copy(const Explainer *e, Lines *lines, const Op *own) {
    const Value *original = op_operand(own, 0);
    if (!may_be_shared(e, original, &(Values){0})) return;
    add_buffer(e, lines, own, values_from(own->operands, 1),
               value_op(original, OP_ARGUMENT)
                   ? "a copy, because the caller keeps the argument"
                   : "a copy, made only if the caller or a later step still needs the original");
}

// ---- Branches and loops ----

static Lines outline(Explainer *e, const Region *region);

static void lift_common_buffers(const Explainer *e, Lines *lines, Lines *yes, Lines *no) {
    Lines rest = {0};
    LIST_EACH (line, *yes) {
        int twin = line->buffers ? find_line(*no, line->key) : -1;
        if (twin >= 0 && no->items[twin]->buffers != line->buffers) twin = -1;
        LIST_PUSH(e->arena, *(twin < 0 ? &rest : lines), line);
        if (twin >= 0)
            memmove(no->items + twin, no->items + twin + 1, sizeof *no->items * (size_t)(--no->count - twin));
    }
    *yes = rest;
}

static bool is_one_branch(Lines lines) {
    for (int i = 0; i < lines.count; i++)
        if (strncmp(lines.items[i]->text, i ? "else" : "if ", i ? 4 : 3) != 0) return false;
    return true;
}

static void add_branch(Explainer *e, Lines *lines, const Op *op) {
    Lines yes = outline(e, op->regions[0]), no = outline(e, op->regions[1]);
    lift_common_buffers(e, lines, &yes, &no);
    if (yes.count + no.count == 0) return;
    const char *meaning = op_operand(op, 0)->note;
    if (!meaning)
        meaning = arena_format(e->arena, "the condition at %s holds", phrase_place(&e->phraser, op->position));
    if (yes.count == 0) {
        add_line(e, lines, arena_format(e->arena, "unless %s:", meaning))->below = no;
        return;
    }
    add_line(e, lines, arena_format(e->arena, "if %s:", meaning))->below = yes;
    if (!is_one_branch(no)) {
        add_line(e, lines, "else:")->below = no;
        return;
    }
    if (no.count) no.items[0]->text = arena_format(e->arena, "else %s", no.items[0]->text);
    LIST_EACH (line, no) LIST_PUSH(e->arena, *lines, line);
}

static void add_loop(Explainer *e, Lines *lines, const Op *op) {
    Lines body = outline(e, op->regions[0]);
    if (body.count == 0) return;
    const char *turns = op->opcode == OP_FOR ? phrase_size(&e->phraser, op_operand(op, 0)) : NULL;
    const char *note = op->opcode == OP_FOR ? op->regions[0]->parameters.items[0]->note : NULL;
    add_line(e, lines,
             arena_format(e->arena, "loop%s at %s%s%s:", turns ? arena_format(e->arena, " over 0..%s", turns) : "",
                          phrase_place(&e->phraser, op->position), note ? ", " : "", note ? note : ""))
        ->below = body;
}

static void add_wait(const Explainer *e, Lines *lines, const Op *load) {
    const char *name = op_result(load)->name;
    add_line(e, lines,
             arena_format(e->arena, "the host waits for %s %s",
                          name ? arena_format(e->arena, "`%s`", name) : "a number", origin_of(e, load)));
}

// A scalar on the device has a buffer without sizes, which is too small to mention.
static Lines outline(Explainer *e, const Region *region) {
    Lines lines = {0};
    EACH_OP (op, region) {
        int first = lines.count;
        if (op->opcode == OP_KERNEL) add_kernel(e, &lines, op);
        if (op->opcode == OP_ALLOCATE && op->operands.count)
            add_buffer(e, &lines, op, op->operands, op_result(op)->note ? op_result(op)->note : "a temporary");
        if (op->opcode == OP_OWN) add_copy(e, &lines, op);
        if (op->opcode == OP_CHECK) add_check(e, &lines, op);
        if (op->opcode == OP_LOAD) add_wait(e, &lines, op);
        if (op->opcode == OP_IF) add_branch(e, &lines, op);
        if (op->opcode == OP_FOR || op->opcode == OP_LOOP) add_loop(e, &lines, op);
        for (int i = first; i < lines.count; i++)
            if (!lines.items[i]->op) lines.items[i]->op = op;
    }
    return lines;
}

static void flatten(Arena *arena, Outline *flat, Lines lines, int depth) {
    LIST_EACH (line, lines) {
        const char *text = line->buffers > 1    ? arena_format(arena, "%d arrays %s", line->buffers, line->text)
                           : line->buffers == 1 ? arena_format(arena, "array %s", line->text)
                                                : line->text;
        LIST_PUSH(arena, *flat, (OutlineLine){depth, text, line->op});
        flatten(arena, flat, line->below, depth + 1);
    }
}

Outline explain_outline(const Function *function, const Target *target) {
    Explainer e = {function->arena,
                   {function->arena, function->position->span.source},
                   uses_find(function),
                   function->position,
                   target_is_cpu(target) ? "lane" : "thread"};
    Outline flat = {0};
    flatten(e.arena, &flat, outline(&e, function->body), 0);
    return flat;
}

void explain_function(const Function *function, const PassOptions *options, const Target *target) {
    const char *name = phrase_text(&(Phraser){function->arena}, function->name);
    fprintf(options->explanation, "entry %s, for %s\n", name, target->name);
    Outline lines = explain_outline(function, target);
    LIST_EACH (line, lines) fprintf(options->explanation, "%*s%s\n", 2 + 2 * line.depth, "", line.text);
}
