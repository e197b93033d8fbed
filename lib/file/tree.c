/* Taking tree snapshots. */
#include "file/tree_body.h"

#include "base/path.h"
#include "base/text.h"
#include "file/place.h"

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
        depth += path[i] == GJC_FORMAT_SLASH;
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
    const gjc_os_result result =
        gjc_file_list_to_examine(*fd, GJC_TREE_ENTRIES_MAX - capture->tree->count, &names);
    /* Like any entry that is removed before it can be read, the directory is left out. */
    if (gjc_os_is(result, GJC_OS_ABSENT) && index > 0) {
        gjc_os_free(capture->tree->entries[--capture->tree->count].path);
        return GJC_OK;
    }
    if (result != 0)
        return result == GJC_FILE_TOO_MANY_NAMES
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
    if (directory->path_length != capture->relative) /* only a root such as / ends with a separator */
        gjc_buffer_add_char(&capture->path, GJC_FORMAT_SLASH);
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
    GJC_TRY(gjc_file_open_parent_or_self(path, &directory, name, error));
    GJC_TRY(gjc_file_examine(directory, name, path, GJC_OS_TYPE_UNKNOWN, &fd, &facts, error));
    if (facts.status.type != GJC_OS_TYPE_DIRECTORY && !(flags & GJC_FILE_ANY_TYPE))
        return gjc_file_fail_type(error, path, facts.status.type, GJC_OS_TYPE_DIRECTORY);

    GJC_AUTO(gjc_tree) made = gjc_os_alloc(sizeof *made);
    const size_t length = gjc_path_trimmed_length(path);
    struct capture capture = {
        .tree = made, .relative = length + !gjc_os_is_separator(path[length - 1]), .error = error};
    gjc_buffer_add(&capture.path, path, length);
    const gjc_status status =
        made && !capture.path.failed ? capture_tree(&capture, &fd, &facts) : gjc_fail_memory(error);
    gjc_file_hasher_clear(&capture.hasher);
    gjc_buffer_clear(&capture.path);
    if (status == GJC_OK)
        *tree = GJC_TAKE(made);
    return status;
}
