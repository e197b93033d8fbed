#include "skills/frontmatter.h"

#include "base/error.h"
#include "base/text.h"
#include "skills/fence.h"
#include "skills/recovery.h"

static bool contains(const char *text, size_t length, const char *part)
{
    return memmem(text, length, part, strlen(part)) != NULL;
}

/* gjc rewrites tabs and comments before it parses, and libyaml breaks lines at the others. */
static bool has_disputed_text(const char *yaml, size_t length)
{
    static const char *const disputed[] = {"\t",           "<!--",         "\xC2\x85",
                                           "\xE2\x80\xA8", "\xE2\x80\xA9", GJC_BYTE_ORDER_MARK};
    for (size_t i = 0; i < GJC_COUNT(disputed); i++)
        if (contains(yaml, length, disputed[i]))
            return true;
    for (size_t i = 0; i < length; i++)
        if (yaml[i] == '\r' && (i + 1 == length || yaml[i + 1] != '\n'))
            return true;
    return false;
}

static gjc_status read_tree(gjc_yaml *tree, const char *content, size_t length, unsigned *doubts)
{
    gjc_fence fence;
    const enum gjc_fence_result found = gjc_fence_find(content, length, true, &fence);
    if (found == GJC_FENCE_ABSENT || found == GJC_FENCE_UNCLOSED) {
        /* Without its comments, or with each CR as a line break, the file may have fences. */
        if (contains(content, length, "---") &&
            (contains(content, length, "<!--") || contains(content, length, "\r")))
            *doubts |= GJC_FRONTMATTER_MAY_DIFFER;
        return gjc_yaml_reset(tree) ? GJC_OK : GJC_ERR_NO_MEMORY;
    }
    if (found != GJC_FENCE_FOUND || !gjc_utf8_is_valid(content + fence.yaml, fence.yaml_length))
        return GJC_ERR_LIMIT;

    gjc_recovery recovery;
    GJC_TRY(gjc_recovery_read(tree, content + fence.yaml, fence.yaml_length, &recovery));
    if (recovery.problem)
        *doubts |= GJC_FRONTMATTER_RECOVERED;
    if (fence.opening > 0 || tree->has_disputed_syntax ||
        has_disputed_text(content + fence.yaml, fence.yaml_length))
        *doubts |= GJC_FRONTMATTER_MAY_DIFFER;
    return GJC_OK;
}

gjc_status gjc_frontmatter_parse(const char *content, size_t length, json_t **fields, unsigned *doubts,
                                 gjc_error **error)
{
    GJC_AUTO_YAML tree = {0};
    unsigned found_doubts = 0;
    const gjc_status status = read_tree(&tree, content ? content : "", length, &found_doubts);
    if (status == GJC_ERR_NO_MEMORY)
        return gjc_fail_memory(error);
    bool is_lossy = status != GJC_OK;
    json_t *object = is_lossy ? json_object() : gjc_yaml_to_json(&tree, &is_lossy);
    if (!object)
        return gjc_fail_memory(error);
    *fields = object;
    *doubts = found_doubts | (is_lossy ? GJC_FRONTMATTER_MAY_DIFFER : 0U);
    return GJC_OK;
}
