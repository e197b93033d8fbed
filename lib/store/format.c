#include "store/format.h"

#include "base/checksum.h"
#include "base/error.h"
#include "base/shape.h"
#include "base/text.h"

#include <inttypes.h>

#define MARK_MAGIC "gjc-mark "
#define VERSION 1

static void compute_checksum(const char *text, size_t size, const char *stem,
                             char hex[GJC_STORE_SUM_DIGITS + 1])
{
    const uint64_t sum = gjc_checksum(gjc_checksum(0, stem, strlen(stem)), text + GJC_STORE_SUM_DIGITS,
                                      size - GJC_STORE_SUM_DIGITS);
    uint8_t bytes[GJC_STORE_SUM_DIGITS / 2];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)(sum >> (56 - 8 * i));
    gjc_hex_encode(bytes, sizeof bytes, hex);
}

void gjc_store_seal(char *text, size_t size, const char *stem)
{
    char hex[GJC_STORE_SUM_DIGITS + 1];
    compute_checksum(text, size, stem, hex);
    memcpy(text, hex, GJC_STORE_SUM_DIGITS);
}

bool gjc_store_is_sealed(const char *text, size_t size, const char *stem)
{
    char hex[GJC_STORE_SUM_DIGITS + 1];
    compute_checksum(text, size, stem, hex);
    return memcmp(text, hex, GJC_STORE_SUM_DIGITS) == 0;
}

bool gjc_store_read_number(const char **cursor, int64_t *number)
{
    if (**cursor != ' ')
        return false;
    const char *start = ++*cursor;
    int64_t value = 0;
    for (; **cursor >= '0' && **cursor <= '9' && value <= GJC_JSON_SAFE_INTEGER; ++*cursor)
        value = 10 * value + (**cursor - '0');
    *number = value;
    return *cursor > start && value <= GJC_JSON_SAFE_INTEGER;
}

bool gjc_store_read_counts(const char **cursor, gjc_store_counts *counts)
{
    return gjc_store_read_number(cursor, &counts->revision) &&
           gjc_store_read_number(cursor, &counts->lineage) && counts->revision > 0 && counts->lineage > 0;
}

/* The checksum comes first, so that a damaged version is not taken for a later one. */
static gjc_status read_first_line(const gjc_buffer *content, const char *magic, const char *stem,
                                  const char *path, gjc_store_counts *counts, const char **rest,
                                  gjc_error **error)
{
    const size_t start = strlen(magic);
    if (content->length < start + GJC_STORE_SUM_DIGITS || memcmp(content->data, magic, start) != 0)
        return gjc_store_fail_damaged(error, path,
                                      content->length ? "it does not begin as it must" : "it is empty");
    if (!gjc_store_is_sealed(content->data + start, content->length - start, stem))
        return gjc_store_fail_damaged(error, path, GJC_STORE_WRONG_SUM);
    *rest = content->data + start + GJC_STORE_SUM_DIGITS;
    int64_t version;
    const bool has_version = gjc_store_read_number(rest, &version);
    if (has_version && version != VERSION)
        return gjc_fail_later_version(error, "file", path);
    return has_version && gjc_store_read_counts(rest, counts)
               ? GJC_OK
               : gjc_store_fail_damaged(error, path, "its first line is malformed");
}

gjc_status gjc_store_decode_first_version(const gjc_buffer *row, const char *stem, const char *path,
                                          gjc_slot *slot, gjc_error **error)
{
    gjc_store_counts counts;
    const char *cursor;
    GJC_TRY(read_first_line(row, GJC_STORE_ROW_MAGIC, stem, path, &counts, &cursor, error));
    const char *end = row->data + row->length;
    int64_t key_size;
    if (!gjc_store_read_number(&cursor, &key_size) || *cursor++ != '\n' || key_size + 1 >= end - cursor ||
        cursor[key_size] != '\n')
        return gjc_store_fail_damaged(error, path, "its first line is malformed");
    const char *value = cursor + key_size + 1;
    *slot = (gjc_slot){counts, counts, 0, cursor, (size_t)key_size, value, (size_t)(end - value)};
    return GJC_OK;
}

void gjc_store_encode_mark(gjc_buffer *content, const char *stem, gjc_store_counts counts)
{
    gjc_buffer_format(content, MARK_MAGIC GJC_STORE_NO_SUM " %d %016" PRId64 " %016" PRId64 "\n", VERSION,
                      counts.revision, counts.lineage);
    if (!content->failed)
        gjc_store_seal(content->data + strlen(MARK_MAGIC), content->length - strlen(MARK_MAGIC), stem);
}

gjc_status gjc_store_decode_mark(const gjc_buffer *content, const char *stem, const char *path,
                                 gjc_store_counts *counts, gjc_error **error)
{
    gjc_store_counts found;
    const char *rest;
    GJC_TRY(read_first_line(content, MARK_MAGIC, stem, path, &found, &rest, error));
    if (content->length != sizeof(MARK_MAGIC GJC_STORE_NO_SUM " 1 " GJC_STORE_NO_SUM " " GJC_STORE_NO_SUM))
        return gjc_store_fail_damaged(error, path, "its line is malformed");
    *counts = found;
    return GJC_OK;
}
