#include "stores.h"

#define CASE(json, status, words)             \
    {                                         \
        json, sizeof(json) - 1, status, words \
    }

static const struct {
    const char *json;
    size_t size;
    gjc_status status;
    const char *words;
} refused[] = {
    CASE("", GJC_ERR_INVALID, "empty"),
    CASE("\xEF\xBB\xBF", GJC_ERR_INVALID, "empty"),
    CASE("\xEF\xBB\xBF\xEF\xBB\xBF[]", GJC_ERR_INVALID, "line 1"),
    CASE("{\r\n  \"é\": 1,\r\n}", GJC_ERR_INVALID, "line 3, column 1"),
    CASE("// a\n1", GJC_ERR_INVALID, "line 1, column 1"),
    CASE("1 2", GJC_ERR_INVALID, "column 3"),
    CASE("\"\xFF\"", GJC_ERR_INVALID, "not valid UTF-8"),
    CASE("\xFF\xFE[\0]\0", GJC_ERR_INVALID, "UTF-16"),
    CASE("[12\0,3]", GJC_ERR_INVALID, "NUL"),
    CASE("true\0", GJC_ERR_INVALID, "NUL"),
    CASE("1e999", GJC_ERR_UNSUPPORTED, "a number is too large"),
    CASE("\"\\ud800\"", GJC_ERR_UNSUPPORTED, "surrogate"),
    CASE("{\"\\u0000\":1}", GJC_ERR_UNSUPPORTED, "NUL"),
};

TEST_EACH(a_refusal_says_why_and_touches_nothing, COUNT(refused))
{
    FAILS(refused[each].status, gjc_store_put(open_store(), "s", "k", refused[each].json, refused[each].size,
                                              GJC_STORE_ANY, 0, 0, NULL, &err));
    CHECK_HAS(gjc_error_message(err), refused[each].words);
    CHECK(!exists("db"));
}

TEST(nesting_has_a_limit)
{
    for (size_t depth = 256; depth <= 257; depth++) {
        char json[2 * 257 + 1] = "";
        memset((char *)memset(json, '[', depth) + depth, ']', depth);
        FAILS(depth == 256 ? GJC_OK : GJC_ERR_LIMIT, try_put("s", "k", json, GJC_STORE_ANY, 0));
    }
}

TEST(a_bad_key_is_refused_also_where_the_scope_is_missing)
{
    FAILS(GJC_ERR_INVALID, try_erase("s", "\xFF", 0));
}
