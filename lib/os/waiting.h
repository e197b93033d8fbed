/* Sleeping until something changes: watches, a queue of waiters, and one handle to poll.
 *
 * Watches and queues only make waiting faster and fairer. They cannot fail, and a system may give no notice
 * at all, so a waiter also keeps a timer and checks for itself. No call blocks. Each struct starts as all
 * zeros, must not move, and has members for this layer only. A negative handle stands for none. */
#ifndef GJC_OS_WAITING_H
#define GJC_OS_WAITING_H

#include "os/fork.h"

#include <stddef.h>

/* A watch on one file or directory and, optionally, one process. */
typedef struct gjc_os_watch {
    gjc_os_private_fd watcher;
    bool is_counted;
    int file_id;
    gjc_os_private_fd file; /* where only an open file can be watched */
    gjc_os_handle process;
} gjc_os_watch;

enum gjc_os_change {
    GJC_OS_FILE_CHANGED = 1 << 0, /* written, renamed, removed, or closed by its holder */
    GJC_OS_PROCESS_EXITED = 1 << 1,
};

#define GJC_OS_WATCH_HANDLES 2

/* Replaces what is watched; `pid` may be 0. Earlier changes are not reported, so check again afterwards. */
void gjc_os_watch_set(gjc_os_watch *watch, const char *path, int32_t pid);

/* The same for a file that is locked with gjc_os_lock_file(). It follows a symlink, and reports each close.
 */
void gjc_os_watch_set_locked_file(gjc_os_watch *watch, const char *path);

/* The handles that are readable while there are changes to take. */
void gjc_os_watch_handles(const gjc_os_watch *watch, gjc_os_handle handles[GJC_OS_WATCH_HANDLES]);
unsigned gjc_os_watch_take_changes(gjc_os_watch *watch);

/* Stopping keeps what is slow to close, for the next use. Trimming a stopped watch closes that if the process
 * keeps many. In a forked child, only close. */
void gjc_os_watch_stop(gjc_os_watch *watch);
void gjc_os_watch_trim(gjc_os_watch *watch);
void gjc_os_watch_close(gjc_os_watch *watch);

/* The queue of all who wait for one name in a directory, in any process. It needs no file.
 *
 * Only the first few waiters are at the front, where they look at the lock and renew their tickets. The
 * others sleep at the back until they are called, so that a hand-over costs the same however many wait. */
typedef struct gjc_os_queue {
    gjc_os_handle directory;
    uint64_t name_hash;
} gjc_os_queue;

/* A waiter's place in a queue. It ends with its process, and expires unless it is renewed. */
typedef struct gjc_os_ticket {
    int64_t arrival;
    int64_t offset;
    gjc_os_private_fd inbox;
    gjc_os_private_fd back;    /* open while it is at the back */
    gjc_os_private_fd carrier; /* carries its lock, where the directory cannot */
    void *table;               /* of waiters, where there are no byte locks on directories */
    int64_t reserved;
    int64_t skipped;
    int64_t skipped_period;
} gjc_os_ticket;

/* Processes send each other these values, so they never change. */
enum gjc_os_notice {
    GJC_OS_NO_NOTICE = 0,
    GJC_OS_YOUR_TURN = 'N',
    GJC_OS_YOU_ARE_NEXT = 'S',
};

/* Notes the time, as the arrival of a later join. It makes no system call. */
void gjc_os_ticket_reserve(gjc_os_ticket *ticket);

/* Takes a ticket, or renews it. At the front, call it at least every 100 ms. At the back, call it after a
 * notice, and every few seconds in case the front has died. */
void gjc_os_queue_join(gjc_os_queue queue, gjc_os_ticket *ticket);

/* Identifies the first waiter at the front that is ahead of the ticket, or gives 0 if there is none. Every
 * waiter is ahead of a ticket that is not queued. */
int64_t gjc_os_queue_first_ahead(gjc_os_queue queue, const gjc_os_ticket *ticket);

/* Gives up the ticket, if it is queued, and sends the notice to the first waiter that is left. */
void gjc_os_queue_leave(gjc_os_queue queue, gjc_os_ticket *ticket, enum gjc_os_notice notice);

/* Tells the first waiter that it is its turn, and the second that it is next, in case the first is stopped.
 */
void gjc_os_queue_wake(gjc_os_queue queue, const gjc_os_ticket *ticket);

static inline bool gjc_os_ticket_is_queued(const gjc_os_ticket *ticket)
{
    return ticket->arrival != 0;
}

static inline bool gjc_os_ticket_is_at_back(const gjc_os_ticket *ticket)
{
    return ticket->back.is_open;
}

/* The handle that is readable while there is a notice to take. */
static inline gjc_os_handle gjc_os_ticket_handle(const gjc_os_ticket *ticket)
{
    return ticket->inbox.is_open ? ticket->inbox.fd : -1;
}

enum gjc_os_notice gjc_os_ticket_take_notice(gjc_os_ticket *ticket);

/* For a short while, ignores that waiter and those ahead of it. */
void gjc_os_ticket_skip(gjc_os_ticket *ticket, int64_t waiter);

/* For a forked child: clears the ticket, and leaves the parent in the queue. */
void gjc_os_ticket_forget(gjc_os_ticket *ticket);

#define GJC_OS_POLLER_MAX 4

/* One lasting handle for a host's event loop, which stands for a timer and several other handles. */
typedef struct gjc_os_poller {
    gjc_os_private_fd set;
    gjc_os_private_fd timer;
    bool is_armed;
    gjc_os_handle members[GJC_OS_POLLER_MAX];
    size_t member_count;
    void *state; /* whatever else a system needs */
} gjc_os_poller;

/* Gives that handle, which is made on first use, or a failure. The first leaves the timer, which may cost a
 * second handle, until the poller is armed. */
gjc_os_result gjc_os_poller_open(gjc_os_poller *poller);
gjc_os_result gjc_os_poller_handle(gjc_os_poller *poller);

static inline bool gjc_os_poller_is_open(const gjc_os_poller *poller)
{
    return poller->set.is_open;
}

/* Makes an open poller readable until the second call, by way of an event that is set. Any thread may call
 * them. One event serves at least GJC_OS_POLLERS_PER_EVENT pollers at once. */
#define GJC_OS_POLLERS_PER_EVENT 256
gjc_os_result gjc_os_poller_signal(const gjc_os_poller *poller, gjc_os_handle event);
void gjc_os_poller_unsignal(const gjc_os_poller *poller, gjc_os_handle event);

/* Makes a disarmed poller readable after a delay, or sooner if one of the handles is. Disarm it before any of
 * them is closed. */
gjc_os_result gjc_os_poller_arm(gjc_os_poller *poller, const gjc_os_handle handles[GJC_OS_POLLER_MAX],
                                int64_t delay_ns);
void gjc_os_poller_disarm(gjc_os_poller *poller);
void gjc_os_poller_close(gjc_os_poller *poller);

/* Disarms it, and closes all but the lasting handle. */
void gjc_os_poller_trim(gjc_os_poller *poller);

/* A flag for which one thread can sleep without a handle. The sleep lasts while the flag is 0, for up to
 * `timeout_ns`, and may end early. */
typedef _Atomic uint32_t gjc_os_flag;
void gjc_os_flag_set(gjc_os_flag *flag);
gjc_os_result gjc_os_flag_wait(gjc_os_flag *flag, int64_t timeout_ns);

#endif
