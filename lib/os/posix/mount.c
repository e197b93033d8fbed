/* No file system but a local one is known to give any of these. */
#include "os/mount.h"

gjc_os_result gjc_os_locks_reach_everyone(gjc_os_handle fd)
{
    return gjc_os_is_local(fd);
}

gjc_os_result gjc_os_lookups_are_current(gjc_os_handle fd)
{
    return gjc_os_is_local(fd);
}

gjc_os_result gjc_os_modes_stick(gjc_os_handle fd)
{
    return gjc_os_is_local(fd);
}
