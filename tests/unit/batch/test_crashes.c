/* Batches that are killed or fail at every call, and what others do to the files before the recovery. */
#include "batches.h"

TEST(a_kill_at_any_call_gives_all_or_none)
{
    work_in_memory();
    need_local_file_system();
    long finished = 0;
    long discarded = 0;
    for (kill_sweep sweep = {0}; kill_sweep_next(&sweep);) {
        prepare_example();
        IN_KILLED_CHILD (&sweep) {
            kill_sweep_arm(&sweep);
            OK(commit_example(&err));
        }
        const bool had_begun = strcmp(read_file("d/a"), "new a") == 0;
        const bool was_torn = had_begun && !exists("d/x/y/c");
        const char *report = recovery();
        const bool is_made = is_example_made();
        CHECK(is_made || (sweep.killed && !had_begun));
        CHECK(report || !was_torn);
        if (report) {
            CHECK_STR(json_at(report, "state"), is_made ? "finished" : "discarded");
            CHECK_STR(json_at(report, "applied"), is_made ? "[\"a\",\"gone\",\"sub/b\",\"x/y/c\"]" : "[]");
            ++*(is_made ? &finished : &discarded);
        }
        CHECK_STR(recovery(), NULL);
    }
    CHECK(finished > 0 && discarded > 0);
}

static char steps[64];

static int note_step(const char *call, const char *path)
{
    const bool is_intent = path && strstr(path, ".intent-");
    const bool is_marker = path && strstr(path, ".pending");
    const char *step = strcmp(call, "sync") == 0                  ? "s"
                       : is_marker && strcmp(call, "unlink") == 0 ? "M"
                       : strncmp(call, "rename", 6) == 0          ? "r"
                       : is_intent && strcmp(call, "create") == 0 ? "I"
                       : is_intent && strcmp(call, "unlink") == 0 ? "U"
                                                                  : "";
    strncat(steps, step, sizeof steps - strlen(steps) - 1);
    return 0;
}

/* A journalling file system hides a missing sync from a power cut, so the order is checked as well. */
TEST(each_step_is_synced_before_the_next)
{
    prepare_example();
    GJC_AUTO(gjc_batch) batch = begun();
    OK(add_example(batch, &err));
    fault_watch(note_step);
    OK(gjc_batch_commit(batch, &err));
    /* Three files and three directories; the intent and its directory; the three directories again. */
    CHECK_HAS(steps, "ssssssIssr");
    /* An intent that came back without the marker would be found only after some later crash. */
    CHECK_HAS(steps, "rsssUsM");
}

static void interrupt_staging(void)
{
    need_local_file_system();
    prepare_example();
    IN_CHILD_KILLED_AT ("close_written", 1)
        OK(commit_example(&err));
}

TEST_EACH(a_recovery_may_be_killed_too, 2)
{
    work_in_memory();
    for (kill_sweep sweep = {0}; kill_sweep_next(&sweep);) {
        each ? interrupt_example(0) : interrupt_staging();
        IN_KILLED_CHILD (&sweep) {
            kill_sweep_arm(&sweep);
            CHECK(recovery());
        }
        recovery();
        CHECK_INT(is_example_made(), each);
    }
}

/* A failed release leaves a lock that names this live process. */
static void recover_after_faults(void)
{
    (void)unlink("d/.gjc-batch.lock");
    recovery();
}

TEST(the_status_tells_what_a_failure_left)
{
    work_in_memory();
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        prepare_example();
        const gjc_status status = FAULTED(&sweep, commit_example(&err));
        CHECK(status != GJC_OK || exists("d/x/y/c"));
        recover_after_faults();
        const bool is_made = is_example_made();
        if (status != GJC_ERR_MAYBE_COMMITTED)
            CHECK_INT(is_made, status == GJC_OK || status == GJC_ERR_INCOMPLETE);
    }
}

static gjc_status begin_and_free(void)
{
    GJC_AUTO(gjc_batch) batch = NULL;
    return gjc_batch_begin("d", 0, NULL, &batch, NULL, &err);
}

TEST(a_failed_recovery_loses_nothing)
{
    work_in_memory();
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        interrupt_example(1);
        CHECK(FAULTED(&sweep, begin_and_free()) != GJC_OK || is_example_made());
        recover_after_faults();
        CHECK(is_example_made());
    }
}

TEST(a_kill_between_a_link_and_its_unlink_is_finished)
{
    work_in_memory();
    need_local_file_system();
    for (kill_sweep sweep = {0}; kill_sweep_next(&sweep);) {
        prepare_example();
        IN_KILLED_CHILD (&sweep) {
            gjc_batch *batch = begun();
            OK(add_example(batch, &err));
            fault_deny("rename_no_replace", NULL, EINVAL);
            kill_sweep_arm(&sweep);
            OK(gjc_batch_commit(batch, &err));
        }
        recovery();
        CHECK(is_example_made() || sweep.killed);
    }
}

static const char *const names[] = {"a", "gone", "sub/b", "x/y/c"};

TEST_EACH(an_edit_after_the_crash_is_kept_and_reported, COUNT(names))
{
    const char *path = text("d/%s", names[each]);
    for (long renames = 0; renames < 3; renames++) {
        interrupt_example(renames);
        struct stat before = {0};
        const bool existed = stat(path, &before) == 0;
        /* Neither the size nor the time gives it away. */
        write_file(path, each == 1 ? "my edit!" : "edit!");
        CHECK(!existed ||
              utimensat(AT_FDCWD, path, (struct timespec[]){before.st_atim, before.st_mtim}, 0) == 0);
        const char *report = recovery();
        CHECK_STR(json_at(report, "kept"), text("[\"%s\"]", names[each]));
        CHECK_STR(json_at(report, "remaining"), "[]");
        CHECK_STR(read_file(path), each == 1 ? "my edit!" : "edit!");
        CHECK_STR(read_file(each == 2 ? "d/a" : "d/sub/b"), each == 2 ? "new a" : "new b");
        const char *copy = json_at(report, "reasons.0.copy");
        CHECK_INT(copy != NULL, each > 1 || (each == 0 && renames == 0));
        if (copy)
            CHECK_HAS(read_file(text("%.*s/%s", (int)(strrchr(path, '/') - path), path, copy)), "new ");
        CHECK_STR(recovery(), NULL);
    }
}

TEST(an_edit_of_a_file_that_was_being_removed_is_put_back)
{

    prepare_example();
    const int fd = open("d/gone", O_WRONLY | O_CLOEXEC);
    gjc_batch *batch = begun();
    OK(add_example(batch, &err));
    fault_deny("unlink", ".gone.gjc-batch", EIO);
    FAILS(GJC_ERR_INCOMPLETE, gjc_batch_commit(batch, &err));
    CHECK_STR(json_at(gjc_error_details(err), "remaining"), "[\"gone\",\"sub/b\",\"x/y/c\"]");
    fault_clear();
    gjc_batch_free(batch);
    CHECK(write(fd, "new", 3) == 3 && close(fd) == 0);
    CHECK_STR(json_at(recovery(), "kept"), "[\"gone\"]");
    CHECK_STR(read_file("d/gone"), "new gone");
}

TEST(damaged_staged_content_is_never_applied)
{
    interrupt_example(0);
    CHECK_INT(run("for f in d/.a.gjc-batch-*; do printf 'bad a' >$f; done; rm d/sub/.b.*").status, 0);
    const char *report = recovery();
    CHECK_STR(json_at(report, "kept"), "[\"a\",\"sub/b\"]");
    CHECK_HAS(json_at(report, "reasons.1.reason"), "removed or damaged");
    CHECK_STR(read_file("d/a"), "old a");
}

TEST(a_damaged_intent_is_left_alone)
{
    interrupt_example(1);
    CHECK_INT(run("truncate -s 50 d/.gjc-batch.intent-*").status, 0);
    FAILS(GJC_ERR_CORRUPT, begin_and_free());
    CHECK_HAS(list_directory("d/sub"), ".b.gjc-batch");
}

TEST(a_copy_of_the_directory_is_recovered)
{
    interrupt_example(1);
    CHECK_INT(run("mv d original && cp -a original d").status, 0);
    CHECK_STR(json_at(recovery(), "kept"), "[]");
    CHECK(is_example_made());
}

TEST(a_recovery_follows_no_symlink)
{
    interrupt_example(0);
    CHECK(rename("d/sub", "outside") == 0 && symlink("../outside", "d/sub") == 0);
    const char *before = list_directory("outside");
    CHECK_STR(json_at(recovery(), "kept"), "[\"sub/b\"]");
    CHECK_STR(list_directory("outside"), before);
    CHECK_STR(read_file("outside/b"), "old b");
}

TEST(a_batch_in_a_subdirectory_leaves_the_outer_one_alone)
{
    interrupt_example(1);
    gjc_batch *inner = NULL;
    OK(gjc_batch_begin("d/sub", 0, NULL, &inner, NULL, &err));
    OK(put_text(inner, "other", "x"));
    gjc_batch_free(inner);
    recovery();
    CHECK(is_example_made());
}
