#include "stores.h"

#include "store/handle.h"

/* The copy has no byte to spare, so that a sanitizer sees any read past the end. */
static gjc_status scan(const char *text, size_t size)
{
    char *copy = malloc(size + !size);
    CHECK(copy);
    const char *value = memcpy(copy, text, size);
    const gjc_status status = gjc_store_check_value(&value, &size, NULL);
    free(copy);
    return status;
}

static bool agree(const char *json, size_t size)
{
    json_t *parsed = NULL;
    /* jansson passes over a NUL that ends a number or a word. */
    const bool is_readable =
        gjc_json_parse(json, size, NULL, &parsed, NULL) == GJC_OK && !memchr(json, 0, size);
    json_decref(parsed);
    CHECK_MSG((scan(json, size) == GJC_OK) == is_readable, "they differ on <%.*s>", (int)size, json);
    return is_readable;
}

TEST(accepts_just_what_the_parser_can_read)
{
    const char *const seeds[] = {
        "{\"a\": [1, -0.5e+10, 2E-3, true, false, null], \"b\\n\\u00e9\": {\"\": []}}",
        "\xEF\xBB\xBF[\"\\ud83d\\ude00 é😀\\\\\\\"\\/\x7F\", \"\\u0000\", {\"\\u0001\":{}}]\r\n",
        "[1.7976931348623157e308,1e-999,0e999,-10.0]",
        "0",
    };
    static const char alphabet[] = "{}[]\",:\\/ \t\r\n\f0189.+-eEudDcbfnatl\x1F\x80\xC3\xED\xFF";
    uint64_t seed = 1;
    long accepted = 0;
    for (int round = 0; round < 200000; round++) {
        char json[128];
        size_t size = (size_t)(stpcpy(json, seeds[random_below(&seed, COUNT(seeds))]) - json);
        for (uint32_t edits = 1 + random_below(&seed, 3); edits > 0 && size > 0; edits--) {
            const size_t at = random_below(&seed, (uint32_t)size);
            const uint32_t kind = random_below(&seed, 10);
            if (kind < 3)
                memmove(json + at + 1, json + at, size++ - at);
            if (kind < 6)
                json[at] = alphabet[random_below(&seed, sizeof alphabet)];
            else if (kind < 9)
                memmove(json + at, json + at + 1, --size - at);
            else
                size = at;
        }
        accepted += agree(json, size);
    }
    CHECK(accepted > 10000);
}

TEST(agrees_at_the_limits)
{
    for (size_t depth = 255; depth <= 257; depth++) {
        char json[2 * 257];
        memset((char *)memset(json, '[', depth) + depth, ']', depth);
        CHECK_INT(agree(json, 2 * depth), depth <= 256);
    }
    char digits[310];
    for (size_t size = 295; size < sizeof digits; size++)
        CHECK_INT(agree(memset(digits, '9', size), size), size <= 308);
}

TEST(says_where_and_why)
{
    FAILS(GJC_ERR_INVALID, try_put("s", "k", "{\r\n  \"é\": 1,\r\n}", GJC_STORE_ANY, 0));
    CHECK_HAS(gjc_error_message(err), "line 3, column 1: JSON allows no ',' after the last item");
    const char *const habits[][2] = {{"// a\n1", "comments"},
                                     {"```json", "fence"},
                                     {"[-Infinity]", "Infinity"},
                                     {"{'a':1}", "double quotes"},
                                     {"", "ends too soon"}};
    for (size_t i = 0; i < COUNT(habits); i++) {
        FAILS(GJC_ERR_INVALID, try_put("s", "k", habits[i][0], GJC_STORE_ANY, 0));
        CHECK_HAS(gjc_error_message(err), habits[i][1]);
    }
    FAILS(GJC_ERR_INVALID, try_put("s", "k", "[\"é\" 1]", GJC_STORE_ANY, 0));
    CHECK_STR(gjc_error_details(err), "{\"line\":1,\"column\":6}");
    FAILS(GJC_ERR_UNSUPPORTED, try_put("s", "k", "1e999", GJC_STORE_ANY, 0));
    FAILS(GJC_ERR_INVALID, gjc_store_put(open_store(), "s", "k", "\xFF\xFE[\0]", 6, -1, 0, 0, NULL, &err));
    CHECK_HAS(gjc_error_message(err), "UTF-16");
    FAILS(GJC_ERR_INVALID, gjc_store_put(open_store(), "s", "k", "[\0]", 4, -1, 0, 0, NULL, &err));
    CHECK_HAS(gjc_error_message(err), "UTF-16");
}
