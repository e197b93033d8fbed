/* What the programs print: escaped text, errors and reports. */
#include "cli.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *program_name;
static bool in_json;
static bool has_changed;
static bool is_quiet;

/* What --quiet holds back from a standard stream. */
static struct system_text held_output;
static struct system_text held_notes;
static pid_t holder;

gjc_error *cli_error;

void cli_set_output(const char *name, bool json)
{
    program_name = name;
    in_json = json;
}

void cli_set_quiet(void)
{
    is_quiet = true;
    holder = getpid();
}

static FILE *unless_quiet(FILE *standard, struct system_text *held)
{
    if (!is_quiet || (in_json && standard == stdout))
        return standard;
    return held->stream || system_open_text(held) ? held->stream : standard;
}

FILE *cli_output(void)
{
    return unless_quiet(stdout, &held_output);
}

/* A forked child leaves that to its parent. */
static void release(struct system_text *held, FILE *standard)
{
    if (held->stream && system_close_text(held) && getpid() == holder)
        fwrite(held->text, 1, held->length, standard);
    free(held->text);
    *held = (struct system_text){0};
}

static void end_quiet(void)
{
    is_quiet = false;
    release(&held_output, stdout);
    release(&held_notes, stderr);
}

void cli_mark_changed(void)
{
    has_changed = true;
    system_survive_lost_output();
}

static bool flush_stdout(void)
{
    return fflush(stdout) == 0 && !ferror(stdout);
}

bool cli_flush(void)
{
    release(&held_output, stdout);
    return flush_stdout();
}

int cli_finish_output(int status)
{
    if (status != CLI_DONE && status != CLI_BLOCKED)
        end_quiet();
    if (flush_stdout())
        return status;
    if (!has_changed)
        cli_exit(status == CLI_DONE ? CLI_FAILED : status, cli_cause(), "cannot write the output: %s",
                 strerror(errno));
    if (!in_json)
        cli_note("the command was carried out, but its output was lost: %s", strerror(errno));
    return status;
}

/* Gives how many bytes the character has, or 0 if they are not UTF-8. */
static size_t decode(const char *text, uint32_t *character)
{
    static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    const size_t tail = bytes[0] >= 0xF0 ? 3 : bytes[0] >= 0xE0 ? 2 : bytes[0] >= 0xC0 ? 1 : 0;
    *character = bytes[0] & (tail ? 0x7FU >> (tail + 1) : 0x7FU);
    for (size_t i = 1; i <= tail; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        *character = *character << 6 | (bytes[i] & 0x3FU);
    }
    const bool is_valid = (bytes[0] & 0xC0) != 0x80 && bytes[0] < 0xF8 && *character >= least[tail] &&
                          *character <= 0x10FFFF && (*character < 0xD800 || *character > 0xDFFF);
    return is_valid ? tail + 1 : 0;
}

static bool can_mislead(uint32_t character)
{
    const bool control = character < 0x20 || (character >= 0x7F && character <= 0x9F);
    return control || (character >= 0x2028 && character <= 0x202E) ||
           (character >= 0x2066 && character <= 0x2069);
}

/* With `quoted`, the escaped text is the content of a JSON string. */
PRINTF_LIKE(3, 0) static void print_escaped(FILE *out, bool quoted, const char *format, va_list arguments)
{
    char *text;
    const int length = vasprintf(&text, format, arguments);
    if (length < 0)
        _Exit(CLI_FAILED);
    for (size_t at = 0; at < (size_t)length;) {
        size_t end = at;
        while (text[end] >= ' ' && text[end] <= '~' && text[end] != '"' && text[end] != '\\')
            end++;
        if (end > at) {
            fwrite(text + at, 1, end - at, out);
            at = end;
            continue;
        }
        uint32_t character;
        const size_t size = decode(text + at, &character);
        const bool is_plain = size > 0 && !can_mislead(character);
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
    PRINT_ESCAPED(cli_output(), false, format);
}

void cli_line(const char *format, ...)
{
    PRINT_ESCAPED(cli_output(), false, format);
    fputc('\n', cli_output());
}

char *cli_format(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        cli_exit(CLI_FAILED, GJC_ERR_NO_MEMORY, "out of memory");
    return text;
}

void cli_note(const char *format, ...)
{
    FILE *notes = unless_quiet(stderr, &held_notes);
    fprintf(notes, "%s: ", program_name);
    PRINT_ESCAPED(notes, false, format);
    fputc('\n', notes);
}

void cli_exit(int status, gjc_status cause, const char *format, ...)
{
    if (is_quiet && cause == GJC_ERR_TIMEOUT)
        system_exit(status);
    end_quiet();
    if (in_json)
        fprintf(stderr, "{\"status\":\"%s\",\"message\":\"", gjc_status_name(cause));
    else
        fprintf(stderr, "%s: ", program_name);
    PRINT_ESCAPED(stderr, in_json, format);
    if (status == CLI_USAGE)
        fprintf(stderr, "; see %s --help", program_name);
    fputs(in_json ? "\"}\n" : "\n", stderr);
    system_exit(status);
}

gjc_status cli_cause(void)
{
    return errno == ENOENT ? GJC_ERR_NOT_FOUND : errno == EACCES ? GJC_ERR_PERMISSION : GJC_ERR_IO;
}

static void print_error(void)
{
    end_quiet();
    char *json = NULL;
    const char *code = gjc_error_code(cli_error);
    fflush(stdout);
    if (in_json && gjc_error_to_json(cli_error, &json, NULL) == GJC_OK)
        fprintf(stderr, "%s\n", json);
    else if (code)
        cli_note("%s (%s)", gjc_error_message(cli_error), code);
    else
        cli_note("%s", gjc_error_message(cli_error));
    gjc_string_free(json);
}

int cli_report_error(void)
{
    const int status = gjc_error_status(cli_error) == GJC_ERR_TIMEOUT ? CLI_BLOCKED : CLI_FAILED;
    if (!is_quiet || status != CLI_BLOCKED)
        print_error();
    gjc_error_free(cli_error);
    cli_error = NULL;
    return status;
}

void cli_check(gjc_status status)
{
    if (status != GJC_OK)
        system_exit(cli_report_error());
}

bool cli_forgives(gjc_status harmless, gjc_status status)
{
    if (status != harmless)
        return false;
    gjc_error_free(cli_error);
    cli_error = NULL;
    return true;
}

int cli_print_json(char *json)
{
    fprintf(cli_output(), "%s\n", json);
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
