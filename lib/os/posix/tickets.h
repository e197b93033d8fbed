/* Tickets as byte locks. Here a queue's directory is the open file that carries those locks. */
#ifndef GJC_OS_POSIX_TICKETS_H
#define GJC_OS_POSIX_TICKETS_H

#include "os/waiting.h"

/* How many waiters the front of a queue should have. */
#define GJC_QUEUE_FRONT 8

/* A queue has this many offsets for its byte locks, from the one that its hash gives. */
#define GJC_QUEUE_OFFSETS (INT64_C(1) << 40)
int64_t gjc_queue_first_offset(uint64_t hash);

/* As gjc_os_queue_first_ahead(). The next gives the waiter that follows another, or 0. */
int64_t gjc_tickets_first_ahead(gjc_os_queue queue, const gjc_os_ticket *ticket);
int64_t gjc_tickets_next_after(gjc_os_queue queue, int64_t waiter);

/* Writes the arrivals of some waiters, in no order, and gives their count. */
int gjc_tickets_list(gjc_os_queue queue, int64_t waiters[GJC_QUEUE_FRONT]);

/* Whether the clock was set back since it arrived. Every later waiter would go first until the clock had
 * caught up, so it must arrive anew. */
bool gjc_ticket_is_from_future(const gjc_os_ticket *ticket);

/* Gives a ticket its arrival. The next takes its lock, or moves that to the present period. */
void gjc_ticket_arrive(gjc_os_ticket *ticket);
void gjc_ticket_renew(gjc_os_queue queue, gjc_os_ticket *ticket);

#endif
