/* Darwin has no call that asks a server afresh. Its clients do so when a file is opened. */
#include "os/caches.h"

#include "os/posix/seam.h"
#include "os/uncached.h"

#include <fcntl.h>

static int reopen(int directory, const char *path, unsigned flags, gjc_os_stat *status)
{
    const int fd = gjc_os_open(directory, path, GJC_OS_PIN | flags, 0);
    const int result = fd < 0 ? fd : gjc_os_stat_fd(fd, status);
    gjc_os_close(fd);
    return result;
}

gjc_os_result gjc_os_refresh_name(gjc_os_handle directory, const char *path, enum gjc_os_type *type)
{
    gjc_os_stat status = {0};
    const int result = reopen(directory, path, GJC_OS_NOFOLLOW, &status);
    *type = status.type;
    return result == -ENOENT ? 0 : result == 0 || result == -ESTALE ? 1 : result;
}

gjc_os_result gjc_os_refresh_directory(gjc_os_handle directory, const char *path)
{
    return reopen(directory, path, 0, &(gjc_os_stat){0});
}

static int bypass_cache(const char *call, int fd)
{
    GJC_OS_RETURN(call, NULL, fcntl(fd, F_NOCACHE, 1));
}

void gjc_os_drop_pages(gjc_os_handle fd)
{
    (void)bypass_cache("drop_pages", fd);
}

/* Only Linux's client for SMB is known to. */
bool gjc_os_answers_from_open_files(gjc_os_handle fd)
{
    (void)fd;
    return false;
}

ptrdiff_t gjc_os_read_uncached(gjc_os_handle fd, void *data, size_t size, uint64_t offset)
{
    const int result = bypass_cache("set_uncached", fd);
    return result < 0 ? result : gjc_os_read_at(fd, data, size, offset);
}

gjc_os_result gjc_os_write_uncached(gjc_os_handle fd, const void *data, size_t size, uint64_t offset)
{
    const int result = bypass_cache("set_uncached", fd);
    return result < 0 ? result : gjc_os_write_at(fd, data, size, offset);
}
