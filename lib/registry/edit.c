/* The changes that touch entries and no files. */
#include "registry/entry.h"
#include "registry/shape.h"
#include "registry/transaction.h"

#define DEPTH_OF_ENTRY 2

static bool is_quarantined(const json_t *entry, const char *surface)
{
    GJC_EACH_ITEM (record, json_object_get(entry, "quarantine"))
        if (!surface || gjc_member_is(record, "surfaceId", surface))
            return true;
    return false;
}

/* Until the commit, an added bundle is in the work directory, and the root still has the one it replaces. */
static gjc_status surfaces_of(const gjc_registry_transaction *transaction, const json_t *entry,
                              json_t **surfaces, gjc_error **error)
{
    const char *directory = gjc_member_text(entry, "pluginRoot");
    GJC_AUTO_FREE char *copy = NULL;
    char child[GJC_FILE_NAME_SIZE];
    if (gjc_plugin_root_locate(&transaction->root, directory, true, child) == GJC_ROOT_CHILD)
        GJC_TRY(gjc_journal_find_copy(&transaction->journal, child, &copy, error));
    return gjc_plugin_surfaces(entry, copy ? copy : directory, surfaces, error);
}

struct toggle {
    const gjc_registry_transaction *transaction;
    const char *surface; /* NULL for the whole plugin */
    bool enabled;
    bool is_found; /* in any of the entries */
    bool is_changed;
};

/* Leaves *disabled NULL if the list stays as it is. */
static gjc_status toggle_surface(const json_t *entry, struct toggle *job, json_t **disabled,
                                 gjc_error **error)
{
    GJC_AUTO_JSON surfaces = NULL;
    GJC_TRY(surfaces_of(job->transaction, entry, &surfaces, error));
    GJC_AUTO_JSON by_id = gjc_surfaces_by_id(surfaces);
    GJC_AUTO_JSON ids = json_array();
    if (!by_id || !ids)
        return gjc_fail_memory(error);
    bool was_enabled = true;
    GJC_EACH_ITEM (id, json_object_get(entry, "disabledSurfaceIds")) {
        if (gjc_word_is_among(gjc_json_as_text(id), GJC_WORDS(job->surface)))
            was_enabled = false;
        else
            GJC_TRY(gjc_array_append(ids, json_incref(id), error));
    }
    /* A partial entry may have inherited a disabled surface that it does not have. */
    if (was_enabled && !json_object_get(by_id, job->surface))
        return GJC_OK;
    job->is_found = true;
    if (was_enabled == job->enabled)
        return GJC_OK;
    if (!job->enabled)
        GJC_TRY(gjc_array_append(ids, json_string(job->surface), error));
    *disabled = gjc_json_sorted_set(ids);
    return *disabled ? GJC_OK : gjc_fail_memory(error);
}

/* Appends the entry to `results` as it should be, which is a copy if it has to change. */
static gjc_status toggle_entry(json_t *entry, struct toggle *job, json_t *results, gjc_error **error)
{
    GJC_AUTO_JSON value = NULL;
    if (job->surface)
        GJC_TRY(toggle_surface(entry, job, &value, error));
    else if (json_object_get(entry, "enabled") != json_boolean(job->enabled))
        value = json_boolean(job->enabled);
    if (job->enabled && is_quarantined(entry, job->surface))
        return gjc_fail_coded(
            error, GJC_ERR_REFUSED, "quarantined", NULL,
            "Gajae Code has quarantined %s, so it cannot be enabled until the plugin is replaced",
            job->surface ? job->surface : gjc_plugin_name(entry));
    if (!value)
        return gjc_array_append(results, json_incref(entry), error);
    char now[GJC_OS_TIMESTAMP_SIZE];
    GJC_TRY(gjc_plugin_now(now, error));
    GJC_AUTO_JSON copy = gjc_json_shallow_copy(entry);
    GJC_TRY(gjc_object_set(copy, job->surface ? "disabledSurfaceIds" : "enabled", GJC_TAKE(value), error));
    GJC_TRY(gjc_object_set(copy, "updatedAt", json_string(now), error));
    job->is_changed = true;
    return gjc_array_append(results, GJC_TAKE(copy), error);
}

static gjc_status toggle(gjc_registry_transaction *transaction, const char *name, const char *surface,
                         bool enabled, gjc_error **error)
{
    GJC_TRY(gjc_transaction_check_open(transaction, error));
    /* gjc loads an unregistered bundle like any other, even if an entry has the same name. */
    GJC_TRY(gjc_entry_list_discover(&transaction->list, error));
    GJC_AUTO_JSON entries = gjc_entry_list_find_all(&transaction->list, name);
    GJC_AUTO_JSON results = json_array();
    if (!entries || !results)
        return gjc_fail_memory(error);
    if (json_array_size(entries) == 0)
        return gjc_transaction_fail_not_installed(transaction, name, error);
    struct toggle job = {.transaction = transaction, .surface = surface, .enabled = enabled};
    GJC_EACH_ITEM (entry, entries)
        GJC_TRY(toggle_entry(entry, &job, results, error));
    if (surface && !job.is_found)
        return gjc_fail_coded(
            error, GJC_ERR_NOT_FOUND, "surface_unknown", NULL,
            "the plugin %s has no surface with the id %s; an id is such as tool:NAME or mcp:NAME", name,
            surface);
    if (!job.is_changed && !transaction->has_moved)
        return GJC_OK;
    json_object_del(transaction->list.unregistered, name);
    return gjc_transaction_applied(transaction, gjc_entry_list_set(&transaction->list, name, results, error));
}

gjc_status gjc_registry_transaction_enable(gjc_registry_transaction *transaction, const char *name,
                                           const char *surface, gjc_error **error)
{
    GJC_REQUIRE(transaction && name, error);
    return toggle(transaction, name, surface, true, error);
}

gjc_status gjc_registry_transaction_disable(gjc_registry_transaction *transaction, const char *name,
                                            const char *surface, gjc_error **error)
{
    GJC_REQUIRE(transaction && name, error);
    return toggle(transaction, name, surface, false, error);
}

static gjc_status store(gjc_registry_transaction *transaction, json_t *entry, const json_t *surfaces,
                        gjc_error **error)
{
    const char *name = gjc_plugin_name(entry);
    GJC_AUTO_JSON entries = json_pack("[O]", entry);
    GJC_TRY(entries ? gjc_entry_list_set(&transaction->list, name, NULL, error) : gjc_fail_memory(error));
    /* A directory that was to be removed stays, now that an entry needs it again. */
    char child[GJC_FILE_NAME_SIZE];
    if (gjc_plugin_locate(&transaction->root, entry, child) != GJC_ROOT_OUTSIDE &&
        !json_object_get(transaction->journal.arriving, child))
        json_object_del(transaction->journal.leaving, child);
    GJC_TRY(gjc_entry_list_set(&transaction->list, name, entries, error));
    return gjc_entry_list_declare(&transaction->list, entry, surfaces, error);
}

gjc_status gjc_registry_transaction_put(gjc_registry_transaction *transaction, const char *json,
                                        size_t length, gjc_error **error)
{
    GJC_REQUIRE(transaction && json, error);
    GJC_TRY(gjc_transaction_check_open(transaction, error));
    if (length > GJC_DOCUMENT_MAX)
        return gjc_fail(error, GJC_ERR_LIMIT, NULL, "the entry is larger than a registry's limit of 64 MiB");
    GJC_AUTO_JSON entry = NULL;
    GJC_TRY(gjc_json_parse(json, length, NULL, &entry, error));
    GJC_TRY(gjc_plugins_check_entry(entry, transaction->root.scope, error));
    if (gjc_json_depth(entry) > GJC_JSON_DEPTH_MAX - DEPTH_OF_ENTRY)
        return gjc_fail(error, GJC_ERR_LIMIT, NULL, "the entry would nest a registry deeper than %d levels",
                        GJC_JSON_DEPTH_MAX);
    if (!gjc_member_text(entry, "name"))
        return gjc_fail(error, GJC_ERR_INVALID, NULL, "the entry's name has a NUL in it");
    GJC_AUTO_JSON surfaces = NULL;
    if (transaction->list.declarations)
        GJC_TRY(surfaces_of(transaction, entry, &surfaces, error));
    return gjc_transaction_applied(transaction, store(transaction, entry, surfaces, error));
}
