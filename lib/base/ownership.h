/* What root creates in another user's directory becomes that user's, so that the user can go on working
 * there.
 *
 * Nothing is given away in a directory that is sticky or that everybody may write: its owner is not the only
 * user of it, and must not get root's secrets. Where the system refuses the change of owner, the file stays
 * root's and the call succeeds. Each function gives 0 or a descriptor, or a failure.
 */
#ifndef GJC_BASE_OWNERSHIP_H
#define GJC_BASE_OWNERSHIP_H

#include "os/fs.h"

/* Gives a file that the caller has just created the owner and group of its directory, `parent` in
 * `directory`. `status` is the file's, and is kept up to date. It makes no system call unless the file is
 * root's. */
gjc_os_result gjc_ownership_adopt(gjc_os_handle fd, gjc_os_stat *status, gjc_os_handle directory,
                                  const char *parent);

/* gjc_os_open() with GJC_OS_CREATE, and then gjc_ownership_adopt(). A failure leaves no file. */
gjc_os_result gjc_ownership_create_file(gjc_os_handle directory, const char *path, uint32_t mode);

/* gjc_os_make_directory(), for a directory that has its owner by the time it has its name. */
gjc_os_result gjc_ownership_make_directory(gjc_os_handle directory, const char *path, uint32_t mode);

/* Whether the name is one that gjc_ownership_make_directory() uses temporarily. Such a directory is empty,
 * and may be removed at any time. */
bool gjc_ownership_is_unfinished(const char *name);

/* Whether the file is in a shared sticky directory and belongs to neither root nor the directory's owner. Any
 * user could have put it there. */
bool gjc_ownership_may_be_planted(const gjc_os_stat *file, const gjc_os_stat *directory);

#endif
