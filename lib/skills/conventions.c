#include "skills/conventions.h"

#include "base/error.h"
#include "base/path.h"
#include "base/text.h"
#include "file/read.h"
#include "skills/fence.h"

#define FIRST_LINE_MAX 256 /* bytes of it that stand for a description */

bool gjc_root_needs_no_description(const gjc_plan_root *root, const gjc_skill *record)
{
    return record && record->kind == GJC_FOUND_SKIPPED && (root->search & GJC_SEARCH_UNDESCRIBED) &&
           (record->code == GJC_CODE_NO_DESCRIPTION ||
            (record->code == GJC_CODE_NO_FRONTMATTER && (root->search & GJC_SEARCH_DIRECTORY_NAMES)));
}

/* The first line that is not blank, without the marks of a heading. NULL when memory runs out. */
static char *first_line(const char *body)
{
    body += strspn(body, " \t\r\n");
    body += strspn(body, "#");
    size_t length = strcspn(body, "\r\n");
    length = gjc_utf8_prefix(body, length < FIRST_LINE_MAX ? length : FIRST_LINE_MAX);
    gjc_text_trim(&body, &length);
    return gjc_text_copy_n(body, length);
}

/* A file that cannot be read again stays skipped. */
static const gjc_skill *read_undescribed(gjc_recorder *recorder, const gjc_plan_root *root,
                                         const gjc_skill *skipped)
{
    const char *path = gjc_skill_path(skipped);
    GJC_AUTO_BUFFER content = {0};
    GJC_AUTO_FD gjc_os_handle fd = -1;
    gjc_os_stat status;
    const gjc_status opened = root->boundary ? gjc_skill_open_confined(path, &fd, &status, NULL)
                                             : gjc_file_open(GJC_OS_CWD, path, path, 0, &fd, &status, NULL);
    if (opened != GJC_OK)
        return opened == GJC_ERR_NO_MEMORY ? NULL : skipped;
    const gjc_os_result result = gjc_fence_read(fd, &content);
    if (result < 0)
        return gjc_os_is(result, GJC_OS_NO_MEMORY) ? NULL : skipped;
    gjc_fence fence = {0};
    if (!gjc_fence_split(content.data, content.length, content.length <= GJC_FENCE_MAX, &fence))
        return skipped;
    const char *yaml = content.data + fence.yaml;
    if (memchr(yaml, '\0', fence.yaml_length) || !gjc_utf8_is_valid(yaml, fence.yaml_length))
        return skipped;
    GJC_AUTO_FREE char *description = first_line(content.data + fence.body);
    const gjc_origin origin = {.source = root->source,
                               .plugin = root->plugin,
                               .boundary = root->boundary,
                               .description = description};
    return description ? gjc_recorder_frontmatter(recorder, &origin, path, path, yaml, fence.yaml_length, 2)
                       : NULL;
}

static bool is_named(const gjc_skill *skill, const char *plugin, const char *name)
{
    return strcmp(gjc_skill_name(skill) + (plugin ? strlen(plugin) + 1 : 0), name) == 0;
}

static const gjc_skill *keep(gjc_arena *copies, const gjc_skill *made)
{
    return made ? gjc_arena_copy(copies, made, made->size) : NULL;
}

const gjc_skill *gjc_root_reading(const gjc_plan_root *root, const gjc_scanned_directory *scanned,
                                  const gjc_child *child, gjc_arena *copies)
{
    const gjc_skill *record = child->record;
    if (!(root->search & (GJC_SEARCH_UNDESCRIBED | GJC_SEARCH_DIRECTORY_NAMES)))
        return record;
    if (gjc_root_needs_no_description(root, record)) {
        GJC_AUTO_RECORDER recorder = {0};
        record = keep(copies, read_undescribed(&recorder, root, record));
    }
    const char *name = scanned->names.data + child->name;
    if (!record || record->kind != GJC_FOUND_SKILL || child->is_loose ||
        !(root->search & GJC_SEARCH_DIRECTORY_NAMES) || is_named(record, root->plugin, name))
        return record;
    GJC_AUTO_RECORDER recorder = {0};
    return keep(copies, gjc_recorder_renamed(&recorder, record, root->plugin, name));
}

bool gjc_root_turns_off(const gjc_plan *plan, const gjc_plan_root *root, const gjc_skill *skill,
                        gjc_buffer *scratch)
{
    const char *const subjects[] = {gjc_skill_at(skill, skill->identity), gjc_skill_path(skill),
                                    gjc_skill_directory(skill)};
    for (size_t i = plan->switch_count; i-- > 0;) {
        const gjc_plan_switch *each = &plan->switches[i];
        const size_t end = each->is_path ? GJC_COUNT(subjects) : 1;
        for (size_t at = each->is_path; each->layout == root->layout && at < end; at++)
            if (each->glob ? gjc_glob_matches(each->glob, subjects[at], strlen(subjects[at]), scratch)
                           : gjc_path_compare(each->text, subjects[at]) == 0)
                return each->is_off;
    }
    return false;
}
