#include "owners.h"

#include <gjc/store.h>

#define OUTCOME "outcome generation previous.generation payload"

TEST_EACH(a_name_is_kept_until_its_owner_is_gone, 2)
{
    const pid_t first = start_sleeper();
    const char *identity = identity_of(first);
    CHECK_STR(fields(take("/w/tree", identity, "[1]", 0), OUTCOME), "new 1 - [1]");
    CHECK(kill(first, SIGSTOP) == 0 && wait_for_stop(first));
    FAILS(GJC_ERR_CONFLICT, try_take("/w/tree", NULL, 0));
    CHECK_STR(fields(gjc_error_details(err), "pid verdict payload"), text("%d alive -", first));
    each ? kill_to_zombie(first) : kill_child(first);
    FAILS(GJC_ERR_NOT_FOUND, try_take("/w/tree", identity, 0));
    FAILS(GJC_ERR_NOT_FOUND, try_take("other", identity, 0));
    const char *claim = take("/w/tree", NULL, NULL, 0);
    CHECK_STR(fields(claim, OUTCOME " previous.payload previous.verdict"), "recovered 2 1 null [1] exited");
}

TEST(the_same_owner_resumes_its_generation)
{
    take("n", NULL, "1", 0);
    CHECK_STR(fields(take("n", identity_of(getpid()), NULL, 0), OUTCOME), "resumed 1 - 1");
    CHECK_STR(fields(take("n", NULL, "2", GJC_CLAIM_UNCONFIRMED), OUTCOME " confirmed"),
              "resumed 1 - 2 true");
    OK(try_release("n", 1, 0));
    CHECK_STR(fields(take("n", NULL, NULL, 0), OUTCOME " previous.releaseReason"),
              "new 2 1 null detached_idle");
}

TEST(an_unconfirmed_generation_is_never_revived)
{
    take("n", NULL, "\"half made\"", GJC_CLAIM_UNCONFIRMED);
    FAILS(GJC_ERR_CONFLICT, try_take("n", STRANGER, 0));
    OK(gjc_claims_heartbeat(open_claims(), "n", 1, 0, &err));
    const char *claim = take("n", NULL, NULL, GJC_CLAIM_UNCONFIRMED);
    CHECK_STR(fields(claim, OUTCOME " previous.confirmed previous.payload"),
              "recovered 2 1 null false half made");
    FAILS(GJC_ERR_CONFLICT, gjc_claims_confirm(open_claims(), "n", 1, 0, &err));
    OK(gjc_claims_confirm(open_claims(), "n", 2, 0, &err));
    OK(gjc_claims_confirm(open_claims(), "n", 2, 0, &err));
    CHECK_STR(fields(take("n", NULL, NULL, 0), OUTCOME), "resumed 2 - null");

    const pid_t pid = start_sleeper();
    take("dead", identity_of(pid), NULL, GJC_CLAIM_UNCONFIRMED);
    kill_child(pid);
    FAILS(GJC_ERR_CONFLICT, gjc_claims_confirm(open_claims(), "dead", 1, 0, &err));
}

TEST(a_late_predecessor_cannot_touch_a_successor)
{
    take("n", NULL, NULL, 0);
    OK(try_release("n", 1, 0));
    FAILS(GJC_ERR_CONFLICT, gjc_claims_heartbeat(open_claims(), "n", 1, 0, &err));
    take("n", NULL, "7", 0);
    const char *row = read_file(ROWS "/n.row");
    for (int64_t generation = -1; generation < 4; generation += 2) {
        FAILS(GJC_ERR_CONFLICT, gjc_claims_check(open_claims(), "n", generation, NULL, &err));
        FAILS(GJC_ERR_CONFLICT, gjc_claims_update(open_claims(), "n", generation, "1", 1, 0, &err));
        FAILS(GJC_ERR_CONFLICT, gjc_claims_heartbeat(open_claims(), "n", generation, 0, &err));
        FAILS(GJC_ERR_CONFLICT, try_release("n", generation, 0));
    }
    CHECK_STR(read_file(ROWS "/n.row"), row);
    OK(gjc_claims_check(open_claims(), "n", 2, NULL, &err));
}

TEST(release_is_recorded_once)
{
    FAILS(GJC_ERR_NOT_FOUND, try_release("n", 1, 0));
    CHECK(!exists("c"));
    take("n", NULL, NULL, 0);
    FAILS(GJC_ERR_NOT_FOUND, try_release("other", 1, 0));
    FAILS(GJC_ERR_CONFLICT, try_release("n", 1, GJC_CLAIM_FORCED));
    FAILS(GJC_ERR_LIMIT, gjc_claims_release(open_claims(), "n", 1, text("%01025d", 0), 0, 0, &err));
    FAILS(GJC_ERR_INVALID, gjc_claims_release(open_claims(), "n", 1, "\xFF", 0, 0, &err));
    OK(try_release("n", 1, 0));
    OK(gjc_claims_release(open_claims(), "n", 1, "again", GJC_CLAIM_FORCED, 0, &err));
    CHECK_STR(fields(claim_of("n"), "state releaseReason forced"), "released detached_idle false");
}

TEST(only_force_frees_an_uncertain_owner)
{
    take("n", STRANGER, NULL, 0);
    FAILS(GJC_ERR_UNCERTAIN, try_take("n", NULL, 0));
    CHECK_HAS(gjc_error_message(err), "other_machine");
    OK(gjc_claims_check(open_claims(), "n", 1, NULL, &err));
    FAILS(GJC_ERR_UNCERTAIN, try_release("n", 1, 0));
    FAILS(GJC_ERR_CONFLICT, try_release("n", 2, GJC_CLAIM_FORCED));
    OK(try_release("n", 1, GJC_CLAIM_FORCED));
    CHECK_STR(fields(take("n", NULL, NULL, 0), "outcome generation previous.forced"), "new 2 true");
}

TEST(payloads_are_checked_and_kept_byte_for_byte)
{
    const char *payload = "\n, {\"a\" : 1.0}";
    gjc_claim *claim = NULL;
    FAILS(GJC_ERR_INVALID,
          gjc_claims_take(open_claims(), "n", NULL, payload, strlen(payload), 0, 0, &claim, &err));
    FAILS(GJC_ERR_INVALID, try_take("n", "4321", 0));
    FAILS(GJC_ERR_INVALID, try_take("n", NULL, GJC_CLAIM_FORCED));
    FAILS(GJC_ERR_INVALID, try_take("n", STRANGER, GJC_CLAIM_KERNEL_LOCK));
    CHECK(!exists("c"));
    const char *first = take("n", NULL, NULL, 0);
    payload = " [1.0\n, \"é\" ]\r\n";
    sleep_ms(2);
    OK(gjc_claims_update(open_claims(), "n", 1, payload, strlen(payload), 0, &err));
    FAILS(GJC_ERR_INVALID, gjc_claims_update(open_claims(), "n", 1, "{", 1, 0, &err));
    OK(gjc_claims_heartbeat(open_claims(), "n", 1, 0, &err));
    OK(gjc_claims_check(open_claims(), "n", 1, &claim, &err));
    CHECK_STR(gjc_claim_payload(claim), payload);
    CHECK(gjc_claim_heartbeat_ms(claim) > strtoll(json_at(first, "heartbeatAtMs"), NULL, 10));
    CHECK_STR(gjc_claim_owner(claim), identity_of(getpid()));
    CHECK_INT(gjc_claim_pid(claim), getpid());
    gjc_claim_free(claim);

    char *large = memset(keep(calloc(GJC_CLAIM_PAYLOAD_MAX + 1, 1)), ' ', GJC_CLAIM_PAYLOAD_MAX + 1);
    large[0] = '1';
    FAILS(GJC_ERR_LIMIT, gjc_claims_update(open_claims(), "n", 1, large, GJC_CLAIM_PAYLOAD_MAX + 1, 0, &err));
    OK(gjc_claims_update(open_claims(), "n", 1, large, GJC_CLAIM_PAYLOAD_MAX, 0, &err));
    CHECK_STR(fields(claim_of("n"), "payload"), "1");
}

TEST_EACH(a_bad_name_is_refused_as_a_name_by_every_call, 2)
{
    const char *name = each ? text("%65537s", "") : "\xFF";
    const gjc_status status = each ? GJC_ERR_LIMIT : GJC_ERR_INVALID;
    FAILS(status, try_take(name, NULL, 0));
    CHECK_HAS(gjc_error_message(err), "the name is");
    FAILS(status, try_release(name, 1, 0));
    CHECK_HAS(gjc_error_message(err), "the name is");
    FAILS(status, gjc_claims_repair(open_claims(), name, 0, NULL, &err));
    CHECK_HAS(gjc_error_message(err), "the name is");
}

TEST(damage_is_not_a_free_name_and_repeats_no_generation)
{
    take("n", NULL, NULL, 0);
    write_file(ROWS "/n.row", "");
    FAILS(GJC_ERR_CORRUPT, try_take("n", NULL, 0));
    CHECK_STR(gjc_error_path(err), absolute(ROWS "/n.row"));
    gjc_claim_list *list = NULL;
    FAILS(GJC_ERR_CORRUPT, gjc_claims_list(open_claims(), NULL, 0, &list, &err));
    OK(gjc_claims_repair(open_claims(), "n", 0, NULL, &err));
    const char *taken_again = fields(take("n", NULL, NULL, 0), "generation outcome");
    CHECK(strtoll(taken_again, NULL, 10) > 1);
    CHECK_HAS(taken_again, " new");

    gjc_store *store = NULL;
    OK(gjc_store_open("c/claims.store", &store, &err));
    const char *const values[] = {"[{\"version\":2}\n,1]", "1", "[{\"version\":1}\n,1]",
                                  "[{\"version\":1,\"owner\":\"" STRANGER "\"}\n,1]"};
    for (size_t i = 0; i < COUNT(values); i++) {
        OK(gjc_store_put(store, "names", "n", values[i], strlen(values[i]), GJC_STORE_ANY, 0, 0, NULL, &err));
        FAILS(i ? GJC_ERR_CORRUPT : GJC_ERR_UNSUPPORTED, try_take("n", NULL, 0));
        CHECK_STR(gjc_error_path(err), absolute(ROWS "/n.row"));
    }
    gjc_store_free(store);
}

TEST_EACH(a_record_with_two_payloads_is_no_claim, 3)
{
    static const char *const payloads[] = {"{\"a\":[1,2]}", " \"a,b\"\n", "1.5"};
    take("n", NULL, payloads[each], 0);
    gjc_store *store = NULL;
    gjc_record *record = NULL;
    gjc_claim *claim = NULL;
    OK(gjc_store_open("c/claims.store", &store, &err));
    OK(gjc_store_get(store, "names", "n", &record, &err));
    OK(gjc_claims_get(open_claims(), "n", &claim, &err));
    const char *value = text("%.*s,2]", (int)strlen(gjc_record_value(record)) - 1, gjc_record_value(record));
    OK(gjc_store_put(store, "names", "n", value, strlen(value), GJC_STORE_ANY, 0, 0, NULL, &err));
    FAILS(GJC_ERR_CORRUPT, gjc_claims_get(open_claims(), "n", &claim, &err));
    gjc_claim_free(claim);
    gjc_record_free(record);
    gjc_store_free(store);
}

TEST(a_change_waits_for_the_name_and_can_be_cancelled)
{
    take("n", NULL, NULL, 0);
    gjc_store *store = NULL;
    gjc_store_transaction *transaction = NULL;
    OK(gjc_store_open("c/claims.store", &store, &err));
    OK(gjc_store_begin(store, "names", "n", 0, &transaction, &err));
    FAILS(GJC_ERR_TIMEOUT, gjc_claims_heartbeat(open_claims(), "n", 1, 5, &err));
    OK(gjc_claims_check(open_claims(), "n", 1, NULL, &err));
    gjc_cancel *cancel = NULL;
    OK(gjc_cancel_new(&cancel, &err));
    gjc_claims_set_cancel(open_claims(), cancel);
    gjc_cancel_trigger(cancel);
    gjc_cancel_free(cancel);
    FAILS(GJC_ERR_CANCELLED, try_release("n", 1, 0));
    gjc_store_transaction_free(transaction);
    gjc_store_free(store);
}

TEST(eight_racers_yield_one_owner)
{
    enum {
        RACERS = 8
    };
    _Atomic int *wins = shared_memory(sizeof *wins);
    gate *start = gate_new();
    gate *tried = gate_new();
    /* From the second round on, the name is a dead winner's. */
    for (int round = 1; round <= 10; round++) {
        pid_t pids[RACERS];
        for (int i = 0; i < RACERS; i++) {
            IN_CHILD (pids[i]) {
                gate_wait(start);
                clear_error();
                const gjc_status status = try_take("n", NULL, i % 2 ? GJC_CLAIM_KERNEL_LOCK : 0);
                *wins += status == GJC_OK ? 1 : status == GJC_ERR_CONFLICT ? 0 : 100;
                gate_open(tried);
                sleep_for_ever();
            }
        }
        for (int i = 0; i < RACERS; i++)
            gate_open(start);
        for (int i = 0; i < RACERS; i++)
            gate_wait(tried);
        CHECK_INT(*wins, round);
        CHECK_STR(fields(claim_of("n"), "generation verdict"), text("%d alive", round));
        for (int i = 0; i < RACERS; i++)
            kill_child(pids[i]);
    }
}

/* These were written once and must never change. */
static const char *const version_1[][2] = {
    {"claims.store/names/%2fwork%2ftree.mark",
     "gjc-mark b69fcca6f732aaf0 1 0000000000000001 0000000000000001\n"},
    {"claims.store/names/%2fwork%2ftree.row",
     "gjc-row 5934a95365f1e228 1 1 1 10\n"
     "/work/tree\n"
     "[{\"version\":1,\"owner\":\"gjc1:4321:100:0:4026531836:0:0:0123456789abcdef"
     "0123456789abcdef\",\"unconfirmed\":true,\"kernelLock\":false,\"released\":fal"
     "se,\"forced\":false,\"takenAtMs\":1798878537859,\"heartbeatAtMs\":1798878537"
     "859,\"releasedAtMs\":0,\"releaseReason\":null}\n"
     ",{\"branch\": \"main\"}]"},
    {"claims.store/names/chat.mark", "gjc-mark 3c8668eab02d798b 1 0000000000000003 0000000000000002\n"},
    {"claims.store/names/chat.row",
     "gjc-row 9d5c1a1be0b8d663 1 3 2 4\n"
     "chat\n"
     "[{\"version\":1,\"owner\":\"gjc1:4321:100:0:4026531836:0:0:0123456789abcdef"
     "0123456789abcdef\",\"unconfirmed\":false,\"kernelLock\":false,\"released\":tr"
     "ue,\"forced\":true,\"takenAtMs\":1798878537881,\"heartbeatAtMs\":17988785378"
     "81,\"releasedAtMs\":1798878537896,\"releaseReason\":\"detached_idle\"}\n"
     ",null]"},
};

TEST(files_of_version_1_open)
{
    for (size_t i = 0; i < COUNT(version_1); i++)
        write_file(text("c/%s", version_1[i][0]), version_1[i][1]);
    CHECK_STR(fields(claim_of("/work/tree"), "generation state confirmed owner verdict payload"),
              "1 held false " STRANGER " uncertain {\"branch\":\"main\"}");
    CHECK_STR(fields(claim_of("chat"), "generation state forced releaseReason"),
              "2 released true detached_idle");
    CHECK_STR(fields(take("chat", NULL, NULL, 0), "generation"), "3");
}

static gjc_claim *take_unconfirmed(const char *directory)
{
    gjc_claims *claims = NULL;
    gjc_claim *claim = NULL;
    OK(gjc_claims_open(directory, &claims, &err));
    OK(gjc_claims_take(claims, "n", NULL, NULL, 0, GJC_CLAIM_UNCONFIRMED, 0, &claim, &err));
    gjc_claims_free(claims);
    return claim;
}

TEST(a_task_keeps_its_unconfirmed_claim_while_it_has_the_object)
{
    make_directories("c");
    CHECK(symlink("c", "alias") == 0);
    gjc_claim *elsewhere = take_unconfirmed("other");
    gjc_claim *first = take_unconfirmed("alias");
    FAILS(GJC_ERR_CONFLICT, try_take("n", NULL, GJC_CLAIM_UNCONFIRMED));
    CHECK_HAS(gjc_error_message(err), "another task");
    CHECK_STR(fields(claim_of("n"), "generation"), "1");
    FAILS(GJC_ERR_CONFLICT, try_take("n", identity_of(getpid()), 0));
    gjc_claim_free(first);
    CHECK_STR(fields(take("n", NULL, NULL, GJC_CLAIM_UNCONFIRMED), OUTCOME), "recovered 2 1 null");
    gjc_claim_free(elsewhere);
}

TEST(an_object_guards_its_generation_only_until_the_confirmation_or_release)
{
    gjc_claim *first = take_unconfirmed("c");
    OK(try_release("n", 1, 0));
    take("n", NULL, NULL, GJC_CLAIM_UNCONFIRMED);
    gjc_claim *third = take_unconfirmed("c");
    OK(gjc_claims_confirm(open_claims(), "n", 3, 0, &err));
    CHECK_STR(fields(take("n", NULL, NULL, 0), "outcome generation"), "resumed 3");
    gjc_claim_free(first);
    gjc_claim_free(third);
}

TEST(another_process_does_not_recover_what_a_live_taker_is_making)
{
    const char *again = text("gjc-claim take c n --pid %d --unconfirmed --json", getpid());
    gjc_claim *first = take_unconfirmed("c");
    OK(gjc_claims_heartbeat(open_claims(), "n", 1, 0, &err));
    CHECK_STR(fields(run("%s", again).err, "status"), "conflict");
    gjc_claim_free(first);
    OK(try_release("n", 1, 0));
    CHECK_STR(fields(run("%s", again).out, "outcome generation"), "new 2");
    CHECK_STR(fields(run("%s", again).out, "outcome generation"), "recovered 3");
}
