/* Sorting all processes of the machine into a group's members and strangers.
 *
 * Darwin gives every orphan to launchd, and cannot follow forks. So a keeper lists all processes again and
 * again, and judges each new one. An orphan that nothing ties to either side is *doubtful*: it is never
 * signalled, and while it lives the group is not proven empty. */
#ifndef GJC_OS_DARWIN_MEMBERSHIP_H
#define GJC_OS_DARWIN_MEMBERSHIP_H

#include "os/darwin/groups.h"

enum gjc_membership_kind {
    GJC_MEMBERSHIP_NEW, /* not judged yet, because its parent was not in the list */
    GJC_MEMBERSHIP_STRANGER,
    GJC_MEMBERSHIP_MEMBER,
    GJC_MEMBERSHIP_DOUBTFUL,
};

typedef struct gjc_membership_row {
    int32_t pid;
    uint64_t ticks;
    enum gjc_membership_kind kind;
    bool is_alive;
    bool is_watched; /* for the keeper to set */
} gjc_membership_row;

typedef struct gjc_membership {
    gjc_membership_row *rows; /* in order of pid */
    size_t count;
    uint64_t group_pipe;
    uint64_t coalition; /* of the members, or 0 */
    int32_t keeper;
    int32_t child;         /* the keeper sets it */
    int32_t first_session; /* the spawner's, in which the members start */
} gjc_membership;

/* For a keeper that has no child yet, so that all are strangers. Each of these gives 0 or a failure. */
int gjc_membership_begin(gjc_membership *membership, uint64_t group_pipe);
int gjc_membership_update(gjc_membership *membership);

/* How many living processes are of that kind. */
size_t gjc_membership_count(const gjc_membership *membership, enum gjc_membership_kind kind);

/* Whether there has been a moment since the update at which every process was a stranger or a zombie. A
 * member that forks and exits while a list is being made can be missing from it, and so can its child. */
bool gjc_membership_proves_empty(const gjc_membership *membership);

#endif
