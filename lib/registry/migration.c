#include "registry/migration.h"

#include "base/path.h"
#include "base/report.h"
#include "base/text.h"
#include "paths/paths.h"
#include "registry/bundle_files.h"
#include "registry/collation.h"
#include "registry/entry.h"
#include "registry/schema.h"

static gjc_status defer(gjc_report *deferred, const char *path, const char *reason, gjc_error **error)
{
    return deferred ? gjc_report_add(deferred, 0, path, reason, error) : GJC_OK;
}

static gjc_status mark_migrated(json_t *entry, const char *now, gjc_error **error)
{
    return gjc_object_set(
        entry, "migration",
        json_pack("{ss sf ss}", "status", "migrated", "metadataVersion", 2.0, "migratedAt", now), error);
}

/* Only a new failure counts as a change. gjc counts every one, so one bad directory makes each of its reads
 * lock and write. */
static gjc_status mark_failed(json_t *entry, const gjc_error *fault, json_t *surface, bool *changed,
                              gjc_error **error)
{
    /* An error has no code only if memory ran out while it was made. */
    GJC_AUTO_JSON state =
        json_pack("{ss sf s{ss sO ss}}", "status", "failed", "metadataVersion", 2.0, "failure", "code",
                  gjc_error_code(fault), "surface", surface, "cause", gjc_error_message(fault));
    if (json_equal(state, json_object_get(entry, "migration")))
        return GJC_OK;
    *changed = true;
    return gjc_object_set(entry, "migration", GJC_TAKE(state), error);
}

static json_t *surface_of_unregistered(const gjc_bundle *bundle, const char *name)
{
    GJC_EACH_ITEM (tool, json_object_get(bundle->manifest, "tools")) {
        if (!json_is_object(tool) && !json_is_array(tool))
            continue;
        const char *tool_name = json_string_value(json_object_get(tool, "name"));
        return tool_name ? json_sprintf("tool:%s", tool_name) : json_sprintf("plugin:%s", name);
    }
    return json_sprintf("plugin:%s", name);
}

/* gjc's installer works in siblings with these names, and a crash leaves them. */
static bool is_installer_leftover(const char *name, const gjc_bundle *bundle)
{
    return (strstr(name, ".installing-") || strstr(name, ".backup-") || strstr(name, ".uninstalling-")) &&
           !gjc_member_is(bundle->manifest, "name", name);
}

static gjc_status discover_bundle(const gjc_plugin_root *root, const char *name, json_t *found,
                                  gjc_report *deferred, gjc_error **error)
{
    GJC_AUTO_FREE char *directory = gjc_path_join(root->directory, name);
    if (!directory)
        return gjc_fail_memory(error);
    if (!gjc_utf8_is_valid(directory, strlen(directory)))
        return defer(deferred, directory, "a registry cannot hold a path that is not UTF-8", error);
    GJC_AUTO_BUNDLE bundle = {0};
    GJC_AUTO(gjc_error) fault = NULL;
    const gjc_status status = gjc_bundle_compile(directory, &bundle, &fault);
    if (gjc_is_system_failure(status))
        return gjc_error_forward(error, &fault);
    if (is_installer_leftover(name, &bundle))
        return GJC_OK;
    if (gjc_is_our_limit(status))
        return defer(deferred, directory, gjc_error_message(fault), error);

    char now[GJC_OS_TIMESTAMP_SIZE];
    GJC_TRY(gjc_plugin_now(now, error));
    json_t *entry = gjc_plugin_new(&bundle, root->scope, directory, directory, now);
    GJC_TRY(gjc_array_append(found, entry, error));
    if (status == GJC_OK)
        return bundle.deferred ? defer(deferred, directory, bundle.deferred, error)
                               : mark_migrated(entry, now, error);
    GJC_AUTO_JSON surface = surface_of_unregistered(&bundle, name);
    bool changed;
    return mark_failed(entry, fault, surface, &changed, error);
}

gjc_status gjc_plugins_discover(const gjc_plugin_root *root, const gjc_map *known, json_t *found,
                                gjc_report *deferred, gjc_error **error)
{
    GJC_AUTO(gjc_os_listing) listing = NULL;
    gjc_os_result result = gjc_os_listing_open(GJC_OS_CWD, root->directory, 0, &listing);
    if (gjc_os_is(result, GJC_OS_ABSENT))
        return GJC_OK;
    for (gjc_os_entry child; result >= 0 && (result = gjc_os_listing_next(listing, &child)) > 0;) {
        if (child.name[0] == '.' || gjc_map_find(known, child.name))
            continue;
        gjc_os_stat status = {.type = child.type};
        if (child.type == GJC_OS_TYPE_UNKNOWN)
            result = gjc_os_stat_link(gjc_os_listing_fd(listing), child.name, &status);
        if (gjc_os_is(result, GJC_OS_ABSENT))
            result = 0;
        if (status.type == GJC_OS_TYPE_DIRECTORY)
            GJC_TRY(discover_bundle(root, child.name, found, deferred, error));
    }
    return result < 0 ? gjc_fail_os(error, result, root->directory, "cannot list %s", root->directory)
                      : GJC_OK;
}

static bool has_string(const json_t *object, const char *key)
{
    return json_is_string(json_object_get(object, key));
}

static bool needs_rebuilding(const json_t *entry)
{
    const json_t *tools = json_object_get(json_object_get(entry, "surfaces"), "tools");
    const json_t *hooks = json_object_get(json_object_get(entry, "surfaces"), "hooks");
    int64_t version = 0;
    GJC_EACH_ITEM (tool, tools)
        if (!gjc_json_as_integer(json_object_get(tool, "metadataVersion"), &version) || version != 2 ||
            !json_object_get(tool, "schema") || !has_string(tool, "schemaHash") ||
            !has_string(tool, "implementationHash"))
            return true;
    GJC_EACH_ITEM (hook, hooks)
        if (!has_string(hook, "implementationHash"))
            return true;
    return gjc_plugin_is_in_state(entry, "failed") || (json_array_size(tools) + json_array_size(hooks) == 0 &&
                                                       !gjc_plugin_is_in_state(entry, "migrated"));
}

static gjc_status verify_surface(const json_t *stored, const json_t *compiled_by_id, const char *root,
                                 gjc_error **error)
{
    const char *id = gjc_member_text(stored, "extensionId");
    const json_t *compiled = json_object_get(compiled_by_id, id);
    json_t *stored_schema = json_object_get(stored, "schema");
    id = id ? id : "a surface";
    if (stored_schema) {
        GJC_AUTO_JSON schema = NULL;
        char hash[GJC_SHA256_HEX_SIZE];
        GJC_TRY(gjc_schema_compile(stored_schema, id, root, &schema, hash, error));
        if (!gjc_member_is(stored, "schemaHash", hash))
            return gjc_refuse(error, "hash_mismatch", root, "the stored schema of %s does not have its hash",
                              id);
    }
    /* A deferred tool has no hash of its schema to compare. */
    const char *schema_hash = gjc_member_text(compiled, "schemaHash");
    if (!gjc_member_is(stored, "implementationHash", gjc_member_text(compiled, "implementationHash")) ||
        (schema_hash && !gjc_member_is(stored, "schemaHash", schema_hash)))
        return gjc_refuse(error, "hash_mismatch", root, "%s in %s has changed since it was installed", id,
                          root);
    return GJC_OK;
}

static gjc_status verify(const json_t *entry, const json_t *compiled_by_id, const char *root,
                         gjc_error **error)
{
    const json_t *surfaces = json_object_get(entry, "surfaces");
    GJC_EACH_ITEM (tool, json_object_get(surfaces, "tools"))
        GJC_TRY(verify_surface(tool, compiled_by_id, root, error));
    GJC_EACH_ITEM (hook, json_object_get(surfaces, "hooks"))
        GJC_TRY(verify_surface(hook, compiled_by_id, root, error));
    return GJC_OK;
}

static gjc_status check_unchanged(const gjc_bundle *bundle, const char *path, const char *recorded,
                                  gjc_error **error)
{
    const char *actual = path && strcmp(path, GJC_MANIFEST_NAME) == 0
                             ? bundle->manifest_hash
                             : gjc_member_text(json_object_get(bundle->records, path), "sha256");
    if (!actual || !recorded || !*recorded || gjc_text_equals_any_case(recorded, actual))
        return GJC_OK;
    return gjc_refuse(error, "hash_mismatch", bundle->root, "%s in %s has changed since it was installed",
                      path, bundle->root);
}

/* gjc may list more files for a deferred bundle than our compile has read. */
static gjc_status check_other_files(const json_t *entry, const gjc_bundle *bundle, gjc_error **error)
{
    GJC_AUTO_BUNDLE_FILES files = {.root = bundle->root, .directory = -1};
    GJC_EACH_ITEM (record, json_object_get(entry, "copiedFiles")) {
        const char *path = gjc_member_text(record, "relativePath");
        gjc_bundle_file file;
        if (path && strcmp(path, GJC_MANIFEST_NAME) != 0 && !json_object_get(bundle->records, path))
            GJC_TRY(gjc_bundle_files_read(&files, path, &file, NULL, error));
    }
    return GJC_OK;
}

/* A failure is cleared only if our compile would have found it too. */
static bool needs_new_partial_entry(const json_t *entry, const gjc_bundle *bundle)
{
    if (!gjc_plugin_is_in_state(entry, "failed"))
        return gjc_plugin_is_empty(entry);
    const json_t *failure = json_object_get(json_object_get(entry, "migration"), "failure");
    return !bundle->may_lack_files && !bundle->unread_subskill &&
           gjc_word_is_among(gjc_member_text(failure, "code"),
                             GJC_WORDS("missing_file", "hash_mismatch", "invalid_manifest"));
}

static gjc_status rebuild(json_t *entry, const gjc_bundle *bundle, const json_t *compiled_by_id,
                          bool *changed, gjc_error **error)
{
    GJC_TRY(check_unchanged(bundle, GJC_MANIFEST_NAME, gjc_member_text(entry, "manifestHash"), error));
    GJC_EACH_ITEM (file, json_object_get(entry, "copiedFiles"))
        GJC_TRY(check_unchanged(bundle, gjc_member_text(file, "relativePath"),
                                gjc_member_text(file, "sha256"), error));
    if (bundle->deferred && !needs_new_partial_entry(entry, bundle))
        return GJC_OK;
    GJC_AUTO_JSON stored = gjc_surfaces_by_id(json_object_get(entry, "surfaces"));
    GJC_EACH_MEMBER (pair, stored)
        if (!json_object_get(compiled_by_id, json_object_iter_key(pair)))
            return gjc_refuse(error, "missing_surface", bundle->manifest_path, "%s no longer declares %s",
                              bundle->manifest_path, json_object_iter_key(pair));
    char now[GJC_OS_TIMESTAMP_SIZE];
    GJC_TRY(gjc_plugin_now(now, error));
    GJC_AUTO_JSON fresh =
        json_pack("{sO ss ss sO so}", "version", json_object_get(bundle->manifest, "version"), "manifestPath",
                  bundle->manifest_path, "manifestHash", bundle->manifest_hash, "copiedFiles", bundle->files,
                  "surfaces", gjc_plugin_surfaces_to_store(bundle));
    if (!stored || json_object_update(entry, fresh) != 0)
        return gjc_fail_memory(error);
    *changed = true;
    if (!bundle->deferred)
        return mark_migrated(entry, now, error);
    json_object_del(entry, "migration");
    return GJC_OK;
}

static gjc_status compare_with_bundle(json_t *entry, gjc_report *deferred, bool *changed, gjc_error **error)
{
    const char *directory = gjc_plugin_absolute_directory(entry);
    if (!directory)
        return gjc_refuse(error, "missing_file", NULL, "the entry's pluginRoot is no absolute path");
    GJC_AUTO_BUNDLE bundle = {0};
    GJC_TRY(gjc_bundle_compile(directory, &bundle, error));
    GJC_AUTO_JSON compiled_by_id = gjc_surfaces_by_id(bundle.surfaces);
    if (!compiled_by_id)
        return gjc_fail_memory(error);
    if (bundle.deferred)
        GJC_TRY(check_other_files(entry, &bundle, error));
    if (!needs_rebuilding(entry))
        return verify(entry, compiled_by_id, bundle.root, error);
    GJC_TRY(rebuild(entry, &bundle, compiled_by_id, changed, error));
    return bundle.deferred ? defer(deferred, directory, bundle.deferred, error) : GJC_OK;
}

static json_t *failed_surface(const json_t *entry)
{
    json_t *earlier =
        json_object_get(json_object_get(json_object_get(entry, "migration"), "failure"), "surface");
    if (earlier && !json_is_null(earlier) && needs_rebuilding(entry))
        return json_incref(earlier);
    GJC_AUTO_JSON by_id = gjc_surfaces_by_id(json_object_get(entry, "surfaces"));
    const char *first = json_object_iter_key(json_object_iter(by_id));
    return !by_id ? NULL : first ? json_string(first) : json_sprintf("plugin:%s", gjc_plugin_name(entry));
}

static gjc_status migrate_entry(json_t *entry, gjc_report *deferred, bool *changed, gjc_error **error)
{
    GJC_AUTO(gjc_error) fault = NULL;
    const gjc_status status = compare_with_bundle(entry, deferred, changed, &fault);
    if (gjc_is_our_limit(status))
        return defer(deferred, gjc_member_text(entry, "pluginRoot"), gjc_error_message(fault), error);
    if (status != GJC_ERR_REFUSED)
        return status == GJC_OK ? GJC_OK : gjc_error_forward(error, &fault);
    GJC_AUTO_JSON surface = failed_surface(entry);
    return mark_failed(entry, fault, surface, changed, error);
}

/* Gets the device and inode of the entry's directory, if it can be reached. */
static gjc_status identify_directory(const json_t *entry, uint64_t key[2], bool *is_found, gjc_error **error)
{
    const char *path = gjc_plugin_absolute_directory(entry);
    gjc_os_stat status = {0};
    const gjc_os_result result = path ? gjc_os_stat_path(GJC_OS_CWD, path, &status) : 0;
    if (result < 0 && !gjc_paths_is_unreachable(result))
        return gjc_fail_os(error, result, path, "cannot examine %s", path);
    *is_found = path && result == 0;
    key[0] = status.device;
    key[1] = status.inode;
    return GJC_OK;
}

/* Leaves out a directory that an entry reaches by another name, such as a symlink or another letter case. */
static gjc_status append_unregistered(json_t *plugins, const json_t *found, gjc_error **error)
{
    uint64_t key[2] = {0};
    bool is_found = false;
    GJC_AUTO_MAP registered = {.key_size = sizeof key, .copies_keys = true};
    GJC_EACH_ITEM (entry, plugins) {
        GJC_TRY(identify_directory(entry, key, &is_found, error));
        if (is_found)
            GJC_TRY(gjc_set_add(&registered, key, error));
    }
    GJC_EACH_ITEM (entry, found) {
        GJC_TRY(identify_directory(entry, key, &is_found, error));
        if (!is_found || !gjc_map_find(&registered, key))
            GJC_TRY(gjc_array_append(plugins, json_incref(entry), error));
    }
    return GJC_OK;
}

gjc_status gjc_plugins_migrate(const gjc_plugin_root *root, json_t *plugins, json_t *moving,
                               gjc_report *deferred, bool *changed, gjc_error **error)
{
    GJC_AUTO_MAP known = {.copies_keys = true};
    GJC_EACH_MEMBER (pair, moving)
        GJC_TRY(gjc_set_add(&known, json_object_iter_key(pair), error));
    GJC_EACH_ITEM (entry, plugins) {
        char name[GJC_FILE_NAME_SIZE];
        if (gjc_plugin_locate(root, entry, name) == GJC_ROOT_CHILD) {
            if (json_object_get(moving, name))
                continue;
            GJC_TRY(gjc_set_add(&known, name, error));
        }
        GJC_TRY(migrate_entry(entry, deferred, changed, error));
    }
    const size_t stored = json_array_size(plugins);
    GJC_AUTO_JSON found = json_array();
    GJC_TRY(gjc_plugins_discover(root, &known, found, deferred, error));
    if (json_array_size(found) > 0)
        GJC_TRY(append_unregistered(plugins, found, error));
    if (json_array_size(plugins) == stored)
        return GJC_OK;
    *changed = true;
    return gjc_collation_sort(plugins, "name", "pluginRoot", error);
}
