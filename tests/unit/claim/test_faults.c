#include "owners.h"

#include "support/replaying.h"

#include <gjc/lock.h>

#define STATE "generation state confirmed payload"
#define BEFORE "1 held false 1"

enum operation {
    TAKE,
    TAKE_OVER,
    RESUME,
    TRANSFER,
    CONFIRM,
    UPDATE,
    HEARTBEAT,
    RELEASE,
    SWEEP,
    REPAIR,
    OPERATIONS
};

static const struct {
    const char *before;
    const char *after;
} states[OPERATIONS] = {
    [TAKE] = {"not_found", "1 held true null"},    [TAKE_OVER] = {BEFORE, "2 held true null"},
    [RESUME] = {"1 held true 1", "1 held true 1"}, [CONFIRM] = {BEFORE, "1 held true 1"},
    [UPDATE] = {BEFORE, "1 held false 2"},         [HEARTBEAT] = {BEFORE, BEFORE},
    [RELEASE] = {BEFORE, "1 released false 1"},    [SWEEP] = {BEFORE, "1 released false 1"},
    [REPAIR] = {"corrupt", "not_found"},           [TRANSFER] = {BEFORE, "2 held false 1"},
};

/* Leaves in "start" what the operation begins with. */
static void prepare(enum operation operation)
{
    skip_syncs();
    make_directories("c");
    const bool dies = operation == TAKE_OVER || operation == SWEEP;
    const pid_t pid = dies ? start_sleeper() : getpid();
    if (operation != TAKE)
        take("n", identity_of(pid), "1", operation == RESUME ? 0 : GJC_CLAIM_UNCONFIRMED);
    if (dies)
        kill_child(pid);
    if (operation == REPAIR)
        write_file(ROWS "/n.row", "rubbish");
    copy_tree("c", "start");
}

static gjc_status perform(enum operation operation, const char *resumer)
{
    switch (operation) {
    case TRANSFER:
        return try_transfer("n", 1, NULL, GJC_CLAIM_KERNEL_LOCK);
    case CONFIRM:
        return gjc_claims_confirm(open_claims(), "n", 1, 20000, &err);
    case UPDATE:
        return gjc_claims_update(open_claims(), "n", 1, "2", 1, 20000, &err);
    case HEARTBEAT:
        return gjc_claims_heartbeat(open_claims(), "n", 1, 20000, &err);
    case RELEASE:
        return try_release("n", 1, 0);
    case SWEEP:
        return gjc_claims_sweep(open_claims(), 0, 20000, NULL, &err);
    case REPAIR:
        return gjc_claims_repair(open_claims(), NULL, 20000, NULL, &err);
    default:
        return operation == RESUME && resumer ? try_take("n", resumer, 0)
                                              : try_take("n", NULL, GJC_CLAIM_KERNEL_LOCK);
    }
}

/* The name can be had again under a higher generation, and no liveness lock is left. */
static void check_recovery(enum operation operation)
{
    const char *found = json_at(claim_of("n")[0] == '{' ? claim_of("n") : "{}", "generation");
    const int64_t generation = found ? strtoll(found, NULL, 10) : operation == REPAIR;
    if (found)
        OK(try_release("n", generation, 0));
    OK(gjc_claims_repair(open_claims(), NULL, 0, NULL, &err));
    const int64_t next =
        strtoll(json_at(take("n", NULL, NULL, GJC_CLAIM_KERNEL_LOCK), "generation"), NULL, 10);
    CHECK(next > generation);
    CHECK_STR(list_directory(LIVENESS_LOCKS "/n"), text("%lld.lock", (long long)next));
    OK(try_release("n", next, 0));
    CHECK_STR(list_directory(LIVENESS_LOCKS), "");
}

static void check_liveness_lock_is_held(const char *generation)
{
    gjc_lock_info *info = NULL;
    OK(gjc_lock_inspect(text(LIVENESS_LOCKS "/n/%s.lock", generation), &info, &err));
    CHECK_INT(gjc_lock_info_state(info), GJC_LOCK_HELD);
    gjc_lock_info_free(info);
}

TEST_EACH(a_failed_change_is_whole_or_absent, OPERATIONS)
{
    need_local_file_system();
    prepare(each);
    open_claims();
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        copy_tree("start", "c");
        const gjc_status status = FAULTED(&sweep, perform(each, NULL));
        const char *claim = claim_of("n");
        const char *state = fields(claim, STATE);
        /* A sweep or a repair can fail after a change, and a sweep keeps an owner that it could not judge. */
        if (status == GJC_ERR_MAYBE_COMMITTED || each >= SWEEP)
            CHECK(strcmp(state, states[each].before) == 0 || strcmp(state, states[each].after) == 0);
        else
            CHECK_STR(state, status == GJC_OK ? states[each].after : states[each].before);
        if (!sweep.fired)
            CHECK_STR(state, states[each].after);
        if (strcmp(fields(claim, "kernelLock"), "true") == 0)
            check_liveness_lock_is_held(json_at(claim, "generation"));
        /* The process keeps a liveness lock until the release or, if no record came of it, a sweep. */
        if (each <= TRANSFER && claim[0] == '{')
            OK(try_release("n", strtoll(json_at(claim, "generation"), NULL, 10), 0));
        if (status == GJC_ERR_MAYBE_COMMITTED)
            OK(gjc_claims_sweep(open_claims(), 0, 0, NULL, &err));
    }
}

TEST_EACH(a_killed_change_is_whole_or_absent, OPERATIONS)
{
    need_local_file_system();
    prepare(each);
    const char *self = identity_of(getpid());
    for (kill_sweep sweep = {0}; kill_sweep_next(&sweep);) {
        copy_tree("start", "c");
        IN_KILLED_CHILD (&sweep) {
            kill_sweep_arm(&sweep);
            OK(perform(each, self));
        }
        const char *state = fields(claim_of("n"), STATE);
        if (!sweep.killed || strcmp(state, states[each].before) != 0)
            CHECK_STR(state, states[each].after);
        check_recovery(each);
    }
}

TEST(the_next_take_clears_the_liveness_locks_of_the_killed)
{
    need_local_file_system();
    skip_syncs();
    pid_t first;
    IN_CHILD (first) {
        take("n", NULL, NULL, GJC_CLAIM_KERNEL_LOCK);
    }
    CHECK_INT(finish_child(first), 0);
    copy_tree("c", "start");
    for (kill_sweep sweep = {0}; kill_sweep_next(&sweep);) {
        copy_tree("start", "c");
        IN_KILLED_CHILD (&sweep) {
            kill_sweep_arm(&sweep);
            OK(try_take("n", NULL, GJC_CLAIM_KERNEL_LOCK));
            OK(try_release("n", 2, 0));
        }
        take("n", NULL, NULL, 0);
        CHECK_STR(list_directory(LIVENESS_LOCKS), "");
    }
}

TEST(no_failure_robs_a_live_owner)
{
    need_local_file_system();
    skip_syncs();
    const char *owner = identity_of(start_sleeper());
    take("n", owner, NULL, 0);
    for (int forces = 0; forces < 2; forces++) {
        for (fault_sweep sweep = {.expected = GJC_ERR_CONFLICT}; fault_sweep_next(&sweep);) {
            CHECK(FAULTED(&sweep, forces ? try_release("n", 1, GJC_CLAIM_FORCED) : try_take("n", NULL, 0)) !=
                  GJC_OK);
            take("n", owner, NULL, 0); /* recovers a lock that could not be removed */
        }
    }
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);)
        FAULTED(&sweep, gjc_claims_sweep(open_claims(), GJC_CLAIM_RELEASED, 0, NULL, &err));
    CHECK_STR(fields(claim_of("n"), "generation state"), "1 held");
}

static gjc_status read_all(pid_t child)
{
    gjc_claims *claims = NULL;
    gjc_claim *checked = NULL;
    gjc_claim *inherited = NULL;
    gjc_claim_list *list = NULL;
    char *strings[3] = {0};
    int64_t generation;
    gjc_status status = gjc_claims_open("c", &claims, &err);
    status = status ? status : gjc_claims_check(claims, "n", 1, &checked, &err);
    status = status ? status : gjc_claims_find_inherited(claims, child, NULL, &inherited, &err);
    status = status ? status : gjc_claim_same_owner(checked, inherited, &err);
    status = status ? status : gjc_claim_to_json(checked, &strings[0], &err);
    status =
        status ? status : gjc_claim_parse_token(gjc_claim_token(checked), &strings[1], &generation, &err);
    status = status ? status : gjc_claims_list(claims, NULL, 0, &list, &err);
    status = status ? status : gjc_claim_list_to_json(list, &strings[2], &err);
    for (size_t i = 0; i < COUNT(strings); i++)
        gjc_string_free(strings[i]);
    gjc_claim_list_free(list);
    gjc_claim_free(inherited);
    gjc_claim_free(checked);
    gjc_claims_free(claims);
    return status;
}

TEST(a_failed_read_gives_no_wrong_answer)
{
    take("n", NULL, "1", 0);
    const pid_t child = start_sleeper();
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        const gjc_status status = FAULTED(&sweep, read_all(child));
        CHECK_MSG(status == GJC_OK || status == GJC_ERR_IO || status == GJC_ERR_NO_MEMORY ||
                      status == GJC_ERR_UNCERTAIN,
                  "%s", gjc_error_message(err));
    }
}
