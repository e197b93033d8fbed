#include "registry/disposal.h"

#include "base/path.h"
#include "base/report.h"
#include "file/exact.h"
#include "file/lookup.h"
#include "file/tree.h"
#include "file/walk.h"
#include "registry/bundle_files.h"

#define DEPTH_MAX 64

/* The walk enters no symlink or mount, and never opens a recorded path, so a bad record cannot lead it
 * outside the bundle. */
struct disposal {
    char *former;       /* where the tree was */
    char *kept;         /* where the files that are kept go */
    gjc_file_walk walk; /* its path starts with `former` */
    json_t *hashes;     /* by such a path; each is removed once its file has been seen */
    gjc_map skipped;    /* the set of directories that were not entered */
    gjc_report *report;
};

static void clear_disposal(struct disposal *disposal)
{
    gjc_os_free(disposal->former);
    gjc_os_free(disposal->kept);
    gjc_file_walk_clear(&disposal->walk);
    json_decref(disposal->hashes);
    gjc_map_clear(&disposal->skipped);
}

static gjc_status note(const struct disposal *disposal, enum gjc_commit_outcome outcome, const char *path,
                       const char *reason)
{
    if (!disposal->report)
        return GJC_OK;
    GJC_AUTO_FREE char *shown =
        gjc_text_format("%s%s", outcome == GJC_COMMIT_KEPT ? disposal->kept : disposal->former,
                        path + strlen(disposal->former));
    return shown ? gjc_report_add(disposal->report, outcome, shown, reason, disposal->walk.error)
                 : gjc_fail_memory(disposal->walk.error);
}

static gjc_status keep(const struct disposal *disposal, const char *reason)
{
    return note(disposal, GJC_COMMIT_KEPT, disposal->walk.path.data, reason);
}

/* An interrupted gjc_file_remove() leaves the file under a private name that contains the original one. */
static gjc_status recorded_path(const struct disposal *disposal, const char *name, char **path)
{
    const size_t prefix = gjc_file_private_prefix(name, GJC_FILE_ASIDE);
    const size_t parent = disposal->walk.path.length - strlen(name);
    *path = prefix > strlen(GJC_FILE_ASIDE)
                ? gjc_text_format("%.*s%.*s", (int)parent, disposal->walk.path.data,
                                  (int)(prefix - strlen(GJC_FILE_ASIDE) - 1), name + 1)
                : gjc_text_copy(disposal->walk.path.data);
    return *path ? GJC_OK : gjc_fail_memory(disposal->walk.error);
}

static gjc_status dispose_of_file(struct disposal *disposal, gjc_os_handle directory,
                                  const gjc_os_entry *entry)
{
    GJC_AUTO_FREE char *path = NULL;
    GJC_TRY(recorded_path(disposal, entry->name, &path));
    const char *recorded = gjc_member_text(disposal->hashes, path);
    gjc_file_facts expected = {.known = GJC_FIELD_KIND | GJC_FIELD_SHA256, .status.type = GJC_OS_TYPE_FILE};
    if (!recorded || !gjc_sha256_parse(recorded, expected.sha256))
        return keep(disposal, "it was not recorded");
    json_object_del(disposal->hashes, path);

    gjc_file_target target = {directory, entry->name,           path, entry->type, gjc_path_name(path),
                              expected,  &disposal->walk.hasher};
    GJC_AUTO(gjc_error) caught = NULL;
    const gjc_status status = gjc_file_remove(&target, &caught);
    if (status == GJC_OK || status == GJC_ERR_NOT_FOUND)
        return note(disposal, status == GJC_OK ? GJC_COMMIT_REMOVED : GJC_COMMIT_MISSING, path, NULL);
    if (status == GJC_ERR_MISMATCH || status == GJC_ERR_CONFLICT)
        return keep(disposal, "it has changed since it was recorded");
    return status == GJC_ERR_PERMISSION ? keep(disposal, "it may not be read or removed")
                                        : gjc_error_forward(disposal->walk.error, &caught);
}

/* Files recorded beneath a directory that was not entered must not be reported as missing. */
static gjc_status keep_directory(struct disposal *disposal, const char *reason)
{
    GJC_TRY(gjc_set_add(&disposal->skipped, disposal->walk.path.data, disposal->walk.error));
    return keep(disposal, reason);
}

static gjc_status dispose_of_entry(void *visitor, gjc_file_level *level, const gjc_os_entry *entry)
{
    struct disposal *disposal = visitor;
    gjc_file_level inner = {.parent = level->fd, .name = entry->name};
    GJC_AUTO_FD gjc_os_handle child =
        entry->type == GJC_OS_TYPE_DIRECTORY || entry->type == GJC_OS_TYPE_UNKNOWN
            ? gjc_file_open_current(level->fd, entry->name, GJC_OS_DIRECTORY | GJC_OS_NOFOLLOW, 0,
                                    &inner.facts.status)
            : GJC_OS_FAILURE(GJC_OS_NOT_DIRECTORY);
    if (gjc_os_is(child, GJC_OS_NOT_DIRECTORY) || gjc_os_is(child, GJC_OS_SYMLINK))
        return dispose_of_file(disposal, level->fd, entry);
    if (gjc_os_is(child, GJC_OS_ABSENT))
        return GJC_OK;
    if (gjc_os_is(child, GJC_OS_DENIED) || disposal->walk.depth > DEPTH_MAX)
        return keep_directory(disposal, child < 0 ? "it may not be listed" : "it is nested too deeply");
    gjc_os_result result = child < 0 ? child : gjc_file_describe(child, &inner.facts);
    if (result == 0 && gjc_tree_is_mount(&inner.facts, &level->facts))
        return keep_directory(disposal, "it is a mount point");
    const char *action = result < 0 ? "open" : "list";
    if (result < 0 || (result = gjc_file_walk_enter(&disposal->walk, &inner, &child, SIZE_MAX)) < 0)
        return gjc_fail_os(disposal->walk.error, result, disposal->walk.path.data, "cannot %s what was %s",
                           action, disposal->walk.path.data);
    return GJC_OK;
}

static gjc_status remove_if_empty(void *visitor, gjc_file_level *level)
{
    const struct disposal *disposal = visitor;
    const gjc_os_result result = gjc_os_remove_directory(level->parent, level->name);
    if (result == 0 || gjc_os_is(result, GJC_OS_NOT_EMPTY) || gjc_os_is(result, GJC_OS_EXISTS))
        return GJC_OK;
    return gjc_os_is(result, GJC_OS_IN_USE) || gjc_status_of(result) == GJC_ERR_PERMISSION
               ? keep(disposal, "it may not be removed")
               : gjc_fail_os(disposal->walk.error, result, disposal->walk.path.data,
                             "cannot remove what was %s", disposal->walk.path.data);
}

static gjc_status note_missing(const struct disposal *disposal, const char *path)
{
    GJC_AUTO_FREE char *ancestor = gjc_text_copy(path);
    if (!ancestor)
        return gjc_fail_memory(disposal->walk.error);
    while (gjc_path_ascend(ancestor))
        if (gjc_map_find(&disposal->skipped, ancestor))
            return GJC_OK;
    return note(disposal, GJC_COMMIT_MISSING, path, NULL);
}

static gjc_status move_kept_files(const struct disposal *disposal, gjc_os_handle directory, const char *slot)
{
    gjc_os_stat status;
    gjc_os_result result = gjc_file_stat_name(directory, slot, &status);
    if (gjc_os_is(result, GJC_OS_ABSENT))
        return GJC_OK;
    GJC_AUTO_FREE char *parent = gjc_path_parent(disposal->kept);
    if (!parent)
        return gjc_fail_memory(disposal->walk.error);
    GJC_TRY(gjc_path_make_directories(parent, 0777, true, disposal->walk.error));
    GJC_AUTO_FD const gjc_os_handle kept =
        gjc_os_open(GJC_OS_CWD, parent, GJC_OS_DIRECTORY | GJC_OS_NOFOLLOW | GJC_OS_TO_CHANGE, 0);
    result = kept < 0 ? kept : gjc_file_rename_new(directory, slot, kept, gjc_path_name(disposal->kept));
    if (result == 0)
        result = gjc_path_sync_directory(kept, ".");
    return result < 0 ? gjc_fail_os(disposal->walk.error, result, disposal->kept,
                                    "cannot move what is kept to %s", disposal->kept)
                      : GJC_OK;
}

gjc_status gjc_bundle_dispose(const gjc_plugin_root *root, gjc_os_handle directory, const char *slot,
                              const char *name, const json_t *files, gjc_report *report, gjc_error **error)
{
    char unique[9];
    gjc_os_result result = gjc_hex_random(unique, sizeof unique - 1);
    if (result < 0)
        return gjc_fail_os(error, result, NULL, "cannot get random bytes");
    gjc_file_level holder = {.fd = directory};
    if ((result = gjc_os_stat_fd(directory, &holder.facts.status)) < 0)
        return gjc_fail_os(error, result, root->directory, "cannot examine %s", root->directory);
    GJC_AUTO_FREE char *kept =
        gjc_text_format(".kept%c%.200s-%s", slot[0] == '.' ? '-' : GJC_FORMAT_SLASH, name, unique);
    __attribute__((cleanup(clear_disposal))) struct disposal disposal = {
        .former = gjc_path_join(root->directory, name),
        .kept = kept ? gjc_path_join(root->directory, kept) : NULL,
        .walk = {.visitor = &disposal, .visit = dispose_of_entry, .leave = remove_if_empty, .error = error},
        .hashes = json_object(),
        .skipped.copies_keys = true,
        .report = report,
    };
    if (disposal.former)
        gjc_buffer_add_text(&disposal.walk.path, disposal.former);
    if (!disposal.walk.path.data || !disposal.kept)
        return gjc_fail_memory(error);
    GJC_EACH_ITEM (file, files) {
        const char *declared = gjc_member_text(file, "relativePath");
        json_t *hash = json_object_get(file, "sha256");
        GJC_AUTO_FREE char *path = declared ? gjc_path_resolve(disposal.former, declared) : NULL;
        if (declared && hash && (!path || gjc_path_is_within(path, disposal.former)))
            GJC_TRY(gjc_object_set(disposal.hashes, path, json_incref(hash), error));
    }
    GJC_TRY(gjc_file_walk_run(&disposal.walk,
                              dispose_of_entry(&disposal, &holder, &(gjc_os_entry){.name = slot})));
    json_t *unseen = disposal.hashes;
    GJC_EACH_MEMBER (pair, unseen)
        GJC_TRY(note_missing(&disposal, json_object_iter_key(pair)));
    return move_kept_files(&disposal, directory, slot);
}
