/* Changing a key's files. The caller holds the key's lock, or has closed the scope. */
#ifndef GJC_STORE_WRITING_H
#define GJC_STORE_WRITING_H

#include "file/stage.h"
#include "store/entry.h"

#define GJC_STORE_WRITING (GJC_FILE_LOCKED | GJC_FILE_EXACT_MODE)

/* For a step that changes no record, whatever becomes of it. */
static inline gjc_status gjc_store_as_plain_failure(gjc_status status, gjc_error **error)
{
    return status == GJC_ERR_MAYBE_COMMITTED ? gjc_error_restate(error, GJC_ERR_IO) : status;
}

/* Makes the entry, reads it for a writer and tidies up after a write that was interrupted. The record that
 * readers see stays as it is. `highest` includes the scope's floor if there is no record. */
gjc_status gjc_entry_load(gjc_entry *entry, const char *scope_path, const char *stem, gjc_error **error);

/* Puts a loaded row on disk as it is now. */
gjc_os_result gjc_entry_sync_row(const gjc_entry *entry);

/* A new state for a loaded entry. All zeros is empty. */
typedef struct gjc_write {
    gjc_entry *entry;
    gjc_record *record;
    int64_t revision;
    gjc_store_counts highest;
    size_t index;
    gjc_file_stage stage; /* open if the row is replaced, and not overwritten */
} gjc_write;

/* Refuses counts that the files cannot hold. */
gjc_status gjc_entry_check_counts(const gjc_entry *entry, gjc_store_counts counts, gjc_error **error);

/* Whether the row's spare slot can take it, so that no file is staged. */
static inline bool gjc_entry_takes_in_place(const gjc_entry *entry, const gjc_slot *slot)
{
    return entry->may_overwrite && entry->is_noted && slot->counts.revision > entry->row.noted &&
           gjc_row_has_room(&entry->row, slot);
}

/* Changes nothing that a reader can see. */
gjc_status gjc_write_prepare(gjc_write *write, gjc_entry *entry, const gjc_slot *slot, gjc_error **error);

/* Whether the caller may still change records. It is asked after each wait for the disk. It gives
 * GJC_ERR_TIMEOUT or GJC_ERR_CANCELLED only if the caller still has its locks. */
typedef struct gjc_write_guard {
    gjc_status (*check)(const void *context, gjc_error **error);
    const void *context;
} gjc_write_guard;

/* For tidying up after a change that was made, which no deadline should prevent. */
static inline bool gjc_write_guard_is_held(gjc_write_guard guard)
{
    const gjc_status status = guard.check(guard.context, NULL);
    return status == GJC_OK || status == GJC_ERR_TIMEOUT || status == GJC_ERR_CANCELLED;
}

/* Puts prepared writes on disk, and lets them wait for it together. */
gjc_status gjc_write_all(gjc_write *writes, size_t count, gjc_write_guard guard, gjc_error **error);

/* Gives the entry its new record, notes in the row that it is committed, and blanks the record that it
 * replaced. Neither write is synced. If the note is lost, readers sync for themselves until the next writer
 * comes. `is_still_held` is what the guard said after the last wait for the disk. */
void gjc_write_finish(gjc_write *write, bool is_still_held);
void gjc_write_clear(gjc_write *write);

/* Removes the key's files. The caller has raised the floor to the entry's highest counts, and syncs
 * afterwards with gjc_store_sync_scope(). */
gjc_status gjc_entry_remove(gjc_entry *entry, gjc_error **error);

/* Removes what a dead writer staged, which may hold a value that is about to be erased. */
void gjc_entry_discard_staged(const gjc_entry *entry);

#endif
