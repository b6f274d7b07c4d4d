// What every call has in common: counting, tracing, settings and planted failures.
#include "fake.h"
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NAME_OF(ours, cuda, suffix, hip, parameters) {"fake_" #ours, FAKE_SYMBOL(cuda, suffix, hip)},
static const struct {
    const char *function, *symbol;
} names[] = {SHARED_FUNCTIONS(NAME_OF)};

static long long call_count;
static const char *failed_name = "";
static DriverResult last_failure, lasting_failure;

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

int take_turn(void) { return pthread_mutex_lock(&lock); }

void end_turn(const int *turn) {
    (void)turn;
    pthread_mutex_unlock(&lock);
}

void misuse(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("fake " FAKE_NAME ": misuse: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    abort();
}

const char *setting(const char *name) {
    char variable[64];
    snprintf(variable, sizeof variable, FAKE_PREFIX "%s", name);
    return getenv(variable);
}

long long number_setting(const char *name, long long otherwise) {
    const char *text = setting(name);
    return text ? strtoll(text, NULL, 10) : otherwise;
}

const char *failed_call(void) { return failed_name; }

bool has_failed(const char *name) { return lasting_failure || strcmp(failed_name, name) == 0; }

DriverResult unsuccessful(DriverResult result) { return last_failure = result; }

DriverResult take_last_failure(void) {
    DriverResult result = last_failure;
    last_failure = 0;
    return result;
}

static const char *symbol_of(const char *function) {
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strcmp(names[i].function, function) == 0) return names[i].symbol;
    return function;
}

DriverResult begin_call(const char *function) {
    const char *name = symbol_of(function);
    if (setting("TRACE")) fprintf(stderr, "%s\n", name);
    Graph *capture = current_capture();
    REQUIRE(!capture || strcmp(function, "fake_launch") == 0 || strcmp(function, "fake_set_bytes") == 0 ||
                strcmp(function, "fake_copy_on_device") == 0,
            "%s was called during a capture", name);
    const char *plan = setting("FAIL");
    call_count++;
    if (lasting_failure) return unsuccessful(lasting_failure);
    if (!plan || *failed_name) return 0;
    size_t length = strcspn(plan, ":");
    bool is_named = strlen(name) == length && memcmp(plan, name, length) == 0;
    if (!is_named && strtoll(plan, NULL, 10) != call_count) return 0;
    failed_name = name;
    if (capture) capture->is_spoilt = true;
    fprintf(stderr, "fake " FAKE_NAME ": failing %s\n", name);
    DriverResult status = plan[length] ? (DriverResult)strtoul(plan + length + 1, NULL, 10) : 999;
    if (strchr(plan, '+')) lasting_failure = status;
    return unsuccessful(status);
}

void describe_status(const Status *statuses, DriverResult result, const char **name, const char **text) {
    while (statuses->name && statuses->result != result) statuses++;
    *name = statuses->name;
    *text = statuses->text;
}
