/* A registry on a mount whose lookups can be stale. */
#include "plugins.h"

static const char *denied_name;
static bool is_refreshed;

/* The name is absent for every lookup but the one that follows a refresh. */
static int answer_from_cache(const char *call, const char *path)
{
    if (strcmp(call, "is_local") == 0)
        return ENOSYS;
    if (!path || strcmp(strrchr(path, '/') ? strrchr(path, '/') + 1 : path, denied_name) != 0)
        return 0;
    const bool is_stale = !is_refreshed && (strcmp(call, "stat") == 0 || strcmp(call, "open") == 0);
    is_refreshed = strcmp(call, "refresh_file") == 0;
    return is_stale ? ENOENT : 0;
}

TEST(a_stale_lookup_is_neither_an_empty_registry_nor_a_conflict)
{
    set_up();
    write_bundle("p", "p", "t", "code");
    add("p");
    denied_name = "registry.json";
    fault_watch(answer_from_cache);
    OK(transact(disable, "p", NULL, &err));
    CHECK_STR(summary(GJC_REGISTRY_PROJECT, GJC_REGISTRY_RAW), "p(off)");
}

TEST(a_stale_lookup_does_not_hide_a_dead_transaction)
{
    set_up();
    write_file(ROOT "/.transaction/new-0/left", "over");
    denied_name = ".transaction";
    fault_watch(answer_from_cache);
    gjc_registry_transaction_free(begin(GJC_REGISTRY_PROJECT));
    CHECK(!exists(ROOT "/.transaction"));
}
