/* The threads, mutexes and conditions that the pool needs. windows/ has the same. */
#ifndef GJC_NODE_THREADING_H
#define GJC_NODE_THREADING_H

#include <pthread.h>
#include <stdbool.h>

typedef pthread_mutex_t mutex;
typedef pthread_cond_t condition;
typedef pthread_t thread;
typedef void *thread_result;

#define MUTEX_INITIALIZER PTHREAD_MUTEX_INITIALIZER
#define CONDITION_INITIALIZER PTHREAD_COND_INITIALIZER

#define mutex_lock pthread_mutex_lock
#define mutex_unlock pthread_mutex_unlock
#define mutex_destroy pthread_mutex_destroy
#define condition_wait pthread_cond_wait
#define condition_signal pthread_cond_signal
#define condition_destroy pthread_cond_destroy

static inline bool thread_start(thread *made, size_t stack_size, thread_result (*run)(void *), void *argument)
{
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    (void)pthread_attr_setstacksize(&attributes, stack_size);
    const bool started = pthread_create(made, &attributes, run, argument) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

static inline void thread_join(thread ended)
{
    pthread_join(ended, NULL);
}

#endif
