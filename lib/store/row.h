/* The bytes of a row of version 2: a header and one or two slots, each in disk sectors of its own. A write
 * fills the slot that is not current, so a torn write harms no record. The header's note names a revision
 * that is on disk, which tells a damaged slot from a torn one. docs/internals/store.md has the layout. */
#ifndef GJC_STORE_ROW_H
#define GJC_STORE_ROW_H

#include "store/format.h"

#define GJC_ROW_SECTOR ((size_t)512) /* also the header's size */
#define GJC_ROW_NO_NOTE (-1)         /* the note is torn or damaged */

/* All zeros is empty. */
typedef struct gjc_row {
    gjc_buffer bytes;
    size_t slot_count; /* 0 unless the bytes have a header of version 2 */
    size_t slot_size;
    int64_t noted; /* 0 while the file's name may not be on disk */
} gjc_row;

enum gjc_slot_state {
    GJC_SLOT_BROKEN,
    GJC_SLOT_BLANK,
    GJC_SLOT_SOUND,
};

/* Whether the bytes say that they are of version 2. */
bool gjc_row_is_second_version(const gjc_row *row);

/* Sets the other members from the bytes. Gives false if the header or the file's size is wrong. */
bool gjc_row_read_header(gjc_row *row, const char *stem);

/* The slot that claims the higher revision. It may be broken. */
size_t gjc_row_newest(const gjc_row *row);
enum gjc_slot_state gjc_row_read_slot(const gjc_row *row, size_t index, const char *stem, gjc_slot *slot);

/* Whether the slot holds nothing at all, or the row has no such slot. */
bool gjc_row_is_blank(const gjc_row *row, size_t index);

static inline size_t gjc_row_offset(const gjc_row *row, size_t index)
{
    return GJC_ROW_SECTOR + index * row->slot_size;
}

/* Whether there is a second slot that is neither too small nor wastefully large. */
bool gjc_row_has_room(const gjc_row *row, const gjc_slot *slot);

/* These change the bytes only. A NULL slot is blank. */
void gjc_row_set_slot(gjc_row *row, size_t index, const char *stem, const gjc_slot *slot);
void gjc_row_set_note(gjc_row *row, const char *stem, int64_t revision);

/* Lays out a new row with `slot` first, and `older`, unless it is NULL, second. False if memory ran out. */
bool gjc_row_build(gjc_row *row, const char *stem, const gjc_slot *slot, const gjc_slot *older);

#endif
