#include "lock/waking.h"

#include "base/cancel.h"

/* The timer covers what gives no notice: remote writers, and a system with no watch to spare. */
#define LONGEST_INTERVAL_NS (100 * GJC_MILLISECOND)

/* A dying holder's close is reported just before its kernel lock is dropped. */
#define SHORTEST_INTERVAL_NS (GJC_MILLISECOND / 40)

/* Watches are scarce and a busy holder would fire one constantly, so at first we rely on notices and the
 * timer. */
#define WATCH_AFTER_NS (2 * GJC_LOCK_SLICE_NS)

/* At the back of the queue, the timer only covers a front whose waiters have all died or stopped. */
#define FIRST_BACK_INTERVAL_NS (500 * GJC_MILLISECOND)
#define LONGEST_BACK_INTERVAL_NS (4000 * GJC_MILLISECOND)

bool gjc_lock_should_look(gjc_lock *lock, int64_t now_ns)
{
    gjc_lock_wait *wait = &lock->wait;
    const enum gjc_os_notice notice = gjc_os_ticket_take_notice(&lock->ticket);
    const unsigned changes = gjc_os_watch_take_changes(&lock->watch);
    /* The file may be gone, and the next one may have its inode number. */
    if (changes & GJC_OS_FILE_CHANGED)
        wait->is_watching = false;
    if (changes)
        wait->interval_ns = SHORTEST_INTERVAL_NS;
    else if (notice == GJC_OS_YOUR_TURN)
        wait->interval_ns = GJC_LOCK_SLICE_NS;
    if (changes || notice != GJC_OS_YOU_ARE_NEXT)
        return true;
    wait->interval_ns = GJC_LOCK_SLICE_NS;
    gjc_lock_look_by(wait, now_ns + GJC_LOCK_SLICE_NS);
    return now_ns >= wait->due_ns;
}

void gjc_lock_stop_watch(gjc_lock *lock)
{
    gjc_os_watch_stop(&lock->watch);
    lock->wait.is_watching = false;
}

bool gjc_lock_update_watch(gjc_lock *lock, const gjc_lock_snapshot *holder, bool is_first, int64_t now_ns)
{
    gjc_lock_wait *wait = &lock->wait;
    /* A watch on a directory would also report each close of a file in it. */
    const gjc_kernel_file *locked = &lock->kernel.main;
    if (!is_first || (locked->file.is_open && locked->identity.type == GJC_OS_TYPE_DIRECTORY)) {
        wait->first_since_ns = 0;
        gjc_lock_stop_watch(lock);
        return false;
    }
    if (wait->first_since_ns == 0) {
        wait->first_since_ns = now_ns;
        wait->interval_ns = GJC_LOCK_SLICE_NS;
    }
    const bool will_notify = (holder->reason == GJC_REASON_KERNEL_LOCK_HELD || holder->is_record) &&
                             gjc_os_ticket_handle(&lock->ticket) >= 0;
    if (will_notify && now_ns - wait->first_since_ns < WATCH_AFTER_NS) {
        gjc_lock_look_by(wait, wait->first_since_ns + WATCH_AFTER_NS);
        return false;
    }
    if (wait->is_watching && gjc_os_same_file(&wait->watched_file, &holder->status))
        return false;
    wait->is_watching = true;
    wait->watched_file = holder->status;
    if (locked->file.is_open)
        gjc_os_watch_set_locked_file(&lock->watch, lock->place.path);
    else
        gjc_os_watch_set(&lock->watch, lock->place.path, holder->live_pid);
    return true;
}

void gjc_lock_back_off(gjc_lock_wait *wait, bool is_at_back, int64_t now_ns)
{
    if (is_at_back) {
        if (wait->back_interval_ns < LONGEST_BACK_INTERVAL_NS)
            wait->back_interval_ns =
                wait->back_interval_ns ? wait->back_interval_ns * 2 : FIRST_BACK_INTERVAL_NS;
        gjc_lock_look_by(wait, now_ns + wait->back_interval_ns);
        return;
    }
    gjc_lock_look_by(wait, now_ns + wait->interval_ns);
    wait->interval_ns =
        wait->interval_ns < LONGEST_INTERVAL_NS / 2 ? wait->interval_ns * 2 : LONGEST_INTERVAL_NS;
}

gjc_os_result gjc_lock_sleep(gjc_lock *lock)
{
    if (lock->wait.is_following)
        return gjc_line_sleep(&lock->member, &lock->wait.deadline);
    gjc_os_handle handles[1 + GJC_OS_WATCH_HANDLES] = {gjc_os_ticket_handle(&lock->ticket)};
    gjc_os_watch_handles(&lock->watch, handles + 1);
    return gjc_deadline_wait(&lock->wait.deadline, handles, 1 + GJC_OS_WATCH_HANDLES,
                             lock->wait.due_ns - gjc_os_monotonic_ns());
}

gjc_os_result gjc_lock_arm_poller(gjc_lock *lock)
{
    /* Nobody can be polling a descriptor that was never asked for. */
    if (!gjc_os_poller_is_open(&lock->poller))
        return 0;
    if (lock->wait.is_following)
        return gjc_line_arm(&lock->member, &lock->wait.deadline, &lock->poller);
    gjc_os_handle handles[2 + GJC_OS_WATCH_HANDLES] = {gjc_os_ticket_handle(&lock->ticket),
                                                       gjc_cancel_fd(lock->cancel)};
    gjc_os_watch_handles(&lock->watch, handles + 2);
    return gjc_os_poller_arm(&lock->poller, handles, lock->wait.due_ns - gjc_os_monotonic_ns());
}
