#include "receipt/aliases.h"

#include "base/checksum.h"
#include "base/error.h"
#include "base/path.h"
#include "os/mount.h"

#include <utf8proc.h>

/* Paths are aliases if any of their keys are equal. */
enum {
    BY_INODE,
    BY_CTIME,    /* for an overlay or a FUSE mirror, which shows the same inode on another device */
    BY_SPELLING, /* for FUSE and SMB, which may invent an inode number for each letter case */
    BY_ANY_LINK, /* for a bind-mounted file, which does not show which hard link it came from */
    KEY_COUNT
};

typedef uint64_t alias_key[4]; /* one of the above, and what it compares */

void gjc_alias_index_clear(gjc_alias_index *index)
{
    gjc_multimap_clear(&index->paths);
    gjc_map_clear(&index->is_local);
    index->has_spellings = false;
}

/* A path that we cannot reach is no error, since we could not remove it either. */
static gjc_status fail_unless_out_of_reach(gjc_os_result result, const char *path, gjc_error **error)
{
    if (gjc_os_is_unresolved(result) || gjc_os_is(result, GJC_OS_NAME_TOO_LONG) ||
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

static bool has_hard_links(const gjc_os_stat *found)
{
    return found->type != GJC_OS_TYPE_DIRECTORY && found->links > 1;
}

gjc_status gjc_alias_examine(const char *path, gjc_examined_path *examined, gjc_error **error)
{
    *examined = (gjc_examined_path){.path = path};
    gjc_os_result result = gjc_os_stat_link(GJC_OS_CWD, path, &examined->found);
    if (result == 0 && has_hard_links(&examined->found)) {
        gjc_os_stat parent;
        if ((result = stat_parent(path, &parent)) == 0)
            examined->which_link = checksum_without_case(parent.inode, gjc_path_name(path));
    }
    examined->result = result;
    return result < 0 ? fail_unless_out_of_reach(result, path, error) : GJC_OK;
}

/* Gives false if that kind of key does not apply. */
static bool make_key(const gjc_examined_path *examined, uint64_t kind, bool by_spelling, alias_key key)
{
    const gjc_os_stat *found = &examined->found;
    if ((kind == BY_SPELLING && !by_spelling) || (kind == BY_ANY_LINK && !has_hard_links(found)))
        return false;
    key[0] = kind;
    key[1] = kind == BY_CTIME ? (uint64_t)found->changed_ns : found->device;
    key[2] = kind == BY_SPELLING ? checksum_without_case(0, examined->path) : found->inode;
    key[3] = kind == BY_INODE || kind == BY_CTIME ? examined->which_link : 0;
    return true;
}

/* Asks the system once for each device. */
static gjc_status check_local(gjc_alias_index *index, const char *path, uint64_t device, bool *is_local,
                              gjc_error **error)
{
    index->is_local.key_size = sizeof device;
    gjc_map_entry *known = gjc_map_find(&index->is_local, &device);
    if (!known) {
        if (!(known = gjc_map_put_copy(&index->is_local, &device)))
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
    gjc_examined_path examined;
    GJC_TRY(gjc_alias_examine(path, &examined, error));
    if (examined.result < 0)
        return GJC_OK;
    bool is_local;
    GJC_TRY(check_local(index, path, examined.found.device, &is_local, error));
    index->has_spellings |= !is_local;
    alias_key key;
    index->paths.lists.key_size = sizeof key;
    for (uint64_t kind = 0; kind < KEY_COUNT; kind++)
        if (make_key(&examined, kind, !is_local, key))
            GJC_TRY(gjc_multimap_add(&index->paths, key, path, error));
    return GJC_OK;
}

gjc_status gjc_alias_index_match(const gjc_alias_index *index, const gjc_examined_path *examined,
                                 gjc_path_visitor *visit, void *context, gjc_error **error)
{
    for (uint64_t kind = 0; examined->result == 0 && kind < KEY_COUNT; kind++) {
        alias_key key;
        const gjc_text_list *alias = make_key(examined, kind, index->has_spellings, key)
                                         ? gjc_multimap_find(&index->paths, key)
                                         : NULL;
        bool applies = true;
        if (alias && kind == BY_ANY_LINK)
            GJC_TRY(gjc_alias_check_mount(examined->path, &applies, &(uint64_t){0}, error));
        for (; applies && alias; alias = alias->next)
            GJC_TRY(visit(alias->text, context, error));
    }
    return GJC_OK;
}

gjc_status gjc_alias_index_find(const gjc_alias_index *index, const char *path, gjc_path_visitor *visit,
                                void *context, gjc_error **error)
{
    if (index->paths.lists.count == 0)
        return GJC_OK;
    gjc_examined_path examined;
    GJC_TRY(gjc_alias_examine(path, &examined, error));
    return gjc_alias_index_match(index, &examined, visit, context, error);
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
