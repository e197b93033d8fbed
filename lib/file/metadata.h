/* Passing an old file's owner, permissions and extended attributes on to its replacement. */
#ifndef GJC_FILE_METADATA_H
#define GJC_FILE_METADATA_H

#include "os/fs.h"

#define GJC_FILE_PRIVATE_MODE 0600U

/* Sets the mode of a new file. Gives 1, a failure, or 0 if the mount chooses modes itself and refuses. */
gjc_os_result gjc_file_try_set_mode(gjc_os_handle fd, const gjc_os_stat *status, uint32_t mode);

/* Gives the new file `fd` the same users as the old one, and no others. The new file has the mode
 * GJC_FILE_PRIVATE_MODE so far. A `mode` other than 0 takes the place of the old mode and access list. Set-id
 * bits, capabilities and signatures belong to the old content, and are dropped. Gives 0 or a failure, or
 * GJC_FILE_MORE_OPEN if the mount fixes a mode that lets in users whom the old file kept out. */
#define GJC_FILE_MORE_OPEN 1
gjc_os_result gjc_file_copy_metadata(const char *old_path, const gjc_os_stat *old, gjc_os_handle fd,
                                     const gjc_os_stat *status, uint32_t mode);

#endif
