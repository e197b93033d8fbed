/* Network file systems take direct transfers of any alignment. One that answers EINVAL is on a block device,
 * or keeps its cache coherent by leases as CIFS does, or has no direct mode. */
#include "os/uncached.h"

#include "os/caches.h"
#include "os/posix/seam.h"

#include <fcntl.h>

static int set_status_flags(int fd, int flags)
{
    GJC_OS_RETURN("set_uncached", NULL, fcntl(fd, F_SETFL, flags));
}

static int fall_back_on_cache(int fd)
{
    gjc_os_drop_pages(fd);
    return set_status_flags(fd, 0);
}

ptrdiff_t gjc_os_read_uncached(gjc_os_handle fd, void *data, size_t size, uint64_t offset)
{
    ptrdiff_t result = set_status_flags(fd, O_DIRECT);
    if (result == 0)
        result = gjc_os_read_at(fd, data, size, offset);
    if (result == -EINVAL && (result = fall_back_on_cache(fd)) == 0)
        result = gjc_os_read_at(fd, data, size, offset);
    return result;
}

gjc_os_result gjc_os_write_uncached(gjc_os_handle fd, const void *data, size_t size, uint64_t offset)
{
    int result = set_status_flags(fd, O_DIRECT);
    if (result == 0)
        result = gjc_os_write_at(fd, data, size, offset);
    if (result == -EINVAL && (result = fall_back_on_cache(fd)) == 0)
        result = gjc_os_write_at(fd, data, size, offset);
    return result;
}
