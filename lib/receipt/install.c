/* Begin, add, declare and commit. */
#include "receipt/install.h"

#include "base/deadline.h"
#include "base/json_verbatim.h"
#include "base/path.h"
#include "base/symlinks.h"
#include "base/text.h"
#include "file/place.h"
#include "lock/held.h"
#include "receipt/activity.h"
#include "receipt/durability.h"
#include "receipt/ledger.h"
#include "receipt/mounts.h"
#include "receipt/selection.h"

gjc_status gjc_receipt_check_installing(const gjc_receipt *receipt, gjc_error **error)
{
    if (!receipt->lock)
        return gjc_fail(error, GJC_ERR_STATE, receipt->file, "begin the install of %s first", receipt->name);
    return GJC_OK;
}

/* Not inlined, so that its buffer is off the stack during the wait for the lock. */
__attribute__((noinline)) static gjc_status make_ledger(gjc_receipt *receipt, gjc_error **error)
{
    char resolved[GJC_OS_PATH_MAX];
    GJC_TRY(gjc_path_make_directories(receipt->ledger, 0700, false, error));
    gjc_os_result result = gjc_os_real_path(receipt->ledger, resolved);
    if (result < 0 || (result = gjc_os_stat_path(GJC_OS_CWD, resolved, &receipt->ledger_status)) < 0)
        return gjc_fail_os(error, result, receipt->ledger, "cannot resolve %s", receipt->ledger);
    GJC_TRY(gjc_text_set(&receipt->real_ledger, resolved, error));
    return gjc_ledger_sync_if_new(resolved, error);
}

static gjc_status start(gjc_receipt *receipt, int64_t timeout_ms, gjc_error **error)
{
    GJC_TRY(make_ledger(receipt, error));
    GJC_TRY(gjc_receipt_lock(receipt, timeout_ms, error));
    GJC_TRY(gjc_receipt_load_if_any(receipt, &receipt->record, error));
    /* Only the old snapshots can prove what that uninstall has moved aside. */
    if (receipt->record.is_uninstalling)
        return gjc_fail(error, GJC_ERR_CONFLICT, receipt->file,
                        "the uninstall of %s was not finished; run it again first", receipt->name);
    return gjc_text_set(&receipt->record.name, receipt->name, error);
}

gjc_status gjc_receipt_begin(gjc_receipt *receipt, int64_t timeout_ms, gjc_error **error)
{
    GJC_REQUIRE(receipt, error);
    GJC_REQUIRE_TIMEOUT(timeout_ms, error);
    GJC_LIMIT_RETRIES(timeout_ms, receipt->cancel);
    GJC_TRY(gjc_receipt_check_idle(receipt, error));
    const gjc_status status = start(receipt, timeout_ms, error);
    if (status != GJC_OK)
        gjc_receipt_unlock(receipt);
    return status;
}

gjc_status gjc_receipt_share_lock(gjc_receipt *receipt, gjc_error **error)
{
    GJC_REQUIRE(receipt, error);
    GJC_TRY(gjc_receipt_check_installing(receipt, error));
    receipt->shares_lock = true;
    return gjc_lock_pass_to_programs(receipt->lock, error);
}

gjc_status gjc_receipt_set_note(gjc_receipt *receipt, const char *json, size_t length, gjc_error **error)
{
    GJC_REQUIRE(receipt, error);
    GJC_TRY(gjc_receipt_check_installing(receipt, error));
    return json ? gjc_json_set_verbatim(&receipt->record.note, json, length, "note", NULL, error)
                : gjc_text_set(&receipt->record.note, NULL, error);
}

static bool enter_in_index(gjc_map *index, const char *path, size_t place)
{
    gjc_map_entry *entry = gjc_map_put_copy(index, path);
    if (entry)
        entry->number = place;
    return entry != NULL;
}

gjc_status gjc_receipt_find(gjc_receipt *receipt, const char *path, gjc_artifact **artifact,
                            gjc_error **error)
{
    gjc_receipt_record *record = &receipt->record;
    for (size_t i = receipt->index.count; i < record->count; i++)
        if (!enter_in_index(&receipt->index, record->artifacts[i].path, i))
            return gjc_fail_memory(error);
    const gjc_map_entry *place = gjc_map_find(&receipt->index, path);
    *artifact = place ? &record->artifacts[place->number] : NULL;
    return GJC_OK;
}

/* Puts the artifact in the place of `old`, or at the end, and leaves it empty. */
static gjc_status put(gjc_receipt *receipt, gjc_artifact *old, gjc_artifact *artifact, gjc_error **error)
{
    gjc_receipt_record *record = &receipt->record;
    if (old)
        gjc_artifact_clear(old);
    else if (GJC_GROW(record->artifacts, record->capacity, record->count + 1) &&
             enter_in_index(&receipt->index, artifact->path, record->count))
        old = &record->artifacts[record->count++];
    else
        return gjc_fail_memory(error);
    *old = *artifact;
    old->needs_sync = old->kind != GJC_ARTIFACT_SHARED;
    *artifact = (gjc_artifact){0};
    return GJC_OK;
}

#define fail_too_long(error, path) \
    gjc_fail(error, GJC_ERR_INVALID, path, "the path '%.500s', or a name in it, is too long", path)

/* Systems differ in the error that resolving such a path gives. */
static bool is_too_long(const char *path)
{
    const char *name = path;
    for (size_t length; (length = gjc_path_next_name(&name)) > 0; name += length)
        if (length > GJC_OS_NAME_MAX)
            return true;
    return strlen(path) >= GJC_OS_PATH_MAX;
}

/* Resolves the nearest directory above the path that exists. *rest gets the names beneath that directory. */
static gjc_os_result resolve_existing(char *path, const char **rest, char real[GJC_OS_PATH_MAX])
{
    for (size_t length = strlen(path);;) {
        char *name = path + gjc_path_name_start(path, length);
        const char first = *name;
        *name = '\0';
        const gjc_os_result result = gjc_real_path_to_change(path, real);
        *name = first;
        *rest = name;
        length = gjc_path_parent_length(path, length);
        if (!gjc_os_is(result, GJC_OS_ABSENT) || length <= gjc_os_root_length(path))
            return result;
    }
}

static bool has_dot_dot(const char *path)
{
    for (size_t length; (length = gjc_path_next_name(&path)) > 0; path += length)
        if (length == 2 && memcmp(path, "..", 2) == 0)
            return true;
    return false;
}

gjc_status gjc_receipt_resolve(const char *path, char **resolved, size_t *existing, gjc_error **error)
{
    GJC_AUTO_FREE char *absolute = NULL;
    GJC_TRY(gjc_path_absolute(path, &absolute, error));
    absolute[gjc_path_trimmed_length(absolute)] = '\0';
    const char *name = gjc_path_name(absolute);
    if (is_too_long(absolute))
        return fail_too_long(error, path);
    if (!gjc_file_is_name(name, strlen(name)))
        return gjc_fail(error, GJC_ERR_INVALID, path,
                        "the path '%s' does not end in a name; give the file or directory by its own", path);
    char real[GJC_OS_PATH_MAX];
    const char *rest;
    const gjc_os_result result = resolve_existing(absolute, &rest, real);
    if (gjc_os_is(result, GJC_OS_NAME_TOO_LONG))
        return fail_too_long(error, path);
    if (result < 0)
        return gjc_file_fail_os(error, result, path, "cannot resolve the directory of %s", path);
    if (has_dot_dot(rest))
        return gjc_fail(error, GJC_ERR_INVALID, path, "%s has \"..\" beneath a missing directory", path);
    *resolved = gjc_path_join(real, rest);
    *existing = (size_t)result;
    if (!*resolved)
        return gjc_fail_memory(error);
    gjc_path_normalize(*resolved);
    return gjc_receipt_is_plain_path(*resolved) ? GJC_OK : fail_too_long(error, path);
}

static gjc_status add_missing_directories(gjc_receipt *receipt, const char *path, size_t existing,
                                          gjc_error **error)
{
    for (size_t length = existing; (length = gjc_receipt_next_prefix(path, length)) > 0 && path[length];) {
        GJC_AUTO_ARTIFACT directory = {.path = gjc_text_copy_n(path, length), .kind = GJC_ARTIFACT_DIRECTORY};
        gjc_artifact *old = NULL;
        if (!directory.path)
            return gjc_fail_memory(error);
        GJC_TRY(gjc_receipt_find(receipt, directory.path, &old, error));
        if (old)
            continue;
        /* A dangling symlink would resolve once its target exists, and the recorded path would then be wrong.
         */
        if (gjc_os_stat_link(GJC_OS_CWD, directory.path, &(gjc_os_stat){0}) == 0)
            return gjc_fail(error, GJC_ERR_EXISTS, directory.path,
                            "%s is a symlink that leads nowhere, or has just been created", directory.path);
        GJC_TRY(put(receipt, NULL, &directory, error));
    }
    return GJC_OK;
}

#define fail_holds_ledger(error, path) \
    gjc_fail(error, GJC_ERR_REFUSED, path, "%s holds the ledger, which must outlast it", path)

/* Records what is at an added path. Doing it twice gives the same. */
static gjc_status snapshot_artifact(const gjc_receipt *receipt, gjc_artifact *artifact, gjc_error **error)
{
    GJC_AUTO(gjc_tree) now = NULL;
    GJC_TRY(gjc_receipt_snapshot_if_any(artifact->path, &now, error));
    /* The paths alone do not show a ledger that is reached through a bind mount. */
    for (size_t i = 0; i < gjc_tree_size(now); i++)
        if (gjc_os_same_file(&gjc_tree_entries(now)[i].facts.status, &receipt->ledger_status))
            return fail_holds_ledger(error, artifact->path);
    if (!artifact->is_unfinished) {
        gjc_artifact_set(&artifact->installed, GJC_TAKE(now));
        return GJC_OK;
    }
    GJC_AUTO(gjc_tree) written = NULL;
    GJC_AUTO(gjc_tree) left = NULL;
    GJC_TRY(gjc_artifact_select(artifact, now, GJC_SELECT_WRITTEN, &written, error));
    if (artifact->doubtful)
        GJC_TRY(gjc_artifact_select(artifact, now, GJC_SELECT_LEFT, &left, error));
    gjc_artifact_set(&artifact->installed, GJC_TAKE(written));
    if (!left) {
        gjc_artifact_finish(artifact);
        artifact->is_added = false;
    }
    return GJC_OK;
}

static bool lacks_snapshot(const gjc_artifact *artifact)
{
    return artifact->kind == GJC_ARTIFACT_OWNED && !artifact->installed && !artifact->is_unfinished;
}

static gjc_status snapshot_model(const char *model, gjc_tree **expected, gjc_error **error)
{
    GJC_TRY(gjc_receipt_snapshot(model, expected, error));
    for (size_t i = 0; i < gjc_tree_size(*expected); i++)
        gjc_tree_facts(*expected, i)->known &= ~(uint32_t)(GJC_FIELD_MODE | GJC_FIELD_CTIME);
    return GJC_OK;
}

/* Before the installer overwrites a path that it owns, records which files there are the user's. On success
 * the old artifact's snapshots have moved to the new one. */
static gjc_status take_over_snapshots(gjc_artifact *old, gjc_artifact *artifact, gjc_error **error)
{
    GJC_AUTO(gjc_tree) now = NULL;
    GJC_AUTO(gjc_tree) unproven = NULL;
    GJC_AUTO(gjc_tree) proven = NULL;
    GJC_TRY(gjc_receipt_snapshot_if_any(old->path, &now, error));
    GJC_TRY(gjc_artifact_select(old, now, GJC_SELECT_UNPROVEN, &unproven, error));
    if (!old->is_unfinished) {
        artifact->foreign = GJC_TAKE(unproven);
    } else {
        GJC_TRY(gjc_artifact_select(old, now, GJC_SELECT_PROVEN, &proven, error));
        /* The earlier attempt's model is dropped, so first record the files that it proves to be ours. */
        gjc_artifact_set(&old->installed, GJC_TAKE(proven));
        artifact->foreign = GJC_TAKE(old->foreign);
        artifact->doubtful = GJC_TAKE(unproven);
        artifact->is_retry = true;
    }
    artifact->installed = GJC_TAKE(old->installed);
    return GJC_OK;
}

/* `old` is what the record has at the path, or NULL. */
static gjc_status add_unfinished(gjc_receipt *receipt, gjc_artifact *old, gjc_artifact *artifact,
                                 const char *model, gjc_error **error)
{
    if (model)
        GJC_TRY(snapshot_model(model, &artifact->expected, error));
    const bool was_owned = old && old->kind == GJC_ARTIFACT_OWNED;
    if (was_owned && old->is_added && old->is_unfinished) {
        if (model)
            gjc_artifact_set(&old->expected, GJC_TAKE(artifact->expected));
        return GJC_OK;
    }
    if (was_owned && lacks_snapshot(old))
        GJC_TRY(snapshot_artifact(receipt, old, error));
    if (was_owned)
        GJC_TRY(take_over_snapshots(old, artifact, error));
    artifact->is_unfinished = true;
    GJC_TRY(put(receipt, old, artifact, error));
    receipt->has_undeclared = true;
    return GJC_OK;
}

/* A path inside an owned tree needs no artifact of its own, provided that the tree is about to be hashed and
 * records all that the path would. */
static gjc_status check_inside(const gjc_artifact *tree, const gjc_artifact *inner, bool has_model,
                               gjc_error **error)
{
    const char *path = inner->path;
    if (inner->kind == GJC_ARTIFACT_SHARED)
        return gjc_fail(
            error, GJC_ERR_REFUSED, path,
            "the shared %s lies inside %s, which is owned whole; add the files beside it one by one", path,
            tree->path);
    const bool is_new = inner->is_added && inner->kind == GJC_ARTIFACT_OWNED;
    const bool is_lost = inner->is_unfinished ? !tree->is_unfinished || (has_model && !tree->expected)
                                              : tree->foreign || tree->doubtful;
    if (!tree->is_added || (is_new && is_lost))
        return gjc_fail(error, GJC_ERR_REFUSED, path,
                        "%s lies inside %s, which is on the receipt as a whole; add that instead, or adopt "
                        "it or give it the model",
                        path, tree->path);
    return GJC_OK;
}

/* For a path to be written that exists and is not on record itself. That is allowed only inside an owned
 * tree. */
static gjc_status add_occupied(gjc_receipt *receipt, gjc_artifact *artifact, bool has_model,
                               gjc_error **error)
{
    char *path = artifact->path;
    artifact->is_unfinished = true;
    for (size_t length = gjc_os_root_length(path);
         (length = gjc_receipt_next_prefix(path, length)) > 0 && path[length];) {
        gjc_artifact *above = NULL;
        path[length] = '\0';
        const gjc_status status = gjc_receipt_find(receipt, path, &above, error);
        path[length] = GJC_OS_SEPARATOR;
        GJC_TRY(status);
        if (above && above->kind == GJC_ARTIFACT_OWNED)
            return check_inside(above, artifact, has_model, error);
    }
    return gjc_fail(error, GJC_ERR_EXISTS, path,
                    "%s exists and does not belong to %s; move it away, or add it as shared or adopted", path,
                    receipt->name);
}

/* An existing directory is recorded only if another receipt made it. Otherwise that receipt's uninstall would
 * remove it while we need it. */
static gjc_status add_existing_directory(gjc_receipt *receipt, gjc_artifact *artifact, gjc_error **error)
{
    bool is_anothers;
    GJC_TRY(gjc_others_have_directory(&receipt->others, artifact->path, &is_anothers, error));
    return is_anothers ? put(receipt, NULL, artifact, error) : GJC_OK;
}

/* Records the existing directories above `path` that another receipt would remove, so that the last uninstall
 * removes them. A receipt that cannot be read only leaves a directory behind, and does not stop an install.
 */
static gjc_status add_others_parents(gjc_receipt *receipt, const char *path, size_t existing,
                                     gjc_error **error)
{
    for (size_t length = existing; length > gjc_os_root_length(path) && !receipt->has_unreadable_other;
         length = gjc_path_parent_length(path, length)) {
        GJC_AUTO_ARTIFACT directory = {.path = gjc_text_copy_n(path, length), .kind = GJC_ARTIFACT_DIRECTORY};
        gjc_artifact *old = NULL;
        if (!directory.path)
            return gjc_fail_memory(error);
        GJC_TRY(gjc_receipt_find(receipt, directory.path, &old, error));
        const gjc_status status = old ? GJC_OK : add_existing_directory(receipt, &directory, NULL);
        if (status == GJC_ERR_NO_MEMORY)
            return gjc_fail_memory(error);
        receipt->has_unreadable_other = status != GJC_OK;
        /* A directory that was not recorded now keeps those above it. */
        if (directory.path)
            break;
    }
    return GJC_OK;
}

static gjc_status add_resolved(gjc_receipt *receipt, gjc_artifact *artifact, const char *model,
                               bool is_adopted, gjc_error **error)
{
    const char *path = artifact->path;
    gjc_os_stat found;
    const gjc_os_result result = gjc_os_stat_link(GJC_OS_CWD, path, &found);
    if (result < 0 && (!gjc_os_is(result, GJC_OS_ABSENT) || is_adopted))
        return gjc_file_fail_os(error, result, path, "cannot record %s", path);
    gjc_artifact *old = NULL;
    GJC_TRY(gjc_receipt_find(receipt, path, &old, error));

    if (old && old->block && artifact->kind == GJC_ARTIFACT_SHARED)
        return GJC_OK;
    if (old && old->block && result == 0)
        return gjc_fail(error, GJC_ERR_REFUSED, path, "%s is a shared file with a block of %s", path,
                        receipt->name);
    if (artifact->kind == GJC_ARTIFACT_DIRECTORY) {
        if (is_adopted && found.type != GJC_OS_TYPE_DIRECTORY)
            return gjc_file_fail_type(error, path, found.type, GJC_OS_TYPE_DIRECTORY);
        /* An owned tree includes its root. */
        if (old)
            return GJC_OK;
        return result == 0 && !is_adopted ? add_existing_directory(receipt, artifact, error)
                                          : put(receipt, NULL, artifact, error);
    }
    if (artifact->kind == GJC_ARTIFACT_SHARED || is_adopted)
        return put(receipt, old, artifact, error);
    if (result == 0 && !(old && old->kind == GJC_ARTIFACT_OWNED))
        return add_occupied(receipt, artifact, model != NULL, error);
    return add_unfinished(receipt, old, artifact, model, error);
}

static gjc_status check_addition(const char *path, const char *model, uint32_t flags, gjc_error **error)
{
    GJC_REQUIRE_FLAGS(flags, GJC_RECEIPT_SHARED | GJC_RECEIPT_ADOPT | GJC_RECEIPT_DIRECTORY, error);
    GJC_REQUIRE_THAT(flags == GJC_RECEIPT_SHARED || !(flags & GJC_RECEIPT_SHARED), error,
                     "a shared path cannot also be adopted or a directory");
    GJC_REQUIRE_THAT(*path, error, "the path to record is empty");
    GJC_REQUIRE_THAT(!model || flags == 0, error,
                     "an adopted or shared path, or a directory, takes no model");
    GJC_REQUIRE_THAT(!model || *model, error, "the model's path is empty");
    return GJC_OK;
}

gjc_status gjc_receipt_add(gjc_receipt *receipt, const char *path, const char *model, uint32_t flags,
                           gjc_error **error)
{
    GJC_REQUIRE(receipt && path, error);
    GJC_TRY(check_addition(path, model, flags, error));
    GJC_TRY(gjc_receipt_check_installing(receipt, error));
    GJC_AUTO_ARTIFACT artifact = {.kind = flags & GJC_RECEIPT_SHARED      ? GJC_ARTIFACT_SHARED
                                          : flags & GJC_RECEIPT_DIRECTORY ? GJC_ARTIFACT_DIRECTORY
                                                                          : GJC_ARTIFACT_OWNED,
                                  .is_added = true};
    size_t existing = 0;
    GJC_TRY(gjc_receipt_resolve(path, &artifact.path, &existing, error));
    if (artifact.kind == GJC_ARTIFACT_OWNED && (gjc_path_is_within(receipt->real_ledger, artifact.path) ||
                                                gjc_path_is_within(receipt->ledger, artifact.path)))
        return fail_holds_ledger(error, path);
    if (artifact.kind != GJC_ARTIFACT_SHARED)
        GJC_TRY(add_others_parents(receipt, artifact.path, existing, error));
    if (!(flags & GJC_RECEIPT_ADOPT))
        GJC_TRY(add_missing_directories(receipt, artifact.path, existing, error));
    return add_resolved(receipt, &artifact, model, flags & GJC_RECEIPT_ADOPT, error);
}

static void pack(gjc_receipt *receipt)
{
    gjc_receipt_record_pack(&receipt->record);
    gjc_map_clear(&receipt->index);
}

void gjc_receipt_forget(gjc_receipt *receipt, gjc_artifact *artifact)
{
    gjc_artifact_clear(artifact);
    pack(receipt);
}

static gjc_status merge_nested(gjc_receipt_record *record, gjc_error **error)
{
    const gjc_artifact *tree = NULL;
    for (size_t i = 0; i < record->count; i++) {
        gjc_artifact *artifact = &record->artifacts[i];
        if (!tree || !gjc_path_is_within(artifact->path, tree->path)) {
            tree = artifact->kind == GJC_ARTIFACT_OWNED ? artifact : NULL;
            continue;
        }
        GJC_TRY(check_inside(tree, artifact, artifact->expected != NULL, error));
        gjc_artifact_clear(artifact);
    }
    return GJC_OK;
}

static gjc_status sort_and_merge(gjc_receipt *receipt, gjc_error **error)
{
    pack(receipt);
    const gjc_status status = merge_nested(&receipt->record, error);
    pack(receipt);
    return status;
}

/* Snapshots the added paths that are adopted, or all of them. */
static gjc_status snapshot_added(gjc_receipt *receipt, bool is_commit, gjc_error **error)
{
    GJC_TRY(gjc_receipt_note_mounts(&receipt->record, receipt->ledger_status.device, error));
    gjc_status status = gjc_receipt_note_activity(&receipt->record, is_commit, error);
    for (size_t i = 0; i < receipt->record.count && status == GJC_OK; i++) {
        gjc_artifact *artifact = &receipt->record.artifacts[i];
        if (artifact->is_added && artifact->kind == GJC_ARTIFACT_OWNED) {
            if (is_commit || lacks_snapshot(artifact))
                status = snapshot_artifact(receipt, artifact, error);
            if (status == GJC_OK && lacks_snapshot(artifact))
                gjc_artifact_clear(artifact);
        } else if (is_commit && !(artifact->is_added && artifact->kind == GJC_ARTIFACT_SHARED) &&
                   gjc_os_is(gjc_os_stat_link(GJC_OS_CWD, artifact->path, &(gjc_os_stat){0}),
                             GJC_OS_ABSENT) &&
                   gjc_artifact_require_mounted(artifact, NULL) == GJC_OK) {
            /* What a reinstall no longer writes stays on record for as long as it is there. */
            gjc_artifact_clear(artifact);
        }
    }
    pack(receipt);
    return status;
}

gjc_status gjc_receipt_declare(gjc_receipt *receipt, gjc_error **error)
{
    GJC_REQUIRE(receipt, error);
    GJC_TRY(gjc_receipt_check_installing(receipt, error));
    GJC_TRY(sort_and_merge(receipt, error));
    GJC_TRY(snapshot_added(receipt, false, error));
    GJC_TRY(gjc_receipt_save(receipt, &receipt->record, error));
    receipt->has_undeclared = false;
    return GJC_OK;
}

gjc_status gjc_receipt_commit(gjc_receipt *receipt, gjc_error **error)
{
    GJC_REQUIRE(receipt, error);
    GJC_TRY(gjc_receipt_check_installing(receipt, error));
    if (receipt->has_undeclared)
        return gjc_fail(error, GJC_ERR_STATE, receipt->file,
                        "declare the paths of %s before writing them, or adopt those that are written",
                        receipt->name);
    GJC_TRY(sort_and_merge(receipt, error));
    GJC_TRY(snapshot_added(receipt, true, error));
    GJC_TRY(gjc_receipt_sync_added(&receipt->record, error));
    GJC_TRY(gjc_receipt_save(receipt, &receipt->record, error));
    gjc_receipt_unlock(receipt);
    return GJC_OK;
}
