/* Spawning in two steps. */
#include "groups.h"

#include <sys/wait.h>

static const uint32_t kinds[] = {GJC_SPAWN_HELD, GJC_SPAWN_HELD | GJC_SPAWN_CONTAINED};
#define CASES (SYSTEMS * COUNT(kinds))

TEST_EACH(a_held_child_has_its_identity_and_runs_when_released, CASES)
{
    ISOLATED(each / 2)
    {
        gjc_process *process = spawned_script("echo $$ >pid; mv pid ran; exec sleep 1000",
                                              kinds[each % 2] | GJC_SPAWN_NEW_SESSION);
        const char *identity = gjc_process_identity(process);
        FAILS(GJC_ERR_TIMEOUT, gjc_process_wait(process, 50, &err));
        CHECK(!exists("pid") && !exists("ran"));
        CHECK_STR(checked(identity), "alive same_process");
        pid_t forked;
        IN_CHILD (forked) {
            FAILS(GJC_ERR_STATE, gjc_process_release(process, &err));
            gjc_process_free(process);
        }
        CHECK_INT(finish_child(forked), 0);
        OK(gjc_process_release(process, &err));
        FAILS(GJC_ERR_STATE, gjc_process_release(process, &err));
        EVENTUALLY(exists("ran"));
        CHECK_STR(read_file("ran"), text("%s\n", field_of(identity, ID_PID)));
        CHECK_INT(getsid((pid_t)gjc_process_pid(process)), gjc_process_pid(process));
        CHECK_STR(checked(identity), "alive same_process");
        OK(gjc_process_stop(&process, 1, 0, -1, -1, NULL, &err));
        int32_t signal_number = 0;
        OK(gjc_process_exit_status(process, &(int32_t){0}, &signal_number, &err));
        CHECK_INT(signal_number, SIGTERM);
    }
}

TEST_EACH(a_held_child_never_runs_after_its_caller_dies, CASES)
{
    ISOLATED(each / 2)
    {
        for (kill_sweep sweep = {0}; kill_sweep_next(&sweep);) {
            IN_KILLED_CHILD (&sweep) {
                kill_sweep_arm(&sweep);
                spawned_script(": >ran", kinds[each % 2]);
            }
            EVENTUALLY(others_running() == 0);
        }
        pid_t spawner;
        IN_CHILD (spawner) {
            spawned_script(": >ran", kinds[each % 2]);
            start_sleeper();
        }
        CHECK_INT(finish_child(spawner), 0);
        EVENTUALLY(others_running() == 1);
        CHECK(!exists("ran"));
        CHECK_INT(group_files(), 0);
    }
}

TEST_EACH(a_held_child_can_be_freed_or_stopped, CASES)
{
    ISOLATED(each / 2)
    {
        gjc_process *process = spawned_script(": >ran", kinds[each % 2]);
        OK(gjc_process_signal(process, SIGSTOP, NULL, &err));
        gjc_process_free(process);
        process = spawned_script(": >ran", kinds[each % 2]);
        OK(gjc_process_stop(&process, 1, 0, -1, -1, NULL, &err));
        FAILS(GJC_ERR_STATE, gjc_process_release(process, &err));
        gjc_process_free(process);
        CHECK(waitpid(-1, NULL, WNOHANG) < 0 && !exists("ran"));
    }
}

TEST_EACH(options_and_failures_are_those_of_a_plain_spawn, CASES)
{
    ISOLATED(each / 2)
    {
        gjc_spawn_options *options;
        gjc_process *process;
        const char *const missing[] = {"no-such-program", NULL};
        OK(gjc_spawn_options_new(&options, &err));
        OK(gjc_spawn_options_set_flags(options, GJC_SPAWN_CONTAINED, &err));
        FAILS(GJC_ERR_NOT_FOUND, gjc_process_spawn(missing, options, &process, &err));
        OK(gjc_spawn_options_set_flags(options, kinds[each % 2], &err));
        OK(gjc_process_spawn(missing, options, &process, &err));
        FAILS(GJC_ERR_NOT_FOUND, gjc_process_release(process, &err));
        CHECK_HAS(gjc_error_message(err), "no-such-program");
        CHECK(waitpid(-1, NULL, WNOHANG) < 0);

        const int output = open("output", O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
        OK(gjc_spawn_options_set_fd(options, 1, output, &err));
        OK(gjc_spawn_options_set_fd(options, 255, -1, &err));
        OK(gjc_spawn_options_set_directory(options, "/usr", &err));
        OK(gjc_spawn_options_set_variable(options, "A", "b c", &err));
        const char *script = "echo \"$A|$0|$1|$(pwd)\"; ls /proc/$$/fd; exec grep SigBlk /proc/self/status";
        OK(gjc_process_spawn((const char *const[]){"sh", "-c", script, "", "x", NULL}, options, &process,
                             &err));
        OK(gjc_process_release(process, &err));
        OK(gjc_process_wait(process, -1, &err));
        CHECK_STR(read_file("output"), "b c||x|/usr\n0\n1\n2\n255\nSigBlk:\t0000000000000000\n");
        CHECK(close(output) == 0);
        FAILS(GJC_ERR_IO, gjc_process_spawn(missing, options, &process, &err));
    }
}

TEST_EACH(a_failed_contained_spawn_runs_nothing, SYSTEMS)
{
    ISOLATED(each)
    {
        for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
            gjc_process *process = NULL;
            const gjc_status status = FAULTED(&sweep, spawn_script(": >ran", GJC_SPAWN_CONTAINED, &process));
            if (status == GJC_OK)
                OK(gjc_process_wait(process, -1, &err));
            gjc_process_free(process);
            CHECK_INT(unlink("ran") == 0, status == GJC_OK);
            CHECK(waitpid(-1, NULL, WNOHANG) < 0 && group_files() == 0);
        }
    }
}
