#include "receipt/parents.h"

#include "base/error.h"
#include "base/path.h"
#include "file/place.h"

void gjc_receipt_parents_clear(gjc_receipt_parents *parents)
{
    gjc_map_clear(&parents->is_direct);
    gjc_multimap_clear(&parents->asides);
}

static gjc_os_result find_asides(gjc_receipt_parents *parents, const char *parent)
{
    GJC_AUTO_NAMES names = {0};
    GJC_AUTO_FD const gjc_os_handle fd = gjc_os_open(GJC_OS_CWD, parent, GJC_OS_DIRECTORY, 0);
    const gjc_os_result result = fd < 0 ? fd : gjc_file_list(fd, ".", SIZE_MAX, &names);
    for (size_t i = names.count; result == 0 && i-- > 0;) {
        const char *name = names.entries[i].name;
        const size_t length = gjc_file_private_prefix(name, GJC_FILE_ASIDE);
        if (length == 0)
            continue;
        GJC_AUTO_FREE char *path = gjc_path_join(parent, name);
        if (!path)
            return GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
        path[strlen(path) - strlen(name) + length] = '\0';
        if (gjc_multimap_add(&parents->asides, path, name, NULL) != GJC_OK)
            return GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    }
    return gjc_os_is(result, GJC_OS_DENIED) ? 0 : result;
}

/* Gives 1 if the path has no symlink in it, 0 if it has or leads nowhere, or a failure. */
static gjc_os_result examine(gjc_receipt_parents *parents, const char *parent)
{
    gjc_map_entry *known = gjc_map_find(&parents->is_direct, parent);
    if (known)
        return known->number != 0;
    char real[GJC_OS_PATH_MAX];
    gjc_os_result result = gjc_os_real_path(parent, real);
    const bool is_direct = result >= 0 && strcmp(real, parent) == 0;
    if (is_direct && parents->may_have_asides)
        result = find_asides(parents, parent);
    if (result < 0 && !gjc_os_is_unresolved(result))
        return result;
    if (!(known = gjc_map_put_copy(&parents->is_direct, parent)))
        return GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    known->number = is_direct;
    return is_direct;
}

gjc_status gjc_receipt_asides(const gjc_receipt_parents *parents, const char *path,
                              const gjc_text_list **names, gjc_error **error)
{
    *names = NULL;
    if (parents->asides.lists.count == 0)
        return GJC_OK;
    char name[GJC_FILE_NAME_SIZE];
    gjc_file_private_name(gjc_path_name(path), GJC_FILE_ASIDE, name);
    GJC_AUTO_FREE char *aside = gjc_path_sibling(path, name);
    if (!aside)
        return gjc_fail_memory(error);
    *names = gjc_multimap_find(&parents->asides, aside);
    return GJC_OK;
}

gjc_status gjc_receipt_reach(gjc_receipt_parents *parents, const char *path, enum gjc_receipt_reach *reach,
                             gjc_error **error)
{
    GJC_AUTO_FREE char *parent = gjc_path_parent(path);
    if (!parent)
        return gjc_fail_memory(error);
    const gjc_os_result direct = examine(parents, parent);
    const gjc_os_result result = direct < 0 ? direct : gjc_os_stat_link(GJC_OS_CWD, path, &(gjc_os_stat){0});
    if (result < 0 && !gjc_os_is_unresolved(result))
        return gjc_fail_os(error, result, path, "cannot examine %s", path);
    const gjc_text_list *asides;
    GJC_TRY(gjc_receipt_asides(parents, path, &asides, error));
    *reach = result < 0 && !asides ? GJC_REACH_ABSENT : direct ? GJC_REACH_DIRECT : GJC_REACH_REDIRECTED;
    return GJC_OK;
}

gjc_status gjc_receipt_parents_add(gjc_receipt_parents *parents, const char *tree, const char *relative,
                                   gjc_error **error)
{
    GJC_AUTO_FREE char *path = gjc_path_join(tree, relative);
    gjc_map_entry *entry = path ? gjc_map_put_copy(&parents->is_direct, path) : NULL;
    if (!entry)
        return gjc_fail_memory(error);
    entry->number = true;
    return GJC_OK;
}

gjc_status gjc_receipt_parents_sync(const gjc_receipt_parents *parents, gjc_error **error)
{
    for (const gjc_map_entry *entry = NULL; (entry = gjc_map_next(&parents->is_direct, entry));) {
        const char *parent = entry->key;
        const gjc_os_result result = entry->number ? gjc_path_sync_directory(GJC_OS_CWD, parent) : 0;
        /* One that we may not read cannot be synced, and must not hold the receipt for ever. */
        if (result < 0 && !gjc_os_is_unresolved(result) && !gjc_os_is(result, GJC_OS_DENIED))
            return gjc_fail_os(error, result, parent, "cannot sync %s", parent);
    }
    return GJC_OK;
}
