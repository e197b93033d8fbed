/* A slot is an OFD lock on one byte. The kernel joins an owner's adjacent locks into one range. */
#include "os/slots.h"

#include "os/posix/seam.h"

#include <fcntl.h>

static struct flock range_of(uint64_t slot, short type)
{
    return (struct flock){.l_type = type, .l_start = (off_t)slot, .l_len = 1};
}

gjc_os_result gjc_os_slot_take(gjc_os_handle file, uint64_t slot, bool is_shared)
{
    struct flock range = range_of(slot, is_shared ? F_RDLCK : F_WRLCK);
    int result;
    GJC_OS_CALL(result, "take_slot", NULL, fcntl(file, F_OFD_SETLK, &range));
    return result == 0 ? 1 : result == -EAGAIN ? 0 : result;
}

void gjc_os_slot_release(gjc_os_handle file, uint64_t slot)
{
    struct flock range = range_of(slot, F_UNLCK);
    (void)gjc_os_injected("release_slot", NULL);
    (void)fcntl(file, F_OFD_SETLK, &range);
}

gjc_os_result gjc_os_slot_is_taken(gjc_os_handle file, uint64_t slot, uint64_t *end)
{
    struct flock range = range_of(slot, F_WRLCK);
    int result;
    GJC_OS_CALL(result, "test_slot", NULL, fcntl(file, F_OFD_GETLK, &range));
    if (result < 0 || range.l_type == F_UNLCK)
        return result;
    *end = range.l_len > 0 ? (uint64_t)range.l_start + (uint64_t)range.l_len : slot + 1;
    return 1;
}
