/* One process at a time: states, paths, the file, and losing the lock. */
#include "locks.h"

#include <pthread.h>
#include <sys/mount.h>

TEST(the_file_is_gjcs_token_with_one_link_and_the_mark)
{
    umask(077);
    gjc_lock *lock = held_lock();
    const char *token = read_file(LOCK);
    CHECK_INT(strtol(token, NULL, 10), getpid());
    CHECK_INT(strspn(strrchr(token, '-') + 1, "0123456789abcdef"), 16);
    CHECK_INT(strlen(strrchr(token, '-')), 17);
    CHECK_FILES("a.lock");
    struct stat status;
    EVENTUALLY(stat(LOCK, &status) == 0 && status.st_nlink == 1);
    CHECK_INT(status.st_mode & 07777, on_local_file_system() ? 01644 : 0644);
    CHECK(!gjc_lock_recovered(lock));
    gjc_lock_free(lock);
    CHECK_FILES("");
}

TEST(calls_in_the_wrong_state_are_refused)
{
    gjc_lock *lock = new_lock();
    CHECK(!exists(DIRECTORY));
    FAILS(GJC_ERR_STATE, gjc_lock_release(lock, &err));
    FAILS(GJC_ERR_STATE, gjc_lock_verify(lock, &err));
    FAILS(GJC_ERR_STATE, gjc_lock_step(lock, &err));
    FAILS(GJC_ERR_STATE, gjc_lock_offer(lock, &err));
    FAILS(GJC_ERR_INVALID, gjc_lock_acquire(lock, -2, &err));
    OK(gjc_lock_acquire(lock, 0, &err));
    FAILS(GJC_ERR_STATE, gjc_lock_acquire(lock, -1, &err));
    FAILS(GJC_ERR_STATE, gjc_lock_accept(lock, &err));
    OK(gjc_lock_verify(lock, &err));
    gjc_lock_free(lock);
    gjc_lock_free(NULL);
    FAILS(GJC_ERR_INVALID, gjc_lock_acquire(NULL, 0, &err));
    FAILS(GJC_ERR_INVALID, gjc_lock_open("", &lock, &err));
    FAILS(GJC_ERR_INVALID, gjc_lock_open("d/", &lock, &err));
    FAILS(GJC_ERR_INVALID, gjc_lock_open("d/..", &lock, &err));
}

TEST(a_timeout_names_the_holder_even_in_the_same_process)
{
    gjc_lock *first = held_lock();
    gjc_lock *second = new_lock();
    FAILS(GJC_ERR_TIMEOUT, gjc_lock_acquire(second, 20, &err));
    CHECK_STR(gjc_error_code(err), "install_conflict");
    CHECK_STR(gjc_error_path(err), absolute(LOCK));
    CHECK_HAS(gjc_error_message(err), text("is held (pid %d on ", getpid()));
    CHECK_STR(json_at(gjc_error_details(err), "pid"), text("%d", getpid()));
    OK(gjc_lock_release(first, &err));
    OK(gjc_lock_acquire(second, 0, &err));
    gjc_lock_free(first);
    OK(gjc_lock_verify(second, &err));
    gjc_lock_free(second);
}

static void *count_in_thread(void *counter)
{
    gjc_lock *lock = NULL;
    CHECK_INT(gjc_lock_open(LOCK, &lock, NULL), GJC_OK);
    for (int i = 0; i < 200; i++) {
        CHECK_INT(gjc_lock_acquire(lock, -1, NULL), GJC_OK);
        count_once(counter, false);
        CHECK_INT(gjc_lock_release(lock, NULL), GJC_OK);
    }
    gjc_lock_free(lock);
    return NULL;
}

TEST(threads_with_their_own_handles_exclude_each_other)
{
    struct counter *counter = new_counter();
    pthread_t threads[4];
    for (size_t i = 0; i < COUNT(threads); i++)
        CHECK(pthread_create(&threads[i], NULL, count_in_thread, counter) == 0);
    for (size_t i = 0; i < COUNT(threads); i++)
        pthread_join(threads[i], NULL);
    CHECK_INT(counted(counter), 800);
    CHECK_FILES("");
}

TEST_EACH(a_holder_that_lost_its_lock_is_told_and_leaves_the_next_holders_file, 3)
{
    gjc_lock *lock = held_lock();
    for (int use = 0; use < each; use++) {
        OK(gjc_lock_release(lock, &err));
        OK(gjc_lock_acquire(lock, 0, &err));
    }
    CHECK(unlink(LOCK) == 0);
    FAILS(GJC_ERR_LOCK_LOST, gjc_lock_verify(lock, &err));
    gjc_lock *successor = held_lock();
    FAILS(GJC_ERR_LOCK_LOST, gjc_lock_release(lock, &err));
    OK(gjc_lock_release(successor, &err));
    OK(gjc_lock_acquire(lock, 0, &err));
    gjc_lock_free(lock);
    gjc_lock_free(successor);
}

static gjc_lock *parked_lock(void)
{
    gjc_lock *lock = held_lock();
    OK(gjc_lock_release(lock, &err));
    OK(gjc_lock_acquire(lock, 0, &err));
    OK(gjc_lock_release(lock, &err));
    return lock;
}

TEST(a_reused_handle_keeps_its_file_and_holds_nobody_up)
{
    need_local_file_system();
    gjc_lock *lock = parked_lock();
    CHECK_HAS(list_directory(DIRECTORY), ".spare");
    CHECK_STR(verdict(), "free no_file");
    gjc_lock_free(parked_lock());

    fault_deny("create_unnamed", NULL, ENOSPC);
    fault_deny("create", NULL, ENOSPC);
    OK(gjc_lock_acquire(lock, 0, &err));
    CHECK_STR(verdict(), "held kernel_lock_held");
    OK(gjc_lock_release(lock, &err));
    gjc_lock_free(lock);
    CHECK_FILES("");
}

TEST(a_handle_never_publishes_another_handles_spare)
{
    need_local_file_system();
    gjc_lock *lock = parked_lock();
    CHECK(unlink(text(DIRECTORY "/%s", list_directory(DIRECTORY))) == 0);
    gjc_lock *other = parked_lock();
    OK(gjc_lock_acquire(lock, 0, &err));
    OK(gjc_lock_verify(lock, &err));
    gjc_lock_free(lock);
    gjc_lock_free(other);
    CHECK_FILES("");
}

TEST(each_acquire_follows_a_replaced_directory)
{
    gjc_lock *lock = parked_lock();
    CHECK(rename(DIRECTORY, "old") == 0);
    const pid_t holder = start_holder();
    FAILS(GJC_ERR_TIMEOUT, gjc_lock_acquire(lock, 0, &err));
    EVENTUALLY(strcmp(list_directory("old"), "") == 0);

    CHECK_INT(gjc_lock_start(lock, PATIENT, &err), GJC_ERR_PENDING);
    CHECK(rename(DIRECTORY, "older") == 0);
    OK(gjc_lock_step(lock, &err));
    CHECK_FILES("a.lock");

    CHECK(rename(DIRECTORY, "oldest") == 0);
    FAILS(GJC_ERR_LOCK_LOST, gjc_lock_release(lock, &err));
    EVENTUALLY(strcmp(list_directory("oldest"), "") == 0);
    gjc_lock_free(lock);
    kill_child(holder);
}

TEST(a_relative_path_is_fixed_when_the_handle_is_made)
{
    gjc_lock *lock = NULL;
    OK(gjc_lock_open(text("x/y/%0255d", 0), &lock, &err));
    make_directories("elsewhere");
    CHECK(chdir("elsewhere") == 0);
    OK(gjc_lock_acquire(lock, 0, &err));
    CHECK(exists(text("../x/y/%0255d", 0)));
    gjc_lock_free(lock);
}

TEST(a_file_in_the_directorys_place_fails_at_once)
{
    write_file(DIRECTORY, "");
    gjc_lock *lock = new_lock();
    FAILS(GJC_ERR_IO, gjc_lock_acquire(lock, -1, &err));
    CHECK_INT(gjc_error_errno(err), ENOTDIR);
    gjc_lock_free(lock);
}

TEST(an_unwritable_directory_fails_at_once_unless_a_live_holder_is_there)
{
    const pid_t holder = start_holder();
    CHECK(chmod(DIRECTORY, 0555) == 0);
    gate *checked = gate_new();
    gate *dead = gate_new();
    pid_t user;
    IN_CHILD (user) {
        CHECK(drop_root());
        check_kept("kernel_lock_held");
        gate_open(checked);
        gate_wait(dead);
        FAILS(GJC_ERR_PERMISSION, gjc_lock_acquire(new_lock(), -1, &err));
        gjc_lock *other = NULL;
        OK(gjc_lock_open(DIRECTORY "/other.lock", &other, &err));
        FAILS(GJC_ERR_PERMISSION, gjc_lock_acquire(other, -1, &err));
        CHECK_INT(gjc_error_errno(err), EACCES);
        CHECK_STR(gjc_error_path(err), absolute(DIRECTORY "/other.lock"));
    }
    gate_wait(checked);
    kill_child(holder);
    gate_open(dead);
    CHECK_INT(finish_child(user), 0);
}

TEST(a_full_or_read_only_disk_fails_at_once_and_can_still_be_broken)
{
    need_namespaces(0);
    make_directories(DIRECTORY);
    pid_t child;
    IN_CHILD (child) {
        enter_namespaces(0);
        CHECK(mount("none", DIRECTORY, "tmpfs", 0, "size=128k") == 0);
        const pid_t holder = start_holder();
        CHECK(run("cat /dev/zero > d/filler").status != 0);
        check_kept("kernel_lock_held");
        kill_child(holder);
        FAILS(GJC_ERR_IO, gjc_lock_acquire(new_lock(), -1, &err));
        CHECK_INT(gjc_error_errno(err), ENOSPC);
        OK(break_lock(0));
        CHECK_FILES("filler");
        CHECK(mount("none", DIRECTORY, NULL, MS_REMOUNT | MS_RDONLY, NULL) == 0);
        FAILS(GJC_ERR_PERMISSION, gjc_lock_acquire(new_lock(), -1, &err));
        CHECK_INT(gjc_error_errno(err), EROFS);
    }
    CHECK_INT(finish_child(child), 0);
}

TEST(a_directory_that_cannot_be_listed_still_serves)
{
    make_directories(DIRECTORY);
    CHECK(chmod(DIRECTORY, 0333) == 0);
    pid_t user;
    IN_CHILD (user) {
        CHECK(drop_root());
        gjc_lock *lock = held_lock();
        check_kept("kernel_lock_held");
        OK(gjc_lock_release(lock, &err));
    }
    CHECK_INT(finish_child(user), 0);
}

TEST(two_users_exclude_and_recover_each_other_where_they_may)
{
    need_local_file_system();
    if (geteuid() != 0)
        SKIP("it needs root, to be two users");
    umask(077);
    const pid_t holder = start_holder();
    for (int stage = 0; stage < 3; stage++) {
        CHECK(chmod(DIRECTORY, stage == 1 ? 01777 : 0777) == 0);
        if (stage == 1)
            kill_child(holder);
        pid_t user;
        IN_CHILD (user) {
            CHECK(drop_root());
            if (stage == 0)
                check_kept("kernel_lock_held");
            else if (stage == 1)
                FAILS(GJC_ERR_PERMISSION, gjc_lock_acquire(new_lock(), -1, &err));
            else
                check_recovers(holder);
        }
        CHECK_INT(finish_child(user), 0);
        CHECK_FILES(stage < 2 ? "a.lock" : "");
    }
}

TEST_EACH(a_spare_that_went_to_a_new_directory_is_not_published_in_the_old, 2)
{
    need_local_file_system();
    gjc_lock *lock = parked_lock();
    CHECK_INT(run("mv d old && mkdir d && %s old/.gjc-* d", each ? "mv" : "ln").status, 0);
    OK(gjc_lock_acquire(lock, 0, &err));
    check_kept("kernel_lock_held");
    OK(gjc_lock_release(lock, &err));
    gjc_lock_free(lock);
}

TEST_EACH(a_spare_that_was_changed_is_not_published, 3)
{
    need_local_file_system();
    static const char *const changes[] = {"chmod g+w d/.gjc-*", "ln d/.gjc-* backup",
                                          "truncate -s 0 d/.gjc-*"};
    gjc_lock *lock = parked_lock();
    CHECK_INT(run("%s", changes[each]).status, 0);
    OK(gjc_lock_acquire(lock, 0, &err));
    struct stat status;
    CHECK(stat(LOCK, &status) == 0);
    CHECK((status.st_mode & 07777) == 01644 && status.st_nlink == 1 && status.st_size > 0);
    gjc_lock_free(lock);
    CHECK_FILES("");
}

TEST(a_path_too_long_to_release_is_refused)
{
    char *directory = absolute(DIRECTORY);
    while (strlen(directory) < 3900)
        directory = text("%s/%0100d", directory, 0);
    const int longest = 4095 - (int)strlen(directory) - 1;
    gjc_lock *lock = NULL;
    FAILS(GJC_ERR_INVALID, gjc_lock_open(text("%s/%0*d", directory, longest + 1, 0), &lock, &err));
    OK(gjc_lock_open(text("%s/%0*d", directory, longest, 0), &lock, &err));
    for (int use = 0; use < 3; use++) {
        OK(gjc_lock_acquire(lock, 0, &err));
        OK(gjc_lock_release(lock, &err));
    }
    gjc_lock_free(lock);
    EVENTUALLY(!*list_directory(directory));
}

TEST(a_spare_that_was_overwritten_by_a_copy_is_not_published)
{
    need_local_file_system();
    gjc_lock *lock = parked_lock();
    const char *spare = leftovers();
    char *token = read_file(spare);
    token[0] = token[0] == '1' ? '2' : '1';
    write_file("backup", token);
    CHECK_INT(run("chmod 1644 backup && touch -r %s backup && cp -a backup %s", spare, spare).status, 0);
    OK(gjc_lock_acquire(lock, 0, &err));
    CHECK_INT(strtol(read_file(LOCK), NULL, 10), getpid());
    gjc_lock_free(lock);
    CHECK_FILES("");
}
