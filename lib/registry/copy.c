#include "registry/copy.h"

#include "base/ownership.h"
#include "base/path.h"
#include "registry/bundle_files.h"

struct copy {
    const gjc_bundle *bundle;
    const char *directory;
    gjc_map *made; /* the set of directories, which are synced last */
};

static gjc_status find_target(const struct copy *copy, const char *declared, char **target, gjc_error **error)
{
    if (!(*target = gjc_path_resolve(copy->directory, declared)))
        return gjc_fail_memory(error);
    if (gjc_path_is_within(*target, copy->directory))
        return GJC_OK;
    return gjc_refuse(error, "missing_file", copy->bundle->manifest_path,
                      "in %s, %s would not lead into a copy of the bundle; make it relative",
                      copy->bundle->manifest_path, declared);
}

static gjc_status make_directory(const struct copy *copy, const char *path, gjc_error **error)
{
    if (gjc_map_find(copy->made, path))
        return GJC_OK;
    GJC_TRY(gjc_path_make_directories(path, 0777, false, error));
    GJC_AUTO_FREE char *ancestor = gjc_text_copy(path);
    if (!ancestor)
        return gjc_fail_memory(error);
    for (; !gjc_map_find(copy->made, ancestor); gjc_path_ascend(ancestor))
        GJC_TRY(gjc_set_add(copy->made, ancestor, error));
    return GJC_OK;
}

static gjc_status copy_file(const struct copy *copy, gjc_bundle_files *source, const json_t *record,
                            gjc_error **error)
{
    const char *declared = gjc_member_text(record, "relativePath");
    GJC_AUTO_FREE char *target = NULL;
    GJC_AUTO_BUFFER content = {0};
    gjc_bundle_file file;
    GJC_TRY(find_target(copy, declared, &target, error));
    GJC_TRY(gjc_bundle_files_read(source, declared, &file, &content, error));
    if (!gjc_member_is(record, "sha256", file.sha256))
        return gjc_refuse(error, "hash_mismatch", source->root,
                          "%s in %s changed while it was being installed", declared, source->root);
    GJC_AUTO_FREE char *parent = gjc_path_parent(target);
    GJC_TRY(parent ? make_directory(copy, parent, error) : gjc_fail_memory(error));

    const size_t skipped = gjc_map_find(&copy->bundle->with_bom, declared) ? strlen(GJC_BYTE_ORDER_MARK) : 0;
    GJC_AUTO_FD const gjc_os_handle fd =
        gjc_ownership_create_file(GJC_OS_CWD, target, (file.status.mode & 0777) | 0600);
    /* "a" and "./a" are two records of one file. */
    if (gjc_os_is(fd, GJC_OS_EXISTS))
        return GJC_OK;
    gjc_os_result result =
        fd < 0 ? fd : gjc_os_write_at(fd, content.data + skipped, content.length - skipped, 0);
    if (result == 0)
        result = gjc_os_sync(fd);
    return result < 0 ? gjc_fail_os(error, result, target, "cannot write %s", target) : GJC_OK;
}

static gjc_status copy_all(const struct copy *copy, gjc_error **error)
{
    GJC_AUTO_BUNDLE_FILES source = {.root = copy->bundle->root, .directory = -1};
    GJC_EACH_ITEM (record, copy->bundle->files)
        GJC_TRY(copy_file(copy, &source, record, error));
    GJC_EACH_ITEM (server, json_object_get(copy->bundle->manifest, "mcps")) {
        const char *cwd = gjc_member_text(server, "cwd");
        GJC_AUTO_FREE char *target = NULL;
        if (!cwd || !gjc_member_is(server, "transport", "stdio"))
            continue;
        GJC_TRY(find_target(copy, cwd, &target, error));
        GJC_TRY(make_directory(copy, target, error));
    }
    for (const gjc_map_entry *made = NULL; (made = gjc_map_next(copy->made, made)) != NULL;)
        GJC_TRY(gjc_path_sync_or_fail(made->key, error));
    return GJC_OK;
}

gjc_status gjc_bundle_copy(gjc_bundle *bundle, const char *directory, gjc_error **error)
{
    GJC_AUTO_MAP made = {.copies_keys = true};
    GJC_TRY(gjc_set_add(&made, directory, error));
    GJC_TRY(copy_all(&(struct copy){bundle, directory, &made}, error));
    if (bundle->with_bom.count == 0)
        return GJC_OK;
    gjc_bundle_clear(bundle);
    return gjc_bundle_compile(directory, bundle, error);
}
