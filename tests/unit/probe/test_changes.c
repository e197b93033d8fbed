/* Every way of changing the executable is a miss, and a hit does not read it. */
#include "probes.h"

#include <sys/mman.h>
#include <sys/mount.h>

static long reads;

static int count_reads(const char *call, const char *path)
{
    (void)path;
    reads += strcmp(call, "read") == 0;
    return 0;
}

/* The entry takes one. */
static long reads_of_a_hit(const char *fact)
{
    reads = 0;
    fault_watch(count_reads);
    CHECK_STR(recall(TOOL), fact);
    fault_watch(NULL);
    return reads;
}

TEST(a_hit_does_not_read_the_executable)
{
    write_tool(TOOL, "one");
    CHECK(utimensat(AT_FDCWD, TOOL, (struct timespec[]){{1, 0}, {1, 0}}, 0) == 0);
    remember(TOOL, "1");
    /* A stalled clock makes a fresh file's entry carry a hash, until a hit finds that it has moved on. */
    EVENTUALLY(reads_of_a_hit("1") == 1);
}

TEST(an_edit_with_size_and_mtime_restored_is_a_miss)
{
    write_tool(TOOL, "one");
    remember(TOOL, "1");
    edit_secretly(TOOL, "two");
    CHECK_STR(recall(TOOL), "changed");
}

TEST_EACH(a_replacement_with_size_and_mtime_restored_is_a_miss, 2)
{
    struct stat old;
    write_tool(TOOL, "one");
    remember(TOOL, "1");
    CHECK(stat(TOOL, &old) == 0);
    /* Unlinking first hands the inode number straight back on ext4. */
    CHECK(each == 0 || unlink(TOOL) == 0);
    write_tool("bin/new", "two");
    CHECK(utimensat(AT_FDCWD, "bin/new", (struct timespec[]){old.st_atim, old.st_mtim}, 0) == 0);
    CHECK(rename("bin/new", TOOL) == 0);
    CHECK_STR(recall(TOOL), "changed");
}

TEST(a_new_mode_is_a_miss)
{
    write_tool(TOOL, "one");
    remember(TOOL, "1");
    CHECK(chmod(TOOL, 0644) == 0);
    CHECK_STR(recall(TOOL), "changed");
}

TEST(the_same_inode_in_another_place_is_a_miss)
{
    write_tool("1.0/cli.js", "require('./main')");
    CHECK(mkdir("2.0", 0700) == 0 && link("1.0/cli.js", "2.0/cli.js") == 0);
    CHECK(symlink("1.0/cli.js", "cli") == 0);
    remember("cli", "1");
    CHECK_STR(recall("cli"), "1");
    CHECK_STR(recall("1.0/cli.js"), "absent");
    CHECK(unlink("cli") == 0 && symlink("2.0/cli.js", "cli") == 0);
    CHECK_STR(recall("cli"), "changed");
}

/* ramfs stamps by the scheduler's tick on every kernel, so that most of these edits would share a ctime. */
TEST_EACH(an_edit_in_the_same_tick_is_a_miss, 2)
{
    if (each)
        need_namespaces(CLONE_NEWNS);
    pid_t child;
    IN_CHILD (child) {
        if (each) {
            enter_namespaces(CLONE_NEWNS);
            CHECK(mkdir("ram", 0700) == 0 && mount("ramfs", "ram", "ramfs", 0, NULL) == 0 &&
                  chdir("ram") == 0);
        }
        write_tool(TOOL, "000");
        for (int round = 1; round <= 30; round++) {
            remember(TOOL, "1");
            edit_secretly(TOOL, text("%03d", round));
            CHECK_STR(recall(TOOL), "changed");
        }
    }
    CHECK_INT(finish_child(child), 0);
}

TEST_EACH(a_change_during_the_probe_is_not_stored, 3)
{
    write_tool(TOOL, "one");
    gjc_probe *probe = open_probe("1");
    CHECK_STR(ask(probe, TOOL), "absent");
    if (each == 0) {
        edit_secretly(TOOL, "two");
    } else if (each == 1) {
        edit_secretly(TOOL, "two");
        edit_secretly(TOOL, "one");
    } else {
        CHECK(unlink(TOOL) == 0);
    }
    FAILS(GJC_ERR_MISMATCH, gjc_probe_store(probe, GJC_PROBE_SUCCESS, "1", 1, &err));
    CHECK(!exists("cache"));
    gjc_probe_free(probe);
}

/* A page that is dirty already takes further writes with no new timestamp, like a file system that has none
 * of its own. */
static char *map_dirty_tool(void)
{
    write_tool(TOOL, "one");
    const int fd = open(TOOL, O_RDWR | O_CLOEXEC);
    char *content = mmap(NULL, 3, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    CHECK(content != MAP_FAILED);
    close(fd);
    content[0] = 'O';
    CHECK(futimens(open(TOOL, O_RDONLY | O_CLOEXEC), NULL) == 0);
    return content;
}

TEST(where_the_ctime_may_be_made_up_the_content_decides)
{
    fault_deny("is_local", NULL, ENOSYS);
    char *content = map_dirty_tool();
    remember(TOOL, "1");
    CHECK_HAS(read_file(only_entry()), "sha256");
    CHECK(reads_of_a_hit("1") > 1);
    content[1] = 'N';
    CHECK_STR(recall(TOOL), "changed");
}

TEST(a_hash_is_dropped_once_the_ctime_tells)
{
    char *content = map_dirty_tool();
    fault_deny("is_local", NULL, ENOSYS);
    remember(TOOL, "1");
    fault_clear();
    content[1] = 'N';
    CHECK_STR(recall(TOOL), "changed");
    content[1] = 'n';
    if (strcmp(recall(TOOL), "1") != 0)
        SKIP("the page was written back meanwhile, which changed the timestamps");
    EVENTUALLY(reads_of_a_hit("1") == 1);
}

TEST(an_unreadable_program_needs_its_ctime)
{
    CHECK(chmod(".", 0777) == 0);
    pid_t child;
    IN_CHILD (child) {
        CHECK(drop_root());
        write_tool(TOOL, "one");
        CHECK(chmod(TOOL, 0111) == 0 && utimensat(AT_FDCWD, TOOL, NULL, 0) == 0);
        gjc_probe *probe = open_probe("1");
        fault_deny("is_local", NULL, ENOSYS);
        CHECK_STR(ask(probe, TOOL), "absent");
        FAILS(GJC_ERR_UNCERTAIN, gjc_probe_store(probe, GJC_PROBE_SUCCESS, "1", 1, &err));
        fault_clear();
        EVENTUALLY(ask(probe, TOOL) && gjc_probe_store(probe, GJC_PROBE_SUCCESS, "1", 1, NULL) == GJC_OK);
        CHECK_STR(ask(probe, TOOL), "1");
        gjc_probe_free(probe);
    }
    CHECK_INT(finish_child(child), 0);
}

TEST(the_descriptor_runs_the_file_that_was_looked_up)
{
    CHECK(symlink("/bin/sh", "shell") == 0);
    gjc_probe *probe = open_probe("1");
    CHECK_STR(ask(probe, "shell"), "absent");
    CHECK(unlink("shell") == 0);
    pid_t child;
    IN_CHILD (child) {
        fexecve(gjc_probe_fd(probe), (char *[]){text("sh"), text("-c"), text("exit 7"), NULL}, environ);
    }
    CHECK_INT(finish_child(child), 7);
    gjc_probe_free(probe);
}

static int hide_until_refreshed(const char *call, const char *path)
{
    static bool is_refreshed;
    if (!path || !strstr(path, TOOL))
        return 0;
    is_refreshed |= strcmp(call, "refresh_name") == 0;
    return is_refreshed ? 0 : ENOENT;
}

TEST(a_false_absence_on_a_shared_mount_does_not_hide_a_program)
{
    write_tool(TOOL, "one");
    remember(TOOL, "1");
    fault_deny("is_local", NULL, ENOSYS);
    fault_watch(hide_until_refreshed);
    CHECK_STR(recall(TOOL), "1");
}
