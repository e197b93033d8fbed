#include "os/darwin/volume.h"

#include "os/caches.h"
#include "os/common/mount_scope.h"
#include "os/mount.h"
#include "os/posix/seam.h"
#include "os/spelling.h"

#include <string.h>
#include <sys/attr.h>
#include <sys/mount.h>
#include <unistd.h>

static int describe(int fd, struct statfs *volume)
{
    *volume = (struct statfs){0};
    int result;
    GJC_OS_CALL(result, "is_local", NULL, fstatfs(fd, volume));
    /* A volume that does not tell is of no kind that we know. */
    return result == -ENOSYS || result == -ENOTSUP || result == -ENOENT ? 0 : result;
}

static bool is_either(const struct statfs *volume, const char *first, const char *second)
{
    return (volume->f_flags & MNT_LOCAL) &&
           (strcmp(volume->f_fstypename, first) == 0 || strcmp(volume->f_fstypename, second) == 0);
}

gjc_os_result gjc_volume_is_native(gjc_os_handle fd)
{
    struct statfs volume;
    const int result = describe(fd, &volume);
    return result < 0 ? result : is_either(&volume, "apfs", "hfs");
}

gjc_os_result gjc_os_fixed_device(gjc_os_handle fd, uint64_t *device)
{
    gjc_os_stat status;
    struct statfs volume;
    int result = gjc_os_stat_fd(fd, &status);
    if (result < 0 || (result = describe(fd, &volume)) < 0)
        return result;
    *device = status.device;
    return !is_either(&volume, "msdos", "exfat");
}

gjc_os_result gjc_volume_can(gjc_os_handle fd, uint32_t capability)
{
    struct statfs volume;
    struct attrlist wanted = {.bitmapcount = ATTR_BIT_MAP_COUNT,
                              .volattr = ATTR_VOL_INFO | ATTR_VOL_CAPABILITIES};
    struct {
        uint32_t length;
        vol_capabilities_attr_t has;
    } answer = {0};
    int result = describe(fd, &volume);
    if (result == 0 && volume.f_mntonname[0])
        GJC_OS_CALL(result, "capabilities", NULL,
                    getattrlist(volume.f_mntonname, &wanted, &answer, sizeof answer, 0));
    if (result < 0)
        return gjc_os_is_unavailable(result) ? 0 : gjc_os_never_absent(result);
    return (answer.has.valid[VOL_CAPABILITIES_INTERFACES] &
            answer.has.capabilities[VOL_CAPABILITIES_INTERFACES] & capability) != 0;
}

gjc_os_result gjc_os_deleted_names_linger(gjc_os_handle fd)
{
    struct statfs volume;
    const int result = describe(fd, &volume);
    return result < 0 ? result : strcmp(volume.f_fstypename, "smbfs") == 0;
}

/* The clients are not known to pass the flag on to their servers. */
bool gjc_os_checks_renames_on_client(gjc_os_handle directory)
{
    struct statfs volume;
    return describe(directory, &volume) < 0 || !(volume.f_flags & MNT_LOCAL);
}

bool gjc_os_are_on_different_mounts(gjc_os_handle first, gjc_os_handle second)
{
    struct statfs a;
    struct statfs b;
    return describe(first, &a) == 0 && describe(second, &b) == 0 &&
           memcmp(&a.f_fsid, &b.f_fsid, sizeof a.f_fsid) != 0;
}

unsigned gjc_os_ignored_in_names(const char *directory)
{
    if (!directory)
        return GJC_OS_IGNORES_CASE | GJC_OS_IGNORES_COMPOSITION;
    char path[GJC_OS_PATH_MAX] = "";
    memcpy(path, directory, strnlen(directory, sizeof path - 1));
    struct statfs volume = {0};
    /* A directory that is yet to be made will be on the volume of the nearest one that exists. */
    while (statfs(path, &volume) != 0) {
        char *slash = strrchr(path, '/');
        if (errno == EINTR)
            continue;
        if (!slash || strcmp(path, "/") == 0)
            return 0;
        slash[slash == path] = '\0';
    }
    return (pathconf(path, _PC_CASE_SENSITIVE) == 0 ? GJC_OS_IGNORES_CASE : 0U) |
           (is_either(&volume, "apfs", "hfs") ? GJC_OS_IGNORES_COMPOSITION : 0U);
}
