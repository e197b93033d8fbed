/* A store's row of version 2. The input is the note, a form feed, a slot, a form feed and a slot, each
 * without its checksum. A put after a row that was read gets a higher revision, and reads back. */
#include "fuzz.h"

#include "store/row.h"

#define SLOT_SIZE 1536

static void fuzz(char *input, size_t size)
{
    static const char first_line[] = GJC_STORE_ROW_MAGIC GJC_STORE_NO_SUM " 2 2 1536\n";
    const size_t starts[] = {sizeof first_line - 1, GJC_ROW_SECTOR, GJC_ROW_SECTOR + SLOT_SIZE};
    char row[4096];
    memset(row, ' ', sizeof row);
    memcpy(row, first_line, starts[0]);
    for (size_t i = 0; i < GJC_COUNT(starts) && size > 0; i++) {
        const char *feed = memchr(input, '\f', size);
        const size_t length = feed ? (size_t)(feed - input) : size;
        if (length > SLOT_SIZE - GJC_STORE_SUM_DIGITS)
            return;
        memcpy(row + starts[i] + GJC_STORE_SUM_DIGITS, input, length);
        if (length > 0)
            gjc_store_seal(row + starts[i], GJC_STORE_SUM_DIGITS + length, "k");
        input += length + (feed != NULL);
        size -= length + (feed != NULL);
    }
    put_file("store/s/k.row", row, sizeof row);

    gjc_store *store = NULL;
    gjc_record *before = NULL;
    gjc_record *after = NULL;
    gjc_error *error = NULL;
    REQUIRE(gjc_store_open("store", &store, NULL) == GJC_OK);
    const gjc_status status = gjc_store_get(store, "s", "k", &before, NULL);
    if (succeeded(gjc_store_put(store, "s", "k", "1", 1, GJC_STORE_ANY, 0, 0, NULL, &error), &error)) {
        REQUIRE(status == GJC_OK || status == GJC_ERR_NOT_FOUND);
        REQUIRE(gjc_store_get(store, "s", "k", &after, NULL) == GJC_OK);
        REQUIRE(gjc_record_revision(after) > gjc_record_revision(before));
        REQUIRE(strcmp(gjc_record_value(after), "1") == 0);
    }
    gjc_record_free(before);
    gjc_record_free(after);
    gjc_store_free(store);
}
