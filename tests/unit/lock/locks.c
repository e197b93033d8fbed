#include "locks.h"

#include "os/pid_lookup.h"

#include <glob.h>
#include <poll.h>
#include <stdatomic.h>

gjc_lock *new_lock(void)
{
    gjc_lock *lock = NULL;
    OK(gjc_lock_open(LOCK, &lock, &err));
    return lock;
}

gjc_lock *held_lock(void)
{
    gjc_lock *lock = new_lock();
    OK(gjc_lock_acquire(lock, PATIENT, &err));
    return lock;
}

gjc_lock *new_lock_of(uint32_t kind)
{
    gjc_lock *lock = new_lock();
    OK(kind > SLOTS(0) ? gjc_lock_set_slots(lock, kind - SLOTS(0), &err)
                       : gjc_lock_set_mode(lock, kind, &err));
    return lock;
}

gjc_lock *held_lock_of(uint32_t kind)
{
    gjc_lock *lock = new_lock_of(kind);
    OK(gjc_lock_acquire(lock, PATIENT, &err));
    return lock;
}

static pid_t start_holding(bool as_gjc, uint32_t kind)
{
    make_directories(DIRECTORY);
    gate *held = gate_new();
    pid_t holder;
    IN_CHILD (holder) {
        CHECK(as_gjc ? (void *)peer_acquire(LOCK, PATIENT) : (void *)held_lock_of(kind));
        gate_open(held);
        sleep_for_ever();
    }
    gate_wait(held);
    return holder;
}

pid_t start_holder(void)
{
    return start_holding(false, GJC_LOCK_MODE_FILE);
}

pid_t start_holder_of(uint32_t kind)
{
    return start_holding(false, kind);
}

pid_t start_gjc_holder(void)
{
    return start_holding(true, GJC_LOCK_MODE_FILE);
}

pid_t leave_stale_lock(void)
{
    const pid_t holder = start_holder();
    kill_child(holder);
    return holder;
}

void make_directory_large(void)
{
    struct stat directory = {0};
    for (int i = 0; directory.st_size <= 16384; i++) {
        if (i == 2000)
            SKIP("it needs a file system whose directories grow in size");
        write_file(text(DIRECTORY "/z%0100d", i), "");
        CHECK(stat(DIRECTORY, &directory) == 0);
    }
}

void identify_machine(void)
{
    gjc_lock *lock = NULL;
    OK(gjc_lock_open("first.lock", &lock, &err));
    OK(gjc_lock_acquire(lock, 0, &err));
    gjc_lock_free(lock);
}

char *leftovers(void)
{
    glob_t found;
    char *names = text("%s", "");
    if (glob(DIRECTORY "/.gjc-*", 0, NULL, &found) != 0)
        return names;
    for (size_t i = 0; i < found.gl_pathc; i++)
        names = text("%s%s%s", names, i ? " " : "", found.gl_pathv[i]);
    globfree(&found);
    return names;
}

pid_t unused_pid(void)
{
    pid_t pid;
    IN_CHILD (pid) {
    }
    finish_child(pid);
    return pid;
}

void write_marked(const void *content, size_t size)
{
    write_bytes(LOCK, content, size);
    CHECK(chmod(LOCK, 01644) == 0);
}

char *verdict(void)
{
    gjc_lock_info *info = NULL;
    char *json = NULL;
    OK(gjc_lock_inspect(LOCK, &info, &err));
    OK(gjc_lock_info_to_json(info, &json, &err));
    gjc_lock_info_free(info);
    json = taken(json);
    return text("%s %s", json_at(json, "state"), json_at(json, "reason"));
}

void check_kept(const char *reason)
{
    struct stat before;
    struct stat after;
    CHECK(lstat(LOCK, &before) == 0);
    gjc_lock *lock = new_lock();
    FAILS(GJC_ERR_TIMEOUT, gjc_lock_acquire(lock, 15, &err));
    CHECK_STR(json_at(gjc_error_details(err), "reason"), reason);
    gjc_lock_free(lock);
    CHECK(lstat(LOCK, &after) == 0 && before.st_ino == after.st_ino && before.st_size == after.st_size);
}

void check_recovers(pid_t from)
{
    gjc_lock *lock = new_lock();
    OK(gjc_lock_acquire(lock, 0, &err));
    CHECK_INT(gjc_lock_info_state(gjc_lock_recovered(lock)), GJC_LOCK_STALE);
    CHECK_INT(gjc_lock_info_pid(gjc_lock_recovered(lock)), from);
    OK(gjc_lock_release(lock, &err));
    gjc_lock_free(lock);
    CHECK_FILES("");
}

gjc_status break_lock(uint32_t flags)
{
    gjc_lock_info *info = NULL;
    OK(gjc_lock_inspect(LOCK, &info, &err));
    const gjc_status status = gjc_lock_break(info, flags, PATIENT, &err);
    gjc_lock_info_free(info);
    return status;
}

bool is_readable(int fd, int timeout_ms)
{
    return poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, timeout_ms) == 1;
}

static void open_gate(void *which)
{
    gate_open(which);
}

pid_t start_waiter(void)
{
    gate *asleep = gate_new();
    const pid_t pid = start_child();
    if (pid == 0)
        fault_run_at("poll", 1, open_gate, asleep);
    else
        gate_wait(asleep);
    return pid;
}

void need_unnamed_files(void)
{
    need_local_file_system();
    const int fd = open(".", O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);
    if (fd < 0)
        SKIP("it needs O_TMPFILE");
    close(fd);
}

void need_gjc_recovery(void)
{
    need_local_file_system();
    char scope[GJC_OS_PID_SCOPE_SIZE];
    if (gjc_os_pid_scope(scope) != 0 || scope[0] != '\0' ||
        gjc_os_pid_life_nested(unused_pid(), NULL) == GJC_OS_PID_UNKNOWN)
        SKIP("it needs the initial pid namespace and a view of all its processes");
}

struct counter {
    atomic_int inside;
    atomic_long value;
};

struct counter *new_counter(void)
{
    return shared_memory(sizeof(struct counter));
}

void count_once(struct counter *counter, bool recovered)
{
    const int previous = atomic_exchange(&counter->inside, getpid());
    CHECK_MSG(previous == 0 || recovered, "process %d is inside too", previous);
    long value = counter->value;
    if (value % 8 == 0)
        sched_yield();
    CHECK_MSG(atomic_compare_exchange_strong(&counter->value, &value, value + 1), "an update was lost");
    CHECK_INT(atomic_exchange(&counter->inside, 0), getpid());
}

long counted(const struct counter *counter)
{
    return counter->value;
}
