/* Putting or erasing one record in one call. */
#include "base/text.h"
#include "store/rules.h"
#include "store/transaction.h"

#include <inttypes.h>

/* A NULL value erases. */
static gjc_status change_one(gjc_store_transaction *transaction, const char *value, size_t size,
                             uint32_t flags, gjc_error **error)
{
    const gjc_store_member *member = transaction->selected;
    GJC_AUTO_VIOLATIONS violations = {.rules = gjc_store_rules_for(&transaction->rules, flags)};
    GJC_TRY(gjc_store_find_violations(&violations, member->key, member->entry.record, value, size, error));
    GJC_TRY(gjc_store_refuse(&violations, error));
    return value ? gjc_store_write_now(transaction, value, size, false, error)
                 : gjc_store_erase_now(transaction, error);
}

gjc_status gjc_store_check_expected(const char *key, int64_t found, int64_t expected, gjc_error **error)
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
        GJC_TRY(gjc_file_find_directory(scope_path.data, &may_exist, error));
    }
    if (!may_exist)
        return gjc_store_check_expected(key, GJC_STORE_ABSENT, expected, error);
    GJC_TRY(gjc_store_enter(store, scope, key, timeout_ms, transaction, error));
    return gjc_store_check_expected(key, gjc_record_revision(gjc_store_transaction_record(*transaction)),
                                    expected, error);
}

gjc_status gjc_store_put(gjc_store *store, const char *scope, const char *key, const char *value, size_t size,
                         int64_t expected, uint32_t flags, int64_t timeout_ms, gjc_record **record,
                         gjc_error **error)
{
    GJC_REQUIRE(store && scope && key && value, error);
    GJC_REQUIRE_FLAGS(flags, GJC_STORE_OPERATOR, error);
    GJC_LIMIT_RETRIES(timeout_ms, store->cancel);
    GJC_TRY(gjc_store_check_value(&value, &size, error));
    GJC_AUTO(gjc_store_transaction) transaction = NULL;
    GJC_TRY(enter_expecting(store, scope, key, expected, expected <= GJC_STORE_ABSENT, timeout_ms,
                            &transaction, error));
    GJC_TRY(change_one(transaction, value, size, flags, error));
    if (record)
        *record = GJC_TAKE(transaction->selected->entry.record);
    return GJC_OK;
}

gjc_status gjc_store_erase(gjc_store *store, const char *scope, const char *key, int64_t expected,
                           uint32_t flags, int64_t timeout_ms, size_t *count, gjc_error **error)
{
    GJC_REQUIRE(store && scope && key, error);
    GJC_REQUIRE_FLAGS(flags, GJC_STORE_OPERATOR, error);
    GJC_LIMIT_RETRIES(timeout_ms, store->cancel);
    GJC_AUTO(gjc_store_transaction) transaction = NULL;
    GJC_TRY(enter_expecting(store, scope, key, expected, false, timeout_ms, &transaction, error));
    const bool was_there = gjc_store_transaction_record(transaction) != NULL;
    if (transaction)
        GJC_TRY(change_one(transaction, NULL, 0, flags, error));
    if (count)
        *count = was_there;
    return GJC_OK;
}
