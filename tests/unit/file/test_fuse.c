/* A FUSE mount whose files also change behind its cache, as on a network file system with a second client. */
#include "helpers.h"

#include <sys/mount.h>
#include <sys/wait.h>

#define CANNOT_MOUNT 2

static void twin_arrives_behind(void)
{
    swap_in("back/f", "victim");
}

static void successor_arrives_behind(void)
{
    swap_in("back/f", "second");
}

static void spare(void (*race)(void), const char *content)
{
    write_file("front/f", "victim");
    gjc_file_identity *identity = stored("front/f");
    race_at("rename", 1, race);
    clear_error();
    const gjc_status status = gjc_file_unlink("front/f", identity, 0, &err);
    CHECK_MSG(status != GJC_OK, "the newcomer was destroyed");
    CHECK_STR(read_file("back/f"), content);
}

static void spare_a_twin(void)
{
    spare(twin_arrives_behind, "victim");
}

static void spare_a_successor(void)
{
    spare(successor_arrives_behind, "second");
}

static void identify_past_the_cache(void)
{
    CHECK(symlink("f", "front/link") == 0);
    gjc_file_identity *identity = stored("front/link");
    CHECK_INT(status_of("front/link").st_nlink, 1);
    CHECK(link("back/link", "back/twin") == 0);
    FAILS(GJC_ERR_MISMATCH, gjc_file_verify("front/link", identity, &err));
}

static void identify_dangling_links(void)
{
    CHECK(symlink("nowhere", "front/dangling") == 0 && symlink("loop", "front/loop") == 0);
    CHECK_STR(json_at(identity_json("front/dangling"), "kind"), "symlink");
    CHECK_STR(json_at(identity_json("front/loop"), "kind"), "symlink");
}

static void move_a_pinned_file(void)
{
    write_file("front/f", "abc");
    gjc_file_identity *identity = identify("front/f");
    OK(gjc_file_detach("front/f", identity, "aside", 0, &err));
    OK(gjc_file_restore("front/f", identity, "aside", 0, &err));
    OK(gjc_file_unlink("front/f", identity, 0, &err));
    gjc_file_identity_free(identity);
    EVENTUALLY(!*list_directory("back"));
}

static void (*const bodies[])(void) = {spare_a_twin, spare_a_successor, identify_past_the_cache,
                                       identify_dangling_links, move_a_pinned_file};

TEST_EACH(a_cache_misleads_nobody, COUNT(bodies))
{
    need_namespaces(0);
    if (!on_local_file_system())
        SKIP("it needs a local file system beneath its own mount");
    make_directories("back");
    make_directories("front");
    pid_t child;
    IN_CHILD (child) {
        enter_namespaces(0);
        pid_t server;
        IN_CHILD (server) {
            close(STDERR_FILENO);
            execlp("bindfs", "bindfs", "-f", "back", "front", (char *)NULL);
        }
        bool has_ended = false;
        EVENTUALLY((has_ended = waitpid(server, NULL, WNOHANG) == server) ||
                   status_of("front").st_dev != status_of("back").st_dev);
        if (has_ended)
            _exit(CANNOT_MOUNT);
        bodies[each]();
        CHECK(umount2("front", MNT_DETACH) == 0);
        kill_child(server);
    }
    const int status = finish_child(child);
    if (status == CANNOT_MOUNT)
        SKIP("it needs to mount with bindfs");
    CHECK_INT(status, 0);
}
