/* File systems and kernels that lack something: every combination. */
#include "locks.h"

#include <sys/resource.h>

enum lack {
    NO_REPLACE = 1,
    EXCHANGE = 2,
    LINKS = 4,
    UNNAMED = 8,
    KERNEL_LOCKS = 16,
    MODES = 32,
    NOTICES = 64,
    COMBINATIONS = 128,
};

static void lack(int features)
{
    static const struct {
        const char *call;
        enum lack feature;
        int number;
    } denials[] = {
        {"rename_no_replace", NO_REPLACE, EINVAL},
        {"rename_exchange", EXCHANGE, EINVAL},
        {"link", LINKS, EPERM},
        {"link_unnamed", LINKS, EACCES},
        {"create_unnamed", UNNAMED, EOPNOTSUPP},
        {"lock_file", KERNEL_LOCKS, ENOLCK},
        {"file_is_locked", KERNEL_LOCKS, ENOLCK},
        {"guard_file", KERNEL_LOCKS, ENOSYS},
        {"hold_offset", KERNEL_LOCKS, ENOLCK},
        {"find_offset", KERNEL_LOCKS, ENOLCK},
        {"set_mode", MODES, EPERM},
        {"watcher_new", NOTICES, ENOSYS},
        {"socket_new", NOTICES, EAFNOSUPPORT},
    };
    for (size_t i = 0; i < COUNT(denials); i++)
        if (features & (int)denials[i].feature)
            fault_deny(denials[i].call, NULL, denials[i].number);
}

static void check_exclusion(void)
{
    struct counter *counter = new_counter();
    pid_t children[3];
    for (size_t i = 0; i < COUNT(children); i++) {
        IN_CHILD (children[i]) {
            gjc_lock *lock = new_lock();
            for (int round = 0; round < 24; round++) {
                OK(gjc_lock_acquire(lock, PATIENT, &err));
                CHECK(!gjc_lock_recovered(lock));
                count_once(counter, false);
                OK(gjc_lock_release(lock, &err));
            }
            gjc_lock_free(lock);
        }
    }
    for (size_t i = 0; i < COUNT(children); i++)
        CHECK_INT(finish_child(children[i]), 0);
    CHECK_FILES("");
}

TEST_EACH(exclusion_holds_and_only_proof_recovers, COMBINATIONS)
{
    lack(each);
    check_exclusion();

    const pid_t holder = start_holder();
    check_kept(each & KERNEL_LOCKS ? "pid_alive" : "kernel_lock_held");
    kill_child(holder);
    if (each & KERNEL_LOCKS) {
        CHECK_STR(verdict(), "unknown no_kernel_locks");
        check_kept("no_kernel_locks");
        OK(break_lock(0));
        CHECK_FILES("");
    } else {
        check_recovers(holder);
    }
}

TEST(a_mark_proves_nothing_to_a_waiter_that_cannot_test_the_kernel_lock)
{
    const pid_t holder = start_holder();
    lack(KERNEL_LOCKS);
    check_kept("pid_alive");
    kill_child(holder);
}

TEST(a_holder_without_a_kernel_lock_sets_no_mark)
{
    lack(KERNEL_LOCKS);
    const pid_t holder = start_holder();
    fault_clear();
    check_kept("pid_alive");
    kill_child(holder);
}

TEST(a_file_made_in_place_is_never_stale_while_its_maker_lives)
{
    make_directories(DIRECTORY);
    for (long nth = 1;; nth++) {
        pid_t maker;
        IN_CHILD (maker) {
            lack(NO_REPLACE | LINKS);
            gjc_lock *lock = new_lock();
            fault_signal_at(NULL, nth, SIGSTOP);
            gjc_lock_free(gjc_lock_acquire(lock, 0, NULL) == GJC_OK ? lock : NULL);
        }
        const bool stopped = wait_for_stop(maker);
        CHECK_MSG(!strstr(verdict(), "stale"), "it is stale before call %ld", nth);
        kill(maker, SIGCONT);
        CHECK_INT(finish_child(maker), 0);
        if (!stopped)
            break;
    }
}

/* There the check of the name opens it, and a lock that stayed would name a live process. */
TEST(a_release_off_a_local_file_system_needs_no_spare_descriptor)
{
    fault_deny("is_local", NULL, ENOSYS);
    gjc_lock *lock = new_lock();
    OK(gjc_lock_acquire(lock, 0, &err));
    struct rlimit usual;
    CHECK(getrlimit(RLIMIT_NOFILE, &usual) == 0);
    CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){64, usual.rlim_max}) == 0);
    while (open("/", O_PATH | O_CLOEXEC) >= 0)
        continue;
    const gjc_status status = gjc_lock_release(lock, &err);
    CHECK(setrlimit(RLIMIT_NOFILE, &usual) == 0);
    CHECK_INT(status, GJC_OK);
    CHECK(!exists(LOCK));
    gjc_lock_free(lock);
}
