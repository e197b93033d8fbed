/* Reading and changing keys under their locks. */
#include "store/transaction.h"

#include "base/cancel.h"
#include "base/path.h"
#include "base/text.h"
#include "store/commits.h"
#include "store/floor.h"
#include "store/locking.h"
#include "store/rules.h"

#include <stdlib.h>

static int compare_members(const void *left, const void *right)
{
    const gjc_store_member *a = left;
    const gjc_store_member *b = right;
    const int order = strcmp(a->scope_path.data, b->scope_path.data);
    return order != 0 ? order : strcmp(a->key, b->key);
}

static gjc_status name_members(gjc_store_transaction *transaction, const gjc_store *store,
                               const char *const *scopes, const char *const *keys, gjc_error **error)
{
    gjc_store_member *members = transaction->members;
    for (size_t i = 0; i < transaction->count; i++) {
        GJC_REQUIRE(scopes[i] && keys[i], error);
        members[i].position = i;
        GJC_TRY(gjc_store_scope_path(store, scopes[i], &members[i].scope_path, error));
        GJC_TRY(gjc_store_stem(keys[i], "key", &members[i].stem, error));
        if (!(members[i].key = gjc_text_copy(keys[i])))
            return gjc_fail_memory(error);
    }
    qsort(members, transaction->count, sizeof *members, compare_members);
    for (size_t i = 1; i < transaction->count; i++)
        GJC_REQUIRE_THAT(compare_members(&members[i - 1], &members[i]) != 0, error,
                         "the key '%s' is named twice in one transaction", members[i].key);
    return gjc_store_transaction_select(transaction, 0, error);
}

static gjc_status lock_and_load(gjc_store_transaction *transaction, const char *const *scopes,
                                int64_t timeout_ms, gjc_error **error)
{
    GJC_AUTO_FREE gjc_store_place *places = gjc_os_alloc(transaction->count * sizeof *places);
    if (!places)
        return gjc_fail_memory(error);
    for (size_t i = 0; i < transaction->count; i++)
        places[i] =
            (gjc_store_place){transaction->members[i].scope_path.data, transaction->members[i].stem.data};
    GJC_TRY(gjc_store_lock_keys(places, transaction->count, timeout_ms, transaction->cancel,
                                transaction->locks, error));
    transaction->is_open = true;
    transaction->follows_interruption = transaction->count > 1;
    for (size_t i = 0; i < transaction->count; i++) {
        gjc_store_member *member = &transaction->members[i];
        GJC_TRY(gjc_store_record_scope_name(places[i].scope_path, scopes[member->position], error));
        GJC_TRY(gjc_entry_load(&member->entry, places[i].scope_path, places[i].stem, error));
        const bool is_recovered = gjc_lock_recovered(transaction->locks[i]) != NULL;
        if (is_recovered)
            gjc_entry_discard_staged(&member->entry);
        transaction->follows_interruption |= is_recovered || member->entry.decided || member->entry.undecided;
    }
    return GJC_OK;
}

gjc_status gjc_store_enter_all(gjc_store *store, const char *const *scopes, const char *const *keys,
                               size_t count, int64_t timeout_ms, gjc_store_transaction **transaction,
                               gjc_error **error)
{
    GJC_AUTO(gjc_store_transaction) made = gjc_os_alloc(sizeof *made);
    if (!made || !(made->members = gjc_os_alloc(count * sizeof *made->members)) ||
        !(made->locks = gjc_os_alloc(count * sizeof(gjc_lock *))))
        return gjc_fail_memory(error);
    made->count = count;
    GJC_TRY(name_members(made, store, scopes, keys, error));
    gjc_buffer_add(&made->rules, store->rules.data, store->rules.length);
    if (made->rules.failed)
        return gjc_fail_memory(error);
    gjc_cancel_attach(&made->cancel, store->cancel);
    made->commit_deadline.end_ns = GJC_FOREVER;
    GJC_TRY(lock_and_load(made, scopes, timeout_ms, error));
    *transaction = GJC_TAKE(made);
    return GJC_OK;
}

gjc_status gjc_store_enter(gjc_store *store, const char *scope, const char *key, int64_t timeout_ms,
                           gjc_store_transaction **transaction, gjc_error **error)
{
    return gjc_store_enter_all(store, &scope, &key, 1, timeout_ms, transaction, error);
}

gjc_status gjc_store_begin_all(gjc_store *store, const char *const *scopes, const char *const *keys,
                               size_t count, int64_t timeout_ms, gjc_store_transaction **transaction,
                               gjc_error **error)
{
    GJC_REQUIRE_THAT(count > 0, error, "a transaction needs at least one key");
    GJC_REQUIRE(store && scopes && keys && transaction, error);
    GJC_LIMIT_RETRIES(timeout_ms, store->cancel);
    if (count > GJC_STORE_KEYS_MAX)
        return gjc_fail(error, GJC_ERR_LIMIT, NULL, "a transaction may have %d keys, but this one has %zu",
                        GJC_STORE_KEYS_MAX, count);
    gjc_deadline commit_deadline;
    GJC_TRY(gjc_deadline_start(&commit_deadline, timeout_ms == 0 ? -1 : timeout_ms, store->cancel, error));
    GJC_TRY(gjc_store_enter_all(store, scopes, keys, count, timeout_ms, transaction, error));
    (*transaction)->commit_deadline = commit_deadline;
    return GJC_OK;
}

gjc_status gjc_store_begin(gjc_store *store, const char *scope, const char *key, int64_t timeout_ms,
                           gjc_store_transaction **transaction, gjc_error **error)
{
    return gjc_store_begin_all(store, &scope, &key, 1, timeout_ms, transaction, error);
}

gjc_status gjc_store_transaction_select(gjc_store_transaction *transaction, size_t index, gjc_error **error)
{
    GJC_REQUIRE(transaction, error);
    GJC_REQUIRE_THAT(index < transaction->count, error, "the transaction has no key number %zu", index);
    for (size_t i = 0; i < transaction->count; i++)
        if (transaction->members[i].position == index)
            transaction->selected = &transaction->members[i];
    return GJC_OK;
}

const gjc_record *gjc_store_transaction_record(const gjc_store_transaction *transaction)
{
    return transaction ? transaction->selected->entry.record : NULL;
}

static void unlock(gjc_store_transaction *transaction)
{
    /* A forked child must leave the parent's work alone. */
    const bool tidies = transaction->is_open && transaction->follows_interruption &&
                        !gjc_lock_file_is_gone(transaction->locks[0]);
    for (size_t i = 0; i < transaction->count; i++) {
        gjc_entry_close(&transaction->members[i].entry);
        gjc_lock_free(GJC_TAKE(transaction->locks[i]));
    }
    transaction->is_open = false;
    if (tidies)
        gjc_commit_finish_interrupted(transaction->members[0].scope_path.data);
}

void gjc_store_transaction_free(gjc_store_transaction *transaction)
{
    if (!transaction)
        return;
    unlock(transaction);
    for (size_t i = 0; i < transaction->count; i++) {
        gjc_store_member *member = &transaction->members[i];
        gjc_entry_clear(&member->entry);
        gjc_buffer_clear(&member->scope_path);
        gjc_buffer_clear(&member->stem);
        gjc_buffer_clear(&member->value);
        gjc_os_free(member->key);
    }
    gjc_os_free(transaction->members);
    gjc_os_free(transaction->locks);
    gjc_buffer_clear(&transaction->rules);
    gjc_cancel_free(transaction->cancel);
    gjc_os_free(transaction);
}

static gjc_status check_may_commit(const void *context, gjc_error **error)
{
    const gjc_store_transaction *transaction = context;
    for (size_t i = 0; i < transaction->count; i++)
        GJC_TRY(gjc_lock_verify(transaction->locks[i], error));
    const gjc_status status = gjc_deadline_check(&transaction->commit_deadline);
    if (status == GJC_OK)
        return GJC_OK;
    return gjc_fail(error, status, transaction->selected->entry.row_path,
                    "the transaction on '%s' %s, so nothing was written", transaction->selected->key,
                    status == GJC_ERR_TIMEOUT ? "ran past its deadline" : "was cancelled");
}

int64_t gjc_store_highest_lineage(const gjc_store_transaction *transaction)
{
    return transaction->selected->entry.highest.lineage;
}

int64_t gjc_store_highest_revision(const gjc_store_transaction *transaction)
{
    return transaction->selected->entry.highest.revision;
}

/* A key with no record starts a new lineage in any case. A size of 0 erases, and uses up no revision. */
static gjc_slot next_slot(const gjc_store_member *member, const char *value, size_t size, bool starts_lineage)
{
    const gjc_record *record = member->entry.record;
    const gjc_store_counts highest = member->entry.highest;
    const gjc_store_counts counts = {highest.revision + 1, record && !starts_lineage ? record->counts.lineage
                                                                                     : highest.lineage + 1};
    return (gjc_slot){.counts = counts,
                      .highest = size > 0 ? gjc_store_higher(highest, counts) : highest,
                      .key = member->key,
                      .key_size = strlen(member->key),
                      .value = value,
                      .size = size};
}

static gjc_status write_member(const gjc_store_transaction *transaction, gjc_store_member *member,
                               const gjc_slot *slot, gjc_error **error)
{
    /* If the lock was lost, staging would remove the file that its new holder has staged. */
    if (!gjc_entry_takes_in_place(&member->entry, slot))
        GJC_TRY(check_may_commit(transaction, error));
    __attribute__((cleanup(gjc_write_clear))) gjc_write write = {0};
    GJC_TRY(gjc_write_prepare(&write, &member->entry, slot, error));
    const gjc_write_guard guard = {check_may_commit, transaction};
    GJC_TRY(gjc_write_all(&write, 1, guard, error));
    gjc_write_finish(&write, gjc_write_guard_is_held(guard));
    return GJC_OK;
}

static gjc_status erase_member(const gjc_store_transaction *transaction, gjc_store_member *member,
                               gjc_error **error)
{
    gjc_entry *entry = &member->entry;
    GJC_TRY(check_may_commit(transaction, error));
    gjc_entry_discard_staged(entry);
    if (entry->has_row || entry->has_mark) {
        GJC_TRY(gjc_floor_raise(entry->scope_path, entry->highest, error));
        /* The sync may have taken long. Stopping here is safe, since the floor changes no record. */
        GJC_TRY(check_may_commit(transaction, error));
        GJC_TRY(gjc_entry_remove(entry, error));
    }
    /* Sync even if there was no row: this call may repeat an erase whose sync failed. */
    return gjc_store_sync_scope(entry->scope_path, error);
}

gjc_status gjc_store_write_now(gjc_store_transaction *transaction, const char *value, size_t size,
                               bool starts_lineage, gjc_error **error)
{
    const gjc_slot slot = next_slot(transaction->selected, value, size, starts_lineage);
    return write_member(transaction, transaction->selected, &slot, error);
}

gjc_status gjc_store_erase_now(gjc_store_transaction *transaction, gjc_error **error)
{
    return erase_member(transaction, transaction->selected, error);
}

static gjc_status require_open(const gjc_store_transaction *transaction, gjc_error **error)
{
    GJC_REQUIRE(transaction, error);
    return transaction->is_open ? GJC_OK
                                : gjc_fail(error, GJC_ERR_STATE, transaction->selected->entry.row_path,
                                           "the transaction on '%s' has ended", transaction->selected->key);
}

gjc_status gjc_store_transaction_put(gjc_store_transaction *transaction, const char *value, size_t size,
                                     gjc_error **error)
{
    GJC_TRY(require_open(transaction, error));
    GJC_REQUIRE(value, error);
    GJC_TRY(gjc_store_check_value(&value, &size, error));
    return gjc_store_set_value(transaction, value, size, error);
}

gjc_status gjc_store_set_value(gjc_store_transaction *transaction, const char *value, size_t size,
                               gjc_error **error)
{
    gjc_buffer copy = {0};
    gjc_buffer_add(&copy, value, size);
    if (copy.failed)
        return gjc_fail_memory(error);
    gjc_buffer_clear(&transaction->selected->value);
    transaction->selected->value = copy;
    transaction->selected->erases = false;
    return GJC_OK;
}

gjc_status gjc_store_transaction_erase(gjc_store_transaction *transaction, gjc_error **error)
{
    GJC_TRY(require_open(transaction, error));
    gjc_buffer_clear(&transaction->selected->value);
    transaction->selected->erases = true;
    return GJC_OK;
}

static bool changes_record(const gjc_store_member *member)
{
    return member->value.data || (member->erases && member->entry.record);
}

static gjc_status prepare_and_commit(gjc_store_transaction *transaction, gjc_write *writes, size_t count,
                                     gjc_error **error)
{
    int64_t commit;
    GJC_TRY(gjc_commit_new_number(&commit, error));
    GJC_TRY(check_may_commit(transaction, error));
    for (size_t i = 0, prepared = 0; prepared < count; i++) {
        gjc_store_member *member = &transaction->members[i];
        if (!changes_record(member))
            continue;
        gjc_slot slot = next_slot(member, member->value.data, member->value.length, false);
        slot.commit = commit;
        GJC_TRY(gjc_write_prepare(&writes[prepared++], &member->entry, &slot, error));
    }
    return gjc_commit_writes(commit, writes, count, (gjc_write_guard){check_may_commit, transaction}, error);
}

static gjc_status commit_several(gjc_store_transaction *transaction, size_t count, gjc_error **error)
{
    GJC_AUTO_FREE gjc_write *writes = gjc_os_alloc(count * sizeof *writes);
    if (!writes)
        return gjc_fail_memory(error);
    const gjc_status status = prepare_and_commit(transaction, writes, count, error);
    for (size_t i = 0; i < count; i++)
        gjc_write_clear(&writes[i]);
    return status;
}

static gjc_status prepare_erases(const gjc_store_transaction *transaction, gjc_error **error)
{
    for (size_t i = 0; i < transaction->count; i++) {
        const gjc_store_member *member = &transaction->members[i];
        if (!member->erases)
            continue;
        GJC_TRY(gjc_lock_verify(transaction->locks[i], error));
        gjc_entry_discard_staged(&member->entry);
        /* This changes no record, but may repeat an erase whose sync failed. */
        if (!changes_record(member))
            GJC_TRY(gjc_path_sync_or_fail(member->scope_path.data, error));
    }
    return GJC_OK;
}

static gjc_status commit(gjc_store_transaction *transaction, uint32_t flags, gjc_error **error)
{
    GJC_REQUIRE_FLAGS(flags, GJC_STORE_OPERATOR, error);
    GJC_AUTO_VIOLATIONS violations = {.rules = gjc_store_rules_for(&transaction->rules, flags)};
    gjc_store_member *changed = NULL;
    size_t count = 0;
    for (gjc_store_member *member = transaction->members; member < transaction->members + transaction->count;
         member++) {
        if (!changes_record(member))
            continue;
        GJC_TRY(gjc_store_find_violations(&violations, member->key, member->entry.record, member->value.data,
                                          member->value.length, error));
        changed = member;
        count++;
    }
    GJC_TRY(gjc_store_refuse(&violations, error));
    GJC_TRY(prepare_erases(transaction, error));
    if (count > 1)
        return commit_several(transaction, count, error);
    if (!changed)
        return check_may_commit(transaction, error);
    const gjc_slot slot = next_slot(changed, changed->value.data, changed->value.length, false);
    return changed->erases ? erase_member(transaction, changed, error)
                           : write_member(transaction, changed, &slot, error);
}

gjc_status gjc_store_transaction_commit(gjc_store_transaction *transaction, uint32_t flags, gjc_error **error)
{
    GJC_TRY(require_open(transaction, error));
    GJC_LIMIT_RETRIES(gjc_deadline_remaining_ms(&transaction->commit_deadline), transaction->cancel);
    const gjc_status status = commit(transaction, flags, error);
    unlock(transaction);
    return status;
}
