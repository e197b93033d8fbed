/* Names in the file system. A path is relative to the directory handle before it.
 *
 * A user could point a symlink at any place, and have root write or delete there. So root passes another
 * user's symlink only on the way to a directory that is that user's, or lies beneath one that is. Otherwise
 * the call gives GJC_OS_UNTRUSTED. This holds for each call that creates, removes or renames a name, and for
 * opening with GJC_OS_WRITE and GJC_OS_NOFOLLOW, or with GJC_OS_TO_CHANGE. It is decided for the very
 * directory that the call then uses. */
#ifndef GJC_OS_FS_H
#define GJC_OS_FS_H

#include "os/fd.h"

/* The build sets these where the system has other values. */
#ifndef GJC_OS_CWD
#define GJC_OS_CWD (-100)
#define GJC_OS_NAME_MAX 255
#define GJC_OS_PATH_MAX 4096 /* with the final NUL */
#endif

#define GJC_OS_SYMLINKS_MAX 40 /* in one lookup, as in the kernel */
#define GJC_ROOT_USER 0U

enum gjc_os_open_flag {
    GJC_OS_READ = 0,
    GJC_OS_WRITE = 1 << 0,          /* and read; without GJC_OS_NOFOLLOW only for a device */
    GJC_OS_CREATE = 1 << 1,         /* exclusively, and for writing */
    GJC_OS_UNNAMED = 1 << 2,        /* a new file in the directory `path`, with no name yet; optional */
    GJC_OS_DIRECTORY = 1 << 3,      /* fail unless it is one */
    GJC_OS_NOFOLLOW = 1 << 4,       /* about the last component only */
    GJC_OS_PIN = 1 << 5,            /* only to refer to the file: needs no permission and opens no device */
    GJC_OS_NO_ACCESS_TIME = 1 << 6, /* reads leave it alone, where that is allowed; not with GJC_OS_CREATE */
    GJC_OS_AT_ONCE = 1 << 7,        /* GJC_OS_WOULD_WAIT, if another program keeps the file to itself */
    GJC_OS_TO_CHANGE = 1 << 8,      /* with GJC_OS_DIRECTORY: something will be changed through the handle */
};

enum gjc_os_type {
    GJC_OS_TYPE_UNKNOWN, /* only in a listing, where the file system does not say */
    GJC_OS_TYPE_FILE,
    GJC_OS_TYPE_DIRECTORY,
    GJC_OS_TYPE_SYMLINK,
    GJC_OS_TYPE_SPECIAL,
};

enum gjc_os_rename {
    GJC_OS_REPLACE,
    GJC_OS_NO_REPLACE,
    GJC_OS_EXCHANGE,
};

typedef struct gjc_os_stat {
    uint64_t device;
    uint64_t inode;
    uint64_t links;
    uint64_t size;
    int64_t modified_ns; /* times saturate beyond the years 1678 to 2262 */
    int64_t changed_ns;
    uint32_t mode; /* the twelve permission bits */
    uint32_t owner;
    uint32_t group;
    enum gjc_os_type type;
} gjc_os_stat;

typedef struct gjc_os_origin {
    bool has_birth;
    bool tells_mount_root; /* whether the next field is known */
    bool is_mount_root;
    int64_t born_ns;
} gjc_os_origin;

/* Gives a handle that no spawned program inherits and that is none of the standard streams. It never blocks
 * on a FIFO or acquires a terminal. In another user's directory, root gets GJC_OS_DENIED for writing a file
 * that is not that user's and has a second hard link. */
gjc_os_result gjc_os_open(gjc_os_handle directory, const char *path, unsigned flags, uint32_t mode);

gjc_os_result gjc_os_stat_fd(gjc_os_handle fd, gjc_os_stat *status);
gjc_os_result gjc_os_stat_path(gjc_os_handle directory, const char *path, gjc_os_stat *status);
gjc_os_result gjc_os_stat_link(gjc_os_handle directory, const char *path,
                               gjc_os_stat *status); /* of a symlink itself */

/* gjc_os_stat_link(), or for an empty path gjc_os_stat_fd(), but the times may be missing. Asking for a
 * file's times can make its next change slower. */
gjc_os_result gjc_os_identify(gjc_os_handle directory, const char *path, gjc_os_stat *status);

/* gjc_os_stat_fd(), bypassing the cache of a network or FUSE file system. Also sets what is known of the
 * origin.
 */
gjc_os_result gjc_os_stat_origin(gjc_os_handle fd, gjc_os_stat *status, gjc_os_origin *origin);

/* Whether two open directories are proven to be on different mounts, even of one file system. */
bool gjc_os_are_on_different_mounts(gjc_os_handle first, gjc_os_handle second);

/* Whether a sandbox is proven to forbid moving a file between this directory and its
 * parent. A rename then gives GJC_OS_OTHER_MOUNT. */
bool gjc_os_forbids_moves_across(const char *directory);

static inline bool gjc_os_same_file(const gjc_os_stat *a, const gjc_os_stat *b)
{
    return a->device == b->device && a->inode == b->inode;
}

/* The user who may have put a symlink into its directory. Some systems let anyone make a hard link to root's.
 */
static inline uint32_t gjc_os_symlink_author(const gjc_os_stat *link, const gjc_os_stat *directory)
{
    return link->owner == GJC_ROOT_USER && link->links > 1 ? directory->owner : link->owner;
}

/* Gives 1, or 0 if this caller or file system may not make that change. */
#define GJC_OS_SAME_OWNER UINT32_MAX
gjc_os_result gjc_os_try_set_owner(gjc_os_handle fd, uint32_t owner, uint32_t group);

gjc_os_result gjc_os_set_mode(gjc_os_handle fd, uint32_t mode);

/* gjc_os_sync_directory() for a directory that may be written but not opened for reading. It may sync much
 * more than that directory. */
gjc_os_result gjc_os_sync_unreadable_directory(gjc_os_handle directory, const char *path);

gjc_os_result gjc_os_make_directory(gjc_os_handle directory, const char *path, uint32_t mode);
gjc_os_result gjc_os_remove_directory(gjc_os_handle directory, const char *path);
gjc_os_result gjc_os_unlink(gjc_os_handle directory, const char *path);

/* These give GJC_OS_UNSUPPORTED where the kernel or the file system lacks the operation. */
gjc_os_result gjc_os_rename(gjc_os_handle from_directory, const char *from, gjc_os_handle to_directory,
                            const char *to, enum gjc_os_rename how);
gjc_os_result gjc_os_link(gjc_os_handle from_directory, const char *from, gjc_os_handle to_directory,
                          const char *to);
gjc_os_result gjc_os_link_unnamed(gjc_os_handle fd, gjc_os_handle directory, const char *path);

/* Each writes a terminated string and gives its length. With an empty `path`, the first reads the symlink
 * that `directory` pins. */
gjc_os_result gjc_os_read_link(gjc_os_handle directory, const char *path, char target[GJC_OS_PATH_MAX]);
gjc_os_result gjc_os_real_path(const char *path, char resolved[GJC_OS_PATH_MAX]);
gjc_os_result gjc_os_working_directory(char path[GJC_OS_PATH_MAX]);

#endif
