#include "registry/entry.h"

#include "base/path.h"
#include "registry/shape.h"

gjc_status gjc_plugin_now(char now[GJC_OS_TIMESTAMP_SIZE], gjc_error **error)
{
    const gjc_os_result result = gjc_os_format_timestamp(gjc_os_wall_clock_ms(), now);
    return result < 0 ? gjc_fail_os(error, result, NULL, "cannot write the time of day") : GJC_OK;
}

static bool omit_key(json_t *surfaces, const char *kind, const char *key)
{
    GJC_AUTO_JSON copies = json_array();
    GJC_EACH_ITEM (surface, json_object_get(surfaces, kind)) {
        json_t *copy = gjc_json_shallow_copy(surface);
        json_object_del(copy, key);
        if (json_array_append_new(copies, copy) != 0)
            return false;
    }
    return json_object_set(surfaces, kind, copies) == 0;
}

json_t *gjc_plugin_surfaces_to_store(const gjc_bundle *bundle)
{
    if (!bundle->deferred)
        return json_incref(bundle->surfaces);
    /* Without these keys, gjc considers a tool or hook outdated and rebuilds the entry. */
    GJC_AUTO_JSON surfaces = gjc_json_shallow_copy(bundle->surfaces);
    return omit_key(surfaces, "tools", "metadataVersion") && omit_key(surfaces, "hooks", "implementationHash")
               ? GJC_TAKE(surfaces)
               : NULL;
}

json_t *gjc_plugin_new(const gjc_bundle *bundle, const char *scope, const char *directory, const char *source,
                       const char *now)
{
    GJC_AUTO_JSON files = bundle->files ? json_incref(bundle->files) : json_array();
    GJC_AUTO_JSON surfaces = bundle->files ? gjc_plugin_surfaces_to_store(bundle) : gjc_surfaces_new();
    GJC_AUTO_FREE char *manifest_path = gjc_path_join(directory, GJC_MANIFEST_NAME);
    GJC_AUTO_JSON uri = gjc_json_lossy_text(source);
    /* If the bundle did not compile, use its manifest's name only if a caller could pass that as a C string.
     */
    json_t *name = json_object_get(bundle->manifest, "name");
    json_t *version = json_object_get(bundle->manifest, "version");
    GJC_AUTO_JSON shown_name = gjc_json_as_text(name) && gjc_shape_is_nonblank(name)
                                   ? json_incref(name)
                                   : json_string(gjc_path_name(directory));
    GJC_AUTO_JSON shown_version =
        gjc_shape_is_nonblank(version) ? json_incref(version) : json_string("unknown");
    return json_pack("{sO sO ss sb ss ss ss s{ss sO ss} ss ss sO sO s[]}", "name", shown_name, "version",
                     shown_version, "scope", scope, "enabled", true, "pluginRoot", directory, "manifestPath",
                     manifest_path, "manifestHash", bundle->files ? bundle->manifest_hash : "", "source",
                     "kind", "path", "uri", uri, "resolvedAt", now, "installedAt", now, "updatedAt", now,
                     "copiedFiles", files, "surfaces", surfaces, "disabledSurfaceIds");
}

const char *gjc_plugin_name(const json_t *entry)
{
    return json_string_value(json_object_get(entry, "name"));
}

const char *gjc_plugin_absolute_directory(const json_t *entry)
{
    const char *directory = gjc_member_text(entry, "pluginRoot");
    return directory && gjc_os_is_absolute(directory) ? directory : NULL;
}

json_t *gjc_surfaces_by_id(const json_t *surfaces)
{
    static const char *const kinds[] = {"tools",           "hooks",    "mcps", "systemAppendices",
                                        "agentAppendices", "subskills"};
    GJC_AUTO_JSON by_id = json_object();
    for (size_t i = 0; i < GJC_COUNT(kinds); i++) {
        GJC_EACH_ITEM (surface, json_object_get(surfaces, kinds[i])) {
            const char *id = json_string_value(json_object_get(surface, "extensionId"));
            if (json_object_set_nocheck(by_id, id ? id : "", surface) != 0)
                return NULL;
        }
    }
    return GJC_TAKE(by_id);
}

/* gjc goes by whether the value is truthy. */
bool gjc_plugin_is_enabled(const json_t *entry)
{
    const json_t *value = json_object_get(entry, "enabled");
    return json_is_true(value) || json_is_object(value) || json_is_array(value) ||
           json_string_length(value) > 0 || json_number_value(value) > 0 || json_number_value(value) < 0;
}

bool gjc_plugin_is_empty(const json_t *entry)
{
    const json_t *surfaces = json_object_get(entry, "surfaces");
    for (const char *const *kind = gjc_surface_kinds; *kind; kind++)
        if (json_array_size(json_object_get(surfaces, *kind)) > 0)
            return false;
    return json_array_size(json_object_get(entry, "copiedFiles")) == 0;
}

gjc_status gjc_plugin_surfaces(const json_t *entry, const char *directory, json_t **surfaces,
                               gjc_error **error)
{
    GJC_AUTO_BUNDLE bundle = {0};
    GJC_AUTO(gjc_error) fault = NULL;
    const gjc_status status = gjc_plugin_is_empty(entry) && directory && gjc_os_is_absolute(directory)
                                  ? gjc_bundle_compile(directory, &bundle, &fault)
                                  : GJC_ERR_REFUSED;
    if (gjc_is_system_failure(status))
        return gjc_error_forward(error, &fault);
    *surfaces = json_incref(status == GJC_OK ? bundle.surfaces : json_object_get(entry, "surfaces"));
    return GJC_OK;
}

bool gjc_plugin_is_in_state(const json_t *entry, const char *status)
{
    return gjc_member_is(json_object_get(entry, "migration"), "status", status);
}

json_t *gjc_plugin_files(const json_t *entry)
{
    json_t *files = json_object_get(entry, "copiedFiles");
    json_t *manifest_hash = json_object_get(entry, "manifestHash");
    return json_array_size(files) == 0 && gjc_json_as_text(manifest_hash) &&
                   gjc_shape_is_nonblank(manifest_hash)
               ? json_pack("[{ss sO}]", "relativePath", GJC_MANIFEST_NAME, "sha256", manifest_hash)
               : json_incref(files);
}
