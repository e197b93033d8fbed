/* The waiters of one process for one lock. Only the first few are *leaders*, which have a ticket, look at the
 * lock and keep descriptors open. The others are *followers*, which sleep in order until a leader has left.
 *
 * One follower, the timekeeper, has a timer. It calls those whose deadline has come or whose wait was
 * cancelled, and promotes one if the leaders have stopped looking. Exclusion never depends on any of this. */
#ifndef GJC_LOCK_LINE_H
#define GJC_LOCK_LINE_H

#include "base/deadline.h"
#include "lock/place.h"

/* All zeros is in no line. Other threads use a member, under the global lock, so only line.c may. */
typedef struct gjc_line_member {
    struct gjc_line *line;
    struct gjc_line_member *previous;
    struct gjc_line_member *next;
    bool is_leader;
    bool is_asleep;
    bool is_signalled;
    gjc_os_flag is_called;
    const gjc_os_poller *poller; /* while it is asleep; NULL if its thread blocks */
    gjc_deadline deadline;
} gjc_line_member;

/* Lock files and the kernel mode have separate lines, since one kind may wait for ever while the other goes
 * on. */
typedef struct gjc_line_key {
    const gjc_lock_place *place;
    bool is_kernel;
} gjc_line_key;

/* Before a look: gives whether to sleep on as a follower instead. A newcomer becomes one if the line is full.
 */
bool gjc_line_follows(gjc_line_member *member, gjc_line_key key);

/* After a look that did not end the wait: enters the line, and gives whether as a follower. A leader says
 * when it will look again. */
bool gjc_line_enter(gjc_line_member *member, gjc_line_key key, int64_t due_ns);

/* Puts a follower to sleep until it is called. The first blocks. The second makes the poller readable then.
 */
gjc_os_result gjc_line_sleep(gjc_line_member *member, const gjc_deadline *deadline);
gjc_os_result gjc_line_arm(gjc_line_member *member, const gjc_deadline *deadline, gjc_os_poller *poller);

/* Undoes the second, so that the deadline's cancel object may be freed. */
void gjc_line_disarm(gjc_line_member *member);

/* Does nothing if it is in no line. In a forked child it wakes nobody. */
void gjc_line_leave(gjc_line_member *member);

#endif
