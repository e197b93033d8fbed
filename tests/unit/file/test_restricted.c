/* Sandboxes and mounts that refuse some calls or answer them falsely, made at the seam. */
#include "helpers.h"

#include "support/replaying.h"

#include <sys/statfs.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>

#define SMB2_MAGIC 0xFE534D42
#define BTRFS_MAGIC 0x9123683E

static bool is_on_smb;

/* The seam can only fail a call, so this takes the place of the C library's. */
int fstatfs(int fildes, struct statfs *buf)
{
#ifdef SYS_fstatfs64
    const int result = (int)syscall(SYS_fstatfs64, fildes, sizeof *buf, buf);
#else
    const int result = (int)syscall(SYS_fstatfs, fildes, buf);
#endif
    if (result == 0 && is_on_smb)
        buf->f_type = (__typeof__(buf->f_type))SMB2_MAGIC;
    return result;
}

static void check_only(const char *name)
{
    if (on_local_file_system()) {
        CHECK_STR(list_directory("."), name);
        return;
    }
    /* FUSE keeps a deleted file under a hidden name while it is open. */
    CHECK_STR(run("ls -A -I '.fuse_hidden*'").out, text("%s\n", name));
}

static void use_every_command(void)
{
    OK(gjc_file_publish("f", "one", 3, 0666, 0, &err));
    FAILS(GJC_ERR_EXISTS, gjc_file_publish("f", "two", 3, 0666, 0, &err));
    OK(gjc_file_replace("f", "two", 3, 0, 0, &err));
    gjc_file_identity *identity = identify("f");
    OK(gjc_file_detach("f", identity, "g", 0, &err));
    check_only("g");
    OK(gjc_file_restore("f", identity, "g", 0, &err));
    CHECK_STR(read_file("f"), "two");
    OK(gjc_file_unlink("f", identity, 0, &err));
    gjc_file_identity_free(identity);
    make_directories("d");
    OK(gjc_file_publish_from("e", "d", 0, &err));
    /* FUSE keeps a deleted file under a hidden name until it hears of the close. */
    EVENTUALLY(strcmp(list_directory("."), "e") == 0);
}

TEST(a_filter_may_refuse_every_newer_call)
{
    static const char *const calls[] = {"rename_no_replace", "probe_rename", "random", "stat_origin"};
    for (size_t i = 0; i < COUNT(calls); i++)
        fault_deny(calls[i], NULL, EPERM);
    use_every_command();
}

TEST(a_rename_that_is_really_forbidden_is_not_tried_another_way)
{
    fault_deny("rename_no_replace", NULL, EPERM);
    FAILS(GJC_ERR_PERMISSION, gjc_file_publish("f", "one", 3, 0, 0, &err));
    CHECK_STR(list_directory("."), "");
}

TEST(a_rename_may_take_every_free_name_for_an_existing_one)
{
    fault_deny("rename_no_replace", NULL, EEXIST);
    use_every_command();
}

static void refuse_modes_and_owners(void)
{
    fault_deny("is_local", NULL, ENOSYS);
    fault_deny("set_mode", NULL, EPERM);
    fault_deny("set_owner", NULL, EPERM);
    fault_deny("remove_attribute", NULL, EPERM);
}

TEST(a_mount_may_refuse_modes_and_owners)
{
    umask(022);
    write_file("shared", "old");
    refuse_modes_and_owners();
    OK(gjc_file_replace("shared", "new", 3, 0, 0, &err));
    CHECK_STR(read_file("shared"), "new");
    CHECK(unlink("shared") == 0);
    use_every_command();
}

TEST(where_modes_stick_a_refused_one_is_an_error)
{
    need_local_file_system();
    umask(022);
    fault_deny("set_mode", NULL, EPERM);
    FAILS(GJC_ERR_PERMISSION, gjc_file_publish("f", "one", 3, 0666, 0, &err));
    CHECK_HAS(gjc_error_message(err), "cannot set the mode");
    CHECK_STR(list_directory("."), "");
}

/* As a mount that chooses the mode of every new file. */
static int open_new_files_to_all(const char *call, const char *path)
{
    static const char *created;
    if (created)
        CHECK(chmod(created, 0666) == 0);
    created = strcmp(call, "create") == 0 ? text("%s", path) : NULL;
    return 0;
}

TEST(a_secret_is_not_replaced_by_a_file_that_more_users_can_read)
{
    write_file("secret", "old");
    write_file("open", "old");
    CHECK(chmod("secret", 0600) == 0 && chmod("open", 0666) == 0);
    refuse_modes_and_owners();
    fault_watch(open_new_files_to_all);
    FAILS(GJC_ERR_REFUSED, gjc_file_replace("secret", "new", 3, 0, 0, &err));
    CHECK_HAS(gjc_error_message(err), "refuses chmod");
    CHECK_INT(copies_of("new"), 0);
    OK(gjc_file_replace("open", "new", 3, 0600, 0, &err));
    CHECK_STR(list_directory("."), "open secret");
}

static int whole_syncs;

static int count_whole_syncs(const char *call, const char *path)
{
    (void)path;
    whole_syncs += strcmp(call, "sync_file_system") == 0;
    return 0;
}

TEST(a_directory_that_may_not_be_read_is_changed_durably)
{
    CHECK(chmod(".", 0777) == 0);
    pid_t child;
    IN_CHILD (child) {
        CHECK(drop_root());
        CHECK(mkdir("d", 0300) == 0);
        fault_watch(count_whole_syncs);
        OK(gjc_file_publish("d/f", "one", 3, 0, 0, &err));
        CHECK_INT(whole_syncs, 1);
        gjc_file_identity *identity = identify("d/f");
        fault_deny("sync_file_system", NULL, EIO);
        FAILS(GJC_ERR_MAYBE_COMMITTED, gjc_file_unlink("d/f", identity, 0, &err));
        gjc_file_identity_free(identity);
        CHECK(chmod("d", 0700) == 0);
    }
    CHECK_INT(finish_child(child), 0);
    CHECK_STR(list_directory("d"), "");
}

TEST(a_move_that_a_sandbox_forbids_says_so)
{
    write_file("d/f", "one");
    fault_deny("rename_no_replace", NULL, EXDEV);
    FAILS(GJC_ERR_UNSUPPORTED, gjc_file_publish_from("f", "d/f", 0, &err));
    CHECK_HAS(gjc_error_message(err), "sandbox");
    CHECK_STR(read_file("d/f"), "one");
}

TEST(on_smb_no_name_is_taken_by_a_rename_and_no_identity_keeps_its_file_open)
{
    is_on_smb = true;
    work_in_memory();
    fault_deny("rename_no_replace", NULL, EIO);
    use_every_command();
    write_file("f", "one");
    if (major(status_of("f").st_dev) != 0)
        SKIP("it needs a file system without a block device");
    const long before = open_descriptors();
    gjc_file_identity *identity = identify("f");
    CHECK_INT(open_descriptors(), before);
    gjc_file_identity_free(identity);
}

/* Only the listing shows the file that the server moved. Every other call sees the one that is open here. */
static int show_another_file_to_listings(const char *call, const char *path)
{
    static const char *moved;
    static bool is_shown;
    if (strcmp(call, "rename") == 0)
        moved = text("d/%s", path);
    if (!moved || !exists(moved) || is_shown == (strcmp(call, "list") == 0))
        return 0;
    CHECK(rename(moved, "exchanged") == 0 && rename("other", moved) == 0 &&
          rename("exchanged", "other") == 0);
    is_shown = !is_shown;
    return 0;
}

TEST(on_smb_a_listing_must_confirm_what_was_moved)
{
    struct statfs system;
    CHECK(statfs(".", &system) == 0);
    if ((uint32_t)system.f_type == BTRFS_MAGIC)
        SKIP("it needs a listing to show a name that was made after it was opened");
    write_file("d/f", "one");
    write_file("other", "two");
    is_on_smb = true;
    gjc_file_identity *identity = identify("d/f");
    fault_watch(show_another_file_to_listings);
    FAILS(GJC_ERR_MISMATCH, gjc_file_unlink("d/f", identity, GJC_FILE_NO_RESUME, &err));
    gjc_file_identity_free(identity);
    CHECK_STR(list_directory("d"), "f");
}

/* "open" is listed, but cannot be looked up, until the removal tries its directory. */
static int keep_a_deleted_name(const char *call, const char *path)
{
    CHECK_MSG(exists("d"), "the tree was moved before %s", call);
    if (strcmp(call, "remove_directory") == 0) {
        CHECK(unlink("d/open") == 0);
        fault_clear();
    }
    return path && strcmp(path, "open") == 0 ? ENOENT : 0;
}

/* With 1 the snapshot has the deleted file. */
TEST_EACH(on_smb_a_tree_with_a_deleted_open_file_is_removed_in_place, 2)
{
    need_local_file_system();
    write_file("d/f", "one");
    if (each)
        write_file("d/open", "two");
    is_on_smb = true;
    gjc_tree *tree = NULL;
    OK(gjc_tree_snapshot("d", 0, &tree, &err));
    if (!each)
        write_file("d/open", "two");
    fault_watch(keep_a_deleted_name);
    gjc_report *report = NULL;
    OK(gjc_tree_remove("d", tree, 0, &report, &err));
    gjc_report_free(report);
    gjc_tree_free(tree);
    CHECK_STR(list_directory("."), "");
}
