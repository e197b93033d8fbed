/* Waking, the queue, event loops and cancelling. */
#include "locks.h"

#include "lock/handle.h"

/* Steps a waiting handle until its timer has backed off, so that only a notice can make it readable soon. */
static int start_and_back_off(gjc_lock *lock)
{
    int32_t fd = -1;
    OK(gjc_lock_fd(lock, &fd, &err));
    CHECK(!is_readable(fd, 0));
    CHECK_INT(gjc_lock_start(lock, -1, &err), GJC_ERR_PENDING);
    sleep_ms(10);
    for (int steps = 0; steps < 16 || is_readable(fd, 0); steps++)
        CHECK_INT(gjc_lock_step(lock, &err), GJC_ERR_PENDING);
    CHECK(!err);
    return fd;
}

static void step_until_held(gjc_lock *lock, int fd)
{
    gjc_status status = GJC_ERR_PENDING;
    while (status == GJC_ERR_PENDING && is_readable(fd, PATIENT))
        status = gjc_lock_step(lock, NULL);
    CHECK_INT(status, GJC_OK);
    int32_t again = -1;
    OK(gjc_lock_fd(lock, &again, &err));
    CHECK(again == fd && !is_readable(fd, 0));
    gjc_lock_free(lock);
}

TEST_EACH(a_release_wakes_the_waiter_by_a_notice_or_by_a_watch, 2)
{
    fault_deny(each ? "socket_new" : "watcher_new", NULL, EMFILE);
    gjc_lock *holder = held_lock();
    gjc_lock *lock = new_lock();
    const int fd = start_and_back_off(lock);
    gjc_lock_free(holder);
    CHECK(is_readable(fd, 0));
    step_until_held(lock, fd);
}

TEST(a_release_by_gjc_wakes_the_waiter)
{
    make_directories(DIRECTORY);
    const char *token = peer_acquire(LOCK, 0);
    gjc_lock *lock = new_lock();
    const int fd = start_and_back_off(lock);
    CHECK(peer_release(LOCK, token));
    CHECK(is_readable(fd, 0));
    step_until_held(lock, fd);
}

TEST_EACH(a_holders_death_wakes_the_waiter, 2)
{
    each ? need_gjc_recovery() : need_local_file_system();
    const pid_t holder = each ? start_gjc_holder() : start_holder();
    gjc_lock *lock = new_lock();
    const int fd = start_and_back_off(lock);
    kill_child(holder);
    CHECK(is_readable(fd, 0));
    step_until_held(lock, fd);
}

TEST(with_no_notice_at_all_the_descriptor_fires_for_the_poll)
{
    fault_deny("socket_new", NULL, EMFILE);
    fault_deny("watcher_new", NULL, EMFILE);
    gjc_lock *holder = held_lock();
    gjc_lock *lock = new_lock();
    const int fd = start_and_back_off(lock);
    gjc_lock_free(holder);
    step_until_held(lock, fd);
}

TEST(the_descriptor_fires_for_the_deadline)
{
    gjc_lock *holder = held_lock();
    gjc_lock *lock = new_lock();
    const int64_t start = now_ms();
    gjc_status status = gjc_lock_start(lock, 30, &err);
    int32_t fd = -1;
    CHECK_INT(gjc_lock_fd(lock, &fd, NULL), GJC_OK);
    while (status == GJC_ERR_PENDING && is_readable(fd, PATIENT))
        status = gjc_lock_step(lock, &err);
    CHECK_INT(status, GJC_ERR_TIMEOUT);
    CHECK(now_ms() - start >= 30 && !is_readable(fd, 0));
    gjc_lock_free(lock);
    gjc_lock_free(holder);
}

TEST(a_wait_can_be_cancelled_or_given_up)
{
    gjc_lock *holder = held_lock();
    gjc_lock *lock = new_lock();
    int fd = start_and_back_off(lock);
    FAILS(GJC_ERR_STATE, gjc_lock_acquire(lock, 0, &err));
    OK(gjc_lock_release(lock, &err));

    gjc_cancel *cancel = NULL;
    OK(gjc_cancel_new(&cancel, &err));
    gjc_lock_set_cancel(lock, cancel);
    CHECK_INT(start_and_back_off(lock), fd);
    gjc_cancel_trigger(cancel);
    gjc_cancel_free(cancel);
    CHECK(is_readable(fd, 0));
    FAILS(GJC_ERR_CANCELLED, gjc_lock_step(lock, &err));
    gjc_lock_free(holder);
    FAILS(GJC_ERR_CANCELLED, gjc_lock_acquire(lock, 0, &err));
    gjc_lock_set_cancel(lock, NULL);
    OK(gjc_lock_acquire(lock, 0, &err));
    gjc_lock_free(lock);
    CHECK_FILES("");
}

static void trigger(void *cancel)
{
    gjc_cancel_trigger(cancel);
}

TEST(a_blocked_acquire_returns_when_it_is_cancelled)
{
    gjc_lock *holder = held_lock();
    gjc_lock *lock = new_lock();
    gjc_cancel *cancel = NULL;
    OK(gjc_cancel_new(&cancel, &err));
    gjc_lock_set_cancel(lock, cancel);
    fault_run_at("poll", 3, trigger, cancel);
    FAILS(GJC_ERR_CANCELLED, gjc_lock_acquire(lock, -1, &err));
    gjc_cancel_free(cancel);
    gjc_lock_free(lock);
    gjc_lock_free(holder);
}

static long sleeps;

static int count_sleeps(const char *call, const char *path)
{
    (void)path;
    sleeps += strcmp(call, "poll") == 0;
    return 0;
}

TEST_EACH(a_waiter_sleeps, 2)
{
    const pid_t holder = each ? start_gjc_holder() : start_holder();
    gjc_lock *lock = new_lock();
    fault_watch(count_sleeps);
    FAILS(GJC_ERR_TIMEOUT, gjc_lock_acquire(lock, 500, &err));
    CHECK_MSG(sleeps < 40, "it woke %ld times", sleeps);
    gjc_lock_free(lock);
    kill_child(holder);
}

TEST(newcomers_and_later_waiters_let_the_first_waiter_go_first)
{
    gjc_lock *locks[] = {held_lock(), new_lock(), new_lock(), new_lock()};
    for (size_t round = 0; round < 2 * COUNT(locks); round++) {
        sleep_ms(3);
        /* One that has waited before renews its ticket; the last holder comes new. */
        for (size_t i = 1; i < COUNT(locks); i++) {
            gjc_lock *lock = locks[(round + i) % COUNT(locks)];
            const bool is_new = round == 0 || i == COUNT(locks) - 1;
            CHECK_INT(is_new ? gjc_lock_start(lock, -1, &err) : gjc_lock_step(lock, &err), GJC_ERR_PENDING);
        }
        const int64_t renewed = now_ms();
        OK(gjc_lock_release(locks[round % COUNT(locks)], &err));
        gjc_lock *newcomer = new_lock();
        const bool waited = gjc_lock_start(newcomer, -1, &err) == GJC_ERR_PENDING &&
                            gjc_lock_step(locks[(round + 3) % COUNT(locks)], &err) == GJC_ERR_PENDING;
        gjc_lock_free(newcomer);
        if (!waited && now_ms() - renewed > 50)
            SKIP("the machine stalled until the tickets lapsed");
        CHECK(waited);
        EVENTUALLY(gjc_lock_step(locks[(round + 1) % COUNT(locks)], NULL) == GJC_OK);
    }
    for (size_t i = 0; i < COUNT(locks); i++)
        gjc_lock_free(locks[i]);
}

TEST_EACH(stopped_or_killed_waiters_hold_nobody_up, 2)
{
    gjc_lock *lock = held_lock();
    pid_t waiters[4];
    for (size_t i = 0; i < COUNT(waiters); i++) {
        START_WAITER (waiters[i]) {
            gjc_lock_free(held_lock());
        }
    }
    for (size_t i = 0; i + 1 < COUNT(waiters); i++) {
        kill(waiters[i], each ? SIGKILL : SIGSTOP);
        wait_for_stop(waiters[i]);
    }
    gjc_lock_free(lock);
    CHECK_INT(finish_child(waiters[COUNT(waiters) - 1]), 0);
    gjc_lock_free(held_lock());
    for (size_t i = 0; i + 1 < COUNT(waiters); i++) {
        kill(waiters[i], SIGCONT);
        CHECK_INT(finish_child(waiters[i]), each ? 128 + SIGKILL : 0);
    }
}

TEST(a_stopped_waiters_ticket_lapses)
{
    gjc_lock *holder = held_lock();
    gjc_lock *stopped = new_lock();
    CHECK_INT(gjc_lock_start(stopped, -1, &err), GJC_ERR_PENDING);
    gjc_lock_free(holder);
    sleep_ms(300);
    gjc_lock *lock = new_lock();
    OK(gjc_lock_start(lock, -1, &err));
    gjc_lock_free(lock);
    gjc_lock_free(stopped);
}

TEST(another_programs_lock_on_the_directory_holds_nobody_up)
{
    make_directories(DIRECTORY);
    const int fd = open(DIRECTORY, O_RDONLY | O_CLOEXEC);
    CHECK(fcntl(fd, F_OFD_SETLK, &(struct flock){.l_type = F_RDLCK}) == 0);
    gjc_lock *lock = new_lock();
    OK(gjc_lock_start(lock, -1, &err));
    gjc_lock_free(lock);
}

/* The lock is free, and another waiter renewed its ticket at the given time. */
static void check_must_queue(gjc_lock *lock, int64_t renewed)
{
    const gjc_status status = gjc_lock_start(lock, -1, &err);
    if (status == GJC_OK && now_ms() - renewed > 50)
        SKIP("the machine stalled until the ticket lapsed");
    CHECK_INT(status, GJC_ERR_PENDING);
}

TEST(a_holder_that_comes_straight_back_after_its_slice_goes_behind_the_waiter)
{
    gjc_lock *greedy = held_lock();
    gjc_lock *lock = new_lock();
    const int fd = start_and_back_off(lock);
    const int64_t renewed = now_ms();
    CHECK_INT(gjc_lock_step(lock, &err), GJC_ERR_PENDING);
    OK(gjc_lock_release(greedy, &err));
    check_must_queue(greedy, renewed);
    gjc_lock_free(greedy);
    step_until_held(lock, fd);
}

TEST(a_waiter_that_does_not_use_its_turn_is_passed_before_its_ticket_lapses)
{
    gjc_lock *holder = held_lock();
    gjc_lock *stalled = new_lock();
    gjc_lock *lock = new_lock();
    start_and_back_off(stalled);
    start_and_back_off(lock);
    gjc_lock_free(holder);
    EVENTUALLY((gjc_os_queue_join(gjc_lock_queue(&stalled->place), &stalled->ticket),
                gjc_lock_step(lock, NULL) == GJC_OK));
    gjc_lock_free(lock);
    gjc_lock_free(stalled);
}

static void free_lock(void *lock)
{
    gjc_lock_free(lock);
}

TEST(a_release_just_before_the_waiter_has_its_ticket_is_not_missed)
{
    fault_run_at("socket_new", 1, free_lock, held_lock());
    gjc_lock *lock = new_lock();
    OK(gjc_lock_start(lock, -1, &err));
    CHECK(fault_fired());
    gjc_lock_free(lock);
}

TEST(idle_handles_do_not_use_up_the_users_watchers)
{
    gjc_lock *holder = held_lock();
    gjc_lock *locks[40];
    for (size_t i = 0; i < COUNT(locks); i++) {
        locks[i] = new_lock();
        start_and_back_off(locks[i]);
        if (i % 2) {
            OK(gjc_lock_release(holder, &err));
            EVENTUALLY(gjc_lock_step(locks[i], NULL) == GJC_OK);
        }
        OK(gjc_lock_release(locks[i], &err));
        if (i % 2)
            OK(gjc_lock_acquire(holder, 0, &err));
    }
    const long watchers = strtol(run("ls -l /proc/%d/fd | grep -c inotify", getpid()).out, NULL, 10);
    CHECK_MSG(watchers <= 8, "%ld are kept", watchers);
    for (size_t i = 0; i < COUNT(locks); i++)
        gjc_lock_free(locks[i]);
    gjc_lock_free(holder);
}

TEST(a_waiter_keeps_a_place_when_the_clock_is_set_back)
{
    gjc_lock *holder = held_lock();
    gjc_lock *lock = new_lock();
    start_and_back_off(lock);
    lock->ticket.arrival += INT64_C(3600000000);
    const int64_t renewed = now_ms();
    CHECK_INT(gjc_lock_step(lock, &err), GJC_ERR_PENDING);
    gjc_lock_free(holder);
    gjc_lock *newcomer = new_lock();
    check_must_queue(newcomer, renewed);
    gjc_lock_free(newcomer);
    gjc_lock_free(lock);
}

TEST(the_death_of_a_gjc_in_a_sandbox_wakes_the_waiter)
{
    need_gjc_recovery();
    const pid_t absent = unused_pid();
    gate *held = gate_new();
    gate *die = gate_new();
    pid_t sandbox;
    IN_CONTAINER (sandbox, NULL) {
        (void)steer_next_pid(absent);
        start_gjc_holder();
        gate_open(held);
        gate_wait(die);
    }
    gate_wait(held);
    if (strtol(read_file(LOCK), NULL, 10) != absent)
        SKIP("this kernel does not let pids be steered");
    gjc_lock *lock = new_lock();
    const int fd = start_and_back_off(lock);
    gate_open(die);
    CHECK_INT(finish_child(sandbox), 0);
    CHECK(is_readable(fd, 0));
    OK(gjc_lock_step(lock, &err));
    gjc_lock_free(lock);
}
