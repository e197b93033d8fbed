/* Taking snapshots, and their JSON. */
#include "file/tree.h"

#include "base/json_reader.h"
#include "base/path.h"
#include "base/text.h"
#include "file/place.h"

#include <stdio.h>
#include <stdlib.h>

#define TEXT_MAX ((size_t)1024 * 1024 * 1024)

static gjc_status fail_too_many(gjc_error **error)
{
    return gjc_fail(error, GJC_ERR_LIMIT, NULL, "the tree has more than the limit of %d entries",
                    GJC_TREE_ENTRIES_MAX);
}

gjc_status gjc_tree_add(gjc_tree *tree, const char *path, size_t length, const gjc_file_facts *facts,
                        gjc_error **error)
{
    if (tree->count == GJC_TREE_ENTRIES_MAX)
        return fail_too_many(error);
    size_t depth = length > 0;
    for (size_t i = 0; i < length; i++)
        depth += path[i] == '/';
    if (depth > GJC_TREE_DEPTH_MAX || length >= GJC_OS_PATH_MAX)
        return gjc_fail(error, GJC_ERR_LIMIT, NULL,
                        "the tree has a path past the limit of %d levels or %d bytes: %.60s...",
                        GJC_TREE_DEPTH_MAX, GJC_OS_PATH_MAX - 1, path);
    char *copy =
        GJC_GROW(tree->entries, tree->capacity, tree->count + 1) ? gjc_text_copy_n(path, length) : NULL;
    if (!copy)
        return gjc_fail_memory(error);
    tree->entries[tree->count] = (gjc_tree_entry){copy, tree->count + 1, *facts};
    tree->count++;
    return GJC_OK;
}

void gjc_tree_free(gjc_tree *tree)
{
    if (!tree)
        return;
    for (size_t i = 0; i < tree->count; i++)
        gjc_os_free(tree->entries[i].path);
    gjc_os_free(tree->entries);
    gjc_os_free(tree);
}

bool gjc_tree_is_mount(const gjc_file_facts *entry, const gjc_file_facts *directory)
{
    /* On overlayfs a file, unlike a directory, may show the device of its layer. */
    return entry->is_mount_root ||
           (entry->status.type == GJC_OS_TYPE_DIRECTORY && entry->status.device != directory->status.device);
}

/* A directory that is being recorded. These are on the heap, so that depth costs no stack. */
struct open_directory {
    gjc_os_handle fd;
    size_t index;
    size_t path_length;
    gjc_file_names names;
    size_t next_name;
};

struct capture {
    gjc_tree *tree;
    gjc_file_hasher hasher;
    gjc_buffer path;
    size_t relative; /* where the part beneath the root starts in `path` */
    struct open_directory *directories;
    size_t depth;
    size_t capacity;
    gjc_error **error;
};

/* Records an open entry. A directory becomes the innermost open one, which takes the descriptor. */
static gjc_status capture_entry(struct capture *capture, gjc_os_handle *fd, gjc_file_facts *facts)
{
    const size_t index = capture->tree->count;
    const size_t length = capture->path.length;
    const size_t relative = index == 0 ? length : capture->relative;
    const char *path = capture->path.data;
    GJC_TRY(gjc_file_add_hash(&capture->hasher, *fd, path, facts, capture->error));
    GJC_TRY(gjc_tree_add(capture->tree, path + relative, length - relative, facts, capture->error));
    if (facts->status.type != GJC_OS_TYPE_DIRECTORY)
        return GJC_OK;

    if (!GJC_GROW(capture->directories, capture->capacity, capture->depth + 1))
        return gjc_fail_memory(capture->error);
    gjc_file_names names = {0};
    const gjc_os_result result = gjc_file_list(*fd, "", GJC_TREE_ENTRIES_MAX - capture->tree->count, &names);
    if (gjc_os_is(result, GJC_OS_ABSENT) &&
        index > 0) { /* like any entry that was removed before it could be read */
        gjc_os_free(capture->tree->entries[--capture->tree->count].path);
        return GJC_OK;
    }
    if (result < 0)
        return gjc_os_is(result, GJC_OS_TOO_LARGE)
                   ? fail_too_many(capture->error)
                   : gjc_fail_os(capture->error, result, path, "cannot list %s", path);
    capture->directories[capture->depth++] =
        (struct open_directory){gjc_take_fd(fd), index, length, names, 0};
    return GJC_OK;
}

static gjc_status capture_next(struct capture *capture, struct open_directory *directory)
{
    const gjc_os_entry *child = &directory->names.entries[directory->next_name++];
    gjc_buffer_set_length(&capture->path, directory->path_length);
    gjc_buffer_add_char(&capture->path, '/');
    gjc_buffer_add_text(&capture->path, child->name);
    if (capture->path.failed)
        return gjc_fail_memory(capture->error);
    const char *path = capture->path.data;
    GJC_AUTO_FD gjc_os_handle fd = -1;
    GJC_AUTO(gjc_error) caught = NULL;
    gjc_file_facts facts;
    const gjc_status status =
        gjc_file_examine(directory->fd, child->name, path, child->type, &fd, &facts, &caught);
    if (status != GJC_OK)
        return status == GJC_ERR_NOT_FOUND ? GJC_OK : gjc_error_forward(capture->error, &caught);
    if (gjc_tree_is_mount(&facts, &capture->tree->entries[directory->index].facts))
        return gjc_fail(capture->error, GJC_ERR_REFUSED, path, "%s is a mount point inside the tree", path);
    return capture_entry(capture, &fd, &facts);
}

static gjc_status capture_tree(struct capture *capture, gjc_os_handle *fd, gjc_file_facts *facts)
{
    gjc_status status = capture_entry(capture, fd, facts);
    while (capture->depth > 0) {
        struct open_directory *directory = &capture->directories[capture->depth - 1];
        if (status == GJC_OK && directory->next_name < directory->names.count) {
            status = capture_next(capture, directory);
            continue;
        }
        capture->tree->entries[directory->index].end = capture->tree->count;
        gjc_os_close(directory->fd);
        gjc_file_names_clear(&directory->names);
        capture->depth--;
    }
    gjc_os_free(capture->directories);
    return status;
}

gjc_status gjc_tree_snapshot(const char *path, uint32_t flags, gjc_tree **tree, gjc_error **error)
{
    GJC_REQUIRE(path && tree, error);
    GJC_REQUIRE_FLAGS(flags, GJC_FILE_ANY_TYPE, error);
    GJC_AUTO_FD gjc_os_handle directory = -1;
    GJC_AUTO_FD gjc_os_handle fd = -1;
    char name[GJC_FILE_NAME_SIZE];
    gjc_file_facts facts;
    GJC_TRY(gjc_file_open_to_look(path, &directory, name, error));
    GJC_TRY(gjc_file_examine(directory, name, path, GJC_OS_TYPE_UNKNOWN, &fd, &facts, error));
    if (facts.status.type != GJC_OS_TYPE_DIRECTORY && !(flags & GJC_FILE_ANY_TYPE))
        return gjc_file_fail_type(error, path, facts.status.type, GJC_OS_TYPE_DIRECTORY);

    GJC_AUTO(gjc_tree) made = gjc_os_alloc(sizeof *made);
    struct capture capture = {.tree = made, .relative = gjc_file_trimmed_length(path) + 1, .error = error};
    gjc_buffer_add(&capture.path, path, capture.relative - 1);
    const gjc_status status =
        made && !capture.path.failed ? capture_tree(&capture, &fd, &facts) : gjc_fail_memory(error);
    gjc_file_hasher_clear(&capture.hasher);
    gjc_buffer_clear(&capture.path);
    if (status == GJC_OK)
        *tree = GJC_TAKE(made);
    return status;
}

void gjc_tree_write(const gjc_tree *tree, gjc_json_writer *writer, const char *key)
{
    gjc_json_begin_object(writer, key);
    gjc_json_integer(writer, "version", GJC_FILE_FORMAT_VERSION);
    gjc_json_begin_array(writer, "entries");
    for (size_t i = 0; i < tree->count; i++) {
        gjc_json_begin_object(writer, NULL);
        gjc_json_path(writer, "relativePath", tree->entries[i].path);
        gjc_file_facts_write(&tree->entries[i].facts, writer);
        gjc_json_end_object(writer);
    }
    gjc_json_end_array(writer);
    gjc_json_end_object(writer);
}

gjc_status gjc_tree_to_json(const gjc_tree *tree, char **json, gjc_error **error)
{
    GJC_REQUIRE(tree && json, error);
    gjc_json_writer writer = {0};
    gjc_tree_write(tree, &writer, NULL);
    return gjc_buffer_give(&writer.text, json, error);
}

/* Sorts a slash before every other byte, which puts a directory's content right after it. */
static int compare_entries(const void *left, const void *right)
{
    return gjc_path_compare(((const gjc_tree_entry *)left)->path, ((const gjc_tree_entry *)right)->path);
}

/* Sets the end of the entry at `index`, having taken in those after it that are its content. */
static size_t link_entry(gjc_tree *tree, size_t index)
{
    gjc_tree_entry *directory = &tree->entries[index];
    directory->end = index + 1;
    const size_t length = strlen(directory->path);
    const char *previous = "";
    while (directory->facts.status.type == GJC_OS_TYPE_DIRECTORY && directory->end < tree->count) {
        const char *path = tree->entries[directory->end].path;
        if (strncmp(path, directory->path, length) != 0 || (length > 0 && path[length] != '/'))
            break;
        const char *name = path + length + (length > 0);
        if (!gjc_file_is_name(name, strlen(name)) || strcmp(name, previous) == 0)
            break;
        previous = name;
        directory->end = link_entry(tree, directory->end);
    }
    return directory->end;
}

/* Orders entries that came from outside, and checks that they form a tree. */
static gjc_status link_entries(gjc_tree *tree, const char *path, gjc_error **error)
{
    const gjc_status fault = path ? GJC_ERR_CORRUPT : GJC_ERR_INVALID;
    if (tree->count > 0)
        qsort(tree->entries, tree->count, sizeof *tree->entries, compare_entries);
    if (tree->count == 0 || *tree->entries[0].path)
        return gjc_fail(error, fault, path, "the snapshot has no entry for its root");
    const size_t end = link_entry(tree, 0);
    if (end < tree->count)
        return gjc_fail(error, fault, path,
                        "the snapshot's path '%s' is repeated, is not plainly relative, or has no directory",
                        tree->entries[end].path);
    return GJC_OK;
}

static gjc_status fail_entry(size_t index, const char *field, const char *path, gjc_error **error)
{
    char what[48];
    snprintf(what, sizeof what, "snapshot's entry %zu", index + 1);
    return gjc_file_fail_field(error, what, path, field);
}

static gjc_status read_entry(gjc_tree *tree, const json_t *entry, const char *path, gjc_error **error)
{
    GJC_AUTO_BUFFER relative = {0};
    gjc_file_facts facts;
    const char *faulty = gjc_json_as_path(json_object_get(entry, "relativePath"), &relative)
                             ? gjc_file_facts_read(entry, GJC_FIELD_KIND | GJC_FIELDS_NEEDED, &facts)
                             : "relativePath";
    if (relative.failed)
        return gjc_fail_memory(error);
    if (faulty)
        return fail_entry(tree->count, faulty, path, error);
    return gjc_tree_add(tree, relative.data, relative.length, &facts, error);
}

gjc_status gjc_tree_read(const json_t *value, const char *path, gjc_tree **tree, gjc_error **error)
{
    GJC_TRY(gjc_file_check_format(value, "snapshot", path, error));
    const json_t *entries = json_object_get(value, "entries");
    if (!json_is_array(entries))
        return gjc_file_fail_field(error, "snapshot", path, "entries");
    GJC_AUTO(gjc_tree) made = gjc_os_alloc(sizeof *made);
    if (!made)
        return gjc_fail_memory(error);
    for (size_t i = 0; i < json_array_size(entries); i++)
        GJC_TRY(read_entry(made, json_array_get(entries, i), path, error));
    GJC_TRY(link_entries(made, path, error));
    *tree = GJC_TAKE(made);
    return GJC_OK;
}

/* jansson holds a text in eight times its size, so one that gjc_tree_write() laid out is parsed an entry at a
 * time. If every piece is valid, so is the whole, and it means the same. Any other text leaves *tree NULL. */
static gjc_status read_piecewise(const char *json, size_t length, gjc_tree **tree, gjc_error **error)
{
    static const char head[] = "{\"version\":1,\"entries\":[{";
    static const char joint[] = ",{\"relativePath\":";
    while (length > 0 && (json[length - 1] == '\n' || json[length - 1] == '\r'))
        length--;
    if (length <= sizeof head || memcmp(json, head, strlen(head)) != 0 ||
        memcmp(json + length - 2, "]}", 2) != 0)
        return GJC_OK;
    GJC_AUTO(gjc_tree) made = gjc_os_alloc(sizeof *made);
    if (!made)
        return gjc_fail_memory(error);
    for (const char *next = json + strlen(head) - 1, *end = json + length - 2; next < end;) {
        const char *found = memmem(next, (size_t)(end - next), joint, strlen(joint));
        const size_t size = (size_t)((found ? found : end) - next);
        GJC_AUTO_JSON entry = NULL;
        const gjc_status status = gjc_json_parse(next, size, NULL, &entry, NULL);
        if (status != GJC_OK)
            return status == GJC_ERR_NO_MEMORY ? gjc_fail_memory(error) : GJC_OK;
        GJC_TRY(read_entry(made, entry, NULL, error));
        next += size + 1;
    }
    GJC_TRY(link_entries(made, NULL, error));
    *tree = GJC_TAKE(made);
    return GJC_OK;
}

gjc_status gjc_tree_from_json(const char *json, size_t length, gjc_tree **tree, gjc_error **error)
{
    GJC_REQUIRE(json && tree, error);
    gjc_tree *made = NULL;
    if (length <= TEXT_MAX)
        GJC_TRY(read_piecewise(json, length, &made, error));
    if (made) {
        *tree = made;
        return GJC_OK;
    }
    GJC_AUTO_JSON value = NULL;
    GJC_TRY(gjc_file_parse_record(json, length, TEXT_MAX, "snapshot", &value, error));
    return gjc_tree_read(value, NULL, tree, error);
}
