/* Making a batch's handle, and discarding what it staged. */
#include "batch/handle.h"

#include "base/cancel.h"
#include "os/system.h"

gjc_batch *gjc_batch_new(void)
{
    gjc_batch *batch = gjc_os_alloc(sizeof *batch);
    if (!batch)
        return NULL;
    batch->pid = gjc_os_pid();
    batch->directory.fd = -1;
    batch->directory.parent = -1;
    batch->inodes = (gjc_map){.key_size = 2 * sizeof(uint64_t), .copies_keys = true};
    return batch;
}

gjc_status gjc_batch_enter(gjc_batch *batch, gjc_error **error)
{
    GJC_REQUIRE(batch, error);
    if (batch->pid != gjc_os_pid())
        return gjc_fail(error, GJC_ERR_STATE, NULL, "this batch belongs to the process that began it");
    if (batch->is_over)
        return gjc_fail(error, GJC_ERR_STATE, NULL, "this batch has failed or was committed; begin another");
    batch->is_over = true;
    return GJC_OK;
}

/* What a failure leaves here is cleared by the next batch. */
static void discard(gjc_batch *batch)
{
    const gjc_status held = gjc_lock_verify(batch->lock, NULL);
    if (held == GJC_OK)
        (void)gjc_batch_clear_leftovers(&batch->directory, &(bool){false}, NULL);
    /* The marker is then another batch's, but the staged names are still ours alone. */
    for (size_t i = 0; held == GJC_ERR_LOCK_LOST && i < batch->plan.count; i++) {
        gjc_batch_entry entry;
        if (gjc_batch_locate(&batch->directory, batch->plan.id, batch->plan.changes[i].name, &entry, NULL) ==
                GJC_OK &&
            entry.parent >= 0)
            (void)gjc_os_unlink(entry.parent, entry.staged);
    }
}

void gjc_batch_end(gjc_batch *batch)
{
    const bool is_ours = batch->pid == gjc_os_pid();
    batch->stage.is_named &= is_ours;
    gjc_file_stage_clear(&batch->stage);
    while (batch->unsynced_count > 0)
        gjc_os_close(batch->unsynced[--batch->unsynced_count]);
    gjc_batch_marker_close(&batch->marker);
    if (is_ours && batch->lock && batch->marker.is_made && !batch->is_decided)
        discard(batch);
    gjc_lock_free(GJC_TAKE(batch->lock));
    gjc_batch_directory_close(&batch->directory);
}

void gjc_batch_free(gjc_batch *batch)
{
    if (!batch)
        return;
    gjc_batch_end(batch);
    gjc_map_clear(&batch->names);
    gjc_map_clear(&batch->inodes);
    gjc_batch_plan_clear(&batch->plan);
    gjc_cancel_attach(&batch->cancel, NULL);
    gjc_os_free(batch->file_path);
    gjc_os_free(batch);
}
