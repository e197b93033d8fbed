/* A scope's keys, found once, and its records page by page. */
#include "base/paging.h"
#include "base/text.h"
#include "store/handle.h"

#include <stdlib.h>

#define USUAL_PAGE 100
#define LARGEST_PAGE 10000

struct gjc_store_listing {
    gjc_buffer scope_path;
    gjc_buffer text; /* each key and then its stem, both terminated */
    const char **keys;
    size_t count;
};

struct gjc_store_page {
    gjc_record **records;
    size_t count;
    size_t total;
    int64_t next;
};

static const char *after(const char *text)
{
    return text + strlen(text) + 1;
}

static gjc_status add_key(gjc_store_listing *listing, const struct gjc_store_stem *stem, gjc_error **error)
{
    char decoded[GJC_KEY_NAME_MAX + 1];
    GJC_AUTO(gjc_record) record = NULL;
    /* Some file systems list a name twice or not at all while it is being replaced. Marks stay put. */
    if (!stem->has_row || !gjc_store_decode_stem(stem->text, decoded)) {
        GJC_TRY(gjc_store_peek(listing->scope_path.data, stem->text, &record, error));
        if (!record)
            return GJC_OK;
    }
    const char *key = record ? record->key : decoded;
    gjc_buffer_add(&listing->text, key, strlen(key) + 1);
    gjc_buffer_add(&listing->text, stem->text, strlen(stem->text) + 1);
    listing->count++;
    return GJC_OK;
}

static int compare_keys(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

gjc_status gjc_store_list(const gjc_store *store, const char *scope, gjc_store_listing **listing,
                          gjc_error **error)
{
    GJC_REQUIRE(store && scope && listing, error);
    GJC_AUTO(gjc_store_listing) made = gjc_os_alloc(sizeof *made);
    if (!made)
        return gjc_fail_memory(error);
    GJC_TRY(gjc_store_scope_path(store, scope, &made->scope_path, error));
    GJC_AUTO_STEMS stems = {0};
    GJC_TRY(gjc_store_list_stems(made->scope_path.data, &stems, error));
    for (size_t i = 0; i < stems.count; i++)
        GJC_TRY(add_key(made, &stems.items[i], error));

    size_t capacity = 0;
    if (made->text.failed || !GJC_GROW(made->keys, capacity, made->count + 1))
        return gjc_fail_memory(error);
    const char *key = made->text.data;
    for (size_t i = 0; i < made->count; i++, key = after(after(key)))
        made->keys[i] = key;
    qsort(made->keys, made->count, sizeof *made->keys, compare_keys);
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
    size_t index = window.first;
    for (size_t bytes = 0; index < window.first + window.count && bytes < GJC_STORE_VALUE_MAX; index++) {
        gjc_record *record = NULL;
        GJC_TRY(gjc_store_peek(listing->scope_path.data, after(listing->keys[index]), &record, error));
        if (record) {
            made->records[made->count++] = record;
            bytes += record->content.length;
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
    gjc_os_free(page->records);
    gjc_os_free(page);
}
