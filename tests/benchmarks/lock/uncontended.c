#include "sections.h"

#include <lockfile.h>

char *lock_path;
bool has_targets;

gjc_lock *open_lock(void)
{
    gjc_lock *lock = NULL;
    OK(gjc_lock_open(lock_path, &lock, &err));
    return lock;
}

void *shared(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    MUST(memory != MAP_FAILED);
    return memory;
}

void reap(pid_t child)
{
    int status;
    MUST(child > 0 && waitpid(child, &status, 0) == child && (status == 0 || WTERMSIG(status) == SIGKILL));
}

static void reused(void *lock)
{
    OK(gjc_lock_acquire(lock, 0, &err));
    OK(gjc_lock_release(lock, &err));
}

static void fresh(void *unused)
{
    (void)unused;
    gjc_lock *lock = open_lock();
    reused(lock);
    gjc_lock_free(lock);
}

static void liblockfile(void *unused)
{
    (void)unused;
    MUST(lockfile_create(lock_path, 0, L_PID) == 0 && lockfile_remove(lock_path) == 0);
}

static void two_renames(void *unused)
{
    (void)unused;
    MUST(renameat2(AT_FDCWD, "bare", AT_FDCWD, "bare.lock", RENAME_NOREPLACE) == 0);
    MUST(renameat2(AT_FDCWD, "bare.lock", AT_FDCWD, "bare", RENAME_NOREPLACE) == 0);
}

double time_liblockfile(void)
{
    double time;
    bench_time(1, (bench_operation *const[]){liblockfile}, NULL, &time);
    return time;
}

void time_uncontended(void)
{
    double times[3];
    bench_time(2, (bench_operation *const[]){fresh, liblockfile}, NULL, times);
    bench_row("open + acquire + release + free", times[0], "liblockfile", times[1], TARGET(1.25));

    gjc_lock *lock = open_lock();
    close(creat("bare", 0600));
    bench_time(3, (bench_operation *const[]){reused, liblockfile, two_renames}, lock, times);
    bench_row("acquire + release, reused handle", times[0], "liblockfile", times[1], TARGET(0.5));
    bench_row("the same", times[0], "two bare renames", times[2], 0);
    gjc_lock_free(lock);
}
