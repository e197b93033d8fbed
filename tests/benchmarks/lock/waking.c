#include "sections.h"

#include <sys/resource.h>

#define TRIALS 101

/* Long enough for the waiter to be sound asleep, and varied so that it meets no timer's rhythm. */
#define HOLD_US(trial) (8000 + (unsigned)(trial)*37 % 4000)

struct moments {
    volatile double freed;
    volatile double woken;
};

struct held {
    gjc_lock *lock;
    int fd;
};

static struct held take(bool with_flock)
{
    struct held held = {NULL, -1};
    if (with_flock)
        MUST((held.fd = open("flock", O_RDWR | O_CREAT, 0600)) >= 0 && flock(held.fd, LOCK_EX) == 0);
    else
        OK(gjc_lock_acquire(held.lock = open_lock(), -1, &err));
    return held;
}

static void give_up(struct held held)
{
    MUST(held.lock ? gjc_lock_release(held.lock, &err) == GJC_OK : flock(held.fd, LOCK_UN) == 0);
}

static double one_wake(bool with_flock, bool by_death, int trial, struct moments *moments)
{
    int ready[2];
    char byte = 0;
    MUST(pipe(ready) == 0);
    const pid_t holder = fork();
    if (holder == 0) {
        const struct held held = take(with_flock);
        MUST(write(ready[1], &byte, 1) == 1);
        if (!by_death) {
            usleep(HOLD_US(trial));
            moments->freed = bench_now_ns();
            give_up(held);
        }
        pause();
    }
    MUST(read(ready[0], &byte, 1) == 1);
    const pid_t waiter = fork();
    if (waiter == 0) {
        const struct held held = take(with_flock);
        moments->woken = bench_now_ns();
        give_up(held);
        _exit(0);
    }
    if (by_death) {
        usleep(HOLD_US(trial));
        moments->freed = bench_now_ns();
        kill(holder, SIGKILL);
    }
    reap(waiter);
    kill(holder, SIGKILL);
    reap(holder);
    close(ready[0]);
    close(ready[1]);
    return moments->woken - moments->freed;
}

void time_waking(void)
{
    struct moments *moments = shared(sizeof *moments);
    for (int by_death = 0; by_death < 2; by_death++) {
        double times[2][TRIALS];
        for (int trial = 0; trial < TRIALS; trial++)
            for (int with_flock = 0; with_flock < 2; with_flock++)
                times[with_flock][trial] = one_wake(with_flock, by_death, trial, moments);
        bench_row(by_death ? "SIGKILL to the waiter's return" : "release to the waiter's return",
                  bench_median(times[0], TRIALS), "blocking flock(2)", bench_median(times[1], TRIALS),
                  TARGET(by_death ? 2 : 3));
    }
}

static double cpu_ms(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1e3 +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e3;
}

void time_idle_waiter(void)
{
    gjc_lock *holder = take(false).lock;
    gjc_lock *lock = open_lock();
    const double before = cpu_ms();
    MUST(gjc_lock_acquire(lock, 5000, NULL) == GJC_ERR_TIMEOUT);
    const double used = cpu_ms() - before;
    bench_figure("processor time of a 5 s wait", used, "ms", "under 10", used < 10);
    gjc_lock_free(lock);
    gjc_lock_free(holder);
}
