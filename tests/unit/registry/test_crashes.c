#include "plugins.h"

#include <regex.h>
#include <sys/mount.h>

#define EFFECTIVE summary(GJC_REGISTRY_PROJECT, GJC_REGISTRY_EFFECTIVE)
#define RAW summary(GJC_REGISTRY_PROJECT, GJC_REGISTRY_RAW)

static gjc_status replace_and_disable(gjc_registry_transaction *transaction, const char *directory,
                                      gjc_error **error)
{
    const gjc_status status = gjc_registry_transaction_replace(transaction, directory, error);
    return status == GJC_OK ? disable(transaction, "p", error) : status;
}

static const struct scenario {
    change *action;
    const char *operand;
    const char *entries;    /* afterwards; before, there is "p" */
    const char *bundles[2]; /* what the directories p and q then hold a copy of */
} scenarios[] = {
    {disable, "p", "p(off)", {"old", "none"}},
    {gjc_registry_transaction_add, "other", "p q", {"old", "other"}},
    {gjc_registry_transaction_remove, "p", "", {"none", "none"}},
    {replace_and_disable, "new", "p(off)", {"new", "none"}},
};

static const struct scenario unchanged = {NULL, NULL, "p", {"old", "none"}};
static const char *installed;
static bool is_linked;   /* whether registry.json is a symlink */
static bool is_confined; /* whether renames between directories are forbidden */

static void prepare(void)
{
    set_up();
    skip_syncs();
    write_bundle("old", "p", "t", "old");
    write_bundle("new", "p", "t", "new");
    write_bundle("other", "q", "u", "other");
    add("old");
    installed = read_file(REGISTRY);
    write_file("old/notes", "mine");
    if (is_confined)
        fault_deny("probe_move", NULL, EXDEV);
}

static void reset(void)
{
    remove_tree(ROOT);
    write_bundle(ROOT "/p", "p", "t", "old");
    write_file(ROOT "/p/notes", "mine");
    CHECK(!is_linked || symlink("../../linked.json", REGISTRY) == 0);
    write_file(REGISTRY, installed);
}

/* Gives which of the two states the file is in, and checks that readers see just that one. */
static const struct scenario *check_old_or_new(const struct scenario *scenario)
{
    const struct scenario *state = strcmp(read_file(REGISTRY), installed) == 0 ? &unchanged : scenario;
    CHECK_STR(RAW, state->entries);
    CHECK_STR(EFFECTIVE, state->entries);
    return state;
}

static void check_files(const struct scenario *state)
{
    CHECK_STR(tree_of(ROOT "/p"), tree_of(state->bundles[0]));
    CHECK_STR(tree_of(ROOT "/q"), tree_of(state->bundles[1]));
    CHECK(!exists(ROOT "/.transaction"));
    CHECK_STR(read_file(is_linked ? "linked.json" : REGISTRY), read_file(REGISTRY));
    CHECK(!strstr(list_directory(ROOT), ".transaction"));
    if (strcmp(state->bundles[0], "old") == 0)
        CHECK(!strstr(list_directory(ROOT), ".kept"));
    else if (is_confined && !exists(ROOT "/.kept")) /* a fault may have hidden the confinement */
        CHECK_STR(tree_of(text(ROOT "/%.16s", list_directory(ROOT))), "notes<mine>");
    else
        CHECK_STR(tree_of(text(ROOT "/.kept/%s", list_directory(ROOT "/.kept"))), "notes<mine>");
}

static void recover(void)
{
    gjc_registry_transaction_free(begin(GJC_REGISTRY_PROJECT));
}

/* As overlayfs does for a directory of the image. */
static int refuse_to_rename_directories(const char *call, const char *path)
{
    static const char *const directories[] = {"old-0", "t"};
    for (size_t i = 0; strncmp(call, "rename", 6) == 0 && i < COUNT(directories); i++)
        if (strcmp(path, directories[i]) == 0)
            return EXDEV;
    return 0;
}

TEST_EACH(a_kill_at_any_call_leaves_the_old_state_or_the_new, 3 * COUNT(scenarios))
{
    need_local_file_system();
    const struct scenario *scenario = &scenarios[each / 3];
    is_linked = each % 3 == 1;
    is_confined = each % 3 == 2;
    prepare();
    for (kill_sweep sweep = {0}; kill_sweep_next(&sweep);) {
        reset();
        IN_KILLED_CHILD (&sweep) {
            kill_sweep_arm(&sweep);
            OK(transact(scenario->action, scenario->operand, NULL, &err));
        }
        const struct scenario *state = check_old_or_new(scenario);
        CHECK(sweep.killed || state == scenario);
        recover();
        CHECK(check_old_or_new(scenario) == state);
        check_files(state);
    }
}

static int die_at_the_commit(const char *call, const char *path)
{
    if (strncmp(call, "rename", 6) == 0 && exists(ROOT "/.transaction/journal.json") &&
        strstr(path, "registry.json"))
        raise(SIGKILL);
    return 0;
}

static void crash_with_all_moved(const struct scenario *scenario)
{
    reset();
    pid_t child;
    IN_CHILD (child) {
        fault_watch(die_at_the_commit);
        OK(transact(scenario->action, scenario->operand, NULL, &err));
    }
    CHECK_INT(finish_child(child), 128 + SIGKILL);
}

TEST(a_kill_during_recovery_is_recovered_from)
{
    need_local_file_system();
    prepare();
    for (kill_sweep sweep = {0}; kill_sweep_next(&sweep);) {
        crash_with_all_moved(&scenarios[3]);
        CHECK_STR(read_file(ROOT "/p/t/main.js"), "new");
        IN_KILLED_CHILD (&sweep) {
            kill_sweep_arm(&sweep);
            recover();
        }
        CHECK_STR(EFFECTIVE, "p");
        recover();
        check_files(&unchanged);
    }
}

TEST(a_migrating_read_recovers_too)
{
    need_local_file_system();
    prepare();
    crash_with_all_moved(&scenarios[2]);
    CHECK(!exists(ROOT "/p"));
    CHECK_STR(summary(GJC_REGISTRY_PROJECT, GJC_REGISTRY_MIGRATING), "p");
    check_files(&unchanged);
}

TEST_EACH(a_commit_is_undone_in_a_project_that_moved_after_the_crash, 2)
{
    need_local_file_system();
    make_directories("before");
    CHECK(chdir("before") == 0);
    prepare();
    crash_with_all_moved(&scenarios[2 + each]);
    CHECK(rename("../before", "../after") == 0);
    CHECK_STR(summary(GJC_REGISTRY_PROJECT, GJC_REGISTRY_MIGRATING), "p");
    check_files(&unchanged);
}

TEST(a_failed_removal_that_changes_no_entry_of_a_linked_registry_is_undone)
{
    need_local_file_system();
    prepare();
    is_linked = true;
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        reset();
        write_tide(ROOT "/tide");
        const gjc_status status =
            FAULTED(&sweep, transact(gjc_registry_transaction_remove, "tide", NULL, &err));
        recover();
        if (status != GJC_ERR_MAYBE_COMMITTED)
            CHECK(exists(ROOT "/tide") == (status != GJC_OK && status != GJC_ERR_INCOMPLETE));
    }
    CHECK_STR(run("readlink " REGISTRY).out, "../../linked.json\n");
}

TEST(recovery_respects_what_gjc_did_since_the_crash)
{
    need_local_file_system();
    prepare();
    crash_with_all_moved(&scenarios[1]);
    write_registry(text("%s,%s", json_at(installed, "plugins.0"), bare_entry("q", absolute(ROOT "/q"))));
    recover();
    check_files(&scenarios[1]);

    crash_with_all_moved(&scenarios[2]);
    write_registry("");
    recover();
    CHECK_STR(EFFECTIVE, "");
    CHECK_STR(tree_of(text(ROOT "/.kept/%s", list_directory(ROOT "/.kept"))), tree_of("old"));
}

TEST(a_damaged_journal_stops_changes_and_loses_nothing)
{
    need_local_file_system();
    prepare();
    crash_with_all_moved(&scenarios[2]);
    const char *path = ROOT "/.transaction/journal.json";
    const char *journal = read_file(path);
    gjc_registry_transaction *transaction = NULL;
    write_file(path, replaced(journal, "\"p\":", "\"../../escaped\":"));
    FAILS(GJC_ERR_CORRUPT, gjc_registry_begin(NULL, GJC_REGISTRY_PROJECT, 0, 0, &transaction, &err));
    write_file(path, replaced(journal, "old-0", "old-0/../../../../old"));
    FAILS(GJC_ERR_CORRUPT, gjc_registry_begin(NULL, GJC_REGISTRY_PROJECT, 0, 0, &transaction, &err));
    write_file(path, replaced(journal, "\"version\":1", "\"version\":2"));
    FAILS(GJC_ERR_UNSUPPORTED, gjc_registry_begin(NULL, GJC_REGISTRY_PROJECT, 0, 0, &transaction, &err));
    CHECK_STR(summary(GJC_REGISTRY_PROJECT, GJC_REGISTRY_MIGRATING), "p[missing_file]");
    CHECK(unlink(path) == 0);
    recover();
    CHECK_STR(tree_of(text(ROOT "/.kept/%s", list_directory(ROOT "/.kept"))), tree_of("old"));

    CHECK(symlink("../../old", ROOT "/.transaction") == 0);
    FAILS(GJC_ERR_WRONG_TYPE, gjc_registry_begin(NULL, GJC_REGISTRY_PROJECT, 0, 0, &transaction, &err));
    CHECK(exists("old/notes"));
}

TEST_EACH(a_failed_call_says_truly_whether_the_change_was_made, 3 * COUNT(scenarios))
{
    need_local_file_system();
    const struct scenario *scenario = &scenarios[each / 3];
    is_linked = each % 3 == 1;
    is_confined = each % 3 == 2;
    prepare();
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        reset();
        const gjc_status status = FAULTED(&sweep, transact(scenario->action, scenario->operand, NULL, &err));
        const struct scenario *state = check_old_or_new(scenario);
        if (status != GJC_ERR_MAYBE_COMMITTED)
            CHECK((state == scenario) == (status == GJC_OK || status == GJC_ERR_INCOMPLETE));
        if (status != GJC_OK)
            recover();
        check_files(state);
    }
}

TEST(a_change_that_fails_halfway_cannot_be_committed)
{
    prepare();
    const char *entry = bare_entry("p", "/p");
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        reset();
        gjc_lock *lock = NULL;
        gjc_registry_transaction *transaction = NULL;
        gjc_registry *view = NULL;
        fault_sweep_arm(&sweep);
        gjc_status status = gjc_registry_open_lock(NULL, GJC_REGISTRY_PROJECT, &lock, &err);
        status = status ? status : gjc_lock_acquire(lock, 0, &err);
        status = status ? status
                        : gjc_registry_begin_with_lock(NULL, GJC_REGISTRY_PROJECT, lock, &transaction, &err);
        status = status ? status : gjc_registry_transaction_read(transaction, &view, &err);
        status = status ? status : gjc_registry_transaction_disable(transaction, "p", "tool:t", &err);
        status = status ? status : gjc_registry_transaction_enable(transaction, "p", "tool:t", &err);
        status = status ? status : put(transaction, entry, &err);
        fault_sweep_disarm(&sweep, status);
        if (transaction)
            (void)gjc_registry_transaction_commit(transaction, NULL, NULL);
        else
            gjc_lock_free(lock);
        gjc_registry_transaction_free(transaction);
        gjc_registry_free(view);
        CHECK_STR(RAW, "p");
        CHECK((status == GJC_OK) ==
              (strcmp(json_at(read_file(REGISTRY), "plugins.0.pluginRoot"), "/p") == 0));
    }
}

TEST(a_directory_that_cannot_be_renamed_is_moved_file_by_file)
{
    need_local_file_system();
    prepare();
    bool was_split = false;
    for (kill_sweep sweep = {0}; kill_sweep_next(&sweep);) {
        reset();
        IN_KILLED_CHILD (&sweep) {
            fault_watch(refuse_to_rename_directories);
            kill_sweep_arm(&sweep);
            OK(transact(gjc_registry_transaction_remove, "p", NULL, &err));
        }
        was_split = was_split || (exists(ROOT "/p/t/main.js") && exists(ROOT "/.transaction/old-0/notes"));
        const struct scenario *state = check_old_or_new(&scenarios[2]);
        recover();
        check_files(state);
    }
    CHECK(was_split);
}

TEST(a_plugin_of_an_images_lower_layer_can_be_replaced)
{
    need_namespaces(CLONE_NEWNS);
    prepare();
    reset();
    make_directories("layers");
    /* Without the privilege, overlayfs cannot keep its marks where it usually does. */
    const char *more = is_the_systems_root() && run("unshare --mount true").status == 0 ? "" : ",userxattr";
    pid_t child;
    enum {
        NO_OVERLAY = 77
    };
    IN_CHILD (child) {
        enter_namespaces(CLONE_NEWNS);
        CHECK(mount("none", "layers", "tmpfs", 0, NULL) == 0);
        CHECK_INT(run("mkdir layers/upper layers/work && cp -r " ROOT " layers/lower").status, 0);
        if (mount("overlay", ROOT, "overlay", 0,
                  text("lowerdir=layers/lower,upperdir=layers/upper,workdir=layers/work%s", more)) != 0)
            _exit(NO_OVERLAY);
        OK(transact(replace_and_disable, "new", NULL, &err));
        check_files(check_old_or_new(&scenarios[3]));
        CHECK_STR(RAW, "p(off)");
    }
    const int status = finish_child(child);
    if (status == NO_OVERLAY)
        SKIP("overlayfs cannot be mounted");
    CHECK_INT(status, 0);
}

static char calls[256];

static int trace(const char *call, const char *path)
{
    const char *mark = strcmp(call, "sync") == 0         ? "S"
                       : strncmp(call, "rename", 6) != 0 ? ""
                       : strstr(path, "lock")            ? ""
                       : strstr(path, ".json")           ? "R"
                                                         : "M";
    snprintf(calls + strlen(calls), sizeof calls - strlen(calls), "%s", mark);
    return 0;
}

static void check_order(const char *pattern)
{
    regex_t order;
    CHECK_INT(regcomp(&order, pattern, REG_EXTENDED | REG_NOSUB), 0);
    const int result = regexec(&order, calls, 0, NULL, 0);
    regfree(&order);
    ck_assert_msg(result == 0, "%s does not match %s", calls, pattern);
}

TEST(content_is_synced_before_its_name_and_the_name_before_success)
{
    need_local_file_system();
    prepare();
    fault_watch(trace);
    OK(transact(disable, "p", NULL, &err));
    check_order("^S+RS+$");
    calls[0] = '\0';
    OK(transact(gjc_registry_transaction_add, "other", NULL, &err));
    /* Two files, their directories, the next registry and the journal are synced before the last two get
     * their names. Both directories are synced before the move, and again before the commit. */
    check_order("^S{6,}RS*RS{2,}MS{2,}RS+$");
}

TEST(a_kill_while_clearing_a_dead_transactions_copy_leaves_nothing)
{
    need_local_file_system();
    prepare();
    for (kill_sweep sweep = {0}; kill_sweep_next(&sweep);) {
        reset();
        write_file(ROOT "/.transaction/new-0/t/main.js", "copied");
        IN_KILLED_CHILD (&sweep) {
            kill_sweep_arm(&sweep);
            recover();
        }
        recover();
        CHECK_STR(list_directory(ROOT), "p registry.json");
    }
}

static int refuse_to_commit_by_a_move(const char *call, const char *path)
{
    const bool is_last_step = strcmp(call, "rename") == 0 && strcmp(path, "registry.json") == 0 &&
                              exists(ROOT "/.transaction/journal.json");
    const bool is_in_work = exists(ROOT "/.transaction/new-0") || exists(ROOT "/.transaction/old-1");
    return is_in_work || (is_last_step && !exists(ROOT "/.registry.json.gjc-staged")) ? EXDEV : 0;
}

TEST(where_moves_between_directories_are_forbidden_none_is_made)
{
    is_confined = true;
    prepare();
    reset();
    fault_watch(refuse_to_commit_by_a_move);
    OK(transact(replace_and_disable, "new", NULL, &err));
    check_files(&scenarios[3]);
    CHECK(!exists(ROOT "/.kept"));
}
