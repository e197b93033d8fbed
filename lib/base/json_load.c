/* jansson's token buffer may grow only in a string that is watched; json_outline.h says why. If another token
 * needs room, jansson is fed ["<filler>",<the text>], and the filler is such a string. */
#include "base/json_load.h"

#include "base/json_outline.h"
#include "base/text.h"

#include <errno.h>
#include <string.h>

struct part {
    const char *text; /* NULL for the filler */
    size_t length;
    bool is_watched;
    size_t start; /* as jansson counts, once it has been reached */
};

struct feed {
    size_t count;
    size_t current;
    size_t fed;
    size_t text_part;
    size_t closing_part; /* 0 if there is none */
    bool is_starved;
    struct part parts[2 * GJC_COUNT((gjc_json_outline){0}.watched) + 6];
};

static void add_part(struct feed *feed, const char *text, size_t length, bool is_watched)
{
    feed->parts[feed->count++] = (struct part){text, length, is_watched, 0};
}

static void plan(struct feed *feed, const gjc_json_outline *outline, const char *text, const char *end)
{
    feed->count = feed->current = feed->fed = feed->closing_part = 0;
    feed->is_starved = false;
    const bool has_filler = outline->buffer_needed > GJC_JSON_FIRST_BUFFER;
    if (has_filler) {
        add_part(feed, "[\"", 2, false);
        add_part(feed, NULL, outline->buffer_needed / 2 - 1, true);
        add_part(feed, "\",", 2, false);
    }
    feed->text_part = feed->count;
    for (const gjc_json_span *string = outline->watched; string < outline->watched + outline->watched_count;
         string++) {
        add_part(feed, text, (size_t)(string->text - text), false);
        add_part(feed, string->text, string->length, true);
        text = string->text + string->length;
    }
    if (has_filler && outline->value_end) {
        add_part(feed, text, (size_t)(outline->value_end - text), false);
        feed->closing_part = feed->count;
        add_part(feed, "]", 1, false);
        text = outline->value_end;
    }
    add_part(feed, text, (size_t)(end - text), false);
}

/* Indentation is a third of a file of gjc's, and jansson is as slow over a space as over any other byte. No
 * string holds a line break, so the spaces after one mean nothing. */
static size_t take_line(struct part *part, char *room, size_t size)
{
    size_t length = part->length < size ? part->length : size;
    if (!part->text) {
        memset(room, 'x', length);
        part->length -= length;
        return length;
    }
    const char *end = part->text + part->length;
    const char *line_break = memchr(part->text, '\n', length);
    length = line_break ? (size_t)(line_break + 1 - part->text) : length;
    memcpy(room, part->text, length);
    part->text = line_break ? gjc_json_after_spaces(line_break + 1, end) : part->text + length;
    part->length = (size_t)(end - part->text);
    return length;
}

/* It gives of one part at a time, so when jansson comes back it has collected all of that. */
static size_t give(void *room, size_t size, void *context)
{
    struct feed *feed = context;
    struct part *part = &feed->parts[feed->current];
    while (part->length == 0) {
        feed->is_starved |= part->is_watched && errno == ENOMEM;
        if (feed->is_starved || feed->current + 1 == feed->count)
            return 0;
        part = &feed->parts[++feed->current];
        part->start = feed->fed;
        errno = 0;
    }
    size_t filled = 0;
    while (filled < size && part->length > 0)
        filled += take_line(part, (char *)room + filled, size - filled);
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
            text = gjc_json_after_spaces(line, end);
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

/* The bracket that jansson missed is ours. What it found instead is quoted in a few bytes, and stays. */
static void reword_for_scalar(json_error_t *problem)
{
    static const char theirs[] = "']' expected";
    static const char ours[] = "end of file expected";
    if (!gjc_text_starts_with(problem->text, theirs))
        return;
    const char *found = problem->text + strlen(theirs);
    memmove(problem->text + strlen(ours), found, strlen(found) + 1);
    memcpy(problem->text, ours, sizeof ours - 1);
}

gjc_status gjc_json_load(const char *text, size_t length, size_t flags, json_t **value, json_error_t *problem)
{
    text = text ? text : "";
    const char *end = text + length;
    text += gjc_text_mark_length(text, length);
    /* jansson passes over a NUL byte that follows a number or a word. */
    const char *nul = memchr(text, '\0', (size_t)(end - text));
    if (nul)
        return refuse(problem, "it has a NUL byte", text, nul + 1);
    const char *first = text;
    while (first < end && (*first == ' ' || *first == '\t' || *first == '\r' || *first == '\n'))
        first++;
    if (first == end)
        return refuse(problem, "it is empty", text, end);
    gjc_json_outline outline;
    gjc_json_outline_make(&outline, first, end);
    if (outline.depth > GJC_JSON_DEPTH_MAX)
        return GJC_ERR_LIMIT;

    struct feed feed;
    json_t *loaded;
    /* malloc() may leave ENOMEM behind when its second way of getting memory worked, and it keeps that. */
    int tries = 2;
    do {
        plan(&feed, &outline, text, end);
        errno = 0;
        loaded = json_load_callback(give, &feed, flags | JSON_DECODE_ANY | JSON_ALLOW_NUL, problem);
    } while (feed.is_starved && --tries > 0);
    if (loaded) {
        *value = json_incref(feed.text_part > 0 ? json_array_get(loaded, 1) : loaded);
        json_decref(loaded);
        return GJC_OK;
    }
    /* jansson reports a failed allocation as a bad token, or not at all, and that must not read as damage. */
    if (errno == ENOMEM || problem->text[0] == '\0')
        return GJC_ERR_NO_MEMORY;

    const size_t position = (size_t)problem->position;
    const bool is_past_closing = feed.closing_part > 0 && feed.current >= feed.closing_part &&
                                 position > feed.parts[feed.closing_part].start;
    locate(problem, text, end, position - feed.parts[feed.text_part].start - is_past_closing);
    if (*first != '[' && *first != '{')
        reword_for_scalar(problem);
    return GJC_ERR_CORRUPT;
}
