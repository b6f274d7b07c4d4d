#include "support/spelling.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_NAME = 64 };

static int least(int x, int y) { return x < y ? x : y; }
static int differ(char x, char y) { return tolower((unsigned char)x) != tolower((unsigned char)y); }

// How many letters must be added, dropped, changed or swapped with their neighbour. Case does not count.
static int edit_distance(const char *x, int m, const char *y, int n) {
    unsigned char table[LONGEST_NAME + 1][LONGEST_NAME + 1];
    for (int i = 0; i <= m; i++)
        for (int j = 0; j <= n; j++) {
            int edits = i + j;
            if (i && j)
                edits = least(least(table[i - 1][j], table[i][j - 1]) + 1,
                              table[i - 1][j - 1] + differ(x[i - 1], y[j - 1]));
            if (i > 1 && j > 1 && !differ(x[i - 1], y[j - 2]) && !differ(x[i - 2], y[j - 1]))
                edits = least(edits, table[i - 2][j - 2] + 1);
            table[i][j] = (unsigned char)edits;
        }
    return table[m][n];
}

void guess_offer(Guess *guess, const char *name) {
    int m = (int)strlen(guess->unknown), n = (int)strlen(name);
    if (m > LONGEST_NAME || n > LONGEST_NAME || strcmp(guess->unknown, name) == 0) return;
    int distance = edit_distance(guess->unknown, m, name, n);
    // One slip in three letters is believable. `x` and `xs` are alike too, but `x` and `y` are not.
    int believable = (m > n ? m : n) / 3 + (m + n == 3);
    if (distance > believable || (guess->best && distance >= guess->distance)) return;
    *guess = (Guess){guess->unknown, name, distance};
}

const char *guess_question(Arena *arena, const Guess *guess) {
    return guess->best ? arena_format(arena, "; did you mean `%s`?", guess->best) : "";
}
