/* The order makes any retry finish: the record first says what will go, and is itself the last to go. */
#include "base/path.h"
#include "file/exact.h"
#include "file/place.h"
#include "receipt/findings.h"
#include "receipt/handle.h"
#include "receipt/sift.h"

enum {
    SHARED = GJC_TREE_MISSING + 1
};

static const char *const outcomes[] = {"removed", "kept", "missing", "shared", NULL};

struct removal {
    gjc_receipt_record record;
    gjc_receipt_findings findings;
    bool is_dry;
    bool is_forced;
    json_t *gone;       /* in a dry run, the artifacts' paths that would be removed */
    gjc_error *failure; /* the first artifact's that a retry may yet remove */
    const char *doubt;  /* an unfinished path where something remains that force would remove */
};

static void clear_removal(struct removal *removal)
{
    gjc_receipt_record_clear(&removal->record);
    gjc_receipt_findings_clear(&removal->findings);
    json_decref(removal->gone);
    gjc_error_free(removal->failure);
}

static gjc_status note(struct removal *removal, size_t outcome, const char *path, const char *reason,
                       gjc_error **error)
{
    return gjc_report_add(removal->findings.report, outcome, path, reason, error);
}

/* Makes `installed` of an unfinished artifact what is to be removed. */
static gjc_status decide(const struct removal *removal, gjc_artifact *artifact, gjc_error **error)
{
    GJC_AUTO(gjc_tree) now = NULL;
    GJC_AUTO(gjc_tree) ours = NULL;
    GJC_TRY(gjc_receipt_look(artifact->path, &now, error));
    GJC_TRY(gjc_artifact_sift(artifact, now, removal->is_forced ? GJC_SIEVE_FORCED : GJC_SIEVE_PROVEN, &ours,
                              error));
    if (ours)
        gjc_artifact_set(&artifact->installed, GJC_TAKE(ours));
    return GJC_OK;
}

static gjc_status decide_unfinished(struct removal *removal, gjc_error **error)
{
    /* A retry keeps to the first decision, which alone covers what has been moved aside. */
    if (removal->record.is_uninstalling && !removal->is_forced)
        return GJC_OK;
    for (size_t i = 0; i < removal->record.count; i++) {
        gjc_artifact *artifact = &removal->record.artifacts[i];
        /* One that cannot be looked at keeps its old snapshot, and is looked at again after its removal. */
        if (artifact->is_unfinished && decide(removal, artifact, NULL) == GJC_ERR_NO_MEMORY)
            return gjc_fail_memory(error);
    }
    return GJC_OK;
}

/* Gives what rmdir(2) would. */
static int rehearse_directory(const struct removal *removal, const char *path)
{
    GJC_AUTO_NAMES names = {0};
    GJC_AUTO_FD const int fd = gjc_os_open(GJC_OS_CWD, path, GJC_OS_DIRECTORY | GJC_OS_NOFOLLOW, 0);
    const int result = fd < 0 ? fd : gjc_file_list(fd, "", SIZE_MAX, &names);
    for (size_t i = 0; result == 0 && i < names.count; i++) {
        GJC_AUTO_FREE char *child = gjc_path_join(path, names.entries[i].name);
        if (!child || !json_object_get(removal->gone, child))
            return child ? -ENOTEMPTY : -ENOMEM;
    }
    return result;
}

static gjc_status remove_directory(struct removal *removal, const char *path, gjc_error **error)
{
    const int result =
        removal->is_dry ? rehearse_directory(removal, path) : gjc_os_remove_directory(GJC_OS_CWD, path);
    if (result == -ENOTEMPTY || result == -EEXIST)
        return note(removal, GJC_TREE_KEPT, path, "it is not empty", error);
    if (result == -ENOTDIR || result == -ELOOP)
        return note(removal, GJC_TREE_KEPT, path, "it is no longer a directory", error);
    if (result == -EBUSY)
        return note(removal, GJC_TREE_KEPT, path, "it is a mount point", error);
    if (result < 0 && result != -ENOENT)
        return gjc_fail_os(error, result, path, "cannot remove %s", path);
    return note(removal, result == 0 ? GJC_TREE_REMOVED : GJC_TREE_MISSING, path, NULL, error);
}

/* Takes in the report that a tree's incomplete removal has as its details. Only what is kept has a reason. */
static gjc_status merge_details(struct removal *removal, const char *details, gjc_error **error)
{
    GJC_AUTO_JSON value = NULL;
    if (!details)
        return gjc_fail_memory(error);
    GJC_TRY(gjc_json_parse(details, strlen(details), NULL, &value, error));
    for (size_t outcome = GJC_TREE_REMOVED; outcome <= GJC_TREE_MISSING; outcome++) {
        const bool is_kept = outcome == GJC_TREE_KEPT;
        const json_t *list = json_object_get(value, is_kept ? "reasons" : outcomes[outcome]);
        for (size_t i = 0; i < json_array_size(list); i++) {
            const json_t *item = json_array_get(list, i);
            GJC_AUTO_BUFFER path = {0};
            if (!gjc_json_as_path(is_kept ? json_object_get(item, "path") : item, &path) || path.failed)
                return gjc_fail_memory(error);
            GJC_TRY(note(removal, outcome, path.data, gjc_member_text(item, "reason"), error));
        }
    }
    return GJC_OK;
}

static void remember_failure(struct removal *removal, gjc_error **caught)
{
    if (!removal->failure)
        removal->failure = GJC_TAKE(*caught);
}

/* Gives a file that a death left aside its name back, to be judged there. If the name has been taken since,
 * it is judged where it is. gjc_tree_remove() would pass over that one, and over one that was edited. */
static gjc_status recover_file(struct removal *removal, const gjc_artifact *artifact, const char *aside,
                               gjc_error **error)
{
    GJC_AUTO_FD int directory = -1;
    char name[GJC_FILE_NAME_SIZE];
    GJC_TRY(gjc_file_open_parent(GJC_OS_CWD, artifact->path, artifact->path, GJC_OS_PIN, &directory, name,
                                 error));
    const int result = gjc_file_rename_new(directory, aside, directory, name);
    if (result == 0 || result == -ENOENT)
        return GJC_OK;
    GJC_AUTO_FREE char *path = gjc_file_sibling(artifact->path, aside);
    if (!path)
        return gjc_fail_memory(error);
    gjc_file_target target = {.directory = directory,
                              .name = aside,
                              .path = path,
                              .listed = GJC_OS_TYPE_UNKNOWN,
                              .public_name = name,
                              .expected = artifact->installed->entries->facts};
    if (target.expected.status.type != GJC_OS_TYPE_SPECIAL)
        target.expected.known &= GJC_FIELDS_OF_CONTENT;
    GJC_AUTO(gjc_error) caught = NULL;
    const gjc_status status = gjc_file_remove(&target, &caught);
    if (status == GJC_ERR_MISMATCH)
        return note(removal, GJC_TREE_KEPT, path, "it was edited while an uninstall moved it here", error);
    return status == GJC_OK ? note(removal, GJC_TREE_REMOVED, path, NULL, error)
                            : gjc_error_forward(error, &caught);
}

static gjc_status prepare_root(struct removal *removal, gjc_artifact *artifact, gjc_error **error)
{
    const json_t *asides;
    GJC_TRY(gjc_receipt_asides(&removal->findings.parents, artifact->path, &asides, error));
    gjc_os_stat *root = &artifact->installed->entries->facts.status;
    gjc_os_stat found;
    if (root->type != GJC_OS_TYPE_DIRECTORY)
        for (size_t i = 0; !removal->is_dry && i < json_array_size(asides); i++)
            GJC_TRY(recover_file(removal, artifact, json_string_value(json_array_get(asides, i)), error));
    /* A root with another inode, as after a restore, would have its parent searched for it. A special file
     * has nothing but its inode to be known by. */
    if (!asides && root->type != GJC_OS_TYPE_SPECIAL &&
        gjc_os_stat_link(GJC_OS_CWD, artifact->path, &found) == 0)
        root->inode = found.inode;
    return GJC_OK;
}

/* A tree that is gone needs only its parent synced. One that stays needs its own directories too. */
static gjc_status sync_later(struct removal *removal, const gjc_artifact *artifact, gjc_error **error)
{
    for (size_t i = 0; i < artifact->installed->count; i++) {
        const gjc_tree_entry *entry = &artifact->installed->entries[i];
        if (entry->facts.status.type == GJC_OS_TYPE_DIRECTORY)
            GJC_TRY(gjc_receipt_parents_add(&removal->findings.parents, artifact->path, entry->path, error));
    }
    return GJC_OK;
}

static gjc_status remove_installed(struct removal *removal, gjc_artifact *artifact, gjc_error **error)
{
    if (!artifact->installed)
        return note(removal, GJC_TREE_KEPT, artifact->path,
                    "it is not proven to be what the unfinished install wrote", error);
    GJC_TRY(prepare_root(removal, artifact, error));
    const uint32_t flags = GJC_FILE_BY_CONTENT | GJC_FILE_NO_SYNC | (removal->is_dry ? GJC_FILE_DRY_RUN : 0U);
    GJC_AUTO(gjc_report) part = NULL;
    GJC_AUTO(gjc_error) caught = NULL;
    const gjc_status status = gjc_tree_remove(artifact->path, artifact->installed, flags, &part, &caught);
    if (status == GJC_OK && gjc_report_count_of(part, GJC_TREE_KEPT) > 0)
        GJC_TRY(sync_later(removal, artifact, error));
    if (status == GJC_OK)
        return gjc_receipt_findings_merge(&removal->findings, part, error);
    if (status != GJC_ERR_INCOMPLETE)
        return gjc_error_forward(error, &caught);
    GJC_TRY(merge_details(removal, gjc_error_details(caught), error));
    remember_failure(removal, &caught);
    return GJC_OK;
}

/* Sets *is_done unless the artifact must stay on record for something that an installer may have left. */
static gjc_status check_remains(const gjc_artifact *artifact, bool *is_done, gjc_error **error)
{
    GJC_AUTO(gjc_tree) now = NULL;
    GJC_AUTO(gjc_tree) doubtful = NULL;
    GJC_TRY(gjc_receipt_look(artifact->path, &now, error));
    GJC_TRY(gjc_artifact_sift(artifact, now, GJC_SIEVE_DOUBTFUL, &doubtful, error));
    *is_done = !doubtful;
    return GJC_OK;
}

static gjc_status remove_artifact(struct removal *removal, gjc_artifact *artifact, bool *is_done,
                                  gjc_error **error)
{
    const char *path = artifact->path;
    if (artifact->kind == GJC_ARTIFACT_SHARED)
        return note(removal, SHARED, path, NULL, error);
    enum gjc_receipt_reach reach;
    GJC_TRY(gjc_receipt_reach(&removal->findings.parents, path, &reach, error));
    if (reach == GJC_REACH_ABSENT)
        return gjc_receipt_findings_add_all(&removal->findings, GJC_TREE_MISSING, artifact, error);
    if (reach == GJC_REACH_REDIRECTED)
        return note(removal, GJC_TREE_KEPT, path, GJC_RECEIPT_REDIRECTED, error);
    if (artifact->kind == GJC_ARTIFACT_DIRECTORY)
        return remove_directory(removal, path, error);
    GJC_TRY(remove_installed(removal, artifact, error));
    return artifact->is_unfinished && !removal->is_dry ? check_remains(artifact, is_done, error) : GJC_OK;
}

/* A tree reports its root last. */
static gjc_status note_if_gone(struct removal *removal, const char *path, gjc_error **error)
{
    const gjc_report *report = removal->findings.report;
    const size_t last = gjc_report_count(report) - 1;
    if (strcmp(gjc_report_outcome(report, last), outcomes[GJC_TREE_REMOVED]) != 0)
        return GJC_OK;
    if ((!removal->gone && !(removal->gone = json_object())) ||
        json_object_set_new_nocheck(removal->gone, path, json_true()) != 0)
        return gjc_fail_memory(error);
    return GJC_OK;
}

/* Goes backwards, so that a directory comes after its content. Owned paths that are done leave the record. */
static gjc_status remove_artifacts(struct removal *removal, gjc_error **error)
{
    for (size_t i = removal->record.count; i-- > 0;) {
        gjc_artifact *artifact = &removal->record.artifacts[i];
        GJC_AUTO(gjc_error) caught = NULL;
        bool is_done = true;
        if (remove_artifact(removal, artifact, &is_done, &caught) != GJC_OK) {
            GJC_TRY(gjc_receipt_findings_add_failure(&removal->findings, GJC_TREE_KEPT, artifact->path,
                                                     caught, error));
            remember_failure(removal, &caught);
        } else if (removal->is_dry) {
            GJC_TRY(note_if_gone(removal, artifact->path, error));
        } else if (!is_done) {
            removal->doubt = artifact->path;
        } else if (artifact->kind == GJC_ARTIFACT_OWNED) {
            gjc_artifact_clear(artifact);
        }
    }
    gjc_receipt_record_pack(&removal->record);
    return GJC_OK;
}

static gjc_status fail_incomplete(const struct removal *removal, gjc_error **error)
{
    const char *name = removal->record.name;
    if (removal->failure)
        gjc_error_make(error, GJC_ERR_INCOMPLETE, 0, gjc_error_path(removal->failure),
                       "%s; the receipt of %s is kept, so uninstall again when that is mended",
                       gjc_error_message(removal->failure), name);
    else
        gjc_error_make(error, GJC_ERR_INCOMPLETE, 0, removal->doubt,
                       "an install of %s was interrupted, and what remains at %s is not proven to be its "
                       "work; the receipt is kept, so move that away or uninstall with force",
                       name, removal->doubt);
    gjc_json_writer writer = {0};
    gjc_json_begin_object(&writer, NULL);
    gjc_report_write(removal->findings.report, &writer);
    gjc_json_end_object(&writer);
    gjc_error_set_details(error, &writer.text);
    return GJC_ERR_INCOMPLETE;
}

static gjc_status conclude(const gjc_receipt *receipt, struct removal *removal, gjc_error **error)
{
    /* Otherwise a power cut could bring files back without their receipt. */
    GJC_TRY(gjc_receipt_parents_sync(&removal->findings.parents, error));
    if (removal->failure)
        return fail_incomplete(removal, error);
    if (!removal->doubt)
        return gjc_receipt_erase(receipt, error);
    removal->record.is_uninstalling = false;
    GJC_TRY(gjc_receipt_save(receipt, &removal->record, error));
    return fail_incomplete(removal, error);
}

static gjc_status uninstall(gjc_receipt *receipt, struct removal *removal, int64_t timeout_ms,
                            gjc_error **error)
{
    if (gjc_os_stat_path(GJC_OS_CWD, receipt->ledger, &(gjc_os_stat){0}) == -ENOENT)
        return GJC_OK;
    if (!removal->is_dry)
        GJC_TRY(gjc_receipt_lock(receipt, timeout_ms, error));
    GJC_TRY(gjc_receipt_load_if_any(receipt, &removal->record, error));
    removal->findings.parents.may_have_asides = removal->record.is_uninstalling;
    GJC_TRY(decide_unfinished(removal, error));
    removal->record.is_uninstalling = true;
    if (!removal->is_dry && removal->record.name)
        GJC_TRY(gjc_receipt_save(receipt, &removal->record, error));
    GJC_TRY(remove_artifacts(removal, error));
    return removal->is_dry ? GJC_OK : conclude(receipt, removal, error);
}

gjc_status gjc_receipt_uninstall(gjc_receipt *receipt, uint32_t flags, int64_t timeout_ms,
                                 gjc_report **report, gjc_error **error)
{
    GJC_REQUIRE(receipt && report && timeout_ms >= -1, error);
    GJC_REQUIRE_FLAGS(flags, GJC_RECEIPT_DRY_RUN | GJC_RECEIPT_FORCE, error);
    GJC_TRY(gjc_receipt_check_idle(receipt, error));
    __attribute__((cleanup(clear_removal))) struct removal removal = {
        .findings.outcomes = outcomes,
        .is_dry = flags & GJC_RECEIPT_DRY_RUN,
        .is_forced = flags & GJC_RECEIPT_FORCE,
    };
    GJC_TRY(gjc_report_new(outcomes, &removal.findings.report, error));
    const gjc_status status = uninstall(receipt, &removal, timeout_ms, error);
    gjc_receipt_unlock(receipt);
    if (status == GJC_OK)
        *report = GJC_TAKE(removal.findings.report);
    return status;
}
