/* What Darwin has, but some or all of its SDKs do not declare. The library works without the private parts.
 */
#ifndef GJC_OS_DARWIN_PRIVATE_H
#define GJC_OS_DARWIN_PRIVATE_H

#include <stdint.h>
#include <sys/types.h>

#if __has_include(<sys/xattr.h>)
#include <sys/xattr.h>
#else
#define XATTR_NOFOLLOW 1
ssize_t listxattr(const char *path, char *names, size_t size, int options);
ssize_t getxattr(const char *path, const char *name, void *value, size_t size, uint32_t position,
                 int options);
int fsetxattr(int fd, const char *name, const void *value, size_t size, uint32_t position, int options);
#endif

/* Two flavours of proc_pidinfo(), from XNU's bsd/sys/proc_info_private.h. Both are open to every user. */
#define GJC_PROC_VERSION 17
typedef struct gjc_proc_version {
    uint8_t program[16];
    uint64_t ids[2];
    uint32_t version; /* of the pid; it changes at each exec */
    uint32_t reserved[5];
} gjc_proc_version;

#define GJC_PROC_COALITION 20
typedef struct gjc_proc_coalition {
    uint64_t id; /* launchd gives each job a new one, and its descendants inherit that */
    uint64_t reserved[4];
} gjc_proc_coalition;

/* The flag of an open file that has had a flock, from XNU's bsd/sys/fcntl.h. */
#define GJC_WAS_FLOCKED 0x4000U

#endif
