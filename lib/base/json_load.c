/* jansson 2.13 and 2.14 abort on two kinds of input. One pass over the text keeps both from it.
 *
 * A decimal point: jansson swaps it for a locale's, which may be another thread's or have several bytes. So
 * 1.5 is given as 15e-1.
 *
 * A token for which memory runs out: jansson ignores the failure and goes on with bytes missing. That is
 * harmless inside a string, if the input then stops before the closing quote. So only strings may make its
 * token buffer grow, and errno is checked before each of them ends. If another token would make it grow, the
 * text is given as ["<a longer string>",<text>].
 *
 * This relies on one undocumented fact, which test_json_load.c checks: the token buffer never shrinks, and
 * grows only when a token's length reaches a power of two, from 16 upwards. */
#include "base/json_load.h"

#include "base/json_number.h"
#include "base/json_token.h"
#include "base/text.h"
#include "os/rounding.h"
#include "os/system.h"

#include <errno.h>

#define FIRST_GROWTH 16
/* Far past any double, and far from overflowing. */
#define EXPONENT_MAX INT64_C(1000000000000)

/* jansson is given `copy`, then the text from `rest` on. Most texts need no change, and are not copied. */
struct input {
    gjc_buffer copy;
    const char *rest;
    const char *end;
    size_t next_growth;  /* a shorter token needs no more memory */
    size_t unsafe_token; /* the length of the longest token that needs the leading string, or 0 */
    /* The offsets of the opening and the closing quote of each string that makes the buffer grow. */
    size_t *stops;
    size_t stop_count;
    size_t next_stop;
    size_t given;
    bool is_too_deep;
    bool ran_out_of_memory;
};

/* Without a seed, jansson reads a device when it makes its first object, and all other threads wait for that.
 * They would wait for ever after a pthread_cancel() or a fork at that moment. A host's earlier seed stays. */
__attribute__((constructor)) static void seed_jansson(void)
{
    const uint64_t now = (uint64_t)gjc_os_monotonic_ns();
    json_object_seed((uint32_t)(now ^ (uintptr_t)&now >> 4) | 1U);
}

static size_t offset_of(const struct input *input, const char *place)
{
    return input->copy.length + (size_t)(place - input->rest);
}

/* Leaves out the text from `start` to `end`. What is added to the copy next takes its place. */
static void cut(struct input *input, const char *start, const char *end)
{
    gjc_buffer_add(&input->copy, input->rest, (size_t)(start - input->rest));
    input->rest = end;
}

static void watch_string(struct input *input, size_t offset, size_t length)
{
    input->stops[input->stop_count++] = offset;
    input->stops[input->stop_count++] = offset + length - 1;
    while (input->next_growth <= length)
        input->next_growth *= 2;
}

/* A failure at the closing quote would be seen too late, and so would one at a control character. */
static bool can_watch(const char *string, size_t length)
{
    bool has_control = false;
    for (size_t i = 0; i < length; i++)
        has_control |= (unsigned char)string[i] < ' ';
    return !has_control && (length & (length - 1)) != 0;
}

static void add_without_point(gjc_buffer *out, const char *next, const char *point, const char *end)
{
    if (*next == '-')
        gjc_buffer_add_char(out, *next++);
    const char *fraction = point + 1;
    const char *fraction_end = gjc_json_digits_end(fraction, end);
    if (*next != '0')
        gjc_buffer_add(out, next, (size_t)(point - next));
    while (*next == '0' && *fraction == '0' && fraction + 1 < fraction_end)
        fraction++;
    gjc_buffer_add(out, fraction, (size_t)(fraction_end - fraction));

    int64_t exponent = 0;
    for (next = fraction_end; next < end && exponent < EXPONENT_MAX; next++)
        exponent = gjc_json_is_digit(*next) ? exponent * 10 + (*next - '0') : 0;
    const bool is_negative = fraction_end < end && fraction_end[1] == '-';
    gjc_buffer_add_char(out, 'e');
    gjc_buffer_add_integer(out, (is_negative ? -exponent : exponent) - (fraction_end - point - 1));
}

/* An invalid number stays as it is: jansson refuses it before converting it. */
static void rewrite_number(struct input *input, const char *start, const char *end, size_t flags)
{
    const bool is_negative = *start == '-';
    const char *digits = start + is_negative;
    const char *after = gjc_json_digits_end(digits, end);
    uint64_t size;
    if (after == digits || !gjc_json_is_digit(end[-1]) || (*digits == '0' && after > digits + 1))
        return;
    if (after < end && *after == '.' && gjc_json_is_digit(after[1])) {
        cut(input, start, end);
        add_without_point(&input->copy, start, after, end);
    } else if (after == end && (flags & GJC_JSON_ROUND_HUGE_INTEGERS) &&
               (!gjc_text_to_uint64(digits, (size_t)(end - digits), &size) ||
                size > (uint64_t)INT64_MAX + is_negative)) {
        cut(input, end, end);
        gjc_buffer_add_text(&input->copy, "e0");
    }
}

static void add_leading_string(struct input *input, size_t length)
{
    char *room = gjc_buffer_reserve(&input->copy, length + 2);
    if (!room)
        return;
    memset(room, 'x', length);
    room[0] = '[';
    room[1] = room[length] = '"';
    room[length + 1] = ',';
    gjc_buffer_set_length(&input->copy, length + 2);
    watch_string(input, 1, length);
}

/* The pass. `leading` is the length of the leading string with its quotes, or 0 for none. It ends at the
 * offset `limit` of the input and gives the matching place in the text, which traces a fault back. */
static const char *prepare(struct input *input, const char *text, size_t flags, size_t leading, size_t limit)
{
    const char *end = input->end;
    gjc_buffer_clear(&input->copy);
    *input = (struct input){.rest = text, .end = end, .next_growth = FIRST_GROWTH, .stops = input->stops};
    if (leading)
        add_leading_string(input, leading);
    bool needs_bracket = leading > 0;
    size_t depth = 0;
    for (const char *token = text, *next; token < end; token = next) {
        next = token + 1;
        if (*token == ',' || *token == ':' || *token == ' ' || *token == '\t' || *token == '\r')
            continue;
        const size_t offset = offset_of(input, token);
        if (offset >= limit)
            break;
        if (*token == '"') {
            next = gjc_json_string_end(token, end);
            const size_t length = (size_t)(next - token);
            if (length >= input->next_growth && can_watch(token, length))
                watch_string(input, offset, length);
            else if (length >= input->next_growth && length > input->unsafe_token)
                input->unsafe_token = length;
        } else if (*token == '[' || *token == '{') {
            input->is_too_deep |= ++depth > GJC_JSON_DEPTH_MAX;
        } else if (*token == ']' || *token == '}') {
            depth -= depth > 0;
        } else if (*token == '\n') {
            /* Indentation is a third of a file of gjc's, and jansson is slow over every byte. */
            while (next < end && *next == ' ')
                next++;
            if (next > token + 1 && next < end)
                cut(input, token + 1, next);
            continue;
        } else {
            next = gjc_json_token_end(token, end);
            if (*token == '-' || gjc_json_is_digit(*token))
                rewrite_number(input, token, next, flags);
            /* jansson also collects the byte after a number or a word. */
            const size_t length = offset_of(input, next) - offset + 1;
            if (length >= input->next_growth && length > input->unsafe_token)
                input->unsafe_token = length;
        }
        /* The bracket must not land inside an unfinished string or a character of several bytes. */
        if (needs_bracket && depth == 0 && offset_of(input, next) < limit && !(*token & 0x80) &&
            (*token != '"' || gjc_json_is_closed(token, next))) {
            needs_bracket = false;
            cut(input, next, next);
            gjc_buffer_add_char(&input->copy, ']');
        }
    }
    const size_t past_copy = limit > input->copy.length ? limit - input->copy.length : 0;
    return past_copy < (size_t)(end - input->rest) ? input->rest + past_copy : end;
}

/* jansson asks for more only when it has used all that it was given. */
static size_t give(void *room, size_t size, void *context)
{
    struct input *input = context;
    if (input->next_stop < input->stop_count && input->given == input->stops[input->next_stop]) {
        const bool is_closing_quote = input->next_stop++ % 2;
        input->ran_out_of_memory |= is_closing_quote && errno == ENOMEM;
        errno = 0;
    }
    if (input->ran_out_of_memory)
        return 0;
    const bool is_copy = input->given < input->copy.length;
    size_t until = is_copy ? input->copy.length : offset_of(input, input->end);
    if (input->next_stop < input->stop_count && input->stops[input->next_stop] < until)
        until = input->stops[input->next_stop];
    size = until - input->given < size ? until - input->given : size;
    memcpy(room,
           is_copy ? input->copy.data + input->given : input->rest + (input->given - input->copy.length),
           size);
    input->given += size;
    return size;
}

static gjc_status parse(struct input *input, size_t flags, json_t **value, json_error_t *problem)
{
    GJC_OS_ROUND_TO_NEAREST();
    flags = (flags & ~GJC_JSON_ROUND_HUGE_INTEGERS) | JSON_DECODE_ANY | JSON_ALLOW_NUL;
    /* malloc() may leave ENOMEM behind when its second way of getting memory worked, so try twice. */
    int tries = 2;
    do {
        input->given = input->next_stop = 0;
        input->ran_out_of_memory = false;
        errno = 0;
        *value = json_load_callback(give, input, flags, problem);
    } while (input->ran_out_of_memory && --tries > 0);
    if (*value)
        return GJC_OK;
    /* jansson reports a failed allocation as a bad token, or not at all, and that must not read as damage. */
    return input->ran_out_of_memory || errno == ENOMEM || !problem->text[0] ? GJC_ERR_NO_MEMORY
                                                                            : GJC_ERR_CORRUPT;
}

static gjc_status locate(json_error_t *problem, const char *text, const char *fault)
{
    problem->position = (int)(fault - text);
    problem->line = 1;
    problem->column = 0;
    for (; text < fault; text++) {
        problem->line += *text == '\n';
        problem->column = *text == '\n' ? 0 : problem->column + ((*text & 0xC0) != 0x80);
    }
    return GJC_ERR_CORRUPT;
}

gjc_status gjc_json_load(const char *text, size_t length, size_t flags, json_t **value, json_error_t *problem)
{
    text = text ? text : "";
    size_t stops[sizeof(size_t) * 8 * 2]; /* each watched string at least doubles `next_growth` */
    struct input input = {.end = text + length, .stops = stops};
    text += gjc_text_bom_length(text, length);
    /* jansson passes over a NUL byte that follows a number or a word. */
    const char *nul = memchr(text, '\0', (size_t)(input.end - text));
    if (nul) {
        *problem = (json_error_t){0};
        return locate(problem, text, nul + 1);
    }
    (void)prepare(&input, text, flags, 0, SIZE_MAX);
    const size_t leading = input.unsafe_token ? input.unsafe_token | 1 : 0; /* odd, so no power of two */
    if (leading)
        (void)prepare(&input, text, flags, leading, SIZE_MAX);

    GJC_AUTO_JSON loaded = NULL;
    gjc_status status = input.is_too_deep   ? GJC_ERR_LIMIT
                        : input.copy.failed ? GJC_ERR_NO_MEMORY
                                            : parse(&input, flags, &loaded, problem);
    if (status == GJC_OK)
        *value = leading ? json_incref(json_array_get(loaded, 1)) : GJC_TAKE(loaded);
    if (status == GJC_ERR_CORRUPT) {
        const char *fault = prepare(&input, text, flags, leading, (size_t)problem->position);
        status = input.copy.failed ? GJC_ERR_NO_MEMORY : locate(problem, text, fault);
    }
    gjc_buffer_clear(&input.copy);
    return status;
}
