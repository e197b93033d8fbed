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
    need_local_file_system();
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

static pid_t hand_over(gjc_lock *lock, gate *release, gjc_status released)
{
    gate *accepted = gate_new();
    OK(gjc_lock_offer(lock, &err));
    pid_t child;
    IN_CHILD (child) {
        OK(gjc_lock_accept(lock, &err));
        OK(gjc_lock_verify(lock, &err));
        gate_open(accepted);
        gate_wait(release);
        FAILS(released, gjc_lock_release(lock, &err));
    }
    gate_wait(accepted);
    return child;
}

TEST(a_handed_lock_names_the_child_and_outlasts_the_parents_handle)
{
    gjc_lock *lock = held_lock();
    gate *release = gate_new();
    const pid_t child = hand_over(lock, release, GJC_OK);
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
    kill_child(hand_over(lock, gate_new(), GJC_OK));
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
    rivals.child = hand_over(lock, rivals.release, GJC_ERR_TIMEOUT);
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

static void stop_at_next_close(void *unused)
{
    (void)unused;
    fault_signal_at("close", 1, SIGSTOP);
}

static void resume_and_finish(void *child)
{
    kill(*(pid_t *)child, SIGCONT);
    CHECK_INT(finish_child(*(pid_t *)child), 0);
}

/* The child is stopped between finding the parent alive and dropping its guard. */
TEST_EACH(a_handed_lock_goes_although_the_other_is_just_freeing_its_share, 2)
{
    need_local_file_system();
    gjc_lock *lock = held_lock();
    OK(gjc_lock_offer(lock, &err));
    pid_t child;
    IN_CHILD (child) {
        OK(gjc_lock_accept(lock, &err));
        fault_run_at("file_is_locked", 1, stop_at_next_close, NULL);
        gjc_lock_free(lock);
    }
    CHECK(wait_for_stop(child));
    fault_run_at("poll", 1, resume_and_finish, &child);
    if (each)
        OK(gjc_lock_release(lock, &err));
    gjc_lock_free(lock);
    CHECK_STR(list_directory(DIRECTORY), "");
}

static void let_child_accept(void *gates)
{
    gate_open(((gate **)gates)[0]);
    gate_wait(((gate **)gates)[1]);
}

TEST(a_release_is_not_lost_to_the_childs_accepting)
{
    gjc_lock *lock = held_lock();
    gate *gates[] = {gate_new(), gate_new()};
    OK(gjc_lock_offer(lock, &err));
    pid_t child;
    IN_CHILD (child) {
        gate_wait(gates[0]);
        OK(gjc_lock_accept(lock, &err));
        gate_open(gates[1]);
        sleep_for_ever();
    }
    fault_run_at("guard_file", 1, let_child_accept, gates);
    OK(gjc_lock_release(lock, &err));
    CHECK(fault_fired() && !exists(LOCK));
    gjc_lock_free(lock);
    kill_child(child);
}

/* Each stays in the gate until the other has come in again, or is kept out, so by itself it is never empty.
 */
static atomic_long entries;

static int overlap(const char *call, const char *path)
{
    (void)path;
    if (strcmp(call, "open") == 0) {
        const long mine = ++entries;
        for (const int64_t end = now_ms() + 200; entries == mine && now_ms() < end;)
            sleep_ms(1);
    }
    return 0;
}

static void *inspect_again_and_again(void *unused)
{
    while (!stop_locking) {
        gjc_lock_info *info = NULL;
        CHECK(gjc_lock_inspect(LOCK, &info, NULL) == GJC_OK);
        gjc_lock_info_free(info);
    }
    return unused;
}

TEST(busy_threads_do_not_starve_a_fork)
{
    gjc_lock *lock = held_lock();
    fault_watch(overlap);
    pthread_t threads[2];
    for (size_t i = 0; i < COUNT(threads); i++)
        CHECK(pthread_create(&threads[i], NULL, inspect_again_and_again, NULL) == 0);
    EVENTUALLY(entries > 4);
    pid_t child;
    IN_CHILD (child) {
        _exit(0);
    }
    CHECK_INT(finish_child(child), 0);
    stop_locking = true;
    for (size_t i = 0; i < COUNT(threads); i++)
        pthread_join(threads[i], NULL);
    fault_clear();
    gjc_lock_free(lock);
}
