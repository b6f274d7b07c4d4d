#include "driver/options.h"

#include "schedule/forms.h"
#include "support/terminal.h"
#include <getopt.h>
#include <string.h>

static const char help[] =
    "Usage: gpkc FILE [OPTION...]\n"
    "Compile a .gpk program. By default, write a module for cpu and sm_80 to the current folder.\n"
    "\n"
    "  --target LIST        targets, with commas between: cpu, sim, sim64, sm_75 and later, gfx90a and its like\n"
    "  --emit KIND          module, or to standard output: ptx, amdgcn, hsaco, llvm, ir (after fusion) or\n"
    "                       kernels (after scheduling); none only checks the program;\n"
    "                       html is a page that links source lines, kernels and their assembly;\n"
    "                       library writes NAME.h and libNAME.so, with a C function for each entry\n"
    "  -o FILE              where to write; - is standard output. For a library, the folder\n"
    "  -I FOLDER            where to look for imports\n"
    "  -D NAME=VALUE        replace the value of a const of the main file\n"
    "  --explain            say how the program became kernels; writes a module only with -o\n"
    "  --unchecked          drop bounds checks\n"
    "  --no-fuse, --no-tile leave out an optimisation, to compare results and timings\n"
    "  --no-split           leave out the code that runs an entry in pieces, which halves the time to compile\n"
    "  --tests              compile the file's test blocks instead of its entries\n"
    "  --dependencies FILE  list the sources that were read or looked for, with their hashes\n"
    "  --depfile FILE       list the sources as a rule, for make and ninja\n"
    "  --help, --version\n"
    "\n"
    "For work on the compiler. FILE may also be IR as text, with a name that ends in .ir:\n"
    "  --force FORM         take this form of a kernel wherever the sizes would choose among several\n"
    "  --print-after PASS   write the IR after a pass, or after all, to standard error\n"
    "  --pass PASS          run only the passes that are named so, and write the IR\n"
    "  --time-passes        write the time of each stage to standard error\n"
    "\n"
    "Examples:\n"
    "  gpkc saxpy.gpk                                    write saxpy.gpkm, for `gpk run`\n"
    "  gpkc saxpy.gpk --target cpu,sm_90,gfx942          the same, for these devices\n"
    "  gpkc softmax.gpk --explain --target sm_90         see which kernels and arrays it needs\n"
    "  gpkc softmax.gpk --emit ptx --target sm_90        read its PTX\n"
    "  gpkc softmax.gpk --emit html -o softmax.html      explore both in a browser\n"
    "  gpkc life.gpk -D SIZE=512 --emit library -o out   write out/life.h and out/liblife.so\n"
    "\n"
    "Exit status: 0 for success, 1 for an error in the program, 2 for a wrong command line or an unusable file.\n";

static const char *const emit_names[] = {
    [EMIT_MODULE] = "module", [EMIT_PTX] = "ptx",  [EMIT_AMDGCN] = "amdgcn",   [EMIT_HSACO] = "hsaco",
    [EMIT_LLVM] = "llvm",     [EMIT_IR] = "ir",    [EMIT_KERNELS] = "kernels", [EMIT_LIBRARY] = "library",
    [EMIT_HTML] = "html",     [EMIT_NONE] = "none"};

typedef enum {
    FLAG_UNKNOWN = '?',
    FLAG_LACKS_VALUE = ':',
    FLAG_INPUT = 1,
    FLAG_OUTPUT = 'o',
    FLAG_INCLUDE = 'I',
    FLAG_DEFINE = 'D',
    FLAG_HELP = 'h',
    FLAG_VERSION = 256,
    FLAG_TARGET,
    FLAG_EMIT,
    FLAG_EXPLAIN,
    FLAG_UNCHECKED,
    FLAG_NO_FUSE,
    FLAG_NO_TILE,
    FLAG_NO_SPLIT,
    FLAG_TESTS,
    FLAG_DEPENDENCIES,
    FLAG_DEPFILE,
    FLAG_FORCE,
    FLAG_PRINT_AFTER,
    FLAG_PASS,
    FLAG_TIME_PASSES,
} Flag;

static const struct option long_flags[] = {
    {"help", no_argument, NULL, FLAG_HELP},
    {"version", no_argument, NULL, FLAG_VERSION},
    {"target", required_argument, NULL, FLAG_TARGET},
    {"emit", required_argument, NULL, FLAG_EMIT},
    {"explain", no_argument, NULL, FLAG_EXPLAIN},
    {"unchecked", no_argument, NULL, FLAG_UNCHECKED},
    {"no-fuse", no_argument, NULL, FLAG_NO_FUSE},
    {"no-tile", no_argument, NULL, FLAG_NO_TILE},
    {"no-split", no_argument, NULL, FLAG_NO_SPLIT},
    {"tests", no_argument, NULL, FLAG_TESTS},
    {"dependencies", required_argument, NULL, FLAG_DEPENDENCIES},
    {"depfile", required_argument, NULL, FLAG_DEPFILE},
    {"force", required_argument, NULL, FLAG_FORCE},
    {"print-after", required_argument, NULL, FLAG_PRINT_AFTER},
    {"pass", required_argument, NULL, FLAG_PASS},
    {"time-passes", no_argument, NULL, FLAG_TIME_PASSES},
    {0},
};

typedef struct {
    Arena *arena;
    Options *options;
    bool has_emit;
    const char *answer; // to `--help` or `--version`
} Parser;

Status usage_error(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    terminal_write_message(stderr, "gpkc: error: ");
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    return STATUS_USAGE;
}

static bool has_suffix(const char *text, const char *suffix) {
    size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

// ---- One option at a time ----

static Status add_target(Parser *parser, const char *name) {
    Target target;
    if (!target_find(name, &target)) return usage_error("unknown target `%s`; the targets are %s", name, target_names);
    LIST_EACH (earlier, parser->options->targets)
        if (strcmp(earlier.name, name) == 0) return STATUS_SUCCESS;
    LIST_PUSH(parser->arena, parser->options->targets, target);
    return STATUS_SUCCESS;
}

static Status add_targets(Parser *parser, const char *list) {
    Status status = STATUS_SUCCESS;
    for (char *rest = arena_text(parser->arena, list, strlen(list)); rest && status == STATUS_SUCCESS;)
        status = add_target(parser, strsep(&rest, ","));
    return status;
}

static Status set_emit(Parser *parser, const char *name) {
    parser->has_emit = true;
    for (int kind = 0; kind < COUNT_OF(emit_names); kind++) {
        parser->options->emit = (Emit)kind;
        if (strcmp(name, emit_names[kind]) == 0) return STATUS_SUCCESS;
    }
    return usage_error(
        "cannot emit `%s`; the kinds are module, library, ptx, amdgcn, hsaco, html, llvm, ir, kernels and none", name);
}

static Status add_definition(Parser *parser, const char *text) {
    const char *equals = strchr(text, '=');
    if (!equals || equals == text) return usage_error("-D takes NAME=VALUE, not `%s`", text);
    Definition definition = {arena_text(parser->arena, text, equals - text), equals + 1};
    LIST_PUSH(parser->arena, parser->options->check.definitions, definition);
    return STATUS_SUCCESS;
}

static Status require_pass(Parser *parser, const char *name) {
    if (pipeline_has_pass(name)) return STATUS_SUCCESS;
    return usage_error("unknown pass `%s`; the passes are %s", name, pipeline_pass_names(parser->arena));
}

static Status force_form(Parser *parser, const char *name) {
    if (!form_exists(name)) return usage_error("unknown form `%s`; the forms are %s", name, form_list(parser->arena));
    LIST_PUSH(parser->arena, parser->options->pipeline.options.forced, name);
    return STATUS_SUCCESS;
}

static Status set_path(const char **path, const char *what, const char *value) {
    if (*path) return usage_error("there can be only one %s, but both `%s` and `%s` are given", what, *path, value);
    if (!*value) return usage_error("the name of the %s is empty", what);
    *path = value;
    return STATUS_SUCCESS;
}

// `word` is the last one that was read.
static Status take_flag(Parser *parser, Flag flag, const char *value, const char *word) {
    Options *options = parser->options;
    PassOptions *passes = &options->pipeline.options;
    switch (flag) {
    case FLAG_UNKNOWN:
        if (optopt > 0 && optopt < FLAG_VERSION) word = arena_format(parser->arena, "-%c", optopt);
        return usage_error("unknown option `%s`; see gpkc --help", word);
    case FLAG_LACKS_VALUE: return usage_error("the option `%s` needs a value", word);
    case FLAG_INPUT: return set_path(&options->input, "input file", value);
    case FLAG_OUTPUT: return set_path(&options->output, "output file", value);
    case FLAG_DEPENDENCIES: return set_path(&options->dependencies, "dependency file", value);
    case FLAG_DEPFILE: return set_path(&options->depfile, "depfile", value);
    case FLAG_INCLUDE: LIST_PUSH(parser->arena, options->check.include_folders, value); break;
    case FLAG_DEFINE: return add_definition(parser, value);
    case FLAG_HELP: parser->answer = help; break;
    case FLAG_VERSION: parser->answer = "gpkc " GPK_VERSION "\n"; break;
    case FLAG_TARGET: return add_targets(parser, value);
    case FLAG_EMIT: return set_emit(parser, value);
    case FLAG_EXPLAIN: options->explain = true; break;
    case FLAG_UNCHECKED: passes->unchecked = true; break;
    case FLAG_NO_FUSE: passes->no_fuse = true; break;
    case FLAG_NO_TILE: passes->no_tile = true; break;
    case FLAG_NO_SPLIT: options->no_split = true; break;
    case FLAG_TESTS: options->check.with_tests = true; break;
    case FLAG_FORCE: return force_form(parser, value);
    case FLAG_TIME_PASSES: options->pipeline.time_passes = true; break;
    case FLAG_PRINT_AFTER:
        options->pipeline.print_after = value;
        return strcmp(value, "all") == 0 ? STATUS_SUCCESS : require_pass(parser, value);
    case FLAG_PASS: LIST_PUSH(parser->arena, options->passes, value); return require_pass(parser, value);
    }
    return STATUS_SUCCESS;
}

// ---- The options together ----

static const char *stem_of(Arena *arena, const char *input) {
    const char *name = basename(input), *dot = strrchr(name, '.');
    return arena_text(arena, name, dot && dot != name ? (size_t)(dot - name) : strlen(name));
}

static Status settle_library(Arena *arena, Options *options) {
    const char *name = stem_of(arena, options->input), *folder = options->output ? options->output : ".";
    if (strcmp(folder, "-") == 0) return usage_error("a library is two files, so -o takes a folder");
    if (options->check.with_tests) return usage_error("a library has entries, and cannot have --tests");
    if (strcmp(name, "gpk") == 0) return usage_error("gpk.h and libgpk.so are gpk's own; rename %s", options->input);
    options->library.name = name;
    options->library.folder = folder;
    options->library.header = arena_format(arena, "%s/%s.h", folder, name);
    options->output = arena_format(arena, "%s/lib%s.so", folder, name);
    return STATUS_SUCCESS;
}

static Status settle_output(Parser *parser) {
    Options *options = parser->options;
    if (options->passes.count) {
        if (parser->has_emit && options->emit != EMIT_IR) return usage_error("--pass emits only IR");
        options->emit = EMIT_IR;
    }
    if (options->emit == EMIT_LIBRARY) return settle_library(parser->arena, options);
    if (options->emit == EMIT_NONE)
        return options->output ? usage_error("--emit none has nothing for -o") : STATUS_SUCCESS;
    if (!options->output && options->emit != EMIT_MODULE) options->output = "-";
    if (!options->output && !options->explain)
        options->output = arena_format(parser->arena, "%s.gpkm", stem_of(parser->arena, options->input));
    return STATUS_SUCCESS;
}

static bool has_one_target(const Options *options, Backend backend) {
    return options->targets.count == 1 && options->targets.items[0].backend == backend;
}

static Status settle_targets(Parser *parser) {
    Options *options = parser->options;
    bool writes_module = (options->emit == EMIT_MODULE || options->emit == EMIT_LIBRARY) && options->output;
    bool is_for_amd = options->emit == EMIT_AMDGCN || options->emit == EMIT_HSACO;
    if (options->targets.count == 0 && !is_for_amd) return add_targets(parser, writes_module ? "cpu,sm_80" : "sm_80");
    if (options->emit == EMIT_PTX && !has_one_target(options, BACKEND_NVIDIA))
        return usage_error("--emit ptx needs one NVIDIA target, such as --target sm_90");
    if (options->emit == EMIT_HTML && !has_one_target(options, BACKEND_NVIDIA) && !has_one_target(options, BACKEND_AMD))
        return usage_error("--emit html needs one GPU target, such as --target sm_90 or --target gfx942");
    if (is_for_amd && !has_one_target(options, BACKEND_AMD))
        return usage_error("--emit %s needs one AMD target, such as --target gfx942", emit_names[options->emit]);
    return STATUS_SUCCESS;
}

static Status settle(Parser *parser) {
    Options *options = parser->options;
    if (!options->input) return usage_error("no input file; see gpkc --help");
    if (has_suffix(options->input, ".gpkm"))
        return usage_error("%s is a compiled module; `gpk run` and `gpk info` take it", options->input);
    options->input_is_ir = has_suffix(options->input, ".ir");
    if (options->input_is_ir && options->check.definitions.count)
        return usage_error("IR has no const for -D to replace");
    if (options->emit == EMIT_HTML && options->input_is_ir) return usage_error("--emit html needs a source, not IR");
    if (options->emit == EMIT_HTML) options->explain = false; // the page holds what it would say
    if (options->explain) options->pipeline.options.explanation = stdout;
    Status status = settle_output(parser);
    if (status == STATUS_SUCCESS && options->depfile && (!options->output || strcmp(options->output, "-") == 0))
        return usage_error("--depfile needs a file to make a rule for; name one with -o");
    return status == STATUS_SUCCESS ? settle_targets(parser) : status;
}

bool options_parse(Arena *arena, int count, char **words, Options *options, Status *status) {
    Parser parser = {arena, options};
    *options = (Options){0};
    *status = STATUS_SUCCESS;
    for (int flag; *status == STATUS_SUCCESS && (flag = getopt_long(count, words, "-:o:I:D:h", long_flags, NULL)) >= 0;)
        *status = take_flag(&parser, (Flag)flag, optarg, words[optind - 1]);
    for (int i = optind; *status == STATUS_SUCCESS && i < count; i++) // what follows `--`
        *status = take_flag(&parser, FLAG_INPUT, words[i], words[i]);
    if (*status != STATUS_SUCCESS) return false;
    if (parser.answer) {
        fputs(parser.answer, stdout);
        return false;
    }
    *status = settle(&parser);
    return *status == STATUS_SUCCESS;
}
