/* The store's files. The input is a mark, a form feed and a row, each without its first word and its
 * checksum. A row that is there never reads as absent, and a put after it gets a higher revision. An input
 * with no form feed is a value, for the rules. */
#include "fuzz.h"

#include "base/checksum.h"

#include <inttypes.h>

static void put_sealed(const char *path, const char *magic, const char *text, size_t size)
{
    GJC_AUTO_BUFFER content = {0};
    gjc_buffer_format(&content, "%s %016" PRIx64, magic, gjc_checksum(gjc_checksum(0, "k", 1), text, size));
    gjc_buffer_add(&content, text, size);
    put_file(path, content.data, content.length);
}

/* No rule objects to a value that stays as it is. */
static void fuzz_rules(const char *value, size_t size)
{
    gjc_store *store = NULL;
    gjc_error *error = NULL;
    (void)unlink("store/rules/k.row");
    (void)unlink("store/rules/k.mark");
    REQUIRE(gjc_store_open("store", &store, NULL) == GJC_OK);
    REQUIRE(gjc_store_restrict(store, "deny", GJC_STORE_GROW_ONLY, NULL) == GJC_OK);
    REQUIRE(gjc_store_restrict(store, "allow", GJC_STORE_SHRINK_ONLY, NULL) == GJC_OK);
    if (succeeded(gjc_store_put(store, "rules", "k", value, size, GJC_STORE_ANY, 0, 0, NULL, &error), &error))
        REQUIRE(gjc_store_put(store, "rules", "k", value, size, GJC_STORE_ANY, 0, 0, NULL, NULL) == GJC_OK);
    gjc_store_free(store);
}

static void fuzz(char *input, size_t size)
{
    const char *feed = memchr(input, '\f', size);
    if (!feed) {
        fuzz_rules(input, size);
        return;
    }
    put_sealed("store/s/k.mark", "gjc-mark", input, (size_t)(feed - input));
    put_sealed("store/s/k.row", "gjc-row", feed + 1, size - (size_t)(feed + 1 - input));

    gjc_store *store = NULL;
    gjc_record *before = NULL;
    gjc_record *after = NULL;
    gjc_error *error = NULL;
    REQUIRE(gjc_store_open("store", &store, NULL) == GJC_OK);
    const gjc_status status = gjc_store_get(store, "s", "k", &before, &error);
    REQUIRE(status != GJC_ERR_NOT_FOUND);
    const bool was_read = succeeded(status, &error);
    if (succeeded(gjc_store_put(store, "s", "k", "1", 1, GJC_STORE_ANY, 0, 0, &after, &error), &error))
        REQUIRE(was_read && gjc_record_revision(after) > gjc_record_revision(before));
    gjc_record_free(before);
    gjc_record_free(after);
    gjc_store_free(store);
}
