#include "helpers.h"

#include "file/tree_body.h"
#include "support/stack.h"

#include <sys/mount.h>

static char *outcome;

static void make_tree(void)
{
    remove_tree("t");
    write_file("t/a/deep/f", "deep");
    write_file("t/a-b", "");
    write_file("t/top", "top");
    write_file("outside/f", "outside");
    make_directories("t/a/empty");
    CHECK(symlink("../outside", "t/link") == 0 && mkfifo("t/fifo", 0600) == 0 &&
          link("t/top", "t/a/twin") == 0);
}

static char *snapshot_json(const char *path)
{
    gjc_tree *tree = NULL;
    char *json = NULL;
    OK(gjc_tree_snapshot(path, GJC_FILE_ANY_TYPE, &tree, &err));
    OK(gjc_tree_to_json(tree, &json, &err));
    gjc_tree_free(tree);
    return taken(json);
}

static gjc_status parse(const char *json, gjc_tree **tree)
{
    return gjc_tree_from_json(json, strlen(json), tree, &err);
}

typedef gjc_status tree_call(const char *, const gjc_tree *, uint32_t, gjc_report **, gjc_error **);

/* Leaves the report's JSON in `outcome`. */
static gjc_status apply(tree_call *call, const char *path, const char *json, uint32_t flags)
{
    gjc_tree *tree = NULL;
    gjc_report *report = NULL;
    char *written = NULL;
    OK(parse(json, &tree));
    const gjc_status status = call(path, tree, flags, &report, &err);
    CHECK(status != GJC_OK || gjc_report_to_json(report, &written, NULL) == GJC_OK);
    outcome = written ? taken(written) : text("%s", gjc_error_details(err) ? gjc_error_details(err) : "");
    gjc_report_free(report);
    gjc_tree_free(tree);
    return status;
}

static gjc_status remove_by(const char *json, uint32_t flags)
{
    return apply(gjc_tree_remove, "t", json, flags);
}

static char *paths(const char *key)
{
    char *joined = "";
    const char *path;
    for (int i = 0; (path = json_at(outcome, text("%s.%d", key, i))) != NULL; i++)
        joined = text("%s%s%s", joined, i ? " " : "", path);
    return joined;
}

TEST(a_snapshot_has_every_kind_in_order_and_reads_back)
{
    make_tree();
    write_file("t/\xFF", "abc");
    CHECK(chmod("t/\xFF", 04751) == 0);
    const char *json = snapshot_json("t/");
    static const char *const expected[][2] = {
        {"", "directory"},        {"a", "directory"}, {"a/deep", "directory"}, {"a/deep/f", "file"},
        {"a/empty", "directory"}, {"a/twin", "file"}, {"a-b", "file"},         {"fifo", "special"},
        {"link", "symlink"},      {"top", "file"},
    };
    for (size_t i = 0; i < COUNT(expected); i++) {
        CHECK_STR(json_at(json, text("entries.%zu.relativePath", i)), expected[i][0]);
        CHECK_STR(json_at(json, text("entries.%zu.kind", i)), expected[i][1]);
    }
    CHECK_STR(json_at(json, "entries.10.mode"), "4751");
    CHECK_STR(json_at(json, "entries.10.sha256"), ABC_SHA256);
    gjc_tree *tree = NULL;
    char *again = NULL;
    OK(parse(json, &tree));
    OK(gjc_tree_to_json(tree, &again, &err));
    CHECK_STR(taken(again), json);
    gjc_tree_free(tree);
    FAILS(GJC_ERR_WRONG_TYPE, gjc_tree_snapshot("t/link/", 0, &tree, &err));
    FAILS(GJC_ERR_NOT_FOUND, gjc_tree_snapshot("missing", 0, &tree, &err));
}

TEST_EACH(an_untouched_tree_goes_entirely, 2 * SYSTEMS)
{
    use_system(each / 2);
    make_tree();
    const char *json = snapshot_json("t");
    const uint32_t flags = each % 2 ? GJC_FILE_BY_CONTENT : 0;
    static const char *const everything =
        "t/a/deep/f t/a/deep t/a/empty t/a/twin t/a t/a-b t/fifo t/link t/top t";
    trace_changes();
    OK(remove_by(json, flags | GJC_FILE_DRY_RUN));
    CHECK_STR(paths("removed"), everything);
    CHECK_STR(changes(), "");
    OK(remove_by(json, flags));
    CHECK_STR(paths("removed"), everything);
    CHECK_STR(strstr(changes(), "sync"), "sync");
    CHECK_STR(list_directory("."), "outside");
    CHECK_STR(read_file("outside/f"), "outside");
    OK(remove_by(json, flags));
    CHECK_STR(paths("missing"), "t t/a t/a/deep t/a/deep/f t/a/empty t/a/twin t/a-b t/fifo t/link t/top");
    OK(apply(gjc_tree_remove, "no/such/t", json, flags));
    CHECK_STR(json_at(outcome, "missing.1"), "no/such/t/a");
}

TEST_EACH(what_was_added_or_changed_is_kept_and_reported, 2 * SYSTEMS)
{
    use_system(each / 2);
    make_tree();
    const char *json = snapshot_json("t");
    const uint32_t flags = each % 2 ? GJC_FILE_BY_CONTENT : 0;
    edit_in_secret("t/a/deep/f", "DEEP");
    write_file("t/a/new/f", "new");
    CHECK(chmod("t/a-b", 0700) == 0 && unlink("t/fifo") == 0 && chmod("t/a/empty", 0700) == 0);
    CHECK(symlink("../elsewhe", "link") == 0 && rename("link", "t/link") == 0);

    OK(apply(gjc_tree_compare, "t", json, flags));
    CHECK_STR(paths("intact"), "t t/a t/a/deep t/a/twin t/top");
    CHECK_STR(paths("changed"), "t/a/deep/f t/a/empty t/a-b t/link");
    CHECK_STR(paths("added"), "t/a/new");
    CHECK_STR(paths("missing"), "t/fifo");
    CHECK_STR(json_at(outcome, "reasons.0.reason"), "it differs in sha256");

    OK(remove_by(json, flags | GJC_FILE_DRY_RUN));
    const char *rehearsed = paths("kept");
    OK(remove_by(json, flags));
    CHECK_STR(paths("removed"), "t/a/twin t/top");
    CHECK_STR(paths("kept"), "t/a/deep/f t/a/deep t/a/empty t/a/new t/a t/a-b t/link t");
    CHECK_STR(paths("kept"), rehearsed);
    CHECK_STR(list_directory("t"), "a a-b link");
    CHECK_STR(read_file("t/a/deep/f"), "DEEP");
}

TEST(the_working_directory_can_be_looked_at_but_not_removed)
{
    make_tree();
    const char *json = snapshot_json("t");
    CHECK(chdir("t") == 0);
    CHECK_STR(snapshot_json("."), json);
    OK(apply(gjc_tree_compare, "a/..", json, 0));
    CHECK_STR(json_at(outcome, "intact.9"), "a/../top");
    FAILS(GJC_ERR_INVALID, apply(gjc_tree_remove, ".", json, 0));
}

TEST(a_tree_that_was_moved_aside_goes_though_its_name_is_taken)
{
    make_tree();
    const char *json = snapshot_json("t");
    CHECK(rename("t", ".t.gjc-aside-0123456789abcdef") == 0);
    write_file("t/top", "top");
    OK(remove_by(json, 0));
    CHECK_STR(list_directory("."), "outside t");
    CHECK_STR(read_file("t/top"), "top");
}

TEST(a_faithful_copy_matches_only_by_content)
{
    make_tree();
    CHECK(unlink("t/fifo") == 0);
    const char *json = snapshot_json("t");
    CHECK_INT(run("mv t old && cp -a old t").status, 0);
    OK(remove_by(json, 0));
    CHECK_STR(paths("removed"), "");
    CHECK_STR(paths("kept"), "t");
    OK(remove_by(json, GJC_FILE_BY_CONTENT));
    CHECK_STR(list_directory("."), "old outside");
}

TEST(a_directory_that_became_a_symlink_is_not_entered)
{
    make_tree();
    const char *json = snapshot_json("t");
    CHECK(rename("t/a", "moved") == 0 && symlink("../moved", "t/a") == 0);
    OK(remove_by(json, GJC_FILE_BY_CONTENT));
    CHECK_STR(paths("kept"), "t/a t");
    CHECK_STR(read_file("moved/deep/f"), "deep");
}

TEST(a_mount_inside_is_refused_and_never_entered)
{
    need_namespaces(0);
    make_tree();
    const char *json = snapshot_json("t");
    CHECK_INT(run("cp -a t/a copy").status, 0);
    pid_t child;
    IN_CHILD (child) {
        enter_namespaces(0);
        CHECK(mount("copy", "t/a", NULL, MS_BIND, NULL) == 0);
        gjc_tree *tree = NULL;
        FAILS(GJC_ERR_REFUSED, gjc_tree_snapshot("t", 0, &tree, &err));
        OK(remove_by(json, GJC_FILE_BY_CONTENT));
        CHECK_STR(paths("kept"), "t/a t");
    }
    CHECK_INT(finish_child(child), 0);
    CHECK_STR(read_file("copy/deep/f"), "deep");
}

TEST(what_cannot_be_read_or_removed_makes_it_incomplete)
{
    CHECK(chmod(".", 0777) == 0);
    if (!drop_root())
        SKIP("it needs a user who is not root");
    make_tree();
    CHECK(chmod("t/a/deep", 0555) == 0);
    const char *json = snapshot_json("t");
    FAILS(GJC_ERR_INCOMPLETE, remove_by(json, 0));
    CHECK_STR(paths("kept"), "t/a/deep/f t/a/deep t/a t");
    CHECK_HAS(gjc_error_message(err), "Permission denied");
    CHECK_STR(list_directory("."), "outside t");

    CHECK(chmod("t/a/deep", 0755) == 0 && chmod("t/a/deep/f", 0) == 0);
    OK(apply(gjc_tree_compare, "t", json, 0));
    CHECK_STR(paths("unknown"), "t/a/deep/f");
    gjc_tree *tree = NULL;
    FAILS(GJC_ERR_PERMISSION, gjc_tree_snapshot("t", 0, &tree, &err));
}

static char *entry(const char *path, const char *kind)
{
    return text(
        "{\"relativePath\":\"%s\",\"kind\":\"%s\",\"dev\":\"1\",\"ino\":\"1\",\"nlink\":\"1\",\"size\":\"3\","
        "\"mtimeNs\":\"1\",\"ctimeNs\":\"1\",\"sha256\":\"" ABC_SHA256 "\"}",
        path, kind);
}

TEST(a_snapshot_from_outside_must_be_a_tree)
{
    const char *start = text("{\"rootDev\":\"1\",\"rootIno\":\"1\",\"entries\":[%s,%s,%s",
                             entry("d/f", "file"), entry("", "directory"), entry("d", "directory"));
    write_file("t/d/f", "abc");
    OK(remove_by(text("%s]}", start), GJC_FILE_BY_CONTENT));
    CHECK(!exists("t"));

    static const char *const bad[] = {"",   "d",    "d/f",    "..",  ".",     "/etc",
                                      "d/", "d//g", "d/../g", "e/g", "d/f/g", "a\\u0000"};
    gjc_tree *tree = NULL;
    for (size_t i = 0; i < COUNT(bad); i++)
        FAILS(GJC_ERR_INVALID, parse(text("%s,%s]}", start, entry(bad[i], "file")), &tree));
    FAILS(GJC_ERR_INVALID, parse(text("%s,{\"relativePath\":\"g\",\"kind\":\"file\"}]}", start), &tree));
    FAILS(GJC_ERR_INVALID, parse(text("%s,7]}", start), &tree));
    CHECK_HAS(gjc_error_message(err), "entry 4 has no valid \"relativePath\"");
    FAILS(GJC_ERR_INVALID, parse("{\"entries\":[]}", &tree));
    FAILS(GJC_ERR_INVALID, parse("{}", &tree));
    FAILS(GJC_ERR_UNSUPPORTED, parse("{\"version\":2}", &tree));
}

static void use_every_tree_call(void *unused)
{
    (void)unused;
    const char *json = snapshot_json("t");
    OK(apply(gjc_tree_compare, "t", text(" %s", json), 0));
    CHECK_STR(paths("changed"), "");
    OK(remove_by(json, GJC_FILE_DRY_RUN));
    OK(remove_by(json, 0));
}

TEST(the_deepest_tree_needs_only_a_small_stack)
{
    char *path = "t";
    for (int depth = 1; depth < GJC_TREE_DEPTH_MAX; depth++)
        path = text("%s/%030d", path, depth);
    write_file(text("%s/d/f", path), "");
    gjc_tree *tree = NULL;
    FAILS(GJC_ERR_LIMIT, gjc_tree_snapshot("t", 0, &tree, &err));
    CHECK(rename(text("%s/d/f", path), text("%s/f", path)) == 0 && symlink("f", text("%s/link", path)) == 0);
    on_small_stack(use_every_tree_call, NULL);
    CHECK(!exists("t"));
}

TEST(a_bind_mount_is_seen_where_the_kernel_does_not_mark_it)
{
    need_namespaces(0);
    write_file("t/inner/f", "same");
    write_file("outside/f", "same");
    const char *json = snapshot_json("t");
    pid_t child;
    IN_CHILD (child) {
        enter_namespaces(0);
        CHECK(mount("outside", "t/inner", NULL, MS_BIND, NULL) == 0);
        fault_deny("stat_origin", NULL, ENOSYS);
        OK(remove_by(json, GJC_FILE_BY_CONTENT));
        CHECK_STR(read_file("outside/f"), "same");
        gjc_tree *tree = NULL;
        FAILS(GJC_ERR_REFUSED, gjc_tree_snapshot("t", 0, &tree, &err));
    }
    CHECK_INT(finish_child(child), 0);
}

/* The tree as a process sees it that was inside before the removal began. */
static int inside;
static bool has_raced;

static void add_and_edit(void *unused)
{
    (void)unused;
    has_raced = true;
    const int added = openat(inside, "added", O_WRONLY | O_CREAT, 0600);
    const int edited = openat(inside, "f", O_WRONLY);
    const int expected =
        (added >= 0 && write(added, "mine", 4) == 4) + (edited >= 0 && write(edited, "mine", 4) == 4);
    write_file("expected", text("%d", expected));
    close(added);
    close(edited);
}

TEST_EACH(a_change_at_any_moment_is_kept_under_the_trees_name, 2)
{
    has_raced = true;
    for (long nth = 1; has_raced; nth++) {
        use_system(each);
        make_tree();
        const char *json = snapshot_json("t");
        inside = open("t/a/deep", O_PATH);
        has_raced = false;
        write_file("expected", "0");
        fault_run_at(NULL, nth, add_and_edit, NULL);
        OK(remove_by(json, GJC_FILE_NO_SYNC));
        close(inside);
        CHECK_STR(text("%d", copies_of("mine")), read_file("expected"));
        CHECK_STR(list_directory("."), copies_of("mine") ? "expected outside t" : "expected outside");
    }
}

static void name_is_taken_and_file_added(void)
{
    CHECK_INT(run("echo mine > \"$(echo .t.gjc-aside-*)/a/deep/added\" && mkdir t").status, 0);
}

TEST(the_error_says_where_a_tree_is_that_could_not_go_back)
{
    make_tree();
    const char *json = snapshot_json("t");
    race_at("unlink", 1, name_is_taken_and_file_added);
    FAILS(GJC_ERR_INCOMPLETE, remove_by(json, 0));
    CHECK_HAS(gjc_error_message(err), " is now in .t.gjc-aside-");
    CHECK(rmdir("t") == 0);
    OK(remove_by(json, 0));
    CHECK_STR(read_file("t/a/deep/added"), "mine\n");
}

TEST_EACH(a_killed_removal_is_finished_by_the_next, 4)
{
    const bool has_addition = each % 2;
    for (kill_sweep sweep = {0}; kill_sweep_next(&sweep);) {
        use_system(each / 2 ? NO_ORIGIN : FULL_SYSTEM);
        make_tree();
        const char *json = snapshot_json("t");
        if (has_addition)
            write_file("t/a/added", "mine");
        IN_KILLED_CHILD (&sweep) {
            kill_sweep_arm(&sweep);
            OK(remove_by(json, GJC_FILE_NO_SYNC));
        }
        if (has_addition)
            CHECK(exists("t/a/added"));
        else
            CHECK_MSG(!exists("t") || strcmp(snapshot_json("t"), json) == 0, "half a tree has the name");
        OK(remove_by(json, GJC_FILE_NO_SYNC));
        CHECK_STR(list_directory("."), has_addition ? "outside t" : "outside");
        CHECK(!has_addition ||
              (strcmp(list_directory("t"), "a") == 0 && strcmp(list_directory("t/a"), "added") == 0));
    }
}

TEST(a_single_file_is_a_tree_too)
{
    for (kill_sweep sweep = {0}; kill_sweep_next(&sweep);) {
        write_file("t", "content");
        const char *json = snapshot_json("t");
        IN_KILLED_CHILD (&sweep) {
            kill_sweep_arm(&sweep);
            OK(remove_by(json, GJC_FILE_BY_CONTENT));
        }
        OK(remove_by(json, GJC_FILE_BY_CONTENT));
        CHECK_STR(list_directory("."), "");
    }
}

TEST(a_strangers_file_at_a_private_name_stays)
{
    make_tree();
    const char *json = snapshot_json("t");
    write_file("t/.top.gjc-aside-0123456789abcdef", "TOP");
    write_file(".t.gjc-aside-0123456789abcdef/top", "top");
    OK(remove_by(json, 0));
    CHECK_STR(paths("kept"), "t/.top.gjc-aside-0123456789abcdef t");
    CHECK(copies_of("TOP") == 1 && copies_of("top") == 1);
}

TEST(snapshots_and_comparisons_survive_every_fault)
{
    make_tree();
    const char *json = snapshot_json("t");
    gjc_tree *original = NULL;
    OK(parse(json, &original));
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        gjc_tree *tree = NULL;
        if (FAULTED(&sweep, gjc_tree_snapshot("t", 0, &tree, &err)) == GJC_OK)
            CHECK_INT(tree->count, original->count);
        gjc_tree_free(tree);
    }
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        char *written = NULL;
        if (FAULTED(&sweep, gjc_tree_to_json(original, &written, &err)) == GJC_OK)
            CHECK_STR(taken(written), json);
    }
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        gjc_tree *tree = NULL;
        const gjc_status status = FAULTED(&sweep, parse(json, &tree));
        CHECK(status == GJC_OK || status == GJC_ERR_NO_MEMORY);
        gjc_tree_free(tree);
    }
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        gjc_report *report = NULL;
        FAULTED(&sweep, gjc_tree_compare("t", original, 0, &report, &err));
        for (size_t i = 0; i < gjc_report_count(report); i++)
            CHECK_HAS("intact unknown", gjc_report_outcome(report, i));
        gjc_report_free(report);
    }
    gjc_tree_free(original);
}

TEST_EACH(a_removal_tells_the_truth_after_every_fault, 2)
{
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        make_tree();
        const char *json = snapshot_json("t");
        if (each)
            write_file("t/added", "mine");
        gjc_tree *tree = NULL;
        gjc_report *report = NULL;
        OK(parse(json, &tree));
        if (FAULTED(&sweep, gjc_tree_remove("t", tree, GJC_FILE_NO_SYNC, &report, &err)) != GJC_OK)
            OK(remove_by(json, GJC_FILE_NO_SYNC));
        CHECK_STR(list_directory("."), each ? "outside t" : "outside");
        CHECK(!each || strcmp(list_directory("t"), "added") == 0);
        gjc_report_free(report);
        gjc_tree_free(tree);
    }
}

static void directory_goes(void)
{
    CHECK(rmdir("t/d") == 0);
}

TEST_EACH(a_directory_that_goes_while_it_is_read_is_just_not_there, 2)
{
    if (!on_local_file_system())
        SKIP("this file system has its own answer for a directory that has gone");
    make_directories("t/d");
    write_file("t/f", "");
    const char *json = snapshot_json("t");
    /* The root takes two calls to list. */
    race_at("list", 3, directory_goes);
    if (each) {
        OK(apply(gjc_tree_compare, "t", json, 0));
        CHECK_STR(paths("unknown"), "");
    } else {
        CHECK_STR(json_at(snapshot_json("t"), "entries.1.relativePath"), "f");
    }
}

TEST_EACH(the_next_removal_syncs_what_a_killed_one_did, 2)
{
    write_file("t/f", "");
    const char *json = snapshot_json("t");
    if (each)
        write_file("t/added", "mine");
    IN_CHILD_KILLED_AT ("sync", 1) {
        OK(remove_by(json, 0));
    }
    trace_changes();
    OK(remove_by(json, 0));
    CHECK_STR(changes(), each ? "sync sync" : "sync");
}

static long most_blocks;
static long allocations;

static int watch_memory(const char *call, const char *path)
{
    (void)path;
    allocations += strcmp(call, "alloc") == 0;
    most_blocks = live_blocks() > most_blocks ? live_blocks() : most_blocks;
    return 0;
}

TEST(a_snapshot_is_read_an_entry_at_a_time)
{
    for (int i = 0; i < 500; i++)
        write_file(text("t/%d,{\"relativePath\":", i), "");
    const char *json = snapshot_json("t");
    gjc_tree *tree = NULL;
    fault_watch(watch_memory);
    OK(parse(text("%s\n", json), &tree));
    CHECK_INT(tree->count, 501);
    CHECK_MSG(most_blocks > 500 && most_blocks < 1000, "%ld blocks at once", most_blocks);
    gjc_tree_free(tree);

    const int open_length = (int)strlen(json) - 2;
    FAILS(GJC_ERR_INVALID, parse(text("%.*s,]}", open_length, json), &tree));
    FAILS(GJC_ERR_UNSUPPORTED, parse(text("%.*s],\"version\":2,\"more\":[]}", open_length, json), &tree));
}

/* A long name is hashed to make its private one, which allocates, so allocations count the names made. */
TEST(many_private_names_cost_linear_work)
{
    for (int i = 0; i < 200; i++)
        write_file(text("t/%0210d", i), "");
    const char *json = snapshot_json("t");
    for (int i = 0; i < 200; i++)
        write_file(text("t/.%d.gjc-aside-0123456789abcdef", i), "");
    gjc_tree *tree = NULL;
    gjc_report *report = NULL;
    OK(parse(json, &tree));
    fault_watch(watch_memory);
    OK(gjc_tree_remove("t", tree, GJC_FILE_DRY_RUN, &report, &err));
    CHECK_MSG(allocations > 200 && allocations < 10000, "%ld allocations", allocations);
    gjc_report_free(report);
    gjc_tree_free(tree);
}

TEST(a_single_file_that_a_crash_left_aside_goes_though_its_name_is_taken_again)
{
    write_file("in/f", "old");
    gjc_tree *tree = NULL;
    gjc_report *report = NULL;
    OK(gjc_tree_snapshot("in/f", GJC_FILE_ANY_TYPE, &tree, &err));
    IN_CHILD_KILLED_AT ("unlink", 1) {
        OK(gjc_tree_remove("in/f", tree, 0, &report, &err));
    }
    write_file("in/f", "new");
    OK(gjc_tree_remove("in/f", tree, 0, &report, &err));
    EVENTUALLY(strcmp(list_directory("in"), "f") == 0);
    CHECK_STR(read_file("in/f"), "new");
    gjc_report_free(report);
    gjc_tree_free(tree);
}
