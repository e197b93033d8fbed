/* JSON with comments, as gjc reads a settings.json. */
#ifndef GJC_SKILLS_JSON_COMMENTS_H
#define GJC_SKILLS_JSON_COMMENTS_H

#include <stddef.h>

/* Overwrites comments and trailing commas with spaces. Line breaks stay, so a parser's errors still name the
 * right line. A comment that is never closed is left for the parser to refuse. */
void gjc_json_blank_comments(char *text, size_t length);

#endif
