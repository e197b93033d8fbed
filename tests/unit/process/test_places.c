/* Where /proc is hidden, missing or another's, and clocks or pids are shifted. */
#include "helpers.h"

#include "os/pid_lookup.h"

#include <sys/mount.h>

static void check_no_table(const char *reason)
{
    gjc_process_table *table;
    FAILS(GJC_ERR_UNCERTAIN, gjc_process_table_read(&table, &err));
    CHECK_STR(json_at(gjc_error_details(err), "reason"), reason);
    FAILS(GJC_ERR_UNCERTAIN, gjc_process_ancestors(getpid(), &table, &err));
    CHECK_STR(json_at(gjc_error_details(err), "reason"), reason);
}

/* A child of ours can be stopped anywhere, but its descendants cannot be vouched for. */
static void check_own_child(const char *reason)
{
    gjc_process *process;
    int32_t signal_number;
    OK(gjc_process_spawn((const char *const[]){"sleep", "1000", NULL}, NULL, &process, &err));
    CHECK_INT(gjc_process_verdict(process, NULL), GJC_PROCESS_ALIVE);
    FAILS(GJC_ERR_INCOMPLETE, gjc_process_stop(&process, 1, GJC_STOP_TREE, -1, -1, NULL, &err));
    CHECK_STR(json_at(gjc_error_details(err), "unsearched.0"), text("%d", (int)gjc_process_pid(process)));
    CHECK_STR(json_at(gjc_error_details(err), "reasons.0.reason"), reason);
    OK(gjc_process_exit_status(process, &(int32_t){0}, &signal_number, &err));
    CHECK_INT(signal_number, SIGTERM);
    gjc_process_free(process);
}

TEST_EACH(another_users_process_is_judged_by_its_start, KERNELS)
{
    need_other_users();
    act_as_kernel(each);
    const pid_t pid = start_sleeper();
    const char *identity = identity_of(pid);
    pid_t observer;
    IN_CHILD (observer) {
        CHECK(drop_root());
        CHECK_STR(checked(identity), "alive same_process");
        CHECK_STR(checked_pid(pid, "linux:1"), "exited pid_reused");
        FAILS(GJC_ERR_PERMISSION, gjc_process_signal(opened(pid), SIGKILL, NULL, &err));
    }
    CHECK_INT(finish_child(observer), 0);
}

TEST_EACH(hidden_is_not_absent, KERNELS * 2)
{
    need_other_users();
    act_as_kernel(each / 2);
    pid_t container;
    IN_CONTAINER (container, NULL) {
        const pid_t pid = start_sleeper();
        const char *identity = identity_of(pid);
        hide_others(1 + each % 2);
        CHECK_HAS(observed(pid), "\"unknown\",\"reasonCode\":\"identity_unavailable\",\"cause\":\"hidden\"");
        CHECK_STR(json_at(observed(999), "status"), "absent");
        CHECK_STR(checked(identity), has_unique_pidfds() ? "alive same_process" : "uncertain hidden");
        CHECK_STR(checked_pid(pid, "linux:1"), "uncertain hidden");

        gjc_process_table *table;
        gjc_process *process;
        OK(gjc_process_table_read(&table, &err));
        CHECK_STR(gjc_process_table_reason(table), "hidden");
        FAILS(GJC_ERR_UNCERTAIN, gjc_process_table_children(table, pid, &table, &err));
        pid_t child;
        IN_CHILD (child) {
            OK(gjc_process_ancestors(getpid(), &table, &err));
            CHECK_STR(gjc_process_table_reason(table), "hidden");
            FAILS(GJC_ERR_UNCERTAIN, gjc_process_find_ancestor(getpid(), "x", &process, &err));
        }
        CHECK_INT(finish_child(child), 0);
        check_own_child("hidden");
    }
    CHECK_INT(finish_child(container), 0);
}

TEST(hidepid_hides_nothing_from_the_systems_root)
{
    need_other_users();
    struct stat space;
    const char *capabilities = strstr(run("cat /proc/self/status").out, "CapEff:");
    if (stat("/proc/self/ns/user", &space) != 0 || space.st_ino != 0xEFFFFFFD ||
        !(strtoull(capabilities + strlen("CapEff:"), NULL, 16) >> 19 & 1))
        SKIP("it needs the right to trace every process");
    pid_t container;
    IN_CONTAINER (container, NULL) {
        CHECK(mount(NULL, "/proc", NULL, MS_REMOUNT, "hidepid=2") == 0);
        gjc_process *process = opened(start_line(2)[0]);
        OK(gjc_process_stop(&process, 1, GJC_STOP_TREE, -1, -1, NULL, &err));
    }
    CHECK_INT(finish_child(container), 0);
}

TEST_EACH(without_procfs_only_absence_is_known, KERNELS)
{
    act_as_kernel(each);
    pid_t container;
    IN_CONTAINER (container, NULL) {
        const pid_t pid = start_sleeper();
        const char *identity = identity_of(pid);
        cover_procfs();
        CHECK_STR(json_at(observed(pid), "cause"), "no_procfs");
        CHECK_STR(checked(identity), "uncertain no_procfs");
        check_no_table("no_procfs");
        check_own_child("no_procfs");

        gjc_process *process = NULL;
        FAILS(has_pidfds() ? GJC_OK : GJC_ERR_UNCERTAIN, gjc_process_open(pid, &process, &err));
        CHECK_STR(gjc_process_identity(process), NULL);
        if (process)
            OK(gjc_process_stop(&process, 1, 0, -1, -1, NULL, &err));
        kill_child(pid);
        CHECK_STR(json_at(observed(pid), "status"), "absent");
        CHECK(umount("/proc") == 0);
        CHECK_STR(checked(identity), "exited no_such_process");
    }
    CHECK_INT(finish_child(container), 0);
}

/* Both namespaces have a pid 2, and the inner one has its own /proc only at first. */
TEST_EACH(an_outer_procfs_is_not_taken_for_ours, KERNELS)
{
    act_as_kernel(each);
    pid_t outer;
    IN_CONTAINER (outer, NULL) {
        start_sleeper();
        sleep_ms(20);
        pid_t inner;
        IN_CONTAINER (inner, NULL) {
            const pid_t pid = start_sleeper();
            const char *identity = identity_of(pid);
            CHECK(umount2("/proc", MNT_DETACH) == 0 && is_running(pid));
            if (has_pidfds()) {
                CHECK_STR(identity_of(pid), identity);
                CHECK_STR(checked(identity), "alive same_process");
            } else {
                CHECK_STR(json_at(observed(pid), "cause"), "foreign_procfs");
                CHECK_STR(checked(identity), "uncertain foreign_procfs");
            }
            check_no_table("foreign_procfs");
            check_own_child("foreign_procfs");
        }
        CHECK_INT(finish_child(inner), 0);
    }
    CHECK_INT(finish_child(outer), 0);
}

TEST_EACH(an_identity_means_nothing_in_another_pid_namespace, KERNELS)
{
    act_as_kernel(each);
    const char *outside = identity_of(getpid());
    gate *written = gate_new();
    pid_t container;
    IN_CONTAINER (container, NULL) {
        write_file("inside", identity_of(1));
        write_file("verdict", checked(outside));
        gate_open(written);
        sleep_for_ever();
    }
    gate_wait(written);
    CHECK_STR(read_file("verdict"), "uncertain other_pid_namespace");
    CHECK_STR(checked(read_file("inside")), "uncertain other_pid_namespace");
}

TEST_EACH(a_handle_carried_into_another_pid_namespace_meets_no_stranger, KERNELS)
{
    act_as_kernel(each);
    pid_t outer;
    IN_CONTAINER (outer, NULL) {
        gjc_process *process = opened(start_sleeper());
        sleep_ms(20);
        pid_t inner;
        IN_CONTAINER (inner, NULL) {
            const pid_t *strangers = start_line(2);
            CHECK_INT(strangers[0], gjc_process_pid(process));
            CHECK(gjc_process_verdict(process, NULL) != GJC_PROCESS_EXITED);
            FAILS(GJC_ERR_UNCERTAIN, gjc_process_inspect(process, &(gjc_process_info *){NULL}, &err));
            FAILS(GJC_ERR_UNCERTAIN, gjc_process_signal(process, SIGKILL, NULL, &err));
            fault_deny("pidfd_signal", NULL, ENOSYS);
            FAILS(GJC_ERR_UNCERTAIN, gjc_process_signal(process, SIGKILL, NULL, &err));
            forbid_signals();
            FAILS(GJC_ERR_INCOMPLETE, gjc_process_stop(&process, 1, GJC_STOP_TREE, 0, 1000, NULL, &err));
            CHECK_STR(json_at(gjc_error_details(err), "reasons.0.reason"), "other_pid_namespace");
        }
        CHECK_INT(finish_child(inner), 0);
    }
    CHECK_INT(finish_child(outer), 0);
}

static void shift_childrens_clock(const char *offset)
{
    enter_namespaces(CLONE_NEWTIME);
    const int fd = open("/proc/self/timens_offsets", O_WRONLY | O_CLOEXEC);
    CHECK(fd >= 0 && dprintf(fd, "boottime %s\n", offset) > 0 && close(fd) == 0);
}

TEST_EACH(a_shifted_clock_makes_no_process_look_replaced, KERNELS * 2)
{
    need_namespaces(CLONE_NEWTIME);
    const bool by_setns = each % 2;
    if (by_setns)
        need_real_processor();
    act_as_kernel(each / 2);
    const char *across = has_unique_pidfds() ? "alive same_process" : "uncertain other_time_namespace";
    const pid_t pid = start_sleeper();
    const char *identity = identity_of(pid);
    const char *incarnation = json_at(observed(pid), "incarnation");
    pid_t keeper;
    IN_CHILD (keeper) {
        shift_childrens_clock("100000 0");
        CHECK_STR(checked(identity), "alive same_process");
        gjc_process *spawned;
        if (gjc_process_spawn((const char *const[]){"sleep", "1000", NULL}, NULL, &spawned, NULL) == GJC_OK)
            /* An emulator's child reads another clock, and so has no identity. */
            if (gjc_process_identity(spawned) || !is_emulated())
                CHECK_STR(checked(gjc_process_identity(spawned)), "alive same_process");
        if (by_setns) {
            CHECK(setns(open("/proc/self/ns/time_for_children", O_RDONLY), CLONE_NEWTIME) == 0);
        } else {
            const pid_t child = start_child();
            if (child > 0)
                _exit(finish_child(child));
        }
        CHECK_STR(checked(identity), across);
        CHECK_STR(checked_pid(pid, incarnation), "uncertain other_time_namespace");
        CHECK_STR(checked_pid(pid, json_at(observed(pid), "incarnation")), "alive same_process");
        CHECK_STR(checked(identity_of(pid)), "alive same_process");
        write_file("shifted", identity_of(pid));
    }
    CHECK_INT(finish_child(keeper), 0);
    CHECK_STR(checked(read_file("shifted")), across);
}

TEST(a_tree_is_unsearched_where_the_clock_is_unknown)
{
    need_namespaces(CLONE_NEWTIME);
    if (!has_pidfds())
        SKIP("it needs pidfds");
    act_as_kernel(SHARED_PIDFD_INODE);
    pid_t container;
    IN_CONTAINER (container, NULL) {
        const pid_t *line = start_line(2);
        shift_childrens_clock("100000 0");
        pid_t caller;
        IN_CHILD (caller) {
            enter_namespaces(CLONE_NEWTIME);
            gjc_process *process = opened(line[0]);
            FAILS(GJC_ERR_INCOMPLETE, gjc_process_stop(&process, 1, GJC_STOP_TREE, -1, -1, NULL, &err));
            CHECK_STR(json_at(gjc_error_details(err), "unsearched.0"), text("%d", line[0]));
        }
        CHECK_INT(finish_child(caller), 0);
    }
    CHECK_INT(finish_child(container), 0);
}

TEST(a_shifted_clock_gives_the_same_scope)
{
    need_namespaces(CLONE_NEWTIME);
    pid_t container;
    IN_CONTAINER (container, NULL) {
        char scope[GJC_OS_PID_SCOPE_SIZE];
        char shifted[GJC_OS_PID_SCOPE_SIZE];
        CHECK_INT(gjc_os_pid_scope(scope), 0);
        shift_childrens_clock("100000 0");
        pid_t child;
        IN_CHILD (child) {
            CHECK_INT(gjc_os_pid_scope(shifted), 0);
            CHECK_STR(shifted, scope);
        }
        CHECK_INT(finish_child(child), 0);
    }
    CHECK_INT(finish_child(container), 0);
}

TEST(without_a_boot_id_there_is_a_handle_but_no_identity)
{
    pid_t container;
    IN_CONTAINER (container, NULL) {
        CHECK(mount("none", "/proc/sys", "tmpfs", 0, NULL) == 0);
        const pid_t *line = start_line(2);
        CHECK_STR(json_at(observed(line[0]), "cause"), "no_boot_id");
        gjc_process *process = opened(line[0]);
        CHECK(!gjc_process_identity(process) && gjc_process_incarnation(process));
        OK(gjc_process_stop(&process, 1, GJC_STOP_TREE, -1, -1, NULL, &err));
        CHECK(!is_running(line[1]));
    }
    CHECK_INT(finish_child(container), 0);
}
