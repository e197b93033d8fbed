#include "receipt/overlap.h"

#include "base/error.h"
#include "base/path.h"

void gjc_overlap_clear(gjc_overlap *overlap)
{
    gjc_alias_index_clear(&overlap->removable);
    gjc_alias_index_clear(&overlap->above);
    json_decref(overlap->seen_above);
    json_decref(overlap->mounts);
}

static gjc_status index_directory(const char *path, void *context, gjc_error **error)
{
    gjc_overlap *overlap = context;
    if (json_object_get(overlap->seen_above, path))
        return GJC_OK;
    bool is_mount_root;
    uint64_t device = 0;
    GJC_TRY(gjc_alias_check_mount(path, &is_mount_root, &device, error));
    if ((is_mount_root &&
         json_object_set_new_nocheck(overlap->mounts, path, json_integer((json_int_t)device)) != 0) ||
        json_object_set_nocheck(overlap->seen_above, path, json_true()) != 0)
        return gjc_fail_memory(error);
    return gjc_alias_index_add(path, &overlap->above, error);
}

static gjc_status index_artifact(gjc_overlap *overlap, const gjc_artifact *artifact, gjc_error **error)
{
    GJC_TRY(gjc_artifact_each_path(artifact, false, gjc_alias_index_add, &overlap->removable, error));
    const bool is_file =
        artifact->installed && artifact->installed->entries->facts.status.type != GJC_OS_TYPE_DIRECTORY;
    if (!is_file)
        return gjc_receipt_each_prefix(artifact->path, index_directory, overlap, error);
    GJC_AUTO_FREE char *parent = gjc_path_parent(artifact->path);
    return parent ? gjc_receipt_each_prefix(parent, index_directory, overlap, error) : gjc_fail_memory(error);
}

static gjc_status index_once(gjc_overlap *overlap, gjc_error **error)
{
    if (overlap->mounts)
        return GJC_OK;
    if (!(overlap->seen_above = json_object()) || !(overlap->mounts = json_object()))
        return gjc_fail_memory(error);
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

/* A mount above our paths may show any directory of its device, and so one deep inside the tree. */
static bool may_be_mounted_from(const gjc_overlap *overlap, const char *tree)
{
    const char *mount;
    const json_t *device;
    json_object_foreach (overlap->mounts, mount, device) {
        gjc_os_stat found;
        if (gjc_path_is_within(tree, mount))
            continue;
        const gjc_os_result result = gjc_os_stat_link(GJC_OS_CWD, tree, &found);
        if (result == 0
                ? found.type == GJC_OS_TYPE_DIRECTORY && found.device == (uint64_t)json_integer_value(device)
                : !gjc_os_is(result, GJC_OS_ABSENT))
            return true;
    }
    return false;
}

gjc_status gjc_overlap_check(gjc_overlap *overlap, const gjc_artifact *other, bool *may_overlap,
                             gjc_error **error)
{
    *may_overlap = gjc_receipt_record_meets(overlap->own, other->path);
    if (*may_overlap)
        return GJC_OK;
    GJC_TRY(index_once(overlap, error));
    GJC_TRY(gjc_alias_index_find(&overlap->removable, other->path, set_flag, may_overlap, error));
    if (*may_overlap || other->kind != GJC_ARTIFACT_OWNED)
        return GJC_OK;
    *may_overlap = may_be_mounted_from(overlap, other->path);
    return gjc_alias_index_find(&overlap->above, other->path, set_flag, may_overlap, error);
}

struct collection {
    const gjc_alias_index *removable;
    json_t *paths;
    json_t *whose;
};

static gjc_status collect_path(const char *path, void *context, gjc_error **error)
{
    const struct collection *collection = context;
    return json_object_set_nocheck(collection->paths, path, collection->whose) == 0 ? GJC_OK
                                                                                    : gjc_fail_memory(error);
}

/* The path itself counts even if nothing is there yet. */
static gjc_status collect_with_aliases(const char *path, void *context, gjc_error **error)
{
    const struct collection *collection = context;
    GJC_TRY(collect_path(path, context, error));
    return gjc_alias_index_find(collection->removable, path, collect_path, context, error);
}

gjc_status gjc_overlap_collect(gjc_overlap *overlap, const gjc_artifact *other, json_t *paths, json_t *whose,
                               gjc_error **error)
{
    GJC_TRY(index_once(overlap, error));
    return gjc_artifact_each_path(other, false, collect_with_aliases,
                                  &(struct collection){&overlap->removable, paths, whose}, error);
}
