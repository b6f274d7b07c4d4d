// Lists of work, and the log of what has run.
#include "fake.h"
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *work_add(WorkList *list, size_t bytes, void (*run)(Work *work)) {
    Work *work = calloc(1, bytes);
    REQUIRE(work, "the stand-in itself ran out of memory");
    *work = (Work){run, bytes};
    *(list->first ? &list->last->next : &list->first) = work;
    list->added++;
    return list->last = work;
}

void work_copy(WorkList *to, const WorkList *from) {
    for (const Work *work = from->first; work; work = work->next) {
        Work *copy = work_add(to, work->bytes, work->run);
        memcpy(copy + 1, work + 1, work->bytes - sizeof *work);
    }
}

Work *work_take(WorkList *list) {
    Work *work = list->first;
    list->first = work->next;
    return work;
}

void work_clear(WorkList *list) {
    while (list->first) free(work_take(list));
}

static void log_slot(uint64_t slot) {
    for (const Object *object = current_card()->objects; object; object = object->next) {
        uint64_t offset = slot - (uintptr_t)object->memory;
        if (offset >= object->bytes || (object->kind != DEVICE_MEMORY && object->kind != PINNED_MEMORY)) continue;
        printf(" @%d+%" PRIu64, object->number, offset);
        return;
    }
    printf(" %" PRIu64, slot);
}

void work_log(const char *what, const uint64_t *slots, size_t count) {
    if (!setting("LOG")) return;
    printf("ran %s", what);
    for (size_t i = 0; i < count; i++) log_slot(slots[i]);
    putchar('\n');
}
