/* The lock file that a handle makes, and its moves between names.
 *
 * Its kernel lock is taken once and kept for the life of the inode. A marked file that is seen unlocked can
 * therefore never be held again, and is safe to evict. Functions give 0 or a failure. */
#ifndef GJC_LOCK_OWN_FILE_H
#define GJC_LOCK_OWN_FILE_H

#include "lock/place.h"

enum gjc_own_state {
    GJC_OWN_NONE,
    GJC_OWN_UNNAMED,   /* ready, with no name, so that our death leaves nothing */
    GJC_OWN_STAGED,    /* ready, at `staged_name` */
    GJC_OWN_PARKED,    /* at the place's spare name, between uses */
    GJC_OWN_PUBLISHED, /* at the lock's name: we hold the lock */
};

typedef struct gjc_own_file {
    enum gjc_own_state state;
    gjc_os_private_fd file;
    gjc_os_stat identity;
    bool is_locked;
    bool is_marked;
    bool lacks_unnamed;
    bool is_record; /* the file is for a kernel-mode lock: it holds `record` and is not marked */
    char record[GJC_LOCK_RECORD_SIZE];
    size_t length;
    char first_content[GJC_TOKEN_SIZE]; /* a file that was rewritten is never parked */
    char nonce[GJC_TOKEN_NONCE_DIGITS + 1];
    char mount[GJC_OS_MOUNT_SCOPE_SIZE];
    char staged_name[GJC_OS_NAME_MAX + 1];
} gjc_own_file;

/* Whether an error may only mean that this way of naming a file is missing or filtered out here. */
bool gjc_own_may_fall_back(gjc_os_result result);

/* Makes the file ahead of time, if it can be made without a name. */
gjc_os_result gjc_own_prepare(gjc_own_file *own, const gjc_lock_place *place);

/* Brings it to GJC_OWN_STAGED, for an eviction. */
gjc_os_result gjc_own_stage(gjc_own_file *own, const gjc_lock_place *place);

/* Gives a staged file another name, which must be vacant. */
gjc_os_result gjc_own_restage(gjc_own_file *own, const gjc_lock_place *place, const char *name);

/* Takes the lock's name if it is vacant, and gives GJC_OS_EXISTS if it is not. After GJC_OS_ABSENT or
 * GJC_OWN_SPARE_LOST, the directory may have been replaced: follow the path again. */
#define GJC_OWN_SPARE_LOST 1
gjc_os_result gjc_own_publish(gjc_own_file *own, const gjc_lock_place *place);

/* Gives 1 if the file is at this name, 0 if it is not, or a failure. */
gjc_os_result gjc_own_is_at(const gjc_own_file *own, const gjc_lock_place *place, gjc_os_handle directory,
                            const char *name);
gjc_os_result gjc_own_is_at_path(const gjc_own_file *own, const gjc_lock_place *place);

/* Removes a name in the lock's directory, but only if our file has it. */
gjc_os_result gjc_own_unlink(const gjc_own_file *own, const gjc_lock_place *place, const char *name);

/* Gives whether the lock's path still leads to the directory that is open. If not, or if a parked file was
 * tampered with, the file is discarded. */
bool gjc_own_confirm_place(gjc_own_file *own, const gjc_lock_place *place);

/* Vacates the lock's name, which the caller has checked, and keeps the file. GJC_OS_EXISTS: the spare name is
 * taken. */
gjc_os_result gjc_own_park(gjc_own_file *own, const gjc_lock_place *place);

/* Replaces the content in place. */
gjc_os_result gjc_own_rewrite(gjc_own_file *own, const char *content, size_t length);

/* Puts another pid in the token. The nonce stays, so that a process that shares the file still knows it. */
gjc_os_result gjc_own_set_pid(gjc_own_file *own, int64_t pid);

/* Makes the token say that it was abandoned. If that fails, at least this process will know. */
gjc_os_result gjc_own_abandon(gjc_own_file *own);

/* For a file that stays at the lock's name after a failure. Its token names a live process, so it would keep
 * everyone out. It is abandoned, or without a kernel lock left for this process to take back. */
void gjc_own_disown(gjc_own_file *own);

/* Removes a private name, if it has one, and closes the file. One that is published is left to go stale. */
void gjc_own_discard(gjc_own_file *own, const gjc_lock_place *place);

#endif
