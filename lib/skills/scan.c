/* Scanning: from the options to a plan, from its roots to scanned directories, and from those to a catalog.
 */
#include "base/cancel.h"
#include "base/error.h"
#include "base/path.h"
#include "base/report.h"
#include "base/text.h"
#include "skills/catalog.h"
#include "skills/scanner.h"

#include <stdlib.h>

#define FOR_CALLER (1U << 31)
#define LOOKAHEAD 2 /* levels past an agent's depth, where a skill gets a diagnostic */

struct walk {
    gjc_catalog *catalog;
    const gjc_catalog *old;
    gjc_scanner *scanner;
    gjc_map old_directories; /* both from a scanned directory's key to 1 more than the index of its latest
                                placement */
    gjc_map directories;
    size_t root;
    const gjc_plan *plan;
    gjc_origin origin;
    char boundary[GJC_OS_PATH_MAX];
    char path[GJC_OS_PATH_MAX];
};

static void free_walk(struct walk *const *walk)
{
    if (!*walk)
        return;
    gjc_scanner_free((*walk)->scanner);
    gjc_map_clear(&(*walk)->old_directories);
    gjc_map_clear(&(*walk)->directories);
    gjc_os_free(*walk);
}

/* A directory is read once in a scan, and placed once in a root, which is what ends a cycle of links. */
static gjc_status place(struct walk *walk, gjc_scan_target target, int32_t depth)
{
    gjc_catalog *catalog = walk->catalog;
    GJC_AUTO_FREE char *key = gjc_scanned_directory_key(&walk->origin, target.path);
    if (!key || !GJC_GROW(catalog->placements, catalog->placement_capacity, catalog->placement_count + 1))
        return GJC_ERR_NO_MEMORY;
    gjc_placement placement = {.root = walk->root, .depth = depth};
    const size_t placed = gjc_map_number(&walk->directories, key);
    const size_t known = gjc_map_number(&walk->old_directories, key);
    if (placed && catalog->placements[placed - 1].root == walk->root)
        return GJC_OK;
    const gjc_plan_root *root = &walk->plan->roots[walk->root];
    const uint32_t loaded_for = placed ? catalog->placements[placed - 1].loaded_for : 0;
    placement.loaded_for = loaded_for | (depth > root->depth || root->host ? 0
                                         : root->layout                    ? root->layout
                                                                           : FOR_CALLER);
    placement.is_repeat = placed && placement.loaded_for == loaded_for;
    if (placed)
        placement.scanned = gjc_scanned_directory_share(catalog->placements[placed - 1].scanned);
    else
        GJC_TRY(gjc_scanner_read(walk->scanner, &walk->origin, target,
                                 known ? walk->old->placements[known - 1].scanned : NULL,
                                 &placement.scanned));
    catalog->placements[catalog->placement_count++] = placement;
    gjc_map_entry *index = gjc_map_put(&walk->directories, placement.scanned->key);
    if (!index)
        return GJC_ERR_NO_MEMORY;
    index->number = catalog->placement_count;
    return GJC_OK;
}

/* Keeps the resolved directory of a child that has a SKILL.md. *kept stays NULL if it cannot be entered. */
static gjc_status find_skill_directory(struct walk *walk, const gjc_scanned_directory *scanned,
                                       const gjc_child *child, gjc_arena *paths, const char **kept)
{
    GJC_AUTO_FREE char *joined = gjc_path_join(scanned->path, scanned->names.data + child->name);
    const char *path = joined;
    if (joined && child->type != GJC_OS_TYPE_DIRECTORY) {
        if (gjc_os_real_path(joined, walk->path) < 0 || !gjc_origin_allows(&walk->origin, walk->path))
            return GJC_OK;
        path = walk->path;
    }
    return path && (*kept = gjc_arena_copy(paths, path, strlen(path) + 1)) ? GJC_OK : GJC_ERR_NO_MEMORY;
}

static gjc_status place_folders(struct walk *walk, gjc_placement parent)
{
    const gjc_plan_root *root = &walk->plan->roots[walk->root];
    const gjc_scanned_directory *scanned = parent.scanned;
    if (gjc_placement_only_child(&parent, root))
        return GJC_OK;
    const bool enters_skills = (root->search & GJC_SEARCH_INSIDE_SKILLS) && parent.depth < root->depth;
    __attribute__((cleanup(gjc_arena_clear))) gjc_arena paths = {0};
    GJC_AUTO_FREE const char **folders = gjc_os_realloc(NULL, scanned->count * sizeof *folders);
    if (!folders)
        return GJC_ERR_NO_MEMORY;
    size_t count = 0;
    for (size_t i = 0; i < scanned->count; i++) {
        const gjc_child *child = &scanned->children[i];
        const char *folder =
            child->record && child->record->kind == GJC_FOUND_FOLDER ? gjc_skill_path(child->record) : NULL;
        if (!folder && enters_skills && child->record && !child->is_loose)
            GJC_TRY(find_skill_directory(walk, scanned, child, &paths, &folder));
        if (folder && strcmp(scanned->names.data + child->name, "node_modules") != 0)
            folders[count++] = folder;
    }
    qsort(folders, count, sizeof *folders, gjc_text_compare_items);
    for (size_t i = 0; i < count; i++)
        GJC_TRY(place(walk, (gjc_scan_target){.path = folders[i]}, parent.depth + 1));
    return GJC_OK;
}

/* Breadth first, so that a folder which links reach twice gets the smaller of its depths. */
static gjc_status walk_root(struct walk *walk, const gjc_plan_root *root)
{
    gjc_os_result result = gjc_os_real_path(root->path, walk->path);
    if (result >= 0 && root->boundary)
        result = gjc_os_real_path(root->boundary, walk->boundary);
    walk->origin = (gjc_origin){.source = root->source,
                                .plugin = root->plugin,
                                .boundary = root->boundary ? walk->boundary : NULL,
                                .second_boundary = root->boundary && root->boundary == walk->plan->project
                                                       ? walk->plan->main_checkout
                                                       : NULL,
                                .takes_markdown = root->search & GJC_SEARCH_MARKDOWN};
    const bool is_outside = result >= 0 && !gjc_origin_allows(&walk->origin, walk->path);
    const bool is_usable = result >= 0 && !is_outside;
    const gjc_scan_target target = {is_usable ? walk->path : root->path, result < 0 ? result : 0, is_outside};
    if (!is_usable)
        walk->origin.boundary = root->boundary;

    const gjc_catalog *catalog = walk->catalog;
    size_t next = catalog->placement_count;
    GJC_TRY(place(walk, target, 1));
    walk->origin.takes_markdown = false;
    const int32_t depth = root->depth + (root->layout ? LOOKAHEAD : 0);
    for (; next < catalog->placement_count && catalog->placements[next].depth < depth; next++)
        GJC_TRY(place_folders(walk, catalog->placements[next]));
    return GJC_OK;
}

static gjc_status walk_roots(gjc_catalog *catalog, const gjc_plan *plan, const gjc_catalog *old,
                             const gjc_cancel *cancel)
{
    __attribute__((cleanup(free_walk))) struct walk *const walk = gjc_os_alloc(sizeof *walk);
    if (!walk || !gjc_map_reserve(&walk->old_directories, old ? old->placement_count : 0))
        return GJC_ERR_NO_MEMORY;
    walk->catalog = catalog;
    walk->old = old;
    walk->plan = plan;
    for (size_t i = 0; old && i < old->placement_count; i++)
        gjc_map_put(&walk->old_directories, old->placements[i].scanned->key)->number = i + 1;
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
        if (catalog->placements[i].scanned != old->placements[i].scanned ||
            catalog->placements[i].root != old->placements[i].root)
            return false;
    return true;
}

static gjc_status list_root(gjc_catalog *catalog, gjc_map *listed, size_t outcome, const char *path,
                            const char *reason)
{
    const size_t count = listed->count;
    if (!gjc_map_put(listed, path))
        return GJC_ERR_NO_MEMORY;
    return listed->count > count ? gjc_report_add(catalog->roots, outcome, path, reason, NULL) : GJC_OK;
}

static bool is_listed_skill(const gjc_catalog *catalog, const gjc_skill *record)
{
    const size_t found = record->kind == GJC_FOUND_SKILL
                             ? gjc_map_number(&catalog->identities, gjc_skill_at(record, record->identity))
                             : 0;
    return found && (catalog->skills[found - 1] == record ||
                     strcmp(gjc_skill_path(catalog->skills[found - 1]), gjc_skill_path(record)) == 0);
}

/* Lists the directories that hold no skill of the catalog, since a file in one can change that. A directory
 * whose SKILL.md is a link is listed too: the skill's own directory is then elsewhere. */
static gjc_status list_other_directories(gjc_catalog *catalog, gjc_map *listed)
{
    for (size_t i = 0; i < catalog->placement_count; i++) {
        const gjc_scanned_directory *scanned = catalog->placements[i].scanned;
        for (size_t at = 0; !catalog->placements[i].is_repeat && at < scanned->count; at++) {
            const gjc_child *child = &scanned->children[at];
            const gjc_skill *record = child->record;
            const bool is_reached = child->stamp.inode != 0 || child->type == GJC_OS_TYPE_DIRECTORY;
            if (!record || child->is_loose || !is_reached ||
                (!record->is_linked && is_listed_skill(catalog, record)))
                continue;
            GJC_AUTO_FREE char *path = record->kind == GJC_FOUND_FOLDER
                                           ? gjc_text_copy(gjc_skill_path(record))
                                           : gjc_path_join(scanned->path, scanned->names.data + child->name);
            GJC_TRY(path ? list_root(catalog, listed, GJC_ROOT_SCANNED, path, NULL) : GJC_ERR_NO_MEMORY);
        }
    }
    return GJC_OK;
}

/* A root is reported by the path that was given: a watch on that path follows its links, and a missing root
 * has no resolved path. */
static gjc_status complete(gjc_catalog *catalog, gjc_plan *plan, const gjc_cancel *cancel)
{
    catalog->signature = plan->signature;
    plan->signature = (gjc_buffer){0};
    catalog->diagnostics = GJC_TAKE(plan->diagnostics);
    catalog->roots = GJC_TAKE(plan->watched);
    GJC_AUTO_MAP listed = {.copies_keys = true};
    for (size_t i = 0; i < catalog->placement_count; i++) {
        const gjc_placement *placement = &catalog->placements[i];
        const gjc_scanned_directory *scanned = placement->scanned;
        const size_t outcome = scanned->is_missing ? GJC_ROOT_MISSING
                               : scanned->problem  ? GJC_ROOT_SKIPPED
                                                   : GJC_ROOT_SCANNED;
        const char *path = placement->depth == 1 ? plan->roots[placement->root].path : scanned->path;
        GJC_TRY(list_root(catalog, &listed, outcome, path,
                          scanned->problem ? gjc_skill_at(scanned->problem, scanned->problem->text) : NULL));
    }
    GJC_TRY(gjc_catalog_merge(catalog, plan, cancel));
    return list_other_directories(catalog, &listed);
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
    GJC_AUTO_PLAN plan = {.cancel = cancel};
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
