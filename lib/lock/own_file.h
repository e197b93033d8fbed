/* The lock file that a handle makes, and its moves between names.
 *
 * Its kernel lock is taken once and kept for the life of the inode. So a marked file that is seen unlocked
 * will never be anybody's lock again, which is what makes evicting it safe. Functions give 0 or a failure.
 */
#ifndef GJC_LOCK_OWN_FILE_H
#define GJC_LOCK_OWN_FILE_H

#include "lock/place.h"

enum gjc_own_stage {
    GJC_OWN_NONE,
    GJC_OWN_UNNAMED,   /* ready, with no name, so that our death leaves nothing */
    GJC_OWN_STAGED,    /* ready, at `staged_name` */
    GJC_OWN_PARKED,    /* at the place's spare name, between uses */
    GJC_OWN_PUBLISHED, /* at the lock's name: we hold the lock */
};

typedef struct gjc_own_file {
    enum gjc_own_stage stage;
    gjc_os_private_fd file;
    gjc_os_stat identity;
    bool is_locked;
    bool is_marked;
    bool lacks_unnamed;
    size_t length;
    char first_content[GJC_TOKEN_SIZE]; /* a file that was rewritten is never parked */
    char nonce[GJC_TOKEN_NONCE_DIGITS + 1];
    char staged_name[GJC_OS_NAME_MAX + 1];
} gjc_own_file;

/* Whether an error may only mean that this way of naming a file is missing or filtered out here. */
bool gjc_own_may_fall_back(gjc_os_result result);

/* Makes the file ahead of time, where that leaves no name behind. */
gjc_os_result gjc_own_prepare(gjc_own_file *own, const gjc_lock_place *place);

/* Brings it to GJC_OWN_STAGED, for an eviction. */
gjc_os_result gjc_own_stage(gjc_own_file *own, const gjc_lock_place *place);

/* Gives a staged file another name, which must be vacant. */
gjc_os_result gjc_own_restage(gjc_own_file *own, const gjc_lock_place *place, const char *name);

/* Takes the lock's name if it is vacant. Gives GJC_OS_EXISTS if not, and GJC_OS_ABSENT if the directory or
 * our file was removed meanwhile, so that the path must be followed again. */
gjc_os_result gjc_own_publish(gjc_own_file *own, const gjc_lock_place *place);

/* Gives 1 if the file is at this name, 0 if it is not, or a failure. */
gjc_os_result gjc_own_is_at(const gjc_own_file *own, const gjc_lock_place *place, gjc_os_handle directory,
                            const char *name);

/* Whether the path still leads to the parked file, and that is as we left it. */
bool gjc_own_spare_is_intact(const gjc_own_file *own, const gjc_lock_place *place);

/* Vacates the lock's name, which the caller has checked, and keeps the file. GJC_OS_EXISTS: the spare name is
 * taken. */
gjc_os_result gjc_own_park(gjc_own_file *own, const gjc_lock_place *place);

/* Replaces the content in place. */
gjc_os_result gjc_own_rewrite(gjc_own_file *own, const char *content, size_t length);

/* Removes a private name, if it has one, and closes the file. One that is published is left to go stale. */
void gjc_own_discard(gjc_own_file *own, const gjc_lock_place *place);

#endif
