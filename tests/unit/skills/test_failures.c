/* Every allocation and system call of every public call fails in turn. */
#include "scanning.h"

static void prepare(void)
{
    enter_project();
    write_skill(".gjc/skills/tea", "description: Use when: th\u00E9 is wanted\nglobs: [a]\nname: T\u00E9a");
    write_skill(".gjc/skills/dropped", NULL);
    write_skill(".claude/skills/import", NULL);
    write_skill("../home/.gjc/plugins/p/skills/pot", NULL);
    write_file("../store/cup/skill.md", "---\ndescription: Cup.\n---\n");
    make_link("../../store/cup", "../given/folder/cup");
    write_skill("../store/mug", NULL);
    make_link("../store/mug", "../given/mug");
    write_file("../home/.gjc/agent/config.yml",
               "skills:\n  ignoredSkills: ['drop*']\n  customDirectories: [~/x]\n");
    write_file(".gjc/settings.json",
               "{\"disabledExtensions\":[\"skill:x\",\"Skill:y\",\"skill:a, b\"],\"enabled\":true}");
    write_file(".gjc/plugins/installed_plugins.json",
               text("{\"version\":1,\"plugins\":{\"p@s\":[{\"installPath\":\"%s\"}]}}",
                    absolute("../home/.gjc/plugins/p")));
}

static gjc_status configure(gjc_catalog_options **options)
{
    gjc_status status = gjc_catalog_options_new(options, &err);
    if (status == GJC_OK)
        status = gjc_catalog_options_set_directory(*options, ".", &err);
    if (status == GJC_OK)
        status = gjc_catalog_options_set_home(*options, "../home", &err);
    if (status == GJC_OK)
        status = gjc_catalog_options_set_agent_directory(*options, "../home/.gjc/agent", &err);
    if (status == GJC_OK)
        status = gjc_catalog_options_set_layouts(*options, GJC_LAYOUT_GJC, &err);
    if (status == GJC_OK)
        status = gjc_catalog_options_add_root(*options, "../given", GJC_SOURCE_USER, 2, &err);
    if (status == GJC_OK)
        status = gjc_catalog_options_add_rule(*options, GJC_RULE_INCLUDE, "*", &err);
    return status == GJC_OK ? gjc_catalog_options_add_bundled(*options, "own", "Own.", "Body.", &err)
                            : status;
}

TEST(options_fail_cleanly)
{
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        gjc_catalog_options *options = NULL;
        CHECK((FAULTED(&sweep, configure(&options)) == GJC_OK) != sweep.fired);
        gjc_catalog_options_free(options);
    }
}

/* A failure is an error or a diagnostic: it never hides a skill silently, or lets a dropped one through. */
static void check_outcome(gjc_catalog *catalog)
{
    if (!catalog)
        return;
    const char *codes = codes_of(catalog);
    CHECK(!strstr(names_of(catalog), "dropped"));
    if (!strstr(codes, "unreadable") && !strstr(codes, "bad_plugin"))
        CHECK_STR(names_of(catalog), "cup mug own p:pot T\u00E9a");
    gjc_catalog_free(catalog);
}

TEST_EACH(scanning_and_refreshing_fail_cleanly, 2)
{
    prepare();
    gjc_catalog_options *options = NULL;
    OK(configure(&options));
    const gjc_catalog *old = scan(options);
    write_skill(".gjc/skills/bad", "");
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        gjc_catalog *catalog = NULL;
        FAULTED(&sweep, each ? gjc_catalog_refresh(old, NULL, &catalog, &err)
                             : gjc_catalog_scan(options, &catalog, &err));
        check_outcome(catalog);
    }
    gjc_catalog_options_free(options);
}

TEST(scanning_with_threads_fails_cleanly)
{
    for (int i = 0; i < 64; i++)
        write_skill(text("root/s%d", i), NULL);
    gjc_catalog_options *options = root_options("root", 1);
    OK(gjc_catalog_options_set_threads(options, 2, &err));
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        gjc_catalog *catalog = NULL;
        if (FAULTED(&sweep, gjc_catalog_scan(options, &catalog, &err)) == GJC_OK)
            CHECK(gjc_catalog_count(catalog) == 64 || strstr(codes_of(catalog), "unreadable"));
        gjc_catalog_free(catalog);
    }
}

static gjc_status use(const gjc_catalog *catalog, gjc_page **page, char *strings[4])
{
    const gjc_skill *skill = NULL;
    gjc_status status = gjc_catalog_page(catalog, "absent", 1, 0, page, &err);
    gjc_page_free(*page);
    *page = NULL;
    if (status == GJC_OK)
        status = gjc_catalog_page(catalog, "TH\u00C9 when", 0, 0, page, &err);
    if (status == GJC_OK)
        status = gjc_page_to_json(*page, &strings[0], &err);
    if (status == GJC_OK)
        status = gjc_catalog_find(catalog, "t\u00E9a", &skill, &err);
    if (status == GJC_OK)
        status = gjc_skill_frontmatter(skill, &strings[1], &err);
    if (status == GJC_OK)
        status = gjc_skill_to_json(skill, &strings[2], &err);
    return status == GJC_OK ? gjc_skill_read_body(skill, &strings[3], NULL, &err) : status;
}

TEST(using_a_catalog_fails_cleanly)
{
    prepare();
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        gjc_catalog *catalog = NULL;
        gjc_page *page = NULL;
        char *strings[4] = {0};
        OK(gjc_catalog_scan(NULL, &catalog, &err));
        if (FAULTED(&sweep, use(catalog, &page, strings)) == GJC_OK) {
            CHECK_STR(json_at(strings[0], "matching"), "1");
            CHECK_STR(json_at(strings[1], "globs.0"), "a");
            CHECK_STR(json_at(strings[2], "frontmatter.description"), "Use when: th\u00E9 is wanted");
            CHECK_STR(strings[3], "Body.\n");
        }
        for (size_t i = 0; i < COUNT(strings); i++)
            gjc_string_free(strings[i]);
        gjc_page_free(page);
        gjc_catalog_free(catalog);
    }
}
