#include "support/test.h"

#include "base/error.h"
#include "base/json_reader.h"
#include "base/json_writer.h"

static char *rewritten(const char *json, bool indented)
{
    GJC_AUTO_JSON value = NULL;
    OK(gjc_json_parse(json, strlen(json), NULL, &value, &err));
    gjc_json_writer writer = {.indented = indented};
    gjc_json_value(&writer, NULL, value);
    return taken(gjc_buffer_take(&writer.text));
}

TEST(numbers_are_written_as_javascript_writes_them)
{
    CHECK_STR(rewritten("[1.0,-0.0,0.1,1e21,1e20,1e-7,1e-6,-1.5e300,1767225600123.1,5e-324]", false),
              "[1,0,0.1,1e+21,100000000000000000000,1e-7,0.000001,-1.5e+300,1767225600123.1,5e-324]");
    CHECK_STR(rewritten("[5.684341886080802e-14,9007199254740993,1.7976931348623157e308]", false),
              "[5.684341886080802e-14,9007199254740992,1.7976931348623157e+308]");
}

TEST(only_quotes_backslashes_and_controls_are_escaped)
{
    CHECK_STR(rewritten("\"\\u001B\\u0000\\/\\u00e9\\u007f\\b\\f\\n\\r\\t\\\"\\\\\"", false),
              "\"\\u001b\\u0000/é\x7f\\b\\f\\n\\r\\t\\\"\\\\\"");
}

TEST(integer_keys_come_first)
{
    CHECK_STR(rewritten("{\"b\":1,\"10\":2,\"01\":3,\"4294967295\":4,\"2\":5,\"b\":6}", false),
              "{\"2\":5,\"10\":2,\"b\":6,\"01\":3,\"4294967295\":4}");
}

TEST(indented_text_keeps_empty_containers_short)
{
    CHECK_STR(rewritten("{\"a\":[],\"b\":[{},null,true]}", true),
              "{\n  \"a\": [],\n  \"b\": [\n    {},\n    null,\n    true\n  ]\n}");
}

TEST(any_path_survives_json)
{
    uint64_t seed = 1;
    for (int round = 0; round < 2000; round++) {
        char path[12] = {0};
        for (size_t i = 0; i < sizeof path - 1; i++)
            path[i] = (char)(1 + random_below(&seed, 255));
        GJC_AUTO_JSON_WRITER writer = {0};
        gjc_json_path(&writer, NULL, path);
        GJC_AUTO_JSON value = NULL;
        OK(gjc_json_parse(writer.text.data, writer.text.length, NULL, &value, &err));
        GJC_AUTO_BUFFER read = {0};
        CHECK(gjc_json_as_path(value, &read));
        CHECK_STR(read.data, path);
    }
}

TEST(a_nul_cannot_smuggle_a_slash_into_a_path)
{
    GJC_AUTO_JSON value = json_stringn("a\0002fb", 5);
    GJC_AUTO_BUFFER read = {0};
    CHECK(!gjc_json_as_path(value, &read));
}

TEST(wide_integers_are_strings_and_strict)
{
    GJC_AUTO_JSON values =
        json_pack("[ssss]", "18446744073709551615", "18446744073709551616", "-9223372036854775808", "1 ");
    uint64_t wide = 0;
    int64_t negative = 0;
    CHECK(gjc_json_as_uint64(json_array_get(values, 0), &wide) && wide == UINT64_MAX);
    CHECK(!gjc_json_as_uint64(json_array_get(values, 1), &wide));
    CHECK(gjc_json_as_int64(json_array_get(values, 2), &negative) && negative == INT64_MIN);
    CHECK(!gjc_json_as_int64(json_array_get(values, 0), &negative));
    CHECK(!gjc_json_as_int64(json_array_get(values, 3), &negative));
}

TEST(bad_json_is_located_and_never_quoted)
{
    json_t *value = NULL;
    const char *cut = "{\n  \"token\": \"secret";
    FAILS(GJC_ERR_CORRUPT, gjc_json_parse(cut, strlen(cut), "a.json", &value, &err));
    CHECK_HAS(gjc_error_message(err), "a.json is not valid JSON at line 2");
    CHECK(!strstr(gjc_error_message(err), "secret"));
    CHECK_STR(json_at(gjc_error_details(err), "line"), "2");
    FAILS(GJC_ERR_INVALID, gjc_json_parse("", 0, NULL, &value, &err));
    CHECK_HAS(gjc_error_message(err), "it is empty");
    FAILS(GJC_ERR_UNSUPPORTED, gjc_json_parse("\"\\ud800\"", 8, "a.json", &value, &err));
    FAILS(GJC_ERR_CORRUPT, gjc_json_parse("\xFF\xFE{\0}\0", 6, "a.json", &value, &err));
    CHECK_HAS(gjc_error_message(err), "UTF-16");
    CHECK(!value);
    CHECK_STR(rewritten("\xEF\xBB\xBF{\r\n}\r\n", false), "{}");
}

TEST(a_nul_byte_after_a_number_is_damage)
{
    json_t *value = NULL;
    FAILS(GJC_ERR_CORRUPT, gjc_json_parse("[\n12\0,3]", 8, "a.json", &value, &err));
    CHECK_HAS(gjc_error_message(err), "line 2, column 3: it has a NUL byte");
}

TEST(habits_of_hand_written_json_are_named)
{
    static const char *const cases[][2] = {
        {"// note\n{}", "no comments"},
        {"5000000000000000 // seconds", "no comments"},
        {"{\"a\": 1 # note\n}", "no comments"},
        {"```json\n{}\n```", "Markdown fence"},
        {"{'a': 1}", "straight double quotes"},
        {"{“a”: 1}", "straight double quotes"},
        {"{\"a\":\u00a0 1}", "no-break space"},
        {"{\"a\": 1,\n}", "no comma before"},
        {"[1,]", "no comma before"},
        {"[NaN]", "no NaN"},
        {"{\"a\": Infinity}", "or Infinity"},
        {" \r\n", "it is empty"},
        {"[-Infinity]", "or Infinity"},
        {"{\"a\": [1", "it ends too early"},
        {"[\"a", "it ends too early"},
        {"[\"a\nb\"]", "a line break"},
        {"[\"C:\\dir\"]", "invalid escape"},
        {"[\"\\ud800\\u12\"]", "invalid escape"},
        {"[\"caf\xE9\"]", "not valid UTF-8"},
        {"[1 \"\\ud83d\\ude00\\\\ud800\"]", "a comma, a colon"},
        {"{a: 1}", "a quoted key"},
    };
    json_t *value = NULL;
    for (size_t i = 0; i < COUNT(cases); i++) {
        FAILS(GJC_ERR_CORRUPT, gjc_json_parse(cases[i][0], strlen(cases[i][0]), "a.json", &value, &err));
        CHECK_HAS(gjc_error_message(err), cases[i][1]);
    }
}

TEST(nesting_is_limited_but_brackets_in_strings_do_not_count)
{
    char deep[GJC_JSON_DEPTH_MAX + 2] = {0};
    memset(deep, '[', sizeof deep - 1);
    json_t *value = NULL;
    FAILS(GJC_ERR_LIMIT, gjc_json_parse(deep, strlen(deep), NULL, &value, &err));
    CHECK_HAS(rewritten(text("\"\\\"%s\"", deep), false), deep);
}

TEST(running_out_of_memory_is_not_damage)
{
    const char *json = "{\"a\":[1,\"a string of some length\",{\"b\":null}]}";
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        GJC_AUTO_JSON value = NULL;
        GJC_AUTO_FREE char *copy = NULL;
        gjc_json_writer writer = {0};
        gjc_status status = GJC_OK;
        fault_sweep_arm(&sweep);
        if ((status = gjc_json_parse(json, strlen(json), "a.json", &value, &err)) == GJC_OK) {
            gjc_json_value(&writer, NULL, value);
            status = gjc_buffer_give(&writer.text, &copy, &err);
        }
        if (fault_sweep_disarm(&sweep, status) == GJC_OK)
            CHECK_STR(copy, json);
        else
            CHECK_INT(status, GJC_ERR_NO_MEMORY);
    }
}
