#include "registry/entry_list.h"

#include "registry/collation.h"
#include "registry/collisions.h"
#include "registry/document.h"
#include "registry/entry.h"
#include "registry/migration.h"
#include "registry/shape.h"

/* Copying an array costs about as much as shifting it this often. */
#define MOST_SHIFTS 64

void gjc_entry_list_clear(gjc_entry_list *list)
{
    json_decref(GJC_TAKE(list->plugin_refs));
    json_decref(GJC_TAKE(list->users));
    json_decref(GJC_TAKE(list->unregistered));
    json_decref(GJC_TAKE(list->declarations));
}

/* The plugin reference for an entry's name, borrowed. NULL when memory runs out. */
static json_t *plugin_ref_of(const gjc_entry_list *list, const json_t *entry)
{
    const char *name = gjc_plugin_name(entry);
    if (!json_object_get(list->plugin_refs, name))
        (void)json_object_set_new_nocheck(list->plugin_refs, name,
                                          json_pack("[O]", json_object_get(entry, "name")));
    return json_object_get(list->plugin_refs, name);
}

static gjc_status note_user(const gjc_entry_list *list, const json_t *entry, gjc_error **error)
{
    char name[GJC_FILE_NAME_SIZE];
    if (gjc_plugin_locate(list->root, entry, name) == GJC_ROOT_OUTSIDE)
        return GJC_OK;
    return gjc_plugin_refs_add(list->users, name, plugin_ref_of(list, entry), error);
}

gjc_status gjc_entry_list_discover(gjc_entry_list *list, gjc_error **error)
{
    if (list->unregistered)
        return GJC_OK;
    GJC_AUTO_MAP used = {.copies_keys = true};
    GJC_AUTO_JSON found = json_array();
    GJC_AUTO_JSON unregistered = json_object();
    if (!found || !unregistered)
        return gjc_fail_memory(error);
    GJC_EACH_ITEM (entry, list->plugins) {
        char name[GJC_FILE_NAME_SIZE];
        if (gjc_plugin_locate(list->root, entry, name) != GJC_ROOT_OUTSIDE)
            GJC_TRY(gjc_set_add(&used, name, error));
    }
    GJC_TRY(gjc_plugins_discover(list->root, &used, found, NULL, error));
    GJC_EACH_ITEM (entry, found)
        GJC_TRY(gjc_object_append(unregistered, gjc_plugin_name(entry), entry, error));
    list->unregistered = GJC_TAKE(unregistered);
    return GJC_OK;
}

gjc_status gjc_entry_list_index_directories(gjc_entry_list *list, gjc_error **error)
{
    if (list->users)
        return GJC_OK;
    GJC_TRY(gjc_entry_list_discover(list, error));
    GJC_AUTO_ENTRY_LIST made = {.root = list->root, .plugin_refs = json_object(), .users = json_object()};
    if (!made.plugin_refs || !made.users)
        return gjc_fail_memory(error);
    GJC_EACH_ITEM (entry, list->plugins)
        GJC_TRY(note_user(&made, entry, error));
    list->plugin_refs = GJC_TAKE(made.plugin_refs);
    list->users = GJC_TAKE(made.users);
    return GJC_OK;
}

static gjc_status add_declarations(const gjc_entry_list *list, const json_t *entries, json_t *declarations,
                                   gjc_error **error)
{
    GJC_EACH_ITEM (entry, entries) {
        GJC_AUTO_JSON surfaces = NULL;
        GJC_TRY(gjc_plugin_surfaces(entry, gjc_member_text(entry, "pluginRoot"), &surfaces, error));
        GJC_TRY(gjc_collisions_add(declarations, surfaces, plugin_ref_of(list, entry), error));
    }
    return GJC_OK;
}

static gjc_status add_all_declarations(gjc_entry_list *list, json_t *declarations, gjc_error **error)
{
    GJC_TRY(gjc_entry_list_index_directories(list, error));
    json_t *unregistered = list->unregistered;
    GJC_EACH_MEMBER (pair, unregistered)
        GJC_TRY(add_declarations(list, json_object_iter_value(pair), declarations, error));
    return add_declarations(list, list->plugins, declarations, error);
}

gjc_status gjc_entry_list_index_declarations(gjc_entry_list *list, const gjc_plugin_root *other,
                                             gjc_error **error)
{
    if (list->declarations)
        return GJC_OK;
    GJC_AUTO_JSON declarations = json_object();
    GJC_TRY(declarations ? add_all_declarations(list, declarations, error) : gjc_fail_memory(error));
    if (other->directory) {
        GJC_AUTO_DOCUMENT document = {0};
        GJC_TRY(gjc_document_load(other, &document, error));
        GJC_AUTO_ENTRY_LIST theirs = {.root = other, .plugins = document.plugins};
        GJC_TRY(add_all_declarations(&theirs, declarations, error));
    }
    list->declarations = GJC_TAKE(declarations);
    return GJC_OK;
}

static int order_at(const gjc_entry_list *list, size_t index, const char *name)
{
    const json_t *entry = json_array_get(list->plugins, index);
    return entry ? gjc_collate(gjc_plugin_name(entry), name) : 1;
}

static size_t first_not_before(const gjc_entry_list *list, const char *name)
{
    size_t low = 0;
    for (size_t high = json_array_size(list->plugins); low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (order_at(list, middle, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

json_t *gjc_entry_list_find(const gjc_entry_list *list, const char *name)
{
    GJC_AUTO_JSON found = json_array();
    for (size_t i = first_not_before(list, name); order_at(list, i, name) == 0; i++) {
        json_t *entry = json_array_get(list->plugins, i);
        if (gjc_member_is(entry, "name", name) && json_array_append(found, entry) != 0)
            return NULL;
    }
    return GJC_TAKE(found);
}

json_t *gjc_entry_list_find_all(const gjc_entry_list *list, const char *name)
{
    GJC_AUTO_JSON entries = gjc_entry_list_find(list, name);
    json_t *unregistered = json_object_get(list->unregistered, name);
    return !unregistered || json_array_extend(entries, unregistered) == 0 ? GJC_TAKE(entries) : NULL;
}

/* Moves the items from `first` on into a new array. NULL when memory runs out. */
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

static gjc_status insert(gjc_entry_list *list, size_t at, json_t *entries, gjc_error **error)
{
    GJC_TRY(gjc_collation_sort(entries, "pluginRoot", NULL, error));
    GJC_EACH_ITEM (entry, entries) {
        GJC_TRY(gjc_plugins_check_entry(entry, list->root->scope, error));
        if (json_array_insert(list->plugins, at++, entry) != 0)
            return gjc_fail_memory(error);
        if (list->users)
            GJC_TRY(note_user(list, entry, error));
    }
    return GJC_OK;
}

gjc_status gjc_entry_list_set(gjc_entry_list *list, const char *name, json_t *entries, gjc_error **error)
{
    const size_t first = first_not_before(list, name);
    size_t end = first;
    while (order_at(list, end, name) == 0)
        end++;
    /* Each insertion or removal shifts all later items, so set those aside first if there are many changes.
     */
    GJC_AUTO_JSON tail = NULL;
    if (end - first + json_array_size(entries) > MOST_SHIFTS && !(tail = cut_tail(list->plugins, end)))
        return gjc_fail_memory(error);
    for (size_t i = end; i-- > first;) {
        if (gjc_member_is(json_array_get(list->plugins, i), "name", name)) {
            json_array_remove(list->plugins, i);
            end--;
        }
    }
    if (entries) {
        GJC_TRY(insert(list, end, entries, error));
    } else {
        json_array_clear(json_object_get(list->plugin_refs, name));
        json_object_del(list->plugin_refs, name);
    }
    return !tail || json_array_extend(list->plugins, tail) == 0 ? GJC_OK : gjc_fail_memory(error);
}

gjc_status gjc_entry_list_declare(gjc_entry_list *list, const json_t *entry, const json_t *surfaces,
                                  gjc_error **error)
{
    return list->declarations
               ? gjc_collisions_add(list->declarations, surfaces, plugin_ref_of(list, entry), error)
               : GJC_OK;
}
