/* What keepers publish of their groups, so that a list of processes can show an orphan under its keeper.
 *
 * Every member inherits the writing end of a pipe, its group's *group pipe*, unless it closes that. The
 * keeper's file names the group pipe, and the members that the keeper has found. */
#ifndef GJC_OS_DARWIN_GROUPS_H
#define GJC_OS_DARWIN_GROUPS_H

#include "os/darwin/processes.h"

#define GJC_GROUP_MOST_RECORDED 4096

typedef struct gjc_group_member {
    uint64_t ticks;
    int64_t pid;
} gjc_group_member;

/* The file ends after the last member. */
typedef struct gjc_group_record {
    char boot[GJC_OS_BOOT_SIZE];
    gjc_group_member keeper;
    uint64_t group_pipe;
    uint64_t count;
    gjc_group_member members[GJC_GROUP_MOST_RECORDED];
} gjc_group_record;

/* The kernel's number for an end of a pipe, which no other has while either end is open; or 0. */
uint64_t gjc_group_pipe_at(int32_t pid, int fd);
bool gjc_group_pipe_is_held_by(int32_t pid, uint64_t group_pipe);

/* Changes a list from gjc_darwin_describe_all(): keepers get their name, and become the parents of their
 * groups' orphans. Gives 0 or a failure. */
int gjc_groups_adopt(struct kinfo_proc *processes, size_t count, const char *boot);

#endif
