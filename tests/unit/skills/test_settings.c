#include "scanning.h"

#define USER "../home/.gjc/agent/config.yml"

static void prepare(void)
{
    enter_project();
    write_skill(".gjc/skills/p1", NULL);
    write_skill(".gjc/skills/p2", NULL);
    write_skill("../home/.gjc/skills/u1", NULL);
    write_skill("../home/extra/c1", NULL);
    write_skill("more/m1", NULL);
}

static const struct {
    const char *user;
    const char *json;
    const char *project;
    const char *names;
    const char *codes;
} cases[] = {
    {"", "{}", "# none\n", "p1 p2 u1", ""},
    {"skills:\ntheme: dark", NULL, NULL, "p1 p2 u1", ""},
    {"skills: {enabled: false}", NULL, NULL, "", "level_closed"},
    {"skills: {enabled: 'true', trustUserSkills: 'true'}", NULL, NULL, "p1 p2 u1", ""},
    {"skills: {enabled: 'false'}", NULL, NULL, "", "level_closed"},
    {"skills:\n  enabled:\n", NULL, NULL, "", "bad_setting level_closed"},
    {"skills:\n  trustUserSkills:\n  ignoredSkills:\n", NULL, NULL, "p1 p2 u1", ""},
    {"a: &a {ignoredSkills: [p1], enabled: false}\nskills: {<<: *a, enabled: true}", NULL, NULL, "p2 u1",
     "ignored"},
    {NULL,
     "// a\r\n{\"u\": \"\\\"//,]\", /* \" */ \"skills\": {\"ignoredSkills\": [\"p1\", /**/],}, // b\n}//",
     NULL, "p2 u1", "ignored"},
    {"skills: {enabled: no}", NULL, NULL, "", "bad_setting level_closed"},
    {"\xEF\xBB\xBF\r\nSkills:\r\n  Enabled: FALSE\r\n", NULL, NULL, "", "level_closed"},
    {"%YAML 1.2\n---\nskills.enabled: false\n", NULL, NULL, "", "level_closed"},
    {"skills: {trustProjectSkills: false}", NULL, NULL, "u1", "level_closed"},
    {"skills: {enablePiProject: false}", NULL, NULL, "u1", "level_closed"},
    {"skills: {enablePiUser: false, trustUserSkills: true}", NULL, NULL, "p1 p2 u1", ""},
    {"skills: {trustUserSkills: false, customDirectories: [~extra, ~/extra, 7, ' ']}", NULL, NULL, "c1 p1 p2",
     "bad_setting level_closed"},
    {"skills: {customDirectories: ~/absent}", NULL, NULL, "p1 p2 u1", "missing_root"},
    {"skills: {ignoredSkills: ['p*', [u1]]}", NULL, NULL, "u1", "bad_setting ignored ignored"},
    {"skills: {includeSkills: ['*1', P2]}", NULL, NULL, "p1 u1", "not_included"},
    {"disabledExtensions: [skill:p1, p2, 'skill:u*']", NULL, NULL, "p2 u1", "bad_setting disabled"},
    {"disabledExtensions: [skill:p1]\nskills: {ignoredSkills: ['p?'], includeSkills: [x]}", NULL, NULL, "",
     "disabled ignored not_included"},

    {"skills: {ignoredSkills: [p1]}\nx: 1\nx: 2\nskills: {}", NULL, NULL, "p1 p2 u1", "bad_setting"},
    {"skills: {ignoredSkills: [p1], ignoredSkills: [p2]}", NULL, NULL, "p1 u1", "bad_setting ignored"},

    /* The project narrows. */
    {NULL, "\xEF\xBB\xBF{\"skills\":{\"trustUserSkills\":false}}", NULL, "p1 p2", "level_closed"},
    {NULL, "{\"skills\":{\"enabled\":false}}", "skills: {enabled: true}", "p1 p2 u1", ""},
    {"skills: {ignoredSkills: [p1]}", NULL, "skills: {ignoredSkills: [p2]}", "u1", "ignored ignored"},
    {NULL, NULL, "skills: {customDirectories: [more]}", "m1 p1 p2 u1", ""},

    /* It never widens. */
    {"skills: {enabled: false}", "{\"skills\":{\"enabled\":true}}", NULL, "", "level_closed"},
    {"skills: {enablePiProject: false}", NULL, "skills: {trustProjectSkills: true}", "u1", "level_closed"},
    {"skills: {includeSkills: [u1]}", NULL, "skills: {includeSkills: ['*']}", "u1",
     "not_included not_included"},
    {"disabledExtensions: [skill:p1]", NULL, "disabledExtensions: []", "p2 u1", "disabled"},
    {"skills: {trustProjectSkills: false}", NULL, "skills: {customDirectories: [more]}", "u1",
     "level_closed"},
    {NULL, NULL, "skills: {customDirectories: [~/extra, ../home/absent]}", "p1 p2 u1",
     "outside_project outside_project"},
    {NULL, NULL, "skills: {customDirectories: [link]}", "p1 p2 u1", "outside_project"},
};

TEST_EACH(settings_decide_what_is_listed, COUNT(cases))
{
    prepare();
    make_link("../home/extra", "link");
    if (cases[each].user)
        write_file(USER, cases[each].user);
    if (cases[each].json)
        write_file(".gjc/settings.json", cases[each].json);
    if (cases[each].project)
        write_file(".gjc/config.yml", cases[each].project);
    const gjc_catalog *catalog = scan(NULL);
    CHECK_STR(names_of(catalog), cases[each].names);
    CHECK_STR(codes_of(catalog), cases[each].codes);
}

static const struct {
    const char *content; /* of settings.json if it starts with a brace */
    const char *cause;
} mistakes[] = {
    {"skills:\nenabled: false", "\"enabled\" is ignored; it may be meant as skills.enabled"},
    {"skills:\n\u3000enabled: false", "meant as skills.enabled"},
    {"skills:\n \u00A0enabled: false", "meant as skills.enabled"},
    {"skills: {enabled:false}", "meant as skills.enabled"},
    {"skills: {ignoreSkill: [p1]}", "meant as skills.ignoredSkills"},
    {"skills.includedSkills: [p1]", "meant as skills.includeSkills"},
    {"skill: {enabled: false}", "meant as skills"},
    {"skills: {disabledExtensions: [skill:p1]}", "meant as disabledExtensions, at the top level"},
    {"{\"ignoredSkills\": [\"p1\"]}", "meant as skills.ignoredSkills"},
    {"{\"skills\": {\"enable\": false}}", "meant as skills.enabled"},
    {"{\"skills\": {\"_enabled\": false}}", "\"_enabled\" is ignored"},

    {"skills: {enabled: true}\nskills.enabled: false", "\"skills.enabled\" stands twice"},
    {"skills: {enabled: true, Enabled: false}", "\"skills.enabled\" stands twice"},
    {"disabled-extensions: [skill:p1]\ndisabledExtensions: []", "\"disabledExtensions\" stands twice"},
    {"{\"skills\": {}, \"Skills\": {\"enabled\": false}}", "\"skills\" stands twice"},

    {"skills:\n  ignoredSkills: p1, p2", "\"p1, p2\" in skills.ignoredSkills counts as one name"},
    {"skills:\n  ignoredSkills: p1 p2", "one name"},
    {"skills:\n  ignoredSkills:\n    -p1", "one name"},
    {"skills:\n  ignoredSkills:\n    - p1,p2", "one name"},
    {"skills:\n  ignoredSkills: |\n    p1\n", "one name"},
    {"skills: {ignoredSkills: [\u201Cp1\u201D]}", "one name"},
    {"disabledExtensions: skill:p1, skill:p2", "one name"},
    {"skills: {customDirectories: [~]}", "skills.customDirectories is not text"},
    {"skills: {customDirectories: [2024]}", "skills.customDirectories is not text"},
    {"skills:\n  includeSkills: !p1", "needs quotes"},
    {"{\"skills\": {\"enabled\": false},\n\"skills\": {}}", "a key stands twice at line 2"},
    {"disabledExtensions: ['skill: p1']", "\" p1\" in disabledExtensions"},
    {"disabledExtensions: [p1]", "has no prefix, and is ignored; write skill:NAME"},
    {"disabledExtensions: [Skill:p1]", "write skill:NAME"},
    {"disabledExtensions: [skills:p1]", "write skill:NAME"},
    {"disabledExtensions:\n  - skill: p1", "write skill:NAME"},
};

TEST_EACH(an_exclusion_that_a_mistake_defeats_is_reported, COUNT(mistakes))
{
    prepare();
    write_file(mistakes[each].content[0] == '{' ? ".gjc/settings.json" : USER, mistakes[each].content);
    const gjc_catalog *catalog = scan(NULL);
    CHECK_STR(names_of(catalog), "p1 p2 u1");
    CHECK_STR(codes_of(catalog), "bad_setting");
    CHECK_HAS(message_of(catalog, 0), mistakes[each].cause);
}

TEST(what_follows_a_tag_counts_and_is_not_said_to_be_ignored)
{
    prepare();
    write_file(USER, "skills:\n  ignoredSkills:\n    - ! p1");
    const gjc_catalog *catalog = scan(NULL);
    CHECK_STR(names_of(catalog), "p2 u1");
    CHECK_HAS(message_of(catalog, 0), "loses its first word");
}

TEST(other_settings_and_unusual_names_are_no_mistakes)
{
    prepare();
    write_file(USER, "enabledModels: [a]\ndisabledProviders: [b]\n茶: 1\ncompaction: {enabled: false}\n"
                     "disabledExtensions: ['mcp:a, b', skill:Green Tea]\n"
                     "skills: {enableSkillCommands: true, ignoredSkills: ['{a,b}', Green Tea, -tea]}");
    CHECK_STR(codes_of(scan(NULL)), "");
}

TEST(the_users_json_settings_count_until_gjc_migrates_them)
{
    prepare();
    write_file("../home/.gjc/agent/settings.json", "{\"disabledExtensions\": [\"skill:p1\"]} // old");
    const gjc_catalog *catalog = scan(NULL);
    CHECK_STR(names_of(catalog), "p2 u1");
    write_file(USER, "");
    CHECK_STR(names_of(refreshed(catalog)), "p1 p2 u1");
}

TEST(a_key_may_have_hyphens_or_underscores)
{
    prepare();
    write_file(USER, "skills: {ignored_skills: [p1]}");
    write_file(".gjc/settings.json", "{\"disabled-extensions\": [\"skill:p2\"]}");
    CHECK_STR(codes_of(scan(NULL)), "ignored disabled");
}

TEST(a_name_that_looks_like_a_number_is_taken_as_it_is_written)
{
    enter_project();
    static const char *const names[] = {"007", "7", "1.10", "1.1", "0x10"};
    for (size_t i = 0; i < COUNT(names); i++)
        write_skill(text(".gjc/skills/%s", names[i]), NULL);
    write_file(USER, "skills: {ignoredSkills: [007, 1.10, 0x10]}");
    CHECK_STR(names_of(scan(NULL)), "1.1 7");
    write_file(USER, "skills.includeSkills: 007");
    CHECK_STR(names_of(scan(NULL)), "007");
}

static const struct {
    const char *path;
    const char *content;
    const char *cause;
} damaged[] = {
    {USER, "skills:\n  ignoredSkills: [*-old]\n", "needs quotes"},
    {USER, "skills:\n  ignoredSkills:\n    - *.old\n", "needs quotes"},
    {USER, "a: 1\nskills: [\n", "line 3"},
    {USER, "skills:\n\tenabled: false\n", "line 2: a tab"},
    {USER, "skills:\n\u00A0\u00A0enabled: false\n", "no-break space"},
    {USER, "skills:\u00A0{}\n", "no-break space"},
    {USER, "skills:\n  enabled:\u00A0true\n  x: y\n", "no-break space"},
    {USER, "```yaml\nskills: {}\n```\n", "code fence"},
    {USER, "- a\n", "key: value"},
    {USER, "a: 1\n---\nskills: {enabled: false}\n", "second document"},
    {USER, "skills: false\n", "\"skills\""},
    {USER, "skills: {ignoredSkills: {a: b}}\n", "skills.ignoredSkills"},
    {".gjc/config.yml", "a: \xE9\n", "UTF-8"},
    {".gjc/settings.json", "", "not valid JSON"},
    {".gjc/settings.json", "[]", "object"},
    {".gjc/settings.json", "{} /* open", "not valid JSON"},
    {".gjc/settings.json", "/*\n*/{,}", "line 2"},
    {"../home/.gjc/agent/settings.json", "{", "not valid JSON"},
};

TEST_EACH(damaged_settings_are_an_error_and_never_read_as_none, COUNT(damaged))
{
    prepare();
    write_file(damaged[each].path, damaged[each].content);
    gjc_catalog *catalog = NULL;
    FAILS(GJC_ERR_CORRUPT, gjc_catalog_scan(NULL, &catalog, &err));
    CHECK_HAS(gjc_error_message(err), damaged[each].cause);
    CHECK_HAS(gjc_error_path(err), strstr(damaged[each].path, ".gjc/"));

    gjc_catalog_options *options = default_options();
    OK(gjc_catalog_options_set_policy(options, GJC_POLICY_NO_SETTINGS, &err));
    CHECK_STR(names_of(scan(options)), "p1 p2 u1");
    CHECK_STR(names_of(scan_root("more")), "m1");
}

TEST(settings_that_cannot_be_read_are_an_error)
{
    prepare();
    gjc_catalog *catalog = NULL;
    make_link("nowhere", USER);
    FAILS(GJC_ERR_NOT_FOUND, gjc_catalog_scan(NULL, &catalog, &err));
    CHECK(unlink(USER) == 0 && mkfifo(USER, 0644) == 0);
    FAILS(GJC_ERR_WRONG_TYPE, gjc_catalog_scan(NULL, &catalog, &err));
    CHECK(unlink(USER) == 0);
    write_file(USER, text("skills: {ignoredSkills: ['%02000d']}", 0));
    FAILS(GJC_ERR_LIMIT, gjc_catalog_scan(NULL, &catalog, &err));
    CHECK_HAS(gjc_error_message(err), "skills.ignoredSkills in ");
    fault_deny("open", "config.yml", EACCES);
    FAILS(GJC_ERR_PERMISSION, gjc_catalog_scan(NULL, &catalog, &err));
}

TEST(settings_that_would_take_minutes_are_refused)
{
    prepare();
    gjc_catalog *catalog = NULL;
    gjc_buffer directives = {0};
    for (int i = 0; i < 250000; i++)
        gjc_buffer_format(&directives, "%%TAG !%x! x\n", (unsigned)i);
    gjc_buffer_add_text(&directives, "---\na: b\n");
    write_file(".gjc/config.yml", taken(gjc_buffer_take(&directives)));
    FAILS(GJC_ERR_LIMIT, gjc_catalog_scan(NULL, &catalog, &err));
    write_file(".gjc/config.yml", "%TAG ! prefix\n---\na: !b c\n");
    FAILS(GJC_ERR_LIMIT, gjc_catalog_scan(NULL, &catalog, &err));
    CHECK_HAS(gjc_error_message(err), "%TAG");

    remove_tree(".gjc/config.yml");
    gjc_catalog_options *options = default_options();
    for (int i = 0; i < 64; i++)
        OK(gjc_catalog_options_add_rule(options, GJC_RULE_IGNORE, text("%01024d", i), &err));
    CHECK_STR(names_of(scan(options)), "p1 p2 u1");
    OK(gjc_catalog_options_add_rule(options, GJC_RULE_INCLUDE, "*", &err));
    FAILS(GJC_ERR_LIMIT, gjc_catalog_scan(options, &catalog, &err));
}

TEST(the_callers_rules_narrow_the_settings)
{
    prepare();
    write_file(USER, "skills: {includeSkills: ['p*']}");
    gjc_catalog_options *options = default_options();
    OK(gjc_catalog_options_add_rule(options, GJC_RULE_INCLUDE, "*1", &err));
    CHECK_STR(names_of(scan(options)), "p1");
    OK(gjc_catalog_options_add_rule(options, GJC_RULE_DISABLE, "p1", &err));
    CHECK_STR(names_of(scan(options)), "");
    for (int i = 0; i < 999; i++)
        OK(gjc_catalog_options_add_rule(options, GJC_RULE_IGNORE, "x", &err));
    gjc_catalog *catalog = NULL;
    FAILS(GJC_ERR_LIMIT, gjc_catalog_scan(options, &catalog, &err));
}

TEST(a_rule_matches_a_name_in_either_composition)
{
    write_skill("root/the\u0301", NULL);
    gjc_catalog_options *options = root_options("root", 1);
    OK(gjc_catalog_options_add_rule(options, GJC_RULE_IGNORE, "t?\u00E9", &err));
    CHECK_STR(codes_of(scan(options)), "ignored");
}

TEST(an_empty_result_says_why)
{
    prepare();
    CHECK_STR(gjc_page_notice(page_of(scan(NULL), NULL, 9, 0)), NULL);
    CHECK_HAS(gjc_page_notice(page_of(scan(NULL), "absent", 0, 0)), "3 skills");
    write_file(USER, "skills: {enablePiProject: false, trustUserSkills: false}");
    const char *notice = gjc_page_notice(page_of(scan(NULL), NULL, 0, 0));
    CHECK_HAS(notice, "skills.enablePiProject in ");
    CHECK_HAS(notice, "skills.trustUserSkills in ");
}

TEST(a_missing_custom_directory_is_reported_for_any_source)
{
    prepare();
    write_file(USER, "skills: {customDirectories: [~/absent, ~/extra]}");
    gjc_catalog_options *options = default_options();
    OK(gjc_catalog_options_set_source(options, GJC_SOURCE_PROJECT, &err));
    CHECK_STR(names_of(scan(options)), "p1 p2");
    CHECK_HAS(message_of(scan(options), 0),
              text("skills.customDirectories does not exist: %s/absent", getenv("HOME")));
}

TEST(a_line_without_its_colon_is_the_one_that_is_named)
{
    prepare();
    write_file(USER, "skills:\n  enabled: 'true'\n  ignoredSkills\n\n\ntheme: dark\n");
    gjc_catalog *catalog = NULL;
    FAILS(GJC_ERR_CORRUPT, gjc_catalog_scan(NULL, &catalog, &err));
    CHECK_HAS(gjc_error_message(err), "at line 3: could not find expected ':'");
}

TEST(only_a_real_tag_directive_is_refused)
{
    prepare();
    write_file(".gjc/config.yml", "a: \"b\n%TAG ! c\"\n# %TAG ! d\n");
    CHECK_STR(names_of(scan(NULL)), "p1 p2 u1");
    gjc_catalog *catalog = NULL;
    write_file(".gjc/config.yml", "a: b\n...\n%TAG ! c\n---\n");
    FAILS(GJC_ERR_LIMIT, gjc_catalog_scan(NULL, &catalog, &err));
    CHECK_HAS(gjc_error_message(err), "at line 3: it has a %TAG");
}
