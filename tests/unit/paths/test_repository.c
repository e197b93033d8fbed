/* The repository of a directory, in checkouts that git itself made. */
#include "support/stack.h"
#include "support/test.h"

#include <gjc/paths.h>

#define GIT "git -c user.name=T -c user.email=t@example.invalid -c protocol.file.allow=always"

static void git(const char *arguments)
{
    const struct outcome outcome = run(GIT " %s", arguments);
    if (outcome.status == 127)
        SKIP("git is not installed");
    CHECK_MSG(outcome.status == 0, "%s: %s", arguments, outcome.err);
}

static void make_repository(const char *path)
{
    git(text("init -q %s", path));
    git(text("-C %s commit -q --allow-empty -m first", path));
}

static void check_found(const char *directory, const char *root, const char *main_checkout)
{
    gjc_value *found = NULL;
    OK(gjc_repository_find(directory, &found, &err));
    CHECK_STR(gjc_value_text(gjc_value_member(found, "root")), absolute(root));
    CHECK_STR(gjc_value_text(gjc_value_member(found, "mainCheckout")),
              main_checkout ? absolute(main_checkout) : NULL);
    gjc_value_free(found);
}

TEST(it_finds_the_root_and_the_main_checkout)
{
    make_repository("main");
    git("-C main worktree add -q --detach '../other tree'");
    make_directories("main/a/.git");
    make_directories("other tree/a/b");
    CHECK(symlink("other tree/a", "link") == 0);
    check_found("main/a", "main", "main");
    check_found("link/b", "other tree", "main");

    write_file("other tree/.git", "gitdir: ../main/.git/worktrees/other-tree\r\n");
    write_file("main/.git/worktrees/other-tree/gitdir", "../../../../other tree/.git\n");
    check_found("other tree", "other tree", "main");
}

TEST(a_submodule_is_a_repository_by_itself)
{
    make_repository("part");
    make_repository("main");
    git("-C main submodule -q add ../part sub");
    git("-C main/sub worktree add -q ../../tree");
    check_found("main/sub", "main/sub", "main/sub");
    check_found("tree", "tree", "main/sub");
}

TEST_EACH(a_bare_repository_has_no_main_checkout, 2)
{
    const char *bare = each ? "holder/.git" : "bare.git";
    make_repository("source");
    git(text("clone -q --bare source %s", bare));
    git(text("-C %s worktree add -q '%s'", bare, absolute("tree")));
    check_found("tree", "tree", NULL);
}

TEST(a_directory_cannot_declare_itself_a_worktree)
{
    make_repository("main");
    git("-C main worktree add -q ../tree");
    write_file("copy/.git", read_file("tree/.git"));
    check_found("copy", "copy", NULL);

    write_file("unpacked/.git", "gitdir: own\n");
    write_file("unpacked/own/HEAD", "ref: refs/heads/x\n");
    write_file("unpacked/own/gitdir", "../.git\n");
    write_file("unpacked/own/commondir", "../../main/.git\n");
    check_found("unpacked", "unpacked", NULL);

    write_file("second/.git", "gitdir: own/worktrees/x\n");
    write_file("second/own/worktrees/x/HEAD", "ref: refs/heads/x\n");
    write_file("second/own/worktrees/x/gitdir", "../../../.git\n");
    write_file("second/own/worktrees/x/commondir", "../..\n");
    write_file("second/own/config", "[core]\n\tworktree = ../../main\n");
    check_found("second", "second", NULL);
}

TEST(what_is_no_checkout_is_an_error)
{
    gjc_value *found = NULL;
    write_file("junk/.git", "junk");
    FAILS(GJC_ERR_CORRUPT, gjc_repository_find("junk", &found, &err));
    FAILS(GJC_ERR_WRONG_TYPE, gjc_repository_find("junk/.git", &found, &err));
    FAILS(GJC_ERR_NOT_FOUND, gjc_repository_find("typo", &found, &err));
    FAILS(GJC_ERR_INVALID, gjc_repository_find("", &found, &err));
    FAILS(GJC_ERR_INVALID, gjc_repository_find(".", NULL, &err));
    if (run("git rev-parse --git-dir").status != 0)
        FAILS(GJC_ERR_NOT_FOUND, gjc_repository_find(NULL, &found, &err));
}

static void find_tree(void *unused)
{
    (void)unused;
    check_found("tree", "tree", "main");
}

TEST(a_failure_never_gives_another_answer)
{
    make_repository("main");
    git("-C main worktree add -q ../tree");
    on_small_stack(find_tree, NULL);
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        gjc_value *found = NULL;
        if (FAULTED(&sweep, gjc_repository_find("tree", &found, &err)) == GJC_OK)
            CHECK_STR(gjc_value_text(gjc_value_member(found, "mainCheckout")), absolute("main"));
        gjc_value_free(found);
    }
}
