/* The processes that one stop is about, and finding and freezing their descendants. Private to this area.
 *
 * There may be more members than descriptors that we may open, so a member is pinned only while it is acted
 * on. */
#ifndef GJC_PROCESS_STOP_SET_H
#define GJC_PROCESS_STOP_SET_H

#include "base/map.h"
#include "os/deferral.h"
#include "process/handle.h"

typedef struct gjc_member {
    gjc_target target;
    bool borrows_pin; /* from the caller's handle */
    bool is_root;
    bool is_caller;
    gjc_process *kept;     /* the handle whose group it keeps. Such a keeper is never suspended or killed */
    bool is_inner_keeper;  /* a descendant that goes by a keeper's name */
    bool is_unproven;      /* it may not belong to the tree */
    bool may_have_orphans; /* a root whose pid, session and group are not known to have passed to others */
    bool is_excluded;      /* the caller, a root whose verdict was uncertain, or an unproven orphan */
    bool is_frozen;        /* by us */
    bool got_term;
    bool got_kill;
    int32_t group;          /* of a root */
    int32_t proven_session; /* a session that it was seen in and that a member led, or 0 */
    const char *problem;    /* why it is excluded, or why the last signal was not sent */
    const char *unsearched; /* why it may have children that are no members */
} gjc_member;

/* Start with GJC_STOP_SET_EMPTY. A descendant comes after its parent. */
typedef struct gjc_stop_set {
    gjc_member *members;
    size_t count;
    size_t capacity;
    gjc_map positions; /* from a pid to the index of the latest member that has it */
    gjc_process_table *first_snapshot;
    gjc_os_deferral deferral; /* active while members are frozen, since our death would leave them frozen */
} gjc_stop_set;

#define GJC_STOP_SET_EMPTY ((gjc_stop_set){.positions = {.key_size = sizeof(int32_t), .copies_keys = true}})
#define GJC_AUTO_STOP_SET __attribute__((cleanup(gjc_stop_set_clear))) gjc_stop_set
void gjc_stop_set_clear(gjc_stop_set *set);

/* Adds a process that the caller named, and its keeper if it has one. Refuses the caller and pid 1. */
gjc_status gjc_stop_set_add_root(gjc_stop_set *set, gjc_process *process, gjc_error **error);

/* Adds a process from a snapshot. Gives false when memory runs out. */
bool gjc_stop_set_add(gjc_stop_set *set, const gjc_process_table *table, size_t index, bool is_proven);

gjc_member *gjc_stop_set_find(gjc_stop_set *set, int32_t pid); /* the latest with this pid, or NULL */
bool gjc_stop_set_has(gjc_stop_set *set, const gjc_process_id *id);

/* Adds those in a session or group that a member leads or led, and the orphans that may be a root's. Gives 0
 * or a failure. */
gjc_os_result gjc_stop_set_add_orphans(gjc_stop_set *set, const gjc_process_table *table);

/* Adds the descendants and orphans that one snapshot shows. Where some are hidden, it marks the roots
 * unsearched. */
gjc_status gjc_stop_set_search(gjc_stop_set *set, gjc_error **error);

void gjc_stop_set_mark_unsearched(gjc_stop_set *set, const char *reason);

/* Suspends and searches until no new member appears, or marks as unsearched those that still ran when the
 * deadline ended or was cancelled. */
gjc_status gjc_stop_set_freeze(gjc_stop_set *set, const gjc_deadline *deadline, gjc_error **error);

/* Continues the frozen members, and with `all` the others too. */
void gjc_stop_set_resume(gjc_stop_set *set, bool all);

bool gjc_member_is_pending(const gjc_member *member);          /* neither excluded nor known to have exited */
bool gjc_member_signal(gjc_member *member, int signal_number); /* whether it was sent */
gjc_judgement gjc_member_wait(gjc_member *member, const gjc_deadline *deadline);

#endif
