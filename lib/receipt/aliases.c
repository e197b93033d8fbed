#include "receipt/aliases.h"

#include "base/checksum.h"
#include "base/error.h"
#include "base/path.h"
#include "os/mount.h"

#include <inttypes.h>
#include <stdio.h>
#include <utf8proc.h>

#define KEY_SIZE 64

/* Paths are aliases if any of their keys are equal. */
enum {
    BY_INODE,
    BY_CTIME,    /* for an overlay or a FUSE mirror, which shows the same inode on another device */
    BY_SPELLING, /* for FUSE and SMB, which may invent an inode number for each letter case */
    BY_ANY_LINK, /* for a bind-mounted file, which does not show which hard link it came from */
    KEY_COUNT
};

struct keys {
    bool exists;
    uint64_t device;
    char text[KEY_COUNT][KEY_SIZE]; /* empty where one does not apply */
};

void gjc_alias_index_clear(gjc_alias_index *index)
{
    gjc_multimap_clear(&index->paths);
    gjc_map_clear(&index->is_local);
    index->has_spellings = false;
}

/* A path that we cannot reach is no error, since we could not remove it either. */
static gjc_status fail_unless_out_of_reach(gjc_os_result result, const char *path, gjc_error **error)
{
    if (gjc_os_is(result, GJC_OS_ABSENT) || gjc_os_is(result, GJC_OS_NOT_DIRECTORY) ||
        gjc_os_is(result, GJC_OS_SYMLINK) || gjc_os_is(result, GJC_OS_NAME_TOO_LONG) ||
        gjc_os_is(result, GJC_OS_DENIED))
        return GJC_OK;
    return gjc_fail_os(error, result, path, "cannot examine %s", path);
}

static uint64_t checksum_without_case(uint64_t sum, const char *text)
{
    for (const utf8proc_uint8_t *next = (const utf8proc_uint8_t *)text; *next;) {
        utf8proc_int32_t letter;
        const utf8proc_ssize_t size = utf8proc_iterate(next, -1, &letter);
        letter = size > 0 ? utf8proc_tolower(utf8proc_toupper(letter)) : -*next;
        next += size > 0 ? size : 1;
        sum = gjc_checksum(sum, (const char *)&letter, sizeof letter);
    }
    return sum;
}

/* Gives 0 or a failure. */
static gjc_os_result stat_parent(const char *path, gjc_os_stat *status)
{
    GJC_AUTO_FREE char *parent = gjc_path_parent(path);
    return parent ? gjc_os_stat_path(GJC_OS_CWD, parent, status) : GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
}

/* Leaves the keys empty if nothing is there. */
static gjc_status make_keys(const char *path, struct keys *keys, gjc_error **error)
{
    gjc_os_stat found;
    gjc_os_stat parent = {0};
    gjc_os_result result = gjc_os_stat_link(GJC_OS_CWD, path, &found);
    const bool has_hard_links = result == 0 && found.type != GJC_OS_TYPE_DIRECTORY && found.links > 1;
    if (has_hard_links)
        result = stat_parent(path, &parent);
    if (result < 0)
        return fail_unless_out_of_reach(result, path, error);
    const uint64_t which_link = has_hard_links ? checksum_without_case(parent.inode, gjc_path_name(path)) : 0;
    snprintf(keys->text[BY_INODE], KEY_SIZE, "i%" PRIx64 " %" PRIx64 " %" PRIx64, found.inode, which_link,
             found.device);
    snprintf(keys->text[BY_CTIME], KEY_SIZE, "c%" PRIx64 " %" PRIx64 " %" PRIx64, found.inode, which_link,
             (uint64_t)found.changed_ns);
    if (has_hard_links)
        snprintf(keys->text[BY_ANY_LINK], KEY_SIZE, "l%" PRIx64 " %" PRIx64, found.inode, found.device);
    keys->exists = true;
    keys->device = found.device;
    return GJC_OK;
}

static void add_spelling(const char *path, struct keys *keys)
{
    snprintf(keys->text[BY_SPELLING], KEY_SIZE, "s%" PRIx64, checksum_without_case(keys->device, path));
}

/* Asks the system once for each device. */
static gjc_status check_local(gjc_alias_index *index, const char *path, uint64_t device, bool *is_local,
                              gjc_error **error)
{
    char key[KEY_SIZE];
    snprintf(key, sizeof key, "%" PRIx64, device);
    gjc_map_entry *known = gjc_map_find(&index->is_local, key);
    if (!known) {
        if (!(known = gjc_map_put_copy(&index->is_local, key)))
            return gjc_fail_memory(error);
        GJC_AUTO_FD const gjc_os_handle fd = gjc_os_open(GJC_OS_CWD, path, GJC_OS_PIN | GJC_OS_NOFOLLOW, 0);
        known->number = fd >= 0 && gjc_os_is_local(fd) > 0;
    }
    *is_local = known->number;
    return GJC_OK;
}

gjc_status gjc_alias_index_add(const char *path, void *context, gjc_error **error)
{
    gjc_alias_index *index = context;
    struct keys keys = {0};
    GJC_TRY(make_keys(path, &keys, error));
    if (!keys.exists)
        return GJC_OK;
    bool is_local;
    GJC_TRY(check_local(index, path, keys.device, &is_local, error));
    if (!is_local) {
        add_spelling(path, &keys);
        index->has_spellings = true;
    }
    for (size_t i = 0; i < KEY_COUNT; i++)
        if (*keys.text[i])
            GJC_TRY(gjc_multimap_add(&index->paths, keys.text[i], path, error));
    return GJC_OK;
}

gjc_status gjc_alias_index_find(const gjc_alias_index *index, const char *path, gjc_path_visitor *visit,
                                void *context, gjc_error **error)
{
    struct keys keys = {0};
    if (index->paths.lists.count > 0)
        GJC_TRY(make_keys(path, &keys, error));
    if (keys.exists && index->has_spellings)
        add_spelling(path, &keys);
    bool is_mount_root = false;
    if (gjc_multimap_find(&index->paths, keys.text[BY_ANY_LINK]))
        GJC_TRY(gjc_alias_check_mount(path, &is_mount_root, &keys.device, error));
    if (!is_mount_root)
        *keys.text[BY_ANY_LINK] = '\0';
    for (size_t i = 0; i < KEY_COUNT; i++)
        for (const gjc_text_list *alias = gjc_multimap_find(&index->paths, keys.text[i]); alias;
             alias = alias->next)
            GJC_TRY(visit(alias->text, context, error));
    return GJC_OK;
}

gjc_status gjc_alias_check_mount(const char *path, bool *is_mount_root, uint64_t *device, gjc_error **error)
{
    gjc_os_stat found;
    gjc_os_stat parent;
    gjc_os_origin origin;
    *is_mount_root = false;
    GJC_AUTO_FD const gjc_os_handle fd = gjc_os_open(GJC_OS_CWD, path, GJC_OS_PIN | GJC_OS_NOFOLLOW, 0);
    if (fd < 0)
        return fail_unless_out_of_reach(fd, path, error);
    gjc_os_result result = gjc_os_stat_origin(fd, &found, &origin);
    if (result < 0 || (result = stat_parent(path, &parent)) < 0)
        return fail_unless_out_of_reach(result, path, error);
    *is_mount_root = origin.is_mount_root || found.device != parent.device;
    *device = found.device;
    return GJC_OK;
}
