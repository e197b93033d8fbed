#include "base/text.h"

#include "os/system.h"

#include <stdio.h>
#include <utf8proc.h>

char *gjc_text_copy_n(const char *text, size_t length)
{
    char *copy = gjc_os_realloc(NULL, length + 1);
    if (copy) {
        memcpy(copy, text, length);
        copy[length] = '\0';
    }
    return copy;
}

char *gjc_text_copy(const char *text)
{
    return gjc_text_copy_n(text, strlen(text));
}

char *gjc_text_format(const char *format, ...)
{
    gjc_buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    gjc_buffer_vformat(&text, format, arguments);
    va_end(arguments);
    return gjc_buffer_take(&text);
}

bool gjc_text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool gjc_text_ends_with(const char *text, const char *suffix)
{
    const size_t length = strlen(text);
    const size_t suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

bool gjc_text_starts_with_any_case(const char *text, const char *prefix)
{
    while (*prefix && gjc_ascii_lower(*text++) == gjc_ascii_lower(*prefix))
        prefix++;
    return !*prefix;
}

bool gjc_text_equals_any_case(const char *a, const char *b)
{
    return gjc_text_starts_with_any_case(a, b) && !a[strlen(b)];
}

int gjc_text_compare_items(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

bool gjc_text_to_uint64(const char *text, size_t length, uint64_t *value)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < length; i++)
        if (text[i] < '0' || text[i] > '9' || __builtin_mul_overflow(sum, 10U, &sum) ||
            __builtin_add_overflow(sum, (unsigned)(text[i] - '0'), &sum))
            return false;
    if (length > 0)
        *value = sum;
    return length > 0;
}

/* Gives the size of the first character, or 0 if it is not UTF-8. */
static size_t decode(const char *text, size_t length, int32_t *code_point)
{
    const utf8proc_ssize_t size =
        utf8proc_iterate((const utf8proc_uint8_t *)text, (utf8proc_ssize_t)length, code_point);
    return size > 0 ? (size_t)size : 0;
}

bool gjc_code_point_is_space(int32_t code_point)
{
    if (code_point < 0x80)
        return code_point == ' ' || (code_point >= '\t' && code_point <= '\r');
    return code_point == 0xFEFF || code_point == 0x2028 || code_point == 0x2029 ||
           utf8proc_category(code_point) == UTF8PROC_CATEGORY_ZS;
}

void gjc_text_trim(const char **text, size_t *length)
{
    int32_t code_point;
    for (size_t size;
         (size = decode(*text, *length, &code_point)) > 0 && gjc_code_point_is_space(code_point);) {
        *text += size;
        *length -= size;
    }
    while (*length > 0) {
        size_t size = 1;
        while (size < 3 && size < *length && ((*text)[*length - size] & 0xC0) == 0x80)
            size++;
        if (decode(*text + *length - size, size, &code_point) != size || !gjc_code_point_is_space(code_point))
            break;
        *length -= size;
    }
}

/* Byte order is code point order. UTF-16 differs only in putting U+E000 to U+FFFF after the surrogates. */
static int utf16_rank(char byte)
{
    const int value = (unsigned char)byte;
    return value == 0xEE || value == 0xEF ? value + 0x100 : value;
}

int gjc_text_compare_utf16(const char *a, const char *b)
{
    while (*a && *a == *b) {
        a++;
        b++;
    }
    return utf16_rank(*a) - utf16_rank(*b);
}

size_t gjc_utf8_prefix(const char *text, size_t length)
{
    size_t valid = 0;
    while (valid < length) {
        uint64_t word;
        if (length - valid >= sizeof word) {
            memcpy(&word, text + valid, sizeof word);
            if ((word & UINT64_C(0x8080808080808080)) == 0) {
                valid += sizeof word;
                continue;
            }
        }
        int32_t code_point;
        const size_t size = text[valid] & 0x80 ? decode(text + valid, length - valid, &code_point) : 1;
        if (size == 0)
            break;
        valid += size;
    }
    return valid;
}

bool gjc_utf8_is_valid(const char *text, size_t length)
{
    return gjc_utf8_prefix(text, length) == length;
}

void gjc_buffer_add_as_utf8(gjc_buffer *buffer, const char *text, size_t length)
{
    for (;;) {
        const size_t valid = gjc_utf8_prefix(text, length);
        gjc_buffer_add(buffer, text, valid);
        if (valid == length)
            return;
        gjc_buffer_add_text(buffer, "\xEF\xBF\xBD");
        text += valid + 1;
        length -= valid + 1;
    }
}

void gjc_hex_encode(const void *bytes, size_t size, char *hex)
{
    static const char digits[] = "0123456789abcdef";
    const uint8_t *source = bytes;
    for (size_t i = 0; i < size; i++) {
        *hex++ = digits[source[i] >> 4];
        *hex++ = digits[source[i] & 15];
    }
    *hex = '\0';
}

static int hex_value(char digit)
{
    if (digit >= '0' && digit <= '9')
        return digit - '0';
    const int lower = digit | 0x20;
    return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

bool gjc_hex_decode(const char *hex, size_t size, uint8_t *bytes)
{
    for (size_t i = 0; i < size; i++) {
        const int high = hex_value(hex[2 * i]);
        const int low = high < 0 ? -1 : hex_value(hex[2 * i + 1]);
        if (low < 0)
            return false;
        bytes[i] = (uint8_t)(high << 4 | low);
    }
    return true;
}

gjc_os_result gjc_hex_random(char *hex, size_t digits)
{
    uint8_t bytes[32];
    const gjc_os_result result =
        digits / 2 <= sizeof bytes ? gjc_os_random(bytes, digits / 2) : GJC_OS_FAILURE(GJC_OS_INVALID);
    if (result == 0)
        gjc_hex_encode(bytes, digits / 2, hex);
    return result;
}

gjc_os_result gjc_uuid_random(char uuid[GJC_UUID_SIZE])
{
    char hex[33];
    const gjc_os_result result = gjc_hex_random(hex, sizeof hex - 1);
    if (result == 0)
        snprintf(uuid, GJC_UUID_SIZE, "%.8s-%.4s-4%.3s-%c%.3s-%.12s", hex, hex + 8, hex + 13,
                 "89ab"[hex[16] & 3], hex + 17, hex + 20);
    return result;
}
