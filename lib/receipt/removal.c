#include "receipt/removal.h"

#include "base/json_reader.h"
#include "base/path.h"
#include "file/exact.h"
#include "file/place.h"
#include "receipt/block.h"
#include "receipt/mounts.h"
#include "receipt/read_only.h"
#include "receipt/selection.h"

enum {
    SHARED = GJC_TREE_MISSING + 1
};

static const char *const outcomes[] = {"removed", "kept", "missing", "shared", NULL};

void gjc_removal_clear(gjc_removal *removal)
{
    gjc_receipt_record_clear(&removal->record);
    gjc_receipt_findings_clear(&removal->findings);
    gjc_map_clear(&removal->gone);
    gjc_error_free(removal->failure);
}

gjc_status gjc_removal_start(gjc_removal *removal, gjc_error **error)
{
    removal->findings.outcomes = outcomes;
    return gjc_report_new(outcomes, &removal->findings.report, error);
}

static gjc_status add_finding(gjc_removal *removal, size_t outcome, const char *path, const char *reason,
                              gjc_error **error)
{
    return gjc_receipt_findings_add(&removal->findings, outcome, path, reason, error);
}

static gjc_status check_if_anothers(const gjc_removal *removal, const char *root, const gjc_tree_entry *entry,
                                    bool *is_anothers, gjc_error **error)
{
    GJC_AUTO_FREE char *path = gjc_receipt_entry_path(root, entry);
    *is_anothers = path && gjc_multimap_find(&removal->findings.others_paths, path) != NULL;
    return path ? GJC_OK : gjc_fail_memory(error);
}

/* For a dry run: gives the result that removing the directory would have. */
static gjc_os_result predict_directory_removal(const gjc_removal *removal, const char *path)
{
    GJC_AUTO_NAMES names = {0};
    GJC_AUTO_FD const gjc_os_handle fd = gjc_os_open(GJC_OS_CWD, path, GJC_OS_DIRECTORY | GJC_OS_NOFOLLOW, 0);
    const gjc_os_result result = fd < 0 ? fd : gjc_file_list(fd, "", SIZE_MAX, &names);
    for (size_t i = 0; result == 0 && i < names.count; i++) {
        GJC_AUTO_FREE char *child = gjc_path_join(path, names.entries[i].name);
        if (!child || !gjc_map_find(&removal->gone, child))
            return child ? GJC_OS_FAILURE(GJC_OS_NOT_EMPTY) : GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    }
    return result;
}

static gjc_status remove_directory(gjc_removal *removal, const char *path, gjc_error **error)
{
    if (gjc_multimap_find(&removal->findings.others_paths, path))
        return add_finding(removal, GJC_TREE_KEPT, path, NULL, error);
    const gjc_os_result result = removal->is_dry ? predict_directory_removal(removal, path)
                                                 : gjc_os_remove_directory(GJC_OS_CWD, path);
    if (gjc_os_is(result, GJC_OS_NOT_EMPTY) || gjc_os_is(result, GJC_OS_EXISTS))
        return add_finding(removal, GJC_TREE_KEPT, path, "it is not empty", error);
    if (gjc_os_is(result, GJC_OS_NOT_DIRECTORY) || gjc_os_is(result, GJC_OS_SYMLINK))
        return add_finding(removal, GJC_TREE_KEPT, path, "it is no longer a directory", error);
    if (gjc_os_is(result, GJC_OS_IN_USE))
        return add_finding(removal, GJC_TREE_KEPT, path, "it is a mount point", error);
    if (result < 0 && !gjc_os_is(result, GJC_OS_ABSENT))
        return gjc_fail_os(error, result, path, "cannot remove %s", path);
    return add_finding(removal, result == 0 ? GJC_TREE_REMOVED : GJC_TREE_MISSING, path, NULL, error);
}

/* Takes in the report that a tree's incomplete removal has as its details. Only what is kept has a reason. */
static gjc_status merge_details(gjc_removal *removal, const char *details, gjc_error **error)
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
            GJC_TRY(add_finding(removal, outcome, path.data, gjc_member_text(item, "reason"), error));
        }
    }
    return GJC_OK;
}

static void remember_failure(gjc_removal *removal, gjc_error **caught)
{
    if (!removal->failure)
        removal->failure = GJC_TAKE(*caught);
}

static gjc_file_facts by_content(gjc_file_facts facts)
{
    if (facts.status.type != GJC_OS_TYPE_SPECIAL)
        facts.known &= GJC_FIELDS_OF_CONTENT;
    return facts;
}

/* Renames back a file that an interrupted removal moved aside, so that the normal removal checks it. If its
 * name has been taken since, it is checked here, under its private name. gjc_tree_remove() would skip such a
 * file, and also one that was edited. */
static gjc_status recover_file(gjc_removal *removal, const gjc_artifact *artifact, const char *aside,
                               gjc_error **error)
{
    GJC_AUTO_FD gjc_os_handle directory = -1;
    char name[GJC_FILE_NAME_SIZE];
    GJC_TRY(gjc_file_open_parent(GJC_OS_CWD, artifact->path, artifact->path, GJC_OS_PIN, &directory, name,
                                 error));
    const gjc_os_result result = gjc_file_rename_new(directory, aside, directory, name);
    if (result == 0 || gjc_os_is(result, GJC_OS_ABSENT))
        return GJC_OK;
    GJC_AUTO_FREE char *path = gjc_path_sibling(artifact->path, aside);
    if (!path)
        return gjc_fail_memory(error);
    gjc_file_target target = {.directory = directory,
                              .name = aside,
                              .path = path,
                              .listed = GJC_OS_TYPE_UNKNOWN,
                              .public_name = name,
                              .expected = by_content(gjc_tree_entries(artifact->installed)->facts)};
    GJC_AUTO(gjc_error) caught = NULL;
    const gjc_status status = gjc_file_remove(&target, &caught);
    if (status == GJC_ERR_MISMATCH)
        return add_finding(removal, GJC_TREE_KEPT, path, "it was edited while an uninstall moved it here",
                           error);
    return status == GJC_OK ? add_finding(removal, GJC_TREE_REMOVED, path, NULL, error)
                            : gjc_error_forward(error, &caught);
}

/* A tree that an interrupted removal moved aside is ours alone, even if another receipt has installed the
 * same paths since. */
static gjc_status clear_aside_tree(const gjc_artifact *artifact, const char *aside, gjc_error **error)
{
    GJC_AUTO(gjc_tree) tree = gjc_tree_copy(artifact->installed);
    GJC_AUTO_FREE char *path = gjc_path_sibling(artifact->path, aside);
    if (!tree || !path)
        return gjc_fail_memory(error);
    for (size_t i = 0; i < gjc_tree_size(tree); i++)
        *gjc_tree_facts(tree, i) = by_content(*gjc_tree_facts(tree, i));
    GJC_AUTO(gjc_report) part = NULL;
    return gjc_tree_remove_in_place(path, tree, &part, error);
}

static gjc_status recover_asides(gjc_removal *removal, gjc_artifact *artifact, const gjc_text_list *asides,
                                 gjc_error **error)
{
    const gjc_os_stat *root = &gjc_tree_entries(artifact->installed)->facts.status;
    for (; !removal->is_dry && asides; asides = asides->next) {
        if (root->type != GJC_OS_TYPE_DIRECTORY)
            GJC_TRY(recover_file(removal, artifact, asides->text, error));
        else if (removal->findings.others_paths.lists.count > 0)
            GJC_TRY(clear_aside_tree(artifact, asides->text, error));
    }
    return GJC_OK;
}

/* Gives a copy of the tree in which other receipts' paths are flagged to stay, or NULL if there are no
 * such paths. The original must not change, since the record may be saved again. */
static gjc_status spare_others(const gjc_removal *removal, const gjc_artifact *artifact, gjc_tree **spared,
                               gjc_error **error)
{
    if (removal->findings.others_paths.lists.count == 0)
        return GJC_OK;
    gjc_tree *tree = *spared = gjc_tree_copy(artifact->installed);
    if (!tree)
        return gjc_fail_memory(error);
    for (size_t i = 0; i < gjc_tree_size(artifact->installed); i++) {
        bool is_anothers;
        GJC_TRY(check_if_anothers(removal, artifact->path, &gjc_tree_entries(tree)[i], &is_anothers, error));
        if (is_anothers) {
            gjc_tree_facts(tree, i)->known |= GJC_FIELD_MODE;
            gjc_tree_facts(tree, i)->status.mode |= GJC_TREE_SPARED;
        }
    }
    return GJC_OK;
}

/* A tree that is gone needs only its parent synced. One that stays needs its own directories too. */
static gjc_status sync_later(gjc_removal *removal, const gjc_artifact *artifact, gjc_error **error)
{
    for (size_t i = 0; i < gjc_tree_size(artifact->installed); i++) {
        const gjc_tree_entry *entry = &gjc_tree_entries(artifact->installed)[i];
        if (entry->facts.status.type == GJC_OS_TYPE_DIRECTORY)
            GJC_TRY(gjc_receipt_parents_add(&removal->findings.parents, artifact->path, entry->path, error));
    }
    return GJC_OK;
}

/* *spared is the copy of the tree that is to be removed, or NULL if none was needed so far. */
static gjc_status remove_tree(const gjc_artifact *artifact, gjc_tree **spared, uint32_t flags,
                              gjc_report **report, gjc_error **error)
{
    if ((flags & GJC_FILE_DRY_RUN) || !gjc_artifact_has_read_only(artifact))
        return gjc_tree_remove(artifact->path, *spared ? *spared : artifact->installed, flags, report, error);
    if (!*spared && !(*spared = gjc_tree_copy(artifact->installed)))
        return gjc_fail_memory(error);
    GJC_AUTO_BUFFER changed = {0};
    gjc_status status = gjc_artifact_make_writable(artifact, *spared, &changed, error);
    if (status == GJC_OK)
        status = gjc_tree_remove(artifact->path, *spared, flags, report, error);
    gjc_artifact_restore_modes(artifact, &changed);
    return status;
}

static gjc_status remove_installed(gjc_removal *removal, gjc_artifact *artifact, gjc_error **error)
{
    if (!artifact->installed)
        return add_finding(removal, GJC_TREE_KEPT, artifact->path,
                           "it is not proven to be what the unfinished install wrote", error);
    const gjc_text_list *asides;
    GJC_TRY(gjc_receipt_asides(&removal->findings.parents, artifact->path, &asides, error));
    GJC_TRY(recover_asides(removal, artifact, asides, error));
    GJC_AUTO(gjc_tree) spared = NULL;
    GJC_TRY(spare_others(removal, artifact, &spared, error));
    const uint32_t flags = GJC_FILE_BY_CONTENT | GJC_FILE_NO_SYNC | (asides ? 0U : GJC_FILE_NO_RESUME) |
                           (removal->is_dry ? GJC_FILE_DRY_RUN : 0U);
    GJC_AUTO(gjc_report) part = NULL;
    GJC_AUTO(gjc_error) caught = NULL;
    const gjc_status status = remove_tree(artifact, &spared, flags, &part, &caught);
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

/* Clears *is_done if files remain that the interrupted installer may have written. The artifact then stays on
 * record. */
static gjc_status check_remains(const gjc_removal *removal, const gjc_artifact *artifact, bool *is_done,
                                gjc_error **error)
{
    GJC_AUTO(gjc_tree) now = NULL;
    GJC_AUTO(gjc_tree) doubtful = NULL;
    GJC_TRY(gjc_receipt_snapshot_if_any(artifact->path, &now, error));
    GJC_TRY(gjc_artifact_select(artifact, now, GJC_SELECT_DOUBTFUL, &doubtful, error));
    *is_done = true;
    for (size_t i = 0; i < gjc_tree_size(doubtful) && *is_done; i++)
        if (gjc_tree_entries(doubtful)[i].facts.status.type != GJC_OS_TYPE_DIRECTORY)
            GJC_TRY(
                check_if_anothers(removal, artifact->path, &gjc_tree_entries(doubtful)[i], is_done, error));
    return GJC_OK;
}

static gjc_status remove_artifact(gjc_removal *removal, gjc_artifact *artifact, bool *is_done,
                                  gjc_error **error)
{
    const char *path = artifact->path;
    if (!removal->is_forced && (artifact->block || artifact->kind != GJC_ARTIFACT_SHARED))
        GJC_TRY(gjc_artifact_require_mounted(artifact, error));
    if (artifact->block)
        return gjc_block_remove(removal, artifact, error);
    if (artifact->kind == GJC_ARTIFACT_SHARED)
        return add_finding(removal, SHARED, path, NULL, error);
    enum gjc_receipt_reach reach;
    GJC_TRY(gjc_receipt_reach(&removal->findings.parents, path, &reach, error));
    if (reach == GJC_REACH_ABSENT)
        return gjc_receipt_findings_add_all(&removal->findings, GJC_TREE_MISSING, artifact, error);
    if (reach == GJC_REACH_REDIRECTED)
        return add_finding(removal, GJC_TREE_KEPT, path, GJC_RECEIPT_REDIRECTED, error);
    if (artifact->kind == GJC_ARTIFACT_DIRECTORY)
        return remove_directory(removal, path, error);
    GJC_TRY(remove_installed(removal, artifact, error));
    return artifact->is_unfinished && !removal->is_dry ? check_remains(removal, artifact, is_done, error)
                                                       : GJC_OK;
}

/* A tree reports its root last. */
static gjc_status note_if_gone(gjc_removal *removal, const char *path, gjc_error **error)
{
    const gjc_report *report = removal->findings.report;
    const size_t last = gjc_report_count(report) - 1;
    if (strcmp(gjc_report_outcome(report, last), outcomes[GJC_TREE_REMOVED]) != 0)
        return GJC_OK;
    return gjc_map_put_copy(&removal->gone, path) ? GJC_OK : gjc_fail_memory(error);
}

/* Goes backwards, so that a directory comes after its content. */
gjc_status gjc_removal_run(gjc_removal *removal, gjc_error **error)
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
            GJC_TRY(artifact->block ? GJC_OK : note_if_gone(removal, artifact->path, error));
        } else if (!is_done) {
            removal->unproven = artifact->path;
        } else if (artifact->kind == GJC_ARTIFACT_OWNED) {
            gjc_artifact_clear(artifact);
        }
    }
    gjc_receipt_record_pack(&removal->record);
    return GJC_OK;
}
