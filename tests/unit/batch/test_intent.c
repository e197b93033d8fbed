/* The intent by itself: decided, found and retired. */
#include "support/test.h"

#include "batch/intent.h"

#define PAYLOAD "a payload\0with a NUL"

static gjc_intent here(void)
{
    return (gjc_intent){open(".", O_RDONLY | O_CLOEXEC), "intent", "./intent"};
}

static gjc_status decide(const gjc_intent *intent)
{
    return gjc_intent_decide(intent, PAYLOAD, sizeof PAYLOAD, 0600, &err);
}

static enum gjc_intent_state found(const gjc_intent *intent)
{
    GJC_AUTO_BUFFER payload = {0};
    enum gjc_intent_state state;
    OK(gjc_intent_find(intent, sizeof PAYLOAD, &state, &payload, &err));
    CHECK_INT(payload.length, state == GJC_INTENT_DECIDED ? sizeof PAYLOAD : 0);
    CHECK(payload.length == 0 || memcmp(payload.data, PAYLOAD, sizeof PAYLOAD) == 0);
    return state;
}

static gjc_status find(const gjc_intent *intent, size_t limit)
{
    GJC_AUTO_BUFFER payload = {0};
    return gjc_intent_find(intent, limit, &(enum gjc_intent_state){0}, &payload, &err);
}

static int syncs;

static int count_syncs(const char *call, const char *path)
{
    (void)path;
    syncs += strncmp(call, "sync", 4) == 0;
    return 0;
}

TEST(an_intent_costs_two_syncs)
{
    const gjc_intent intent = here();
    fault_watch(count_syncs);
    CHECK_INT(found(&intent), GJC_INTENT_ABSENT);
    OK(decide(&intent));
    FAILS(GJC_ERR_EXISTS, decide(&intent));
    CHECK_INT(found(&intent), GJC_INTENT_DECIDED);
    FAILS(GJC_ERR_LIMIT, find(&intent, sizeof PAYLOAD - 1));
    OK(gjc_intent_retire(&intent, GJC_FILE_NO_SYNC, &err));
    CHECK_INT(syncs, 2);
    OK(gjc_intent_retire(&intent, 0, &err));
    CHECK_INT(syncs, 3);
    CHECK_STR(list_directory("."), "");
}

TEST(the_finder_syncs_what_a_killed_writer_did_not)
{
    const gjc_intent intent = here();
    IN_CHILD_KILLED_AT ("sync", 1)
        OK(decide(&intent));
    fault_watch(count_syncs);
    CHECK_INT(found(&intent), GJC_INTENT_DECIDED);
    CHECK_INT(syncs, 2);
}

TEST(a_kill_leaves_all_of_the_payload_or_none)
{
    const gjc_intent intent = here();
    for (kill_sweep sweep = {0}; kill_sweep_next(&sweep);) {
        IN_KILLED_CHILD (&sweep) {
            kill_sweep_arm(&sweep);
            OK(decide(&intent));
        }
        CHECK(found(&intent) == GJC_INTENT_DECIDED || sweep.killed);
        OK(gjc_intent_retire(&intent, 0, &err));
    }
}

TEST(a_failure_says_whether_it_may_be_decided)
{
    const gjc_intent intent = here();
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        const gjc_status status = FAULTED(&sweep, decide(&intent));
        if (status != GJC_ERR_MAYBE_COMMITTED)
            CHECK_INT(found(&intent) == GJC_INTENT_DECIDED, status == GJC_OK);
        OK(gjc_intent_retire(&intent, 0, &err));
    }
}

TEST(damage_is_told_from_a_torn_write)
{
    const gjc_intent intent = here();
    OK(decide(&intent));
    struct stat status;
    CHECK(stat("intent", &status) == 0);
    const size_t size = (size_t)status.st_size;
    char *bytes = read_file("intent");
    const size_t state_at = (size_t)(strchr(bytes, '+') - bytes);
    for (size_t i = 0; i < size; i++) {
        bytes[i] ^= 0x40;
        write_bytes("intent", bytes, size);
        FAILS(i == state_at ? GJC_OK : GJC_ERR_CORRUPT, find(&intent, size));
        bytes[i] ^= 0x40;
    }
    write_bytes("intent", bytes, size - 1);
    FAILS(GJC_ERR_CORRUPT, find(&intent, size));
    bytes[state_at] = '-';
    for (size_t i = 0; i < size; i++) {
        write_bytes("intent", bytes, i);
        CHECK_INT(found(&intent), GJC_INTENT_UNDECIDED);
    }
    write_file("intent", "gjc-intent2 more");
    FAILS(GJC_ERR_UNSUPPORTED, find(&intent, size));
}

TEST(a_planted_intent_is_refused)
{
    const gjc_intent intent = here();
    OK(decide(&intent));
    if (chown("intent", 12345, 12345) != 0)
        SKIP("it needs root");
    CHECK_INT(found(&intent), GJC_INTENT_DECIDED);
    CHECK(chmod(".", 01777) == 0);
    FAILS(GJC_ERR_REFUSED, find(&intent, 100));
}
