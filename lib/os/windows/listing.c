#include "os/listing.h"

#include "os/memory.h"
#include "os/windows/file.h"
#include "os/windows/text.h"

#include <string.h>

struct gjc_os_listing {
    gjc_os_handle fd;
    const FILE_ID_BOTH_DIR_INFO *next; /* NULL if more must be read */
    char name[GJC_OS_NAME_MAX + 1];
    _Alignas(FILE_ID_BOTH_DIR_INFO) char entries[32768];
};

gjc_os_result gjc_os_listing_open(gjc_os_handle directory, const char *path, unsigned flags,
                                  gjc_os_listing **listing)
{
    const gjc_os_handle fd = gjc_os_open(directory, path, flags | GJC_OS_DIRECTORY, 0);
    if (fd < 0)
        return fd;
    gjc_os_listing *opened = gjc_os_realloc(NULL, sizeof *opened);
    if (!opened) {
        gjc_os_close(fd);
        return GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    }
    opened->fd = fd;
    opened->next = NULL;
    *listing = opened;
    return 0;
}

gjc_os_handle gjc_os_listing_fd(const gjc_os_listing *listing)
{
    return listing->fd;
}

static enum gjc_os_type type_of(const FILE_ID_BOTH_DIR_INFO *found)
{
    /* For a reparse point, that field holds the tag. */
    if ((found->FileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) && IsReparseTagNameSurrogate(found->EaSize))
        return GJC_OS_TYPE_SYMLINK;
    return found->FileAttributes & FILE_ATTRIBUTE_DIRECTORY ? GJC_OS_TYPE_DIRECTORY : GJC_OS_TYPE_FILE;
}

static bool is_shown(const char *name)
{
    return strcmp(name, ".") != 0 && strcmp(name, "..") != 0 &&
           (strncmp(name, GJC_WIN_DELETED, strlen(GJC_WIN_DELETED)) != 0 ||
            strlen(name) != strlen(GJC_WIN_DELETED) + 2 * sizeof(uint64_t));
}

gjc_os_result gjc_os_listing_next(gjc_os_listing *listing, gjc_os_entry *entry)
{
    for (;;) {
        if (!listing->next) {
            const gjc_os_result result = GJC_WIN_CALL(
                "list", NULL,
                GetFileInformationByHandleEx(gjc_win_handle(listing->fd), FileIdBothDirectoryInfo,
                                             listing->entries, sizeof listing->entries));
            /* The second is the answer for an empty volume, whose top directory has no "." either. */
            if (result < 0)
                return gjc_win_is(result, ERROR_NO_MORE_FILES) || gjc_win_is(result, ERROR_FILE_NOT_FOUND)
                           ? 0
                           : result;
            listing->next = (const void *)listing->entries;
        }
        const FILE_ID_BOTH_DIR_INFO *found = listing->next;
        const void *following = (const char *)found + found->NextEntryOffset;
        listing->next = found->NextEntryOffset ? following : NULL;
        const gjc_os_result length = gjc_win_narrow(found->FileName, found->FileNameLength / sizeof(wchar_t),
                                                    listing->name, sizeof listing->name);
        if (length < 0)
            return length;
        if (is_shown(listing->name)) {
            *entry = (gjc_os_entry){listing->name, (uint64_t)found->FileId.QuadPart, type_of(found)};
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
