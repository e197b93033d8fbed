/* The plugins of the agents other than gjc. Whatever is wrong with one is a diagnostic. */
#include "base/error.h"
#include "base/report.h"
#include "base/text.h"
#include "skills/agent.h"

#include <stdlib.h>

#define PLUGINS_MAX 1000 /* in one list or directory */

struct plugin {
    const char *id;
    const char *directory;
    int32_t source;
    bool has_prefix;
    bool replaces_default;        /* the manifest's paths stand in place of skills/, not beside it */
    const char *const *manifests; /* the first that exists counts */
};

static gjc_status report_bad(const gjc_agent *agent, const char *id, const char *problem, const char *path,
                             gjc_error **error)
{
    return gjc_plan_report(agent->plan, error, GJC_CODE_BAD_PLUGIN, path, "%s plugin \"%s\" %s: %s",
                           agent->layout->name, id, problem, path);
}

static gjc_status read_object(const gjc_agent *agent, const char *directory, const char *name,
                              json_t **object, gjc_error **error)
{
    const char *path = NULL;
    GJC_TRY(gjc_agent_resolve(agent, directory, name, &path, error));
    return gjc_agent_read(agent, path, GJC_SOURCE_USER, GJC_CODE_BAD_PLUGIN, object, error);
}

static gjc_status add_skills(gjc_agent *agent, const struct plugin *plugin, const char *prefix,
                             const char *path, gjc_error **error)
{
    gjc_plan_root root = gjc_agent_root(agent, NULL, plugin->source, GJC_SEARCH_OWN_FILE);
    root.label = "plugin skills";
    root.plugin = prefix;
    root.boundary = root.boundary ? plugin->directory : NULL;
    GJC_TRY(gjc_agent_resolve(agent, plugin->directory, path ? path : "..", &root.path, error));
    return gjc_path_is_within(root.path, plugin->directory)
               ? gjc_agent_add_named(agent, root, error)
               : report_bad(agent, plugin->id, "names skills that are not inside it", plugin->directory,
                            error);
}

static gjc_status add_plugin(gjc_agent *agent, const struct plugin *plugin, gjc_error **error)
{
    bool exists = false;
    if (!gjc_plan_is_open(agent->plan, plugin->source))
        return GJC_OK;
    GJC_TRY(gjc_plan_exists(plugin->directory, ".", true, &exists, error));
    if (!exists) {
        GJC_TRY(gjc_plan_note(agent->plan, GJC_ROOT_MISSING, plugin->directory, error));
        return report_bad(agent, plugin->id, "is enabled, but its directory is missing", plugin->directory,
                          error);
    }
    GJC_AUTO_JSON manifest = NULL;
    for (const char *const *name = plugin->manifests; *name && !manifest; name++)
        GJC_TRY(read_object(agent, plugin->directory, *name, &manifest, error));

    const char *prefix = NULL;
    const char *name = gjc_member_text(manifest, "name");
    const char *at = strrchr(plugin->id, '@');
    if (!name || !*name || strlen(name) > GJC_OS_NAME_MAX)
        name = NULL;
    const size_t length = strnlen(plugin->id, at ? (size_t)(at - plugin->id) : GJC_OS_NAME_MAX);
    if (plugin->has_prefix)
        GJC_TRY(gjc_plan_keep(agent->plan, name ? gjc_text_copy(name) : gjc_text_copy_n(plugin->id, length),
                              &prefix, error));
    const json_t *named = json_object_get(manifest, "skills");
    if (!named || !plugin->replaces_default)
        GJC_TRY(add_skills(agent, plugin, prefix, "skills", error));
    if (json_is_string(named))
        return add_skills(agent, plugin, prefix, gjc_json_as_text(named), error);
    for (size_t i = 0; i < json_array_size(named) && i < PLUGINS_MAX; i++)
        GJC_TRY(add_skills(agent, plugin, prefix, gjc_json_as_text(json_array_get(named, i)), error));
    return GJC_OK;
}

/* Orders names with their runs of digits as numbers, so that 1.10 follows 1.9. */
static int compare_names(const void *left, const void *right)
{
    const char *a = *(const char *const *)left;
    const char *b = *(const char *const *)right;
    for (;; a++, b++) {
        const size_t a_digits = strspn(a, "0123456789");
        const size_t b_digits = strspn(b, "0123456789");
        if (a_digits != b_digits)
            return a_digits < b_digits ? -1 : 1;
        if (*a != *b || !*a)
            return (unsigned char)*a - (unsigned char)*b;
    }
}

struct entries {
    const char **paths; /* in order; the plan owns each */
    size_t count;
    size_t capacity;
};

#define AUTO_ENTRIES __attribute__((cleanup(clear_entries))) struct entries
static void clear_entries(struct entries *found)
{
    gjc_os_free(found->paths);
}

/* Lists the directories in one, or with a `suffix` the names that end so. */
static gjc_status list_entries(const gjc_agent *agent, const char *name, const char *suffix,
                               struct entries *found, gjc_error **error)
{
    const char *path = NULL;
    GJC_AUTO(gjc_os_listing) listing = NULL;
    GJC_TRY(gjc_agent_resolve(agent, agent->config, name, &path, error));
    gjc_os_result result = gjc_os_listing_open(GJC_OS_CWD, path, 0, &listing);
    GJC_TRY(gjc_plan_note(agent->plan, result < 0 ? GJC_ROOT_MISSING : GJC_ROOT_SCANNED, path, error));
    for (gjc_os_entry entry; result >= 0 && (result = gjc_os_listing_next(listing, &entry)) > 0;) {
        bool is_wanted = suffix && entry.name[0] != '.' && gjc_text_ends_with(entry.name, suffix);
        if (!suffix && entry.name[0] != '.')
            GJC_TRY(gjc_plan_exists(path, entry.name, true, &is_wanted, error));
        if (!is_wanted)
            continue;
        if (found->count == PLUGINS_MAX) {
            found->count = 0;
            return report_bad(agent, name, "is past the limit of 1000 entries", path, error);
        }
        if (!GJC_GROW(found->paths, found->capacity, found->count + 1))
            return gjc_fail_memory(error);
        GJC_TRY(gjc_plan_keep(agent->plan, gjc_path_join(path, entry.name), &found->paths[found->count++],
                              error));
    }
    if (found->count > 1)
        qsort(found->paths, found->count, sizeof *found->paths, compare_names);
    if (result >= 0 || gjc_os_is_missing(result))
        return GJC_OK;
    return gjc_paths_is_unreachable(result) ? report_bad(agent, name, "cannot be listed", path, error)
                                            : gjc_fail_os(error, result, path, "cannot list %s", path);
}

/* What "enabledPlugins" says of a plugin in all of the agent's settings. */
struct votes {
    bool is_off;
    bool by_user;
    bool by_project;
};

static struct votes votes_on(const gjc_agent *agent, const char *id)
{
    struct votes votes = {0};
    for (size_t i = 0; i < GJC_LAYOUT_FILES_MAX; i++) {
        const json_t *vote = json_object_get(json_object_get(agent->settings[i], "enabledPlugins"), id);
        votes.is_off |= json_is_false(vote);
        if (json_is_true(vote))
            *(gjc_place_is_projects(&agent->layout->settings[i]) ? &votes.by_project : &votes.by_user) = true;
    }
    return votes;
}

static gjc_status is_this_project(const gjc_plan *plan, const char *path, bool *is_same, gjc_error **error)
{
    const char *const directories[] = {plan->directory, plan->project, plan->main_checkout};
    for (size_t i = 0; path && i < GJC_COUNT(directories) && directories[i] && !*is_same; i++)
        GJC_TRY(gjc_plan_is_same_directory(path, directories[i], is_same, error));
    return GJC_OK;
}

/* A project's settings can enable only what the user installed for that project. */
static gjc_status add_claude_entry(gjc_agent *agent, const char *list, const char *id, const json_t *entry,
                                   gjc_error **error)
{
    static const char *const manifests[] = {".claude-plugin/plugin.json", NULL};
    const struct votes votes = votes_on(agent, id);
    const bool is_scoped = gjc_member_is(entry, "scope", "project") || gjc_member_is(entry, "scope", "local");
    bool is_for_project = false;
    if (is_scoped)
        GJC_TRY(is_this_project(agent->plan, gjc_member_text(entry, "projectPath"), &is_for_project, error));
    if (votes.is_off || is_scoped != is_for_project || (!votes.by_user && !votes.by_project))
        return GJC_OK;
    if (!votes.by_user && !is_for_project)
        return report_bad(agent, id, "is enabled only by the project, and was not installed for it", list,
                          error);
    const char *installed = gjc_member_text(entry, "installPath");
    if (!installed || !*installed)
        return report_bad(agent, id, "has an entry with no installPath", list, error);
    struct plugin plugin = {.id = id,
                            .source = is_for_project ? GJC_SOURCE_PROJECT : GJC_SOURCE_USER,
                            .has_prefix = true,
                            .manifests = manifests};
    GJC_TRY(gjc_agent_resolve(agent, agent->config, installed, &plugin.directory, error));
    return add_plugin(agent, &plugin, error);
}

static gjc_status report_too_many(const gjc_agent *agent, const char *id, const char *path, gjc_error **error)
{
    return report_bad(agent, id, "and those after it are past the limit of 1000", path, error);
}

/* Each file in managed-settings.d adds to the administrator's settings, which are the layout's last. */
static gjc_status apply_managed_parts(gjc_agent *agent, gjc_error **error)
{
    size_t last = GJC_LAYOUT_FILES_MAX - 1;
    while (!agent->layout->settings[last].path)
        last--;
    GJC_AUTO_FREE char *directory =
        gjc_path_join(gjc_agent_base(agent, GJC_IN_SYSTEM), "claude-code/managed-settings.d");
    AUTO_ENTRIES found = {0};
    GJC_TRY(directory ? list_entries(agent, directory, ".json", &found, error) : gjc_fail_memory(error));
    for (size_t i = 0; i < found.count; i++) {
        GJC_AUTO_JSON part = NULL;
        GJC_TRY(gjc_agent_apply_file(agent, &agent->layout->settings[last], found.paths[i], &part, error));
        json_t *votes = json_object_get(part, "enabledPlugins");
        json_t *earlier = json_object_get(agent->settings[last], "enabledPlugins");
        if (!json_is_object(votes))
            continue;
        if (!gjc_json_add_missing(votes, earlier))
            return gjc_fail_memory(error);
        json_decref(agent->settings[last]);
        agent->settings[last] = GJC_TAKE(part);
    }
    return GJC_OK;
}

gjc_status gjc_agent_find_claude_plugins(gjc_agent *agent, gjc_error **error)
{
    const char *moved = NULL;
    const char *path = NULL;
    GJC_AUTO_JSON list = NULL;
    GJC_TRY(apply_managed_parts(agent, error));
    GJC_TRY(gjc_agent_variable(agent, "CLAUDE_CODE_PLUGIN_CACHE_DIR", &moved, error));
    GJC_TRY(gjc_agent_resolve(agent, agent->config, moved ? moved : "plugins", &path, error));
    GJC_TRY(gjc_agent_resolve(agent, path, "installed_plugins.json", &path, error));
    GJC_TRY(gjc_agent_read(agent, path, GJC_SOURCE_USER, GJC_CODE_BAD_PLUGIN, &list, error));
    json_t *plugins = json_object_get(list, "plugins");
    if (list && !json_is_object(plugins))
        return report_bad(agent, "list", "needs an object of plugins", path, error);
    size_t count = 0;
    GJC_EACH_MEMBER (each, plugins) {
        const char *id = json_object_iter_key(each);
        const json_t *entries = json_object_iter_value(each);
        if ((count += json_is_array(entries) ? json_array_size(entries) : 1) > PLUGINS_MAX)
            return report_too_many(agent, id, path, error);
        /* Version 1 of the list has one entry in place of an array. */
        if (!json_is_array(entries))
            GJC_TRY(add_claude_entry(agent, path, id, entries, error));
        for (size_t i = 0; i < json_array_size(entries); i++)
            GJC_TRY(add_claude_entry(agent, path, id, json_array_get(entries, i), error));
    }
    return GJC_OK;
}

gjc_status gjc_agent_find_copilot_plugins(gjc_agent *agent, gjc_error **error)
{
    static const char *const manifests[] = {"plugin.json", ".github/plugin/plugin.json",
                                            ".claude-plugin/plugin.json", NULL};
    GJC_AUTO_JSON config = NULL;
    GJC_TRY(read_object(agent, agent->config, "config.json", &config, error));
    const json_t *plugins = json_object_get(config, "installedPlugins");
    for (size_t i = 0; i < json_array_size(plugins); i++) {
        const json_t *entry = json_array_get(plugins, i);
        const char *name = gjc_member_text(entry, "name");
        const char *market = gjc_member_text(entry, "marketplace");
        const char *installed = gjc_member_text(entry, "cache_path");
        struct plugin plugin = {.source = GJC_SOURCE_USER, .replaces_default = true, .manifests = manifests};
        GJC_TRY(gjc_plan_keep(agent->plan, gjc_text_format("%s@%s", name ? name : "", market ? market : ""),
                              &plugin.id, error));
        if (i == PLUGINS_MAX)
            return report_too_many(agent, plugin.id, agent->config, error);
        if (json_is_false(json_object_get(entry, "enabled")) || votes_on(agent, plugin.id).is_off)
            continue;
        if (installed && *installed)
            GJC_TRY(gjc_agent_resolve(agent, agent->config, installed, &plugin.directory, error));
        GJC_TRY(plugin.directory ? add_plugin(agent, &plugin, error)
                                 : report_bad(agent, plugin.id, "has no cache_path", agent->config, error));
    }
    return GJC_OK;
}

/* The version "local" counts if it is there, and otherwise the highest. */
static gjc_status add_codex_plugin(gjc_agent *agent, const char *id, gjc_error **error)
{
    static const char *const manifests[] = {".codex-plugin/plugin.json", ".claude-plugin/plugin.json", NULL};
    const char *at = strrchr(id, '@');
    if (!at || gjc_path_has_separator(id) || id[0] == '.' || at[1] == '.')
        return report_bad(agent, id, "is not a plugin@marketplace", agent->config, error);
    GJC_AUTO_FREE char *cache =
        gjc_text_format("plugins/cache/%s%c%.*s", at + 1, GJC_FORMAT_SLASH, (int)(at - id), id);
    AUTO_ENTRIES versions = {0};
    GJC_TRY(cache ? list_entries(agent, cache, NULL, &versions, error) : gjc_fail_memory(error));
    struct plugin plugin = {.id = id, .source = GJC_SOURCE_USER, .has_prefix = true, .manifests = manifests};
    for (size_t i = 0; i < versions.count; i++)
        if (!plugin.directory || strcmp(gjc_path_name(plugin.directory), "local") != 0)
            plugin.directory = versions.paths[i];
    return plugin.directory ? add_plugin(agent, &plugin, error)
                            : report_bad(agent, id, "is enabled, but not installed", agent->config, error);
}

gjc_status gjc_agent_find_codex_plugins(gjc_agent *agent, gjc_error **error)
{
    json_t *plugins = json_object_get(agent->settings[0], "plugins");
    size_t count = 0;
    GJC_EACH_MEMBER (each, plugins) {
        if (count++ == PLUGINS_MAX)
            return report_too_many(agent, json_object_iter_key(each), agent->config, error);
        if (json_is_true(json_object_get(json_object_iter_value(each), "enabled")))
            GJC_TRY(add_codex_plugin(agent, json_object_iter_key(each), error));
    }
    return GJC_OK;
}

gjc_status gjc_agent_find_cursor_plugins(gjc_agent *agent, gjc_error **error)
{
    static const char *const manifests[] = {".cursor-plugin/plugin.json", NULL};
    AUTO_ENTRIES found = {0};
    GJC_TRY(list_entries(agent, "plugins/local", NULL, &found, error));
    for (size_t i = 0; i < found.count; i++) {
        const struct plugin plugin = {.id = gjc_path_name(found.paths[i]),
                                      .directory = found.paths[i],
                                      .source = GJC_SOURCE_USER,
                                      .manifests = manifests};
        GJC_TRY(add_plugin(agent, &plugin, error));
    }
    return GJC_OK;
}

/* A rule is a directory. A leading "!" disables, a final "*" takes in what lies below, and the last match
 * wins. */
static bool is_enabled_in(const char *directory, const json_t *rules)
{
    bool is_enabled = true;
    for (size_t i = 0; i < json_array_size(rules); i++) {
        const char *rule = gjc_json_as_text(json_array_get(rules, i));
        if (!rule)
            continue;
        const char *path = rule + (rule[0] == '!');
        const bool takes_below = gjc_text_ends_with(path, "*");
        size_t length = strlen(path) - takes_below;
        while (length > 0 && gjc_os_is_separator(path[length - 1]))
            length--;
        if (strncmp(directory, path, length) == 0 &&
            (!directory[length] || (takes_below && gjc_os_is_separator(directory[length]))))
            is_enabled = rule[0] != '!';
    }
    return is_enabled;
}

static gjc_status add_extension(gjc_agent *agent, const char *directory, const json_t *enablement,
                                gjc_error **error)
{
    struct plugin plugin = {.id = gjc_path_name(directory),
                            .directory = directory,
                            .source = GJC_SOURCE_USER,
                            .manifests = (const char *const[]){NULL}};
    GJC_AUTO_JSON install = NULL;
    GJC_AUTO_JSON manifest = NULL;
    GJC_TRY(read_object(agent, directory, ".gemini-extension-install.json", &install, error));
    if (gjc_member_is(install, "type", "link") && gjc_member_text(install, "source"))
        GJC_TRY(gjc_agent_resolve(agent, directory, gjc_member_text(install, "source"), &plugin.directory,
                                  error));
    GJC_TRY(read_object(agent, plugin.directory, "gemini-extension.json", &manifest, error));
    const char *name = gjc_member_text(manifest, "name");
    if (!name)
        return report_bad(agent, plugin.id, "has no gemini-extension.json with a name", plugin.directory,
                          error);
    const json_t *rules = json_object_get(json_object_get(enablement, name), "overrides");
    return is_enabled_in(agent->plan->directory, rules) ? add_plugin(agent, &plugin, error) : GJC_OK;
}

gjc_status gjc_agent_find_gemini_extensions(gjc_agent *agent, gjc_error **error)
{
    AUTO_ENTRIES found = {0};
    GJC_AUTO_JSON enablement = NULL;
    GJC_TRY(list_entries(agent, "extensions", NULL, &found, error));
    if (found.count > 0)
        GJC_TRY(
            read_object(agent, agent->config, "extensions/extension-enablement.json", &enablement, error));
    for (size_t i = 0; i < found.count; i++)
        GJC_TRY(add_extension(agent, found.paths[i], enablement, error));
    return GJC_OK;
}
