/* The changes that bring bundles in and take them out. Each checks all that can refuse it before it acts. */
#include "base/path.h"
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

/* GJC_OS_TYPE_UNKNOWN stands for nothing. */
static gjc_status type_in_root(const gjc_registry_transaction *transaction, const char *child,
                               enum gjc_os_type *type, gjc_error **error)
{
    GJC_AUTO_FREE char *path = gjc_path_join(transaction->root.directory, child);
    gjc_os_stat status = {0};
    const gjc_os_result result =
        path ? gjc_os_stat_link(GJC_OS_CWD, path, &status) : GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    *type = status.type;
    return result < 0 && !gjc_os_is(result, GJC_OS_ABSENT)
               ? gjc_fail_os(error, result, path, "cannot examine %s in %s", child,
                             transaction->root.directory)
               : GJC_OK;
}

static const char *rival_in(const gjc_registry_transaction *transaction, const char *child, const char *name)
{
    return gjc_collisions_rival(json_object_get(transaction->roster.users, child), name, NULL);
}

static bool lies_in(const gjc_registry_transaction *transaction, const json_t *entry, const char *child)
{
    char own[GJC_FILE_NAME_SIZE];
    return gjc_plugin_locate(&transaction->root, entry, own) == GJC_ROOT_CHILD && strcmp(own, child) == 0;
}

static bool is_absent(const char *path)
{
    gjc_os_stat status;
    return gjc_os_is(gjc_os_stat_link(GJC_OS_CWD, path, &status), GJC_OS_ABSENT);
}

/* Decides what becomes of an entry's directory. A stray's files were never recorded, so all are kept. */
static gjc_status retire(gjc_registry_transaction *transaction, const json_t *entry, bool is_stray,
                         gjc_error **error)
{
    const char *path = json_string_value(json_object_get(entry, "pluginRoot"));
    char child[GJC_FILE_NAME_SIZE];
    json_object_del(transaction->notes, path);
    if (gjc_plugin_locate(&transaction->root, entry, child) != GJC_ROOT_CHILD)
        return is_absent(path)
                   ? note(transaction, path, GJC_COMMIT_MISSING, NULL, error)
                   : note(transaction, path, GJC_COMMIT_KEPT, "it does not lie directly in the root", error);
    if (rival_in(transaction, child, gjc_plugin_name(entry)))
        return note(transaction, path, GJC_COMMIT_KEPT, "another plugin uses it", error);
    if (json_object_del(transaction->journal.arriving, child) == 0 ||
        json_object_get(transaction->journal.leaving, child))
        return GJC_OK;
    enum gjc_os_type type;
    GJC_TRY(type_in_root(transaction, child, &type, error));
    if (type != GJC_OS_TYPE_DIRECTORY && type != GJC_OS_TYPE_UNKNOWN)
        return note(transaction, path, GJC_COMMIT_KEPT, "it is not a real directory", error);
    return gjc_journal_leave(&transaction->journal, child, is_stray ? NULL : entry, error);
}

/* Retires every bundle of that name but the one in `spared`. */
static gjc_status unregister(gjc_registry_transaction *transaction, const char *name, const char *spared,
                             gjc_error **error)
{
    GJC_AUTO_JSON entries = gjc_roster_find(&transaction->roster, name);
    if (!entries)
        return gjc_fail_memory(error);
    for (int is_stray = 0; is_stray <= 1; is_stray++)
        GJC_EACH_ITEM (entry, is_stray ? json_object_get(transaction->roster.strays, name) : entries)
            if (!spared || !lies_in(transaction, entry, spared))
                GJC_TRY(retire(transaction, entry, is_stray, error));
    json_object_del(transaction->roster.strays, name);
    return gjc_roster_set(&transaction->roster, name, NULL, error);
}

gjc_status gjc_registry_transaction_remove(gjc_registry_transaction *transaction, const char *name,
                                           gjc_error **error)
{
    GJC_REQUIRE(transaction && name, error);
    GJC_TRY(gjc_transaction_check_open(transaction, error));
    GJC_TRY(gjc_roster_survey(&transaction->roster, error));
    GJC_AUTO_JSON entries = gjc_roster_find_all(&transaction->roster, name);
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
    json_t *namesakes;
    char *placeholder; /* the name under which the directory is registered as one that did not compile */
};

static void clear_installation(struct installation *job)
{
    gjc_bundle_clear(&job->bundle);
    gjc_os_free(job->source);
    gjc_os_free(job->directory);
    gjc_os_free(job->slot);
    json_decref(job->namesakes);
    gjc_os_free(job->placeholder);
}

static gjc_status choose_place(const gjc_registry_transaction *transaction, struct installation *job,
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
           lies_in(transaction, entry, job->child);
}

static gjc_status check_name(const gjc_registry_transaction *transaction, struct installation *job,
                             gjc_error **error)
{
    const char *name = job->bundle.name;
    if (!(job->namesakes = gjc_roster_find_all(&transaction->roster, name)))
        return gjc_fail_memory(error);
    if (job->replaces)
        return json_array_size(job->namesakes) > 0
                   ? GJC_OK
                   : gjc_transaction_fail_not_installed(transaction, name, error);
    const size_t registered =
        json_array_size(job->namesakes) - json_array_size(json_object_get(transaction->roster.strays, name));
    GJC_EACH_ITEM (entry, job->namesakes) {
        const bool is_itself =
            entry_index >= registered && job->is_in_place && lies_in(transaction, entry, job->child);
        if (!is_itself && !is_placeholder(transaction, job, entry))
            return gjc_fail_coded(error, GJC_ERR_EXISTS, "already_installed_use_upgrade", job->source,
                                  "the %s scope has a plugin named %s already, in %s; replace it instead",
                                  transaction->root.scope, name,
                                  json_string_value(json_object_get(entry, "pluginRoot")));
    }
    return GJC_OK;
}

static gjc_status check_place(const gjc_registry_transaction *transaction, struct installation *job,
                              gjc_error **error)
{
    const char *rival = rival_in(transaction, job->child, job->bundle.name);
    if (rival) {
        GJC_AUTO_JSON entries = gjc_roster_find(&transaction->roster, rival);
        if (!entries)
            return gjc_fail_memory(error);
        if (json_array_size(entries) != 1 || !is_placeholder(transaction, job, json_array_get(entries, 0)))
            return gjc_fail_coded(error, GJC_ERR_EXISTS, "install_conflict", job->directory,
                                  "%s belongs to the plugin %s", job->directory, rival);
        return gjc_text_set(&job->placeholder, rival, error);
    }
    if (job->is_in_place || json_object_get(transaction->journal.leaving, job->child))
        return GJC_OK;
    enum gjc_os_type type;
    GJC_TRY(type_in_root(transaction, job->child, &type, error));
    bool is_free = type == GJC_OS_TYPE_UNKNOWN &&
                   !gjc_word_is_among(job->child, GJC_WORDS(GJC_ROOT_FILE, GJC_ROOT_LOCK));
    GJC_EACH_ITEM (entry, job->namesakes)
        is_free = is_free || (type == GJC_OS_TYPE_DIRECTORY && lies_in(transaction, entry, job->child));
    return is_free ? GJC_OK
                   : gjc_fail_coded(error, GJC_ERR_EXISTS, "install_conflict", job->directory,
                                    "the plugin %s would go to %s, and something else has that name",
                                    job->bundle.name, job->directory);
}

/* As gjc's upgrade: what the user switched off stays off, if it still exists. */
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

static gjc_status enter(gjc_registry_transaction *transaction, const struct installation *job,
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
        GJC_TRY(inherit(json_array_get(entries, 0), json_array_get(job->namesakes, 0), bundle, error));
    if (job->placeholder)
        GJC_TRY(gjc_roster_set(&transaction->roster, job->placeholder, NULL, error));
    GJC_TRY(unregister(transaction, bundle->name, job->is_in_place ? job->child : NULL, error));
    if (job->is_in_place)
        json_object_del(transaction->journal.leaving, job->child);
    else
        GJC_TRY(gjc_journal_arrive(&transaction->journal, job->child, job->slot, bundle->files, error));
    GJC_TRY(gjc_roster_set(&transaction->roster, bundle->name, entries, error));
    GJC_TRY(gjc_roster_claim(&transaction->roster, json_array_get(entries, 0), bundle->surfaces, error));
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
    GJC_TRY(gjc_roster_gather_claims(&transaction->roster, &transaction->other, error));
    GJC_TRY(choose_place(transaction, &job, error));
    GJC_TRY(check_name(transaction, &job, error));
    GJC_TRY(check_place(transaction, &job, error));
    GJC_TRY(gjc_collisions_check(transaction->roster.claims, &job.bundle, job.placeholder, error));
    if (!job.is_in_place) {
        GJC_TRY(gjc_journal_new_slot(&transaction->journal, &job.slot, error));
        GJC_TRY(gjc_bundle_copy(&job.bundle, job.slot, error));
    }
    return gjc_transaction_applied(transaction, enter(transaction, &job, error));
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
