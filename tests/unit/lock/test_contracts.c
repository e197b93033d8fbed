/* The watch that waiters are built on, and writing a file under a lock. */
#include "locks.h"

#include "lock/held.h"
#include "os/waiting.h"

TEST(a_watch_on_a_directory_reports_a_new_name_once)
{
    need_local_file_system();
    make_directories(DIRECTORY "/watched");
    gjc_os_watch watch = {0};
    gjc_os_watch_set(&watch, DIRECTORY "/watched", 0);
    gjc_os_handle handles[GJC_OS_WATCH_HANDLES];
    gjc_os_watch_handles(&watch, handles);
    if (handles[0] < 0)
        SKIP("this user has no watch to spare");
    CHECK(!is_readable(handles[0], 0));
    make_directories(DIRECTORY "/watched/new");
    CHECK(is_readable(handles[0], 0));
    CHECK_INT(gjc_os_watch_take_changes(&watch), GJC_OS_FILE_CHANGED);
    CHECK_INT(gjc_os_watch_take_changes(&watch), 0);
    gjc_os_watch_close(&watch);
}

static void remove_lock(void *unused)
{
    (void)unused;
    CHECK(unlink(LOCK) == 0);
}

TEST(a_file_is_not_committed_if_the_lock_is_lost_while_it_is_staged)
{
    gjc_lock *lock = held_lock();
    OK(gjc_lock_write_file(lock, "data", "old", 3, 0600, 0, &err));
    fault_run_at("sync", 1, remove_lock, NULL);
    FAILS(GJC_ERR_LOCK_LOST, gjc_lock_write_file(lock, "data", "new", 3, 0600, 0, &err));
    CHECK(strcmp(read_file("data"), "old") == 0);
    gjc_lock_free(lock);
}

TEST(the_next_holders_staged_file_is_left_alone_once_the_lock_is_lost)
{
    gjc_lock *lock = held_lock();
    remove_lock(NULL);
    GJC_AUTO_STAGE next = {0};
    OK(gjc_file_stage_write(&next, GJC_OS_CWD, "data", "data", "next", 4, 0600, GJC_FILE_LOCKED, &err));
    FAILS(GJC_ERR_LOCK_LOST, gjc_lock_write_file(lock, "data", "late", 4, 0600, 0, &err));
    OK(gjc_file_stage_commit(&next, &err));
    CHECK(strcmp(read_file("data"), "next") == 0);
    gjc_lock_free(lock);
}
