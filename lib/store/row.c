#include "store/row.h"

#include <inttypes.h>
#include <stdio.h>

#define VERSION " 2 "
#define SUM_AT (sizeof GJC_STORE_ROW_MAGIC - 1)
#define VERSION_AT (SUM_AT + GJC_STORE_SUM_DIGITS)
#define NOTE_SIZE (2 * GJC_STORE_SUM_DIGITS + 1)
#define PADDING ' '
#define LONGEST_SLOT_LINE 128
#define BLOCK ((size_t)4096)

/* Above this, a spare slot costs readers more than a rename costs the writer. */
#define LARGEST_IN_PLACE ((size_t)64 * 1024)

bool gjc_row_is_second_version(const gjc_row *row)
{
    return row->bytes.length >= GJC_ROW_SECTOR && memcmp(row->bytes.data, GJC_STORE_ROW_MAGIC, SUM_AT) == 0 &&
           memcmp(row->bytes.data + VERSION_AT, VERSION, strlen(VERSION)) == 0;
}

static size_t round_up(size_t size, size_t unit)
{
    return (size + unit - 1) / unit * unit;
}

static size_t file_size(const gjc_row *row)
{
    return round_up(gjc_row_offset(row, row->slot_count), BLOCK);
}

bool gjc_row_read_header(gjc_row *row, const char *stem)
{
    const char *cursor = row->bytes.data + VERSION_AT + strlen(VERSION) - 1;
    int64_t count;
    int64_t size;
    if (!gjc_store_read_number(&cursor, &count) || !gjc_store_read_number(&cursor, &size) || count < 1 ||
        count > 2 || size < (int64_t)GJC_ROW_SECTOR || size > (int64_t)row->bytes.length ||
        cursor + NOTE_SIZE >= row->bytes.data + GJC_ROW_SECTOR || *cursor++ != '\n')
        return false;
    row->slot_count = (size_t)count;
    row->slot_size = (size_t)size;
    const bool is_sealed = gjc_store_is_sealed(cursor, NOTE_SIZE, stem);
    cursor += GJC_STORE_SUM_DIGITS;
    if (!is_sealed || !gjc_store_read_number(&cursor, &row->noted))
        row->noted = GJC_ROW_NO_NOTE;
    /* Blocks are filled, so a damaged count or size cannot fit the file's. */
    const size_t unused = row->bytes.length - gjc_row_offset(row, row->slot_count);
    return row->slot_size % GJC_ROW_SECTOR == 0 && file_size(row) == row->bytes.length &&
           unused < row->slot_count * GJC_ROW_SECTOR;
}

static int64_t claimed_revision(const gjc_row *row, size_t index)
{
    const char *cursor = row->bytes.data + gjc_row_offset(row, index) + GJC_STORE_SUM_DIGITS;
    int64_t revision;
    return gjc_store_read_number(&cursor, &revision) ? revision : 0;
}

size_t gjc_row_newest(const gjc_row *row)
{
    return row->slot_count > 1 && claimed_revision(row, 1) > claimed_revision(row, 0);
}

enum gjc_slot_state gjc_row_read_slot(const gjc_row *row, size_t index, const char *stem, gjc_slot *slot)
{
    const char *start = row->bytes.data + gjc_row_offset(row, index);
    if (start[0] == PADDING && memcmp(start, start + 1, LONGEST_SLOT_LINE) == 0)
        return GJC_SLOT_BLANK;
    const char *cursor = start + GJC_STORE_SUM_DIGITS;
    int64_t key_size;
    int64_t size;
    if (!gjc_store_read_counts(&cursor, &slot->counts) || !gjc_store_read_counts(&cursor, &slot->highest) ||
        !gjc_store_read_number(&cursor, &slot->commit) || !gjc_store_read_number(&cursor, &key_size) ||
        !gjc_store_read_number(&cursor, &size) || *cursor++ != '\n')
        return GJC_SLOT_BROKEN;
    const int64_t used = cursor - start + key_size + 1 + size;
    if (used > (int64_t)row->slot_size || !gjc_store_is_sealed(start, (size_t)used, stem) ||
        (size > 0 ? !gjc_store_covers(slot->highest, slot->counts) : slot->commit == 0))
        return GJC_SLOT_BROKEN;
    slot->key = cursor;
    slot->key_size = (size_t)key_size;
    slot->value = cursor + key_size + 1;
    slot->size = (size_t)size;
    return GJC_SLOT_SOUND;
}

bool gjc_row_is_blank(const gjc_row *row, size_t index)
{
    if (index >= row->slot_count)
        return true;
    const char *start = row->bytes.data + gjc_row_offset(row, index);
    return start[0] == PADDING && memcmp(start, start + 1, row->slot_size - 1) == 0;
}

static size_t room_for(const gjc_slot *slot)
{
    return slot ? LONGEST_SLOT_LINE + slot->key_size + 1 + slot->size : 0;
}

bool gjc_row_has_room(const gjc_row *row, const gjc_slot *slot)
{
    return row->slot_count == 2 && room_for(slot) <= row->slot_size &&
           (slot->size == 0 || row->slot_size <= 2 * room_for(slot) + BLOCK);
}

void gjc_row_set_slot(gjc_row *row, size_t index, const char *stem, const gjc_slot *slot)
{
    char *start = row->bytes.data + gjc_row_offset(row, index);
    char *end = start;
    if (slot) {
        end += snprintf(start, row->slot_size,
                        GJC_STORE_NO_SUM " %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64
                                         " %zu %zu\n",
                        slot->counts.revision, slot->counts.lineage, slot->highest.revision,
                        slot->highest.lineage, slot->commit, slot->key_size, slot->size);
        memcpy(end, slot->key, slot->key_size);
        end += slot->key_size;
        *end++ = '\n';
        memcpy(end, slot->size ? slot->value : "", slot->size);
        end += slot->size;
        gjc_store_seal(start, (size_t)(end - start), stem);
    }
    memset(end, PADDING, row->slot_size - (size_t)(end - start));
}

void gjc_row_set_note(gjc_row *row, const char *stem, int64_t revision)
{
    char *header = row->bytes.data;
    const int length = snprintf(header, GJC_ROW_SECTOR,
                                GJC_STORE_ROW_MAGIC GJC_STORE_NO_SUM VERSION "%zu %zu\n" GJC_STORE_NO_SUM
                                                                             " %016" PRId64 "\n",
                                row->slot_count, row->slot_size, revision);
    memset(header + length, PADDING, GJC_ROW_SECTOR - (size_t)length);
    gjc_store_seal(header + length - 1 - NOTE_SIZE, NOTE_SIZE, stem);
    /* Only readers of version 1 check this sum, and learn from it that the row is newer and not damaged. */
    gjc_store_seal(header + SUM_AT, row->bytes.length - SUM_AT, stem);
    row->noted = revision;
}

bool gjc_row_build(gjc_row *row, const char *stem, const gjc_slot *slot, const gjc_slot *older)
{
    const size_t needed = room_for(slot) > room_for(older) ? room_for(slot) : room_for(older);
    const bool is_large = needed > LARGEST_IN_PLACE;
    row->slot_count = is_large && !older ? 1 : 2;
    row->slot_size = round_up(is_large ? needed : needed + needed / 8, GJC_ROW_SECTOR);
    const size_t size = file_size(row);
    row->slot_size = (size - GJC_ROW_SECTOR) / row->slot_count / GJC_ROW_SECTOR * GJC_ROW_SECTOR;
    gjc_buffer_clear(&row->bytes);
    if (!gjc_buffer_reserve(&row->bytes, size))
        return false;
    gjc_buffer_set_length(&row->bytes, size);
    memset(row->bytes.data, PADDING, size);
    gjc_row_set_slot(row, 0, stem, slot);
    if (older)
        gjc_row_set_slot(row, 1, stem, older);
    gjc_row_set_note(row, stem, 0);
    return true;
}
