/* Watching a scope or one of its keys. */
#include "base/watch.h"
#include "store/commits.h"
#include "store/handle.h"

struct watched {
    const char *scope_path;
    const char *row_name; /* NULL for every key */
    const char *commits;
};

static gjc_status plan_scope(void *context, gjc_watch_plan *plan, gjc_error **error)
{
    (void)error;
    const struct watched *watched = context;
    gjc_watch_plan_directory(plan, watched->scope_path, watched->row_name, GJC_WATCH_WRITES);
    /* A commit of several keys takes effect there, and its process may die before it touches a row again. */
    gjc_watch_plan_directory(plan, watched->commits, NULL, 0);
    return GJC_OK;
}

gjc_status gjc_store_watch(const gjc_store *store, const char *scope, const char *key, gjc_watch *watch,
                           int64_t tag, gjc_error **error)
{
    static const gjc_watch_source source = {.plan = plan_scope};
    GJC_REQUIRE(store && scope && watch, error);
    GJC_AUTO_BUFFER scope_path = {0};
    GJC_AUTO_BUFFER row_name = {0};
    GJC_TRY(gjc_store_scope_path(store, scope, &scope_path, error));
    if (key) {
        GJC_TRY(gjc_store_stem(key, "key", &row_name, error));
        gjc_buffer_add_text(&row_name, GJC_STORE_ROW);
    }
    GJC_AUTO_FREE char *commits = gjc_commit_directory(scope_path.data);
    if (!commits || row_name.failed)
        return gjc_fail_memory(error);
    return gjc_watch_add(watch, tag, &source, &(struct watched){scope_path.data, row_name.data, commits},
                         error);
}
