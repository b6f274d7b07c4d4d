// An entry's name is a hash of what is known before compiling: the compiler's build, the request, and the folder that
// its paths start from. The sources are known only afterwards, so the entry lists them with their hashes. An edit
// therefore replaces an entry, and the cache does not grow with each one.
//
// An entry is one file that is renamed into place, so processes share the cache without locks:
//
//     checksum of all that follows | size of the dependencies | dependencies | module
#include "runner/cache.h"
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

typedef struct {
    uint64_t checksum, dependencies_size;
} Header;

enum { HASH_DIGITS = 16 };

// ---- Naming ----

static char *cache_folder(void) {
    const char *own = getenv("GPK_CACHE_DIR"), *shared = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (own && *own) return text_format("%s", own);
    if (shared && *shared == '/') return text_format("%s/gpk", shared);
    return home && *home ? text_format("%s/.cache/gpk", home) : NULL;
}

// Hashing gpkc's bytes would take longer than a small program's whole run. Any change to them changes its ctime.
static char *compiler_identity(void) {
    char *path = compiler_path();
    struct stat file;
    bool exists = stat(path, &file) == 0;
    free(path);
    if (!exists) return NULL;
    return text_format("%s %ju %jd %jd.%09ld %jd.%09ld", GPK_VERSION, (uintmax_t)file.st_ino, (intmax_t)file.st_size,
                       (intmax_t)file.st_mtim.tv_sec, file.st_mtim.tv_nsec, (intmax_t)file.st_ctim.tv_sec,
                       file.st_ctim.tv_nsec);
}

static void mix(uint64_t *key, const char *part) { *key = XXH3_64bits_withSeed(part, strlen(part) + 1, *key); }

// For sources that all go by one name, and would otherwise keep replacing each other.
static void mix_contents(uint64_t *key, const char *path) {
    Contents source;
    if (file_read(path, &source)) mix(key, source.data);
    free(source.data);
}

static uint64_t key_of(const Request *request, const char *compiler, const char *start) {
    uint64_t key = 0;
    mix(&key, compiler);
    mix(&key, start);
    mix(&key, request->path);
    if (strcmp(request->path, "/dev/stdin") == 0) mix_contents(&key, request->path);
    mix(&key, request->target);
    mix(&key, request->tests ? "tests" : request->plans ? "plans" : "entries");
    for (int i = 0; i < request->options.count; i++) mix(&key, request->options.items[i]);
    return key;
}

char *cache_locate(const Request *request) {
    char *folder = cache_folder(), *compiler = compiler_identity(), *start = getcwd(NULL, 0), *entry = NULL;
    if (folder && compiler && start) entry = text_format("%s/%016" PRIx64, folder, key_of(request, compiler, start));
    free(folder);
    free(compiler);
    free(start);
    return entry;
}

// ---- Loading ----

static bool is_unchanged(const char *dependency) {
    if (strlen(dependency) <= HASH_DIGITS) return false;
    Contents source;
    if (!file_read(dependency + HASH_DIGITS, &source))
        return *dependency == '-' && (errno == ENOENT || errno == ENOTDIR);
    char digits[HASH_DIGITS + 1];
    snprintf(digits, sizeof digits, "%016" PRIx64, XXH3_64bits(source.data, source.size));
    free(source.data);
    return memcmp(digits, dependency, HASH_DIGITS) == 0;
}

static uint64_t checksum_of(const Compiled *compiled) {
    uint64_t seed = XXH3_64bits(compiled->dependencies.data, compiled->dependencies.size);
    return XXH3_64bits_withSeed(compiled->module.data, compiled->module.size, seed);
}

// `parts` then points into `entry`.
static bool split_entry(Contents entry, Compiled *parts) {
    Header header;
    if (entry.size < sizeof header) return false;
    memcpy(&header, entry.data, sizeof header);
    size_t rest = entry.size - sizeof header;
    if (header.dependencies_size > rest) return false;
    parts->dependencies = (Contents){entry.data + sizeof header, header.dependencies_size};
    parts->module = (Contents){parts->dependencies.data + header.dependencies_size, rest - header.dependencies_size};
    return checksum_of(parts) == header.checksum;
}

static bool is_current(Contents dependencies) {
    for (const char *next = dependencies.data; next < dependencies.data + dependencies.size; next += strlen(next) + 1)
        if (!is_unchanged(next)) return false;
    return dependencies.size > 0;
}

gpk_module *cache_load(const char *entry) {
    Contents contents;
    Compiled parts;
    gpk_module *module = NULL;
    if (file_read(entry, &contents) && split_entry(contents, &parts) && is_current(parts.dependencies))
        gpk_error_free(gpk_module_load_memory(parts.module.data, parts.module.size, &module));
    free(contents.data);
    return module;
}

// ---- Storing ----

// Private, because an entry is code that later runs will trust.
static void make_folders_above(const char *file) {
    char *path = text_format("%s", file);
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    free(path);
}

void cache_store(const char *entry, const Compiled *compiled) {
    make_folders_above(entry);
    Draft draft;
    if (draft_open(&draft, entry)) {
        fwrite(&(Header){checksum_of(compiled), compiled->dependencies.size}, sizeof(Header), 1, draft.stream);
        fwrite(compiled->dependencies.data, 1, compiled->dependencies.size, draft.stream);
        fwrite(compiled->module.data, 1, compiled->module.size, draft.stream);
        if (draft_close(&draft)) draft_publish(&draft);
    }
    draft_discard(&draft);
}
