/* Getting past what a network or FUSE file system has cached. None of these changes a file. */
#ifndef GJC_OS_CACHES_H
#define GJC_OS_CACHES_H

#include "os/fs.h"

/* Whether the stat alone proves that the file is on a disk of this machine. It makes no system call. If it
 * gives false, ask os/mount.h. */
bool gjc_os_is_on_disk(const gjc_os_stat *status);

/* Drops what is cached about the last name of `path`, and about the file that has that name. The directory
 * that holds it must have been refreshed first. Gives 1 if the name exists, 0 if it does not, or a failure.
 * `type` is GJC_OS_TYPE_UNKNOWN unless the file could be examined. A symlink is not followed. */
gjc_os_result gjc_os_refresh_name(gjc_os_handle directory, const char *path, enum gjc_os_type *type);

/* Drops the cached attributes of a directory, and with them the names that were cached as absent from it. */
gjc_os_result gjc_os_refresh_directory(gjc_os_handle directory, const char *path);

/* Drops the cached content of an open file, and keeps the system from holding it open after it is closed. */
void gjc_os_drop_pages(gjc_os_handle fd);

/* Whether GJC_OS_NO_REPLACE is checked only by this machine in that directory, so that the server would
 * replace a file that another client has just made. */
bool gjc_os_checks_renames_on_client(gjc_os_handle directory);

/* Whether the system answers questions about a name from any file that was opened by that name and is still
 * open on this machine. No refresh gets past that; only a listing shows which file has the name. */
bool gjc_os_answers_from_open_files(gjc_os_handle fd);

#endif
