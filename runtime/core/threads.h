// The library's own threads. The program's signals stay with the program's threads, so these take only the one that
// stops generated code.
#pragma once
#include <pthread.h>
#include <stdbool.h>

// False if the thread cannot be had.
bool thread_start(pthread_t *thread, void *(*run)(void *argument), void *argument);

// Calls `work` with each number below `count`, all at once: 0 on this thread, and each other on one of its own. A
// thread that cannot be had leaves its call to be made here afterwards.
void threads_run_together(int count, void (*work)(void *context, int number), void *context);
