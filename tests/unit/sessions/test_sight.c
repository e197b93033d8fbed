/* A gjc that runs where its pid, or its start time, is not the one that the caller sees. */
#include "index.h"

#include "os/pid_lookup.h"

#include <sys/mount.h>

#define OURS .pid = getpid(), .host = incarnation_of(getpid())

/* "free", or why /w/a is not. Removing the endpoint must agree. */
static const char *verdict(uint32_t flags)
{
    gjc_sessions *sessions = NULL;
    const char *id = NULL;
    const char *reason = NULL;
    OK(read_with(flags, -1, &sessions));
    OK(gjc_sessions_occupant(sessions, "/w/a", &id, &reason, &err));
    const bool is_free = !id;
    const gjc_status refusal =
        id && strcmp(reason, "same_process") == 0 ? GJC_ERR_CONFLICT : GJC_ERR_UNCERTAIN;
    FAILS(is_free ? GJC_OK : refusal, gjc_endpoint_remove(sessions, "s1", NULL, &err));
    gjc_sessions_free(sessions);
    return is_free ? "free" : reason;
}

static void need_the_whole_machine(void)
{
    struct stat space;
    need_local_file_system();
    if (stat("/proc/self/ns/pid", &space) != 0 || space.st_ino != GJC_OS_INITIAL_PID_NAMESPACE ||
        !exists("/proc/1/stat"))
        SKIP("it needs to see all of the machine's processes");
}

TEST(a_missing_pid_is_proof_only_of_an_index_that_is_known_to_be_local)
{
    need_the_whole_machine();
    APPEND(.host = "linux:1");
    CHECK_STR(verdict(0), "free");
    fault_deny("is_local", NULL, ENOSYS);
    CHECK_STR(verdict(0), "other_machine");
    CHECK_STR(verdict(GJC_SESSIONS_ALL_VISIBLE), "free");
}

TEST(a_host_outside_the_callers_container_is_not_taken_for_gone)
{
    need_local_file_system();
    APPEND(OURS);
    pid_t container;
    IN_CONTAINER (container, NULL) {
        CHECK_STR(verdict(0), "other_pid_namespace");
        CHECK_HAS(run("gjc-sessions occupant /w/a --agent-dir agent").out, "occupied by s1");
        CHECK_STR(run("gjc-sessions occupant /w/a --agent-dir agent --all-visible").out, "free\n");
    }
    CHECK_INT(finish_child(container), 0);
}

TEST(a_host_in_the_callers_container_is_judged_as_far_as_there_is_proof)
{
    need_local_file_system();
    pid_t container;
    IN_CONTAINER (container, NULL) {
        pid_t host;
        IN_CHILD (host)
            sleep_for_ever();
        const char *incarnation = incarnation_of(host);
        APPEND(.pid = host, .host = incarnation);
        CHECK_STR(verdict(0), "same_process");
        kill_to_zombie(host);
        CHECK_STR(verdict(0), "free");
        APPEND(.pid = host, .host = "linux:1");
        CHECK_STR(verdict(0), "other_pid_namespace");
        APPEND(.pid = host, .host = incarnation);
        finish_child(host);
        CHECK_STR(verdict(0), "other_pid_namespace");
        CHECK_STR(verdict(GJC_SESSIONS_ALL_VISIBLE), "free");
    }
    CHECK_INT(finish_child(container), 0);
}

TEST_EACH(a_host_that_proc_does_not_show_is_not_taken_for_gone, 2)
{
    need_the_whole_machine();
    need_namespaces(CLONE_NEWPID);
    if (!is_the_systems_root() || !exists("/proc/self/timens_offsets"))
        SKIP("it needs root, and a kernel on which hidepid is one mount's");
    APPEND(.host = "linux:1");
    CHECK_INT(run("chmod -R a+rX .").status, 0);
    pid_t caller;
    IN_CHILD (caller) {
        enter_namespaces(0);
        CHECK(each ? mount("proc", "/proc", "proc", 0, "hidepid=invisible") == 0 && drop_root()
                   : mount("none", "/proc", "tmpfs", 0, NULL) == 0);
        CHECK_STR(verdict(0), each ? "hidden" : "no_procfs");
    }
    CHECK_INT(finish_child(caller), 0);
}

/* With its start time, and without. The container's first process is not used, since every one has a pid 1.
 */
TEST_EACH(a_host_in_a_sandbox_is_not_taken_for_gone, 2)
{
    gate *registered = gate_new();
    pid_t vacant;
    IN_CHILD (vacant) {
    }
    finish_child(vacant);
    pid_t container;
    IN_CONTAINER (container, NULL) {
        pid_t host;
        steer_next_pid(vacant);
        IN_CHILD (host)
            sleep_for_ever();
        APPEND(.pid = host, .host = each ? NULL : incarnation_of(host));
        gate_open(registered);
        sleep_for_ever();
    }
    gate_wait(registered);
    if (gjc_sessions_pid(read_index(), 0) != vacant)
        SKIP("it needs to steer pids");
    CHECK_STR(verdict(GJC_SESSIONS_ALL_VISIBLE), "pid_in_sandbox");
    reset_index();
    APPEND(.pid = vacant, .host = "linux:1");
    CHECK_STR(verdict(GJC_SESSIONS_ALL_VISIBLE), "free");
    kill_child(container);
}

/* From a container, which has few processes to read. */
TEST(no_fault_hides_a_host_in_a_sandbox)
{
    pid_t container;
    IN_CONTAINER (container, NULL) {
        gate *registered = gate_new();
        sleep_ms(20); /* so that the two first processes start in different ticks */
        pid_t sandbox;
        IN_CONTAINER (sandbox, NULL) {
            APPEND(OURS);
            gate_open(registered);
            sleep_for_ever();
        }
        gate_wait(registered);
        const gjc_sessions *sessions = read_index();
        for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
            const char *id = NULL;
            if (FAULTED(&sweep, gjc_sessions_occupant(sessions, "/w/a", &id, NULL, &err)) == GJC_OK)
                CHECK_STR(id, "s1");
        }
    }
    CHECK_INT(finish_child(container), 0);
}

TEST(a_host_with_a_shifted_clock_is_not_taken_for_gone)
{
    need_namespaces(CLONE_NEWTIME);
    gate *registered = gate_new();
    pid_t keeper;
    IN_CHILD (keeper) {
        enter_namespaces(CLONE_NEWTIME);
        write_file("/proc/self/timens_offsets", "boottime 1000 0\n");
        pid_t host;
        IN_CHILD (host) {
            APPEND(OURS);
            gate_open(registered);
            sleep_for_ever();
        }
        sleep_for_ever();
    }
    gate_wait(registered);
    CHECK_STR(verdict(GJC_SESSIONS_ALL_VISIBLE), "other_time_namespace");
}

static int clocks_read;

static int count_clocks(const char *call, const char *path)
{
    clocks_read += strcmp(call, "open") == 0 && strstr(path, "timens_offsets") && !strstr(path, "self");
    return 0;
}

TEST(only_the_clock_of_a_process_with_the_pid_is_read_and_only_once)
{
    APPEND(.id = "gone", .host = "linux:1");
    APPEND(.id = "replaced", .pid = getpid(), .host = "linux:1");
    APPEND(.id = "likewise", .pid = getpid(), .host = "linux:2");
    fault_watch(count_clocks);
    CHECK_STR(occupant_of("/w/a"), "free");
    CHECK_INT(clocks_read, 1);
}

TEST(a_clock_that_cannot_be_read_proves_no_exit)
{
    need_the_whole_machine();
    APPEND(.pid = getppid(), .host = "linux:1");
    CHECK_STR(verdict(0), "free");
    const char *clock = text("/%d/timens_offsets", getppid());
    fault_deny("open", clock, EACCES);
    CHECK_STR(verdict(0), "hidden");
    fault_clear();
    fault_deny("open", clock, EIO);
    FAILS(GJC_ERR_IO, gjc_sessions_occupant(read_index(), "/w/a", &(const char *){NULL}, NULL, &err));
}
