/* Leaving a lock stale on purpose. */
#include "locks.h"

TEST(an_abandoned_lock_tells_its_next_holder)
{
    need_local_file_system();
    gjc_lock *lock = new_lock();
    FAILS(GJC_ERR_STATE, gjc_lock_abandon(lock, &err));
    OK(gjc_lock_acquire(lock, 0, &err));
    OK(gjc_lock_abandon(lock, &err));
    FAILS(GJC_ERR_STATE, gjc_lock_release(lock, &err));
    gjc_lock_free(lock);
    check_recovers(getpid());
}
