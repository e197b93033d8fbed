/* Changing one key. */
#include "base/cancel.h"
#include "base/text.h"
#include "store/locking.h"
#include "store/rules.h"

#include <inttypes.h>

struct gjc_store_transaction {
    gjc_lock *lock; /* NULL after the commit */
    gjc_slot slot;
    gjc_buffer scope_path;
    char *key;
    gjc_buffer rules;
    gjc_cancel *cancel;
    gjc_deadline commit_deadline;
    gjc_buffer value; /* to be put, unless it is empty */
    bool erases;
};

/* What a dead writer staged may hold a value that is about to be erased. */
static void discard_staged(const gjc_store_transaction *transaction)
{
    GJC_AUTO_FD const gjc_os_handle directory =
        gjc_os_open(GJC_OS_CWD, transaction->scope_path.data, GJC_OS_DIRECTORY | GJC_OS_PIN, 0);
    if (directory < 0)
        return;
    gjc_file_discard_staged(directory, gjc_path_name(transaction->slot.row_path));
    gjc_file_discard_staged(directory, gjc_path_name(transaction->slot.mark_path));
}

gjc_status gjc_store_enter(gjc_store *store, const char *scope, const char *key, int64_t timeout_ms,
                           gjc_store_transaction **transaction, gjc_error **error)
{
    GJC_AUTO(gjc_store_transaction) made = gjc_os_alloc(sizeof *made);
    if (!made)
        return gjc_fail_memory(error);
    GJC_AUTO_BUFFER stem = {0};
    GJC_TRY(gjc_store_scope_path(store, scope, &made->scope_path, error));
    GJC_TRY(gjc_store_stem(key, "key", &stem, error));
    gjc_buffer_add(&made->rules, store->rules.data, store->rules.length);
    if (made->rules.failed || !(made->key = gjc_text_copy(key)))
        return gjc_fail_memory(error);
    gjc_cancel_attach(&made->cancel, store->cancel);
    made->commit_deadline.end_ns = GJC_FOREVER;

    GJC_TRY(
        gjc_store_lock_key(made->scope_path.data, stem.data, timeout_ms, made->cancel, &made->lock, error));
    GJC_TRY(gjc_slot_load(&made->slot, made->scope_path.data, stem.data, error));
    if (gjc_lock_recovered(made->lock))
        discard_staged(made);
    *transaction = GJC_TAKE(made);
    return GJC_OK;
}

gjc_status gjc_store_begin(gjc_store *store, const char *scope, const char *key, int64_t timeout_ms,
                           gjc_store_transaction **transaction, gjc_error **error)
{
    GJC_REQUIRE(store && scope && key && transaction, error);
    gjc_deadline commit_deadline;
    GJC_TRY(gjc_deadline_start(&commit_deadline, timeout_ms == 0 ? -1 : timeout_ms, store->cancel, error));
    GJC_TRY(gjc_store_enter(store, scope, key, timeout_ms, transaction, error));
    (*transaction)->commit_deadline = commit_deadline;
    return GJC_OK;
}

const gjc_record *gjc_store_transaction_record(const gjc_store_transaction *transaction)
{
    return transaction ? transaction->slot.record : NULL;
}

void gjc_store_transaction_free(gjc_store_transaction *transaction)
{
    if (!transaction)
        return;
    gjc_lock_free(transaction->lock);
    gjc_slot_clear(&transaction->slot);
    gjc_buffer_clear(&transaction->scope_path);
    gjc_buffer_clear(&transaction->rules);
    gjc_buffer_clear(&transaction->value);
    gjc_os_free(transaction->key);
    gjc_cancel_free(transaction->cancel);
    gjc_os_free(transaction);
}

static gjc_status check_may_commit(const gjc_store_transaction *transaction, gjc_error **error)
{
    GJC_TRY(gjc_lock_verify(transaction->lock, error));
    const gjc_status status = gjc_deadline_check(&transaction->commit_deadline);
    if (status == GJC_OK)
        return GJC_OK;
    return gjc_fail(error, status, transaction->slot.row_path,
                    "the transaction on '%s' %s, so nothing was written", transaction->key,
                    status == GJC_ERR_TIMEOUT ? "ran past its deadline" : "was cancelled");
}

int64_t gjc_store_highest_lineage(const gjc_store_transaction *transaction)
{
    return gjc_slot_highest(&transaction->slot).lineage;
}

/* A key with no record starts a new lineage in any case. */
static gjc_store_counts next_counts(const gjc_store_transaction *transaction, bool starts_lineage)
{
    const gjc_record *record = transaction->slot.record;
    const gjc_store_counts highest = gjc_slot_highest(&transaction->slot);
    return (gjc_store_counts){highest.revision + 1,
                              record && !starts_lineage ? record->counts.lineage : highest.lineage + 1};
}

gjc_status gjc_store_write_now(gjc_store_transaction *transaction, const char *value, size_t size,
                               bool starts_lineage, gjc_error **error)
{
    /* If the lock was lost, staging would remove the file that its new holder has staged. */
    GJC_TRY(check_may_commit(transaction, error));
    GJC_AUTO_DRAFT draft = {0};
    GJC_TRY(gjc_slot_draft_row(&transaction->slot, next_counts(transaction, starts_lineage), transaction->key,
                               value, size, &draft, error));
    GJC_TRY(check_may_commit(transaction, error));
    GJC_TRY(gjc_slot_raise_mark(&transaction->slot, draft.record->counts, error));
    /* The sync may have taken long. Stopping here is safe, since a mark alone changes no record. */
    GJC_TRY(check_may_commit(transaction, error));
    return gjc_slot_publish(&transaction->slot, &draft, error);
}

gjc_status gjc_store_erase_now(gjc_store_transaction *transaction, gjc_error **error)
{
    GJC_TRY(check_may_commit(transaction, error));
    discard_staged(transaction);
    if (transaction->slot.record) {
        GJC_TRY(gjc_slot_raise_mark(&transaction->slot, transaction->slot.record->counts, error));
        GJC_TRY(check_may_commit(transaction, error));
        GJC_TRY(gjc_slot_remove_row(&transaction->slot, error));
    }
    /* Sync even if there was no row: this call may repeat an erase whose sync failed. */
    return gjc_store_sync_scope(transaction->scope_path.data, error);
}

/* A NULL value erases. */
static gjc_status change(gjc_store_transaction *transaction, const char *value, size_t size, uint32_t flags,
                         gjc_error **error)
{
    GJC_AUTO_VIOLATIONS violations = {.rules = gjc_store_rules_for(&transaction->rules, flags)};
    GJC_TRY(gjc_store_find_violations(&violations, transaction->key, transaction->slot.record, value, size,
                                      error));
    GJC_TRY(gjc_store_refuse(&violations, error));
    return value ? gjc_store_write_now(transaction, value, size, false, error)
                 : gjc_store_erase_now(transaction, error);
}

static gjc_status require_open(const gjc_store_transaction *transaction, gjc_error **error)
{
    GJC_REQUIRE(transaction, error);
    return transaction->lock ? GJC_OK
                             : gjc_fail(error, GJC_ERR_STATE, transaction->slot.row_path,
                                        "the transaction on '%s' has ended", transaction->key);
}

gjc_status gjc_store_transaction_put(gjc_store_transaction *transaction, const char *value, size_t size,
                                     gjc_error **error)
{
    GJC_TRY(require_open(transaction, error));
    GJC_REQUIRE(value, error);
    GJC_TRY(gjc_store_check_value(&value, &size, error));
    gjc_buffer copy = {0};
    gjc_buffer_add(&copy, value, size);
    if (copy.failed)
        return gjc_fail_memory(error);
    gjc_buffer_clear(&transaction->value);
    transaction->value = copy;
    transaction->erases = false;
    return GJC_OK;
}

gjc_status gjc_store_transaction_erase(gjc_store_transaction *transaction, gjc_error **error)
{
    GJC_TRY(require_open(transaction, error));
    gjc_buffer_clear(&transaction->value);
    transaction->erases = true;
    return GJC_OK;
}

static gjc_status commit(gjc_store_transaction *transaction, uint32_t flags, gjc_error **error)
{
    GJC_REQUIRE_FLAGS(flags, GJC_STORE_OPERATOR, error);
    if (!transaction->erases && !transaction->value.data)
        return check_may_commit(transaction, error);
    return change(transaction, transaction->value.data, transaction->value.length, flags, error);
}

gjc_status gjc_store_transaction_commit(gjc_store_transaction *transaction, uint32_t flags, gjc_error **error)
{
    GJC_TRY(require_open(transaction, error));
    const gjc_status status = commit(transaction, flags, error);
    gjc_lock_free(GJC_TAKE(transaction->lock));
    return status;
}

static gjc_status check_expected(const char *key, int64_t found, int64_t expected, gjc_error **error)
{
    if (expected == GJC_STORE_ANY || expected == found)
        return GJC_OK;
    if (found == GJC_STORE_ABSENT)
        gjc_error_make(error, GJC_ERR_CONFLICT, 0, NULL,
                       "the record '%s' is absent, but revision %" PRId64 " was expected", key, expected);
    else if (expected == GJC_STORE_ABSENT)
        gjc_error_make(error, GJC_ERR_CONFLICT, 0, NULL,
                       "the record '%s' exists already, at revision %" PRId64, key, found);
    else
        gjc_error_make(error, GJC_ERR_CONFLICT, 0, NULL,
                       "the record '%s' is at revision %" PRId64 ", but %" PRId64 " was expected", key, found,
                       expected);
    gjc_buffer details = {0};
    gjc_buffer_format(&details, "{\"rev\":%" PRId64 "}", found);
    gjc_error_set_details(error, &details);
    return GJC_ERR_CONFLICT;
}

/* Enters a key that is at the expected revision. It makes no directory for a change that needs a record, so
 * *transaction stays NULL if `creates` is false and the scope was never written. */
static gjc_status enter_expecting(gjc_store *store, const char *scope, const char *key, int64_t expected,
                                  bool creates, int64_t timeout_ms, gjc_store_transaction **transaction,
                                  gjc_error **error)
{
    GJC_REQUIRE_THAT(expected >= GJC_STORE_ANY, error,
                     "the expected revision must be a revision, 0 for an absent record or -1 for any");
    GJC_REQUIRE_TIMEOUT(timeout_ms, error);
    bool may_exist = true;
    if (!creates) {
        GJC_AUTO_BUFFER scope_path = {0};
        GJC_TRY(gjc_store_scope_path(store, scope, &scope_path, error));
        GJC_TRY(gjc_text_check(key, "key", GJC_STORE_KEY_MAX, error));
        GJC_TRY(gjc_store_find_directory(scope_path.data, &may_exist, error));
    }
    if (!may_exist)
        return check_expected(key, GJC_STORE_ABSENT, expected, error);
    GJC_TRY(gjc_store_enter(store, scope, key, timeout_ms, transaction, error));
    return check_expected(key, gjc_record_revision((*transaction)->slot.record), expected, error);
}

gjc_status gjc_store_put(gjc_store *store, const char *scope, const char *key, const char *value, size_t size,
                         int64_t expected, uint32_t flags, int64_t timeout_ms, gjc_record **record,
                         gjc_error **error)
{
    GJC_REQUIRE(store && scope && key && value, error);
    GJC_REQUIRE_FLAGS(flags, GJC_STORE_OPERATOR, error);
    GJC_TRY(gjc_store_check_value(&value, &size, error));
    GJC_AUTO(gjc_store_transaction) transaction = NULL;
    GJC_TRY(enter_expecting(store, scope, key, expected, expected <= GJC_STORE_ABSENT, timeout_ms,
                            &transaction, error));
    GJC_TRY(change(transaction, value, size, flags, error));
    if (record)
        *record = GJC_TAKE(transaction->slot.record);
    return GJC_OK;
}

gjc_status gjc_store_erase(gjc_store *store, const char *scope, const char *key, int64_t expected,
                           uint32_t flags, int64_t timeout_ms, size_t *count, gjc_error **error)
{
    GJC_REQUIRE(store && scope && key, error);
    GJC_REQUIRE_FLAGS(flags, GJC_STORE_OPERATOR, error);
    GJC_AUTO(gjc_store_transaction) transaction = NULL;
    GJC_TRY(enter_expecting(store, scope, key, expected, false, timeout_ms, &transaction, error));
    const bool was_there = gjc_store_transaction_record(transaction) != NULL;
    if (transaction)
        GJC_TRY(change(transaction, NULL, 0, flags, error));
    if (count)
        *count = was_there;
    return GJC_OK;
}
