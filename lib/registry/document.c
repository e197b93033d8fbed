#include "registry/document.h"

#include "base/json_writer.h"
#include "file/lookup.h"
#include "file/project_links.h"
#include "file/read.h"
#include "registry/collation.h"
#include "registry/shape.h"

void gjc_document_clear(gjc_document *document)
{
    json_decref(document->content);
    *document = (gjc_document){0};
}

static gjc_status read_content(const gjc_plugin_root *root, gjc_document *document, gjc_error **error)
{
    GJC_AUTO_BUFFER text = {0};
    GJC_AUTO(gjc_error) caught = NULL;
    gjc_status status = gjc_file_read(GJC_OS_CWD, root->file, root->file, GJC_DOCUMENT_MAX, 0, &text,
                                      &document->status, &caught);
    if (status == GJC_ERR_NOT_FOUND) {
        GJC_AUTO_FREE char *target = NULL;
        GJC_TRY(gjc_links_find_target(root->file, &target, error)); /* which refuses a link to nothing */
        document->content = json_pack("{sf ss s[]}", "version", 1.0, "scope", root->scope, "plugins");
        return document->content ? GJC_OK : gjc_fail_memory(error);
    }
    if (status != GJC_OK)
        return gjc_error_forward(error, &caught);
    status = gjc_plugin_parse_json(&text, root->file, &document->content, error);
    if (status == GJC_ERR_CORRUPT)
        gjc_error_set_code(error, "invalid_manifest");
    return status;
}

gjc_status gjc_document_load(const gjc_plugin_root *root, gjc_document *document, gjc_error **error)
{
    gjc_document_clear(document);
    GJC_TRY(read_content(root, document, error));
    GJC_TRY(gjc_plugins_check_file(document->content, root->scope, root->file, error));
    document->plugins = json_object_get(document->content, "plugins");
    return gjc_collation_sort(document->plugins, "name", "pluginRoot", error);
}

gjc_status gjc_document_check_current(const gjc_plugin_root *root, const gjc_document *document,
                                      gjc_error **error)
{
    gjc_os_stat now = {0};
    const gjc_os_result result = gjc_file_stat_current(GJC_OS_CWD, root->file, 0, &now);
    if (result < 0 && !gjc_os_is(result, GJC_OS_ABSENT))
        return gjc_fail_os(error, result, root->file, "cannot examine %s", root->file);
    if (gjc_os_same_file(&now, &document->status) && gjc_file_is_untouched(&now, &document->status))
        return GJC_OK;
    return gjc_fail(error, GJC_ERR_CONFLICT, root->file,
                    "%s was changed by someone who did not hold its lock", root->file);
}

gjc_status gjc_document_stage(const gjc_plugin_root *root, const gjc_document *document, const char *path,
                              uint32_t flags, gjc_file_stage *stage, gjc_error **error)
{
    GJC_AUTO_JSON_WRITER writer = {.indented = true};
    gjc_buffer_reserve(&writer.text, (size_t)document->status.size + 4096);
    gjc_json_value(&writer, NULL, document->content);
    gjc_buffer_add_char(&writer.text, '\n');
    if (writer.text.failed)
        return gjc_fail_memory(error);
    if (writer.text.length > GJC_DOCUMENT_MAX)
        return gjc_fail(error, GJC_ERR_LIMIT, root->file, "%s would grow past the limit of 64 MiB",
                        root->file);
    /* The file holds the headers of MCP servers, so it must stay private if the user made it private. */
    const bool is_moved_later = document->status.type == GJC_OS_TYPE_FILE && strcmp(path, root->file) != 0;
    GJC_TRY(gjc_file_stage_begin(stage, GJC_OS_CWD, path, path, is_moved_later ? 0600 : 0666, flags, error));
    if (is_moved_later)
        GJC_TRY(gjc_file_stage_inherit(stage, root->file, &document->status, 0, error));
    GJC_TRY(gjc_file_stage_add(stage, writer.text.data, writer.text.length, error));
    return gjc_file_stage_sync(stage, error);
}

struct save {
    const gjc_plugin_root *root;
    const gjc_document *document;
    uint32_t flags;
};

static gjc_status stage_if_current(void *context, gjc_file_stage *stage, gjc_error **error)
{
    const struct save *save = context;
    GJC_TRY(gjc_document_stage(save->root, save->document, save->root->file, save->flags, stage, error));
    return gjc_document_check_current(save->root, save->document, error);
}

gjc_status gjc_document_save(const gjc_plugin_root *root, const gjc_document *document, const gjc_lock *lock,
                             gjc_error **error)
{
    GJC_AUTO_FREE char *target = NULL;
    GJC_TRY(gjc_links_find_target(root->file, &target, error));
    /* The lock reserves a staging name in the root only, not beside a symlink's target. */
    struct save save = {root, document, target ? GJC_FILE_FOLLOW : GJC_FILE_LOCKED};
    return gjc_lock_stage_and_commit(lock, stage_if_current, &save, error);
}
