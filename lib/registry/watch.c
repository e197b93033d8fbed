/* Watching the registry. */
#include "base/watch.h"

#include "base/error.h"
#include "registry/root.h"

/* A commit ends by replacing the file. It is watched as a path of its own, since it may be a symlink. */
static gjc_status plan_files(void *context, gjc_watch_plan *plan, gjc_error **error)
{
    (void)error;
    const gjc_plugin_root *roots = context;
    for (size_t i = 0; i < 2; i++)
        if (roots[i].file)
            gjc_watch_plan_tree(plan, roots[i].file, 0, GJC_WATCH_WRITES);
    return GJC_OK;
}

static gjc_status find_roots(const gjc_registry_options *options, int32_t scope, gjc_plugin_root roots[2],
                             gjc_error **error)
{
    if (scope != GJC_REGISTRY_BOTH)
        GJC_TRY(gjc_plugin_root_find(options, scope, &roots[0], error));
    for (int32_t i = 0; i < 2; i++) {
        if (scope == GJC_REGISTRY_BOTH)
            GJC_TRY(gjc_plugin_root_find_if_any(options, GJC_REGISTRY_USER + i, &roots[i], error));
        GJC_TRY(gjc_plugin_root_check_named(&roots[i], error));
    }
    return GJC_OK;
}

gjc_status gjc_registry_watch(const gjc_registry_options *options, int32_t scope, gjc_watch *watch,
                              int64_t tag, gjc_error **error)
{
    GJC_REQUIRE(watch, error);
    GJC_REQUIRE_THAT(scope >= GJC_REGISTRY_USER && scope <= GJC_REGISTRY_BOTH, error,
                     "the scope must be GJC_REGISTRY_USER, GJC_REGISTRY_PROJECT or GJC_REGISTRY_BOTH");
    gjc_plugin_root roots[2] = {0};
    gjc_status status = find_roots(options, scope, roots, error);
    if (status == GJC_OK)
        status = gjc_watch_add(watch, tag, &(gjc_watch_source){.plan = plan_files}, roots, error);
    gjc_plugin_root_clear(&roots[0]);
    gjc_plugin_root_clear(&roots[1]);
    return status;
}
