#include "os/listing.h"

#include "os/memory.h"
#include "os/posix/seam.h"
#include "os/posix/stat.h"

#include <string.h>

struct gjc_os_listing {
    int fd;
    DIR *stream; /* which owns the descriptor */
};

gjc_os_result gjc_os_listing_open(gjc_os_handle directory, const char *path, unsigned flags,
                                  gjc_os_listing **listing)
{
    const int fd = gjc_os_open(directory, path, flags | GJC_OS_DIRECTORY, 0);
    if (fd < 0)
        return fd;
    gjc_os_listing *opened = gjc_os_alloc(sizeof *opened);
    int result = -ENOMEM;
    if (opened)
        GJC_OS_CALL(result, "list", NULL, (opened->stream = fdopendir(fd)) ? 0 : -1);
    if (result < 0) {
        gjc_os_close(fd);
        gjc_os_free(opened);
        return result;
    }
    opened->fd = fd;
    *listing = opened;
    return 0;
}

gjc_os_result gjc_os_listing_fd(const gjc_os_listing *listing)
{
    return listing->fd;
}

gjc_os_result gjc_os_listing_next(gjc_os_listing *listing, gjc_os_entry *entry)
{
    for (;;) {
        errno = 0;
        const struct dirent *next = readdir(listing->stream);
        if (!next && errno != EINTR)
            return -errno;
        if (next && strcmp(next->d_name, ".") != 0 && strcmp(next->d_name, "..") != 0) {
            *entry = (gjc_os_entry){
                .name = next->d_name, .inode = next->d_ino, .type = gjc_posix_entry_type(next->d_type)};
            return 1;
        }
    }
}

void gjc_os_listing_free(gjc_os_listing *listing)
{
    GJC_POSIX_DEFER_CANCELLATION();
    if (listing)
        closedir(listing->stream);
    gjc_os_free(listing);
}
