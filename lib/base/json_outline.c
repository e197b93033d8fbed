#include "base/json_outline.h"

#include <string.h>

const char *gjc_json_closing_quote(const char *next, const char *end)
{
    for (; (next = memchr(next, '"', (size_t)(end - next))) != NULL; next++) {
        const char *escapes = next;
        while (escapes[-1] == '\\')
            escapes--;
        if ((next - escapes) % 2 == 0)
            break;
    }
    return next;
}

static const char *after_range(const char *next, const char *end, char low, char high)
{
    while (next < end && *next >= low && *next <= high)
        next++;
    return next;
}

static const char *after_number(const char *next, const char *end)
{
    next = after_range(next, end, '0', '9');
    if (next < end && *next == '.')
        next = after_range(next + 1, end, '0', '9');
    if (next == end || (*next != 'e' && *next != 'E'))
        return next;
    next++;
    return after_range(next + (next < end && (*next == '+' || *next == '-')), end, '0', '9');
}

static bool is_letter(char byte)
{
    return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z');
}

static inline const char *token_end(const char *next, const char *end)
{
    const char first = *next++;
    if (first == '"') {
        const char *quote = gjc_json_closing_quote(next, end);
        return quote ? quote + 1 : end;
    }
    if (first == ' ')
        return after_range(next, end, ' ', ' ');
    if (first == '-' || (first >= '0' && first <= '9'))
        return after_number(next, end);
    while (is_letter(first) && next < end && is_letter(*next))
        next++;
    return next;
}

const char *gjc_json_token_end(const char *next, const char *end)
{
    return token_end(next, end);
}

void gjc_json_outline_make(gjc_json_outline *outline, const char *text, const char *end)
{
    *outline = (gjc_json_outline){0};
    size_t depth = 0;
    for (const char *token = text, *next; token < end; token = next) {
        next = token_end(token, end);
        if (*token == ' ' || *token == '\n' || *token == '\t' || *token == '\r')
            continue;
        if ((size_t)(next - token) > outline->longest_token)
            outline->longest_token = (size_t)(next - token);
        if (*token == '[' || *token == '{')
            outline->depth = ++depth > outline->depth ? depth : outline->depth;
        else if ((*token == ']' || *token == '}') && depth > 0)
            depth--;
        if (depth > 0 || outline->value_end)
            continue;
        if (*token == '"' ? gjc_json_closing_quote(token + 1, end) != NULL : (*token & 0x80) == 0)
            outline->value_end = next;
    }
}
