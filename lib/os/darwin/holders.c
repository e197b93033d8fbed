/* flock and OFD locks share one list here, in which a flock is a lock on all bytes. So a hold and a guard
 * exclude each other. */
#include "os/posix/holders.h"

#include "os/darwin/board.h"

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
        const int board = gjc_board_open(extra, removal->directory, &hash);
        const int result = gjc_posix_guard_name(board, hash);
        if (result < 0 || removal->file < 0)
            return result < 0 ? result : -ENOTSUP;
    }
    /* Those who share a hold keep each other out by other bytes, and with them every flock. */
    return removal->is_held_by_caller ? gjc_posix_guard_by_bytes(removal, extra)
                                      : gjc_os_guard_file(removal->file);
}
