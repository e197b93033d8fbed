#include "pool.h"

#include "threading.h"

#include <stdlib.h>

#define IDLE_MAX 8

/* The library needs 64 KiB. glibc takes the host's thread-local storage out of the stack too. */
#define STACK_SIZE ((size_t)1024 * 1024)

typedef struct worker {
    struct worker *next_idle;
    pool *threads;
    task *work;
    thread thread;
    condition woken;
} worker;

struct pool {
    void (*run)(task *work);
    void (*announce)(void *context);
    void *context;
    mutex mutex;
    condition all_ended;
    worker *idle; /* a stack, so that the thread whose caches are warm is used again */
    size_t idle_count;
    size_t count;
    const worker *last_chosen; /* it does not end, since pool_submit() may be about to signal it */
    worker *ended;             /* the next worker that ends joins this one */
    task *finished;
    task **finished_end;
    bool is_stopping;
};

pool *pool_new(void (*run)(task *work), void (*announce)(void *context), void *context)
{
    pool *threads = malloc(sizeof *threads);
    if (threads)
        *threads = (pool){.run = run,
                          .announce = announce,
                          .context = context,
                          .mutex = MUTEX_INITIALIZER,
                          .all_ended = CONDITION_INITIALIZER,
                          .finished_end = &threads->finished};
    return threads;
}

static void join(worker *ended)
{
    if (!ended)
        return;
    thread_join(ended->thread);
    condition_destroy(&ended->woken);
    free(ended);
}

/* Hands in the worker's task, and waits for another. Gives NULL if the worker is to end. */
static task *exchange_task(worker *self, task *done)
{
    pool *threads = self->threads;
    mutex_lock(&threads->mutex);
    const bool announces = !threads->finished && !threads->is_stopping;
    done->next = NULL;
    *threads->finished_end = done;
    threads->finished_end = &done->next;
    self->work = NULL;
    const bool stays = threads->idle_count < IDLE_MAX || self == threads->last_chosen;
    if (stays) {
        self->next_idle = threads->idle;
        threads->idle = self;
        threads->idle_count++;
    }
    mutex_unlock(&threads->mutex);
    if (announces)
        threads->announce(threads->context);

    mutex_lock(&threads->mutex);
    while (stays && !self->work && !threads->is_stopping)
        condition_wait(&self->woken, &threads->mutex);
    task *next = self->work;
    mutex_unlock(&threads->mutex);
    return next;
}

static thread_result serve(void *argument)
{
    worker *self = argument;
    pool *threads = self->threads;
    for (task *work = self->work; work; work = exchange_task(self, work))
        threads->run(work);

    mutex_lock(&threads->mutex);
    worker *earlier = threads->ended;
    threads->ended = self;
    if (--threads->count == 0)
        condition_signal(&threads->all_ended);
    mutex_unlock(&threads->mutex);
    join(earlier);
    return 0;
}

static bool start_worker(pool *threads, task *work)
{
    worker *made = malloc(sizeof *made);
    if (!made)
        return false;
    *made = (worker){.threads = threads, .work = work, .woken = CONDITION_INITIALIZER};
    const bool started = thread_start(&made->thread, STACK_SIZE, serve, made);
    if (started)
        threads->count++;
    else
        free(made);
    return started;
}

bool pool_submit(pool *threads, task *work)
{
    mutex_lock(&threads->mutex);
    worker *chosen = threads->idle;
    if (chosen) {
        threads->idle = chosen->next_idle;
        threads->idle_count--;
        chosen->work = work;
        threads->last_chosen = chosen;
    }
    const bool submitted = chosen || start_worker(threads, work);
    mutex_unlock(&threads->mutex);
    /* If it were signalled under the mutex, it would wake only to wait for that. */
    if (chosen)
        condition_signal(&chosen->woken);
    return submitted;
}

task *pool_take_finished(pool *threads)
{
    mutex_lock(&threads->mutex);
    task *first = threads->finished;
    if (first)
        threads->finished = first->next;
    if (!threads->finished)
        threads->finished_end = &threads->finished;
    mutex_unlock(&threads->mutex);
    return first;
}

void pool_stop(pool *threads)
{
    mutex_lock(&threads->mutex);
    threads->is_stopping = true;
    for (worker *each = threads->idle; each; each = each->next_idle)
        condition_signal(&each->woken);
    while (threads->count > 0)
        condition_wait(&threads->all_ended, &threads->mutex);
    mutex_unlock(&threads->mutex);
    join(threads->ended);
}

void pool_free(pool *threads)
{
    condition_destroy(&threads->all_ended);
    mutex_destroy(&threads->mutex);
    free(threads);
}
