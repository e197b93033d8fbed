#include "paths/paths.h"
#include "support/test.h"

#include <pwd.h>

static const gjc_environment *environment_of(const char *project)
{
    static gjc_environment environment;
    OK(gjc_environment_read(project, &environment, &err));
    return &environment;
}

static char *home_of(const char *home)
{
    char *directory = NULL;
    OK(gjc_paths_find_home(environment_of(NULL), home, &directory, &err));
    return taken(directory);
}

static char *agent_of(const char *home, const char *agent)
{
    char *directory = NULL;
    OK(gjc_paths_find_agent(environment_of(NULL), home, agent, &directory, &err));
    return taken(directory);
}

TEST(home_is_the_override_or_the_variable)
{
    setenv("HOME", "/users//tea/", 1);
    CHECK_STR(home_of(NULL), "/users/tea");
    CHECK_STR(home_of("a/../b"), absolute("b"));
    char *directory = NULL;
    FAILS(GJC_ERR_INVALID, gjc_paths_find_home(environment_of(NULL), "", &directory, &err));
}

static const char *const unusable_homes[] = {NULL, "", "/", "//", "relative"};

TEST_EACH(an_unusable_home_gives_way_to_the_account, COUNT(unusable_homes))
{
    const struct passwd *account = getpwuid(geteuid());
    if (!account)
        SKIP("this user has no account");
    const char *expected = text("%s", account->pw_dir);
    CHECK((unusable_homes[each] ? setenv("HOME", unusable_homes[each], 1) : unsetenv("HOME")) == 0);
    CHECK_STR(home_of(NULL), expected);
}

TEST_EACH(a_missing_home_matters_only_where_it_is_needed, 2)
{
    unsetenv("HOME");
    fault_deny("account", NULL, each ? ESRCH : ENOENT);
    char *directory = NULL;
    FAILS(GJC_ERR_NOT_FOUND, gjc_paths_find_agent(environment_of(NULL), NULL, NULL, &directory, &err));
    CHECK_HAS(gjc_error_message(err), "HOME");
    CHECK_STR(agent_of(NULL, "/agent"), "/agent");
}

static const struct {
    const char *value;
    const char *agent;
} config_names[] = {
    {" .work\n", "/h/.work/agent"}, {"/etc/x", "/h/etc/x/agent"}, {"a/../b", "/h/b/agent"},
    {"/../x", "/h/x/agent"},        {"..x", "/h/..x/agent"},      {"../x", "/h/.pi/agent"},
    {"a/./../..", "/h/.pi/agent"},  {" \t", "/h/.pi/agent"},      {"", "/h/.pi/agent"},
};

TEST_EACH(the_config_name_stays_under_home, COUNT(config_names))
{
    CHECK_STR(agent_of("/h", NULL), "/h/.gjc/agent");
    setenv("PI_CONFIG_DIR", ".pi", 1);
    setenv("GJC_CONFIG_DIR", config_names[each].value, 1);
    CHECK_STR(agent_of("/h", NULL), config_names[each].agent);
}

TEST(the_agent_directory_follows_its_precedence)
{
    setenv("PI_CODING_AGENT_DIR", "pi", 1);
    setenv("GJC_CODING_AGENT_DIR", "", 1);
    CHECK_STR(agent_of(NULL, NULL), absolute("pi"));
    setenv("GJC_CODING_AGENT_DIR", "/gjc/", 1);
    CHECK_STR(agent_of(NULL, NULL), "/gjc");
    CHECK_STR(agent_of("/h", NULL), "/h/.gjc/agent");
    CHECK_STR(agent_of("/h", "/given"), "/given");
}

TEST(the_project_directory_ignores_the_config_name)
{
    setenv("GJC_CONFIG_DIR", ".work", 1);
    char *directory = NULL;
    OK(gjc_paths_project(NULL, &directory, &err));
    CHECK_STR(taken(directory), absolute(".gjc"));
}

TEST(a_projects_plugins_follow_the_config_name)
{
    setenv("GJC_CONFIG_DIR", ".alt", 1);
    char *directory = NULL;
    OK(gjc_paths_find_project_config(environment_of(NULL), "/p", &directory, &err));
    CHECK_STR(taken(directory), "/p/.alt");
}

static const struct {
    const char *dotenv;
    bool is_ignored;
} declarations[] = {
    {"GJC_CONFIG_DIR=.alt", true},
    {"\xEF\xBB\xBFGJC_CONFIG_DIR=.alt\r\n", true},
    {"A=1\n\n  export \t GJC_CONFIG_DIR = .alt# note\nB=2\n", true},
    {"GJC_CONFIG_DIR: '.alt' rest", true},
    {"GJC_CONFIG_DIR=\".alt\" # it's $5", true},
    {"GJC_CONFIG_DIR=.other\nGJC_CONFIG_DIR=.alt", true},
    {"GJC_CONFIG_DIR=${NAME}", true},
    {"GJC_CONFIG_DIR='`name`'", true},
    {"GJC_CONFIG_DIR=\"unclosed\\", true},
    {"GJC_CONFIG_DIR=\"a\\nb\"", true},
    {"GJC_CONFIG_DIR=\"a\\\"b\"", true},
    {"GJC_CONFIG_DIR=' padded'", true},
    {"GJC_CONFIG_DIR=a\rB=2", true},
    {"GJC_CONFIG_DIR=.other", false},
    {"GJC_CONFIG_DIR='.alt#'", false},
    {"GJC_CONFIG_DIR=", false},
    {"GJC_CONFIG_DIR=.alt\nGJC_CONFIG_DIR=.other", false},
    {"# GJC_CONFIG_DIR=.alt", false},
    {"GJC_CONFIG_DIRS=.alt\ngjc_config_dir=.alt\nexportGJC_CONFIG_DIR=.alt\nGJC_CONFIG_DIR", false},
};

TEST_EACH(a_value_that_dotenv_could_have_given_is_ignored, COUNT(declarations))
{
    setenv("GJC_CONFIG_DIR", ".alt", 1);
    write_file(".env", declarations[each].dotenv);
    CHECK_STR(agent_of("/h", NULL), declarations[each].is_ignored ? "/h/.gjc/agent" : "/h/.alt/agent");
}

static const char *const variables[] = {
    "HOME",         "GJC_CONFIG_DIR", "PI_CONFIG_DIR", "GJC_CODING_AGENT_DIR", "PI_CODING_AGENT_DIR",
    "XDG_DATA_HOME"};

TEST_EACH(a_project_can_move_none_of_the_users_directories, COUNT(variables))
{
    setenv(variables[each], "/moved", 1);
    CHECK(mkdir("project", 0700) == 0);
    write_file("project/.env", text("%s=/moved\n", variables[each]));
    CHECK_STR(environment_of(NULL)->values[each], "/moved");
    CHECK(environment_of("project")->values[each] == NULL);
}

static const struct {
    const char *mode;
    const char *file;
    bool is_read;
} dotenv_files[] = {
    {"", ".env.local", true},
    {"", ".env.development", true},
    {"", ".env.development.local", true},
    {"", ".env.production", false},
    {"production", ".env.production", true},
    {"production", ".env.development", false},
    {"test", ".env.local", false},
    {"test", ".env.test.local", true},
    {"a.b", ".env.a.b", false},
    {"a.b", ".env.local", true},
};

TEST_EACH(node_env_chooses_the_files_that_override_dotenv, COUNT(dotenv_files))
{
    setenv("NODE_ENV", dotenv_files[each].mode, 1);
    setenv("GJC_CONFIG_DIR", ".alt", 1);
    write_file(".env", "GJC_CONFIG_DIR=.alt");
    write_file(dotenv_files[each].file, "GJC_CONFIG_DIR=.other");
    CHECK_STR(agent_of("/h", NULL), dotenv_files[each].is_read ? "/h/.alt/agent" : "/h/.gjc/agent");
}

TEST(only_a_regular_dotenv_of_bounded_size_is_opened)
{
    unsetenv("NODE_ENV");
    CHECK(mkdir(".env", 0700) == 0 && mkfifo(".env.local", 0600) == 0);
    fault_deny("open", ".env", EIO);
    CHECK_STR(agent_of("/h", NULL), "/h/.gjc/agent");
    write_file(".env.development", "");
    gjc_environment environment;
    FAILS(GJC_ERR_IO, gjc_environment_read(NULL, &environment, &err));
    CHECK(truncate(".env.development", (16 << 20) + 1) == 0);
    FAILS(GJC_ERR_LIMIT, gjc_environment_read(NULL, &environment, &err));
}

static gjc_status find_default_agent(char **directory)
{
    gjc_environment environment;
    GJC_TRY(gjc_environment_read(NULL, &environment, &err));
    return gjc_paths_find_agent(&environment, NULL, NULL, directory, &err);
}

TEST(failures_leak_nothing)
{
    write_file(".env", "A=1\n");
    if (getpwuid(geteuid()))
        unsetenv("HOME");
    setenv("GJC_CONFIG_DIR", "../x", 1);
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        char *directory = NULL;
        const gjc_status status = FAULTED(&sweep, find_default_agent(&directory));
        CHECK((status == GJC_OK) == (directory != NULL));
        gjc_string_free(directory);
    }
}
