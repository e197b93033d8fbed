/* What all versions of the store's files share, and the rows and marks of version 1, as
 * docs/internals/store.md gives them. `stem` is the file's name without its suffix, and `path` is for
 * messages. Decoding returns GJC_ERR_CORRUPT or GJC_ERR_UNSUPPORTED. */
#ifndef GJC_STORE_FORMAT_H
#define GJC_STORE_FORMAT_H

#include "store/record.h"

#define GJC_STORE_ROW ".row"
#define GJC_STORE_MARK ".mark"
#define GJC_STORE_ROW_MAGIC "gjc-row "

/* A row holds two of the largest records while a commit of several keys is under way. Each has room for its
 * key, and for what a higher layer wraps around a value. */
#define GJC_STORE_ROW_MAX (2 * ((size_t)GJC_STORE_VALUE_MAX + (size_t)4 * GJC_STORE_KEY_MAX))
#define GJC_STORE_MARK_MAX 512

/* A sealed text is a checksum and the bytes that it covers. The stem counts too, so that a file under another
 * key's name is damaged. `size` includes the checksum. */
#define GJC_STORE_SUM_DIGITS 16
#define GJC_STORE_NO_SUM "0000000000000000"
void gjc_store_seal(char *text, size_t size, const char *stem);
bool gjc_store_is_sealed(const char *text, size_t size, const char *stem);

/* Reads a space and a number up to 2^53 - 1, from text that is terminated somewhere. */
bool gjc_store_read_number(const char **cursor, int64_t *number);
bool gjc_store_read_counts(const char **cursor, gjc_store_counts *counts);

gjc_status gjc_store_decode_first_version(const gjc_buffer *row, const char *stem, const char *path,
                                          gjc_slot *slot, gjc_error **error);

void gjc_store_encode_mark(gjc_buffer *content, const char *stem, gjc_store_counts counts);
gjc_status gjc_store_decode_mark(const gjc_buffer *content, const char *stem, const char *path,
                                 gjc_store_counts *counts, gjc_error **error);

#define gjc_store_fail_damaged(error, path, why) \
    gjc_fail(error, GJC_ERR_CORRUPT, path, "%s is damaged: %s; it is left as it is until a repair", path, why)
#define GJC_STORE_WRONG_SUM "it was cut short or edited, so its checksum is wrong"

#endif
