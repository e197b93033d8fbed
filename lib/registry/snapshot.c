#include "registry/snapshot.h"

#include "base/path.h"
#include "base/report.h"
#include "registry/bundle_files.h"
#include "registry/entry.h"
#include "registry/relocation.h"

gjc_status gjc_registry_new(json_t *plugins, gjc_registry **registry, gjc_error **error)
{
    static const char *const outcomes[] = {"deferred", NULL};
    GJC_AUTO(gjc_registry) made = gjc_os_alloc(sizeof *made);
    if (!made || !(made->plugins = plugins ? gjc_json_shallow_copy(plugins) : json_array()))
        return gjc_fail_memory(error);
    GJC_TRY(gjc_report_new(outcomes, &made->deferred, error));
    *registry = GJC_TAKE(made);
    return GJC_OK;
}

void gjc_registry_free(gjc_registry *registry)
{
    if (!registry)
        return;
    json_decref(registry->plugins);
    gjc_report_free(registry->deferred);
    gjc_os_free(registry->unsaved);
    for (size_t i = 0; i < GJC_COUNT(registry->roots); i++)
        gjc_plugin_root_clear(&registry->roots[i]);
    gjc_os_free(registry);
}

static json_t *entry_at(const gjc_registry *registry, size_t index)
{
    return registry ? json_array_get(registry->plugins, index) : NULL;
}

static json_t *member_at(const gjc_registry *registry, size_t index, const char *key)
{
    return json_object_get(entry_at(registry, index), key);
}

const char *gjc_registry_unsaved(const gjc_registry *registry)
{
    return registry ? registry->unsaved : NULL;
}

const gjc_report *gjc_registry_deferred(const gjc_registry *registry)
{
    return registry ? registry->deferred : NULL;
}

size_t gjc_registry_count(const gjc_registry *registry)
{
    return registry ? json_array_size(registry->plugins) : 0;
}

const char *gjc_registry_name(const gjc_registry *registry, size_t index)
{
    return gjc_plugin_name(entry_at(registry, index));
}

const char *gjc_registry_version(const gjc_registry *registry, size_t index)
{
    return json_string_value(member_at(registry, index, "version"));
}

int32_t gjc_registry_scope(const gjc_registry *registry, size_t index)
{
    const json_t *entry = entry_at(registry, index);
    return !entry ? 0 : gjc_member_is(entry, "scope", "user") ? GJC_REGISTRY_USER : GJC_REGISTRY_PROJECT;
}

int32_t gjc_registry_is_enabled(const gjc_registry *registry, size_t index)
{
    return gjc_plugin_is_enabled(entry_at(registry, index));
}

const char *gjc_registry_directory(const gjc_registry *registry, size_t index)
{
    return json_string_value(member_at(registry, index, "pluginRoot"));
}

static const char *of_failure(const gjc_registry *registry, size_t index, const char *key)
{
    if (!gjc_plugin_is_in_state(entry_at(registry, index), "failed"))
        return NULL;
    const json_t *failure = json_object_get(member_at(registry, index, "migration"), "failure");
    const char *text = json_string_value(json_object_get(failure, key));
    return text ? text : "unknown";
}

const char *gjc_registry_failure_code(const gjc_registry *registry, size_t index)
{
    return of_failure(registry, index, "code");
}

const char *gjc_registry_failure_message(const gjc_registry *registry, size_t index)
{
    return of_failure(registry, index, "cause");
}

static gjc_status check_index(const gjc_registry *registry, size_t index, gjc_error **error)
{
    GJC_REQUIRE_THAT(index < gjc_registry_count(registry), error,
                     "there is no entry %zu; the registry has %zu", index, gjc_registry_count(registry));
    return GJC_OK;
}

static gjc_status check_files(const json_t *entry, gjc_error **error)
{
    GJC_EACH_ITEM (file, json_object_get(entry, "copiedFiles"))
        if (!gjc_member_text(file, "relativePath") || !gjc_member_text(file, "sha256"))
            return gjc_fail_coded(error, GJC_ERR_CORRUPT, "invalid_manifest", NULL,
                                  "in the entry of %s, copiedFiles[%zu] lacks its relativePath or sha256",
                                  gjc_plugin_name(entry), file_index);
    return GJC_OK;
}

/* gjc sorts the pairs as JavaScript does arrays: by their members joined with a comma. */
static json_t *sorted_pairs(const json_t *files)
{
    GJC_AUTO_JSON by_joined = json_object();
    GJC_EACH_ITEM (file, files) {
        const char *path = gjc_member_text(file, "relativePath");
        const char *hash = gjc_member_text(file, "sha256");
        GJC_AUTO_FREE char *joined = gjc_text_format("%s,%s", path, hash);
        GJC_AUTO_JSON pair = json_pack("[ss]", path, hash);
        if (gjc_object_append(by_joined, joined, pair, NULL) != GJC_OK)
            return NULL;
    }
    GJC_AUTO_JSON keys = gjc_json_sorted_keys(by_joined);
    GJC_AUTO_JSON pairs = keys ? json_array() : NULL;
    GJC_EACH_ITEM (key, keys)
        if (json_array_extend(pairs, json_object_get(by_joined, json_string_value(key))) != 0)
            return NULL;
    return GJC_TAKE(pairs);
}

gjc_status gjc_registry_fingerprint(const gjc_registry *registry, size_t index, char **fingerprint,
                                    gjc_error **error)
{
    GJC_REQUIRE(registry && fingerprint, error);
    GJC_TRY(check_index(registry, index, error));
    GJC_TRY(check_files(entry_at(registry, index), error));
    GJC_AUTO_JSON hashed = json_pack("{sO sO* so}", "name", member_at(registry, index, "name"),
                                     "manifestHash", member_at(registry, index, "manifestHash"), "files",
                                     sorted_pairs(member_at(registry, index, "copiedFiles")));
    char hash[GJC_SHA256_HEX_SIZE];
    GJC_TRY(gjc_json_hash(hashed, false, hash, error));
    gjc_buffer text = {0};
    gjc_buffer_add_text(&text, hash);
    return gjc_buffer_give(&text, fingerprint, error);
}

enum verdict {
    INTACT,
    CHANGED,
    MISSING,
    UNREADABLE,
};

static gjc_status verify_file(gjc_bundle_files *files, const json_t *record, gjc_report *report,
                              gjc_error **error)
{
    const char *declared = gjc_member_text(record, "relativePath");
    GJC_AUTO_FREE char *path = gjc_path_resolve(files->root, declared);
    if (!path)
        return gjc_fail_memory(error);
    gjc_bundle_file file;
    GJC_AUTO(gjc_error) fault = NULL;
    const gjc_status status = gjc_bundle_files_read(files, declared, &file, NULL, &fault);
    const gjc_os_result failure = gjc_error_failure(fault);
    if (status == GJC_ERR_NO_MEMORY || gjc_is_our_limit(status))
        return gjc_error_forward(error, &fault);
    if (gjc_os_is_missing(failure))
        return gjc_report_add(report, MISSING, path, NULL, error);
    if (status != GJC_OK)
        return gjc_report_add(report, failure == 0 && gjc_error_code(fault) ? CHANGED : UNREADABLE, path,
                              gjc_error_message(fault), error);
    int64_t size = 0;
    const json_t *bytes = json_object_get(record, "bytes");
    if (bytes && (!gjc_json_as_integer(bytes, &size) || (uint64_t)size != file.status.size))
        return gjc_report_add(report, CHANGED, path, "its size differs", error);
    /* At the start of a session gjc compares with regard to case. */
    return gjc_member_is(record, "sha256", file.sha256)
               ? gjc_report_add(report, INTACT, path, NULL, error)
               : gjc_report_add(report, CHANGED, path, "its SHA-256 differs", error);
}

gjc_status gjc_registry_verify(const gjc_registry *registry, size_t index, gjc_report **report,
                               gjc_error **error)
{
    static const char *const outcomes[] = {"intact", "changed", "missing", "unreadable", NULL};
    GJC_REQUIRE(registry && report, error);
    GJC_TRY(check_index(registry, index, error));
    const json_t *entry = entry_at(registry, index);
    const char *directory = gjc_plugin_absolute_directory(entry);
    GJC_TRY(check_files(entry, error));
    if (!directory)
        return gjc_fail_coded(error, GJC_ERR_CORRUPT, "invalid_manifest", NULL,
                              "in the entry of %s, pluginRoot is no absolute path", gjc_plugin_name(entry));
    const gjc_plugin_root *origin = &registry->roots[gjc_registry_scope(registry, index) - GJC_REGISTRY_USER];
    GJC_AUTO_FREE char *moved = NULL;
    if (origin->directory)
        GJC_TRY(gjc_relocation_find(origin, entry, &moved, error));
    GJC_AUTO_FREE char *root = gjc_path_resolve(moved ? moved : directory, ".");
    GJC_AUTO_JSON records = gjc_plugin_files(entry);
    if (!root || !records)
        return gjc_fail_memory(error);
    GJC_AUTO_BUNDLE_FILES files = {.root = root, .directory = -1};
    GJC_AUTO(gjc_report) made = NULL;
    GJC_TRY(gjc_report_new(outcomes, &made, error));
    GJC_EACH_ITEM (record, records)
        GJC_TRY(verify_file(&files, record, made, error));
    *report = GJC_TAKE(made);
    return GJC_OK;
}

gjc_status gjc_registry_to_json(const gjc_registry *registry, char **json, gjc_error **error)
{
    GJC_REQUIRE(registry && json, error);
    gjc_json_writer writer = {0};
    gjc_json_begin_object(&writer, NULL);
    gjc_json_value(&writer, "plugins", registry->plugins);
    gjc_json_boolean(&writer, "saved", !registry->unsaved);
    if (registry->unsaved)
        gjc_json_text(&writer, "unsaved", registry->unsaved);
    gjc_report_write(registry->deferred, &writer);
    gjc_json_end_object(&writer);
    return gjc_buffer_give(&writer.text, json, error);
}
