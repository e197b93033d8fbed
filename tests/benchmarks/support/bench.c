#include "support/bench.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdarg.h>
#include <sys/socket.h>
#include <sys/vfs.h>
#include <sys/wait.h>
#include <time.h>

#define MOST_OPERATIONS 16
#define MOST_ROUNDS 41
#define LEAST_ROUNDS 5
#define ROUND_NS 1e7
#define ENOUGH_NS 4e9

gjc_error *err;

static char scratch[PATH_MAX];
static pid_t scratch_owner;

void bench_fail(const char *file, int line, const char *what)
{
    fprintf(stderr, "%s:%d: %s failed: %s\n", file, line, what,
            err ? gjc_error_message(err) : strerror(errno));
    exit(EXIT_FAILURE);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status;
    (void)type;
    (void)walk;
    return remove(path);
}

static void remove_scratch(void)
{
    if (scratch_owner == getpid())
        nftw(scratch, remove_entry, 64, FTW_DEPTH | FTW_PHYS);
}

const char *bench_enter_scratch(const char *parent)
{
    if (scratch_owner == 0)
        atexit(remove_scratch);
    remove_scratch();
    if (!parent && !(parent = getenv("TMPDIR")))
        parent = "/tmp";
    snprintf(scratch, sizeof scratch, "%s/gjc-bench-XXXXXX", parent);
    struct statfs system;
    MUST(mkdtemp(scratch) && chdir(scratch) == 0 && getcwd(scratch, sizeof scratch) &&
         statfs(".", &system) == 0);
    scratch_owner = getpid();
    switch ((uint32_t)system.f_type) {
    case EXT4_SUPER_MAGIC:
        return "ext4";
    case TMPFS_MAGIC:
        return "tmpfs";
    case XFS_SUPER_MAGIC:
        return "xfs";
    case BTRFS_SUPER_MAGIC:
        return "btrfs";
    default:
        return "another file system";
    }
}

bench_script bench_start_script(const char *command)
{
    int ends[2];
    MUST(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0);
    const bench_script script = {.pid = fork(), .input = ends[0], .output = fdopen(ends[0], "r")};
    MUST(script.pid >= 0 && script.output);
    if (script.pid == 0) {
        if (dup2(ends[1], STDIN_FILENO) >= 0 && dup2(ends[1], STDOUT_FILENO) >= 0)
            execlp("sh", "sh", "-c", command, NULL);
        _exit(127);
    }
    close(ends[1]);
    return script;
}

void bench_end_script(bench_script script)
{
    int status = 0;
    MUST(fclose(script.output) == 0 && waitpid(script.pid, &status, 0) == script.pid && status == 0);
}

double bench_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double bench_median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_doubles);
    return values[count / 2];
}

static double time_calls(bench_operation *operation, void *context, size_t calls)
{
    const double start = bench_now_ns();
    for (size_t i = 0; i < calls; i++)
        operation(context);
    return bench_now_ns() - start;
}

void bench_time(size_t count, bench_operation *const operations[], void *context, double nanoseconds[])
{
    MUST(count <= MOST_OPERATIONS);
    size_t calls[MOST_OPERATIONS];
    for (size_t i = 0; i < count; i++) {
        operations[i](context);
        for (calls[i] = 1; time_calls(operations[i], context, calls[i]) < ROUND_NS;)
            calls[i] *= 2;
    }
    double samples[MOST_OPERATIONS][MOST_ROUNDS];
    const double end = bench_now_ns() + ENOUGH_NS;
    size_t rounds = 0;
    for (; rounds < LEAST_ROUNDS || (rounds < MOST_ROUNDS && bench_now_ns() < end); rounds++)
        for (size_t i = 0; i < count; i++)
            samples[i][rounds] = time_calls(operations[i], context, calls[i]) / (double)calls[i];
    for (size_t i = 0; i < count; i++)
        nanoseconds[i] = bench_median(samples[i], rounds);
}

void bench_time_slow(size_t count, bench_operation *const operations[], void *context, size_t rounds,
                     double nanoseconds[])
{
    MUST(count <= MOST_OPERATIONS && rounds <= MOST_ROUNDS);
    double samples[MOST_OPERATIONS][MOST_ROUNDS];
    for (size_t round = 0; round < rounds; round++)
        for (size_t i = 0; i < count; i++)
            samples[i][round] = time_calls(operations[i], context, 1);
    for (size_t i = 0; i < count; i++)
        nanoseconds[i] = bench_median(samples[i], rounds);
}

void bench_table(const char *title, ...)
{
    va_list arguments;
    va_start(arguments, title);
    printf("\n### ");
    vprintf(title, arguments);
    va_end(arguments);
    printf("\n\n| | libgjc | Beside | Its time | Ratio | Target |\n|---|---|---|---|---|---|\n");
    fflush(stdout);
}

void bench_print_time(double nanoseconds)
{
    static const char *const units[] = {"ns", "µs", "ms", "s"};
    size_t unit = 0;
    while (nanoseconds >= 999.5 && unit + 1 < COUNT(units)) {
        nanoseconds /= 1000;
        unit++;
    }
    printf(" %.3g %s |", nanoseconds, units[unit]);
}

void bench_row(const char *what, double ours_ns, const char *peer, double peer_ns, double most)
{
    printf("| %s |", what);
    bench_print_time(ours_ns);
    printf(" %s |", peer);
    bench_print_time(peer_ns);
    printf(" %.3g |", ours_ns / peer_ns);
    if (most > 0)
        printf(" at most %.3g: %s", most, ours_ns / peer_ns <= most ? "met" : "**missed**");
    printf(" |\n");
    fflush(stdout);
}

void bench_figure(const char *what, double value, const char *unit, const char *target, bool met)
{
    printf(value < 999.5 ? "| %s | %.3g %s | | | |" : "| %s | %.0f %s | | | |", what, value, unit);
    if (target)
        printf(" %s: %s", target, met ? "met" : "**missed**");
    printf(" |\n");
    fflush(stdout);
}
