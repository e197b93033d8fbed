#include "receipt/read_only.h"

#include "base/error.h"
#include "base/ownership.h"
#include "os/system.h"

#define WRITABLE_BY_OWNER 0200U

static bool is_read_only(const gjc_tree_entry *entry)
{
    return entry->facts.status.type == GJC_OS_TYPE_DIRECTORY && (entry->facts.known & GJC_FIELD_MODE) &&
           !(entry->facts.status.mode & WRITABLE_BY_OWNER);
}

bool gjc_artifact_has_read_only(const gjc_artifact *artifact)
{
    for (size_t i = 0; i < gjc_tree_size(artifact->installed); i++)
        if (is_read_only(&gjc_tree_entries(artifact->installed)[i]))
            return gjc_os_user() != GJC_ROOT_USER;
    return false;
}

/* Gives 1 if the entry had the mode `from` and now has `to`, 0 if it has another or lies behind a symlink, or
 * a failure. */
static gjc_os_result change_mode(const char *root, const gjc_tree_entry *entry, uint32_t from, uint32_t to)
{
    GJC_AUTO_FREE char *path = gjc_receipt_entry_path(root, entry);
    GJC_AUTO_FREE char *real = gjc_os_alloc(GJC_OS_PATH_MAX);
    gjc_os_result result = path && real ? gjc_os_real_path(path, real) : GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    if (result < 0 || strcmp(real, path) != 0)
        return result < 0 ? result : 0;
    GJC_AUTO_FD const gjc_os_handle fd = gjc_os_open(GJC_OS_CWD, path, GJC_OS_DIRECTORY | GJC_OS_NOFOLLOW, 0);
    gjc_os_stat status;
    if ((result = fd < 0 ? fd : gjc_os_stat_fd(fd, &status)) < 0 || status.mode != from)
        return result;
    return (result = gjc_os_set_mode(fd, to)) < 0 ? result : 1;
}

gjc_status gjc_artifact_make_writable(const gjc_artifact *artifact, gjc_tree *expected, gjc_buffer *changed,
                                      gjc_error **error)
{
    for (size_t i = 0; i < gjc_tree_size(artifact->installed); i++) {
        const gjc_tree_entry *entry = &gjc_tree_entries(artifact->installed)[i];
        const uint32_t mode = entry->facts.status.mode;
        if (!is_read_only(entry))
            continue;
        if (!gjc_buffer_reserve(changed, sizeof i))
            return gjc_fail_memory(error);
        const gjc_os_result result = change_mode(artifact->path, entry, mode, mode | WRITABLE_BY_OWNER);
        if (result > 0)
            gjc_buffer_add(changed, &i, sizeof i);
        /* The removal reports a directory that is another user's, or is no longer one. */
        if (result >= 0 || gjc_os_is(result, GJC_OS_ABSENT))
            gjc_tree_facts(expected, i)->status.mode |= WRITABLE_BY_OWNER;
        else if (gjc_status_of(result) != GJC_ERR_PERMISSION && !gjc_os_is(result, GJC_OS_NOT_DIRECTORY) &&
                 !gjc_os_is(result, GJC_OS_SYMLINK))
            return gjc_fail_os(error, result, artifact->path, "cannot make a directory of %s writable",
                               artifact->path);
    }
    return GJC_OK;
}

void gjc_artifact_restore_modes(const gjc_artifact *artifact, const gjc_buffer *changed)
{
    for (size_t offset = 0, index; offset < changed->length; offset += sizeof index) {
        memcpy(&index, changed->data + offset, sizeof index);
        const gjc_tree_entry *entry = &gjc_tree_entries(artifact->installed)[index];
        const uint32_t mode = entry->facts.status.mode;
        (void)change_mode(artifact->path, entry, mode | WRITABLE_BY_OWNER, mode);
    }
}
