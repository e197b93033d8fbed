#include "skills/settings_file.h"

#include "base/error.h"
#include "base/text.h"
#include "skills/fold.h"
#include "skills/yaml.h"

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
        if (!*key || gjc_fold_ascii(*key) != gjc_fold_ascii(*name))
            return *key == *name;
    }
}

/* The next letter but "d" and "s", or 0 at the word's end. */
static char next_telling_letter(const char **word)
{
    while (**word && **word != ':') {
        const char letter = gjc_fold_ascii(*(*word)++);
        if (letter >= 'a' && letter <= 'z' && letter != 'd' && letter != 's')
            return letter;
    }
    return '\0';
}

bool gjc_settings_resembles(const char *a, const char *b)
{
    for (char letter; (letter = next_telling_letter(&a)) == next_telling_letter(&b);)
        if (!letter)
            return true;
    return false;
}

/* A null counts as unset. */
static json_t *member(json_t *object, const char *name)
{
    json_t *value = json_object_get(object, name);
    for (void *each = json_object_iter(object); each && !value; each = json_object_iter_next(object, each))
        if (spells(json_object_iter_key(each), name))
            value = json_object_iter_value(each);
    return json_is_null(value) ? NULL : value;
}

json_t *gjc_settings_file_get(json_t *root, enum gjc_setting setting)
{
    const char *inner = inner_name(setting);
    json_t *value = inner ? member(member(root, gjc_setting_names[GJC_SETTING_SECTION]), inner) : NULL;
    return value ? value : member(root, gjc_setting_names[setting]);
}

/* gjc has many other settings, so an unknown key is reported only if it is all but one of ours. */
static gjc_status note_near_miss(const struct file *file, const char *key, gjc_error **error)
{
    for (enum gjc_setting each = 0; each < GJC_SETTING_COUNT; each++) {
        const char *name = gjc_setting_names[each];
        const char *inner = inner_name(each);
        if (gjc_settings_resembles(key, name) || (inner && gjc_settings_resembles(key, inner)))
            return gjc_plan_note(file->plan, error, GJC_CODE_BAD_SETTING, file->path,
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
                       : gjc_plan_note(file->plan, error, GJC_CODE_BAD_SETTING, file->path,
                                       "the key \"%s\" stands twice, and only one counts: %s",
                                       gjc_setting_names[*setting], file->path);
    }
    return note_near_miss(file, key, error);
}

static gjc_status check_object(struct file *file, json_t *object, bool is_inner, gjc_error **error)
{
    for (void *each = json_object_iter(object); each; each = json_object_iter_next(object, each)) {
        enum gjc_setting setting;
        GJC_TRY(check_key(file, json_object_iter_key(each), is_inner, &setting, error));
        if (setting == GJC_SETTING_SECTION)
            GJC_TRY(check_object(file, json_object_iter_value(each), true, error));
    }
    return GJC_OK;
}

/* Only the tree has a repeated key, and the spelling of a name such as 007, which it is made to keep. */
static gjc_status check_map(struct file *file, const gjc_yaml *tree, gjc_node *map, gjc_error **error)
{
    for (gjc_node *key = map + 1, *end; key < gjc_node_after(map); key = end) {
        gjc_node *value = key + key->size;
        end = value + value->size;
        enum gjc_setting setting;
        GJC_TRY(check_key(file, gjc_node_text(tree, key), map != tree->nodes, &setting, error));
        if (setting == GJC_SETTING_SECTION && value->type == GJC_NODE_MAP)
            GJC_TRY(check_map(file, tree, value, error));
        else if (setting < GJC_SETTING_COUNT && (gjc_node_slips(value) & GJC_SLIP_TAG))
            GJC_TRY(
                gjc_plan_note(file->plan, error, GJC_CODE_BAD_SETTING, file->path,
                              "a value of %s starts with ! and so loses its first word; it needs quotes: %s",
                              gjc_setting_names[setting], file->path));
        for (; setting >= GJC_SETTING_IGNORED && setting < GJC_SETTING_COUNT && value < end; value++)
            if (value->type == GJC_NODE_NUMBER)
                value->type = GJC_NODE_TEXT;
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
    const bool is_alias = strstr(tree->problem, "an alias") || strstr(tree->problem, "expected alphabetic");
    return gjc_fail(error, status, path, "%s is not valid YAML at line %zu: %s%s", path, tree->problem_line,
                    tree->problem, is_alias ? "; a glob that starts with * needs quotes" : "");
}

static gjc_status parse_yaml(struct file *file, const gjc_buffer *content, json_t **root, gjc_error **error)
{
    GJC_AUTO_YAML tree = {0};
    const gjc_status status = gjc_yaml_reset(&tree)
                                  ? gjc_yaml_add_document(&tree, content->data, content->length)
                                  : GJC_ERR_NO_MEMORY;
    if (status != GJC_OK)
        return fail_yaml(&tree, status, file->path, error);
    GJC_TRY(check_map(file, &tree, tree.nodes, error));
    bool is_lossy = false;
    *root = gjc_yaml_to_json(&tree, &is_lossy);
    return *root ? GJC_OK : gjc_fail_memory(error);
}

static gjc_status parse_json(struct file *file, const gjc_buffer *content, json_t **root, gjc_error **error)
{
    GJC_TRY(gjc_json_parse(content->data, content->length, file->path, root, error));
    /* Of two keys with one spelling, that parse has kept no trace of the first. */
    GJC_AUTO_JSON again = NULL;
    json_error_t repeat;
    const gjc_status status = gjc_json_load(
        content->data, content->length, JSON_DECODE_INT_AS_REAL | JSON_REJECT_DUPLICATES, &again, &repeat);
    if (status == GJC_ERR_NO_MEMORY)
        return gjc_fail_memory(error);
    if (status != GJC_OK)
        GJC_TRY(gjc_plan_note(file->plan, error, GJC_CODE_BAD_SETTING, file->path,
                              "a key stands twice at line %d, and only the last counts: %s", repeat.line,
                              file->path));
    return check_object(file, *root, false, error);
}

static gjc_status check_shape(json_t *root, const char *path, gjc_error **error)
{
    if (!json_is_object(root))
        return gjc_fail(error, GJC_ERR_CORRUPT, path, "%s must hold an object of settings", path);
    /* To YAML, a line that is indented with them is a valid key at the top, which would be ignored. */
    for (void *each = json_object_iter(root); each; each = json_object_iter_next(root, each))
        if (gjc_text_starts_with(json_object_iter_key(each), "\xC2\xA0"))
            return gjc_fail(error, GJC_ERR_CORRUPT, path, "%s is indented with no-break spaces", path);
    const json_t *section = gjc_settings_file_get(root, GJC_SETTING_SECTION);
    if (section && !json_is_object(section))
        return gjc_fail(error, GJC_ERR_CORRUPT, path, "\"skills\" in %s must hold keys and values", path);
    return GJC_OK;
}

gjc_status gjc_settings_file_read(gjc_plan *plan, const char *path, json_t **root, gjc_error **error)
{
    struct file file = {.plan = plan, .path = path};
    GJC_AUTO_BUFFER content = {0};
    GJC_AUTO_JSON parsed = NULL;
    bool exists = false;
    GJC_TRY(gjc_plan_read(plan, path, GJC_SETTINGS_MAX, &content, &exists, error));
    if (exists) {
        GJC_TRY(gjc_text_ends_with(path, ".yml") ? parse_yaml(&file, &content, &parsed, error)
                                                 : parse_json(&file, &content, &parsed, error));
        GJC_TRY(check_shape(parsed, path, error));
    }
    *root = GJC_TAKE(parsed);
    return GJC_OK;
}
