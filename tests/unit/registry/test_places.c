/* Registries that are reached through links and mounts, or that have moved. */
#include "plugins.h"

#include <sys/mount.h>

#define EFFECTIVE summary(GJC_REGISTRY_PROJECT, GJC_REGISTRY_EFFECTIVE)
#define MIGRATED summary(GJC_REGISTRY_PROJECT, GJC_REGISTRY_MIGRATING)
#define RAW summary(GJC_REGISTRY_PROJECT, GJC_REGISTRY_RAW)

static bool is_link(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
}

static void move_and_link(const char *path, const char *target)
{
    CHECK(rename(path, target) == 0 && symlink(absolute(target), path) == 0);
}

/* Leaves the working directory in "project", which has the disabled plugin "reef". */
static void enter_project(void)
{
    set_up();
    write_reef("project/reef");
    write_tide("project/tide");
    CHECK(chdir("project") == 0);
    add("reef");
    OK(transact(disable, "reef", NULL, &err));
}

TEST(a_linked_user_registry_is_written_through)
{
    set_up();
    write_tide("tide");
    write_file("dotfiles/plugins.json", quoted("{'version':1,'scope':'user','plugins':[]}"));
    make_directories(USER_ROOT);
    CHECK(chmod("dotfiles/plugins.json", 0640) == 0);
    CHECK(symlink("../../../../dotfiles/plugins.json", USER_ROOT "/registry.json") == 0);
    CHECK_INT(run("gjc-registry add tide --scope user && gjc-registry disable tide --scope user").status, 0);
    write_reef(USER_ROOT "/reef");
    CHECK_STR(summary(GJC_REGISTRY_USER, GJC_REGISTRY_MIGRATING), "reef tide(off)");
    CHECK(is_link(USER_ROOT "/registry.json"));
    CHECK_STR(json_at(read_file("dotfiles/plugins.json"), "plugins.1.name"), "tide");
    CHECK_STR(run("stat -c %%a dotfiles/plugins.json").out, "640\n");
    CHECK_STR(list_directory("dotfiles"), "plugins.json");
    CHECK_STR(list_directory(USER_ROOT), "reef registry.json tide");
}

static const char *const linked_paths[] = {".gjc", ROOT, REGISTRY};

TEST_EACH(a_projects_link_that_stays_inside_is_followed, COUNT(linked_paths))
{
    enter_project();
    move_and_link(linked_paths[each], "inside");
    add("tide");
    CHECK(is_link(linked_paths[each]));
    CHECK_STR(RAW, "reef(off) tide");
}

TEST_EACH(nothing_is_written_through_a_link_that_leaves_the_project, COUNT(linked_paths))
{
    enter_project();
    write_tide(ROOT "/tide");
    make_directories("../project-outside");
    move_and_link(linked_paths[each], "../project-outside/it");
    const char *before = tree_of("../project-outside");
    fault_deny("create", NULL, EIO);
    fault_deny("create_unnamed", NULL, EIO);
    const char *json = read_json(GJC_REGISTRY_MIGRATING);
    CHECK(!fault_fired());
    fault_clear();
    CHECK_STR(json_at(json, "plugins.1.name"), "tide");
    CHECK_HAS(json_at(json, "unsaved"), "outside the project");
    FAILS(GJC_ERR_REFUSED, transact(enable, "reef", NULL, &err));
    gjc_lock *lock = NULL;
    FAILS(GJC_ERR_REFUSED, gjc_registry_open_lock(NULL, GJC_REGISTRY_PROJECT, &lock, &err));
    CHECK(is_link(linked_paths[each]));
    CHECK_STR(tree_of("../project-outside"), before);
}

TEST(a_link_to_nothing_is_not_an_empty_registry)
{
    enter_project();
    CHECK(unlink(REGISTRY) == 0 && symlink("../../unmounted/registry.json", REGISTRY) == 0);
    gjc_registry *registry = NULL;
    FAILS(GJC_ERR_WRONG_TYPE,
          gjc_registry_read(NULL, GJC_REGISTRY_PROJECT, GJC_REGISTRY_MIGRATING, &registry, &err));
    FAILS(GJC_ERR_WRONG_TYPE, transact(gjc_registry_transaction_add, "tide", NULL, &err));
    CHECK(is_link(REGISTRY));
}

TEST(a_disabled_plugin_stays_one_entry_through_a_bind_mount)
{
    need_namespaces(CLONE_NEWNS);
    enter_project();
    const char *before = read_file(REGISTRY);
    make_directories("../mounted");
    pid_t child;
    IN_CHILD (child) {
        enter_namespaces(CLONE_NEWNS);
        CHECK(mount(".", "../mounted", NULL, MS_BIND, NULL) == 0 && chdir("../mounted") == 0);
        CHECK_STR(MIGRATED, "reef(off)");
        CHECK_STR(read_file(REGISTRY), before);

        /* As in a container, where the first path does not exist. */
        CHECK(mount("none", "../project", "tmpfs", 0, NULL) == 0);
        write_tide(ROOT "/tide");
        CHECK_STR(MIGRATED, "reef(off) tide");
        CHECK_STR(read_file(REGISTRY), before);
        CHECK_INT(run("rm -r " ROOT "/tide").status, 0);
    }
    CHECK_INT(finish_child(child), 0);
    CHECK_STR(MIGRATED, "reef(off)");
    CHECK_STR(read_file(REGISTRY), before);
}

TEST_EACH(a_disabled_plugin_stays_one_entry_in_a_moved_or_copied_project, 2)
{
    enter_project();
    const char *original = tree_of(ROOT);
    CHECK_INT(run("cd .. && %s project other", each ? "cp -R" : "mv").status, 0);
    CHECK(chdir("../other") == 0);
    CHECK_STR(json_at(run("gjc-registry verify reef --json").out, "intact.0"),
              absolute(ROOT "/reef/gajae-plugin.json"));
    CHECK_STR(EFFECTIVE, "reef(off)");
    CHECK_STR(MIGRATED, "reef(off)");
    CHECK_HAS(json_at(read_json(GJC_REGISTRY_MIGRATING), "unsaved"), "another place");
    CHECK_STR(tree_of(ROOT), original);
    OK(transact(disable, "reef", NULL, &err));
    CHECK_STR(json_at(read_file(REGISTRY), "plugins.0.pluginRoot"), absolute(ROOT "/reef"));
    CHECK_STR(json_at(read_file(REGISTRY), "plugins.0.manifestPath"),
              absolute(ROOT "/reef/gajae-plugin.json"));
    uninstall("reef");
    CHECK_STR(list_directory(ROOT), "registry.json");
    CHECK_STR(tree_of("../project/" ROOT), each ? original : "");
}

/* A name in another letter case reaches a directory in the same way, where the file system ignores case. */
TEST(a_bundle_that_its_entry_reaches_by_another_name_is_not_discovered)
{
    enter_project();
    move_and_link(ROOT "/reef", ROOT "/reef-0.2");
    write_tide(ROOT "/tide");
    CHECK_STR(MIGRATED, "reef(off) tide");
}

TEST(a_moved_entry_does_not_take_the_directory_of_another_plugin)
{
    set_up();
    write_tide(ROOT "/p");
    write_registry(bare_entry("p", absolute("before/" ROOT "/p")));
    CHECK_STR(MIGRATED, "p[missing_file] tide");
}

TEST(of_two_moved_entries_the_disabled_one_gets_the_directory)
{
    set_up();
    write_tide(ROOT "/tide");
    const char *entries = text("%s,%s", bare_entry("tide", absolute("a/" ROOT "/tide")),
                               replaced(bare_entry("tide", absolute("b/" ROOT "/tide")), "true", "false"));
    skip_syncs();
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        write_registry(entries);
        gjc_registry *registry = NULL;
        (void)FAULTED(&sweep,
                      gjc_registry_read(NULL, GJC_REGISTRY_PROJECT, GJC_REGISTRY_MIGRATING, &registry, &err));
        gjc_registry_free(registry);
        CHECK_STR(EFFECTIVE, "tide(off) tide[missing_file]");
    }
}

TEST(a_relative_directory_is_resolved_when_it_is_set)
{
    set_up();
    gjc_registry_options *options = NULL;
    OK(gjc_registry_options_new(&options, &err));
    OK(gjc_registry_options_set_agent_directory(options, "agent", &err));
    OK(gjc_registry_options_set_project(options, "project", &err));
    FAILS(GJC_ERR_INVALID, gjc_registry_options_set_agent_directory(options, "", &err));
    CHECK_STR(gjc_error_message(err), "the path of the agent directory is empty");
    FAILS(GJC_ERR_INVALID, gjc_registry_options_set_project(options, "", &err));
    CHECK_STR(gjc_error_message(err), "the path of the project is empty");
    const char *start = absolute(".");
    const char *expected[] = {absolute("agent/gjc-plugins"), absolute("project/" ROOT)};
    CHECK(mkdir("later", 0700) == 0 && chdir("later") == 0);
    for (int32_t scope = GJC_REGISTRY_USER; scope <= GJC_REGISTRY_PROJECT; scope++) {
        char *root = NULL;
        OK(gjc_registry_root(options, scope, &root, &err));
        CHECK_STR(taken(root), expected[scope - GJC_REGISTRY_USER]);
    }
    CHECK(chdir(start) == 0);
    gjc_registry_options_free(options);
}

TEST_EACH(a_named_directory_that_is_missing_is_not_read_as_empty, 2)
{
    set_up();
    gjc_registry_options *options = NULL;
    gjc_registry *registry = NULL;
    OK(gjc_registry_options_new(&options, &err));
    OK((each ? gjc_registry_options_set_project : gjc_registry_options_set_agent_directory)(options, "typo",
                                                                                            &err));
    FAILS(GJC_ERR_NOT_FOUND,
          gjc_registry_read(options, GJC_REGISTRY_BOTH, GJC_REGISTRY_RAW, &registry, &err));
    CHECK_STR(gjc_error_path(err), absolute("typo"));
    make_directories("typo");
    OK(gjc_registry_read(options, GJC_REGISTRY_BOTH, GJC_REGISTRY_RAW, &registry, &err));
    gjc_registry_free(registry);
    gjc_registry_options_free(options);
}

TEST_EACH(a_missing_agent_directory_that_a_variable_names_is_not_read_as_empty, 2)
{
    set_up();
    write_tide("tide");
    setenv(each ? "PI_CODING_AGENT_DIR" : "GJC_CODING_AGENT_DIR", "agent", 1);
    gjc_registry *registry = NULL;
    FAILS(GJC_ERR_NOT_FOUND, gjc_registry_read(NULL, GJC_REGISTRY_BOTH, GJC_REGISTRY_RAW, &registry, &err));
    CHECK_STR(gjc_error_path(err), absolute("agent"));
    CHECK_STR(RAW, "");
    CHECK_INT(run("gjc-registry add tide --scope user && gjc-registry list").status, 0);
}

TEST(a_projects_dotenv_does_not_move_the_users_registry)
{
    set_up();
    write_tide("tide");
    write_file(".env", "GJC_CONFIG_DIR=.alt\n");
    CHECK_INT(run("GJC_CONFIG_DIR=.alt gjc-registry add tide --scope user").status, 0);
    CHECK(exists(USER_ROOT "/tide") && !exists("home/.alt"));
}

TEST(what_root_adds_to_a_users_project_is_that_users)
{
    set_up();
    write_reef("reef");
    make_directories("project");
    if (geteuid() != 0 || chown("project", 65534, 65534) != 0)
        SKIP("it needs root, to be two users");
    CHECK_INT(run("cd project && gjc-registry add ../reef").status, 0);
    CHECK_STR(run("find project ! -user 65534 -o ! -group 65534").out, "");
}
