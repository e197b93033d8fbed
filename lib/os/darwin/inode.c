#include "os/inode.h"

#include "os/darwin/notes.h"
#include "os/darwin/private.h"
#include "os/memory.h"
#include "os/posix/seam.h"
#include "os/protection.h"

#include <fcntl.h>
#include <string.h>
#include <sys/acl.h>
#include <sys/stat.h>
#include <unistd.h>

#define PREFERENCES (UF_NODUMP | UF_HIDDEN)
#define PROTECTIONS (UF_IMMUTABLE | UF_APPEND | SF_IMMUTABLE | SF_APPEND | SF_NOUNLINK)

/* Only root is told it, and an identity must be the same for every user. */
gjc_os_result gjc_os_get_generation(gjc_os_handle fd, enum gjc_os_type type, gjc_os_generation *generation)
{
    (void)fd;
    (void)type;
    *generation = (gjc_os_generation){0};
    return 0;
}

gjc_os_result gjc_os_is_protected(gjc_os_handle fd)
{
    struct stat status = {0};
    int result = 0;
    if (!gjc_note_of(fd, GJC_NOTE_STAND_IN))
        GJC_OS_CALL(result, "get_protection", NULL, fstat(fd, &status));
    return result < 0 ? gjc_os_never_absent(result) : (status.st_flags & PROTECTIONS) != 0;
}

void gjc_os_copy_inode_flags(gjc_os_handle directory, const char *old_name, gjc_os_handle fd)
{
    struct stat old = {0};
    int result;
    GJC_OS_CALL(result, "inode_flags", NULL, fstatat(directory, old_name, &old, AT_SYMLINK_NOFOLLOW));
    if (result == 0 && (old.st_flags & PREFERENCES))
        GJC_OS_CALL(result, "set_inode_flags", NULL, fchflags(fd, old.st_flags & PREFERENCES));
}

/* Reads a value or, without a name, the list of names. Gives its size, and the caller frees *data. */
static int read_attribute(const char *path, const char *name, char **data)
{
    for (size_t room = 0;;) {
        char *space = room ? *data : NULL;
        int size;
        GJC_OS_CALL(size, name ? "get_attribute" : "list_attributes", path,
                    (int)(name ? getxattr(path, name, space, room, 0, XATTR_NOFOLLOW)
                               : listxattr(path, space, room, XATTR_NOFOLLOW)));
        if (size == -ERANGE && room) {
            room = 0;
            continue;
        }
        if (size <= 0 || room)
            return size;
        char *larger = gjc_os_realloc(*data, room = (size_t)size);
        if (!larger)
            return -ENOMEM;
        *data = larger;
    }
}

static bool certifies_content(const char *name)
{
    return strncmp(name, "com.apple.cs.", strlen("com.apple.cs.")) == 0;
}

static int copy_attributes(const char *old_path, int fd)
{
    char *names = NULL;
    char *value = NULL;
    const int length = read_attribute(old_path, NULL, &names);
    int result = length < 0 && !gjc_os_is_unavailable(length) ? length : 0;
    for (int at = 0; result == 0 && at < length; at += (int)strlen(names + at) + 1) {
        if (certifies_content(names + at))
            continue;
        const int size = result = read_attribute(old_path, names + at, &value);
        if (size >= 0)
            GJC_OS_CALL(result, "set_attribute", NULL, fsetxattr(fd, names + at, value, (size_t)size, 0, 0));
        if (result == -ENOATTR || gjc_os_is_unavailable(result))
            result = 0;
    }
    gjc_os_free(names);
    gjc_os_free(value);
    return result;
}

/* These calls give ENOENT for a file that has no list. */
static int copy_access_list(const char *old_path, int fd)
{
    acl_t list = NULL;
    int result;
    GJC_OS_CALL(result, "get_access_list", old_path,
                (list = acl_get_link_np(old_path, ACL_TYPE_EXTENDED)) ? 0 : -1);
    if (result == -ENOENT) {
        if ((result = gjc_os_stat_link(GJC_OS_CWD, old_path, &(gjc_os_stat){0})) < 0)
            return result;
        /* The new file may have inherited one from its directory. */
        GJC_OS_CALL(result, "get_access_list", NULL, (list = acl_get_fd_np(fd, ACL_TYPE_EXTENDED)) ? 0 : -1);
        if (result == 0) {
            acl_free(list);
            result = (list = acl_init(0)) ? 0 : -ENOMEM;
        }
    }
    if (result < 0)
        return result == -ENOENT || gjc_os_is(result, GJC_OS_UNSUPPORTED) ? 0 : result;
    GJC_OS_CALL(result, "set_access_list", NULL, acl_set_fd_np(fd, list, ACL_TYPE_EXTENDED));
    acl_free(list);
    return result;
}

gjc_os_result gjc_os_copy_attributes(const char *old_path, const gjc_os_stat *old, gjc_os_handle fd,
                                     bool with_access_lists)
{
    (void)old;
    const int result = copy_attributes(old_path, fd);
    /* The access list comes last, since it may take away the permission to set the others. */
    return result < 0 || !with_access_lists ? result : copy_access_list(old_path, fd);
}
