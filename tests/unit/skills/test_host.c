/* Discovery depends neither on the size of the caller's stack nor on its locale. */
#include "scanning.h"
#include "support/comma_locale.h"
#include "support/stack.h"

static void use_everything(void *options)
{
    const gjc_catalog *catalog = refreshed(scan(options));
    CHECK_STR(names_on(page_of(catalog, "d", 0, 0)), "deep lists maps merges repaired");
    CHECK_HAS(everything_in(catalog), "[[[[[[[[");
    for (size_t i = 0; i < gjc_catalog_count(catalog); i++) {
        char *body = NULL;
        OK(gjc_skill_read_body(gjc_catalog_skill(catalog, i), &body, NULL, &err));
        CHECK_STR(taken(body), "Body.\n");
    }
    const gjc_skill *skill = NULL;
    FAILS(GJC_ERR_NOT_FOUND, gjc_catalog_find(catalog, "absent", &skill, &err));
}

TEST(every_limit_fits_a_small_stack)
{
    enter_project();
    const char *lists = nested("[", 63, "1.5", "]");
    const char *merges = nested("{<<: ", 62, "{a: b}", "}");
    const char *json = nested("{\"a\":", 255, "1", "}");
    write_skill(".gjc/skills/lists", text("description: d\nx: %s", lists));
    write_skill(".gjc/skills/maps", text("description: d\nx: %s", nested("{a: ", 63, "b", "}")));
    write_skill("store/merges", text("description: d\n<<: %s", merges));
    make_link(absolute("store/merges"), ".gjc/skills/merges");
    write_skill(".gjc/skills/repaired", text("description: d: e\nx: %s", lists));
    write_skill(text("root/%sdeep", nested(text("%0200d/", 0), 15, "", "")), "description: d");
    write_file(".gjc/config.yml", text("x: %s\n<<: %s\nskills: {includeSkills: ['%s']}", lists, merges,
                                       nested(text("{%060d,", 0), 16, "*", "}")));
    write_file(".gjc/settings.json", text("{\"a\":%s}", json));
    write_file(".gjc/plugins/installed_plugins.json", text("{\"version\":2,\"plugins\":{},\"a\":%s}", json));
    write_file(".env", "A=b\n");
    gjc_catalog_options *options = root_options("root", 16);
    OK(gjc_catalog_options_set_layouts(options, GJC_LAYOUT_GJC, &err));
    on_small_stack(use_everything, options);
}

TEST(numbers_are_read_and_written_alike_in_any_locale)
{
    write_skill("root/tea", "description: d\nx: [1.5, -.25e1, 1234567, 0x1F, 0o17]");
    use_comma_locale();
    char *json = NULL;
    OK(gjc_skill_frontmatter(skill_named(scan_root("root"), "tea"), &json, &err));
    CHECK_STR(taken(json), "{\"description\":\"d\",\"x\":[1.5,-2.5,1234567,31,15]}");
}

TEST(a_key_keeps_its_nul_with_any_jansson)
{
    write_skill("root/tea", "description: d\n\"a\\0b-c\": 1\n\"a\\0\": 2\na: 3\n\"7\\0\": 4\n\"\": 5");
    char *json = NULL;
    OK(gjc_skill_frontmatter(skill_named(scan_root("root"), "tea"), &json, &err));
    CHECK_STR(taken(json),
              "{\"description\":\"d\",\"a\\u0000bC\":1,\"a\\u0000\":2,\"a\":3,\"7\\u0000\":4,\"\":5}");
}
