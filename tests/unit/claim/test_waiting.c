/* Waiting for a name, by blocking and through a watch. */
#include "owners.h"

#include "support/replaying.h"

#include <gjc/store.h>

#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>

static gjc_status wait_through(gjc_claims *claims, const char *owner, int64_t timeout_ms)
{
    gjc_claim *claim = NULL;
    const gjc_status status =
        gjc_claims_take(claims, "n", owner, NULL, 0, GJC_CLAIM_WAIT, timeout_ms, &claim, &err);
    gjc_claim_free(claim);
    return status;
}

static gjc_status wait_for(const char *owner, int64_t timeout_ms)
{
    return wait_through(open_claims(), owner, timeout_ms);
}

static gjc_watch *watch_of(const char *name)
{
    gjc_claims *claims = NULL;
    gjc_watch *watch = NULL;
    OK(gjc_claims_open("c", &claims, &err));
    OK(gjc_watch_new(&watch, &err));
    OK(gjc_claims_watch(claims, name, watch, 7, &err));
    gjc_claims_free(claims);
    return watch;
}

static void drain(gjc_watch *watch)
{
    EVENTUALLY(gjc_watch_next(watch, 30, &(int64_t){0}, NULL) == GJC_ERR_TIMEOUT);
}

/* As an event loop would. */
static void expect_report(gjc_watch *watch)
{
    int64_t fd, tag = 0;
    OK(gjc_watch_fd(watch, &fd, &err));
    do
        CHECK_INT(poll(&(struct pollfd){(int)fd, POLLIN, 0}, 1, 20000), 1);
    while (gjc_watch_next(watch, 0, &tag, NULL) == GJC_ERR_TIMEOUT);
    CHECK_INT(tag, 7);
    drain(watch);
}

static atomic_long *calls;

static int count_call(const char *call, const char *path)
{
    (void)call, (void)path;
    (*calls)++;
    return 0;
}

/* Gives a child that has been asleep in its take for 300 ms, without one call. A wait that polls never is. */
static pid_t start_waiter(const char *owner, gjc_status expected)
{
    need_local_file_system();
    calls = shared_memory(sizeof *calls);
    pid_t waiter;
    IN_CHILD (waiter) {
        fault_watch(count_call);
        FAILS(expected, wait_for(owner, 60000));
    }
    EVENTUALLY(*calls > 0);
    long before = 0;
    EVENTUALLY((before = *calls, sleep_ms(300), *calls == before));
    return waiter;
}

TEST_EACH(a_waiter_sleeps_until_the_owner_releases_or_dies, 3)
{
    const pid_t owner = start_sleeper();
    take("n", identity_of(owner), NULL, 0);
    const pid_t waiter = start_waiter(NULL, GJC_OK);
    OK(gjc_claims_heartbeat(open_claims(), "n", 1, 20000, &err));
    CHECK_STR(fields(claim_of("n"), "generation"), "1");
    if (each == 0)
        OK(try_release("n", 1, 0));
    else
        (each == 1 ? kill_child : kill_to_zombie)(owner);
    CHECK_INT(finish_child(waiter), 0);
    CHECK_STR(fields(claim_of("n"), "generation pid"), text("2 %d", waiter));
}

TEST(a_waiter_follows_a_transfer)
{
    const pid_t first = start_sleeper();
    const pid_t second = start_sleeper();
    take("n", identity_of(first), NULL, 0);
    const pid_t waiter = start_waiter(NULL, GJC_OK);
    OK(try_transfer("n", 1, identity_of(second), 0));
    kill_child(first);
    sleep_ms(100);
    CHECK_STR(fields(claim_of("n"), "generation"), "2");
    kill_child(second);
    CHECK_INT(finish_child(waiter), 0);
}

TEST(a_waiter_sees_a_death_in_another_container)
{
    gate *has_taken = gate_new();
    pid_t container;
    IN_CONTAINER (container, "box") {
        take("n", NULL, NULL, GJC_CLAIM_KERNEL_LOCK);
        gate_open(has_taken);
        sleep_for_ever();
    }
    gate_wait(has_taken);
    const pid_t waiter = start_waiter(NULL, GJC_OK);
    kill_child(container);
    CHECK_INT(finish_child(waiter), 0);
}

TEST(a_waiter_outwaits_the_last_member_of_a_contained_owner)
{
    const char *const command[] = {"sh", "-c", "setsid sh -c 'echo $$ >new; mv new orphan; exec sleep 60' &",
                                   NULL};
    gjc_spawn_options *options = NULL;
    gjc_process *group = NULL, *child = NULL;
    OK(gjc_spawn_options_new(&options, &err));
    OK(gjc_spawn_options_set_flags(options, GJC_SPAWN_ENDS_WITH_CALLER | GJC_SPAWN_HELD, &err));
    if (gjc_process_spawn(command, options, &group, NULL) == GJC_ERR_UNSUPPORTED)
        SKIP("contained spawns");
    OK(gjc_process_open(gjc_process_pid(group), &child, &err));
    take("n", NULL, NULL, 0);
    OK(try_transfer("n", 1, gjc_process_identity(group), 0));
    OK(gjc_process_release(group, &err));
    OK(gjc_process_wait(child, 20000, &err));
    EVENTUALLY(access("orphan", F_OK) == 0);

    const pid_t waiter = start_waiter(NULL, GJC_OK);
    OK(gjc_claims_sweep(open_claims(), 0, 20000, NULL, &err));
    CHECK_STR(fields(claim_of("n"), "generation state verdict"), "2 held alive");
    CHECK(kill((pid_t)strtol(read_file("orphan"), NULL, 10), SIGKILL) == 0);
    CHECK_INT(finish_child(waiter), 0);
    gjc_process_free(child);
    gjc_process_free(group);
    gjc_spawn_options_free(options);
}

TEST(a_waiter_sleeps_until_the_last_child_of_a_killed_run_ends)
{
    run("gjc-claim run c n -- sh -c 'sleep 60 & echo $! >worker; kill -9 $PPID; wait' >/dev/null 2>&1");
    const pid_t waiter = start_waiter(NULL, GJC_OK);
    CHECK_STR(fields(claim_of("n"), "generation"), "1");
    CHECK(kill((pid_t)strtol(read_file("worker"), NULL, 10), SIGKILL) == 0);
    CHECK_INT(finish_child(waiter), 0);
}

/* No notice would come when the look can succeed again, so the wait would never end. */
TEST(a_failed_look_at_the_owner_ends_a_wait)
{
    take("n", identity_of(start_sleeper()), NULL, 0);
    fault_deny("open", "/stat", EMFILE);
    FAILS(GJC_ERR_UNCERTAIN, wait_for(STRANGER, 0));
    CHECK_INT(gjc_error_errno(err), EMFILE);
}

TEST(a_wait_for_another_process_ends_with_that_process)
{
    const pid_t client = start_sleeper();
    take("n", NULL, NULL, 0);
    const pid_t waiter = start_waiter(identity_of(client), GJC_ERR_NOT_FOUND);
    kill_child(client);
    CHECK_INT(finish_child(waiter), 0);
}

TEST(a_wait_never_takes_from_an_uncertain_owner)
{
    take("n", STRANGER, NULL, 0);
    for (int64_t timeout_ms = 0; timeout_ms < 100; timeout_ms += 50) {
        FAILS(GJC_ERR_TIMEOUT, wait_for(NULL, timeout_ms));
        CHECK_STR(fields(gjc_error_details(err), "generation verdict"), "1 uncertain");
    }
    FAILS(GJC_ERR_INVALID, wait_for(NULL, -2));
    const pid_t waiter = start_waiter(NULL, GJC_OK);
    OK(try_release("n", 1, GJC_CLAIM_FORCED));
    CHECK_INT(finish_child(waiter), 0);
}

static void *cancel_soon(void *cancel)
{
    sleep_ms(50);
    gjc_cancel_trigger(cancel);
    return NULL;
}

static void *free_soon(void *claim)
{
    sleep_ms(50);
    gjc_claim_free(claim);
    return NULL;
}

TEST(a_wait_is_cancelled)
{
    take("n", identity_of(start_sleeper()), NULL, 0);
    gjc_cancel *cancel = NULL;
    pthread_t thread;
    OK(gjc_cancel_new(&cancel, &err));
    gjc_claims_set_cancel(open_claims(), cancel);
    CHECK(pthread_create(&thread, NULL, cancel_soon, cancel) == 0);
    FAILS(GJC_ERR_CANCELLED, wait_for(NULL, -1));
    pthread_join(thread, NULL);
    gjc_cancel_free(cancel);
    FAILS(GJC_ERR_CANCELLED, wait_for(NULL, -1));
}

TEST(a_wait_ends_when_another_task_gives_its_unconfirmed_claim_up)
{
    gjc_claim *claim = NULL;
    pthread_t thread;
    OK(gjc_claims_take(open_claims(), "n", NULL, NULL, 0, GJC_CLAIM_UNCONFIRMED, 20000, &claim, &err));
    CHECK(pthread_create(&thread, NULL, free_soon, claim) == 0);
    OK(wait_for(NULL, 20000));
    pthread_join(thread, NULL);
}

static void *take_turns(void *inside)
{
    gjc_claims *claims = NULL;
    CHECK(gjc_claims_open("c", &claims, NULL) == GJC_OK);
    for (int turn = 0; turn < 15; turn++) {
        gjc_claim *claim = NULL;
        CHECK_INT(gjc_claims_take(claims, "n", NULL, NULL, 0, GJC_CLAIM_WAIT | GJC_CLAIM_EXCLUSIVE, 60000,
                                  &claim, NULL),
                  GJC_OK);
        CHECK_INT(atomic_fetch_add((atomic_int *)inside, 1), 0);
        sleep_ms(1);
        atomic_fetch_sub((atomic_int *)inside, 1);
        CHECK_INT(gjc_claims_release(claims, "n", gjc_claim_generation(claim), NULL, 0, 20000, NULL), GJC_OK);
        gjc_claim_free(claim);
    }
    gjc_claims_free(claims);
    return NULL;
}

TEST(the_threads_of_one_process_take_turns)
{
    skip_syncs();
    atomic_int inside = 0;
    pthread_t threads[4];
    for (size_t i = 0; i < COUNT(threads); i++)
        CHECK(pthread_create(&threads[i], NULL, take_turns, &inside) == 0);
    for (size_t i = 0; i < COUNT(threads); i++)
        pthread_join(threads[i], NULL);
    CHECK_STR(fields(claim_of("n"), "generation state"), "60 released");
}

TEST_EACH(a_watch_reports_each_change_and_the_owners_death, 2)
{
    gjc_watch *watch = watch_of(each ? "n" : NULL);
    const pid_t owner = start_sleeper();
    take("n", NULL, NULL, 0);
    expect_report(watch);
    OK(try_transfer("n", 1, identity_of(owner), 0));
    expect_report(watch);
    kill_child(owner);
    expect_report(watch);
    OK(gjc_claims_sweep(open_claims(), 0, 20000, NULL, &err));
    expect_report(watch);
    gjc_watch_free(watch);
}

TEST(a_watch_on_one_name_ignores_other_names_and_reads)
{
    need_local_file_system();
    take("n", identity_of(start_sleeper()), NULL, 0);
    gjc_watch *watch = watch_of("n");
    take("nn", NULL, NULL, 0);
    claim_of("n");
    FAILS(GJC_ERR_CONFLICT, try_take("n", NULL, 0));
    FAILS(GJC_ERR_TIMEOUT, gjc_watch_next(watch, 50, &(int64_t){0}, &err));
    gjc_watch_free(watch);
}

TEST(an_event_loop_that_waits_for_its_own_process_does_not_wake_itself)
{
    need_local_file_system();
    take("n", NULL, NULL, 0);
    gjc_watch *watch = watch_of("n");
    drain(watch);
    FAILS(GJC_ERR_TIMEOUT,
          gjc_claims_take(open_claims(), "n", NULL, NULL, 0, GJC_CLAIM_WAIT | GJC_CLAIM_EXCLUSIVE, 0,
                          &(gjc_claim *){NULL}, &err));
    FAILS(GJC_ERR_TIMEOUT, gjc_watch_next(watch, 50, &(int64_t){0}, &err));
    gjc_watch_free(watch);
}

TEST_EACH(an_event_loop_is_told_when_the_lock_of_a_free_or_transferred_name_is_given_up, 4)
{
    take("n", identity_of(start_sleeper()), NULL, 0);
    gjc_watch *watch = watch_of("n");
    OK(each < 2 ? try_release("n", 1, 0) : try_transfer("n", 1, NULL, 0));
    gate *has_locked = gate_new();
    gate *leave = gate_new();
    pid_t writer;
    IN_CHILD (writer) {
        gjc_store *store = NULL;
        gjc_store_transaction *transaction = NULL;
        OK(gjc_store_open("c/claims.store", &store, &err));
        OK(gjc_store_begin(store, "names", "n", -1, &transaction, &err));
        gate_open(has_locked);
        gate_wait(leave);
        gjc_store_transaction_free(transaction);
        gjc_store_free(store);
    }
    gate_wait(has_locked);
    expect_report(watch);
    FAILS(GJC_ERR_TIMEOUT, wait_for(NULL, 0));
    drain(watch);
    if (each % 2)
        kill_child(writer);
    else
        gate_open(leave);
    expect_report(watch);
    OK(wait_for(NULL, 0));
    gjc_watch_free(watch);
}

TEST(a_damaged_claim_hides_no_death_from_a_watch)
{
    const pid_t owner = start_sleeper();
    take("a", NULL, NULL, 0);
    take("n", identity_of(owner), NULL, 0);
    write_file(ROWS "/a.row", "rubbish");
    gjc_watch *watch = watch_of(NULL);
    drain(watch);
    kill_child(owner);
    expect_report(watch);
    gjc_watch_free(watch);
}

TEST(no_failure_lets_a_wait_rob_a_live_owner)
{
    need_local_file_system();
    skip_syncs();
    const char *owner = identity_of(start_sleeper());
    take("n", owner, NULL, GJC_CLAIM_UNCONFIRMED);
    for (fault_sweep sweep = {.expected = GJC_ERR_TIMEOUT}; fault_sweep_next(&sweep);) {
        gjc_claims *claims = NULL;
        OK(gjc_claims_open("c", &claims, &err));
        CHECK(FAULTED(&sweep, wait_through(claims, NULL, 3)) != GJC_OK);
        gjc_claims_free(claims);
        OK(gjc_claims_heartbeat(open_claims(), "n", 1, 20000, &err));
    }
}

TEST(a_watch_that_was_added_in_spite_of_a_failure_still_sees_the_death)
{
    need_local_file_system();
    skip_syncs();
    work_in_memory();
    open_claims();
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        const pid_t owner = start_sleeper();
        take("n", identity_of(owner), NULL, 0);
        gjc_watch *watch = NULL;
        OK(gjc_watch_new(&watch, &err));
        const gjc_status status = FAULTED(&sweep, gjc_claims_watch(open_claims(), "n", watch, 7, &err));
        EVENTUALLY(gjc_watch_next(watch, 0, &(int64_t){0}, NULL) == GJC_ERR_TIMEOUT);
        kill_child(owner);
        if (status == GJC_OK)
            OK(gjc_watch_next(watch, 20000, &(int64_t){0}, &err));
        gjc_watch_free(watch);
    }
}
