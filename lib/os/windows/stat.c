#include "os/fnv.h"
#include "os/inode.h"
#include "os/protection.h"
#include "os/windows/file.h"
#include "os/windows/security.h"

#include <string.h>

/* The attributes that say how a file is to be kept and shown, and forbid nothing. */
#define PREFERENCES (FILE_ATTRIBUTE_HIDDEN | FILE_ATTRIBUTE_NOT_CONTENT_INDEXED)

static gjc_os_result query(gjc_os_handle fd, FILE_INFO_BY_HANDLE_CLASS kind, void *info, DWORD size)
{
    const gjc_os_result result =
        GJC_WIN_CALL("stat_fd", NULL, GetFileInformationByHandleEx(gjc_win_handle(fd), kind, info, size));
    return gjc_os_is(result, GJC_OS_ABSENT) ? GJC_OS_FAILURE(GJC_OS_STALE) : result;
}

static gjc_os_result type_with(gjc_os_handle fd, DWORD attributes)
{
    FILE_ATTRIBUTE_TAG_INFO info = {0};
    const gjc_os_result result =
        attributes & FILE_ATTRIBUTE_REPARSE_POINT ? query(fd, FileAttributeTagInfo, &info, sizeof info) : 0;
    return result < 0                                   ? result
           : IsReparseTagNameSurrogate(info.ReparseTag) ? GJC_OS_TYPE_SYMLINK
           : attributes & FILE_ATTRIBUTE_DIRECTORY      ? GJC_OS_TYPE_DIRECTORY
                                                        : GJC_OS_TYPE_FILE;
}

gjc_os_result gjc_win_type_of(gjc_os_handle fd, DWORD *attributes)
{
    FILE_BASIC_INFO info = {0};
    const gjc_os_result result = query(fd, FileBasicInfo, &info, sizeof info);
    *attributes = info.FileAttributes;
    return result < 0 ? result : type_with(fd, info.FileAttributes);
}

gjc_os_result gjc_win_identify(gjc_os_handle fd, gjc_os_stat *status)
{
    BY_HANDLE_FILE_INFORMATION info = {0};
    gjc_os_result result =
        GJC_WIN_CALL("stat_fd", NULL, GetFileInformationByHandle(gjc_win_handle(fd), &info));
    if (result < 0)
        return gjc_os_is(result, GJC_OS_ABSENT) ? GJC_OS_FAILURE(GJC_OS_STALE) : result;
    *status = (gjc_os_stat){.device = info.dwVolumeSerialNumber,
                            .inode = gjc_win_join(info.nFileIndexHigh, info.nFileIndexLow),
                            .links = info.nNumberOfLinks,
                            .size = gjc_win_join(info.nFileSizeHigh, info.nFileSizeLow)};
    /* On ReFS only all 128 bits tell files apart. Elsewhere the upper half is zero, or there is no answer. */
    FILE_ID_INFO wide = {0};
    uint64_t halves[2];
    result = query(fd, FileIdInfo, &wide, sizeof wide);
    memcpy(halves, &wide.FileId, sizeof halves);
    if (halves[1] != 0)
        status->inode = gjc_fnv(GJC_FNV_START, wide.FileId.Identifier, sizeof wide.FileId);
    return gjc_win_is_missing(result) || gjc_win_is(result, ERROR_INVALID_LEVEL) ? 0 : result;
}

gjc_os_result gjc_os_stat_fd(gjc_os_handle fd, gjc_os_stat *status)
{
    if (fd >= 0 && GetFileType(gjc_win_handle(fd)) > FILE_TYPE_DISK) {
        *status = (gjc_os_stat){.type = GJC_OS_TYPE_SPECIAL, .links = 1};
        return 0;
    }
    FILE_BASIC_INFO info = {0};
    gjc_os_stat found;
    gjc_os_result result;
    if ((result = gjc_win_identify(fd, &found)) < 0 ||
        (result = query(fd, FileBasicInfo, &info, sizeof info)) < 0 ||
        (result = type_with(fd, info.FileAttributes)) < 0)
        return result;
    found.type = (enum gjc_os_type)result;
    found.modified_ns = gjc_win_unix_ns(info.LastWriteTime.QuadPart);
    found.changed_ns =
        info.ChangeTime.QuadPart ? gjc_win_unix_ns(info.ChangeTime.QuadPart) : found.modified_ns;
    if ((result = gjc_win_read_security(fd, &found)) < 0)
        return result;
    found.mode |= 0600;
    /* On a directory these attributes only ask Explorer to show it in a special way. */
    if (found.type == GJC_OS_TYPE_DIRECTORY) {
        found.mode |= (found.mode & 0444) >> 2;
    } else {
        found.mode &= info.FileAttributes & FILE_ATTRIBUTE_READONLY ? 0444U : 0666U;
        found.mode |= info.FileAttributes & FILE_ATTRIBUTE_SYSTEM ? GJC_WIN_MARK : 0;
    }
    *status = found;
    return 0;
}

static gjc_os_result stat_named(gjc_os_handle directory, const char *path, unsigned flags,
                                gjc_os_stat *status)
{
    const gjc_os_handle fd = gjc_os_open(directory, path, GJC_OS_PIN | flags, 0);
    const gjc_os_result result = fd < 0 ? fd : gjc_os_stat_fd(fd, status);
    gjc_os_close(fd);
    return result;
}

gjc_os_result gjc_os_stat_path(gjc_os_handle directory, const char *path, gjc_os_stat *status)
{
    return stat_named(directory, path, 0, status);
}

gjc_os_result gjc_os_stat_link(gjc_os_handle directory, const char *path, gjc_os_stat *status)
{
    return stat_named(directory, path, GJC_OS_NOFOLLOW, status);
}

gjc_os_result gjc_os_identify(gjc_os_handle directory, const char *path, gjc_os_stat *status)
{
    return *path ? gjc_os_stat_link(directory, path, status) : gjc_os_stat_fd(directory, status);
}

/* There is no birth time: a file that takes a name which was in use a moment ago gets the old file's. A mount
 * point is a junction, so no directory that was opened without following is one. */
gjc_os_result gjc_os_stat_origin(gjc_os_handle fd, gjc_os_stat *status, gjc_os_origin *origin)
{
    *origin = (gjc_os_origin){.tells_mount_root = true};
    return gjc_os_stat_fd(fd, status);
}

/* NTFS keeps the generation in the file's number. */
gjc_os_result gjc_os_get_generation(gjc_os_handle fd, enum gjc_os_type type, gjc_os_generation *generation)
{
    (void)fd;
    (void)type;
    *generation = (gjc_os_generation){0};
    return 0;
}

static gjc_os_result set_attributes(gjc_os_handle fd, DWORD attributes)
{
    /* Zero would mean "unchanged", as it does for the times. */
    FILE_BASIC_INFO info = {.FileAttributes = attributes | FILE_ATTRIBUTE_NORMAL};
    return GJC_WIN_CALL("set_attributes", NULL,
                        SetFileInformationByHandle(gjc_win_handle(fd), FileBasicInfo, &info, sizeof info));
}

gjc_os_result gjc_win_change_attributes(gjc_os_handle fd, DWORD mask, DWORD values)
{
    DWORD before = 0;
    const gjc_os_result type = gjc_win_type_of(fd, &before);
    const DWORD after = (before & ~mask) | (values & mask);
    if (type < 0 || after == before)
        return type < 0 ? type : 0;
    gjc_os_result result = set_attributes(fd, after);
    if (gjc_os_is(result, GJC_OS_DENIED)) {
        /* A handle that only reads lacks the right. */
        const gjc_os_handle writer = gjc_win_open_for_attributes(fd, ".");
        result = writer < 0 ? writer : set_attributes(writer, after);
        gjc_os_close(writer);
    }
    return result;
}

void gjc_os_copy_inode_flags(gjc_os_handle directory, const char *old_name, gjc_os_handle fd)
{
    DWORD attributes = 0;
    const gjc_os_handle old = gjc_os_open(directory, old_name, GJC_OS_PIN | GJC_OS_NOFOLLOW, 0);
    if (old >= 0 && gjc_win_type_of(old, &attributes) >= 0)
        (void)gjc_win_change_attributes(fd, attributes & PREFERENCES, attributes);
    gjc_os_close(old);
}

/* Renaming and removing here ignore the attribute "read-only", and no other binds a file's owner. */
gjc_os_result gjc_os_is_protected(gjc_os_handle fd)
{
    (void)fd;
    return 0;
}
