#include "skills/fence.h"

#include "base/text.h"

enum line_kind {
    OTHER_LINE,
    FENCE_LINE,
    CUT_LINE
};

/* Only a whole line is judged: "---" at the end of what was read may go on. */
static enum line_kind classify_line(const char *line, const char *end, bool is_whole, const char **next)
{
    const char *at = line;
    while (at < end && at - line < 3 && *at == '-')
        at++;
    const bool has_dashes = at - line == 3;
    while (has_dashes && at < end && (*at == ' ' || *at == '\t'))
        at++;
    if (!is_whole && (at == end || (has_dashes && *at == '\r' && at + 1 == end)))
        return CUT_LINE;
    if (!has_dashes || (at < end && *at != '\n' && *at != '\r'))
        return OTHER_LINE;
    at += at < end && *at == '\r';
    at += at < end && *at == '\n';
    *next = at;
    return FENCE_LINE;
}

static bool is_utf16(const char *content, size_t length)
{
    return gjc_text_has_utf16_bom(content, length) ||
           (length >= 2 && (memcmp(content, "-\0", 2) == 0 || memcmp(content, "\0-", 2) == 0));
}

/* Gives the first line that is not blank, or the end. */
static const char *skip_blank_lines(const char *line, const char *end)
{
    for (const char *at = line; at < end; at++) {
        if (*at == '\n' || *at == '\r')
            line = at + 1;
        else if (*at != ' ' && *at != '\t')
            return line;
    }
    return end;
}

enum gjc_fence_result gjc_fence_find(const char *content, size_t length, bool is_whole, gjc_fence *fence)
{
    if (is_utf16(content, length))
        return GJC_FENCE_UTF16;
    const enum gjc_fence_result if_cut = length >= GJC_FENCE_MAX ? GJC_FENCE_TOO_LARGE : GJC_FENCE_NEEDS_MORE;
    is_whole = is_whole && length <= GJC_FENCE_MAX;
    if (!is_whole && length < 3)
        return if_cut;
    const char *end = content + (length < GJC_FENCE_MAX ? length : GJC_FENCE_MAX);
    const char *opening = skip_blank_lines(content + gjc_text_bom_length(content, length), end);

    const char *yaml = NULL;
    enum line_kind kind = classify_line(opening, end, is_whole, &yaml);
    if (kind != FENCE_LINE)
        return kind == CUT_LINE ? if_cut : GJC_FENCE_ABSENT;

    const char *line = yaml;
    const char *body = NULL;
    while ((kind = classify_line(line, end, is_whole, &body)) == OTHER_LINE) {
        /* Lines end as the opening one does: with LF, or with a CR alone. */
        const char *line_end = memchr(line, yaml[-1] == '\r' ? '\r' : '\n', (size_t)(end - line));
        if (!line_end)
            return is_whole ? GJC_FENCE_UNCLOSED : if_cut;
        line = line_end + 1;
        line += line < end && *line_end == '\r' && *line == '\n';
    }
    if (kind == CUT_LINE)
        return if_cut;
    *fence = (gjc_fence){.opening = (size_t)(opening - content),
                         .yaml = (size_t)(yaml - content),
                         .yaml_length = (size_t)(line - yaml),
                         .body = (size_t)(body - content)};
    return GJC_FENCE_FOUND;
}

static bool resembles_fence(const char *text, const char *end)
{
    return memmem(text, (size_t)(end - text), "---", 3) ||
           memmem(text, (size_t)(end - text), "\u2014", strlen("\u2014"));
}

const char *gjc_fence_advice(const char *content, size_t length, enum gjc_fence_result found)
{
    if (length == 0)
        return "";
    const char *end = content + length;
    const char *first = skip_blank_lines(content, end);
    const char *second = first;
    while (second < end && *second != '\n' && *second != '\r')
        second++;
    if (memmem(first, (size_t)(second - first), "```", 3))
        return "; remove the Markdown code fence";
    return (found == GJC_FENCE_ABSENT ? resembles_fence(first, second) : resembles_fence(second, end))
               ? "; that must be three hyphens alone, with no indentation or invisible character"
               : "";
}

bool gjc_fence_split(const char *content, size_t length, bool is_whole, gjc_fence *fence)
{
    const enum gjc_fence_result found =
        length > 0 ? gjc_fence_find(content, length, is_whole, fence) : GJC_FENCE_ABSENT;
    if (found == GJC_FENCE_ABSENT)
        *fence = (gjc_fence){.body = gjc_text_bom_length(content, length)};
    return found == GJC_FENCE_FOUND || found == GJC_FENCE_ABSENT;
}

gjc_os_result gjc_fence_read(gjc_os_handle fd, gjc_buffer *content)
{
    ptrdiff_t count = 1;
    while (count > 0 && content->length <= GJC_FENCE_MAX) {
        const size_t wanted = GJC_FENCE_MAX + 1 - content->length;
        char *room = gjc_buffer_reserve(content, wanted);
        count = room ? gjc_os_read(fd, room, wanted) : GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
        if (count >= 0)
            gjc_buffer_set_length(content, content->length + (size_t)count);
    }
    return count < 0 ? (gjc_os_result)count : 0;
}
