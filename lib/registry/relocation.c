#include "registry/relocation.h"

#include "base/path.h"
#include "file/lookup.h"
#include "registry/collation.h"
#include "registry/entry.h"

/* A directory whose manifest gives no name may be any plugin's. */
static gjc_status holds_plugin(const char *directory, const char *name, bool *holds, gjc_error **error)
{
    gjc_os_stat found;
    const gjc_os_result result = gjc_file_stat_name(GJC_OS_CWD, directory, &found);
    if (result < 0 && !gjc_os_is(result, GJC_OS_ABSENT))
        return gjc_fail_os(error, result, directory, "cannot examine %s", directory);
    if (result < 0 || found.type != GJC_OS_TYPE_DIRECTORY)
        return GJC_OK;
    GJC_AUTO_BUNDLE bundle = {0};
    GJC_AUTO(gjc_error) fault = NULL;
    const gjc_status status = gjc_bundle_compile(directory, &bundle, &fault);
    if (gjc_is_system_failure(status))
        return gjc_error_forward(error, &fault);
    const char *declared = gjc_member_text(bundle.manifest, "name");
    *holds = !declared || strcmp(declared, name) == 0;
    return GJC_OK;
}

/* The name of the entry's directory, if that is in another root. Otherwise NULL. */
static const char *former_child(const gjc_plugin_root *root, const json_t *entry)
{
    const char *path = gjc_member_text(entry, "pluginRoot");
    const char *child = gjc_plugin_root_any_child(path);
    char name[GJC_FILE_NAME_SIZE];
    return child && gjc_plugin_root_locate(root, path, false, name) == GJC_ROOT_OUTSIDE &&
                   gjc_plugin_root_locate(root, path, true, name) != GJC_ROOT_CHILD
               ? child
               : NULL;
}

gjc_status gjc_relocation_find(const gjc_plugin_root *root, const json_t *entry, char **directory,
                               gjc_error **error)
{
    const char *child = former_child(root, entry);
    if (!child)
        return GJC_OK;
    GJC_AUTO_FREE char *here = gjc_path_join(root->directory, child);
    bool holds = false;
    GJC_TRY(here ? holds_plugin(here, gjc_plugin_name(entry), &holds, error) : gjc_fail_memory(error));
    if (holds && gjc_utf8_is_valid(here, strlen(here)))
        *directory = GJC_TAKE(here);
    return GJC_OK;
}

static gjc_status relocate(const gjc_plugin_root *root, json_t *plugins, size_t index, gjc_map *used,
                           gjc_error **error)
{
    json_t *entry = json_array_get(plugins, index);
    GJC_AUTO_FREE char *directory = NULL;
    const char *child = former_child(root, entry);
    if (child && !gjc_map_find(used, child))
        GJC_TRY(gjc_relocation_find(root, entry, &directory, error));
    if (!directory)
        return GJC_OK;
    GJC_AUTO_JSON copy = gjc_json_shallow_copy(entry);
    GJC_AUTO_FREE char *manifest_path = gjc_path_join(directory, GJC_MANIFEST_NAME);
    GJC_TRY(gjc_set_add(used, child, error));
    GJC_TRY(gjc_object_set(copy, "pluginRoot", json_string(directory), error));
    GJC_TRY(gjc_object_set(copy, "manifestPath", json_string(manifest_path), error));
    return json_array_set(plugins, index, copy) == 0 ? GJC_OK : gjc_fail_memory(error);
}

gjc_status gjc_relocation_apply(const gjc_plugin_root *root, json_t *plugins, bool *changed,
                                gjc_error **error)
{
    bool has_former = false;
    GJC_EACH_ITEM (entry, plugins)
        has_former = has_former || former_child(root, entry);
    if (!has_former)
        return GJC_OK;
    GJC_AUTO_MAP used = {.copies_keys = true};
    GJC_EACH_ITEM (entry, plugins) {
        char name[GJC_FILE_NAME_SIZE];
        if (gjc_plugin_locate(root, entry, name) != GJC_ROOT_OUTSIDE && !former_child(root, entry))
            GJC_TRY(gjc_set_add(&used, name, error));
    }
    const size_t used_before = used.count;
    /* Disabled entries go first, since an enabled one of the same name may be a duplicate from an earlier
     * move. */
    for (int is_enabled = 0; is_enabled <= 1; is_enabled++)
        GJC_EACH_ITEM (entry, plugins)
            if (gjc_plugin_is_enabled(entry) == is_enabled)
                GJC_TRY(relocate(root, plugins, entry_index, &used, error));
    if (used.count == used_before)
        return GJC_OK;
    *changed = true;
    return gjc_collation_sort(plugins, "name", "pluginRoot", error);
}
