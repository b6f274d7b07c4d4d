// Memory for one compilation, or for one step of it. Nothing is freed on its own: the arena goes as a whole.
#pragma once
#include <stdarg.h>
#include <stddef.h>

typedef struct Arena Arena;

Arena *arena_create(void);
void arena_destroy(Arena *arena);
// Ends `other`, whose memory now lasts as long as `arena`.
void arena_adopt(Arena *arena, Arena *other);

// For what a library has allocated: gives it back unless it is NULL, and then says that memory ran out and exits.
void *memory_or_exit(void *memory);

// Zeroed and aligned for any type. Never NULL: when memory runs out, the compiler says so and exits.
void *arena_allocate(Arena *arena, size_t bytes);
void *arena_copy(Arena *arena, const void *data, size_t bytes);
char *arena_text(Arena *arena, const char *text, size_t length);
char *arena_format(Arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));
char *arena_vformat(Arena *arena, const char *format, va_list arguments) __attribute__((format(printf, 2, 0)));

#define ARENA_NEW(arena, Type) ((Type *)arena_allocate(arena, sizeof(Type)))
#define ARENA_ARRAY(arena, Type, count) ((Type *)arena_allocate(arena, sizeof(Type) * (size_t)(count)))
#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

// A growing array in an arena. All zeros is the empty list; a `capacity` of 0 borrows `items` until the first push.
#define LIST(Type)                                                                                                     \
    struct {                                                                                                           \
        Type *items;                                                                                                   \
        int count, capacity;                                                                                           \
    }

#define LIST_PUSH(arena, list, ...)                                                                                    \
    do {                                                                                                               \
        __typeof__(*(list).items) pushed_ = __VA_ARGS__;                                                               \
        (list).items = arena_grow(arena, (list).items, (list).count, &(list).capacity, sizeof pushed_);                \
        (list).items[(list).count++] = pushed_;                                                                        \
    } while (0)

// Visits a copy of each item as `name`. `break` and `continue` work as in any loop.
#define LIST_EACH(name, list)                                                                                          \
    for (int name##_at = 0, name##_go = 1; name##_go && name##_at < (list).count; name##_at++)                         \
        for (__typeof__(*(list).items) name = (name##_go = 0, (list).items[name##_at]); !name##_go; name##_go = 1)

// Returns storage with room for `count + 1` items that holds the first `count` of `items`.
void *arena_grow(Arena *arena, void *items, int count, int *capacity, size_t item_bytes);
