#include "support/arena.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Chunks double up to the second size, so that an arena for a small job is cheap.
enum { FIRST_CHUNK_BYTES = 1024, CHUNK_BYTES = 64 * 1024 };

typedef struct Chunk {
    struct Chunk *previous;
    alignas(max_align_t) char bytes[];
} Chunk;

struct Arena {
    Chunk *newest;
    char *next;
    size_t room, chunk_bytes;
};

void *memory_or_exit(void *memory) {
    if (memory) return memory;
    fputs("gpkc: error: out of memory\n", stderr);
    exit(1);
}

static void *zeroed_or_exit(size_t bytes) { return memory_or_exit(calloc(1, bytes)); }

Arena *arena_create(void) { return zeroed_or_exit(sizeof(Arena)); }

void arena_destroy(Arena *arena) {
    while (arena->newest) {
        Chunk *chunk = arena->newest;
        arena->newest = chunk->previous;
        free(chunk);
    }
    free(arena);
}

void arena_adopt(Arena *arena, Arena *other) {
    Chunk **end = &other->newest;
    while (*end) end = &(*end)->previous;
    *end = arena->newest;
    arena->newest = other->newest;
    free(other);
}

static char *add_chunk(Arena *arena, size_t bytes) {
    Chunk *chunk = zeroed_or_exit(sizeof(Chunk) + bytes);
    chunk->previous = arena->newest;
    arena->newest = chunk;
    return chunk->bytes;
}

void *arena_allocate(Arena *arena, size_t bytes) {
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
    return add_chunk(arena, bytes); // so that AddressSanitizer sees where each allocation ends
#endif
    bytes = (bytes + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    if (bytes > CHUNK_BYTES / 8) return add_chunk(arena, bytes);
    if (bytes >= arena->room) {
        if (arena->chunk_bytes < CHUNK_BYTES) arena->chunk_bytes = 2 * arena->chunk_bytes + FIRST_CHUNK_BYTES;
        arena->room = bytes + arena->chunk_bytes;
        arena->next = add_chunk(arena, arena->room);
    }
    arena->next += bytes;
    arena->room -= bytes;
    return arena->next - bytes;
}

void *arena_copy(Arena *arena, const void *data, size_t bytes) {
    void *copy = arena_allocate(arena, bytes);
    return bytes ? memcpy(copy, data, bytes) : copy;
}

char *arena_text(Arena *arena, const char *text, size_t length) {
    char *copy = arena_allocate(arena, length + 1);
    return length ? memcpy(copy, text, length) : copy;
}

char *arena_vformat(Arena *arena, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    size_t bytes = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    char *text = arena_allocate(arena, bytes);
    vsnprintf(text, bytes, format, again);
    va_end(again);
    return text;
}

char *arena_format(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_vformat(arena, format, arguments);
    va_end(arguments);
    return text;
}

void *arena_grow(Arena *arena, void *items, int count, int *capacity, size_t item_bytes) {
    if (count < *capacity) return items;
    *capacity = count ? 2 * count : 2;
    void *grown = arena_allocate(arena, (size_t)*capacity * item_bytes);
    return count ? memcpy(grown, items, (size_t)count * item_bytes) : grown;
}
