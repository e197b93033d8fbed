#include "skills/cursor.h"

#include <string.h>

/* Passes one character, and counts lines and columns as libyaml does. */
static void step(gjc_cursor *cursor)
{
    const char *start = cursor->at++;
    while (cursor->at < cursor->end && (*cursor->at & 0xC0) == 0x80)
        cursor->at++;
    const size_t size = (size_t)(cursor->at - start);
    const bool ends_line =
        *start == '\n' || (*start == '\r' && (cursor->at == cursor->end || *cursor->at != '\n')) ||
        (size == 2 && memcmp(start, "\xC2\x85", 2) == 0) ||
        (size == 3 && (memcmp(start, "\u2028", 3) == 0 || memcmp(start, "\u2029", 3) == 0));
    cursor->line += ends_line;
    cursor->column = ends_line ? 0 : cursor->column + 1;
}

size_t gjc_cursor_find_unindented(gjc_cursor *cursor, size_t first, size_t last)
{
    size_t found = 0;
    while (cursor->line < last && cursor->at < cursor->end) {
        step(cursor);
        const char *at = cursor->at;
        if (cursor->column == 0 && cursor->line > first && at < cursor->end && strchr("\r\n", at[-1]) &&
            !strchr(" \t\r\n", *at) && found == 0)
            found = cursor->line + 1;
    }
    return found;
}

/* A "#" in the first column is no part of a value, which would be indented. */
static bool is_spaced_hash(const char *at)
{
    return at[0] == '#' && (at[-1] == ' ' || at[-1] == '\t');
}

bool gjc_cursor_may_meet_comment(const gjc_cursor *cursor)
{
    const char *end = cursor->end;
    for (const char *at = cursor->at; at < end && (at = memchr(at + 1, '#', (size_t)(end - at - 1))) != NULL;)
        if (is_spaced_hash(at))
            return true;
    return false;
}

char gjc_cursor_move_to(gjc_cursor *cursor, size_t line, size_t column)
{
    while (cursor->at < cursor->end &&
           (cursor->line < line || (cursor->line == line && cursor->column < column)))
        step(cursor);
    if (cursor->at >= cursor->end)
        return '\0';
    return *cursor->at;
}

bool gjc_cursor_precedes_comment(gjc_cursor *cursor, size_t line, size_t column, bool *is_on_line)
{
    (void)gjc_cursor_move_to(cursor, line, column);
    const char *at = cursor->at;
    *is_on_line = true;
    for (bool has_colon = false; at < cursor->end && strchr(has_colon ? " \t\r\n" : " \t\r\n:", *at); at++) {
        has_colon |= *at == ':';
        *is_on_line &= *at != '\r' && *at != '\n';
    }
    return at > cursor->at && at < cursor->end && is_spaced_hash(at);
}
