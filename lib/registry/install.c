/* Adding, replacing and removing bundles. Each change makes all of its checks before it alters anything. */
#include "base/path.h"
#include "file/lookup.h"
#include "registry/collisions.h"
#include "registry/copy.h"
#include "registry/entry.h"
#include "registry/policy.h"
#include "registry/transaction.h"

static gjc_status note(gjc_registry_transaction *transaction, const char *path,
                       enum gjc_commit_outcome outcome, const char *reason, gjc_error **error)
{
    return gjc_object_set(transaction->notes, path,
                          json_pack("[io]", (int)outcome, reason ? gjc_json_lossy_text(reason) : json_null()),
                          error);
}

/* The type is GJC_OS_TYPE_UNKNOWN if the name does not exist. */
static gjc_status type_in_root(const gjc_registry_transaction *transaction, const char *child,
                               enum gjc_os_type *type, gjc_error **error)
{
    GJC_AUTO_FREE char *path = gjc_path_join(transaction->root.directory, child);
    gjc_os_stat status = {0};
    const gjc_os_result result =
        path ? gjc_file_stat_name(GJC_OS_CWD, path, &status) : GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    *type = status.type;
    return result < 0 && !gjc_os_is(result, GJC_OS_ABSENT)
               ? gjc_fail_os(error, result, path, "cannot examine %s in %s", child,
                             transaction->root.directory)
               : GJC_OK;
}

static const char *other_user_of(const gjc_registry_transaction *transaction, const char *child,
                                 const char *name)
{
    return gjc_plugin_refs_find_other(json_object_get(transaction->list.users, child), name, NULL);
}

static bool is_in_directory(const gjc_registry_transaction *transaction, const json_t *entry,
                            const char *child)
{
    char own[GJC_FILE_NAME_SIZE];
    return gjc_plugin_locate(&transaction->root, entry, own) == GJC_ROOT_CHILD && strcmp(own, child) == 0;
}

static bool is_absent(const char *path)
{
    gjc_os_stat status;
    return gjc_os_is(gjc_file_stat_name(GJC_OS_CWD, path, &status), GJC_OS_ABSENT);
}

/* Decides whether an entry's directory goes or stays. An unregistered bundle has no recorded files, so none
 * of them is deleted. */
static gjc_status plan_removal(gjc_registry_transaction *transaction, const json_t *entry,
                               bool is_unregistered, gjc_error **error)
{
    const char *path = json_string_value(json_object_get(entry, "pluginRoot"));
    char child[GJC_FILE_NAME_SIZE];
    json_object_del(transaction->notes, path);
    if (gjc_plugin_locate(&transaction->root, entry, child) != GJC_ROOT_CHILD)
        return is_absent(path)
                   ? note(transaction, path, GJC_COMMIT_MISSING, NULL, error)
                   : note(transaction, path, GJC_COMMIT_KEPT, "it does not lie directly in the root", error);
    if (other_user_of(transaction, child, gjc_plugin_name(entry)))
        return note(transaction, path, GJC_COMMIT_KEPT, "another plugin uses it", error);
    if (json_object_del(transaction->journal.arriving, child) == 0 ||
        json_object_get(transaction->journal.leaving, child))
        return GJC_OK;
    enum gjc_os_type type;
    GJC_TRY(type_in_root(transaction, child, &type, error));
    if (type != GJC_OS_TYPE_DIRECTORY && type != GJC_OS_TYPE_UNKNOWN)
        return note(transaction, path, GJC_COMMIT_KEPT, "it is not a real directory", error);
    return gjc_journal_leave(&transaction->journal, child, is_unregistered ? NULL : entry, error);
}

/* Unregisters every bundle of that name, and removes all but the one in the directory `spared`. */
static gjc_status unregister(gjc_registry_transaction *transaction, const char *name, const char *spared,
                             gjc_error **error)
{
    GJC_AUTO_JSON entries = gjc_entry_list_find(&transaction->list, name);
    if (!entries)
        return gjc_fail_memory(error);
    for (int is_unregistered = 0; is_unregistered <= 1; is_unregistered++)
        GJC_EACH_ITEM (entry,
                       is_unregistered ? json_object_get(transaction->list.unregistered, name) : entries)
            if (!spared || !is_in_directory(transaction, entry, spared))
                GJC_TRY(plan_removal(transaction, entry, is_unregistered, error));
    json_object_del(transaction->list.unregistered, name);
    return gjc_entry_list_set(&transaction->list, name, NULL, error);
}

gjc_status gjc_registry_transaction_remove(gjc_registry_transaction *transaction, const char *name,
                                           gjc_error **error)
{
    GJC_REQUIRE(transaction && name, error);
    GJC_TRY(gjc_transaction_check_open(transaction, error));
    GJC_TRY(gjc_entry_list_index_directories(&transaction->list, error));
    GJC_AUTO_JSON entries = gjc_entry_list_find_all(&transaction->list, name);
    if (json_array_size(entries) == 0)
        return entries ? gjc_transaction_fail_not_installed(transaction, name, error)
                       : gjc_fail_memory(error);
    return gjc_transaction_applied(transaction, unregister(transaction, name, NULL, error));
}

struct installation {
    gjc_bundle bundle;
    bool replaces;
    char *source;
    char child[GJC_FILE_NAME_SIZE];
    char *directory; /* <root>/<child> */
    bool is_in_place;
    char *slot; /* where the copy waits */
    json_t *same_name;
    char *placeholder; /* the name of the directory's entry, if it was registered after a failed compile */
};

static void clear_installation(struct installation *job)
{
    gjc_bundle_clear(&job->bundle);
    gjc_os_free(job->source);
    gjc_os_free(job->directory);
    gjc_os_free(job->slot);
    json_decref(job->same_name);
    gjc_os_free(job->placeholder);
}

static gjc_status choose_directory(const gjc_registry_transaction *transaction, struct installation *job,
                                   gjc_error **error)
{
    enum gjc_os_type type = GJC_OS_TYPE_UNKNOWN;
    if (gjc_plugin_root_locate(&transaction->root, job->source, true, job->child) == GJC_ROOT_CHILD &&
        !json_object_get(transaction->journal.arriving, job->child))
        GJC_TRY(type_in_root(transaction, job->child, &type, error));
    job->is_in_place = type == GJC_OS_TYPE_DIRECTORY;
    if (!job->is_in_place) {
        size_t length = strlen(job->bundle.name);
        while (job->bundle.name[length - 1] == '-')
            length--;
        memcpy(job->child, job->bundle.name, length);
        job->child[length] = '\0';
    }
    if (!(job->directory = gjc_path_join(transaction->root.directory, job->child)))
        return gjc_fail_memory(error);
    if (!gjc_utf8_is_valid(job->directory, strlen(job->directory)))
        return gjc_fail(error, GJC_ERR_UNSUPPORTED, job->directory,
                        "a registry cannot hold the path %s, which is not UTF-8", job->directory);
    return GJC_OK;
}

static bool is_placeholder(const gjc_registry_transaction *transaction, const struct installation *job,
                           const json_t *entry)
{
    return job->is_in_place && gjc_member_is(entry, "manifestHash", "") &&
           is_in_directory(transaction, entry, job->child);
}

static gjc_status check_name(const gjc_registry_transaction *transaction, struct installation *job,
                             gjc_error **error)
{
    const char *name = job->bundle.name;
    if (!(job->same_name = gjc_entry_list_find_all(&transaction->list, name)))
        return gjc_fail_memory(error);
    if (job->replaces)
        return json_array_size(job->same_name) > 0
                   ? GJC_OK
                   : gjc_transaction_fail_not_installed(transaction, name, error);
    const size_t registered = json_array_size(job->same_name) -
                              json_array_size(json_object_get(transaction->list.unregistered, name));
    GJC_EACH_ITEM (entry, job->same_name) {
        const bool is_itself =
            entry_index >= registered && job->is_in_place && is_in_directory(transaction, entry, job->child);
        if (!is_itself && !is_placeholder(transaction, job, entry))
            return gjc_fail_coded(error, GJC_ERR_EXISTS, "already_installed_use_upgrade", job->source,
                                  "the %s scope has a plugin named %s already, in %s; replace it instead",
                                  transaction->root.scope, name,
                                  json_string_value(json_object_get(entry, "pluginRoot")));
    }
    return GJC_OK;
}

static gjc_status check_directory(const gjc_registry_transaction *transaction, struct installation *job,
                                  gjc_error **error)
{
    const char *other = other_user_of(transaction, job->child, job->bundle.name);
    if (other) {
        GJC_AUTO_JSON entries = gjc_entry_list_find(&transaction->list, other);
        if (!entries)
            return gjc_fail_memory(error);
        if (json_array_size(entries) != 1 || !is_placeholder(transaction, job, json_array_get(entries, 0)))
            return gjc_fail_coded(error, GJC_ERR_EXISTS, "install_conflict", job->directory,
                                  "%s belongs to the plugin %s", job->directory, other);
        return gjc_text_set(&job->placeholder, other, error);
    }
    if (job->is_in_place || json_object_get(transaction->journal.leaving, job->child))
        return GJC_OK;
    enum gjc_os_type type;
    GJC_TRY(type_in_root(transaction, job->child, &type, error));
    bool is_free = type == GJC_OS_TYPE_UNKNOWN &&
                   !gjc_word_is_among(job->child, GJC_WORDS(GJC_ROOT_FILE, GJC_ROOT_LOCK));
    GJC_EACH_ITEM (entry, job->same_name)
        is_free =
            is_free || (type == GJC_OS_TYPE_DIRECTORY && is_in_directory(transaction, entry, job->child));
    return is_free ? GJC_OK
                   : gjc_fail_coded(error, GJC_ERR_EXISTS, "install_conflict", job->directory,
                                    "the plugin %s would go to %s, and something else has that name",
                                    job->bundle.name, job->directory);
}

/* As in gjc's upgrade, what the user disabled stays disabled if it still exists. */
static gjc_status inherit(json_t *entry, const json_t *former, const gjc_bundle *bundle, gjc_error **error)
{
    GJC_AUTO_JSON by_id = gjc_surfaces_by_id(bundle->surfaces);
    GJC_AUTO_JSON disabled = json_array();
    if (!by_id || !disabled)
        return gjc_fail_memory(error);
    GJC_EACH_ITEM (id, json_object_get(former, "disabledSurfaceIds"))
        if (bundle->deferred || json_object_get(by_id, gjc_json_as_text(id)))
            GJC_TRY(gjc_array_append(disabled, json_incref(id), error));
    json_t *installed_at = json_object_get(former, "installedAt");
    if (json_is_string(installed_at))
        GJC_TRY(gjc_object_set(entry, "installedAt", json_incref(installed_at), error));
    GJC_TRY(gjc_object_set(entry, "enabled", json_boolean(gjc_plugin_is_enabled(former)), error));
    return gjc_object_set(entry, "disabledSurfaceIds", gjc_json_sorted_set(disabled), error);
}

static gjc_status register_bundle(gjc_registry_transaction *transaction, const struct installation *job,
                                  gjc_error **error)
{
    const gjc_bundle *bundle = &job->bundle;
    char now[GJC_OS_TIMESTAMP_SIZE];
    GJC_TRY(gjc_plugin_now(now, error));
    GJC_AUTO_JSON entries =
        json_pack("[o]", gjc_plugin_new(bundle, transaction->root.scope, job->directory, job->source, now));
    if (!entries)
        return gjc_fail_memory(error);
    if (job->replaces)
        GJC_TRY(inherit(json_array_get(entries, 0), json_array_get(job->same_name, 0), bundle, error));
    if (job->placeholder)
        GJC_TRY(gjc_entry_list_set(&transaction->list, job->placeholder, NULL, error));
    GJC_TRY(unregister(transaction, bundle->name, job->is_in_place ? job->child : NULL, error));
    if (job->is_in_place)
        json_object_del(transaction->journal.leaving, job->child);
    else
        GJC_TRY(gjc_journal_arrive(&transaction->journal, job->child, job->slot, bundle->files, error));
    GJC_TRY(gjc_entry_list_set(&transaction->list, bundle->name, entries, error));
    GJC_TRY(gjc_entry_list_declare(&transaction->list, json_array_get(entries, 0), bundle->surfaces, error));
    return note(transaction, job->directory, bundle->deferred ? GJC_COMMIT_DEFERRED : GJC_COMMIT_ADDED,
                bundle->deferred, error);
}

static gjc_status install(gjc_registry_transaction *transaction, const char *directory, bool replaces,
                          gjc_error **error)
{
    __attribute__((cleanup(clear_installation))) struct installation job = {.replaces = replaces};
    GJC_TRY(gjc_transaction_check_open(transaction, error));
    GJC_TRY(gjc_bundle_compile(directory, &job.bundle, error));
    GJC_TRY(gjc_bundle_check_servers(&job.bundle, error));
    if (job.bundle.unread_subskill)
        return gjc_fail(
            error, GJC_ERR_UNSUPPORTED, job.bundle.root,
            "cannot check %s for collisions, as the frontmatter of %s is incomplete or not plain YAML",
            job.bundle.root, job.bundle.unread_subskill);
    GJC_TRY(gjc_text_set(&job.source, job.bundle.root, error));
    GJC_TRY(gjc_transaction_exclude_installers(transaction, error));
    GJC_TRY(gjc_entry_list_index_declarations(&transaction->list, &transaction->other, error));
    GJC_TRY(choose_directory(transaction, &job, error));
    GJC_TRY(check_name(transaction, &job, error));
    GJC_TRY(check_directory(transaction, &job, error));
    GJC_TRY(gjc_collisions_check(transaction->list.declarations, &job.bundle, job.placeholder, error));
    if (!job.is_in_place) {
        GJC_TRY(gjc_journal_new_slot(&transaction->journal, &job.slot, error));
        GJC_TRY(gjc_bundle_copy(&job.bundle, job.slot, error));
    }
    return gjc_transaction_applied(transaction, register_bundle(transaction, &job, error));
}

gjc_status gjc_registry_transaction_add(gjc_registry_transaction *transaction, const char *directory,
                                        gjc_error **error)
{
    GJC_REQUIRE(transaction && directory, error);
    return install(transaction, directory, false, error);
}

gjc_status gjc_registry_transaction_replace(gjc_registry_transaction *transaction, const char *directory,
                                            gjc_error **error)
{
    GJC_REQUIRE(transaction && directory, error);
    return install(transaction, directory, true, error);
}
