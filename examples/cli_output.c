/* What the programs print: escaped text, errors and reports. */
#include "cli.h"

#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>

static const char *program_name;
static bool in_json;
static bool has_changed;

gjc_error *cli_error;

void cli_set_output(const char *name, bool json)
{
    program_name = name;
    in_json = json;
}

void cli_reserve_standard_streams(void)
{
    /* Such a descriptor can be neither read nor written, and a command that we run finds it closed. */
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/", O_PATH | O_CLOEXEC) != fd)
            _Exit(CLI_FAILED);
}

static void do_nothing(int signal_number)
{
    (void)signal_number;
}

/* With a handler: a command that we run later would inherit SIG_IGN. */
static void survive(int signal_number)
{
    struct sigaction action;
    if (sigaction(signal_number, NULL, &action) == 0 && action.sa_handler == SIG_DFL)
        sigaction(signal_number, &(struct sigaction){.sa_handler = do_nothing, .sa_flags = SA_RESTART}, NULL);
}

void cli_mark_changed(void)
{
    has_changed = true;
    survive(SIGPIPE);
    survive(SIGXFSZ);
}

bool cli_flush(void)
{
    return fflush(stdout) == 0 && !ferror(stdout);
}

int cli_finish_output(int status)
{
    if (cli_flush())
        return status;
    if (!has_changed)
        cli_exit(status == CLI_DONE ? CLI_FAILED : status, cli_cause(), "cannot write the output: %s",
                 strerror(errno));
    if (!in_json)
        cli_note("the command was carried out, but its output was lost: %s", strerror(errno));
    return status;
}

static bool can_mislead(wchar_t character)
{
    const bool control = character < 0x20 || (character >= 0x7F && character <= 0x9F);
    return control || (character >= 0x2028 && character <= 0x202E) ||
           (character >= 0x2066 && character <= 0x2069);
}

/* With `quoted`, the escaped text is the content of a JSON string. */
__attribute__((format(printf, 3, 0))) static void print_escaped(FILE *out, bool quoted, const char *format,
                                                                va_list arguments)
{
    static locale_t utf8;
    char *text;
    const int length = vasprintf(&text, format, arguments);
    if (length < 0)
        _Exit(CLI_FAILED);
    if (!utf8 && (utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0)) != (locale_t)0)
        uselocale(utf8);
    for (size_t at = 0; at < (size_t)length;) {
        size_t end = at;
        while (text[end] >= ' ' && text[end] <= '~' && text[end] != '"' && text[end] != '\\')
            end++;
        if (end > at) {
            fwrite(text + at, 1, end - at, out);
            at = end;
            continue;
        }
        wchar_t character;
        const size_t size = mbrtowc(&character, text + at, (size_t)length - at, &(mbstate_t){0});
        const bool is_plain = size <= 4 && !can_mislead(character);
        if (quoted && (!is_plain || character == '"' || character == '\\'))
            fputc('\\', out);
        if (is_plain) {
            fwrite(text + at, 1, size, out);
            at += size;
        } else if (text[at] == '\n' || text[at] == '\t') {
            fputs(text[at++] == '\n' ? "\\n" : "\\t", out);
        } else {
            fprintf(out, "\\x%02x", (unsigned char)text[at++]);
        }
    }
    free(text);
}

#define PRINT_ESCAPED(out, quoted, format)             \
    do {                                               \
        va_list arguments;                             \
        va_start(arguments, format);                   \
        print_escaped(out, quoted, format, arguments); \
        va_end(arguments);                             \
    } while (0)

void cli_text(const char *format, ...)
{
    PRINT_ESCAPED(stdout, false, format);
}

void cli_line(const char *format, ...)
{
    PRINT_ESCAPED(stdout, false, format);
    putchar('\n');
}

void cli_note(const char *format, ...)
{
    fprintf(stderr, "%s: ", program_name);
    PRINT_ESCAPED(stderr, false, format);
    fputc('\n', stderr);
}

static _Noreturn void leave(int status)
{
    fflush(NULL);
    _Exit(status);
}

void cli_exit(int status, gjc_status cause, const char *format, ...)
{
    if (in_json)
        fprintf(stderr, "{\"status\":\"%s\",\"message\":\"", gjc_status_name(cause));
    else
        fprintf(stderr, "%s: ", program_name);
    PRINT_ESCAPED(stderr, in_json, format);
    if (status == CLI_USAGE)
        fprintf(stderr, "; see %s --help", program_name);
    fputs(in_json ? "\"}\n" : "\n", stderr);
    leave(status);
}

gjc_status cli_cause(void)
{
    return errno == ENOENT ? GJC_ERR_NOT_FOUND : errno == EACCES ? GJC_ERR_PERMISSION : GJC_ERR_IO;
}

int cli_report_error(void)
{
    char *json = NULL;
    const char *code = gjc_error_code(cli_error);
    fflush(stdout);
    if (in_json && gjc_error_to_json(cli_error, &json, NULL) == GJC_OK)
        fprintf(stderr, "%s\n", json);
    else if (code)
        cli_note("%s (%s)", gjc_error_message(cli_error), code);
    else
        cli_note("%s", gjc_error_message(cli_error));
    const int status = gjc_error_status(cli_error) == GJC_ERR_TIMEOUT ? CLI_BLOCKED : CLI_FAILED;
    gjc_string_free(json);
    gjc_error_free(cli_error);
    cli_error = NULL;
    return status;
}

void cli_check(gjc_status status)
{
    if (status != GJC_OK)
        leave(cli_report_error());
}

int cli_print_json(char *json)
{
    puts(json);
    gjc_string_free(json);
    return CLI_DONE;
}

void cli_print_report_line(const gjc_report *report, size_t index)
{
    const char *reason = gjc_report_reason(report, index);
    cli_line("%s %s%s%s", gjc_report_outcome(report, index), gjc_report_path(report, index),
             reason ? ": " : "", reason ? reason : "");
}

void cli_print_report(gjc_report *report)
{
    if (in_json) {
        char *json = NULL;
        cli_check(gjc_report_to_json(report, &json, &cli_error));
        cli_print_json(json);
    } else {
        for (size_t i = 0; i < gjc_report_count(report); i++)
            cli_print_report_line(report, i);
    }
    gjc_report_free(report);
}
