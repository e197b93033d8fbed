#include "os/thread.h"

#include "os/memory.h"
#include "os/posix/seam.h"

#include <pthread.h>
#include <stdatomic.h>

/* musl's default of 128 KiB is tight, and glibc's 8 MiB wastes a 32-bit address space. */
#define STACK_SIZE ((size_t)1024 * 1024)

struct gjc_os_thread {
    pthread_t native;
    void (*work)(void *);
    void *argument;
    atomic_int users; /* the starter, and the thread until it has read its work */
};

static void release(gjc_os_thread *thread)
{
    if (atomic_fetch_sub(&thread->users, 1) == 1)
        gjc_os_free(thread);
}

static void *run(void *handle)
{
    gjc_os_thread *thread = handle;
    void (*const work)(void *) = thread->work;
    void *const argument = thread->argument;
    release(thread);
    work(argument);
    return NULL;
}

/* A new thread inherits its creator's mask, which leaves no moment at which it could take a signal. */
static int create_with_signals_blocked(gjc_os_thread *thread, const pthread_attr_t *attributes)
{
    GJC_POSIX_BLOCK_SIGNALS();
    return pthread_create(&thread->native, attributes, run, thread);
}

static int create(gjc_os_thread *thread)
{
    pthread_attr_t attributes;
    int failure = pthread_attr_init(&attributes);
    if (failure)
        return failure;
    (void)pthread_attr_setstacksize(&attributes, STACK_SIZE);
    failure = create_with_signals_blocked(thread, &attributes);
    pthread_attr_destroy(&attributes);
    /* glibc takes the host's thread-local storage out of the stack, and refuses if it does not fit. */
    return failure == EINVAL ? create_with_signals_blocked(thread, NULL) : failure;
}

gjc_os_result gjc_os_thread_start(void (*work)(void *), void *argument, gjc_os_thread **thread)
{
    gjc_os_thread *made = gjc_os_alloc(sizeof *made);
    if (!made)
        return -ENOMEM;
    made->work = work;
    made->argument = argument;
    atomic_init(&made->users, 2);
    int failure = gjc_os_injected("thread_start", NULL);
    if (!failure)
        failure = create(made);
    if (failure) {
        gjc_os_free(made);
        return -failure;
    }
    *thread = made;
    return 0;
}

void gjc_os_thread_join(gjc_os_thread *thread)
{
    GJC_POSIX_DEFER_CANCELLATION();
    pthread_join(thread->native, NULL);
    release(thread);
}

void gjc_os_thread_detach(gjc_os_thread *thread)
{
    pthread_detach(thread->native);
    release(thread);
}

void gjc_os_thread_forget(gjc_os_thread *thread)
{
    gjc_os_free(thread);
}
