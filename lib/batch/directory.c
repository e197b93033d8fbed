#include "batch/directory.h"

#include "base/path.h"
#include "file/lookup.h"
#include "file/metadata.h"
#include "os/mount.h"

#include <stdio.h>

gjc_status gjc_batch_directory_open(gjc_batch_directory *directory, const char *path, gjc_error **error)
{
    *directory = (gjc_batch_directory){.fd = -1, .parent = -1};
    GJC_TRY(gjc_path_absolute(path, &directory->path, error));
    gjc_os_stat status;
    directory->fd =
        gjc_file_open_current(GJC_OS_CWD, directory->path, GJC_OS_DIRECTORY | GJC_OS_TO_CHANGE, 0, &status);
    if (directory->fd < 0)
        return gjc_file_fail_os(error, directory->fd, path, "cannot open the directory %s", path);
    directory->is_local = gjc_os_is_local(directory->fd) > 0;
    directory->own_mode = GJC_FILE_PRIVATE_MODE | (status.mode & 01000 ? 0 : (status.mode & 022) << 1);
    return GJC_OK;
}

void gjc_batch_forget_parent(gjc_batch_directory *directory)
{
    gjc_os_close(gjc_take_fd(&directory->parent));
    gjc_buffer_clear(&directory->parent_name);
}

void gjc_batch_directory_close(gjc_batch_directory *directory)
{
    gjc_batch_forget_parent(directory);
    gjc_os_close(gjc_take_fd(&directory->fd));
    gjc_file_hasher_clear(&directory->hasher);
    gjc_buffer_clear(&directory->entry_path);
    gjc_os_free(GJC_TAKE(directory->path));
}

gjc_os_result gjc_batch_open_subdirectory(const gjc_batch_directory *directory, const char *name,
                                          size_t length, size_t *reached)
{
    *reached = 0;
    if (length == 0)
        return gjc_os_open(directory->fd, ".", GJC_OS_DIRECTORY, 0);
    GJC_AUTO_FD gjc_os_handle fd = -1;
    for (const char *rest = name; *reached < length; rest = name + *reached) {
        char component[GJC_FILE_NAME_SIZE];
        const size_t size = gjc_path_next_name(&rest);
        memcpy(component, rest, size);
        component[size] = '\0';
        *reached = (size_t)(rest - name) + size;
        const unsigned access = *reached < length ? GJC_OS_PIN : GJC_OS_READ;
        const gjc_os_handle next =
            gjc_file_open_current(fd < 0 ? directory->fd : fd, component, access | GJC_OS_DIRECTORY,
                                  GJC_FILE_NO_SYMLINKS, &(gjc_os_stat){0});
        if (next < 0)
            return next;
        gjc_os_close(fd);
        fd = next;
    }
    return gjc_take_fd(&fd);
}

size_t gjc_batch_parent_length(const char *name)
{
    return gjc_path_parent_length(name, strlen(name));
}

void gjc_batch_private_name(const char *name, const char *kind, const char *id,
                            char private_name[GJC_FILE_NAME_SIZE])
{
    gjc_file_private_name(name, kind, private_name);
    const size_t length = strlen(private_name);
    snprintf(private_name + length, GJC_FILE_NAME_SIZE - length, "-%s", id);
}

gjc_status gjc_batch_locate(gjc_batch_directory *directory, const char *id, const char *name,
                            gjc_batch_entry *entry, gjc_error **error)
{
    const size_t length = gjc_batch_parent_length(name);
    gjc_buffer *opened = &directory->parent_name;
    if (directory->parent < 0 || opened->length != length || memcmp(opened->data, name, length) != 0) {
        gjc_batch_forget_parent(directory);
        gjc_buffer_add(opened, name, length);
        if (opened->failed)
            return gjc_fail_memory(error);
        directory->parent = gjc_batch_open_subdirectory(directory, name, length, &(size_t){0});
        directory->is_parent_local = length == 0
                                         ? directory->is_local
                                         : directory->parent >= 0 && gjc_os_is_local(directory->parent) > 0;
    }
    gjc_buffer *path = &directory->entry_path;
    gjc_buffer_clear(path);
    gjc_buffer_add_text(path, directory->path);
    gjc_path_add(path, name);
    if (path->failed)
        return gjc_fail_memory(error);
    *entry = (gjc_batch_entry){directory, directory->parent, gjc_path_name(name), path->data, ""};
    gjc_batch_private_name(entry->name, length > 0 ? GJC_BATCH_STAGED_BELOW : GJC_BATCH_STAGED, id,
                           entry->staged);
    if (entry->parent < 0 && !gjc_os_is_unresolved(entry->parent))
        return gjc_fail_os(error, entry->parent, entry->path, "cannot open the directory of %s", entry->path);
    return GJC_OK;
}

gjc_status gjc_batch_check(const gjc_batch_entry *entry, const char *name, const gjc_file_facts *facts,
                           bool thorough, gjc_os_handle *fd, gjc_file_facts *found, gjc_error **error)
{
    gjc_file_target target = {entry->parent,
                              name,
                              entry->path,
                              GJC_OS_TYPE_UNKNOWN,
                              entry->name,
                              *facts,
                              &entry->directory->hasher};
    /* The clients of a shared mount may see different modes, and its times may be coarse. */
    if (!entry->directory->is_parent_local)
        target.expected.known &= ~(uint32_t)(GJC_FIELD_MODE | GJC_FIELD_CTIME);
    return gjc_file_check(&target, thorough, fd, found, error);
}

gjc_status gjc_batch_compare(const gjc_batch_entry *entry, const char *name, const gjc_file_facts *facts,
                             bool thorough, enum gjc_batch_likeness *likeness, gjc_error **error)
{
    *likeness = GJC_BATCH_NONE;
    if (entry->parent < 0)
        return GJC_OK;
    GJC_AUTO_FD gjc_os_handle fd = -1;
    GJC_AUTO(gjc_error) caught = NULL;
    const gjc_status status =
        gjc_batch_check(entry, name, facts, thorough, &fd, &(gjc_file_facts){0}, &caught);
    if (status == GJC_OK || status == GJC_ERR_MISMATCH || status == GJC_ERR_CONFLICT)
        *likeness = status == GJC_OK && facts->known ? GJC_BATCH_SAME : GJC_BATCH_OTHER;
    else if (status != GJC_ERR_NOT_FOUND)
        return gjc_error_forward(error, &caught);
    return GJC_OK;
}

gjc_status gjc_batch_sync_top(const gjc_batch_directory *directory, gjc_error **error)
{
    const gjc_os_result result = gjc_os_sync_directory(directory->fd);
    return result < 0 ? gjc_fail_os(error, result, directory->path, "cannot sync %s", directory->path)
                      : GJC_OK;
}

gjc_status gjc_batch_sync_parents(gjc_batch_directory *directory, const gjc_batch_plan *plan,
                                  gjc_error **error)
{
    for (size_t i = 0; i < plan->count; i++) {
        const char *name = plan->changes[i].name;
        const char *previous = i > 0 ? plan->changes[i - 1].name : NULL;
        const size_t length = gjc_batch_parent_length(name);
        if (previous && gjc_batch_parent_length(previous) == length && memcmp(previous, name, length) == 0)
            continue;
        gjc_batch_entry entry;
        GJC_TRY(gjc_batch_locate(directory, plan->id, name, &entry, error));
        const gjc_os_result result = entry.parent < 0 ? 0 : gjc_os_sync_directory(entry.parent);
        if (result < 0)
            return gjc_fail_os(error, result, entry.path, "cannot sync the directory of %s", entry.path);
    }
    return GJC_OK;
}

gjc_status gjc_batch_own_file(const gjc_batch_directory *directory, const char *name, char **path,
                              gjc_intent *file, gjc_error **error)
{
    *path = gjc_path_join(directory->path, name);
    *file = (gjc_intent){directory->fd, name, *path};
    return *path ? GJC_OK : gjc_fail_memory(error);
}
