#include "receipt/record.h"

#include "base/error.h"
#include "base/path.h"
#include "base/text.h"
#include "file/place.h"

#include <stdlib.h>

void gjc_artifact_set(gjc_tree **snapshot, gjc_tree *tree)
{
    gjc_tree_free(*snapshot);
    *snapshot = tree;
}

void gjc_artifact_finish(gjc_artifact *artifact)
{
    gjc_map_clear(&artifact->open_files);
    artifact->is_in_use = false;
    artifact->is_unfinished = false;
    artifact->is_retry = false;
    gjc_artifact_set(&artifact->expected, NULL);
    gjc_artifact_set(&artifact->foreign, NULL);
    gjc_artifact_set(&artifact->doubtful, NULL);
}

void gjc_artifact_clear(gjc_artifact *artifact)
{
    gjc_artifact_finish(artifact);
    gjc_tree_free(artifact->installed);
    gjc_os_free(artifact->block);
    gjc_os_free(artifact->mount);
    gjc_os_free(artifact->path);
    *artifact = (gjc_artifact){0};
}

void gjc_receipt_record_clear(gjc_receipt_record *record)
{
    for (size_t i = 0; i < record->count; i++)
        gjc_artifact_clear(&record->artifacts[i]);
    gjc_os_free(record->artifacts);
    gjc_os_free(record->name);
    gjc_os_free(record->note);
    *record = (gjc_receipt_record){0};
}

static int compare_artifacts(const void *left, const void *right)
{
    return gjc_path_compare(((const gjc_artifact *)left)->path, ((const gjc_artifact *)right)->path);
}

void gjc_receipt_record_pack(gjc_receipt_record *record)
{
    size_t kept = 0;
    for (size_t i = 0; i < record->count; i++)
        if (record->artifacts[i].path)
            record->artifacts[kept++] = record->artifacts[i];
    record->count = kept;
    if (kept > 0)
        qsort(record->artifacts, kept, sizeof *record->artifacts, compare_artifacts);
}

bool gjc_artifact_covers(const gjc_artifact *artifact, const char *path)
{
    return artifact->kind == GJC_ARTIFACT_OWNED && gjc_path_is_within(path, artifact->path);
}

static int compare_unless_overlapping(const void *path, const void *element)
{
    const gjc_artifact *artifact = element;
    return gjc_artifact_covers(artifact, path) || gjc_path_is_within(artifact->path, path)
               ? 0
               : gjc_path_compare(path, artifact->path);
}

bool gjc_receipt_record_overlaps(const gjc_receipt_record *record, const char *path)
{
    return record->count > 0 && bsearch(path, record->artifacts, record->count, sizeof *record->artifacts,
                                        compare_unless_overlapping);
}

char *gjc_receipt_entry_path(const char *root, const gjc_tree_entry *entry)
{
    return *entry->path ? gjc_path_join(root, entry->path) : gjc_text_copy(root);
}

static gjc_status each_in_tree(const char *root, const gjc_tree *tree, bool only_directories,
                               gjc_path_visitor *visit, void *context, gjc_error **error)
{
    for (size_t i = 0; i < gjc_tree_size(tree); i++) {
        if (only_directories && gjc_tree_entries(tree)[i].facts.status.type != GJC_OS_TYPE_DIRECTORY)
            continue;
        GJC_AUTO_FREE char *path = gjc_receipt_entry_path(root, &gjc_tree_entries(tree)[i]);
        GJC_TRY(path ? visit(path, context, error) : gjc_fail_memory(error));
    }
    return GJC_OK;
}

gjc_status gjc_artifact_each_path(const gjc_artifact *artifact, bool only_directories,
                                  gjc_path_visitor *visit, void *context, gjc_error **error)
{
    if (only_directories ? artifact->kind == GJC_ARTIFACT_DIRECTORY : !artifact->installed)
        GJC_TRY(visit(artifact->path, context, error));
    GJC_TRY(each_in_tree(artifact->path, artifact->installed, only_directories, visit, context, error));
    return each_in_tree(artifact->path, artifact->expected, only_directories, visit, context, error);
}

size_t gjc_receipt_next_prefix(const char *path, size_t length)
{
    const char *name = path + length;
    const size_t size = gjc_path_next_name(&name);
    return size > 0 ? (size_t)(name - path) + size : 0;
}

gjc_status gjc_receipt_each_prefix(const char *path, gjc_path_visitor *visit, void *context,
                                   gjc_error **error)
{
    GJC_AUTO_FREE char *prefix = gjc_text_copy(path);
    if (!prefix)
        return gjc_fail_memory(error);
    for (size_t length = gjc_os_root_length(path); (length = gjc_receipt_next_prefix(path, length)) > 0;) {
        prefix[length] = '\0';
        GJC_TRY(visit(prefix, context, error));
        prefix[length] = path[length];
    }
    return GJC_OK;
}

bool gjc_receipt_is_plain_path(const char *path)
{
    if (!gjc_os_is_absolute(path) || strlen(path) >= GJC_OS_PATH_MAX)
        return false;
    for (const char *name = path + gjc_os_root_length(path);; name++) {
        const size_t length = strcspn(name, gjc_os_separators);
        if (!gjc_file_is_name(name, length))
            return false;
        if (!*(name += length))
            return true;
    }
}
