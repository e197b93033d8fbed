/* Changing a text file that other installers and the user write too. */
#ifndef GJC_RECEIPT_SHARED_FILE_H
#define GJC_RECEIPT_SHARED_FILE_H

#include "lock/held.h"

#define GJC_SHARED_FILE_MAX ((size_t)64 * 1024 * 1024)

/* Set `path`, which is borrowed and is no symlink, and leave the rest zero. */
typedef struct gjc_shared_file {
    const char *path;
    gjc_lock *lock; /* held, or NULL */
    bool exists;
    gjc_os_stat status;
    gjc_buffer content;
} gjc_shared_file;

#define GJC_AUTO_SHARED_FILE __attribute__((cleanup(gjc_shared_file_clear))) gjc_shared_file
void gjc_shared_file_clear(gjc_shared_file *file);

/* A missing file reads as empty. */
gjc_status gjc_shared_file_read(gjc_shared_file *file, gjc_error **error);

/* Refuses a file, as it was read, that a replacement would harm. */
gjc_status gjc_shared_file_check_replaceable(const gjc_shared_file *file, gjc_error **error);

/* Keeps out every other receipt, of any ledger, and clears what a dead one left beside the file. */
gjc_status gjc_shared_file_lock(gjc_shared_file *file, int64_t timeout_ms, gjc_cancel *cancel,
                                gjc_error **error);

/* Whether that lock exists, or may. */
bool gjc_shared_file_has_lock(const gjc_shared_file *file);

/* Replaces the locked file, or removes it if `content` is NULL. Returns GJC_ERR_CONFLICT, and changes
 * nothing, if somebody has written it since it was read. */
gjc_status gjc_shared_file_replace(const gjc_shared_file *file, const gjc_buffer *content, gjc_error **error);

/* Makes the file's name durable, for the retry of a call that died after its change. */
gjc_status gjc_shared_file_sync(const gjc_shared_file *file, gjc_error **error);

#endif
