#include "stores.h"

#include "support/replaying.h"

static gjc_status move(int64_t timeout_ms, size_t *count)
{
    return gjc_store_move_scope(open_store(), "s", "t", 0, timeout_ms, count, &err);
}

TEST(erasing_a_scope_keeps_its_counts_and_other_scopes)
{
    put("s", "a", "1");
    put("s", "b", "1");
    put("t", "a", "1");
    write_file("db/s/.c.row.gjc-staged", "a dead writer's secret");
    size_t count = 0;
    OK(gjc_store_erase_scope(open_store(), "s", 0, 0, &count, &err));
    CHECK_INT(count, 2);
    CHECK_STR(list_directory("db/s"), ".floor .locks");
    CHECK_STR(locks_of("db/s"), "");
    CHECK_STR(shown("t", "a"), "1/1 1");
    put("s", "a", "2");
    CHECK_STR(shown("s", "a"), "2/2 2");
}

static void put_times(const char *scope, const char *key, int times)
{
    while (times-- > 0)
        put(scope, key, "1");
}

TEST(a_move_merges_counts_and_can_be_repeated)
{
    put_times("s", "older", 3);
    put_times("s", "younger", 1);
    put_times("t", "younger", 5);
    put_times("s", "erased", 4);
    put_times("t", "erased", 1);
    put_times("s", "same", 3);
    put_times("t", "same", 1);
    put_times("s", "gone", 1);
    OK(try_erase("t", "younger", 0));
    OK(try_erase("s", "erased", 0));
    OK(try_erase("s", "gone", 0));
    for (size_t round = 0, count = 9; round < 2; round++) {
        OK(move(0, &count));
        CHECK_INT(count, round ? 0 : 3);
        CHECK_STR(keys_of("s", 0), "");
        CHECK_STR(shown("t", "older"), "6/2 1");
        CHECK_STR(shown("t", "younger"), "6/2 1");
        CHECK_STR(shown("t", "same"), "1/1 1");
    }
    CHECK_INT(put("t", "erased", "2"), 5);
    CHECK(put("t", "same", "2") > 3);
    CHECK(put("s", "older", "2") > 3);
    FAILS(GJC_ERR_INVALID, gjc_store_move_scope(open_store(), "s", "s", 0, 0, NULL, &err));
}

TEST(a_move_of_many_keys_that_failed_midway_is_finished_by_a_repeat)
{
    skip_syncs();
    for (int i = 0; i < 100; i++)
        put("s", text("%d", i), text("%d", i));
    const char *keys = keys_of("s", 0);
    const long descriptors = open_descriptors();
    fault_deny("create", "7.row", ENOSPC);
    FAILS(GJC_ERR_INCOMPLETE, move(0, NULL));
    fault_clear();
    CHECK_INT(open_descriptors(), descriptors);
    CHECK_STR(keys_of("s", 0), keys);
    CHECK(!strstr(list_directory("db/t"), "staged"));
    OK(move(0, NULL));
    CHECK_STR(keys_of("s", 0), "");
    CHECK_STR(keys_of("t", 0), keys);
    for (int i = 0; i < 100; i++)
        CHECK_STR(strchr(shown("t", text("%d", i)), ' '), text(" %d", i));
}

TEST(a_key_with_no_revision_left_stops_a_move_before_any_change)
{
    put("s", "a", "1");
    write_sealed("db/s/k.row", "gjc-row", "k", " 1 9007199254740991 1 1\nk\n1");
    FAILS(GJC_ERR_LIMIT, move(0, NULL));
    CHECK_STR(list_directory("db/t"), ".floor .locks");
}

TEST(conflicts_are_found_before_any_change)
{
    for (const char *key = "abc"; *key; key++)
        put("s", text("%c", *key), "1");
    put("t", "b", "2");
    put("t", "c", "1 ");
    FAILS(GJC_ERR_CONFLICT, move(0, NULL));
    CHECK_STR(gjc_error_details(err), "{\"keys\":[\"b\",\"c\"]}");
    CHECK_STR(keys_of("s", 0), "a|b|c|");
    CHECK_STR(list_directory("db/t"), ".floor .locks b.row c.row");
    put("t", "z", "1");
}

TEST_EACH(a_scope_waits_for_its_writers, 2)
{
    put("s", "a", "1");
    gjc_store_transaction *transaction = begin(each ? "s" : "t", "new", -1);
    FAILS(GJC_ERR_TIMEOUT, move(5, NULL));
    CHECK_STR(shown("s", "a"), "1/1 1");
    pid_t pid;
    IN_CHILD (pid) {
        OK(move(-1, NULL));
    }
    EVENTUALLY(exists("db/t/.locks/scope.busy"));
    OK(gjc_store_transaction_put(transaction, "2", 1, &err));
    OK(gjc_store_transaction_commit(transaction, 0, &err));
    gjc_store_transaction_free(transaction);
    CHECK_INT(finish_child(pid), 0);
    CHECK_STR(keys_of("s", 0), "");
    CHECK_STR(keys_of("t", 0), "a|new|");
}

TEST_EACH(writers_wait_for_a_move_until_it_ends_or_dies, 2)
{
    need_local_file_system();
    put("s", "a", "1");
    put("t", "b", "1");
    pid_t mover;
    IN_CHILD (mover) {
        fault_signal_at("sync", 1, SIGSTOP);
        OK(move(-1, NULL));
    }
    CHECK(wait_for_stop(mover));
    FAILS(GJC_ERR_TIMEOUT, gjc_store_put(open_store(), "s", "x", "1", 1, GJC_STORE_ANY, 0, 5, NULL, &err));
    FAILS(GJC_ERR_TIMEOUT, gjc_store_put(open_store(), "t", "x", "1", 1, GJC_STORE_ANY, 0, 0, NULL, &err));
    CHECK_STR(shown("s", "a"), "1/1 1");
    put("elsewhere", "x", "1");
    pid_t writer;
    IN_CHILD (writer) {
        put("s", "x", "1");
    }
    CHECK(kill(mover, each ? SIGKILL : SIGCONT) == 0);
    CHECK_INT(finish_child(mover), each ? 128 + SIGKILL : 0);
    CHECK_INT(finish_child(writer), 0);
    CHECK_STR(keys_of("s", 0), each ? "a|x|" : "x|");
    OK(gjc_store_put(open_store(), "t", "x", "1", 1, GJC_STORE_ANY, 0, 0, NULL, &err));
}

TEST(moves_in_both_directions_lose_no_write)
{
    enum {
        WRITERS = 4,
        KEYS = 15
    };
    pid_t pids[WRITERS + 2];
    for (int i = 0; i < WRITERS + 2; i++) {
        IN_CHILD (pids[i]) {
            const char *here = i % 2 ? "s" : "t";
            for (int n = 0; n < KEYS && i < WRITERS; n++)
                put(here, text("%d-%d", i, n), "1");
            for (int n = 0; n < 5 && i >= WRITERS; n++)
                OK(gjc_store_move_scope(open_store(), here, i % 2 ? "t" : "s", 0, -1, NULL, &err));
        }
    }
    for (int i = 0; i < WRITERS + 2; i++)
        CHECK_INT(finish_child(pids[i]), 0);
    size_t in_s = 0;
    size_t in_t = 0;
    OK(gjc_store_erase_scope(open_store(), "s", 0, 0, &in_s, &err));
    OK(gjc_store_erase_scope(open_store(), "t", 0, 0, &in_t, &err));
    CHECK_INT(in_s + in_t, WRITERS * KEYS);
}
