/* Judging a lock file that may be anybody's. */
#ifndef GJC_LOCK_VERDICT_H
#define GJC_LOCK_VERDICT_H

#include "base/scope.h"
#include "lock/token.h"
#include "os/holders.h"

#include <gjc/lock.h>

enum gjc_lock_reason {
    GJC_REASON_NO_FILE,
    GJC_REASON_KERNEL_LOCK_HELD,
    GJC_REASON_PID_ALIVE,
    GJC_REASON_KERNEL_LOCK_FREE,
    GJC_REASON_PID_GONE,
    GJC_REASON_NOT_A_FILE,
    GJC_REASON_UNREADABLE,
    GJC_REASON_EMPTY,
    GJC_REASON_MALFORMED,
    GJC_REASON_NO_HOST,
    GJC_REASON_OTHER_SCOPE,
    GJC_REASON_MAYBE_OUTSIDE_CONTAINER,
    GJC_REASON_PID_UNPROVEN,
    GJC_REASON_PID_IN_SANDBOX,
    GJC_REASON_NO_KERNEL_LOCKS,
    GJC_REASON_REMOTE_FILE_SYSTEM,
    GJC_REASON_OTHER_MOUNT,
    GJC_REASON_KERNEL_MODE, /* the file has a record, and its lock was not tested */
    GJC_REASON_FILE_LOCKED,
    GJC_REASON_FILE_UNLOCKED,
    GJC_REASON_SLOTS_TAKEN,
    GJC_REASON_BEING_REMOVED, /* from here on, the reasons pass by themselves */
    GJC_REASON_QUEUED,
    GJC_REASON_CHANGING,
};

/* A lock file as it was at one moment. */
typedef struct gjc_lock_snapshot {
    enum gjc_lock_reason reason;
    gjc_os_stat status;
    size_t length; /* the size of `content` if the file is longer than any token */
    char content[GJC_TOKEN_SIZE];
    gjc_token token;      /* all zeros if there is none */
    bool is_record;       /* of the kernel mode; `token` is then the one in the record */
    bool is_blank;        /* a regular file that is empty or all NULs, as a power cut can leave a lock */
    bool may_live_unseen; /* its holder may be alive, with a kernel lock that we cannot see */
    int32_t live_pid;     /* our pid for the holder, if only its being alive keeps the lock; or 0 */
} gjc_lock_snapshot;

/* What the last scan of all processes showed of a pid. It is never reused to evict a lock. */
typedef struct gjc_lock_scan {
    int64_t pid;
    enum gjc_os_pid_life life;
    int32_t outer; /* if it is live */
    int64_t good_until_ns;
} gjc_lock_scan;

/* A snapshot whose file is kept open, so that no other file can get its inode number. */
typedef struct gjc_lock_view {
    gjc_lock_snapshot snapshot;
    gjc_os_private_fd file;
    gjc_os_private_fd guard; /* see gjc_os_guard_removal() */
    bool readable;
    gjc_lock_scan *last_scan; /* a waiter's, or NULL to scan afresh */
} gjc_lock_view;

#define GJC_AUTO_VIEW __attribute__((cleanup(gjc_lock_view_close))) gjc_lock_view
void gjc_lock_view_close(gjc_lock_view *view);

/* Opens and reads what is at a name, without judging it. Gives 0, GJC_OS_ABSENT or another failure. */
gjc_os_result gjc_lock_view_open(gjc_lock_view *view, gjc_os_handle directory, const char *name);

/* Opens, reads and judges what is at a name. A missing file is a verdict too. Gives 0 or a failure. */
gjc_os_result gjc_lock_judge(gjc_lock_view *view, gjc_os_handle directory, const char *name);

/* Completes gjc_lock_judge() for a file that may be a kernel-mode lock. It takes the file's lock for an
 * instant, so a waiter for a lock file does not call it. */
void gjc_lock_judge_kernel_mode(gjc_lock_view *view);

/* The verdict on a lock file. Unlike gjc_lock_inspect(), it does not search all processes for the holder. */
gjc_status gjc_lock_judge_path(gjc_lock_view *view, const char *path, gjc_error **error);

/* Reads the content of an open file into a snapshot that has only its status so far. */
gjc_os_result gjc_lock_read_snapshot(gjc_lock_snapshot *snapshot, gjc_os_handle fd);

/* Whether it holds a token or a record, or is blank. Anything else may be somebody's data, and is never
 * deleted. */
bool gjc_lock_is_lock_file(const gjc_lock_snapshot *snapshot);

/* Whether a failure means that a file no longer has its name. */
static inline bool gjc_lock_is_gone(gjc_os_result result)
{
    return gjc_os_is(result, GJC_OS_ABSENT) || gjc_os_is(result, GJC_OS_STALE);
}

/* The same inode with the same content. */
bool gjc_lock_same_snapshot(const gjc_lock_snapshot *a, const gjc_lock_snapshot *b);

int32_t gjc_lock_reason_state(enum gjc_lock_reason reason);
const char *gjc_lock_reason_code(enum gjc_lock_reason reason);
const char *gjc_lock_reason_sentence(enum gjc_lock_reason reason);

#endif
