#include "skills/settings_file.h"

#include "base/error.h"
#include "base/text.h"
#include "skills/json_comments.h"

const char *const gjc_setting_names[GJC_SETTING_COUNT] = {
    [GJC_SETTING_SECTION] = "skills",
    [GJC_SETTING_ENABLED] = "skills.enabled",
    [GJC_SETTING_TRUST_PROJECT] = "skills.trustProjectSkills",
    [GJC_SETTING_TRUST_USER] = "skills.trustUserSkills",
    [GJC_SETTING_OLD_TRUST_PROJECT] = "skills.enablePiProject",
    [GJC_SETTING_OLD_TRUST_USER] = "skills.enablePiUser",
    [GJC_SETTING_CUSTOM_DIRECTORIES] = "skills.customDirectories",
    [GJC_SETTING_IGNORED] = "skills.ignoredSkills",
    [GJC_SETTING_INCLUDED] = "skills.includeSkills",
    [GJC_SETTING_DISABLED] = "disabledExtensions",
};

struct file {
    gjc_plan *plan;
    const char *path;
    size_t counts[GJC_SETTING_COUNT];
};

/* A setting's key inside the section, or NULL if it lies at the top. */
static const char *inner_name(enum gjc_setting setting)
{
    const char *dot = strchr(gjc_setting_names[setting], '.');
    return dot ? dot + 1 : NULL;
}

/* A hyphen or underscore may stand between letters. At either end it is how people switch a key off. */
static bool spells(const char *key, const char *name)
{
    for (const char *start = key;; key++, name++) {
        key += (*key == '-' || *key == '_') && key > start && key[1];
        if (!*key || gjc_ascii_lower(*key) != gjc_ascii_lower(*name))
            return *key == *name;
    }
}

/* The next letter but "d" and "s", or 0 at the word's end. */
static char next_significant_letter(const char **word)
{
    while (**word && **word != ':') {
        const char letter = gjc_ascii_lower(*(*word)++);
        if (letter >= 'a' && letter <= 'z' && letter != 'd' && letter != 's')
            return letter;
    }
    return '\0';
}

bool gjc_settings_resembles(const char *a, const char *b)
{
    for (char letter; (letter = next_significant_letter(&a)) == next_significant_letter(&b);)
        if (!letter)
            return true;
    return false;
}

/* The last key with the exact spelling wins, then the last with another, then one that is merged in. */
static const gjc_node *member(const gjc_yaml *tree, const gjc_node *map, const char *name)
{
    if (!map || map->type != GJC_NODE_MAP)
        return NULL;
    const gjc_node *exact = NULL;
    const gjc_node *similar = NULL;
    const gjc_node *inherited = NULL;
    for (const gjc_node *key = map + 1, *end; key < gjc_node_after(map); key = end) {
        const gjc_node *value = gjc_node_after(key);
        end = gjc_node_after(value);
        if (strcmp(gjc_node_text(tree, key), name) == 0)
            exact = value;
        else if (spells(gjc_node_text(tree, key), name))
            similar = value;
        for (const gjc_node *merged = gjc_node_merged(tree, key, value); merged && merged < end && !inherited;
             merged = gjc_node_after(merged))
            inherited = member(tree, merged, name);
    }
    return exact ? exact : similar ? similar : inherited;
}

static bool is_set(const gjc_node *value)
{
    return value && value->type != GJC_NODE_NULL;
}

const gjc_node *gjc_settings_file_get(const gjc_yaml *tree, enum gjc_setting setting)
{
    const char *inner = inner_name(setting);
    const gjc_node *section =
        inner ? member(tree, tree->nodes, gjc_setting_names[GJC_SETTING_SECTION]) : NULL;
    const gjc_node *nested = inner ? member(tree, section, inner) : NULL;
    const gjc_node *dotted = is_set(nested) ? NULL : member(tree, tree->nodes, gjc_setting_names[setting]);
    const gjc_node *value = dotted ? dotted : nested;
    return is_set(value) || setting == GJC_SETTING_ENABLED ? value : NULL;
}

/* gjc has many other settings, so an unknown key is reported only if it closely resembles one of ours. */
static gjc_status report_near_miss(const struct file *file, const char *key, gjc_error **error)
{
    for (enum gjc_setting each = 0; each < GJC_SETTING_COUNT; each++) {
        const char *name = gjc_setting_names[each];
        const char *inner = inner_name(each);
        if (gjc_settings_resembles(key, name) || (inner && gjc_settings_resembles(key, inner)))
            return gjc_plan_report(file->plan, error, GJC_CODE_BAD_SETTING, file->path,
                                   "the key \"%s\" is ignored; it may be meant as %s%s: %s", key, name,
                                   inner ? ", nested in \"skills\"" : ", at the top level", file->path);
    }
    return GJC_OK;
}

/* Finds the setting that a key is, or GJC_SETTING_COUNT. Someone who adds a second "skills:" to the file, or
 * loses a line's indentation, must learn that an exclusion is gone. */
static gjc_status check_key(struct file *file, const char *key, bool is_inner, enum gjc_setting *setting,
                            gjc_error **error)
{
    for (*setting = 0; *setting < GJC_SETTING_COUNT; ++*setting) {
        const char *name = is_inner ? inner_name(*setting) : gjc_setting_names[*setting];
        if (name && spells(key, name))
            return ++file->counts[*setting] != 2
                       ? GJC_OK
                       : gjc_plan_report(file->plan, error, GJC_CODE_BAD_SETTING, file->path,
                                         "the key \"%s\" stands twice, and only one counts: %s",
                                         gjc_setting_names[*setting], file->path);
    }
    return report_near_miss(file, key, error);
}

static gjc_status check_map(struct file *file, const gjc_yaml *tree, const gjc_node *map, gjc_error **error)
{
    const bool is_inner = map != tree->nodes;
    for (const gjc_node *key = map + 1; key < gjc_node_after(map);
         key = gjc_node_after(gjc_node_after(key))) {
        const gjc_node *value = gjc_node_after(key);
        /* To YAML, a line that is indented with them is a valid key at the top, which would be ignored. */
        if (!is_inner && gjc_text_starts_with(gjc_node_text(tree, key), "\xC2\xA0"))
            return gjc_fail(error, GJC_ERR_CORRUPT, file->path, "%s is indented with no-break spaces",
                            file->path);
        enum gjc_setting setting;
        GJC_TRY(check_key(file, gjc_node_text(tree, key), is_inner, &setting, error));
        if (setting == GJC_SETTING_SECTION && value->type == GJC_NODE_MAP)
            GJC_TRY(check_map(file, tree, value, error));
        else if (setting < GJC_SETTING_COUNT && (gjc_node_syntax(value) & GJC_SYNTAX_TAG))
            GJC_TRY(gjc_plan_report(
                file->plan, error, GJC_CODE_BAD_SETTING, file->path,
                "a value of %s starts with ! and so loses its first word; it needs quotes: %s",
                gjc_setting_names[setting], file->path));
    }
    return GJC_OK;
}

static gjc_status fail_yaml(const gjc_yaml *tree, gjc_status status, const char *path, gjc_error **error)
{
    if (status == GJC_ERR_NO_MEMORY)
        return gjc_fail_memory(error);
    if (status == GJC_ERR_LIMIT)
        return gjc_fail(error, status, path, "%s is past a limit at line %zu: %s", path, tree->problem_line,
                        tree->problem);
    /* To YAML such a glob is an alias, with an unknown name or none. */
    return gjc_fail(error, status, path, "%s is not valid YAML at line %zu: %s%s", path, tree->problem_line,
                    tree->problem, tree->problem_is_alias ? "; a glob that starts with * needs quotes" : "");
}

static gjc_status parse_yaml(const struct file *file, const gjc_buffer *content, gjc_yaml *tree,
                             gjc_error **error)
{
    const gjc_status status = gjc_yaml_reset(tree)
                                  ? gjc_yaml_add_document(tree, content->data, content->length)
                                  : GJC_ERR_NO_MEMORY;
    return status == GJC_OK ? GJC_OK : fail_yaml(tree, status, file->path, error);
}

static gjc_status parse_json(const struct file *file, gjc_buffer *content, gjc_yaml *tree, gjc_error **error)
{
    GJC_AUTO_JSON root = NULL;
    if (content->length > 0)
        gjc_json_blank_comments(content->data, content->length);
    GJC_TRY(gjc_plan_parse_json(content, file->path, &root, error));
    if (!json_is_object(root))
        return gjc_fail(error, GJC_ERR_CORRUPT, file->path, "%s must hold an object of settings", file->path);
    if (!gjc_yaml_from_json(tree, root))
        return gjc_fail_memory(error);
    json_decref(GJC_TAKE(root));

    /* The first parse silently dropped duplicate keys, so look for them separately. */
    json_error_t repeat;
    const gjc_status status = gjc_json_load(content->data, content->length,
                                            JSON_DECODE_INT_AS_REAL | JSON_REJECT_DUPLICATES, &root, &repeat);
    if (status == GJC_ERR_NO_MEMORY)
        return gjc_fail_memory(error);
    return status == GJC_OK ? GJC_OK
                            : gjc_plan_report(file->plan, error, GJC_CODE_BAD_SETTING, file->path,
                                              "a key stands twice at line %d, and only the last counts: %s",
                                              repeat.line, file->path);
}

gjc_status gjc_settings_file_read(gjc_plan *plan, const char *path, int32_t source, gjc_yaml *tree,
                                  gjc_error **error)
{
    struct file file = {.plan = plan, .path = path};
    GJC_AUTO_BUFFER content = {0};
    bool exists = false;
    GJC_TRY(gjc_plan_read(plan, path, source, GJC_SETTINGS_MAX, &content, &exists, error));
    if (!exists)
        return GJC_OK;
    GJC_TRY(gjc_text_ends_with(path, ".yml") ? parse_yaml(&file, &content, tree, error)
                                             : parse_json(&file, &content, tree, error));
    GJC_TRY(check_map(&file, tree, tree->nodes, error));
    const gjc_node *section = gjc_settings_file_get(tree, GJC_SETTING_SECTION);
    if (section && section->type != GJC_NODE_MAP)
        return gjc_fail(error, GJC_ERR_CORRUPT, path, "\"skills\" in %s must hold keys and values", path);
    return GJC_OK;
}
