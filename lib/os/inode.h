/* What tells one life of an inode number from the next, and who may use a file. */
#ifndef GJC_OS_INODE_H
#define GJC_OS_INODE_H

#include "os/fs.h"

/* Of a regular file or directory. Gives -ENOTSUP where there is none, and if the file is only pinned. */
gjc_os_result gjc_os_generation(gjc_os_handle fd, uint32_t *generation);

/* overlayfs hides the generation, but from Linux 6.6 tells a file handle that contains it and outlasts a
 * copy-up. This folds that handle into a number. Gives -ENOTSUP anywhere else. */
gjc_os_result gjc_os_overlay_generation(gjc_os_handle fd, uint64_t *generation);

#define GJC_OS_SAME_OWNER UINT32_MAX
gjc_os_result gjc_os_set_owner(gjc_os_handle fd, uint32_t owner, uint32_t group);

/* The flags of chattr(1). The preferences are s, u, c, S, d, A, m and C: they forbid nothing, and any owner
 * may set them. */
#define GJC_OS_INODE_PREFERENCES 0x008004cfU
gjc_os_result gjc_os_inode_flags(gjc_os_handle fd, uint32_t *flags);
gjc_os_result gjc_os_set_inode_flags(gjc_os_handle fd, uint32_t flags);

/* Extended attributes. A symlink at `path` is not followed. The first two give a length. The list has a NUL
 * after each name and needs GJC_OS_ATTRIBUTE_MAX bytes; with NULL it is only measured. */
#define GJC_OS_ATTRIBUTE_MAX 65536
gjc_os_result gjc_os_list_attributes(const char *path, char *names);
gjc_os_result gjc_os_get_attribute(const char *path, const char *name, char value[GJC_OS_ATTRIBUTE_MAX]);
gjc_os_result gjc_os_set_attribute(gjc_os_handle fd, const char *name, const char *value, size_t size);
gjc_os_result gjc_os_remove_attribute(gjc_os_handle fd, const char *name);

#endif
