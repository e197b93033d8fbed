/* Volumes, extended attributes and access lists, as macOS is assumed to treat them. Every volume passes for
 * APFS. */
#include "inside.h"

#include <linux/fs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/xattr.h>
#include <unistd.h>

/* Darwin's names have no namespace. An access list is kept as an attribute that no list shows. */
#define PREFIX "user."
#define ACCESS_LIST "user.darwin access list"

struct darwin_acl {
    ssize_t size;
    char bytes[256];
};

static int describe(const char *path, struct darwin_statfs *volume)
{
    struct stat status;
    if (stat(path, &status) < 0)
        return -1;
    const bool is_remote = is_switched("remote");
    *volume = (struct darwin_statfs){
        .f_fsid = {(int32_t)status.st_dev}, .f_flags = is_remote ? 0 : MNT_LOCAL, .f_mntonname = "/"};
    (void)snprintf(volume->f_fstypename, sizeof volume->f_fstypename, "%s",
                   is_remote                ? "nfs"
                   : is_switched("no-swap") ? "hfs"
                                            : "apfs");
    return 0;
}

int darwin_fstatfs(int fd, struct darwin_statfs *volume)
{
    struct stat status;
    const int result = fstat(fd, &status) < 0 ? -1 : describe("/", volume);
    if (result == 0)
        volume->f_fsid[0] = (int32_t)status.st_dev;
    return result;
}

int darwin_statfs(const char *path, struct darwin_statfs *volume)
{
    return describe(path, volume);
}

long darwin_pathconf(const char *path, int name)
{
    return name != _PC_CASE_SENSITIVE ? fail(EINVAL)
           : access(path, F_OK) < 0   ? -1
                                      : !is_switched("ignores-case");
}

int getattrlist(const char *path, void *wanted, void *answer, size_t size, unsigned options)
{
    struct {
        uint32_t length;
        vol_capabilities_attr_t has;
    } found = {.length = sizeof found};
    if (strcmp(path, "/") != 0 ||
        ((struct attrlist *)wanted)->volattr != (ATTR_VOL_INFO | ATTR_VOL_CAPABILITIES) ||
        size != sizeof found || options)
        return fail(EINVAL);
    found.has.valid[VOL_CAPABILITIES_INTERFACES] = UINT32_MAX;
    if (!is_switched("rename-flags-ignored"))
        found.has.capabilities[VOL_CAPABILITIES_INTERFACES] =
            VOL_CAP_INT_RENAME_EXCL | (is_switched("no-swap") ? 0 : VOL_CAP_INT_RENAME_SWAP);
    memcpy(answer, &found, sizeof found);
    return 0;
}

int darwin_fchflags(int fd, uint32_t flags)
{
    int native = 0;
    if (ioctl(fd, FS_IOC_GETFLAGS, &native) < 0)
        return -1;
    native |= flags & UF_NODUMP ? FS_NODUMP_FL : 0;
    return ioctl(fd, FS_IOC_SETFLAGS, &native);
}

ssize_t darwin_listxattr(const char *path, char *names, size_t size, int options)
{
    char all[4096];
    const ssize_t length =
        options & XATTR_NOFOLLOW ? llistxattr(path, all, sizeof all) : listxattr(path, all, sizeof all);
    size_t used = 0;
    for (const char *name = all; name < all + length; name += strlen(name) + 1) {
        if (strncmp(name, PREFIX, strlen(PREFIX)) != 0 || strcmp(name, ACCESS_LIST) == 0)
            continue;
        const size_t needed = strlen(name) - strlen(PREFIX) + 1;
        if (names && used + needed > size)
            return fail(ERANGE);
        if (names)
            memcpy(names + used, name + strlen(PREFIX), needed);
        used += needed;
    }
    return length < 0 ? -1 : (ssize_t)used;
}

ssize_t darwin_getxattr(const char *path, const char *name, void *value, size_t size, uint32_t position,
                        int options)
{
    char whole[2 * XATTR_NAME_MAX];
    (void)snprintf(whole, sizeof whole, PREFIX "%s", name);
    const ssize_t length =
        position ? fail(EINVAL) : (options & XATTR_NOFOLLOW ? lgetxattr : getxattr)(path, whole, value, size);
    return length < 0 && errno == ENODATA ? fail(ENOATTR) : length;
}

int darwin_fsetxattr(int fd, const char *name, const void *value, size_t size, uint32_t position, int options)
{
    char whole[2 * XATTR_NAME_MAX];
    (void)snprintf(whole, sizeof whole, PREFIX "%s", name);
    return position || options ? fail(EINVAL) : fsetxattr(fd, whole, value, size, 0);
}

acl_t acl_init(int count)
{
    (void)count;
    return calloc(1, sizeof(struct darwin_acl));
}

/* Libc's posix1e/acl_file.c: ENOENT for a file that has none. */
acl_t acl_get_link_np(const char *path, int type)
{
    acl_t list = type == ACL_TYPE_EXTENDED ? acl_init(0) : NULL;
    if (list && (list->size = getxattr(path, ACCESS_LIST, list->bytes, sizeof list->bytes)) > 0)
        return list;
    free(list);
    errno = ENOENT;
    return NULL;
}

acl_t acl_get_fd_np(int fd, int type)
{
    char path[FD_PATH_SIZE];
    return acl_get_link_np(path_of_fd(fd, path), type);
}

int acl_set_fd_np(int fd, acl_t list, int type)
{
    return type != ACL_TYPE_EXTENDED ? fail(EINVAL)
                                     : fsetxattr(fd, ACCESS_LIST, list->bytes, (size_t)list->size, 0);
}

int acl_free(void *list)
{
    free(list);
    return 0;
}
