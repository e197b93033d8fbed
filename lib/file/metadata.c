#include "file/metadata.h"

#include "os/inode.h"

gjc_os_result gjc_file_copy_metadata(const char *old_path, const gjc_os_stat *old, gjc_os_handle fd,
                                     const gjc_os_stat *status, uint32_t mode)
{
    gjc_os_result result =
        old->group == status->group ? 1 : gjc_os_try_set_owner(fd, GJC_OS_SAME_OWNER, old->group);
    if (result < 0)
        return result;
    const bool has_group = result > 0;
    result = gjc_os_copy_attributes(old_path, old, fd, mode == 0 && has_group);
    if (result < 0 && !gjc_os_is(result, GJC_OS_ABSENT))
        return result;
    /* The old file was removed meanwhile, so its access list is unknown. */
    if (mode == 0 && gjc_os_is(result, GJC_OS_ABSENT))
        mode = GJC_FILE_PRIVATE_MODE;
    /* If the group could not be kept, the new group gets only the rights that everybody had. */
    if (mode == 0)
        mode = old->mode & (has_group ? 0777 : 0707 | (old->mode & 07) << 3);
    result = mode == status->mode ? 0 : gjc_os_set_mode(fd, mode);
    if (result < 0 || old->owner == status->owner)
        return result;
    /* The owner comes last, since the right to give a file away is no right to change it afterwards. */
    result = gjc_os_try_set_owner(fd, old->owner, GJC_OS_SAME_OWNER);
    return result < 0 ? result : 0;
}
