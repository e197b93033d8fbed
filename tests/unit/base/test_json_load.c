#include "support/test.h"

#include "base/json_reader.h"

static json_t *loaded_plainly(const char *json, size_t length, json_error_t *problem)
{
    return json_loadb(json, length, JSON_DECODE_ANY | JSON_ALLOW_NUL, problem);
}

static char *random_text(uint64_t *seed)
{
    static const char *const pieces[] = {
        "[",
        "]",
        "{",
        "}",
        ",",
        ":",
        "\"k\":",
        "\"a string of 16\"",
        "\"",
        "\\",
        "\\\"",
        "\n",
        "\n      ",
        " ",
        "\r\n",
        "1",
        "-",
        "2e3",
        "0",
        "0.0",
        "1.5",
        "0.0625",
        "e",
        "E-",
        "e+",
        "1.7976931348623157",
        "308",
        "99999999999999999999",
        ".",
        "true",
        "nul",
        "x",
        "\"é\"",
        "é",
        "\xFF",
        "[1]",
        "{}",
        "[\"]\"",
        "/",
        "\"\\ud800\"",
        "1e999",
        "12345678901234",
        "1234567890123456",
        "\"fourteen bytes\"",
    };
    char *json = "";
    for (uint32_t count = 1 + random_below(seed, 7); count > 0; count--)
        json = text("%s%s", json, pieces[random_below(seed, COUNT(pieces))]);
    return json;
}

/* Of a bad token with a bad byte straight after it, either may be named. */
static bool has_same_cause(const json_error_t *ours, const json_error_t *theirs)
{
    return json_error_code(ours) == json_error_code(theirs) ||
           json_error_code(theirs) == json_error_invalid_utf8;
}

TEST(values_and_faults_are_those_of_a_plain_parse)
{
    uint64_t seed = 1;
    int accepted = 0;
    for (int round = 0; round < 100000; round++) {
        const struct kept *mark = kept_so_far();
        const char *json = random_text(&seed);
        json_error_t theirs;
        json_error_t ours;
        GJC_AUTO_JSON expected = loaded_plainly(json, strlen(json), &theirs);
        GJC_AUTO_JSON value = NULL;
        const gjc_status status = gjc_json_load(json, strlen(json), 0, &value, &ours);
        CHECK_MSG(status == (expected ? GJC_OK : GJC_ERR_CORRUPT), "<%s> gave %d", json, status);
        if (expected)
            CHECK_MSG(json_equal(value, expected), "<%s> gave another value", json);
        else
            CHECK_MSG(ours.line == theirs.line && (ours.column == theirs.column || theirs.column == 0) &&
                          has_same_cause(&ours, &theirs),
                      "<%s> gave %d:%d %s, not %d:%d %s", json, ours.line, ours.column, ours.text,
                      theirs.line, theirs.column, theirs.text);
        accepted += expected != NULL;
        free_kept_since(mark);
    }
    CHECK(accepted > 1000);
}

/* Each ends, or goes wrong, in a place where jansson looks back at what it collected. */
static const char *const tokens[] = {
    "\"%s\"",
    "{\"%s\":1}",
    "[1,\"%s\\u00e9\\\\\",2]",
    "[0.5%s]",
    "0.5%s",
    "[\"%s\n\"]",
    "\"%s",
    "[1] 1%sé",
    "[\"a string of some length\",\"%s\",1.5]",
    "[1%s\"a\"]",
    "{\"fourteen bytes\":\"%s\"}",
    "[] \"%s\"",
    "[\"a string of some length\",1%s]",
    "[\n  1.5,\n  \"%s\",\n  \"and then a string that is longer than thirty-two bytes\"]",
    "[\"%s\\\"",
};

TEST_EACH(no_failed_allocation_changes_a_token_of_any_length, COUNT(tokens))
{
    const char *place = strstr(tokens[each], "%s");
    for (int length = 1; length <= 4100; length = length == 140 ? 4085 : length + 1) {
        const char *json =
            text("%.*s%0*d%s", (int)(place - tokens[each]), tokens[each], length, 7, place + 2);
        json_error_t problem;
        GJC_AUTO_JSON expected = loaded_plainly(json, strlen(json), &problem);
        const long blocks = live_blocks();
        for (long nth = 1, fired = true; fired; nth++) {
            GJC_AUTO_JSON value = NULL;
            fault_fail_at("json_alloc", nth, ENOMEM);
            const gjc_status status = gjc_json_load(json, strlen(json), 0, &value, &problem);
            fired = fault_fired();
            fault_clear();
            if (status != GJC_ERR_NO_MEMORY || !fired)
                CHECK_MSG(expected ? json_equal(value, expected) : status == GJC_ERR_CORRUPT,
                          "failing allocation %ld misread <%s>", nth, json);
        }
        CHECK_INT(live_blocks(), blocks);
    }
}

static void *allocate_up_to_a_page(size_t size)
{
    errno = size > 4096 ? ENOMEM : errno;
    return size > 4096 ? NULL : malloc(size);
}

TEST(a_string_too_long_for_memory_is_an_error)
{
    json_set_alloc_funcs(allocate_up_to_a_page, free);
    const char *json = text("[\"%05000d\",1]", 0);
    json_t *value = NULL;
    FAILS(GJC_ERR_NO_MEMORY, gjc_json_parse(json, strlen(json), "a.json", &value, &err));
}

static bool had_setback;

static void *allocate_after_one_setback(size_t size)
{
    if (!had_setback) {
        errno = ENOMEM;
        had_setback = true;
    }
    return malloc(size);
}

TEST(an_errno_that_a_successful_allocation_left_is_no_failure)
{
    json_set_alloc_funcs(allocate_after_one_setback, free);
    GJC_AUTO_JSON value = NULL;
    const char *json = "\"a string of some length\"";
    OK(gjc_json_parse(json, strlen(json), NULL, &value, &err));
    CHECK(had_setback);
    CHECK_STR(json_string_value(value), "a string of some length");
}

TEST(adding_missing_members_keeps_the_others_and_reports_a_failed_allocation)
{
    GJC_AUTO_JSON object = json_pack("{sb}", "kept", true);
    GJC_AUTO_JSON other = json_pack("{sb sb}", "kept", false, "added", false);
    fault_deny("json_alloc", NULL, ENOMEM);
    CHECK(!gjc_json_add_missing(object, other));
    fault_clear();
    CHECK(gjc_json_add_missing(object, other));
    CHECK(json_is_true(json_object_get(object, "kept")));
    CHECK(json_is_false(json_object_get(object, "added")));
}
