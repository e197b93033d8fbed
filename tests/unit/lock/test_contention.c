/* Many real processes on one lock. */
#include "locks.h"

static pid_t start_counting(struct counter *counter, bool reuses_handle)
{
    pid_t pid;
    IN_CHILD (pid) {
        for (gjc_lock *lock = new_lock();;) {
            OK(gjc_lock_acquire(lock, PATIENT, &err));
            count_once(counter, gjc_lock_recovered(lock) != NULL);
            OK(gjc_lock_release(lock, &err));
            if (!reuses_handle) {
                gjc_lock_free(lock);
                lock = new_lock();
            }
        }
    }
    return pid;
}

TEST(no_update_is_lost_among_eight_contenders_killed_at_random)
{
    need_local_file_system();
    struct counter *counter = new_counter();
    pid_t contenders[8];
    for (size_t i = 0; i < COUNT(contenders); i++)
        contenders[i] = start_counting(counter, i % 2);
    uint64_t seed = 8;
    for (int kills = 0; kills < 300; kills++) {
        const long before = counted(counter);
        EVENTUALLY(counted(counter) > before);
        /* Every other victim is the one that the lock names, since most contenders are asleep. */
        const char *token = kills % 2 ? read_file(LOCK) : NULL;
        size_t victim = random_below(&seed, COUNT(contenders));
        for (size_t i = 0; token && i < COUNT(contenders); i++)
            if (contenders[i] == strtol(token, NULL, 10))
                victim = i;
        kill_child(contenders[victim]);
        contenders[victim] = start_counting(counter, victim % 2);
    }
    for (size_t i = 0; i < COUNT(contenders); i++)
        kill_child(contenders[i]);
    gjc_lock_free(held_lock());
    CHECK_FILES("");
}

TEST(sixteen_evictors_yield_one_recovery_and_one_holder_at_a_time)
{
    need_local_file_system();
    struct counter *counter = new_counter();
    for (int round = 0; round < 25; round++) {
        const pid_t holder = start_holder();
        gate *go = gate_new();
        pid_t evictors[16];
        for (size_t i = 0; i < COUNT(evictors); i++) {
            IN_CHILD (evictors[i]) {
                gjc_lock *lock = new_lock();
                gate_wait(go);
                /* Trying once, again and again, ignores the queue that would otherwise keep them apart. */
                while (gjc_lock_acquire(lock, 0, NULL) != GJC_OK)
                    sched_yield();
                count_once(counter, false);
                OK(gjc_lock_release(lock, &err));
                _exit(gjc_lock_recovered(lock) != NULL);
            }
        }
        kill_child(holder);
        for (size_t i = 0; i < COUNT(evictors); i++)
            gate_open(go);
        int recoveries = 0;
        for (size_t i = 0; i < COUNT(evictors); i++)
            recoveries += finish_child(evictors[i]);
        CHECK_INT(recoveries, 1);
    }
}

TEST(gjc_and_libgjc_lose_no_update_together)
{
    make_directories(DIRECTORY);
    struct counter *counter = new_counter();
    pid_t children[6];
    for (size_t i = 0; i < COUNT(children); i++) {
        IN_CHILD (children[i]) {
            gjc_lock *lock = new_lock();
            for (int round = 0; round < 200; round++) {
                const char *token = i % 2 ? peer_acquire_patiently(LOCK, PATIENT) : NULL;
                CHECK(token || gjc_lock_acquire(lock, PATIENT, NULL) == GJC_OK);
                count_once(counter, false);
                CHECK(token ? peer_release(LOCK, token) : gjc_lock_release(lock, NULL) == GJC_OK);
            }
            gjc_lock_free(lock);
        }
    }
    for (size_t i = 0; i < COUNT(children); i++)
        CHECK_INT(finish_child(children[i]), 0);
    CHECK_INT(counted(counter), 1200);
    CHECK_FILES("");
}

TEST(two_hundred_waiters_are_all_served)
{
    gjc_lock *lock = held_lock();
    struct counter *counter = new_counter();
    pid_t waiters[200];
    for (size_t i = 0; i < COUNT(waiters); i++) {
        START_WAITER (waiters[i]) {
            OK(gjc_lock_acquire(lock, -1, &err));
            count_once(counter, false);
            gjc_lock_free(lock);
        }
    }
    gjc_lock_free(lock);
    for (size_t i = 0; i < COUNT(waiters); i++)
        CHECK_INT(finish_child(waiters[i]), 0);
    CHECK_INT(counted(counter), 200);
}
