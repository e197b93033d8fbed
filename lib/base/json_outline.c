#include "base/json_outline.h"

#include <string.h>

const char *gjc_json_after_spaces(const char *next, const char *end)
{
    while (end - next >= 4 && memcmp(next, "    ", 4) == 0)
        next += 4;
    while (next < end && *next == ' ')
        next++;
    return next;
}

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

static void make_room(size_t *buffer, size_t length)
{
    while (*buffer <= length)
        *buffer *= 2;
}

static bool can_watch(const char *string, size_t length)
{
    bool has_control = false;
    for (size_t i = 0; i < length; i++)
        has_control |= (unsigned char)string[i] < ' ';
    const bool is_power_of_two = (length & (length - 1)) == 0;
    return !has_control && !is_power_of_two;
}

/* `buffer` is the size that the strings before it have brought about. */
static void note_string(gjc_json_outline *outline, size_t *buffer, const char *string, size_t length)
{
    if (length < *buffer)
        return;
    make_room(buffer, length);
    if (!outline->value_end && can_watch(string, length))
        outline->watched[outline->watched_count++] = (gjc_json_span){string, length - 1};
    else
        make_room(&outline->buffer_needed, length);
}

void gjc_json_outline_make(gjc_json_outline *outline, const char *text, const char *end)
{
    outline->depth = outline->watched_count = 0;
    outline->value_end = NULL;
    outline->buffer_needed = GJC_JSON_FIRST_BUFFER;
    size_t buffer = GJC_JSON_FIRST_BUFFER;
    size_t depth = 0;
    for (const char *next = text; next < end && !strchr("[]{}\",:", *next);)
        outline->value_end = ++next;

    /* A number or word lies between two marks, and jansson collects the byte after it too. */
    const char *word = text;
    for (const char *next = text; next < end;) {
        const char *mark = next++;
        bool ends_value = false;
        if (*mark == '"') {
            const char *quote = gjc_json_closing_quote(next, end);
            if (!quote)
                break;
            next = quote + 1;
            note_string(outline, &buffer, mark, (size_t)(next - mark));
            ends_value = depth == 0;
        } else if (*mark == '[' || *mark == '{') {
            outline->depth = ++depth > outline->depth ? depth : outline->depth;
        } else if (*mark == ']' || *mark == '}') {
            ends_value = depth > 0 && --depth == 0;
        } else if (*mark != ',' && *mark != ':' && *mark != '\n') {
            continue;
        }
        if (ends_value && !outline->value_end)
            outline->value_end = next;
        make_room(&outline->buffer_needed, (size_t)(mark - word) + 1);
        word = next = gjc_json_after_spaces(next, end);
    }
    make_room(&outline->buffer_needed, (size_t)(end - word) + 1);
}
