/* The order among waiters. It is advice only: exclusion never depends on it, and nothing here can fail.
 *
 * A waiter's ticket is a kernel lock on the lock's directory, at an offset made of the lock's name, the
 * present period and its arrival time. So it needs no file and goes with its process, and since others look
 * only at this period and the last, it lapses unless its waiter runs to renew it. Each waiter also has a
 * bell, named after its ticket, so that a release wakes the next in line and not the whole queue.
 */
#ifndef GJC_LOCK_QUEUE_H
#define GJC_LOCK_QUEUE_H

#include "lock/place.h"

#define GJC_BELL_NOW 'N'  /* the lock is free for you */
#define GJC_BELL_SOON 'S' /* you are next, so stay alert */

typedef struct gjc_lock_queue {
    int64_t arrival; /* microseconds on the wall clock, which no time namespace shifts; 0 when not queued */
    int64_t offset;
    gjc_os_private_fd bell;
    int64_t passed; /* tickets up to this arrival are ignored in `passed_period` */
    int64_t passed_period;
} gjc_lock_queue;

/* Takes a ticket, or renews it. Call it at least every 100 ms. */
void gjc_queue_attend(gjc_lock_queue *queue, const gjc_lock_place *place);

/* The arrival of the first waiter that is ahead of us, or 0 if it is our turn. */
int64_t gjc_queue_first_ahead(const gjc_lock_queue *queue, const gjc_lock_place *place);

/* For a while, goes past a waiter that does not use its turn. */
void gjc_queue_pass(gjc_lock_queue *queue, int64_t arrival);

/* Gives up the ticket, and tells the next waiter. */
void gjc_queue_leave(gjc_lock_queue *queue, const gjc_lock_place *place, char message);

/* Tells the first waiter that the lock is free, and the second to step in if that one is stopped. */
void gjc_queue_announce(const gjc_lock_queue *queue, const gjc_lock_place *place);

#endif
