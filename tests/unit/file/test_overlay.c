/* Files in a lower layer of overlayfs, as in a container's image. A first change copies them up. */
#include "helpers.h"

#include <sys/mount.h>

#define CANNOT_MOUNT 2
#define NO_HANDLES 3

/* Runs `body` in the merged directory. With `apart`, the upper layer is on another file system. */
static void in_overlay(bool apart, void (*body)(void))
{
    need_namespaces(0);
    remove_tree("layers");
    write_file("layers/lower/f", "abc");
    write_file("layers/lower/t/d/f", "abc");
    write_file("layers/lower/t/g", "abc");
    make_directories("layers/top");
    make_directories("layers/merged");
    const char *options = text("lowerdir=lower,upperdir=top/upper,workdir=top/work%s",
                               !is_the_systems_root() ? ",userxattr" : "");
    pid_t child;
    IN_CHILD (child) {
        enter_namespaces(0);
        CHECK(chdir("layers") == 0 && (!apart || mount("none", "top", "tmpfs", 0, NULL) == 0));
        make_directories("top/upper");
        make_directories("top/work");
        if (mount("none", "merged", "overlay", 0, options) != 0)
            _exit(CANNOT_MOUNT);
        CHECK(chdir("merged") == 0);
        body();
    }
    const int status = finish_child(child);
    chmod("layers/top/work/work", 0700);
    if (status == CANNOT_MOUNT)
        SKIP("it needs to mount an overlayfs here");
    if (status == NO_HANDLES)
        SKIP("this overlayfs tells no file handles");
    CHECK_INT(status, 0);
}

static void unlink_live(void)
{
    gjc_file_identity *identity = identify("f");
    OK(gjc_file_unlink("f", identity, 0, &err));
    CHECK_STR(list_directory("."), "t");
}

static void detach_and_restore(void)
{
    gjc_file_identity *identity = stored("f");
    OK(gjc_file_detach("f", identity, "aside", 0, &err));
    OK(gjc_file_restore("f", identity, "aside", 0, &err));
    CHECK_STR(list_directory("."), "f t");
    if (json_at(identity_json("f"), "generation"))
        OK(gjc_file_verify("f", identity, &err));
}

static void kill_at_first_unlink(gjc_status (*removal)(const void *), const void *what)
{
    IN_CHILD_KILLED_AT ("unlink", 1) {
        OK(removal(what));
    }
    OK(removal(what));
}

static gjc_status unlink_file(const void *identity)
{
    return gjc_file_unlink("f", identity, 0, &err);
}

static gjc_status remove_tree_exactly(const void *tree)
{
    gjc_report *report = NULL;
    return gjc_tree_remove("t", tree, 0, &report, &err);
}

static void resume_unlink(void)
{
    kill_at_first_unlink(unlink_file, stored("f"));
    CHECK_STR(list_directory("."), "t");
}

static void resume_tree_removal(void)
{
    gjc_tree *tree = NULL;
    OK(gjc_tree_snapshot("t", 0, &tree, &err));
    kill_at_first_unlink(remove_tree_exactly, tree);
    CHECK_STR(list_directory("."), "f");
}

static void spare_twins(void)
{
    if (!json_at(identity_json("f"), "generation"))
        _exit(NO_HANDLES);
    for (int round = 0; round < 50; round++) {
        gjc_file_identity *identity = stored("f");
        const struct stat old = status_of("f");
        CHECK(unlink("f") == 0);
        write_file("f", "abc");
        set_mtime("f", old.st_mtim);
        FAILS(GJC_ERR_MISMATCH, gjc_file_unlink("f", identity, 0, &err));
    }
}

static void (*const bodies[])(void) = {unlink_live, detach_and_restore, resume_unlink, resume_tree_removal,
                                       spare_twins};

TEST_EACH(a_copied_up_file_is_the_same_and_a_twin_is_not, 2 * COUNT(bodies))
{
    in_overlay(each % 2, bodies[each / 2]);
}
