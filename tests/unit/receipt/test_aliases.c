/* One file that two paths lead to. */
#include "receipts.h"

#include <sys/mount.h>

static void bind_at(const char *source, const char *target)
{
    CHECK(mount(source, target, NULL, MS_BIND, NULL) == 0);
}

static void write_tree(void)
{
    write_file("home/tree/a", "a");
    write_file("home/tree/sub/b", "b");
    write_file("home/tree/sub/c", "c");
    make_directories("view");
}

static const struct {
    const char *bound; /* at "view" */
    const char *ours;
    const char *others;
    const char *remaining;
} views[] = {
    {"home", "home/tree/a", "view/tree/a", "tree tree/a tree/sub tree/sub/b tree/sub/c"},
    {"home", "view/tree", "home/tree", "tree tree/a tree/sub tree/sub/b tree/sub/c"},
    {"home", "home/tree", "view/tree/sub/b", "tree tree/sub tree/sub/b"},
    {"home", "home/tree", "--shared view/tree/a", "tree tree/a"},
    {"home", "home/tree", "--directory view/tree/sub", "tree tree/sub"},
    {"home", "view/tree/sub/b", "home/tree", "tree tree/a tree/sub tree/sub/b tree/sub/c"},
    {"home/tree/sub", "home/tree", "view/b", "tree tree/sub tree/sub/b"},
    {"home/tree/sub", "view/b", "home/tree", "tree tree/a tree/sub tree/sub/b tree/sub/c"},
};

/* With further hard links, the inode no longer tells which name is meant. */
TEST_EACH(what_another_receipt_has_through_a_bind_mount_is_kept, 2 * COUNT(views))
{
    const size_t view = (size_t)each / 2;
    need_namespaces(CLONE_NEWNS);
    write_tree();
    CHECK(each % 2 == 0 || (link("home/tree/a", "a") == 0 && link("home/tree/sub/b", "b") == 0));
    pid_t child;
    IN_CHILD (child) {
        enter_namespaces(CLONE_NEWNS);
        bind_at(views[view].bound, "view");
        adopt(views[view].ours);
        CHECK_INT(run("gjc-receipt record ledger other %s", views[view].others).status, 0);
        const char *rehearsed = run("gjc-receipt uninstall --dry-run ledger app").out;
        const struct outcome result = run("gjc-receipt uninstall ledger app");
        CHECK_STR(all_in("home"), views[view].remaining);
        CHECK_HAS(result.out, ": it is on the receipt of other\n");
        CHECK_STR(rehearsed, result.out);
        CHECK_INT(run("gjc-receipt verify ledger other").status, 0);
    }
    CHECK_INT(finish_child(child), 0);
}

TEST_EACH(a_directory_that_another_receipt_made_is_known_through_a_bind_mount, 2)
{
    need_namespaces(CLONE_NEWNS);
    make_directories("home/tree/sub");
    make_directories("view");
    pid_t child;
    IN_CHILD (child) {
        enter_namespaces(CLONE_NEWNS);
        bind_at("home", "view");
        CHECK_INT(run("gjc-receipt record ledger other %s", each ? "home/tree" : "--directory home/tree/sub")
                      .status,
                  0);
        CHECK_INT(run("gjc-receipt install ledger app --directory view/tree/sub -- true").status, 0);
        CHECK_INT(run("gjc-receipt uninstall ledger other").status, 0);
        CHECK_STR(all_in("home"), "tree tree/sub");
        CHECK_STR(uninstall(0), "");
        CHECK_STR(all_in("home"), each ? "" : "tree");
    }
    CHECK_INT(finish_child(child), 0);
}

TEST_EACH(a_file_that_is_bound_by_itself_is_kept, 2)
{
    need_namespaces(CLONE_NEWNS);
    write_tree();
    write_file("view/a", "");
    CHECK(each == 0 || link("home/tree/a", "a") == 0);
    pid_t child;
    IN_CHILD (child) {
        enter_namespaces(CLONE_NEWNS);
        bind_at("home/tree/a", "view/a");
        adopt("home/tree");
        CHECK_INT(run("gjc-receipt record ledger other --shared view/a").status, 0);
        CHECK_STR(uninstall(0), "kept home/tree/a, kept home/tree");
    }
    CHECK_INT(finish_child(child), 0);
}

TEST(what_the_same_receipt_shares_through_a_bind_mount_is_kept)
{
    need_namespaces(CLONE_NEWNS);
    write_tree();
    pid_t child;
    IN_CHILD (child) {
        enter_namespaces(CLONE_NEWNS);
        bind_at("home", "view");
        CHECK_INT(run("gjc-receipt record ledger app home/tree --shared view/tree/a").status, 0);
        (void)uninstall(0);
        CHECK_STR(all_in("home"), "tree tree/a");
    }
    CHECK_INT(finish_child(child), 0);
}

TEST(a_tree_that_holds_the_ledger_through_a_bind_mount_is_refused)
{
    need_namespaces(CLONE_NEWNS);
    write_tree();
    pid_t child;
    IN_CHILD (child) {
        enter_namespaces(CLONE_NEWNS);
        bind_at("home/tree/sub", "view");
        CHECK_HAS(run("gjc-receipt record view app home/tree").err, "holds the ledger");
    }
    CHECK_INT(finish_child(child), 0);
}

TEST(what_another_receipt_now_reaches_through_a_symlink_is_kept)
{
    write_file("old/a", "a");
    CHECK_INT(run("gjc-receipt record ledger other old/a && mv old home && ln -s home old").status, 0);
    adopt("home/a");
    CHECK_STR(uninstall(0), "kept home/a");
}

TEST(a_hard_link_is_a_name_of_its_own)
{
    write_file("home/one/a", "a");
    make_directories("home/two");
    CHECK(link("home/one/a", "home/two/a") == 0 && link("home/one/a", "home/one/b") == 0);
    adopt("home/one/a");
    CHECK_INT(run("gjc-receipt record ledger other home/two/a home/one/b").status, 0);
    CHECK_STR(uninstall(0), "");
    CHECK_INT(run("gjc-receipt verify ledger other").status, 0);
}

/* Run this with TMPDIR on a file system of either kind. */
TEST(another_letter_case_is_the_same_file_only_where_case_is_ignored)
{
    write_file("home/Tree/File", "a");
    write_file("home/tree/file", "a");
    const bool ignores_case = strchr(list_directory("home"), ' ') == NULL;
    if (!ignores_case)
        need_local_file_system();
    adopt("home/Tree/File");
    CHECK_INT(run("gjc-receipt record ledger other home/tree").status, 0);
    CHECK_STR(uninstall(0), ignores_case ? "kept home/Tree/File" : "");
    CHECK_INT(run("gjc-receipt verify ledger other").status, 0);
}

TEST(another_letter_case_is_kept_where_inode_numbers_prove_nothing)
{
    write_file("home/\xC3\x89t\xC3\xA9/File", "a");
    write_file("home/\xC3\xA9t\xC3\xA9/file", "a");
    adopt("home/\xC3\x89t\xC3\xA9/File");
    CHECK_INT(run("gjc-receipt record ledger other home/\xC3\xA9t\xC3\xA9").status, 0);
    fault_deny("is_local", NULL, ENOSYS);
    CHECK_HAS(uninstall(GJC_RECEIPT_DRY_RUN), "kept home/");
}
