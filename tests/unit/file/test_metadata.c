/* Owners, attributes and symlinks, when files are written and directories are made. */
#include "helpers.h"

#include "base/ownership.h"
#include "base/path.h"
#include "file/stage.h"

#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/xattr.h>

#define SERVICE 65534
#define SERVICE_GROUP 4321

static void make_service_directory(mode_t mode)
{
    make_directories("d");
    if (geteuid() != 0 || chown("d", SERVICE, SERVICE_GROUP) != 0)
        SKIP("it needs to give files away");
    CHECK(chmod("d", mode) == 0);
}

static bool is_the_services(const char *path)
{
    return status_of(path).st_uid == SERVICE && status_of(path).st_gid == SERVICE_GROUP;
}

static gjc_status write_staged(const char *path, uint32_t flags)
{
    return gjc_file_write(GJC_OS_CWD, path, path, "new", 3, 0600, GJC_FILE_LOCKED | flags, &err);
}

static gjc_status replace_by(int way, const char *path)
{
    return way ? write_staged(path, 0) : gjc_file_replace(path, "new", 3, 0, 0, &err);
}

static void create_one_of_each(void)
{
    OK(gjc_file_publish("d/published", "new", 3, 0, 0, &err));
    OK(gjc_file_replace("d/replaced", "new", 3, 0, 0, &err));
    OK(write_staged("d/staged", 0));
    OK(gjc_path_make_directories("d/a//b/../c/", 0700, true, &err));
    CHECK(close(gjc_ownership_create_file(GJC_OS_CWD, "d/created", 0600)) == 0);
    CHECK_STR(list_directory("d"), "a created published replaced staged");
}

static const char *const created[] = {"d/published", "d/replaced", "d/staged", "d/a",
                                      "d/a/b",       "d/a/c",      "d/created"};

TEST_EACH(what_root_creates_gets_the_owner_of_its_directory, 2)
{
    make_service_directory(0750);
    use_system(each);
    create_one_of_each();
    for (size_t i = 0; i < COUNT(created); i++)
        CHECK_MSG(is_the_services(created[i]), "%s", created[i]);
}

TEST_EACH(nothing_is_given_away_in_a_shared_directory, 3)
{
    make_service_directory((mode_t[]){0777, 01777, 01770}[each]);
    create_one_of_each();
    for (size_t i = 0; i < COUNT(created); i++)
        CHECK_MSG(status_of(created[i]).st_uid == 0, "%s", created[i]);
}

TEST(a_refused_change_of_owner_is_no_failure)
{
    make_service_directory(0755);
    fault_deny("set_owner", NULL, EPERM);
    create_one_of_each();
}

TEST(a_kill_never_leaves_the_service_a_directory_of_roots)
{
    need_local_file_system();
    for (kill_sweep sweep = {0}; kill_sweep_next(&sweep);) {
        remove_tree("d");
        make_service_directory(0700);
        IN_KILLED_CHILD (&sweep) {
            kill_sweep_arm(&sweep);
            OK(gjc_path_make_directories("d/a", 0700, true, &err));
        }
        CHECK(exists("d/a") ? is_the_services("d/a") : sweep.killed);
    }
}

TEST_EACH(a_replaced_file_keeps_its_owner_and_mode_but_no_set_id_bit, 2)
{
    make_service_directory(0755);
    write_file("d/roots", "old");
    write_file("d/f", "old");
    CHECK(chown("d/f", 1234, 5678) == 0 && chmod("d/f", 06750) == 0);
    OK(replace_by(each, "d/roots"));
    OK(replace_by(each, "d/f"));
    CHECK_INT(status_of("d/roots").st_uid, 0);
    CHECK(status_of("d/f").st_uid == 1234 && status_of("d/f").st_gid == 5678);
    CHECK_INT(status_of("d/f").st_mode & 07777, 0750);
}

TEST_EACH(a_replaced_file_keeps_its_extended_attributes, 2)
{
    static const char may_bind_low_ports[20] = "\0\0\0\2\0\4";
    char value[32];
    write_file("f", "old");
    const char *name = setxattr("f", "user.origin", "a\0b", 3, 0) == 0 ? "user.origin" : "trusted.origin";
    if (setxattr("f", name, "a\0b", 3, 0) != 0)
        SKIP("this file system has no extended attributes for this user");
    (void)setxattr("f", "security.capability", may_bind_low_ports, sizeof may_bind_low_ports, 0);
    CHECK(chmod("f", 0444) == 0);
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        (void)FAULTED(&sweep, replace_by(each, "f"));
        CHECK(getxattr("f", name, value, sizeof value) == 3 && memcmp(value, "a\0b", 3) == 0);
    }
    CHECK_STR(read_file("f"), "new");
    CHECK(getxattr("f", "security.capability", value, sizeof value) < 0);
}

TEST(a_replaced_file_stays_out_of_backups)
{
    const int no_dump = 0x40;
    int flags[2] = {0};
    write_file("f", "old");
    const int old = open("f", O_RDONLY);
    const bool has_flags = ioctl(old, _IOR('f', 1, long), flags) == 0;
    flags[0] |= no_dump;
    if (!has_flags || ioctl(old, _IOW('f', 2, long), flags) != 0)
        SKIP("this file system has no inode flags");
    OK(gjc_file_replace("f", "new", 3, 0, 0, &err));
    CHECK(ioctl(open("f", O_RDONLY), _IOR('f', 1, long), flags) == 0 && (flags[0] & no_dump));
}

TEST_EACH(the_error_says_that_a_file_is_a_mount_point, 2)
{
    need_namespaces(0);
    write_file("d/f", "beneath");
    write_file("source", "old");
    pid_t child;
    IN_CHILD (child) {
        enter_namespaces(0);
        CHECK(mount("source", "d/f", NULL, MS_BIND, NULL) == 0);
        FAILS(GJC_ERR_IO, replace_by(each, "d/f"));
        CHECK_HAS(gjc_error_message(err), "d/f is a mount point");
        gjc_file_identity *identity = identify("d/f");
        FAILS(GJC_ERR_IO, each ? gjc_file_unlink("d/f", identity, 0, &err)
                               : gjc_file_publish_from("d/g", "d/f", 0, &err));
        CHECK_HAS(gjc_error_message(err), "d/f is a mount point");
        gjc_file_identity_free(identity);
        CHECK_STR(read_file("d/f"), "old");
        CHECK_STR(list_directory("d"), "f");
    }
    CHECK_INT(finish_child(child), 0);
}

TEST(a_write_goes_through_symlinks_when_asked)
{
    write_file("dotfiles/f", "old");
    make_directories("d");
    CHECK(chmod("dotfiles/f", 0640) == 0 && symlink("second", "d/f") == 0 &&
          symlink("../dotfiles/f", "d/second") == 0);
    CHECK(symlink(absolute("dotfiles/g"), "d/dangling") == 0 && symlink("loop", "d/loop") == 0);
    CHECK(mkfifo("fifo", 0600) == 0 && symlink("../fifo", "d/special") == 0);
    OK(write_staged("d/f", GJC_FILE_FOLLOW));
    OK(write_staged("d/dangling", GJC_FILE_FOLLOW));
    FAILS(GJC_ERR_IO, write_staged("d/loop", GJC_FILE_FOLLOW));
    FAILS(GJC_ERR_WRONG_TYPE, write_staged("d/special", GJC_FILE_FOLLOW));
    CHECK(S_ISLNK(status_of("d/f").st_mode) && S_ISLNK(status_of("d/dangling").st_mode));
    CHECK_STR(read_file("dotfiles/f"), "new");
    CHECK_INT(status_of("dotfiles/f").st_mode & 07777, 0640);
    CHECK_STR(list_directory("dotfiles"), "f g");
}

TEST(root_follows_a_users_symlink_only_to_what_is_that_users)
{
    make_service_directory(0755);
    write_file("roots", "old");
    CHECK(symlink("../roots", "d/out") == 0 && lchown("d/out", SERVICE, SERVICE_GROUP) == 0);
    CHECK(symlink("f", "d/in") == 0 && lchown("d/in", SERVICE, SERVICE_GROUP) == 0);
    FAILS(GJC_ERR_REFUSED, write_staged("d/out", GJC_FILE_FOLLOW));
    CHECK_STR(read_file("roots"), "old");
    OK(write_staged("d/in", GJC_FILE_FOLLOW));
    CHECK(is_the_services("d/f"));
}

TEST_EACH(a_strangers_file_in_a_sticky_directory_is_not_replaced, 2)
{
    make_service_directory(01777);
    write_file("d/strangers", "old");
    write_file("d/services", "old");
    CHECK(chown("d/strangers", 1234, 1234) == 0 && chown("d/services", SERVICE, SERVICE_GROUP) == 0);
    FAILS(GJC_ERR_REFUSED, replace_by(each, "d/strangers"));
    CHECK_STR(read_file("d/strangers"), "old");
    OK(replace_by(each, "d/services"));
    CHECK(is_the_services("d/services"));
    CHECK_STR(list_directory("d"), "services strangers");
}

static void exchange_directories(__attribute__((unused)) void *unused)
{
    CHECK(rename("d", "former") == 0 && rename("roots", "d") == 0);
}

TEST_EACH(a_file_does_not_get_the_owner_of_one_in_another_directory, 2)
{
    need_local_file_system();
    make_service_directory(0755);
    write_file("d/f", "old");
    write_file("roots/f", "old");
    CHECK(chown("d/f", SERVICE, SERVICE_GROUP) == 0);
    fault_run_at("open", 1, exchange_directories, NULL);
    FAILS(GJC_ERR_CONFLICT, replace_by(each, "d/f"));
    CHECK_INT(status_of("d/f").st_uid, 0);
    CHECK_STR(list_directory("d"), "f");
}

static void sweep_service_directory(__attribute__((unused)) void *unused)
{
    gjc_report *report = NULL;
    OK(gjc_file_sweep("d", 0, &report, &err));
    gjc_report_free(report);
    CHECK_STR(list_directory("d"), "");
}

TEST(a_sweep_removes_an_unfinished_directory_and_fails_no_live_maker)
{
    need_local_file_system();
    make_service_directory(0700);
    IN_CHILD_KILLED_AT ("set_owner", 1)
        OK(gjc_path_make_directories("d/a", 0700, true, &err));
    CHECK_HAS(list_directory("d"), ".gjc-directory-");
    sweep_service_directory(NULL);
    fault_run_at("set_owner", 1, sweep_service_directory, NULL);
    OK(gjc_path_make_directories("d/a", 0700, true, &err));
    CHECK(fault_fired() && is_the_services("d/a"));
}
