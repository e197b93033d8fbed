#include "skills/validation.h"

#include "base/map.h"
#include "base/text.h"
#include "skills/fence.h"
#include "skills/names.h"
#include "skills/yaml.h"

#define PROBLEMS_MAX 10000 /* of each severity; later ones are only counted */
#define COMPATIBILITY_LENGTH_MAX 500

#define ERROR(check, ...) \
    gjc_validation_report((check)->validation, GJC_SEVERITY_ERROR, (check)->line, __VA_ARGS__)
#define WARN(check, ...) \
    gjc_validation_report((check)->validation, GJC_SEVERITY_WARNING, (check)->line, __VA_ARGS__)

struct check {
    gjc_validation *validation;
    const gjc_yaml *tree;
    const char *directory;
    size_t first_line; /* of the YAML, in the file */
    size_t line;       /* that the next problem is on */
};

void gjc_validation_report(gjc_validation *validation, enum gjc_severity severity, size_t line,
                           const char *rule, const char *format, ...)
{
    const bool is_error = severity == GJC_SEVERITY_ERROR || validation->is_strict;
    if (++*(is_error ? &validation->errors : &validation->warnings) > PROBLEMS_MAX)
        return;
    GJC_AUTO_BUFFER message = {0};
    va_list arguments;
    va_start(arguments, format);
    gjc_buffer_vformat(&message, format, arguments);
    va_end(arguments);
    gjc_json_writer *writer = &validation->problems;
    writer->text.failed |= message.failed;
    gjc_json_begin_object(writer, NULL);
    gjc_json_path(writer, "path", validation->path);
    gjc_json_integer(writer, "line", (int64_t)line);
    gjc_json_text(writer, "rule", rule);
    gjc_json_text(writer, "severity", is_error ? "error" : "warning");
    gjc_json_text(writer, "message", message.data);
    gjc_json_end_object(writer);
}

/* Gives the trimmed text of a value that has from 1 to `most` characters, or NULL after reporting it. */
static const char *check_text(const struct check *check, const char *key, const gjc_node *value, size_t most,
                              size_t *length)
{
    const char *text = gjc_node_text(check->tree, value);
    *length = value->length;
    const size_t count = gjc_count_code_points(text, *length);
    gjc_text_trim(&text, length);
    if (value->type >= GJC_NODE_LIST) {
        ERROR(check, key, "\"%s\" must be text; put it in quotes", key);
    } else if (value->type == GJC_NODE_NULL || *length == 0) {
        ERROR(check, key, "\"%s\" must not be empty", key);
    } else if (count > most) {
        ERROR(check, key, "\"%s\" has %zu characters, and may have at most %zu", key, count, most);
    } else {
        if (value->type != GJC_NODE_TEXT)
            WARN(check, key, "YAML reads \"%s\" as a number or boolean; put it in quotes", key);
        if (value->style == GJC_STYLE_PLAIN && (value->syntax & GJC_SYNTAX_SAME_LINE_COMMENT))
            WARN(check, key, "\"%s\" ends at \" #\", which starts a comment; put it in quotes", key);
        return text;
    }
    return NULL;
}

static void check_name(const struct check *check, const gjc_node *value)
{
    size_t length;
    const char *name = check_text(check, "name", value, GJC_NAME_LENGTH_MAX, &length);
    if (!name)
        return;
    if (!gjc_name_follows_syntax(name, length))
        ERROR(check, "name_syntax",
              "\"name\" must be lowercase letters and digits, with single hyphens between");
    GJC_AUTO_BUFFER scratch = {0};
    if (!gjc_name_equals(&scratch, name, length, check->directory, strlen(check->directory)))
        ERROR(check, "name_mismatch", "\"name\" is \"%.*s\", but the directory is \"%s\"", (int)length, name,
              check->directory);
    check->validation->problems.text.failed |= scratch.failed;
}

static void check_metadata(struct check *check, const gjc_node *map)
{
    if (map->type != GJC_NODE_MAP) {
        ERROR(check, "metadata", "\"metadata\" must hold keys and values");
        return;
    }
    for (const gjc_node *key = map + 1; key < gjc_node_after(map);
         key = gjc_node_after(gjc_node_after(key))) {
        const gjc_node *value = gjc_node_after(key);
        if (key->type < GJC_NODE_LIST)
            check->line = check->first_line + key->line;
        if (key->type >= GJC_NODE_LIST || value->type >= GJC_NODE_LIST)
            ERROR(check, "metadata", "\"%.64s\" in \"metadata\" must be text, not a list or map",
                  gjc_node_text(check->tree, key));
        else if (value->type != GJC_NODE_TEXT)
            WARN(check, "metadata", "YAML does not read \"%.64s\" in \"metadata\" as text; put it in quotes",
                 gjc_node_text(check->tree, key));
    }
}

static void check_member(struct check *check, const char *key, const gjc_node *value)
{
    size_t length;
    if (strcmp(key, "name") == 0)
        check_name(check, value);
    else if (strcmp(key, "description") == 0)
        (void)check_text(check, key, value, GJC_DESCRIPTION_LENGTH_MAX, &length);
    else if (strcmp(key, "compatibility") == 0)
        (void)check_text(check, key, value, COMPATIBILITY_LENGTH_MAX, &length);
    else if (strcmp(key, "metadata") == 0)
        check_metadata(check, value);
    else if (strcmp(key, "license") != 0 && strcmp(key, "allowed-tools") != 0)
        WARN(check, "unknown_key", "\"%.64s\" is not a key of the specification%s", key,
             gjc_text_equals_any_case(key, "name") || gjc_text_equals_any_case(key, "description")
                 ? "; write it in lowercase"
                 : "");
    else if (value->type == GJC_NODE_LIST && key[0] == 'a')
        WARN(check, "allowed_tools", "\"allowed-tools\" should be one text, with spaces between the tools");
    else if (value->type >= GJC_NODE_LIST)
        ERROR(check, key[0] == 'a' ? "allowed_tools" : "license", "\"%s\" must be text", key);
}

static void check_members(struct check *check)
{
    static const char *const required[] = {"name", "description"};
    const gjc_node *root = check->tree->nodes;
    GJC_AUTO_MAP seen = {0};
    for (const gjc_node *key = root + 1; key < gjc_node_after(root);
         key = gjc_node_after(gjc_node_after(key))) {
        const char *text = gjc_node_text(check->tree, key);
        const size_t count = seen.count;
        check->line = check->first_line + key->line;
        check->validation->problems.text.failed |= !gjc_map_put(&seen, text);
        if (seen.count == count)
            ERROR(check, "repeated_key", "the key \"%.64s\" stands twice", text);
        else
            check_member(check, text, gjc_node_after(key));
    }
    check->line = check->first_line - 1;
    for (size_t i = 0; i < GJC_COUNT(required); i++)
        if (!gjc_map_find(&seen, required[i]))
            ERROR(check, required[i], "\"%s\" is required", required[i]);
}

static size_t line_at(const char *content, size_t offset)
{
    size_t line = 1;
    for (size_t i = 0; i < offset; i++)
        line += content[i] == '\n' || (content[i] == '\r' && content[i + 1] != '\n');
    return line;
}

static void check_yaml(struct check *check, const char *yaml, size_t length)
{
    GJC_AUTO_YAML tree = {0};
    const gjc_status status =
        gjc_yaml_reset(&tree) ? gjc_yaml_add_document(&tree, yaml, length) : GJC_ERR_NO_MEMORY;
    check->tree = &tree;
    check->line = check->first_line - 1 + (status == GJC_OK ? tree.unindented_line : tree.problem_line);
    if (status == GJC_ERR_NO_MEMORY)
        check->validation->problems.text.failed = true;
    else if (status == GJC_ERR_LIMIT)
        ERROR(check, "limit", "the frontmatter cannot be checked: %s", tree.problem);
    else if (status != GJC_OK || tree.unindented_line > 0)
        ERROR(check, "yaml", "the frontmatter is not valid YAML: %s",
              status != GJC_OK ? tree.problem : "a quoted value goes on without indentation");
    else
        check_members(check);
    check->tree = NULL;
}

void gjc_validation_check(gjc_validation *validation, const char *content, size_t length, bool is_whole,
                          const char *directory)
{
    struct check check = {.validation = validation, .directory = directory, .line = 1};
    gjc_fence fence;
    const enum gjc_fence_result found =
        length > 0 ? gjc_fence_find(content, length, is_whole, &fence) : GJC_FENCE_ABSENT;
    if (found == GJC_FENCE_UTF16)
        ERROR(&check, "encoding", "the file is encoded as UTF-16; save it as UTF-8");
    else if (found == GJC_FENCE_ABSENT || found == GJC_FENCE_UNCLOSED)
        ERROR(&check, "frontmatter", "the frontmatter lacks %s line of \"---\"%s",
              found == GJC_FENCE_ABSENT ? "a first" : "a closing", gjc_fence_advice(content, length, found));
    else if (found != GJC_FENCE_FOUND)
        ERROR(&check, "limit", "the frontmatter does not end within the limit of 64 KiB");
    if (found != GJC_FENCE_FOUND)
        return;
    if (fence.opening > 0)
        WARN(&check, "frontmatter", "some agents skip a file that starts with %s",
             gjc_text_bom_length(content, length) ? "a byte order mark" : "a blank line");
    const size_t valid = gjc_utf8_prefix(content + fence.yaml, fence.yaml_length);
    check.first_line = line_at(content, fence.yaml);
    check.line = line_at(content, fence.yaml + valid);
    if (valid < fence.yaml_length)
        ERROR(&check, "encoding", "the frontmatter is not UTF-8 text; save it as UTF-8");
    else
        check_yaml(&check, content + fence.yaml, fence.yaml_length);
}
