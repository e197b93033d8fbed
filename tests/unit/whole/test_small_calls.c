/* Fault sweeps of the public calls that no area's larger sweep passes through. */
#include "operations.h"

TEST(a_report_is_whole_json_or_an_error)
{
    gjc_tree *tree = NULL;
    gjc_report *report = NULL;
    char *expected = NULL;
    write_file("tree/same", "1");
    write_file("tree/edited", "2");
    OK(gjc_tree_snapshot("tree", 0, &tree, &err));
    write_file("tree/edited", "33");
    write_file(text("tree/%0200d\xff", 0), "4");
    OK(gjc_tree_compare("tree", tree, 0, &report, &err));
    OK(gjc_report_to_json(report, &expected, &err));
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        char *json = NULL;
        const gjc_status status = FAULTED(&sweep, gjc_report_to_json(report, &json, &err));
        CHECK_STR(json, status == GJC_OK ? expected : NULL);
        gjc_string_free(json);
    }
    gjc_string_free(expected);
    gjc_report_free(report);
    gjc_tree_free(tree);
}

TEST(a_live_claim_is_never_read_as_absent_or_dead)
{
    gjc_claims *claims = NULL;
    gjc_claim *ours = NULL;
    OK(gjc_claims_open("state", &claims, &err));
    OK(gjc_claims_take(claims, "name", NULL, "[1]", 3, 0, 0, &ours, &err));
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        gjc_claim *claim = NULL;
        const gjc_status status = FAULTED(&sweep, gjc_claims_get(claims, "name", &claim, &err));
        CHECK(status != GJC_ERR_NOT_FOUND && status != GJC_ERR_CORRUPT);
        CHECK_INT(claim != NULL, status == GJC_OK);
        if (claim) {
            CHECK_INT(gjc_claim_generation(claim), gjc_claim_generation(ours));
            CHECK_STR(gjc_claim_payload(claim), "[1]");
            CHECK(gjc_claim_verdict(claim, NULL) != GJC_PROCESS_EXITED);
        }
        gjc_claim_free(claim);
    }
    gjc_claim_free(ours);
    gjc_claims_free(claims);
}

TEST(a_failed_handover_leaves_the_lock_with_the_parent)
{
    gjc_lock *rival = NULL;
    OK(gjc_lock_open("locks/a.lock", &rival, &err));
    OK(gjc_lock_acquire(rival, 0, &err));
    gjc_lock_free(rival);
    /* The child makes the call, and the parent counts the rounds. */
    fault_sweep *sweep = shared_memory(sizeof *sweep);
    while (fault_sweep_next(sweep)) {
        gjc_lock *lock = NULL;
        OK(gjc_lock_open("locks/a.lock", &lock, &err));
        OK(gjc_lock_acquire(lock, 0, &err));
        OK(gjc_lock_offer(lock, &err));
        pid_t child;
        IN_CHILD (child) {
            if (FAULTED(sweep, gjc_lock_accept(lock, &err)) == GJC_OK)
                CHECK_INT(strtol(read_file("locks/a.lock"), NULL, 10), getpid());
            else
                FAILS(GJC_ERR_STATE, gjc_lock_verify(lock, &err));
            clear_error();
            gjc_lock_free(lock);
            CHECK_INT(live_blocks(), sweep->blocks);
            CHECK_INT(open_descriptors(), sweep->descriptors);
        }
        CHECK_INT(finish_child(child), 0);
        OK(gjc_lock_verify(lock, &err));
        OK(gjc_lock_open("locks/a.lock", &rival, &err));
        FAILS(GJC_ERR_TIMEOUT, gjc_lock_acquire(rival, 0, &err));
        gjc_lock_free(rival);
        OK(gjc_lock_release(lock, &err));
        gjc_lock_free(lock);
        CHECK_STR(list_directory("locks"), "");
    }
}

static struct {
    gjc_lock *idle;
    gjc_owner_options *owner;
    gjc_spawn_options *spawn;
    gjc_sessions_options *sessions;
    gjc_catalog_options *catalog;
} handles;

static gjc_status be_refused(int which)
{
    switch (which) {
    case 0:
        return gjc_lock_offer(handles.idle, &err);
    case 1:
        return gjc_owner_options_set_schema(handles.owner, -1, &err);
    case 2:
        return gjc_spawn_options_set_flags(handles.spawn, UINT32_MAX, &err);
    case 3:
        return gjc_sessions_options_set_flags(handles.sessions, UINT32_MAX, &err);
    case 4:
        return gjc_catalog_options_set_profile(handles.catalog, -1, &err);
    case 5:
        return gjc_catalog_options_set_source(handles.catalog, -1, &err);
    case 6:
        return gjc_catalog_options_set_policy(handles.catalog, UINT32_MAX, &err);
    default:
        return gjc_catalog_options_set_threads(handles.catalog, -1, &err);
    }
}

/* These allocate only to say why they refuse. */
TEST_EACH(a_refusal_keeps_its_status_without_memory, 8)
{
    OK(gjc_lock_open("a.lock", &handles.idle, &err));
    OK(gjc_owner_options_new(&handles.owner, &err));
    OK(gjc_spawn_options_new(&handles.spawn, &err));
    OK(gjc_sessions_options_new(&handles.sessions, &err));
    OK(gjc_catalog_options_new(&handles.catalog, &err));
    const gjc_status refusal = each == 0 ? GJC_ERR_STATE : GJC_ERR_INVALID;
    for (fault_sweep sweep = {.expected = refusal}; fault_sweep_next(&sweep);)
        CHECK_INT(FAULTED(&sweep, be_refused(each)), refusal);
    gjc_lock_free(handles.idle);
    gjc_owner_options_free(handles.owner);
    gjc_spawn_options_free(handles.spawn);
    gjc_sessions_options_free(handles.sessions);
    gjc_catalog_options_free(handles.catalog);
}
