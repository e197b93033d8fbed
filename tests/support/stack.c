#include "support/stack.h"

#include "support/sanitizers.h"
#include "support/test.h"

#include <pthread.h>

#define KIB ((size_t)1024)
#define USABLE ((IS_SANITIZED ? 2048 : 48) * KIB)

/* Some systems allow no stack as small as ours, so the thread gets more and uses up the difference. */
#define EXTRA (256 * KIB)

struct job {
    void (*work)(void *);
    void *argument;
};

static void *run_job(void *given)
{
    const struct job *job = given;
    volatile char used[EXTRA];
    used[0] = 0;
    job->work(job->argument);
    return used[0] ? given : NULL;
}

void on_small_stack(void (*work)(void *), void *argument)
{
    struct job job = {work, argument};
    pthread_attr_t attributes;
    pthread_t thread;
    CHECK_INT(pthread_attr_init(&attributes), 0);
    CHECK_INT(pthread_attr_setstacksize(&attributes, USABLE + EXTRA), 0);
    /* A large frame could step over a guard of one page. */
    CHECK_INT(pthread_attr_setguardsize(&attributes, 1024 * KIB), 0);
    CHECK_INT(pthread_create(&thread, &attributes, run_job, &job), 0);
    CHECK_INT(pthread_join(thread, NULL), 0);
    pthread_attr_destroy(&attributes);
}
