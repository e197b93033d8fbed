/* A volume counts as local once this process has seen a kernel lock on it through a second open file. */
#include "os/mount.h"

#include "os/caches.h"
#include "os/darwin/volume.h"
#include "os/fork.h"
#include "os/posix/byte_locks.h"
#include "os/posix/seam.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>

#define PROBED_OFFSET (INT64_MAX - 2)
#define REMEMBERED 16

/* Each is a device number plus 1. After an unmount, only another disk gets such a number. */
static _Atomic uint64_t proven[REMEMBERED];

static bool is_proven(uint64_t device)
{
    for (size_t i = 0; i < REMEMBERED; i++)
        if (proven[i] == device + 1)
            return true;
    return false;
}

bool gjc_os_is_on_disk(const gjc_os_stat *status)
{
    return is_proven(status->device);
}

static int shows_locks(const char *directory)
{
    gjc_os_private_fd locker = {0};
    const int tester = gjc_os_open(GJC_OS_CWD, directory, GJC_OS_DIRECTORY, 0);
    int result =
        tester < 0 ? tester : gjc_os_private_open(&locker, GJC_OS_CWD, directory, GJC_OS_DIRECTORY, 0);
    if (result >= 0 && (result = gjc_os_hold_offset(locker.fd, PROBED_OFFSET)) == 0)
        result = gjc_os_find_offset(tester, PROBED_OFFSET, PROBED_OFFSET + 1, &(int64_t){0});
    gjc_os_private_close(&locker);
    gjc_os_close(tester);
    /* Another program's lock that is in our way proves it too. */
    return result == -EAGAIN || result == -EBUSY ? 1 : result;
}

static int probe(int fd, bool is_directory)
{
    struct statfs volume = {0};
    int result;
    GJC_OS_CALL(result, "is_local", NULL, fstatfs(fd, &volume));
    if (result == 0)
        result = shows_locks(volume.f_mntonname);
    /* A sandbox may keep us from the volume's root. */
    char path[GJC_OS_PATH_MAX];
    if ((result == -EPERM || result == -EACCES) && fcntl(fd, F_GETPATH, path) == 0) {
        char *slash = strrchr(path, '/');
        if (!is_directory && slash)
            slash[1] = '\0';
        result = shows_locks(path);
    }
    return gjc_os_is_unavailable(result) || result == -ENOENT ? 0 : result;
}

gjc_os_result gjc_os_is_local(gjc_os_handle fd)
{
    static _Atomic size_t next;
    int result = gjc_volume_is_native(fd);
    if (result <= 0)
        return result;
    struct stat status = {0};
    GJC_OS_CALL(result, "stat_fd", NULL, fstat(fd, &status));
    if (result < 0 || is_proven((uint64_t)status.st_dev))
        return result < 0 ? result : 1;
    if ((result = probe(fd, S_ISDIR(status.st_mode))) == 1)
        proven[next++ % REMEMBERED] = (uint64_t)status.st_dev + 1;
    return result;
}
