#include "sections.h"

#define MOST_PROCESSES 200
#define RUN_NS 1.5e9

struct arena {
    volatile double end;
    volatile long total; /* counted under the lock, to catch a second holder */
    struct {
        _Alignas(64) long count;
        double worst_wait;
    } processes[MOST_PROCESSES];
};

struct result {
    double each_ns;
    double worst_wait_ms;
    double smallest_share;
};

static void contend(struct arena *arena, size_t index, bool reuses_handle)
{
    gjc_lock *lock = open_lock();
    for (double start; (start = bench_now_ns()) < arena->end;) {
        OK(gjc_lock_acquire(lock, -1, &err));
        const double wait = bench_now_ns() - start;
        arena->total = arena->total + 1;
        OK(gjc_lock_release(lock, &err));
        arena->processes[index].count++;
        if (wait > arena->processes[index].worst_wait)
            arena->processes[index].worst_wait = wait;
        if (!reuses_handle) {
            gjc_lock_free(lock);
            lock = open_lock();
        }
    }
    gjc_lock_free(lock);
}

static struct result run(size_t count, bool reuses_handle)
{
    struct arena *arena = shared(sizeof *arena);
    pid_t children[MOST_PROCESSES];
    int start_line[2];
    MUST(pipe(start_line) == 0);
    for (size_t i = 0; i < count; i++) {
        if ((children[i] = fork()) == 0) {
            close(start_line[1]);
            MUST(read(start_line[0], &(char){0}, 1) == 0);
            contend(arena, i, reuses_handle);
            _exit(0);
        }
    }
    arena->end = bench_now_ns() + RUN_NS;
    close(start_line[1]);
    close(start_line[0]);
    for (size_t i = 0; i < count; i++)
        reap(children[i]);

    struct result result = {.each_ns = RUN_NS / (double)arena->total, .smallest_share = 1};
    long sum = 0;
    for (size_t i = 0; i < count; i++) {
        const double share = (double)arena->processes[i].count * (double)count / (double)arena->total;
        const double wait_ms = arena->processes[i].worst_wait / 1e6;
        result.smallest_share = share < result.smallest_share ? share : result.smallest_share;
        result.worst_wait_ms = wait_ms > result.worst_wait_ms ? wait_ms : result.worst_wait_ms;
        sum += arena->processes[i].count;
    }
    MUST(sum == arena->total);
    return result;
}

void time_contended(void)
{
    const double peer = time_liblockfile();
    const struct result few = run(8, true);
    bench_row("8 processes in a tight loop, each acquire", few.each_ns, "liblockfile, uncontended", peer,
              TARGET(1 / 1.5));
    bench_figure("their worst wait", few.worst_wait_ms, "ms", has_targets ? "under 50" : NULL,
                 few.worst_wait_ms < 50);
    bench_figure("their smallest share", few.smallest_share, "of fair", has_targets ? "over 0.6" : NULL,
                 few.smallest_share > 0.6);

    const struct result many = run(MOST_PROCESSES, true);
    bench_row("200 processes in a tight loop, each acquire", many.each_ns, "8 processes", few.each_ns, 0);
    bench_figure("their worst wait", many.worst_wait_ms, "ms", NULL, false);
    bench_figure("their smallest share", many.smallest_share, "of fair", has_targets ? "all served" : NULL,
                 many.smallest_share > 0);

    bench_row("8 processes, a new handle for each acquire", run(8, false).each_ns, "liblockfile, uncontended",
              peer, 0);
    bench_row("200 processes, a new handle for each acquire", run(MOST_PROCESSES, false).each_ns,
              "liblockfile, uncontended", peer, TARGET(2.5));
}
