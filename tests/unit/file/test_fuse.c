/* A FUSE mount whose files also change behind its cache, as on a network file system with a second client. */
#include "helpers.h"

#include <sys/mount.h>
#include <sys/wait.h>

#define CANNOT_MOUNT 2
#define CACHE_FOR_LONG "entry_timeout=100,negative_timeout=100,attr_timeout=100,kernel_cache"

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

static char *read_front(const char *relative)
{
    gjc_root *root = NULL;
    char *data = NULL;
    size_t size;
    OK(gjc_root_open("front", &root, &err));
    const gjc_status status = gjc_root_read(root, relative, 100, 0, &data, &size, NULL, NULL);
    gjc_root_free(root);
    return status == GJC_OK ? taken(data) : text("%s", gjc_status_name(status));
}

static void read_what_came_behind(void)
{
    CHECK_STR(read_front("d/f"), "not_found");
    make_directories("back/d");
    CHECK_STR(read_front("d/f"), "not_found");
    write_file("back/d/f", "one");
    CHECK_STR(read_front("d/f"), "one");
    edit_in_secret("back/d/f", "two");
    CHECK_STR(read_front("d/f"), "two");
    swap_in("back/d/f", "a longer one");
    CHECK_STR(read_front("d/f"), "a longer one");
    CHECK(unlink("back/d/f") == 0);
    CHECK_STR(read_front("d/f"), "not_found");
}

static void read_through_a_link_to_what_came_behind(void)
{
    CHECK(symlink("f", "back/link") == 0);
    CHECK_STR(read_front("link"), "not_found");
    write_file("back/f", "one");
    CHECK_STR(read_front("link"), "one");
}

static void spare_what_took_the_name_earlier(void)
{
    write_file("front/f", "victim");
    gjc_file_identity *identity = stored("front/f");
    CHECK(rename("back/f", "back/g") == 0);
    write_file("back/f", "second");
    trace_changes();
    FAILS(GJC_ERR_MISMATCH, gjc_file_unlink("front/f", identity, 0, &err));
    FAILS(GJC_ERR_MISMATCH, gjc_file_detach("front/f", identity, "aside", 0, &err));
    CHECK_STR(changes(), "");
}

static void keep_the_mode_of_what_came_behind(void)
{
    CHECK(!exists("front/d"));
    make_directories("back/d");
    OK(gjc_file_publish("front/d/g", "", 0, 0, 0, &err));
    CHECK(!exists("front/d/f"));
    write_file("back/d/f", "old");
    CHECK(chmod("back/d/f", 0640) == 0);
    OK(gjc_file_replace("front/d/f", "new", 3, 0, 0, &err));
    CHECK_INT(status_of("back/d/f").st_mode & 0777, 0640);
}

static void remove_a_tree_that_came_behind(void)
{
    CHECK(!exists("front/d"));
    write_file("back/d/f", "one");
    gjc_tree *tree = NULL;
    gjc_report *report = NULL;
    OK(gjc_tree_snapshot("front/d", 0, &tree, &err));
    edit_in_secret("back/d/f", "two");
    OK(gjc_tree_remove("front/d", tree, 0, &report, &err));
    CHECK_STR(read_file("back/d/f"), "two");
}

static void sweep_behind(void)
{
    gjc_report *report = NULL;
    OK(gjc_file_sweep("back", 0, &report, &err));
    CHECK_INT(gjc_report_count(report), 1);
    CHECK_STR(gjc_report_outcome(report, 0), "kept");
    gjc_report_free(report);
}

static void write_while_the_server_sweeps(void)
{
    race_at("rename", 1, sweep_behind);
    OK(gjc_file_replace("front/f", "new", 3, 0, 0, &err));
    CHECK_STR(read_file("back/f"), "new");
}

/* Gives the pid of a process that has the kernel lock of a dead owner's claim. */
static pid_t leave_worker(const char *side)
{
    run("gjc-claim run %s/c n -- sh -c 'sleep 60 & echo $! >worker; kill -9 $PPID; wait' >/dev/null 2>&1",
        side);
    return (pid_t)strtol(read_file("worker"), NULL, 10);
}

static void spare_a_claim_that_was_passed_on_behind(void)
{
    const pid_t worker = leave_worker("back");
    const struct outcome second = run("gjc-claim run front/c n -- true");
    CHECK(kill(worker, SIGKILL) == 0);
    CHECK_HAS(second.err, "may be alive");
}

static void recover_a_claim_that_was_passed_on_in_front(void)
{
    const pid_t worker = leave_worker("front");
    const struct outcome second = run("gjc-claim run front/c n -- true");
    CHECK(kill(worker, SIGKILL) == 0);
    CHECK_HAS(second.err, "left a process running");
    CHECK_HAS(run("gjc-claim run front/c n --wait --timeout 20s -- true").err, "recovered");
}

static void (*const bodies[])(void) = {spare_a_twin,
                                       spare_a_successor,
                                       identify_past_the_cache,
                                       identify_dangling_links,
                                       move_a_pinned_file,
                                       read_what_came_behind,
                                       read_through_a_link_to_what_came_behind,
                                       spare_what_took_the_name_earlier,
                                       keep_the_mode_of_what_came_behind,
                                       remove_a_tree_that_came_behind,
                                       write_while_the_server_sweeps,
                                       spare_a_claim_that_was_passed_on_behind,
                                       recover_a_claim_that_was_passed_on_in_front};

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
            execlp("bindfs", "bindfs", "-f", "-o", CACHE_FOR_LONG, "back", "front", (char *)NULL);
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
