#include "receipt/format.h"

#include "base/error.h"
#include "base/json_split.h"
#include "base/json_verbatim.h"
#include "base/path.h"
#include "base/shape.h"
#include "base/text.h"
#include "file/read.h"

/* Only a receipt with a block has the later version. A reader that knows no blocks must refuse it, or it
 * would drop the receipt and leave the block. */
#define PLAIN_VERSION 1
#define BLOCK_VERSION 2

#define RECORD_MAX ((size_t)256 * 1024 * 1024)

#define FIRST_READ ((size_t)1024)

const char *const gjc_artifact_kinds[] = {
    [GJC_ARTIFACT_OWNED] = "owned",
    [GJC_ARTIFACT_SHARED] = "shared",
    [GJC_ARTIFACT_DIRECTORY] = "directory",
    NULL,
};

static void write_block(const gjc_block *block, gjc_json_writer *writer)
{
    gjc_json_begin_object(writer, "block");
    gjc_json_text(writer, "comment", block->comment);
    gjc_json_text(writer, "sha256", block->sha256);
    if (*block->previous_sha256)
        gjc_json_text(writer, "previous", block->previous_sha256);
    if (*block->ended_line_sha256)
        gjc_json_text(writer, "endedLine", block->ended_line_sha256);
    gjc_json_boolean(writer, "createdFile", block->created_file);
    gjc_json_end_object(writer);
}

static int version_for(const gjc_receipt_record *record)
{
    for (size_t i = 0; i < record->count; i++)
        if (record->artifacts[i].block)
            return BLOCK_VERSION;
    return PLAIN_VERSION;
}

static void write_artifact(const gjc_artifact *artifact, gjc_json_writer *writer)
{
    gjc_json_begin_object(writer, NULL);
    gjc_json_path(writer, "path", artifact->path);
    gjc_json_text(writer, "kind", gjc_artifact_kinds[artifact->kind]);
    if (artifact->mount)
        gjc_json_path(writer, "mount", artifact->mount);
    if (artifact->is_unfinished)
        gjc_json_boolean(writer, "unfinished", true);
    if (artifact->block)
        write_block(artifact->block, writer);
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
    gjc_json_integer(writer, "version", version_for(record));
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

static bool is_hash(const json_t *value)
{
    const char *text = gjc_json_as_text(value);
    return text && strlen(text) == GJC_SHA256_HEX_SIZE - 1 && !text[strspn(text, "0123456789abcdef")];
}

static bool is_comment(const json_t *value)
{
    return gjc_block_is_comment(gjc_json_as_text(value));
}

static const gjc_shape hash_shape = {.wanted = "a SHA-256", .accepts = is_hash};

static const gjc_shape block_shape = {
    .wanted = "an object",
    .accepts = gjc_shape_is_object,
    .members = (const gjc_shape_member[]){
        {"comment", &(const gjc_shape){.wanted = "a comment", .accepts = is_comment}, GJC_REQUIRED},
        {"sha256", &hash_shape, GJC_REQUIRED},
        {"previous", &hash_shape, GJC_OPTIONAL},
        {"endedLine", &hash_shape, GJC_OPTIONAL},
        {"createdFile", &gjc_shape_boolean, GJC_REQUIRED},
        {0},
    }};

static const gjc_shape artifact_shape = {
    .wanted = "an object",
    .accepts = gjc_shape_is_object,
    .members = (const gjc_shape_member[]){
        {"path", &gjc_shape_string, GJC_REQUIRED},
        {"kind", &(const gjc_shape){.wanted = "a kind of path", .words = gjc_artifact_kinds}, GJC_REQUIRED},
        {"mount", &gjc_shape_string, GJC_OPTIONAL},
        {"unfinished", &gjc_shape_boolean, GJC_OPTIONAL},
        {"block", &block_shape, GJC_OPTIONAL},
        {0},
    }};

static const gjc_shape receipt_shape = {.wanted = "an object",
                                        .members = (const gjc_shape_member[]){
                                            {"name", &gjc_shape_text, GJC_REQUIRED},
                                            {"uninstalling", &gjc_shape_boolean, GJC_OPTIONAL},
                                            {"note", &gjc_shape_string, GJC_OPTIONAL},
                                            {"paths", GJC_SHAPE_ARRAY(&artifact_shape), GJC_REQUIRED},
                                            {0},
                                        }};

#define fail_member(error, file, format, ...) \
    gjc_fail(error, GJC_ERR_CORRUPT, file, "the receipt %s has no valid \"" format "\"", file, __VA_ARGS__)

static gjc_status read_snapshot(const json_t *object, const char *key, const char *file, gjc_tree **tree,
                                gjc_error **error)
{
    const json_t *value = json_object_get(object, key);
    return value ? gjc_tree_read(value, file, tree, error) : GJC_OK;
}

/* The shape has limited its length. */
static void copy_member(const json_t *object, const char *key, char *field)
{
    const char *text = gjc_member_text(object, key);
    if (text)
        memcpy(field, text, strlen(text) + 1);
}

static gjc_status read_block(const json_t *value, gjc_artifact *artifact, gjc_error **error)
{
    gjc_block *block = artifact->block = gjc_os_alloc(sizeof *block);
    if (!block)
        return gjc_fail_memory(error);
    copy_member(value, "comment", block->comment);
    copy_member(value, "sha256", block->sha256);
    copy_member(value, "previous", block->previous_sha256);
    copy_member(value, "endedLine", block->ended_line_sha256);
    block->created_file = json_is_true(json_object_get(value, "createdFile"));
    return GJC_OK;
}

static gjc_status read_path(const json_t *object, const char *key, size_t index, const char *file,
                            char **path, gjc_error **error)
{
    GJC_AUTO_BUFFER bytes = {0};
    const bool is_path = gjc_json_as_path(json_object_get(object, key), &bytes);
    if (!(*path = gjc_buffer_take(&bytes)))
        return gjc_fail_memory(error);
    return is_path && gjc_receipt_is_plain_path(*path)
               ? GJC_OK
               : fail_member(error, file, "paths[%zu].%s", index, key);
}

static gjc_status read_artifact(const json_t *value, size_t index, const char *file, gjc_artifact *artifact,
                                gjc_error **error)
{
    GJC_TRY(read_path(value, "path", index, file, &artifact->path, error));
    if (json_object_get(value, "mount"))
        GJC_TRY(read_path(value, "mount", index, file, &artifact->mount, error));
    while (!gjc_member_is(value, "kind", gjc_artifact_kinds[artifact->kind]))
        artifact->kind++;
    artifact->is_unfinished =
        artifact->kind == GJC_ARTIFACT_OWNED && json_is_true(json_object_get(value, "unfinished"));
    const json_t *block = json_object_get(value, "block");
    if (block && artifact->kind != GJC_ARTIFACT_SHARED)
        return fail_member(error, file, "paths[%zu].kind", index);
    return block ? read_block(block, artifact, error) : GJC_OK;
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
        return fail_member(error, file, "snapshots[%zu].installed", index);
    return GJC_OK;
}

static gjc_status read_artifacts(gjc_receipt_record *record, const json_t *value, bool is_whole,
                                 const char *file, gjc_error **error)
{
    const json_t *list = json_object_get(value, "paths");
    const json_t *snapshots = json_object_get(value, "snapshots");
    if (is_whole && (!json_is_array(snapshots) || json_array_size(snapshots) != json_array_size(list)))
        return fail_member(error, file, "%s", "snapshots");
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

static gjc_status read_name(gjc_receipt_record *record, const char *name, const char *file, gjc_error **error)
{
    GJC_AUTO_BUFFER proper = {0};
    GJC_TRY(gjc_path_add_key(&proper, name, error));
    const char *actual = gjc_path_name(file);
    if (!gjc_text_starts_with(actual, proper.data) || strcmp(actual + proper.length, GJC_RECEIPT_SUFFIX) != 0)
        return gjc_fail(error, GJC_ERR_CORRUPT, file, "%s is the receipt of another name, '%.200s'", file,
                        name);
    return gjc_text_set(&record->name, name, error);
}

/* If the start of a file has all the required members before "snapshots", makes it an object of just those.
 */
static bool cut_before_snapshots(gjc_buffer *start)
{
    bool has_version = false;
    bool has_name = false;
    bool has_paths = false;
    size_t end = 0;
    gjc_json_split members = gjc_json_split_begin(start->data, start->length, '{');
    members.last_key = "snapshots";
    while (gjc_json_split_next(&members)) {
        has_version |= gjc_json_split_key_is(&members, "version");
        has_name |= gjc_json_split_key_is(&members, "name");
        has_paths |= gjc_json_split_key_is(&members, "paths");
        end = (size_t)(members.value.text - start->data) + members.value.length;
    }
    if (!has_version || !has_name || !has_paths || !gjc_json_split_key_is(&members, "snapshots"))
        return false;
    start->data[end] = '}';
    gjc_buffer_set_length(start, end + 1);
    return true;
}

/* The snapshots are most of a file. Unless `is_whole`, this stops before them where it can. */
static gjc_status read_text(gjc_os_handle ledger, const char *file, bool is_whole, gjc_buffer *text,
                            gjc_error **error)
{
    GJC_AUTO_FD gjc_os_handle fd = -1;
    gjc_os_stat status;
    const char *name = ledger == GJC_OS_CWD ? file : gjc_path_name(file);
    GJC_TRY(gjc_file_open(ledger, name, file, GJC_FILE_NO_SYMLINKS, &fd, &status, error));
    while (!is_whole && status.size <= RECORD_MAX && text->length < status.size) {
        const size_t size = text->length + FIRST_READ;
        char *room = gjc_buffer_reserve(text, size);
        const ptrdiff_t count = room ? gjc_os_read_at(fd, room, size, text->length) : 0;
        if (count <= 0)
            break;
        gjc_buffer_set_length(text, text->length + (size_t)count);
        if (cut_before_snapshots(text))
            return GJC_OK;
    }
    gjc_buffer_clear(text);
    return gjc_file_read_fd(fd, file, RECORD_MAX, 0, text, &status, error);
}

static gjc_status load(gjc_receipt_record *record, gjc_os_handle ledger, const char *file, bool is_whole,
                       gjc_error **error)
{
    GJC_AUTO_BUFFER text = {0};
    GJC_AUTO_JSON value = NULL;
    GJC_TRY(read_text(ledger, file, is_whole, &text, error));
    GJC_TRY(gjc_json_parse(text.data, text.length, file, &value, error));
    gjc_buffer_clear(&text);
    GJC_TRY(gjc_shape_require_version(value, BLOCK_VERSION, "receipt", file, error));
    GJC_TRY(gjc_shape_require(value, &receipt_shape, "receipt", file, error));
    GJC_TRY(read_name(record, gjc_member_text(value, "name"), file, error));
    record->is_uninstalling = json_is_true(json_object_get(value, "uninstalling"));
    const json_t *note = json_object_get(value, "note");
    if (note)
        GJC_TRY(gjc_json_set_verbatim(&record->note, json_string_value(note), json_string_length(note),
                                      "note", file, error));
    return read_artifacts(record, value, is_whole, file, error);
}

gjc_status gjc_receipt_record_load(gjc_receipt_record *record, gjc_os_handle ledger, const char *file,
                                   gjc_error **error)
{
    return load(record, ledger, file, true, error);
}

gjc_status gjc_receipt_record_load_paths(gjc_receipt_record *record, gjc_os_handle ledger, const char *file,
                                         gjc_error **error)
{
    return load(record, ledger, file, false, error);
}
