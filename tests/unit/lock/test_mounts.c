/* Shared mounts, imitated at the seam. tests/guests runs the real ones. */
#include "locks.h"

static void imitate_share(void)
{
    fault_deny("is_local", NULL, ENOSYS);
    fault_deny("rename_exchange", NULL, EINVAL);
}

/* Leaves a killed holder's lock on the share. Skips the test where no pid can be proven gone. */
static pid_t leave_stale_lock_on_share(void)
{
    imitate_share();
    const pid_t holder = start_holder();
    kill_child(holder);
    if (strstr(read_file(LOCK), "+unknown"))
        SKIP("the pid namespace is unknown here");
    return holder;
}

/* Changes the character that follows the last `mark` in the token. */
static void alter_token_after(char mark)
{
    char *token = read_file(LOCK);
    char *place = strrchr(token, mark) + 1;
    *place = *place == '1' ? '2' : '1';
    write_file(LOCK, token);
}

TEST(a_holder_that_died_on_the_same_mount_is_recovered)
{
    const pid_t holder = leave_stale_lock_on_share();
    CHECK_STR(verdict(), "stale pid_gone");
    check_recovers(holder);
}

TEST_EACH(a_holder_on_another_machine_with_our_name_is_kept_and_needs_force, 2)
{
    leave_stale_lock_on_share();
    alter_token_after('@');
    if (each) /* as the host that exports the directory sees it */
        fault_clear();
    check_kept("other_scope");
    FAILS(GJC_ERR_CONFLICT, break_lock(0));
    CHECK_HAS(gjc_error_message(err), "--force");
    OK(break_lock(GJC_LOCK_BREAK_FORCE));
    CHECK_FILES("");
}

TEST_EACH(a_holder_that_died_on_another_mount_needs_a_break, 2)
{
    leave_stale_lock_on_share();
    alter_token_after('.');
    if (each)
        fault_clear();
    check_kept("remote_file_system");
    OK(break_lock(0));
}

TEST(a_holder_waits_while_the_server_rejects_opening_its_lock)
{
    imitate_share();
    gjc_lock *lock = new_lock();
    OK(gjc_lock_acquire(lock, 0, &err));
    fault_fail_at("open", 1, EINVAL);
    OK(gjc_lock_verify(lock, &err));
    CHECK(fault_fired());
    gjc_lock_free(lock);
}

TEST(a_marked_lock_that_is_seen_through_a_share_needs_force)
{
    if (!on_local_file_system())
        SKIP("the file system is not local");
    leave_stale_lock();
    fault_deny("is_local", NULL, ENOSYS);
    check_kept("other_scope");
    FAILS(GJC_ERR_CONFLICT, break_lock(0));
}

static void break_and_hold_elsewhere(void *was_broken)
{
    *(bool *)was_broken = true;
    CHECK(unlink(LOCK) == 0);
    write_file(LOCK, FOREIGN_TOKEN);
}

/* Another client ignores our guard, and may act between any two of our calls. */
TEST(a_recovery_never_harms_the_lock_of_one_who_broke_it_meanwhile)
{
    leave_stale_lock_on_share();
    const char *stale = read_file(LOCK);
    for (long nth = 1;; nth++) {
        CHECK(unlink(LOCK) == 0);
        write_file(LOCK, stale);
        gjc_lock *lock = new_lock();
        fault_clear();
        bool was_broken = false;
        fault_run_at(NULL, nth, break_and_hold_elsewhere, &was_broken);
        imitate_share();
        const gjc_status status = gjc_lock_acquire(lock, 0, NULL);
        CHECK_MSG(was_broken || status == GJC_OK, "it failed at call %ld", nth);
        fault_clear();
        gjc_lock_free(lock);
        if (!was_broken) {
            CHECK(nth > 40);
            break;
        }
        CHECK_STR(read_file(LOCK), FOREIGN_TOKEN);
    }
}

/* Guarding comes just after the second question about the type of the file system. */
static int deny_the_guards_open(const char *call, const char *path)
{
    static bool follows_stat;
    static int questions;
    const bool is_guard =
        questions >= 2 && follows_stat && strcmp(call, "open") == 0 && strcmp(path, "a.lock") == 0;
    follows_stat = questions >= 2 && strcmp(call, "stat_fd") == 0;
    questions = strcmp(call, "is_local") == 0 ? questions + 1 : follows_stat ? questions : 0;
    return is_guard ? EACCES : 0;
}

/* Bit 0 denies the breaker write access to the file, and bit 1 the evictor. */
TEST_EACH(an_evictor_and_a_breaker_exclude_each_other, 4)
{
    leave_stale_lock_on_share();
    pid_t breaker;
    IN_CHILD (breaker) {
        fault_watch(each & 1 ? deny_the_guards_open : NULL);
        fault_signal_at("unlink", 2, SIGSTOP);
        OK(break_lock(0));
    }
    CHECK(wait_for_stop(breaker));
    fault_watch(each & 2 ? deny_the_guards_open : NULL);
    gjc_lock *lock = new_lock();
    FAILS(GJC_ERR_TIMEOUT, gjc_lock_acquire(lock, 0, &err));
    CHECK_HAS(gjc_error_message(err), "in the middle of removing");
    kill(breaker, SIGCONT);
    CHECK_INT(finish_child(breaker), 0);
    gjc_lock_free(lock);
}

TEST(evictors_of_abandoned_locks_exclude_each_other)
{
    leave_stale_lock_on_share();
    struct counter *counter = new_counter();
    pid_t children[3];
    for (size_t i = 0; i < COUNT(children); i++) {
        IN_CHILD (children[i]) {
            gjc_lock *lock = new_lock();
            for (int round = 0; round < 30; round++) {
                OK(gjc_lock_acquire(lock, PATIENT, &err));
                CHECK(gjc_lock_recovered(lock));
                count_once(counter, false);
                OK(gjc_lock_abandon(lock, &err));
            }
            gjc_lock_free(lock);
        }
    }
    for (size_t i = 0; i < COUNT(children); i++)
        CHECK_INT(finish_child(children[i]), 0);
    CHECK_INT(counted(counter), 90);
}

static void check_recovered_and_released(void)
{
    gjc_lock *lock = held_lock();
    CHECK(gjc_lock_recovered(lock));
    OK(gjc_lock_release(lock, &err));
    gjc_lock_free(lock);
    CHECK_FILES("");
}

TEST(a_recovery_on_a_share_may_be_killed_at_any_call)
{
    for (kill_sweep sweep = {0}; kill_sweep_next(&sweep);) {
        fault_clear();
        leave_stale_lock_on_share();
        IN_KILLED_CHILD (&sweep) {
            gjc_lock *lock = new_lock();
            kill_sweep_arm(&sweep);
            OK(gjc_lock_acquire(lock, 0, &err));
        }
        check_recovered_and_released();
    }
}

TEST(a_recovery_on_a_share_may_fail_at_any_call)
{
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        leave_stale_lock_on_share();
        gjc_lock *lock = new_lock();
        const gjc_status status = FAULTED(&sweep, gjc_lock_acquire(lock, 0, &err));
        fault_clear();
        imitate_share();
        if (status == GJC_OK)
            OK(gjc_lock_abandon(lock, &err));
        gjc_lock_free(lock);
        check_recovered_and_released();
        fault_clear();
    }
}

TEST(a_release_that_fails_once_is_tried_again)
{
    imitate_share();
    gjc_lock *lock = held_lock();
    fault_fail_at("unlink", 1, EIO);
    OK(gjc_lock_release(lock, &err));
    gjc_lock_free(lock);
    CHECK_FILES("");
}

static void imitate_share_with_locks(bool has_locks)
{
    fault_clear();
    imitate_share();
    if (!has_locks) {
        fault_deny("lock_file", NULL, ENOLCK);
        fault_deny("file_is_locked", NULL, ENOLCK);
    }
}

/* In the second case the token cannot be rewritten either, and in the third there are no kernel locks. */
TEST_EACH(a_process_never_waits_for_the_lock_that_it_failed_to_release, 3)
{
    imitate_share_with_locks(each < 2);
    gjc_lock *lock = held_lock();
    fault_deny("unlink", NULL, EIO);
    if (each == 1)
        fault_deny("write", NULL, EIO);
    FAILS(GJC_ERR_IO, gjc_lock_release(lock, &err));
    gjc_lock_free(lock);
    imitate_share_with_locks(each < 2);
    CHECK_INT(strncmp(read_file(LOCK), "21", 2) == 0 && strcspn(read_file(LOCK), "-") == 10, each == 0);
    check_recovered_and_released();
}

static bool is_locked(int fd, off_t length)
{
    struct flock range = {.l_type = F_RDLCK, .l_len = length};
    CHECK(fcntl(fd, F_OFD_GETLK, &range) == 0);
    return range.l_type != F_UNLCK;
}

/* Version 1.0 locks and tests the whole file. On SMB a lock on the token would make it unreadable. */
TEST(the_kernel_lock_spares_the_token_and_meets_a_lock_on_the_whole_file)
{
    gjc_lock *lock = held_lock();
    const int fd = open(LOCK, O_RDWR | O_CLOEXEC);
    CHECK(is_locked(fd, 0) && !is_locked(fd, 1 << 20));
    OK(gjc_lock_abandon(lock, &err));
    gjc_lock_free(lock);
    CHECK(fcntl(fd, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0);
    check_kept("kernel_lock_held");
    close(fd);
}

TEST(a_kernel_lock_that_a_fresh_open_cannot_see_gets_no_mark)
{
    fault_deny("create_unnamed", NULL, EOPNOTSUPP);
    fault_deny("file_is_locked", NULL, ENOLCK);
    gjc_lock *lock = held_lock();
    struct stat status;
    CHECK(stat(LOCK, &status) == 0 && !(status.st_mode & S_ISVTX));
    gjc_lock_free(lock);
}

/* gVisor's overlay answers so for a name that was deleted. */
TEST(a_vacant_name_that_a_rename_calls_taken_is_still_acquired)
{
    fault_deny("create_unnamed", NULL, EOPNOTSUPP);
    fault_deny("rename_no_replace", "a.lock", EEXIST);
    gjc_lock *lock = new_lock();
    for (int round = 0; round < 4; round++) {
        OK(gjc_lock_acquire(lock, 0, &err));
        OK(gjc_lock_release(lock, &err));
    }
    gjc_lock_free(lock);
    CHECK_FILES("");
}
