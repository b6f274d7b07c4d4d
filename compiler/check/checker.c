#include "check/checker.h"

#include "check/resolve.h"

// Calls are inlined, so a short program can stand for a huge one. Work counts expressions, data and IR nodes.
enum { WORK_LIMIT = 2000000, PROGRAM_WORK_LIMIT = 5000000, NESTING_LIMIT = 3000 };

Frame *frame_create(Checker *c, Item *item) {
    resolve_item(c, item);
    Frame *frame = ARENA_NEW(c->arena, Frame);
    *frame = (Frame){item, ARENA_ARRAY(c->arena, Datum *, item->slot_count), .function = item->ast->name.text};
    c->work += item->slot_count / 16;
    return frame;
}

static const Position *position_create(Checker *c, Span span) {
    return arena_copy(c->arena, &(Position){span, c->frame->call, c->frame->function}, sizeof(Position));
}

void checker_begin(Checker *c, Item *item, const char *name) {
    c->depth = c->work = c->nesting = c->unknowns.count = 0;
    c->failed = false;
    c->first_error = c->reported.count;
    c->frame = frame_create(c, item);
    c->b = ARENA_NEW(c->arena, Builder);
    *c->b = builder_start(function_create(c->arena, name, position_create(c, item->ast->name.span), STAGE_SOURCE));
}

const Position *checker_move(Checker *c, Span span) {
    const Position *before = c->b->position;
    c->b->position = position_create(c, span);
    return before;
}

void *checker_fail_quietly(Checker *c) {
    c->failed = true;
    c->is_shown = false;
    c->program.status = CHECK_REFUSED;
    return NULL;
}

static void report(Checker *c, const Position *position, const char *format, va_list arguments) {
    if (c->failed) return;
    checker_fail_quietly(c);
    Span span = position_for_user(position)->span;
    LIST_EACH (earlier, c->reported)
        if (earlier.source == span.source && earlier.offset == span.offset) return;
    LIST_PUSH(c->arena, c->reported, span);
    if (c->reported.count > DIAGNOSTIC_ERROR_LIMIT) {
        c->gave_up = diagnostic_stop_after(c->diagnostics, DIAGNOSTIC_ERROR_LIMIT);
        return;
    }
    c->is_shown = true;
    diagnostic_verror(c->diagnostics, position, format, arguments);
}

void checker_report(Checker *c, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report(c, c->b->position, format, arguments);
    va_end(arguments);
}

void checker_report_at(Checker *c, Span span, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report(c, position_create(c, span), format, arguments);
    va_end(arguments);
}

void checker_note(Checker *c, Span span, const char *format, ...) {
    if (!c->is_shown || (span.source && span.source->is_library)) return;
    va_list arguments;
    va_start(arguments, format);
    diagnostic_remark(c->diagnostics, (Remark){span, arena_vformat(c->arena, format, arguments)});
    va_end(arguments);
}

void checker_help(Checker *c, const char *format, ...) {
    if (!c->is_shown) return;
    va_list arguments;
    va_start(arguments, format);
    diagnostic_remark(c->diagnostics, (Remark){.text = arena_vformat(c->arena, format, arguments), .is_help = true});
    va_end(arguments);
}

const Position *checker_remarked(Checker *c, const Position *position, Remark remark) {
    Position *copy = arena_copy(c->arena, position, sizeof *position);
    copy->remarks.capacity = 0;
    LIST_PUSH(c->arena, copy->remarks, remark);
    return copy;
}

// No one call is to blame for a limit, so the error stands at the outermost. After another error it would be an echo.
static bool give_up(Checker *c, const char *reason) {
    while (c->b->position->call) c->b->position = c->b->position->call;
    c->gave_up = true;
    return c->reported.count > c->first_error ? checker_fail_quietly(c) : checker_fail(c, "%s", reason);
}

bool checker_spend(Checker *c, int64_t work) {
    if (work > WORK_LIMIT - checker_work(c))
        return give_up(c, "this is too large once its calls are inlined; use a loop for what repeats");
    if (c->earlier_work + checker_work(c) > PROGRAM_WORK_LIMIT)
        return give_up(c,
                       "by here, the program is too large once its calls are inlined; give entries files of their own");
    c->work += (int)work;
    return !c->failed;
}

bool checker_descend(Checker *c) {
    if (++c->nesting > NESTING_LIMIT) return give_up(c, "calls and expressions are nested too deeply here");
    return checker_spend(c, 1);
}

void checker_ascend(Checker *c) { c->nesting--; }

const char *checker_callee(const Checker *c, const char *name) {
    for (const Position *at = c->b->position; at->span.source->is_library && at->call; at = at->call)
        name = at->function;
    return name;
}
