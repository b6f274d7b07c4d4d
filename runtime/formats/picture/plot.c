// Line plots, as SVG. Each result `[n]` is a line over its index, and each column of a result `[n, k]`.
#include "formats/format.h"
#include <inttypes.h>
#include <math.h>
#include <string.h>

// In pixels. The legend, if there is one, widens the page.
enum { LEFT = 96, RIGHT = 736, TOP = 48, BOTTOM = 408, PAGE_WIDTH = 768, PAGE_HEIGHT = 468 };
enum { LEGEND_STEP = 20, LEGEND_ENTRIES = (BOTTOM - TOP) / LEGEND_STEP };
enum { MOST_LINES = 1000 };

// ---- Axes ----

// The ticks are the multiples of `step` from `lowest` to `highest`.
typedef struct {
    Number lowest, highest, step;
    int from, to; // where those two lie on the page
} Axis;

// The least of 1, 2, 5, 10, 20 and so on that cuts a span into at most eight parts.
static Number round_step(Number span) {
    Number power = powl(10, floorl(log10l(span / 8))), least = span / 8 / power;
    return power * (least <= 1 ? 1 : least <= 2 ? 2 : least <= 5 ? 5 : 10);
}

static Axis index_axis(int64_t count) {
    Number last = count > 1 ? count - 1 : 1;
    return (Axis){0, last, fmaxl(1, round_step(last)), LEFT, RIGHT};
}

// Values that are equal, or too close for labels to tell apart, get some room around them.
static Axis value_axis(Range range) {
    if (range.lowest > range.highest) range = (Range){0, 1};
    Number size = fmaxl(fabsl(range.lowest), fabsl(range.highest)), room = size > 0 ? size / 10 : 1;
    if (range.highest - range.lowest <= size * 1e-15L) range = (Range){range.lowest - room, range.highest + room};
    Number step = round_step(range.highest - range.lowest);
    return (Axis){floorl(range.lowest / step) * step, ceill(range.highest / step) * step, step, BOTTOM, TOP};
}

static double position_on(const Axis *axis, Number value) {
    return axis->from + (double)((value - axis->lowest) / (axis->highest - axis->lowest)) * (axis->to - axis->from);
}

static int tick_count(const Axis *axis) { return (int)((axis->highest - axis->lowest) / axis->step + 1.01L); }

static Number tick_value(const Axis *axis, int tick) { return (roundl(axis->lowest / axis->step) + tick) * axis->step; }

typedef struct {
    char text[48];
} Label;

// With just the digits that tell one tick from the next.
static Label tick_label(const Axis *axis, int tick) {
    Label label;
    Number value = tick_value(axis, tick), size = fmaxl(fabsl(axis->lowest), fabsl(axis->highest));
    int first = (int)floorl(log10l(size) + 1e-9L), last = (int)floorl(log10l(axis->step) + 1e-9L);
    if (first < 7 && first > -5)
        snprintf(label.text, sizeof label.text, "%.*Lf", last < 0 ? -last : 0, value);
    else
        snprintf(label.text, sizeof label.text, value == 0 ? "0" : "%.*Le", first - last, value);
    return label;
}

// Long labels move the plot's left edge.
static int label_room(const Axis *axis) {
    size_t longest = 0;
    for (int tick = 0; tick < tick_count(axis); tick++)
        if (strlen(tick_label(axis, tick).text) > longest) longest = strlen(tick_label(axis, tick).text);
    return (int)fmax(LEFT, 44 + 7.5 * (double)longest);
}

// ---- Text ----

// XML cannot hold control characters in any form.
static void write_text(FILE *file, const char *text) {
    for (; *text; text++) {
        if (strchr("&<>\"'", *text))
            fprintf(file, "&#%d;", *text);
        else
            fputc((unsigned char)*text < ' ' ? ' ' : *text, file);
    }
}

static void write_element(FILE *file, const char *text, const char *closing) {
    write_text(file, text);
    fprintf(file, "</%s>\n", closing);
}

static void draw_axes(FILE *file, const Axis *x, const Axis *y) {
    for (int tick = 0; tick < tick_count(x); tick++) {
        double at = position_on(x, tick_value(x, tick));
        fprintf(file, "<line x1='%.1f' x2='%.1f' y1='%d' y2='%d' stroke='#e4e4e4'/>\n", at, at, TOP, BOTTOM);
        fprintf(file, "<text x='%.1f' y='%d' text-anchor='middle'>%s</text>\n", at, BOTTOM + 20,
                tick_label(x, tick).text);
    }
    for (int tick = 0; tick < tick_count(y); tick++) {
        double at = position_on(y, tick_value(y, tick));
        fprintf(file, "<line x1='%d' x2='%d' y1='%.1f' y2='%.1f' stroke='#e4e4e4'/>\n", x->from, RIGHT, at, at);
        fprintf(file, "<text x='%d' y='%.1f' text-anchor='end'>%s</text>\n", x->from - 8, at + 4,
                tick_label(y, tick).text);
    }
    fprintf(file, "<rect x='%d' y='%d' width='%d' height='%d' fill='none' stroke='#555'/>\n", x->from, TOP,
            RIGHT - x->from, BOTTOM - TOP);
}

static void draw_titles(const Output *output, const Axis *x) {
    FILE *file = output->file;
    int middle = (x->from + RIGHT) / 2;
    fprintf(file, "<text x='%d' y='%d' text-anchor='middle' font-size='16'>", middle, TOP - 18);
    write_element(file, output->title, "text");
    fprintf(file, "<text x='%d' y='%d' text-anchor='middle'>index</text>\n", middle, BOTTOM + 44);
    fprintf(file, "<text transform='translate(22 %d) rotate(-90)' text-anchor='middle'>", (TOP + BOTTOM) / 2);
    write_element(file, output->count == 1 && output->results->name ? output->results->name : "value", "text");
}

// ---- Lines ----

typedef struct {
    const Result *result;
    int64_t column;
    int number; // among all lines
} Line;

static int64_t column_count(const Array *array) { return array->rank == 2 ? array->shape[1] : 1; }

static Number value_at(const Line *line, int64_t index) {
    return array_number(&line->result->array, index * column_count(&line->result->array) + line->column);
}

// Okabe and Ito's colours, which people with colour blindness can tell apart. After six, dashes help.
static void write_stroke(FILE *file, const Line *line) {
    static const char *const colours[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"};
    static const char *const dashes[] = {"none", "7 4", "1 4"};
    fprintf(file, " stroke='%s' stroke-dasharray='%s'", colours[line->number % 6], dashes[line->number / 6 % 3]);
}

// Of the points in one half-pixel's width, only the lowest and the highest show. Gives their indices in order, or
// returns false if none is finite.
static bool find_extremes(const Line *line, int64_t start, int64_t end, int64_t extremes[2]) {
    Range range = {INFINITY, -INFINITY};
    int64_t low = -1, high = -1;
    for (int64_t i = start; i < end; i++) {
        Number value = value_at(line, i);
        if (!isfinite(value)) continue;
        if (value < range.lowest) range.lowest = value, low = i;
        if (value > range.highest) range.highest = value, high = i;
    }
    extremes[0] = low < high ? low : high;
    extremes[1] = low < high ? high : low;
    return low >= 0;
}

// The line breaks where it has no finite value. A piece of no length is a dot, thanks to its round caps.
static void draw_line(FILE *file, const Line *line, const Axis *x, const Axis *y) {
    int64_t count = line->result->array.shape[0], stride = (int64_t)(x->highest / (2 * (RIGHT - LEFT))) + 1;
    fputs("<path", file);
    write_stroke(file, line);
    fputs(" d='", file);
    bool is_joined = false;
    for (int64_t start = 0, extremes[2]; start < count; start += stride) {
        bool has_points = find_extremes(line, start, start + stride < count ? start + stride : count, extremes);
        for (int i = extremes[0] == extremes[1]; i < 2 && has_points; i++) {
            double across = position_on(x, extremes[i]), up = position_on(y, value_at(line, extremes[i]));
            fprintf(file, is_joined ? "L%.2f %.2f" : "M%.2f %.2fh0", across, up);
            is_joined = true;
        }
        is_joined = has_points;
    }
    fputs("'/>\n", file);
}

static void draw_legend_entry(FILE *file, const Line *line, const Output *output) {
    const Result *result = line->result;
    int y = TOP + 10 + line->number * LEGEND_STEP;
    fprintf(file, "<line x1='%d' x2='%d' y1='%d' y2='%d'", RIGHT + 20, RIGHT + 44, y, y);
    write_stroke(file, line);
    fprintf(file, "/>\n<text x='%d' y='%d' fill='#222'>", RIGHT + 52, y + 4);
    if (result->name)
        write_text(file, result->name);
    else if (output->count > 1)
        fprintf(file, "result %td", result - output->results + 1);
    if (result->array.rank == 2) fprintf(file, "[:, %" PRId64 "]", line->column);
    fputs("</text>\n", file);
}

static void draw_lines(const Output *output, const Axis *x, const Axis *y, bool has_legend) {
    fputs("<g fill='none' stroke-width='1.75' stroke-linejoin='round' stroke-linecap='round'>\n", output->file);
    Line line = {output->results};
    for (; line.result < output->results + output->count; line.result++) {
        for (line.column = 0; line.column < column_count(&line.result->array); line.column++, line.number++) {
            draw_line(output->file, &line, x, y);
            if (has_legend) draw_legend_entry(output->file, &line, output);
        }
    }
    fputs("</g>\n", output->file);
}

// ---- The page ----

// Letters are taken to be 8 pixels wide, which few are.
static int legend_width(const Output *output) {
    size_t longest = 0;
    for (const Result *result = output->results; result < output->results + output->count; result++) {
        size_t length = result->name ? strlen(result->name) : output->count > 1 ? strlen("result 10") : 0;
        if (result->array.rank == 2) length += strlen("[:, 10]");
        if (length > longest) longest = length;
    }
    return 32 + 8 * (int)longest;
}

static bool can_plot(const Output *output, Failure *failure) {
    for (const Result *result = output->results; result < output->results + output->count; result++)
        if (result->array.rank != 1 && result->array.rank != 2)
            return failure_set(failure, "a plot takes [n] or [n, lines], but a result has rank %d", result->array.rank);
    return true;
}

static bool plot(const Output *output, Failure *failure) {
    int64_t longest = 0, line_count = 0;
    Range range = {INFINITY, -INFINITY};
    for (const Result *result = output->results; result < output->results + output->count; result++) {
        if (column_count(&result->array) > MOST_LINES - line_count)
            return failure_set(failure, "a plot has at most %d lines, one for each column; a .png shows a matrix",
                               MOST_LINES);
        line_count += column_count(&result->array);
        if (result->array.shape[0] > longest) longest = result->array.shape[0];
        range = array_range(&result->array, range);
    }
    Axis x = index_axis(longest), y = value_axis(range);
    x.from = label_room(&y);
    bool has_legend = line_count > 1 && line_count <= LEGEND_ENTRIES;
    int width = PAGE_WIDTH + (has_legend ? legend_width(output) : 0);

    FILE *file = output->file;
    fprintf(file,
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %d %d' role='img'"
            " font-family='sans-serif' font-size='12' fill='#222'>\n<title>",
            width, PAGE_HEIGHT, width, PAGE_HEIGHT);
    write_element(file, output->title, "title");
    fputs("<rect width='100%' height='100%' fill='white'/>\n", file);
    draw_axes(file, &x, &y);
    draw_titles(output, &x);
    draw_lines(output, &x, &y, has_legend);
    fputs("</svg>\n", file);
    return true;
}

const Format svg_format = {".svg", NULL, plot, can_plot, .takes_several = true};
