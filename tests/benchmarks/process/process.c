/* Observing, listing, spawning and stopping, beside libproc2 and the bare system calls. */
#include "support/bench.h"

#include <gjc/process.h>

#include <dirent.h>
#include <fcntl.h>
#include <libproc2/pids.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#define MOST_PROCESSES 10000
#define EXITS 200

struct subject {
    unsigned pid;
    char stat_path[32];
    gjc_process *process;
    struct pids_info *peer;
};

static pid_t start_sleeper(void)
{
    const pid_t pid = fork();
    MUST(pid >= 0);
    if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        for (;;)
            pause();
    }
    return pid;
}

static void end_sleepers(const pid_t *pids, size_t count)
{
    for (size_t i = 0; i < count; i++)
        MUST(kill(pids[i], SIGKILL) == 0);
    for (size_t i = 0; i < count; i++)
        MUST(waitpid(pids[i], NULL, 0) == pids[i]);
}

static bool read_bare(int directory, const char *path)
{
    char line[1024];
    const int fd = openat(directory, path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    const bool is_read = read(fd, line, sizeof line) > 0;
    close(fd);
    return is_read;
}

static void one_bare(void *context)
{
    MUST(read_bare(AT_FDCWD, ((struct subject *)context)->stat_path));
}

static void one_by_peer(void *context)
{
    struct subject *subject = context;
    const struct pids_fetch *fetched = procps_pids_select(subject->peer, &subject->pid, 1, PIDS_SELECT_PID);
    MUST(fetched && fetched->counts->total == 1);
}

static void observe(void *context)
{
    gjc_observation *observation;
    OK(gjc_process_observe(((struct subject *)context)->pid, &observation, &err));
    MUST(gjc_observation_identity(observation));
    gjc_observation_free(observation);
}

static void check(void *context)
{
    int32_t verdict;
    OK(gjc_process_check(gjc_process_identity(((struct subject *)context)->process), &verdict, NULL, &err));
    MUST(verdict == GJC_PROCESS_ALIVE);
}

static void ask_handle(void *context)
{
    MUST(gjc_process_verdict(((struct subject *)context)->process, NULL) == GJC_PROCESS_ALIVE);
}

static void time_one_pid(struct subject *subject)
{
    const pid_t pid = start_sleeper();
    subject->pid = (unsigned)pid;
    snprintf(subject->stat_path, sizeof subject->stat_path, "/proc/%d/stat", pid);
    OK(gjc_process_open(pid, &subject->process, &err));
    bench_operation *const operations[] = {one_bare, one_by_peer, observe, check, ask_handle};
    double ns[COUNT(operations)];
    bench_time(COUNT(operations), operations, subject, ns);
    bench_row("observe one pid", ns[2], "bare read of stat", ns[0], 1.8);
    bench_row("observe one pid", ns[2], "libproc2", ns[1], 0.5);
    bench_row("check a stored identity", ns[3], "bare read of stat", ns[0], 0);
    bench_row("verdict from a handle", ns[4], "bare read of stat", ns[0], 0.1);
    gjc_process_free(subject->process);
    end_sleepers(&pid, 1);
}

static void table_bare(void *context)
{
    (void)context;
    DIR *listing = opendir("/proc");
    MUST(listing);
    for (const struct dirent *entry; (entry = readdir(listing)) != NULL;) {
        char path[sizeof entry->d_name + sizeof "/stat"];
        if (entry->d_name[0] < '1' || entry->d_name[0] > '9')
            continue;
        memcpy(stpcpy(path, entry->d_name), "/stat", sizeof "/stat");
        read_bare(dirfd(listing), path);
    }
    closedir(listing);
}

static void table_by_peer(void *context)
{
    MUST(procps_pids_reap(((struct subject *)context)->peer, PIDS_FETCH_TASKS_ONLY));
}

static void table_by_us(void *context)
{
    (void)context;
    gjc_process_table *table;
    OK(gjc_process_table_read(&table, &err));
    gjc_process_table_free(table);
}

static void time_tables(struct subject *subject)
{
    static pid_t pids[MOST_PROCESSES];
    size_t count = 0;
    for (size_t size = 1000; size <= MOST_PROCESSES; size *= 10) {
        while (count < size)
            pids[count++] = start_sleeper();
        bench_operation *const operations[] = {table_bare, table_by_peer, table_by_us};
        double ns[COUNT(operations)];
        bench_time(COUNT(operations), operations, subject, ns);
        char what[64];
        snprintf(what, sizeof what, "table of %zu processes", size);
        bench_row(what, ns[2], "bare reads", ns[0], 1.2);
        bench_row(what, ns[2], "libproc2", ns[1], 0);
    }
    end_sleepers(pids, count);
}

/* From the child's last instruction, so with the kernel's work of ending it, until the wait returns. */
static double notice_exit(double *last_moment, bool by_us)
{
    const pid_t pid = fork();
    MUST(pid >= 0);
    if (pid == 0) {
        usleep(3000);
        *last_moment = bench_now_ns();
        _exit(0);
    }
    gjc_process *process = NULL;
    if (by_us && gjc_process_open(pid, &process, NULL) == GJC_OK)
        OK(gjc_process_wait(process, -1, &err));
    else
        MUST(waitid(P_PID, (id_t)pid, &(siginfo_t){0}, WEXITED | WNOWAIT) == 0);
    const double delay = bench_now_ns() - *last_moment;
    const bool is_measured = process || !by_us;
    gjc_process_free(process);
    MUST(waitpid(pid, NULL, 0) == pid);
    return is_measured ? delay : notice_exit(last_moment, by_us);
}

static void time_exits(void)
{
    double *last_moment =
        mmap(NULL, sizeof(double), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    MUST(last_moment != MAP_FAILED);
    double ours[EXITS];
    double bare[EXITS];
    for (size_t i = 0; i < EXITS; i++) {
        ours[i] = notice_exit(last_moment, true);
        bare[i] = notice_exit(last_moment, false);
    }
    bench_row("noticing an exit", bench_median(ours, EXITS), "waitid", bench_median(bare, EXITS), 0);
}

static void spawn_bare(void *context)
{
    (void)context;
    pid_t pid;
    MUST(posix_spawn(&pid, "/bin/true", NULL, NULL, (char *[]){"true", NULL}, environ) == 0);
    MUST(waitpid(pid, NULL, 0) == pid);
}

static void spawn_with(const gjc_spawn_options *options)
{
    gjc_process *process;
    OK(gjc_process_spawn((const char *const[]){"/bin/true", NULL}, options, &process, &err));
    OK(gjc_process_wait(process, -1, &err));
    gjc_process_free(process);
}

static void spawn_by_us(void *context)
{
    (void)context;
    spawn_with(NULL);
}

static void spawn_contained(void *options)
{
    spawn_with(options);
}

static void time_spawns(void)
{
    gjc_spawn_options *options;
    OK(gjc_spawn_options_new(&options, &err));
    OK(gjc_spawn_options_set_flags(options, GJC_SPAWN_CONTAINED, &err));
    bench_operation *const operations[] = {spawn_bare, spawn_by_us, spawn_contained};
    double ns[COUNT(operations)];
    bench_time(COUNT(operations), operations, options, ns);
    bench_row("spawn and wait", ns[1], "posix_spawn", ns[0], 0);
    bench_row("contained spawn and wait", ns[2], "posix_spawn", ns[0], 3);

    /* Small pages, since large ones would hide the cost of a fork. */
    const size_t size = (size_t)1 << 30;
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    MUST(memory != MAP_FAILED);
    (void)madvise(memory, size, MADV_NOHUGEPAGE);
    memset(memory, 1, size);
    bench_time(COUNT(operations), operations, options, ns);
    bench_row("contained spawn and wait, with 1 GB in use", ns[2], "posix_spawn", ns[0], 3);
    MUST(munmap(memory, size) == 0);
    gjc_spawn_options_free(options);
}

/* The peer is told every pid, and neither searches nor verifies. */
static double stop_tree(size_t size, bool by_us)
{
    int ends[2];
    MUST(pipe(ends) == 0);
    const pid_t root = fork();
    MUST(root >= 0);
    if (root == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        for (size_t i = 1; i < size; i++)
            MUST(write(ends[1], &(pid_t){start_sleeper()}, sizeof(pid_t)) > 0);
        for (;;)
            pause();
    }
    static pid_t pids[MOST_PROCESSES];
    for (size_t i = 0; i + 1 < size; i++)
        MUST(read(ends[0], &pids[i], sizeof(pid_t)) > 0);
    pids[size - 1] = root;
    gjc_process *process;
    OK(gjc_process_open(root, &process, &err));

    const double start = bench_now_ns();
    if (by_us)
        OK(gjc_process_stop(&process, 1, GJC_STOP_TREE, 10000, 10000, NULL, &err));
    for (size_t i = 0; !by_us && i < size; i++)
        MUST(kill(pids[i], SIGTERM) == 0);
    for (size_t i = size; i-- > 0;)
        MUST(waitpid(pids[i], NULL, 0) == pids[i]);
    const double spent = bench_now_ns() - start;
    gjc_process_free(process);
    close(ends[0]);
    close(ends[1]);
    return spent;
}

static void time_stops(void)
{
    MUST(prctl(PR_SET_CHILD_SUBREAPER, 1) == 0);
    for (size_t size = 30; size <= 3000; size *= 10) {
        double ours[3];
        double bare[COUNT(ours)];
        for (size_t i = 0; i < COUNT(ours); i++) {
            ours[i] = stop_tree(size, true);
            bare[i] = stop_tree(size, false);
        }
        char what[64];
        snprintf(what, sizeof what, "stop a tree of %zu", size);
        bench_row(what, bench_median(ours, COUNT(ours)), "kill and waitpid of known pids",
                  bench_median(bare, COUNT(bare)), 0);
    }
}

int main(void)
{
    struct subject subject = {0};
    enum pids_item items[] = {PIDS_ID_PID, PIDS_ID_PPID, PIDS_STATE, PIDS_TICS_BEGAN};
    MUST(procps_pids_new(&subject.peer, items, COUNT(items)) == 0);
    bench_table("Processes");
    time_one_pid(&subject);
    time_exits();
    time_spawns();
    time_stops();
    time_tables(&subject);
    procps_pids_unref(&subject.peer);
    return 0;
}
