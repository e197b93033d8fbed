/* Watching all that a catalog was made from. The source refreshes a catalog of its own to learn what that is.
 */
#include "base/watch.h"
#include "base/deadline.h"
#include "base/error.h"
#include "os/system.h"
#include "skills/catalog.h"

#define RECHECK_NS (5000 * GJC_MILLISECOND)

struct source {
    gjc_catalog *catalog;
    uint64_t changes; /* how often a refresh gave another catalog */
    bool has_planned;
};

static void free_source(void *context)
{
    struct source *source = context;
    gjc_catalog_free(source->catalog);
    gjc_os_free(source);
}

/* Only the link itself is watched where it leads out of the project. */
static bool plan_entry(gjc_watch_plan *plan, const char *path)
{
    GJC_AUTO_FREE char *parent = gjc_path_parent(path);
    if (parent)
        gjc_watch_plan_directory(plan, parent, gjc_path_name(path), 0);
    return parent != NULL;
}

static bool is_outside(const gjc_skill *record)
{
    return record && record->kind == GJC_FOUND_SKIPPED && record->code == GJC_CODE_OUTSIDE_PROJECT;
}

/* A path is named as it was reached, so that each link on the way is watched too. */
static bool plan_child(gjc_watch_plan *plan, const gjc_scanned_directory *scanned, const gjc_child *child)
{
    const gjc_skill *record = child->record;
    if (is_outside(record))
        return plan_entry(plan, gjc_skill_path(record));
    GJC_AUTO_FREE char *path = gjc_path_join(scanned->path, scanned->names.data + child->name);
    if (!path)
        return false;
    gjc_watch_plan_tree(plan, path, 0, GJC_WATCH_WRITES);
    if (record->kind != GJC_FOUND_FOLDER && (record->is_linked || record->kind == GJC_FOUND_SKIPPED))
        gjc_watch_plan_tree(plan, gjc_skill_path(record), 0, GJC_WATCH_WRITES);
    return true;
}

static bool plan_catalog(gjc_watch_plan *plan, const gjc_catalog *catalog)
{
    const gjc_report *roots = catalog->roots;
    bool has_memory = true;
    for (size_t i = 0; i < gjc_report_count(roots); i++) {
        if (strcmp(gjc_report_outcome(roots, i), "skipped") == 0)
            has_memory &= plan_entry(plan, gjc_report_path(roots, i));
        else
            gjc_watch_plan_tree(plan, gjc_report_path(roots, i), 0, GJC_WATCH_WRITES);
    }
    for (size_t i = 0; i < catalog->placement_count; i++) {
        const gjc_scanned_directory *scanned = catalog->placements[i].scanned;
        for (size_t at = 0; !catalog->placements[i].is_repeat && at < scanned->count; at++)
            if (scanned->children[at].record)
                has_memory &= plan_child(plan, scanned, &scanned->children[at]);
    }
    return has_memory;
}

/* If the refresh fails, as it does while settings are half written, the last catalog still names what to
 * watch. */
static gjc_status plan_source(void *context, gjc_watch_plan *plan, gjc_error **error)
{
    struct source *source = context;
    gjc_catalog *fresh = NULL;
    /* The first run only names the caller's catalog. The second then reports whatever has changed since that
     * was made. */
    const gjc_status status =
        source->has_planned ? gjc_catalog_refresh(source->catalog, NULL, &fresh, NULL) : GJC_OK;
    if (status == GJC_ERR_NO_MEMORY)
        return gjc_fail_memory(error);
    if (fresh) {
        source->changes += fresh != source->catalog;
        gjc_catalog_free(source->catalog);
        source->catalog = fresh;
    }
    source->has_planned = true;
    gjc_watch_plan_state(plan, (const uint64_t[]){source->changes, (uint64_t)status}, 2 * sizeof(uint64_t));
    /* A new package can appear anywhere in the tree, which is too large to watch. */
    if (status != GJC_OK || (source->catalog->options->layouts & GJC_LAYOUT_NESTED))
        gjc_watch_plan_recheck(plan, gjc_os_monotonic_ns() + RECHECK_NS);
    return plan_catalog(plan, source->catalog) ? GJC_OK : gjc_fail_memory(error);
}

gjc_status gjc_catalog_watch(const gjc_catalog *catalog, gjc_watch *watch, int64_t tag, gjc_error **error)
{
    static const gjc_watch_source kind = {.plan = plan_source, .free = free_source, .replans = true};
    GJC_REQUIRE(catalog && watch, error);
    struct source *source = gjc_os_alloc(sizeof *source);
    if (!source)
        return gjc_fail_memory(error);
    source->catalog = gjc_catalog_share(catalog);
    return gjc_watch_add(watch, tag, &kind, source, error);
}
