/* Beginning and committing a batch of several files. */
#include "base/cancel.h"
#include "base/path.h"
#include "base/text.h"
#include "batch/apply.h"
#include "batch/handle.h"

#include <stdio.h>

#define LOCK_NAME GJC_BATCH_PREFIX ".lock"

static gjc_status take_lock(gjc_batch *batch, int64_t timeout_ms, gjc_error **error)
{
    GJC_AUTO_FREE char *path = gjc_path_join(batch->directory.path, LOCK_NAME);
    if (!path)
        return gjc_fail_memory(error);
    GJC_TRY(gjc_lock_open(path, &batch->lock, error));
    gjc_lock_set_cancel(batch->lock, batch->cancel);
    const gjc_status status = gjc_lock_acquire(batch->lock, timeout_ms, error);
    /* gjc's code "install_conflict" does not apply to a batch. */
    if (status != GJC_OK)
        gjc_error_set_code(error, NULL);
    return status;
}

gjc_status gjc_batch_begin(const char *directory, int64_t timeout_ms, gjc_cancel *cancel, gjc_batch **batch,
                           gjc_value **recovered, gjc_error **error)
{
    GJC_REQUIRE(directory && batch, error);
    GJC_LIMIT_RETRIES(timeout_ms, cancel);
    GJC_AUTO(gjc_batch) made = gjc_batch_new();
    if (!made)
        return gjc_fail_memory(error);
    gjc_cancel_attach(&made->cancel, cancel);
    GJC_TRY(gjc_deadline_start(&made->deadline, timeout_ms == 0 ? -1 : timeout_ms, made->cancel, error));
    const gjc_os_result result = gjc_hex_random(made->plan.id, GJC_BATCH_ID_DIGITS);
    if (result < 0)
        return gjc_fail_os(error, result, NULL, "cannot get random bytes to name a batch");
    GJC_TRY(gjc_batch_directory_open(&made->directory, directory, error));
    GJC_TRY(take_lock(made, timeout_ms, error));
    GJC_AUTO(gjc_value) found = NULL;
    GJC_TRY(gjc_batch_recover(&made->directory, &found, error));
    if (recovered)
        *recovered = GJC_TAKE(found);
    *batch = GJC_TAKE(made);
    return GJC_OK;
}

/* The lock keeps only other batches away. */
static gjc_status check_unchanged(gjc_batch *batch, gjc_batch_change *change, gjc_error **error)
{
    gjc_batch_entry entry;
    enum gjc_batch_likeness present;
    enum gjc_batch_likeness staged = GJC_BATCH_NONE;
    GJC_TRY(gjc_batch_locate(&batch->directory, batch->plan.id, change->name, &entry, error));
    GJC_TRY(gjc_batch_compare(&entry, entry.name, &change->before, change->is_conditional, &present, error));
    if (change->after.known || !change->before.known)
        GJC_TRY(gjc_batch_compare(&entry, entry.staged, &change->after, false, &staged, error));
    /* Where letter case is ignored, the missing file to remove may be one that is put under another name. */
    if (!change->after.known && staged != GJC_BATCH_NONE)
        return gjc_fail(error, GJC_ERR_INVALID, entry.path, "the batch both puts and removes the file %s",
                        entry.path);
    if (!gjc_batch_agrees(present, &change->before) || !gjc_batch_agrees(staged, &change->after))
        return gjc_fail(error, GJC_ERR_CONFLICT, entry.path,
                        "%s%s was changed after it was added to the batch, so nothing was committed",
                        gjc_batch_agrees(present, &change->before) ? "the staged content of " : "",
                        entry.path);
    /* From here on only a change of content or mode may stop it, as after a crash. */
    change->before.known &= GJC_FIELDS_OF_CONTENT | GJC_FIELD_CTIME;
    return GJC_OK;
}

static gjc_status check_in_time(const gjc_batch *batch, gjc_error **error)
{
    GJC_TRY(gjc_lock_verify(batch->lock, error));
    const gjc_status status = gjc_deadline_check(&batch->deadline);
    if (status == GJC_OK)
        return GJC_OK;
    return gjc_fail(error, status, batch->directory.path, "the batch in %s %s, so nothing was committed",
                    batch->directory.path,
                    status == GJC_ERR_TIMEOUT ? "ran past its timeout" : "was cancelled");
}

/* Makes durable all that the intent will refer to, and then makes the last checks. */
static gjc_status prepare(gjc_batch *batch, gjc_error **error)
{
    gjc_batch_plan *plan = &batch->plan;
    GJC_TRY(gjc_batch_sync_staged(batch, error));
    gjc_batch_marker_close(&batch->marker);
    gjc_batch_plan_sort(plan);
    if (batch->marker.is_made) {
        GJC_TRY(gjc_batch_sync_parents(&batch->directory, plan, error));
        /* For the marker. Changes in this directory itself come first, and have synced it. */
        if (gjc_batch_parent_length(plan->changes[0].name) > 0)
            GJC_TRY(gjc_batch_sync_top(&batch->directory, error));
    }
    GJC_TRY(check_in_time(batch, error));
    gjc_batch_forget_parent(&batch->directory);
    for (size_t i = 0; i < plan->count; i++)
        GJC_TRY(check_unchanged(batch, &plan->changes[i], error));
    return GJC_OK;
}

static gjc_status decide(gjc_batch *batch, const gjc_intent *intent, gjc_error **error)
{
    GJC_AUTO_BUFFER payload = {0};
    gjc_batch_plan_encode(&batch->plan, &payload);
    if (payload.failed)
        return gjc_fail_memory(error);
    GJC_TRY(check_in_time(batch, error));
    const gjc_status status =
        gjc_intent_decide(intent, payload.data, payload.length, batch->directory.own_mode, error);
    /* The marker must outlast even a torn intent, or nobody would remove that. */
    batch->is_decided = status == GJC_OK || gjc_intent_retire(intent, 0, NULL) != GJC_OK;
    return status == GJC_ERR_MAYBE_COMMITTED && !batch->is_decided ? gjc_error_restate(error, GJC_ERR_IO)
                                                                   : status;
}

static gjc_status commit_all(gjc_batch *batch, gjc_error **error)
{
    gjc_batch_directory *directory = &batch->directory;
    gjc_batch_plan *plan = &batch->plan;
    GJC_TRY(prepare(batch, error));
    if (!batch->marker.is_made)
        return GJC_OK;
    char name[GJC_FILE_NAME_SIZE];
    snprintf(name, sizeof name, GJC_BATCH_INTENT "%s", plan->id);
    GJC_AUTO_FREE char *path = NULL;
    gjc_intent intent;
    GJC_TRY(gjc_batch_own_file(directory, name, &path, &intent, error));
    GJC_TRY(decide(batch, &intent, error));

    GJC_AUTO(gjc_error) caught = NULL;
    if (gjc_batch_apply(directory, plan, &caught) != GJC_OK)
        return gjc_batch_fail_incomplete(directory, plan, gjc_error_message(caught), error);
    /* The changes are durable, so a failure here only leaves work for the next batch. */
    if (gjc_intent_retire(&intent, 0, NULL) == GJC_OK && gjc_lock_verify(batch->lock, NULL) == GJC_OK)
        (void)gjc_os_unlink(directory->fd, GJC_BATCH_MARKER);
    for (size_t i = 0; i < plan->count; i++)
        if (plan->changes[i].outcome != GJC_BATCH_APPLIED)
            return gjc_batch_fail_incomplete(
                directory, plan, "someone else changed a file at that moment, and it was kept", error);
    return GJC_OK;
}

static gjc_status commit_one(gjc_batch *batch, gjc_error **error)
{
    GJC_TRY(gjc_file_stage_sync(&batch->stage, error));
    return gjc_file_stage_commit(&batch->stage, error);
}

gjc_status gjc_batch_commit(gjc_batch *batch, gjc_error **error)
{
    GJC_TRY(gjc_batch_enter(batch, error));
    GJC_LIMIT_RETRIES(gjc_deadline_remaining_ms(&batch->deadline), batch->cancel);
    const gjc_status status = (batch->file_path ? commit_one : commit_all)(batch, error);
    gjc_batch_end(batch);
    return status;
}
