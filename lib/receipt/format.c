#include "receipt/format.h"

#include "base/error.h"
#include "base/json_reader.h"
#include "base/json_verbatim.h"
#include "base/path.h"
#include "base/text.h"
#include "file/read.h"

#define FORMAT_VERSION 1
#define RECORD_MAX ((size_t)256 * 1024 * 1024)

/* Where the paths end and the bulk of a receipt begins. No string can hold this text. */
#define AFTER_PATHS "],\"snapshots\":"
#define FIRST_READ ((size_t)4096)

static const char *const kind_names[] = {
    [GJC_ARTIFACT_OWNED] = "owned",
    [GJC_ARTIFACT_SHARED] = "shared",
    [GJC_ARTIFACT_DIRECTORY] = "directory",
};

const char *gjc_artifact_kind_name(enum gjc_artifact_kind kind)
{
    return kind_names[kind];
}

static void write_artifact(const gjc_artifact *artifact, gjc_json_writer *writer)
{
    gjc_json_begin_object(writer, NULL);
    gjc_json_path(writer, "path", artifact->path);
    gjc_json_text(writer, "kind", kind_names[artifact->kind]);
    if (artifact->is_unfinished)
        gjc_json_boolean(writer, "unfinished", true);
    gjc_json_end_object(writer);
}

static void write_snapshots(const gjc_artifact *artifact, gjc_json_writer *writer)
{
    gjc_json_begin_object(writer, NULL);
    gjc_json_path(writer, "path", artifact->path);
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
    gjc_json_begin_array(writer, "paths");
    for (size_t i = 0; i < record->count && writer->text.length <= RECORD_MAX; i++)
        write_artifact(&record->artifacts[i], writer);
    gjc_json_end_array(writer);
    gjc_json_begin_array(writer, "snapshots");
    for (size_t i = 0; i < record->count && writer->text.length <= RECORD_MAX; i++)
        write_snapshots(&record->artifacts[i], writer);
    gjc_json_end_array(writer);
    if (record->note)
        gjc_json_text(writer, "note", record->note);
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
    if (kind == GJC_ARTIFACT_OWNED && !read_flag(value, "unfinished", &artifact->is_unfinished))
        return fail_in_paths(error, file, index, "unfinished");
    return GJC_OK;
}

static gjc_status read_snapshots(const json_t *value, const json_t *listed, size_t index, const char *file,
                                 gjc_artifact *artifact, gjc_error **error)
{
    if (!json_equal(json_object_get(value, "path"), json_object_get(listed, "path")))
        return gjc_fail(error, GJC_ERR_CORRUPT, file,
                        "in the receipt %s, paths[%zu] and snapshots[%zu] differ in their \"path\"", file,
                        index, index);
    if (artifact->kind != GJC_ARTIFACT_OWNED)
        return GJC_OK;
    GJC_TRY(read_snapshot(value, "installed", file, &artifact->installed, error));
    GJC_TRY(read_snapshot(value, "expected", file, &artifact->expected, error));
    GJC_TRY(read_snapshot(value, "foreign", file, &artifact->foreign, error));
    if (!artifact->installed && !artifact->is_unfinished)
        return gjc_fail(error, GJC_ERR_CORRUPT, file,
                        "the receipt %s has no valid \"installed\" in snapshots[%zu]", file, index);
    return GJC_OK;
}

static gjc_status read_artifacts(gjc_receipt_record *record, const json_t *value, bool is_whole,
                                 const char *file, gjc_error **error)
{
    const json_t *list = json_object_get(value, "paths");
    const json_t *snapshots = json_object_get(value, "snapshots");
    if (!json_is_array(list))
        return fail_member(error, file, "paths");
    if (is_whole && (!json_is_array(snapshots) || json_array_size(snapshots) != json_array_size(list)))
        return fail_member(error, file, "snapshots");
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (!GJC_GROW(record->artifacts, record->capacity, i + 1))
            return gjc_fail_memory(error);
        record->artifacts[record->count++] = (gjc_artifact){0};
        GJC_TRY(read_artifact(json_array_get(list, i), i, file, &record->artifacts[i], error));
        if (is_whole)
            GJC_TRY(read_snapshots(json_array_get(snapshots, i), json_array_get(list, i), i, file,
                                   &record->artifacts[i], error));
    }
    gjc_receipt_record_pack(record);
    for (size_t i = 1; i < record->count; i++) {
        const gjc_artifact *before = &record->artifacts[i - 1];
        const char *path = record->artifacts[i].path;
        if (strcmp(path, before->path) == 0 || gjc_artifact_covers(before, path))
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

/* Parses only what comes before the snapshots. It fails too if the file is not laid out as we write it. */
static bool parse_head(const char *file, json_t **value)
{
    GJC_AUTO_FD gjc_os_handle fd = -1;
    GJC_AUTO_BUFFER head = {0};
    gjc_os_stat status;
    if (gjc_file_open(GJC_OS_CWD, file, file, GJC_FILE_NO_SYMLINKS, &fd, &status, NULL) != GJC_OK ||
        status.size > RECORD_MAX)
        return false;
    const char *end = NULL;
    while (!end && head.length < status.size) {
        const size_t size = head.length + FIRST_READ;
        char *room = gjc_buffer_reserve(&head, size);
        const ptrdiff_t count = room ? gjc_os_read_at(fd, room, size, head.length) : 0;
        if (count <= 0)
            return false;
        gjc_buffer_set_length(&head, head.length + (size_t)count);
        end = memmem(head.data, head.length, AFTER_PATHS, strlen(AFTER_PATHS));
    }
    if (!end)
        return false;
    const size_t length = (size_t)(end - head.data) + strlen("]}");
    head.data[length - 1] = '}';
    return gjc_json_parse(head.data, length, file, value, NULL) == GJC_OK;
}

static gjc_status read_record(gjc_receipt_record *record, const json_t *value, bool is_whole,
                              const char *file, gjc_error **error)
{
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
    return read_artifacts(record, value, is_whole, file, error);
}

gjc_status gjc_receipt_record_load(gjc_receipt_record *record, const char *file, gjc_error **error)
{
    GJC_AUTO_JSON value = NULL;
    GJC_TRY(parse(file, &value, error));
    return read_record(record, value, true, file, error);
}

gjc_status gjc_receipt_record_load_paths(gjc_receipt_record *record, const char *file, gjc_error **error)
{
    GJC_AUTO_JSON value = NULL;
    if (parse_head(file, &value) && read_record(record, value, false, file, NULL) == GJC_OK)
        return GJC_OK;
    /* The whole file may still be valid, and if not, it gives the true error. */
    gjc_receipt_record_clear(record);
    return gjc_receipt_record_load(record, file, error);
}
