#include "receipt/record.h"

#include "base/json_reader.h"
#include "base/json_verbatim.h"
#include "base/path.h"
#include "base/text.h"
#include "file/place.h"
#include "file/read.h"

#include <stdlib.h>

#define FORMAT_VERSION 1
#define RECORD_MAX ((size_t)256 * 1024 * 1024)

static const char *const kind_names[] = {
    [GJC_ARTIFACT_OWNED] = "owned",
    [GJC_ARTIFACT_SHARED] = "shared",
    [GJC_ARTIFACT_DIRECTORY] = "directory",
};

const char *gjc_artifact_kind_name(enum gjc_artifact_kind kind)
{
    return kind_names[kind];
}

void gjc_artifact_set(gjc_tree **snapshot, gjc_tree *tree)
{
    gjc_tree_free(*snapshot);
    *snapshot = tree;
}

void gjc_artifact_finish(gjc_artifact *artifact)
{
    artifact->is_unfinished = false;
    gjc_artifact_set(&artifact->expected, NULL);
    gjc_artifact_set(&artifact->foreign, NULL);
    gjc_artifact_set(&artifact->doubtful, NULL);
}

void gjc_artifact_clear(gjc_artifact *artifact)
{
    gjc_artifact_finish(artifact);
    gjc_tree_free(artifact->installed);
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

static bool is_in_tree(const char *path, const gjc_artifact *artifact)
{
    return artifact->kind == GJC_ARTIFACT_OWNED && gjc_path_is_within(path, artifact->path);
}

static int compare_unless_they_meet(const void *path, const void *element)
{
    const gjc_artifact *artifact = element;
    return is_in_tree(path, artifact) || gjc_path_is_within(artifact->path, path)
               ? 0
               : gjc_path_compare(path, artifact->path);
}

bool gjc_receipt_record_meets(const gjc_receipt_record *record, const char *path)
{
    return record->count > 0 && bsearch(path, record->artifacts, record->count, sizeof *record->artifacts,
                                        compare_unless_they_meet);
}

char *gjc_receipt_entry_path(const char *root, const gjc_tree_entry *entry)
{
    return *entry->path ? gjc_path_join(root, entry->path) : gjc_text_copy(root);
}

static void write_artifact(const gjc_artifact *artifact, gjc_json_writer *writer)
{
    gjc_json_begin_object(writer, NULL);
    gjc_json_path(writer, "path", artifact->path);
    gjc_json_text(writer, "kind", kind_names[artifact->kind]);
    if (artifact->is_unfinished)
        gjc_json_boolean(writer, "unfinished", true);
    if (artifact->installed)
        gjc_tree_write(artifact->installed, writer, "installed");
    if (artifact->expected)
        gjc_tree_write(artifact->expected, writer, "expected");
    if (artifact->foreign)
        gjc_tree_write(artifact->foreign, writer, "foreign");
    gjc_json_end_object(writer);
}

gjc_status gjc_receipt_record_encode(const gjc_receipt_record *record, gjc_json_writer *writer,
                                     gjc_error **error)
{
    gjc_json_begin_object(writer, NULL);
    gjc_json_integer(writer, "version", FORMAT_VERSION);
    gjc_json_text(writer, "name", record->name);
    if (record->is_uninstalling)
        gjc_json_boolean(writer, "uninstalling", true);
    if (record->note)
        gjc_json_text(writer, "note", record->note);
    gjc_json_begin_array(writer, "paths");
    for (size_t i = 0; i < record->count && writer->text.length <= RECORD_MAX; i++)
        write_artifact(&record->artifacts[i], writer);
    gjc_json_end_array(writer);
    gjc_json_end_object(writer);
    gjc_buffer_add_char(&writer->text, '\n');
    if (writer->text.length > RECORD_MAX)
        return gjc_fail(error, GJC_ERR_LIMIT, NULL, "the receipt of %s would pass the limit of %zu bytes",
                        record->name, RECORD_MAX);
    return writer->text.failed ? gjc_fail_memory(error) : GJC_OK;
}

#define fail_member(error, file, member) \
    gjc_fail(error, GJC_ERR_CORRUPT, file, "the receipt %s has no valid \"%s\"", file, member)

#define fail_in_paths(error, file, index, member)                                                            \
    gjc_fail(error, GJC_ERR_CORRUPT, file, "the receipt %s has no valid \"%s\" in paths[%zu]", file, member, \
             index)

static bool read_flag(const json_t *object, const char *key, bool *flag)
{
    const json_t *value = json_object_get(object, key);
    *flag = json_is_true(value);
    return !value || json_is_boolean(value);
}

static gjc_status read_snapshot(const json_t *object, const char *key, const char *file, gjc_tree **tree,
                                gjc_error **error)
{
    const json_t *value = json_object_get(object, key);
    return value ? gjc_tree_read(value, file, tree, error) : GJC_OK;
}

bool gjc_receipt_is_plain_path(const char *path)
{
    if (strlen(path) >= GJC_OS_PATH_MAX)
        return false;
    while (*path == '/') {
        const size_t length = strcspn(++path, "/");
        if (!gjc_file_is_name(path, length))
            return false;
        if (!*(path += length))
            return true;
    }
    return false;
}

static gjc_status read_artifact(const json_t *value, size_t index, const char *file, gjc_artifact *artifact,
                                gjc_error **error)
{
    GJC_AUTO_BUFFER path = {0};
    const bool has_path = gjc_json_as_path(json_object_get(value, "path"), &path);
    if (!(artifact->path = gjc_buffer_take(&path)))
        return gjc_fail_memory(error);
    if (!has_path || !gjc_receipt_is_plain_path(artifact->path))
        return fail_in_paths(error, file, index, "path");

    const char *name = gjc_member_text(value, "kind");
    size_t kind = 0;
    while (kind < GJC_COUNT(kind_names) && (!name || strcmp(name, kind_names[kind]) != 0))
        kind++;
    if (kind == GJC_COUNT(kind_names))
        return fail_in_paths(error, file, index, "kind");
    artifact->kind = (enum gjc_artifact_kind)kind;
    if (kind != GJC_ARTIFACT_OWNED)
        return GJC_OK;

    if (!read_flag(value, "unfinished", &artifact->is_unfinished))
        return fail_in_paths(error, file, index, "unfinished");
    GJC_TRY(read_snapshot(value, "installed", file, &artifact->installed, error));
    GJC_TRY(read_snapshot(value, "expected", file, &artifact->expected, error));
    GJC_TRY(read_snapshot(value, "foreign", file, &artifact->foreign, error));
    return artifact->installed || artifact->is_unfinished ? GJC_OK
                                                          : fail_in_paths(error, file, index, "installed");
}

static gjc_status read_artifacts(gjc_receipt_record *record, const json_t *list, const char *file,
                                 gjc_error **error)
{
    if (!json_is_array(list))
        return fail_member(error, file, "paths");
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (!GJC_GROW(record->artifacts, record->capacity, i + 1))
            return gjc_fail_memory(error);
        record->artifacts[record->count++] = (gjc_artifact){0};
        GJC_TRY(read_artifact(json_array_get(list, i), i, file, &record->artifacts[i], error));
    }
    gjc_receipt_record_pack(record);
    for (size_t i = 1; i < record->count; i++) {
        const gjc_artifact *before = &record->artifacts[i - 1];
        const char *path = record->artifacts[i].path;
        if (strcmp(path, before->path) == 0 || is_in_tree(path, before))
            return gjc_fail(error, GJC_ERR_CORRUPT, file, "the receipt %s covers %s twice", file, path);
    }
    return GJC_OK;
}

static gjc_status read_name(gjc_receipt_record *record, const json_t *value, const char *file,
                            gjc_error **error)
{
    const char *name = gjc_json_as_text(value);
    if (!name)
        return fail_member(error, file, "name");
    GJC_AUTO_BUFFER proper = {0};
    GJC_TRY(gjc_path_add_key(&proper, name, error));
    const char *actual = gjc_path_name(file);
    if (!gjc_text_starts_with(actual, proper.data) || strcmp(actual + proper.length, GJC_RECEIPT_SUFFIX) != 0)
        return gjc_fail(error, GJC_ERR_CORRUPT, file, "%s is the receipt of another name, '%.200s'", file,
                        name);
    return gjc_text_set(&record->name, name, error);
}

static gjc_status parse(const char *file, json_t **value, gjc_error **error)
{
    GJC_AUTO_BUFFER content = {0};
    GJC_TRY(gjc_file_read(GJC_OS_CWD, file, file, RECORD_MAX, GJC_FILE_NO_SYMLINKS, &content, NULL, error));
    return gjc_json_parse(content.data, content.length, file, value, error);
}

gjc_status gjc_receipt_record_load(gjc_receipt_record *record, const char *file, gjc_error **error)
{
    GJC_AUTO_JSON value = NULL;
    GJC_TRY(parse(file, &value, error));
    int64_t version;
    if (!gjc_json_as_integer(json_object_get(value, "version"), &version) || version < 1)
        return fail_member(error, file, "version");
    if (version > FORMAT_VERSION)
        return gjc_fail(error, GJC_ERR_UNSUPPORTED, file,
                        "the receipt %s was written by a later version of libgjc", file);
    GJC_TRY(read_name(record, json_object_get(value, "name"), file, error));
    if (!read_flag(value, "uninstalling", &record->is_uninstalling))
        return fail_member(error, file, "uninstalling");
    const json_t *note = json_object_get(value, "note");
    if (note && !json_is_string(note))
        return fail_member(error, file, "note");
    if (note)
        GJC_TRY(gjc_json_set_verbatim(&record->note, json_string_value(note), json_string_length(note),
                                      "note", file, error));
    return read_artifacts(record, json_object_get(value, "paths"), file, error);
}
