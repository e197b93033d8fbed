/* Converting what the system tells of a file. */
#ifndef GJC_OS_POSIX_STAT_H
#define GJC_OS_POSIX_STAT_H

#include "os/fs.h"

#include <dirent.h>
#include <sys/stat.h>

static inline int64_t gjc_posix_nanoseconds(int64_t seconds, int64_t fraction)
{
    if (seconds >= INT64_MAX / 1000000000)
        return INT64_MAX;
    if (seconds <= INT64_MIN / 1000000000)
        return INT64_MIN;
    return seconds * 1000000000 + fraction;
}

static inline enum gjc_os_type gjc_posix_type_of(mode_t mode)
{
    return S_ISREG(mode)   ? GJC_OS_TYPE_FILE
           : S_ISDIR(mode) ? GJC_OS_TYPE_DIRECTORY
           : S_ISLNK(mode) ? GJC_OS_TYPE_SYMLINK
                           : GJC_OS_TYPE_SPECIAL;
}

static inline enum gjc_os_type gjc_posix_entry_type(uint8_t type)
{
    switch (type) {
    case DT_UNKNOWN:
        return GJC_OS_TYPE_UNKNOWN;
    case DT_REG:
        return GJC_OS_TYPE_FILE;
    case DT_DIR:
        return GJC_OS_TYPE_DIRECTORY;
    case DT_LNK:
        return GJC_OS_TYPE_SYMLINK;
    default:
        return GJC_OS_TYPE_SPECIAL;
    }
}

/* Passes on the result of the call that filled `native`. */
static inline int gjc_posix_convert_stat(int result, const struct stat *native, gjc_os_stat *status)
{
    if (result < 0)
        return result;
    *status = (gjc_os_stat){
        .device = (uint64_t)native->st_dev,
        .inode = native->st_ino,
        .links = native->st_nlink,
        .size = (uint64_t)native->st_size,
        .modified_ns = gjc_posix_nanoseconds(native->st_mtim.tv_sec, native->st_mtim.tv_nsec),
        .changed_ns = gjc_posix_nanoseconds(native->st_ctim.tv_sec, native->st_ctim.tv_nsec),
        .mode = native->st_mode & 07777,
        .owner = native->st_uid,
        .group = native->st_gid,
        .type = gjc_posix_type_of(native->st_mode),
    };
    return 0;
}

#endif
