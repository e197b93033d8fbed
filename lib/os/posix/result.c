/* Inside this layer a failure is usually a plain negative errno. */
#include "os/result.h"

#include <errno.h>
#include <stddef.h>

static const int codes[] = {
    [GJC_OS_FAILED] = EIO,          [GJC_OS_ABSENT] = ENOENT,
    [GJC_OS_EXISTS] = EEXIST,       [GJC_OS_NO_MEMORY] = ENOMEM,
    [GJC_OS_UNSUPPORTED] = ENOTSUP, [GJC_OS_NO_SUCH_CALL] = ENOSYS,
    [GJC_OS_DENIED] = EACCES,       [GJC_OS_NOT_PERMITTED] = EPERM,
    [GJC_OS_READ_ONLY] = EROFS,     [GJC_OS_NOT_DIRECTORY] = ENOTDIR,
    [GJC_OS_IS_DIRECTORY] = EISDIR, [GJC_OS_SYMLINK] = ELOOP,
    [GJC_OS_NOT_EMPTY] = ENOTEMPTY, [GJC_OS_NAME_TOO_LONG] = ENAMETOOLONG,
    [GJC_OS_OTHER_MOUNT] = EXDEV,   [GJC_OS_OUTSIDE] = EXDEV,
    [GJC_OS_IN_USE] = EBUSY,        [GJC_OS_STALE] = ESTALE,
    [GJC_OS_WOULD_WAIT] = EAGAIN,   [GJC_OS_INVALID] = EINVAL,
    [GJC_OS_NO_SPACE] = ENOSPC,     [GJC_OS_TOO_MANY_LINKS] = EMLINK,
    [GJC_OS_NO_HANDLES] = EMFILE,   [GJC_OS_NO_DEVICE] = ENXIO,
    [GJC_OS_NO_PROCESS] = ESRCH,    [GJC_OS_NO_CHILD] = ECHILD,
    [GJC_OS_BAD_HANDLE] = EBADF,    [GJC_OS_UNTRUSTED] = EACCES,
};

static int code_of(gjc_os_result failure)
{
    return -failure & ((1 << GJC_OS_CODE_BITS) - 1);
}

enum gjc_os_outcome gjc_os_outcome_of(gjc_os_result result)
{
    if (result >= 0)
        return GJC_OS_DONE;
    if (-result >> GJC_OS_CODE_BITS)
        return (enum gjc_os_outcome)(-result >> GJC_OS_CODE_BITS);
    /* Four codes share the outcome of another. */
    const int code = result == -EDQUOT       ? ENOSPC
                     : result == -ENFILE     ? EMFILE
                     : result == -ENODEV     ? ENXIO
                     : result == -EOPNOTSUPP ? ENOTSUP
                                             : -result;
    for (size_t outcome = GJC_OS_FAILED; outcome < sizeof codes / sizeof *codes; outcome++)
        if (codes[outcome] == code)
            return (enum gjc_os_outcome)outcome;
    return GJC_OS_FAILED;
}

int32_t gjc_os_native_code(gjc_os_result result)
{
    if (result >= 0)
        return 0;
    return code_of(result) ? code_of(result) : codes[gjc_os_outcome_of(result)];
}
