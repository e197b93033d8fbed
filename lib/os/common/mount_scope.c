/* A scope is "<boot>.<device>". The kernel keeps one table of locks for each device number. */
#include "os/common/mount_scope.h"

#include "os/mount.h"
#include "os/pid_view.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define BOOT_DIGITS 16

gjc_os_result gjc_os_mount_scope(gjc_os_handle fd, char scope[GJC_OS_MOUNT_SCOPE_SIZE])
{
    uint64_t device;
    gjc_os_pid_view view;
    scope[0] = '\0';
    gjc_os_result result = gjc_os_fixed_device(fd, &device);
    if (result > 0 && (result = gjc_os_pid_view_get(&view)) == 0)
        snprintf(scope, GJC_OS_MOUNT_SCOPE_SIZE, "%.*s.%" PRIx64, BOOT_DIGITS, view.context.boot, device);
    return result;
}

gjc_os_result gjc_os_mount_scope_is_of_this_boot(const char *scope)
{
    gjc_os_pid_view view;
    const gjc_os_result result = gjc_os_pid_view_get(&view);
    return result < 0 ? result : view.context.boot[0] && strncmp(scope, view.context.boot, BOOT_DIGITS) == 0;
}
