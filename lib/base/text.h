/* String functions, none of which depends on the locale. */
#ifndef GJC_BASE_TEXT_H
#define GJC_BASE_TEXT_H

#include "base/buffer.h"

/* Each gives a new string, or NULL when memory runs out. */
char *gjc_text_copy(const char *text);
char *gjc_text_copy_n(const char *text, size_t length);
__attribute__((format(printf, 1, 2))) char *gjc_text_format(const char *format, ...);

/* For an option's setter: replaces *field by a copy of `text`, which may be NULL. */
gjc_status gjc_text_set(char **field, const char *text, gjc_error **error);

/* The last such byte, or NULL. */
static inline const char *gjc_text_find_last(const char *text, size_t length, char wanted)
{
    while (length-- > 0)
        if (text[length] == wanted)
            return text + length;
    return NULL;
}

bool gjc_text_starts_with(const char *text, const char *prefix);
bool gjc_text_ends_with(const char *text, const char *suffix);

static inline char gjc_ascii_lower(char byte)
{
    return (char)(byte >= 'A' && byte <= 'Z' ? byte + ('a' - 'A') : byte);
}

/* These two ignore the case of ASCII letters. */
bool gjc_text_starts_with_any_case(const char *text, const char *prefix);
bool gjc_text_equals_any_case(const char *a, const char *b);

/* strcmp() for qsort() and bsearch() on an array of strings. */
int gjc_text_compare_items(const void *a, const void *b);

#define GJC_BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* The length of the byte order mark that a span starts with, or 0. */
static inline size_t gjc_text_bom_length(const char *text, size_t length)
{
    const size_t size = strlen(GJC_BYTE_ORDER_MARK);
    return length >= size && memcmp(text, GJC_BYTE_ORDER_MARK, size) == 0 ? size : 0;
}

static inline bool gjc_text_has_utf16_bom(const char *text, size_t length)
{
    return length >= 2 && (memcmp(text, "\xFF\xFE", 2) == 0 || memcmp(text, "\xFE\xFF", 2) == 0);
}

/* Accepts one or more decimal digits, and nothing else, that fit. */
bool gjc_text_to_uint64(const char *text, size_t length, uint64_t *value);

/* Narrows a span by the white space that JavaScript's trim() removes, a byte order mark included. */
void gjc_text_trim(const char **text, size_t *length);
bool gjc_code_point_is_space(int32_t code_point);

/* Orders UTF-8 strings as JavaScript does, by UTF-16 code units. */
int gjc_text_compare_utf16(const char *a, const char *b);

/* The length of the longest prefix that is valid UTF-8. */
size_t gjc_utf8_prefix(const char *text, size_t length);
bool gjc_utf8_is_valid(const char *text, size_t length);

/* Refuses more than `limit` bytes, and what is not UTF-8. `what` is the text's name in messages. */
gjc_status gjc_text_check(const char *text, const char *what, size_t limit, gjc_error **error);

/* Adds bytes as text: one that is not UTF-8 becomes U+FFFD. */
void gjc_buffer_add_as_utf8(gjc_buffer *buffer, const char *text, size_t length);

/* Writes 2 * size lowercase digits and a NUL. */
void gjc_hex_encode(const void *bytes, size_t size, char *hex);

/* Reads exactly 2 * size digits of either case. */
bool gjc_hex_decode(const char *hex, size_t size, uint8_t *bytes);

/* Writes an even number of random digits, 64 at most, and a NUL. Gives 0 or a failure. */
gjc_os_result gjc_hex_random(char *hex, size_t digits);

#define GJC_UUID_SIZE 37

/* Writes a random UUID of version 4, and a NUL. Gives 0 or a failure. */
gjc_os_result gjc_uuid_random(char uuid[GJC_UUID_SIZE]);

#endif
