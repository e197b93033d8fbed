#include "helpers.h"

#include "os/pid_lookup.h"
#include "os/process.h"

#include <dirent.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/mount.h>
#include <sys/syscall.h>

void act_as_kernel(int kernel)
{
    if (kernel == NO_PIDFDS)
        fault_deny("pidfd_open", NULL, ENOSYS);
    if (kernel == SHARED_PIDFD_INODE) {
        fault_deny("pidfd_kind", NULL, EPERM);
        fault_deny("pidfd_wait", NULL, EINVAL);
    }
}

bool has_pidfds(void)
{
    const int pidfd = gjc_os_pin_open(getpid());
    return pidfd >= 0 && close(pidfd) == 0;
}

bool has_unique_pidfds(void)
{
    gjc_os_pid_view view;
    CHECK_INT(gjc_os_pid_view_renew(&view), 0);
    return view.has_serials;
}

static const char *find_field(const char *identity, int field)
{
    while (field-- > 0)
        identity += strcspn(identity, ":") + 1;
    return identity;
}

char *field_of(const char *identity, int field)
{
    const char *start = find_field(identity, field);
    return text("%.*s", (int)strcspn(start, ":"), start);
}

char *with_field(const char *identity, int field, const char *value)
{
    const char *start = find_field(identity, field);
    return text("%.*s%s%s", (int)(start - identity), identity, value, start + strcspn(start, ":"));
}

pid_t start_stubborn(void)
{
    gate *ready = gate_new();
    pid_t pid;
    IN_CHILD (pid) {
        signal(SIGTERM, SIG_IGN);
        gate_open(ready);
        sleep_for_ever();
    }
    gate_wait(ready);
    return pid;
}

static void *tell_id_and_sleep(void *id)
{
    *(atomic_int *)id = (int)syscall(SYS_gettid);
    sleep_for_ever();
}

pid_t start_thread(void)
{
    atomic_int *id = shared_memory(sizeof *id);
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, tell_id_and_sleep, id) == 0);
    EVENTUALLY(*id != 0);
    return *id;
}

pid_t start_headless(void)
{
    pid_t pid;
    IN_CHILD (pid) {
        start_thread();
        syscall(SYS_exit, 0);
    }
    EVENTUALLY(stat_field(pid, 3)[0] == 'Z');
    return pid;
}

char *observed(int64_t pid)
{
    gjc_observation *observation;
    char *json;
    OK(gjc_process_observe(pid, &observation, &err));
    OK(gjc_observation_to_json(observation, &json, &err));
    gjc_observation_free(observation);
    return taken(json);
}

char *identity_of(pid_t pid)
{
    const char *json = observed(pid);
    CHECK_HAS(json, "\"present\"");
    return json_at(json, "identity");
}

char *checked(const char *identity)
{
    int32_t verdict;
    const char *reason;
    OK(gjc_process_check(identity, &verdict, &reason, &err));
    return text("%s %s", gjc_process_verdict_name(verdict), reason);
}

char *checked_pid(int64_t pid, const char *incarnation)
{
    int32_t verdict;
    const char *reason;
    OK(gjc_process_check_pid(pid, incarnation, &verdict, &reason, &err));
    return text("%s %s", gjc_process_verdict_name(verdict), reason);
}

char *stat_field(pid_t pid, int field)
{
    char line[2048] = "";
    const int fd = open(text("/proc/%d/stat", pid), O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    const ssize_t length = read(fd, line, sizeof line - 1);
    close(fd);
    const char *cursor = length > 0 ? strrchr(line, ')') : NULL;
    if (!cursor)
        return NULL;
    for (int i = 2; i < field; i++)
        cursor += strcspn(cursor, " ") + 1;
    return text("%.*s", (int)strcspn(cursor, " "), cursor);
}

bool is_running(pid_t pid)
{
    const char *state = stat_field(pid, 3);
    return state && *state != 'Z' && *state != 'X';
}

bool is_suspended(pid_t pid)
{
    const char *state = stat_field(pid, 3);
    return state && *state == 'T';
}

void need_pid_steering(void)
{
    pid_t container;
    IN_CONTAINER (container, NULL) {
        _exit(!steer_next_pid(50));
    }
    if (finish_child(container) != 0)
        SKIP("it needs ns_last_pid");
}

void reuse_pid(pid_t pid)
{
    kill_child(pid);
    sleep_ms(20);
    CHECK(steer_next_pid(pid));
    CHECK_INT(start_sleeper(), pid);
}

void need_other_users(void)
{
    pid_t probe;
    IN_CHILD (probe) {
        _exit(geteuid() != 0 || unshare(CLONE_NEWNS) != 0 || !drop_root());
    }
    if (finish_child(probe) != 0)
        SKIP("it needs root, to be two users in a namespace");
}

void hide_others(int level)
{
    CHECK(getpid() == 1);
    CHECK(mount(NULL, "/proc", NULL, MS_REMOUNT | MS_NOSUID | MS_NODEV | MS_NOEXEC,
                text("hidepid=%d", level)) == 0);
    CHECK(drop_root());
}

void cover_procfs(void)
{
    CHECK(mount("none", "/proc", "tmpfs", 0, NULL) == 0);
}

gjc_process *opened(pid_t pid)
{
    gjc_process *process;
    OK(gjc_process_open(pid, &process, &err));
    return process;
}

gjc_process *opened_identity(const char *identity)
{
    gjc_process *process;
    OK(gjc_process_open_identity(identity, &process, &err));
    return process;
}

static int refuse_signal(const char *call, const char *path)
{
    (void)path;
    CHECK_MSG(strcmp(call, "signal") != 0 && strcmp(call, "pidfd_signal") != 0, "a signal was to be sent");
    return 0;
}

void forbid_signals(void)
{
    fault_watch(refuse_signal);
}

pid_t *start_line(int length)
{
    pid_t *pids = shared_memory((size_t)length * sizeof *pids);
    gate *ready = gate_new();
    if (start_child() == 0) {
        for (int i = 0; i < length; i++) {
            pids[i] = getpid();
            if (i == length - 1)
                gate_open(ready);
            else if (start_child() > 0)
                break;
        }
        sleep_for_ever();
    }
    gate_wait(ready);
    return pids;
}

void reuse_pid_at(void *pid)
{
    reuse_pid(*(pid_t *)pid);
}

void trigger_at(void *cancel)
{
    gjc_cancel_trigger(cancel);
}

int others_running(void)
{
    DIR *listing = opendir("/proc");
    CHECK(listing);
    int count = 0;
    for (const struct dirent *entry; (entry = readdir(listing)) != NULL;) {
        const pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        count += pid > 1 && is_running(pid);
    }
    closedir(listing);
    return count;
}
