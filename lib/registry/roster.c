#include "registry/roster.h"

#include "registry/collation.h"
#include "registry/collisions.h"
#include "registry/document.h"
#include "registry/entry.h"
#include "registry/migration.h"
#include "registry/shape.h"

/* Copying an array costs about as much as shifting it this often. */
#define MOST_SHIFTS 64

void gjc_roster_clear(gjc_roster *roster)
{
    json_decref(GJC_TAKE(roster->holders));
    json_decref(GJC_TAKE(roster->users));
    json_decref(GJC_TAKE(roster->strays));
    json_decref(GJC_TAKE(roster->claims));
}

/* Lends the holder of an entry's name. NULL when memory runs out. */
static json_t *holder_of(const gjc_roster *roster, const json_t *entry)
{
    const char *name = gjc_plugin_name(entry);
    if (!json_object_get(roster->holders, name))
        (void)json_object_set_new_nocheck(roster->holders, name,
                                          json_pack("[O]", json_object_get(entry, "name")));
    return json_object_get(roster->holders, name);
}

static gjc_status note_user(const gjc_roster *roster, const json_t *entry, gjc_error **error)
{
    char name[GJC_FILE_NAME_SIZE];
    if (gjc_plugin_locate(roster->root, entry, name) == GJC_ROOT_OUTSIDE)
        return GJC_OK;
    return gjc_collisions_hold(roster->users, name, holder_of(roster, entry), error);
}

gjc_status gjc_roster_find_strays(gjc_roster *roster, gjc_error **error)
{
    if (roster->strays)
        return GJC_OK;
    GJC_AUTO_MAP used = {.copies_keys = true};
    GJC_AUTO_JSON found = json_array();
    GJC_AUTO_JSON strays = json_object();
    if (!found || !strays)
        return gjc_fail_memory(error);
    GJC_EACH_ITEM (entry, roster->plugins) {
        char name[GJC_FILE_NAME_SIZE];
        if (gjc_plugin_locate(roster->root, entry, name) != GJC_ROOT_OUTSIDE)
            GJC_TRY(gjc_set_add(&used, name, error));
    }
    GJC_TRY(gjc_plugins_discover(roster->root, &used, found, NULL, error));
    GJC_EACH_ITEM (stray, found)
        GJC_TRY(gjc_object_append(strays, gjc_plugin_name(stray), stray, error));
    roster->strays = GJC_TAKE(strays);
    return GJC_OK;
}

gjc_status gjc_roster_survey(gjc_roster *roster, gjc_error **error)
{
    if (roster->users)
        return GJC_OK;
    GJC_TRY(gjc_roster_find_strays(roster, error));
    GJC_AUTO_ROSTER made = {.root = roster->root, .holders = json_object(), .users = json_object()};
    if (!made.holders || !made.users)
        return gjc_fail_memory(error);
    GJC_EACH_ITEM (entry, roster->plugins)
        GJC_TRY(note_user(&made, entry, error));
    roster->holders = GJC_TAKE(made.holders);
    roster->users = GJC_TAKE(made.users);
    return GJC_OK;
}

static gjc_status add_claims(const gjc_roster *roster, const json_t *entries, json_t *claims,
                             gjc_error **error)
{
    GJC_EACH_ITEM (entry, entries) {
        GJC_AUTO_JSON surfaces = NULL;
        GJC_TRY(gjc_plugin_surfaces(entry, gjc_member_text(entry, "pluginRoot"), &surfaces, error));
        GJC_TRY(gjc_collisions_add(claims, surfaces, holder_of(roster, entry), error));
    }
    return GJC_OK;
}

static gjc_status add_all_claims(gjc_roster *roster, json_t *claims, gjc_error **error)
{
    GJC_TRY(gjc_roster_survey(roster, error));
    json_t *strays = roster->strays;
    GJC_EACH_MEMBER (pair, strays)
        GJC_TRY(add_claims(roster, json_object_iter_value(pair), claims, error));
    return add_claims(roster, roster->plugins, claims, error);
}

gjc_status gjc_roster_gather_claims(gjc_roster *roster, const gjc_plugin_root *other, gjc_error **error)
{
    if (roster->claims)
        return GJC_OK;
    GJC_AUTO_JSON claims = json_object();
    GJC_TRY(claims ? add_all_claims(roster, claims, error) : gjc_fail_memory(error));
    if (other->directory) {
        GJC_AUTO_DOCUMENT document = {0};
        GJC_TRY(gjc_document_load(other, &document, error));
        GJC_AUTO_ROSTER theirs = {.root = other, .plugins = document.plugins};
        GJC_TRY(add_all_claims(&theirs, claims, error));
    }
    roster->claims = GJC_TAKE(claims);
    return GJC_OK;
}

static int order_at(const gjc_roster *roster, size_t index, const char *name)
{
    const json_t *entry = json_array_get(roster->plugins, index);
    return entry ? gjc_collate(gjc_plugin_name(entry), name) : 1;
}

static size_t first_not_before(const gjc_roster *roster, const char *name)
{
    size_t low = 0;
    for (size_t high = json_array_size(roster->plugins); low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (order_at(roster, middle, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

json_t *gjc_roster_find(const gjc_roster *roster, const char *name)
{
    GJC_AUTO_JSON found = json_array();
    for (size_t i = first_not_before(roster, name); order_at(roster, i, name) == 0; i++) {
        json_t *entry = json_array_get(roster->plugins, i);
        if (gjc_member_is(entry, "name", name) && json_array_append(found, entry) != 0)
            return NULL;
    }
    return GJC_TAKE(found);
}

json_t *gjc_roster_find_all(const gjc_roster *roster, const char *name)
{
    GJC_AUTO_JSON entries = gjc_roster_find(roster, name);
    json_t *strays = json_object_get(roster->strays, name);
    return !strays || json_array_extend(entries, strays) == 0 ? GJC_TAKE(entries) : NULL;
}

/* Gives a new array of the items from `first` on, which `array` loses; or NULL when memory runs out. */
static json_t *cut_tail(json_t *array, size_t first)
{
    GJC_AUTO_JSON tail = json_array();
    for (size_t i = first; i < json_array_size(array); i++)
        if (json_array_append(tail, json_array_get(array, i)) != 0)
            return NULL;
    while (tail && json_array_size(array) > first)
        json_array_remove(array, json_array_size(array) - 1);
    return GJC_TAKE(tail);
}

static gjc_status insert(gjc_roster *roster, size_t at, json_t *entries, gjc_error **error)
{
    GJC_TRY(gjc_collation_sort(entries, "pluginRoot", NULL, error));
    GJC_EACH_ITEM (entry, entries) {
        GJC_TRY(gjc_plugins_check_entry(entry, roster->root->scope, error));
        if (json_array_insert(roster->plugins, at++, entry) != 0)
            return gjc_fail_memory(error);
        if (roster->users)
            GJC_TRY(note_user(roster, entry, error));
    }
    return GJC_OK;
}

gjc_status gjc_roster_set(gjc_roster *roster, const char *name, json_t *entries, gjc_error **error)
{
    const size_t first = first_not_before(roster, name);
    size_t end = first;
    while (order_at(roster, end, name) == 0)
        end++;
    /* jansson shifts all that follow each item that comes or goes, so for many the rest are set aside. */
    GJC_AUTO_JSON tail = NULL;
    if (end - first + json_array_size(entries) > MOST_SHIFTS && !(tail = cut_tail(roster->plugins, end)))
        return gjc_fail_memory(error);
    for (size_t i = end; i-- > first;) {
        if (gjc_member_is(json_array_get(roster->plugins, i), "name", name)) {
            json_array_remove(roster->plugins, i);
            end--;
        }
    }
    if (entries) {
        GJC_TRY(insert(roster, end, entries, error));
    } else {
        json_array_clear(json_object_get(roster->holders, name));
        json_object_del(roster->holders, name);
    }
    return !tail || json_array_extend(roster->plugins, tail) == 0 ? GJC_OK : gjc_fail_memory(error);
}

gjc_status gjc_roster_claim(gjc_roster *roster, const json_t *entry, const json_t *surfaces,
                            gjc_error **error)
{
    return roster->claims ? gjc_collisions_add(roster->claims, surfaces, holder_of(roster, entry), error)
                          : GJC_OK;
}
