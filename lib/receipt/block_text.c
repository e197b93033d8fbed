#include "receipt/block_text.h"

#include "base/error.h"
#include "base/text.h"

struct line {
    size_t start;
    size_t length; /* without LF or CRLF */
    size_t next;
    size_t number;
};

/* Start with all zeros. */
static bool next_line(const char *text, size_t length, struct line *line)
{
    line->start = line->number++ == 0 ? gjc_text_bom_length(text, length) : line->next;
    if (line->start >= length)
        return false;
    const char *feed = memchr(text + line->start, '\n', length - line->start);
    line->next = feed ? (size_t)(feed + 1 - text) : length;
    line->length = line->next - line->start - (feed != NULL);
    while (line->length > 0 && text[line->start + line->length - 1] == '\r')
        line->length--;
    return true;
}

/* A marker may have been indented, or have got blanks at its end. */
static bool is_marker(const char *text, const struct line *line, const char *marker)
{
    const char *start = text + line->start;
    size_t length = line->length;
    gjc_text_trim(&start, &length);
    return length == strlen(marker) && memcmp(start, marker, length) == 0;
}

static bool has_control(const char *text)
{
    for (; *text; text++)
        if ((unsigned char)*text < ' ' || *text == 0x7F)
            return true;
    return false;
}

bool gjc_block_is_comment(const char *comment)
{
    const size_t length = comment ? strlen(comment) : 0;
    if (length == 0 || length > GJC_BLOCK_COMMENT_MAX || comment[0] == ' ' || comment[length - 1] == ' ')
        return false;
    for (size_t i = 0; i < length; i++)
        if (comment[i] < ' ' || comment[i] > '~')
            return false;
    return true;
}

gjc_status gjc_block_markers_make(const char *name, const char *comment, gjc_block_markers *markers,
                                  gjc_error **error)
{
    const int opening = (int)strcspn(comment, " ");
    const char *closing = comment + opening;
    GJC_REQUIRE_THAT(!has_control(name) && !(*closing && strstr(name, closing + 1)), error,
                     "a block's markers show the receipt's name, so that cannot have a control character or "
                     "the end of a comment");
    markers->begin = gjc_text_format("%.*s >>> %s >>>%s", opening, comment, name, closing);
    markers->end = gjc_text_format("%.*s <<< %s <<<%s", opening, comment, name, closing);
    return markers->begin && markers->end ? GJC_OK : gjc_fail_memory(error);
}

void gjc_block_markers_clear(gjc_block_markers *markers)
{
    gjc_os_free(markers->begin);
    gjc_os_free(markers->end);
}

/* Why the bytes are not lines of text, or NULL. */
static const char *find_obstacle(const char *text, size_t length)
{
    if (length == 0)
        return NULL;
    if (gjc_text_has_utf16_bom(text, length))
        return "is in UTF-16 or UTF-32; save it as UTF-8";
    if (memchr(text, '\0', length))
        return "has NUL bytes, as UTF-16 and binary files do; save it as UTF-8";
    return memchr(text, '\r', length) && !memchr(text, '\n', length)
               ? "ends its lines with CR alone; save it with LF or CRLF"
               : NULL;
}

gjc_status gjc_block_make_body(const gjc_block_markers *markers, const char *text, size_t length,
                               gjc_buffer *body, gjc_error **error)
{
    const char *obstacle = find_obstacle(text, length);
    GJC_REQUIRE_THAT(!obstacle, error, "the block's text %s", obstacle);
    for (struct line line = {0}; next_line(text, length, &line);) {
        GJC_REQUIRE_THAT(!is_marker(text, &line, markers->begin) && !is_marker(text, &line, markers->end),
                         error, "line %zu of the block's text is one of its markers; leave those out",
                         line.number);
        gjc_buffer_add(body, text + line.start, line.length);
        gjc_buffer_add_char(body, '\n');
    }
    if (body->failed)
        return gjc_fail_memory(error);
    GJC_REQUIRE_THAT(body->length > 0 && body->data[strspn(body->data, " \t\n")], error,
                     "the block's text is empty; an uninstall takes a block out");
    return GJC_OK;
}

gjc_status gjc_block_find(const gjc_block_markers *markers, const gjc_buffer *file, const char *path,
                          gjc_block_span *span, gjc_error **error)
{
    const char *text = file->data;
    const char *obstacle = find_obstacle(text, file->length);
    if (obstacle)
        return gjc_fail(error, GJC_ERR_UNSUPPORTED, path, "%s %s", path, obstacle);
    *span = (gjc_block_span){.start = file->length, .end = file->length};
    size_t first_line = 0;
    gjc_sha256 hash;
    gjc_sha256_begin(&hash);
    for (struct line line = {0}; next_line(text, file->length, &line);) {
        const bool is_inside = first_line > 0 && !span->is_found;
        if (is_marker(text, &line, markers->begin)) {
            if (first_line > 0)
                return gjc_fail(error, GJC_ERR_CORRUPT, path,
                                "%s has the marker '%s' twice, at lines %zu and %zu", path, markers->begin,
                                first_line, line.number);
            first_line = line.number;
            span->start = line.start;
        } else if (is_marker(text, &line, markers->end)) {
            if (!is_inside)
                return gjc_fail(error, GJC_ERR_CORRUPT, path,
                                "%s has the marker '%s' at line %zu, where no block has begun", path,
                                markers->end, line.number);
            span->is_found = true;
            span->end = line.next;
        } else if (is_inside) {
            gjc_sha256_add(&hash, text + line.start, line.length);
            gjc_sha256_add(&hash, "\n", 1);
        }
    }
    if (first_line > 0 && !span->is_found)
        return gjc_fail(error, GJC_ERR_CORRUPT, path, "%s lacks the marker '%s' for the block at line %zu",
                        path, markers->end, first_line);
    if (span->is_found)
        gjc_sha256_finish(&hash, span->sha256);
    return GJC_OK;
}

static bool needs_newline(const gjc_buffer *file)
{
    return file->length > gjc_text_bom_length(file->data, file->length) &&
           file->data[file->length - 1] != '\n';
}

/* Gives "" if there is no line before `end`. */
static void hash_line_before(const gjc_buffer *file, size_t end, char sha256[GJC_SHA256_HEX_SIZE])
{
    struct line last = {0};
    for (struct line line = {0}; next_line(file->data, end, &line);)
        last = line;
    memset(sha256, 0, GJC_SHA256_HEX_SIZE);
    if (last.number > 0)
        gjc_sha256_hex(file->data + last.start, last.length, sha256);
}

void gjc_block_hash_open_line(const gjc_buffer *file, char sha256[GJC_SHA256_HEX_SIZE])
{
    hash_line_before(file, needs_newline(file) ? file->length : 0, sha256);
}

/* That of the last line before `end` that has one. */
static const char *line_end_before(const gjc_buffer *file, size_t end)
{
    const char *feed = gjc_text_find_last(file->data, end, '\n');
    return feed && feed > file->data && feed[-1] == '\r' ? "\r\n" : "\n";
}

static void add_part(gjc_buffer *result, const gjc_buffer *file, size_t start, size_t end)
{
    if (start < end)
        gjc_buffer_add(result, file->data + start, end - start);
}

void gjc_block_write(const gjc_block_markers *markers, const gjc_buffer *file, const gjc_block_span *span,
                     const gjc_buffer *body, gjc_buffer *result)
{
    const char *line_end = line_end_before(file, span->end);
    add_part(result, file, 0, span->start);
    /* A line that ends in CR gets a whole CRLF, so that cutting the block out cannot take the user's CR. */
    if (!span->is_found && needs_newline(file))
        gjc_buffer_add_text(result, file->data[file->length - 1] == '\r' ? "\r\n" : line_end);
    gjc_buffer_format(result, "%s%s", markers->begin, line_end);
    for (size_t start = 0, length; start < body->length; start += length + 1) {
        length = strcspn(body->data + start, "\n");
        add_part(result, body, start, start + length);
        gjc_buffer_add_text(result, line_end);
    }
    gjc_buffer_format(result, "%s%s", markers->end, line_end);
    add_part(result, file, span->end, file->length);
}

void gjc_block_cut(const gjc_buffer *file, const gjc_block_span *span, const char *ended_line_sha256,
                   gjc_buffer *result)
{
    size_t start = span->start;
    char before[GJC_SHA256_HEX_SIZE];
    hash_line_before(file, start, before);
    /* If lines follow the block, that line end must stay to keep them apart from the one before. */
    if (*before && strcmp(before, ended_line_sha256) == 0 && span->end == file->length)
        start -= strlen(line_end_before(file, start));
    add_part(result, file, 0, start);
    add_part(result, file, span->end, file->length);
}
