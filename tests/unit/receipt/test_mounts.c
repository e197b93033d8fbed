/* What is on a file system that is not mounted is not gone. */
#include "receipts.h"

#include <sys/mount.h>

static void install_on_a_disk_and_unmount(void)
{
    enter_namespaces(CLONE_NEWNS);
    make_directories("disk");
    make_directories("home/opt");
    CHECK(mount("none", "disk", "tmpfs", 0, NULL) == 0 &&
          mount("disk", "home/opt", NULL, MS_BIND, NULL) == 0);
    write_file("disk/rc", "mine\n");
    gjc_receipt *receipt = declare("home/opt/app/program home/launcher");
    write_file("home/opt/app/program", "1");
    write_file("home/launcher", "1");
    OK(gjc_receipt_set_block(receipt, "home/opt/rc", "ours", 4, NULL, 0, 0, &err));
    commit(receipt);
    CHECK(umount("home/opt") == 0);
}

TEST_EACH(an_uninstall_is_finished_once_the_disk_is_back, 2)
{
    need_namespaces(CLONE_NEWNS);
    pid_t child;
    IN_CHILD (child) {
        install_on_a_disk_and_unmount();
        if (each)
            adopt("home/launcher");
        CHECK_STR(verify(), "unknown home/opt/app, unknown home/opt/app/program, unknown home/opt/rc");
        uninstall_incompletely(0);
        CHECK_STR(all_in("home"), "opt");
        CHECK(mount("disk", "home/opt", NULL, MS_BIND, NULL) == 0);
        CHECK_STR(uninstall(0), "missing home/launcher");
        CHECK_STR(all_in("disk"), "rc");
        CHECK_STR(read_file("disk/rc"), "mine\n");
    }
    CHECK_INT(finish_child(child), 0);
}

TEST(force_gives_up_a_disk_that_is_gone)
{
    need_namespaces(CLONE_NEWNS);
    pid_t child;
    IN_CHILD (child) {
        install_on_a_disk_and_unmount();
        CHECK_HAS(uninstall(GJC_RECEIPT_FORCE), "missing home/opt/app/program");
        CHECK(!exists(RECORD));
    }
    CHECK_INT(finish_child(child), 0);
}

TEST(a_file_that_is_gone_from_a_mounted_disk_is_missing)
{
    need_namespaces(CLONE_NEWNS);
    pid_t child;
    IN_CHILD (child) {
        install_on_a_disk_and_unmount();
        CHECK(mount("disk", "home/opt", NULL, MS_BIND, NULL) == 0);
        remove_tree("disk/app");
        CHECK_HAS(uninstall(0), "missing home/opt/app/program");
        CHECK(!exists(RECORD));
    }
    CHECK_INT(finish_child(child), 0);
}
