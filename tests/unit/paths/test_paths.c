#include "paths/paths.h"
#include "support/test.h"

#include <pwd.h>

static char *home_of(const char *home)
{
    char *directory = NULL;
    OK(gjc_paths_home(home, &directory, &err));
    return taken(directory);
}

static char *agent_of(const char *home, const char *agent)
{
    char *directory = NULL;
    OK(gjc_paths_agent(home, agent, &directory, &err));
    return taken(directory);
}

TEST(home_is_the_override_or_the_variable)
{
    setenv("HOME", "/users//tea/", 1);
    CHECK_STR(home_of(NULL), "/users/tea");
    CHECK_STR(home_of("a/../b"), absolute("b"));
    char *directory = NULL;
    FAILS(GJC_ERR_INVALID, gjc_paths_home("", &directory, &err));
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
    FAILS(GJC_ERR_NOT_FOUND, gjc_paths_agent(NULL, NULL, &directory, &err));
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

TEST(failures_leak_nothing)
{
    if (getpwuid(geteuid()))
        unsetenv("HOME");
    setenv("GJC_CONFIG_DIR", "../x", 1);
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        char *directory = NULL;
        const gjc_status status = FAULTED(&sweep, gjc_paths_agent(NULL, NULL, &directory, &err));
        CHECK((status == GJC_OK) == (directory != NULL));
        gjc_string_free(directory);
    }
}
