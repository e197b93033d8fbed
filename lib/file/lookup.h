/* Looking a name up as it is now, past the caches of a network or FUSE file system.
 *
 * Such a file system may answer from its cache with an old file, old attributes, old content or "absent".
 * FUSE also gives "absent" for a name that is being replaced. These functions refresh every name along the
 * path and look again. They give GJC_OS_ABSENT only when the server has confirmed it, and GJC_OS_STALE only
 * if the file was replaced during each of GJC_FILE_LOOKUPS attempts.
 *
 * A file that is found on a local disk costs no extra system call. Otherwise the mount is asked whether its
 * lookups are current, unless `flags` has GJC_FILE_LOCAL. With GJC_FILE_NO_SYMLINKS, a symlink at the last
 * name is not followed. `name` is relative to `directory`, and may have several components.
 *
 * NFS 3 detects a new name by the time of its directory, so it can miss one that was made in the same clock
 * tick as the change before it. Create with GJC_FILE_NO_REPLACE where a false "absent" would lose data.
 */
#ifndef GJC_FILE_LOOKUP_H
#define GJC_FILE_LOOKUP_H

#include "file/flags.h"
#include "os/fs.h"

#define GJC_FILE_LOOKUPS 64

/* gjc_os_open() of an existing file, and its stat. Gives a descriptor or a failure. */
gjc_os_result gjc_file_open_current(gjc_os_handle directory, const char *name, unsigned how, uint32_t flags,
                                    gjc_os_stat *status);

/* The same with another way to open. */
typedef gjc_os_result gjc_file_opener(gjc_os_handle directory, const char *name, unsigned how);
gjc_os_result gjc_file_open_current_with(gjc_file_opener *opener, gjc_os_handle directory, const char *name,
                                         unsigned how, uint32_t flags, gjc_os_stat *status);

/* gjc_os_stat_path(), or with GJC_FILE_NO_SYMLINKS gjc_os_stat_link(). Gives 0 or a failure. */
gjc_os_result gjc_file_stat_current(gjc_os_handle directory, const char *name, uint32_t flags,
                                    gjc_os_stat *status);

static inline gjc_os_result gjc_file_stat_name(gjc_os_handle directory, const char *name, gjc_os_stat *status)
{
    return gjc_file_stat_current(directory, name, GJC_FILE_NO_SYMLINKS, status);
}

/* The two below always go to the server, so call them only where lookups are not current. */

/* Refreshes each name along the path. Gives 1 if the last one exists, 0 if it does not, or a failure. */
gjc_os_result gjc_file_refresh_path(gjc_os_handle directory, const char *name, uint32_t flags);

/* Refreshes the stat and the content of a file that has been kept open. Gives 0 or a failure. */
gjc_os_result gjc_file_refresh_content(gjc_os_handle fd, gjc_os_stat *status);

/* Takes a descriptor or a failure, and gives it back with its stat. It closes a file that has no stat. */
gjc_os_result gjc_file_with_stat(gjc_os_handle opened, gjc_os_stat *status);

#endif
