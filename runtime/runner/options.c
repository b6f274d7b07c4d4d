#include "runner/options.h"
#include "formats/literal.h"
#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_RUNS = 1000000, MOST_FRAMES = 1000000000, MOST_SAMPLE_RATE = 10000000 };
enum { MOST_FRAMES_PER_SECOND = 100 }; // all that a GIF can do

typedef enum {
    ENTRY,
    DEVICE,
    MEMORY,
    TARGET,
    NO_SPLIT,
    OUTPUT,
    SEED,
    DECIMAL,
    RATE,
    FRAMES,
    FPS,
    RUNS,
    JSON,
    CHECK,
    MARKDOWN,
    HELP,
    FOR_COMPILER
} Action;

typedef struct {
    const char *spelling;
    const char *value; // its name in the help, or NULL if the option takes none
    Action action;
    OptionGroup group; // 0 for every command
    const char *help;
} Option;

static const Option table[] = {
    {"--entry", "NAME", ENTRY, TAKES_ENTRY, "the entry to call; by default the only one, else `main`"},
    {"--device", "DEVICE", DEVICE, TAKES_DEVICE,
     "see `gpk devices`; by default GPK_DEVICE, else the first GPU, else cpu"},
    {"--memory", "SIZE", MEMORY, TAKES_TEAM,
     "use at most so much on each device, as in 512MiB; by default what is free"},
    {"--no-split", NULL, NO_SPLIT, TAKES_TARGET, "as for gpkc"},
    {"--target", "LIST", TARGET, TAKES_TARGET, "as for gpkc; by default cpu"},
    {"-o", "FILE", OUTPUT, TAKES_OUTPUTS, "write a result to a file; once for each result, in order"},
    {"-o", "FILE.gif", OUTPUT, TAKES_FRAMES, "write a GIF, instead of drawing in the terminal"},
    {"--frames", "N", FRAMES, TAKES_FRAMES, "by default 100, and on a terminal until Ctrl-C"},
    {"--fps", "N", FPS, TAKES_FRAMES, "frames per second; by default 25"},
    {"--rate", "N", RATE, TAKES_OUTPUTS, "samples per second of a sound result; by default the first sound argument's"},
    {"--decimal", "MARK", DECIMAL, TAKES_ARGUMENTS, "`point` or `comma`, for a table that does not show which it has"},
    {"--seed", "N", SEED, TAKES_ARGUMENTS, "other values for `random:` arguments; by default 0"},
    {"--runs", "N", RUNS, TAKES_RUNS, "time this many calls; by default, about a second's worth"},
    {"--json", NULL, JSON, TAKES_JSON, "print JSON"},
    {"--check", NULL, CHECK, TAKES_CHECK, "change nothing, and report each file that would change"},
    {"--markdown", NULL, MARKDOWN, TAKES_MARKDOWN, "print Markdown; without a module, the whole library's reference"},
    {"-I", "DIR", FOR_COMPILER, TAKES_SOURCE, "look for imports in this folder too"},
    {"-D", "NAME=VALUE", FOR_COMPILER, TAKES_SOURCE, "replace the value of a `const`"},
    {"--unchecked", NULL, FOR_COMPILER, TAKES_SOURCE, "drop bounds checks"},
    {"--no-fuse", NULL, FOR_COMPILER, TAKES_SOURCE, "store arrays instead of fusing them, for comparison"},
    {"--no-tile", NULL, FOR_COMPILER, TAKES_SOURCE, "do not tile loops, for comparison"},
    {"--force", "FORM", FOR_COMPILER, TAKES_SOURCE, "take this form of a kernel whatever the sizes, for testing"},
    {"--help", NULL, HELP, 0, "print this text"},
};
enum { OPTION_COUNT = sizeof table / sizeof *table, FIRST_LONG_CODE = 256 };

static bool is_taken(const Option *option, unsigned groups) { return (option->group & groups) == option->group; }
static bool is_long(const Option *option) { return option->spelling[1] == '-'; }

void options_print_help(unsigned groups) {
    for (const Option *option = table; option < table + OPTION_COUNT; option++)
        if (is_taken(option, groups))
            printf("  %s %-*s %s\n", option->spelling, 16 - (int)strlen(option->spelling),
                   option->value ? option->value : "", option->help);
}

// ---- The table, as getopt_long wants it ----

typedef struct {
    char letters[2 * OPTION_COUNT + 4];
    struct option names[OPTION_COUNT + 1];
} Grammar;

static int code_of(const Option *option) {
    return is_long(option) ? FIRST_LONG_CODE + (int)(option - table) : option->spelling[1];
}

static Grammar make_grammar(void) {
    Grammar grammar = {"+:h"};
    char *letter = strchr(grammar.letters, '\0');
    struct option *name = grammar.names;
    for (const Option *option = table; option < table + OPTION_COUNT; option++) {
        if (is_long(option))
            *name++ = (struct option){option->spelling + 2, option->value != NULL, NULL, code_of(option)};
        else
            letter += sprintf(letter, "%c%s", code_of(option), option->value ? ":" : "");
    }
    return grammar;
}

static const Option *option_with_code(int code, unsigned groups) {
    for (const Option *option = table; option < table + OPTION_COUNT; option++)
        if (is_taken(option, groups) && (code == code_of(option) || (code == 'h' && option->action == HELP)))
            return option;
    return NULL;
}

// ---- Parsing ----

static void add(Words *words, const char *word) { words->items[words->count++] = word; }

static Status read_count(const Option *option, const char *text, uint64_t least, uint64_t most, uint64_t *count) {
    char *end;
    errno = 0;
    *count = strtoull(text, &end, 10);
    if (isdigit((unsigned char)*text) && !*end && !errno && *count >= least && *count <= most) return STATUS_SUCCESS;
    return report(STATUS_USAGE, "%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not `%s`", option->spelling,
                  least, most, text);
}

static Status read_mark(const char *text, char *mark) {
    *mark = strcmp(text, "point") == 0 || strcmp(text, ".") == 0   ? '.'
            : strcmp(text, "comma") == 0 || strcmp(text, ",") == 0 ? ','
                                                                   : 0;
    return *mark ? STATUS_SUCCESS : report(STATUS_USAGE, "--decimal takes `point` or `comma`, not `%s`", text);
}

static Status apply(const Option *option, const char *value, Options *options) {
    switch (option->action) {
    case ENTRY: options->entry = value; break;
    case DEVICE: options->device = value; break;
    case MEMORY: return report_error(gpk_parse_bytes(value, &options->memory_bytes));
    case NO_SPLIT: options->no_split = true; break;
    case TARGET: options->target = value; break;
    case OUTPUT: add(&options->outputs, value); break;
    case SEED: return read_count(option, value, 0, UINT64_MAX, &options->seed);
    case DECIMAL: return read_mark(value, &options->decimal_mark);
    case RATE: return read_count(option, value, 1, MOST_SAMPLE_RATE, &options->sample_rate);
    case FRAMES: return read_count(option, value, 1, MOST_FRAMES, &options->frames);
    case FPS: return read_count(option, value, 1, MOST_FRAMES_PER_SECOND, &options->frames_per_second);
    case RUNS: return read_count(option, value, 1, MOST_RUNS, &options->runs);
    case JSON: options->json = true; break;
    case CHECK: options->check = true; break;
    case MARKDOWN: options->markdown = true; break;
    case HELP: options->help = true; break;
    case FOR_COMPILER:
        add(&options->compiler, option->spelling);
        if (option->value) add(&options->compiler, value);
        break;
    }
    return STATUS_SUCCESS;
}

static Status parse_option(int count, char **words, unsigned groups, Options *options) {
    Grammar grammar = make_grammar();
    const char *word = words[optind];
    int code = getopt_long(count, words, grammar.letters, grammar.names, NULL);
    const Option *option = option_with_code(code, groups);
    if (code == ':' || (option && option->value && !*optarg)) return report(STATUS_USAGE, "%s needs a value", word);
    if (!option)
        return report(STATUS_USAGE, "`gpk %s` has no option %s; see `gpk %s --help`", words[0], word, words[0]);
    return apply(option, optarg, options);
}

// `-` and `-:COLUMN` are standard input.
static bool is_option(const char *word) {
    return word[0] == '-' && word[1] && word[1] != ':' && !literal_is_meant(word);
}

static Words room_for(int count) { return (Words){allocate(count, sizeof(char *))}; }

Status options_parse(int count, char **words, unsigned groups, Options *options) {
    *options = (Options){.operands = room_for(count), .compiler = room_for(2 * count), .outputs = room_for(count)};
    const char *device = getenv("GPK_DEVICE");
    if (device && *device) options->device = device;

    // getopt_long sees only the words that are options, since it would take `-3` for one.
    bool only_operands = false;
    while (optind < count) {
        if (only_operands || !is_option(words[optind])) {
            add(&options->operands, words[optind++]);
        } else if (strcmp(words[optind], "--") == 0) {
            only_operands = true;
            optind++;
        } else {
            TRY(parse_option(count, words, groups, options));
        }
    }
    return STATUS_SUCCESS;
}

void options_free(Options *options) {
    free(options->operands.items);
    free(options->compiler.items);
    free(options->outputs.items);
}
