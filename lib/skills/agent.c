#include "skills/agent.h"

#include "base/error.h"
#include "base/text.h"
#include "os/shared_settings.h"
#include "os/system.h"
#include "skills/json_comments.h"
#include "skills/toml.h"

#define NAMED_MAX 1000 /* roots that one agent's settings and plugins add */

void gjc_agent_clear(gjc_agent *agent)
{
    for (size_t i = 0; i < GJC_LAYOUT_FILES_MAX; i++)
        json_decref(agent->settings[i]);
    gjc_os_free(agent->named.roots);
}

const char *gjc_agent_base(const gjc_agent *agent, enum gjc_base base)
{
    return base == GJC_IN_DIRECTORY   ? agent->plan->directory
           : base == GJC_IN_ANCESTORS ? agent->plan->project
           : base == GJC_IN_HOME      ? agent->home
           : base == GJC_IN_SYSTEM    ? gjc_os_shared_settings
                                      : agent->config;
}

bool gjc_place_is_off(const gjc_layout_place *place)
{
    for (const char *const *name = place->off_variables; name && *name; name++) {
        const char *value = gjc_os_environment(*name);
        if (value && (strcmp(value, "1") == 0 || gjc_text_equals_any_case(value, "true")))
            return true;
    }
    return false;
}

gjc_status gjc_agent_variable(const gjc_agent *agent, const char *name, const char **value, gjc_error **error)
{
    const char *as_set = name && !agent->plan->options->home ? gjc_os_environment(name) : NULL;
    *value = as_set && *as_set ? as_set : NULL;
    return *value && !agent->is_doubted ? gjc_environment_get(agent->plan->directory, name, value, error)
                                        : GJC_OK;
}

gjc_status gjc_agent_resolve(const gjc_agent *agent, const char *base, const char *path,
                             const char **resolved, gjc_error **error)
{
    if (path[0] == '~' && (!path[1] || gjc_os_is_separator(path[1]))) {
        base = agent->plan->home;
        path += 1 + strspn(path + 1, gjc_os_separators);
    }
    return gjc_plan_keep(agent->plan, gjc_path_resolve(base, path), resolved, error);
}

static gjc_status parse(gjc_buffer *content, const char *path, json_t **object, gjc_error **error)
{
    const char *text = content->data;
    size_t length = content->length;
    if (length > 0)
        gjc_text_trim(&text, &length);
    if (length == 0)
        return GJC_OK;
    if (gjc_text_ends_with(path, ".toml"))
        return gjc_toml_parse(content->data, content->length, path, object, error);
    GJC_AUTO_JSON parsed = NULL;
    gjc_json_blank_comments(content->data, content->length);
    GJC_TRY(gjc_plan_parse_json(content, path, &parsed, error));
    if (!json_is_object(parsed))
        return gjc_fail(error, GJC_ERR_CORRUPT, path, "%s must hold an object", path);
    *object = GJC_TAKE(parsed);
    return GJC_OK;
}

/* Fails only if memory runs out. Any other failure goes to *fault. */
static gjc_status load(const gjc_agent *agent, const char *path, int32_t source, json_t **object,
                       gjc_error **fault, gjc_error **error)
{
    GJC_AUTO_BUFFER content = {0};
    bool exists = false;
    if (gjc_plan_read(agent->plan, path, source, GJC_SETTINGS_MAX, &content, &exists, fault) == GJC_OK &&
        exists)
        (void)parse(&content, path, object, fault);
    return gjc_error_status(*fault) == GJC_ERR_NO_MEMORY ? gjc_error_forward(error, fault) : GJC_OK;
}

static gjc_status report_unread(const gjc_agent *agent, const char *path, enum gjc_skill_code code,
                                const gjc_error *fault, gjc_error **error)
{
    return gjc_plan_report(agent->plan, error, code, path, "a file of %s is ignored: %s", agent->layout->name,
                           gjc_error_message(fault));
}

gjc_status gjc_agent_read(const gjc_agent *agent, const char *path, int32_t source, enum gjc_skill_code code,
                          json_t **object, gjc_error **error)
{
    GJC_AUTO(gjc_error) fault = NULL;
    GJC_TRY(load(agent, path, source, object, &fault, error));
    return fault ? report_unread(agent, path, code, fault, error) : GJC_OK;
}

gjc_status gjc_agent_read_settings(gjc_agent *agent, const char *path, int32_t source, json_t **object,
                                   gjc_error **error)
{
    GJC_AUTO(gjc_error) fault = NULL;
    GJC_TRY(load(agent, path, source, object, &fault, error));
    if (!fault)
        return GJC_OK;
    /* A dangling symlink, or a device that a sandbox has mounted there, has no settings. */
    const gjc_status status = gjc_error_status(fault);
    if (status == GJC_ERR_NOT_FOUND || status == GJC_ERR_WRONG_TYPE ||
        (status == GJC_ERR_CORRUPT && agent->layout->skips_malformed_settings))
        return report_unread(agent, path, GJC_CODE_BAD_SETTING, fault, error);
    agent->has_unknown_settings = true;
    return gjc_plan_report(agent->plan, error, GJC_CODE_BAD_SETTING, path,
                           "all skills are turned off for %s until its settings can be read: %s",
                           agent->layout->name, gjc_error_message(fault));
}

gjc_plan_root gjc_agent_root(const gjc_agent *agent, const char *path, int32_t source, unsigned search)
{
    return (gjc_plan_root){.path = path,
                           .boundary = source == GJC_SOURCE_PROJECT ? agent->plan->project : NULL,
                           .source = source,
                           .depth = agent->layout->depth,
                           .layout = agent->bit,
                           .search = agent->layout->search | search};
}

gjc_status gjc_agent_add_named(gjc_agent *agent, gjc_plan_root root, gjc_error **error)
{
    gjc_plugin_roots *named = &agent->named;
    if (named->count == NAMED_MAX)
        return gjc_plan_report(agent->plan, error, GJC_CODE_LIMIT, root.path,
                               "%s has more plugins and named directories than the limit of %d: %s",
                               agent->layout->name, NAMED_MAX, root.path);
    if (!GJC_GROW(named->roots, named->capacity, named->count + 1))
        return gjc_fail_memory(error);
    named->roots[named->count++] = root;
    return GJC_OK;
}

gjc_status gjc_agent_add_directory(gjc_agent *agent, int32_t source, const char *base, const char *text,
                                   unsigned search, gjc_error **error)
{
    gjc_plan *plan = agent->plan;
    if (agent->is_doubted)
        return GJC_OK;
    if (!*text || strchr(text, '*'))
        return gjc_plan_report(plan, error, GJC_CODE_BAD_SETTING, base,
                               "a setting of %s is ignored, since \"%s\" is no plain path",
                               agent->layout->name, text);
    gjc_plan_root root = gjc_agent_root(agent, NULL, source, search);
    root.label = "named directory";
    GJC_TRY(gjc_agent_resolve(agent, base, text, &root.path, error));
    bool is_allowed = !root.boundary;
    if (!is_allowed)
        GJC_TRY(gjc_plan_leads_into_project(plan, root.path, &is_allowed, error));
    if (!is_allowed)
        return gjc_plan_report(plan, error, GJC_CODE_OUTSIDE_PROJECT, root.path,
                               "the project's settings for %s may name nothing outside %s: %s",
                               agent->layout->name, root.boundary, root.path);
    GJC_TRY(gjc_plan_report_if_missing(plan, root.path, "directory that a setting names", error));
    return gjc_agent_add_named(agent, root, error);
}

/* One key of one file of settings. */
struct setting {
    gjc_agent *agent;
    const gjc_layout_place *file;
    const char *path;
    const gjc_layout_key *key;
};

static gjc_status report_ignored(const struct setting *setting, const char *problem, gjc_error **error)
{
    return gjc_plan_report(setting->agent->plan, error, GJC_CODE_BAD_SETTING, setting->path,
                           "\"%s\" %s, which is ignored: %s", setting->key->name, problem, setting->path);
}

/* A later entry of the user's may undo an earlier one. The project's files can only turn skills off. */
static gjc_status set_state(const struct setting *setting, const char *name, bool is_off, gjc_error **error)
{
    if (!is_off && (gjc_place_is_projects(setting->file) || setting->agent->is_doubted))
        return GJC_OK;
    return gjc_plan_add_switch(setting->agent->plan, setting->agent->bit, name, is_off, error);
}

static gjc_status apply_entry(const struct setting *setting, const json_t *entry, gjc_error **error)
{
    const char *name = gjc_member_text(entry, "name");
    const char *path = gjc_member_text(entry, "path");
    const json_t *enabled = json_object_get(entry, "enabled");
    if (!name == !path || !json_is_boolean(enabled))
        return report_ignored(setting, "has an entry without \"enabled\" and one of \"name\" and \"path\"",
                              error);
    if (path) {
        GJC_TRY(gjc_agent_resolve(setting->agent, setting->agent->config, path, &name, error));
        GJC_TRY(gjc_plan_keep_real(setting->agent->plan, name, &name, error));
    }
    return set_state(setting, name, json_is_false(enabled), error);
}

static int32_t source_of(const gjc_layout_place *file)
{
    return gjc_place_is_projects(file) ? GJC_SOURCE_PROJECT : GJC_SOURCE_USER;
}

/* A relative path starts in the project, whoever wrote it. */
static gjc_status add_directory(const struct setting *setting, const char *text, gjc_error **error)
{
    const gjc_plan *plan = setting->agent->plan;
    const char *path = NULL;
    bool is_projects = false;
    GJC_TRY(gjc_agent_resolve(setting->agent, plan->directory, text, &path, error));
    GJC_TRY(gjc_plan_names_project(plan, text, path, &is_projects, error));
    return gjc_agent_add_directory(setting->agent,
                                   is_projects ? GJC_SOURCE_PROJECT : source_of(setting->file),
                                   plan->directory, text, 0, error);
}

static bool is_one_of(const char *word, const char *const *words)
{
    while (*words && !gjc_text_equals_any_case(word, *words))
        words++;
    return *words != NULL;
}

static gjc_status apply_states(const struct setting *setting, json_t *states, gjc_error **error)
{
    static const char *const off_states[] = {"off", "deny", NULL};
    static const char *const on_states[] = {"on", "name-only", "user-invocable-only", "allow", "ask", NULL};
    GJC_EACH_MEMBER (each, states) {
        const char *state = gjc_json_as_text(json_object_iter_value(each));
        const bool is_off = state && is_one_of(state, off_states);
        GJC_TRY(is_off || (state && is_one_of(state, on_states))
                    ? set_state(setting, json_object_iter_key(each), is_off, error)
                    : report_ignored(setting, "has an unknown state", error));
    }
    return GJC_OK;
}

static gjc_status apply_key(const struct setting *setting, json_t *value, gjc_error **error)
{
    const enum gjc_key_kind kind = setting->key->kind;
    const char *whole = gjc_json_as_text(value);
    if (kind == GJC_HOLDS_SWITCH && json_is_boolean(value))
        return json_is_false(value) ? set_state(setting, "*", true, error) : GJC_OK;
    if (kind == GJC_HOLDS_STATES && whole)
        return strcmp(whole, "deny") == 0 ? set_state(setting, "*", true, error) : GJC_OK;
    if (kind == GJC_HOLDS_STATES && json_is_object(value))
        return apply_states(setting, value, error);
    if (kind == GJC_HOLDS_SWITCH || kind == GJC_HOLDS_STATES || !json_is_array(value))
        return report_ignored(setting, "has a value of the wrong type", error);
    if (kind == GJC_HOLDS_PATTERNS)
        return setting->agent->layout->apply_patterns(setting->agent, source_of(setting->file), value, error);
    for (size_t i = 0; i < json_array_size(value); i++) {
        const char *text = gjc_json_as_text(json_array_get(value, i));
        GJC_TRY(kind == GJC_HOLDS_ENTRIES ? apply_entry(setting, json_array_get(value, i), error)
                : !text                   ? report_ignored(setting, "has an item that is not text", error)
                : kind == GJC_HOLDS_NAMES ? set_state(setting, text, true, error)
                                          : add_directory(setting, text, error));
    }
    return GJC_OK;
}

gjc_status gjc_agent_apply_file(gjc_agent *agent, const gjc_layout_place *place, const char *path,
                                json_t **object, gjc_error **error)
{
    struct setting setting = {.agent = agent, .file = place, .path = path};
    GJC_TRY(gjc_agent_read_settings(agent, path, source_of(place), object, error));
    agent->plan->file_switches = agent->plan->file_glob_bytes = 0;
    for (size_t i = 0; *object && i < GJC_LAYOUT_KEYS_MAX && agent->layout->keys[i].name; i++) {
        setting.key = &agent->layout->keys[i];
        json_t *value =
            json_object_get(setting.key->section ? json_object_get(*object, setting.key->section) : *object,
                            setting.key->name);
        if (value && !json_is_null(value))
            GJC_TRY(apply_key(&setting, value, error));
    }
    return GJC_OK;
}

static gjc_status apply_files(gjc_agent *agent, gjc_error **error)
{
    gjc_plan *plan = agent->plan;
    const char *previous = "";
    for (size_t i = 0; i < GJC_LAYOUT_FILES_MAX && agent->layout->settings[i].path; i++) {
        const gjc_layout_place *file = &agent->layout->settings[i];
        if (gjc_place_is_off(file) || (gjc_place_is_projects(file) && plan->closed_by[GJC_SOURCE_PROJECT]) ||
            (agent->is_doubted && file->base != GJC_IN_CONFIG))
            continue;
        const bool is_in_main = (file->search & GJC_SEARCH_MAIN_CHECKOUT) && plan->main_checkout;
        const char *base = is_in_main ? plan->main_checkout : gjc_agent_base(agent, file->base);
        const char *path = NULL;
        GJC_TRY(gjc_plan_keep(plan, gjc_path_join(base, file->path), &path, error));
        if (strcmp(path, previous) != 0)
            GJC_TRY(gjc_agent_apply_file(agent, file, path, &agent->settings[i], error));
        previous = path;
    }
    return GJC_OK;
}

/* Replaces *directory by the one that a variable names, if it does. */
static gjc_status move_directory(const gjc_agent *agent, const char *variable, const char *suffix,
                                 const char **directory, gjc_error **error)
{
    const char *value = NULL;
    GJC_TRY(gjc_agent_variable(agent, variable, &value, error));
    if (!value)
        return GJC_OK;
    GJC_TRY(gjc_agent_resolve(agent, agent->plan->directory, value, directory, error));
    if (suffix)
        return gjc_agent_resolve(agent, *directory, suffix, directory, error);
    if (agent->is_doubted)
        return GJC_OK;
    GJC_AUTO_FREE char *what = gjc_text_format("directory that %s names", variable);
    return what ? gjc_plan_report_if_missing(agent->plan, *directory, what, error) : gjc_fail_memory(error);
}

static gjc_status find_directories(gjc_agent *agent, gjc_error **error)
{
    const gjc_layout *layout = agent->layout;
    GJC_TRY(move_directory(agent, layout->home_variable, NULL, &agent->home, error));
    GJC_TRY(gjc_plan_keep(agent->plan, gjc_path_join(agent->home, layout->config), &agent->config, error));
    return move_directory(agent, layout->config_variable, layout->config_suffix, &agent->config, error);
}

/* A project's .env can make any variable look like its own. That must not hide what the user turned off. */
static gjc_status apply_doubted_settings(gjc_agent *agent, gjc_error **error)
{
    __attribute__((cleanup(gjc_agent_clear))) gjc_agent doubted = {.plan = agent->plan,
                                                                   .layout = agent->layout,
                                                                   .bit = agent->bit,
                                                                   .home = agent->plan->doubted_home,
                                                                   .is_doubted = true};
    GJC_TRY(find_directories(&doubted, error));
    if (strcmp(doubted.config, agent->config) == 0)
        return GJC_OK;
    GJC_TRY(apply_files(&doubted, error));
    if (agent->layout->find_trust && !agent->distrusts_project)
        GJC_TRY(agent->layout->find_trust(&doubted, error));
    agent->distrusts_project |= doubted.distrusts_project;
    agent->has_unknown_settings |= doubted.has_unknown_settings;
    return GJC_OK;
}

gjc_status gjc_agent_start(gjc_agent *agent, gjc_plan *plan, const gjc_layout *layout, uint32_t bit,
                           gjc_error **error)
{
    *agent = (gjc_agent){.plan = plan, .layout = layout, .bit = bit, .home = plan->home};
    if (!layout->config)
        return GJC_OK;
    GJC_TRY(find_directories(agent, error));
    if (plan->options->policy & GJC_POLICY_NO_SETTINGS)
        return GJC_OK;
    GJC_TRY(apply_files(agent, error));
    if (layout->find_trust)
        GJC_TRY(layout->find_trust(agent, error));
    plan->file_switches = plan->file_glob_bytes = 0;
    if (layout->find_plugins)
        GJC_TRY(layout->find_plugins(agent, error));
    GJC_TRY(apply_doubted_settings(agent, error));
    /* The last switch wins, so no other file can undo this one. */
    plan->file_switches = plan->file_glob_bytes = 0;
    return agent->has_unknown_settings ? gjc_plan_add_switch(plan, bit, "*", true, error) : GJC_OK;
}
