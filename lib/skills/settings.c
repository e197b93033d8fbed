/* gjc's settings. The user's and the project's are applied one after the other, and each can only narrow. */
#include "base/error.h"
#include "base/json_number.h"
#include "base/text.h"
#include "paths/paths.h"
#include "skills/fold.h"
#include "skills/plan.h"

#define SECTION "skills"
#define DISABLED_PREFIX "skill:"

/* One author's files. A later one overrides an earlier one, key by key. */
struct settings {
    gjc_plan *plan;
    enum gjc_author author;
    size_t count;
    struct {
        const char *path;
        json_t *root;
    } files[2];
};

struct setting {
    const char *name;
    const char *path;
    json_t *value; /* NULL if it is unset */
};

static void clear_settings(struct settings *settings)
{
    for (size_t i = 0; i < settings->count; i++)
        json_decref(settings->files[i].root);
}

/* A null counts as unset, and a key in another letter case as the key. */
static json_t *member(json_t *object, const char *key)
{
    json_t *value = json_object_get(object, key);
    for (void *each = json_object_iter(object); each && !value; each = json_object_iter_next(object, each))
        if (gjc_fold_equals_ascii(json_object_iter_key(each), key))
            value = json_object_iter_value(each);
    return json_is_null(value) ? NULL : value;
}

/* "skills.enabled" is looked for in the section, and then as it is spelled. */
static struct setting find(const struct settings *settings, const char *name)
{
    const char *dot = strchr(name, '.');
    for (size_t i = settings->count; i-- > 0;) {
        json_t *root = settings->files[i].root;
        json_t *value = dot ? member(member(root, SECTION), dot + 1) : NULL;
        if (value || (value = member(root, name)) != NULL)
            return (struct setting){name, settings->files[i].path, value};
    }
    return (struct setting){0};
}

static gjc_status load(struct settings *settings, const char *directory, const char *name, gjc_error **error)
{
    const char *path = NULL;
    json_t *root = NULL;
    GJC_TRY(gjc_plan_keep(settings->plan, gjc_text_format("%s/%s", directory, name), &path, error));
    GJC_TRY(gjc_plan_read(settings->plan, path, GJC_SETTINGS_MAX, &root, error));
    settings->files[settings->count].path = path;
    settings->files[settings->count++].root = root;
    if (root && !json_is_object(root))
        return gjc_fail(error, GJC_ERR_CORRUPT, path, "%s must hold an object of settings", path);
    /* To YAML, a line that is indented with them is a valid key at the top, which would be ignored. */
    for (void *each = json_object_iter(root); each; each = json_object_iter_next(root, each))
        if (gjc_text_starts_with(json_object_iter_key(each), "\xC2\xA0"))
            return gjc_fail(error, GJC_ERR_CORRUPT, path, "%s is indented with no-break spaces", path);
    if (member(root, SECTION) && !json_is_object(member(root, SECTION)))
        return gjc_fail(error, GJC_ERR_CORRUPT, path, "\"" SECTION "\" in %s must hold keys and values",
                        path);
    return GJC_OK;
}

/* Anything but true closes the level, since "no" and "off" are text in YAML 1.2. */
static gjc_status apply_switch(const struct settings *settings, int32_t source, const char *name,
                               const char *old_name, gjc_error **error)
{
    struct setting setting = find(settings, name);
    if (!setting.value && old_name)
        setting = find(settings, old_name);
    if (!setting.value || json_is_true(setting.value))
        return GJC_OK;
    gjc_plan_close(settings->plan, source, setting.name, setting.path);
    return json_is_false(setting.value)
               ? GJC_OK
               : gjc_plan_note(settings->plan, error, GJC_CODE_BAD_SETTING, setting.path,
                               "%s is neither true nor false, so it counts as false: %s", setting.name,
                               setting.path);
}

static gjc_status apply_item(const struct settings *settings, const struct setting *setting, int32_t kind,
                             const json_t *item, gjc_error **error)
{
    GJC_AUTO_BUFFER number = {0};
    if (json_is_number(item) && kind != GJC_RULE_CUSTOM_DIRECTORY)
        gjc_buffer_add_number(&number, json_number_value(item));
    if (number.failed)
        return gjc_fail_memory(error);
    const char *text = number.data ? number.data : gjc_json_as_text(item);
    if (!text)
        return kind == GJC_RULE_CUSTOM_DIRECTORY
                   ? GJC_OK
                   : gjc_plan_note(settings->plan, error, GJC_CODE_BAD_SETTING, setting->path,
                                   "an item of %s is not text, and is ignored: %s", setting->name,
                                   setting->path);
    if (kind == GJC_RULE_DISABLE && !gjc_text_starts_with(text, DISABLED_PREFIX))
        return GJC_OK;

    GJC_AUTO(gjc_error) failure = NULL;
    const gjc_status status =
        gjc_plan_add_rule(settings->plan, kind, settings->author,
                          text + (kind == GJC_RULE_DISABLE ? strlen(DISABLED_PREFIX) : 0), &failure);
    if (status == GJC_ERR_LIMIT)
        return gjc_fail(error, status, setting->path, "%s in %s: %s", setting->name, setting->path,
                        gjc_error_message(failure));
    return status == GJC_OK ? GJC_OK : gjc_error_forward(error, &failure);
}

/* One text stands for a list of it. */
static gjc_status apply_list(const struct settings *settings, int32_t kind, const char *name,
                             gjc_error **error)
{
    const struct setting setting = find(settings, name);
    if (json_is_string(setting.value))
        return json_string_length(setting.value) > 0
                   ? apply_item(settings, &setting, kind, setting.value, error)
                   : GJC_OK;
    if (setting.value && !json_is_array(setting.value))
        return gjc_fail(error, GJC_ERR_CORRUPT, setting.path, "%s in %s must be a list", name, setting.path);
    for (size_t i = 0; i < json_array_size(setting.value); i++)
        GJC_TRY(apply_item(settings, &setting, kind, json_array_get(setting.value, i), error));
    return GJC_OK;
}

static gjc_status apply(const struct settings *settings, gjc_error **error)
{
    GJC_TRY(apply_switch(settings, GJC_SOURCE_ALL, "skills.enabled", NULL, error));
    GJC_TRY(apply_switch(settings, GJC_SOURCE_PROJECT, "skills.trustProjectSkills", "skills.enablePiProject",
                         error));
    GJC_TRY(apply_switch(settings, GJC_SOURCE_USER, "skills.trustUserSkills", "skills.enablePiUser", error));
    GJC_TRY(apply_list(settings, GJC_RULE_CUSTOM_DIRECTORY, "skills.customDirectories", error));
    GJC_TRY(apply_list(settings, GJC_RULE_IGNORE, "skills.ignoredSkills", error));
    GJC_TRY(apply_list(settings, GJC_RULE_INCLUDE, "skills.includeSkills", error));
    return apply_list(settings, GJC_RULE_DISABLE, "disabledExtensions", error);
}

gjc_status gjc_settings_apply(gjc_plan *plan, gjc_error **error)
{
    __attribute__((cleanup(clear_settings))) struct settings user = {.plan = plan, .author = GJC_AUTHOR_USER};
    GJC_TRY(load(&user, plan->agent, "config.yml", error));
    GJC_TRY(apply(&user, error));

    __attribute__((cleanup(clear_settings))) struct settings project = {.plan = plan,
                                                                        .author = GJC_AUTHOR_PROJECT};
    GJC_AUTO_FREE char *directory = NULL;
    GJC_TRY(gjc_paths_project(plan->directory, &directory, error));
    GJC_TRY(load(&project, directory, "settings.json", error));
    GJC_TRY(load(&project, directory, "config.yml", error));
    return apply(&project, error);
}
