/* Which directories hold skills, in order of precedence. */
#include "base/error.h"
#include "base/path.h"
#include "base/text.h"
#include "paths/paths.h"
#include "paths/repository.h"
#include "skills/places.h"

#define GJC_SKILLS GJC_PATHS_PROJECT_NAME "/skills"

/* The agents whose skills gjc offers to import, and where gjc looks for them. */
static const struct import {
    uint32_t bit;
    const char *skills;
    const char *host;
    bool climbs; /* to the repository's root, or without one to home */
} imports[] = {
    {GJC_LAYOUT_CLAUDE, ".claude/skills", "Claude Code", true},
    {GJC_LAYOUT_CODEX, ".codex/skills", "Codex", false},
};

static bool needs_places(const gjc_catalog_options *options)
{
    bool needs = options->layouts != 0;
    for (size_t i = 0; i < options->item_count; i++)
        needs |= options->items[i].kind == GJC_RULE_CUSTOM_DIRECTORY;
    return needs;
}

gjc_status gjc_plan_pin_directory(gjc_catalog_options *options, gjc_error **error)
{
    return options->directory || !needs_places(options) ? GJC_OK
                                                        : gjc_paths_resolve(NULL, &options->directory, error);
}

/* A .git file that cannot be followed proves no main checkout, which only narrows the scan. */
static gjc_status find_main_checkout(gjc_plan *plan, gjc_error **error)
{
    bool is_directory = false;
    GJC_TRY(gjc_plan_exists(plan->project, ".git", true, &is_directory, error));
    GJC_AUTO(gjc_error) failure = NULL;
    GJC_AUTO_FREE char *checkout = NULL;
    const gjc_status status =
        is_directory ? GJC_OK : gjc_repository_main_checkout(plan->project, &checkout, &failure);
    if (status != GJC_OK && status != GJC_ERR_CORRUPT &&
        !gjc_paths_is_unreachable(gjc_error_failure(failure)))
        return gjc_error_forward(error, &failure);
    bool is_same = true;
    if (checkout)
        GJC_TRY(gjc_plan_is_same_directory(checkout, plan->project, &is_same, error));
    if (is_same)
        return GJC_OK;
    gjc_buffer_add_text(&plan->signature, checkout);
    return gjc_plan_keep(plan, GJC_TAKE(checkout), &plan->main_checkout, error);
}

static gjc_status find_repository(gjc_plan *plan, gjc_error **error)
{
    const gjc_os_result result = gjc_plan_check_directory(plan->directory);
    if (result < 0)
        return gjc_fail_os(error, result, plan->directory, "cannot look for skills from %s", plan->directory);

    GJC_AUTO_FREE char *directory = gjc_text_copy(plan->directory);
    if (!directory)
        return gjc_fail_memory(error);
    do
        GJC_TRY(gjc_plan_exists(directory, ".git", false, &plan->has_repository, error));
    while (!plan->has_repository && gjc_path_ascend(directory));
    plan->project = plan->directory;
    if (!plan->has_repository)
        return GJC_OK;
    GJC_TRY(gjc_plan_keep(plan, GJC_TAKE(directory), &plan->project, error));
    return find_main_checkout(plan, error);
}

/* A mistyped agent directory would hide the user's settings, and with them every exclusion. */
static gjc_status check_named_places(gjc_plan *plan, gjc_error **error)
{
    const gjc_catalog_options *options = plan->options;
    if (options->home)
        GJC_TRY(gjc_plan_report_if_missing(plan, plan->home, "home directory", error));
    if (!(options->layouts & GJC_LAYOUT_GJC))
        return GJC_OK;
    const bool is_named = options->agent || (!options->home && gjc_paths_agent_variable(&plan->environment));
    const gjc_os_result result = is_named ? gjc_plan_check_directory(plan->agent) : 0;
    return result < 0
               ? gjc_fail_os(error, result, plan->agent, "cannot use the agent directory %s", plan->agent)
               : GJC_OK;
}

/* A project's .env can make any variable look like its own. That must not hide what the user turned off. */
static gjc_status find_doubted_places(gjc_plan *plan, gjc_error **error)
{
    const gjc_environment as_set = gjc_environment_as_set();
    char *found = NULL;
    plan->doubted_home = plan->home;
    plan->doubted_agent = plan->agent;
    if (memcmp((const void *)as_set.values, (const void *)plan->environment.values, sizeof as_set.values) ==
        0)
        return GJC_OK;
    GJC_TRY(gjc_paths_find_home(&as_set, plan->options->home, &found, error));
    GJC_TRY(gjc_plan_keep(plan, found, &plan->doubted_home, error));
    GJC_TRY(gjc_paths_find_agent(&as_set, plan->options->home, plan->options->agent, &found, error));
    return gjc_plan_keep(plan, found, &plan->doubted_agent, error);
}

static gjc_status find_places(gjc_plan *plan, gjc_error **error)
{
    const gjc_catalog_options *options = plan->options;
    char *found = NULL;
    plan->directory = options->directory;
    GJC_TRY(find_repository(plan, error));
    GJC_TRY(gjc_environment_read(plan->directory, &plan->environment, error));
    GJC_TRY(gjc_paths_find_home(&plan->environment, options->home, &found, error));
    GJC_TRY(gjc_plan_keep(plan, found, &plan->home, error));
    const gjc_os_result result = gjc_os_stat_path(GJC_OS_CWD, plan->home, &plan->home_status);
    if (result < 0 && !gjc_paths_is_unreachable(result))
        return gjc_fail_os(error, result, plan->home, "cannot examine %s", plan->home);
    plan->has_home = result == 0;
    GJC_TRY(gjc_paths_find_agent(&plan->environment, options->home, options->agent, &found, error));
    GJC_TRY(gjc_plan_keep(plan, found, &plan->agent, error));
    GJC_TRY(find_doubted_places(plan, error));
    return check_named_places(plan, error);
}

static gjc_status apply_policy(gjc_plan *plan, gjc_error **error)
{
    static const uint32_t closing_flags[] = {GJC_POLICY_DISABLED, GJC_POLICY_DISTRUST_PROJECT,
                                             GJC_POLICY_DISTRUST_USER};
    static const char *const subjects[] = {"skills on disk", "project skills", "user skills"};
    const gjc_catalog_options *options = plan->options;
    if ((options->layouts & GJC_LAYOUT_GJC) && !(options->policy & GJC_POLICY_NO_SETTINGS))
        GJC_TRY(gjc_settings_apply(plan, error));
    for (size_t i = 0; i < options->item_count; i++)
        if (options->items[i].kind >= GJC_RULE_INCLUDE)
            GJC_TRY(gjc_plan_add_rule(plan, options->items[i].kind, GJC_AUTHOR_CALLER, options->items[i].text,
                                      error));

    for (int32_t source = GJC_SOURCE_ALL; source <= GJC_SOURCE_USER; source++) {
        if (options->policy & closing_flags[source])
            gjc_plan_close(plan, source, "the caller's policy", "");
        const char *file = plan->closed_in[source];
        if (plan->closed_by[source] &&
            (source == GJC_SOURCE_ALL || (options->layouts && gjc_plan_wants(plan, source))))
            GJC_TRY(gjc_plan_report(plan, error, GJC_CODE_LEVEL_CLOSED, file, "%s are turned off by %s%s%s",
                                    subjects[source], plan->closed_by[source], *file ? " in " : "", file));
    }
    return GJC_OK;
}

/* Adds a root that the caller or a setting named, with a diagnostic if it is missing. */
static gjc_status add_named(gjc_plan *plan, gjc_plan_root root, const char *kind, const char *named_by,
                            gjc_error **error)
{
    gjc_os_stat status;
    root.is_reported = gjc_os_is(gjc_os_stat_path(GJC_OS_CWD, root.path, &status), GJC_OS_ABSENT);
    if (root.is_reported) {
        const bool is_link = gjc_os_stat_link(GJC_OS_CWD, root.path, &status) == 0;
        GJC_TRY(gjc_plan_report(plan, error, GJC_CODE_MISSING_ROOT, root.path, "%s %s: %s", named_by,
                                is_link ? "is a dangling symlink" : "does not exist", root.path));
    }
    if (!gjc_plan_wants(plan, root.source))
        return GJC_OK;
    GJC_TRY(gjc_plan_keep(plan, gjc_text_format("%s %s", kind, root.path), &root.label, error));
    return gjc_plan_add_root(plan, root, error);
}

static gjc_status add_given_roots(gjc_plan *plan, gjc_error **error)
{
    for (size_t i = 0; i < plan->options->item_count; i++) {
        const gjc_option_item *item = &plan->options->items[i];
        const gjc_plan_root root = {.path = item->text, .source = item->source, .depth = item->depth};
        if (item->kind == GJC_ITEM_ROOT)
            GJC_TRY(add_named(plan, root, "root", "a root", error));
    }
    return GJC_OK;
}

static gjc_status add_project_imports(gjc_plan *plan, const struct import *import, gjc_error **error)
{
    const char *skills = import->skills;
    gjc_plan_root root = {
        .boundary = plan->project, .host = import->host, .source = GJC_SOURCE_PROJECT, .depth = 1};
    GJC_TRY(gjc_plan_keep(plan, gjc_text_format("project %s", skills), &root.label, error));
    GJC_AUTO_FREE char *directory = gjc_text_copy(plan->directory);
    if (!directory)
        return gjc_fail_memory(error);
    const bool climbs_to_home = import->climbs && !plan->has_repository;
    for (bool is_last = false; !is_last;) {
        bool is_home = false;
        GJC_TRY(gjc_plan_is_same_directory(directory, plan->home, &is_home, error));
        if (climbs_to_home)
            GJC_TRY(gjc_plan_keep(plan, gjc_text_copy(directory), &root.boundary, error));
        /* Home is not a project. As in gjc, its skills are still offered for import here if the user level is
         * off. */
        if (!is_home || (climbs_to_home && !gjc_plan_is_open(plan, GJC_SOURCE_USER))) {
            GJC_TRY(gjc_plan_keep(plan, gjc_path_join(directory, skills), &root.path, error));
            GJC_TRY(gjc_plan_add_root(plan, root, error));
        }
        is_last = !import->climbs || (climbs_to_home ? is_home : strcmp(directory, plan->project) == 0) ||
                  !gjc_path_ascend(directory);
    }
    return GJC_OK;
}

static gjc_status add_user_root(gjc_plan *plan, const char *parent, const char *skills, const char *host,
                                gjc_error **error)
{
    gjc_plan_root root = {
        .host = host, .source = GJC_SOURCE_USER, .depth = 1, .layout = host ? 0 : GJC_LAYOUT_GJC};
    GJC_TRY(gjc_plan_keep(plan, gjc_path_join(parent, skills), &root.path, error));
    if (plan->root_count > 0 && strcmp(plan->roots[plan->root_count - 1].path, root.path) == 0)
        return GJC_OK;
    return gjc_plan_add_user_root(plan, root, error);
}

/* The skills of a layout that is followed need no import. */
static gjc_status add_imports(gjc_plan *plan, int32_t source, gjc_error **error)
{
    for (size_t i = 0; i < GJC_COUNT(imports) && gjc_plan_is_open(plan, source); i++)
        if (!(plan->options->layouts & imports[i].bit))
            GJC_TRY(source == GJC_SOURCE_USER
                        ? add_user_root(plan, plan->home, imports[i].skills, imports[i].host, error)
                        : add_project_imports(plan, &imports[i], error));
    return GJC_OK;
}

/* gjc's own directories under home, and its plugins. */
struct gjc_home {
    char *config;
    bool is_default_profile;
    gjc_plugin_roots plugins;
};

static void clear_gjc_home(struct gjc_home *home)
{
    gjc_os_free(home->config);
    gjc_os_free(home->plugins.roots);
}

static gjc_status find_gjc_home(gjc_plan *plan, struct gjc_home *home, gjc_error **error)
{
    const gjc_catalog_options *options = plan->options;
    GJC_AUTO_FREE char *usual_agent = NULL;
    GJC_TRY(gjc_paths_find_config(&plan->environment, plan->home, &home->config, error));
    GJC_TRY(gjc_paths_find_agent(&plan->environment, plan->home, NULL, &usual_agent, error));
    home->is_default_profile = options->profile == GJC_PROFILE_DEFAULT;
    if (options->profile == GJC_PROFILE_DETECT)
        GJC_TRY(gjc_plan_is_same_directory(plan->agent, usual_agent, &home->is_default_profile, error));

    const char *data = plan->environment.values[GJC_VARIABLE_XDG_DATA_HOME];
    const char *plugins_parent = home->config;
    bool has_data = false;
    if (data && gjc_os_is_absolute(data) && home->is_default_profile && !options->home)
        GJC_TRY(gjc_plan_exists(data, "gjc", true, &has_data, error));
    if (has_data)
        GJC_TRY(gjc_plan_keep(plan, gjc_path_join(data, "gjc"), &plugins_parent, error));
    return gjc_plugins_find(plan, plugins_parent, &home->plugins, error);
}

static gjc_status add_gjc_roots(gjc_plan *plan, const struct gjc_home *home, int32_t source,
                                gjc_error **error)
{
    if (!home->config || !gjc_plan_is_open(plan, source))
        return GJC_OK;
    if (source == GJC_SOURCE_USER)
        GJC_TRY(add_user_root(plan, plan->agent, "skills", NULL, error));
    if (source == GJC_SOURCE_USER && home->is_default_profile) {
        GJC_TRY(add_user_root(plan, home->config, "skills", NULL, error));
        GJC_TRY(add_user_root(plan, plan->home, GJC_SKILLS, NULL, error));
    }
    for (size_t i = 0; i < home->plugins.count; i++)
        if (home->plugins.roots[i].source == source)
            GJC_TRY(gjc_plan_add_root(plan, home->plugins.roots[i], error));
    return GJC_OK;
}

/* "~x" is <home>/x, as in gjc. */
static char *expand(const gjc_plan *plan, const char *text)
{
    return text[0] == '~' ? gjc_path_resolve(plan->home, text + 1 + strspn(text + 1, gjc_os_separators))
                          : gjc_path_resolve(plan->directory, text);
}

/* A directory that the project names is scanned only if the project is trusted, and must lie inside it. */
static gjc_status add_custom_root(gjc_plan *plan, const gjc_plan_rule *rule, gjc_map *seen, gjc_error **error)
{
    const bool is_projects = rule->author == GJC_AUTHOR_PROJECT;
    const char *text = rule->text;
    size_t length = strlen(text);
    gjc_text_trim(&text, &length);
    if (length == 0 || (is_projects && plan->closed_by[GJC_SOURCE_PROJECT]))
        return GJC_OK;
    gjc_plan_root root = {.boundary = is_projects ? plan->project : NULL,
                          .source = is_projects ? GJC_SOURCE_PROJECT : GJC_SOURCE_USER,
                          .depth = 1,
                          .layout = rule->author == GJC_AUTHOR_CALLER ? 0 : GJC_LAYOUT_GJC};
    GJC_TRY(gjc_plan_keep(plan, expand(plan, rule->text), &root.path, error));
    if (is_projects && !gjc_plan_is_in_project(plan, root.path))
        return gjc_plan_report(plan, error, GJC_CODE_OUTSIDE_PROJECT, root.path,
                               "the project's skills.customDirectories may name nothing outside %s: %s",
                               plan->project, root.path);
    bool is_in_project = false;
    if (rule->author == GJC_AUTHOR_USER)
        GJC_TRY(gjc_plan_names_project(plan, rule->text, root.path, &is_in_project, error));
    if (is_in_project)
        root.boundary = plan->project;
    gjc_map_entry *sources = gjc_map_put(seen, root.path);
    if (!sources)
        return gjc_fail_memory(error);
    if (sources->number & (size_t)root.source)
        return GJC_OK;
    sources->number |= (size_t)root.source;
    return add_named(plan, root, "custom", "a directory of skills.customDirectories", error);
}

/* Finds whether an import would be copied outside the project. An unreachable path cannot be written to. */
static gjc_status check_import_target(gjc_plan *plan, gjc_error **error)
{
    static const char *const targets[] = {GJC_PATHS_PROJECT_NAME, GJC_SKILLS};
    char real[GJC_OS_PATH_MAX];
    GJC_AUTO_FREE char *project =
        gjc_text_copy(gjc_os_real_path(plan->project, real) < 0 ? plan->project : real);
    for (size_t i = 0; i < GJC_COUNT(targets); i++) {
        GJC_AUTO_FREE char *target = gjc_path_join(plan->directory, targets[i]);
        if (!project || !target)
            return gjc_fail_memory(error);
        const gjc_os_result result = gjc_os_real_path(target, real);
        if (result < 0 && !gjc_paths_is_unreachable(result))
            return gjc_fail_os(error, result, target, "cannot resolve %s", target);
        plan->imports_leave |= result >= 0 && !gjc_path_is_within(real, project);
    }
    gjc_buffer_add_char(&plan->signature, (char)plan->imports_leave);
    return GJC_OK;
}

static gjc_status add_roots(gjc_plan *plan, gjc_error **error)
{
    const bool follows_gjc = plan->options->layouts & GJC_LAYOUT_GJC;
    __attribute__((cleanup(clear_gjc_home))) struct gjc_home home = {0};
    GJC_TRY(add_given_roots(plan, error));
    if (follows_gjc)
        GJC_TRY(find_gjc_home(plan, &home, error));
    GJC_AUTO_PLACES places = {0};
    GJC_TRY(gjc_places_find(&places, plan, error));
    for (int32_t source = GJC_SOURCE_PROJECT; source <= GJC_SOURCE_USER; source++) {
        GJC_TRY(gjc_places_add(&places, 0, source, error));
        GJC_TRY(add_gjc_roots(plan, &home, source, error));
        for (size_t i = 1; i < GJC_LAYOUT_COUNT; i++)
            GJC_TRY(gjc_places_add(&places, i, source, error));
    }
    GJC_AUTO_MAP seen = {0};
    for (size_t i = 0; i < plan->rule_count; i++)
        if (plan->rules[i].kind == GJC_RULE_CUSTOM_DIRECTORY)
            GJC_TRY(add_custom_root(plan, &plan->rules[i], &seen, error));
    const size_t loaded = plan->root_count;
    for (int32_t source = GJC_SOURCE_PROJECT; follows_gjc && source <= GJC_SOURCE_USER; source++)
        GJC_TRY(add_imports(plan, source, error));
    return plan->root_count > loaded ? check_import_target(plan, error) : GJC_OK;
}

gjc_status gjc_plan_make(gjc_plan *plan, const gjc_catalog_options *options, gjc_error **error)
{
    GJC_TRY(gjc_plan_start(plan, options, error));
    if (needs_places(options))
        GJC_TRY(find_places(plan, error));
    GJC_TRY(apply_policy(plan, error));
    if (!plan->closed_by[GJC_SOURCE_ALL])
        GJC_TRY(add_roots(plan, error));
    GJC_TRY(gjc_plan_count_omitted_diagnostics(plan, error));
    return plan->signature.failed ? gjc_fail_memory(error) : GJC_OK;
}
