#include "support/test.h"

#include "base/error.h"
#include "base/value.h"

static gjc_value *parsed(const char *json)
{
    gjc_value *value = NULL;
    OK(gjc_value_parse(json, strlen(json), &value, &err));
    return value;
}

TEST(each_type_is_told_apart)
{
    GJC_AUTO(gjc_value) value = parsed("\xEF\xBB\xBF[null,false,true,1,1.5,\"a\",[0],{\"a\":1,\"b\":2}]");
    static const int32_t types[] = {GJC_VALUE_NULL,   GJC_VALUE_FALSE,  GJC_VALUE_TRUE,
                                    GJC_VALUE_NUMBER, GJC_VALUE_NUMBER, GJC_VALUE_TEXT,
                                    GJC_VALUE_ARRAY,  GJC_VALUE_OBJECT, GJC_VALUE_NONE};
    static const size_t counts[COUNT(types)] = {[6] = 1, [7] = 2};
    for (size_t i = 0; i < COUNT(types); i++) {
        CHECK_INT(gjc_value_type(gjc_value_item(value, i)), types[i]);
        CHECK_INT(gjc_value_count(gjc_value_item(value, i)), counts[i]);
    }
}

TEST(lookups_chain_through_what_is_missing)
{
    GJC_AUTO(gjc_value) value = parsed("{\"a\":0,\"a\":[{\"b\":\"é\"}]}");
    const gjc_value *list = gjc_value_member(value, "a");
    CHECK_STR(gjc_value_text(gjc_value_member(gjc_value_item(list, 0), "b")), "é");
    CHECK(!gjc_value_text(gjc_value_member(gjc_value_item(gjc_value_member(value, "x"), 0), "b")));
    CHECK(!gjc_value_member(list, "b") && !gjc_value_item(value, 0) && !gjc_value_member(value, NULL));
    CHECK(!gjc_value_text(list) && !gjc_value_item(list, SIZE_MAX));
    CHECK_INT(gjc_value_integer(NULL, 7), 7);
    char *json;
    FAILS(GJC_ERR_INVALID, gjc_value_to_json(NULL, &json, &err));
    gjc_value_free(NULL);
}

TEST(an_integer_is_exact_or_is_the_default)
{
    static const struct {
        const char *json;
        int64_t expected;
    } cases[] = {
        {"9007199254740993", 9007199254740993},
        {"9223372036854775807", INT64_MAX},
        {"-9223372036854775808", INT64_MIN},
        {"\"9223372036854775807\"", INT64_MAX},
        {"\"-9223372036854775808\"", INT64_MIN},
        {"2.0", 2},
        {"1e3", 1000},
        {"9223372036854775808", -7},
        {"-9223372036854775809", -7},
        {"123456789012345678901234567890", -7},
        {"\"9223372036854775808\"", -7},
        {"9007199254740993.0", -7},
        {"1.5", -7},
        {"\"\"", -7},
        {"\"1 \"", -7},
        {"true", -7},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        GJC_AUTO(gjc_value) value = parsed(cases[i].json);
        CHECK_MSG(gjc_value_integer(value, -7) == cases[i].expected, "misread %s", cases[i].json);
    }
}

TEST(json_keeps_its_order_and_its_integers)
{
    GJC_AUTO(gjc_value)
    value = parsed("{ \"b\": [9007199254740993, 0.1, 100000000000000000000000], \"1\": \"\\u0000\" }");
    char *json;
    OK(gjc_value_to_json(value, &json, &err));
    CHECK_STR(taken(json), "{\"b\":[9007199254740993,0.1,1e+23],\"1\":\"\\u0000\"}");
}

TEST(a_path_gets_its_bytes_back_and_is_never_cut_short)
{
    gjc_json_writer writer = {0};
    gjc_json_path(&writer, NULL, "/caf\xE9/é");
    GJC_AUTO(gjc_value) value = NULL;
    OK(gjc_value_from_writer(&writer, &value, &err));
    CHECK(!gjc_value_text(value));
    char *path;
    OK(gjc_value_to_path(value, &path, &err));
    CHECK_STR(taken(path), "/caf\xE9/é");

    GJC_AUTO(gjc_value) others = parsed("[1,\"a\\u0000\",\"\\u00002f\",\"\\u0000e\"]");
    for (size_t i = 0; i <= gjc_value_count(others); i++)
        FAILS(GJC_ERR_INVALID, gjc_value_to_path(gjc_value_item(others, i), &path, &err));
}

TEST(details_are_parsed_once_and_freed_with_the_error)
{
    const long blocks = live_blocks();
    gjc_value *value = NULL;
    FAILS(GJC_ERR_INVALID, gjc_value_parse("[\n1,]", 5, &value, &err));
    fault_deny("json_alloc", NULL, ENOMEM);
    CHECK(!gjc_error_value(err));
    fault_clear();
    const gjc_value *details = gjc_error_value(err);
    CHECK_INT(gjc_value_integer(gjc_value_member(details, "line"), 0), 2);
    CHECK(gjc_error_value(err) == details);

    gjc_buffer other = {0};
    gjc_buffer_add_text(&other, "{\"line\":9}");
    gjc_error_set_details(&err, &other);
    CHECK_INT(gjc_value_integer(gjc_value_member(gjc_error_value(err), "line"), 0), 9);

    FAILS(GJC_ERR_INVALID, gjc_value_parse(NULL, 0, &value, &err));
    CHECK(!gjc_error_value(err) && !gjc_error_value(NULL));
    clear_error();
    CHECK_INT(live_blocks(), blocks);
}

static gjc_status convert(const char *json)
{
    GJC_AUTO(gjc_value) value = NULL;
    GJC_AUTO_FREE char *path = NULL;
    GJC_AUTO_FREE char *again = NULL;
    GJC_TRY(gjc_value_parse(json, strlen(json), &value, &err));
    GJC_TRY(gjc_value_to_path(gjc_value_item(value, 0), &path, &err));
    return gjc_value_to_json(value, &again, &err);
}

TEST(failing_each_allocation_gives_an_error)
{
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);)
        FAULTED(&sweep, convert("[\"/a path\\u0000ff of some length\",99999999999999999999,0.5]"));
}
