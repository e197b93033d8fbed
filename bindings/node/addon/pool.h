/* The threads that run calls. A task never waits for another: it gets an idle thread or a new one, since the
 * running tasks may wait for ever. JavaScript limits how many it submits. */
#ifndef GJC_NODE_POOL_H
#define GJC_NODE_POOL_H

#include <stdbool.h>

typedef struct pool pool;

typedef struct task {
    struct task *next;
} task;

/* Both functions are called on the pool's threads. `announce` says that pool_take_finished() has a task. */
pool *pool_new(void (*run)(task *work), void (*announce)(void *context), void *context);

/* False if no thread could be made. It and pool_stop() are for one thread. */
bool pool_submit(pool *threads, task *work);

/* The task that finished first, or NULL. */
task *pool_take_finished(pool *threads);

/* Returns when every task has finished and every thread has ended. Nothing is announced from now on. */
void pool_stop(pool *threads);

void pool_free(pool *threads);

#endif
