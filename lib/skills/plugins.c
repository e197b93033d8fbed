/* Marketplace plugins, which installed_plugins.json lists. Whatever is wrong with one is a diagnostic. */
#include "base/error.h"
#include "base/path.h"
#include "base/text.h"
#include "os/beneath.h"
#include "paths/paths.h"
#include "skills/plan.h"

#define LABEL "marketplace plugin skills"
#define LIST_NAME "installed_plugins.json"
#define ENTRIES_MAX 1000 /* in one list, whose every entry may name the same large manifest */
#define MANIFEST_MAX ((size_t)256 * 1024)
#define ID_MAX 255

struct search {
    gjc_plan *plan;
    gjc_plugin_roots *found;
    gjc_map project_ids;
    size_t project_count; /* the first roots, which are from the project's list */
    const char *project;  /* resolved; the project's list may place a plugin here or in the cache */
    const char *cache;
    const char *list; /* the file that is being read */
    int32_t level;    /* of that file */
};

static gjc_status report_bad_plugin(const struct search *search, const char *path, const char *subject,
                                    const char *problem, gjc_error **error)
{
    if (!gjc_plan_is_open(search->plan, search->level))
        return GJC_OK;
    return gjc_plan_report(search->plan, error, GJC_CODE_BAD_PLUGIN, path, LABEL ": \"%s\" %s: %s", subject,
                           problem, path);
}

/* *value is left alone if the file is absent or cannot be read. */
static gjc_status read_leniently(const struct search *search, const char *path, size_t limit, json_t **value,
                                 gjc_error **error)
{
    GJC_AUTO(gjc_error) failure = NULL;
    GJC_AUTO_BUFFER content = {0};
    bool exists = false;
    gjc_status status = gjc_plan_read(search->plan, path, search->level, limit, &content, &exists, &failure);
    if (status == GJC_OK && exists)
        status = gjc_plan_parse_json(&content, path, value, &failure);
    if (gjc_error_status(failure) == GJC_ERR_NO_MEMORY)
        return gjc_error_forward(error, &failure);
    if (status == GJC_OK || !gjc_plan_is_open(search->plan, search->level))
        return GJC_OK;
    return gjc_plan_report(search->plan, error, GJC_CODE_BAD_PLUGIN, path, LABEL ": %s",
                           gjc_error_message(failure));
}

static gjc_status keep_resolved(gjc_plan *plan, const char *base, const char *path, const char **kept,
                                gjc_error **error)
{
    return gjc_plan_keep(plan, gjc_path_resolve(base, path), kept, error);
}

/* A repository can hold a list, so that list may name only the repository's own directories and what gjc has
 * installed. *boundary is NULL for any other. */
static gjc_status find_boundary(const struct search *search, const char *installed, const char **boundary,
                                gjc_error **error)
{
    const char *real = NULL;
    const char *cache = NULL;
    GJC_TRY(gjc_plan_keep_real(search->plan, search->cache, &cache, error));
    GJC_TRY(gjc_plan_keep_real(search->plan, installed, &real, error));
    const char *main_checkout = search->plan->main_checkout;
    *boundary = gjc_path_is_within(real, search->project)                  ? search->project
                : main_checkout && gjc_path_is_within(real, main_checkout) ? main_checkout

                : gjc_path_is_within(real, cache) ? real
                                                  : NULL;
    return GJC_OK;
}

static gjc_status find_skills(const struct search *search, const char *id, const char *installed,
                              const char **skills, gjc_error **error)
{
    const char *manifest_path = NULL;
    GJC_AUTO_JSON manifest = NULL;
    GJC_TRY(keep_resolved(search->plan, installed, ".claude-plugin/plugin.json", &manifest_path, error));
    GJC_TRY(read_leniently(search, manifest_path, MANIFEST_MAX, &manifest, error));
    const char *named = gjc_member_text(manifest, "skills");
    size_t length = named ? strlen(named) : 0;
    if (length > 0)
        gjc_text_trim(&named, &length);
    if (length > 0) {
        GJC_AUTO_FREE char *trimmed = gjc_text_copy_n(named, length);
        GJC_TRY(trimmed ? keep_resolved(search->plan, installed, trimmed, skills, error)
                        : gjc_fail_memory(error));
        if (gjc_path_is_within(*skills, installed))
            return GJC_OK;
        GJC_TRY(report_bad_plugin(search, manifest_path, id,
                                  "names skills outside the plugin, so skills/ is used", error));
    }
    return keep_resolved(search->plan, installed, "skills", skills, error);
}

static gjc_status add_plugin(const struct search *search, const char *id, const char *installed,
                             gjc_plan_root root, gjc_error **error)
{
    gjc_plan *plan = search->plan;
    bool exists = false;
    bool is_bundle = false;
    GJC_TRY(gjc_plan_exists(installed, ".", true, &exists, error));
    if (!exists)
        return report_bad_plugin(search, installed, id,
                                 "is skipped, since its installPath is no directory that can be read", error);
    GJC_TRY(gjc_plan_exists(installed, "gajae-plugin.json", false, &is_bundle, error));
    if (is_bundle)
        return report_bad_plugin(
            search, installed, id,
            "is skipped, since gajae-plugin.json makes it a plugin of Gajae Code's registry", error);

    GJC_TRY(find_skills(search, id, installed, &root.path, error));
    GJC_TRY(gjc_plan_keep(plan, gjc_text_copy_n(id, (size_t)(strrchr(id, '@') - id)), &root.plugin, error));
    if (!GJC_GROW(search->found->roots, search->found->capacity, search->found->count + 1))
        return gjc_fail_memory(error);
    search->found->roots[search->found->count++] = root;
    return GJC_OK;
}

/* The project's list cannot bring back, under any id, what the user's list disables. */
static gjc_status keep_disabled(struct search *search, const char *id, const char *install_path,
                                gjc_error **error)
{
    const char *installed = NULL;
    GJC_TRY(keep_resolved(search->plan, search->plan->directory, install_path, &installed, error));
    GJC_TRY(gjc_plan_keep_real(search->plan, installed, &installed, error));
    gjc_plan_root *roots = search->found->roots;
    for (size_t i = search->project_count; i-- > 0;) {
        if (!gjc_path_is_within(roots[i].boundary, installed))
            continue;
        search->project_count--;
        memmove(&roots[i], &roots[i + 1], (--search->found->count - i) * sizeof *roots);
        GJC_TRY(report_bad_plugin(search, installed, id,
                                  "is disabled by the user, whatever the project's list says", error));
    }
    return GJC_OK;
}

static gjc_status add_entry(struct search *search, const char *id, const json_t *entry, gjc_error **error)
{
    const char *install_path = gjc_member_text(entry, "installPath");
    if (!install_path || !*install_path)
        return report_bad_plugin(search, search->list, id, "has an entry with no installPath", error);
    if (json_is_false(json_object_get(entry, "enabled")))
        return search->level == GJC_SOURCE_USER ? keep_disabled(search, id, install_path, error) : GJC_OK;
    if (search->level == GJC_SOURCE_USER && gjc_map_find(&search->project_ids, id))
        return GJC_OK;
    const char *scope = gjc_member_text(entry, "scope");
    const int32_t source = scope && strcmp(scope, "project") == 0 ? GJC_SOURCE_PROJECT : search->level;
    const char *installed = NULL;
    GJC_TRY(keep_resolved(search->plan, search->plan->directory, install_path, &installed, error));
    gjc_plan_root root = {.label = LABEL,
                          .source = source,
                          .depth = 1,
                          .layout = GJC_LAYOUT_GJC,
                          .boundary = source == GJC_SOURCE_PROJECT ? installed : NULL};
    if (search->level == GJC_SOURCE_PROJECT) {
        GJC_TRY(find_boundary(search, installed, &root.boundary, error));
        if (!root.boundary)
            return report_bad_plugin(
                search, installed, id,
                "is skipped, since the project's list places it neither in the project nor among "
                "the user's installed plugins",
                error);
        if (!gjc_map_put(&search->project_ids, id))
            return gjc_fail_memory(error);
    }
    return gjc_plan_is_open(search->plan, source) ? add_plugin(search, id, installed, root, error) : GJC_OK;
}

/* The ids in the search's map are borrowed from *list. */
static gjc_status read_list(struct search *search, const char *directory, int32_t level, json_t **list,
                            gjc_error **error)
{
    search->level = level;
    GJC_TRY(keep_resolved(search->plan, directory, "plugins/" LIST_NAME, &search->list, error));
    GJC_TRY(read_leniently(search, search->list, GJC_SETTINGS_MAX, list, error));
    json_t *plugins = json_object_get(*list, "plugins");
    if (*list && (!json_is_number(json_object_get(*list, "version")) || !json_is_object(plugins)))
        return report_bad_plugin(search, search->list, LIST_NAME,
                                 "needs a numeric version and an object of plugins", error);

    size_t entry_count = 0;
    GJC_EACH_MEMBER (each, plugins) {
        const char *id = json_object_iter_key(each);
        const json_t *entries = json_object_iter_value(each);
        const char *at = strrchr(id, '@');
        if ((entry_count += json_array_size(entries)) > ENTRIES_MAX)
            return report_bad_plugin(search, search->list, id,
                                     "and the plugins after it are past the limit of 1000 entries", error);
        if (!at || at == id || strlen(id) > ID_MAX || !at[1] || !json_is_array(entries))
            GJC_TRY(report_bad_plugin(search, search->list, id,
                                      "is not a plugin@marketplace with a list of entries", error));
        else
            for (size_t i = 0; i < json_array_size(entries); i++)
                GJC_TRY(add_entry(search, id, json_array_get(entries, i), error));
    }
    return GJC_OK;
}

/* Where the search for the project's list starts and ends. Both paths are resolved. */
struct climb {
    const char *start;
    const char *home;
    bool is_under_home;
};

/* The nearest directory from the start up, short of home, that has the marker; or NULL. */
static gjc_status find_marked(const gjc_plan *plan, struct climb climb, const char *marker, bool as_directory,
                              char **anchor, gjc_error **error)
{
    GJC_AUTO_FREE char *directory = gjc_text_copy(climb.start);
    if (!directory)
        return gjc_fail_memory(error);
    bool is_home = false;
    bool exists = false;
    do {
        /* Outside home's own path, a second mount may still lead to it. */
        if (climb.is_under_home)
            is_home = strcmp(directory, climb.home) == 0;
        else
            GJC_TRY(gjc_plan_is_same_directory(directory, plan->home, &is_home, error));
        if (!is_home)
            GJC_TRY(gjc_plan_exists(directory, marker, as_directory, &exists, error));
    } while (!is_home && !exists && (climb.is_under_home || !plan->options->home) &&
             gjc_path_ascend(directory));
    *anchor = exists ? GJC_TAKE(directory) : NULL;
    return GJC_OK;
}

/* Resolving a path asks about each of its names. This asks once, and gives false if the system cannot say. */
static bool has_no_symlink(const char *directory)
{
    const size_t length = gjc_os_root_length(directory);
    GJC_AUTO_FREE char *root = gjc_text_copy_n(directory, length);
    GJC_AUTO_FD const gjc_os_handle top =
        root ? gjc_os_open(GJC_OS_CWD, root, GJC_OS_PIN | GJC_OS_DIRECTORY, 0) : -1;
    GJC_AUTO_FD const gjc_os_handle fd = top < 0 ? top : gjc_os_open_beneath(top, directory + length, false);
    return fd >= 0;
}

/* *project is the project's resolved path. */
static gjc_status find_plugin_project(gjc_plan *plan, char **anchor, const char **project, gjc_error **error)
{
    struct climb climb = {.start = plan->directory};
    if (!has_no_symlink(plan->directory))
        GJC_TRY(gjc_plan_keep_real(plan, plan->directory, &climb.start, error));
    /* If that path had no symlink, its ancestors need no resolving, and the search for .git was made already.
     */
    const bool is_plain = strcmp(climb.start, plan->directory) == 0;
    climb.home = plan->home;
    *project = plan->project;
    if (!gjc_path_is_within(climb.start, plan->home))
        GJC_TRY(gjc_plan_keep_real(plan, plan->home, &climb.home, error));
    if (!is_plain)
        GJC_TRY(gjc_plan_keep_real(plan, plan->project, project, error));
    climb.is_under_home = gjc_path_is_within(climb.start, climb.home);
    GJC_AUTO_FREE char *config_name = gjc_paths_config_name(&plan->environment);
    if (!config_name)
        return gjc_fail_memory(error);
    GJC_TRY(
        find_marked(plan, climb, config_name + strspn(config_name, gjc_os_separators), true, anchor, error));
    if (is_plain && climb.is_under_home && gjc_path_is_within(plan->project, climb.home))
        climb.start = plan->project;
    return *anchor ? GJC_OK : find_marked(plan, climb, ".git", false, anchor, error);
}

static void clear_search(struct search *search)
{
    gjc_map_clear(&search->project_ids);
}

gjc_status gjc_plugins_find(gjc_plan *plan, const char *user_directory, gjc_plugin_roots *found,
                            gjc_error **error)
{
    __attribute__((cleanup(clear_search))) struct search search = {.plan = plan, .found = found};
    GJC_AUTO_JSON project_list = NULL;
    GJC_AUTO_JSON user_list = NULL;
    GJC_AUTO_FREE char *anchor = NULL;
    GJC_AUTO_FREE char *project_directory = NULL;
    /* A project that is not trusted hides no plugin of the user's. */
    if (!plan->closed_by[GJC_SOURCE_PROJECT])
        GJC_TRY(find_plugin_project(plan, &anchor, &search.project, error));
    if (anchor) {
        if (!gjc_path_is_within(anchor, search.project))
            GJC_TRY(gjc_plan_keep_real(plan, anchor, &search.project, error));
        GJC_TRY(keep_resolved(plan, user_directory, "plugins", &search.cache, error));
        GJC_TRY(gjc_paths_find_project_config(&plan->environment, anchor, &project_directory, error));
        GJC_TRY(read_list(&search, project_directory, GJC_SOURCE_PROJECT, &project_list, error));
        search.project_count = found->count;
    }
    return read_list(&search, user_directory, GJC_SOURCE_USER, &user_list, error);
}
