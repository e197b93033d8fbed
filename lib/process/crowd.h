/* The processes that one stop is about, and finding and freezing their descendants. Private to this area.
 *
 * A crowd may outnumber the descriptors that we may open, so a member is pinned only while it is acted on. */
#ifndef GJC_PROCESS_CROWD_H
#define GJC_PROCESS_CROWD_H

#include "os/deferral.h"
#include "process/handle.h"

typedef struct gjc_member {
    gjc_target target;
    bool borrows_pidfd; /* from the caller's handle */
    bool is_root;
    bool is_caller;
    bool is_untouchable; /* the caller, a root whose verdict was uncertain, or an unproven orphan */
    bool is_frozen;      /* by us */
    bool got_term;
    bool got_kill;
    int32_t group;          /* of a root */
    const char *trouble;    /* why it is untouchable, or why the last signal was not sent */
    const char *unsearched; /* why it may have children that are no members */
    size_t next_in_bucket;  /* an index plus one, or 0 */
} gjc_member;

/* All zeros is empty. A descendant comes after its parent. */
typedef struct gjc_crowd {
    gjc_member *members;
    size_t count;
    size_t capacity;
    size_t *buckets;
    gjc_process_table *first_snapshot;
    gjc_os_deferral deferral; /* while any are frozen: if we died then, they would stay so */
} gjc_crowd;

#define GJC_AUTO_CROWD __attribute__((cleanup(gjc_crowd_clear))) gjc_crowd
void gjc_crowd_clear(gjc_crowd *crowd);

/* Adds a process that the caller named. Refuses the caller and pid 1. */
gjc_status gjc_crowd_add_root(gjc_crowd *crowd, gjc_process *process, gjc_error **error);

/* Adds the descendants that one snapshot shows, and the orphans born since the first that may be descendants.
 * Where /proc cannot show all, it marks the roots unsearched. */
gjc_status gjc_crowd_search(gjc_crowd *crowd, gjc_error **error);

void gjc_crowd_mark_unsearched(gjc_crowd *crowd, const char *reason);

/* Suspends and searches until no new member appears, or marks as unsearched those that still moved when the
 * deadline ended or was cancelled. */
gjc_status gjc_crowd_freeze(gjc_crowd *crowd, const gjc_deadline *deadline, gjc_error **error);

/* Continues the frozen members, and with `all` the others too. */
void gjc_crowd_thaw(gjc_crowd *crowd, bool all);

bool gjc_member_is_in_play(const gjc_member *member); /* neither untouchable nor known to have exited */
bool gjc_member_signal(gjc_member *member, int signal_number); /* whether it was sent */
gjc_judgement gjc_member_wait(gjc_member *member, const gjc_deadline *deadline);

#endif
