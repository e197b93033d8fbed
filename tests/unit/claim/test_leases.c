/* Exclusive claims, transfers, and the commands that use them. */
#include "owners.h"

#include "support/replaying.h"

TEST(an_exclusive_claim_is_not_resumed)
{
    CHECK_STR(fields(take("n", NULL, NULL, GJC_CLAIM_EXCLUSIVE), "outcome exclusive"), "new true");
    FAILS(GJC_ERR_CONFLICT, try_take("n", NULL, GJC_CLAIM_EXCLUSIVE));
    OK(gjc_claims_heartbeat(open_claims(), "n", 1, 20000, &err));
    FAILS(GJC_ERR_CONFLICT, try_take("n", NULL, 0));
    OK(try_release("n", 1, 0));
    CHECK_STR(fields(take("n", NULL, NULL, 0), "generation exclusive"), "2 -");
    FAILS(GJC_ERR_CONFLICT, try_take("n", NULL, GJC_CLAIM_EXCLUSIVE));
    OK(try_take("n", NULL, 0));
}

TEST(a_transfer_keeps_the_payload_and_ends_the_old_generation)
{
    need_local_file_system();
    const pid_t child = start_sleeper();
    take("n", NULL, "[1]", GJC_CLAIM_UNCONFIRMED | GJC_CLAIM_EXCLUSIVE | GJC_CLAIM_KERNEL_LOCK);
    gjc_claim *claim = NULL;
    OK(gjc_claims_transfer(open_claims(), "n", 1, identity_of(child), 0, 20000, &claim, &err));
    CHECK_STR(fields(claim_json(claim),
                     "outcome generation pid payload confirmed exclusive kernelLock previous.generation"),
              text("transferred 2 %d [1] false true false 1", child));
    CHECK_STR(list_directory(LIVENESS_LOCKS), "");
    FAILS(GJC_ERR_CONFLICT, try_release("n", 1, 0));
    FAILS(GJC_ERR_CONFLICT, try_transfer("n", 1, NULL, 0));
    OK(gjc_claims_confirm(open_claims(), "n", 2, 20000, &err));
}

TEST(a_transfer_needs_two_owners_that_may_have_it)
{
    const pid_t gone = start_sleeper();
    const char *identity = identity_of(gone);
    FAILS(GJC_ERR_NOT_FOUND, try_transfer("n", 1, NULL, 0));
    CHECK(access("c", F_OK) != 0);
    take("n", NULL, NULL, 0);
    take("dead", identity, NULL, 0);
    take("far", STRANGER, NULL, 0);
    FAILS(GJC_ERR_INVALID, try_transfer("n", 1, identity, GJC_CLAIM_KERNEL_LOCK));
    FAILS(GJC_ERR_INVALID, try_transfer("n", 1, identity, GJC_CLAIM_WAIT));
    FAILS(GJC_ERR_INVALID, try_transfer("n", 1, "rubbish", 0));
    kill_child(gone);
    FAILS(GJC_ERR_NOT_FOUND, try_transfer("n", 1, identity, 0));
    FAILS(GJC_ERR_CONFLICT, try_transfer("dead", 1, NULL, 0));
    FAILS(GJC_ERR_UNCERTAIN, try_transfer("far", 1, NULL, 0));
    OK(try_release("n", 1, 0));
    FAILS(GJC_ERR_CONFLICT, try_transfer("n", 1, NULL, 0));
}

TEST(a_child_in_a_container_accepts_its_launchers_claim)
{
    need_local_file_system();
    take("n", NULL, NULL, GJC_CLAIM_KERNEL_LOCK);
    pid_t container;
    IN_CONTAINER (container, "box") {
        OK(try_transfer("n", 1, NULL, GJC_CLAIM_KERNEL_LOCK));
    }
    CHECK_INT(finish_child(container), 0);
    CHECK_STR(fields(claim_of("n"), "generation verdict reason"), "2 exited kernel_lock_free");
}

TEST(a_killed_transfer_never_leaves_the_name_free)
{
    skip_syncs();
    const char *child = identity_of(start_sleeper());
    take("n", NULL, NULL, 0);
    copy_tree("c", "start");
    for (kill_sweep sweep = {0}; kill_sweep_next(&sweep);) {
        copy_tree("start", "c");
        IN_KILLED_CHILD (&sweep) {
            kill_sweep_arm(&sweep);
            OK(try_transfer("n", 1, child, 0));
        }
        CHECK_STR(fields(claim_of("n"), "state verdict"), "held alive");
    }
}

TEST(the_program_waits_and_transfers)
{
    const pid_t first = start_sleeper();
    const char *token = json_at(take("n", NULL, NULL, 0), "token");
    CHECK_INT(run("gjc-claim transfer c %s", token).status, 2);
    CHECK_HAS(run("gjc-claim transfer c %s --pid %d", token, first).out, "transferred n: generation 2");
    CHECK_INT(run("gjc-claim take c n --pid %d --exclusive", first).status, 1);
    const struct outcome blocked = run("gjc-claim take c n --pid $$ --wait --timeout 20ms -q");
    CHECK_STR(text("%d%s%s", blocked.status, blocked.out, blocked.err), "75");
    CHECK_HAS(run("(sleep 0.1; kill %d) & gjc-claim take c n --pid %d --wait", first, getpid()).out,
              "recovered n: generation 3");
}

TEST(run_holds_the_claim_while_its_command_runs)
{
    need_local_file_system();
    const struct outcome inside =
        run("gjc-claim run c n --payload 5 -- sh -c 'gjc-claim check c $GJC_CLAIM_TOKEN --json; exit 3'");
    CHECK_INT(inside.status, 3);
    CHECK_STR(fields(inside.out, "verdict kernelLock payload"), "alive true 5");
    CHECK_STR(fields(claim_of("n"), "state"), "released");
    CHECK_STR(json_at(run("gjc-claim run c n -- gjc-claim inherited c --json").out, "name"), "n");
    CHECK_INT(run("gjc-claim run c n -- gjc-claim run c n -- touch ran").status, 1);
    CHECK_INT(run("gjc-claim run c n -- gjc-claim run c n --wait --timeout 10 -- touch ran").status, 75);
    CHECK_INT(run("gjc-claim run c n touch ran").status, 2);
    CHECK(access("ran", F_OK) != 0);
    CHECK_INT(run("gjc-claim run c n -- ./missing").status, 127);
    CHECK_STR(fields(claim_of("n"), "state"), "released");

    CHECK_INT(
        run("gjc-claim run c n -- sh -c 'gjc-claim transfer c $GJC_CLAIM_TOKEN --pid %d'", getpid()).status,
        0);
    CHECK_STR(fields(claim_of("n"), "state pid"), text("held %d", getpid()));
}

TEST(run_tells_the_next_command_of_a_killed_one)
{
    const char *next = "gjc-claim run c n -- sh -c 'echo x$GJC_CLAIM_RECOVERED'";
    CHECK_INT(run("gjc-claim run c n -- sh -c 'kill -9 $$'").status, 137);
    CHECK_INT(run("gjc-claim run c n -- ./missing").status, 127);
    CHECK_STR(run("%s", next).out, "x1\n");
    CHECK_STR(run("GJC_CLAIM_RECOVERED=1 %s", next).out, "x\n");
    CHECK_STR(run("gjc-claim run c n -- sh -c 'kill -9 $PPID; sleep 1; echo outlived' | cat").out, "");
}

TEST(run_is_recovered_from_outside_its_sandbox)
{
    need_local_file_system();
    pid_t container;
    IN_CONTAINER (container, "box") {
        run("gjc-claim run c n -- sh -c 'touch started; sleep 60'");
    }
    EVENTUALLY(access("started", F_OK) == 0);
    FAILS(GJC_ERR_CONFLICT, try_take("n", NULL, 0));
    kill_child(container);
    CHECK_STR(fields(take("n", NULL, NULL, GJC_CLAIM_WAIT), "outcome previous.reason"),
              "recovered kernel_lock_free");
}

/* Gives the pid of a process that the killed command has left running. */
static pid_t leave_worker(const char *signal_name)
{
    need_local_file_system();
    run("gjc-claim run c n -- sh -c 'sleep 600 & echo $! >worker; kill -%s $PPID; wait' >/dev/null 2>&1",
        signal_name);
    return (pid_t)strtol(read_file("worker"), NULL, 10);
}

TEST_EACH(run_keeps_the_claim_for_what_a_killed_command_left_running, 2)
{
    const pid_t worker = leave_worker(each ? "KILL" : "TERM");
    CHECK_STR(fields(claim_of("n"), "state verdict reason"), "held alive kernel_lock_passed_on");
    CHECK_HAS(run("gjc-claim run c n -- true").err, "left a process running");
    CHECK_STR(
        run("(sleep 0.2; kill %d) & gjc-claim run c n --wait --timeout 20s -- printenv GJC_CLAIM_RECOVERED",
            worker)
            .out,
        "1\n");
}

TEST_EACH(no_failure_and_no_copy_ends_a_lock_that_was_passed_on, 2)
{
    leave_worker("KILL");
    open_claims();
    if (each)
        CHECK_INT(run("mv c old && cp -a old c").status, 0);
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        gjc_claim *claim = NULL;
        (void)FAULTED(&sweep, gjc_claims_get(open_claims(), "n", &claim, &err));
        CHECK(gjc_claim_verdict(claim, NULL) != GJC_PROCESS_EXITED);
        gjc_claim_free(claim);
    }
    FAILS(each ? GJC_ERR_UNCERTAIN : GJC_ERR_CONFLICT, try_take("n", NULL, 0));
    OK(try_release("n", 1, each ? GJC_CLAIM_FORCED : 0));
    OK(try_take("n", NULL, 0));
}

TEST(a_command_that_exits_leaves_its_daemon_no_claim)
{
    CHECK_INT(run("gjc-claim run c n -- sh -c 'sleep 60 &' >/dev/null 2>&1").status, 0);
    CHECK_STR(fields(take("n", NULL, NULL, 0), "outcome"), "new");
    FAILS(GJC_ERR_INVALID, try_take("other", NULL, GJC_CLAIM_PASS_LOCK | GJC_CLAIM_KERNEL_LOCK));
}
