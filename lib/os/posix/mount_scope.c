/* A scope is "<boot>.<device>". The kernel keeps one table of locks for each device number. */
#include "os/posix/mount_scope.h"

#include "os/mount.h"
#include "os/pid_view.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define BOOT_DIGITS 16

gjc_os_result gjc_os_mount_scope(gjc_os_handle fd, char scope[GJC_OS_MOUNT_SCOPE_SIZE])
{
    gjc_os_stat status;
    gjc_os_pid_view view;
    gjc_os_result result;
    scope[0] = '\0';
    if ((result = gjc_os_stat_fd(fd, &status)) < 0 || (result = gjc_os_pid_view_get(&view)) < 0 ||
        (result = gjc_posix_is_removable_disk(fd, &status)) < 0)
        return result;
    if (!result)
        snprintf(scope, GJC_OS_MOUNT_SCOPE_SIZE, "%.*s.%" PRIx64, BOOT_DIGITS, view.context.boot,
                 status.device);
    return 0;
}

gjc_os_result gjc_os_mount_scope_is_of_this_boot(const char *scope)
{
    gjc_os_pid_view view;
    const gjc_os_result result = gjc_os_pid_view_get(&view);
    return result < 0 ? result : view.context.boot[0] && strncmp(scope, view.context.boot, BOOT_DIGITS) == 0;
}
