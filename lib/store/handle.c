#include "store/handle.h"

#include "base/cancel.h"
#include "base/text.h"

gjc_status gjc_store_open(const char *directory, gjc_store **store, gjc_error **error)
{
    GJC_REQUIRE(directory && store, error);
    GJC_REQUIRE_THAT(directory[0], error, "the name of the store's directory is empty");
    GJC_AUTO(gjc_store) made = gjc_os_alloc(sizeof *made);
    if (!made)
        return gjc_fail_memory(error);
    GJC_TRY(gjc_path_absolute(directory, &made->directory, error));
    made->directory[gjc_path_trimmed_length(made->directory)] = '\0';
    *store = GJC_TAKE(made);
    return GJC_OK;
}

const char *gjc_store_directory(const gjc_store *store)
{
    return store->directory;
}

void gjc_store_set_cancel(gjc_store *store, gjc_cancel *cancel)
{
    if (store)
        gjc_cancel_attach(&store->cancel, cancel);
}

void gjc_store_free(gjc_store *store)
{
    if (!store)
        return;
    gjc_os_free(store->directory);
    gjc_buffer_clear(&store->rules);
    gjc_cancel_free(store->cancel);
    gjc_os_free(store);
}

gjc_status gjc_store_stem(const char *key, const char *what, gjc_buffer *stem, gjc_error **error)
{
    GJC_TRY(gjc_text_check(key, what, GJC_STORE_KEY_MAX, error));
    return gjc_path_add_key(stem, key, error);
}

gjc_status gjc_store_scope_path(const gjc_store *store, const char *scope, gjc_buffer *path,
                                gjc_error **error)
{
    gjc_buffer_add_text(path, store->directory);
    gjc_path_add(path, "");
    return gjc_store_stem(scope, "scope", path, error);
}

gjc_status gjc_store_check_value(const char **value, size_t *size, gjc_error **error)
{
    if (*size > GJC_STORE_VALUE_MAX)
        return gjc_fail(error, GJC_ERR_LIMIT, NULL, "the JSON text is larger than the limit of 16 MiB");
    GJC_AUTO_JSON parsed = NULL;
    GJC_TRY(gjc_json_parse(*value, *size, NULL, &parsed, error));
    const size_t bom_length = gjc_text_bom_length(*value, *size);
    *value += bom_length;
    *size -= bom_length;
    return GJC_OK;
}

gjc_status gjc_store_get(const gjc_store *store, const char *scope, const char *key, gjc_record **record,
                         gjc_error **error)
{
    GJC_REQUIRE(store && scope && key && record, error);
    GJC_AUTO_BUFFER scope_path = {0};
    GJC_AUTO_BUFFER stem = {0};
    GJC_TRY(gjc_store_scope_path(store, scope, &scope_path, error));
    GJC_TRY(gjc_store_stem(key, "key", &stem, error));
    gjc_record *found = NULL;
    GJC_TRY(gjc_store_peek(scope_path.data, stem.data, &found, error));
    if (!found) {
        GJC_TRY(gjc_file_find_directory(scope_path.data, NULL, error));
        return gjc_fail(error, GJC_ERR_NOT_FOUND, scope_path.data, "the scope '%s' in %s has no record '%s'",
                        scope, store->directory, key);
    }
    *record = found;
    return GJC_OK;
}
