#include "sections.h"

#include <lockfile.h>
#include <sys/stat.h>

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

struct kernel_mode {
    char *path;
    gjc_lock *lock;
    int fd;
};

static gjc_lock *open_in_kernel_mode(const char *path)
{
    gjc_lock *lock = NULL;
    OK(gjc_lock_open(path, &lock, &err));
    OK(gjc_lock_set_mode(lock, GJC_LOCK_MODE_KERNEL, &err));
    return lock;
}

static void kernel_reused(void *context)
{
    reused(((struct kernel_mode *)context)->lock);
}

static void kernel_fresh(void *context)
{
    gjc_lock *lock = open_in_kernel_mode(((struct kernel_mode *)context)->path);
    reused(lock);
    gjc_lock_free(lock);
}

/* Lock, check the name, read, write twice and unlock. */
static void bare_calls_on(int fd)
{
    char record[256] = {0};
    MUST(flock(fd, LOCK_EX | LOCK_NB) == 0 && stat("bare.kernel", &(struct stat){0}) == 0 &&
         pread(fd, record, sizeof record, 0) >= 0 && pwrite(fd, record, sizeof record, 0) > 0 &&
         pwrite(fd, record, sizeof record, 0) > 0 && flock(fd, LOCK_UN) == 0);
}

static void bare_reused(void *context)
{
    bare_calls_on(((struct kernel_mode *)context)->fd);
}

static void bare_fresh(void *unused)
{
    (void)unused;
    const int fd = open("bare.kernel", O_RDWR);
    bare_calls_on(fd);
    close(fd);
}

void time_kernel_mode(void)
{
    struct kernel_mode mode = {.fd = open("bare.kernel", O_RDWR | O_CREAT, 0600)};
    MUST(asprintf(&mode.path, "%s.kernel", lock_path) > 0);
    mode.lock = open_in_kernel_mode(mode.path);
    double times[5];
    bench_time(5,
               (bench_operation *const[]){liblockfile, kernel_reused, bare_reused, kernel_fresh, bare_fresh},
               &mode, times);
    bench_row("kernel mode: acquire + release, reused handle", times[1], "liblockfile", times[0],
              TARGET(1 / 4.5));
    bench_row("the same", times[1], "bare calls", times[2], 0);
    bench_row("kernel mode: open + acquire + release + free", times[3], "liblockfile", times[0],
              TARGET(1 / 3.0));
    bench_row("the same", times[3], "bare calls", times[4], 0);
    gjc_lock_free(mode.lock);
    close(mode.fd);
    free(mode.path);
}
