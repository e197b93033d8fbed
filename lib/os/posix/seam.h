/* Making a POSIX call through the seam. A failure is usually a negative errno, and never EINTR. */
#ifndef GJC_OS_POSIX_SEAM_H
#define GJC_OS_POSIX_SEAM_H

#include "os/common/seam.h"
#include "os/posix/interruptions.h"
#include "os/result.h"

#include <errno.h>
#include <stddef.h>

/* Runs a call that gives -1 and errno on failure, again after EINTR, and stores its value or -errno. */
#define GJC_OS_CALL(result, call, path, expression) \
    do {                                            \
        (result) = -gjc_os_injected(call, path);    \
        if ((result) == 0) {                        \
            GJC_POSIX_DEFER_CANCELLATION();         \
            (result) = (expression);                \
            if ((result) == -1)                     \
                (result) = -errno;                  \
        }                                           \
    } while ((result) == -EINTR)

/* The same for a function whose int result is the call's. */
#define GJC_OS_RETURN(call, path, expression)                    \
    do {                                                         \
        int call_result;                                         \
        GJC_OS_CALL(call_result, call, path, (int)(expression)); \
        return call_result;                                      \
    } while (0)

/* For calls on an open file. FUSE and 9p may look the file up by name, and give ENOENT once another file has
 * that name. Callers would read that as "absent", so it becomes ESTALE, as on NFS. */
static inline int gjc_os_never_absent(int result)
{
    return result == -ENOENT ? -ESTALE : result;
}

/* Whether the kernel or the file system lacks the call, or a seccomp filter or security module refused it. */
static inline bool gjc_os_is_unavailable(int result)
{
    /* On some systems ENOTSUP and EOPNOTSUPP are one number. */
    if (result == -ENOTSUP)
        return true;
    return result == -ENOSYS || result == -EPERM || result == -EACCES || result == -EOPNOTSUPP ||
           result == -EINVAL || result == -ENOTTY;
}

/* link(2) documents EPERM for a file system without hard links. */
static inline int gjc_posix_link_result(int result)
{
    return result == -EPERM || result == -ENOSYS ? -ENOTSUP : result;
}

/* Takes a new descriptor, or a failure, and moves it above 2. A host that runs with its standard streams
 * closed would otherwise print into our file. */
int gjc_os_above_stdio(int fd);

#endif
