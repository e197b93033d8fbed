/* Locks by key, and several at once. */
#include "locks.h"

static gjc_lock *key_lock(const char *directory, const char *key)
{
    gjc_lock *lock = NULL;
    OK(gjc_lock_open_key(directory, key, &lock, &err));
    return lock;
}

TEST(any_text_names_its_own_lock_inside_the_directory)
{
    const char *keys[] = {"a",
                          "A",
                          "%41",
                          "",
                          ".",
                          "../a",
                          "a/b",
                          "a.lock",
                          "-rf",
                          "잠금\n",
                          text("%0300d", 0),
                          text("%0300d", 1)};
    gjc_lock *locks[COUNT(keys)];
    for (size_t i = 0; i < COUNT(keys); i++) {
        locks[i] = key_lock(DIRECTORY, keys[i]);
        OK(gjc_lock_acquire(locks[i], 0, &err));
    }
    CHECK_STR(list_directory("."), DIRECTORY);
    CHECK_STR(gjc_lock_path(locks[0]), absolute(LOCK));
    CHECK_STR(gjc_lock_path(locks[5]), absolute(DIRECTORY "/%2e%2e%2fa.lock"));
    for (size_t i = 0; i < COUNT(keys); i++) {
        gjc_lock *again = key_lock(DIRECTORY "/", keys[i]);
        FAILS(GJC_ERR_TIMEOUT, gjc_lock_acquire(again, 0, &err));
        gjc_lock_free(again);
        gjc_lock_free(locks[i]);
    }
    CHECK_FILES("");
}

TEST(used_keys_leave_nothing_behind)
{
    const long descriptors = open_descriptors();
    for (int i = 0; i < (on_local_file_system() ? 100000 : 1000); i++) {
        char key[16];
        snprintf(key, sizeof key, "key %d", i);
        gjc_lock *lock = key_lock(DIRECTORY, key);
        for (int use = 0; use < (i % 100 ? 1 : 3); use++) {
            OK(gjc_lock_acquire(lock, 0, &err));
            OK(gjc_lock_release(lock, &err));
        }
        gjc_lock_free(lock);
    }
    CHECK_FILES("");
    CHECK_INT(open_descriptors(), descriptors);
    CHECK_INT(live_blocks(), 0);
}

TEST(groups_in_any_order_and_by_any_path_do_not_deadlock)
{
    make_directories("b");
    make_directories("c");
    CHECK(symlink("c", "a") == 0 && symlink("b", "z") == 0);
    struct counter *counter = new_counter();
    pid_t children[4];
    for (size_t i = 0; i < COUNT(children); i++) {
        IN_CHILD (children[i]) {
            gjc_lock *locks[] = {key_lock(i % 2 ? "a" : "b", "k"), key_lock(i % 2 ? "z" : "c", "k"),
                                 key_lock("b", "other")};
            for (int round = 0; round < 100; round++) {
                OK(gjc_lock_acquire_all(locks, i < 2 ? 2 : 3, PATIENT, &err));
                count_once(counter, false);
                for (size_t held = 0; held < (i < 2 ? 2 : 3); held++)
                    OK(gjc_lock_release(locks[held], &err));
            }
        }
    }
    for (size_t i = 0; i < COUNT(children); i++)
        CHECK_INT(finish_child(children[i]), 0);
    CHECK_INT(counted(counter), 400);
}

TEST(one_lock_given_twice_is_refused)
{
    make_directories(DIRECTORY);
    CHECK(symlink(DIRECTORY, "alias") == 0);
    gjc_lock *locks[] = {key_lock(DIRECTORY, "a"), key_lock("alias", "a")};
    FAILS(GJC_ERR_INVALID, gjc_lock_acquire_all(locks, 2, -1, &err));
    OK(gjc_lock_acquire_all(locks, 0, -1, &err));
    CHECK_FILES("");
    gjc_lock_free(locks[0]);
    gjc_lock_free(locks[1]);
}

TEST(a_group_that_times_out_holds_none_and_hides_no_crash)
{
    need_local_file_system();
    const pid_t dead = leave_stale_lock();
    gjc_lock *blocker = key_lock(DIRECTORY, "c");
    OK(gjc_lock_acquire(blocker, 0, &err));
    gjc_lock *locks[] = {key_lock(DIRECTORY, "c"), key_lock(DIRECTORY, "b"), key_lock(DIRECTORY, "a")};
    FAILS(GJC_ERR_TIMEOUT, gjc_lock_acquire_all(locks, COUNT(locks), 10, &err));
    CHECK_STR(gjc_error_path(err), gjc_lock_path(blocker));
    gjc_lock_free(blocker);
    for (size_t i = 0; i < COUNT(locks); i++) {
        FAILS(GJC_ERR_STATE, gjc_lock_verify(locks[i], &err));
        gjc_lock_free(locks[i]);
    }
    check_recovers(dead);
}
