/* The entries of a directory, without "." and "..", in the file system's order. */
#ifndef GJC_OS_LISTING_H
#define GJC_OS_LISTING_H

#include "os/fs.h"

typedef struct gjc_os_listing gjc_os_listing;

typedef struct gjc_os_entry {
    const char *name; /* valid until the next entry is read */
    uint64_t inode;
    enum gjc_os_type type;
} gjc_os_entry;

gjc_os_result gjc_os_listing_open(gjc_os_handle directory, const char *path, unsigned flags,
                                  gjc_os_listing **listing);

/* The listed directory, to reach entries through. The listing owns it. */
gjc_os_handle gjc_os_listing_fd(const gjc_os_listing *listing);

/* Gives 1 with an entry, 0 at the end, or GJC_OS_ABSENT if the directory has been removed. */
gjc_os_result gjc_os_listing_next(gjc_os_listing *listing, gjc_os_entry *entry);

void gjc_os_listing_free(gjc_os_listing *listing);

/* Gives 1 if the directory has an entry, or 0 if it is empty. */
static inline gjc_os_result gjc_os_has_entries(gjc_os_handle directory)
{
    gjc_os_listing *listing = NULL;
    gjc_os_result result = gjc_os_listing_open(directory, ".", 0, &listing);
    if (result == 0)
        result = gjc_os_listing_next(listing, &(gjc_os_entry){0});
    gjc_os_listing_free(listing);
    return result;
}

#endif
