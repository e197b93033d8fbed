#include "support/test.h"

#include "base/json_split.h"

/* Reads the list, and puts the items back into the document. */
static gjc_status read_in_pieces(const char *json, json_t **whole, gjc_error **error)
{
    GJC_AUTO_JSON_LIST list = {0};
    GJC_TRY(gjc_json_list_open(&list, json, strlen(json), NULL, "list", error));
    json_t *array = json_object_get(list.document, "list");
    CHECK_MSG(json_array_size(array) == 0, "<%s> was parsed whole", json);
    GJC_TRY(gjc_json_list_next(&list, error));
    while (list.item) {
        CHECK(json_array_append(array, list.item) == 0);
        GJC_TRY(gjc_json_list_next(&list, error));
    }
    *whole = json_incref(list.document);
    return GJC_OK;
}

static bool check_like_whole_parse(const char *json)
{
    GJC_AUTO_JSON expected = NULL;
    GJC_AUTO_JSON found = NULL;
    gjc_error *expected_error = NULL;
    const gjc_status status = gjc_json_parse(json, strlen(json), NULL, &expected, &expected_error);
    clear_error();
    CHECK_MSG(read_in_pieces(json, &found, &err) == status, "<%s> gave another status", json);
    if (status == GJC_OK)
        CHECK_MSG(json_equal(found, expected), "<%s> gave another value", json);
    else
        CHECK_STR(gjc_error_message(err), gjc_error_message(expected_error));
    gjc_error_free(expected_error);
    return status == GJC_OK;
}

static const char *const layouts[] = {
    "{\"a\":1,\"list\":[{\"b\":\"]}\\\"\"},[2],\"c\\\\\",-1.5e3,null]}",
    "\xEF\xBB\xBF {\r\n\t\"list\" : [ {\"list\":[1]} ,\r\n true ] , \"z\" : { } }\n",
    "{\"list\":[1],\"l\\u0069st\":[2,3],\"lists\":[4],\"lis\":[5]}",
    "{\"list\":[1],\"list\":2}",
    "{\"list\":[ ]}",
    "[{\"list\":[1]}]",
};

TEST_EACH(every_layout_and_each_change_of_one_byte_reads_as_a_whole_parse_does, COUNT(layouts))
{
    const char *json = layouts[each];
    CHECK(check_like_whole_parse(json));
    static const char *const inserts[] = {"",  ",", ":", "\"", "\\", "[",
                                          "]", "{", "}", " ",  "1",  "\xEF\xBB\xBF"};
    for (int at = 0; json[at]; at++) {
        check_like_whole_parse(text("%.*s", at, json));
        for (size_t i = 0; i < COUNT(inserts); i++) {
            check_like_whole_parse(text("%.*s%s%s", at, json, inserts[i], json + at));
            check_like_whole_parse(text("%.*s%s%s", at, json, inserts[i], json + at + 1));
        }
    }
}

TEST(the_first_part_of_a_text_gives_its_whole_members_and_the_next_key)
{
    const char *json = "{\"a\": 12 ,\"rest\":[1,";
    gjc_json_split split = gjc_json_split_begin(json, strlen(json), '{');
    CHECK(gjc_json_split_next(&split) && gjc_json_split_key_is(&split, "a"));
    CHECK_STR(text("%.*s", (int)split.value.length, split.value.text), "12");
    CHECK(!gjc_json_split_next(&split) && !split.is_complete && gjc_json_split_key_is(&split, "rest"));
}
