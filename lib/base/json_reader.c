#include "base/json_reader.h"

#include "base/error.h"
#include "base/text.h"

#include <math.h>

/* Gives the quote that ends the string whose content starts at `next`, or NULL. */
static const char *end_of_string(const char *next, const char *end)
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

static const char *after_spaces(const char *next, const char *end)
{
    while (end - next >= 4 && memcmp(next, "    ", 4) == 0)
        next += 4;
    while (next < end && *next == ' ')
        next++;
    return next;
}

static bool is_too_deep(const char *text, size_t length)
{
    if (length <= GJC_JSON_DEPTH_MAX)
        return false;
    size_t depth = 0;
    for (const char *next = text, *end = text + length; next < end; next++) {
        if (*next == '\n') {
            next = after_spaces(next + 1, end) - 1;
        } else if (*next == '"') {
            if (!(next = end_of_string(next + 1, end)))
                break;
        } else if (*next == '[' || *next == '{') {
            if (++depth > GJC_JSON_DEPTH_MAX)
                return true;
        } else if ((*next == ']' || *next == '}') && depth > 0) {
            depth--;
        }
    }
    return false;
}

struct unread {
    const char *next;
    const char *end;
};

/* Indentation is a third of a file of gjc's, and jansson is as slow over a space as over any other byte. No
 * string holds a line break, so the spaces after one mean nothing. */
static size_t feed_without_indentation(void *room, size_t size, void *context)
{
    struct unread *text = context;
    size_t filled = 0;
    while (filled < size && text->next < text->end) {
        const size_t left = (size_t)(text->end - text->next);
        const size_t most = left < size - filled ? left : size - filled;
        const char *line_break = memchr(text->next, '\n', most);
        const size_t length = line_break ? (size_t)(line_break + 1 - text->next) : most;
        memcpy((char *)room + filled, text->next, length);
        filled += length;
        text->next = line_break ? after_spaces(line_break + 1, text->end) : text->next + length;
    }
    return filled;
}

static bool is_utf16(const char *text, size_t length)
{
    return length >= 2 && (memcmp(text, "\xFF\xFE", 2) == 0 || memcmp(text, "\xFE\xFF", 2) == 0 ||
                           (text[0] == '\0') != (text[1] == '\0'));
}

/* What people put in JSON by hand, told from the end of jansson's own words. */
static const char *likely_cause(const char *words)
{
    static const char *const causes[][2] = {
        {" near '/'", "JSON has no comments"},
        {" near '#'", "JSON has no comments"},
        {" near '`'", "it is in a Markdown fence"},
        {" near '''", "JSON needs straight double quotes"},
        {" near '\xE2\x80\x9C'", "JSON needs straight double quotes"},
        {" near '\xC2\xA0'", "it has a no-break space"},
        {"string or '}' expected near '}'", "JSON allows no comma before a closing bracket"},
        {"unexpected token near ']'", "JSON allows no comma before a closing bracket"},
    };
    for (size_t i = 0; i < GJC_COUNT(causes); i++)
        if (gjc_text_ends_with(words, causes[i][0]))
            return causes[i][1];
    return NULL;
}

static gjc_status fail_parse(json_error_t *problem, const char *path, const char *subject, gjc_error **error)
{
    const enum json_error_code code = json_error_code(problem);
    const bool lone_surrogate = gjc_text_starts_with(problem->text, "invalid Unicode '");
    const bool is_json =
        lone_surrogate || code == json_error_null_byte_in_key || code == json_error_numeric_overflow;
    const gjc_status status = is_json ? GJC_ERR_UNSUPPORTED : path ? GJC_ERR_CORRUPT : GJC_ERR_INVALID;

    const char *cause = lone_surrogate ? "an unpaired surrogate" : likely_cause(problem->text);
    char *quotation = strstr(problem->text, " near '");
    if (quotation)
        *quotation = '\0';
    gjc_error_make(error, status, 0, path, "%s %s at line %d, column %d: %s", subject,
                   is_json ? "has JSON that cannot be represented" : "is not valid JSON", problem->line,
                   problem->column, cause ? cause : problem->text);
    gjc_buffer details = {0};
    gjc_buffer_format(&details, "{\"line\":%d,\"column\":%d}", problem->line, problem->column);
    gjc_error_set_details(error, &details);
    return status;
}

gjc_status gjc_json_parse(const char *text, size_t length, const char *path, json_t **value,
                          gjc_error **error)
{
    const char *subject = path ? path : "the text";
    if (is_utf16(text, length))
        return gjc_fail(error, path ? GJC_ERR_CORRUPT : GJC_ERR_INVALID, path,
                        "%s is encoded as UTF-16; save it as UTF-8", subject);
    if (length >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0) {
        text += 3;
        length -= 3;
    }
    if (is_too_deep(text, length))
        return gjc_fail(error, GJC_ERR_LIMIT, path, "%s nests deeper than the limit of %d levels", subject,
                        GJC_JSON_DEPTH_MAX);

    const size_t flags = JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL;
    json_error_t problem;
    text = text ? text : "";
    errno = 0;
    json_t *parsed =
        json_load_callback(feed_without_indentation, &(struct unread){text, text + length}, flags, &problem);
    /* Only the text as it is gives the true column. */
    if (!parsed && errno != ENOMEM && problem.line > 1)
        parsed = json_loadb(text, length, flags, &problem);
    /* jansson passes over a NUL byte that follows a number or a word. */
    const char *nul = parsed ? memchr(text, '\0', length) : NULL;
    if (nul) {
        json_decref(parsed);
        problem = (json_error_t){.line = 1, .column = 1, .text = "it has a NUL byte"};
        for (; text < nul; text++) {
            problem.line += *text == '\n';
            problem.column = *text == '\n' ? 1 : problem.column + 1;
        }
        return fail_parse(&problem, path, subject, error);
    }
    if (parsed) {
        *value = parsed;
        return GJC_OK;
    }
    /* jansson reports a failed allocation as a bad token, or not at all, and that must not read as damage. */
    if (errno == ENOMEM || problem.text[0] == '\0')
        return gjc_fail_memory(error);
    if (length == 0)
        memcpy(problem.text, "it is empty", sizeof "it is empty");
    return fail_parse(&problem, path, subject, error);
}

const char *gjc_json_as_text(const json_t *value)
{
    const char *text = json_string_value(value);
    return text && strlen(text) == json_string_length(value) ? text : NULL;
}

const char *gjc_member_text(const json_t *object, const char *key)
{
    return gjc_json_as_text(json_object_get(object, key));
}

bool gjc_member_is(const json_t *object, const char *key, const char *text)
{
    const char *member = gjc_member_text(object, key);
    return member && text && strcmp(member, text) == 0;
}

bool gjc_json_as_integer(const json_t *value, int64_t *integer)
{
    const double number = json_number_value(value);
    if (!json_is_number(value) || number < (double)-GJC_JSON_SAFE_INTEGER ||
        number > (double)GJC_JSON_SAFE_INTEGER || islessgreater(number, (double)(int64_t)number))
        return false;
    *integer = (int64_t)number;
    return true;
}

bool gjc_json_as_uint64(const json_t *value, uint64_t *integer)
{
    return gjc_text_to_uint64(json_string_value(value), json_string_length(value), integer);
}

bool gjc_json_as_int64(const json_t *value, int64_t *integer)
{
    const char *text = gjc_json_as_text(value);
    if (!text)
        return false;
    const size_t sign = text[0] == '-';
    uint64_t magnitude;
    if (!gjc_text_to_uint64(text + sign, strlen(text) - sign, &magnitude) ||
        magnitude > (uint64_t)INT64_MAX + sign)
        return false;
    *integer = (int64_t)(sign ? 0 - magnitude : magnitude);
    return true;
}

bool gjc_json_as_path(const json_t *value, gjc_buffer *path)
{
    const char *text = json_string_value(value);
    if (!text)
        return false;
    for (const char *end = text + json_string_length(value);; text += 3) {
        gjc_buffer_add_text(path, text);
        text += strlen(text);
        if (text == end)
            return true;
        uint8_t byte;
        if (!gjc_hex_decode(text + 1, 1, &byte) || byte < 0x80)
            return false;
        gjc_buffer_add(path, &byte, 1);
    }
}
