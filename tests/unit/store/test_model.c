/* Random operations against a reference in memory. Each is first tried by children that are killed before its
 * first system call, its second and so on, each on a copy of the store. The run goes on from one of those
 * copies, so that later operations meet what crashes leave. */
#include "stores.h"

#include "support/replaying.h"

enum {
    SCOPES = 2,
    KEYS = 3,
    STEPS = 25,
};

enum kind {
    PUT,
    PUT_EXPECTING,
    TRANSACT,
    ERASE,
    ERASE_SCOPE,
    MOVE,
    KINDS
};

static const char *const scopes[SCOPES] = {"s", "T t"};
static const char *const keys[KEYS] = {"", "a", "b/c"};

struct cell {
    long value; /* 0 if absent */
    int64_t revision;
    int64_t lineage;
    int64_t highest_revision;
    int64_t highest_lineage;
    bool may_skip; /* a move has merged the counts of erased keys into it */
};

struct model {
    struct cell cells[SCOPES][KEYS];
    bool has_crashed; /* from then on numbers may be skipped */
};

struct operation {
    enum kind kind;
    uint32_t scope;
    uint32_t key;
    long value;
    int64_t expected;
};

static int64_t larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static void write_cell(struct cell *cell, long value)
{
    cell->revision = ++cell->highest_revision;
    if (!cell->value)
        cell->lineage = ++cell->highest_lineage;
    cell->value = value;
}

static gjc_status predict_move(struct cell *from, struct cell *to)
{
    for (int k = 0; k < KEYS; k++)
        if (from[k].value && to[k].value && from[k].value != to[k].value)
            return GJC_ERR_CONFLICT;
    for (int k = 0; k < KEYS; k++) {
        to[k].highest_revision = larger(to[k].highest_revision, from[k].highest_revision);
        to[k].highest_lineage = larger(to[k].highest_lineage, from[k].highest_lineage);
        if (from[k].value && !to[k].value)
            write_cell(&to[k], from[k].value);
        from[k].value = 0;
        to[k].may_skip = true;
    }
    return GJC_OK;
}

static gjc_status predict(struct model *model, const struct operation *operation)
{
    struct cell *scope = model->cells[operation->scope];
    struct cell *cell = &scope[operation->key];
    if (operation->kind == MOVE)
        return predict_move(scope, model->cells[!operation->scope]);
    if (operation->kind == PUT_EXPECTING && operation->expected != (cell->value ? cell->revision : 0))
        return GJC_ERR_CONFLICT;
    if (operation->kind < ERASE)
        write_cell(cell, operation->value);
    for (uint32_t k = 0; k < KEYS; k++)
        if (operation->kind == ERASE_SCOPE || (operation->kind == ERASE && k == operation->key))
            scope[k].value = 0;
    return GJC_OK;
}

static gjc_status perform(const struct operation *operation)
{
    const char *scope = scopes[operation->scope];
    const char *key = keys[operation->key];
    const char *value = text("%ld", operation->value);
    if (operation->kind == MOVE)
        return gjc_store_move_scope(open_store(), scope, scopes[!operation->scope], 0, 0, NULL, &err);
    if (operation->kind >= ERASE)
        return try_erase(scope, operation->kind == ERASE ? key : NULL, 0);
    if (operation->kind != TRANSACT)
        return try_put(scope, key, value, operation->kind == PUT ? GJC_STORE_ANY : operation->expected, 0);
    gjc_store_transaction *transaction = begin(scope, key, 0);
    OK(gjc_store_transaction_put(transaction, value, strlen(value), &err));
    const gjc_status status = gjc_store_transaction_commit(transaction, 0, &err);
    gjc_store_transaction_free(transaction);
    return status;
}

static struct cell observe(int scope, int key)
{
    gjc_record *record = NULL;
    const gjc_status status = gjc_store_get(open_store(), scopes[scope], keys[key], &record, NULL);
    CHECK_MSG(status == GJC_OK || status == GJC_ERR_NOT_FOUND, "get gave %s", gjc_status_name(status));
    const struct cell cell = {.value = record ? strtol(gjc_record_value(record), NULL, 10) : 0,
                              .revision = gjc_record_revision(record),
                              .lineage = gjc_record_lineage(record)};
    gjc_record_free(record);
    return cell;
}

static bool is_same(const struct cell *a, const struct cell *b)
{
    return a->value == b->value && (!a->value || (a->revision == b->revision && a->lineage == b->lineage));
}

static bool is_as_predicted(const struct cell *seen, const struct cell *old, const struct cell *new,
                            bool skips)
{
    /* A new record starts above the scope's floor. */
    skips |= !old->value || old->may_skip;
    if (is_same(seen, new) || !skips || is_same(old, new))
        return is_same(seen, new);
    return seen->value == new->value && seen->revision >= new->revision &&
           (old->value ? seen->lineage == new->lineage : seen->lineage >= new->lineage);
}

/* Each key is as before or as after the operation. Gives the model of what was found. */
static struct model check(const struct model *before, const struct model *after, bool killed, bool is_move)
{
    struct model found = killed ? *before : *after;
    found.has_crashed |= killed;
    for (int s = 0; s < SCOPES; s++) {
        char *listed = "";
        for (int k = 0; k < KEYS; k++) {
            const struct cell *old = &before->cells[s][k];
            struct cell *cell = &found.cells[s][k];
            struct cell seen = observe(s, k);
            CHECK_MSG((killed && is_same(&seen, old)) ||
                          is_as_predicted(&seen, old, &after->cells[s][k], before->has_crashed),
                      "key %d of scope %d is %ld at %d/%d", k, s, seen.value, (int)seen.revision,
                      (int)seen.lineage);
            CHECK_MSG(!is_move || !old->value || seen.value || observe(!s, k).value == old->value,
                      "a move lost key %d", k);
            seen.highest_revision = larger(cell->highest_revision, seen.revision);
            seen.highest_lineage = larger(cell->highest_lineage, seen.lineage);
            seen.may_skip = cell->may_skip && seen.revision == old->revision;
            *cell = seen;
            listed = seen.value ? text("%s%s|", listed, keys[k]) : listed;
        }
        CHECK_STR(keys_of(scopes[s], 2), listed);
    }
    return found;
}

static void perform_and_check(struct model *model, const struct operation *operation)
{
    struct model after = *model;
    FAILS(predict(&after, operation), perform(operation));
    *model = check(model, &after, false, operation->kind == MOVE);
}

/* Even with every row damaged or erased, no key gets a number that was seen before. */
static void check_counts_stay_used(const struct model *model)
{
    for (int s = 0; s < SCOPES; s++) {
        for (int k = 0; k < KEYS; k++) {
            const struct cell *cell = &model->cells[s][k];
            const char *row = text("db/%s/%s.row", s ? "%54%20t" : "s",
                                   k == 0   ? "%"
                                   : k == 1 ? "a"
                                            : "b%2fc");
            if (k == KEYS - 1 && exists(row)) {
                write_file(row, "rubbish");
                OK(gjc_store_repair(open_store(), scopes[s], keys[k], 0, 0, NULL, &err));
            }
            OK(try_erase(scopes[s], keys[k], 0));
            OK(try_put(scopes[s], keys[k], "1", GJC_STORE_ABSENT, 0));
            const struct cell seen = observe(s, k);
            CHECK(seen.revision > cell->highest_revision && seen.lineage > cell->highest_lineage);
        }
    }
}

/* Leaves in "next" the store after the kill at call `chosen`, or after none. Gives its model. */
static struct model kill_at_each_call(const struct model *model, const struct operation *operation,
                                      long chosen)
{
    struct model after = *model;
    struct model next = *model;
    const gjc_status status = predict(&after, operation);
    for (kill_sweep sweep = {0}; sweep.nth++ == 0 || sweep.killed;) {
        copy_tree("start", "db");
        IN_KILLED_CHILD (&sweep) {
            kill_sweep_arm(&sweep);
            FAILS(status, perform(operation));
        }
        struct model found = check(model, &after, sweep.killed, operation->kind == MOVE);
        if (sweep.nth == chosen || (!sweep.killed && sweep.nth < chosen)) {
            copy_tree("db", "next");
            next = found;
        }
        if (operation->kind == MOVE)
            perform_and_check(&found, operation);
        check_counts_stay_used(&found);
    }
    return next;
}

static struct operation random_operation(uint64_t *seed, const struct model *model)
{
    struct operation operation;
    operation.kind = random_below(seed, KINDS);
    operation.scope = random_below(seed, SCOPES);
    operation.key = random_below(seed, KEYS);
    operation.value = 1 + (long)random_below(seed, 3);
    const struct cell *cell = &model->cells[operation.scope][operation.key];
    operation.expected = (cell->value ? cell->revision : 0) + (random_below(seed, 4) == 0);
    return operation;
}

TEST_EACH(agrees_exactly_without_crashes, 3)
{
    skip_syncs();
    work_in_memory();
    uint64_t seed = 100 + (uint64_t)each;
    struct model model = {0};
    for (int step = 0; step < 1000; step++) {
        const struct operation operation = random_operation(&seed, &model);
        perform_and_check(&model, &operation);
    }
}

TEST_EACH(agrees_with_a_kill_at_each_call, 2)
{
    skip_syncs();
    work_in_memory();
    uint64_t seed = 1 + (uint64_t)each;
    struct model model = {0};
    make_directories("next");
    for (int step = 0; step < STEPS; step++) {
        copy_tree("next", "start");
        const struct operation operation = random_operation(&seed, &model);
        model = kill_at_each_call(&model, &operation, 1 + (long)random_below(&seed, 120));
    }
}
