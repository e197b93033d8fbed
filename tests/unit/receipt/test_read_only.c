/* A tree that was installed read-only, as Go's module cache is, and is uninstalled by a plain user. */
#include "receipts.h"

static void let_a_plain_user_in(void)
{
    if (getuid() == 0 && !is_the_systems_root())
        SKIP("it needs a user other than root");
    CHECK(chmod(".", 0777) == 0);
}

static void install_read_only(void)
{
    gjc_receipt *receipt = declare("home/app");
    write_file("home/app/lib/a", "a");
    write_file("home/app/doc/b", "b");
    CHECK(chmod("home/app/lib", 0555) == 0 && chmod("home/app/doc", 0555) == 0 &&
          chmod("home/app", 0555) == 0);
    commit(receipt);
}

static unsigned mode_of(const char *path)
{
    struct stat status;
    CHECK(stat(path, &status) == 0);
    return status.st_mode & 0777;
}

TEST(it_is_removed_and_what_stays_keeps_its_mode)
{
    let_a_plain_user_in();
    pid_t user;
    IN_CHILD (user) {
        CHECK(drop_root());
        install_read_only();
        write_file("home/app/doc/b", "edited");
        (void)uninstall(GJC_RECEIPT_DRY_RUN);
        CHECK_INT(mode_of("home/app/lib"), 0555);
        (void)uninstall(0);
        CHECK_STR(all_in("home"), "app app/doc app/doc/b");
        CHECK_INT(mode_of("home/app"), 0555);
        CHECK_INT(mode_of("home/app/doc"), 0555);
        CHECK(chmod("home/app", 0755) == 0 && chmod("home/app/doc", 0755) == 0);
    }
    CHECK_INT(finish_child(user), 0);
}

TEST(an_uninstall_that_is_killed_is_finished_by_the_next)
{
    let_a_plain_user_in();
    pid_t user;
    IN_CHILD (user) {
        CHECK(drop_root());
        for (kill_sweep sweep = {0}; kill_sweep_next(&sweep);) {
            start_afresh();
            install_read_only();
            IN_KILLED_CHILD (&sweep) {
                kill_sweep_arm(&sweep);
                (void)uninstall(0);
            }
            (void)uninstall(0);
            CHECK_STR(all_in("home"), "");
        }
    }
    CHECK_INT(finish_child(user), 0);
}
