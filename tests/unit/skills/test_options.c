/* The paths and values that a caller gives. */
#include "scanning.h"

TEST(a_relative_path_is_resolved_when_it_is_set)
{
    enter_project();
    write_skill("agent/skills/a", NULL);
    write_skill("custom/c", NULL);
    make_directories("elsewhere");
    gjc_catalog_options *options = default_options();
    OK(gjc_catalog_options_set_agent_directory(options, "agent", &err));
    OK(gjc_catalog_options_add_rule(options, GJC_RULE_CUSTOM_DIRECTORY, "custom", &err));
    CHECK(chdir("elsewhere") == 0);
    CHECK_STR(names_of(scan(options)), "a c");
}

#define REFUSED(call, cause) (FAILS(GJC_ERR_INVALID, call), CHECK_HAS(gjc_error_message(err), cause))

TEST(a_refused_argument_is_named)
{
    gjc_catalog_options *options = default_options();
    REFUSED(gjc_catalog_options_set_directory(options, "", &err), "directory to scan is empty");
    REFUSED(gjc_catalog_options_set_home(options, "", &err), "home directory is empty");
    REFUSED(gjc_catalog_options_set_agent_directory(options, "", &err), "agent directory is empty");
    REFUSED(gjc_catalog_options_add_rule(options, GJC_RULE_INCLUDE, "", &err), "glob is empty");
    REFUSED(gjc_catalog_options_add_rule(options, GJC_RULE_CUSTOM_DIRECTORY, "", &err), "directory is empty");
    REFUSED(gjc_catalog_options_add_rule(options, 9, "a", &err), "no kind of rule");
    REFUSED(gjc_catalog_options_set_profile(options, 9, &err), "no profile");
    REFUSED(gjc_catalog_options_set_source(options, 9, &err), "no source");
    REFUSED(gjc_catalog_options_set_layouts(options, 1U << 30, &err), "no flag");
    REFUSED(gjc_catalog_options_set_policy(options, 1U << 30, &err), "no flag");
    REFUSED(gjc_catalog_options_add_root(options, "a", GJC_SOURCE_ALL, 1, &err), "project or user");
    REFUSED(gjc_catalog_options_add_bundled(options, "", "d", NULL, &err), "is empty");
    REFUSED(gjc_catalog_options_add_bundled(options, "a", "\xFF", NULL, &err), "UTF-8");
}

TEST(a_named_directory_that_is_missing_is_not_taken_for_empty)
{
    enter_project();
    write_skill(".gjc/skills/tea", NULL);
    const struct outcome outcome = run("gjc-skills discover --agent-dir typo");
    CHECK_INT(outcome.status, 1);
    CHECK_HAS(outcome.err, absolute("typo"));
    CHECK_HAS(run("gjc-skills diagnostics --home typo").out, "missing_root: the home directory");
    CHECK_INT(run("GJC_CODING_AGENT_DIR=typo gjc-skills discover").status, 1);
    CHECK_STR(run("gjc-skills diagnostics").out, "");
}

/* musl's realpath() keeps two leading slashes, so the same file would get two paths. */
static int refuse_doubled_slash(const char *call, const char *path)
{
    CHECK_MSG(!path || strncmp(path, "//", 2) != 0, "%s was given %s", call, path);
    return 0;
}

TEST(no_path_starts_with_two_slashes)
{
    write_skill("store/tea", NULL);
    write_skill("store/cake", NULL);
    make_link(absolute("store/tea"), "root/tea");
    make_link(text("/%s", absolute("store/cake")), "root/cake");
    gjc_catalog_options *options = root_options(text("/%s", absolute("root")), 1);
    OK(gjc_catalog_options_set_layouts(options, GJC_LAYOUT_GJC, &err));
    OK(gjc_catalog_options_set_agent_directory(options, "/", &err));
    fault_watch(refuse_doubled_slash);
    CHECK_STR(gjc_skill_directory(skill_named(refreshed(scan(options)), "tea")), absolute("store/tea"));
}

static void install_plugin(const char *config, const char *name)
{
    write_skill(text("plugins/%s/skills/s", name), NULL);
    write_file(text("%s/plugins/installed_plugins.json", config),
               text("{\"version\":2,\"plugins\":{\"%s@m\":[{\"installPath\":\"%s\"}]}}", name,
                    absolute(text("plugins/%s", name))));
}

TEST(the_config_name_also_places_the_projects_plugins)
{
    enter_project();
    install_plugin(".gjc", "usual");
    install_plugin(".alt", "moved");
    write_skill(".gjc/skills/tea", NULL);
    make_directories("sub/.gjc");
    setenv("GJC_CONFIG_DIR", ".alt", 1);
    CHECK_STR(names_of(scan(NULL)), "moved:s tea");
    CHECK(chdir("sub") == 0);
    CHECK_STR(names_of(scan(NULL)), "moved:s tea");
}

TEST(the_scanned_projects_env_file_moves_no_directory)
{
    enter_project();
    write_skill("../home/.gjc/agent/skills/usual", NULL);
    write_skill("../home/.alt/agent/skills/moved", NULL);
    install_plugin("data/gjc", "planted");
    setenv("GJC_CONFIG_DIR", ".alt", 1);
    setenv("XDG_DATA_HOME", absolute("data"), 1);
    gjc_catalog_options *options = default_options();
    OK(gjc_catalog_options_set_directory(options, ".", &err));
    CHECK(chdir("..") == 0);
    const gjc_catalog *catalog = scan(options);
    CHECK_STR(names_of(catalog), "moved planted:s");
    write_file("work/.env", text("GJC_CONFIG_DIR=.alt\nXDG_DATA_HOME=%s\n", getenv("XDG_DATA_HOME")));
    CHECK_STR(names_of(refreshed(catalog)), "usual");
}
