/* Every handle shares reading, writing and deleting, so that it stands in nobody's way. */
#include "os/beneath.h"
#include "os/windows/file.h"
#include "os/windows/native_path.h"
#include "os/windows/security.h"

#include <winioctl.h>

#define SHARE_ALL ((ULONG)(FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE))

/* What FSCTL_GET_REPARSE_POINT gives. A symlink has flags before its names, and a junction has none. */
struct reparse_data {
    ULONG tag;
    USHORT length, reserved;
    USHORT target_offset, target_length, shown_offset, shown_length;
    wchar_t rest[MAXIMUM_REPARSE_DATA_BUFFER_SIZE / sizeof(wchar_t)];
};

static gjc_os_result open_once(gjc_win_path *native, const char *path, const gjc_win_opening *how)
{
    const USHORT size = (USHORT)(native->length * sizeof(wchar_t));
    UNICODE_STRING name = {size, size, native->text};
    OBJECT_ATTRIBUTES object = {.Length = sizeof(OBJECT_ATTRIBUTES),
                                .RootDirectory = native->root,
                                .ObjectName = &name,
                                .Attributes = OBJ_CASE_INSENSITIVE,
                                .SecurityDescriptor = how->security};
    const ULONG options = how->options | (how->is_overlapped ? 0U : FILE_SYNCHRONOUS_IO_NONALERT) |
                          (native->must_be_directory ? FILE_DIRECTORY_FILE : 0U);
    HANDLE file = NULL;
    IO_STATUS_BLOCK outcome;
    const gjc_os_result result =
        GJC_NT_CALL(how->call, path,
                    NtCreateFile(&file, how->access | SYNCHRONIZE | FILE_READ_ATTRIBUTES, &object, &outcome,
                                 NULL, how->attributes, SHARE_ALL & ~how->unshared,
                                 how->creates ? FILE_CREATE : FILE_OPEN, options, NULL, 0));
    return result < 0 ? result : gjc_win_from_handle(file);
}

gjc_os_result gjc_win_open(gjc_os_handle directory, const char *path, gjc_win_opening how)
{
    gjc_win_path native;
    gjc_os_result result = gjc_win_path_make(directory, path, &native);
    /* No file can have such a name. */
    if (!how.creates && gjc_win_is(result, ERROR_INVALID_NAME))
        return GJC_WIN_FAILURE_AS(GJC_OS_ABSENT, ERROR_INVALID_NAME);
    if (result < 0)
        return result;
    for (gjc_win_retries retries = {0};;) {
        result = open_once(&native, path, &how);
        /* A file that another program has deleted keeps its name until its last handle is closed. */
        if (!gjc_os_is(result, GJC_OS_IN_USE) && !(how.creates && gjc_win_is(result, ERROR_DELETE_PENDING)))
            return result;
        if (how.is_at_once || !gjc_win_pause(&retries))
            return GJC_WIN_FAILURE_AS(how.is_at_once ? GJC_OS_WOULD_WAIT : GJC_OS_IN_USE,
                                      gjc_os_native_code(result));
    }
}

gjc_os_result gjc_win_open_for_attributes(gjc_os_handle directory, const char *path)
{
    return gjc_win_open(directory, path,
                        (gjc_win_opening){.call = "open_to_change",
                                          .access = FILE_WRITE_ATTRIBUTES,
                                          .options = FILE_OPEN_REPARSE_POINT});
}

static gjc_os_result create(gjc_os_handle directory, const char *path, gjc_win_opening how, uint32_t mode)
{
    gjc_win_security security;
    if (!(mode & GJC_WIN_OTHER_USERS)) {
        const gjc_os_result result = gjc_win_private_security(&security, how.options & FILE_DIRECTORY_FILE);
        if (result < 0)
            return result;
        how.security = &security.descriptor;
    }
    how.creates = true;
    how.options |= FILE_OPEN_REPARSE_POINT;
    const gjc_os_result result = gjc_win_open(directory, path, how);
    return gjc_os_is(result, GJC_OS_IS_DIRECTORY) ? GJC_OS_FAILURE(GJC_OS_EXISTS) : result;
}

gjc_os_result gjc_os_make_directory(gjc_os_handle directory, const char *path, uint32_t mode)
{
    const gjc_os_handle fd = create(
        directory, path, (gjc_win_opening){.call = "make_directory", .options = FILE_DIRECTORY_FILE}, mode);
    gjc_os_close(fd);
    /* Making the top directory of a drive or a share is denied. */
    const bool may_exist = gjc_os_is(fd, GJC_OS_NOT_DIRECTORY) || gjc_os_is(fd, GJC_OS_DENIED);
    return may_exist && gjc_os_stat_link(directory, path, &(gjc_os_stat){0}) == 0
               ? GJC_OS_FAILURE(GJC_OS_EXISTS)
           : fd < 0 ? fd
                    : 0;
}

/* Takes a handle that was opened without following. Other reparse points than links, such as a cloud drive's,
 * have their content only if they are followed. */
static gjc_os_result check_unfollowed(gjc_os_handle fd, unsigned flags, gjc_win_opening how)
{
    DWORD attributes = 0;
    gjc_os_result result = gjc_win_type_of(fd, &attributes);
    if (result == GJC_OS_TYPE_SYMLINK && (flags & GJC_OS_DIRECTORY))
        result = GJC_OS_FAILURE(GJC_OS_NOT_DIRECTORY);
    if (result >= 0 && ((flags & GJC_OS_PIN) || !(attributes & FILE_ATTRIBUTE_REPARSE_POINT)))
        return fd;
    how.options &= ~(ULONG)FILE_OPEN_REPARSE_POINT;
    if (result >= 0)
        result = result == GJC_OS_TYPE_SYMLINK ? GJC_OS_FAILURE(GJC_OS_SYMLINK) : gjc_win_open(fd, ".", how);
    gjc_os_close(fd);
    return result;
}

gjc_os_result gjc_os_open(gjc_os_handle directory, const char *path, unsigned flags, uint32_t mode)
{
    if (flags & GJC_OS_UNNAMED)
        return GJC_OS_FAILURE(GJC_OS_UNSUPPORTED);
    const bool writes = flags & (GJC_OS_WRITE | GJC_OS_CREATE);
    gjc_win_opening how = {
        .call = flags & GJC_OS_CREATE ? "create" : "open",
        .access = flags & GJC_OS_PIN ? READ_CONTROL : FILE_GENERIC_READ | (writes ? FILE_GENERIC_WRITE : 0),
        .options = (flags & GJC_OS_DIRECTORY ? FILE_DIRECTORY_FILE : 0U) |
                   (writes ? FILE_NON_DIRECTORY_FILE : 0U) |
                   (flags & GJC_OS_NOFOLLOW ? FILE_OPEN_REPARSE_POINT : 0U),
        .is_at_once = flags & GJC_OS_AT_ONCE,
    };
    if (flags & GJC_OS_CREATE) {
        how.attributes = mode & 0200 ? FILE_ATTRIBUTE_NORMAL : FILE_ATTRIBUTE_READONLY;
        return create(directory, path, how, mode);
    }
    gjc_os_handle fd = gjc_win_open(directory, path, how);
    if (gjc_os_is(fd, GJC_OS_DENIED) && (flags & GJC_OS_PIN)) {
        how.access = 0;
        fd = gjc_win_open(directory, path, how);
    }
    return fd >= 0 && (flags & GJC_OS_NOFOLLOW) ? check_unfollowed(fd, flags, how) : fd;
}

/* The kernel cannot follow a symlink and yet stay beneath a directory. */
gjc_os_result gjc_os_open_beneath(gjc_os_handle directory, const char *path, bool follows_symlinks)
{
    (void)directory;
    (void)path;
    (void)follows_symlinks;
    return GJC_OS_FAILURE(GJC_OS_UNSUPPORTED);
}

static gjc_os_result read_target(gjc_os_handle fd, char target[GJC_OS_PATH_MAX])
{
    struct reparse_data data = {0};
    DWORD size = 0;
    const gjc_os_result result = GJC_WIN_CALL("read_link", NULL,
                                              DeviceIoControl(gjc_win_handle(fd), FSCTL_GET_REPARSE_POINT,
                                                              NULL, 0, &data, sizeof data, &size, NULL));
    if (result < 0)
        return result;
    const size_t start = (data.tag == IO_REPARSE_TAG_SYMLINK ? sizeof(ULONG) : 0) + data.target_offset;
    if ((data.tag != IO_REPARSE_TAG_SYMLINK && data.tag != IO_REPARSE_TAG_MOUNT_POINT) ||
        offsetof(struct reparse_data, rest) + start + data.target_length > size)
        return GJC_OS_FAILURE(GJC_OS_UNSUPPORTED);
    return gjc_win_path_show(data.rest + start / sizeof(wchar_t), data.target_length / sizeof(wchar_t),
                             target);
}

gjc_os_result gjc_os_read_link(gjc_os_handle directory, const char *path, char target[GJC_OS_PATH_MAX])
{
    const gjc_os_handle fd =
        *path ? gjc_os_open(directory, path, GJC_OS_PIN | GJC_OS_NOFOLLOW, 0) : directory;
    gjc_os_result result = fd < 0 ? fd : gjc_win_type_of(fd, &(DWORD){0});
    if (result >= 0)
        result = result == GJC_OS_TYPE_SYMLINK ? read_target(fd, target)
                                               : GJC_WIN_FAILURE(ERROR_NOT_A_REPARSE_POINT);
    if (*path)
        gjc_os_close(fd);
    return result;
}
