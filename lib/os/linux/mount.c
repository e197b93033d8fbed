/* The magic number of statfs(2) can rule a file system out, but proves nothing: 9p passes on its server's. */
#include "os/linux/mount.h"

#include "os/common/mount_scope.h"
#include "os/fork.h"
#include "os/fs.h"
#include "os/linux/procfs.h"
#include "os/posix/seam.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define NOT_LISTED 2
#define CIFS 0xFF534D42
#define SMB2 0xFE534D42
#define VFAT 0x4d44

static const struct {
    uint32_t magic;
    const char *name;
} local_types[] = {
    {0x0000EF53, "ext4"},     {0x0000EF53, "ext3"},   {0x0000EF53, "ext2"},  {0x01021994, "tmpfs"},
    {0x01021994, "devtmpfs"}, {0x01021994, "rootfs"}, {0x58465342, "xfs"},   {GJC_OS_OVERLAYFS, "overlay"},
    {0x9123683E, "btrfs"},    {0xF2F52010, "f2fs"},   {0x2FC12FC1, "zfs"},   {0xCA451A4E, "bcachefs"},
    {0x858458F6, "ramfs"},    {0x3153464A, "jfs"},    {0x24051905, "ubifs"},
};

/* Device numbers and mount ids are reused after an unmount, so a cached answer also needs the same file
 * system id. Where there is none, the sizes stand in for it. */
typedef struct mount_key {
    uint64_t device, magic, id, block_size, blocks, files;
} mount_key;

static struct {
    struct {
        mount_key key;
        bool is_local;
    } entries[16];
    size_t next;
} cache;

static int describe(const char *call, int fd, struct statfs *system)
{
    int result;
    GJC_OS_CALL(result, call, NULL, fstatfs(fd, system));
    if (result < 0)
        *system = (struct statfs){0};
    /* A FUSE server may look the name up to answer this, and follow a symlink. No kind that we know does. */
    const bool went_by_name =
        result == -ENOENT || result == -ELOOP || result == -ENOTDIR || result == -ENAMETOOLONG;
    return went_by_name || result == -ENOSYS ? 0 : result;
}

gjc_os_result gjc_os_file_system_kind(const char *call, gjc_os_handle fd, uint32_t *kind)
{
    struct statfs system = {0};
    const int result = describe(call, fd, &system);
    *kind = (uint32_t)system.f_type;
    return result;
}

static bool has_local_magic(const struct statfs *system)
{
    for (size_t i = 0; i < COUNT(local_types); i++)
        if ((uint32_t)system->f_type == local_types[i].magic)
            return true;
    return false;
}

/* A line is "ID PARENT MAJOR:MINOR ROOT PLACE OPTIONS... - TYPE SOURCE OPTIONS", with spaces in paths
 * escaped. Gives whether the type is local on the line whose field number `field` is `value`, or NOT_LISTED.
 */
static int find_in_table(const char *table, int field, const char *value)
{
    for (const char *line = table; *line; line += strspn(line, "\n")) {
        const char *word = line;
        for (int skipped = 0; skipped < field && word; skipped++)
            word = (word = strchr(word, ' ')) ? word + 1 : NULL;
        const char *type = word && strncmp(word, value, strlen(value)) == 0 ? strstr(word, " - ") : NULL;
        for (size_t i = 0; type && i < COUNT(local_types); i++) {
            const size_t length = strlen(local_types[i].name);
            if (strncmp(type + 3, local_types[i].name, length) == 0 && type[3 + length] == ' ')
                return 1;
        }
        if (type)
            return 0;
        line += strcspn(line, "\n");
    }
    return NOT_LISTED;
}

/* The open file keeps its device number and mount id from being reused meanwhile. */
static int ask_mount_table(int fd, uint64_t device)
{
    GJC_PROC_TEXT table = {0};
    char text[GJC_PROC_PATH_SIZE];
    int result = gjc_proc_read(GJC_OS_CWD, "/proc/thread-self/mountinfo", &table);
    if (gjc_os_is_unlisted(result))
        result = gjc_proc_read(GJC_OS_CWD, "/proc/self/mountinfo", &table);
    snprintf(text, sizeof text, "%u:%u ", major(device), minor(device));
    if (result < 0 || (result = find_in_table(table.data, 2, text)) != NOT_LISTED)
        return gjc_os_is_unlisted(result) ? NOT_LISTED : result;

    /* A btrfs subvolume and a layer of an overlay have device numbers that the table does not show. */
    GJC_PROC_TEXT details = {0};
    snprintf(text, sizeof text, "/proc/thread-self/fdinfo/%d", fd);
    if ((result = gjc_proc_read(GJC_OS_CWD, text, &details)) < 0)
        return gjc_os_is_unlisted(result) ? NOT_LISTED : result;
    const char *field = gjc_proc_field(&details, "\nmnt_id:");
    uint64_t id;
    if (!gjc_proc_next_number(&field, &id))
        return NOT_LISTED;
    snprintf(text, sizeof text, "%" PRIu64 " ", id);
    return find_in_table(table.data, 0, text);
}

/* For a chroot, or a sandbox without /proc. The file systems that pass on another's magic number cannot make
 * file handles. The kernel gives the size of a handle, with EOVERFLOW, only if there are such handles. */
static int has_file_handles(int fd)
{
    struct {
        uint32_t size;
        int32_t type;
    } handle = {0};
    int mount;
    int result;
    GJC_OS_CALL(result, "has_file_handles", NULL,
                (int)syscall(SYS_name_to_handle_at, fd, "", &handle, &mount, AT_EMPTY_PATH));
    return result == -EOVERFLOW ? handle.size > 0 : gjc_os_is_unavailable(result) ? 0 : result;
}

static int recall(const mount_key *key)
{
    int known = NOT_LISTED;
    gjc_os_global_lock();
    for (size_t i = 0; i < COUNT(cache.entries) && known == NOT_LISTED; i++)
        if (memcmp(&cache.entries[i].key, key, sizeof *key) == 0)
            known = cache.entries[i].is_local;
    gjc_os_global_unlock();
    return known;
}

static void remember(const mount_key *key, bool is_local)
{
    gjc_os_global_lock();
    const size_t index = cache.next++ % COUNT(cache.entries);
    cache.entries[index].key = *key;
    cache.entries[index].is_local = is_local;
    gjc_os_global_unlock();
}

static mount_key key_of(uint64_t device, const struct statfs *system)
{
    mount_key key = {
        .device = device, .magic = (uint32_t)system->f_type, .block_size = (uint64_t)system->f_bsize};
    memcpy(&key.id, &system->f_fsid, sizeof key.id);
    if (key.id == 0) {
        key.blocks = system->f_blocks;
        key.files = system->f_files;
    }
    return key;
}

gjc_os_result gjc_os_is_local(gjc_os_handle fd)
{
    struct statfs system = {0};
    int result = describe("is_local", fd, &system);
    if (result < 0 || !has_local_magic(&system))
        return result;
    gjc_os_stat status;
    if ((result = gjc_os_identify(fd, "", &status)) < 0)
        return result == -ESTALE ? 0 : result;
    /* Our own kernel assigns this number. On a block device, its own driver also gave the magic number. */
    if (major(status.device) != 0)
        return 1;

    const mount_key key = key_of(status.device, &system);
    if ((result = recall(&key)) != NOT_LISTED)
        return result;
    if ((result = ask_mount_table(fd, status.device)) == NOT_LISTED)
        result = has_file_handles(fd);
    if (result >= 0)
        remember(&key, result);
    return result;
}

gjc_os_result gjc_os_deleted_names_linger(gjc_os_handle fd)
{
    /* A share that passes this number on from its server passes on the behaviour too. */
    uint32_t kind;
    const int result = gjc_os_file_system_kind("is_local", fd, &kind);
    return result < 0 ? result : kind == CIFS || kind == SMB2;
}

gjc_os_result gjc_os_fixed_device(gjc_os_handle fd, uint64_t *device)
{
    gjc_os_stat status;
    uint32_t kind;
    int result = gjc_os_stat_fd(fd, &status);
    if (result < 0 || (result = gjc_os_file_system_kind("is_local", fd, &kind)) < 0)
        return result;
    *device = status.device;
    return kind != VFAT || major(status.device) == 0;
}
