/* What a hand-over costs with few and with many waiters, each of which holds the lock for a millisecond. The
 * processor time runs from before the first waiter's acquire to after the last one's release. */
#include "sections.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <time.h>

#define FEW 20
#define MANY 2000
#define ROUNDS_WITH_FEW 15
#define HOLD_US 1000

struct tally {
    atomic_int arrived;
    atomic_int inside;
    atomic_int served;
    atomic_llong cpu_ns;
};

static struct tally *tally;

static long long thread_cpu_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static void hold_and_free(gjc_lock *lock)
{
    MUST(++tally->inside == 1);
    usleep(HOLD_US);
    tally->inside--;
    OK(gjc_lock_release(lock, &err));
    gjc_lock_free(lock);
    tally->served++;
}

static void *wait_once(void *unused)
{
    /* A process's first acquire also reads facts about the process, and touches new pages. */
    gjc_lock *lock = open_lock();
    MUST(gjc_lock_acquire(lock, 0, NULL) == GJC_ERR_TIMEOUT);
    const long long start = thread_cpu_ns();
    tally->arrived++;
    MUST(gjc_lock_acquire(lock, 30000, NULL) == GJC_OK);
    hold_and_free(lock);
    tally->cpu_ns += thread_cpu_ns() - start;
    return unused;
}

static void free_once_all_wait(gjc_lock *holder, int count)
{
    while (tally->arrived < count)
        usleep(200);
    gjc_lock_free(holder);
}

static void with_threads(gjc_lock *holder, int count)
{
    static pthread_t threads[MANY];
    pthread_attr_t small;
    MUST(pthread_attr_init(&small) == 0 && pthread_attr_setstacksize(&small, 1 << 18) == 0);
    for (int i = 0; i < count; i++)
        MUST(pthread_create(&threads[i], &small, wait_once, NULL) == 0);
    free_once_all_wait(holder, count);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    pthread_attr_destroy(&small);
}

static void with_processes(gjc_lock *holder, int count)
{
    static pid_t children[MANY];
    for (int i = 0; i < count; i++) {
        if ((children[i] = fork()) == 0) {
            wait_once(NULL);
            _exit(0);
        }
    }
    free_once_all_wait(holder, count);
    for (int i = 0; i < count; i++)
        reap(children[i]);
}

static void with_event_loop(gjc_lock *holder, int count)
{
    const long long start = thread_cpu_ns();
    const int loop = epoll_create1(0);
    for (int i = 0; i < count; i++) {
        gjc_lock *lock = open_lock();
        int32_t fd;
        OK(gjc_lock_fd(lock, &fd, &err));
        MUST(epoll_ctl(loop, EPOLL_CTL_ADD, fd, &(struct epoll_event){.events = EPOLLIN, .data.ptr = lock}) ==
             0);
        MUST(gjc_lock_start(lock, 30000, &err) == GJC_ERR_PENDING);
    }
    gjc_lock_free(holder);
    for (struct epoll_event event; tally->served < count;) {
        MUST(epoll_wait(loop, &event, 1, -1) == 1);
        const gjc_status status = gjc_lock_step(event.data.ptr, &err);
        MUST(status == GJC_OK || status == GJC_ERR_PENDING);
        if (status == GJC_OK)
            hold_and_free(event.data.ptr);
    }
    close(loop);
    tally->cpu_ns = thread_cpu_ns() - start;
}

static double cpu_for_each(void (*serve)(gjc_lock *, int), int count)
{
    memset(tally, 0, sizeof *tally);
    gjc_lock *holder = open_lock();
    OK(gjc_lock_acquire(holder, 0, &err));
    serve(holder, count);
    MUST(tally->served == count);
    return (double)tally->cpu_ns / count;
}

void time_many_waiters(void)
{
    static const struct {
        const char *what;
        void (*serve)(gjc_lock *, int);
    } shapes[] = {
        {"2,000 waiters in one event loop, all served: processor time for each", with_event_loop},
        {"2,000 threads, the same", with_threads},
        {"2,000 processes, the same", with_processes},
    };
    struct rlimit descriptors;
    MUST(getrlimit(RLIMIT_NOFILE, &descriptors) == 0);
    descriptors.rlim_cur = MANY + 64;
    MUST(setrlimit(RLIMIT_NOFILE, &descriptors) == 0);
    tally = shared(sizeof *tally);
    for (size_t i = 0; i < COUNT(shapes); i++) {
        double few[ROUNDS_WITH_FEW];
        for (size_t round = 0; round < COUNT(few); round++)
            few[round] = cpu_for_each(shapes[i].serve, FEW);
        bench_row(shapes[i].what, cpu_for_each(shapes[i].serve, MANY), "20 waiters",
                  bench_median(few, COUNT(few)), 2);
    }
}
