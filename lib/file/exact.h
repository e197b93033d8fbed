/* Acting on one directory entry only if it is the expected file.
 *
 * POSIX cannot compare and unlink in one step. So the entry is verified on a descriptor, moved to a random
 * name that nobody else writes, verified there, and only then unlinked. A wrong object is put back.
 */
#ifndef GJC_FILE_EXACT_H
#define GJC_FILE_EXACT_H

#include "file/facts.h"

typedef struct gjc_file_target {
    gjc_os_handle directory;
    const char *name;
    const char *path;        /* for messages */
    enum gjc_os_type listed; /* its type, if a listing gave one */
    const char *public_name; /* what private names are made from */
    gjc_file_facts expected;
    gjc_file_hasher *hasher;
} gjc_file_target;

/* Opens the entry and compares it. Unless `thorough`, content counts as unchanged while the ctime is. The
 * descriptor and the facts are also set on GJC_ERR_MISMATCH. */
gjc_status gjc_file_check(const gjc_file_target *target, bool thorough, gjc_os_handle *fd,
                          gjc_file_facts *found, gjc_error **error);

/* Unlinks an entry that passed that check, and does not sync. It may close *fd. */
gjc_status gjc_file_remove_checked(const gjc_file_target *target, gjc_os_handle *fd, gjc_error **error);

/* Both steps. */
gjc_status gjc_file_remove(const gjc_file_target *target, gjc_error **error);

/* Moves the entry to a new private name if it is the open file. */
gjc_status gjc_file_move_aside(const gjc_file_target *target, gjc_os_handle fd, char *private_name,
                               gjc_error **error);

/* The same target, for what an interrupted call left at `private_name`. */
gjc_file_target gjc_file_target_aside(const gjc_file_target *target, const char *private_name);

#endif
