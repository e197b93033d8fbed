/* Claims whose owners were on another machine. */
#include "samples.h"

#include "support/replaying.h"

#include <gjc/claim.h>

static gjc_claims *open_sample(void)
{
    unpack("1.0.0/claims");
    gjc_claims *claims = NULL;
    OK(gjc_claims_open("claims", &claims, &err));
    return claims;
}

static const struct {
    const char *name;
    int64_t generation;
    uint32_t flags;
    const char *payload;
    const char *row;
} stored[] = {
    {"/work/tree", 1, 0, "{\"port\": 8080}", "%2fwork%2ftree"},
    {"locked", 1, GJC_CLAIM_KERNEL_LOCK, "null", "locked"},
    {"pending", 1, GJC_CLAIM_UNCONFIRMED, "null", "pending"},
    {"released", 2, GJC_CLAIM_RELEASED, "null", "released"},
};

TEST(every_claim_is_read)
{
    gjc_claims *claims = open_sample();
    gjc_claim_list *list = NULL;
    OK(gjc_claims_list(claims, NULL, GJC_CLAIM_RELEASED, &list, &err));
    CHECK_INT(gjc_claim_list_count(list), COUNT(stored));
    for (size_t i = 0; i < COUNT(stored); i++) {
        const gjc_claim *claim = gjc_claim_list_claim(list, i);
        CHECK_STR(gjc_claim_name(claim), stored[i].name);
        CHECK_INT(gjc_claim_generation(claim), stored[i].generation);
        CHECK_INT(gjc_claim_flags(claim), stored[i].flags);
        CHECK_STR(gjc_claim_payload(claim), stored[i].payload);
        CHECK(gjc_claim_verdict(claim, NULL) != GJC_PROCESS_ALIVE);
        const char *row = read_file(text("claims/claims.store/names/%s.row", stored[i].row));
        CHECK_HAS(row, text("\"owner\":\"%s\",", gjc_claim_owner(claim)));
        CHECK_HAS(row, text("\"heartbeatAtMs\":%lld,", (long long)gjc_claim_heartbeat_ms(claim)));
    }
    CHECK_STR(gjc_claim_release_reason(gjc_claim_list_claim(list, 3)), "detached_idle");
    gjc_claim_list_free(list);
    gjc_claims_free(claims);
}

TEST(a_token_still_names_its_claim)
{
    gjc_claims *claims = open_sample();
    char *parsed = NULL;
    int64_t generation = 0;
    gjc_claim *claim = NULL;
    OK(gjc_claim_parse_token(read_file("token"), &parsed, &generation, &err));
    const char *name = taken(parsed);
    CHECK_STR(name, "/work/tree");
    OK(gjc_claims_update(claims, name, generation, "7", 1, 5000, &err));
    OK(gjc_claims_check(claims, name, generation, &claim, &err));
    CHECK_STR(gjc_claim_payload(claim), "7");
    gjc_claim_free(claim);
    FAILS(GJC_ERR_UNCERTAIN, gjc_claims_take(claims, name, NULL, NULL, 0, 0, 5000, &claim, &err));
    gjc_claims_free(claims);
}

static void check_taken_after(gjc_claims *claims, const char *name, int64_t generation)
{
    gjc_claim *claim = NULL;
    OK(gjc_claims_take(claims, name, NULL, NULL, 0, 0, 5000, &claim, &err));
    CHECK_INT(gjc_claim_outcome(claim), GJC_CLAIM_NEW);
    CHECK(gjc_claim_generation(claim) > generation);
    gjc_claim_free(claim);
}

TEST(no_name_repeats_a_generation)
{
    gjc_claims *claims = open_sample();
    for (size_t i = 0; i < COUNT(stored); i++) {
        OK(gjc_claims_release(claims, stored[i].name, stored[i].generation, NULL, GJC_CLAIM_FORCED, 5000,
                              &err));
        check_taken_after(claims, stored[i].name, stored[i].generation);
    }
    check_taken_after(claims, "forgotten", 1);
    gjc_claims_free(claims);
}

static char *listed(const gjc_claims *claims)
{
    gjc_claim_list *list = NULL;
    char *summary = "";
    OK(gjc_claims_list(claims, NULL, GJC_CLAIM_RELEASED, &list, &err));
    for (size_t i = 0; i < gjc_claim_list_count(list); i++) {
        const gjc_claim *claim = gjc_claim_list_claim(list, i);
        summary = text("%s%s %lld %u %s %s\n", summary, gjc_claim_name(claim),
                       (long long)gjc_claim_generation(claim), gjc_claim_flags(claim), gjc_claim_owner(claim),
                       gjc_claim_payload(claim));
    }
    gjc_claim_list_free(list);
    return summary;
}

TEST(the_first_change_can_be_killed_at_each_call)
{
    skip_syncs();
    work_in_memory();
    gjc_claims *claims = open_sample();
    const char *before = listed(claims);
    copy_tree("claims", "start");
    for (kill_sweep sweep = {0}; kill_sweep_next(&sweep);) {
        copy_tree("start", "claims");
        IN_KILLED_CHILD (&sweep) {
            kill_sweep_arm(&sweep);
            OK(gjc_claims_heartbeat(claims, "/work/tree", 1, 5000, &err));
        }
        CHECK_STR(listed(claims), before);
        gjc_claim *claim = NULL;
        FAILS(GJC_ERR_UNCERTAIN, gjc_claims_take(claims, "/work/tree", NULL, NULL, 0, 0, 5000, &claim, &err));
        check_taken_after(claims, "released", 2);
        check_taken_after(claims, "forgotten", 1);
    }
    gjc_claims_free(claims);
}

TEST(a_reader_needs_no_write_access)
{
    gjc_claims *claims = open_sample();
    const char *before = listed(claims);
    OK(gjc_claims_heartbeat(claims, "pending", 1, 5000, &err));
    CHECK_INT(run("chmod 755 . && chmod -R a+rX,a-w claims").status, 0);
    pid_t reader;
    IN_CHILD (reader) {
        (void)drop_root();
        CHECK_STR(listed(claims), before);
    }
    CHECK_INT(finish_child(reader), 0);
    CHECK_INT(run("chmod -R u+w claims").status, 0);
    gjc_claims_free(claims);
}
