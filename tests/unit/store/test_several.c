/* Transactions over several keys. */
#include "stores.h"

#include "support/replaying.h"

/* An update in place, one that outgrows its row, an erase, a new key and a key in another scope. */
static gjc_status try_commit(void)
{
    static char changes[4000];
    snprintf(changes, sizeof changes,
             "[{\"key\":\"a\",\"value\":2,\"expect\":1},{\"key\":\"b\",\"value\":[%3000d]},{\"key\":\"c\","
             "\"erase\":true},"
             "{\"key\":\"d\",\"value\":\"draft\"},{\"scope\":\"t\",\"key\":\"a\",\"value\":2}]",
             2);
    return gjc_store_commit(open_store(), "s", changes, strlen(changes), 0, 20000, NULL, &err);
}

static void reset(bool is_first_format)
{
    remove_tree("db");
    for (const char *key = "abc"; *key; key++)
        is_first_format ? write_first_format(text("%c", *key), 1, 1, "1")
                        : (void)put("s", text("%c", *key), "1");
    put("t", "a", "1");
}

/* Reads without a lock, and gives whether the commit was made. */
static bool check_all_or_none(void)
{
    const bool is_made = strcmp(shown("s", "a"), "1/1 1") != 0;
    CHECK_STR(shown("s", "a"), is_made ? "2/1 2" : "1/1 1");
    CHECK_HAS(shown("s", "b"), is_made ? "2/1 [" : "1/1 1");
    CHECK_STR(shown("s", "c"), is_made ? "not_found" : "1/1 1");
    CHECK_STR(shown("s", "d"), is_made ? "1/1 \"draft\"" : "not_found");
    CHECK_STR(shown("t", "a"), is_made ? "2/1 2" : "1/1 1");
    CHECK_STR(keys_of("s", 0), is_made ? "a|b|d|" : "a|b|c|");
    gjc_store_listing *listing = NULL;
    OK(gjc_store_list(open_store(), "s", &listing, &err));
    CHECK_INT(gjc_store_listing_count(listing), 3);
    gjc_store_listing_free(listing);
    return is_made;
}

/* Whoever comes next, to any one of the keys, tidies up all of them and changes no record. */
static void check_after_next_writer(bool is_made, long round)
{
    gjc_store_transaction_free(begin(round % 5 ? "s" : "t", text("%c", "aabcd"[round % 5]), 20000));
    CHECK_INT(check_all_or_none(), is_made);
    CHECK_STR(run("ls db/.commits 2>/dev/null").out, "");
    CHECK_INT(exists("db/s/c.row"), !is_made);
    CHECK_INT(exists("db/s/d.row"), is_made);
    CHECK(put("s", "c", "3") > 1);
}

TEST_EACH(a_commit_is_whole_or_absent_wherever_it_is_killed, 2)
{
    skip_syncs();
    work_in_memory();
    int made = 0;
    for (kill_sweep sweep = {0}; kill_sweep_next(&sweep);) {
        reset(each);
        IN_KILLED_CHILD (&sweep) {
            kill_sweep_arm(&sweep);
            OK(try_commit());
        }
        const bool is_made = check_all_or_none();
        CHECK(is_made || sweep.killed);
        made += is_made;
        check_after_next_writer(is_made, sweep.nth);
    }
    CHECK(made > 1);
}

TEST(a_commit_that_fails_says_truly_what_it_did)
{
    skip_syncs();
    work_in_memory();
    open_store();
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        reset(false);
        const gjc_status status = FAULTED(&sweep, try_commit());
        const bool is_made = check_all_or_none();
        CHECK(status == GJC_ERR_MAYBE_COMMITTED || is_made == (status == GJC_OK));
        gjc_store_transaction_free(begin("s", "a", 20000));
        CHECK_INT(check_all_or_none(), is_made);
    }
}

static bool is_committing;

static int kill_at_decision(const char *call, const char *path)
{
    static bool is_decided;
    if (is_decided ||
        (!is_committing && strcmp(call, "rename") == 0 && exists("db/s/d.row") && strstr(path, ".commits")))
        raise(SIGKILL);
    is_decided = strcmp(call, "rename") == 0 && exists("db/s/d.row") && strstr(path, ".commits");
    return 0;
}

TEST_EACH(tidying_up_can_be_killed_too, 2)
{
    skip_syncs();
    work_in_memory();
    is_committing = each;
    for (kill_sweep sweep = {0}; kill_sweep_next(&sweep);) {
        reset(false);
        pid_t pid;
        IN_CHILD (pid) {
            fault_watch(kill_at_decision);
            OK(try_commit());
        }
        CHECK_INT(finish_child(pid), 128 + SIGKILL);
        IN_KILLED_CHILD (&sweep) {
            kill_sweep_arm(&sweep);
            gjc_store_transaction_free(begin("s", "a", 20000));
        }
        CHECK_INT(check_all_or_none(), each);
        CHECK(sweep.killed || each || strcmp(run("grep -r draft db").out, "") == 0);
    }
}

static pid_t committer;
static int committers_signal;

static int end_commit_before_lookup(const char *call, const char *path)
{
    (void)call;
    if (committer && path && strstr(path, ".commits")) {
        CHECK(kill(committer, committers_signal) == 0);
        CHECK_INT(finish_child(committer), committers_signal == SIGCONT ? 0 : 128 + SIGKILL);
        committer = 0;
        CHECK_INT(run("echo '[{\"key\":\"a\",\"expect\":9}]' | gjc-store commit db s").status, 1);
        CHECK_STR(list_directory("db/.commits"), ".ready");
    }
    return 0;
}

TEST_EACH(a_reader_that_misses_the_end_of_a_commit_tells_whether_it_was_made, 2)
{
    reset(false);
    IN_CHILD (committer) {
        fault_signal_at("sync_data", 1, SIGSTOP);
        OK(try_commit());
    }
    CHECK(wait_for_stop(committer));
    CHECK(!check_all_or_none());
    committers_signal = each ? SIGCONT : SIGKILL;
    fault_watch(end_commit_before_lookup);
    CHECK_STR(shown("s", "a"), each ? "2/1 2" : "1/1 1");
    CHECK(!committer);
}

TEST(an_erase_in_a_commit_removes_what_a_dead_writer_staged)
{
    reset(false);
    write_file("db/s/.c.row.gjc-staged", "secret");
    write_file("db/s/.never.row.gjc-staged", "secret");
    OK(try_commit());
    CHECK_INT(run("echo '[{\"key\":\"never\",\"erase\":true}]' | gjc-store commit db s").status, 0);
    CHECK_STR(run("grep -r secret db").out, "");
}

static long number_at(gjc_store_transaction *transaction, size_t index)
{
    OK(gjc_store_transaction_select(transaction, index, &err));
    return strtol(gjc_record_value(gjc_store_transaction_record(transaction)), NULL, 10);
}

TEST(transfers_in_any_order_neither_deadlock_nor_change_the_sum)
{
    skip_syncs();
    const char *const scopes[] = {"s", "s", "t", "s", "s"};
    const char *const keys[] = {"a", "b", "a", "a", "b"};
    for (int i = 0; i < 3; i++)
        put(scopes[i], keys[i], "100");
    pid_t pids[6];
    for (size_t i = 0; i < COUNT(pids); i++) {
        IN_CHILD (pids[i]) {
            for (int round = 0; round < 40; round++) {
                gjc_store_transaction *transaction = NULL;
                OK(gjc_store_begin_all(open_store(), scopes + i % 3, keys + i % 3, 3, -1, &transaction,
                                       &err));
                CHECK_INT(number_at(transaction, 0) + number_at(transaction, 1) + number_at(transaction, 2),
                          300);
                for (size_t side = 0; side < 2; side++) {
                    const char *next = text("%ld", number_at(transaction, side) + (side ? 1 : -1));
                    OK(gjc_store_transaction_put(transaction, next, strlen(next), &err));
                }
                OK(gjc_store_transaction_commit(transaction, 0, &err));
                gjc_store_transaction_free(transaction);
            }
        }
    }
    for (size_t i = 0; i < COUNT(pids); i++)
        CHECK_INT(finish_child(pids[i]), 0);
    CHECK_STR(shown("t", "a"), "161/1 100");
    CHECK_STR(list_directory("db/.commits"), ".ready");
}

static void oversleep(void *unused)
{
    (void)unused;
    sleep_ms(300);
}

static void break_a_lock(void *unused)
{
    (void)unused;
    CHECK(unlink("db/s/.locks/b.lock") == 0);
}

TEST_EACH(a_commit_that_is_late_or_lost_a_lock_changes_nothing, 2)
{
    skip_syncs();
    reset(false);
    gjc_store_transaction *transaction = NULL;
    OK(gjc_store_begin_all(open_store(), (const char *[]){"s", "s"}, (const char *[]){"a", "b"}, 2,
                           each ? -1 : 250, &transaction, &err));
    OK(gjc_store_transaction_put(transaction, "2", 1, &err));
    OK(gjc_store_transaction_select(transaction, 1, &err));
    OK(gjc_store_transaction_erase(transaction, &err));
    FAILS(GJC_ERR_INVALID, gjc_store_transaction_select(transaction, 2, &err));
    fault_run_at("sync_data", 2, each ? break_a_lock : oversleep, NULL);
    FAILS(each ? GJC_ERR_LOCK_LOST : GJC_ERR_TIMEOUT, gjc_store_transaction_commit(transaction, 0, &err));
    gjc_store_transaction_free(transaction);
    CHECK(!check_all_or_none());
}

TEST(a_bad_list_or_one_refused_change_commits_nothing)
{
    put("s", "a", "{\"deny\":[1]}");
    const char *const cases[][2] = {
        {"{\"key\":\"a\",\"value\":1,\"expect\":7}", "is at revision 1"},
        {"{\"key\":\"a\",\"expect\":0}", "exists already"},
        {"{\"key\":\"a\",\"erase\":true}", "deny"},
        {"{\"key\":\"new\",\"value\":1}", "named twice"},
        {"{\"key\":\"b\",\"value\":1,\"expcet\":0}", "unknown member \"expcet\""},
        {"{\"key\":\"b\",\"value\":1,\"value\":2}", "a member twice"},
        {"{\"key\":\"b\",\"value\":1,\"expect\":\"0\"}", "no valid \"expect\""},
        {"{\"key\":\"b\",\"value\":1,\"expect\":-1}", "must be a revision"},
        {"{\"key\":\"b\",\"value\":1,\"erase\":true}", "both"},
        {"{\"key\":\"b\",\"erase\":false}", "needs"},
        {"{\"value\":1}", "no valid \"key\""},
        {"{\"key\":\"b\",\"value\":01}", "not valid JSON"},
        {"7", "change 2 is not"},
        {"", "not valid JSON"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        write_file("in", text("[{\"key\":\"new\",\"value\":1},%s]", cases[i][0]));
        const struct outcome outcome = run("gjc-store commit db s --grow-only deny <in");
        CHECK_HAS(outcome.err, cases[i][1]);
        CHECK_INT(outcome.status, 1);
        CHECK_STR(keys_of("s", 0), "a|");
    }
    CHECK_INT(run("gjc-store commit db s </dev/null").status, 1);
    write_file("in", "\xEF\xBB\xBF[ {\"value\": [1.50, 18446744073709551615], \"key\": \"b\"},\r\n"
                     "{\"key\":\"a\",\"erase\":true,\"expect\":1} ]\r\n");
    CHECK_STR(
        run("gjc-store commit db s --json <in").out,
        "{\"records\":[{\"key\":\"b\",\"rev\":1,\"lineage\":1},{\"key\":\"a\",\"rev\":0,\"lineage\":0}]}\n");
    CHECK_STR(shown("s", "b"), "1/1 [1.50, 18446744073709551615]");
}

TEST(a_fault_in_the_json_is_given_with_its_place_in_the_whole_list)
{
    const char *const cases[][2] = {
        {" {\"key\":\"b\",\"value\":tru}]", "line 3, column 23"},
        {" {\"key\":\"b\",\"value\":[1,\n2,]}]", "line 4, column 3"},
        {" {\"key\":\"b\" \"value\":1}]", "line 3, column 19"},
        {" {\"key\":\"b\",\"value\":1,}]", "line 3, column 23: JSON allows no comma"},
        {" {\"key\":\"b\",\"value\":\"\\ud800\"}]", "line 3, column 28: an unpaired surrogate"},
        {" {\"key\":\"b\",\"value\":1,\"erase\":nul}]", "line 3, column 33"},
        {" {\"key\":\"b\",\"value\":1}\n{}]", "line 4, column 1"},
        {" {\"key\":\"b\",\"value\":1", "line 3, column 21"},
    };
    /* The list and the change around it take this value past the limit on nesting. */
    char *deep = memset(memset(keep(calloc(513, 1)), ']', 512), '[', 256);
    for (size_t i = 0; i < COUNT(cases); i++) {
        write_file("in", text("\xEF\xBB\xBF[\r\n {\"key\":\"a\",\"value\":%s},\r\n%s", deep, cases[i][0]));
        CHECK_HAS(run("gjc-store commit db s <in").err, cases[i][1]);
    }
    write_file("in", "[{\"key\":\"\xC3\xA4\",\"value\":1},{\"key\":\"b\",\"value\":tru}]");
    CHECK_HAS(run("gjc-store commit db s <in").err, "line 1, column 45");
    CHECK(!exists("db"));
}

/* Parsing them would take more than a gigabyte. */
TEST(an_oversized_change_is_refused_unparsed)
{
    CHECK_INT(run("yes '{},' | head -c 20000000 >many").status, 0);
    CHECK_HAS(run("(echo '[{\"key\":['; cat many; echo '0]}]') | gjc-store commit db s").err, "16 MiB");
    CHECK_HAS(run("(echo '[{\"key\":['; cat many) | gjc-store commit db s").err, "JSON array");
    CHECK_HAS(run("(echo '{\"key\":['; cat many) | gjc-store commit db s").err, "JSON array");
}

TEST(the_most_keys_fit_and_no_more)
{
    work_in_memory();
    char *list = text("%s", "");
    for (int i = 0; i < GJC_STORE_KEYS_MAX; i++)
        list = text("%s,{\"key\":\"%d\",\"value\":1}", list, i);
    write_file("in", text("[%s]", list + 1));
    CHECK_HAS(run("ulimit -n 1024; gjc-store commit db s <in").err, strerror(EMFILE));
    CHECK_STR(keys_of("s", 0), "");
    if (run("ulimit -n 4096").status != 0)
        SKIP("it needs 4096 descriptors");
    CHECK_INT(run("ulimit -n 4096; gjc-store commit db s <in").status, 0);
    CHECK_INT(run("ulimit -n 4096; ulimit -S -n 256; gjc-store commit db s <in").status, 0);
    write_file("in", text("[{\"key\":\"more\",\"value\":1}%s]", list));
    CHECK_HAS(run("gjc-store commit db s <in").err, "at most 1000");
}
