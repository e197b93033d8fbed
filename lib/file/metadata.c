#include "file/metadata.h"

#include "os/inode.h"
#include "os/mount.h"

#define OTHER_USERS 0066U /* reading and writing */

gjc_os_result gjc_file_try_set_mode(gjc_os_handle fd, const gjc_os_stat *status, uint32_t mode)
{
    const gjc_os_result result = mode == status->mode ? 0 : gjc_os_set_mode(fd, mode);
    const bool is_refused = gjc_os_is(result, GJC_OS_NOT_PERMITTED) || gjc_os_is(result, GJC_OS_DENIED) ||
                            gjc_os_is(result, GJC_OS_UNSUPPORTED) || gjc_os_is(result, GJC_OS_NO_SUCH_CALL);
    if (is_refused && gjc_os_modes_stick(fd) == 0)
        return 0;
    return result < 0 ? result : 1;
}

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
    result = gjc_file_try_set_mode(fd, status, mode);
    if (result == 0 && (status->mode & OTHER_USERS & ~(mode | old->mode)))
        return GJC_FILE_MORE_OPEN;
    if (result < 0 || old->owner == status->owner)
        return result < 0 ? result : 0;
    /* The owner comes last, since the right to give a file away is no right to change it afterwards. */
    result = gjc_os_try_set_owner(fd, old->owner, GJC_OS_SAME_OWNER);
    return result < 0 ? result : 0;
}
