#include "registry/transaction.h"

#include "base/deadline.h"
#include "base/path.h"
#include "base/report.h"
#include "registry/snapshot.h"

/* A user's root is <home>/.gjc/agent/gjc-plugins, and taking its lock may have made the last three. */
#define NEW_ANCESTORS_MAX 3

GJC_DEFINE_AUTO(gjc_registry_txn);

static gjc_status new_txn(const gjc_registry_options *options, int32_t scope, gjc_registry_txn **txn,
                          gjc_error **error)
{
    GJC_AUTO(gjc_registry_txn) made = gjc_os_alloc(sizeof *made);
    if (!made || !(made->notes = json_object()))
        return gjc_fail_memory(error);
    GJC_TRY(gjc_plugin_root_find(options, scope, &made->root, error));
    GJC_TRY(gjc_plugin_root_find_if_any(options, GJC_REGISTRY_BOTH - scope, &made->other, error));
    if (made->other.directory && strcmp(made->other.directory, made->root.directory) == 0)
        gjc_plugin_root_clear(&made->other);
    /* Every installer takes the user's lock, gjc's too, so that one alone keeps them all out. */
    made->excludes_installers = scope == GJC_REGISTRY_USER || !made->other.directory;
    GJC_TRY(gjc_journal_start(&made->journal, &made->root, error));
    *txn = GJC_TAKE(made);
    return GJC_OK;
}

static gjc_status lock_user(gjc_registry_txn *txn, const gjc_registry_options *options, int64_t timeout_ms,
                            gjc_error **error)
{
    if (txn->excludes_installers)
        return GJC_OK;
    GJC_AUTO(gjc_error) caught = NULL;
    const gjc_status status =
        gjc_plugin_root_lock(&txn->other, options, timeout_ms, &txn->user_lock, &caught);
    /* Where this user may not lock, none of their installers can run. */
    txn->excludes_installers = status == GJC_OK || status == GJC_ERR_PERMISSION;
    return txn->excludes_installers ? GJC_OK : gjc_error_forward(error, &caught);
}

/* Waiting here, with the project's lock in hand, could deadlock with those who lock in the usual order. */
gjc_status gjc_txn_exclude_installers(gjc_registry_txn *txn, gjc_error **error)
{
    GJC_TRY(gjc_lock_verify(txn->lock, error));
    return lock_user(txn, NULL, 0, error);
}

static gjc_status load(gjc_registry_txn *txn, gjc_error **error)
{
    GJC_TRY(gjc_document_load(&txn->root, &txn->document, error));
    txn->roster = (gjc_roster){.root = &txn->root, .plugins = txn->document.plugins};
    txn->stored = gjc_value_copy(txn->document.plugins);
    return txn->stored ? gjc_journal_recover(&txn->root, txn->stored, error) : gjc_fail_memory(error);
}

gjc_status gjc_registry_begin(const gjc_registry_options *options, int32_t scope, uint32_t flags,
                              int64_t timeout_ms, gjc_registry_txn **txn, gjc_error **error)
{
    GJC_REQUIRE(txn, error);
    GJC_REQUIRE_FLAGS(flags, GJC_REGISTRY_ONE_LOCK, error);
    gjc_deadline deadline;
    GJC_AUTO(gjc_registry_txn) made = NULL;
    GJC_TRY(gjc_deadline_start(&deadline, timeout_ms, NULL, error));
    GJC_TRY(new_txn(options, scope, &made, error));
    if (!(flags & GJC_REGISTRY_ONE_LOCK))
        GJC_TRY(lock_user(made, options, timeout_ms, error));
    GJC_TRY(
        gjc_plugin_root_lock(&made->root, options, gjc_deadline_remaining_ms(&deadline), &made->lock, error));
    GJC_TRY(load(made, error));
    *txn = GJC_TAKE(made);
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
                                        gjc_registry_txn **txn, gjc_error **error)
{
    GJC_REQUIRE(lock && txn, error);
    GJC_AUTO(gjc_registry_txn) made = NULL;
    GJC_TRY(new_txn(options, scope, &made, error));
    GJC_TRY(check_lock(&made->root, lock, error));
    GJC_TRY(load(made, error));
    made->lock = lock;
    *txn = GJC_TAKE(made);
    return GJC_OK;
}

gjc_status gjc_txn_check_open(const gjc_registry_txn *txn, gjc_error **error)
{
    return txn->lock ? GJC_OK
                     : gjc_fail(error, GJC_ERR_STATE, NULL, "the transaction is finished; begin another");
}

gjc_status gjc_registry_txn_read(const gjc_registry_txn *txn, gjc_registry **registry, gjc_error **error)
{
    GJC_REQUIRE(txn && registry, error);
    GJC_TRY(gjc_txn_check_open(txn, error));
    GJC_AUTO(gjc_registry) made = NULL;
    GJC_TRY(gjc_registry_new(txn->document.plugins, &made, error));
    GJC_TRY(
        gjc_text_set(&made->unsaved, txn->is_changed ? "the transaction is not committed yet" : NULL, error));
    *registry = GJC_TAKE(made);
    return GJC_OK;
}

/* Without the lock, in a forked child too, the files are another's. What fails here is left to the next
 * transaction. */
static void finish(gjc_registry_txn *txn, bool rolls_back)
{
    gjc_roster_clear(&txn->roster);
    if (rolls_back && txn->lock && txn->journal.slots > 0 && gjc_lock_verify(txn->lock, NULL) == GJC_OK)
        (void)gjc_journal_recover(&txn->root, txn->stored, NULL);
    gjc_lock_free(GJC_TAKE(txn->lock));
    gjc_lock_free(GJC_TAKE(txn->user_lock));
}

gjc_status gjc_txn_applied(gjc_registry_txn *txn, gjc_status status)
{
    txn->is_changed = true;
    if (status != GJC_OK)
        finish(txn, true);
    return status;
}

static gjc_status start_report(const gjc_registry_txn *txn, gjc_report **report, gjc_error **error)
{
    static const char *const outcomes[] = {"added", "deferred", "removed", "kept", "missing", NULL};
    GJC_TRY(gjc_report_new(outcomes, report, error));
    GJC_EACH_MEMBER (pair, txn->notes) {
        const json_t *note = json_object_iter_value(pair);
        GJC_TRY(gjc_report_add(*report, (size_t)json_integer_value(json_array_get(note, 0)),
                               json_object_iter_key(pair), json_string_value(json_array_get(note, 1)),
                               error));
    }
    return GJC_OK;
}

static gjc_status sync_ancestors(const gjc_plugin_root *root, gjc_error **error)
{
    GJC_AUTO_FREE char *path = gjc_text_copy(root->directory);
    if (!path)
        return gjc_fail_memory(error);
    for (int level = 0; level < NEW_ANCESTORS_MAX && *path; level++) {
        *strrchr(path, '/') = '\0';
        const int result = gjc_path_sync_directory(GJC_OS_CWD, *path ? path : "/");
        if (result < 0 && gjc_status_of(result) != GJC_ERR_PERMISSION)
            return gjc_fail_os(error, result, path, "cannot sync %s", path);
    }
    return GJC_OK;
}

static gjc_status write_changes(gjc_registry_txn *txn, gjc_report *report, gjc_error **error)
{
    if (txn->document.status.type != GJC_OS_TYPE_FILE)
        GJC_TRY(sync_ancestors(&txn->root, error));
    if (txn->user_lock)
        GJC_TRY(gjc_lock_verify(txn->user_lock, error));
    /* gjc's updates write these three keys and no others. */
    GJC_AUTO_JSON content =
        json_pack("{sf ss sO}", "version", 1.0, "scope", txn->root.scope, "plugins", txn->document.plugins);
    if (!content)
        return gjc_fail_memory(error);
    const gjc_document next = {content, txn->document.plugins, txn->document.status};
    return txn->journal.slots > 0
               ? gjc_journal_commit(&txn->journal, txn->stored, &next, txn->lock, report, error)
               : gjc_document_save(&txn->root, &next, txn->lock, error);
}

gjc_status gjc_registry_txn_commit(gjc_registry_txn *txn, gjc_report **report, gjc_error **error)
{
    GJC_REQUIRE(txn, error);
    GJC_TRY(gjc_txn_check_open(txn, error));
    GJC_AUTO(gjc_report) made = NULL;
    gjc_status status = start_report(txn, &made, error);
    if (status == GJC_OK && txn->is_changed)
        status = write_changes(txn, made, error);
    finish(txn, status == GJC_OK ? !txn->is_changed : status != GJC_ERR_INCOMPLETE);
    if (status == GJC_OK && report)
        *report = GJC_TAKE(made);
    return status;
}

void gjc_registry_txn_free(gjc_registry_txn *txn)
{
    if (!txn)
        return;
    finish(txn, true);
    gjc_journal_clear(&txn->journal);
    json_decref(txn->stored);
    gjc_document_clear(&txn->document);
    gjc_plugin_root_clear(&txn->root);
    gjc_plugin_root_clear(&txn->other);
    json_decref(txn->notes);
    gjc_os_free(txn);
}
