#include "store/format.h"

#include "base/checksum.h"
#include "base/error.h"
#include "base/shape.h"
#include "base/text.h"

#include <inttypes.h>

#define ROW_MAGIC "gjc-row "
#define MARK_MAGIC "gjc-mark "
#define VERSION 1
#define SUM_DIGITS 16
#define NO_SUM "0000000000000000"

/* The stem counts too, so that a file under another key's name is damaged. */
static void compute_checksum(const gjc_buffer *content, const char *magic, const char *stem,
                             char hex[SUM_DIGITS + 1])
{
    const size_t start = strlen(magic) + SUM_DIGITS;
    const uint64_t sum =
        gjc_checksum(gjc_checksum(0, stem, strlen(stem)), content->data + start, content->length - start);
    uint8_t bytes[SUM_DIGITS / 2];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)(sum >> (56 - 8 * i));
    gjc_hex_encode(bytes, sizeof bytes, hex);
}

static void write_checksum(gjc_buffer *content, const char *magic, const char *stem)
{
    if (content->failed)
        return;
    char hex[SUM_DIGITS + 1];
    compute_checksum(content, magic, stem, hex);
    memcpy(content->data + strlen(magic), hex, SUM_DIGITS);
}

/* Reads a space and a number. */
static bool read_number(char **cursor, int64_t *number)
{
    if (**cursor != ' ')
        return false;
    const size_t length = strspn(++*cursor, "0123456789");
    uint64_t value;
    if (!gjc_text_to_uint64(*cursor, length, &value) || value > (uint64_t)GJC_JSON_SAFE_INTEGER)
        return false;
    *cursor += length;
    *number = (int64_t)value;
    return true;
}

static char *after_sum(const gjc_buffer *content, const char *magic)
{
    return content->data + strlen(magic) + SUM_DIGITS;
}

/* The checksum comes first, so that a damaged version is not taken for a later one. */
static gjc_status check_frame(const gjc_buffer *content, const char *magic, const char *stem,
                              const char *path, gjc_error **error)
{
    if (content->length < strlen(magic) + SUM_DIGITS || memcmp(content->data, magic, strlen(magic)) != 0)
        return gjc_store_fail_damaged(error, path,
                                      content->length ? "it does not begin as it must" : "it is empty");
    char hex[SUM_DIGITS + 1];
    compute_checksum(content, magic, stem, hex);
    if (memcmp(content->data + strlen(magic), hex, SUM_DIGITS) != 0)
        return gjc_store_fail_damaged(error, path, "it was cut short or edited, so its checksum is wrong");
    char *cursor = after_sum(content, magic);
    int64_t version;
    if (read_number(&cursor, &version) && version != VERSION)
        return gjc_fail_later_version(error, "file", path);
    return GJC_OK;
}

static bool read_counts(char **cursor, gjc_store_counts *counts)
{
    int64_t version;
    return read_number(cursor, &version) && read_number(cursor, &counts->revision) &&
           read_number(cursor, &counts->lineage) && counts->revision > 0 && counts->lineage > 0;
}

void gjc_store_encode_row(gjc_buffer *content, const char *stem, gjc_store_counts counts, const char *key,
                          const char *value, size_t size)
{
    gjc_buffer_format(content, ROW_MAGIC NO_SUM " %d %" PRId64 " %" PRId64 " %zu\n%s\n", VERSION,
                      counts.revision, counts.lineage, strlen(key), key);
    gjc_buffer_add(content, value, size);
    write_checksum(content, ROW_MAGIC, stem);
}

bool gjc_store_split_row(gjc_record *record)
{
    const char *end = record->content.data + record->content.length;
    char *cursor = after_sum(&record->content, ROW_MAGIC);
    int64_t key_size;
    if (!read_counts(&cursor, &record->counts) || !read_number(&cursor, &key_size) || *cursor++ != '\n' ||
        key_size >= end - cursor || cursor[key_size] != '\n')
        return false;
    cursor[key_size] = '\0';
    record->key = cursor;
    record->value = cursor + key_size + 1;
    record->size = (size_t)(end - record->value);
    return record->size > 0;
}

gjc_status gjc_store_decode_row(gjc_record *record, const char *stem, const char *path, gjc_error **error)
{
    GJC_TRY(check_frame(&record->content, ROW_MAGIC, stem, path, error));
    return gjc_store_split_row(record) ? GJC_OK
                                       : gjc_store_fail_damaged(error, path, "its first line is malformed");
}

void gjc_store_encode_mark(gjc_buffer *content, const char *stem, gjc_store_counts counts)
{
    gjc_buffer_format(content, MARK_MAGIC NO_SUM " %d %016" PRId64 " %016" PRId64 "\n", VERSION,
                      counts.revision, counts.lineage);
    write_checksum(content, MARK_MAGIC, stem);
}

gjc_status gjc_store_decode_mark(const gjc_buffer *content, const char *stem, const char *path,
                                 gjc_store_counts *counts, gjc_error **error)
{
    GJC_TRY(check_frame(content, MARK_MAGIC, stem, path, error));
    char *cursor = after_sum(content, MARK_MAGIC);
    gjc_store_counts found;
    if (!read_counts(&cursor, &found) || content->length != sizeof(MARK_MAGIC NO_SUM " 1 " NO_SUM " " NO_SUM))
        return gjc_store_fail_damaged(error, path, "its line is malformed");
    *counts = found;
    return GJC_OK;
}
