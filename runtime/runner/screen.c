#include "runner/screen.h"
#include "core/clock.h"
#include "formats/picture/terminal.h"
#include <math.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define HIDE_CURSOR "\033[?25l"
#define SHOW_CURSOR "\033[?25h"
#define ERASE_BELOW "\033[J"

// Ctrl-C may come in the middle of a line and of an escape sequence. The next one ends that.
static void restore(const char *text) {
    if (write(STDOUT_FILENO, text, strlen(text)) < 0) return;
}

// A frame that is late does not hurry the ones after it.
static void wait_until_due(Screen *screen) {
    double now = clock_now();
    if (now < screen->due) usleep((useconds_t)((screen->due - now) * 1e6));
    screen->due = fmax(now, screen->due) + 1.0 / screen->frames_per_second;
}

void screen_show(Screen *screen, const Array *levels) {
    struct winsize size;
    bool is_terminal = ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0;
    if (!is_terminal || size.ws_col == 0 || size.ws_row < 2) size = (struct winsize){.ws_row = 24, .ws_col = 80};
    if (is_terminal) wait_until_due(screen);
    if (is_terminal && !screen->cleanup.undo) {
        screen->cleanup = (Cleanup){restore, "\033[0m" ERASE_BELOW SHOW_CURSOR "\n"};
        interrupt_add(&screen->cleanup);
        fputs(HIDE_CURSOR, stdout);
    }
    if (screen->lines > 0) printf("\033[%dF", screen->lines);
    screen->lines = terminal_draw(stdout, levels, size.ws_col, size.ws_row - 1);
    fputs(ERASE_BELOW, stdout);
    fflush(stdout);
}

void screen_close(Screen *screen) {
    if (screen->cleanup.undo) restore(SHOW_CURSOR);
    interrupt_remove(&screen->cleanup);
}
