// gpk, the runner. It reaches modules and devices through gpk.h alone, and compiles in another process.
#include "formats/format.h"
#include "runner/cluster.h"
#include "runner/commands/commands.h"
#include "runner/interrupt.h"
#include <limits.h>
#include <signal.h>
#include <string.h>

typedef struct {
    const char *name, *operands, *summary;
    const char *examples; // one to a line, without the command
    Status (*run)(const Options *options);
    unsigned groups; // of the options that it takes
    int most_operands;
} Command;

enum { CALLS = TAKES_SOURCE | TAKES_DEVICE | TAKES_ARGUMENTS | TAKES_ENTRY };

static const Command commands[] = {
    {"run", " FILE ARG...", "Run an entry of a .gpk or .gpkm file, and print or save its results",
     "saxpy.gpk 2.0 '[1,2,3]' y=y.npy -o out.npy\n"
     "saxpy.gpk 2.0 sales.csv:price sales.csv:tax -o plot.svg\n"
     "mandelbrot.gpk w=1920 h=1080 -o set.png\n"
     "gain.gpk voice.wav -o louder.flac\n"
     "softmax.gpk huge.npy -o out.npy --memory 8GiB --device cuda:all",
     command_run, CALLS | TAKES_OUTPUTS | TAKES_TEAM, INT_MAX},
    {"check", " FILE", "Report a program's errors without running it", "saxpy.gpk", command_check, TAKES_SOURCE, 1},
    {"compile", " FILE", "Write a program's module to standard output, through the cache",
     "saxpy.gpk --target sm_90 > saxpy.gpkm", command_compile, TAKES_SOURCE | TAKES_TARGET, 1},
    {"test", " FILE...", "Run `test` blocks", "*.gpk --device sim", command_test, TAKES_SOURCE | TAKES_DEVICE, INT_MAX},
    {"bench", " FILE ARG...", "Time an entry, with its data already on the device",
     "matmul.gpk random:4096x4096 random:4096x4096", command_bench, CALLS | TAKES_RUNS | TAKES_JSON, INT_MAX},
    {"profile", " FILE ARG...", "Show each kernel's launches and time, and on sim its memory traffic",
     "dot.gpk random:65536 random:65536 --device sim", command_profile, CALLS | TAKES_JSON | TAKES_TEAM, INT_MAX},
    {"animate", " FILE ARG...", "Call init(ARG...), then draw(state...) and step(state...) for each frame",
     "life.gpk\nheat.gpk side=200 --frames 60 --fps 20 -o heat.gif", command_animate,
     TAKES_SOURCE | TAKES_DEVICE | TAKES_ARGUMENTS | TAKES_FRAMES, INT_MAX},
    {"fmt", " FILE...", "Rewrite sources in the standard layout; - is a filter", "--check *.gpk", command_fmt,
     TAKES_CHECK, INT_MAX},
    {"doc", " [MODULE [NAME]]", "Show the documentation of a file or a standard module, or list those modules",
     "random normal", command_doc, TAKES_MARKDOWN, 2},
    {"info", " FILE", "List a module's entries, types and targets", "saxpy.gpkm", command_info,
     TAKES_SOURCE | TAKES_JSON, 1},
    {"devices", "", "List the devices here, and why a kind is missing", "--json", command_devices, TAKES_JSON, 0},
};
enum { COMMAND_COUNT = sizeof commands / sizeof *commands };

static void print_overview(FILE *stream) {
    fputs("usage: gpk COMMAND [OPTION...] [OPERAND...]\n\n", stream);
    for (const Command *command = commands; command < commands + COMMAND_COUNT; command++)
        fprintf(stream, "  %s%-*s  %s\n", command->name, 20 - (int)strlen(command->name), command->operands,
                command->summary);
    fputs("\n`gpk COMMAND --help` lists a command's options, and `gpk --version` prints the version.\n"
          "Exit status: 0 for success, 1 for an error of the program, 2 for a wrong command line or\n"
          "an unusable input, output or device.\n",
          stream);
}

static void print_arguments_help(void) {
    printf("\nAn ARG is one of these. NAME=ARG goes by name, and a parameter with a default may be left out.\n"
           "  a literal              2.0, -3, true, nan, '[[1,2],[3,4]]'\n"
           "  FILE                   %s\n"
           "  FILE:COLUMN,...        columns of a table, by header or by number from 1\n"
           "  FILE.npz:NAME          one array; the file alone gives each parameter its own\n"
           "  -  or  -:COLUMN,...    a table on standard input\n"
           "  raw:FILE               the file's bytes as elements\n"
           "  random:SHAPE[:LO..HI]  random:100x3:-1..1\n",
           format_extensions(false).text);
}

static void print_examples(const Command *command) {
    printf("\nexample%s:\n", strchr(command->examples, '\n') ? "s" : "");
    for (const char *line = command->examples; *line; line += *line == '\n') {
        int length = (int)strcspn(line, "\n");
        printf("  gpk %s %.*s\n", command->name, length, line);
        line += length;
    }
}

static Status print_help(const Command *command) {
    printf("usage: gpk %s [OPTION...]%s\n\n%s.\n\n", command->name, command->operands, command->summary);
    options_print_help(command->groups);
    if (command->groups & TAKES_ARGUMENTS) print_arguments_help();
    if (command->groups & TAKES_OUTPUTS)
        printf("\n-o takes %s, or raw:FILE.\nOne .npz, table or plot can take all results.\n",
               format_extensions(true).text);
    print_examples(command);
    return STATUS_SUCCESS;
}

static Status check_and_run(const Command *command, const Options *options) {
    if (options->help) return print_help(command);
    Words operands = options->operands;
    if (operands.count > command->most_operands)
        return report(STATUS_USAGE, "unexpected `%s`; usage: gpk %s%s", operands.items[command->most_operands],
                      command->name, command->operands);
    if (operands.count == 0 && command->most_operands > 0 && command->operands[1] != '[')
        return report(STATUS_USAGE, "no file is named; usage: gpk %s%s", command->name, command->operands);
    return command->run(options);
}

static Status run_command(int count, char **words) {
    for (const Command *command = commands; command < commands + COMMAND_COUNT; command++) {
        if (strcmp(words[0], command->name) != 0) continue;
        if (command->groups & TAKES_TEAM) TRY(cluster_join());
        Options options;
        Status status = options_parse(count, words, command->groups, &options);
        if (status == STATUS_SUCCESS) status = check_and_run(command, &options);
        options_free(&options);
        return cluster_leave(status);
    }
    return report(STATUS_USAGE, "`%s` is not a command; see `gpk --help`", words[0]);
}

static Status dispatch(int count, char **words) {
    if (count < 2) {
        print_overview(stderr);
        return STATUS_USAGE;
    }
    if (strcmp(words[1], "--help") == 0 || strcmp(words[1], "-h") == 0)
        print_overview(stdout);
    else if (strcmp(words[1], "--version") == 0)
        printf("gpk %s\n", gpk_version());
    else
        return run_command(count - 1, words + 1);
    return STATUS_SUCCESS;
}

int main(int count, char **words) {
    signal(SIGXFSZ, SIG_IGN); // so that a file too large is an error to report and clean up after
    signal(SIGCHLD, SIG_DFL); // a parent that ignores it would otherwise hide gpkc's status from us
    interrupt_install();
    Status status = dispatch(count, words);
    if (fflush(stdout) != 0 || ferror(stdout)) return report(STATUS_USAGE, "cannot write to standard output: %m");
    return status;
}
