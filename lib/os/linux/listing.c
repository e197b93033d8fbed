#include "os/listing.h"

#include "os/memory.h"
#include "os/posix/seam.h"
#include "os/posix/stat.h"

#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* What getdents64(2) fills in. Unlike opendir(), it needs no stat and no allocation outside the seam. */
struct kernel_entry {
    uint64_t inode;
    int64_t next_offset;
    uint16_t length;
    uint8_t type;
    char name[];
};

struct gjc_os_listing {
    int fd;
    size_t position;
    size_t filled;
    _Alignas(struct kernel_entry) char entries[32768];
};

gjc_os_result gjc_os_listing_open(gjc_os_handle directory, const char *path, unsigned flags,
                                  gjc_os_listing **listing)
{
    const int fd = gjc_os_open(directory, path, flags | GJC_OS_DIRECTORY, 0);
    if (fd < 0)
        return fd;
    gjc_os_listing *opened = gjc_os_realloc(NULL, sizeof *opened);
    if (!opened) {
        gjc_os_close(fd);
        return -ENOMEM;
    }
    opened->fd = fd;
    opened->position = opened->filled = 0;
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
        if (listing->position == listing->filled) {
            int filled;
            GJC_OS_CALL(filled, "list", NULL,
                        (int)syscall(SYS_getdents64, listing->fd, listing->entries, sizeof listing->entries));
            if (filled <= 0)
                return filled;
            listing->position = 0;
            listing->filled = (size_t)filled;
        }
        const struct kernel_entry *next = (const void *)(listing->entries + listing->position);
        listing->position += next->length;
        if (strcmp(next->name, ".") != 0 && strcmp(next->name, "..") != 0) {
            *entry = (gjc_os_entry){
                .name = next->name, .inode = next->inode, .type = gjc_posix_entry_type(next->type)};
            return 1;
        }
    }
}

void gjc_os_listing_free(gjc_os_listing *listing)
{
    if (listing)
        gjc_os_close(listing->fd);
    gjc_os_free(listing);
}
