/* A tmpfs whose line in a made-up mount table says "9p" stands for a share that passes on its host's type. */
#include "support/test.h"

#include "os/mount.h"

#include <sched.h>
#include <sys/mount.h>
#include <sys/sysmacros.h>

static int is_local(const char *path)
{
    const int fd = open(path, O_PATH | O_CLOEXEC);
    const int result = gjc_os_is_local(fd);
    close(fd);
    return result;
}

/* The size tells the mounts apart on a kernel whose tmpfs has no id. */
static void mount_share(int megabytes)
{
    make_directories("share");
    CHECK(mount("share", "share", "tmpfs", 0, text("size=%dm", megabytes)) == 0);
}

static void hide_proc(void)
{
    enter_namespaces(CLONE_NEWNS);
    CHECK(mount("proc", "/proc", "tmpfs", 0, NULL) == 0);
    make_directories("/proc/thread-self/fdinfo");
}

static void list_share_as(const char *type)
{
    struct stat status;
    CHECK(stat("share", &status) == 0);
    write_file("/proc/thread-self/mountinfo",
               text("7 1 0:%u0 / /other rw - ext4 disk rw\n8 1 0:%u / /a\\040-\\040b rw shared:1 - %s x rw\n",
                    minor(status.st_dev), minor(status.st_dev), type));
}

TEST(the_mount_table_decides_also_after_a_device_number_is_reused)
{
    need_namespaces(CLONE_NEWNS);
    static const char *const types[] = {"tmpfs", "9p", "tmpfs", "tmpfsx", "fuse.ext4"};
    pid_t child;
    IN_CHILD (child) {
        hide_proc();
        for (int i = 0; i < (int)COUNT(types); i++) {
            mount_share(i + 1);
            list_share_as(types[i]);
            const int expected = strcmp(types[i], "tmpfs") == 0;
            CHECK_INT(is_local("share"), expected);
            fault_deny("open", "mountinfo", EIO);
            CHECK_INT(is_local("share"), expected);
            fault_clear();
            CHECK(umount("share") == 0);
        }
        CHECK(umount2("/proc", MNT_DETACH) == 0);
    }
    CHECK_INT(finish_child(child), 0);
}

TEST(a_device_that_is_not_in_the_table_is_found_by_its_mount_id)
{
    need_namespaces(CLONE_NEWNS);
    pid_t child;
    IN_CHILD (child) {
        hide_proc();
        write_file("/proc/thread-self/mountinfo",
                   "70 1 0:0 / /a rw - 9p x rw\n7 1 0:0 / /b rw - btrfs x rw\n");
        fault_deny("has_file_handles", NULL, EPERM);
        for (int id = 7; id <= 70; id *= 10) {
            mount_share(id);
            const int fd = open("share", O_PATH | O_CLOEXEC);
            write_file(text("/proc/thread-self/fdinfo/%d", fd), text("pos:\t0\nmnt_id:\t%d\n", id));
            CHECK_INT(gjc_os_is_local(fd), id == 7);
        }
        CHECK(umount2("/proc", MNT_DETACH) == 0);
    }
    CHECK_INT(finish_child(child), 0);
}

TEST(without_a_mount_table_the_magic_number_alone_proves_nothing)
{
    need_namespaces(CLONE_NEWNS);
    pid_t child;
    IN_CHILD (child) {
        hide_proc();
        mount_share(1);
        fault_deny("has_file_handles", NULL, EOPNOTSUPP);
        CHECK_INT(is_local("share"), 0);
        mount_share(2);
        fault_clear();
        fault_fail_at("has_file_handles", 1, ENOMEM);
        CHECK_INT(is_local("share"), -ENOMEM);
        CHECK(is_local("share") == 1 || errno == EPERM); /* a container may filter the call out */
        CHECK(umount2("/proc", MNT_DETACH) == 0);
    }
    CHECK_INT(finish_child(child), 0);
}
