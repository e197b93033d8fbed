/* Power cuts for real: an ext4 on a loop device is shut down before each write of each operation, and mounted
 * again. Its options switch off ext4's own care for programs that forget to sync. */
#include "operations.h"

#include <sys/ioctl.h>
#include <sys/mount.h>

#define SHUTDOWN _IOR('X', 125, uint32_t)

enum cut {
    NAMES_SURVIVE = 1,    /* the journal reaches the disk, and data that was not synced does not */
    NOTHING_SURVIVES = 2, /* only what was synced does */
};

static uint32_t cut_kind;
static long calls_left;

static bool mount_disk(void)
{
    return run("mount -o loop,data=writeback,noauto_da_alloc,commit=600 image disk").status == 0;
}

static void cut_power(void)
{
    const int fd = open("disk", O_RDONLY | O_CLOEXEC);
    CHECK(fd >= 0 && ioctl(fd, SHUTDOWN, &cut_kind) == 0 && close(fd) == 0);
}

static int cut_when_due(const char *call, const char *path)
{
    (void)path;
    static const char *const changes[] = {"create", "write",    "sync",       "rename", "link",
                                          "unlink", "make_dir", "remove_dir", "set_",   "truncate"};
    for (size_t i = 0; i < COUNT(changes); i++) {
        if (strncmp(call, changes[i], strlen(changes[i])) == 0 && --calls_left == 0) {
            cut_power();
            raise(SIGKILL);
        }
    }
    return 0;
}

/* Gives whether the operation had returned before the cut. */
static bool cut_at(const struct operation *operation, long nth)
{
    const char *in = prepared(operation, "disk");
    const int disk = open("disk", O_RDONLY | O_CLOEXEC);
    CHECK(syncfs(disk) == 0 && close(disk) == 0);
    pid_t child;
    IN_CHILD (child) {
        calls_left = nth;
        fault_watch(cut_when_due);
        OK(operation->run(in, &err));
        cut_power();
    }
    const int status = finish_child(child);
    CHECK(status == 0 || status == 128 + SIGKILL);
    EVENTUALLY(umount("disk") == 0);
    EVENTUALLY(mount_disk());

    CHECK_MSG(status != 0 || !operation->is_durable || operation->look(in) == NEW,
              "to %s was reported done, and is not", operation->name);
    finish(operation, in);
    remove_tree(in);
    return status == 0;
}

TEST_EACH(what_was_reported_is_there_and_the_rest_is_whole, OPERATION_COUNT)
{
    if (!is_the_systems_root() || run("command -v mkfs.ext4").status != 0)
        SKIP("it needs root and mkfs.ext4");
    need_namespaces(0);
    enter_namespaces(0);
    make_directories("memory");
    CHECK(mount("none", "memory", "tmpfs", 0, NULL) == 0 && chdir("memory") == 0);
    make_directories("disk");
    if (run("truncate -s 16M image && mkfs.ext4 -q -b 4096 -I 256 image").status != 0 || !mount_disk())
        SKIP("it needs a loop device");

    long cuts = 0;
    for (cut_kind = NAMES_SURVIVE; cut_kind <= NOTHING_SURVIVES; cut_kind++)
        for (long nth = 1; cuts++, !cut_at(&operations[each], nth); nth++)
            continue;
    CHECK_MSG(cuts > 2, "no cut came before the operation returned");
    printf("POWER CUTS %s: %ld\n", operations[each].name, cuts);
    CHECK(umount("disk") == 0);
}
