/* Locks beside liblockfile and flock(2). Usage: lock [uncontended|kernel|waking|contended|waiters|idle] */
#include "sections.h"

int main(int argc, char **argv)
{
    const char *only = argc > 1 ? argv[1] : NULL;
    const char *const parents[] = {NULL, "/dev/shm"};
    for (size_t i = 0; i < COUNT(parents); i++) {
        /* The targets are stated for a disk's file system. */
        has_targets = i == 0;
        bench_table("Locks on %s", bench_enter_scratch(parents[i]));
        MUST(asprintf(&lock_path, "%s/a.lock", getcwd((char[4096]){0}, 4096)) > 0);
        if (!only || strcmp(only, "uncontended") == 0)
            time_uncontended();
        if (!only || strcmp(only, "kernel") == 0)
            time_kernel_mode();
        if (!only || strcmp(only, "waking") == 0)
            time_waking();
        if (!only || strcmp(only, "contended") == 0)
            time_contended();
        if (has_targets && (!only || strcmp(only, "waiters") == 0))
            time_many_waiters();
        if (has_targets && (!only || strcmp(only, "idle") == 0))
            time_idle_waiter();
        free(lock_path);
    }
    return 0;
}
