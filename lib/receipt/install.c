/* Begin, add, declare and commit. */
#include "base/json_verbatim.h"
#include "base/path.h"
#include "base/text.h"
#include "file/place.h"
#include "receipt/ledger.h"
#include "receipt/sift.h"

static gjc_status check_installing(const gjc_receipt *receipt, gjc_error **error)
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
    GJC_TRY(gjc_receipt_check_idle(receipt, error));
    const gjc_status status = start(receipt, timeout_ms, error);
    if (status != GJC_OK)
        gjc_receipt_unlock(receipt);
    return status;
}

gjc_status gjc_receipt_set_note(gjc_receipt *receipt, const char *json, size_t length, gjc_error **error)
{
    GJC_REQUIRE(receipt, error);
    GJC_TRY(check_installing(receipt, error));
    return json ? gjc_json_set_verbatim(&receipt->record.note, json, length, "note", NULL, error)
                : gjc_text_set(&receipt->record.note, NULL, error);
}

static bool enter_in_index(json_t *index, const char *path, size_t place)
{
    return json_object_set_new_nocheck(index, path, json_integer((json_int_t)place)) == 0;
}

/* Sets *artifact to the one at that path, or NULL. */
static gjc_status find(gjc_receipt *receipt, const char *path, gjc_artifact **artifact, gjc_error **error)
{
    gjc_receipt_record *record = &receipt->record;
    if (!receipt->index) {
        bool is_whole = (receipt->index = json_object()) != NULL;
        for (size_t i = 0; is_whole && i < record->count; i++)
            is_whole = enter_in_index(receipt->index, record->artifacts[i].path, i);
        if (!is_whole) {
            json_decref(GJC_TAKE(receipt->index));
            return gjc_fail_memory(error);
        }
    }
    const json_t *place = json_object_get(receipt->index, path);
    *artifact = place ? &record->artifacts[json_integer_value(place)] : NULL;
    return GJC_OK;
}

/* Puts the artifact in the place of `old`, or at the end, and leaves it empty. */
static gjc_status put(gjc_receipt *receipt, gjc_artifact *old, gjc_artifact *artifact, gjc_error **error)
{
    gjc_receipt_record *record = &receipt->record;
    if (old)
        gjc_artifact_clear(old);
    else if (GJC_GROW(record->artifacts, record->capacity, record->count + 1) &&
             enter_in_index(receipt->index, artifact->path, record->count))
        old = &record->artifacts[record->count++];
    else
        return gjc_fail_memory(error);
    *old = *artifact;
    *artifact = (gjc_artifact){0};
    return GJC_OK;
}

#define fail_too_long(error, path) \
    gjc_fail(error, GJC_ERR_INVALID, path, "the path '%.500s', or a name in it, is too long", path)

/* C libraries differ in what realpath(3) says of such a path. */
static bool is_too_long(const char *path)
{
    for (const char *name = path; *(name += strspn(name, "/")); name += strcspn(name, "/"))
        if (strcspn(name, "/") > GJC_OS_NAME_MAX)
            return true;
    return strlen(path) >= GJC_OS_PATH_MAX;
}

/* Moves *rest back to the slash after the nearest directory that exists, and resolves that. */
static gjc_os_result resolve_existing(const char *path, char **rest, char real[GJC_OS_PATH_MAX])
{
    gjc_os_result result = GJC_OS_FAILURE(GJC_OS_ABSENT);
    while (gjc_os_is(result, GJC_OS_ABSENT) && *rest > path) {
        while (*--*rest != '/')
            continue;
        const char after = (*rest)[1];
        (*rest)[1] = '\0';
        result = gjc_os_real_path(path, real);
        (*rest)[1] = after;
    }
    return result;
}

/* Resolves all symlinks above the path's last name. *existing gets the length of the part that exists.
 * *resolved is NULL when memory runs out. */
static gjc_status resolve(const char *path, char **resolved, size_t *existing, gjc_error **error)
{
    GJC_AUTO_FREE char *absolute = NULL;
    GJC_TRY(gjc_path_absolute(path, &absolute, error));
    absolute[gjc_file_trimmed_length(absolute)] = '\0';
    const char *name = gjc_path_name(absolute);
    if (is_too_long(absolute))
        return fail_too_long(error, path);
    if (!gjc_file_is_name(name, strlen(name)))
        return gjc_fail(error, GJC_ERR_INVALID, path,
                        "the path '%s' does not end in a name; give the file or directory by its own", path);
    char real[GJC_OS_PATH_MAX];
    char *rest = absolute + strlen(absolute);
    const gjc_os_result result = resolve_existing(absolute, &rest, real);
    if (gjc_os_is(result, GJC_OS_NAME_TOO_LONG))
        return fail_too_long(error, path);
    if (result < 0)
        return gjc_file_fail_os(error, result, path, "cannot resolve the directory of %s", path);
    if (strstr(rest, "/../"))
        return gjc_fail(error, GJC_ERR_INVALID, path, "%s has \"..\" beneath a missing directory", path);
    *resolved = gjc_text_format("%s%s", real, rest);
    *existing = (size_t)result;
    return GJC_OK;
}

static gjc_status add_missing_directories(gjc_receipt *receipt, const char *path, size_t existing,
                                          gjc_error **error)
{
    for (const char *slash = path + existing; (slash = strchr(slash + 1, '/')) != NULL;) {
        GJC_AUTO_ARTIFACT directory = {.path = gjc_text_copy_n(path, (size_t)(slash - path)),
                                       .kind = GJC_ARTIFACT_DIRECTORY};
        gjc_artifact *old = NULL;
        if (!directory.path)
            return gjc_fail_memory(error);
        GJC_TRY(find(receipt, directory.path, &old, error));
        if (old)
            continue;
        /* It would be resolved as soon as its target is made, and the recorded path would be wrong. */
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
static gjc_status settle(const gjc_receipt *receipt, gjc_artifact *artifact, gjc_error **error)
{
    GJC_AUTO(gjc_tree) now = NULL;
    GJC_TRY(gjc_receipt_look(artifact->path, &now, error));
    /* The paths alone do not show a ledger that is reached through a bind mount. */
    for (size_t i = 0; now && i < now->count; i++)
        if (gjc_os_same_file(&now->entries[i].facts.status, &receipt->ledger_status))
            return fail_holds_ledger(error, artifact->path);
    if (!artifact->is_unfinished) {
        gjc_artifact_set(&artifact->installed, GJC_TAKE(now));
        return GJC_OK;
    }
    GJC_AUTO(gjc_tree) written = NULL;
    GJC_AUTO(gjc_tree) left = NULL;
    GJC_TRY(gjc_artifact_sift(artifact, now, GJC_SIEVE_WRITTEN, &written, error));
    if (artifact->doubtful)
        GJC_TRY(gjc_artifact_sift(artifact, now, GJC_SIEVE_LEFT, &left, error));
    gjc_artifact_set(&artifact->installed, GJC_TAKE(written));
    if (!left) {
        gjc_artifact_finish(artifact);
        artifact->is_added = false;
    }
    return GJC_OK;
}

static bool is_void(const gjc_artifact *artifact)
{
    return artifact->kind == GJC_ARTIFACT_OWNED && !artifact->installed && !artifact->is_unfinished;
}

static gjc_status snapshot_model(const char *model, gjc_tree **expected, gjc_error **error)
{
    GJC_TRY(gjc_receipt_snapshot(model, expected, error));
    for (size_t i = 0; i < (*expected)->count; i++)
        (*expected)->entries[i].facts.known &= ~(uint32_t)(GJC_FIELD_MODE | GJC_FIELD_CTIME);
    return GJC_OK;
}

/* Before the installer writes over a path that it owns, notes what there is not its own. On success it has
 * taken the old artifact's snapshots. */
static gjc_status inherit(gjc_artifact *old, gjc_artifact *artifact, gjc_error **error)
{
    GJC_AUTO(gjc_tree) now = NULL;
    GJC_AUTO(gjc_tree) unproven = NULL;
    GJC_AUTO(gjc_tree) proven = NULL;
    GJC_TRY(gjc_receipt_look(old->path, &now, error));
    GJC_TRY(gjc_artifact_sift(old, now, GJC_SIEVE_UNPROVEN, &unproven, error));
    if (!old->is_unfinished) {
        artifact->foreign = GJC_TAKE(unproven);
    } else {
        GJC_TRY(gjc_artifact_sift(old, now, GJC_SIEVE_PROVEN, &proven, error));
        /* What the earlier attempt's model proves must not be lost with that model. */
        gjc_artifact_set(&old->installed, GJC_TAKE(proven));
        artifact->foreign = GJC_TAKE(old->foreign);
        artifact->doubtful = GJC_TAKE(unproven);
        artifact->is_retry = true;
    }
    artifact->installed = GJC_TAKE(old->installed);
    return GJC_OK;
}

/* `old` is what the record has at the path, or NULL. */
static gjc_status intend(gjc_receipt *receipt, gjc_artifact *old, gjc_artifact *artifact, const char *model,
                         gjc_error **error)
{
    if (model)
        GJC_TRY(snapshot_model(model, &artifact->expected, error));
    const bool was_owned = old && old->kind == GJC_ARTIFACT_OWNED;
    if (was_owned && old->is_added && old->is_unfinished) {
        if (model)
            gjc_artifact_set(&old->expected, GJC_TAKE(artifact->expected));
        return GJC_OK;
    }
    if (was_owned && is_void(old))
        GJC_TRY(settle(receipt, old, error));
    if (was_owned)
        GJC_TRY(inherit(old, artifact, error));
    artifact->is_unfinished = true;
    GJC_TRY(put(receipt, old, artifact, error));
    receipt->has_undeclared = true;
    return GJC_OK;
}

/* A tree stands for a path inside it if it is about to be hashed, and nothing said of that path is lost. */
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

/* For a path to be written that exists and is not on record itself. Only a tree above can answer for it. */
static gjc_status add_occupied(gjc_receipt *receipt, gjc_artifact *artifact, bool has_model,
                               gjc_error **error)
{
    char *path = artifact->path;
    artifact->is_unfinished = true;
    for (char *slash = path; (slash = strchr(slash + 1, '/')) != NULL;) {
        gjc_artifact *above = NULL;
        *slash = '\0';
        const gjc_status status = find(receipt, path, &above, error);
        *slash = '/';
        GJC_TRY(status);
        if (above && above->kind == GJC_ARTIFACT_OWNED)
            return check_inside(above, artifact, has_model, error);
    }
    return gjc_fail(error, GJC_ERR_EXISTS, path,
                    "%s exists and does not belong to %s; move it away, or add it as shared or adopted", path,
                    receipt->name);
}

/* A directory that is there already was not made by us. But one that another receipt made must outlast that
 * receipt, so it becomes ours too. */
static gjc_status add_existing_directory(gjc_receipt *receipt, gjc_artifact *artifact, gjc_error **error)
{
    bool is_anothers;
    GJC_TRY(gjc_ledger_has_directory(receipt, artifact->path, &is_anothers, error));
    return is_anothers ? put(receipt, NULL, artifact, error) : GJC_OK;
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
    GJC_TRY(find(receipt, path, &old, error));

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
    return intend(receipt, old, artifact, model, error);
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
    GJC_TRY(check_installing(receipt, error));
    GJC_AUTO_ARTIFACT artifact = {.kind = flags & GJC_RECEIPT_SHARED      ? GJC_ARTIFACT_SHARED
                                          : flags & GJC_RECEIPT_DIRECTORY ? GJC_ARTIFACT_DIRECTORY
                                                                          : GJC_ARTIFACT_OWNED,
                                  .is_added = true};
    size_t existing = 0;
    GJC_TRY(resolve(path, &artifact.path, &existing, error));
    if (!artifact.path)
        return gjc_fail_memory(error);
    gjc_path_normalize(artifact.path);
    if (!gjc_receipt_is_plain_path(artifact.path))
        return fail_too_long(error, path);
    if (artifact.kind == GJC_ARTIFACT_OWNED && (gjc_path_is_within(receipt->real_ledger, artifact.path) ||
                                                gjc_path_is_within(receipt->ledger, artifact.path)))
        return fail_holds_ledger(error, path);
    if (!(flags & GJC_RECEIPT_ADOPT))
        GJC_TRY(add_missing_directories(receipt, artifact.path, existing, error));
    return add_resolved(receipt, &artifact, model, flags & GJC_RECEIPT_ADOPT, error);
}

static void pack(gjc_receipt *receipt)
{
    gjc_receipt_record_pack(&receipt->record);
    json_decref(GJC_TAKE(receipt->index));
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

static gjc_status tidy(gjc_receipt *receipt, gjc_error **error)
{
    pack(receipt);
    const gjc_status status = merge_nested(&receipt->record, error);
    pack(receipt);
    return status;
}

/* Settles the added paths that are adopted, or all of them. */
static gjc_status settle_added(gjc_receipt *receipt, bool is_commit, gjc_error **error)
{
    gjc_status status = GJC_OK;
    for (size_t i = 0; i < receipt->record.count && status == GJC_OK; i++) {
        gjc_artifact *artifact = &receipt->record.artifacts[i];
        if (artifact->is_added && artifact->kind == GJC_ARTIFACT_OWNED) {
            if (is_commit || is_void(artifact))
                status = settle(receipt, artifact, error);
            if (status == GJC_OK && is_void(artifact))
                gjc_artifact_clear(artifact);
        } else if (is_commit && !(artifact->is_added && artifact->kind == GJC_ARTIFACT_SHARED) &&
                   gjc_os_is(gjc_os_stat_link(GJC_OS_CWD, artifact->path, &(gjc_os_stat){0}),
                             GJC_OS_ABSENT)) {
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
    GJC_TRY(check_installing(receipt, error));
    GJC_TRY(tidy(receipt, error));
    GJC_TRY(settle_added(receipt, false, error));
    GJC_TRY(gjc_receipt_save(receipt, &receipt->record, error));
    receipt->has_undeclared = false;
    return GJC_OK;
}

gjc_status gjc_receipt_commit(gjc_receipt *receipt, gjc_error **error)
{
    GJC_REQUIRE(receipt, error);
    GJC_TRY(check_installing(receipt, error));
    if (receipt->has_undeclared)
        return gjc_fail(error, GJC_ERR_STATE, receipt->file,
                        "declare the paths of %s before writing them, or adopt those that are written",
                        receipt->name);
    GJC_TRY(tidy(receipt, error));
    GJC_TRY(settle_added(receipt, true, error));
    GJC_TRY(gjc_receipt_save(receipt, &receipt->record, error));
    gjc_receipt_unlock(receipt);
    return GJC_OK;
}
