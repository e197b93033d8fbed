#include "os/protection.h"

#include "os/posix/seam.h"

#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define GET_FLAGS _IOR('f', 1, long)
#define IMMUTABLE 0x10
#define APPEND_ONLY 0x20

gjc_os_result gjc_os_is_protected(gjc_os_handle fd)
{
    /* The kernel writes an int, and FUSE may write as much as the request's number says. */
    int flags[sizeof(long) / sizeof(int)] = {0};
    int result;
    /* musl's ioctl() takes the request as an int, which this one does not fit. */
    GJC_OS_CALL(result, "get_protection", NULL, (int)syscall(SYS_ioctl, fd, GET_FLAGS, flags));
    /* File systems without these flags answer in many ways. */
    if (result < 0)
        return result == -ENOMEM ? result : 0;
    return (flags[0] & (IMMUTABLE | APPEND_ONLY)) != 0;
}
