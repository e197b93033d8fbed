/* Looking at YAML's source, at the lines and columns that libyaml reports, for what its events leave out. */
#ifndef GJC_SKILLS_CURSOR_H
#define GJC_SKILLS_CURSOR_H

#include <stdbool.h>
#include <stddef.h>

/* It only moves forward, so all calls on one text cost one pass. Lines and columns count from 0. */
typedef struct gjc_cursor {
    const char *at;
    const char *end;
    size_t line;
    size_t column;
} gjc_cursor;

/* A quick test, which does not move. */
bool gjc_cursor_may_meet_comment(const gjc_cursor *cursor);

/* Moves to that place. Gives its first byte, or 0 at the end. */
char gjc_cursor_move_to(gjc_cursor *cursor, size_t line, size_t column);

/* Whether " #" follows that place, or a colon there; and if so, whether on the same line. */
bool gjc_cursor_precedes_comment(gjc_cursor *cursor, size_t line, size_t column, bool *is_on_line);

/* The first line after `first`, up to `last`, that has text and no indentation, counting from 1; or 0. */
size_t gjc_cursor_find_unindented(gjc_cursor *cursor, size_t first, size_t last);

#endif
