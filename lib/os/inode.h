/* What a file has beside its content and its stat. */
#ifndef GJC_OS_INODE_H
#define GJC_OS_INODE_H

#include "os/fs.h"

/* Tells apart the files that have had the same inode number. */
typedef struct gjc_os_generation {
    uint64_t number;
    bool replaces_birth; /* the birth time may change here while this number stays, so ignore that time */
} gjc_os_generation;

/* Gives 1 with the generation, or 0 if the system has none for this handle. */
gjc_os_result gjc_os_get_generation(gjc_os_handle fd, enum gjc_os_type type, gjc_os_generation *generation);

/* Copies the extended attributes of the file at `old_path`, whose stat is `old`, to its replacement `fd`.
 * Those that certify the old content, such as capabilities and signatures, are dropped. With
 * `with_access_lists`, the replacement gets the old file's access list, or none if that had none. Gives
 * GJC_OS_ABSENT if the old file is gone. */
gjc_os_result gjc_os_copy_attributes(const char *old_path, const gjc_os_stat *old, gjc_os_handle fd,
                                     bool with_access_lists);

/* Copies storage preferences, such as "no dump" or "compress", as far as the system allows. The new file must
 * still be empty. */
void gjc_os_copy_inode_flags(gjc_os_handle directory, const char *old_name, gjc_os_handle fd);

#endif
