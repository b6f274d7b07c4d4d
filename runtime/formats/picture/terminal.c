#include "formats/picture/terminal.h"
#include "formats/picture/render.h"
#include <math.h>
#include <string.h>

typedef struct {
    const Array *levels;
    int height, width; // in the terminal's pixels, of which there are no more than the picture has
} Canvas;

// The mean of the picture's pixels that fall on one of the terminal's.
static Colour colour_at(const Canvas *canvas, int row, int column) {
    int64_t height = canvas->levels->shape[0], width = canvas->levels->shape[1];
    int64_t top = row * height / canvas->height, bottom = (row + 1) * height / canvas->height;
    int64_t left = column * width / canvas->width, right = (column + 1) * width / canvas->width;
    int64_t red = 0, green = 0, blue = 0, count = (bottom - top) * (right - left);
    for (int64_t y = top; y < bottom; y++) {
        for (int64_t x = left; x < right; x++) {
            Colour colour = render_colour_at(canvas->levels, y * width + x);
            red += colour.red, green += colour.green, blue += colour.blue;
        }
    }
    return (Colour){red / count, green / count, blue / count};
}

enum { FOREGROUND = 38, BACKGROUND = 48 };

// Says nothing if that layer has the colour already.
static void set_colour(FILE *stream, int layer, Colour colour, Colour *current, bool is_first) {
    if (is_first || memcmp(&colour, current, sizeof colour) != 0)
        fprintf(stream, "\033[%d;2;%d;%d;%dm", layer, colour.red, colour.green, colour.blue);
    *current = colour;
}

static void draw_line(FILE *stream, const Canvas *canvas, int row) {
    Colour upper, lower;
    for (int column = 0; column < canvas->width; column++) {
        set_colour(stream, FOREGROUND, colour_at(canvas, row, column), &upper, column == 0);
        if (row + 1 < canvas->height)
            set_colour(stream, BACKGROUND, colour_at(canvas, row + 1, column), &lower, column == 0);
        fputs("▀", stream);
    }
    fputs("\033[0m\n", stream);
}

int terminal_draw(FILE *stream, const Array *levels, int columns, int lines) {
    double height = (double)levels->shape[0], width = (double)levels->shape[1];
    double scale = fmin(1, fmin(columns / width, 2 * lines / height));
    Canvas canvas = {levels, (int)fmax(1, round(height * scale)), (int)fmax(1, round(width * scale))};
    for (int row = 0; row < canvas.height; row += 2) draw_line(stream, &canvas, row);
    return (canvas.height + 1) / 2;
}
