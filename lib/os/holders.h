/* Holding a file until the holder dies, and keeping those who would remove it from racing each other.
 *
 * A hold or a guard belongs to an open file, and lasts until the last handle of that is closed, in any
 * process. No call waits: GJC_OS_WOULD_WAIT means that somebody else has it, and GJC_OS_UNSUPPORTED that the
 * file system has no kernel locks. On some systems a hold and a guard exclude each other, so rely on neither
 * answer. */
#ifndef GJC_OS_HOLDERS_H
#define GJC_OS_HOLDERS_H

#include "os/fork.h"
#include "os/fs.h"

/* Holds a file that the caller made and has open for writing. Others can still read it. */
gjc_os_result gjc_os_hold_file(gjc_os_handle file);

/* Gives 1 if it is held through another open file, else 0. */
gjc_os_result gjc_os_file_is_held(gjc_os_handle file);

/* The mark says "my maker holds me for as long as it needs me", so a marked file that nobody holds is stale.
 * Either way, every user may read the file afterwards. A file system may drop the mark, so read it back. */
gjc_os_result gjc_os_set_holder_mark(gjc_os_handle file, bool is_marked);
bool gjc_os_has_holder_mark(const gjc_os_stat *status);

/* Keeps out everyone else who would guard the file. It needs only read access. */
gjc_os_result gjc_os_guard_file(gjc_os_handle file);

/* Ends the guard, also for the processes that inherited the handle. */
void gjc_os_unguard_file(gjc_os_handle file);

enum gjc_os_file_lock {
    GJC_OS_UNLOCKED,
    GJC_OS_SHARED,
    GJC_OS_EXCLUSIVE,
};

/* Sets the lock on a whole file that other programs take too, such as flock(1). It needs only read access,
 * and excludes a guard. Unlocking also acts for the processes that inherited the handle. */
gjc_os_result gjc_os_lock_file(gjc_os_handle file, enum gjc_os_file_lock kind);

/* A process cannot ask whether its own handle still has that lock. So one that unlocks an inherited handle
 * first flags it as released, which all who share the handle can see. The test gives 1, 0 or a failure. */
gjc_os_result gjc_os_flag_as_released(gjc_os_handle file);
gjc_os_result gjc_os_is_flagged_as_released(gjc_os_handle file);

/* A file that is about to be removed or replaced. */
typedef struct gjc_os_removal {
    gjc_os_handle directory;
    const char *name;
    uint64_t name_hash;
    gjc_os_handle file; /* negative if the caller cannot read it */
    uint32_t mode;
    bool is_held_by_caller; /* then the caller's own hold must not stand in the way */
} gjc_os_removal;

/* Guards the file against other removers, including those who cannot read it, until both `file` and `extra`
 * are closed. `extra` is opened if the system needs a second handle. Close it after a failure too. */
gjc_os_result gjc_os_guard_removal(const gjc_os_removal *removal, gjc_os_private_fd *extra);

#endif
