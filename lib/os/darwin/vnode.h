/* A file as the kernel describes it for a process. */
#ifndef GJC_OS_DARWIN_VNODE_H
#define GJC_OS_DARWIN_VNODE_H

#include "os/posix/stat.h"

#include <libproc.h>

static inline gjc_os_stat gjc_vnode_stat(const struct vinfo_stat *native)
{
    return (gjc_os_stat){
        .device = (uint64_t)(int32_t)native->vst_dev, /* stat(2) gives it with a sign */
        .inode = native->vst_ino,
        .links = native->vst_nlink,
        .size = (uint64_t)native->vst_size,
        .modified_ns = gjc_posix_nanoseconds(native->vst_mtime, native->vst_mtimensec),
        .changed_ns = gjc_posix_nanoseconds(native->vst_ctime, native->vst_ctimensec),
        .mode = native->vst_mode & 07777U,
        .owner = native->vst_uid,
        .group = native->vst_gid,
        .type = gjc_posix_type_of(native->vst_mode),
    };
}

#endif
