/* A hold is an OFD write lock on the whole file, and a guard is flock. On Linux the two ignore each other. */
#include "os/holders.h"

#include "os/linux/byte_locks.h"
#include "os/posix/seam.h"

#include <fcntl.h>
#include <sys/file.h>

#define UNMARKED 0644
#define MARKED (01000 | UNMARKED) /* the sticky bit */
#define READABLE_BY_ALL 0444U

static int lock_result(int result)
{
    if (result == -EACCES)
        return -EAGAIN;
    return result == -ENOLCK || result == -ENOSYS || result == -EINVAL ? -ENOTSUP : result;
}

static int control(const char *call, int fd, int command, struct flock *range)
{
    int result;
    GJC_OS_CALL(result, call, NULL, fcntl(fd, command, range));
    return lock_result(result);
}

gjc_os_result gjc_os_hold_file(gjc_os_handle file)
{
    return control("lock_file", file, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK});
}

gjc_os_result gjc_os_file_is_held(gjc_os_handle file)
{
    /* Asking as a reader ignores read locks, which anyone who may open the file could leave on it. */
    struct flock range = {.l_type = F_RDLCK};
    const int result = control("file_is_locked", file, F_OFD_GETLK, &range);
    return result < 0 ? gjc_os_never_absent(result) : range.l_type != F_UNLCK;
}

gjc_os_result gjc_os_guard_file(gjc_os_handle file)
{
    int result;
    GJC_OS_CALL(result, "guard_file", NULL, flock(file, LOCK_EX | LOCK_NB));
    /* NFS makes it a write lock, and so refuses a reader's descriptor. */
    return result == -EBADF ? -ENOTSUP : lock_result(result);
}

void gjc_os_unguard_file(gjc_os_handle file)
{
    (void)gjc_os_injected("unguard_file", NULL);
    (void)flock(file, LOCK_UN);
}

int gjc_os_hold_offset(int fd, int64_t offset)
{
    return control("hold_offset", fd, F_OFD_SETLK,
                   &(struct flock){.l_type = F_RDLCK, .l_start = offset, .l_len = 1});
}

int gjc_os_drop_offset(int fd, int64_t offset)
{
    return control("drop_offset", fd, F_OFD_SETLK,
                   &(struct flock){.l_type = F_UNLCK, .l_start = offset, .l_len = 1});
}

int gjc_os_find_offset(int fd, int64_t low, int64_t high, int64_t *offset)
{
    struct flock range = {.l_type = F_WRLCK, .l_start = low, .l_len = high - low};
    const int result = control("find_offset", fd, F_OFD_GETLK, &range);
    if (result < 0 || range.l_type == F_UNLCK)
        return result;
    *offset = range.l_start;
    return range.l_len == 1 ? 1 : -EBUSY;
}

gjc_os_result gjc_os_set_holder_mark(gjc_os_handle file, bool is_marked)
{
    return gjc_os_set_mode(file, is_marked ? MARKED : UNMARKED);
}

bool gjc_os_has_holder_mark(const gjc_os_stat *status)
{
    return status->mode == MARKED;
}

/* For a file that not every remover can open: each locks the name's offset on the directory, and gives way if
 * another has it too. Other programs use flock on directories, but not such offsets. */
static int guard_name(const gjc_os_removal *removal, gjc_os_private_fd *directory)
{
    int64_t offset = GJC_OS_FIRST_GUARD_OFFSET + (int64_t)(removal->name_hash >> 3);
    const int fd = gjc_os_private_open(directory, removal->directory, ".", GJC_OS_DIRECTORY, 0);
    int result = fd < 0 ? fd : gjc_os_hold_offset(fd, offset);
    if (result == 0)
        result = gjc_os_find_offset(fd, offset, offset + 1, &offset);
    return result == 1 ? -EAGAIN : result == -EACCES || result == -ENOTSUP || result == -EBUSY ? 0 : result;
}

gjc_os_result gjc_os_guard_removal(const gjc_os_removal *removal, gjc_os_private_fd *extra)
{
    const bool all_can_open = removal->file >= 0 && (removal->mode & READABLE_BY_ALL) == READABLE_BY_ALL;
    const int result = all_can_open ? 0 : guard_name(removal, extra);
    return result < 0 ? result : removal->file < 0 ? -ENOTSUP : gjc_os_guard_file(removal->file);
}
