/* A hold is an OFD write lock on one byte, and a guard is flock. Where the two are in each other's way, a
 * remover's guard is a lock on other bytes. */
#include "os/posix/holders.h"

#include "os/posix/byte_locks.h"
#include "os/posix/seam.h"
#include "os/system.h"

#include <sys/file.h>
#include <unistd.h>

#define UNMARKED 0644
#define MARKED (01000 | UNMARKED) /* the sticky bit */

/* An SMB lock makes its range unreadable, so these bytes lie far beyond any content. Version 1.0 locks and
 * tests the whole file, which includes them. Old NFS servers have 31-bit offsets. */
#define HOLD_OFFSET INT64_C(0x50000000)
#define GUARD_OFFSETS_START INT64_C(0x60000000)
#define GUARD_OFFSETS INT64_C(0x10000000)

/* The file position belongs to the open file, and nothing else of ours moves it. */
#define RELEASED_POSITION INT64_C(0x70000001)

static int lock_result(int result)
{
    if (result == -EACCES)
        return -EAGAIN;
    return result == -ENOLCK || result == -ENOSYS || result == -EINVAL || result == -EOPNOTSUPP ? -ENOTSUP
                                                                                                : result;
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

int gjc_posix_find_hold(gjc_os_handle file, struct flock *range)
{
    /* Asking as a reader ignores read locks, which anyone who may open the file could leave on it. */
    *range = (struct flock){.l_type = F_RDLCK, .l_start = HOLD_OFFSET, .l_len = 1};
    return gjc_os_never_absent(control("file_is_locked", file, F_OFD_GETLK, range));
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
    const int result = gjc_os_set_mode(file, is_marked ? MARKED : UNMARKED);
#ifdef EFTYPE
    /* chmod(2) lets a BSD keep the sticky bit on files for root. */
    if (result == -EFTYPE)
        return gjc_os_set_mode(file, UNMARKED);
#endif
    return result;
}

bool gjc_os_has_holder_mark(const gjc_os_stat *status)
{
    return status->mode == MARKED;
}

int gjc_posix_guard_name(int fd, uint64_t name_hash)
{
    int64_t offset = GJC_OS_FIRST_GUARD_OFFSET + (int64_t)(name_hash >> 3);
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
int gjc_posix_guard_by_bytes(const gjc_os_removal *removal, gjc_os_private_fd *extra)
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
