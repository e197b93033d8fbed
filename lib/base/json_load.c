/* jansson 2.14 aborts on two kinds of input, and this file keeps both from it.
 *
 * A decimal point: jansson swaps it for a locale's, which may be another thread's or have several bytes. So
 * 1.5 is given as 15e-1.
 *
 * A token for which memory runs out: jansson goes on with bytes missing. So it is given ["<filler>",<text>],
 * where the filler is longer than any token, and the input ends inside the filler if errno shows a failure.
 */
#include "base/json_load.h"

#include "base/json_number.h"
#include "base/json_outline.h"
#include "base/text.h"
#include "os/rounding.h"

#include <errno.h>
#include <string.h>

/* Far past any double, and far from overflowing. */
#define EXPONENT_MAX INT64_C(1000000000000)
/* For the exponent that a number gains, and the character after a token. */
#define TOKEN_SLACK 16

static bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

/* Gives the point of a token that is a valid number with a fraction, or NULL. */
static const char *find_point(const char *token, const char *end)
{
    token += *token == '-';
    if (token == end || !is_digit(*token) || !is_digit(end[-1]))
        return NULL;
    const char *point = memchr(token, '.', (size_t)(end - token));
    return point && is_digit(point[1]) && (*token != '0' || point == token + 1) ? point : NULL;
}

static void add_without_point(gjc_buffer *out, const char *next, const char *point, const char *end)
{
    if (*next == '-')
        gjc_buffer_add_char(out, *next++);
    const char *fraction = point + 1;
    const char *fraction_end = fraction;
    while (fraction_end < end && is_digit(*fraction_end))
        fraction_end++;
    if (*next != '0')
        gjc_buffer_add(out, next, (size_t)(point - next));
    while (*next == '0' && *fraction == '0' && fraction + 1 < fraction_end)
        fraction++;
    gjc_buffer_add(out, fraction, (size_t)(fraction_end - fraction));

    int64_t exponent = 0;
    for (next = fraction_end; next < end && exponent < EXPONENT_MAX; next++)
        exponent = is_digit(*next) ? exponent * 10 + (*next - '0') : 0;
    const bool is_negative = fraction_end < end && fraction_end[1] == '-';
    gjc_buffer_add_char(out, 'e');
    gjc_buffer_add_integer(out, (is_negative ? -exponent : exponent) - (fraction_end - point - 1));
}

/* Adds one number with a point, or else the text up to the next such number or line. Indentation is dropped:
 * it is a third of a file of gjc's, and jansson is as slow over a space as over any other byte. */
static const char *add_piece(gjc_buffer *out, const char *start, const char *end)
{
    const char *next = gjc_json_token_end(start, end);
    const char *point = find_point(start, next);
    if (point) {
        add_without_point(out, start, point, next);
        return next;
    }
    while (next < end && next[-1] != '\n') {
        const bool is_number = *next == '-' || is_digit(*next);
        const char *after = is_number || *next == '"' ? gjc_json_token_end(next, end) : next + 1;
        if (is_number && find_point(next, after))
            break;
        next = after;
    }
    gjc_buffer_add(out, start, (size_t)(next - start));
    return next < end && next[-1] == '\n' && *next == ' ' ? gjc_json_token_end(next, end) : next;
}

/* Writes what follows the filler. Stops once that has `limit` bytes, and gives the matching place in the
 * text, which is how the position of a fault is traced back. */
static const char *rewrite(gjc_buffer *out, const char *next, const char *value_end, const char *end,
                           size_t limit)
{
    gjc_buffer_set_length(out, 0);
    gjc_buffer_add_text(out, "\",");
    while (next < end && out->length < limit) {
        const size_t room = limit - out->length;
        const char *piece = next;
        next = add_piece(out, piece, value_end && piece < value_end ? value_end : end);
        if (out->length > limit && room < (size_t)(next - piece))
            return piece + room;
        if (value_end && next == value_end)
            gjc_buffer_add_char(out, ']');
    }
    return next;
}

struct feed {
    size_t head_length; /* of the bracket, the quote and the filler */
    const gjc_buffer *rest;
    size_t fed;
    bool ran_out_of_memory;
};

/* The head is given by itself, so jansson has collected all of it when it asks for the rest. */
static size_t give(void *room, size_t size, void *context)
{
    struct feed *feed = context;
    if (feed->fed == feed->head_length && (feed->ran_out_of_memory |= errno == ENOMEM))
        return 0;
    const bool is_head = feed->fed < feed->head_length;
    const size_t left = feed->head_length + (is_head ? 0 : feed->rest->length) - feed->fed;
    size = left < size ? left : size;
    if (is_head)
        memset(room, 'x', size);
    else
        memcpy(room, feed->rest->data + (feed->fed - feed->head_length), size);
    for (size_t i = feed->fed; i < 2 && i < feed->fed + size; i++)
        ((char *)room)[i - feed->fed] = "[\""[i];
    feed->fed += size;
    return size;
}

static gjc_status locate(json_error_t *problem, const char *text, const char *fault)
{
    problem->line = 1;
    problem->column = 0;
    for (; text < fault; text++) {
        problem->line += *text == '\n';
        problem->column = *text == '\n' ? 0 : problem->column + ((*text & 0xC0) != 0x80);
    }
    return GJC_ERR_CORRUPT;
}

static gjc_status refuse(json_error_t *problem, const char *words, const char *text, const char *fault)
{
    *problem = (json_error_t){0};
    memcpy(problem->text, words, strlen(words));
    return locate(problem, text, fault);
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
    gjc_json_outline outline;
    gjc_json_outline_make(&outline, text, end);
    if (outline.longest_token == 0)
        return refuse(problem, "it is empty", text, end);
    if (outline.depth > GJC_JSON_DEPTH_MAX)
        return GJC_ERR_LIMIT;
    GJC_AUTO_BUFFER rest = {0};
    (void)gjc_buffer_reserve(&rest, length + TOKEN_SLACK);
    (void)rewrite(&rest, text, outline.value_end, end, SIZE_MAX);
    if (rest.failed)
        return GJC_ERR_NO_MEMORY;

    /* No failure can be seen at the filler's closing quote, so the filler ends well away from a round size.
     */
    const size_t head_length = ((outline.longest_token + TOKEN_SLACK) | 7) + 4;
    GJC_OS_ROUND_TO_NEAREST();
    struct feed feed;
    json_t *loaded;
    /* malloc() may leave ENOMEM behind when its second way of getting memory worked, and it keeps that. */
    int tries = 2;
    do {
        feed = (struct feed){.head_length = head_length, .rest = &rest};
        errno = 0;
        loaded = json_load_callback(give, &feed, flags | JSON_ALLOW_NUL, problem);
    } while (feed.ran_out_of_memory && --tries > 0);
    if (loaded) {
        *value = json_incref(json_array_get(loaded, 1));
        json_decref(loaded);
        return GJC_OK;
    }
    /* jansson reports a failed allocation as a bad token, or not at all, and that must not read as damage. */
    if (feed.ran_out_of_memory || errno == ENOMEM || problem->text[0] == '\0')
        return GJC_ERR_NO_MEMORY;
    const size_t position = (size_t)problem->position - head_length;
    return locate(problem, text, rewrite(&rest, text, outline.value_end, end, position));
}
