/* A hold is an OFD write lock on one byte, and a guard is flock. The two ignore each other, except on a
 * network file system, where a remover's guard is a lock on another byte. */
#include "os/holders.h"

#include "os/caches.h"
#include "os/linux/byte_locks.h"
#include "os/linux/mount.h"
#include "os/posix/seam.h"
#include "os/system.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#define UNMARKED 0644
#define MARKED (01000 | UNMARKED) /* the sticky bit */
#define READABLE_BY_ALL 0444U

/* An SMB lock makes its range unreadable, so these bytes lie far beyond any content. Version 1.0 locks and
 * tests the whole file, which includes them. Old NFS servers have 31-bit offsets. */
#define HOLD_OFFSET INT64_C(0x50000000)
#define GUARD_OFFSETS_START INT64_C(0x60000000)
#define GUARD_OFFSETS INT64_C(0x10000000)

/* The file position belongs to the open file, and nothing else of ours moves it. */
#define RELEASED_POSITION INT64_C(0x70000001)

#define FUSE 0x65735546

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
    return control("lock_file", file, F_OFD_SETLK,
                   &(struct flock){.l_type = F_WRLCK, .l_start = HOLD_OFFSET, .l_len = 1});
}

gjc_os_result gjc_os_file_is_held(gjc_os_handle file)
{
    /* Asking as a reader ignores read locks, which anyone who may open the file could leave on it. */
    struct flock range = {.l_type = F_RDLCK, .l_start = HOLD_OFFSET, .l_len = 1};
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

gjc_os_result gjc_os_lock_file(gjc_os_handle file, enum gjc_os_file_lock kind)
{
    const int operation = kind == GJC_OS_EXCLUSIVE ? LOCK_EX : kind == GJC_OS_SHARED ? LOCK_SH : LOCK_UN;
    int result;
    GJC_OS_CALL(result, kind == GJC_OS_UNLOCKED ? "unlock_whole_file" : "lock_whole_file", NULL,
                flock(file, operation | LOCK_NB));
    return lock_result(result);
}

gjc_os_result gjc_os_flag_as_released(gjc_os_handle file)
{
    int64_t position;
    GJC_OS_CALL(position, "flag_as_released", NULL, lseek(file, RELEASED_POSITION, SEEK_SET));
    return position < 0 ? (gjc_os_result)position : 0;
}

gjc_os_result gjc_os_is_flagged_as_released(gjc_os_handle file)
{
    int64_t position;
    GJC_OS_CALL(position, "is_flagged_as_released", NULL, lseek(file, 0, SEEK_CUR));
    return position < 0 ? (gjc_os_result)position : position == RELEASED_POSITION;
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

/* A reader can take only shared locks. Each remover locks a random byte, and gives way if another byte is
 * locked. It does not test its own byte, because SMB would report the remover's own lock. */
static int guard_as_reader(int file)
{
    uint32_t random;
    int result = gjc_os_random(&random, sizeof random);
    if (result < 0)
        return result;
    const int64_t own = GUARD_OFFSETS_START + 1 + random % (GUARD_OFFSETS - 2);
    int64_t other;
    if ((result = gjc_os_hold_offset(file, own)) == 0 &&
        (result = gjc_os_find_offset(file, GUARD_OFFSETS_START, own, &other)) == 0)
        result = gjc_os_find_offset(file, own + 1, GUARD_OFFSETS_START + GUARD_OFFSETS, &other);
    return result == 1 || result == -EBUSY ? -EAGAIN : result;
}

/* A write lock on all of those bytes is better, because an SMB client can lose a shared lock among the
 * readers of one file. The caller checks afterwards that the name still refers to its file. */
static int guard_by_bytes(const gjc_os_removal *removal, gjc_os_private_fd *extra)
{
    const int writer = extra->is_open ? -EBUSY
                                      : gjc_os_private_open(extra, removal->directory, removal->name,
                                                            GJC_OS_WRITE | GJC_OS_NOFOLLOW, 0);
    if (writer < 0)
        return guard_as_reader(removal->file);
    return control(
        "guard_file", writer, F_OFD_SETLK,
        &(struct flock){.l_type = F_WRLCK, .l_start = GUARD_OFFSETS_START, .l_len = GUARD_OFFSETS});
}

/* NFS, SMB and 9p turn flock into a lock on the whole file. That conflicts with a hold, needs write access on
 * NFS 4, and makes the file unreadable on SMB. So flock is used only where it is known to be separate. */
static int guard_open_file(const gjc_os_removal *removal, gjc_os_private_fd *extra)
{
    const int file = removal->file;
    gjc_os_stat status;
    uint32_t kind;
    int result = gjc_os_is_local(file);
    if (result == 0 && (result = gjc_os_file_system_kind("is_local", file, &kind)) == 0 &&
        (result = gjc_os_stat_fd(file, &status)) == 0)
        result = kind == FUSE || gjc_os_is_on_disk(&status);
    return result < 0 ? result : result ? gjc_os_guard_file(file) : guard_by_bytes(removal, extra);
}

gjc_os_result gjc_os_guard_removal(const gjc_os_removal *removal, gjc_os_private_fd *extra)
{
    const bool all_can_open = removal->file >= 0 && (removal->mode & READABLE_BY_ALL) == READABLE_BY_ALL;
    const int result = all_can_open ? 0 : guard_name(removal, extra);
    return result < 0 ? result : removal->file < 0 ? -ENOTSUP : guard_open_file(removal, extra);
}
