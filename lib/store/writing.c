#include "store/writing.h"

#include "base/json_reader.h"
#include "os/sync_data.h"
#include "os/uncached.h"
#include "store/floor.h"

/* A cached page could be stale, and would be written back whole. */
static gjc_os_result write_range(const gjc_entry *entry, size_t offset, size_t size)
{
    return (entry->is_local ? gjc_os_write_at
                            : gjc_os_write_uncached)(entry->fd, entry->row.bytes.data + offset, size, offset);
}

static gjc_os_result write_slot(const gjc_entry *entry, size_t index)
{
    return write_range(entry, gjc_row_offset(&entry->row, index), entry->row.slot_size);
}

static gjc_os_result write_note(gjc_entry *entry, int64_t revision)
{
    gjc_row_set_note(&entry->row, entry->stem, revision);
    const gjc_os_result result = write_range(entry, 0, GJC_ROW_SECTOR);
    entry->is_noted = result == 0;
    return result;
}

#define fail_to_write(error, result, entry) \
    gjc_fail_os(error, result, (entry)->row_path, "cannot write %s", (entry)->row_path)

static gjc_status replace_by_record(gjc_entry *entry, gjc_error **error)
{
    const gjc_slot slot = gjc_record_to_slot(entry->record, entry->highest);
    __attribute__((cleanup(gjc_write_clear))) gjc_write write = {0};
    GJC_TRY(gjc_write_prepare(&write, entry, &slot, error));
    GJC_TRY(gjc_store_as_plain_failure(gjc_write_all(&write, 1, (gjc_write_guard){0}, error), error));
    gjc_write_finish(&write, true);
    return GJC_OK;
}

/* The current slot must be on disk before the other is overwritten. It is written again, because a sync that
 * failed leaves its pages looking clean. */
static gjc_status settle_record(gjc_entry *entry, gjc_error **error)
{
    if (entry->is_noted && !entry->undecided)
        return GJC_OK;
    if (!entry->may_overwrite)
        return replace_by_record(entry, error);
    const size_t current = (size_t)entry->current;
    gjc_os_result result = 0;
    if (entry->undecided) {
        gjc_row_set_slot(&entry->row, current ^ 1, entry->stem, NULL);
        result = write_slot(entry, current ^ 1);
    }
    if (result == 0 && !entry->is_noted && (result = write_slot(entry, current)) == 0)
        GJC_TRY(gjc_entry_make_durable(entry, error));
    if (result == 0)
        result = write_note(entry, entry->record->counts.revision);
    return result < 0 ? fail_to_write(error, result, entry) : GJC_OK;
}

/* An interrupted commit left a row that holds no record. */
static gjc_status remove_empty_row(gjc_entry *entry, gjc_error **error)
{
    if (entry->decided)
        GJC_TRY(gjc_entry_make_durable(entry, error));
    GJC_TRY(gjc_floor_raise(entry->scope_path, entry->highest, error));
    GJC_TRY(gjc_store_as_plain_failure(gjc_entry_remove(entry, error), error));
    return gjc_store_as_plain_failure(gjc_store_sync_scope(entry->scope_path, error), error);
}

/* A broken spare slot is usually torn. But it may have been committed, have lost its note in a power cut and
 * then have been damaged, so its counts are not given again. */
static void skip_broken_slot(gjc_entry *entry)
{
    gjc_slot other;
    if (entry->row.slot_count == 2 &&
        gjc_row_read_slot(&entry->row, (size_t)entry->current ^ 1, entry->stem, &other) == GJC_SLOT_BROKEN)
        entry->highest = (gjc_store_counts){entry->highest.revision + 1, entry->highest.lineage + 1};
}

gjc_status gjc_entry_load(gjc_entry *entry, const char *scope_path, const char *stem, gjc_error **error)
{
    GJC_TRY(gjc_entry_init(entry, scope_path, stem, error));
    GJC_TRY(gjc_entry_read_row(entry, GJC_OS_WRITE, error));
    if (!gjc_entry_needs_mark(entry)) {
        skip_broken_slot(entry);
        return settle_record(entry, error);
    }
    GJC_TRY(gjc_entry_read_mark(entry, error));
    if (entry->record)
        return GJC_OK;
    if (entry->has_row)
        GJC_TRY(remove_empty_row(entry, error));
    /* The floor is read last, since it is raised before a row or mark is removed. */
    gjc_store_counts floor;
    GJC_TRY(gjc_floor_read(scope_path, &floor, error));
    entry->highest = gjc_store_higher(entry->highest, floor);
    return GJC_OK;
}

/* The row is written again, because a sync that failed leaves its pages looking clean. */
gjc_os_result gjc_entry_sync_row(const gjc_entry *entry)
{
    if (!entry->is_open)
        return 0;
    const gjc_os_result result =
        entry->may_overwrite && entry->is_noted ? write_range(entry, 0, entry->row.bytes.length) : 0;
    return result < 0 ? result : gjc_os_sync_data(entry->fd);
}

gjc_status gjc_entry_check_counts(const gjc_entry *entry, gjc_store_counts counts, gjc_error **error)
{
    if (counts.revision > GJC_JSON_SAFE_INTEGER || counts.lineage > GJC_JSON_SAFE_INTEGER)
        return gjc_fail(error, GJC_ERR_LIMIT, entry->row_path, "%s has used up its revisions",
                        entry->row_path);
    return GJC_OK;
}

static gjc_status stage_row(gjc_write *write, const gjc_slot *slot, gjc_error **error)
{
    gjc_entry *entry = write->entry;
    /* Until a commit is decided, the record that it replaces must stay readable. */
    const bool keeps_older = slot->commit && entry->record;
    const gjc_slot older = keeps_older ? gjc_record_to_slot(entry->record, entry->highest) : (gjc_slot){0};
    gjc_entry_close(entry);
    if (!gjc_row_build(&entry->row, entry->stem, slot, keeps_older ? &older : NULL))
        return gjc_fail_memory(error);
    /* The server refuses the name if "absent" came from a stale cache after all. */
    const uint32_t flags = GJC_STORE_WRITING | GJC_FILE_NO_SYNC | (entry->has_row ? 0U : GJC_FILE_NO_REPLACE);
    return gjc_file_stage_write(&write->stage, GJC_OS_CWD, entry->row_path, entry->row_path,
                                entry->row.bytes.data, entry->row.bytes.length, GJC_STORE_FILE_MODE, flags,
                                error);
}

gjc_status gjc_write_prepare(gjc_write *write, gjc_entry *entry, const gjc_slot *slot, gjc_error **error)
{
    GJC_TRY(gjc_entry_check_counts(entry, gjc_store_higher(slot->counts, slot->highest), error));
    *write = (gjc_write){.entry = entry, .revision = slot->counts.revision, .highest = slot->highest};
    if (slot->size > 0 && !(write->record = gjc_record_from_slot(slot)))
        return gjc_fail_memory(error);
    if (!gjc_entry_takes_in_place(entry, slot))
        return stage_row(write, slot, error);
    write->index = (size_t)entry->current ^ 1;
    gjc_row_set_slot(&entry->row, write->index, entry->stem, slot);
    return GJC_OK;
}

static gjc_os_handle written_file(const gjc_write *write)
{
    return write->stage.is_open ? write->stage.fd : write->entry->fd;
}

/* Syncs either the staged rows or the overwritten ones. */
static gjc_status sync_files(const gjc_write *writes, size_t count, bool staged, gjc_error **error)
{
    for (size_t i = 0; count > 1 && i < count; i++)
        if (writes[i].stage.is_open == staged)
            gjc_os_start_sync(written_file(&writes[i]));
    for (size_t i = 0; i < count; i++) {
        if (writes[i].stage.is_open != staged)
            continue;
        const char *path = writes[i].entry->row_path;
        const gjc_os_result result = (staged ? gjc_os_sync : gjc_os_sync_data)(written_file(&writes[i]));
        if (result < 0 && staged)
            return gjc_fail_os(error, result, path, "cannot sync %s", path);
        if (result < 0) {
            /* The pages now look clean, so a reader's own sync would succeed without writing the slot. */
            (void)write_slot(writes[i].entry, writes[i].index);
            return gjc_fail_os_as(error, GJC_ERR_MAYBE_COMMITTED, result, path,
                                  "the change to %s may not survive a power cut: cannot sync it", path);
        }
    }
    return GJC_OK;
}

/* A write can fail after the bytes that matter, and a server can lose only its answer. */
static gjc_status fail_overwrite(const gjc_write *write, gjc_os_result result, gjc_error **error)
{
    const gjc_entry *entry = write->entry;
    GJC_AUTO_ENTRY now = {0};
    const bool is_unchanged = entry->is_local &&
                              gjc_entry_init(&now, entry->scope_path, entry->stem, NULL) == GJC_OK &&
                              gjc_entry_read_row(&now, GJC_OS_READ, NULL) == GJC_OK &&
                              gjc_record_revision(now.record) == gjc_record_revision(entry->record);
    return gjc_fail_os_as(error, is_unchanged ? gjc_status_of(result) : GJC_ERR_MAYBE_COMMITTED, result,
                          entry->row_path, "cannot write %s", entry->row_path);
}

static gjc_status publish(gjc_write *write, gjc_error **error)
{
    gjc_entry *entry = write->entry;
    entry->highest = gjc_store_higher(entry->highest, write->highest);
    entry->is_noted = false;
    if (!write->stage.is_open) {
        const gjc_os_result result = write_slot(entry, write->index);
        return result < 0 ? fail_overwrite(write, result, error) : GJC_OK;
    }
    const gjc_status status = gjc_file_stage_commit(&write->stage, error);
    entry->has_row |= status == GJC_OK;
    return status == GJC_ERR_EXISTS ? gjc_error_restate(error, GJC_ERR_CONFLICT) : status;
}

gjc_status gjc_write_all(gjc_write *writes, size_t count, gjc_write_guard guard, gjc_error **error)
{
    GJC_TRY(sync_files(writes, count, true, error));
    if (guard.check)
        GJC_TRY(guard.check(guard.context, error));
    for (size_t i = 0; i < count; i++)
        GJC_TRY(publish(&writes[i], error));
    GJC_TRY(sync_files(writes, count, false, error));
    const char *synced = "";
    for (size_t i = 0; i < count; i++)
        if (writes[i].stage.is_open && strcmp(writes[i].entry->scope_path, synced) != 0)
            GJC_TRY(gjc_store_sync_scope(synced = writes[i].entry->scope_path, error));
    return GJC_OK;
}

/* Opens the row that was staged, unless the lock was broken and another has taken its place. */
static void open_published(gjc_write *write)
{
    gjc_entry *entry = write->entry;
    const gjc_os_stat staged = write->stage.status;
    gjc_file_stage_clear(&write->stage);
    gjc_os_stat found;
    entry->fd = gjc_os_open(GJC_OS_CWD, entry->row_path, GJC_OS_WRITE | GJC_OS_NOFOLLOW, 0);
    entry->is_open = entry->fd >= 0;
    entry->may_overwrite =
        entry->is_open && gjc_os_stat_fd(entry->fd, &found) == 0 && gjc_os_same_file(&found, &staged);
    entry->is_local = entry->may_overwrite && gjc_entry_is_local(entry->fd, &found);
}

void gjc_write_finish(gjc_write *write, bool is_still_held)
{
    gjc_entry *entry = write->entry;
    gjc_record_free(entry->record);
    entry->record = GJC_TAKE(write->record);
    entry->current = (int)write->index;
    if (write->stage.is_open)
        open_published(write);
    /* The row has the mark's counts now. A mark that stays is ignored, and goes with the next erase. */
    if (entry->has_mark && gjc_os_unlink(GJC_OS_CWD, entry->mark_path) == 0)
        entry->has_mark = false;
    if (!entry->may_overwrite)
        return;
    /* If the lock was broken, the spare slot may have the next writer's record by now. */
    const size_t spare = write->index ^ 1;
    const bool blanks_spare = is_still_held && !gjc_row_is_blank(&entry->row, spare);
    if (blanks_spare)
        gjc_row_set_slot(&entry->row, spare, entry->stem, NULL);
    (void)write_note(entry, write->revision);
    if (blanks_spare)
        (void)write_slot(entry, spare);
}

void gjc_write_clear(gjc_write *write)
{
    gjc_file_stage_clear(&write->stage);
    gjc_record_free(GJC_TAKE(write->record));
}

gjc_status gjc_entry_remove(gjc_entry *entry, gjc_error **error)
{
    /* NFS and FUSE would keep an open file under a hidden name. */
    gjc_entry_close(entry);
    const char *path = entry->row_path;
    const gjc_os_result result = entry->has_row ? gjc_os_unlink(GJC_OS_CWD, path) : 0;
    if (result < 0)
        return gjc_fail_os_as(error,
                              gjc_file_is_refusal(result) ? gjc_status_of(result) : GJC_ERR_MAYBE_COMMITTED,
                              result, path, "cannot remove %s", path);
    (void)gjc_os_unlink(GJC_OS_CWD, entry->mark_path);
    entry->has_row = entry->has_mark = false;
    gjc_record_free(GJC_TAKE(entry->record));
    return GJC_OK;
}

void gjc_entry_discard_staged(const gjc_entry *entry)
{
    GJC_AUTO_FD const gjc_os_handle directory =
        gjc_os_open(GJC_OS_CWD, entry->scope_path, GJC_OS_DIRECTORY | GJC_OS_PIN | GJC_OS_TO_CHANGE, 0);
    if (directory < 0)
        return;
    gjc_file_discard_staged(directory, gjc_path_name(entry->row_path));
    gjc_file_discard_staged(directory, gjc_path_name(entry->mark_path));
}

gjc_status gjc_store_sync_scope(const char *scope_path, gjc_error **error)
{
    const gjc_os_result result = gjc_path_sync_directory(GJC_OS_CWD, scope_path);
    return result < 0
               ? gjc_fail_os_as(error, GJC_ERR_MAYBE_COMMITTED, result, scope_path,
                                "a change in %s may not survive a power cut: cannot sync it", scope_path)
               : GJC_OK;
}
