#include "scarcity.h"
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MOST_FRAMES = 48, MOST_BLOCKS = 1 << 14, MOST_REFUSALS = 1 << 12, NEAREST_FRAMES = 8, REFUSALS_PER_CHAIN = 2 };

static _Thread_local bool is_watched;
static long requests, first_refused;
static bool is_lasting, is_refusing, has_refused;
static void *blocks[MOST_BLOCKS];
static int block_count;

void scarcity_begin(long number, bool lasts) {
    backtrace((void *[1]){0}, 1); // the first one loads a library
    requests = 0;
    first_refused = number;
    is_lasting = lasts;
    is_refusing = has_refused = false;
    block_count = 0;
    is_watched = true;
}

void scarcity_relent(void) { is_refusing = false; }
long scarcity_refused(void) { return has_refused ? first_refused : 0; }

int scarcity_end(void) {
    is_watched = false;
    return block_count;
}

static bool is_in(const char *library, void *code) {
    struct dl_find_object object;
    return _dl_find_object(code, &object) == 0 && strstr(object.dlfo_link_map->l_name, library);
}

static bool is_called_through(const char *library) {
    void *frames[MOST_FRAMES];
    for (int i = backtrace(frames, MOST_FRAMES); i-- > 0;)
        if (is_in(library, frames[i])) return true;
    return false;
}

// A loop makes thousands of requests through one chain of calls, of which the first and one later tell all.
static bool is_worth_refusing(void) {
    static struct {
        void *frames[NEAREST_FRAMES];
        long number;
    } refusals[MOST_REFUSALS];
    static int count;
    if (count == MOST_REFUSALS) abort();
    if (count > 0 && refusals[count - 1].number == requests) return true;
    memset(&refusals[count], 0, sizeof *refusals);
    backtrace(refusals[count].frames, NEAREST_FRAMES);
    int alike = 0;
    for (int i = 0; i < count; i++)
        alike += memcmp(refusals[i].frames, refusals[count].frames, sizeof refusals->frames) == 0;
    if (alike == REFUSALS_PER_CHAIN) return false;
    refusals[count++].number = requests;
    return true;
}

// Jansson 2.14 drops a character when its lexer cannot grow, and notices only if its next request is refused too.
static bool is_refused(void) {
    if (!is_watched || ++requests < first_refused || (has_refused && !is_refusing)) return false;
    if (is_called_through("/fake-") || (!has_refused && !is_worth_refusing())) return false;
    if (!has_refused) first_refused = requests;
    has_refused = true;
    is_refusing = is_lasting || is_called_through("libjansson");
    errno = ENOMEM;
    return true;
}

// A stand-in's simulator holds freed buffers back, to catch their use.
static void *remember(void *block, void *caller) {
    if (block_count == MOST_BLOCKS) abort();
    if (is_watched && block && !is_in("/libfake_engine", caller)) blocks[block_count++] = block;
    return block;
}
#define REMEMBER(block) remember(block, __builtin_return_address(0))

static void forget(const void *block) {
    for (int i = is_watched ? block_count : 0; i-- > 0;)
        if (blocks[i] == block) {
            blocks[i] = blocks[--block_count];
            return;
        }
}

// ---- The replacements ----

#ifdef UNDER_SANITIZER
#define UNDERLYING "__interceptor_"
#else
#define UNDERLYING "__libc_"
#endif
void *real_malloc(size_t) __asm__(UNDERLYING "malloc");
void *real_calloc(size_t, size_t) __asm__(UNDERLYING "calloc");
void *real_realloc(void *, size_t) __asm__(UNDERLYING "realloc");
void *real_memalign(size_t, size_t) __asm__(UNDERLYING "memalign");
void real_free(void *) __asm__(UNDERLYING "free");

void *malloc(size_t bytes) { return is_refused() ? NULL : REMEMBER(real_malloc(bytes)); }

void *calloc(size_t count, size_t bytes) { return is_refused() ? NULL : REMEMBER(real_calloc(count, bytes)); }

void *realloc(void *block, size_t bytes) {
    if (is_refused()) return NULL;
    forget(block);
    return REMEMBER(real_realloc(block, bytes));
}

void *reallocarray(void *block, size_t count, size_t bytes) {
    if (is_refused()) return NULL;
    forget(block);
    return REMEMBER(real_realloc(block, count * bytes));
}

void *aligned_alloc(size_t alignment, size_t bytes) {
    return is_refused() ? NULL : REMEMBER(real_memalign(alignment, bytes));
}

int posix_memalign(void **block, size_t alignment, size_t bytes) {
    *block = is_refused() ? NULL : REMEMBER(real_memalign(alignment, bytes));
    return *block ? 0 : ENOMEM;
}

void free(void *block) {
    forget(block);
    real_free(block);
}

void *mmap(void *place, size_t bytes, int protection, int flags, int file, off_t offset) {
    return is_refused() ? MAP_FAILED : REMEMBER(mmap64(place, bytes, protection, flags, file, offset));
}

int munmap(void *place, size_t bytes) {
    forget(place);
    return (int)syscall(SYS_munmap, place, bytes);
}
