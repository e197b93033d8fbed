/* One key's two files: the row, which holds its record, and the mark, which holds the highest revision and
 * lineage that it was ever given. The mark is on disk before a row that needs it can be seen, and is never
 * removed. Whoever writes holds the key's lock, or has closed the scope. */
#ifndef GJC_STORE_SLOT_H
#define GJC_STORE_SLOT_H

#include "base/path.h"
#include "file/stage.h"
#include "store/format.h"

#define GJC_STORE_FILE_MODE 0600
#define GJC_STORE_WRITING (GJC_FILE_LOCKED | GJC_FILE_EXACT_MODE)

typedef struct gjc_slot {
    char stem[GJC_KEY_NAME_MAX + 1];
    const char *row_path; /* both lie in `paths` */
    const char *mark_path;
    gjc_buffer paths;
    gjc_record *record;    /* NULL if absent */
    gjc_store_counts mark; /* zeros if there is none */
} gjc_slot;

#define GJC_AUTO_SLOT __attribute__((cleanup(gjc_slot_clear))) gjc_slot

/* Takes a slot of all zeros, and reads nothing. */
gjc_status gjc_slot_init(gjc_slot *slot, const char *scope_path, const char *stem, gjc_error **error);
void gjc_slot_clear(gjc_slot *slot);

/* A missing file is no error. */
gjc_status gjc_slot_read_row(gjc_slot *slot, gjc_error **error);
gjc_status gjc_slot_read_mark(gjc_slot *slot, uint32_t read_flags, gjc_error **error);

/* Makes the slot and reads both files. */
gjc_status gjc_slot_load(gjc_slot *slot, const char *scope_path, const char *stem, gjc_error **error);

gjc_store_counts gjc_store_higher(gjc_store_counts a, gjc_store_counts b);

/* The highest counts in either file. */
gjc_store_counts gjc_slot_highest(const gjc_slot *slot);

/* Refuses counts that the files cannot hold. */
gjc_status gjc_slot_check_counts(const gjc_slot *slot, gjc_store_counts counts, gjc_error **error);

bool gjc_slot_mark_covers(const gjc_slot *slot, gjc_store_counts counts);

/* Makes the mark at least `counts`, durably. */
gjc_status gjc_slot_raise_mark(gjc_slot *slot, gjc_store_counts counts, gjc_error **error);

/* A row that is written and synced, but that nobody can see yet. All zeros is empty. */
typedef struct gjc_slot_draft {
    gjc_file_stage stage;
    gjc_record *record;
} gjc_slot_draft;

#define GJC_AUTO_DRAFT __attribute__((cleanup(gjc_slot_draft_clear))) gjc_slot_draft

gjc_status gjc_slot_draft_row(const gjc_slot *slot, gjc_store_counts counts, const char *key,
                              const char *value, size_t size, gjc_slot_draft *draft, gjc_error **error);

/* The caller has raised the mark to the draft's counts. */
gjc_status gjc_slot_publish(gjc_slot *slot, gjc_slot_draft *draft, gjc_error **error);
void gjc_slot_draft_clear(gjc_slot_draft *draft);

/* The caller has raised the mark to the row's counts, and syncs afterwards with gjc_store_sync_scope(). */
gjc_status gjc_slot_remove_row(gjc_slot *slot, gjc_error **error);

#endif
