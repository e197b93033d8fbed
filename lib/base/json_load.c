/* jansson collects each token in one buffer, which doubles as needed. It ignores a failure to grow it, and
 * then drops bytes, aborts or reads past the end. So the buffer is made to grow where we can watch: jansson
 * is fed ["<filler>",<the text>], and the filler is closed only if errno shows that no allocation failed. */
#include "base/json_load.h"

#include "base/text.h"

#include <errno.h>
#include <string.h>

#define FIRST_TOKEN_BUFFER 16
#define TOKEN_OVERHANG 4 /* what may be collected after a token, and its NUL */

/* It need only be true of the text up to its first fault, where jansson stops. */
struct outline {
    const char *value_end; /* NULL if the first value never ends */
    size_t longest_token;  /* or more */
    bool is_too_deep;
};

static const char *after_run(const char *next, const char *end, const char *characters, bool of_them)
{
    while (next < end && (strchr(characters, *next) != NULL) == of_them)
        next++;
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

static size_t longer(size_t length, const char *start, const char *end)
{
    return length > (size_t)(end - start) ? length : (size_t)(end - start);
}

static struct outline outline_of(const char *text, const char *end)
{
    struct outline outline = {0};
    if (!strchr("[{\"", *text))
        outline.value_end = after_run(text, end, "[]{}\",:", false);
    size_t depth = 0;
    const char *token = text;
    for (const char *next = text; next < end;) {
        bool ends_value = false;
        switch (*next++) {
        case '"':
            if (!(next = end_of_string(next, end))) {
                next = end;
                continue;
            }
            next++;
            ends_value = depth == 0;
            break;
        case '[':
        case '{':
            outline.is_too_deep |= ++depth > GJC_JSON_DEPTH_MAX;
            break;
        case ']':
        case '}':
            ends_value = depth > 0 && --depth == 0;
            break;
        case ',':
        case ':':
        case '\n':
            break;
        default:
            continue;
        }
        if (ends_value && !outline.value_end)
            outline.value_end = next;
        outline.longest_token = longer(outline.longest_token, token, next);
        token = next = after_spaces(next, end);
    }
    outline.longest_token = longer(outline.longest_token, token, end);
    return outline;
}

/* The opening quote and the filler are just enough to double the buffer to its final size, so that the
 * closing quote, which cannot be taken back, finds room. */
static size_t filler_for(size_t longest_token)
{
    size_t half = FIRST_TOKEN_BUFFER / 2;
    while (2 * half < longest_token + TOKEN_OVERHANG)
        half *= 2;
    return half - 1;
}

enum part {
    OPENING,
    FILLER,
    SEPARATOR,
    VALUE,
    CLOSING,
    REST,
    PART_COUNT
};

struct feed {
    struct span {
        const char *text; /* NULL for the filler */
        size_t length;
    } parts[PART_COUNT];
    size_t part;
    size_t fed;
    size_t starts[PART_COUNT]; /* each part's position, as jansson counts */
    bool is_starved;
};

/* Indentation is a third of a file of gjc's, and jansson is as slow over a space as over any other byte. No
 * string holds a line break, so the spaces after one mean nothing. */
static size_t take_line(struct span *span, char *room, size_t size)
{
    size_t length = span->length < size ? span->length : size;
    if (!span->text) {
        memset(room, 'x', length);
        span->length -= length;
        return length;
    }
    const char *end = span->text + span->length;
    const char *line_break = memchr(span->text, '\n', length);
    length = line_break ? (size_t)(line_break + 1 - span->text) : length;
    memcpy(room, span->text, length);
    span->text = line_break ? after_spaces(line_break + 1, end) : span->text + length;
    span->length = (size_t)(end - span->text);
    return length;
}

static size_t give(void *room, size_t size, void *context)
{
    struct feed *feed = context;
    size_t filled = 0;
    while (filled < size && feed->part < PART_COUNT) {
        if (feed->parts[feed->part].length > 0) {
            filled += take_line(&feed->parts[feed->part], (char *)room + filled, size - filled);
            continue;
        }
        /* Once jansson comes back for more, it has collected all of the filler. */
        if (feed->part == FILLER && (filled > 0 || (feed->is_starved = errno == ENOMEM)))
            break;
        if (++feed->part < PART_COUNT)
            feed->starts[feed->part] = feed->fed + filled;
    }
    feed->fed += filled;
    return filled;
}

/* Sets the line and column that are reached after `count` bytes, of which indentation is none. */
static void locate(json_error_t *problem, const char *text, const char *end, size_t count)
{
    problem->line = 1;
    problem->column = 0;
    for (; count > 0 && text < end; count--) {
        const char *line = ++text;
        if (text[-1] == '\n') {
            text = after_spaces(line, end);
            problem->line++;
            problem->column = (int)(text - line);
        } else {
            problem->column += (text[-1] & 0xC0) != 0x80;
        }
    }
}

static gjc_status refuse(json_error_t *problem, const char *words, const char *text, const char *end)
{
    *problem = (json_error_t){0};
    memcpy(problem->text, words, strlen(words));
    locate(problem, text, end, SIZE_MAX);
    return GJC_ERR_CORRUPT;
}

gjc_status gjc_json_load(const char *text, size_t length, size_t flags, json_t **value, json_error_t *problem)
{
    text = text ? text : "";
    const char *end = text + length;
    text += length >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    /* jansson passes over a NUL byte that follows a number or a word. */
    const char *nul = memchr(text, '\0', (size_t)(end - text));
    if (nul)
        return refuse(problem, "it has a NUL byte", text, nul + 1);
    const char *first = after_run(text, end, " \t\r\n", true);
    if (first == end)
        return refuse(problem, "it is empty", text, end);
    const struct outline outline = outline_of(first, end);
    if (outline.is_too_deep)
        return GJC_ERR_LIMIT;

    const bool is_closed = outline.value_end && outline.value_end > first;
    const char *rest = is_closed ? outline.value_end : end;
    struct feed feed;
    json_t *pair;
    /* malloc() may leave ENOMEM behind when its second way of getting memory worked, and it keeps that. */
    int tries = 2;
    do {
        feed = (struct feed){.parts = {[OPENING] = {"[\"", 2},
                                       [FILLER] = {NULL, filler_for(outline.longest_token)},
                                       [SEPARATOR] = {"\",", 2},
                                       [VALUE] = {text, (size_t)(rest - text)},
                                       [CLOSING] = {"]", is_closed},
                                       [REST] = {rest, (size_t)(end - rest)}}};
        errno = 0;
        pair = json_load_callback(give, &feed, flags | JSON_ALLOW_NUL, problem);
    } while (feed.is_starved && --tries > 0);
    if (pair) {
        *value = json_incref(json_array_get(pair, 1));
        json_decref(pair);
        return GJC_OK;
    }
    /* jansson reports a failed allocation as a bad token, or not at all, and that must not read as damage. */
    if (errno == ENOMEM || problem->text[0] == '\0')
        return GJC_ERR_NO_MEMORY;

    const size_t position = (size_t)problem->position;
    const bool is_past_closing = is_closed && feed.part >= CLOSING && position > feed.starts[CLOSING];
    locate(problem, text, end, position - feed.starts[VALUE] - is_past_closing);
    if (*first != '[' && *first != '{' && gjc_text_starts_with(problem->text, "']' expected"))
        memcpy(problem->text, "end of file expected", sizeof "end of file expected");
    return GJC_ERR_CORRUPT;
}
