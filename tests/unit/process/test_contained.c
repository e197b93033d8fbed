/* Contained groups: their verdicts, members and stops. */
#include "groups.h"

#include "support/stack.h"

#include <gjc/claim.h>

#include <inttypes.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <pthread.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

/* Gives the identity of a group whose spawner and child have both died. */
static char *abandoned_group(pid_t *orphan)
{
    pid_t spawner;
    IN_CHILD (spawner) {
        write_file("identity", gjc_process_identity(spawned_script(ESCAPE, GJC_SPAWN_CONTAINED)));
        raise(SIGKILL);
    }
    CHECK_INT(finish_child(spawner), 128 + SIGKILL);
    *orphan = await_orphan();
    EVENTUALLY(others_running() == 2);
    return read_file("identity");
}

static gjc_status stop(gjc_process *process, int64_t grace_ms)
{
    return gjc_process_stop(&process, 1, GJC_STOP_TREE, grace_ms, 20000, NULL, &err);
}

TEST_EACH(an_escaped_descendant_is_listed_and_stopped_by_the_identity, SYSTEMS * 2)
{
    ISOLATED(each / 2)
    {
        pid_t orphan;
        const char *identity = abandoned_group(&orphan);
        CHECK_STR(checked(identity), "alive same_process");
        gjc_process *group = opened_identity(identity);
        gjc_process_table *members;
        OK(gjc_process_members(group, &members, &err));
        CHECK_INT(gjc_process_table_count(members), 1);
        CHECK_INT(gjc_process_table_pid(members, 0), orphan);
        FAILS(GJC_ERR_TIMEOUT, gjc_process_wait(group, 0, &err));

        gjc_report *report;
        char *json;
        OK(gjc_process_stop(&group, 1, each % 2 ? GJC_STOP_TREE : 0, each % 2 ? 20 : 0, 20000, &report,
                            &err));
        OK(gjc_report_to_json(report, &json, &err));
        CHECK_STR(json_at(json, "killed"), text("[\"%d\"]", orphan));
        CHECK_STR(json_at(json, "gone"), text("[\"%s\"]", field_of(identity, ID_PID)));
        CHECK_INT(others_running(), 0);
        CHECK_INT(group_files(), 0);
        CHECK_STR(checked(identity), "exited ended");
        OK(gjc_process_members(opened_identity(identity), &members, &err));
        CHECK_INT(gjc_process_table_count(members), 0);
        OK(stop(opened_identity(identity), 0));
    }
}

TEST_EACH(a_killed_keeper_is_never_taken_for_an_empty_group, SYSTEMS)
{
    ISOLATED(each)
    {
        pid_t orphan;
        const char *identity = abandoned_group(&orphan);
        kill_child(keeper_of(identity));
        CHECK_STR(checked(identity), "uncertain keeper_killed");
        gjc_process *group = opened_identity(identity);
        FAILS(GJC_ERR_UNCERTAIN, gjc_process_wait(group, -1, &err));
        FAILS(GJC_ERR_UNCERTAIN, gjc_process_members(group, &(gjc_process_table *){NULL}, &err));
        FAILS(GJC_ERR_INCOMPLETE, stop(group, 0));
        CHECK_STR(json_at(gjc_error_details(err), "reasons.0.reason"), "keeper_killed");
        CHECK(is_running(orphan));
        /* Its file is missing from another directory of the same name, which proves nothing. */
        CHECK(mount("none", "/dev/shm", "tmpfs", 0, NULL) == 0);
        CHECK_STR(checked(identity), "uncertain keeper_gone");
    }
}

TEST_EACH(a_child_that_outlives_its_keeper_is_still_stopped, SYSTEMS)
{
    ISOLATED(each)
    {
        gjc_process *group = spawned_script("exec sleep 1000", GJC_SPAWN_CONTAINED);
        kill_to_zombie(keeper_of(gjc_process_identity(group)));
        CHECK_STR(checked(gjc_process_identity(group)), "alive same_process");
        FAILS(GJC_ERR_TIMEOUT, gjc_process_wait(group, 1, &err));
        FAILS(GJC_ERR_INCOMPLETE, stop(group, 0));
        CHECK_INT(others_running(), 0);
        FAILS(GJC_ERR_UNCERTAIN, gjc_process_exit_status(group, &(int32_t){0}, &(int32_t){0}, &err));
    }
}

TEST_EACH(the_childs_status_is_known_before_its_group_ends, SYSTEMS * 2)
{
    ISOLATED(each / 2)
    {
        if (each % 2)
            signal(SIGCHLD, SIG_IGN);
        gjc_process *group = spawned_script(ESCAPE "exit 7", GJC_SPAWN_CONTAINED);
        int32_t code = 0;
        int32_t signal_number = 0;
        EVENTUALLY(gjc_process_exit_status(group, &code, &signal_number, NULL) == GJC_OK);
        CHECK(code == 7 && signal_number == 0);
        CHECK_INT(gjc_process_verdict(group, NULL), GJC_PROCESS_ALIVE);
        CHECK(kill(await_orphan(), SIGKILL) == 0);
        OK(gjc_process_wait(group, 20000, &err));
        CHECK(waitpid(-1, NULL, WNOHANG) < 0);
    }
}

TEST_EACH(the_keeper_outlasts_signals_and_has_nothing_of_the_hosts, SYSTEMS)
{
    ISOLATED(each)
    {
        const size_t size = (size_t)64 << 20;
        char *heap = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        memset(heap, 1, size);
        write_file("locked", "x");
        const int locked = open("locked", O_RDONLY);
        void *mapped = mmap(NULL, 1, PROT_READ, MAP_SHARED, locked, 0);
        CHECK(flock(locked, LOCK_EX) == 0 && mapped != MAP_FAILED);

        gjc_process *group = spawned_script("exec sleep 1000", GJC_SPAWN_CONTAINED);
        const pid_t keeper = keeper_of(gjc_process_identity(group));
        CHECK(munmap(mapped, 1) == 0 && close(locked) == 0);
        EVENTUALLY(flock(open("locked", O_RDONLY | O_CLOEXEC), LOCK_EX | LOCK_NB) == 0);
        CHECK((size_t)strtol(stat_field(keeper, 24), NULL, 10) * (size_t)getpagesize() < size / 4);
        EVENTUALLY(strcmp(run("ls /proc/%d/fd | wc -l", keeper).out, "1\n") == 0);
        CHECK_STR(run("readlink /proc/%d/cwd", keeper).out, "/\n");
        CHECK_STR(run("ls /proc/%" PRId64 "/fd", gjc_process_pid(group)).out, "0\n1\n2\n");
        CHECK_INT(getsid((pid_t)gjc_process_pid(group)), getsid(0));
        CHECK_INT(getsid(keeper), keeper);

        const int signals[] = {SIGHUP, SIGINT, SIGTERM, SIGUSR1, SIGPIPE, SIGSTOP};
        for (size_t i = 0; i < COUNT(signals); i++)
            CHECK(kill(keeper, signals[i]) == 0);
        OK(stop(group, 0));
        CHECK_STR(checked(gjc_process_identity(group)), "exited ended");
    }
}

/* The fork does the same job, so nothing else would show that the build has lost the program. */
TEST_EACH(the_keeper_is_a_fork_only_where_its_program_cannot_run, SYSTEMS)
{
#if !(defined(__x86_64__) && defined(__LP64__)) && !defined(__aarch64__)
    SKIP("the keeper's program is not written for this processor");
#endif
    if (strcmp(run("cat /proc/sys/vm/memfd_noexec").out, "2\n") == 0)
        SKIP("the system runs no program from memory");
    ISOLATED(each)
    {
        gjc_process *group = spawned_script("exec sleep 1000", GJC_SPAWN_CONTAINED);
        const char *image = run("readlink /proc/%d/exe", keeper_of(gjc_process_identity(group))).out;
        CHECK_HAS(image, each == THIS_SYSTEM ? "/memfd:gjc-keeper" : "/test_process");
        OK(stop(group, 0));
    }
}

/* The filter kills the keeper as it makes its file, when the child exists and the spawner knows of neither.
 */
TEST_EACH(a_keeper_that_dies_as_it_starts_fails_the_spawn, SYSTEMS)
{
    ISOLATED(each)
    {
        struct sock_filter rules[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
                                      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mknodat, 0, 1),
                                      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL),
                                      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
        const struct sock_fprog filter = {COUNT(rules), rules};
        CHECK(setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}) == 0 &&
              prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) == 0);
        CHECK(prctl(PR_SET_SECCOMP, (long)SECCOMP_MODE_FILTER, &filter) == 0);
        FAILS(GJC_ERR_UNSUPPORTED, spawn_script(": >ran", GJC_SPAWN_CONTAINED, &(gjc_process *){NULL}));
        EVENTUALLY(others_running() == 0);
        CHECK(!exists("ran"));
    }
}

TEST(a_contained_spawn_works_under_valgrind)
{
    if (run("valgrind -q --tool=none gjc-proc --version").status != 0)
        SKIP("valgrind is missing, or cannot run this build");
    ISOLATED(THIS_SYSTEM)
    {
        CHECK_INT(run("valgrind -q --tool=none --vgdb=no gjc-proc run -- sh -c 'exit 3'").status, 3);
        CHECK_INT(group_files(), 0);
    }
}

TEST_EACH(a_freed_handles_keeper_is_reaped_by_a_later_spawn, SYSTEMS)
{
    ISOLATED(each)
    {
        gjc_process *group = spawned_script("exec sleep 1000", GJC_SPAWN_CONTAINED);
        const char *identity = text("%s", gjc_process_identity(group));
        gjc_process_free(group);
        OK(stop(opened_identity(identity), -1));
        OK(gjc_process_wait(spawned_script("", GJC_SPAWN_CONTAINED), -1, &err));
        CHECK(waitpid(-1, NULL, WNOHANG) < 0);
    }
}

static void *spawn_bound(void *group)
{
    *(gjc_process **)group = spawned_script(ESCAPE "exec sleep 1000", GJC_SPAWN_ENDS_WITH_CALLER);
    return NULL;
}

TEST_EACH(a_group_ends_with_its_spawner_but_not_with_the_thread, SYSTEMS * 2)
{
    ISOLATED(each / 2)
    {
        gate *spawned = gate_new();
        pid_t spawner;
        IN_CHILD (spawner) {
            if (each % 2) {
                enter_namespaces(0);
                cover_procfs();
            }
            gjc_process *group;
            pthread_t thread;
            CHECK(pthread_create(&thread, NULL, spawn_bound, &group) == 0 && pthread_join(thread, NULL) == 0);
            start_sleeper();
            FAILS(GJC_ERR_TIMEOUT, gjc_process_wait(group, 100, &err));
            gjc_process_free(group);
            gate_open(spawned);
            sleep_for_ever();
        }
        const pid_t orphan = await_orphan();
        gate_wait(spawned);
        CHECK(is_running(orphan));
        kill_child(spawner);
        EVENTUALLY(others_running() == 1);
        CHECK_INT(group_files(), 0);
    }
}

TEST_EACH(a_group_is_stopped_where_no_process_can_be_listed, SYSTEMS)
{
    ISOLATED(each)
    {
        cover_procfs();
        gjc_process *group = spawned_script(ESCAPE "exec sleep 1000", GJC_SPAWN_CONTAINED);
        const pid_t orphan = await_orphan();
        OK(stop(group, 10));
        CHECK(kill(orphan, 0) < 0 && errno == ESRCH);
    }
}

TEST_EACH(a_group_that_keeps_forking_is_stopped, SYSTEMS)
{
    ISOLATED(each)
    {
        write_file("hop", "trap '' TERM; : >started; setsid sh hop &");
        gjc_process *group = spawned_script("sh hop; sh hop", GJC_SPAWN_CONTAINED);
        EVENTUALLY(exists("started"));
        OK(stop(group, 10));
        CHECK_INT(others_running(), 0);
    }
}

TEST(stopping_a_tree_lets_the_keepers_in_it_finish)
{
    ISOLATED(THIS_SYSTEM)
    {
        pid_t spawner;
        IN_CHILD (spawner) {
            write_file("identity", gjc_process_identity(spawned_script(ESCAPE, GJC_SPAWN_CONTAINED)));
            write_file("written", "");
            sleep_for_ever();
        }
        await_orphan();
        EVENTUALLY(exists("written"));
        OK(stop(opened(spawner), 0));
        CHECK_STR(checked(read_file("identity")), "exited ended");
    }
}

/* The inner keeper is suspended, so that it cannot finish before the outer one gets to it. */
TEST_EACH(killing_a_group_lets_the_keepers_in_it_finish, SYSTEMS * 2)
{
    ISOLATED(each / 2)
    {
        write_file("inner", ESCAPE);
        pid_t spawner;
        IN_CHILD (spawner) {
            const char *script = "gjc-proc spawn --contain -- sh inner >i; mv i inner-identity";
            write_file("o", gjc_process_identity(spawned_script(script, GJC_SPAWN_ENDS_WITH_CALLER)));
            CHECK(rename("o", "outer-identity") == 0);
            sleep_for_ever();
        }
        await_orphan();
        EVENTUALLY(exists("inner-identity") && exists("outer-identity"));
        const char *inner = strtok(read_file("inner-identity"), "\n");
        CHECK(kill(keeper_of(inner), SIGSTOP) == 0);
        if (each % 2)
            OK(stop(opened_identity(read_file("outer-identity")), 0));
        kill_child(spawner);
        EVENTUALLY(others_running() == 0);
        CHECK_STR(checked(inner), "exited ended");
        CHECK_INT(group_files(), 0);
    }
}

TEST(a_keepers_name_does_not_keep_a_member_alive)
{
    ISOLATED(THIS_SYSTEM)
    {
        CHECK(symlink("/bin/sleep", "gjc-keeper") == 0);
        pid_t spawner;
        IN_CHILD (spawner) {
            gjc_process *group =
                spawned_script("trap '' 40; exec ./gjc-keeper 1000", GJC_SPAWN_ENDS_WITH_CALLER);
            EVENTUALLY(
                strstr(read_file(text("/proc/%" PRId64 "/comm", gjc_process_pid(group))), "gjc-keeper"));
            raise(SIGKILL);
        }
        CHECK_INT(finish_child(spawner), 128 + SIGKILL);
        EVENTUALLY(others_running() == 0);
    }
}

TEST(the_descriptor_of_a_group_without_a_keeper_tells_of_no_exit)
{
    if (!has_pidfds())
        SKIP("the system gives no pidfds");
    ISOLATED(THIS_SYSTEM)
    {
        gjc_process *group = spawned_script("exec sleep 1000", GJC_SPAWN_CONTAINED);
        kill_to_zombie(keeper_of(gjc_process_identity(group)));
        int32_t fd;
        OK(gjc_process_fd(group, &fd, &err));
        struct pollfd polled = {.fd = fd, .events = POLLIN};
        CHECK_INT(poll(&polled, 1, 0), 0);
        OK(gjc_process_signal(group, SIGKILL, NULL, &err));
        CHECK_INT(poll(&polled, 1, 20000), 1);
        FAILS(GJC_ERR_UNCERTAIN, gjc_process_fd(group, &fd, &err));
    }
}

TEST(a_member_that_stops_its_own_group_is_spared)
{
    ISOLATED(THIS_SYSTEM)
    {
        gjc_process *group = spawned_script(ESCAPE "exec sh command", GJC_SPAWN_CONTAINED | GJC_SPAWN_HELD);
        write_file("command",
                   text("until [ -e orphan ]; do sleep 0.01; done; %s stop --grace 0 %s >report 2>errors; :",
                        strtok(run("command -v gjc-proc").out, "\n"), gjc_process_identity(group)));
        OK(gjc_process_release(group, &err));
        OK(gjc_process_wait(group, 20000, &err));
        CHECK_HAS(read_file("report"), "spared");
        CHECK_STR(read_file("errors"), "");
    }
}

TEST(only_a_contained_process_has_members_and_mixed_stops_need_the_tree_flag)
{
    ISOLATED(THIS_SYSTEM)
    {
        gjc_process *both[] = {spawned_script("exec sleep 1000", 0),
                               spawned_script(ESCAPE, GJC_SPAWN_CONTAINED)};
        await_orphan();
        FAILS(GJC_ERR_INVALID, gjc_process_members(both[0], &(gjc_process_table *){NULL}, &err));
        FAILS(GJC_ERR_INVALID, gjc_process_stop(both, 2, 0, 0, 20000, NULL, &err));
        const char *identity = gjc_process_identity(both[1]);
        for (int length = 0; identity[length]; length++)
            FAILS(GJC_ERR_INVALID,
                  gjc_process_check(text("%.*s", length, identity), &(int32_t){0}, NULL, &err));
        OK(gjc_process_stop(both, 2, GJC_STOP_TREE, 0, 20000, NULL, &err));
        CHECK_INT(others_running(), 0);
    }
}

TEST_EACH(faults_fake_no_end_of_a_group, SYSTEMS)
{
    ISOLATED(each)
    {
        pid_t orphan;
        const char *identity = abandoned_group(&orphan);
        for (int round = 0; round < 2; round++) {
            for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
                int32_t verdict = GJC_PROCESS_UNCERTAIN;
                FAULTED(&sweep, gjc_process_check(identity, &verdict, NULL, &err));
                CHECK(verdict != GJC_PROCESS_EXITED);
            }
            if (round == 0)
                kill_child(keeper_of(identity));
        }
    }
}

TEST(success_under_faults_means_that_the_group_is_gone)
{
    ISOLATED(THIS_SYSTEM)
    {
        for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
            gjc_process *group = spawned_script("exec sleep 1000", GJC_SPAWN_CONTAINED);
            if (FAULTED(&sweep, gjc_process_stop(&group, 1, 0, 0, 200, NULL, &err)) == GJC_OK)
                CHECK_INT(others_running(), 0);
            clear_error();
            OK(stop(group, 0));
            gjc_process_free(group);
        }
    }
}

static void spawn_and_stop(void *unused)
{
    (void)unused;
    OK(stop(spawned_script("exec sleep 1000", GJC_SPAWN_CONTAINED), 0));
}

TEST_EACH(a_small_stack_is_enough, SYSTEMS)
{
    ISOLATED(each)
    {
        on_small_stack(spawn_and_stop, NULL);
    }
}

TEST(a_claim_is_not_recovered_while_a_dead_owners_descendant_runs)
{
    ISOLATED(THIS_SYSTEM)
    {
        gjc_claims *claims;
        gjc_claim *claim;
        OK(gjc_claims_open("/dev/shm/claims", &claims, &err));
        for (int is_keeper_killed = 0; is_keeper_killed < 2; is_keeper_killed++) {
            const char *name = text("worktree-%d", is_keeper_killed);
            gjc_process *group = spawned_script(ESCAPE, GJC_SPAWN_CONTAINED | GJC_SPAWN_HELD);
            OK(gjc_claims_take(claims, name, gjc_process_identity(group), NULL, 0, 0, -1, &claim, &err));
            OK(gjc_process_release(group, &err));
            await_orphan();
            EVENTUALLY(!is_running((pid_t)gjc_process_pid(group)));
            FAILS(GJC_ERR_CONFLICT, gjc_claims_take(claims, name, NULL, NULL, 0, 0, -1, &claim, &err));
            if (is_keeper_killed) {
                kill_child(keeper_of(gjc_process_identity(group)));
                FAILS(GJC_ERR_UNCERTAIN, gjc_claims_take(claims, name, NULL, NULL, 0, 0, -1, &claim, &err));
            } else {
                OK(stop(group, 0));
                OK(gjc_claims_take(claims, name, NULL, NULL, 0, 0, -1, &claim, &err));
                CHECK_INT(gjc_claim_outcome(claim), GJC_CLAIM_RECOVERED);
            }
        }
    }
}

/* systemd empties /dev/shm at a user's last logout, and people empty /tmp. */
TEST_EACH(a_killed_keeper_is_known_after_one_directory_was_emptied, SYSTEMS * 2)
{
    ISOLATED(each / 2)
    {
        CHECK(mkdir("/run/systemd", 0755) == 0 && mkdir("/run/systemd/system", 0755) == 0);
        CHECK(mount("none", "/tmp", "tmpfs", 0, NULL) == 0);
        CHECK(chdir("/run") == 0);
        pid_t orphan;
        const char *finished = abandoned_group(&orphan);
        OK(stop(opened_identity(finished), 0));
        const char *killed = abandoned_group(&orphan);
        CHECK_INT(run("rm %s/gjc-group-*", each % 2 ? "/tmp" : "/dev/shm").status, 0);
        kill_child(keeper_of(killed));
        CHECK(is_running(orphan));
        CHECK_STR(checked(killed), "uncertain keeper_killed");
        CHECK_STR(checked(finished), "exited ended");
    }
}
