/* Leaving a lock stale on purpose, and jobs that are killed. */
#include "locks.h"

TEST(an_abandoned_lock_tells_its_next_holder)
{
    need_local_file_system();
    gjc_lock *lock = new_lock();
    FAILS(GJC_ERR_STATE, gjc_lock_abandon(lock, &err));
    OK(gjc_lock_acquire(lock, 0, &err));
    OK(gjc_lock_abandon(lock, &err));
    FAILS(GJC_ERR_STATE, gjc_lock_release(lock, &err));
    gjc_lock_free(lock);
    check_recovers(getpid());
}

TEST(gjc_recovers_an_abandoned_lock_whose_holder_lives)
{
    need_gjc_recovery();
    gjc_lock *lock = held_lock();
    OK(gjc_lock_abandon(lock, &err));
    CHECK(peer_acquire(LOCK, 0));
    gjc_lock_free(lock);
}

TEST(a_lock_without_the_mark_can_be_abandoned_too)
{
    need_local_file_system();
    fault_deny("set_mode", NULL, EPERM);
    gjc_lock *lock = held_lock();
    OK(gjc_lock_abandon(lock, &err));
    gjc_lock_free(lock);
    check_recovers(getpid());
}

TEST(a_sharer_that_cannot_be_found_still_keeps_gjc_out)
{
    need_gjc_recovery();
    gjc_lock *lock = held_lock();
    OK(gjc_lock_offer(lock, &err));
    pid_t child;
    IN_CHILD (child) {
        OK(gjc_lock_accept(lock, &err));
        fault_deny("list", NULL, EACCES); /* as when the parent is another user's */
        OK(gjc_lock_abandon(lock, &err));
        write_file("abandoned", "");
        pause();
    }
    EVENTUALLY(read_file("abandoned"));
    CHECK(!peer_acquire(LOCK, 5));
    OK(gjc_lock_release(lock, &err));
    kill_child(child);
    gjc_lock_free(lock);
}

TEST(gjc_recovers_an_offered_lock_that_its_last_sharer_abandoned)
{
    need_gjc_recovery();
    gjc_lock *lock = held_lock();
    OK(gjc_lock_offer(lock, &err));
    OK(gjc_lock_abandon(lock, &err));
    CHECK(peer_acquire(LOCK, 0));
    gjc_lock_free(lock);
}

TEST(abandoning_a_lost_lock_leaves_its_successor_alone)
{
    gjc_lock *lock = held_lock();
    CHECK(unlink(LOCK) == 0);
    gjc_lock *successor = held_lock();
    const char *token = read_file(LOCK);
    FAILS(GJC_ERR_LOCK_LOST, gjc_lock_abandon(lock, &err));
    CHECK_STR(read_file(LOCK), token);
    gjc_lock_free(successor);
    gjc_lock_free(lock);
}

TEST(no_failure_turns_an_abandoned_lock_into_a_free_one)
{
    need_local_file_system();
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        gjc_lock *lock = held_lock();
        FAULTED(&sweep, gjc_lock_abandon(lock, &err));
        gjc_lock_free(lock);
        check_recovers(getpid());
    }
}

#define SHOW_RECOVERED "gjc-lock run --timeout 30000 " LOCK " -- sh -c 'echo ${GJC_LOCK_RECOVERED-unset}'"

/* Starts a job whose shell waits for a worker. Gives the wrapper. */
static pid_t start_job(pid_t *shell, pid_t *worker)
{
    pid_t wrapper;
    IN_CHILD (wrapper) {
        execlp("gjc-lock", "gjc-lock", "run", LOCK, "--", "sh", "-c", "sleep 100 & echo $$ $! > pids; wait",
               (char *)NULL);
    }
    EVENTUALLY(read_file("pids") && strchr(read_file("pids"), '\n'));
    char *rest;
    *shell = (pid_t)strtol(read_file("pids"), &rest, 10);
    *worker = (pid_t)strtol(rest, NULL, 10);
    return wrapper;
}

TEST(a_killed_jobs_worker_keeps_the_lock_also_against_gjc)
{
    need_local_file_system();
    pid_t shell;
    pid_t worker;
    const pid_t wrapper = start_job(&shell, &worker);
    kill(wrapper, SIGTERM);
    CHECK_INT(finish_child(wrapper), 128 + SIGTERM);
    const struct outcome second = run("gjc-lock run --timeout 0 " LOCK " -- true");
    CHECK_INT(second.status, 75);
    CHECK_HAS(second.err, text("pid %d", worker));
    CHECK(!peer_acquire(LOCK, 5));
    kill(worker, SIGKILL);
    CHECK_STR(run(SHOW_RECOVERED).out, "1\n");
    CHECK_FILES("");
}

TEST(the_message_names_the_live_process_that_inherited_the_lock)
{
    pid_t shell;
    pid_t worker;
    kill_child(start_job(&shell, &worker));
    kill(shell, SIGKILL);
    EVENTUALLY(strstr(run("gjc-lock status " LOCK).out, text("pid %d", worker)));
    const char *json = run("gjc-lock run --json --timeout 0 " LOCK " -- true").err;
    CHECK_HAS(json_at(json, "message"), text("pid %d", worker));
    CHECK_STR(json_at(json, "details.holderPid"), text("%d", worker));

    /* The search is only for a message that someone asked for. */
    gjc_lock *lock = new_lock();
    identify_machine();
    fault_fail_at("list", 1, EIO);
    CHECK_INT(gjc_lock_acquire(lock, 10, NULL), GJC_ERR_TIMEOUT);
    CHECK(!fault_fired());
    FAILS(GJC_ERR_TIMEOUT, gjc_lock_acquire(lock, 0, &err));
    CHECK_HAS(gjc_error_message(err), "has exited");
    gjc_lock_free(lock);
    kill(worker, SIGKILL);
}

TEST(the_next_command_is_told_of_a_killed_one_and_no_other_command_is)
{
    need_local_file_system();
    CHECK_INT(run("gjc-lock run " LOCK " -- sh -c 'kill -9 $$'").status, 128 + SIGKILL);
    /* A command that could not be started has repaired nothing. */
    CHECK_INT(run("gjc-lock run " LOCK " -- ./mistyped").status, 127);
    const struct outcome next = run(SHOW_RECOVERED);
    CHECK_STR(next.out, "1\n");
    CHECK_HAS(next.err, "recovered: ");
    CHECK_STR(run("GJC_LOCK_RECOVERED=1 " SHOW_RECOVERED).out, "unset\n");
    CHECK_FILES("");
}
