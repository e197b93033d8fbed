#include "stores.h"

TEST(commit_writes_the_last_change_and_free_rolls_back)
{
    gjc_store_transaction *transaction = begin("s", "k", 0);
    CHECK(!gjc_store_transaction_record(transaction));
    OK(gjc_store_transaction_erase(transaction, &err));
    OK(gjc_store_transaction_put(transaction, "12", 1, &err));
    FAILS(GJC_ERR_INVALID, gjc_store_transaction_put(transaction, "{", 1, &err));
    CHECK_STR(shown("s", "k"), "not_found");
    OK(gjc_store_transaction_commit(transaction, 0, &err));
    CHECK_INT(gjc_record_revision(gjc_store_transaction_record(transaction)), 1);
    FAILS(GJC_ERR_STATE, gjc_store_transaction_commit(transaction, 0, &err));
    FAILS(GJC_ERR_STATE, gjc_store_transaction_put(transaction, "1", 1, &err));
    CHECK_STR(locks_of("db/s"), "");
    gjc_store_transaction_free(transaction);

    transaction = begin("s", "k", -1);
    CHECK_STR(gjc_record_value(gjc_store_transaction_record(transaction)), "1");
    OK(gjc_store_transaction_put(transaction, "2", 1, &err));
    gjc_store_transaction_free(transaction);
    transaction = begin("s", "k", 0);
    OK(gjc_store_transaction_commit(transaction, 0, &err));
    gjc_store_transaction_free(transaction);
    CHECK_STR(shown("s", "k"), "1/1 1");

    gjc_store *brief = NULL;
    OK(gjc_store_open("db/", &brief, &err));
    OK(gjc_store_begin(brief, "s", "k", 0, &transaction, &err));
    gjc_store_free(brief);
    OK(gjc_store_transaction_erase(transaction, &err));
    OK(gjc_store_transaction_commit(transaction, 0, &err));
    gjc_store_transaction_free(transaction);
    CHECK_STR(shown("s", "k"), "not_found");
}

TEST(only_writers_of_the_same_key_wait)
{
    put("s", "k", "1");
    gjc_store_transaction *transaction = begin("s", "k", -1);
    CHECK_STR(shown("s", "k"), "1/1 1");
    CHECK_STR(keys_of("s", 0), "k|");
    OK(gjc_store_put(open_store(), "s", "other", "1", 1, GJC_STORE_ANY, 0, 0, NULL, &err));
    OK(gjc_store_put(open_store(), "t", "k", "1", 1, GJC_STORE_ANY, 0, 0, NULL, &err));
    FAILS(GJC_ERR_TIMEOUT, gjc_store_put(open_store(), "s", "k", "2", 1, GJC_STORE_ANY, 0, 5, NULL, &err));
    CHECK(!gjc_error_code(err));
    gjc_store_transaction_free(transaction);
}

static void oversleep(void *unused)
{
    (void)unused;
    sleep_ms(60);
}

/* An erase and a put, late at once; then an erase and a put that needs a new row, late after their syncs. */
TEST_EACH(a_commit_fails_once_its_deadline_has_passed, 4)
{
    put("s", "k", "1");
    const char *row = read_file("db/s/k.row");
    const char *value = each == 3 ? text("%5000d", 2) : "2";
    gjc_store_transaction *transaction = begin("s", "k", 50);
    OK(each % 2 ? gjc_store_transaction_put(transaction, value, strlen(value), &err)
                : gjc_store_transaction_erase(transaction, &err));
    if (each >= 2)
        fault_run_at("sync", 1, oversleep, NULL);
    else
        oversleep(NULL);
    FAILS(GJC_ERR_TIMEOUT, gjc_store_transaction_commit(transaction, 0, &err));
    gjc_store_transaction_free(transaction);
    CHECK_STR(read_file("db/s/k.row"), row);
    CHECK_STR(list_directory("db/s"), ".floor .locks k.row");
}

TEST(a_slow_disk_does_not_time_a_put_out)
{
    put("s", "k", "1");
    fault_run_at("sync", 1, oversleep, NULL);
    OK(gjc_store_put(open_store(), "s", "new", "2", 1, GJC_STORE_ANY, 0, 10, NULL, &err));
}

TEST(cancelling_ends_waits_and_fences)
{
    gjc_cancel *cancel = NULL;
    OK(gjc_cancel_new(&cancel, &err));
    gjc_store_set_cancel(open_store(), cancel);
    gjc_store_transaction *transaction = begin("s", "k", -1);
    OK(gjc_store_transaction_put(transaction, "1", 1, &err));
    gjc_cancel_trigger(cancel);
    gjc_cancel_free(cancel);
    FAILS(GJC_ERR_CANCELLED, try_put("s", "k", "2", GJC_STORE_ANY, 0));
    FAILS(GJC_ERR_CANCELLED, try_erase("s", NULL, 0));
    FAILS(GJC_ERR_CANCELLED, gjc_store_transaction_commit(transaction, 0, &err));
    gjc_store_transaction_free(transaction);
    CHECK_STR(shown("s", "k"), "not_found");
}

TEST(neither_a_child_nor_a_robbed_holder_commits)
{
    gjc_store_transaction *transaction = begin("s", "k", -1);
    OK(gjc_store_transaction_put(transaction, "1", 1, &err));
    pid_t pid;
    IN_CHILD (pid) {
        FAILS(GJC_ERR_STATE, gjc_store_transaction_commit(transaction, 0, &err));
    }
    CHECK_INT(finish_child(pid), 0);
    CHECK(unlink("db/s/.locks/k.lock") == 0);
    put("s", "k", "2");
    FAILS(GJC_ERR_LOCK_LOST, gjc_store_transaction_commit(transaction, 0, &err));
    gjc_store_transaction_free(transaction);
    CHECK_STR(shown("s", "k"), "1/1 2");
}

enum {
    RACERS = 8,
    ROUNDS = 40,
};

static void increment(bool optimistic)
{
    for (gjc_status status = GJC_ERR_CONFLICT; optimistic && status != GJC_OK;) {
        gjc_record *record = NULL;
        OK(gjc_store_get(open_store(), "s", "n", &record, &err));
        status = try_put("s", "n", text("%ld", strtol(gjc_record_value(record), NULL, 10) + 1),
                         gjc_record_revision(record), 0);
        CHECK(status == GJC_OK || status == GJC_ERR_CONFLICT);
        gjc_record_free(record);
    }
    if (optimistic)
        return;
    gjc_store_transaction *transaction = begin("s", "n", -1);
    const char *next =
        text("%ld", strtol(gjc_record_value(gjc_store_transaction_record(transaction)), NULL, 10) + 1);
    OK(gjc_store_transaction_put(transaction, next, strlen(next), &err));
    OK(gjc_store_transaction_commit(transaction, 0, &err));
    gjc_store_transaction_free(transaction);
}

TEST(eight_processes_lose_no_update)
{
    put("s", "n", "0");
    gate *start = gate_new();
    pid_t pids[RACERS];
    for (int i = 0; i < RACERS; i++) {
        IN_CHILD (pids[i]) {
            gate_wait(start);
            for (int round = 0; round < ROUNDS; round++)
                increment(i % 2);
        }
    }
    for (int i = 0; i < RACERS; i++)
        gate_open(start);
    for (int i = 0; i < RACERS; i++)
        CHECK_INT(finish_child(pids[i]), 0);
    CHECK_STR(shown("s", "n"), text("%d/1 %d", RACERS * ROUNDS + 1, RACERS * ROUNDS));
}

TEST(a_reader_never_sees_damage_or_a_step_back)
{
    volatile bool *done = shared_memory(sizeof *done);
    pid_t pid;
    IN_CHILD (pid) {
        for (int i = 0; i < 100; i++) {
            for (int round = 0; round < 8; round++)
                put("s", "k", text("%*d", i % 3 * 3000 + round * 100, round));
            OK(try_erase("s", "k", 0));
        }
        *done = true;
    }
    const int64_t give_up = now_ms() + 60000;
    for (int64_t last = 0; !*done && now_ms() < give_up;) {
        gjc_record *record = NULL;
        const gjc_status status = gjc_store_get(open_store(), "s", "k", &record, NULL);
        CHECK(status == GJC_ERR_NOT_FOUND || (status == GJC_OK && gjc_record_revision(record) >= last));
        last = record ? gjc_record_revision(record) : last;
        gjc_record_free(record);
    }
    CHECK_INT(finish_child(pid), 0);
}
