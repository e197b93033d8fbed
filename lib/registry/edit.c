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

/* Leaves *disabled NULL if the list stays as it is. */
static gjc_status toggle_surface(const json_t *entry, const char *surface, bool enabled, json_t **disabled,
                                 gjc_error **error)
{
    GJC_AUTO_JSON by_id = gjc_surfaces_by_id(json_object_get(entry, "surfaces"));
    GJC_AUTO_JSON ids = json_array();
    if (!by_id || !ids)
        return gjc_fail_memory(error);
    if (!json_object_get(by_id, surface))
        return gjc_fail_coded(error, GJC_ERR_NOT_FOUND, "surface_unknown", NULL,
                              "the plugin %s has no surface %s", gjc_plugin_name(entry), surface);
    bool was_enabled = true;
    GJC_EACH_ITEM (id, json_object_get(entry, "disabledSurfaceIds")) {
        if (gjc_word_is_among(gjc_json_as_text(id), GJC_WORDS(surface)))
            was_enabled = false;
        else
            GJC_TRY(gjc_value_append(ids, json_incref(id), error));
    }
    if (was_enabled == enabled)
        return GJC_OK;
    if (!enabled)
        GJC_TRY(gjc_value_append(ids, json_string(surface), error));
    *disabled = gjc_value_sorted_set(ids);
    return *disabled ? GJC_OK : gjc_fail_memory(error);
}

/* Appends the entry to `results` as it should be, and sets *changed if that is a changed copy. */
static gjc_status toggle_entry(json_t *entry, const char *surface, bool enabled, json_t *results,
                               bool *changed, gjc_error **error)
{
    GJC_AUTO_JSON value = NULL;
    if (surface)
        GJC_TRY(toggle_surface(entry, surface, enabled, &value, error));
    else if (json_object_get(entry, "enabled") != json_boolean(enabled))
        value = json_boolean(enabled);
    if (enabled && is_quarantined(entry, surface))
        return gjc_fail_coded(error, GJC_ERR_REFUSED, "quarantined", NULL,
                              "gjc has quarantined %s, so it cannot be enabled until the plugin is replaced",
                              surface ? surface : gjc_plugin_name(entry));
    if (!value)
        return gjc_value_append(results, json_incref(entry), error);
    char now[GJC_OS_TIMESTAMP_SIZE];
    GJC_TRY(gjc_plugin_now(now, error));
    GJC_AUTO_JSON copy = gjc_value_copy(entry);
    GJC_TRY(gjc_value_set(copy, surface ? "disabledSurfaceIds" : "enabled", GJC_TAKE(value), error));
    GJC_TRY(gjc_value_set(copy, "updatedAt", json_string(now), error));
    *changed = true;
    return gjc_value_append(results, GJC_TAKE(copy), error);
}

static gjc_status toggle(gjc_registry_transaction *transaction, const char *name, const char *surface,
                         bool enabled, gjc_error **error)
{
    GJC_TRY(gjc_transaction_check_open(transaction, error));
    GJC_AUTO_JSON entries = gjc_roster_find(&transaction->roster, name);
    GJC_AUTO_JSON results = json_array();
    if (!entries || !results)
        return gjc_fail_memory(error);
    /* A bundle that only discovery knows is listed like any other, so it can be switched like any other. */
    const bool is_stray = json_array_size(entries) == 0;
    if (is_stray)
        GJC_TRY(gjc_roster_survey(&transaction->roster, error));
    const json_t *targets = is_stray ? json_object_get(transaction->roster.strays, name) : entries;
    if (!targets)
        return gjc_transaction_fail_not_installed(transaction, name, error);
    bool changed = false;
    GJC_EACH_ITEM (entry, targets)
        GJC_TRY(toggle_entry(entry, surface, enabled, results, &changed, error));
    if (!changed)
        return GJC_OK;
    if (is_stray)
        json_object_del(transaction->roster.strays, name);
    return gjc_transaction_applied(transaction, gjc_roster_set(&transaction->roster, name, results, error));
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

gjc_status gjc_registry_transaction_put(gjc_registry_transaction *transaction, const char *json,
                                        size_t length, gjc_error **error)
{
    GJC_REQUIRE(transaction && json, error);
    GJC_TRY(gjc_transaction_check_open(transaction, error));
    if (length > GJC_DOCUMENT_MAX)
        return gjc_fail(error, GJC_ERR_LIMIT, NULL, "the entry is larger than a registry's limit of 64 MiB");
    GJC_AUTO_JSON entry = NULL;
    GJC_TRY(gjc_json_parse(json, length, NULL, &entry, error));
    GJC_TRY(gjc_shape_check_entry(entry, transaction->root.scope, error));
    if (gjc_value_depth(entry) > GJC_JSON_DEPTH_MAX - DEPTH_OF_ENTRY)
        return gjc_fail(error, GJC_ERR_LIMIT, NULL, "the entry would nest a registry deeper than %d levels",
                        GJC_JSON_DEPTH_MAX);
    const char *name = gjc_member_text(entry, "name");
    if (!name)
        return gjc_fail(error, GJC_ERR_INVALID, NULL, "the entry's name has a NUL in it");
    GJC_AUTO_JSON entries = json_pack("[O]", entry);
    GJC_TRY(entries ? gjc_roster_set(&transaction->roster, name, NULL, error) : gjc_fail_memory(error));
    return gjc_transaction_applied(transaction, gjc_roster_set(&transaction->roster, name, entries, error));
}
