// make-module OUTPUT TARGET[@PROCESSOR]...: wraps program.c in a module, as gpkc would.
#include "core/descriptor.h"
#include "program.h"
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (int)(sizeof(array) / sizeof *(array))
#define VALUES(...)                                                                                                    \
    (ValueDescriptor[]) { __VA_ARGS__ }
#define SCALAR(name) {name, {"i64", 0}, "i64"}
#define VECTOR(name) {name, {"i64", 1}, "[n]i64"}

#if defined(__x86_64__)
#define PROCESSOR "x86-64"
#else
#define PROCESSOR "aarch64"
#endif

static const int64_t ten = 10, swap[] = {1, 0};

static EntryDescriptor entries[] = {
    {"add", "Adds to each.", false, VALUES(VECTOR("x"), {"amount", {"i64", 0}, "i64", true, {0}, {&ten, sizeof ten}}),
     VALUES(VECTOR("sum")), 2, 1},
    {"gather", NULL, false, VALUES(VECTOR("x"), {"indices", {"i64", 1}, "[m]i64", true, {2}, {swap, sizeof swap}}),
     VALUES(VECTOR(NULL)), 2, 1},
    {"check", NULL, false, VALUES(VECTOR("indices"), SCALAR("size"), SCALAR("then")), NULL, 3, 0},
    {"talk", NULL, false, VALUES(VECTOR("x"), SCALAR("lines")), NULL, 2, 0},
    {"set", NULL, false, VALUES(VECTOR("x"), VECTOR("y")),
     VALUES(VECTOR(NULL), VECTOR(NULL), SCALAR(NULL), {NULL, {"bool", 0}, "bool"}), 2, 4},
    {"churn", NULL, false, VALUES(SCALAR("bytes"), SCALAR("growth"), SCALAR("steps")), NULL, 3, 0},
    {"misbehave", NULL, false, VALUES(VECTOR("x"), SCALAR("how")), VALUES(VECTOR(NULL)), 2, 1},
    {"nothing", NULL, true},
};

static KernelDescriptor kernels[] = {
    [KERNEL_ADD] = {"add_kernel", "program.gpk", 1, 1, 0, 4},
    [KERNEL_CHECK] = {"check_kernel", "program.gpk", 2, 1, 0, 3, .can_fail = true},
    [KERNEL_GATHER] = {"gather_kernel", "program.gpk", 3, 1, 0, 4, .needs_valid_input = true},
    [KERNEL_PRINT] = {"print_kernel", "program.gpk", 4, 1, 0, 1, .prints = true},
};

static SiteDescriptor sites[] = {
    [SITE_ALLOCATE] = {"program.gpk", 1, 5, "    zeros(n)\n    ^\n"},
    [SITE_BOUNDS] = {"program.gpk", 2, 7, "    x[i]\n      ^\n",
                     (PieceDescriptor[]){{"index "}, {NULL, {"i64"}}, {" is outside 0.."}, {NULL, {"i64"}}}, 4},
    [SITE_LINE] = {"program.gpk", 4, 1, "", (PieceDescriptor[]){{"line "}, {NULL, {"i64"}}, {" "}, {NULL, {"f32"}}}, 4},
    [SITE_ARRAY] = {"program.gpk", 5, 1, "", (PieceDescriptor[]){{"100%s "}, {NULL, {"i64", 1}}}, 2},
};

// Only `talk` has the last kernel, which prints.
static int kernel_count(const EntryDescriptor *entry) {
    return entry->is_test ? 0 : strcmp(entry->name, "talk") == 0 ? KERNEL_COUNT : KERNEL_PRINT;
}

static Bytes make_ptx(const char *target) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out) err(1, "open_memstream");
    fprintf(out, ".version 8.7\n.target %s\n.address_size 64\n", target);
    for (int i = 0; i < KERNEL_COUNT; i++) {
        fprintf(out, ".visible .entry %s(.param .u64 .ptr .global status", kernels[i].name);
        for (int j = 1; j < kernels[i].parameter_count; j++) fprintf(out, ", .param .u64 p%d", j);
        fprintf(out, ")\n.reqntid %d\n{ ret; }\n", kernels[i].threads);
    }
    fclose(out);
    return (Bytes){text, size};
}

// An AMD card gets whole waves, so that a launch can have more threads than blocks.
enum { WAVE = 64 };

static KernelDescriptor *kernels_for(const char *target) {
    static KernelDescriptor in_waves[KERNEL_COUNT];
    for (int i = 0; i < KERNEL_COUNT; i++) {
        in_waves[i] = kernels[i];
        in_waves[i].threads = WAVE;
    }
    return strncmp(target, "gfx", 3) == 0 ? in_waves : kernels;
}

// Has LLVM make empty kernels, and the metadata for them. A target ID's "xnack-" is its feature "-xnack".
static Bytes make_code_object(const char *target_id) {
    enum { MOST_BYTES = 1 << 16 };
    char *command = NULL, *bytes = malloc(MOST_BYTES);
    size_t size = 0;
    FILE *out = open_memstream(&command, &size);
    if (!out || !bytes) err(1, "no memory");
    fprintf(out, "llc -mtriple=amdgcn-amd-amdhsa -filetype=obj -mcpu=%.*s", (int)strcspn(target_id, ":"), target_id);
    for (const char *at = target_id; (at = strchr(at, ':'));) {
        int length = (int)strcspn(++at, "+-");
        fprintf(out, " -mattr=%c%.*s", at[length], length, at);
    }
    fputs(" <<'END' | ld.lld -shared /dev/stdin -o -\n", out);
    for (int i = 0; i < KERNEL_COUNT; i++) {
        fprintf(out, "define amdgpu_kernel void @%s(ptr addrspace(1)", kernels[i].name);
        for (int j = 1; j < kernels[i].parameter_count; j++) fputs(", i64", out);
        fprintf(out, ") \"amdgpu-flat-work-group-size\"=\"1,%d\" { ret void }\n", WAVE);
    }
    fputs("!llvm.module.flags = !{!0}\n!0 = !{i32 1, !\"amdhsa_code_object_version\", i32 500}\nEND\n", out);
    fclose(out);

    FILE *in = popen(command, "r"); // NOLINT(bugprone-command-processor): it is a pipeline, from the test's own words
    size = in ? fread(bytes, 1, MOST_BYTES, in) : 0;
    if (!in || pclose(in) != 0) errx(1, "this failed: %s", command);
    free(command);
    return (Bytes){bytes, size};
}

static Bytes make_device_code(const char *target) {
    if (strncmp(target, "gfx", 3) == 0) return make_code_object(target);
    return strcmp(target, "cpu") == 0 ? (Bytes){0} : make_ptx(target);
}

static Bytes read_program(void) {
    static char bytes[1 << 20];
    FILE *file = fopen(PROGRAM_PATH, "rb");
    if (!file) err(1, PROGRAM_PATH);
    size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    return (Bytes){bytes, size};
}

int main(int argc, char **argv) {
    enum { MOST_TARGETS = 8 };
    static TargetDescriptor targets[MOST_TARGETS];
    static CodeDescriptor codes[MOST_TARGETS][COUNT(entries)];
    if (argc < 2 || argc - 2 > MOST_TARGETS) errx(2, "usage: make-module OUTPUT TARGET[@PROCESSOR]...");
    for (int i = 0; i < argc - 2; i++) {
        char *processor = argv[i + 2], *name = strsep(&processor, "@");
        Bytes code = make_device_code(name);
        targets[i] = (TargetDescriptor){name, processor ? processor : PROCESSOR, read_program(), codes[i]};
        for (int j = 0; j < COUNT(entries); j++)
            codes[i][j] = (CodeDescriptor){code, kernels_for(name), sites, kernel_count(&entries[j]), SITE_COUNT};
    }
    Bytes module = container_write(&(ModuleDescriptor){"by hand", entries, targets, COUNT(entries), argc - 2});
    FILE *file = fopen(argv[1], "wb");
    if (!file || fwrite(module.data, 1, module.size, file) != module.size || fclose(file) != 0) err(1, "%s", argv[1]);
    free((void *)module.data);
    return 0;
}
