/* gjc's settings. The user's and the project's are applied one after the other, and each can only narrow. */
#include "base/error.h"
#include "base/path.h"
#include "base/text.h"
#include "paths/paths.h"
#include "skills/settings_file.h"

#define DISABLED_PREFIX "skill:"

/* One author's files. A later one overrides an earlier one, key by key. */
struct settings {
    gjc_plan *plan;
    enum gjc_author author;
    size_t count;
    struct {
        const char *path;
        gjc_yaml tree;
    } files[2];
};

struct setting {
    const char *name;
    const char *path;
    const gjc_yaml *tree;
    const gjc_node *value; /* NULL if it is unset */
};

static void clear_settings(struct settings *settings)
{
    for (size_t i = 0; i < settings->count; i++)
        gjc_yaml_clear(&settings->files[i].tree);
}

static struct setting find(const struct settings *settings, enum gjc_setting which)
{
    for (size_t i = settings->count; i-- > 0;) {
        const gjc_yaml *tree = &settings->files[i].tree;
        const gjc_node *value = gjc_settings_file_get(tree, which);
        if (value)
            return (struct setting){gjc_setting_names[which], settings->files[i].path, tree, value};
    }
    return (struct setting){0};
}

static gjc_status load(struct settings *settings, const char *directory, const char *name, gjc_error **error)
{
    const size_t index = settings->count++;
    GJC_TRY(
        gjc_plan_keep(settings->plan, gjc_path_join(directory, name), &settings->files[index].path, error));
    const int32_t source = settings->author == GJC_AUTHOR_PROJECT ? GJC_SOURCE_PROJECT : GJC_SOURCE_USER;
    return gjc_settings_file_read(settings->plan, settings->files[index].path, source,
                                  &settings->files[index].tree, error);
}

/* A scalar of that type with no NUL inside it, else NULL. */
static const char *text_of(const struct setting *setting, const gjc_node *node, enum gjc_node_type type)
{
    const char *text = gjc_node_text(setting->tree, node);
    return node->type == type && strlen(text) == node->length ? text : NULL;
}

/* As in gjc, "true" and "false" count in quotes too. */
static bool is_boolean(const struct setting *setting, bool expected)
{
    const char *text = text_of(setting, setting->value, GJC_NODE_TEXT);
    return text ? strcmp(text, expected ? "true" : "false") == 0
                : setting->value->type == (expected ? GJC_NODE_TRUE : GJC_NODE_FALSE);
}

/* Anything but true closes the level, since "no" and "off" are text in YAML 1.2. */
static gjc_status apply_switch(const struct settings *settings, int32_t source, enum gjc_setting which,
                               enum gjc_setting otherwise, gjc_error **error)
{
    struct setting setting = find(settings, which);
    if (!setting.value)
        setting = find(settings, otherwise);
    if (!setting.value || is_boolean(&setting, true))
        return GJC_OK;
    gjc_plan_close(settings->plan, source, setting.name, setting.path);
    return is_boolean(&setting, false)
               ? GJC_OK
               : gjc_plan_report(settings->plan, error, GJC_CODE_BAD_SETTING, setting.path,
                                 "%s is neither true nor false, so it counts as false: %s", setting.name,
                                 setting.path);
}

/* Whether a name or glob is rather a list, or an item of one, that was typed wrongly. Where it stands for the
 * whole list, a space or a leading dash is enough to suggest that. */
static bool is_mistyped(const char *name, bool is_alone)
{
    const char *trimmed = name;
    size_t length = strlen(name);
    gjc_text_trim(&trimmed, &length);
    return length != strlen(name) || strchr(name, '\n') || (strchr(name, ',') && !strpbrk(name, "{[")) ||
           gjc_text_starts_with(name, "\u201C") || gjc_text_starts_with(name, "\u2018") ||
           (is_alone && (name[0] == '-' || strchr(name, ' ')));
}

static gjc_status report_ignored(const struct settings *settings, const struct setting *setting, int32_t kind,
                                 const char *problem, gjc_error **error)
{
    return gjc_plan_report(settings->plan, error, GJC_CODE_BAD_SETTING, setting->path,
                           "an item of %s %s, and is ignored%s: %s", setting->name, problem,
                           kind == GJC_RULE_DISABLE ? "; write " DISABLED_PREFIX "NAME, with no space" : "",
                           setting->path);
}

static gjc_status apply_item(const struct settings *settings, const struct setting *setting, int32_t kind,
                             const gjc_node *item, gjc_error **error)
{
    /* A name such as 007 is taken as it is written. */
    const char *text = text_of(setting, item, GJC_NODE_TEXT);
    if (!text && kind != GJC_RULE_CUSTOM_DIRECTORY)
        text = text_of(setting, item, GJC_NODE_NUMBER);
    if (!text)
        return report_ignored(settings, setting, kind, "is not text", error);
    if (kind == GJC_RULE_DISABLE && !strchr(text, ':'))
        return report_ignored(settings, setting, kind, "has no prefix", error);
    if (kind == GJC_RULE_DISABLE && !gjc_text_starts_with(text, DISABLED_PREFIX))
        return gjc_settings_resembles(text, DISABLED_PREFIX)
                   ? report_ignored(settings, setting, kind, "has a misspelled prefix", error)
                   : GJC_OK;
    text += kind == GJC_RULE_DISABLE ? strlen(DISABLED_PREFIX) : 0;
    if (kind != GJC_RULE_CUSTOM_DIRECTORY && is_mistyped(text, item == setting->value))
        GJC_TRY(gjc_plan_report(settings->plan, error, GJC_CODE_BAD_SETTING, setting->path,
                                "\"%s\" in %s counts as one name, just as it stands; a list is written "
                                "[\"a\", \"b\"]: %s",
                                text, setting->name, setting->path));

    GJC_AUTO(gjc_error) failure = NULL;
    const gjc_status status = gjc_plan_add_rule(settings->plan, kind, settings->author, text, &failure);
    if (status == GJC_ERR_LIMIT)
        return gjc_fail(error, status, setting->path, "%s in %s: %s", setting->name, setting->path,
                        gjc_error_message(failure));
    return status == GJC_OK ? GJC_OK : gjc_error_forward(error, &failure);
}

/* A single text counts as a list with one item. */
static gjc_status apply_list(const struct settings *settings, int32_t kind, enum gjc_setting which,
                             gjc_error **error)
{
    const struct setting setting = find(settings, which);
    const gjc_node *list = setting.value;
    if (!list)
        return GJC_OK;
    if (list->type == GJC_NODE_TEXT || (list->type == GJC_NODE_NUMBER && kind != GJC_RULE_CUSTOM_DIRECTORY))
        return list->length > 0 ? apply_item(settings, &setting, kind, list, error) : GJC_OK;
    if (list->type != GJC_NODE_LIST)
        return gjc_fail(error, GJC_ERR_CORRUPT, setting.path, "%s in %s must be a list", setting.name,
                        setting.path);
    for (const gjc_node *item = list + 1; item < gjc_node_after(list); item = gjc_node_after(item))
        GJC_TRY(apply_item(settings, &setting, kind, item, error));
    return GJC_OK;
}

static gjc_status apply(const struct settings *settings, gjc_error **error)
{
    GJC_TRY(apply_switch(settings, GJC_SOURCE_ALL, GJC_SETTING_ENABLED, GJC_SETTING_ENABLED, error));
    GJC_TRY(apply_switch(settings, GJC_SOURCE_PROJECT, GJC_SETTING_TRUST_PROJECT,
                         GJC_SETTING_OLD_TRUST_PROJECT, error));
    GJC_TRY(
        apply_switch(settings, GJC_SOURCE_USER, GJC_SETTING_TRUST_USER, GJC_SETTING_OLD_TRUST_USER, error));
    if (settings->author != GJC_AUTHOR_DOUBTED)
        GJC_TRY(apply_list(settings, GJC_RULE_CUSTOM_DIRECTORY, GJC_SETTING_CUSTOM_DIRECTORIES, error));
    GJC_TRY(apply_list(settings, GJC_RULE_IGNORE, GJC_SETTING_IGNORED, error));
    GJC_TRY(apply_list(settings, GJC_RULE_INCLUDE, GJC_SETTING_INCLUDED, error));
    return apply_list(settings, GJC_RULE_DISABLE, GJC_SETTING_DISABLED, error);
}

static gjc_status apply_user_settings(gjc_plan *plan, const char *agent, enum gjc_author author,
                                      gjc_error **error)
{
    __attribute__((cleanup(clear_settings))) struct settings user = {.plan = plan, .author = author};
    GJC_TRY(load(&user, agent, "config.yml", error));
    /* When gjc finds no config.yml, it makes one from this file. */
    if (!user.files[0].tree.nodes)
        GJC_TRY(load(&user, agent, "settings.json", error));
    return apply(&user, error);
}

gjc_status gjc_settings_apply(gjc_plan *plan, gjc_error **error)
{
    GJC_TRY(apply_user_settings(plan, plan->agent, GJC_AUTHOR_USER, error));
    if (strcmp(plan->doubted_agent, plan->agent) != 0)
        GJC_TRY(apply_user_settings(plan, plan->doubted_agent, GJC_AUTHOR_DOUBTED, error));
    __attribute__((cleanup(clear_settings))) struct settings project = {.plan = plan,
                                                                        .author = GJC_AUTHOR_PROJECT};
    GJC_AUTO_FREE char *directory = NULL;
    GJC_TRY(gjc_paths_project(plan->directory, &directory, error));
    GJC_TRY(load(&project, directory, "settings.json", error));
    GJC_TRY(load(&project, directory, "config.yml", error));
    return apply(&project, error);
}
