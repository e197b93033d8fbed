#include "stores.h"

#include "base/checksum.h"

#include <inttypes.h>

gjc_store *open_store(void)
{
    static gjc_store *store;
    if (!store)
        CHECK(gjc_store_open("db", &store, NULL) == GJC_OK);
    return store;
}

gjc_status try_put(const char *scope, const char *key, const char *value, int64_t expected, uint32_t flags)
{
    return gjc_store_put(open_store(), scope, key, value, strlen(value), expected, flags, 20000, NULL, &err);
}

gjc_status try_erase(const char *scope, const char *key, uint32_t flags)
{
    return key ? gjc_store_erase(open_store(), scope, key, GJC_STORE_ANY, flags, 20000, NULL, &err)
               : gjc_store_erase_scope(open_store(), scope, flags, 20000, NULL, &err);
}

int64_t put(const char *scope, const char *key, const char *value)
{
    gjc_record *record = NULL;
    OK(gjc_store_put(open_store(), scope, key, value, strlen(value), GJC_STORE_ANY, 0, 20000, &record, &err));
    CHECK_STR(gjc_record_key(record), key);
    const int64_t revision = gjc_record_revision(record);
    gjc_record_free(record);
    return revision;
}

char *shown(const char *scope, const char *key)
{
    gjc_record *record = NULL;
    const gjc_status status = gjc_store_get(open_store(), scope, key, &record, NULL);
    if (status != GJC_OK)
        return text("%s", gjc_status_name(status));
    char *result = text("%" PRId64 "/%" PRId64 " %s", gjc_record_revision(record), gjc_record_lineage(record),
                        gjc_record_value(record));
    gjc_record_free(record);
    return result;
}

char *keys_of(const char *scope, int64_t limit)
{
    gjc_store_listing *listing = NULL;
    OK(gjc_store_list(open_store(), scope, &listing, &err));
    char *keys = text("%s", "");
    for (int64_t offset = 0; offset >= 0;) {
        gjc_store_page *page = NULL;
        OK(gjc_store_listing_page(listing, offset, limit, &page, &err));
        for (size_t i = 0; i < gjc_store_page_count(page); i++)
            keys = text("%s%s|", keys, gjc_record_key(gjc_store_page_record(page, i)));
        offset = gjc_store_page_next_offset(page);
        gjc_store_page_free(page);
    }
    gjc_store_listing_free(listing);
    return keys;
}

gjc_store_transaction *begin(const char *scope, const char *key, int64_t timeout_ms)
{
    gjc_store_transaction *transaction = NULL;
    OK(gjc_store_begin(open_store(), scope, key, timeout_ms, &transaction, &err));
    return transaction;
}

void write_sealed(const char *path, const char *magic, const char *stem, const char *rest)
{
    const uint64_t sum = gjc_checksum(gjc_checksum(0, stem, strlen(stem)), rest, strlen(rest));
    write_file(path, text("%s %016" PRIx64 "%s", magic, sum, rest));
}

void write_first_format(const char *key, int revision, int lineage, const char *value)
{
    make_directories("db/s/.locks");
    write_sealed(text("db/s/%s.mark", key), "gjc-mark", key, text(" 1 %016d %016d\n", revision, lineage));
    if (value)
        write_sealed(text("db/s/%s.row", key), "gjc-row", key,
                     text(" 1 %d %d %zu\n%s\n%s", revision, lineage, strlen(key), key, value));
}

char *locks_of(const char *scope_path)
{
    return run("cd %s/.locks && find . -maxdepth 1 -type f | LC_ALL=C sort | tr -d '\\n'", scope_path).out;
}
