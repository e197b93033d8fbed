/* Random operations by real owners, who also die, against a reference in memory. Each operation is first
 * tried by children that are killed before each of its system calls, on copies of the directory. */
#include "owners.h"

#include "support/replaying.h"

enum {
    NAMES = 2,
    OWNERS = 3, /* the first is uncertain */
    STEPS = 50,
};

enum kind {
    TAKE,
    TAKE_UNCONFIRMED,
    CONFIRM,
    UPDATE,
    RELEASE,
    FORCE,
    SWEEP,
    DIE,
    KINDS
};

static const char *const names[NAMES] = {"a", "/b"};

struct entry {
    int64_t generation; /* 0 if it was never taken */
    const char *owner;
    uint32_t flags;
    int payload;
};

struct model {
    struct entry entries[NAMES];
    const char *owners[OWNERS];
    pid_t pids[OWNERS];
};

struct operation {
    enum kind kind;
    uint32_t name;
    uint32_t owner;
    int64_t generation;
    int payload;
};

static int32_t verdict_on(const struct model *model, const struct entry *entry)
{
    for (int i = 0; i < OWNERS; i++)
        if (entry->owner == model->owners[i])
            return i == 0 ? GJC_PROCESS_UNCERTAIN : GJC_PROCESS_ALIVE;
    return GJC_PROCESS_EXITED;
}

static gjc_status predict_take(struct model *model, const struct operation *operation)
{
    struct entry *entry = &model->entries[operation->name];
    const char *owner = model->owners[operation->owner];
    const int32_t verdict = verdict_on(model, entry);
    const bool is_held = verdict != GJC_PROCESS_EXITED && !(entry->flags & GJC_CLAIM_RELEASED);
    if (is_held && entry->owner != owner)
        return verdict == GJC_PROCESS_ALIVE ? GJC_ERR_CONFLICT : GJC_ERR_UNCERTAIN;
    if (!is_held || (entry->flags & GJC_CLAIM_UNCONFIRMED))
        *entry = (struct entry){entry->generation + 1, owner,
                                operation->kind == TAKE ? 0 : GJC_CLAIM_UNCONFIRMED, 0};
    entry->payload = operation->payload;
    return GJC_OK;
}

static gjc_status predict(struct model *model, const struct operation *operation)
{
    struct entry *entry = &model->entries[operation->name];
    const int32_t verdict = verdict_on(model, entry);
    const enum kind kind = operation->kind;
    if (kind <= TAKE_UNCONFIRMED)
        return predict_take(model, operation);
    if (kind == SWEEP) {
        for (entry = model->entries; entry < model->entries + NAMES; entry++)
            if (entry->generation && verdict_on(model, entry) == GJC_PROCESS_EXITED)
                entry->flags |= GJC_CLAIM_RELEASED;
        return GJC_OK;
    }
    if (!entry->generation)
        return GJC_ERR_NOT_FOUND;
    if (entry->generation != operation->generation)
        return GJC_ERR_CONFLICT;
    if (entry->flags & GJC_CLAIM_RELEASED)
        return kind >= RELEASE ? GJC_OK : GJC_ERR_CONFLICT;
    if (kind == RELEASE && verdict == GJC_PROCESS_UNCERTAIN)
        return GJC_ERR_UNCERTAIN;
    if (kind != RELEASE && verdict == (kind == FORCE ? GJC_PROCESS_ALIVE : GJC_PROCESS_EXITED))
        return GJC_ERR_CONFLICT;
    if (kind == CONFIRM)
        entry->flags &= ~(uint32_t)GJC_CLAIM_UNCONFIRMED;
    else if (kind == UPDATE)
        entry->payload = operation->payload;
    else
        entry->flags |= GJC_CLAIM_RELEASED | (kind == FORCE ? GJC_CLAIM_FORCED : 0);
    return GJC_OK;
}

static gjc_status perform(const struct model *model, const struct operation *operation)
{
    const char *name = names[operation->name];
    const char *payload = text("%d", operation->payload);
    if (operation->kind == CONFIRM)
        return gjc_claims_confirm(open_claims(), name, operation->generation, 0, &err);
    if (operation->kind == UPDATE)
        return gjc_claims_update(open_claims(), name, operation->generation, payload, strlen(payload), 0,
                                 &err);
    if (operation->kind == SWEEP)
        return gjc_claims_sweep(open_claims(), 0, 0, NULL, &err);
    if (operation->kind >= RELEASE)
        return try_release(name, operation->generation, operation->kind == FORCE ? GJC_CLAIM_FORCED : 0);
    gjc_claim *claim = NULL;
    const gjc_status status =
        gjc_claims_take(open_claims(), name, model->owners[operation->owner], payload, strlen(payload),
                        operation->kind == TAKE ? 0 : GJC_CLAIM_UNCONFIRMED, 0, &claim, &err);
    gjc_claim_free(claim);
    return status;
}

static bool agrees(const struct model *model, int name)
{
    const struct entry *entry = &model->entries[name];
    gjc_claim *claim = NULL;
    const gjc_status status = gjc_claims_get(open_claims(), names[name], &claim, NULL);
    const bool same = status != GJC_OK ? status == GJC_ERR_NOT_FOUND && !entry->generation
                                       : entry->owner && gjc_claim_generation(claim) == entry->generation &&
                                             strcmp(gjc_claim_owner(claim), entry->owner) == 0 &&
                                             gjc_claim_flags(claim) == entry->flags &&
                                             strtol(gjc_claim_payload(claim), NULL, 10) == entry->payload &&
                                             gjc_claim_verdict(claim, NULL) == verdict_on(model, entry);
    gjc_claim_free(claim);
    return same;
}

/* This process took every claim and lives, so no child may recover an unconfirmed one for the same owner. */
static bool is_refused_to_children(const struct model *model, const struct operation *operation)
{
    const struct entry *entry = &model->entries[operation->name];
    return operation->kind <= TAKE_UNCONFIRMED && entry->flags == GJC_CLAIM_UNCONFIRMED &&
           entry->owner == model->owners[operation->owner];
}

static void step(struct model *model, const struct operation *operation, bool kills)
{
    struct model after = *model;
    const gjc_status status = predict(&after, operation);
    const bool is_refused = is_refused_to_children(model, operation);
    if (kills)
        copy_tree("c", "start");
    for (kill_sweep sweep = {0}; kills && (sweep.nth++ == 0 || sweep.killed);) {
        IN_KILLED_CHILD (&sweep) {
            kill_sweep_arm(&sweep);
            FAILS(is_refused ? GJC_ERR_CONFLICT : status, perform(model, operation));
        }
        for (int name = 0; name < NAMES; name++)
            CHECK(agrees(is_refused ? model : &after, name) || (sweep.killed && agrees(model, name)));
        copy_tree("start", "c");
    }
    FAILS(status, perform(model, operation));
    *model = after;
    for (int name = 0; name < NAMES; name++)
        CHECK(agrees(model, name));
}

static void replace_owner(struct model *model, uint32_t owner)
{
    if (model->pids[owner])
        kill_child(model->pids[owner]);
    model->pids[owner] = start_sleeper();
    model->owners[owner] = identity_of(model->pids[owner]);
}

TEST_EACH(agrees_with_the_reference, 2)
{
    skip_syncs();
    work_in_memory();
    make_directories("c");
    uint64_t seed = 7 + (uint64_t)each;
    struct model model = {.owners = {STRANGER}};
    for (uint32_t owner = 1; owner < OWNERS; owner++)
        replace_owner(&model, owner);
    for (int i = 0; i < (each ? STEPS : 30 * STEPS); i++) {
        struct operation operation = {.payload = i};
        operation.kind = random_below(&seed, KINDS);
        operation.name = random_below(&seed, NAMES);
        operation.owner = random_below(&seed, OWNERS);
        operation.generation = model.entries[operation.name].generation - (random_below(&seed, 4) == 0);
        if (operation.kind != DIE)
            step(&model, &operation, each);
        else if (operation.owner > 0)
            replace_owner(&model, operation.owner);
    }
}
