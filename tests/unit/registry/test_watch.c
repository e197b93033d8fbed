#include "plugins.h"

static gjc_watch *watch;

/* Reads the tags that are due, as a set of bits. */
static int reported(int64_t first_timeout_ms)
{
    int tags = 0;
    for (int64_t tag; gjc_watch_next(watch, tags ? 0 : first_timeout_ms, &tag, NULL) == GJC_OK;)
        tags |= (int)tag;
    return tags;
}

static void start(void)
{
    need_local_file_system();
    set_up();
    OK(gjc_watch_new(&watch, &err));
    OK(gjc_registry_watch(NULL, GJC_REGISTRY_USER, watch, 1, &err));
    OK(gjc_registry_watch(NULL, GJC_REGISTRY_PROJECT, watch, 2, &err));
    OK(gjc_registry_watch(NULL, GJC_REGISTRY_BOTH, watch, 4, &err));
}

TEST(commits_are_reported_and_reads_are_not)
{
    write_tide("tide");
    make_directories(USER_ROOT);
    start();
    add("tide");
    read_json(GJC_REGISTRY_MIGRATING); /* the first one saves */
    CHECK_INT(reported(20000), 2 | 4);
    read_json(GJC_REGISTRY_MIGRATING);
    gjc_registry_transaction_free(begin(GJC_REGISTRY_PROJECT));
    CHECK_INT(reported(0), 0);
    OK(transact(disable, "tide", NULL, &err));
    CHECK_INT(reported(20000), 2 | 4);
    write_file(USER_ROOT "/registry.json", "{}");
    CHECK_INT(reported(20000), 1 | 4);
    gjc_watch_free(watch);
}

TEST(a_symlinked_file_is_followed)
{
    write_file("dotfiles/registry.json", "{}");
    make_directories(ROOT);
    CHECK(symlink("../../dotfiles/registry.json", REGISTRY) == 0);
    start();
    for (int round = 0; round < 2; round++) {
        write_file("dotfiles/new", "{}");
        CHECK(rename("dotfiles/new", "dotfiles/registry.json") == 0);
        CHECK_INT(reported(20000), 2 | 4);
        write_file("dotfiles/registry.json", "[]");
        CHECK_INT(reported(20000), 2 | 4);
    }
    gjc_watch_free(watch);
}

TEST(a_mistyped_directory_or_scope_is_refused)
{
    start();
    gjc_registry_options *options = NULL;
    OK(gjc_registry_options_new(&options, &err));
    OK(gjc_registry_options_set_project(options, "typo", &err));
    FAILS(GJC_ERR_NOT_FOUND, gjc_registry_watch(options, GJC_REGISTRY_BOTH, watch, 8, &err));
    FAILS(GJC_ERR_INVALID, gjc_registry_watch(NULL, 0, watch, 8, &err));
    FAILS(GJC_ERR_INVALID, gjc_registry_watch(NULL, GJC_REGISTRY_USER, NULL, 8, &err));
    gjc_registry_options_free(options);
    gjc_watch_free(watch);
}

TEST(a_write_through_a_hard_link_is_reported)
{
    write_file(REGISTRY, "{}");
    if (link(REGISTRY, "other-name") != 0)
        SKIP("hard links");
    start();
    write_file("other-name", "[]");
    CHECK_INT(reported(20000), 2 | 4);
    gjc_watch_free(watch);
}

TEST(a_failure_while_adding_leaks_nothing)
{
    start();
    gjc_watch_free(watch);
    write_file(REGISTRY, "{}");
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        OK(gjc_watch_new(&watch, &err));
        FAULTED(&sweep, gjc_registry_watch(NULL, GJC_REGISTRY_BOTH, watch, 1, &err));
        gjc_watch_free(watch);
    }
}
