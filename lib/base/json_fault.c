#include "base/json_fault.h"

#include "base/json_token.h"
#include "base/text.h"

/* The top six bits of the UTF-16 code unit that a \u escape at `next` gives, or 0. */
static unsigned escaped_unit_kind(const char *next, const char *end)
{
    uint8_t unit[2];
    return end - next >= 6 && memcmp(next, "\\u", 2) == 0 && gjc_hex_decode(next + 2, 2, unit)
               ? unit[0] & 0xFCu
               : 0;
}

static bool has_unpaired_surrogate(const char *next, const char *end)
{
    while (next < end) {
        const unsigned kind = escaped_unit_kind(next, end);
        if (kind == 0xDC || (kind == 0xD8 && escaped_unit_kind(next + 6, end) != 0xDC))
            return true;
        next += kind == 0xD8 ? 12 : *next == '\\' && next + 1 < end ? 2 : 1;
    }
    return false;
}

/* What people put in JSON by hand. */
static const char *common_mistake(const char *token, const char *end)
{
    static const char *const mistakes[][2] = {
        {"//", "JSON has no comments"},
        {"/*", "JSON has no comments"},
        {"#", "JSON has no comments"},
        {"NaN", "JSON has no NaN or Infinity"},
        {"Infinity", "JSON has no NaN or Infinity"},
        {"-Infinity", "JSON has no NaN or Infinity"},
        {"`", "it is in a Markdown fence"},
        {"'", "JSON needs straight double quotes"},
        {"\xE2\x80\x9C", "JSON needs straight double quotes"},
        {"\xC2\xA0", "it has a no-break space"},
    };
    for (size_t i = 0; i < GJC_COUNT(mistakes); i++) {
        const size_t length = strlen(mistakes[i][0]);
        if ((size_t)(end - token) >= length && memcmp(token, mistakes[i][0], length) == 0)
            return mistakes[i][1];
    }
    return NULL;
}

/* Whether jansson stopped at the last byte of an escape that is not valid, and not at a closing quote. */
static bool ends_in_escape(const char *next, const char *stop)
{
    while (next < stop) {
        const ptrdiff_t length = *next != '\\' ? 1 : next + 1 < stop && next[1] == 'u' ? 6 : 2;
        if (length > 1 && stop - next <= length)
            return true;
        next += length;
    }
    return false;
}

/* `previous` is the first byte of the token before, and `stop` is where jansson stopped reading. */
static gjc_json_fault explain_token(char previous, const char *token, const char *stop, const char *end)
{
    const char *mistake = common_mistake(token, end);
    if (mistake)
        return (gjc_json_fault){mistake, false};
    if (*token == '"') {
        if (stop < end && (unsigned char)*stop < ' ' && !gjc_json_is_closed(token, stop))
            return (gjc_json_fault){"a string has a line break or another control character", false};
        if (ends_in_escape(token, stop))
            return (gjc_json_fault){"a string has an invalid escape", false};
        if (has_unpaired_surrogate(token, stop))
            return (gjc_json_fault){"an unpaired surrogate", true};
    }
    if (previous == ',' && (*token == ']' || *token == '}'))
        return (gjc_json_fault){"JSON allows no comma before a closing bracket", false};
    const bool follows_value = previous && !strchr("[{,:", previous);
    return (gjc_json_fault){follows_value ? "a comma, a colon, a closing bracket or the end was expected"
                                          : "a value or a quoted key was expected",
                            false};
}

gjc_json_fault gjc_json_explain_fault(const char *text, size_t length, const json_error_t *problem)
{
    const char *end = text + length;
    text += gjc_text_bom_length(text, length);
    if (memchr(text, '\0', (size_t)(end - text)))
        return (gjc_json_fault){"it has a NUL byte", false};
    const char *stop = text + problem->position;
    const char *token = NULL;
    char previous = '\0';
    for (const char *next = text; next < stop; next = gjc_json_token_end(next, end)) {
        if (gjc_json_is_space(*next) || (token && (*next & 0xC0) == 0x80))
            continue;
        if (token)
            previous = *token;
        token = next;
    }
    const enum json_error_code code = json_error_code(problem);
    if (code == json_error_invalid_utf8)
        return (gjc_json_fault){"it is not valid UTF-8", false};
    if (!token)
        return (gjc_json_fault){"it is empty", false};
    if (code == json_error_premature_end_of_input)
        return (gjc_json_fault){"it ends too early", false};
    if (code == json_error_null_byte_in_key)
        return (gjc_json_fault){"a key has a NUL character", true};
    if (code == json_error_numeric_overflow)
        return (gjc_json_fault){"a number is too large", true};
    return explain_token(previous, token, stop, end);
}
