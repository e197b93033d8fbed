/* Extended attributes, which also hold access lists. */
#include "os/inode.h"
#include "os/memory.h"
#include "os/posix/seam.h"

#include <string.h>
#include <sys/xattr.h>

#define ATTRIBUTE_MAX 65536 /* the kernel's limit for a value, and for the list of names */
#define ACCESS_LIST "system.posix_acl_access"
#define GROUP_BITS 0070U

static bool is_access_list(const char *name)
{
    return strncmp(name, "system.", strlen("system.")) == 0;
}

static bool certifies_content(const char *name)
{
    return strcmp(name, "security.capability") == 0 || strcmp(name, "security.ima") == 0 ||
           strcmp(name, "security.evm") == 0;
}

/* The names of a file's extended attributes, each followed by a NUL, and room for one value. */
struct attributes {
    char names[ATTRIBUTE_MAX];
    char value[ATTRIBUTE_MAX];
};

/* Copies either the access lists or all the others. Gives how many it copied, or a failure. */
static gjc_os_result copy_attributes(const char *old_path, gjc_os_handle fd, struct attributes *found,
                                     int length, bool access_lists)
{
    gjc_os_result copied = 0;
    for (int at = 0; at < length; at += (int)strlen(found->names + at) + 1) {
        const char *name = found->names + at;
        if (is_access_list(name) != access_lists || certifies_content(name))
            continue;
        int result;
        GJC_OS_CALL(result, "get_attribute", old_path,
                    (int)lgetxattr(old_path, name, found->value, ATTRIBUTE_MAX));
        const size_t size = (size_t)result;
        if (result >= 0)
            GJC_OS_CALL(result, "set_attribute", NULL, fsetxattr(fd, name, found->value, size, 0));
        /* Without its access list, the same mode could let more users in. */
        const bool may_skip =
            result == -ENODATA || (strcmp(name, ACCESS_LIST) != 0 && gjc_os_is_unavailable(result));
        if (result < 0 && !may_skip)
            return result;
        copied += result == 0;
    }
    return copied;
}

static int list_attributes(const char *path, char *names)
{
    GJC_OS_RETURN("list_attributes", path, llistxattr(path, names, names ? ATTRIBUTE_MAX : 0));
}

gjc_os_result gjc_os_copy_attributes(const char *old_path, const gjc_os_stat *old, gjc_os_handle fd,
                                     bool with_access_lists)
{
    struct attributes *found = NULL;
    int length = list_attributes(old_path, NULL);
    if (length > 0) {
        found = gjc_os_realloc(NULL, sizeof *found);
        length = found ? list_attributes(old_path, found->names) : -ENOMEM;
    }
    int result = length < 0 && length != -ENOTSUP && length != -ENOSYS
                     ? length
                     : copy_attributes(old_path, fd, found, length, false);
    /* An access list comes last, since it may take away the permission to set the others. */
    if (result >= 0 && with_access_lists)
        result = copy_attributes(old_path, fd, found, length, true);
    gjc_os_free(found);
    if (result != 0 || !with_access_lists || !(old->mode & GROUP_BITS))
        return result;
    /* The new file may have inherited a list from its directory, which the group's bits would put in force.
     */
    GJC_OS_CALL(result, "remove_attribute", NULL, fremovexattr(fd, ACCESS_LIST));
    /* A mount that refuses the change may have no list to remove. */
    if (gjc_os_is_unavailable(result) && result != -ENOTSUP) {
        int found_list;
        GJC_OS_CALL(found_list, "get_attribute", NULL, (int)fgetxattr(fd, ACCESS_LIST, NULL, 0));
        result = found_list == -ENODATA || found_list == -ENOTSUP ? 0 : result;
    }
    return result == -ENODATA || result == -ENOTSUP ? 0 : result;
}
