#include "file/metadata.h"

#include "base/ownership.h"
#include "base/text.h"
#include "os/inode.h"

#define ACCESS_LIST "system.posix_acl_access"
#define GROUP_BITS 0070U

static bool is_access_list(const char *name)
{
    return gjc_text_starts_with(name, "system.");
}

static bool vouches_for_content(const char *name)
{
    return strcmp(name, "security.capability") == 0 || strcmp(name, "security.ima") == 0 ||
           strcmp(name, "security.evm") == 0;
}

/* The names of a file's extended attributes, each followed by a NUL, and room for one value. */
struct attributes {
    char names[GJC_OS_ATTRIBUTE_MAX];
    char value[GJC_OS_ATTRIBUTE_MAX];
};

/* Copies either the access lists or all the others. Gives how many it copied, or a failure. */
static gjc_os_result copy_attributes(const char *old_path, gjc_os_handle fd, struct attributes *found,
                                     int length, bool access_lists)
{
    gjc_os_result copied = 0;
    for (int at = 0; at < length; at += (int)strlen(found->names + at) + 1) {
        const char *name = found->names + at;
        if (is_access_list(name) != access_lists || vouches_for_content(name))
            continue;
        gjc_os_result result = gjc_os_get_attribute(old_path, name, found->value);
        if (result >= 0)
            result = gjc_os_set_attribute(fd, name, found->value, (size_t)result);
        /* Without its access list, the same mode could let more users in. */
        const bool may_skip = gjc_os_is(result, GJC_OS_NO_ATTRIBUTE) ||
                              (strcmp(name, ACCESS_LIST) != 0 && gjc_os_is_unavailable(result));
        if (result < 0 && !may_skip)
            return result;
        copied += result == 0;
    }
    return copied;
}

static gjc_os_result copy_all_attributes(const char *old_path, const gjc_os_stat *old, gjc_os_handle fd,
                                         bool with_access_lists)
{
    GJC_AUTO_FREE struct attributes *found = NULL;
    int length = gjc_os_list_attributes(old_path, NULL);
    if (length > 0) {
        found = gjc_os_realloc(NULL, sizeof *found);
        length = found ? gjc_os_list_attributes(old_path, found->names) : GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    }
    if (length < 0 && !gjc_os_is(length, GJC_OS_UNSUPPORTED) && !gjc_os_is(length, GJC_OS_NO_SUCH_CALL))
        return length;
    /* An access list comes last, since it may take away the permission to set the others. */
    gjc_os_result result = copy_attributes(old_path, fd, found, length, false);
    if (result < 0 || !with_access_lists)
        return result;
    result = copy_attributes(old_path, fd, found, length, true);
    /* The new file may have got a list from its directory, which the group's bits would put in force. */
    if (result != 0 || !(old->mode & GROUP_BITS))
        return result;
    result = gjc_os_remove_attribute(fd, ACCESS_LIST);
    return gjc_os_is(result, GJC_OS_NO_ATTRIBUTE) || gjc_os_is(result, GJC_OS_UNSUPPORTED) ? 0 : result;
}

gjc_os_result gjc_file_copy_metadata(const char *old_path, const gjc_os_stat *old, gjc_os_handle fd,
                                     const gjc_os_stat *status, uint32_t mode)
{
    gjc_os_result result =
        old->group == status->group ? 0 : gjc_os_set_owner(fd, GJC_OS_SAME_OWNER, old->group);
    if (result < 0 && !gjc_ownership_is_refused(result))
        return result;
    const bool has_group = result == 0;
    result = copy_all_attributes(old_path, old, fd, mode == 0 && has_group);
    if (result < 0 && !gjc_os_is(result, GJC_OS_ABSENT))
        return result;
    if (mode == 0 &&
        gjc_os_is(result, GJC_OS_ABSENT)) /* it was removed meanwhile, and its access list is unknown */
        mode = GJC_FILE_PRIVATE_MODE;
    if (mode == 0) /* another group gets no more than everybody had */
        mode = old->mode & (has_group ? 0777 : 0707 | (old->mode & 07) << 3);
    result = mode == status->mode ? 0 : gjc_os_set_mode(fd, mode);
    if (result < 0 || old->owner == status->owner)
        return result;
    /* The owner comes last, since the right to give a file away is no right to change it afterwards. */
    result = gjc_os_set_owner(fd, old->owner, GJC_OS_SAME_OWNER);
    return gjc_ownership_is_refused(result) ? 0 : result;
}

void gjc_file_copy_inode_flags(gjc_os_handle directory, const char *old_name, gjc_os_handle fd)
{
    uint32_t wanted;
    uint32_t present;
    GJC_AUTO_FD const int old = gjc_os_open(directory, old_name, GJC_OS_NOFOLLOW, 0);
    if (old >= 0 && gjc_os_inode_flags(old, &wanted) == 0 && (wanted &= GJC_OS_INODE_PREFERENCES) != 0 &&
        gjc_os_inode_flags(fd, &present) == 0)
        (void)gjc_os_set_inode_flags(fd, present | wanted);
}
