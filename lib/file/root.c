/* Reading files that must lie beneath a root directory. */
#include "base/path.h"
#include "base/text.h"
#include "file/identity.h"
#include "file/lookup.h"
#include "file/place.h"
#include "file/read.h"
#include "os/beneath.h"

struct gjc_root {
    gjc_os_handle fd;
    char *path;
};

/* What the kernel does for gjc_os_open_beneath(), one component at a time. */
struct descent {
    gjc_os_handle directory;
    gjc_os_stat *ancestors; /* the root and each directory below it, to check where ".." leads */
    size_t depth;
    size_t capacity;
    gjc_buffer path;
    size_t position;
    int symlinks_left;
};

static gjc_os_result enter(struct descent *descent, gjc_os_handle directory, const char *name)
{
    const bool upward = strcmp(name, "..") == 0;
    if (upward && descent->depth == 1)
        return GJC_OS_FAILURE(GJC_OS_OUTSIDE);
    if (!GJC_GROW(descent->ancestors, descent->capacity, descent->depth + 1))
        return GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    GJC_AUTO_FD gjc_os_handle next =
        gjc_os_open(directory, name, GJC_OS_PIN | GJC_OS_DIRECTORY | GJC_OS_NOFOLLOW, 0);
    gjc_os_stat *status = &descent->ancestors[descent->depth];
    const gjc_os_result result = next < 0 ? next : gjc_os_stat_fd(next, status);
    if (result < 0)
        return result;
    /* A directory that was moved meanwhile has another parent. */
    if (upward && !gjc_os_same_file(status, &descent->ancestors[descent->depth - 2]))
        return GJC_OS_FAILURE(GJC_OS_OUTSIDE);
    descent->depth = upward ? descent->depth - 1 : descent->depth + 1;
    gjc_os_close(descent->directory);
    descent->directory = gjc_take_fd(&next);
    return 0;
}

/* Puts a symlink's text in front of what remains. Gives GJC_OS_INVALID if the name is no symlink. */
static gjc_os_result expand(struct descent *descent, const char *name)
{
    GJC_AUTO_BUFFER expanded = {0};
    char *target = gjc_buffer_reserve(&expanded, GJC_OS_PATH_MAX);
    const gjc_os_result length =
        target ? gjc_os_read_link(descent->directory, name, target) : GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    if (length < 0)
        return length;
    if (descent->symlinks_left-- == 0)
        return GJC_OS_FAILURE(GJC_OS_SYMLINK);
    if (gjc_os_is_absolute(target))
        return GJC_OS_FAILURE(GJC_OS_OUTSIDE);
    gjc_buffer_set_length(&expanded, (size_t)length);
    gjc_buffer_add_text(&expanded, descent->path.data + descent->position);
    if (expanded.failed)
        return GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    const gjc_buffer replaced = descent->path;
    descent->path = expanded;
    descent->position = 0;
    expanded = replaced;
    return 0;
}

static gjc_os_result descend(struct descent *descent)
{
    for (;;) {
        const char *rest = descent->path.data + descent->position;
        const size_t length = gjc_path_next_name(&rest);
        if (length == 0)
            return gjc_os_open(descent->directory, ".", GJC_OS_READ, 0);
        if (length > GJC_OS_NAME_MAX)
            return GJC_OS_FAILURE(GJC_OS_NAME_TOO_LONG);
        char name[GJC_FILE_NAME_SIZE];
        memcpy(name, rest, length);
        name[length] = '\0';
        descent->position = (size_t)(rest + length - descent->path.data);
        if (strcmp(name, ".") == 0)
            continue;

        const bool is_leaf = rest[length] == '\0' && strcmp(name, "..") != 0;
        gjc_os_result result = is_leaf ? gjc_os_open(descent->directory, name, GJC_OS_NOFOLLOW, 0)
                                       : enter(descent, descent->directory, name);
        if (gjc_os_is(result, is_leaf ? GJC_OS_SYMLINK : GJC_OS_NOT_DIRECTORY)) {
            const gjc_os_result expanded = expand(descent, name);
            result = gjc_os_is(expanded, GJC_OS_INVALID) ? result : expanded;
        } else if (is_leaf) {
            return result;
        }
        if (result < 0)
            return result;
    }
}

static gjc_os_result open_by_walking(gjc_os_handle root, const char *relative, bool follows_symlinks)
{
    if (gjc_os_is_absolute(relative))
        return GJC_OS_FAILURE(GJC_OS_OUTSIDE);
    if (strlen(relative) >= GJC_OS_PATH_MAX)
        return GJC_OS_FAILURE(GJC_OS_NAME_TOO_LONG);
    struct descent descent = {.directory = -1, .symlinks_left = follows_symlinks ? GJC_OS_SYMLINKS_MAX : 0};
    gjc_buffer_add_text(&descent.path, relative);
    gjc_os_result result =
        descent.path.failed ? GJC_OS_FAILURE(GJC_OS_NO_MEMORY) : enter(&descent, root, ".");
    if (result == 0)
        result = descend(&descent);
    gjc_os_close(descent.directory);
    gjc_os_free(descent.ancestors);
    gjc_buffer_clear(&descent.path);
    return result;
}

gjc_os_result gjc_file_open_confined(gjc_os_handle root, const char *relative, unsigned how)
{
    const bool follows_symlinks = !(how & GJC_OS_NOFOLLOW);
    const gjc_os_handle opened = gjc_os_open_beneath(root, relative, follows_symlinks);
    return gjc_os_is(opened, GJC_OS_UNSUPPORTED) ? open_by_walking(root, relative, follows_symlinks) : opened;
}

gjc_status gjc_file_open_beneath(gjc_os_handle directory, const char *relative, const char *path,
                                 uint32_t flags, gjc_os_handle *fd, gjc_os_stat *status, gjc_error **error)
{
    if (!*relative)
        return gjc_fail(error, GJC_ERR_INVALID, path, "the path to read beneath %s is empty", path);
    const gjc_os_handle opened =
        gjc_file_open_current_with(gjc_file_open_confined, directory, relative, GJC_OS_READ, flags, status);
    if (gjc_os_is(opened, GJC_OS_OUTSIDE))
        return gjc_fail(error, GJC_ERR_REFUSED, path,
                        "%s is refused: it, or a symlink on the way, is absolute or leaves the root",
                        relative);
    if (gjc_os_is(opened, GJC_OS_SYMLINK) && (flags & GJC_FILE_NO_SYMLINKS))
        return gjc_fail(error, GJC_ERR_REFUSED, path, "%s is a symlink, or is reached through one", path);
    return gjc_file_check_current(opened, path, flags, fd, status, error);
}

gjc_status gjc_root_open(const char *path, gjc_root **root, gjc_error **error)
{
    GJC_REQUIRE(path && root, error);
    GJC_REQUIRE_THAT(path[0], error, "the root's path is empty");
    GJC_AUTO(gjc_root) made = gjc_os_alloc(sizeof *made);
    if (!made)
        return gjc_fail_memory(error);
    made->fd = gjc_os_open(GJC_OS_CWD, path, GJC_OS_PIN | GJC_OS_DIRECTORY, 0);
    if (made->fd < 0)
        return gjc_file_fail_os(error, made->fd, path, "cannot open the directory %s", path);
    GJC_TRY(gjc_text_set(&made->path, path, error));
    *root = GJC_TAKE(made);
    return GJC_OK;
}

gjc_status gjc_root_read(const gjc_root *root, const char *relative, size_t limit, uint32_t flags,
                         char **data, size_t *size, gjc_file_identity **identity, gjc_error **error)
{
    GJC_REQUIRE(root && relative && data && size, error);
    GJC_REQUIRE_FLAGS(flags, GJC_FILE_NO_SYMLINKS | GJC_FILE_ONE_LINK | GJC_FILE_OWNED, error);
    GJC_AUTO_FREE char *path = gjc_path_join(gjc_os_is_absolute(relative) ? "" : root->path, relative);
    if (!path)
        return gjc_fail_memory(error);
    GJC_AUTO_FD gjc_os_handle fd = -1;
    GJC_AUTO_BUFFER content = {0};
    gjc_os_stat status;
    GJC_TRY(gjc_file_read_with(gjc_file_open_beneath, root->fd, relative, path, limit,
                               flags | GJC_FILE_STABLE, &content, &fd, &status, error));
    if (identity)
        GJC_TRY(gjc_file_identify_content(&fd, path, &status, &content, identity, error));
    *size = content.length;
    *data = GJC_TAKE(content.data);
    return GJC_OK;
}

void gjc_root_free(gjc_root *root)
{
    if (!root)
        return;
    gjc_os_close(root->fd);
    gjc_os_free(root->path);
    gjc_os_free(root);
}
