/* Reading a whole regular file. `name` is relative to `directory`, which may be GJC_OS_CWD, and may have
 * several components; `path` is what messages call it.
 *
 * The statuses: GJC_ERR_NOT_FOUND; GJC_ERR_WRONG_TYPE, also for a file where a parent directory must be;
 * GJC_ERR_LIMIT; GJC_ERR_REFUSED for what a flag forbids; GJC_ERR_CONFLICT if a stable read finds the file
 * changing again and again; GJC_ERR_PERMISSION and GJC_ERR_IO.
 *
 * The flags: GJC_FILE_STABLE, GJC_FILE_ONE_LINK, GJC_FILE_OWNED and GJC_FILE_NO_SYMLINKS, which is about the
 * last component (GJC_ERR_WRONG_TYPE), or beneath a root about every one (GJC_ERR_REFUSED).
 *
 * Names are looked up past stale caches, as file/lookup.h says. GJC_FILE_LOCAL skips that.
 */
#ifndef GJC_FILE_READ_H
#define GJC_FILE_READ_H

#include "base/buffer.h"
#include "file/flags.h"

GJC_DEFINE_AUTO(gjc_root);

/* Adds the content to the buffer, with one open, stat, read and close. `status` may be NULL. */
gjc_status gjc_file_read(gjc_os_handle directory, const char *name, const char *path, size_t limit,
                         uint32_t flags, gjc_buffer *content, gjc_os_stat *status, gjc_error **error);

/* The same in two steps, for a caller that streams, hashes or keeps the descriptor. Reading leaves the
 * descriptor's offset alone, and brings `status` up to date if it is stable. */
gjc_status gjc_file_open(gjc_os_handle directory, const char *name, const char *path, uint32_t flags,
                         gjc_os_handle *fd, gjc_os_stat *status, gjc_error **error);
gjc_status gjc_file_read_fd(gjc_os_handle fd, const char *path, size_t limit, uint32_t flags,
                            gjc_buffer *content, gjc_os_stat *status, gjc_error **error);

/* As gjc_file_open(), but GJC_ERR_REFUSED if `relative` or a symlink is absolute or leaves the directory. */
gjc_status gjc_file_open_beneath(gjc_os_handle directory, const char *relative, const char *path,
                                 uint32_t flags, gjc_os_handle *fd, gjc_os_stat *status, gjc_error **error);

/* The bare open of that, which may rely on a shared mount's cache. `how` may have GJC_OS_NOFOLLOW. */
gjc_os_result gjc_file_open_confined(gjc_os_handle root, const char *relative, unsigned how);

/* Opens with one of the two functions above and reads, and starts again if the open file goes stale. On
 * success the caller gets the descriptor too. */
typedef gjc_status gjc_file_open_function(gjc_os_handle directory, const char *name, const char *path,
                                          uint32_t flags, gjc_os_handle *fd, gjc_os_stat *status,
                                          gjc_error **error);
gjc_status gjc_file_read_with(gjc_file_open_function *open_file, gjc_os_handle directory, const char *name,
                              const char *path, size_t limit, uint32_t flags, gjc_buffer *content,
                              gjc_os_handle *fd, gjc_os_stat *status, gjc_error **error);

/* Takes what gjc_file_open_current() gave, a descriptor or a failure, with its `status`, and checks it as
 * gjc_file_open() does. */
gjc_status gjc_file_check_current(gjc_os_handle opened, const char *path, uint32_t flags, gjc_os_handle *fd,
                                  gjc_os_stat *status, gjc_error **error);

/* The same for what gjc_os_open() gave, which may have come from a stale cache. */
gjc_status gjc_file_check_opened(gjc_os_handle opened, const char *path, uint32_t flags, gjc_os_handle *fd,
                                 gjc_os_stat *status, gjc_error **error);

/* How often a file that is being written is read before giving up. */
#define GJC_FILE_ATTEMPTS 8
#define gjc_file_fail_changing(error, path) \
    gjc_fail(error, GJC_ERR_CONFLICT, path, "%s keeps changing while it is being read", path)

static inline bool gjc_file_is_untouched(const gjc_os_stat *before, const gjc_os_stat *after)
{
    return before->size == after->size && before->modified_ns == after->modified_ns &&
           before->changed_ns == after->changed_ns;
}

#endif
