/* Checking a caller's JSON in one pass and no memory. jansson can only build a tree, which takes longer than
 * the write and can take 80 times the text's size. This accepts just what gjc_json_parse() can read later. */
#include "store/handle.h"

#include "base/text.h"

/* A number with no exponent and fewer digits than this cannot pass a double's range. */
#define SAFE_DIGITS 300

struct scan {
    const char *at;
    const char *end;
    gjc_status status;
    const char *problem;
};

static bool stop(struct scan *scan, gjc_status status, const char *problem)
{
    scan->status = status;
    scan->problem = problem;
    return false;
}

static bool expected(struct scan *scan, const char *problem)
{
    static const char *const habits[][2] = {
        {"//", "JSON has no comments"},         {"/*", "JSON has no comments"},
        {"```", "it is in a Markdown fence"},   {"'", "JSON needs double quotes"},
        {"NaN", "JSON has no NaN or Infinity"}, {"Infinity", "JSON has no NaN or Infinity"},
    };
    const size_t left = (size_t)(scan->end - scan->at);
    for (size_t i = 0; i < GJC_COUNT(habits); i++)
        if (left >= strlen(habits[i][0]) && memcmp(scan->at, habits[i][0], strlen(habits[i][0])) == 0)
            problem = habits[i][1];
    return stop(scan, GJC_ERR_INVALID, left > 0 ? problem : "it ends too soon");
}

static bool take(struct scan *scan, char byte)
{
    const bool is_next = scan->at < scan->end && *scan->at == byte;
    scan->at += is_next;
    return is_next;
}

static bool take_word(struct scan *scan, const char *word)
{
    const bool is_next =
        (size_t)(scan->end - scan->at) >= strlen(word) && memcmp(scan->at, word, strlen(word)) == 0;
    scan->at += is_next ? strlen(word) : 0;
    return is_next;
}

static void skip_space(struct scan *scan)
{
    const char *at = scan->at;
    while (at < scan->end && *at <= ' ' && (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t'))
        at++;
    scan->at = at;
}

static bool take_digits(struct scan *scan)
{
    const char *start = scan->at;
    const char *at = start;
    while (at < scan->end && *at >= '0' && *at <= '9')
        at++;
    scan->at = at;
    return at > start || expected(scan, "a digit is missing");
}

static bool scan_number(struct scan *scan)
{
    const char *start = scan->at;
    take(scan, '-');
    if ((!take(scan, '0') && !take_digits(scan)) || (take(scan, '.') && !take_digits(scan)))
        return false;
    bool may_overflow = false;
    if (take(scan, 'e') || take(scan, 'E')) {
        may_overflow = !take(scan, '-');
        if (may_overflow)
            take(scan, '+');
        if (!take_digits(scan))
            return false;
    }
    if (!may_overflow && scan->at - start < SAFE_DIGITS)
        return true;
    GJC_AUTO_JSON number = NULL;
    const gjc_status status = gjc_json_parse(start, (size_t)(scan->at - start), NULL, &number, NULL);
    return status == GJC_OK || stop(scan, status, "a number is beyond a double's range");
}

/* Gives -1 unless four hex digits follow. */
static int32_t take_code_unit(struct scan *scan)
{
    uint8_t bytes[2];
    if (scan->end - scan->at < 4 || !gjc_hex_decode(scan->at, sizeof bytes, bytes))
        return -1;
    scan->at += 4;
    return bytes[0] << 8 | bytes[1];
}

static bool scan_escape(struct scan *scan, bool is_name)
{
    if (scan->at < scan->end && *scan->at && strchr("\"\\/bfnrt", *scan->at))
        return take(scan, *scan->at);
    const int32_t unit = take(scan, 'u') ? take_code_unit(scan) : -1;
    if (unit < 0)
        return expected(scan, "an escape is malformed");
    if (unit == 0 && is_name)
        return stop(scan, GJC_ERR_UNSUPPORTED, "a field's name has \\u0000");
    if (unit < 0xD800 || unit > 0xDFFF)
        return true;
    const int32_t low = unit < 0xDC00 && take_word(scan, "\\u") ? take_code_unit(scan) : -1;
    return (low >= 0xDC00 && low <= 0xDFFF) || stop(scan, GJC_ERR_UNSUPPORTED, "a surrogate is unpaired");
}

/* After the opening quote. */
static bool scan_string(struct scan *scan, bool is_name)
{
    for (;;) {
        const char *at = scan->at;
        while (at < scan->end && *at != '"' && *at != '\\' && (unsigned char)*at >= ' ')
            at++;
        scan->at = at;
        if (take(scan, '"'))
            return true;
        if (!take(scan, '\\'))
            return expected(scan, "a string has a line break or another control character");
        if (!scan_escape(scan, is_name))
            return false;
    }
}

static bool scan_name(struct scan *scan)
{
    if (!take(scan, '"'))
        return expected(scan, "a name in double quotes is missing");
    if (!scan_string(scan, true))
        return false;
    skip_space(scan);
    return take(scan, ':') || expected(scan, "a ':' is missing");
}

static bool scan_value(struct scan *scan, int depth);

/* After the opening bracket or brace. */
static bool scan_members(struct scan *scan, char closer, int depth)
{
    if (depth > GJC_JSON_DEPTH_MAX)
        return stop(scan, GJC_ERR_LIMIT, "it nests deeper than the limit of 256 levels");
    skip_space(scan);
    if (take(scan, closer))
        return true;
    do {
        skip_space(scan);
        if (scan->at < scan->end && *scan->at == closer)
            return expected(scan, "JSON allows no ',' after the last item");
        if ((closer == '}' && !scan_name(scan)) || !scan_value(scan, depth))
            return false;
        skip_space(scan);
    } while (take(scan, ','));
    return take(scan, closer) ||
           expected(scan, closer == '}' ? "a ',' or '}' is missing" : "a ',' or ']' is missing");
}

static bool scan_value(struct scan *scan, int depth)
{
    skip_space(scan);
    if (take(scan, '"'))
        return scan_string(scan, false);
    if (take(scan, '{'))
        return scan_members(scan, '}', depth + 1);
    if (take(scan, '['))
        return scan_members(scan, ']', depth + 1);
    if (scan->at < scan->end && (*scan->at == '-' || (*scan->at >= '0' && *scan->at <= '9')))
        return scan_number(scan);
    return take_word(scan, "true") || take_word(scan, "false") || take_word(scan, "null") ||
           expected(scan, "a value is missing");
}

/* Like gjc_json_parse(), it quotes nothing of the text, which may hold a secret. */
static gjc_status fail_scan(const struct scan *scan, const char *text, gjc_error **error)
{
    if (scan->status == GJC_ERR_NO_MEMORY)
        return gjc_fail_memory(error);
    size_t line = 1;
    size_t column = 1;
    for (; text < scan->at; text++) {
        line += *text == '\n';
        column = *text == '\n' ? 1 : column + ((*text & 0xC0) != 0x80);
    }
    gjc_error_make(error, scan->status, 0, NULL, "the text %s at line %zu, column %zu: %s",
                   scan->status == GJC_ERR_INVALID ? "is not valid JSON" : "cannot be stored", line, column,
                   scan->problem);
    gjc_buffer details = {0};
    gjc_buffer_format(&details, "{\"line\":%zu,\"column\":%zu}", line, column);
    gjc_error_set_details(error, &details);
    return scan->status;
}

gjc_status gjc_store_check_value(const char **value, size_t *size, gjc_error **error)
{
    if (*size > GJC_STORE_VALUE_MAX)
        return gjc_fail(error, GJC_ERR_LIMIT, NULL, "the JSON text is larger than the limit of 16 MiB");
    struct scan scan = {.at = *value, .end = *value + *size};
    take_word(&scan, "\xEF\xBB\xBF");
    const char *text = scan.at;
    const size_t length = (size_t)(scan.end - text);
    const size_t valid = gjc_utf8_prefix(text, length);
    if (valid < length || (length >= 2 && !text[0] != !text[1])) {
        scan.at += valid < length ? valid : 0;
        stop(&scan, GJC_ERR_INVALID, "it is not encoded as UTF-8; save UTF-16 or other text as UTF-8");
    } else if (scan_value(&scan, 0)) {
        skip_space(&scan);
        if (scan.at < scan.end)
            expected(&scan, "more follows the value");
    }
    if (scan.status != GJC_OK)
        return fail_scan(&scan, text, error);
    *value = text;
    *size = length;
    return GJC_OK;
}
