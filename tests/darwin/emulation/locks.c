/* kern_lockf.c and kern_descrip.c: a flock is a lock on all bytes in the list that OFD locks are in, under an
 * owner of its own. So the two kinds conflict, even through one open file.
 *
 * Linux keeps them apart. Here a flock is shown by a read lock on one of the last two bytes, and each kind
 * looks for the other before and after it is taken. */
#include "inside.h"

#include <fcntl.h>
#include <string.h>
#include <sys/file.h>

#define EXCLUSIVE_MARK (INT64_MAX - 1)
#define SHARED_MARK INT64_MAX

static int set(int fd, short type, off_t start, off_t length)
{
    return fcntl(fd, F_OFD_SETLK, &(struct flock){.l_type = type, .l_start = start, .l_len = length});
}

static bool others_block(int fd, short type, off_t start, off_t length)
{
    struct flock range = {.l_type = type, .l_start = start, .l_len = length};
    return fcntl(fd, F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK;
}

/* Gives the type of a flock that is in the way of a byte lock, or F_UNLCK. */
static short blocking_flock(int fd, short type)
{
    char own[2048];
    read_text(own, sizeof own, "/proc/thread-self/fdinfo/%d", fd);
    if (strstr(own, "FLOCK  ADVISORY  WRITE") || others_block(fd, F_WRLCK, EXCLUSIVE_MARK, 1))
        return F_WRLCK;
    const bool is_shared = strstr(own, "FLOCK ") || others_block(fd, F_WRLCK, SHARED_MARK, 1);
    return is_shared && type == F_WRLCK ? F_RDLCK : F_UNLCK;
}

static bool bytes_block(int fd, bool is_exclusive)
{
    char own[2048];
    read_text(own, sizeof own, "/proc/thread-self/fdinfo/%d", fd);
    return strstr(own, "OFDLCK ADVISORY  WRITE") ||
           others_block(fd, is_exclusive ? F_WRLCK : F_RDLCK, 0, EXCLUSIVE_MARK);
}

int darwin_flock(int fd, int operation)
{
    if (operation & LOCK_UN) {
        set(fd, F_UNLCK, EXCLUSIVE_MARK, 2);
        const int result = flock(fd, operation);
        post_unlock(fd);
        return result;
    }
    const bool is_exclusive = operation & LOCK_EX;
    if (bytes_block(fd, is_exclusive))
        return fail(EAGAIN);
    if (flock(fd, operation) < 0)
        return -1;
    set(fd, F_UNLCK, EXCLUSIVE_MARK, 2);
    set(fd, F_RDLCK, is_exclusive ? EXCLUSIVE_MARK : SHARED_MARK, 1);
    if (!bytes_block(fd, is_exclusive))
        return 0;
    set(fd, F_UNLCK, EXCLUSIVE_MARK, 2);
    flock(fd, LOCK_UN);
    return fail(EAGAIN);
}

static int get_lock(int fd, struct flock *range)
{
    const short type = range->l_type;
    if (fcntl(fd, F_OFD_GETLK, range) < 0)
        return -1;
    if (range->l_type == F_UNLCK)
        *range = (struct flock){.l_type = blocking_flock(fd, type), .l_pid = -1};
    return 0;
}

int control_lock(int fd, int command, struct flock *range)
{
    /* kpi_vfs.c: a file system that does its own locking has no OFD locks. */
    if (is_switched("no-byte-locks"))
        return fail(ENOTSUP);
    if (is_switched("byte-locks-unseen")) {
        range->l_type = F_UNLCK;
        return 0;
    }
    if (command == F_OFD_GETLK)
        return get_lock(fd, range);
    /* kpi_vfs.c: every unlock that succeeds is posted. It is assumed to succeed if nothing was locked. */
    if (range->l_type == F_UNLCK) {
        const int result = fcntl(fd, command, range);
        post_unlock(fd);
        return result;
    }
    if (blocking_flock(fd, range->l_type) != F_UNLCK)
        return fail(EAGAIN);
    if (fcntl(fd, command, range) < 0)
        return -1;
    if (blocking_flock(fd, range->l_type) == F_UNLCK)
        return 0;
    set(fd, F_UNLCK, range->l_start, range->l_len);
    return fail(EAGAIN);
}
