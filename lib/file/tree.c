/* Taking tree snapshots. */
#include "file/tree_body.h"

#include "base/path.h"
#include "base/text.h"
#include "file/walk.h"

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
        depth += gjc_os_is_separator(path[i]);
    if (depth > GJC_TREE_DEPTH_MAX || length >= GJC_OS_PATH_MAX)
        return gjc_fail(error, GJC_ERR_LIMIT, NULL,
                        "the tree has a path past the limit of %d levels or %d bytes: %.60s...",
                        GJC_TREE_DEPTH_MAX, GJC_OS_PATH_MAX - 1, path);
    char *copy =
        GJC_GROW(tree->entries, tree->capacity, tree->count + 1) ? gjc_text_copy_n(path, length) : NULL;
    if (!copy)
        return gjc_fail_memory(error);
    gjc_path_set_separators(copy, length, GJC_FORMAT_SLASH);
    tree->entries[tree->count] = (gjc_tree_entry){copy, tree->count + 1, *facts};
    tree->count++;
    return GJC_OK;
}

void gjc_tree_end_entry(gjc_tree *tree, size_t index, bool is_wanted)
{
    tree->entries[index].end = tree->count;
    if (!is_wanted && tree->count == index + 1)
        gjc_os_free(tree->entries[--tree->count].path);
}

const gjc_tree_entry *gjc_tree_entries(const gjc_tree *tree)
{
    return tree->entries;
}

size_t gjc_tree_size(const gjc_tree *tree)
{
    return tree ? tree->count : 0;
}

gjc_file_facts *gjc_tree_facts(gjc_tree *tree, size_t index)
{
    return &tree->entries[index].facts;
}

gjc_tree *gjc_tree_new(void)
{
    return gjc_os_alloc(sizeof(gjc_tree));
}

gjc_tree *gjc_tree_copy(const gjc_tree *tree)
{
    GJC_AUTO(gjc_tree) copy = gjc_tree_new();
    for (size_t i = 0; copy && i < tree->count; i++) {
        const gjc_tree_entry *entry = &tree->entries[i];
        if (gjc_tree_add(copy, entry->path, strlen(entry->path), &entry->facts, NULL) != GJC_OK)
            return NULL;
        copy->entries[i].end = entry->end;
    }
    return GJC_TAKE(copy);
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

struct capture {
    gjc_file_walk walk;
    gjc_tree *tree;
    size_t relative; /* where the part beneath the root starts in the walk's path */
};

/* Records an open entry, and enters it if it is a directory. */
static gjc_status capture_entry(struct capture *capture, gjc_os_handle *fd, gjc_file_facts *facts)
{
    gjc_error **error = capture->walk.error;
    const size_t index = capture->tree->count;
    const size_t length = capture->walk.path.length;
    const size_t relative = index == 0 ? length : capture->relative;
    const char *path = capture->walk.path.data;
    GJC_TRY(gjc_file_add_hash(&capture->walk.hasher, *fd, path, facts, error));
    GJC_TRY(gjc_tree_add(capture->tree, path + relative, length - relative, facts, error));
    if (facts->status.type != GJC_OS_TYPE_DIRECTORY)
        return GJC_OK;

    const gjc_os_result result =
        gjc_file_walk_enter(&capture->walk, &(gjc_file_level){.facts = *facts, .index = index}, fd,
                            GJC_TREE_ENTRIES_MAX - capture->tree->count);
    if (result == GJC_FILE_TOO_MANY_NAMES)
        return fail_too_many(error);
    if (result < 0 && (!gjc_os_is(result, GJC_OS_ABSENT) || index == 0))
        return gjc_fail_os(error, result, path, "cannot list %s", path);
    /* Like any entry that is removed before it can be read, such a directory is left out. */
    gjc_tree_end_entry(capture->tree, index, result == 0);
    return GJC_OK;
}

static gjc_status capture_child(void *visitor, gjc_file_level *level, const gjc_os_entry *child)
{
    struct capture *capture = visitor;
    const char *path = capture->walk.path.data;
    GJC_AUTO_FD gjc_os_handle fd = -1;
    GJC_AUTO(gjc_error) caught = NULL;
    gjc_file_facts facts;
    const gjc_status status =
        gjc_file_examine(level->fd, child->name, path, child->type, &fd, &facts, &caught);
    if (status != GJC_OK)
        return status == GJC_ERR_NOT_FOUND ? GJC_OK : gjc_error_forward(capture->walk.error, &caught);
    if (gjc_tree_is_mount(&facts, &level->facts))
        return gjc_fail(capture->walk.error, GJC_ERR_REFUSED, path, "%s is a mount point inside the tree",
                        path);
    return capture_entry(capture, &fd, &facts);
}

static gjc_status end_directory(void *visitor, gjc_file_level *level)
{
    gjc_tree_end_entry(((struct capture *)visitor)->tree, level->index, true);
    return GJC_OK;
}

gjc_status gjc_tree_snapshot(const char *path, uint32_t flags, gjc_tree **tree, gjc_error **error)
{
    GJC_REQUIRE(path && tree, error);
    GJC_REQUIRE_FLAGS(flags, GJC_FILE_ANY_TYPE, error);
    GJC_AUTO_FD gjc_os_handle directory = -1;
    GJC_AUTO_FD gjc_os_handle fd = -1;
    char name[GJC_FILE_NAME_SIZE];
    gjc_file_facts facts;
    GJC_TRY(gjc_file_open_parent_or_self(path, &directory, name, error));
    GJC_TRY(gjc_file_examine(directory, name, path, GJC_OS_TYPE_UNKNOWN, &fd, &facts, error));
    if (facts.status.type != GJC_OS_TYPE_DIRECTORY && !(flags & GJC_FILE_ANY_TYPE))
        return gjc_file_fail_type(error, path, facts.status.type, GJC_OS_TYPE_DIRECTORY);

    GJC_AUTO(gjc_tree) made = gjc_os_alloc(sizeof *made);
    const size_t length = gjc_path_trimmed_length(path);
    struct capture capture = {
        .walk = {.visitor = &capture, .visit = capture_child, .leave = end_directory, .error = error},
        .tree = made,
        .relative = length + !gjc_os_is_separator(path[length - 1])};
    gjc_buffer_add(&capture.walk.path, path, length);
    const gjc_status status = made && !capture.walk.path.failed
                                  ? gjc_file_walk_run(&capture.walk, capture_entry(&capture, &fd, &facts))
                                  : gjc_fail_memory(error);
    gjc_file_walk_clear(&capture.walk);
    if (status == GJC_OK)
        *tree = GJC_TAKE(made);
    return status;
}
