#include "batch/marker.h"

#include "base/ownership.h"
#include "base/path.h"
#include "base/text.h"
#include "file/read.h"
#include "os/sync_data.h"

/* An item is one of these, the batch's id, a subdirectory's name and a NUL. */
#define MADE '+'
#define USED '='
#define NAME_AT (1 + GJC_BATCH_ID_DIGITS)
#define MARKER_MAX ((size_t)64 << 20)

static gjc_status add_item(gjc_batch_marker *marker, const gjc_batch_directory *directory, char kind,
                           const char *id, const char *name, gjc_error **error)
{
    GJC_AUTO_FREE char *item = gjc_text_format("%c%s%s", kind, id, name);
    if (!item || !gjc_map_put(&marker->listed, name))
        return gjc_fail_memory(error);
    const size_t size = strlen(item) + 1;
    if (marker->size + size > MARKER_MAX)
        return gjc_fail(error, GJC_ERR_LIMIT, name, "the names of a batch's directories exceed %zu MiB",
                        MARKER_MAX >> 20);
    gjc_os_result result = gjc_os_write_at(marker->fd, item, size, marker->size);
    marker->size += size;
    if (result >= 0)
        result = gjc_os_sync_data(marker->fd);
    return result < 0 ? gjc_fail_os(error, result, directory->path, "cannot write %s in %s", GJC_BATCH_MARKER,
                                    directory->path)
                      : GJC_OK;
}

static gjc_os_result open_parent_of(const gjc_batch_directory *directory, const char *name)
{
    return gjc_batch_open_subdirectory(directory, name, gjc_batch_parent_length(name), &(size_t){0});
}

static gjc_status make_directory(const gjc_batch_directory *directory, const char *name, gjc_error **error)
{
    GJC_AUTO_FD const gjc_os_handle parent = open_parent_of(directory, name);
    gjc_os_result result =
        parent < 0 ? parent : gjc_ownership_make_directory(parent, gjc_path_name(name), 0777);
    if (result >= 0 || gjc_os_is(result, GJC_OS_EXISTS))
        result = gjc_os_sync_directory(parent);
    return result < 0 ? gjc_file_fail_os(error, result, name, "cannot make the directory %s in %s", name,
                                         directory->path)
                      : GJC_OK;
}

/* Leaves any failure but a missing directory for the caller to meet. */
static gjc_status make_parents(gjc_batch_marker *marker, const gjc_batch_directory *directory, const char *id,
                               const char *parent, gjc_error **error)
{
    size_t reached = 0;
    for (size_t made = 0;; made = reached) {
        GJC_AUTO_FD const gjc_os_handle fd =
            gjc_batch_open_subdirectory(directory, parent, strlen(parent), &reached);
        if (!gjc_os_is(fd, GJC_OS_ABSENT) || reached <= made)
            return GJC_OK;
        GJC_AUTO_FREE char *missing = gjc_text_copy_n(parent, reached);
        if (!missing)
            return gjc_fail_memory(error);
        GJC_TRY(add_item(marker, directory, MADE, id, missing, error));
        GJC_TRY(make_directory(directory, missing, error));
    }
}

gjc_status gjc_batch_marker_prepare(gjc_batch_marker *marker, const gjc_batch_directory *directory,
                                    const char *id, const char *name, bool makes_parents, gjc_error **error)
{
    if (!marker->is_made) {
        const gjc_os_handle fd =
            gjc_ownership_create_file(directory->fd, GJC_BATCH_MARKER, directory->own_mode);
        if (fd < 0)
            return gjc_fail_os_as(error, gjc_os_is(fd, GJC_OS_EXISTS) ? GJC_ERR_IO : gjc_status_of(fd), fd,
                                  directory->path, "cannot create %s in %s", GJC_BATCH_MARKER,
                                  directory->path);
        *marker = (gjc_batch_marker){.is_made = true, .fd = fd, .listed.copies_keys = true};
    }
    const size_t length = gjc_batch_parent_length(name);
    if (length == 0)
        return GJC_OK;
    GJC_AUTO_FREE char *parent = gjc_text_copy_n(name, length);
    if (!parent)
        return gjc_fail_memory(error);
    if (makes_parents)
        GJC_TRY(make_parents(marker, directory, id, parent, error));
    return gjc_map_find(&marker->listed, parent) ? GJC_OK
                                                 : add_item(marker, directory, USED, id, parent, error);
}

void gjc_batch_marker_close(gjc_batch_marker *marker)
{
    if (marker->is_made)
        gjc_os_close(gjc_take_fd(&marker->fd));
    gjc_map_clear(&marker->listed);
}

/* `id` is NULL for the batch's own directory, where the lock shows that every staged file is a leftover. */
static gjc_status clear_staged(const gjc_batch_directory *directory, const char *name, const char *id,
                               bool *has_removed, gjc_error **error)
{
    GJC_AUTO_FD const gjc_os_handle fd =
        gjc_batch_open_subdirectory(directory, name, strlen(name), &(size_t){0});
    GJC_AUTO_NAMES names = {0};
    gjc_os_result result = fd < 0 ? fd : gjc_file_list(fd, ".", SIZE_MAX, &names);
    for (size_t i = 0; result >= 0 && i < names.count; i++) {
        const char *found = names.entries[i].name;
        const size_t prefix = gjc_file_private_prefix(found, id ? GJC_BATCH_STAGED_BELOW : GJC_BATCH_STAGED);
        if (prefix > 0 && (!id || memcmp(found + prefix + 1, id, GJC_BATCH_ID_DIGITS) == 0)) {
            result = gjc_os_unlink(fd, found);
            *has_removed = true;
        } else if (gjc_ownership_is_unfinished(found)) {
            (void)gjc_os_remove_directory(fd, found);
        }
        if (gjc_os_is(result, GJC_OS_ABSENT))
            result = 0;
    }
    if (result >= 0 || gjc_os_is_unresolved(result))
        return GJC_OK;
    return gjc_fail_os(error, result, directory->path, "cannot remove a batch's leftovers from %s in %s",
                       id ? name : ".", directory->path);
}

static gjc_status clear_item(const gjc_batch_directory *directory, const char *item, bool *has_removed,
                             gjc_error **error)
{
    GJC_AUTO_FREE char *name = NULL;
    const gjc_status status = strlen(item) > NAME_AT && (item[0] == MADE || item[0] == USED)
                                  ? gjc_batch_normalize(item + NAME_AT, &name, NULL)
                                  : GJC_ERR_INVALID;
    /* A torn item was never acted on. */
    if (status != GJC_OK)
        return status == GJC_ERR_NO_MEMORY ? gjc_fail_memory(error) : GJC_OK;
    GJC_TRY(clear_staged(directory, name, item + 1, has_removed, error));
    if (item[0] == USED)
        return GJC_OK;
    GJC_AUTO_FD const gjc_os_handle parent = open_parent_of(directory, name);
    const gjc_os_result result = parent < 0 ? parent : gjc_os_remove_directory(parent, gjc_path_name(name));
    /* One that cannot be removed for good, as in a directory that may not be written, must not block others.
     */
    if (result >= 0 || gjc_file_is_refusal(result))
        return GJC_OK;
    return gjc_fail_os(error, result, directory->path, "cannot remove %s in %s", name, directory->path);
}

gjc_status gjc_batch_clear_leftovers(const gjc_batch_directory *directory, bool *has_removed,
                                     gjc_error **error)
{
    GJC_AUTO_FREE char *path = NULL;
    GJC_AUTO_BUFFER items = {0};
    GJC_AUTO(gjc_error) caught = NULL;
    gjc_intent marker;
    gjc_os_stat status;
    GJC_TRY(gjc_batch_own_file(directory, GJC_BATCH_MARKER, &path, &marker, error));
    const gjc_status reading = gjc_file_read(directory->fd, GJC_BATCH_MARKER, path, MARKER_MAX,
                                             GJC_FILE_NO_SYMLINKS, &items, &status, &caught);
    if (reading != GJC_OK && reading != GJC_ERR_NOT_FOUND)
        return gjc_error_forward(error, &caught);
    if (reading == GJC_OK)
        GJC_TRY(gjc_intent_check_owner(&marker, &status, error));
    /* Backwards, so that a directory comes after what it holds. What follows the last NUL is torn. */
    size_t end = items.length;
    while (end > 0 && items.data[end - 1] != '\0')
        end--;
    for (size_t start = end; start > 0;) {
        for (start--; start > 0 && items.data[start - 1] != '\0';)
            start--;
        GJC_TRY(clear_item(directory, items.data + start, has_removed, error));
    }
    GJC_TRY(clear_staged(directory, "", NULL, has_removed, error));
    return gjc_intent_retire(&marker, GJC_FILE_NO_SYNC, error);
}
