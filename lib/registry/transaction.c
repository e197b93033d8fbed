#include "registry/transaction.h"

#include "base/deadline.h"
#include "base/path.h"
#include "base/report.h"
#include "registry/relocation.h"
#include "registry/snapshot.h"

/* A user's root is <home>/.gjc/agent/gjc-plugins, and taking its lock may have made the last three. */
#define NEW_ANCESTORS_MAX 3

GJC_DEFINE_AUTO(gjc_registry_transaction);

static gjc_status new_transaction(const gjc_registry_options *options, int32_t scope,
                                  gjc_registry_transaction **transaction, gjc_error **error)
{
    GJC_AUTO(gjc_registry_transaction) made = gjc_os_alloc(sizeof *made);
    if (!made || !(made->notes = json_object()))
        return gjc_fail_memory(error);
    GJC_TRY(gjc_plugin_root_find(options, scope, &made->root, error));
    GJC_TRY(gjc_plugin_root_find_if_any(options, GJC_REGISTRY_BOTH - scope, &made->other, error));
    if (made->other.directory && (strcmp(made->other.directory, made->root.directory) == 0 ||
                                  gjc_plugin_root_is_at(&made->root, made->other.directory) > 0))
        gjc_plugin_root_clear(&made->other);
    /* Every installer, including gjc's, takes the user's lock, so that lock alone excludes them all. */
    made->excludes_installers = scope == GJC_REGISTRY_USER || !made->other.directory;
    GJC_TRY(gjc_journal_start(&made->journal, &made->root, error));
    *transaction = GJC_TAKE(made);
    return GJC_OK;
}

static gjc_status lock_user(gjc_registry_transaction *transaction, const gjc_registry_options *options,
                            int64_t timeout_ms, gjc_error **error)
{
    if (transaction->excludes_installers)
        return GJC_OK;
    GJC_AUTO(gjc_error) caught = NULL;
    const gjc_status status =
        gjc_plugin_root_lock(&transaction->other, options, timeout_ms, &transaction->user_lock, &caught);
    /* If this user may not take the lock, none of their installers can run either. */
    transaction->excludes_installers = status == GJC_OK || status == GJC_ERR_PERMISSION;
    return transaction->excludes_installers ? GJC_OK : gjc_error_forward(error, &caught);
}

/* Waiting while we hold the project's lock could deadlock with a process that takes the user's lock first. */
gjc_status gjc_transaction_exclude_installers(gjc_registry_transaction *transaction, gjc_error **error)
{
    GJC_TRY(gjc_lock_verify(transaction->lock, error));
    return lock_user(transaction, NULL, 0, error);
}

static gjc_status load(gjc_registry_transaction *transaction, gjc_error **error)
{
    GJC_TRY(gjc_document_load(&transaction->root, &transaction->document, error));
    transaction->list =
        (gjc_entry_list){.root = &transaction->root, .plugins = transaction->document.plugins};
    transaction->stored = gjc_json_shallow_copy(transaction->document.plugins);
    GJC_TRY(transaction->stored ? gjc_journal_recover(&transaction->root, transaction->stored, error)
                                : gjc_fail_memory(error));
    return gjc_relocation_apply(&transaction->root, transaction->document.plugins, &transaction->has_moved,
                                error);
}

gjc_status gjc_registry_begin(const gjc_registry_options *options, int32_t scope, uint32_t flags,
                              int64_t timeout_ms, gjc_registry_transaction **transaction, gjc_error **error)
{
    GJC_REQUIRE(transaction, error);
    GJC_REQUIRE_FLAGS(flags, GJC_REGISTRY_ONE_LOCK, error);
    GJC_LIMIT_RETRIES(timeout_ms, NULL);
    gjc_deadline deadline;
    GJC_AUTO(gjc_registry_transaction) made = NULL;
    GJC_TRY(gjc_deadline_start(&deadline, timeout_ms, NULL, error));
    GJC_TRY(new_transaction(options, scope, &made, error));
    made->timeout_ms = timeout_ms;
    if (!(flags & GJC_REGISTRY_ONE_LOCK))
        GJC_TRY(lock_user(made, options, timeout_ms, error));
    GJC_TRY(
        gjc_plugin_root_lock(&made->root, options, gjc_deadline_remaining_ms(&deadline), &made->lock, error));
    GJC_TRY(load(made, error));
    *transaction = GJC_TAKE(made);
    return GJC_OK;
}

static gjc_status check_lock(const gjc_plugin_root *root, const gjc_lock *lock, gjc_error **error)
{
    GJC_AUTO(gjc_lock) expected = NULL;
    GJC_TRY(gjc_lock_verify(lock, error));
    GJC_TRY(gjc_plugin_root_open_lock(root, &expected, error));
    const char *path = gjc_lock_path(lock);
    gjc_os_stat held;
    if (strcmp(path, gjc_lock_path(expected)) == 0 ||
        (gjc_os_stat_link(GJC_OS_CWD, path, &held) == 0 &&
         gjc_file_is_at(GJC_OS_CWD, gjc_lock_path(expected), &held)))
        return GJC_OK;
    return gjc_fail(error, GJC_ERR_INVALID, path, "%s is not the lock of the %s registry, %s", path,
                    root->scope, gjc_lock_path(expected));
}

gjc_status gjc_registry_begin_with_lock(const gjc_registry_options *options, int32_t scope, gjc_lock *lock,
                                        gjc_registry_transaction **transaction, gjc_error **error)
{
    GJC_REQUIRE(lock && transaction, error);
    GJC_AUTO(gjc_registry_transaction) made = NULL;
    GJC_TRY(new_transaction(options, scope, &made, error));
    GJC_TRY(check_lock(&made->root, lock, error));
    GJC_TRY(load(made, error));
    made->lock = lock;
    *transaction = GJC_TAKE(made);
    return GJC_OK;
}

gjc_status gjc_transaction_check_open(const gjc_registry_transaction *transaction, gjc_error **error)
{
    return transaction->lock
               ? GJC_OK
               : gjc_fail(error, GJC_ERR_STATE, NULL, "the transaction is finished; begin another");
}

gjc_status gjc_registry_transaction_read(const gjc_registry_transaction *transaction, gjc_registry **registry,
                                         gjc_error **error)
{
    GJC_REQUIRE(transaction && registry, error);
    GJC_TRY(gjc_transaction_check_open(transaction, error));
    GJC_AUTO(gjc_registry) made = NULL;
    GJC_TRY(gjc_registry_new(transaction->document.plugins, &made, error));
    GJC_TRY(gjc_text_set(&made->unsaved,
                         transaction->is_changed ? "the transaction is not committed yet" : NULL, error));
    *registry = GJC_TAKE(made);
    return GJC_OK;
}

/* Rolls back only while we hold the lock: otherwise, as in a forked child, the files belong to another
 * process. The next transaction retries whatever fails here. */
static void finish(gjc_registry_transaction *transaction, bool rolls_back)
{
    gjc_entry_list_clear(&transaction->list);
    if (rolls_back && transaction->lock && transaction->journal.slots > 0 &&
        gjc_lock_verify(transaction->lock, NULL) == GJC_OK)
        (void)gjc_journal_recover(&transaction->root, transaction->stored, NULL);
    gjc_lock_free(GJC_TAKE(transaction->lock));
    gjc_lock_free(GJC_TAKE(transaction->user_lock));
}

gjc_status gjc_transaction_applied(gjc_registry_transaction *transaction, gjc_status status)
{
    transaction->is_changed = true;
    if (status != GJC_OK)
        finish(transaction, true);
    return status;
}

static gjc_status start_report(const gjc_registry_transaction *transaction, gjc_report **report,
                               gjc_error **error)
{
    static const char *const outcomes[] = {"added", "deferred", "removed", "kept", "missing", NULL};
    GJC_TRY(gjc_report_new(outcomes, report, error));
    GJC_EACH_MEMBER (pair, transaction->notes) {
        const json_t *note = json_object_iter_value(pair);
        GJC_TRY(gjc_report_add(*report, (size_t)json_integer_value(json_array_get(note, 0)),
                               json_object_iter_key(pair), json_string_value(json_array_get(note, 1)),
                               error));
    }
    return GJC_OK;
}

static gjc_status write_changes(gjc_registry_transaction *transaction, gjc_report *report, gjc_error **error)
{
    if (transaction->document.status.type != GJC_OS_TYPE_FILE)
        GJC_TRY(gjc_path_sync_ancestors(transaction->root.directory, NEW_ANCESTORS_MAX, error));
    if (transaction->user_lock)
        GJC_TRY(gjc_lock_verify(transaction->user_lock, error));
    /* gjc's updates write these three keys and no others. */
    GJC_AUTO_JSON content = json_pack("{sf ss sO}", "version", 1.0, "scope", transaction->root.scope,
                                      "plugins", transaction->document.plugins);
    if (!content)
        return gjc_fail_memory(error);
    const gjc_document next = {content, transaction->document.plugins, transaction->document.status};
    return transaction->journal.slots > 0
               ? gjc_journal_commit(&transaction->journal, transaction->stored, &next, transaction->lock,
                                    report, error)
               : gjc_document_save(&transaction->root, &next, transaction->lock, error);
}

gjc_status gjc_registry_transaction_commit(gjc_registry_transaction *transaction, gjc_report **report,
                                           gjc_error **error)
{
    GJC_REQUIRE(transaction, error);
    GJC_TRY(gjc_transaction_check_open(transaction, error));
    GJC_LIMIT_RETRIES(transaction->timeout_ms, NULL);
    GJC_AUTO(gjc_report) made = NULL;
    gjc_status status = start_report(transaction, &made, error);
    if (status == GJC_OK && transaction->is_changed)
        status = write_changes(transaction, made, error);
    finish(transaction, status == GJC_OK ? !transaction->is_changed : status != GJC_ERR_INCOMPLETE);
    if (status == GJC_OK && report)
        *report = GJC_TAKE(made);
    return status;
}

void gjc_registry_transaction_free(gjc_registry_transaction *transaction)
{
    if (!transaction)
        return;
    finish(transaction, true);
    gjc_journal_clear(&transaction->journal);
    json_decref(transaction->stored);
    gjc_document_clear(&transaction->document);
    gjc_plugin_root_clear(&transaction->root);
    gjc_plugin_root_clear(&transaction->other);
    json_decref(transaction->notes);
    gjc_os_free(transaction);
}
