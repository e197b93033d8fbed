#include "helpers.h"

static char *outcome;

static gjc_status sweep_directory(uint32_t flags)
{
    gjc_report *report = NULL;
    char *json = NULL;
    const gjc_status status = gjc_file_sweep("d", flags, &report, &err);
    outcome = report && gjc_report_to_json(report, &json, NULL) == GJC_OK ? taken(json) : NULL;
    gjc_report_free(report);
    return status;
}

/* Renames `path` as gjc parks its placeholder. */
static char *park(const char *path)
{
    const struct stat status = status_of(path);
    char *parked =
        text("d/.gjc-exact-unlink-placeholder-%jx-%jx", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
    CHECK(rename(path, parked) == 0);
    return parked;
}

static void leave_as_gjc_does(void)
{
    write_file("d/.gjc-delete-endpoint-m-s1.json", "");
    write_file("d/.gjc-dead-endpoint-s1-3-4242-1767225600123_4568.json", "");
    write_file("d/registry.lock.evict-4242-89abcdef", "");
    write_file("file", "");
    make_directories("directory");
    park("file");
    park("directory");
}

TEST_EACH(removes_gjcs_empty_leftovers_and_nothing_else, SYSTEMS)
{
    use_system(each);
    write_file("d/.gjc-delete-endpoint-full", "content");
    write_file("d/.gjc-remove-tree/f", "");
    write_file("d/.gjc-exact-unlink-placeholder-1-0", "");
    write_file("d/.f.gjc-aside-0123456789abcdef", "");
    write_file("d/.gjc-settings", "");
    write_file("d/empty", "");
    make_directories("d/index.lock.removing");
    CHECK(link("d/empty", "d/.gjc-remove-linked") == 0 && mkfifo("d/.gjc-remove-fifo", 0600) == 0);
    const char *kept = list_directory("d");
    leave_as_gjc_does();
    const char *all = list_directory("d");

    OK(sweep_directory(GJC_FILE_DRY_RUN));
    const char *rehearsed = outcome;
    CHECK_STR(list_directory("d"), all);
    OK(sweep_directory(0));
    CHECK_STR(outcome, rehearsed);
    CHECK_STR(list_directory("d"), kept);
    CHECK(json_at(outcome, "removed.4") && json_at(outcome, "kept.5") && !json_at(outcome, "kept.6"));
    remove_tree("d");
    FAILS(GJC_ERR_NOT_FOUND, sweep_directory(0));
}

static void victim_arrives(void)
{
    swap_in("d/.gjc-remove-1", "victim");
}

static void content_arrives(void)
{
    write_file("d/.gjc-remove-1", "victim");
}

TEST_EACH(a_leftover_that_fills_at_the_last_moment_stays, 2)
{
    write_file("d/.gjc-remove-1", "");
    race_at("rename", 1, each ? victim_arrives : content_arrives);
    OK(sweep_directory(0));
    CHECK_STR(json_at(outcome, "kept.0"), "d/.gjc-remove-1");
    CHECK_STR(read_file("d/.gjc-remove-1"), "victim");
}

TEST(a_staged_file_goes_only_when_its_writer_is_dead)
{
    if (!on_local_file_system())
        SKIP("this file system cannot prove a writer dead");
    make_directories("d");
    pid_t writers[2];
    for (size_t i = 0; i < COUNT(writers); i++) {
        IN_CHILD (writers[i]) {
            fault_signal_at("rename", 1, SIGSTOP);
            OK(gjc_file_replace("d/f", "new", 3, 0, 0, &err));
        }
        CHECK(wait_for_stop(writers[i]));
    }
    kill_child(writers[1]);
    fault_deny("guard_file", NULL, ENOLCK);
    OK(sweep_directory(0));
    CHECK_STR(json_at(outcome, "removed"), "[]");
    fault_clear();
    OK(sweep_directory(0));
    CHECK(json_at(outcome, "removed.0") && json_at(outcome, "kept.0"));
    CHECK(kill(writers[0], SIGCONT) == 0);
    CHECK_INT(finish_child(writers[0]), 0);
    CHECK_STR(list_directory("d"), "f");
}

TEST(the_next_sweep_finishes_after_any_fault_or_kill)
{
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        leave_as_gjc_does();
        if (on_local_file_system())
            write_file("d/.f.gjc-staged-0123456789abcdef", "a dead writer's");
        gjc_report *report = NULL;
        FAULTED(&sweep, gjc_file_sweep("d", 0, &report, &err));
        gjc_report_free(report);
        OK(sweep_directory(0));
        CHECK_STR(list_directory("d"), "");
    }
    for (kill_sweep sweep = {0}; kill_sweep_next(&sweep);) {
        leave_as_gjc_does();
        IN_KILLED_CHILD (&sweep) {
            kill_sweep_arm(&sweep);
            OK(sweep_directory(0));
        }
        OK(sweep_directory(0));
        CHECK_STR(list_directory("d"), "");
    }
}

TEST(removes_what_gjcs_eviction_of_a_lock_leaves)
{
    static const char *const others[] = {"registry.lock",
                                         "registry.lock.evict-",
                                         "registry.lock.evict--0123abcd",
                                         "registry.lock.evict-12-0123abc",
                                         "registry.lock.evict-12-0123abcd.txt",
                                         ".registry.lock.evict-12-0123abcd"};
    for (size_t i = 0; i < COUNT(others); i++)
        write_file(text("d/%s", others[i]), i == 0 ? "14-host-0123456789abcdef" : "");
    write_file("d/registry.lock.evict-13-0123abcd", "13-host-0123456789abcdef");
    const char *kept = list_directory("d");
    write_file("d/registry.lock.evict-12-0123abcd", "");
    OK(sweep_directory(0));
    CHECK_STR(json_at(outcome, "removed"), "[\"d/registry.lock.evict-12-0123abcd\"]");
    CHECK_STR(list_directory("d"), kept);
}

TEST(an_eviction_that_gjc_has_under_way_is_left_alone)
{
    write_file("d/registry.lock", "");
    write_file("d/registry.lock.evict-12-0123abcd", "");
    OK(sweep_directory(0));
    CHECK_STR(json_at(outcome, "kept"), "[\"d/registry.lock.evict-12-0123abcd\"]");
}
