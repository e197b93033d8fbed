/* A verdict as the caller sees it. */
#ifndef GJC_LOCK_INFO_H
#define GJC_LOCK_INFO_H

#include "lock/verdict.h"

struct gjc_lock_info {
    gjc_lock_snapshot snapshot;
    char *path;
    char *message;
    char *aside;               /* where a forced break puts a file that is no lock, or NULL */
    bool names_exited_process; /* the kernel lock is held, but not by the process in the token */
    int32_t holder;            /* then a process that does hold it, or 0 */
    gjc_os_handle pin; /* the inspected file, kept open so that its inode number is not reused; or -1 */
};

GJC_DEFINE_AUTO(gjc_lock_info);

/* NULL when memory runs out. */
gjc_lock_info *gjc_lock_info_new(const char *path, const gjc_lock_snapshot *snapshot);

/* Fails with "<what>: <the verdict's sentence>", and the verdict as the details. */
gjc_status gjc_lock_fail_with_verdict(gjc_error **error, gjc_status status, const char *what,
                                      const char *path, const gjc_lock_snapshot *snapshot);

#endif
