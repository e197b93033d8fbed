/* flock and OFD locks share one list here, in which a flock is a lock on all bytes. So a hold and a guard
 * exclude each other. */
#include "os/posix/holders.h"

#include "os/darwin/lock_carrier.h"
#include "os/mount.h"

#include <errno.h>

gjc_os_result gjc_os_file_is_held(gjc_os_handle file)
{
    struct flock range;
    const int result = gjc_posix_find_hold(file, &range);
    if (result < 0 || range.l_type == F_UNLCK)
        return result;
    /* A lock on all bytes that no process owns is a guard, and so shows that there is no hold. */
    return range.l_len != 0 || range.l_pid != -1;
}

gjc_os_result gjc_os_guard_removal(const gjc_os_removal *removal, gjc_os_private_fd *extra)
{
    if (!gjc_posix_all_can_open(removal)) {
        uint64_t hash = removal->name_hash;
        const int carrier = gjc_lock_carrier_open(extra, removal->directory, &hash);
        const int result = gjc_posix_guard_name(carrier, hash);
        if (result < 0 || removal->file < 0)
            return result < 0 ? result : -ENOTSUP;
    }
    /* A hold must be possible under the guard for those who share one, and off a local volume, where a stale
     * file may be taken over in place. They keep each other out by other bytes, and with them every flock. */
    const int can_flock = removal->is_held_by_caller ? 0 : gjc_os_is_local(removal->file);
    return can_flock < 0 ? can_flock
           : can_flock   ? gjc_os_guard_file(removal->file)
                         : gjc_posix_guard_by_bytes(removal, extra);
}
