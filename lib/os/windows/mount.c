/* What a volume can be relied on for. Only NTFS and ReFS on this machine are local: on FAT a file's number
 * changes when it is renamed. */
#include "os/mount.h"

#include "os/caches.h"
#include "os/common/mount_scope.h"
#include "os/windows/file.h"

#include <string.h>
#include <wchar.h>

#define REMOTE_DEVICE 0x10

static gjc_os_result ask(gjc_os_handle fd, FS_INFORMATION_CLASS kind, void *info, ULONG size)
{
    return GJC_NT_CALL(
        "is_local", NULL,
        NtQueryVolumeInformationFile(gjc_win_handle(fd), &(IO_STATUS_BLOCK){0}, info, size, kind));
}

gjc_os_result gjc_os_lookups_are_current(gjc_os_handle fd)
{
    FILE_FS_DEVICE_INFORMATION device = {0};
    const gjc_os_result result = ask(fd, FileFsDeviceInformation, &device, sizeof device);
    return gjc_win_is_missing(result) ? 0 : result < 0 ? result : !(device.Characteristics & REMOTE_DEVICE);
}

gjc_os_result gjc_os_is_local(gjc_os_handle fd)
{
    struct {
        ULONG attributes, longest_name, name_size;
        wchar_t name[MAX_PATH];
    } system = {0};
    gjc_os_result result = gjc_os_lookups_are_current(fd);
    if (result <= 0 || (result = ask(fd, FileFsAttributeInformation, &system, sizeof system)) < 0)
        return gjc_win_is_missing(result) ? 0 : result;
    return system.name_size == 4 * sizeof(wchar_t) &&
           (wcsncmp(system.name, L"NTFS", 4) == 0 || wcsncmp(system.name, L"ReFS", 4) == 0);
}

gjc_os_result gjc_os_locks_reach_everyone(gjc_os_handle fd)
{
    return gjc_os_is_local(fd);
}

gjc_os_result gjc_os_modes_stick(gjc_os_handle fd)
{
    return gjc_os_is_local(fd);
}

/* gjc_os_unlink() moves such a file aside. */
gjc_os_result gjc_os_deleted_names_linger(gjc_os_handle fd)
{
    (void)fd;
    return 0;
}

/* A "boot" here names the machine, so a reboot changes no scope, and a removable disk needs no exception. */
gjc_os_result gjc_os_fixed_device(gjc_os_handle fd, uint64_t *device)
{
    gjc_os_stat status;
    const gjc_os_result result = gjc_win_identify(fd, &status);
    if (result < 0)
        return result;
    *device = status.device;
    return 1;
}

bool gjc_os_are_on_different_mounts(gjc_os_handle first, gjc_os_handle second)
{
    gjc_os_stat a;
    gjc_os_stat b;
    return gjc_win_identify(first, &a) == 0 && gjc_win_identify(second, &b) == 0 && a.device != b.device;
}

bool gjc_os_forbids_moves_across(const char *directory)
{
    (void)directory;
    return false;
}

bool gjc_os_is_on_disk(const gjc_os_stat *status)
{
    (void)status;
    return false;
}

/* The SMB client offers no way past its caches of names. Opening a file does reach the server, which also
 * decides every rename, and content is kept coherent by leases. */
gjc_os_result gjc_os_refresh_name(gjc_os_handle directory, const char *path, enum gjc_os_type *type)
{
    gjc_os_stat status = {0};
    const gjc_os_result result = gjc_os_stat_link(directory, path, &status);
    *type = status.type;
    return result == 0 ? 1 : gjc_os_is(result, GJC_OS_ABSENT) ? 0 : result;
}

gjc_os_result gjc_os_refresh_directory(gjc_os_handle directory, const char *path)
{
    return gjc_os_stat_path(directory, path, &(gjc_os_stat){0});
}

void gjc_os_drop_pages(gjc_os_handle fd)
{
    (void)fd;
}

bool gjc_os_checks_renames_on_client(gjc_os_handle directory)
{
    (void)directory;
    return false;
}

bool gjc_os_answers_from_open_files(gjc_os_handle fd)
{
    (void)fd;
    return false;
}
