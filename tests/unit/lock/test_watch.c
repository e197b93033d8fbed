/* A lock in a gjc_watch. */
#include "locks.h"

static const uint32_t kinds[] = {GJC_LOCK_MODE_FILE, WRITER, READER, SLOTS(1)};

static gjc_watch *watch_for(const gjc_lock *lock)
{
    gjc_watch *watch = NULL;
    OK(gjc_watch_new(&watch, &err));
    OK(gjc_lock_watch(lock, watch, 7, &err));
    return watch;
}

/* Refused tries must not cause reports for ever. */
static void try_until_quiet(gjc_lock *lock, gjc_watch *watch)
{
    int64_t tag;
    int reports = 0;
    do {
        CHECK_INT(gjc_lock_acquire(lock, 0, NULL), GJC_ERR_TIMEOUT);
        CHECK(reports++ < 10);
    } while (gjc_watch_next(watch, 120, &tag, NULL) == GJC_OK);
}

static void take_when_told(gjc_lock *lock, gjc_watch *watch)
{
    int64_t tag = 0;
    do {
        OK(gjc_watch_next(watch, PATIENT, &tag, &err));
        CHECK_INT(tag, 7);
    } while (gjc_lock_acquire(lock, 0, NULL) != GJC_OK);
    gjc_lock_free(lock);
    gjc_watch_free(watch);
}

TEST_EACH(a_death_is_reported, COUNT(kinds))
{
    need_local_file_system();
    gjc_lock *lock = new_lock_of(kinds[each] == READER ? WRITER : kinds[each]);
    gjc_watch *watch = watch_for(lock);
    const pid_t holder = start_holder_of(kinds[each]);
    try_until_quiet(lock, watch);
    kill_child(holder);
    take_when_told(lock, watch);
}

TEST(the_death_of_gjc_is_reported)
{
    need_gjc_recovery();
    const pid_t holder = start_gjc_holder();
    gjc_lock *lock = new_lock();
    gjc_watch *watch = watch_for(lock);
    try_until_quiet(lock, watch);
    kill_child(holder);
    take_when_told(lock, watch);
}

TEST_EACH(a_hold_that_the_watch_never_saw_is_reported_to_one_who_was_refused, COUNT(kinds))
{
    need_local_file_system();
    if (kinds[each] != GJC_LOCK_MODE_FILE)
        write_file(LOCK, "data");
    gjc_lock *lock = new_lock_of(kinds[each] == READER ? WRITER : kinds[each]);
    gjc_watch *watch = watch_for(lock);
    gjc_lock *holder = held_lock_of(kinds[each]);
    CHECK_INT(gjc_lock_acquire(lock, 0, NULL), GJC_ERR_TIMEOUT);
    gjc_lock_free(holder);
    take_when_told(lock, watch);
}
