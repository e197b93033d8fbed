#include "skills/record.h"

#include "base/path.h"
#include "base/text.h"
#include "os/system.h"
#include "skills/fields.h"
#include "skills/fold.h"
#include "skills/names.h"
#include "skills/recovery.h"

/* A skill with a longer name is skipped, because every glob is matched against the name. */
#define NAME_BYTES_MAX 1024

#define CUT_BY_COMMENT "loses the line from \" #\" on, which starts a comment; put it in quotes"

#define CODE_NAME(constant, text) text,
const char *const gjc_skill_code_names[] = {GJC_SKILL_CODES(CODE_NAME) NULL};

struct span {
    const char *text;
    size_t length;
};

bool gjc_origin_allows(const gjc_origin *origin, const char *path)
{
    return !origin->boundary || gjc_path_is_within(path, origin->boundary) ||
           (origin->second_boundary && gjc_path_is_within(path, origin->second_boundary));
}

void gjc_recorder_clear(gjc_recorder *recorder)
{
    gjc_buffer_clear(&recorder->record);
    gjc_buffer_clear(&recorder->name);
    gjc_buffer_clear(&recorder->warnings);
    gjc_yaml_clear(&recorder->tree);
}

static uint32_t add_folded(gjc_buffer *record, void (*fold)(gjc_buffer *, const char *, size_t),
                           struct span text)
{
    const size_t start = record->length;
    fold(record, text.text, text.length);
    gjc_buffer_add_char(record, '\0');
    return (uint32_t)start;
}

/* An escape can put a NUL into a scalar, which would cut a C string short. */
static void add_without_nul(gjc_buffer *out, const char *text, size_t length)
{
    for (const char *nul; (nul = memchr(text, '\0', length)) != NULL; text = nul + 1) {
        gjc_buffer_add(out, text, (size_t)(nul - text));
        gjc_buffer_add_text(out, "\xEF\xBF\xBD");
        length -= (size_t)(nul + 1 - text);
    }
    gjc_buffer_add(out, text, length);
}

static struct span span_of(const gjc_yaml *tree, const gjc_node *node)
{
    return (struct span){gjc_node_text(tree, node), node->length};
}

/* The header is built outside the buffer, because the buffer moves as it grows. */
static void begin(gjc_recorder *recorder, gjc_skill *header, enum gjc_found_kind kind, const char *path)
{
    memset(header, 0, sizeof *header);
    header->kind = (uint8_t)kind;
    gjc_buffer_set_length(&recorder->record, 0);
    gjc_buffer_add(&recorder->record, header, sizeof *header);
    header->path = gjc_buffer_add_string(&recorder->record, path, strlen(path));
}

static const gjc_skill *finish(gjc_recorder *recorder, gjc_skill *header)
{
    if (recorder->record.failed || recorder->name.failed || recorder->warnings.failed)
        return NULL;
    header->size = (uint32_t)recorder->record.length;
    return memcpy(recorder->record.data, header, sizeof *header);
}

const gjc_skill *gjc_recorder_folder(gjc_recorder *recorder, const char *path)
{
    gjc_skill header;
    begin(recorder, &header, GJC_FOUND_FOLDER, path);
    return finish(recorder, &header);
}

const gjc_skill *gjc_recorder_skipped(gjc_recorder *recorder, const char *path, enum gjc_skill_code code,
                                      const char *format, ...)
{
    gjc_skill header;
    begin(recorder, &header, GJC_FOUND_SKIPPED, path);
    header.code = (uint8_t)code;
    header.text = (uint32_t)recorder->record.length;
    va_list arguments;
    va_start(arguments, format);
    gjc_buffer_vformat(&recorder->record, format, arguments);
    va_end(arguments);
    gjc_buffer_add_char(&recorder->record, '\0');
    return finish(recorder, &header);
}

const gjc_skill *gjc_recorder_refusal(gjc_recorder *recorder, const char *path, gjc_os_result result)
{
    char space[128];
    if (gjc_os_is(result, GJC_OS_NO_MEMORY))
        return NULL;
    if (gjc_os_is(result, GJC_OS_ABSENT))
        return gjc_recorder_skipped(recorder, path, GJC_CODE_DANGLING_LINK, "it is a dangling symlink");
    if (gjc_os_is(result, GJC_OS_NOT_DIRECTORY))
        return gjc_recorder_skipped(recorder, path, GJC_CODE_WRONG_TYPE, "it is not a directory");
    return gjc_recorder_skipped(recorder, path, GJC_CODE_UNREADABLE, "it cannot be read (%s)",
                                gjc_os_error_text(gjc_os_native_code(result), space, sizeof space));
}

const gjc_skill *gjc_recorder_outside(gjc_recorder *recorder, const char *path, const char *boundary)
{
    return gjc_recorder_skipped(recorder, path, GJC_CODE_OUTSIDE_PROJECT, "it leads outside %s", boundary);
}

__attribute__((format(printf, 3, 4))) static void warn(gjc_recorder *recorder, enum gjc_skill_code code,
                                                       const char *format, ...)
{
    gjc_buffer_add_char(&recorder->warnings, (char)code);
    va_list arguments;
    va_start(arguments, format);
    gjc_buffer_vformat(&recorder->warnings, format, arguments);
    va_end(arguments);
    gjc_buffer_add_char(&recorder->warnings, '\0');
}

static void add_name(gjc_buffer *record, gjc_skill *header, struct span name, bool is_plain)
{
    header->name = gjc_buffer_add_string(record, name.text, name.length);
    header->order = is_plain ? header->name : add_folded(record, gjc_fold_lower, name);
    header->identity = is_plain ? header->name : add_folded(record, gjc_fold_identity, name);
}

static void add_directory(gjc_buffer *record, gjc_skill *header, const char *path)
{
    header->directory = gjc_buffer_add_string(record, path, gjc_path_parent_length(path, strlen(path)));
}

static struct span directory_name(const char *path)
{
    const size_t length = gjc_path_parent_length(path, strlen(path));
    const size_t start = gjc_path_name_start(path, length);
    return (struct span){path + start, length - start};
}

const gjc_skill *gjc_recorder_renamed(gjc_recorder *recorder, const gjc_skill *skill, const char *prefix,
                                      const char *own_name)
{
    gjc_skill header;
    memcpy(&header, skill, sizeof header);
    if (!header.given_name) {
        header.given_name = header.name;
        header.given_identity = header.identity;
    }
    gjc_buffer *name = &recorder->name;
    gjc_buffer_set_length(name, 0);
    if (prefix) {
        gjc_buffer_add_as_utf8(name, prefix, strlen(prefix));
        gjc_buffer_add_char(name, ':');
    }
    gjc_buffer_add_as_utf8(name, own_name, strlen(own_name));
    gjc_buffer_set_length(&recorder->record, 0);
    gjc_buffer_add(&recorder->record, skill, skill->size);
    if (!name->failed)
        add_name(&recorder->record, &header, (struct span){name->data, name->length}, false);
    return finish(recorder, &header);
}

const gjc_skill *gjc_recorder_bundled(gjc_recorder *recorder, const char *name, const char *description,
                                      const char *body)
{
    GJC_AUTO_FREE char *path =
        gjc_text_format("embedded:gjc/skills/%s%c" GJC_SKILL_FILE, name, GJC_FORMAT_SLASH);
    if (!path)
        return NULL;
    gjc_skill header;
    begin(recorder, &header, GJC_FOUND_SKILL, path);
    header.source = GJC_SOURCE_BUNDLED;
    add_directory(&recorder->record, &header, path);
    add_name(&recorder->record, &header, (struct span){name, strlen(name)}, false);
    header.description = gjc_buffer_add_string(&recorder->record, description, strlen(description));
    header.text_length = (uint32_t)strlen(body);
    header.text = gjc_buffer_add_string(&recorder->record, body, header.text_length);
    return finish(recorder, &header);
}

/* A number is the text that it was written as. */
static bool is_text(const gjc_node *node)
{
    return node && (node->type == GJC_NODE_TEXT || node->type == GJC_NODE_NUMBER);
}

static struct span text_of(const gjc_yaml *tree, const gjc_node *node)
{
    return is_text(node) ? span_of(tree, node) : (struct span){"", 0};
}

/* For the value of one of the fields, whose key is a scalar and so the node before it. */
static bool is_cut_by_comment(const gjc_node *value)
{
    return value && ((value[-1].syntax | value->syntax) & GJC_SYNTAX_COMMENT) &&
           value->style == GJC_STYLE_PLAIN;
}

static void record_name(gjc_recorder *recorder, gjc_skill *header, const gjc_node *node,
                        struct span directory, const char *plugin)
{
    gjc_buffer *name = &recorder->name;
    gjc_buffer_set_length(name, 0);
    if (plugin)
        gjc_buffer_format(name, "%s:", plugin);
    const size_t prefix = name->length;
    struct span given = text_of(&recorder->tree, node);
    gjc_text_trim(&given.text, &given.length);
    if (given.length > 0)
        add_without_nul(name, given.text, given.length);
    else
        gjc_buffer_add_as_utf8(name, directory.text, directory.length);
    if (name->failed)
        return;

    const struct span own = {name->data + prefix, name->length - prefix};
    const bool is_plain = gjc_name_is_plain(own.text, own.length);
    add_name(&recorder->record, header, (struct span){name->data, name->length}, is_plain && !plugin);
    const bool differs = given.length > 0 && !gjc_name_equals(&recorder->record, own.text, own.length,
                                                              directory.text, directory.length);
    if (node && node->type != GJC_NODE_NULL && !is_text(node))
        warn(recorder, GJC_CODE_IGNORED_VALUE, "its name is not text, so its directory's name is used");
    else if (is_cut_by_comment(node) && (given.length == 0 || differs))
        warn(recorder, GJC_CODE_CUT_NAME, "its name " CUT_BY_COMMENT);
    else if (!gjc_name_follows_syntax(own.text, own.length))
        warn(recorder, GJC_CODE_NAME_SYNTAX,
             "a name should be up to %d lowercase letters and digits, with single hyphens between",
             GJC_NAME_LENGTH_MAX);
    else if (differs)
        warn(recorder, GJC_CODE_NAME_MISMATCH, "its name differs from its directory's");
}

/* Such as "Use when: ...", which was the text's next line and lacks only its indentation. */
static bool is_followed_by_prose(const gjc_yaml *tree, const gjc_node *value)
{
    const gjc_node *key = gjc_node_after(value);
    return value->style == GJC_STYLE_PLAIN && key < gjc_node_after(tree->nodes) &&
           key->depth == value->depth && key->style == GJC_STYLE_PLAIN &&
           memchr(gjc_node_text(tree, key), ' ', key->length);
}

static bool is_description(const gjc_node *node)
{
    return node && node->type > GJC_NODE_FALSE && (!is_text(node) || node->length > 0);
}

static void record_description(gjc_recorder *recorder, gjc_skill *header, const gjc_fields *fields,
                               const char *otherwise)
{
    const gjc_node *node = fields->values[GJC_KEY_DESCRIPTION];
    if (!is_description(node)) {
        header->description = gjc_buffer_add_string(&recorder->record, otherwise, strlen(otherwise));
        warn(recorder, GJC_CODE_NO_DESCRIPTION, "it has no description, so its first line stands for one");
        return;
    }
    const struct span text = text_of(&recorder->tree, node);
    header->description = add_folded(&recorder->record, add_without_nul, text);
    if (!is_text(node))
        warn(recorder, GJC_CODE_IGNORED_VALUE,
             "its description is not text, so it is empty; put it in quotes");
    else if (is_cut_by_comment(node))
        warn(recorder, GJC_CODE_CUT_DESCRIPTION, "its description " CUT_BY_COMMENT);
    else if (!fields->has_invisible_key && is_followed_by_prose(&recorder->tree, node))
        warn(recorder, GJC_CODE_CUT_DESCRIPTION,
             "the line after its description is read as a key; if it is more text, put all of it in quotes");
    if (text.length > GJC_DESCRIPTION_LENGTH_MAX &&
        gjc_count_code_points(text.text, text.length) > GJC_DESCRIPTION_LENGTH_MAX)
        warn(recorder, GJC_CODE_LONG_DESCRIPTION, "its description is longer than %d characters",
             GJC_DESCRIPTION_LENGTH_MAX);
}

/* A comment on a line of its own is usual among a list's items. */
static bool has_cut_condition(const gjc_node *value)
{
    for (const gjc_node *item = value; item < gjc_node_after(value); item++)
        if (item->style == GJC_STYLE_PLAIN &&
            ((item->syntax | (item == value ? value[-1].syntax : 0)) & GJC_SYNTAX_SAME_LINE_COMMENT))
            return true;
    return false;
}

static void record_conditions(gjc_recorder *recorder, gjc_skill *header, const gjc_fields *fields)
{
    gjc_buffer *record = &recorder->record;
    uint32_t offset = (uint32_t)record->length;
    bool has_other = false;
    bool is_cut = false;
    for (size_t key = GJC_KEY_GLOBS; key < GJC_KEY_COUNT; key++) {
        const gjc_node *value = fields->values[key];
        is_cut |= value && key != GJC_KEY_GLOBS && has_cut_condition(value);
        if (!value || value->type == GJC_NODE_NULL)
            continue;
        for (const gjc_node *item = value + (value->type == GJC_NODE_LIST); item < gjc_node_after(value);
             item = gjc_node_after(item)) {
            if (item->type == GJC_NODE_TEXT) {
                (void)add_folded(record, add_without_nul, span_of(&recorder->tree, item));
                header->condition_count++;
            } else {
                has_other = true;
            }
        }
    }
    if (has_other)
        warn(recorder, GJC_CODE_IGNORED_VALUE,
             "a glob or condition is not text, so it is left out; put it in quotes");
    if (is_cut)
        warn(recorder, GJC_CODE_IGNORED_VALUE, "a condition " CUT_BY_COMMENT);
    header->conditions = (uint32_t)record->length;
    for (size_t i = 0; i < header->condition_count && !record->failed; i++) {
        const size_t length = strlen(record->data + offset);
        gjc_buffer_add(record, &offset, sizeof offset);
        offset += (uint32_t)length + 1;
    }
}

/* Most of a frontmatter is its description, which is stored only once if it appears there verbatim. */
static void record_yaml(gjc_buffer *record, gjc_skill *header, struct span yaml, struct span description)
{
    const char *end = yaml.text + yaml.length;
    const size_t sought = 16; /* memmem() is slow to prepare for a long text */
    const char *found =
        description.length >= sought ? memmem(yaml.text, yaml.length, description.text, sought) : NULL;
    if (found && (size_t)(end - found) >= description.length &&
        memcmp(found, description.text, description.length) == 0)
        header->gap = (uint32_t)(found - yaml.text);
    const char *rest = yaml.text + (header->gap ? header->gap + description.length : 0);
    header->text = (uint32_t)record->length;
    header->text_length = header->gap + (uint32_t)(end - rest);
    gjc_buffer_add(record, yaml.text, header->gap);
    (void)gjc_buffer_add_string(record, rest, (size_t)(end - rest));
}

static const char *about_stray_lines(const gjc_recovery *recovery)
{
    return recovery->has_stray_line ? "; a line with no key and no indentation is ignored" : "";
}

static void warn_about_yaml(gjc_recorder *recorder, const gjc_fields *fields, const gjc_recovery *recovery)
{
    if (recovery->raw_key[0])
        warn(recorder, GJC_CODE_RECOVERED_YAML,
             "its frontmatter is not valid YAML (line %zu: %s), so \"%s\" is read as plain text%s",
             recovery->line, recovery->problem, recovery->raw_key, about_stray_lines(recovery));
    else if (recovery->problem)
        warn(recorder, GJC_CODE_RECOVERED_YAML, "its frontmatter is not valid YAML (line %zu: %s)%s",
             recovery->line, recovery->problem, about_stray_lines(recovery));
    if (fields->has_invisible_key)
        warn(recorder, GJC_CODE_IGNORED_VALUE,
             "a line that starts with a no-break space or another invisible character is ignored");
    unsigned syntax = 0;
    for (size_t key = 0; recorder->tree.has_disputed_syntax && key < GJC_KEY_COUNT; key++)
        syntax |= fields->values[key] ? gjc_node_syntax(fields->values[key]) : 0;
    if (syntax & GJC_SYNTAX_TAG)
        warn(recorder, GJC_CODE_IGNORED_VALUE,
             "a value starts with \"!\", so its first word is dropped as a tag; put it in quotes");
    if (syntax & GJC_SYNTAX_ANCHOR)
        warn(recorder, GJC_CODE_IGNORED_VALUE,
             "a value starts with \"&\", so its first word is dropped as an anchor; put it in quotes");
    if (fields->repeated)
        warn(recorder, GJC_CODE_REPEATED_KEY, "the key \"%s\" stands twice, and only one counts",
             fields->repeated);
    const gjc_node *enabled = fields->values[GJC_KEY_ENABLED];
    if (enabled && enabled->type > GJC_NODE_TRUE)
        warn(recorder, GJC_CODE_IGNORED_VALUE,
             "\"enabled\" is neither true nor false, and only false disables it");
    const gjc_node *hide = fields->values[GJC_KEY_HIDE];
    if (hide && hide->type > GJC_NODE_TRUE)
        warn(recorder, GJC_CODE_IGNORED_VALUE, "\"hide\" is neither true nor false, and only true hides it");
}

/* Claude Code takes these words for true, in any letter case. */
static bool is_affirmed(const gjc_yaml *tree, const gjc_node *value)
{
    static const char *const words[] = {"true", "yes", "on", "1"};
    for (size_t i = 0; value && i < GJC_COUNT(words); i++)
        if (gjc_text_equals_any_case(gjc_node_text(tree, value), words[i]))
            return true;
    return false;
}

static const gjc_skill *record_skill(gjc_recorder *recorder, const gjc_origin *origin, const char *path,
                                     const char *found_at, struct span yaml, const gjc_fields *fields)
{
    gjc_buffer *record = &recorder->record;
    gjc_skill header;
    begin(recorder, &header, GJC_FOUND_SKILL, path);
    header.source = (uint8_t)origin->source;
    header.is_linked = found_at != path;
    header.is_confined = origin->boundary != NULL;
    header.is_hidden = fields->values[GJC_KEY_HIDE] && fields->values[GJC_KEY_HIDE]->type == GJC_NODE_TRUE;
    header.is_user_only = is_affirmed(&recorder->tree, fields->values[GJC_KEY_USER_ONLY]);
    header.is_hidden |= header.is_user_only;
    add_directory(record, &header, path);
    record_name(recorder, &header, fields->values[GJC_KEY_NAME], directory_name(found_at), origin->plugin);
    record_description(recorder, &header, fields, origin->description);
    record_conditions(recorder, &header, fields);
    record_yaml(record, &header, yaml, text_of(&recorder->tree, fields->values[GJC_KEY_DESCRIPTION]));
    if (recorder->warnings.length > 0)
        header.warnings = gjc_buffer_add_string(record, recorder->warnings.data, recorder->warnings.length);
    return finish(recorder, &header);
}

static const gjc_skill *record_undescribed(gjc_recorder *recorder, const char *path,
                                           const gjc_node *description, const gjc_recovery *recovery)
{
    const char *about_comment =
        is_cut_by_comment(description) ? "; \"#\" starts a comment unless it is in quotes" : "";
    if (recovery->problem)
        return gjc_recorder_skipped(recorder, path, GJC_CODE_NO_DESCRIPTION,
                                    "it has no description, and is not valid YAML (line %zu: %s)%s%s",
                                    recovery->line, recovery->problem, about_stray_lines(recovery),
                                    about_comment);
    if (recorder->tree.count == 1)
        return gjc_recorder_skipped(
            recorder, path, GJC_CODE_NO_DESCRIPTION,
            "it has no description; its frontmatter is empty, for the second line of \"---\" ends it");
    return gjc_recorder_skipped(recorder, path, GJC_CODE_NO_DESCRIPTION, "it has no description%s",
                                about_comment);
}

/* Lets a file that is skipped be found by the name that it gives itself. */
static const gjc_skill *add_given_name(gjc_recorder *recorder, const gjc_skill *skipped, const gjc_node *name)
{
    if (!skipped || !is_text(name) || name->length > NAME_BYTES_MAX)
        return skipped;
    gjc_skill header;
    memcpy(&header, skipped, sizeof header);
    struct span given = span_of(&recorder->tree, name);
    gjc_text_trim(&given.text, &given.length);
    header.name = add_folded(&recorder->record, add_without_nul, given);
    return finish(recorder, &header);
}

const gjc_skill *gjc_recorder_frontmatter(gjc_recorder *recorder, const gjc_origin *origin, const char *path,
                                          const char *found_at, const char *yaml, size_t length,
                                          size_t first_line)
{
    gjc_recovery recovery;
    const gjc_status status = gjc_recovery_read(&recorder->tree, yaml, length, &recovery);
    if (status == GJC_ERR_LIMIT)
        return gjc_recorder_skipped(recorder, path, GJC_CODE_LIMIT, "its frontmatter is past a limit: %s",
                                    recorder->tree.problem);
    if (status != GJC_OK)
        return NULL;
    recovery.line += first_line - 1;

    const gjc_fields fields = gjc_fields_find(&recorder->tree);
    const gjc_node *enabled = fields.values[GJC_KEY_ENABLED];
    const gjc_node *description = fields.values[GJC_KEY_DESCRIPTION];
    const gjc_node *name = fields.values[GJC_KEY_NAME];
    if (enabled && enabled->type == GJC_NODE_FALSE)
        return add_given_name(
            recorder,
            gjc_recorder_skipped(recorder, path, GJC_CODE_DISABLED, "it is disabled by \"enabled: false\""),
            name);
    if (description && description->style == GJC_STYLE_UNCLOSED)
        return add_given_name(
            recorder,
            gjc_recorder_skipped(recorder, path, GJC_CODE_INVALID_YAML,
                                 "its description has no closing quote, which is not valid YAML"),
            name);
    if (!is_description(description) && !origin->description)
        return add_given_name(recorder, record_undescribed(recorder, path, description, &recovery), name);

    if (is_text(name) && name->length > NAME_BYTES_MAX)
        return gjc_recorder_skipped(recorder, path, GJC_CODE_LIMIT,
                                    "its name is longer than the limit of %d bytes", NAME_BYTES_MAX);

    gjc_buffer_set_length(&recorder->warnings, 0);
    warn_about_yaml(recorder, &fields, &recovery);
    return record_skill(recorder, origin, path, found_at, (struct span){yaml, length}, &fields);
}
