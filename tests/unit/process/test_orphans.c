/* Stopping what has lost its parent, and is known only by its session or group. */
#include "helpers.h"

#include "os/process.h"
#include "support/stack.h"

#include <sys/prctl.h>
#include <sys/syscall.h>

static gjc_status stop_tree(gjc_process *root, int64_t grace_ms)
{
    clear_error();
    const gjc_status status = gjc_process_stop(&root, 1, GJC_STOP_TREE, grace_ms, 60000, NULL, &err);
    gjc_process_free(root);
    return status;
}

/* With `own_group`, only its session ties it to the caller. */
static pid_t start_orphan(bool own_group)
{
    pid_t *orphan = shared_memory(sizeof *orphan);
    pid_t middle;
    IN_CHILD (middle) {
        CHECK(!own_group || setpgid(0, 0) == 0);
        *orphan = start_stubborn();
    }
    CHECK_INT(finish_child(middle), 0);
    return *orphan;
}

enum lead {
    SESSION,
    SESSION_OF_TWO_GROUPS,
    GROUP,
    LEADS
};

struct family {
    pid_t leader;
    pid_t orphan;
};

static struct family start_family(enum lead lead)
{
    struct family *family = shared_memory(sizeof *family);
    gate *ready = gate_new();
    pid_t leader;
    IN_CHILD (leader) {
        CHECK(lead == GROUP ? setpgid(0, 0) == 0 : setsid() > 0);
        sleep_ms(20); /* the orphan's start must not prove its session */
        *family = (struct family){getpid(), start_orphan(lead == SESSION_OF_TWO_GROUPS)};
        gate_open(ready);
        sleep_for_ever();
    }
    gate_wait(ready);
    return *family;
}

static void check_reported(gjc_status status, pid_t orphan)
{
    CHECK_INT(status, GJC_ERR_INCOMPLETE);
    CHECK_STR(json_at(gjc_error_details(err), "survived"), text("[\"%d\"]", orphan));
    CHECK_STR(json_at(gjc_error_details(err), "reasons.0.reason"), "unproven_orphan");
    CHECK(is_running(orphan) && !is_suspended(orphan));
}

TEST_EACH(a_leader_or_its_zombie_proves_its_orphans, KERNELS *LEADS * 2)
{
    act_as_kernel(each % KERNELS);
    pid_t container;
    IN_CONTAINER (container, NULL) {
        const enum lead lead = (enum lead)(each / KERNELS % LEADS);
        const struct family family = start_family(lead);
        const struct family strangers = start_family(lead);
        const char *identity = identity_of(family.leader);
        if (each >= KERNELS * LEADS)
            kill_to_zombie(family.leader);
        CHECK_INT(stop_tree(opened_identity(identity), 1), GJC_OK);
        CHECK(!is_running(family.leader) && !is_running(family.orphan));
        CHECK(is_running(strangers.orphan) && !is_suspended(strangers.orphan));
    }
    CHECK_INT(finish_child(container), 0);
}

TEST_EACH(a_descendant_that_leads_proves_its_orphans_too, LEADS)
{
    pid_t container;
    IN_CONTAINER (container, NULL) {
        gate *ready = gate_new();
        pid_t root;
        IN_CHILD (root) {
            start_family((enum lead)each);
            gate_open(ready);
            sleep_for_ever();
        }
        gate_wait(ready);
        CHECK_INT(stop_tree(opened(root), 0), GJC_OK);
        CHECK_INT(others_running(), 0);
    }
    CHECK_INT(finish_child(container), 0);
}

TEST(hidden_orphans_of_a_reaped_leader_are_no_success)
{
    need_other_users();
    pid_t container;
    IN_CONTAINER (container, NULL) {
        const struct family family = start_family(SESSION);
        gjc_process *leader = opened_identity(identity_of(family.leader));
        kill_child(family.leader);
        hide_others(2);
        CHECK_INT(stop_tree(leader, 0), GJC_ERR_INCOMPLETE);
        CHECK_STR(json_at(gjc_error_details(err), "unsearched"), text("[\"%d\"]", family.leader));
    }
    CHECK_INT(finish_child(container), 0);
}

static void spawn_inspect_and_stop(void *unused)
{
    (void)unused;
    gjc_process *process;
    gjc_process_info *info;
    OK(gjc_process_spawn((const char *const[]){"sleep", "1000", NULL}, NULL, &process, &err));
    OK(gjc_process_inspect(process, &info, &err));
    gjc_process_info_free(info);
    gjc_process *ancestor;
    OK(gjc_process_find_ancestor(gjc_process_pid(process), "/proc/self/exe", &ancestor, &err));
    gjc_process_free(ancestor);
    CHECK_INT(stop_tree(process, 1000), GJC_OK);
}

TEST(a_small_stack_is_enough)
{
    need_real_processor();
    on_small_stack(spawn_inspect_and_stop, NULL);
}

TEST_EACH(the_orphans_of_a_reaped_leader_are_reported_where_nothing_proves_them, KERNELS *LEADS)
{
    act_as_kernel(each % KERNELS);
    if (each / KERNELS != SESSION_OF_TWO_GROUPS)
        fault_deny("pidfd_reopen", NULL, ESTALE);
    pid_t container;
    IN_CONTAINER (container, NULL) {
        const struct family family = start_family((enum lead)(each / KERNELS));
        const char *identity = identity_of(family.leader);
        kill_child(family.leader);
        check_reported(stop_tree(opened_identity(identity), 1), family.orphan);
        CHECK_INT(stop_tree(opened_identity(with_field(identity, ID_CLOCK, "5")), 1), GJC_ERR_INCOMPLETE);
        kill_child(family.orphan);
        CHECK_INT(stop_tree(opened_identity(identity), 1), GJC_OK);
    }
    CHECK_INT(finish_child(container), 0);
}

static void need_file_handles_for_pidfds(void)
{
    union {
        struct file_handle header;
        char bytes[sizeof(struct file_handle) + MAX_HANDLE_SZ];
    } handle = {.header.handle_bytes = MAX_HANDLE_SZ};
    const int pidfd = gjc_os_pin_open(getpid());
    if (!has_unique_pidfds() || prctl(PR_GET_SECCOMP) != 0 ||
        name_to_handle_at(pidfd, "", &handle.header, &(int){0}, AT_EMPTY_PATH) != 0)
        SKIP("it needs Linux 6.14, and no seccomp filter");
    close(pidfd);
}

TEST_EACH(the_identity_of_a_reaped_leader_proves_its_group_and_session, 2)
{
    need_file_handles_for_pidfds();
    pid_t container;
    IN_CONTAINER (container, NULL) {
        const struct family family = start_family(each ? GROUP : SESSION);
        const struct family strangers = start_family(each ? GROUP : SESSION);
        const char *identity = identity_of(family.leader);
        kill_child(family.leader);
        kill_child(strangers.leader);
        CHECK_INT(stop_tree(opened_identity(identity), 1), GJC_OK);
        CHECK(!is_running(family.orphan));
        CHECK(is_running(strangers.orphan) && !is_suspended(strangers.orphan));
    }
    CHECK_INT(finish_child(container), 0);
}

TEST(a_process_as_old_as_its_reaped_leader_proves_the_session)
{
    act_as_kernel(NO_PIDFDS);
    pid_t container;
    IN_CONTAINER (container, NULL) {
        struct family *family = shared_memory(sizeof *family);
        gate *ready = gate_new();
        for (bool is_as_old = false; !is_as_old;) {
            pid_t leader;
            IN_CHILD (leader) {
                CHECK(setsid() > 0);
                family->orphan = start_sleeper();
                gate_open(ready);
                sleep_for_ever();
            }
            gate_wait(ready);
            const char *identity = identity_of(leader);
            is_as_old = strcmp(stat_field(leader, 22), stat_field(family->orphan, 22)) == 0;
            kill_child(leader);
            CHECK_INT(stop_tree(opened_identity(identity), 1), is_as_old ? GJC_OK : GJC_ERR_INCOMPLETE);
            CHECK_INT(is_running(family->orphan), !is_as_old);
            kill_child(family->orphan);
        }
    }
    CHECK_INT(finish_child(container), 0);
}

TEST(a_handle_that_outlived_the_leader_proves_its_orphans)
{
    pid_t container;
    if (!has_unique_pidfds())
        SKIP("it needs Linux 6.9");
    IN_CONTAINER (container, NULL) {
        const struct family family = start_family(SESSION);
        gjc_process *leader = opened(family.leader);
        kill_child(family.leader);
        CHECK_INT(stop_tree(leader, 1), GJC_OK);
        CHECK(!is_running(family.orphan));
    }
    CHECK_INT(finish_child(container), 0);
}

TEST_EACH(a_later_session_with_the_same_number_gets_no_signal, KERNELS * 3 * 2)
{
    need_real_processor();
    need_pid_steering();
    act_as_kernel(each % KERNELS);
    pid_t container;
    IN_CONTAINER (container, NULL) {
        const struct family family = start_family(SESSION);
        gjc_process *leader =
            each < KERNELS * 3 ? opened(family.leader) : opened_identity(identity_of(family.leader));
        kill_child(family.leader);
        kill_child(family.orphan);
        sleep_ms(20);
        CHECK(steer_next_pid(family.leader));
        const struct family strangers = start_family(SESSION);
        CHECK_INT(strangers.leader, family.leader);
        const int fate = each / KERNELS % 3;
        if (fate > 0)
            (fate == 1 ? kill_to_zombie : kill_child)(strangers.leader);
        forbid_signals();
        CHECK_INT(stop_tree(leader, 1), fate == 2 ? GJC_ERR_INCOMPLETE : GJC_OK);
        CHECK(is_running(strangers.orphan));
    }
    CHECK_INT(finish_child(container), 0);
}

/* Once the leader is reaped, it leaves a process that no search can meet through a parent. */
static void outlive_the_leader(gate *ready, pid_t *orphan)
{
    const pid_t leader = getppid();
    signal(SIGTERM, SIG_IGN);
    gate_open(ready);
    EVENTUALLY(!stat_field(leader, 3));
    const pid_t made = (pid_t)syscall(SYS_clone, CLONE_PARENT | SIGCHLD, 0, 0, 0, 0);
    if (made > 0)
        *orphan = made;
    sleep_for_ever();
}

static pid_t *late_orphan;

/* Holds up the grace period until the orphan is there. */
static int await_late_orphan(const char *call, const char *path)
{
    (void)path;
    if (strcmp(call, "poll") == 0 && !is_running(late_orphan[1]))
        EVENTUALLY(late_orphan[0]);
    return 0;
}

TEST(a_known_member_proves_the_session_once_its_leader_is_reaped)
{
    need_real_processor();
    pid_t container;
    IN_CONTAINER (container, NULL) {
        late_orphan = shared_memory(2 * sizeof *late_orphan);
        gate *ready = gate_new();
        signal(SIGCHLD, SIG_IGN);
        pid_t leader;
        IN_CHILD (leader) {
            CHECK(setsid() > 0);
            sleep_ms(20);
            if (start_child() == 0)
                outlive_the_leader(ready, late_orphan);
            sleep_for_ever();
        }
        gate_wait(ready);
        late_orphan[1] = leader;
        fault_deny("pidfd_reopen", NULL, ESTALE);
        fault_watch(await_late_orphan);
        CHECK_INT(stop_tree(opened_identity(identity_of(leader)), 300), GJC_OK);
        CHECK(late_orphan[0] && !is_running(late_orphan[0]));
    }
    CHECK_INT(finish_child(container), 0);
}

TEST(an_orphan_in_the_group_of_a_root_that_leads_nothing_is_reported)
{
    pid_t container;
    IN_CONTAINER (container, NULL) {
        pid_t shell;
        IN_CHILD (shell) {
            CHECK(setsid() > 0);
            const pid_t older = start_orphan(false);
            sleep_ms(20);
            CHECK_INT(stop_tree(opened(start_sleeper()), 1), GJC_OK);
            const pid_t root = start_sleeper();
            const pid_t sibling = start_sleeper();
            const pid_t younger = start_orphan(false);
            check_reported(stop_tree(opened(root), 1), younger);
            CHECK(is_running(older) && is_running(sibling) && !is_running(root));

            sleep_ms(20);
            gjc_process *ended;
            const char *const command[] = {"sh", "-c", "sleep 1000 & echo $! >orphan", NULL};
            OK(gjc_process_spawn(command, NULL, &ended, &err));
            OK(gjc_process_wait(ended, -1, &err));
            check_reported(stop_tree(ended, 1), (pid_t)strtol(read_file("orphan"), NULL, 10));
        }
        CHECK_INT(finish_child(shell), 0);
    }
    CHECK_INT(finish_child(container), 0);
}

TEST(a_caller_in_an_unproven_session_keeps_its_children)
{
    pid_t container;
    IN_CONTAINER (container, NULL) {
        pid_t *caller = shared_memory(sizeof *caller);
        gate *reaped = gate_new();
        fault_deny("pidfd_reopen", NULL, ESTALE);
        pid_t leader;
        IN_CHILD (leader) {
            CHECK(setsid() > 0);
            const char *identity = identity_of(getpid());
            sleep_ms(20);
            pid_t child;
            IN_CHILD (child) {
                gate_wait(reaped);
                const pid_t own = start_sleeper();
                forbid_signals();
                check_reported(stop_tree(opened_identity(identity), 1), own);
            }
            *caller = child;
        }
        CHECK_INT(finish_child(leader), 0);
        gate_open(reaped);
        CHECK_INT(finish_child(*caller), 0);
    }
    CHECK_INT(finish_child(container), 0);
}

TEST_EACH(success_under_faults_means_that_no_orphan_survives, 2)
{
    pid_t container;
    IN_CONTAINER (container, NULL) {
        for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
            const struct family family = start_family(SESSION);
            gjc_process *leader = opened_identity(identity_of(family.leader));
            if (each)
                kill_to_zombie(family.leader);
            const gjc_status status =
                FAULTED(&sweep, gjc_process_stop(&leader, 1, GJC_STOP_TREE, 0, 60000, NULL, &err));
            CHECK(status != GJC_OK || !is_running(family.orphan));
            gjc_process_free(leader);
            kill_child(family.leader);
            kill_child(family.orphan);
        }
    }
    CHECK_INT(finish_child(container), 0);
}

/* As in `producer | script`, where the script stops the producer. */
TEST(the_callers_own_command_in_a_pipeline_is_not_of_the_tree)
{
    const struct family family = start_family(GROUP);
    pid_t script;
    IN_CHILD (script) {
        CHECK(setpgid(0, family.leader) == 0);
        const pid_t job = start_stubborn();
        pid_t caller;
        IN_CHILD (caller) {
            const pid_t worker = start_stubborn();
            CHECK_INT(stop_tree(opened(family.leader), 0), GJC_OK);
            CHECK(is_running(worker) && !is_suspended(worker));
            kill(worker, SIGKILL);
        }
        CHECK_INT(finish_child(caller), 0);
        CHECK(is_running(job) && !is_suspended(job));
        kill(job, SIGKILL);
    }
    CHECK_INT(finish_child(script), 0);
    CHECK(!is_running(family.leader) && !is_running(family.orphan));
}
