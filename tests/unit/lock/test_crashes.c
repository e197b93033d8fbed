/* Death and failure at each system call. */
#include "locks.h"

static void use_three_times(void)
{
    gjc_lock *lock = new_lock();
    for (int use = 0; use < 3; use++) {
        OK(gjc_lock_acquire(lock, 0, &err));
        OK(gjc_lock_release(lock, &err));
    }
    gjc_lock_free(lock);
}

static void check_heals(const kill_sweep *sweep)
{
    gjc_lock *lock = new_lock();
    CHECK_MSG(gjc_lock_acquire(lock, 0, &err) == GJC_OK, "after call %ld: %s", sweep->nth,
              gjc_error_message(err));
    gjc_lock_free(lock);
    CHECK_MSG(!exists(LOCK) && !*leftovers(), "after call %ld there is %s", sweep->nth, leftovers());
}

static const char *const denied_calls[][2] = {
    {NULL, NULL},
    {"create_unnamed", NULL},
    {"create_unnamed", "rename_no_replace"},
    {"rename_exchange", NULL},
};

static void deny(int which)
{
    for (size_t i = 0; i < 2 && denied_calls[which][i]; i++)
        fault_deny(denied_calls[which][i], NULL, ENOTSUP);
}

TEST_EACH(killing_an_acquirer_releaser_or_evictor_heals, 4 * COUNT(denied_calls))
{
    need_local_file_system();
    if (each / 2 % 2)
        make_directory_large();
    deny(each / 4);
    for (kill_sweep sweep = {0}; kill_sweep_next(&sweep);) {
        if (each % 2)
            leave_stale_lock();
        IN_KILLED_CHILD (&sweep) {
            kill_sweep_arm(&sweep);
            use_three_times();
        }
        check_heals(&sweep);
    }
}

TEST_EACH(killing_a_breaker_heals, COUNT(denied_calls))
{
    need_local_file_system();
    deny(each);
    for (kill_sweep sweep = {0}; kill_sweep_next(&sweep);) {
        write_file(LOCK, FOREIGN_TOKEN);
        IN_KILLED_CHILD (&sweep) {
            kill_sweep_arm(&sweep);
            OK(break_lock(0));
        }
        if (strcmp(verdict(), "unknown other_scope") == 0)
            OK(break_lock(0));
        check_heals(&sweep);
    }
}

static void kill_evictor_before(const char *call)
{
    IN_CHILD_KILLED_AT (call, 1) {
        held_lock();
    }
}

TEST_EACH(killing_an_evictor_after_dead_ones_heals, 4)
{
    need_unnamed_files();
    make_directory_large();
    for (kill_sweep sweep = {0}; kill_sweep_next(&sweep);) {
        leave_stale_lock();
        for (int dead = 0; dead <= each / 2; dead++)
            kill_evictor_before(each % 2 ? "unlink" : "rename_exchange");
        CHECK_HAS(leftovers(), ".evict");
        IN_KILLED_CHILD (&sweep) {
            kill_sweep_arm(&sweep);
            gjc_lock_free(held_lock());
        }
        check_heals(&sweep);
    }
}

TEST(the_sign_of_dead_evictors_outlasts_a_listing_that_fails)
{
    need_unnamed_files();
    make_directory_large();
    leave_stale_lock();
    kill_evictor_before("rename_exchange");
    kill_evictor_before("rename_exchange");
    fault_fail_at("list", 1, EIO);
    gjc_lock_free(held_lock());
    CHECK(fault_fired());
    leave_stale_lock();
    check_heals(&(kill_sweep){0});
}

TEST(in_a_small_directory_an_evictor_that_left_no_sign_is_swept_too)
{
    need_unnamed_files();
    const pid_t dead = leave_stale_lock();
    fault_deny("create_unnamed", NULL, ENOTSUP);
    kill_evictor_before("rename_exchange");
    fault_clear();
    CHECK(*leftovers());
    check_recovers(dead);
}

TEST(killing_a_waiter_leaves_nothing)
{
    need_local_file_system();
    for (kill_sweep sweep = {0}; kill_sweep_next(&sweep);) {
        gjc_lock *holder = held_lock();
        IN_KILLED_CHILD (&sweep) {
            kill_sweep_arm(&sweep);
            CHECK_INT(gjc_lock_start(holder, -1, &err), GJC_ERR_PENDING);
            gjc_lock_free(holder);
        }
        OK(gjc_lock_release(holder, &err));
        gjc_lock_free(holder);
        CHECK_STR(list_directory(DIRECTORY), "");
    }
}

/* After a failure the lock may be left stale, but never held. */
static void check_usable(void)
{
    if (!on_local_file_system())
        OK(break_lock(GJC_LOCK_BREAK_FORCE));
    gjc_lock *lock = new_lock();
    OK(gjc_lock_acquire(lock, 0, &err));
    gjc_lock_free(lock);
}

static gjc_status use_by_key(void)
{
    gjc_lock *lock = NULL;
    gjc_status status = gjc_lock_open_key(DIRECTORY, "a", &lock, &err);
    for (int use = 0; use < 3 && status == GJC_OK; use++) {
        if ((status = gjc_lock_acquire_all(&lock, 1, 0, &err)) != GJC_OK)
            break;
        CHECK(exists(LOCK));
        if ((status = gjc_lock_verify(lock, &err)) == GJC_OK)
            status = gjc_lock_release(lock, &err);
    }
    gjc_lock_free(lock);
    return status;
}

TEST_EACH(failing_each_call_of_acquire_and_release_gives_an_error, 2 * COUNT(denied_calls))
{
    need_local_file_system();
    deny(each / 2);
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        remove_tree(DIRECTORY);
        if (each % 2)
            write_marked("", 0);
        const gjc_status status = FAULTED(&sweep, use_by_key());
        CHECK_MSG(status == GJC_OK || status == GJC_ERR_IO || status == GJC_ERR_NO_MEMORY, "%s",
                  gjc_error_message(err));
        check_usable();
    }
}

static gjc_status wait_in_a_loop(void)
{
    gjc_lock *lock = NULL;
    int32_t fd;
    gjc_status status = gjc_lock_open(LOCK, &lock, &err);
    if (status == GJC_OK && (status = gjc_lock_fd(lock, &fd, &err)) == GJC_OK &&
        (status = gjc_lock_start(lock, -1, &err)) == GJC_ERR_PENDING &&
        (status = gjc_lock_step(lock, &err)) == GJC_ERR_PENDING &&
        (status = gjc_lock_release(lock, &err)) == GJC_OK)
        status = gjc_lock_acquire(lock, 1, &err);
    gjc_lock_free(lock);
    return status;
}

TEST_EACH(no_failure_lets_a_waiter_evict_a_live_holder, 2)
{
    const pid_t holder = each ? start_gjc_holder() : start_holder();
    const char *token = read_file(LOCK);
    for (fault_sweep sweep = {.expected = GJC_ERR_TIMEOUT}; fault_sweep_next(&sweep);) {
        CHECK(FAULTED(&sweep, wait_in_a_loop()) != GJC_OK);
        CHECK_STR(read_file(LOCK), token);
    }
    kill_child(holder);
}

static gjc_status inspect_and_break(void)
{
    gjc_lock_info *info = NULL;
    char *json = NULL;
    gjc_status status = gjc_lock_inspect(LOCK, &info, &err);
    if (status == GJC_OK && (status = gjc_lock_info_to_json(info, &json, &err)) == GJC_OK)
        status = gjc_lock_break(info, 0, 0, &err);
    gjc_string_free(json);
    gjc_lock_info_free(info);
    return status;
}

TEST(failing_each_call_of_a_break_gives_an_error)
{
    need_local_file_system();
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        remove_tree(DIRECTORY);
        write_file(LOCK, FOREIGN_TOKEN);
        if (FAULTED(&sweep, inspect_and_break()) == GJC_OK)
            CHECK(!exists(LOCK));
        OK(break_lock(0));
        check_usable();
    }
}

TEST(failing_each_call_of_a_handover_gives_an_error)
{
    need_local_file_system();
    for (long nth = 1;; nth++) {
        gjc_lock *lock = held_lock();
        OK(gjc_lock_offer(lock, &err));
        pid_t child;
        IN_CHILD (child) {
            fault_fail_at(NULL, nth, EIO);
            if (gjc_lock_accept(lock, &err) == GJC_OK)
                CHECK_INT(strtol(read_file(LOCK), NULL, 10), getpid());
            else
                CHECK(fault_fired() && gjc_lock_verify(lock, NULL) == GJC_ERR_STATE);
            _exit(fault_fired());
        }
        const int fired = finish_child(child);
        OK(gjc_lock_release(lock, &err));
        gjc_lock_free(lock);
        CHECK(fired <= 1);
        if (!fired)
            break;
    }
}
