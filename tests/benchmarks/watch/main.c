/* How soon a watch wakes, beside a pipe, and what a change costs when much else is watched. */
#include "support/bench.h"

#include <gjc/registry.h>

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>

#define TRIALS 301
#define MANY 2000
#define WATCHED "0/gjc-plugins/registry.json"

enum way {
    PIPE,
    BLOCKING,
    EVENT_LOOP,
    REPLACED,
    WAYS
};

static int file;

static gjc_watch *watch_registries(int count)
{
    gjc_watch *watch = NULL;
    gjc_registry_options *options = NULL;
    OK(gjc_watch_new(&watch, &err));
    OK(gjc_registry_options_new(&options, &err));
    for (int i = 0; i < count; i++) {
        char name[16];
        snprintf(name, sizeof name, "%d", i);
        mkdir(name, 0700);
        OK(gjc_registry_options_set_agent_directory(options, name, &err));
        OK(gjc_registry_watch(options, GJC_REGISTRY_USER, watch, i, &err));
    }
    gjc_registry_options_free(options);
    return watch;
}

static void wait_once(enum way way, gjc_watch *watch, int wake)
{
    int64_t number;
    if (way == PIPE) {
        MUST(read(wake, &number, 1) == 1);
        return;
    }
    if (way == EVENT_LOOP) {
        OK(gjc_watch_fd(watch, &number, &err));
        MUST(poll(&(struct pollfd){.fd = (int)number, .events = POLLIN}, 1, -1) == 1);
    }
    OK(gjc_watch_next(watch, way == EVENT_LOOP ? 0 : -1, &number, &err));
}

/* The time runs from just before the write or rename. */
static double time_waking(enum way way)
{
    volatile double *woken =
        mmap(NULL, sizeof(double), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    int wake[2];
    int ready[2];
    char byte = 0;
    MUST(woken != MAP_FAILED && pipe(wake) == 0 && pipe(ready) == 0);
    const pid_t waiter = fork();
    if (waiter == 0) {
        gjc_watch *watch = watch_registries(1);
        for (int trial = 0; trial < TRIALS; trial++) {
            MUST(write(ready[1], &byte, 1) == 1);
            wait_once(way, watch, wake[0]);
            *woken = bench_now_ns();
            usleep(200);
            while (gjc_watch_next(watch, 0, &(int64_t){0}, NULL) == GJC_OK) {
            }
        }
        _exit(0);
    }
    close(ready[1]);
    double times[TRIALS];
    MUST(read(ready[0], &byte, 1) == 1);
    for (int trial = 0; trial < TRIALS; trial++) {
        MUST(way != REPLACED || close(creat("new", 0600)) == 0);
        usleep(1000);
        const double start = bench_now_ns();
        MUST(way == PIPE       ? write(wake[1], &byte, 1) == 1
             : way == REPLACED ? rename("new", WATCHED) == 0
                               : pwrite(file, &byte, 1, 0) == 1);
        MUST(read(ready[0], &byte, 1) == (trial < TRIALS - 1));
        times[trial] = *woken - start;
    }
    int status;
    MUST(waitpid(waiter, &status, 0) == waiter && status == 0);
    return bench_median(times, TRIALS);
}

static void change_and_take(gjc_watch *watch)
{
    MUST(pwrite(file, "", 1, 0) == 1);
    OK(gjc_watch_next(watch, 0, &(int64_t){0}, &err));
}

static void among_one(void *watches)
{
    change_and_take(((gjc_watch **)watches)[0]);
}

static void among_many(void *watches)
{
    change_and_take(((gjc_watch **)watches)[1]);
}

int main(void)
{
    bench_table("A watch on %s", bench_enter_scratch(NULL));
    MUST(mkdir("0", 0700) == 0 && mkdir("0/gjc-plugins", 0700) == 0 && (file = creat(WATCHED, 0600)) >= 0);
    gjc_watch *watches[] = {watch_registries(1), watch_registries(MANY)};
    double costs[2];
    bench_time(2, (bench_operation *const[]){among_one, among_many}, watches, costs);
    gjc_watch_free(watches[0]);
    gjc_watch_free(watches[1]);

    double times[WAYS];
    for (enum way way = PIPE; way < WAYS; way++)
        times[way] = time_waking(way);
    bench_row("a write to the waiter's return", times[BLOCKING], "a pipe", times[PIPE], 5);
    bench_row("the same through an event loop", times[EVENT_LOOP], "a pipe", times[PIPE], 5);
    bench_row("a rename, after which the new file must be watched", times[REPLACED], "a pipe", times[PIPE],
              0);
    bench_row("a write and its report, among 2,000 things", costs[1], "alone", costs[0], 1.2);
    return 0;
}
