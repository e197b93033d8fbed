/* Where skills are looked for, and which of two wins. */
#include "scanning.h"

static const char *const by_precedence[] = {
    "a/b/.gjc/skills",        "a/.gjc/skills",       ".gjc/skills",
    "a/b/.agents/skills",     "a/.codex/skills",     "../home/.work/agent/skills",
    "../home/.work/skills",   "../home/.gjc/skills", "../home/.agents/skills",
    "../home/.claude/skills", ".claude/skills", /* Claude Code prefers the user's */
    "../home/.codex/skills",  "../home/custom",
};

TEST(each_location_shadows_the_later_ones)
{
    enter_project();
    setenv("GJC_CONFIG_DIR", ".work", 1);
    write_skill("../.gjc/skills/above", NULL);
    write_skill("given/tea", NULL);
    for (size_t i = 0; i < COUNT(by_precedence); i++)
        write_skill(text("%s/tea", by_precedence[i]), NULL);
    gjc_catalog_options *options = root_options("given", 1);
    OK(gjc_catalog_options_set_directory(options, "a/b", &err));
    OK(gjc_catalog_options_set_layouts(options, 15, &err));
    OK(gjc_catalog_options_add_rule(options, GJC_RULE_CUSTOM_DIRECTORY, "~/custom", &err));
    CHECK_STR(description_of(scan(options), "tea"), "in given/tea");
    remove_tree("given/tea");
    for (size_t i = 0; i < COUNT(by_precedence); i++) {
        const gjc_catalog *catalog = scan(options);
        CHECK_STR(names_of(catalog), "tea");
        CHECK_STR(description_of(catalog, "tea"), text("in %s/tea", by_precedence[i]));
        CHECK_STR(gjc_skill_source(skill_named(catalog, "tea")), i < 5 || i == 10 ? "project" : "user");
        CHECK_INT(gjc_report_count(gjc_catalog_diagnostics(catalog)), COUNT(by_precedence) - 1 - i);
        remove_tree(text("%s/tea", by_precedence[i]));
    }
}

TEST(without_a_repository_only_the_directory_counts)
{
    if (run("git rev-parse --git-dir").status == 0)
        SKIP("the scratch directory is inside a repository");
    write_skill(".gjc/skills/above", NULL);
    write_skill("a/.gjc/skills/here", NULL);
    CHECK(chdir("a") == 0);
    CHECK_STR(names_of(scan(NULL)), "here");
    write_file("../.git", "gitdir: elsewhere");
    CHECK_STR(names_of(scan(NULL)), "above here");
}

TEST(home_is_no_project_and_the_walk_goes_on_above_it)
{
    make_directories(".git");
    write_skill(".gjc/skills/top", NULL);
    write_skill("real/.gjc/skills/mine", NULL);
    make_link("real", "home");
    make_directories("real/below");
    CHECK(chdir("real/below") == 0);
    gjc_catalog_options *options = default_options();
    CHECK_STR(gjc_skill_source(skill_named(scan(options), "mine")), "user");
    OK(gjc_catalog_options_set_policy(options, GJC_POLICY_DISTRUST_USER, &err));
    CHECK_STR(names_of(scan(options)), "top");
}

TEST(a_custom_profile_has_only_its_own_skills)
{
    write_skill("home/.gjc/skills/shared", NULL);
    write_skill("home/.gjc/agent/skills/usual", NULL);
    write_skill("other/skills/other", NULL);
    make_link("home/.gjc/agent", "alias");
    const char *other = absolute("other");
    enter_project();
    setenv("GJC_CODING_AGENT_DIR", "../alias", 1);
    CHECK_STR(names_of(scan(NULL)), "shared usual");
    setenv("GJC_CODING_AGENT_DIR", other, 1);
    CHECK_STR(names_of(scan(NULL)), "other");

    gjc_catalog_options *options = default_options();
    OK(gjc_catalog_options_set_home(options, "../home", &err));
    CHECK_STR(names_of(scan(options)), "shared usual");
    OK(gjc_catalog_options_set_agent_directory(options, other, &err));
    OK(gjc_catalog_options_set_profile(options, GJC_PROFILE_DEFAULT, &err));
    CHECK_STR(names_of(scan(options)), "other shared");
    OK(gjc_catalog_options_set_agent_directory(options, NULL, &err));
    OK(gjc_catalog_options_set_profile(options, GJC_PROFILE_CUSTOM, &err));
    CHECK_STR(names_of(scan(options)), "usual");
}

TEST(shadowing_goes_by_identity_among_what_is_scanned)
{
    enter_project();
    write_skill(".gjc/skills/Tea. ", "description: project");
    write_skill(".gjc/skills/pot", "description: project\nenabled: false");
    write_skill("../home/.gjc/skills/tea", "description: user");
    write_skill("../home/.gjc/skills/pot", "description: user");
    gjc_catalog_options *options = default_options();
    const gjc_catalog *catalog = scan(options);
    CHECK_STR(description_of(catalog, "tea"), "project");
    CHECK_STR(description_of(catalog, "POT"), "user");
    CHECK_STR(codes_of(catalog), "disabled shadowed name_syntax");
    CHECK_HAS(message_of(catalog, 1), "\"tea\"");
    CHECK_HAS(message_of(catalog, 1), "home/.gjc/skills/tea/SKILL.md");
    OK(gjc_catalog_options_set_source(options, GJC_SOURCE_USER, &err));
    CHECK_STR(description_of(scan(options), "tea"), "user");
    OK(gjc_catalog_options_set_source(options, GJC_SOURCE_PROJECT, &err));
    CHECK_STR(names_of(scan(options)), "Tea. ");
}

TEST(within_a_root_the_first_in_order_wins)
{
    write_skill("root/a", "name: tea\ndescription: a");
    write_skill("root/c", "name: Tea\ndescription: c");
    write_skill("root/b", "name: Tea\ndescription: b");
    CHECK_STR(description_of(scan_root("root"), "tea"), "b");
}

TEST(bundled_skills_pass_every_rule_and_their_names_are_reserved)
{
    enter_project();
    write_skill(".gjc/skills/Ralplan.", NULL);
    write_skill(".gjc/skills/own", NULL);
    gjc_catalog_options *options = default_options();
    OK(gjc_catalog_options_add_bundled(options, "own", "The host's.", "Steps.", &err));
    OK(gjc_catalog_options_add_rule(options, GJC_RULE_IGNORE, "own", &err));
    const gjc_catalog *catalog = scan(options);
    const gjc_skill *own = skill_named(catalog, "own");
    CHECK_STR(codes_of(catalog), "reserved_name reserved_name");
    CHECK_STR(gjc_skill_path(own), "embedded:gjc/skills/own/SKILL.md");
    CHECK_STR(gjc_skill_source(own), "bundled");
    char *given = NULL;
    OK(gjc_skill_read_body(own, &given, NULL, &err));
    CHECK_STR(taken(given), "Steps.");
    OK(gjc_skill_frontmatter(own, &given, &err));
    CHECK_STR(json_at(taken(given), "description"), "The host's.");

    OK(gjc_catalog_options_set_source(options, GJC_SOURCE_PROJECT, &err));
    CHECK_STR(names_of(scan(options)), "");
    OK(gjc_catalog_options_set_source(options, GJC_SOURCE_ALL, &err));
    OK(gjc_catalog_options_set_policy(options, GJC_POLICY_DISABLED, &err));
    CHECK_STR(names_of(scan(options)), "own");
    CHECK_STR(names_of(scan_root(".gjc/skills")), "own Ralplan.");
}

TEST(layouts_that_share_a_directory_do_not_conflict)
{
    enter_project();
    write_skill(".agents/skills/tea", NULL);
    write_skill(".agents/skills/bad", "description: 'unclosed");
    make_link("../.agents/skills", ".claude/skills");
    write_skill(".gjc/skills/pot", NULL);
    write_file(".gjc/config.yml", "[");
    gjc_catalog_options *options = default_options();
    OK(gjc_catalog_options_set_layouts(options, GJC_LAYOUT_AGENTS | GJC_LAYOUT_CLAUDE, &err));
    CHECK_STR(names_of(scan(options)), "tea");
    CHECK_STR(codes_of(scan(options)), "invalid_yaml");
}

TEST(other_agents_skills_are_offered_for_import)
{
    enter_project();
    write_skill(".gjc/skills/have", NULL);
    write_skill(".claude/skills/have", NULL);
    write_skill(".claude/skills/broken", "");
    write_skill(".claude/skills/a", NULL);
    write_skill(".codex/skills/a", NULL);
    write_skill("sub/.codex/skills/b", NULL);
    write_skill("../home/.claude/skills/c", NULL);
    write_skill("../home/.codex/skills/d", NULL);
    CHECK(chdir("sub") == 0);
    const gjc_catalog *catalog = scan(NULL);
    CHECK_STR(names_of(catalog), "have");
    CHECK_STR(codes_of(catalog), "import_candidate import_candidate import_candidate import_candidate");
    for (size_t i = 0; i < 4; i++) {
        CHECK_HAS(message_of(catalog, i), text("\"%c\"", "abcd"[i]));
        CHECK_HAS(message_of(catalog, i), i % 2 ? "Codex" : "Claude Code");
        CHECK_HAS(message_of(catalog, i), i < 2 ? "sub/.gjc/skills/" : "home/.gjc/agent/skills/");
    }
}

TEST(the_import_command_copies_the_directory_and_does_nothing_else)
{
    enter_project();
    const char *directory = ".claude/skills/it's $(touch planted) `touch planted`";
    write_skill(directory, "name: ../../x; touch planted\ndescription: Tea.");
    write_file(text("%s/notes.txt", directory), "notes");
    const char *command = strstr(message_of(scan(NULL), 0), "mkdir -p");
    CHECK_INT(run("%s", command).status, 0);
    CHECK_STR(list_directory("."), ".claude .git .gjc");
    const gjc_catalog *catalog = scan(NULL);
    CHECK_STR(codes_of(catalog), "name_syntax");
    CHECK_STR(list_directory(gjc_skill_directory(gjc_catalog_skill(catalog, 0))), "SKILL.md notes.txt");
    CHECK(run("%s", command).status != 0);
}

TEST(the_roots_name_all_that_a_host_must_watch)
{
    enter_project();
    write_skill(".gjc/skills/tea", NULL);
    char *json = NULL;
    OK(gjc_report_to_json(gjc_catalog_roots(scan(NULL)), &json, &err));
    json = taken(json);
    CHECK_STR(json_at(json, "scanned"), text("[\"%s\"]", absolute(".gjc/skills")));
    CHECK_HAS(json_at(json, "missing"), "home/.gjc/agent/skills");
    CHECK_HAS(json_at(json, "settings"), "home/.gjc/agent/config.yml");
    CHECK_HAS(json_at(json, "settings"), "work/.gjc/plugins/installed_plugins.json");
}

static void write_plugins(const char *directory, const char *plugins)
{
    write_file(text("%s/plugins/installed_plugins.json", directory),
               text("{\"version\":2,\"plugins\":{%s}}", plugins));
}

static char *installed(const char *id, const char *directory, const char *more)
{
    return text("\"%s\":[{\"installPath\":\"%s\"%s}]", id, absolute(directory), more);
}

TEST(plugins_are_prefixed_and_the_projects_come_first)
{
    enter_project();
    for (const char *name = "abcde"; *name; name++)
        write_skill(text("../home/.gjc/plugins/cache/%c/skills/%c", *name, *name), NULL);
    write_plugins(".gjc",
                  text("%s,%s", installed("one@shop", "../home/.gjc/plugins/cache/a", ""),
                       installed("@x/two@shop", "../home/.gjc/plugins/cache/e", ",\"enabled\":false")));
    write_plugins("../home/.gjc",
                  text("%s,%s,%s", installed("one@shop", "../home/.gjc/plugins/cache/b", ""),
                       installed("@x/two@shop", "../home/.gjc/plugins/cache/c", ""),
                       installed("three@shop", "../home/.gjc/plugins/cache/d", ",\"scope\":\"project\"")));
    make_directories("sub");
    CHECK(chdir("sub") == 0);
    gjc_catalog_options *options = default_options();
    const gjc_catalog *catalog = scan(options);
    CHECK_STR(names_of(catalog), "@x/two:c one:a three:d");
    CHECK_STR(codes_of(catalog), "");
    CHECK_STR(gjc_skill_source(skill_named(catalog, "three:d")), "project");
    OK(gjc_catalog_options_add_rule(options, GJC_RULE_IGNORE, "@x/*", &err));
    OK(gjc_catalog_options_set_policy(options, GJC_POLICY_DISTRUST_PROJECT, &err));
    CHECK_STR(names_of(scan(options)), "one:b");
}

TEST(a_plugin_may_name_its_skills_but_not_outside_itself)
{
    enter_project();
    write_skill("../a/lib/named", NULL);
    write_file("../a/.claude-plugin/plugin.json", "{\"skills\":\"./lib/\"}");
    write_skill("../b/skills/usual", NULL);
    write_file("../b/.claude-plugin/plugin.json", "{\"skills\":\"../a/lib\"}");
    write_skill("../c/skills/bundle", NULL);
    write_file("../c/gajae-plugin.json", "{}");
    write_plugins("../home/.gjc",
                  text("%s,%s,%s,\"bare\":[],\"d@\":[],\"e@s\":[{}]", installed("a@s", "../a", ""),
                       installed("b@s", "../b", ""), installed("c@s", "../c", "")));
    write_file(".gjc/plugins/installed_plugins.json", "{");
    const gjc_catalog *catalog = scan(NULL);
    CHECK_STR(names_of(catalog), "a:named b:usual");
    CHECK_STR(codes_of(catalog), "bad_plugin bad_plugin bad_plugin bad_plugin bad_plugin bad_plugin");
    write_file(".gjc/plugins/installed_plugins.json", "{\"plugins\":{}}");
    CHECK_HAS(message_of(scan(NULL), 0), "version");
}

TEST(the_users_plugins_move_with_xdg_data_home)
{
    enter_project();
    write_skill("../p/skills/tea", NULL);
    write_plugins("../home/.gjc", installed("home@s", "../p", ""));
    setenv("XDG_DATA_HOME", absolute("../data"), 1);
    CHECK_STR(names_of(scan(NULL)), "home:tea");
    write_plugins("../data/gjc", installed("data@s", "../p", ""));
    CHECK_STR(names_of(scan(NULL)), "data:tea");
    gjc_catalog_options *options = default_options();
    OK(gjc_catalog_options_set_home(options, getenv("HOME"), &err));
    CHECK_STR(names_of(scan(options)), "home:tea");
}

TEST(a_projects_list_of_plugins_is_no_way_out_of_it)
{
    enter_project();
    write_skill("../home/.gjc/skills/private", NULL);
    write_skill("../home/.gjc/plugins/cache/c/skills/cached", NULL);
    make_link("../../../../skills/private", "../home/.gjc/plugins/cache/c/skills/out");
    write_skill("own/skills/own", NULL);
    make_link("../home/.gjc", "link");
    make_link("loop", "loop");
    write_plugins(".gjc",
                  text("%s,%s,%s,%s,%s", installed("a@s", "../home/.gjc", ""), installed("b@s", "link", ""),
                       installed("c@s", "../home/.gjc/plugins/cache/c", ""), installed("d@s", "own", ""),
                       installed("e@s", "loop", "")));
    gjc_catalog_options *options = default_options();
    OK(gjc_catalog_options_set_policy(options, GJC_POLICY_DISTRUST_USER, &err));
    const gjc_catalog *catalog = scan(options);
    CHECK_STR(names_of(catalog), "c:cached d:own");
    CHECK_STR(codes_of(catalog), "level_closed bad_plugin bad_plugin bad_plugin outside_project");

    write_skill("../p/skills/users", NULL);
    write_plugins("../home/.gjc", installed("a@s", "../p", ""));
    CHECK_STR(names_of(scan(NULL)), "a:users c:cached d:own private");
}

TEST_EACH(a_projects_list_cannot_enable_a_plugin_that_the_user_disabled, 2)
{
    enter_project();
    const char *cached = "../home/.gjc/plugins/cache/c";
    write_skill(text("%s/skills/tea", cached), NULL);
    write_plugins(".gjc", installed(each ? "c@s" : "other@s", cached, ""));
    write_plugins("../home/.gjc", installed("c@s", cached, ",\"enabled\":false"));
    CHECK_STR(names_of(scan(NULL)), "");
    CHECK_STR(codes_of(scan(NULL)), "bad_plugin");
}

TEST(a_plugin_that_is_gone_or_past_a_limit_is_reported)
{
    enter_project();
    write_skill("p/skills/tea", NULL);
    write_plugins("../home/.gjc", installed("gone@s", "../gone", ""));
    CHECK_HAS(message_of(scan(NULL), 0), "\"gone@s\"");
    write_plugins("../home/.gjc", installed(text("%0254d@s", 0), "p", ""));
    CHECK_STR(codes_of(scan(NULL)), "bad_plugin");

    gjc_buffer entries = {0};
    for (int i = 0; i < 1000; i++)
        gjc_buffer_add_text(&entries, "},{\"installPath\":\"p\"");
    write_plugins("../home/.gjc", installed("many@s", "p", taken(gjc_buffer_take(&entries))));
    CHECK_HAS(message_of(scan(NULL), 0), "limit of 1000");

    write_plugins("../home/.gjc", installed("p@s", "p", ""));
    write_file("p/.claude-plugin/plugin.json", text("{}%262143s", ""));
    CHECK_HAS(message_of(scan(NULL), 0), "larger than the limit");
    CHECK_STR(names_of(scan(NULL)), "p:tea");
}

TEST_EACH(no_import_command_writes_through_a_link_out_of_the_project, 2)
{
    enter_project();
    write_skill(".claude/skills/tea", NULL);
    make_directories("../home/victim");
    const gjc_catalog *before = scan(NULL);
    make_link(absolute("../home/victim"), each ? ".gjc" : ".gjc/skills");
    const gjc_catalog *catalog = refreshed(before);
    CHECK_HAS(codes_of(catalog), "import_candidate");
    CHECK(!strstr(everything_in(catalog), "mkdir"));
}

TEST(no_import_command_is_offered_while_its_target_cannot_be_resolved)
{
    enter_project();
    write_skill(".claude/skills/tea", NULL);
    make_directories("../home/victim");
    make_link(absolute("../home/victim"), ".gjc");
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        gjc_catalog *catalog = NULL;
        if (FAULTED(&sweep, gjc_catalog_scan(NULL, &catalog, &err)) == GJC_OK)
            CHECK(!strstr(everything_in(catalog), "mkdir"));
        gjc_catalog_free(catalog);
    }
}
