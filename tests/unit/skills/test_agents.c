/* The settings and plugins of the agents other than gjc. */
#include "scanning.h"
#include "support/stack.h"

static void install_claude_plugins(void)
{
    for (const char *name = "abcde"; *name; name++)
        write_skill(text("../cache/%c/skills/s", *name), NULL);
    write_skill("../cache/a/more/one", NULL);
    write_file("../cache/a/.claude-plugin/plugin.json", "{\"name\":\"alpha\",\"skills\":[\"./more/one\"]}");
    const char *cache = absolute("../cache");
    write_file("../home/.claude/plugins/installed_plugins.json",
               text("{\"version\":2,\"plugins\":{\"a@m\":[{\"scope\":\"user\",\"installPath\":\"%s/a\"}],"
                    "\"b@m\":[{\"installPath\":\"%s/b\"}],\"c@m\":{\"installPath\":\"%s/c\"},"
                    "\"d@m\":[{\"scope\":\"project\",\"projectPath\":\"%s\",\"installPath\":\"%s/d\"}],"
                    "\"e@m\":[{\"scope\":\"local\",\"projectPath\":\"/other\",\"installPath\":\"%s/e\"}]}}",
                    cache, cache, cache, (char *)keep(realpath(".", NULL)), cache, cache));
    write_file("../home/.claude/settings.json", "{\"enabledPlugins\":{\"a@m\":true,\"b@m\":false}}");
}

TEST(claude_codes_enabled_plugins_are_prefixed_and_a_project_cannot_widen_them)
{
    enter_project();
    install_claude_plugins();
    const gjc_catalog *catalog = scan_layouts(GJC_LAYOUT_CLAUDE);
    CHECK_STR(names_of(catalog), "alpha:one alpha:s");
    CHECK_STR(codes_of(catalog), "");
    write_file(".claude/settings.json",
               "{\"enabledPlugins\":{\"a@m\":false,\"b@m\":true,\"c@m\":true,\"d@m\":true,\"e@m\":true}}");
    catalog = refreshed(catalog);
    CHECK_STR(names_of(catalog), "d:s");
    CHECK_STR(gjc_skill_source(skill_named(catalog, "d:s")), "project");
    CHECK_STR(codes_of(catalog), "bad_plugin");
    CHECK_STR(run("gjc-skills discover --layout claude --distrust project | cut -sf1").out,
              "alpha:one\nalpha:s\n");
}

TEST(a_plugin_that_is_gone_or_names_other_directories_is_reported)
{
    enter_project();
    install_claude_plugins();
    write_file("../cache/a/.claude-plugin/plugin.json", "{\"skills\":\"../b/skills\"}");
    CHECK_STR(names_of(scan_layouts(GJC_LAYOUT_CLAUDE)), "a:s");
    CHECK_STR(codes_of(scan_layouts(GJC_LAYOUT_CLAUDE)), "bad_plugin");
    remove_tree("../cache/a");
    CHECK_HAS(message_of(scan_layouts(GJC_LAYOUT_CLAUDE), 0), "is missing");
}

static void install_other_plugins(void)
{
    write_skill("../home/.codex/plugins/cache/m/x/1.9.0/skills/old", NULL);
    write_skill("../home/.codex/plugins/cache/m/x/1.10.0/skills/new", NULL);
    write_skill("../home/.codex/plugins/cache/m/y/1/skills/off", NULL);
    write_file("../home/.codex/config.toml",
               "model = \"a\" # b\ntext = '''\n[plugins.\"y@m\"]\nenabled = true\n'''\nlist = [\n 1.5, # c\n "
               "{a = 'b'},\n]\n"
               "[plugins.\"x@m\"]\r\nenabled = true\r\n[plugins]\n'y@m'.enabled = false\n");
    write_skill("../home/.gemini/extensions/on/skills/extension", NULL);
    write_file("../home/.gemini/extensions/on/gemini-extension.json", "{\"name\":\"on\"}");
    write_skill("../home/.gemini/extensions/off/skills/off", NULL);
    write_file("../home/.gemini/extensions/off/gemini-extension.json", "{\"name\":\"off\"}");
    write_file("../home/.gemini/extensions/extension-enablement.json",
               text("{\"off\":{\"overrides\":[\"!/*\"]},\"on\":{\"overrides\":[\"!/*\",\"%s/\"]}}",
                    (char *)keep(realpath(".", NULL))));
    write_skill("../home/.cursor/plugins/local/p/skills/local", NULL);
    write_skill("../home/.copilot/p/lib/installed", NULL);
    write_skill("../home/.copilot/p/skills/replaced", NULL);
    write_file("../home/.copilot/p/plugin.json", "{\"skills\":\"lib\"}");
    write_file("../home/.copilot/config.json",
               "// Managed.\n{\"installedPlugins\":[{\"name\":\"p\",\"cache_path\":\"~/.copilot/p\"}]}");
}

TEST(the_other_agents_plugins_are_found)
{
    enter_project();
    install_other_plugins();
    const gjc_catalog *catalog = scan_layouts(GJC_LAYOUT_ALL);
    CHECK_STR(names_of(catalog), "extension installed local x:new");
    CHECK_STR(codes_of(catalog), "");
    CHECK(refreshed(catalog) == catalog);
}

static const struct {
    uint32_t layout;
    const char *users;
    const char *off;
    const char *projects;
    const char *on;
} switches[] = {
    {GJC_LAYOUT_CLAUDE, ".claude/settings.json", "{\"skillOverrides\":{\"tea\":\"off\"}}",
     ".claude/settings.local.json", "{\"skillOverrides\":{\"tea\":\"on\"}}"},
    {GJC_LAYOUT_CODEX, ".codex/config.toml", "[[skills.config]]\nname = 'tea'\nenabled = false",
     ".codex/config.toml", "[[skills.config]]\nname = 'tea'\nenabled = true"},
    {GJC_LAYOUT_CODEX, ".codex/config.toml",
     "skills.config = [{path = \"../../work/.agents/skills/tea/SKILL.md\", enabled = false}]",
     ".codex/config.toml", ""},
    {GJC_LAYOUT_GEMINI, ".gemini/settings.json", "{\"skills\":{\"disabled\":[\" TEA\"]}}",
     ".gemini/settings.json", "{\"skills\":{\"disabled\":[]}}"},
    {GJC_LAYOUT_OPENCODE, ".config/opencode/opencode.jsonc",
     "{\"permission\":{\"skill\":{\"*\":\"deny\",\"p*\":\"allow\"}}}", "opencode.json",
     "{\"permission\":{\"skill\":{\"*\":\"allow\"}}}"},
    {GJC_LAYOUT_COPILOT, ".copilot/settings.json", "{\"disabledSkills\":[\"tea\"]}",
     ".github/copilot/settings.json", "{\"disabledSkills\":[]}"},
};

TEST_EACH(what_the_user_turns_off_stays_off_for_that_agent, COUNT(switches))
{
    enter_project();
    write_skill(".agents/skills/tea", NULL);
    write_skill(".agents/skills/pot", NULL);
    make_link(".agents", ".claude");
    const char *users = text("../home/%s", switches[each].users);
    write_file(users, switches[each].off);
    write_file(switches[each].projects, switches[each].on);
    const gjc_catalog *catalog = scan_layouts(switches[each].layout);
    CHECK_STR(names_of(catalog), "pot");
    CHECK_STR(codes_of(catalog), "disabled");
    CHECK_STR(names_of(scan_layouts(switches[each].layout | GJC_LAYOUT_PI)), "pot tea");
    write_file(users, "{ broken");
    CHECK_HAS(message_of(refreshed(catalog), 0), "line 1");
}

TEST(settings_name_more_directories_and_the_projects_stay_inside_it)
{
    enter_project();
    write_skill("../home/more/users", NULL);
    write_skill("own/projects", NULL);
    write_skill("../private/secret", NULL);
    make_link("../private", "link");
    write_file("../home/.pi/agent/settings.json", "{\"skills\":[\"~/more\"]}");
    write_file(".pi/settings.json", "{\"skills\":[\"../own\",\"../../private\",\"../link\"]}");
    const gjc_catalog *catalog = scan_layouts(GJC_LAYOUT_PI);
    CHECK_STR(names_of(catalog), "projects users");
    CHECK_STR(codes_of(catalog), "outside_project outside_project");
}

TEST(pis_packages_and_patterns_count)
{
    enter_project();
    static const char *const skills[] = {".pi/npm/node_modules/@s/n/skills/npm",
                                         "../home/.pi/agent/git/example.invalid/a/b/lib/git",
                                         "../private/skills/secret",
                                         ".pi/skills/x1",
                                         ".pi/skills/x2",
                                         "../home/.pi/agent/skills/x3",
                                         "../home/.pi/agent/skills/off"};
    for (size_t i = 0; i < COUNT(skills); i++)
        write_skill(skills[i], NULL);
    write_file("../home/.pi/agent/git/example.invalid/a/b/package.json", "{\"pi\":{\"skills\":[\"./lib\"]}}");
    write_file("../home/.pi/agent/settings.json",
               "{\"packages\":[\"git:example.invalid/a/b@v1\"],\"skills\":[\"+skills/x3\",\"!x*\",\"-skills/"
               "off/SKILL.md\"]}");
    write_file(".pi/settings.json",
               "{\"packages\":[{\"source\":\"npm:@s/n@1\"},\"../../private\"],\"skills\":[\"+skills/x1\"]}");
    const gjc_catalog *catalog = scan_layouts(GJC_LAYOUT_PI);
    CHECK_STR(names_of(catalog), "git npm x3");
    CHECK_STR(codes_of(catalog), "bad_plugin disabled disabled disabled");
}

TEST(a_project_cannot_use_up_the_room_for_the_users_settings)
{
    enter_project();
    write_skill(".github/skills/tea", NULL);
    write_file(".gemini/settings.json",
               text("{\"skills\":{\"disabled\":[%s]}}", nested("\"x\",", 1000, "\"x\"", "")));
    write_file(".claude/settings.json", "{\"skillOverrides\":{\"tea\":\"of\"}}");
    write_file("../home/.copilot/settings.json", "{\"disabledSkills\":[\"tea\"]}");
    CHECK_STR(codes_of(scan_layouts(GJC_LAYOUT_ALL)), "bad_setting bad_setting disabled");
}

static const struct {
    uint32_t layout;
    const char *variable;
    const char *file;
    const char *off;
} moved_settings[] = {
    {GJC_LAYOUT_GJC, "GJC_CODING_AGENT_DIR", "config.yml", "skills: {includeSkills: [pot]}"},
    {GJC_LAYOUT_CLAUDE, "CLAUDE_CONFIG_DIR", "settings.json", "{\"skillOverrides\":{\"tea\":\"off\"}}"},
    {GJC_LAYOUT_CODEX, "CODEX_HOME", "config.toml", "skills.config = [{name = 'tea', enabled = false}]"},
    {GJC_LAYOUT_GEMINI, "GEMINI_CLI_HOME", ".gemini/settings.json", "{\"skills\":{\"disabled\":[\"tea\"]}}"},
    {GJC_LAYOUT_COPILOT, "COPILOT_HOME", "settings.json",
     "{\"disabledSkills\":[\"tea\"],\"skillDirectories\":[\"../moved/skills\"]}"},
    {GJC_LAYOUT_PI, "PI_CODING_AGENT_DIR", "settings.json", "{\"skills\":[\"!tea\",\"skills\"]}"},
};

TEST_EACH(a_dotenv_file_cannot_hide_the_users_settings, COUNT(moved_settings))
{
    enter_project();
    write_skill(".agents/skills/tea", NULL);
    write_skill(".agents/skills/pot", NULL);
    make_link(".agents", ".claude");
    make_link(".agents", ".gjc");
    write_file(".gjc/config.yml", "skills: {includeSkills: [tea, pot]}");
    write_skill("../moved/skills/moved", NULL);
    write_file(text("../moved/%s", moved_settings[each].file), moved_settings[each].off);
    setenv(moved_settings[each].variable, absolute("../moved"), 1);
    write_file(".env", text("%s=$ANY\n", moved_settings[each].variable));
    CHECK_STR(names_of(scan_layouts(moved_settings[each].layout)), "pot");
}

TEST(a_relative_directory_in_the_users_settings_stays_inside_the_project)
{
    enter_project();
    write_skill("../private/secret", NULL);
    write_skill("own/tea", NULL);
    make_link("../../private/secret", "own/secret");
    write_file("../home/.copilot/settings.json", "{\"skillDirectories\":[\"own\"]}");
    write_file("../home/.gjc/agent/config.yml", "skills: {customDirectories: [own]}");
    CHECK_STR(names_of(scan_layouts(GJC_LAYOUT_COPILOT)), "tea");
    CHECK_STR(names_of(scan_layouts(GJC_LAYOUT_GJC)), "tea");
    CHECK_STR(run("gjc-skills discover --layout copilot --distrust project | cut -sf1").out, "");
}

TEST_EACH(a_projects_settings_are_not_read_from_outside_it, 5)
{
    static const char *const files[] = {".gjc/settings.json", ".gjc/plugins/installed_plugins.json",
                                        ".pi/settings.json", "package/package.json", "opencode.json"};
    enter_project();
    write_file("../private.json", "{ broken");
    make_link(absolute("../private.json"), files[each]);
    if (each == 3)
        write_file(".pi/settings.json", "{\"packages\":[\"../package\"]}");
    CHECK_STR(codes_of(scan_layouts(GJC_LAYOUT_ALL)), "outside_project");
}

TEST(in_home_the_users_linked_settings_are_no_projects)
{
    enter_project();
    write_file("../dotfiles.json", "{}");
    make_link(absolute("../dotfiles.json"), "../home/.claude/settings.json");
    CHECK(chdir("../home") == 0);
    CHECK_STR(codes_of(scan_layouts(GJC_LAYOUT_ALL)), "");
}

TEST(a_folder_that_gemini_distrusts_gives_it_no_skills)
{
    enter_project();
    write_skill(".agents/skills/projects", NULL);
    write_skill("../home/.agents/skills/users", NULL);
    const char *file = "../home/.gemini/trustedFolders.json";
    const char *here = keep(realpath(".", NULL));
    write_file(file, text("{\"%s\":\"DO_NOT_TRUST\",\"/\":\"TRUST_FOLDER\"}", here));
    const gjc_catalog *catalog = scan_layouts(GJC_LAYOUT_GEMINI);
    CHECK_STR(names_of(catalog), "users");
    CHECK_STR(codes_of(catalog), "level_closed");
    CHECK_STR(names_of(scan_layouts(GJC_LAYOUT_ALL)), "projects users");
    write_file(file, text("{\"%s/sub\":\"TRUST_PARENT\",\"/\":\"DO_NOT_TRUST\"}", here));
    CHECK_STR(names_of(refreshed(catalog)), "projects users");
    setenv("GEMINI_CLI_TRUST_WORKSPACE", "false", 1);
    CHECK_STR(names_of(refreshed(catalog)), "users");
    setenv("GEMINI_CLI_TRUST_WORKSPACE", "true", 1);
    write_file(file, "{\"/\":\"DO_NOT_TRUST\"}");
    CHECK_STR(names_of(refreshed(catalog)), "projects users");
    write_file(".env", "GEMINI_CLI_TRUST_WORKSPACE=true\n");
    write_file(".gemini/settings.json", "{\"security\":{\"folderTrust\":{\"enabled\":false}}}");
    CHECK_STR(names_of(refreshed(catalog)), "users");
    write_file("../home/.gemini/settings.json", "{\"security\":{\"folderTrust\":{\"enabled\":false}}}");
    CHECK_STR(names_of(refreshed(catalog)), "projects users");
}

TEST(the_administrators_settings_count_whatever_the_project_holds)
{
    enter_project();
    static const char *const names[] = {"a", "b", "c"};
    for (size_t i = 0; i < COUNT(names); i++)
        write_skill(text(".claude/skills/%s", names[i]), NULL);
    make_link(".claude", ".agents");
    write_file("../etc/claude-code/managed-settings.json", "{\"skillOverrides\":{\"a\":\"off\"}}");
    write_file("../etc/claude-code/managed-settings.d/1.json", "{\"skillOverrides\":{\"b\":\"off\"}}");
    write_file("../etc/claude-code/managed-settings.d/2.json~", "{\"skillOverrides\":{\"c\":\"off\"}}");
    write_file("../etc/gemini-cli/settings.json", "{\"skills\":{\"disabled\":[\"c\"]}}");
    write_file(".gemini/settings.json",
               text("{\"skills\":{\"disabled\":[%s]}}", nested("\"x\",", 999, "\"x\"", "")));
    if (run("unshare -rm mount --bind ../etc /etc").status != 0)
        SKIP("no mount namespace can be made");
    CHECK_STR(run("unshare -rm sh -c 'mount --bind ../etc /etc && for layout in claude gemini; do "
                  "gjc-skills discover --layout $layout | cut -sf1; done'")
                  .out,
              "c\na\nb\n");
}

static void scan_all(void *unused)
{
    (void)unused;
    CHECK_HAS(names_of(scan_layouts(GJC_LAYOUT_ALL | GJC_LAYOUT_NESTED)), "alpha:s");
}

TEST(every_layout_fails_cleanly_and_fits_a_small_stack)
{
    enter_project();
    install_claude_plugins();
    install_other_plugins();
    write_skill(".claude/skills/tea", "description: |\nd\u2028e");
    write_skill("a/.claude/skills/tea", "name: other");
    write_skill(".gemini/skills/tea", "description: |\nd\u2028e");
    write_file(".gemini/settings.json", "{\"skills\":{\"disabled\":[\"x*\"]}}");
    gjc_catalog_options *options = default_options();
    OK(gjc_catalog_options_set_layouts(options, GJC_LAYOUT_ALL | GJC_LAYOUT_NESTED, &err));
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        gjc_catalog *catalog = NULL;
        if (FAULTED(&sweep, gjc_catalog_scan(options, &catalog, &err)) == GJC_OK)
            CHECK(gjc_catalog_count(catalog) == 8 || gjc_report_count(gjc_catalog_diagnostics(catalog)) > 1);
        gjc_catalog_free(catalog);
    }
    write_file("../home/.codex/config.toml", text("a = %s", nested("{a = ", 5000, "1", "}")));
    on_small_stack(scan_all, NULL);
}

static const struct {
    uint32_t layout;
    const char *file;
    const char *names; /* as the agent itself would load them */
} broken_settings[] = {
    {GJC_LAYOUT_CODEX, "../home/.codex/config.toml", ""},
    {GJC_LAYOUT_GEMINI, "../home/.gemini/settings.json", ""},
    {GJC_LAYOUT_GEMINI, "../home/.gemini/trustedFolders.json", ""},
    {GJC_LAYOUT_OPENCODE, "../home/.config/opencode/opencode.json", ""},
    {GJC_LAYOUT_OPENCODE, "../home/.config/opencode/config.json", ""},
    {GJC_LAYOUT_OPENCODE, "../home/.opencode/opencode.json", ""},
    {GJC_LAYOUT_OPENCODE, ".opencode/opencode.jsonc", ""},
    {GJC_LAYOUT_COPILOT, ".github/copilot/settings.json", ""},
    {GJC_LAYOUT_CLAUDE, "../home/.claude/settings.json", "tea"},
    {GJC_LAYOUT_PI, ".pi/settings.json", "tea"},
};

TEST_EACH(settings_that_cannot_be_read_turn_an_agents_skills_off_unless_it_skips_them, COUNT(broken_settings))
{
    enter_project();
    write_skill(".agents/skills/tea", NULL);
    write_skill(".claude/skills/tea", NULL);
    const uint32_t layout = broken_settings[each].layout;
    write_file("../home/.config/opencode/opencode.jsonc", "{\"permission\":{\"skill\":{\"*\":\"allow\"}}}");
    write_file(broken_settings[each].file, "{\"a\": [");
    CHECK_STR(names_of(scan_layouts(layout)), broken_settings[each].names);
    CHECK_HAS(codes_of(scan_layouts(layout)), "bad_setting");
    CHECK_STR(names_of(scan_layouts(layout | GJC_LAYOUT_AGENTS)), "tea");
    /* Every agent reads a file that is only too large for us. */
    CHECK(truncate(broken_settings[each].file, 5 << 20) == 0);
    CHECK_STR(names_of(scan_layouts(layout)), "");
    CHECK(unlink(broken_settings[each].file) == 0 && symlink("missing", broken_settings[each].file) == 0);
    CHECK_STR(names_of(scan_layouts(layout)), "tea");
}
