#include "registry/disposal.h"

#include "base/path.h"
#include "base/report.h"
#include "file/exact.h"
#include "file/place.h"
#include "file/tree.h"
#include "registry/bundle_files.h"

#define DEPTH_MAX 64

/* The walk enters no symlink or mount, and never opens a recorded path, so a bad record cannot lead it
 * outside the bundle. */
struct disposal {
    char *former;    /* where the tree was */
    char *kept;      /* where the files that are kept go */
    gjc_buffer path; /* of the current entry, beneath `former` */
    json_t *hashes;  /* by such a path; each is removed once its file has been seen */
    gjc_map skipped; /* the set of directories that were not entered */
    gjc_file_hasher hasher;
    gjc_report *report;
};

static void clear_disposal(struct disposal *disposal)
{
    gjc_os_free(disposal->former);
    gjc_os_free(disposal->kept);
    gjc_buffer_clear(&disposal->path);
    json_decref(disposal->hashes);
    gjc_map_clear(&disposal->skipped);
    gjc_file_hasher_clear(&disposal->hasher);
}

static gjc_status note(const struct disposal *disposal, enum gjc_commit_outcome outcome, const char *path,
                       const char *reason, gjc_error **error)
{
    if (!disposal->report)
        return GJC_OK;
    GJC_AUTO_FREE char *shown =
        gjc_text_format("%s%s", outcome == GJC_COMMIT_KEPT ? disposal->kept : disposal->former,
                        path + strlen(disposal->former));
    return shown ? gjc_report_add(disposal->report, outcome, shown, reason, error) : gjc_fail_memory(error);
}

static gjc_status keep(const struct disposal *disposal, const char *reason, gjc_error **error)
{
    return note(disposal, GJC_COMMIT_KEPT, disposal->path.data, reason, error);
}

/* An interrupted gjc_file_remove() leaves the file under a private name that contains the original one. */
static gjc_status recorded_path(const struct disposal *disposal, const char *name, char **path,
                                gjc_error **error)
{
    const size_t prefix = gjc_file_private_prefix(name, GJC_FILE_ASIDE);
    const size_t parent = disposal->path.length - strlen(name);
    *path = prefix > strlen(GJC_FILE_ASIDE)
                ? gjc_text_format("%.*s%.*s", (int)parent, disposal->path.data,
                                  (int)(prefix - strlen(GJC_FILE_ASIDE) - 1), name + 1)
                : gjc_text_copy(disposal->path.data);
    return *path ? GJC_OK : gjc_fail_memory(error);
}

static gjc_status dispose_of_file(struct disposal *disposal, gjc_os_handle directory,
                                  const gjc_os_entry *entry, gjc_error **error)
{
    GJC_AUTO_FREE char *path = NULL;
    GJC_TRY(recorded_path(disposal, entry->name, &path, error));
    const char *recorded = gjc_member_text(disposal->hashes, path);
    uint8_t digest[GJC_SHA256_HEX_SIZE / 2];
    if (!recorded || strlen(recorded) != 2 * sizeof digest ||
        !gjc_hex_decode(recorded, sizeof digest, digest))
        return keep(disposal, "it was not recorded", error);
    json_object_del(disposal->hashes, path);

    gjc_file_target target = {directory, entry->name,      path, entry->type, gjc_path_name(path),
                              {0},       &disposal->hasher};
    target.expected.known = GJC_FIELD_KIND | GJC_FIELD_SHA256;
    target.expected.status.type = GJC_OS_TYPE_FILE;
    gjc_hex_encode(digest, sizeof digest, target.expected.sha256);
    GJC_AUTO(gjc_error) caught = NULL;
    const gjc_status status = gjc_file_remove(&target, &caught);
    if (status == GJC_OK || status == GJC_ERR_NOT_FOUND)
        return note(disposal, status == GJC_OK ? GJC_COMMIT_REMOVED : GJC_COMMIT_MISSING, path, NULL, error);
    if (status == GJC_ERR_MISMATCH || status == GJC_ERR_CONFLICT)
        return keep(disposal, "it has changed since it was recorded", error);
    return status == GJC_ERR_PERMISSION ? keep(disposal, "it may not be read or removed", error)
                                        : gjc_error_forward(error, &caught);
}

static gjc_status dispose_of_entry(struct disposal *disposal, gjc_os_handle directory,
                                   const gjc_os_entry *entry, int depth, gjc_error **error);

static gjc_status dispose_of_children(struct disposal *disposal, gjc_os_handle directory, int depth,
                                      gjc_error **error)
{
    GJC_AUTO_NAMES names = {0};
    const gjc_os_result result = gjc_file_list(directory, "", SIZE_MAX, &names);
    if (result < 0)
        return gjc_fail_os(error, result, disposal->path.data, "cannot list what was %s",
                           disposal->path.data);
    const size_t length = disposal->path.length;
    for (size_t i = 0; i < names.count; i++) {
        gjc_path_add(&disposal->path, names.entries[i].name);
        if (disposal->path.failed)
            return gjc_fail_memory(error);
        GJC_TRY(dispose_of_entry(disposal, directory, &names.entries[i], depth + 1, error));
        gjc_buffer_set_length(&disposal->path, length);
    }
    return GJC_OK;
}

/* Returns 1, 0 or a failure. */
static gjc_os_result is_mount_point(gjc_os_handle directory, gjc_os_handle child)
{
    gjc_file_facts outer = {0};
    gjc_file_facts inner;
    gjc_os_result result = gjc_os_stat_fd(directory, &outer.status);
    if (result == 0)
        result = gjc_file_describe(child, &inner);
    return result < 0 ? result : gjc_tree_is_mount(&inner, &outer);
}

/* Files recorded beneath a directory that was not entered must not be reported as missing. */
static gjc_status keep_directory(struct disposal *disposal, const char *reason, gjc_error **error)
{
    GJC_TRY(gjc_set_add(&disposal->skipped, disposal->path.data, error));
    return keep(disposal, reason, error);
}

static gjc_status dispose_of_entry(struct disposal *disposal, gjc_os_handle directory,
                                   const gjc_os_entry *entry, int depth, gjc_error **error)
{
    GJC_AUTO_FD const gjc_os_handle child =
        entry->type == GJC_OS_TYPE_DIRECTORY || entry->type == GJC_OS_TYPE_UNKNOWN
            ? gjc_os_open(directory, entry->name, GJC_OS_DIRECTORY | GJC_OS_NOFOLLOW, 0)
            : GJC_OS_FAILURE(GJC_OS_NOT_DIRECTORY);
    if (gjc_os_is(child, GJC_OS_NOT_DIRECTORY) || gjc_os_is(child, GJC_OS_SYMLINK))
        return dispose_of_file(disposal, directory, entry, error);
    if (gjc_os_is(child, GJC_OS_ABSENT))
        return GJC_OK;
    if (gjc_os_is(child, GJC_OS_DENIED) || depth > DEPTH_MAX)
        return keep_directory(disposal, child < 0 ? "it may not be listed" : "it is nested too deeply",
                              error);
    const gjc_os_result is_mount = child < 0 ? child : is_mount_point(directory, child);
    if (is_mount < 0)
        return gjc_fail_os(error, is_mount, disposal->path.data, "cannot open what was %s",
                           disposal->path.data);
    if (is_mount)
        return keep_directory(disposal, "it is a mount point", error);
    GJC_TRY(dispose_of_children(disposal, child, depth, error));
    const gjc_os_result result = gjc_os_remove_directory(directory, entry->name);
    if (result == 0 || gjc_os_is(result, GJC_OS_NOT_EMPTY) || gjc_os_is(result, GJC_OS_EXISTS))
        return GJC_OK;
    return gjc_os_is(result, GJC_OS_IN_USE) || gjc_status_of(result) == GJC_ERR_PERMISSION
               ? keep(disposal, "it may not be removed", error)
               : gjc_fail_os(error, result, disposal->path.data, "cannot remove what was %s",
                             disposal->path.data);
}

static gjc_status note_missing(const struct disposal *disposal, const char *path, gjc_error **error)
{
    GJC_AUTO_FREE char *ancestor = gjc_text_copy(path);
    if (!ancestor)
        return gjc_fail_memory(error);
    while (gjc_path_ascend(ancestor))
        if (gjc_map_find(&disposal->skipped, ancestor))
            return GJC_OK;
    return note(disposal, GJC_COMMIT_MISSING, path, NULL, error);
}

static gjc_status move_kept_files(const struct disposal *disposal, gjc_os_handle directory, const char *slot,
                                  gjc_error **error)
{
    gjc_os_stat status;
    gjc_os_result result = gjc_os_stat_link(directory, slot, &status);
    if (gjc_os_is(result, GJC_OS_ABSENT))
        return GJC_OK;
    GJC_AUTO_FREE char *parent = gjc_path_parent(disposal->kept);
    if (!parent)
        return gjc_fail_memory(error);
    GJC_TRY(gjc_path_make_directories(parent, 0777, true, error));
    GJC_AUTO_FD const gjc_os_handle kept =
        gjc_os_open(GJC_OS_CWD, parent, GJC_OS_DIRECTORY | GJC_OS_NOFOLLOW, 0);
    result = kept < 0 ? kept : gjc_file_rename_new(directory, slot, kept, gjc_path_name(disposal->kept));
    if (result == 0)
        result = gjc_path_sync_directory(kept, ".");
    return result < 0
               ? gjc_fail_os(error, result, disposal->kept, "cannot move what is kept to %s", disposal->kept)
               : GJC_OK;
}

gjc_status gjc_bundle_dispose(const gjc_plugin_root *root, gjc_os_handle directory, const char *slot,
                              const char *name, const json_t *files, gjc_report *report, gjc_error **error)
{
    char unique[9];
    const gjc_os_result result = gjc_hex_random(unique, sizeof unique - 1);
    if (result < 0)
        return gjc_fail_os(error, result, NULL, "cannot get random bytes");
    GJC_AUTO_FREE char *kept = gjc_text_format(".kept/%.200s-%s", name, unique);
    __attribute__((cleanup(clear_disposal))) struct disposal disposal = {
        .former = gjc_path_join(root->directory, name),
        .kept = kept ? gjc_path_join(root->directory, kept) : NULL,
        .hashes = json_object(),
        .skipped.copies_keys = true,
        .report = report,
    };
    if (disposal.former)
        gjc_buffer_add_text(&disposal.path, disposal.former);
    if (!disposal.path.data || !disposal.kept)
        return gjc_fail_memory(error);
    GJC_EACH_ITEM (file, files) {
        const char *declared = gjc_member_text(file, "relativePath");
        json_t *hash = json_object_get(file, "sha256");
        GJC_AUTO_FREE char *path = declared ? gjc_path_resolve(disposal.former, declared) : NULL;
        if (declared && hash && (!path || gjc_path_is_within(path, disposal.former)))
            GJC_TRY(gjc_object_set(disposal.hashes, path, json_incref(hash), error));
    }
    GJC_TRY(dispose_of_entry(&disposal, directory, &(gjc_os_entry){.name = slot}, 0, error));
    json_t *unseen = disposal.hashes;
    GJC_EACH_MEMBER (pair, unseen)
        GJC_TRY(note_missing(&disposal, json_object_iter_key(pair), error));
    return move_kept_files(&disposal, directory, slot, error);
}
