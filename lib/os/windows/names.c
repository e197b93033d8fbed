/* Renaming, linking and removing. Each opens the file and then acts on the handle.
 *
 * That handle does not share deletion. So the file keeps its name in between, and of two processes that
 * rename one name only one succeeds. */
#include "os/listing.h"
#include "os/system.h"
#include "os/windows/file.h"
#include "os/windows/native_path.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* From the documentation of NtSetInformationFile(). The extended classes came with Windows 10, and only local
 * NTFS and ReFS volumes have them. */
enum {
    CLASS_RENAME = 10,
    CLASS_LINK = 11,
    CLASS_DELETE = 13,
    CLASS_DELETE_EXTENDED = 64,
    CLASS_RENAME_EXTENDED = 65,

    RENAME_REPLACES = 0x01,
    RENAME_OVER_OPEN_FILE = 0x02,
    RENAME_OVER_READ_ONLY = 0x40,

    DELETE_FILE = 0x01,
    DELETE_NAME_AT_ONCE = 0x02,
    DELETE_READ_ONLY = 0x10,
};

struct new_name {
    ULONG flags;
    HANDLE root;
    ULONG size;
    wchar_t text[GJC_WIN_PATH_ROOM];
};

static gjc_os_result set(const char *call, const char *path, gjc_os_handle fd, int kind, void *info,
                         size_t size)
{
    return GJC_NT_CALL(call, path,
                       NtSetInformationFile(gjc_win_handle(fd), &(IO_STATUS_BLOCK){0}, info, (ULONG)size,
                                            (FILE_INFORMATION_CLASS)kind));
}

static gjc_os_result open_to_change(gjc_os_handle directory, const char *path, ACCESS_MASK access,
                                    ULONG options)
{
    return gjc_win_open(directory, path,
                        (gjc_win_opening){.call = "open_to_change",
                                          .access = access,
                                          .unshared = FILE_SHARE_DELETE,
                                          .options = options | FILE_OPEN_REPARSE_POINT});
}

/* Not inlined, as its buffers would then be on the stack together with its caller's. */
__attribute__((noinline)) static gjc_os_result make_name(gjc_os_handle directory, const char *path,
                                                         struct new_name *name)
{
    gjc_win_path native;
    const gjc_os_result result = gjc_win_path_make(directory, path, &native);
    if (result < 0)
        return result;
    name->root = native.root;
    name->size = (ULONG)(native.length * sizeof(wchar_t));
    memcpy(name->text, native.text, name->size);
    return 0;
}

static gjc_os_result set_name(const char *call, const char *path, gjc_os_handle fd, int kind,
                              struct new_name *name)
{
    return set(call, path, fd, kind, name, offsetof(struct new_name, text) + name->size + sizeof(ULONG));
}

/* For a network volume, which takes no directory handle in a new name. */
__attribute__((noinline)) static gjc_os_result make_whole_name(gjc_os_handle directory, const char *path,
                                                               struct new_name *name)
{
    char whole[GJC_OS_PATH_MAX];
    const gjc_os_result length = gjc_win_path_of(directory, whole);
    if (length < 0)
        return length;
    const size_t room = sizeof whole - (size_t)length;
    return (size_t)snprintf(whole + length, room, "\\%s", path) < room ? make_name(GJC_OS_CWD, whole, name)
                                                                       : GJC_OS_FAILURE(GJC_OS_NAME_TOO_LONG);
}

__attribute__((noinline)) static gjc_os_result give_name(const char *call, gjc_os_handle fd, int kind,
                                                         ULONG flags, gjc_os_handle directory,
                                                         const char *path)
{
    struct new_name name = {.flags = flags};
    gjc_os_result result = make_name(directory, path, &name);
    if (result == 0)
        result = set_name(call, path, fd, kind, &name);
    if (!name.root || !gjc_win_is(result, ERROR_INVALID_PARAMETER) || kind == CLASS_RENAME_EXTENDED ||
        make_whole_name(directory, path, &name) < 0)
        return result;
    return set_name(call, path, fd, kind, &name);
}

static gjc_os_result make_writable(gjc_os_handle directory, const char *path)
{
    const gjc_os_handle fd = gjc_win_open_for_attributes(directory, path);
    const gjc_os_result result = fd < 0 ? fd : gjc_win_change_attributes(fd, FILE_ATTRIBUTE_READONLY, 0);
    gjc_os_close(fd);
    return result;
}

static gjc_os_result replace(gjc_os_handle fd, gjc_os_handle directory, const char *path)
{
    gjc_os_result result =
        give_name("replace_open_file", fd, CLASS_RENAME_EXTENDED,
                  RENAME_REPLACES | RENAME_OVER_OPEN_FILE | RENAME_OVER_READ_ONLY, directory, path);
    const bool is_plain = gjc_win_is_missing(result);
    if (is_plain)
        result = give_name("rename", fd, CLASS_RENAME, RENAME_REPLACES, directory, path);
    gjc_os_stat target;
    if (!gjc_os_is(result, GJC_OS_DENIED) || gjc_os_stat_link(directory, path, &target) < 0)
        return result;
    /* The system answers "access denied" for all of these, and also for a target that is open. */
    if (target.type == GJC_OS_TYPE_DIRECTORY) {
        if (gjc_win_type_of(fd, &(DWORD){0}) != GJC_OS_TYPE_DIRECTORY)
            return GJC_OS_FAILURE(GJC_OS_IS_DIRECTORY);
        const gjc_os_result removed = gjc_os_remove_directory(directory, path);
        return removed < 0 ? removed : give_name("rename", fd, CLASS_RENAME, 0, directory, path);
    }
    if (is_plain && !(target.mode & 0200))
        (void)make_writable(directory, path);
    return result;
}

/* "Access denied" is also the answer while the target is open, or a file in a directory that is to move. It
 * is final if we have no right to delete the target. */
static bool may_pass(gjc_os_result result, gjc_os_handle directory, const char *target)
{
    if (!gjc_os_is(result, GJC_OS_DENIED))
        return gjc_os_is(result, GJC_OS_IN_USE) || gjc_win_is(result, ERROR_DELETE_PENDING);
    const gjc_os_handle fd = gjc_win_open(
        directory, target,
        (gjc_win_opening){
            .call = "test_rights", .access = DELETE, .options = FILE_OPEN_REPARSE_POINT, .is_at_once = true});
    gjc_os_close(fd);
    return !gjc_os_is(fd, GJC_OS_DENIED);
}

gjc_os_result gjc_os_rename(gjc_os_handle from_directory, const char *from, gjc_os_handle to_directory,
                            const char *to, enum gjc_os_rename how)
{
    if (how == GJC_OS_EXCHANGE)
        return GJC_OS_FAILURE(GJC_OS_UNSUPPORTED);
    for (gjc_win_retries retries = {0};;) {
        const gjc_os_handle fd = open_to_change(from_directory, from, DELETE, 0);
        if (fd < 0)
            return fd;
        const gjc_os_result result =
            how == GJC_OS_REPLACE ? replace(fd, to_directory, to)
                                  : give_name("rename_no_replace", fd, CLASS_RENAME, 0, to_directory, to);
        gjc_os_close(fd);
        if (!may_pass(result, to_directory, to) || !gjc_win_pause(&retries))
            return gjc_win_is(result, ERROR_DELETE_PENDING) ? GJC_OS_FAILURE(GJC_OS_IN_USE) : result;
    }
}

gjc_os_result gjc_os_link(gjc_os_handle from_directory, const char *from, gjc_os_handle to_directory,
                          const char *to)
{
    /* CreateHardLink() asks for this right too. */
    const gjc_os_handle fd = gjc_win_open_for_attributes(from_directory, from);
    const gjc_os_result result = fd < 0 ? fd : give_name("link", fd, CLASS_LINK, 0, to_directory, to);
    gjc_os_close(fd);
    return gjc_win_is_missing(result) ? GJC_OS_FAILURE(GJC_OS_UNSUPPORTED) : result;
}

gjc_os_result gjc_os_link_unnamed(gjc_os_handle fd, gjc_os_handle directory, const char *path)
{
    (void)fd;
    (void)directory;
    (void)path;
    return GJC_OS_FAILURE(GJC_OS_UNSUPPORTED);
}

/* Gives the file a name of no importance in the same directory. */
static gjc_os_result move_aside(gjc_os_handle fd, gjc_os_handle directory, const char *path)
{
    uint64_t random;
    const gjc_os_result result = gjc_os_random(&random, sizeof random);
    char aside[GJC_OS_PATH_MAX + sizeof GJC_WIN_DELETED + 32];
    snprintf(aside, sizeof aside, "%s\\..\\" GJC_WIN_DELETED "%016" PRIx64, path, random);
    return result < 0 ? result : give_name("move_deleted", fd, CLASS_RENAME, 0, directory, aside);
}

/* Without the extended class a deleted file keeps its name while anyone has it open, so it is moved aside
 * first. It is deleted when this handle is closed, also by our death. */
static gjc_os_result remove_plainly(gjc_os_handle directory, const char *path, DWORD attributes)
{
    if (attributes & FILE_ATTRIBUTE_READONLY)
        (void)make_writable(directory, path);
    const bool is_directory = attributes & FILE_ATTRIBUTE_DIRECTORY;
    const gjc_os_handle fd =
        open_to_change(directory, path, DELETE,
                       is_directory ? FILE_DIRECTORY_FILE : FILE_NON_DIRECTORY_FILE | FILE_DELETE_ON_CLOSE);
    /* Only this call tells that a directory is not empty. */
    const gjc_os_result result = fd < 0 ? fd
                                 : is_directory
                                     ? set("remove_directory", path, fd, CLASS_DELETE, &(BOOLEAN){TRUE}, 1)
                                     : 0;
    if (result == 0)
        (void)move_aside(fd, directory, path);
    gjc_os_close(fd);
    return result;
}

static gjc_os_result remove_name(gjc_os_handle directory, const char *path, bool is_directory)
{
    const gjc_os_handle fd = open_to_change(directory, path, DELETE, 0);
    DWORD attributes = 0;
    gjc_os_result result = fd < 0 ? fd : gjc_win_type_of(fd, &attributes);
    if (result >= 0 && (result == GJC_OS_TYPE_DIRECTORY) != is_directory)
        result = is_directory ? GJC_OS_FAILURE(GJC_OS_NOT_DIRECTORY) : GJC_OS_FAILURE(GJC_OS_IS_DIRECTORY);
    ULONG flags = DELETE_FILE | DELETE_NAME_AT_ONCE | DELETE_READ_ONLY;
    const bool is_tried = result >= 0;
    if (is_tried)
        result = set("unlink", path, fd, CLASS_DELETE_EXTENDED, &flags, sizeof flags);
    gjc_os_close(fd);
    return is_tried && gjc_win_is_missing(result) ? remove_plainly(directory, path, attributes) : result;
}

/* A file cannot be deleted while a scanner has it mapped, or while it runs. */
gjc_os_result gjc_os_unlink(gjc_os_handle directory, const char *path)
{
    for (gjc_win_retries retries = {0};;) {
        const gjc_os_result result = remove_name(directory, path, false);
        if (!gjc_os_is(result, GJC_OS_NOT_PERMITTED) || !gjc_win_pause(&retries))
            return result;
    }
}

static bool has_only_deleted_files(gjc_os_handle directory, const char *path)
{
    const gjc_os_handle fd = gjc_os_open(directory, path, GJC_OS_DIRECTORY | GJC_OS_NOFOLLOW, 0);
    const bool is_empty = fd >= 0 && gjc_os_has_entries(fd) == 0;
    gjc_os_close(fd);
    return is_empty;
}

gjc_os_result gjc_os_remove_directory(gjc_os_handle directory, const char *path)
{
    for (gjc_win_retries retries = {0};;) {
        const gjc_os_result result = remove_name(directory, path, true);
        if (!gjc_os_is(result, GJC_OS_NOT_EMPTY) || !has_only_deleted_files(directory, path) ||
            !gjc_win_pause(&retries))
            return result;
    }
}
