/* The list of changes that gjc_store_commit() takes. Only a JSON array is committed, and each value reads
 * back with its type, and a string with its text. */
#include "fuzz.h"

static void require_stored(const gjc_store *store, const json_t *change)
{
    const char *scope = gjc_member_text(change, "scope");
    const json_t *value = json_object_get(change, "value");
    gjc_record *record = NULL;
    const gjc_status status =
        gjc_store_get(store, scope ? scope : "s", gjc_member_text(change, "key"), &record, NULL);
    REQUIRE(status == GJC_ERR_NOT_FOUND || !json_is_true(json_object_get(change, "erase")));
    if (value) {
        REQUIRE(status == GJC_OK);
        const char *text = gjc_record_value(record);
        GJC_AUTO_JSON stored = NULL;
        REQUIRE(gjc_json_parse(text, strlen(text), NULL, &stored, NULL) == GJC_OK);
        REQUIRE(json_typeof(stored) == json_typeof(value) || json_is_number(value));
        REQUIRE(!json_is_string(value) || json_equal(stored, value));
    }
    gjc_record_free(record);
}

static void fuzz(char *input, size_t size)
{
    gjc_store *store = NULL;
    gjc_error *error = NULL;
    REQUIRE(gjc_store_open("store", &store, NULL) == GJC_OK);
    if (succeeded(gjc_store_commit(store, "s", input, size, 0, 0, NULL, &error), &error)) {
        GJC_AUTO_JSON list = NULL;
        /* The list and the change add two levels to a value's depth. */
        const gjc_status status = gjc_json_parse(input, size, NULL, &list, NULL);
        REQUIRE(status == GJC_ERR_LIMIT || json_is_array(list));
        for (size_t i = 0; i < json_array_size(list); i++)
            require_stored(store, json_array_get(list, i));
    }
    gjc_store_free(store);
}
