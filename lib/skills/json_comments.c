#include "skills/json_comments.h"

#include "base/json_token.h"
#include "os/path.h"

#include <stdbool.h>
#include <string.h>

static bool is_line_break(char byte)
{
    return byte == '\n' || byte == '\r';
}

/* Gives the byte after the comment that opens at `at`, or NULL if it is no whole comment. */
static char *skip_comment(char *at, const char *end)
{
    if (end - at >= 2 && at[1] == GJC_FORMAT_SLASH) {
        while (at < end && !is_line_break(*at))
            at++;
        return at;
    }
    char *close = end - at >= 2 && at[1] == '*' ? memmem(at + 2, (size_t)(end - at - 2), "*/", 2) : NULL;
    return close ? close + 2 : NULL;
}

void gjc_json_blank_comments(char *text, size_t length)
{
    char *comma = NULL; /* the last token, if it is a comma after a value */
    bool follows_value = false;
    for (char *at = text, *end = text + length; at < end;) {
        if (*at == GJC_FORMAT_SLASH) {
            const char *after = skip_comment(at, end);
            if (!after)
                return;
            for (; at < after; at++)
                if (!is_line_break(*at))
                    *at = ' ';
        } else if (gjc_json_is_space(*at)) {
            at++;
        } else {
            if (comma && (*at == ']' || *at == '}'))
                *comma = ' ';
            comma = *at == ',' && follows_value ? at : NULL;
            follows_value = !strchr("[{,:", *at);
            at += *at == '"' ? gjc_json_string_end(at, end) - at : 1;
        }
    }
}
