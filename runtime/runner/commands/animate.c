// The results of `init` are the state. It stays on the device, and only what `draw` makes of it comes back.
#include "formats/picture/gif.h"
#include "formats/picture/render.h"
#include "runner/commands/commands.h"
#include "runner/destination.h"
#include "runner/job.h"
#include "runner/progress.h"
#include "runner/screen.h"
#include "runner/signature.h"
#include <stdlib.h>
#include <unistd.h>

enum { USUAL_FRAMES = 100, USUAL_FRAMES_PER_SECOND = 25 };

typedef struct {
    Job job; // of `init`
    gpk_function *draw, *step;
    gpk_array **next_state;
    Destination destination; // its path is NULL for the screen
    Gif gif;
    Screen screen;
} Animation;

// ---- Preparing ----

static Status find_entry(const Job *job, const Options *options, const char *name, const gpk_entry **entry) {
    *entry = gpk_module_find_entry(job->module, name);
    if (*entry) return STATUS_SUCCESS;
    return report(STATUS_USAGE,
                  "%s has no entry `%s`; an animation needs init(ARG...), draw(state...) and step(state...)",
                  options->operands.items[0], name);
}

typedef const gpk_value_info *(*ValueOf)(const gpk_entry *entry, int index);

// Values past those of the state must be parameters with defaults.
static bool has_state(const gpk_entry *entry, ValueOf value_of, const gpk_entry *init) {
    for (int i = 0; i < init->result_count || value_of(entry, i); i++) {
        const gpk_value_info *value = value_of(entry, i), *state = gpk_entry_result(init, i);
        if (!value || (state ? value->type != state->type || value->rank != state->rank : !value->has_default))
            return false;
    }
    return true;
}

static Status check_state(const gpk_entry *entry, ValueOf value_of, const gpk_entry *init) {
    if (has_state(entry, value_of, init)) return STATUS_SUCCESS;
    char *theirs = signature_text(entry), *ours = signature_text(init);
    report(STATUS_USAGE, "`%s` must %s the results of `init`, but the entries are %s and %s", entry->name,
           value_of == gpk_entry_result ? "give the same types as" : "take", theirs, ours);
    free(theirs);
    free(ours);
    return STATUS_USAGE;
}

static Status check_picture(const gpk_entry *draw) {
    const gpk_value_info *picture = gpk_entry_result(draw, 0);
    if (draw->result_count != 1)
        return report(STATUS_USAGE, "`draw` must give one picture, but it has %d results", draw->result_count);
    Failure failure = {0};
    if (render_check(&(Array){picture->type, picture->rank}, &failure)) return STATUS_SUCCESS;
    return report(STATUS_USAGE, "cannot show what `draw` gives: %s", failure.message);
}

static Status open_destination(Animation *animation, Words paths) {
    if (paths.count == 0) return STATUS_SUCCESS;
    if (paths.count > 1 || !path_has_extension(paths.items[0], ".gif"))
        return report(STATUS_USAGE, "cannot write %s: an animation goes to one .gif", paths.items[paths.count - 1]);
    TRY(destination_open(&animation->destination, paths.items[0]));
    animation->gif.file = animation->destination.draft.stream;
    return STATUS_SUCCESS;
}

static Status prepare(Animation *animation, const Options *options) {
    Job *job = &animation->job;
    const gpk_entry *init, *draw, *step;
    TRY(job_open(job, options));
    TRY(find_entry(job, options, "init", &init));
    TRY(find_entry(job, options, "draw", &draw));
    TRY(find_entry(job, options, "step", &step));
    TRY(check_state(draw, gpk_entry_parameter, init));
    TRY(check_state(step, gpk_entry_parameter, init));
    TRY(check_state(step, gpk_entry_result, init));
    TRY(check_picture(draw));
    TRY(open_destination(animation, options->outputs));
    TRY(report_error(gpk_function_load(job->device, draw, &animation->draw)));
    TRY(report_error(gpk_function_load(job->device, step, &animation->step)));
    animation->next_state = allocate(init->result_count, sizeof *animation->next_state);
    return job_load(job, init, options);
}

// ---- Playing ----

static Status call_with_state(const Job *job, gpk_function *function, gpk_array **results, int result_count) {
    gpk_call_options call = printing_call_options();
    return report_error(gpk_call(function, job->results, job->entry->result_count, results, result_count, &call));
}

static Status take_step(Animation *animation) {
    Job *job = &animation->job;
    TRY(call_with_state(job, animation->step, animation->next_state, job->entry->result_count));
    for (int i = 0; i < job->entry->result_count; i++) {
        gpk_array_free(job->results[i]);
        job->results[i] = animation->next_state[i];
    }
    return STATUS_SUCCESS;
}

static Status show(Animation *animation, const Array *picture) {
    Array levels;
    Failure failure = {0};
    Status status = STATUS_SUCCESS;
    if (!render(picture, &levels, &failure))
        status = report(failure.out_of_memory ? STATUS_PROGRAM : STATUS_USAGE, "cannot show what `draw` gives: %s",
                        failure.message);
    else if (!animation->gif.file)
        screen_show(&animation->screen, &levels);
    else if (!gif_add_frame(&animation->gif, &levels, &failure)) {
        gif_close(&animation->gif);
        status = destination_close(&animation->destination, false, &failure);
    }
    array_free(&levels);
    return status;
}

// The caller frees the array, after a failure too.
static Status download(const gpk_array *result, Array *array) {
    *array = (Array){gpk_array_type(result), gpk_array_rank(result)};
    for (int axis = 0; axis < array->rank; axis++) array->shape[axis] = gpk_array_shape(result)[axis];
    Failure failure = {0};
    if (!array_allocate(array, &failure)) return report(STATUS_PROGRAM, "cannot fetch a result: %s", failure.message);
    return report_error(gpk_array_download(result, array->elements));
}

static Status draw_frame(Animation *animation) {
    gpk_array *result;
    TRY(call_with_state(&animation->job, animation->draw, &result, 1));
    Array picture;
    Status status = download(result, &picture);
    gpk_array_free(result);
    if (status == STATUS_SUCCESS) status = show(animation, &picture);
    array_free(&picture);
    return status;
}

static Status play(Animation *animation, const Options *options) {
    Destination *destination = &animation->destination;
    int64_t usual = !destination->path && isatty(STDOUT_FILENO) ? INT64_MAX : USUAL_FRAMES;
    int64_t frames = options->frames ? (int64_t)options->frames : usual;
    gpk_call_options call = printing_call_options();
    TRY(job_call(&animation->job, &call));
    if (destination->path) progress_begin("drawing", destination->path);
    for (int64_t frame = 0; frame < frames && !ferror(stdout); frame++) {
        progress_advance(frame, frames);
        if (frame > 0) TRY(take_step(animation));
        TRY(draw_frame(animation));
    }
    progress_end();
    if (!destination->path) return STATUS_SUCCESS;
    gif_close(&animation->gif);
    TRY(destination_close(destination, true, &(Failure){0}));
    return destination_publish(destination);
}

Status command_animate(const Options *options) {
    int rate = options->frames_per_second ? (int)options->frames_per_second : USUAL_FRAMES_PER_SECOND;
    Animation animation = {.gif.frames_per_second = rate, .screen.frames_per_second = rate};
    Status status = prepare(&animation, options);
    if (status == STATUS_SUCCESS) status = play(&animation, options);
    screen_close(&animation.screen);
    gif_close(&animation.gif);
    destination_free(&animation.destination);
    gpk_function_free(animation.draw);
    gpk_function_free(animation.step);
    free(animation.next_state);
    job_free(&animation.job);
    return status;
}
