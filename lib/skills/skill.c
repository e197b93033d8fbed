/* What a caller can ask of one skill. */
#include "base/error.h"
#include "base/json_reader.h"
#include "base/text.h"
#include "file/read.h"
#include "os/path.h"
#include "skills/fence.h"
#include "skills/fields.h"
#include "skills/layouts.h"
#include "skills/record.h"
#include "skills/recovery.h"

const char *gjc_skill_name(const gjc_skill *skill)
{
    return skill ? gjc_skill_at(skill, skill->name) : NULL;
}

const char *gjc_skill_description(const gjc_skill *skill)
{
    return skill ? gjc_skill_at(skill, skill->description) : NULL;
}

const char *gjc_skill_source(const gjc_skill *skill)
{
    static const char *const names[] = {
        [GJC_SOURCE_PROJECT] = "project", [GJC_SOURCE_USER] = "user", [GJC_SOURCE_BUNDLED] = "bundled"};
    return skill ? names[skill->source] : NULL;
}

const char *gjc_skill_path(const gjc_skill *skill)
{
    return skill ? gjc_skill_at(skill, skill->path) : NULL;
}

const char *gjc_skill_directory(const gjc_skill *skill)
{
    return skill ? gjc_skill_at(skill, skill->directory) : NULL;
}

size_t gjc_skill_condition_count(const gjc_skill *skill)
{
    return skill ? skill->condition_count : 0;
}

const char *gjc_skill_condition(const gjc_skill *skill, size_t index)
{
    if (index >= gjc_skill_condition_count(skill))
        return NULL;
    uint32_t offset;
    memcpy(&offset, gjc_skill_at(skill, skill->conditions) + index * sizeof offset, sizeof offset);
    return gjc_skill_at(skill, offset);
}

int32_t gjc_skill_is_hidden(const gjc_skill *skill)
{
    return skill && skill->is_hidden;
}

static bool restore_yaml(const gjc_skill *skill, gjc_buffer *yaml)
{
    const char *text = gjc_skill_at(skill, skill->text);
    gjc_buffer_add(yaml, text, skill->gap);
    gjc_buffer_add_text(yaml, skill->gap ? gjc_skill_description(skill) : "");
    gjc_buffer_add(yaml, text + skill->gap, skill->text_length - skill->gap);
    return !yaml->failed;
}

/* A scan keeps only the text, since few callers want more than a name and a description. */
static void write_frontmatter(const gjc_skill *skill, gjc_json_writer *writer, const char *key)
{
    if (skill->source == GJC_SOURCE_BUNDLED) {
        gjc_json_begin_object(writer, key);
        gjc_json_text(writer, "name", gjc_skill_name(skill));
        gjc_json_text(writer, "description", gjc_skill_description(skill));
        gjc_json_end_object(writer);
        return;
    }
    GJC_AUTO_YAML tree = {0};
    GJC_AUTO_JSON object = NULL;
    gjc_recovery recovery;
    GJC_AUTO_BUFFER yaml = {0};
    if (restore_yaml(skill, &yaml) && gjc_recovery_read(&tree, yaml.data, yaml.length, &recovery) == GJC_OK) {
        (void)gjc_fields_find(&tree);
        bool is_lossy = false;
        object = gjc_yaml_to_json(&tree, &is_lossy);
    }
    writer->text.failed |= !object;
    gjc_json_value(writer, key, object);
}

gjc_status gjc_skill_frontmatter(const gjc_skill *skill, char **json, gjc_error **error)
{
    GJC_REQUIRE(skill && json, error);
    gjc_json_writer writer = {0};
    write_frontmatter(skill, &writer, NULL);
    return gjc_buffer_give(&writer.text, json, error);
}

void gjc_skill_write(const gjc_skill *skill, gjc_json_writer *writer)
{
    gjc_json_text(writer, "name", gjc_skill_name(skill));
    gjc_json_text(writer, "description", gjc_skill_description(skill));
    gjc_json_text(writer, "source", gjc_skill_source(skill));
    gjc_json_path(writer, "path", gjc_skill_path(skill));
    if (skill->condition_count > 0) {
        gjc_json_begin_array(writer, "useWhen");
        for (size_t i = 0; i < skill->condition_count; i++)
            gjc_json_text(writer, NULL, gjc_skill_condition(skill, i));
        gjc_json_end_array(writer);
    }
    if (skill->is_user_only)
        gjc_json_boolean(writer, "disableModelInvocation", true);
    if (skill->agents) {
        gjc_json_begin_array(writer, "agents");
        for (size_t i = 0; i < GJC_LAYOUT_COUNT; i++)
            if (skill->agents >> i & 1)
                gjc_json_text(writer, NULL, gjc_layouts[i].name);
        gjc_json_end_array(writer);
    }
}

gjc_status gjc_skill_to_json(const gjc_skill *skill, char **json, gjc_error **error)
{
    GJC_REQUIRE(skill && json, error);
    gjc_json_writer writer = {0};
    gjc_json_begin_object(&writer, NULL);
    gjc_skill_write(skill, &writer);
    gjc_json_path(&writer, "directory", gjc_skill_directory(skill));
    gjc_json_boolean(&writer, "hidden", skill->is_hidden);
    write_frontmatter(skill, &writer, "frontmatter");
    gjc_json_end_object(&writer);
    return gjc_buffer_give(&writer.text, json, error);
}

/* The path had no symlink in it when it was found, so one that is there now may lead anywhere. */
gjc_status gjc_skill_open_confined(const char *path, gjc_os_handle *fd, gjc_os_stat *status,
                                   gjc_error **error)
{
    const size_t root_length = gjc_os_root_length(path);
    GJC_AUTO_FREE char *root = gjc_text_copy_n(path, root_length);
    if (!root)
        return gjc_fail_memory(error);
    GJC_AUTO_FD const gjc_os_handle top = gjc_os_open(GJC_OS_CWD, root, GJC_OS_PIN | GJC_OS_DIRECTORY, 0);
    if (top < 0)
        return gjc_fail_os(error, top, path, "cannot open %s", path);
    return gjc_file_open_beneath(top, path + root_length, path, GJC_FILE_NO_SYMLINKS | GJC_FILE_ONE_LINK, fd,
                                 status, error);
}

static gjc_status read_body(const gjc_skill *skill, gjc_buffer *content, gjc_error **error)
{
    const char *path = gjc_skill_path(skill);
    GJC_AUTO_FD gjc_os_handle fd = -1;
    gjc_os_stat status;
    GJC_TRY(skill->is_confined ? gjc_skill_open_confined(path, &fd, &status, error)
                               : gjc_file_open(GJC_OS_CWD, path, path, 0, &fd, &status, error));
    GJC_TRY(gjc_file_read_fd(fd, path, GJC_SKILL_FILE_MAX, 0, content, &status, error));

    GJC_AUTO_BUFFER yaml = {0};
    if (!restore_yaml(skill, &yaml) || !gjc_buffer_reserve(content, 0))
        return gjc_fail_memory(error);
    gjc_fence fence;
    if (!gjc_fence_split(content->data, content->length, true, &fence) || fence.yaml_length != yaml.length ||
        memcmp(content->data + fence.yaml, yaml.data, yaml.length) != 0)
        return gjc_fail(error, GJC_ERR_MISMATCH, path,
                        "the frontmatter of %s has changed since the scan; refresh the catalog", path);
    memmove(content->data, content->data + fence.body, content->length - fence.body);
    gjc_buffer_set_length(content, content->length - fence.body);
    return GJC_OK;
}

gjc_status gjc_skill_read_body(const gjc_skill *skill, char **body, size_t *size, gjc_error **error)
{
    GJC_REQUIRE(skill && body, error);
    GJC_AUTO_BUFFER content = {0};
    if (skill->source == GJC_SOURCE_BUNDLED)
        gjc_buffer_add(&content, gjc_skill_at(skill, skill->text), skill->text_length);
    else
        GJC_TRY(read_body(skill, &content, error));
    const size_t length = content.length;
    GJC_TRY(gjc_buffer_give(&content, body, error));
    if (size)
        *size = length;
    return GJC_OK;
}
