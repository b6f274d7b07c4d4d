// Holds the functions of one `f32` to the C library's `double` ones at every argument, and prints each worst error.
//
//     every-float MODULE STEP [FUNCTION...]
//
// MODULE is Inputs/one_argument.gpk, compiled. The floats come in runs of 8192, and every STEP-th run is taken.
// GPK_DEVICE names the device. Errors are measured as in Inputs/functions.py.
#include <gpk.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { RUN = 1 << 13 };
#define SIGN UINT32_C(0x80000000)

typedef struct {
    const char *name;
    double (*truth)(double);
    double bound;
    double parity;         // f(-x) / f(x), or 0 if that varies
    double negative_floor; // for x < 0, a smaller result is measured in units of this one's last place
} Function;

static double reciprocal_root(double x) { return 1 / sqrt(x); }

static const Function functions[] = {
    {"rsqrt", reciprocal_root, 4},
    {"cbrt", cbrt, 4, -1},
    {"exp", exp, 4},
    {"exp2", exp2, 4},
    {"expm1", expm1, 4},
    {"sinh", sinh, 4, -1},
    {"cosh", cosh, 4, 1},
    {"tanh", tanh, 4, -1},
    {"log", log, 4},
    {"log2", log2, 4},
    {"log10", log10, 4},
    {"log1p", log1p, 4},
    {"sin", sin, 4, -1},
    {"cos", cos, 4, 1},
    {"tan", tan, 4, -1},
    {"asin", asin, 4, -1},
    {"acos", acos, 4},
    {"atan", atan, 4, -1},
    {"erf", erf, 16, -1},
    {"erfc", erfc, 16},
    {"lgamma", lgamma, 16, .negative_floor = 4},
};

typedef struct {
    const Function *function;
    gpk_device *device;
    gpk_function *entry;
    float arguments[RUN], results[RUN];
    double truths[RUN];
    struct {
        double error, truth;
        float argument, result;
    } worst;
} Sweep;

static void check(gpk_error *error) {
    if (!error) return;
    fprintf(stderr, "%s\n", gpk_error_message(error));
    exit(2);
}

static void evaluate_run(Sweep *s, uint32_t first) {
    for (uint32_t i = 0; i < RUN; i++) memcpy(&s->arguments[i], &(uint32_t){first + i}, sizeof(float));
    gpk_array *x, *y;
    check(gpk_array_create(s->device, GPK_F32, 1, &(int64_t){RUN}, s->arguments, &x));
    check(gpk_call(s->entry, &x, 1, &y, 1, NULL));
    check(gpk_array_download(y, s->results));
    gpk_array_free(x);
    gpk_array_free(y);
}

// The C library is slowest where it overflows or has no value. Only there, or where a function has become flat, does it
// give the same `double` at both ends of a run.
static void find_truths(Sweep *s) {
    double first = s->function->truth(s->arguments[0]), last = s->function->truth(s->arguments[RUN - 1]);
    if (first == last || (isnan(first) && isnan(last)))
        for (int i = 0; i < RUN; i++) s->truths[i] = first;
    else
        for (int i = 0; i < RUN; i++) s->truths[i] = s->function->truth(s->arguments[i]);
}

static inline double clamp(double x, double low, double high) {
    x = x < low ? low : x;
    return x > high ? high : x;
}

// Without a branch or a call, so that the loop around it takes vectors.
static inline double error_in_ulp(double result, double truth, double floor) {
    double size = clamp(fabs(truth), floor ? floor : 0x1p-126, 0x1p127), per_unit;
    uint64_t bits;
    memcpy(&bits, &size, sizeof bits);
    bits = (2 * 1023 + 23 - (bits >> 52)) << 52;
    memcpy(&per_unit, &bits, sizeof bits);
    double error = fabs(clamp(result, -0x1p128, 0x1p128) - clamp(truth, -0x1p128, 0x1p128)) * per_unit;
    bool is_wrong = (error != error) | ((copysign(1, result) != copysign(1, truth)) & (floor == 0));
    is_wrong |= ((truth == 0) | (fabs(truth) == INFINITY)) & (result != truth);
    error = is_wrong ? INFINITY : error;
    return ((truth != truth) & (result != result)) ? 0 : error;
}

static void compare_run(Sweep *s, double floor) {
    int64_t worse = 0;
    for (int i = 0; i < RUN; i++) worse += error_in_ulp(s->results[i], s->truths[i], floor) > s->worst.error;
    for (int i = 0; worse && i < RUN; i++) {
        double error = error_in_ulp(s->results[i], s->truths[i], floor);
        if (error <= s->worst.error) continue;
        s->worst.error = error, s->worst.truth = s->truths[i];
        s->worst.argument = s->arguments[i], s->worst.result = s->results[i];
    }
}

static void sweep_both_signs(Sweep *s, uint32_t first) {
    evaluate_run(s, first);
    find_truths(s);
    compare_run(s, 0);
    evaluate_run(s, SIGN | first);
    double parity = s->function->parity;
    if (parity)
        for (int i = 0; i < RUN; i++) s->truths[i] *= parity;
    else
        find_truths(s);
    compare_run(s, s->function->negative_floor);
}

static bool is_within_bound(gpk_device *device, gpk_module *module, const Function *function, uint64_t step) {
    char name[32];
    snprintf(name, sizeof name, "%s_of", function->name);
    Sweep s = {function, device};
    check(gpk_function_load(device, gpk_module_find_entry(module, name), &s.entry));
    for (uint64_t first = 0; first < SIGN; first += step * RUN) sweep_both_signs(&s, (uint32_t)first);
    gpk_function_free(s.entry);
    bool is_within = s.worst.error <= function->bound;
    printf("%-4s %6.3f ulp  %s(%.9g) = %.9g, for %.12g\n", is_within ? "ok" : "FAIL", s.worst.error, function->name,
           s.worst.argument, s.worst.result, s.worst.truth);
    fflush(stdout);
    return is_within;
}

static const Function *function_named(const char *name) {
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++)
        if (strcmp(functions[i].name, name) == 0) return &functions[i];
    fprintf(stderr, "no function is named %s\n", name);
    exit(2);
}

int main(int count, char **words) {
    uint32_t step = count > 2 ? (uint32_t)strtoul(words[2], NULL, 10) : 0;
    if (step == 0) return fputs("usage: every-float MODULE STEP [FUNCTION...]\n", stderr), 2;
    gpk_device *device;
    gpk_module *module;
    check(gpk_device_open(getenv("GPK_DEVICE"), &device));
    check(gpk_module_load_file(words[1], &module));
    bool passed = true;
    for (int i = 3; i < count; i++) passed &= is_within_bound(device, module, function_named(words[i]), step);
    for (size_t i = 0; count == 3 && i < sizeof functions / sizeof *functions; i++)
        passed &= is_within_bound(device, module, &functions[i], step);
    gpk_module_free(module);
    gpk_device_free(device);
    return !passed;
}
