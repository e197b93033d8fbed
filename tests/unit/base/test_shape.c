#include "support/test.h"

#include "base/shape.h"

static const gjc_shape node;
static const gjc_shape_member members[] = {
    {"name", &gjc_shape_nonblank, GJC_REQUIRED},
    {"free", NULL, GJC_OPTIONAL},
    {"color", &(const gjc_shape){.wanted = "red", .words = GJC_WORDS("red")}, GJC_OPTIONAL},
    {"counts", GJC_SHAPE_OBJECT(.each = &gjc_shape_integer), GJC_OPTIONAL},
    {"children", GJC_SHAPE_ARRAY(&node), GJC_OPTIONAL},
    {0},
};
static const gjc_shape node = {.wanted = "a node",
                               .accepts = gjc_shape_is_object,
                               .members = members,
                               .is_closed = true,
                               .nesting_max = 2};

static const char *fault_in(const char *json)
{
    static const char *const kinds[] = {"wrong", "missing", "unknown", "deep"};
    GJC_AUTO_JSON value = NULL;
    gjc_shape_fault fault;
    OK(gjc_json_parse(json, strlen(json), NULL, &value, &err));
    return gjc_shape_check(value, &node, &fault) ? "none" : text("%s %s", kinds[fault.kind], fault.place);
}

TEST(a_fault_has_a_kind_and_a_place)
{
    ck_assert_str_eq(fault_in("{\"free\":[1],\"name\":\"a\",\"color\":\"red\"}"), "none");
    ck_assert_str_eq(fault_in("[]"), "wrong ");
    ck_assert_str_eq(fault_in("{\"color\":1}"), "missing name");
    ck_assert_str_eq(fault_in("{\"other\":1}"), "unknown other");
    ck_assert_str_eq(fault_in("{\"name\":\"a\",\"color\":\"red\\u0000\"}"), "wrong color");
    ck_assert_str_eq(fault_in("{\"name\":\"a\",\"counts\":{\"[x\":0.5}}"), "wrong counts.[x");
    ck_assert_str_eq(fault_in("{\"name\":\"a\",\"children\":[{\"name\":\"b\"},{\"name\":\" \"}]}"),
                     "wrong children[1].name");
    ck_assert_str_eq(fault_in("{\"name\":\"a\",\"children\":[{\"name\":\"b\",\"children\":[{}]}]}"),
                     "deep children[0].children[0]");
}

TEST(a_long_place_is_cut_off_at_its_end)
{
    static const gjc_shape objects = {.accepts = gjc_shape_is_object, .each = &objects};
    const char *key = text("%0100d", 1);
    GJC_AUTO_JSON value = json_pack("{s{s{s{s{si}}}}}", "top", key, key, key, key, 1);
    gjc_shape_fault fault;
    ck_assert(!gjc_shape_check(value, &objects, &fault));
    ck_assert_str_eq(fault.place, text("%.300s", text("top.%s.%s.%s", key, key, key)));
}

TEST(a_later_version_is_unsupported_and_a_bad_one_is_a_fault)
{
    GJC_AUTO_JSON two = json_pack("{sf}", "version", 2.0);
    GJC_AUTO_JSON zero = json_pack("{sf}", "version", 0.0);
    ck_assert_int_eq(gjc_shape_require_version(two, 2, "record", "/a", NULL), GJC_OK);
    ck_assert_int_eq(gjc_shape_require_version(two, 1, "record", "/a", NULL), GJC_ERR_UNSUPPORTED);
    ck_assert_int_eq(gjc_shape_require_version(zero, 1, "record", "/a", NULL), GJC_ERR_CORRUPT);
    ck_assert_int_eq(gjc_shape_require_version(zero, 1, "record", NULL, NULL), GJC_ERR_INVALID);
}
