#include "os/caches.h"

#include "os/linux/mount.h"
#include "os/linux/statx.h"
#include "os/posix/seam.h"

#include <fcntl.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#define CIFS_MAGIC 0xFF534D42
#define SMB2_MAGIC 0xFE534D42

bool gjc_os_is_on_disk(const gjc_os_stat *status)
{
    /* Every file system without a block device has the major number 0. */
    return major(status->device) != 0;
}

gjc_os_result gjc_os_refresh_name(gjc_os_handle directory, const char *path, enum gjc_os_type *type)
{
    /* Linux never links a directory, but first it looks the new name up as for an exclusive create. NFS and
     * FUSE send that lookup to the server, and it waits for a rename that is under way in the directory. */
    int linked;
    GJC_OS_CALL(linked, "refresh_name", path, linkat(AT_FDCWD, "/", directory, path, 0));
    gjc_os_stat status = {0};
    const int result = gjc_os_stat_at_server("refresh_file", directory, path, AT_SYMLINK_NOFOLLOW, &status);
    *type = status.type;
    if (result == -ENOENT || result == -ESTALE)
        return linked == -EEXIST || linked == -ESTALE || result == -ESTALE;
    return result < 0 ? result : 1;
}

gjc_os_result gjc_os_refresh_directory(gjc_os_handle directory, const char *path)
{
    return gjc_os_stat_at_server("refresh_directory", directory, path, 0, &(gjc_os_stat){0});
}

static bool is_smb(int fd)
{
    uint32_t kind;
    (void)gjc_os_file_system_kind("is_smb", fd, &kind);
    return kind == CIFS_MAGIC || kind == SMB2_MAGIC;
}

void gjc_os_drop_pages(gjc_os_handle fd)
{
    if (gjc_os_injected("drop_pages", NULL) == 0)
        (void)posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
    /* The SMB client puts a close off for a second or more, unless the file has seen a lock request. */
    struct flock no_lock = {.l_type = F_UNLCK, .l_whence = SEEK_SET, .l_start = INT64_MAX - 1, .l_len = 1};
    if (is_smb(fd))
        (void)fcntl(fd, F_OFD_SETLK, &no_lock);
}

bool gjc_os_checks_renames_on_client(gjc_os_handle directory)
{
    /* The SMB client accepts the flag, and then asks the server for a rename that replaces. */
    return is_smb(directory);
}

bool gjc_os_answers_from_open_files(gjc_os_handle fd)
{
    return is_smb(fd);
}
