/* Tree snapshots as JSON. */
#include "base/json_split.h"
#include "base/path.h"
#include "file/place.h"
#include "file/tree_body.h"

#include <stdio.h>
#include <stdlib.h>

#define TEXT_MAX ((size_t)1024 * 1024 * 1024)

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

/* Sets and gives the `end` of the entry at `index`, and sets that of each entry beneath it. */
static size_t link_entry(gjc_tree *tree, size_t index)
{
    gjc_tree_entry *directory = &tree->entries[index];
    directory->end = index + 1;
    const size_t length = strlen(directory->path);
    const char *previous = "";
    while (directory->facts.status.type == GJC_OS_TYPE_DIRECTORY && directory->end < tree->count) {
        const char *path = tree->entries[directory->end].path;
        if (strncmp(path, directory->path, length) != 0 || (length > 0 && path[length] != GJC_FORMAT_SLASH))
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

/* Checks all but the entries, and makes an empty tree for them. */
static gjc_status begin_tree(const json_t *value, const char *path, gjc_tree **tree, gjc_error **error)
{
    GJC_TRY(gjc_file_check_format(value, "snapshot", path, error));
    if (!json_is_array(json_object_get(value, "entries")))
        return gjc_file_fail_field(error, "snapshot", path, "entries");
    *tree = gjc_os_alloc(sizeof **tree);
    return *tree ? GJC_OK : gjc_fail_memory(error);
}

gjc_status gjc_tree_read(const json_t *value, const char *path, gjc_tree **tree, gjc_error **error)
{
    GJC_AUTO(gjc_tree) made = NULL;
    GJC_TRY(begin_tree(value, path, &made, error));
    const json_t *entries = json_object_get(value, "entries");
    for (size_t i = 0; i < json_array_size(entries); i++)
        GJC_TRY(read_entry(made, json_array_get(entries, i), path, error));
    GJC_TRY(link_entries(made, path, error));
    *tree = GJC_TAKE(made);
    return GJC_OK;
}

gjc_status gjc_tree_from_json(const char *json, size_t length, gjc_tree **tree, gjc_error **error)
{
    GJC_REQUIRE(json && tree, error);
    if (length > TEXT_MAX)
        return gjc_fail(error, GJC_ERR_LIMIT, NULL, "the snapshot is larger than the limit of %zu bytes",
                        TEXT_MAX);
    GJC_AUTO_JSON_LIST entries = {0};
    GJC_AUTO(gjc_tree) made = NULL;
    GJC_TRY(gjc_json_list_open(&entries, json, length, NULL, "entries", error));
    GJC_TRY(begin_tree(entries.document, NULL, &made, error));
    GJC_TRY(gjc_json_list_next(&entries, error));
    while (entries.item) {
        GJC_TRY(read_entry(made, entries.item, NULL, error));
        GJC_TRY(gjc_json_list_next(&entries, error));
    }
    GJC_TRY(link_entries(made, NULL, error));
    *tree = GJC_TAKE(made);
    return GJC_OK;
}
