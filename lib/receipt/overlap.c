#include "receipt/overlap.h"

#include "base/error.h"
#include "base/path.h"

void gjc_overlap_clear(gjc_overlap *overlap)
{
    gjc_alias_index_clear(&overlap->removable);
    gjc_alias_index_clear(&overlap->above);
    gjc_map_clear(&overlap->seen_above);
    gjc_os_free(overlap->mounts);
}

static gjc_status index_directory(const char *path, void *context, gjc_error **error)
{
    gjc_overlap *overlap = context;
    if (gjc_map_find(&overlap->seen_above, path))
        return GJC_OK;
    bool is_mount_root;
    uint64_t device = 0;
    GJC_TRY(gjc_alias_check_mount(path, &is_mount_root, &device, error));
    const gjc_map_entry *seen = gjc_map_put_copy(&overlap->seen_above, path);
    if (!seen || !GJC_GROW(overlap->mounts, overlap->mount_capacity, overlap->mount_count + 1))
        return gjc_fail_memory(error);
    if (is_mount_root)
        overlap->mounts[overlap->mount_count++] = (struct gjc_overlap_mount){seen->key, device};
    return gjc_alias_index_add(path, &overlap->above, error);
}

static gjc_status index_artifact(gjc_overlap *overlap, const gjc_artifact *artifact, gjc_error **error)
{
    GJC_TRY(gjc_artifact_each_path(artifact, false, gjc_alias_index_add, &overlap->removable, error));
    const bool is_file = artifact->installed &&
                         gjc_tree_entries(artifact->installed)->facts.status.type != GJC_OS_TYPE_DIRECTORY;
    if (!is_file)
        return gjc_receipt_each_prefix(artifact->path, index_directory, overlap, error);
    GJC_AUTO_FREE char *parent = gjc_path_parent(artifact->path);
    return parent ? gjc_receipt_each_prefix(parent, index_directory, overlap, error) : gjc_fail_memory(error);
}

static gjc_status index_once(gjc_overlap *overlap, gjc_error **error)
{
    if (overlap->is_indexed)
        return GJC_OK;
    overlap->is_indexed = true;
    for (size_t i = 0; i < overlap->own->count; i++)
        if (overlap->own->artifacts[i].kind != GJC_ARTIFACT_SHARED)
            GJC_TRY(index_artifact(overlap, &overlap->own->artifacts[i], error));
    return GJC_OK;
}

static gjc_status set_flag(const char *path, void *flag, gjc_error **error)
{
    (void)path;
    (void)error;
    *(bool *)flag = true;
    return GJC_OK;
}

/* A mount above our paths may show any directory of its device, including one deep inside `tree`. */
static bool may_be_mounted_from(const gjc_overlap *overlap, const gjc_examined_path *tree)
{
    if (tree->result == 0 ? tree->found.type != GJC_OS_TYPE_DIRECTORY
                          : gjc_os_is(tree->result, GJC_OS_ABSENT))
        return false;
    for (size_t i = 0; i < overlap->mount_count; i++)
        if (!gjc_path_is_within(tree->path, overlap->mounts[i].path) &&
            (tree->result < 0 || tree->found.device == overlap->mounts[i].device))
            return true;
    return false;
}

gjc_status gjc_overlap_check(gjc_overlap *overlap, const gjc_artifact *other, bool *may_overlap,
                             gjc_error **error)
{
    *may_overlap = gjc_receipt_record_overlaps(overlap->own, other->path);
    if (*may_overlap)
        return GJC_OK;
    GJC_TRY(index_once(overlap, error));
    gjc_examined_path examined;
    GJC_TRY(gjc_alias_examine(other->path, &examined, error));
    GJC_TRY(gjc_alias_index_match(&overlap->removable, &examined, set_flag, may_overlap, error));
    if (*may_overlap || other->kind != GJC_ARTIFACT_OWNED)
        return GJC_OK;
    *may_overlap = may_be_mounted_from(overlap, &examined);
    return gjc_alias_index_match(&overlap->above, &examined, set_flag, may_overlap, error);
}

struct collection {
    const gjc_alias_index *removable;
    gjc_multimap *paths;
    const char *whose;
};

static gjc_status collect_path(const char *path, void *context, gjc_error **error)
{
    const struct collection *collection = context;
    gjc_multimap_remove(collection->paths, path);
    return gjc_multimap_add(collection->paths, path, collection->whose, error);
}

/* The path itself counts even if nothing is there yet. */
static gjc_status collect_with_aliases(const char *path, void *context, gjc_error **error)
{
    const struct collection *collection = context;
    GJC_TRY(collect_path(path, context, error));
    return gjc_alias_index_find(collection->removable, path, collect_path, context, error);
}

gjc_status gjc_overlap_collect(gjc_overlap *overlap, const gjc_artifact *other, gjc_multimap *paths,
                               const char *whose, gjc_error **error)
{
    GJC_TRY(index_once(overlap, error));
    return gjc_artifact_each_path(other, false, collect_with_aliases,
                                  &(struct collection){&overlap->removable, paths, whose}, error);
}
