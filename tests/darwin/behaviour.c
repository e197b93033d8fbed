/* What the library does only on macOS, through its public interface. */
#include "checks.h"

#include <gjc/file.h>
#include <gjc/lock.h>
#include <gjc/owner.h>
#include <gjc/process.h>
#include <gjc/watch.h>

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/ptrace.h>
#endif

#define OK(call) EXPECT((call) == GJC_OK)
#define PATIENCE_MS 20000

static char *own_path;

static bool is_switched(const char *word)
{
    const char *switches = getenv("DARWIN_SWITCHES");
    return switches && strstr(switches, word);
}

static gjc_lock *open_lock(const char *path, uint32_t slots)
{
    gjc_lock *lock = NULL;
    OK(gjc_lock_open(path, &lock, NULL));
    if (slots)
        OK(gjc_lock_set_slots(lock, slots, NULL));
    return lock;
}

static void need_kernel_mode(void)
{
    if (is_switched("byte-locks") || is_switched("remote"))
        skip("there is no kernel mode on this volume");
}

static void two_spellings_are_one_lock(void)
{
    const char *const first = "caf\xc3\xa9.lock";
    const char *const second = "CAFE\xcc\x81.lock";
    gjc_lock *locks[] = {open_lock(first, 0), open_lock(second, 0)};
    OK(gjc_lock_acquire(locks[0], 0, NULL));
    const bool are_one = is_switched("ignores-case") || access(second, F_OK) == 0;
    EXPECT(gjc_lock_acquire(locks[1], 0, NULL) == (are_one ? GJC_ERR_TIMEOUT : GJC_OK));
    OK(gjc_lock_release(locks[0], NULL));
    if (!are_one)
        OK(gjc_lock_release(locks[1], NULL));
    EXPECT(gjc_lock_acquire_all(locks, 2, 0, NULL) == (are_one ? GJC_ERR_INVALID : GJC_OK));
    gjc_lock_free(locks[0]);
    gjc_lock_free(locks[1]);
    /* The files of slots are named after the lock. */
    need_kernel_mode();
    OK(gjc_lock_acquire(open_lock(first, 1), 0, NULL));
    EXPECT(gjc_lock_acquire(open_lock(second, 1), 0, NULL) == (are_one ? GJC_ERR_TIMEOUT : GJC_OK));
}

static void a_waiter_does_not_lock_its_directory(void)
{
    need_kernel_mode();
    OK(gjc_lock_acquire(open_lock("d/a.lock", 0), 0, NULL));
    EXPECT(gjc_lock_start(open_lock("d/a.lock", 0), PATIENCE_MS, NULL) == GJC_ERR_PENDING);
    gjc_lock *directory = open_lock("d", 0);
    OK(gjc_lock_set_mode(directory, GJC_LOCK_MODE_KERNEL, NULL));
    OK(gjc_lock_acquire(directory, 0, NULL));
}

static void a_living_holder_is_kept_and_a_dead_one_is_not_called_held(void)
{
    gjc_lock *lock = open_lock("a.lock", 0);
    const pid_t pid = fork();
    if (pid == 0) {
        OK(gjc_lock_acquire(lock, 0, NULL));
        (void)raise(SIGSTOP);
    }
    EXPECT(waitpid(pid, NULL, WUNTRACED) == pid && gjc_lock_acquire(lock, 50, NULL) == GJC_ERR_TIMEOUT);
    EXPECT(kill(pid, SIGKILL) == 0 && waitpid(pid, NULL, 0) == pid);
    gjc_lock_info *info = NULL;
    OK(gjc_lock_inspect("a.lock", &info, NULL));
    EXPECT(gjc_lock_info_state(info) == (is_switched("no-byte-locks") ? GJC_LOCK_UNKNOWN : GJC_LOCK_STALE));
}

static void a_handed_over_lock_is_released(void)
{
    gjc_lock *lock = open_lock("a.lock", 0);
    OK(gjc_lock_acquire(lock, 0, NULL));
    OK(gjc_lock_offer(lock, NULL));
    const pid_t pid = fork();
    if (pid == 0)
        _exit(gjc_lock_accept(lock, NULL) != GJC_OK);
    int status;
    EXPECT(waitpid(pid, &status, 0) == pid && status == 0);
    OK(gjc_lock_release(lock, NULL));
    EXPECT(access("a.lock", F_OK) < 0);
}

static void only_a_full_sync_is_durable(void)
{
    const bool must_fail = is_switched("no-full-sync") && !is_switched("remote");
    EXPECT((gjc_file_replace("a", "x", 1, 0644, 0, NULL) != GJC_OK) == must_fail);
}

static void publishing_never_replaces(void)
{
    OK(gjc_file_publish("a", "x", 1, 0644, GJC_FILE_NO_SYNC, NULL));
    EXPECT(gjc_file_publish("a", "y", 1, 0644, GJC_FILE_NO_SYNC, NULL) == GJC_ERR_EXISTS);
}

static void a_socket_can_be_examined(void)
{
    const struct sockaddr_un address = {.sun_family = AF_UNIX, .sun_path = "d/socket"};
    EXPECT(mkdir("d", 0755) == 0 &&
           bind(socket(AF_UNIX, SOCK_STREAM, 0), (const struct sockaddr *)&address, sizeof address) == 0);
    gjc_lock_info *info = NULL;
    OK(gjc_lock_inspect("d/socket", &info, NULL));
    EXPECT(strcmp(gjc_lock_info_reason(info), "not_regular_file") == 0);
}

static gjc_process *spawn(const char *role, uint32_t flags)
{
    gjc_spawn_options *options = NULL;
    gjc_process *process = NULL;
    OK(gjc_spawn_options_new(&options, NULL));
    OK(gjc_spawn_options_set_flags(options, flags, NULL));
    OK(gjc_process_spawn((const char *[]){own_path, role, NULL}, options, &process, NULL));
    return process;
}

static void an_incarnation_is_gjcs(void)
{
    gjc_process *process = spawn("sleep", 0);
    const char *incarnation = gjc_process_incarnation(process);
    char *end;
    EXPECT(strncmp(incarnation, "darwin:", 7) == 0);
    const unsigned long seconds = strtoul(incarnation + 7, &end, 10);
    char other[64];
    (void)snprintf(other, sizeof other, "darwin:%lu:%lu", seconds, strtoul(end + 1, NULL, 10));
    EXPECT(strcmp(other, incarnation) == 0);
    int32_t verdict;
    OK(gjc_process_check_pid(gjc_process_pid(process), incarnation, &verdict, NULL, NULL));
    EXPECT(verdict == GJC_PROCESS_ALIVE);
    (void)snprintf(other, sizeof other, "darwin:%lu:0", seconds - 1);
    OK(gjc_process_check_pid(gjc_process_pid(process), other, &verdict, NULL, NULL));
    EXPECT(verdict == GJC_PROCESS_EXITED);
}

static void a_signal_says_how_it_was_sent(void)
{
    gjc_process *process = spawn("sleep", 0);
    int32_t delivery;
    OK(gjc_process_signal(process, SIGKILL, &delivery, NULL));
    OK(gjc_process_wait(process, PATIENCE_MS, NULL));
    EXPECT(delivery == (is_switched("no-exact-signals") || is_switched("no-private") ? GJC_SIGNAL_SENT_BY_PID
                                                                                     : GJC_SIGNAL_SENT));
}

static void a_forked_child_can_use_a_process_handle(void)
{
    gjc_process *process = spawn("sleep", 0);
    const pid_t pid = fork();
    if (pid == 0) {
        EXPECT(gjc_process_verdict(process, NULL) == GJC_PROCESS_ALIVE);
        OK(gjc_process_signal(process, SIGKILL, NULL, NULL));
        _exit(gjc_process_wait(process, PATIENCE_MS, NULL) != GJC_OK);
    }
    int status;
    EXPECT(waitpid(pid, &status, 0) == pid && status == 0);
}

static void a_watch_is_quiet_once_its_changes_are_taken(void)
{
    gjc_process *process = spawn("sleep", 0);
    gjc_watch *watch = NULL;
    int64_t handle;
    int64_t tag;
    OK(gjc_watch_new(&watch, NULL));
    OK(gjc_watch_fd(watch, &handle, NULL));
    OK(gjc_process_watch(process, watch, 1, NULL));
    OK(gjc_process_signal(process, SIGKILL, NULL, NULL));
    OK(gjc_process_wait(process, PATIENCE_MS, NULL));
    OK(gjc_watch_next(watch, PATIENCE_MS, &tag, NULL));
    gjc_watch_remove(watch, tag);
    EXPECT(gjc_watch_next(watch, 0, &tag, NULL) == GJC_ERR_TIMEOUT);
    EXPECT(poll(&(struct pollfd){.fd = (int)handle, .events = POLLIN}, 1, 0) == 0);
}

static void an_empty_first_argument_is_not_padding(void)
{
    int started[2];
    EXPECT(pipe(started) == 0 && fcntl(started[1], F_SETFD, FD_CLOEXEC) == 0);
    const pid_t pid = fork();
    if (pid == 0)
        _exit(execl(own_path, "", "sleep", (char *)NULL));
    EXPECT(close(started[1]) == 0 && read(started[0], &(char){0}, 1) == 0);
    gjc_process *process = NULL;
    gjc_process_info *info = NULL;
    OK(gjc_process_open(pid, &process, NULL));
    do
        OK(gjc_process_inspect(process, &info, NULL));
    while (gjc_process_info_argument_count(info) == 0);
    EXPECT(gjc_process_info_argument_count(info) == 2 &&
           strcmp(gjc_process_info_argument(info, 0), "") == 0 &&
           strcmp(gjc_process_info_argument(info, 1), "sleep") == 0);
}

static bool attach_to(pid_t pid)
{
#ifdef __linux__
    return ptrace(PTRACE_SEIZE, pid, NULL, NULL) == 0;
#else
    (void)pid;
    return false;
#endif
}

static void what_a_debugger_attached_to_is_not_of_its_tree(void)
{
    int orders[2];
    int answers[2];
    EXPECT(pipe(orders) == 0 && pipe(answers) == 0);
    const pid_t debugger = fork();
    if (debugger == 0) {
        pid_t pid;
        const bool is_attached = read(orders[0], &pid, sizeof pid) == sizeof pid && attach_to(pid);
        _exit(write(answers[1], &is_attached, sizeof is_attached) < 0 || sleep(30));
    }
    gjc_process *stranger = spawn("sleep", 0);
    bool is_attached = false;
    EXPECT(write(orders[1], &(pid_t){(pid_t)gjc_process_pid(stranger)}, sizeof(pid_t)) > 0 &&
           read(answers[0], &is_attached, sizeof is_attached) > 0);
    if (!is_attached)
        skip("this program may not attach to another");
    gjc_process *root = NULL;
    OK(gjc_process_open(debugger, &root, NULL));
    const gjc_status status = gjc_process_stop(&root, 1, GJC_STOP_TREE, 0, PATIENCE_MS, NULL, NULL);
    EXPECT(status == GJC_OK && gjc_process_verdict(stranger, NULL) == GJC_PROCESS_ALIVE);
}

/* Leaves an orphan in a session whose leader is gone, before the keeper can have seen it. Its pid is in a
 * file. */
static int leave_orphan(bool closes_all)
{
    const pid_t keeper = getppid();
    kill(keeper, SIGSTOP);
    const pid_t leader = fork();
    if (leader == 0) {
        for (int fd = 3; closes_all && fd < 256; fd++)
            close(fd);
        const pid_t orphan = setsid() < 0 ? -1 : fork();
        if (orphan == 0)
            _exit((int)sleep(30));
        const int fd = open("orphan", O_WRONLY | O_CREAT, 0644);
        _exit(write(fd, &orphan, sizeof orphan) < 0);
    }
    waitpid(leader, NULL, 0);
    return kill(keeper, SIGCONT);
}

static pid_t await_orphan(gjc_process *group)
{
    int32_t code;
    int32_t signal_number;
    while (gjc_process_exit_status(group, &code, &signal_number, NULL) != GJC_OK)
        poll(NULL, 0, 5);
    pid_t orphan = 0;
    EXPECT(code == 0 && read(open("orphan", O_RDONLY), &orphan, sizeof orphan) == sizeof orphan &&
           orphan > 0);
    return orphan;
}

static int32_t verdict_on(pid_t pid)
{
    gjc_process *process = NULL;
    return gjc_process_open(pid, &process, NULL) == GJC_OK ? gjc_process_verdict(process, NULL)
                                                           : GJC_PROCESS_EXITED;
}

static void an_orphan_with_the_group_pipe_is_a_member(void)
{
    gjc_process *group = spawn("orphan", GJC_SPAWN_CONTAINED);
    const pid_t orphan = await_orphan(group);
    gjc_process_table *members = NULL;
    OK(gjc_process_members(group, &members, NULL));
    EXPECT(gjc_process_table_count(members) == 1 && gjc_process_table_pid(members, 0) == orphan);
    EXPECT(gjc_process_wait(group, 300, NULL) == GJC_ERR_TIMEOUT);
    const gjc_status status = gjc_process_stop(&group, 1, GJC_STOP_TREE, 0, PATIENCE_MS, NULL, NULL);
    /* Without coalitions, any new orphan on the machine is a doubt. */
    EXPECT((status == GJC_OK || is_switched("no-private")) && verdict_on(orphan) == GJC_PROCESS_EXITED);
}

static void a_doubtful_orphan_is_spared_and_leaves_the_group_unproven(void)
{
    gjc_process *group = spawn("daemon", GJC_SPAWN_CONTAINED);
    const pid_t orphan = await_orphan(group);
    const gjc_status status = gjc_process_stop(&group, 1, GJC_STOP_TREE, 0, PATIENCE_MS, NULL, NULL);
    const int32_t verdict = verdict_on(orphan);
    if (verdict == GJC_PROCESS_ALIVE)
        kill(orphan, SIGKILL);
    EXPECT(status == GJC_ERR_INCOMPLETE && verdict == GJC_PROCESS_ALIVE &&
           gjc_process_verdict(group, NULL) == GJC_PROCESS_UNCERTAIN);
    /* The tenth number of the identity names the file that the keeper left. */
    const char *token = gjc_process_identity(group);
    for (int i = 0; i < 10; i++)
        token = strchr(token, ':') + 1;
    char path[64];
    (void)snprintf(path, sizeof path, "/var/tmp/gjc-group-%016llx", strtoull(token, NULL, 10));
    EXPECT(unlink(path) == 0);
}

static void managed_owners_are_unsupported(void)
{
    gjc_supervisor *supervisor = NULL;
    gjc_admission *admission = NULL;
    EXPECT(gjc_supervisor_start((const char *[]){"true", NULL}, NULL, NULL, &supervisor, NULL) ==
           GJC_ERR_UNSUPPORTED);
    OK(gjc_owner_admit(NULL, &admission, NULL));
    EXPECT(gjc_admission_kind(admission) == GJC_ADMISSION_FRESH);
}

int main(int count, char **arguments)
{
    const char *role = count == 2 ? arguments[1] : "";
    if (strcmp(role, "sleep") == 0)
        return (int)sleep(30);
    if (strcmp(role, "orphan") == 0 || strcmp(role, "daemon") == 0)
        return leave_orphan(strcmp(role, "daemon") == 0);
    own_path = realpath(arguments[0], NULL);
    return run_checks((const struct check[]){NAMED(two_spellings_are_one_lock),
                                             NAMED(a_waiter_does_not_lock_its_directory),
                                             NAMED(a_living_holder_is_kept_and_a_dead_one_is_not_called_held),
                                             NAMED(a_handed_over_lock_is_released),
                                             NAMED(only_a_full_sync_is_durable),
                                             NAMED(publishing_never_replaces),
                                             NAMED(a_socket_can_be_examined),
                                             NAMED(an_incarnation_is_gjcs),
                                             NAMED(a_signal_says_how_it_was_sent),
                                             NAMED(a_forked_child_can_use_a_process_handle),
                                             NAMED(a_watch_is_quiet_once_its_changes_are_taken),
                                             NAMED(an_empty_first_argument_is_not_padding),
                                             NAMED(what_a_debugger_attached_to_is_not_of_its_tree),
                                             NAMED(an_orphan_with_the_group_pipe_is_a_member),
                                             NAMED(a_doubtful_orphan_is_spared_and_leaves_the_group_unproven),
                                             NAMED(managed_owners_are_unsupported),
                                             {0}}) > 0;
}
