/* The bytes of rows and marks, as docs/formats.md gives them. `stem` is the file's name without its suffix,
 * and `path` is for messages. Decoding returns GJC_ERR_CORRUPT or GJC_ERR_UNSUPPORTED. */
#ifndef GJC_STORE_FORMAT_H
#define GJC_STORE_FORMAT_H

#include "store/record.h"

#define GJC_STORE_ROW ".row"
#define GJC_STORE_MARK ".mark"

/* Room for the key, the first line, and what a higher layer wraps around a value of the largest size. */
#define GJC_STORE_ROW_MAX ((size_t)GJC_STORE_VALUE_MAX + (size_t)4 * GJC_STORE_KEY_MAX)
#define GJC_STORE_MARK_MAX 512

void gjc_store_encode_row(gjc_buffer *content, const char *stem, gjc_store_counts counts, const char *key,
                          const char *value, size_t size);

/* Fills in a record from its `content`, which is changed so that the key is terminated. */
gjc_status gjc_store_decode_row(gjc_record *record, const char *stem, const char *path, gjc_error **error);

/* The same without the checksum, for content that was just encoded. Gives false if it is malformed. */
bool gjc_store_split_row(gjc_record *record);

/* All marks have one size, so that one can be written over another. */
void gjc_store_encode_mark(gjc_buffer *content, const char *stem, gjc_store_counts counts);
gjc_status gjc_store_decode_mark(const gjc_buffer *content, const char *stem, const char *path,
                                 gjc_store_counts *counts, gjc_error **error);

#define gjc_store_fail_damaged(error, path, why) \
    gjc_fail(error, GJC_ERR_CORRUPT, path, "%s is damaged: %s; it is left as it is until a repair", path, why)

#endif
