/* Scanning: from the options to a plan, from its roots to shelves, and from those to a catalog. */
#include "skills/catalog.h"

#include "base/cancel.h"
#include "base/error.h"
#include "base/path.h"
#include "base/report.h"
#include "base/text.h"
#include "skills/fold.h"
#include "skills/search.h"

#include <stdlib.h>

struct walk {
    gjc_catalog *catalog;
    const gjc_catalog *old;
    gjc_scanner *scanner;
    gjc_map old_shelves; /* both from a shelf's key to 1 more than the index of its latest placement */
    gjc_map shelves;
    size_t root;
    gjc_origin origin;
    char boundary[GJC_OS_PATH_MAX];
    char path[GJC_OS_PATH_MAX];
};

static void free_walk(struct walk *const *walk)
{
    if (!*walk)
        return;
    gjc_scanner_free((*walk)->scanner);
    gjc_map_clear(&(*walk)->old_shelves);
    gjc_map_clear(&(*walk)->shelves);
    gjc_os_free(*walk);
}

/* A directory is read once in a scan, and placed once in a root, which is what ends a cycle of links. */
static gjc_status place(struct walk *walk, const char *path, int resolution, int32_t depth)
{
    gjc_catalog *catalog = walk->catalog;
    GJC_AUTO_FREE char *key = gjc_shelf_key(&walk->origin, path);
    if (!key || !GJC_GROW(catalog->placements, catalog->placement_capacity, catalog->placement_count + 1))
        return GJC_ERR_NO_MEMORY;
    gjc_placement placement = {.root = walk->root, .depth = depth};
    const size_t placed = gjc_map_number(&walk->shelves, key);
    const size_t known = gjc_map_number(&walk->old_shelves, key);
    if (placed && catalog->placements[placed - 1].root == walk->root)
        return GJC_OK;
    placement.is_repeat = placed != 0;
    if (placed)
        placement.shelf = gjc_shelf_share(catalog->placements[placed - 1].shelf);
    else
        GJC_TRY(gjc_shelf_read(walk->scanner, &walk->origin, path, resolution,
                               known ? walk->old->placements[known - 1].shelf : NULL, &placement.shelf));
    catalog->placements[catalog->placement_count++] = placement;
    gjc_map_entry *index = gjc_map_put(&walk->shelves, placement.shelf->key);
    if (!index)
        return GJC_ERR_NO_MEMORY;
    index->number = catalog->placement_count;
    return GJC_OK;
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static gjc_status place_folders(struct walk *walk, const gjc_shelf *shelf, int32_t depth)
{
    GJC_AUTO_FREE const char **folders = gjc_os_realloc(NULL, shelf->count * sizeof *folders);
    if (!folders)
        return GJC_ERR_NO_MEMORY;
    size_t count = 0;
    for (size_t i = 0; i < shelf->count; i++) {
        const gjc_child *child = &shelf->children[i];
        if (child->record && child->record->kind == GJC_FOUND_FOLDER &&
            strcmp(shelf->names.data + child->name, "node_modules") != 0)
            folders[count++] = gjc_skill_path(child->record);
    }
    qsort(folders, count, sizeof *folders, compare_paths);
    for (size_t i = 0; i < count; i++)
        GJC_TRY(place(walk, folders[i], 0, depth));
    return GJC_OK;
}

/* Breadth first, so that a folder which links reach twice gets the smaller of its depths. */
static gjc_status walk_root(struct walk *walk, const gjc_plan_root *root)
{
    gjc_os_result result = gjc_os_real_path(root->path, walk->path);
    if (result >= 0 && root->boundary && (result = gjc_os_real_path(root->boundary, walk->boundary)) >= 0 &&
        !gjc_path_is_within(walk->path, walk->boundary))
        result = GJC_OS_FAILURE(GJC_OS_OTHER_MOUNT);
    const char *boundary = root->boundary && result >= 0 ? walk->boundary : root->boundary;
    walk->origin = (gjc_origin){.source = root->source, .plugin = root->plugin, .boundary = boundary};

    const gjc_catalog *catalog = walk->catalog;
    size_t next = catalog->placement_count;
    GJC_TRY(place(walk, result < 0 ? root->path : walk->path, result, 1));
    for (; next < catalog->placement_count && catalog->placements[next].depth < root->depth; next++)
        GJC_TRY(place_folders(walk, catalog->placements[next].shelf, catalog->placements[next].depth + 1));
    return GJC_OK;
}

static gjc_status walk_roots(gjc_catalog *catalog, const gjc_plan *plan, const gjc_catalog *old,
                             const gjc_cancel *cancel)
{
    __attribute__((cleanup(free_walk))) struct walk *const walk = gjc_os_alloc(sizeof *walk);
    if (!walk || !gjc_map_reserve(&walk->old_shelves, old ? old->placement_count : 0))
        return GJC_ERR_NO_MEMORY;
    walk->catalog = catalog;
    walk->old = old;
    for (size_t i = 0; old && i < old->placement_count; i++)
        gjc_map_put(&walk->old_shelves, old->placements[i].shelf->key)->number = i + 1;
    GJC_TRY(gjc_scanner_new(plan->options->threads, plan->options->most_skills, cancel, &walk->scanner));
    for (; walk->root < plan->root_count; walk->root++)
        GJC_TRY(walk_root(walk, &plan->roots[walk->root]));
    return gjc_cancel_is_triggered(cancel) ? GJC_ERR_CANCELLED : GJC_OK;
}

static bool is_unchanged(const gjc_catalog *catalog, const gjc_plan *plan, const gjc_catalog *old)
{
    if (catalog->placement_count != old->placement_count ||
        !gjc_is_same_bytes(&plan->signature, &old->signature))
        return false;
    for (size_t i = 0; i < old->placement_count; i++)
        if (catalog->placements[i].shelf != old->placements[i].shelf ||
            catalog->placements[i].root != old->placements[i].root)
            return false;
    return true;
}

/* A root is named as it was given, since a watch on that follows its links, and a missing one has no other.
 */
static gjc_status complete(gjc_catalog *catalog, gjc_plan *plan, const gjc_cancel *cancel)
{
    catalog->signature = plan->signature;
    plan->signature = (gjc_buffer){0};
    catalog->diagnostics = GJC_TAKE(plan->diagnostics);
    catalog->roots = GJC_TAKE(plan->watched);
    for (size_t i = 0; i < catalog->placement_count; i++) {
        const gjc_placement *placement = &catalog->placements[i];
        const gjc_shelf *shelf = placement->shelf;
        const size_t outcome = shelf->is_missing ? GJC_ROOT_MISSING
                               : shelf->problem  ? GJC_ROOT_SKIPPED
                                                 : GJC_ROOT_SCANNED;
        GJC_TRY(gjc_report_add(
            catalog->roots, outcome, placement->depth == 1 ? plan->roots[placement->root].path : shelf->path,
            shelf->problem ? gjc_skill_at(shelf->problem, shelf->problem->text) : NULL, NULL));
    }
    return gjc_catalog_merge(catalog, plan, cancel);
}

static gjc_status scan(const gjc_catalog_options *options, const gjc_catalog *old, const gjc_cancel *cancel,
                       gjc_catalog **catalog, gjc_error **error)
{
    GJC_AUTO(gjc_catalog) made = gjc_os_alloc(sizeof *made);
    if (!made)
        return gjc_fail_memory(error);
    atomic_init(&made->references, 1);
    made->self = made;
    GJC_TRY(gjc_catalog_options_copy(options, &made->options, error));
    GJC_TRY(gjc_plan_pin_directory(made->options, error));
    GJC_AUTO_PLAN plan = {0};
    GJC_TRY(gjc_plan_make(&plan, made->options, error));

    gjc_status status = walk_roots(made, &plan, old, cancel);
    if (status == GJC_OK && old && is_unchanged(made, &plan, old)) {
        *catalog = gjc_catalog_share(old);
        return GJC_OK;
    }
    if (status == GJC_OK)
        status = complete(made, &plan, cancel);
    if (status != GJC_OK)
        return status == GJC_ERR_CANCELLED
                   ? gjc_fail(error, status, NULL, "the scan for skills was cancelled")
                   : gjc_fail_memory(error);
    *catalog = GJC_TAKE(made);
    return GJC_OK;
}

gjc_status gjc_catalog_scan(const gjc_catalog_options *options, gjc_catalog **catalog, gjc_error **error)
{
    GJC_REQUIRE(catalog, error);
    return scan(options, NULL, options ? options->cancel : NULL, catalog, error);
}

gjc_status gjc_catalog_refresh(const gjc_catalog *catalog, const gjc_cancel *cancel, gjc_catalog **fresh,
                               gjc_error **error)
{
    GJC_REQUIRE(catalog && fresh, error);
    return scan(catalog->options, catalog, cancel, fresh, error);
}

size_t gjc_catalog_count(const gjc_catalog *catalog)
{
    return catalog ? catalog->count : 0;
}

const gjc_skill *gjc_catalog_skill(const gjc_catalog *catalog, size_t index)
{
    return index < gjc_catalog_count(catalog) ? catalog->skills[index] : NULL;
}

gjc_status gjc_catalog_find(const gjc_catalog *catalog, const char *name, const gjc_skill **skill,
                            gjc_error **error)
{
    GJC_REQUIRE(catalog && name && skill, error);
    if (!gjc_utf8_is_valid(name, strlen(name)))
        return gjc_fail(error, GJC_ERR_INVALID, NULL, "the name of the skill is not valid UTF-8");
    GJC_AUTO_BUFFER identity = {0};
    gjc_fold_identity(&identity, name, strlen(name));
    if (!gjc_buffer_reserve(&identity, 0))
        return gjc_fail_memory(error);
    const size_t found = gjc_map_number(&catalog->identities, identity.data);
    if (!found)
        return gjc_catalog_fail_absent(catalog, name, identity.data, error);
    *skill = catalog->skills[found - 1];
    return GJC_OK;
}

const gjc_report *gjc_catalog_diagnostics(const gjc_catalog *catalog)
{
    return catalog ? catalog->diagnostics : NULL;
}

const gjc_report *gjc_catalog_roots(const gjc_catalog *catalog)
{
    return catalog ? catalog->roots : NULL;
}

gjc_catalog *gjc_catalog_share(const gjc_catalog *catalog)
{
    atomic_fetch_add(&catalog->self->references, 1);
    return catalog->self;
}

void gjc_catalog_free(gjc_catalog *catalog)
{
    if (!catalog || atomic_fetch_sub(&catalog->references, 1) > 1)
        return;
    for (size_t i = 0; i < catalog->placement_count; i++)
        gjc_shelf_free(catalog->placements[i].shelf);
    gjc_os_free(catalog->placements);
    gjc_catalog_options_free(catalog->options);
    gjc_buffer_clear(&catalog->signature);
    gjc_arena_clear(&catalog->copies);
    gjc_os_free(catalog->skills);
    gjc_map_clear(&catalog->identities);
    gjc_report_free(catalog->diagnostics);
    gjc_os_free(catalog->subjects);
    gjc_report_free(catalog->roots);
    gjc_search_text_free(atomic_load(&catalog->search_text));
    for (size_t i = 0; i < GJC_PAGED_QUERIES; i++)
        gjc_os_free(atomic_load(&catalog->paged[i].matches));
    gjc_os_free(catalog);
}
