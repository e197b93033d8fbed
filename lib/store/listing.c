/* A scope's keys, found once, and its records page by page. */
#include "base/paging.h"
#include "base/text.h"
#include "base/value.h"
#include "store/commits.h"
#include "store/handle.h"

#include <stdlib.h>

#define USUAL_PAGE 100
#define LARGEST_PAGE 10000

struct gjc_store_listing {
    gjc_buffer scope_path;
    gjc_buffer text; /* each key and then its stem, both terminated */
    const char **keys;
    size_t count;
    json_t *nameless; /* with salvage: the damaged records whose keys are unknown */
};

struct gjc_store_page {
    json_t *damaged; /* NULL without salvage */
    gjc_record **records;
    size_t count;
    size_t total;
    int64_t next;
};

static const char *after(const char *text)
{
    return text + strlen(text) + 1;
}

gjc_status gjc_store_add_damaged(json_t *damaged, const char *key, const gjc_error *problem,
                                 gjc_error **error)
{
    gjc_json_writer writer = {0};
    gjc_json_begin_object(&writer, NULL);
    gjc_json_text(&writer, "key", key);
    gjc_json_path(&writer, "path", gjc_error_path(problem));
    gjc_json_text(&writer, "status", gjc_status_name(gjc_error_status(problem)));
    gjc_json_text(&writer, "message", gjc_error_message(problem));
    gjc_json_end_object(&writer);
    gjc_value *item = NULL;
    GJC_TRY(gjc_value_from_writer(&writer, &item, error));
    return json_array_append_new(damaged, (json_t *)item) == 0 ? GJC_OK : gjc_fail_memory(error);
}

/* With an array for the damaged, a record that cannot be read is added to it and counts as absent. */
static gjc_status read_record(const gjc_store_listing *listing, const char *key, const char *stem,
                              json_t *damaged, gjc_record **record, gjc_error **error)
{
    GJC_AUTO(gjc_error) problem = NULL;
    const gjc_status status = gjc_store_peek(listing->scope_path.data, stem, record, &problem);
    if (damaged && gjc_store_is_about_one_record(status))
        return gjc_store_add_damaged(damaged, key, problem, error);
    return status == GJC_OK ? GJC_OK : gjc_error_forward(error, &problem);
}

static gjc_status add_key(gjc_store_listing *listing, const struct gjc_store_stem *stem,
                          const char *after_key, bool rows_may_be_empty, gjc_error **error)
{
    char decoded[GJC_KEY_NAME_MAX + 1];
    GJC_AUTO(gjc_record) record = NULL;
    const bool is_decoded = gjc_store_decode_stem(stem->text, decoded);
    if (is_decoded && after_key && strcmp(decoded, after_key) <= 0)
        return GJC_OK;
    if (!is_decoded) {
        GJC_TRY(read_record(listing, NULL, stem->text, listing->nameless, &record, error));
        if (!record || (after_key && strcmp(record->key, after_key) <= 0))
            return GJC_OK;
    } else if (!stem->has_row || rows_may_be_empty) {
        /* A key that cannot be read is kept, so that its page reports it. */
        if (gjc_store_peek(listing->scope_path.data, stem->text, &record, NULL) == GJC_OK && !record)
            return GJC_OK;
    }
    const char *key = record ? record->key : decoded;
    gjc_buffer_add(&listing->text, key, strlen(key) + 1);
    gjc_buffer_add(&listing->text, stem->text, strlen(stem->text) + 1);
    listing->count++;
    return GJC_OK;
}

gjc_status gjc_store_list(const gjc_store *store, const char *scope, gjc_store_listing **listing,
                          gjc_error **error)
{
    return gjc_store_list_after(store, scope, NULL, 0, listing, error);
}

gjc_status gjc_store_list_after(const gjc_store *store, const char *scope, const char *after_key,
                                uint32_t flags, gjc_store_listing **listing, gjc_error **error)
{
    GJC_REQUIRE(store && scope && listing, error);
    GJC_REQUIRE_FLAGS(flags, GJC_STORE_SALVAGE, error);
    GJC_AUTO(gjc_store_listing) made = gjc_os_alloc(sizeof *made);
    if (!made || (flags && !(made->nameless = json_array())))
        return gjc_fail_memory(error);
    GJC_TRY(gjc_store_scope_path(store, scope, &made->scope_path, error));
    GJC_AUTO_STEMS stems = {0};
    GJC_TRY(gjc_store_list_stems(made->scope_path.data, &stems, error));
    bool rows_may_be_empty = false;
    if (stems.count > 0)
        GJC_TRY(gjc_commit_any_unfinished(made->scope_path.data, &rows_may_be_empty, error));
    for (size_t i = 0; i < stems.count; i++)
        GJC_TRY(add_key(made, &stems.items[i], after_key, rows_may_be_empty, error));

    size_t capacity = 0;
    if (made->text.failed || !GJC_GROW(made->keys, capacity, made->count + 1))
        return gjc_fail_memory(error);
    const char *key = made->text.data;
    for (size_t i = 0; i < made->count; i++, key = after(after(key)))
        made->keys[i] = key;
    qsort(made->keys, made->count, sizeof *made->keys, gjc_text_compare_items);
    *listing = GJC_TAKE(made);
    return GJC_OK;
}

void gjc_store_listing_narrow(gjc_store_listing *listing, const char *prefix)
{
    const size_t count = listing->count;
    listing->count = 0;
    for (size_t i = 0; i < count; i++)
        if (gjc_text_starts_with(listing->keys[i], prefix))
            listing->keys[listing->count++] = listing->keys[i];
}

size_t gjc_store_listing_count(const gjc_store_listing *listing)
{
    return listing ? listing->count : 0;
}

void gjc_store_listing_free(gjc_store_listing *listing)
{
    if (!listing)
        return;
    gjc_buffer_clear(&listing->scope_path);
    gjc_buffer_clear(&listing->text);
    json_decref(listing->nameless);
    gjc_os_free(listing->keys);
    gjc_os_free(listing);
}

gjc_status gjc_store_listing_page(const gjc_store_listing *listing, int64_t offset, int64_t limit,
                                  gjc_store_page **page, gjc_error **error)
{
    GJC_REQUIRE(listing && page, error);
    GJC_REQUIRE_THAT(offset >= 0 && limit >= 0, error, "a page's offset and limit must not be negative");
    const gjc_window window = gjc_window_of(listing->count, offset, limit, USUAL_PAGE, LARGEST_PAGE);
    GJC_AUTO(gjc_store_page) made = gjc_os_alloc(sizeof *made);
    size_t capacity = 0;
    if (!made || !GJC_GROW(made->records, capacity, window.count + 1))
        return gjc_fail_memory(error);
    if (listing->nameless &&
        !(made->damaged = offset == 0 ? json_deep_copy(listing->nameless) : json_array()))
        return gjc_fail_memory(error);
    size_t index = window.first;
    for (size_t bytes = 0; index < window.first + window.count && bytes < GJC_STORE_VALUE_MAX; index++) {
        gjc_record *record = NULL;
        const char *key = listing->keys[index];
        GJC_TRY(read_record(listing, key, after(key), made->damaged, &record, error));
        if (record) {
            made->records[made->count++] = record;
            bytes += strlen(key) + record->size;
        }
    }
    made->total = listing->count;
    made->next = index < window.first + window.count ? (int64_t)index : window.next_offset;
    *page = GJC_TAKE(made);
    return GJC_OK;
}

size_t gjc_store_page_count(const gjc_store_page *page)
{
    return page ? page->count : 0;
}

const gjc_record *gjc_store_page_record(const gjc_store_page *page, size_t index)
{
    return index < gjc_store_page_count(page) ? page->records[index] : NULL;
}

const gjc_value *gjc_store_page_damaged(const gjc_store_page *page)
{
    return page ? gjc_value_from_json(page->damaged) : NULL;
}

gjc_status gjc_store_page_add_damaged(const gjc_store_page *page, json_t *damaged, gjc_error **error)
{
    return json_array_extend(damaged, page->damaged) == 0 ? GJC_OK : gjc_fail_memory(error);
}

int64_t gjc_store_page_next_offset(const gjc_store_page *page)
{
    return page ? page->next : -1;
}

gjc_status gjc_store_page_to_json(const gjc_store_page *page, char **json, gjc_error **error)
{
    GJC_REQUIRE(page && json, error);
    gjc_json_writer writer = {0};
    gjc_json_begin_object(&writer, NULL);
    gjc_json_begin_array(&writer, "records");
    for (size_t i = 0; i < page->count; i++)
        gjc_record_write(page->records[i], &writer);
    gjc_json_end_array(&writer);
    if (page->damaged)
        gjc_json_value(&writer, "damaged", page->damaged);
    gjc_json_integer(&writer, "total", (int64_t)page->total);
    if (page->next >= 0)
        gjc_json_integer(&writer, "nextOffset", page->next);
    gjc_json_end_object(&writer);
    return gjc_buffer_give(&writer.text, json, error);
}

void gjc_store_page_free(gjc_store_page *page)
{
    if (!page)
        return;
    for (size_t i = 0; i < page->count; i++)
        gjc_record_free(page->records[i]);
    json_decref(page->damaged);
    gjc_os_free(page->records);
    gjc_os_free(page);
}
