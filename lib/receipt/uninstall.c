/* The receipt is first saved with what is to be removed, and is itself removed last. A retry can therefore
 * finish from any point. */
#include "base/deadline.h"
#include "base/error.h"
#include "file/directory.h"
#include "file/flags.h"
#include "receipt/handle.h"
#include "receipt/removal.h"
#include "receipt/selection.h"

/* Makes `installed` of an unfinished artifact what is to be removed. */
static gjc_status decide(const gjc_removal *removal, gjc_artifact *artifact, gjc_error **error)
{
    GJC_AUTO(gjc_tree) now = NULL;
    GJC_AUTO(gjc_tree) ours = NULL;
    GJC_TRY(gjc_receipt_snapshot_if_any(artifact->path, &now, error));
    GJC_TRY(gjc_artifact_select(artifact, now, removal->is_forced ? GJC_SELECT_FORCED : GJC_SELECT_PROVEN,
                                &ours, error));
    if (ours)
        gjc_artifact_set(&artifact->installed, GJC_TAKE(ours));
    return GJC_OK;
}

static gjc_status decide_unfinished(gjc_removal *removal, gjc_error **error)
{
    /* A retry reuses the saved snapshots. A new one would lack the files that were moved aside. */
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

static gjc_status fail_incomplete(const gjc_removal *removal, gjc_error **error)
{
    const char *name = removal->record.name;
    if (removal->failure)
        gjc_error_make(error, GJC_ERR_INCOMPLETE, 0, gjc_error_path(removal->failure),
                       "%s; the receipt of %s is kept, so uninstall again when that is mended",
                       gjc_error_message(removal->failure), name);
    else
        gjc_error_make(error, GJC_ERR_INCOMPLETE, 0, removal->unproven,
                       "an install of %s was interrupted, and what remains at %s is not proven to be its "
                       "work; the receipt is kept, so move that away or uninstall with force",
                       name, removal->unproven);
    gjc_error_set_report(error, removal->findings.report);
    return GJC_ERR_INCOMPLETE;
}

static gjc_status finish_removal(const gjc_receipt *receipt, gjc_removal *removal, gjc_error **error)
{
    /* Otherwise a power cut could bring files back without their receipt. */
    GJC_TRY(gjc_receipt_parents_sync(&removal->findings.parents, error));
    if (removal->failure)
        return fail_incomplete(removal, error);
    if (!removal->unproven)
        return gjc_receipt_erase(receipt, error);
    removal->record.is_uninstalling = false;
    GJC_TRY(gjc_receipt_save(receipt, &removal->record, error));
    return fail_incomplete(removal, error);
}

static gjc_status begin_removal(const gjc_receipt *receipt, gjc_removal *removal, gjc_error **error)
{
    gjc_multimap *others_paths = &removal->findings.others_paths;
    GJC_TRY(decide_unfinished(removal, error));
    if (removal->record.count > 0)
        GJC_TRY(gjc_others_find_paths(&receipt->others, &removal->record, others_paths, error));
    removal->record.is_uninstalling = true;
    if (removal->is_dry || !removal->record.name)
        return GJC_OK;
    GJC_TRY(gjc_receipt_save(receipt, &removal->record, error));
    /* Read the others again. Two concurrent uninstalls must not each keep a path for the other's sake. */
    return others_paths->lists.count > 0
               ? gjc_others_find_paths(&receipt->others, &removal->record, others_paths, error)
               : GJC_OK;
}

/* A dry run takes no lock, but must be refused where the lock would be. */
static gjc_status check_ledger(const char *ledger, gjc_error **error)
{
    GJC_AUTO_FD const gjc_os_handle fd =
        gjc_os_open(GJC_OS_CWD, ledger, GJC_OS_DIRECTORY | GJC_OS_PIN | GJC_OS_TO_CHANGE, 0);
    return fd < 0 ? gjc_file_fail_os(error, fd, ledger, "cannot open %s", ledger) : GJC_OK;
}

static gjc_status uninstall(gjc_receipt *receipt, gjc_removal *removal, int64_t timeout_ms, gjc_error **error)
{
    bool may_exist;
    GJC_TRY(gjc_file_find_directory(receipt->ledger, &may_exist, error));
    if (!may_exist)
        return GJC_OK;
    GJC_TRY(removal->is_dry ? check_ledger(receipt->ledger, error)
                            : gjc_receipt_lock(receipt, timeout_ms, error));
    GJC_TRY(gjc_receipt_load_if_any(receipt, &removal->record, error));
    removal->findings.parents.may_have_asides = removal->record.is_uninstalling;
    GJC_TRY(begin_removal(receipt, removal, error));
    GJC_TRY(gjc_removal_run(removal, error));
    return removal->is_dry ? GJC_OK : finish_removal(receipt, removal, error);
}

gjc_status gjc_receipt_uninstall(gjc_receipt *receipt, uint32_t flags, int64_t timeout_ms,
                                 gjc_report **report, gjc_error **error)
{
    GJC_REQUIRE(receipt && report, error);
    GJC_REQUIRE_TIMEOUT(timeout_ms, error);
    GJC_REQUIRE_FLAGS(flags, GJC_RECEIPT_DRY_RUN | GJC_RECEIPT_FORCE, error);
    GJC_LIMIT_RETRIES(timeout_ms, receipt->cancel);
    GJC_TRY(gjc_receipt_check_idle(receipt, error));
    GJC_AUTO_REMOVAL removal = {
        .is_dry = flags & GJC_RECEIPT_DRY_RUN,
        .is_forced = flags & GJC_RECEIPT_FORCE,
        .timeout_ms = timeout_ms,
        .cancel = receipt->cancel,
    };
    GJC_TRY(gjc_removal_start(&removal, error));
    const gjc_status status = uninstall(receipt, &removal, timeout_ms, error);
    gjc_receipt_unlock(receipt);
    if (status == GJC_OK)
        *report = GJC_TAKE(removal.findings.report);
    return status;
}
