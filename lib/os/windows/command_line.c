#include "os/windows/command_line.h"

#include "os/windows/text.h"

#include <string.h>

#define LONGEST_SCRIPT_LINE 8191 /* cmd's */
#define BLANKS " \t"

struct line {
    wchar_t *text;
    size_t length;
    gjc_os_result result;
};

static void add(struct line *line, const char *text, size_t length)
{
    if (line->result < 0)
        return;
    const gjc_os_result added =
        gjc_win_widen(text, length, line->text + line->length, GJC_WIN_LINE_ROOM - line->length);
    line->length += added > 0 ? (size_t)added : 0;
    line->result = added < 0 ? added : 0;
}

static void add_text(struct line *line, const char *text)
{
    add(line, text, strlen(text));
}

static void add_plainly(struct line *line, const char *argument, bool is_quoted)
{
    add(line, "\"", is_quoted);
    add_text(line, argument);
    add(line, "\"", is_quoted);
}

/* Backslashes are special only before a quotation mark, where they count half. */
static void add_escaped(struct line *line, const char *rest)
{
    add_text(line, "\"");
    while (*rest) {
        const size_t backslashes = strspn(rest, "\\");
        add(line, rest, backslashes);
        if (rest[backslashes] == '"' || rest[backslashes] == '\0')
            add(line, rest, backslashes);
        rest += backslashes;
        const size_t plain = *rest == '"' ? 1 : strcspn(rest, "\\\"");
        add(line, "\\", *rest == '"');
        add(line, rest, plain);
        rest += plain;
    }
    add_text(line, "\"");
}

/* Some programs expand patterns that are not quoted, and those of MSYS2 also heed single quotes. */
static bool needs_quotes(const char *argument)
{
    return !*argument || strpbrk(argument, BLANKS "\n\r\v\"'*?[{~");
}

gjc_os_result gjc_win_join_arguments(const char *const *arguments, wchar_t text[GJC_WIN_LINE_ROOM])
{
    text[0] = L'\0';
    struct line line = {text, 0, strchr(arguments[0], '"') ? GJC_WIN_FAILURE(ERROR_BAD_ARGUMENTS) : 0};
    add_plainly(&line, arguments[0], needs_quotes(arguments[0]));
    while (*++arguments) {
        add_text(&line, " ");
        if (needs_quotes(*arguments))
            add_escaped(&line, *arguments);
        else
            add_text(&line, *arguments);
    }
    return line.result;
}

/* Inside quotes, cmd still expands %NAME%, a script may expand !NAME!, and a line's end ends the command. A
 * backslash before the closing quote would undo it for a program that the script passes its arguments on to.
 */
static void add_for_script(struct line *line, const char *argument, bool is_quoted)
{
    is_quoted = is_quoted || !*argument;
    for (const char *at = argument; *at; at++) {
        if (strchr("\"%!", *at) || ((unsigned char)*at < ' ' && *at != '\t'))
            line->result = GJC_WIN_FAILURE(ERROR_BAD_ARGUMENTS);
        is_quoted = is_quoted || (unsigned char)*at >= 0x7F || strchr(BLANKS "&|<>^(),;='`*?[]{}~", *at);
    }
    if (is_quoted && gjc_win_ends_with(argument, "\\"))
        line->result = GJC_WIN_FAILURE(ERROR_BAD_ARGUMENTS);
    add_plainly(line, argument, is_quoted);
}

gjc_os_result gjc_win_join_for_script(const char *script, const char *const *arguments,
                                      wchar_t text[GJC_WIN_LINE_ROOM])
{
    text[0] = L'\0';
    struct line line = {text, 0, 0};
    add_text(&line, "cmd.exe /d /e:on /v:off /s /c \"");
    add_for_script(&line, script, true);
    while (*++arguments) {
        add_text(&line, " ");
        add_for_script(&line, *arguments, false);
    }
    add_text(&line, "\"");
    return line.result == 0 && line.length > LONGEST_SCRIPT_LINE ? GJC_OS_FAILURE(GJC_OS_NAME_TOO_LONG)
                                                                 : line.result;
}

/* Moves one argument from *from to `to`, which is not ahead of it, and gives its end. */
static char *split_one(const char **from, char *to, bool is_first)
{
    const char *at = *from;
    for (bool is_quoted = false; *at && (is_quoted || !strchr(BLANKS, *at));) {
        const size_t backslashes = is_first ? 0 : strspn(at, "\\");
        const bool is_before_quote = at[backslashes] == '"';
        const size_t kept = is_before_quote ? backslashes / 2 : backslashes;
        memset(to, '\\', kept);
        to += kept;
        at += backslashes;
        if (!is_before_quote && backslashes > 0)
            continue;
        if (!is_before_quote || backslashes % 2 == 1)
            *to++ = *at;
        else if (is_quoted && !is_first && at[1] == '"')
            *to++ = *at++;
        else
            is_quoted = !is_quoted;
        at++;
    }
    *from = at + strspn(at, BLANKS);
    return to;
}

size_t gjc_win_split_arguments(char *line)
{
    char *to = line;
    for (const char *from = line; *from;) {
        to = split_one(&from, to, to == line);
        *to++ = '\0';
    }
    return (size_t)(to - line);
}
