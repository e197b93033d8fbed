/* Children: ordinary ones, and those that the lock is handed to. */
#include "locks.h"

#include <pthread.h>
#include <stdatomic.h>

TEST(a_child_cannot_release_its_parents_lock_and_can_wait_for_it)
{
    gjc_lock *lock = held_lock();
    gjc_lock *other = NULL;
    OK(gjc_lock_open(DIRECTORY "/b.lock", &other, &err));
    OK(gjc_lock_acquire(other, 0, &err));
    pid_t child;
    START_WAITER (child) {
        gjc_lock_free(other);
        FAILS(GJC_ERR_STATE, gjc_lock_verify(lock, &err));
        FAILS(GJC_ERR_STATE, gjc_lock_accept(lock, &err));
        FAILS(GJC_ERR_STATE, gjc_lock_release(lock, &err));
        OK(gjc_lock_acquire(lock, PATIENT, &err));
        CHECK_INT(strtol(read_file(LOCK), NULL, 10), getpid());
        gjc_lock_free(lock);
    }
    OK(gjc_lock_release(other, &err));
    OK(gjc_lock_release(lock, &err));
    CHECK_INT(finish_child(child), 0);
    gjc_lock_free(lock);
    gjc_lock_free(other);
}

TEST(a_child_does_not_keep_its_dead_parents_lock_alive)
{
    need_recovery();
    gate *forked = gate_new();
    pid_t holder;
    IN_CHILD (holder) {
        held_lock();
        pid_t child;
        IN_CHILD (child) {
            gate_open(forked);
            sleep_for_ever();
        }
        sleep_for_ever();
    }
    gate_wait(forked);
    kill_child(holder);
    check_recovers(holder);
}

static atomic_bool stop_locking;

static void *lock_again_and_again(void *unused)
{
    while (!stop_locking) {
        gjc_lock *lock = NULL;
        CHECK(gjc_lock_open(LOCK, &lock, NULL) == GJC_OK && gjc_lock_acquire(lock, -1, NULL) == GJC_OK);
        gjc_lock_free(lock);
    }
    return unused;
}

static bool has_a_file_of_the_directory(void)
{
    char link[32];
    char target[4096] = {0};
    for (int fd = 3; fd < 32; fd++) {
        snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
        const ssize_t length = readlink(link, target, sizeof target - 1);
        if (length > 0 && memmem(target, (size_t)length, "/" DIRECTORY "/", 3))
            return true;
    }
    return false;
}

TEST(no_moment_lets_another_threads_fork_inherit_a_lock_file)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, lock_again_and_again, NULL) == 0);
    for (int i = 0; i < 200; i++) {
        pid_t child;
        IN_CHILD (child) {
            _exit(has_a_file_of_the_directory());
        }
        CHECK_INT(finish_child(child), 0);
    }
    stop_locking = true;
    pthread_join(thread, NULL);
}

static pid_t hand_over(gjc_lock *lock, gate *release)
{
    gate *accepted = gate_new();
    OK(gjc_lock_offer(lock, &err));
    pid_t child;
    IN_CHILD (child) {
        OK(gjc_lock_accept(lock, &err));
        OK(gjc_lock_verify(lock, &err));
        gate_open(accepted);
        gate_wait(release);
        OK(gjc_lock_release(lock, &err));
    }
    gate_wait(accepted);
    return child;
}

TEST(a_handed_lock_names_the_child_and_outlasts_the_parents_handle)
{
    gjc_lock *lock = held_lock();
    gate *release = gate_new();
    const pid_t child = hand_over(lock, release);
    CHECK_INT(strtol(read_file(LOCK), NULL, 10), child);
    OK(gjc_lock_verify(lock, &err));
    gjc_lock_free(lock);
    check_kept("kernel_lock_held");
    gate_open(release);
    CHECK_INT(finish_child(child), 0);
    CHECK_FILES("");
}

TEST_EACH(the_parent_keeps_a_handed_lock_when_the_child_dies, 2)
{
    gjc_lock *lock = held_lock();
    kill_child(hand_over(lock, gate_new()));
    check_kept("kernel_lock_held");
    if (each)
        OK(gjc_lock_release(lock, &err));
    gjc_lock_free(lock);
    CHECK_FILES("");
}

struct rivals {
    gate *release;
    pid_t child;
    gjc_lock *successor;
};

static void release_in_child_and_contend(void *argument)
{
    struct rivals *rivals = argument;
    gate_open(rivals->release);
    CHECK_INT(finish_child(rivals->child), 0);
    if (gjc_lock_acquire(rivals->successor, 0, NULL) != GJC_OK)
        rivals->child = 0;
}

TEST(parent_and_child_releasing_at_once_spare_a_successor)
{
    gjc_lock *lock = held_lock();
    struct rivals rivals = {.release = gate_new(), .successor = new_lock()};
    rivals.child = hand_over(lock, rivals.release);
    fault_run_at("unlink", 1, release_in_child_and_contend, &rivals);
    OK(gjc_lock_release(lock, &err));
    CHECK_INT(rivals.child, 0);
    OK(gjc_lock_acquire(rivals.successor, 0, &err));
    gjc_lock_free(rivals.successor);
    gjc_lock_free(lock);
}

TEST(a_child_learns_that_the_offered_lock_was_lost)
{
    gjc_lock *lock = held_lock();
    OK(gjc_lock_offer(lock, &err));
    CHECK(unlink(LOCK) == 0);
    pid_t child;
    IN_CHILD (child) {
        FAILS(GJC_ERR_LOCK_LOST, gjc_lock_accept(lock, &err));
    }
    CHECK_INT(finish_child(child), 0);
    FAILS(GJC_ERR_LOCK_LOST, gjc_lock_release(lock, &err));
    gjc_lock_free(lock);
}
