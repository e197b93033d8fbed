/* One key's files and what they hold. The row has the record and the highest counts that the key ever had. A
 * mark has those counts for a key of format 1 or a repaired one, until that key's next change. */
#ifndef GJC_STORE_ENTRY_H
#define GJC_STORE_ENTRY_H

#include "base/path.h"
#include "store/row.h"

#define GJC_STORE_FILE_MODE 0600
#define GJC_STORE_DIRECTORY_MODE 0700
#define GJC_ENTRY_NO_SLOT (-1)

typedef struct gjc_entry {
    char stem[GJC_KEY_NAME_MAX + 1];
    const char *scope_path; /* the three lie in `paths` */
    const char *row_path;
    const char *mark_path;
    gjc_buffer paths;

    gjc_record *record;       /* NULL if absent */
    gjc_store_counts highest; /* in the files that were read */
    bool has_row;
    bool has_mark;

    gjc_row row;
    int current;       /* the index of the slot that stands, in a row of version 2 */
    bool is_noted;     /* that slot is known to be on disk */
    int64_t decided;   /* the commit that wrote that slot, if it is not noted; else 0 */
    int64_t undecided; /* the commit that wrote the other slot and was not decided; else 0 */

    bool is_open;
    bool is_local;
    bool may_overwrite;
    gjc_os_handle fd;
} gjc_entry;

#define GJC_AUTO_ENTRY __attribute__((cleanup(gjc_entry_clear))) gjc_entry

/* Takes an entry of all zeros, and reads nothing. */
gjc_status gjc_entry_init(gjc_entry *entry, const char *scope_path, const char *stem, gjc_error **error);
void gjc_entry_close(gjc_entry *entry);
void gjc_entry_clear(gjc_entry *entry);

/* These need no lock and change no file. A missing file is no error. The row stays open; `access` is
 * GJC_OS_READ or GJC_OS_WRITE. */
gjc_status gjc_entry_read_row(gjc_entry *entry, unsigned access, gjc_error **error);
gjc_status gjc_entry_read_mark(gjc_entry *entry, gjc_error **error);

/* Whether an open row may be read and written through the page cache. */
bool gjc_entry_is_local(gjc_os_handle fd, const gjc_os_stat *found);

/* Whether the mark counts: a record of version 2 has taken its place. */
static inline bool gjc_entry_needs_mark(const gjc_entry *entry)
{
    return !entry->record || entry->row.slot_count == 0;
}

/* Syncs all that a slot without a note depends on. */
gjc_status gjc_entry_make_durable(const gjc_entry *entry, gjc_error **error);

/* Creates an empty file unless the name is taken. */
gjc_status gjc_store_create_empty(const char *directory, const char *name, gjc_error **error);

#endif
