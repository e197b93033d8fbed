/* The calls that sleep on an address are public only from macOS 14.4, so flags share a few conditions. */
#include "os/posix/seam.h"
#include "os/waiting.h"

#include <pthread.h>
#include <time.h>

#define BUCKETS 61

static struct bucket {
    pthread_mutex_t mutex;
    pthread_cond_t condition;
} buckets[BUCKETS];

static pthread_once_t preparation = PTHREAD_ONCE_INIT;

/* In a forked child too, where a thread that is gone may have had one. */
static void reset_buckets(void)
{
    for (size_t i = 0; i < BUCKETS; i++)
        buckets[i] = (struct bucket){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};
}

static void prepare(void)
{
    reset_buckets();
    (void)pthread_atfork(NULL, NULL, reset_buckets);
}

/* Registering takes the C library's lock for forks, which must never happen under our global lock. */
__attribute__((constructor)) static void prepare_on_load(void)
{
    pthread_once(&preparation, prepare);
}

static struct bucket *lock_bucket(const gjc_os_flag *flag)
{
    pthread_once(&preparation, prepare);
    struct bucket *bucket = &buckets[(uintptr_t)flag % BUCKETS];
    pthread_mutex_lock(&bucket->mutex);
    return bucket;
}

void gjc_os_flag_set(gjc_os_flag *flag)
{
    struct bucket *bucket = lock_bucket(flag);
    *flag = 1;
    pthread_cond_broadcast(&bucket->condition);
    pthread_mutex_unlock(&bucket->mutex);
}

gjc_os_result gjc_os_flag_wait(gjc_os_flag *flag, int64_t timeout_ns)
{
    int failure = gjc_os_injected("poll", NULL);
    if (failure || timeout_ns <= 0)
        return failure == EINTR ? 0 : -failure;
    GJC_POSIX_DEFER_CANCELLATION();
    struct bucket *bucket = lock_bucket(flag);
    const struct timespec timeout = {.tv_sec = timeout_ns / 1000000000, .tv_nsec = timeout_ns % 1000000000};
    if (!*flag)
        failure = pthread_cond_timedwait_relative_np(&bucket->condition, &bucket->mutex, &timeout);
    pthread_mutex_unlock(&bucket->mutex);
    return failure == ETIMEDOUT ? 0 : -failure;
}
