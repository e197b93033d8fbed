/* Where the tokens of a JSON text end. The answers are right up to the text's first fault. These functions
 * run for every token, so they are inline. */
#ifndef GJC_BASE_JSON_TOKEN_H
#define GJC_BASE_JSON_TOKEN_H

#include <stdbool.h>
#include <string.h>

static inline bool gjc_json_is_space(char byte)
{
    return byte == ' ' || byte == '\n' || byte == '\t' || byte == '\r';
}

static inline bool gjc_json_is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

static inline bool gjc_json_is_letter(char byte)
{
    return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z');
}

static inline const char *gjc_json_digits_end(const char *next, const char *end)
{
    while (next < end && gjc_json_is_digit(*next))
        next++;
    return next;
}

/* `next` is at the opening quote. Gives what follows the closing quote, or `end` if there is none. */
static inline const char *gjc_json_string_end(const char *next, const char *end)
{
    while ((next = memchr(next + 1, '"', (size_t)(end - next - 1))) != NULL) {
        const char *escapes = next;
        while (escapes[-1] == '\\')
            escapes--;
        if ((next - escapes) % 2 == 0)
            return next + 1;
    }
    return end;
}

/* Whether the string token from `start` to `end` has its closing quote. */
static inline bool gjc_json_is_closed(const char *start, const char *end)
{
    const char *next = start + 1;
    while (next < end && *next != '"')
        next += *next == '\\' && next + 1 < end ? 2 : 1;
    return next < end;
}

/* The number may be incomplete, as "1.5e" is. */
static inline const char *gjc_json_number_end(const char *next, const char *end)
{
    next = gjc_json_digits_end(next + 1, end);
    if (next < end && *next == '.')
        next = gjc_json_digits_end(next + 1, end);
    if (next == end || (*next != 'e' && *next != 'E'))
        return next;
    next++;
    return gjc_json_digits_end(next + (next < end && (*next == '+' || *next == '-')), end);
}

/* The end of the string, number, word or single other byte that starts at `next`. */
static inline const char *gjc_json_token_end(const char *next, const char *end)
{
    if (*next == '"')
        return gjc_json_string_end(next, end);
    if (*next == '-' || gjc_json_is_digit(*next))
        return gjc_json_number_end(next, end);
    if (gjc_json_is_letter(*next++))
        while (next < end && gjc_json_is_letter(*next))
            next++;
    return next;
}

#endif
