/* What the error for a missing name says of the cause. */
#include "scanning.h"

/* The codes in the error's details, with spaces between. */
static char *causes(const gjc_catalog *catalog, const char *name)
{
    const gjc_skill *skill = NULL;
    FAILS(GJC_ERR_NOT_FOUND, gjc_catalog_find(catalog, name, &skill, &err));
    const char *details = gjc_error_details(err);
    CHECK(details && json_at(details, "diagnostics"));
    char *codes = text("%s", "");
    for (int i = 0; json_at(details, text("diagnostics.%d", i)); i++)
        codes = text("%s%s%s", codes, i ? " " : "", json_at(details, text("diagnostics.%d.code", i)));
    return codes;
}

TEST(the_message_and_the_details_give_the_diagnostic)
{
    write_skill("root/bad", "");
    write_skill("root/bad-too", "enabled: false");
    const gjc_catalog *catalog = scan_root("root");
    CHECK_STR(causes(catalog, "bad"), "no_description");
    CHECK_STR(json_at(gjc_error_details(err), "diagnostics.0.path"), absolute("root/bad/SKILL.md"));
    CHECK_HAS(json_at(gjc_error_details(err), "diagnostics.0.reason"), "it has no description");
    CHECK_HAS(gjc_error_message(err), "it has no description");
    CHECK_STR(causes(catalog, "root"), "");
    CHECK_STR(gjc_error_message(err), "no skill is named \"root\"");
    const gjc_skill *skill = NULL;
    CHECK_INT(gjc_catalog_find(catalog, "bad", &skill, NULL), GJC_ERR_NOT_FOUND);
}

TEST(a_file_is_known_by_its_name_and_its_directory_however_they_are_spelled)
{
    write_skill("root/a", "name: Th\u00E9\ndescription: Tea.\nenabled: false");
    write_skill("root/b", "name: Pot\ndescription: Pot.");
    write_skill("root/c", "name: cup\ndescription: Cup.");
    write_skill("root/d", "name: mug");
    write_skill("root/\xFF", "");
    write_file("root/Notes/SKILL.md.txt", "");
    gjc_catalog_options *options = root_options("root", 1);
    OK(gjc_catalog_options_add_rule(options, GJC_RULE_IGNORE, "P*", &err));
    const gjc_catalog *catalog = scan(options);
    CHECK_STR(causes(catalog, "THE\u0301"), "disabled");
    CHECK_STR(causes(catalog, "A"), "disabled");
    CHECK_STR(causes(catalog, "pot"), "ignored");
    CHECK_STR(causes(catalog, "b"), "ignored");
    CHECK_STR(causes(catalog, "c"), "name_mismatch");
    CHECK_STR(causes(catalog, "mug"), "no_description");
    CHECK_STR(causes(catalog, "\uFFFD"), "no_description");
    CHECK_STR(causes(catalog, "notes"), "misplaced");
}

TEST(a_word_that_a_message_quotes_is_no_name)
{
    enter_project();
    write_skill(".gjc/skills/tea", "description: Use when: thirsty\nenabled: no");
    write_file(".gjc/config.yml", "enabled: false");
    const gjc_catalog *catalog = scan(NULL);
    CHECK_STR(codes_of(catalog), "bad_setting recovered_yaml ignored_value");
    CHECK_STR(causes(catalog, "description"), "");
    CHECK_STR(causes(catalog, "enabled"), "");
    CHECK_STR(causes(catalog, "config.yml"), "");
}

TEST(a_place_that_was_not_read_may_hold_any_name)
{
    enter_project();
    write_file("../home/.gjc/skills", "");
    write_skill("../home/.claude/skills/tea", NULL);
    write_file("../home/.gjc/agent/config.yml",
               "skills: {trustProjectSkills: no, customDirectories: [gone]}");
    const gjc_catalog *catalog = scan(NULL);
    CHECK_STR(causes(catalog, "pot"), "level_closed missing_root wrong_type");
    CHECK(!strstr(gjc_error_message(err), " more "));
    CHECK_STR(causes(catalog, "tea"), "import_candidate level_closed missing_root wrong_type");
    CHECK_HAS(gjc_error_message(err), "Claude Code");
    CHECK_HAS(gjc_error_message(err), "; and 1 more");
}

TEST(a_plugins_skill_is_known_by_its_prefix)
{
    enter_project();
    write_skill("../p/skills/tea", "");
    write_skill("../p/skills/b", "name: pot");
    write_file("../home/.gjc/plugins/installed_plugins.json",
               text("{\"version\":1,\"plugins\":{\"p@s\":[{\"installPath\":\"%s\"}],\"q@s\":[{}]}}",
                    absolute("../p")));
    const gjc_catalog *catalog = refreshed(scan(NULL));
    CHECK_STR(causes(catalog, "p:tea"), "no_description bad_plugin");
    CHECK_STR(causes(catalog, "p:pot"), "no_description bad_plugin");
    CHECK_STR(causes(catalog, "q:tea"), "bad_plugin");
    CHECK_STR(causes(catalog, "tea"), "no_description");
    CHECK_STR(causes(catalog, "cup"), "");
}

TEST(a_failed_allocation_never_hides_a_cause_from_details_that_are_given)
{
    write_skill("root/b\u00E4d", "name: other");
    const gjc_catalog *catalog = scan_root("root");
    for (fault_sweep sweep = {.expected = GJC_ERR_NOT_FOUND}; fault_sweep_next(&sweep);) {
        const gjc_skill *skill = NULL;
        const gjc_status status = FAULTED(&sweep, gjc_catalog_find(catalog, "b\u00E4d", &skill, &err));
        CHECK(status == GJC_ERR_NOT_FOUND || status == GJC_ERR_NO_MEMORY);
        if (gjc_error_details(err))
            CHECK_STR(json_at(gjc_error_details(err), "diagnostics.0.code"), "no_description");
    }
}
