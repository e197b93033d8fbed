/* The names of a store's scopes. */
#include "base/text.h"
#include "base/value.h"
#include "file/read.h"
#include "store/handle.h"
#include "store/writing.h"

#include <stdlib.h>

#define NAME_FILE ".name"

static bool is_hashed(const char *scope_path)
{
    return gjc_path_name(scope_path)[0] == '=';
}

/* *name stays empty unless the file has the name that the scope's stem stands for. */
static gjc_status read_name(const char *scope_path, gjc_buffer *name, gjc_error **error)
{
    GJC_AUTO_FREE char *path = gjc_path_join(scope_path, NAME_FILE);
    if (!path)
        return gjc_fail_memory(error);
    GJC_AUTO(gjc_error) problem = NULL;
    const gjc_status status =
        gjc_file_read(GJC_OS_CWD, path, path, GJC_STORE_KEY_MAX, GJC_FILE_NO_SYMLINKS, name, NULL, &problem);
    if (status != GJC_OK && status != GJC_ERR_NOT_FOUND && status != GJC_ERR_LIMIT)
        return gjc_error_forward(error, &problem);
    GJC_AUTO_BUFFER stem = {0};
    if (name->length > 0)
        GJC_TRY(gjc_path_add_key(&stem, name->data, error));
    if (!stem.data || strcmp(stem.data, gjc_path_name(scope_path)) != 0)
        gjc_buffer_clear(name);
    return GJC_OK;
}

gjc_status gjc_store_record_scope_name(const char *scope_path, const char *scope, gjc_error **error)
{
    if (!is_hashed(scope_path))
        return GJC_OK;
    GJC_AUTO_BUFFER name = {0};
    GJC_TRY(read_name(scope_path, &name, error));
    if (name.data)
        return GJC_OK;
    GJC_AUTO_FREE char *path = gjc_path_join(scope_path, NAME_FILE);
    if (!path)
        return gjc_fail_memory(error);
    const gjc_status status =
        gjc_file_write(GJC_OS_CWD, path, path, scope, strlen(scope), GJC_STORE_FILE_MODE,
                       GJC_FILE_EXACT_MODE | GJC_FILE_FRESH, error);
    return gjc_store_as_plain_failure(status, error);
}

/* Stops at the first record. A damaged one counts, so that its scope can be found and repaired. */
static gjc_status find_record(const char *scope_path, bool *has_record, gjc_error **error)
{
    GJC_AUTO(gjc_os_listing) listing = NULL;
    gjc_os_result result = gjc_os_listing_open(GJC_OS_CWD, scope_path, 0, &listing);
    gjc_os_entry entry;
    while (result >= 0 && !*has_record && (result = gjc_os_listing_next(listing, &entry)) > 0) {
        if (!gjc_text_ends_with(entry.name, GJC_STORE_ROW))
            continue;
        GJC_AUTO_FREE char *stem = gjc_text_copy_n(entry.name, strlen(entry.name) - strlen(GJC_STORE_ROW));
        if (!stem)
            return gjc_fail_memory(error);
        GJC_AUTO(gjc_record) record = NULL;
        GJC_AUTO(gjc_error) problem = NULL;
        const gjc_status status =
            gjc_store_is_stem(stem) ? gjc_store_peek(scope_path, stem, &record, &problem) : GJC_OK;
        if (status != GJC_OK && !gjc_store_is_about_one_record(status))
            return gjc_error_forward(error, &problem);
        *has_record = record || status != GJC_OK;
    }
    if (gjc_os_is(result, GJC_OS_ABSENT))
        return gjc_file_find_directory(scope_path, NULL, error);
    return result < 0 && !gjc_os_is(result, GJC_OS_NOT_DIRECTORY)
               ? gjc_fail_os(error, result, scope_path, "cannot list %s", scope_path)
               : GJC_OK;
}

struct found {
    char **names;
    size_t count;
    size_t capacity;
    int64_t unnamed;
};

static void clear_found(struct found *found)
{
    while (found->count > 0)
        gjc_os_free(found->names[--found->count]);
    gjc_os_free(found->names);
}

static gjc_status add_scope(struct found *found, const char *directory, const char *stem, gjc_error **error)
{
    GJC_AUTO_FREE char *path = gjc_path_join(directory, stem);
    if (!path || !GJC_GROW(found->names, found->capacity, found->count + 1))
        return gjc_fail_memory(error);
    bool has_record = false;
    GJC_TRY(find_record(path, &has_record, error));
    if (!has_record)
        return GJC_OK;
    char decoded[GJC_KEY_NAME_MAX + 1];
    GJC_AUTO_BUFFER name = {0};
    if (!gjc_store_decode_stem(stem, decoded)) {
        GJC_TRY(read_name(path, &name, error));
        found->unnamed += !name.data;
        if (!name.data)
            return GJC_OK;
    }
    found->names[found->count] = gjc_text_copy(name.data ? name.data : decoded);
    return found->names[found->count++] ? GJC_OK : gjc_fail_memory(error);
}

gjc_status gjc_store_scopes(const gjc_store *store, gjc_value **scopes, gjc_error **error)
{
    GJC_REQUIRE(store && scopes, error);
    GJC_AUTO_NAMES stems = {0};
    GJC_TRY(gjc_file_list_directory(store->directory, &stems, error));
    __attribute__((cleanup(clear_found))) struct found found = {0};
    for (size_t i = 0; i < stems.count; i++)
        if (gjc_store_is_stem(stems.entries[i].name))
            GJC_TRY(add_scope(&found, store->directory, stems.entries[i].name, error));
    if (found.count > 1)
        qsort(found.names, found.count, sizeof *found.names, gjc_text_compare_items);
    gjc_json_writer writer = {0};
    gjc_json_begin_object(&writer, NULL);
    gjc_json_begin_array(&writer, "scopes");
    for (size_t i = 0; i < found.count; i++)
        gjc_json_text(&writer, NULL, found.names[i]);
    gjc_json_end_array(&writer);
    if (found.unnamed > 0)
        gjc_json_integer(&writer, "unnamed", found.unnamed);
    gjc_json_end_object(&writer);
    return gjc_value_from_writer(&writer, scopes, error);
}
