#include "cli.h"

#include <errno.h>
#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

struct given_option {
    const char *name;
    const char *value;
};

static const struct cli_option common_options[] = {
    {"json", NULL, "print one JSON value, and errors as JSON"},
    {"help", NULL, "print this help"},
    {"version", NULL, "print the version"},
    {0},
};

static const struct cli_program *program;
static struct given_option *given;
static size_t given_count;
static char **words;
static char **after_dashes;

gjc_error *cli_error;

static bool can_mislead(wchar_t character)
{
    const bool control = character < 0x20 || (character >= 0x7F && character <= 0x9F);
    return control || (character >= 0x2028 && character <= 0x202E) ||
           (character >= 0x2066 && character <= 0x2069);
}

__attribute__((format(printf, 2, 0))) static void print_escaped(FILE *out, const char *format,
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
        wchar_t character;
        const size_t size = mbrtowc(&character, text + at, (size_t)length - at, &(mbstate_t){0});
        if (size <= 4 && !can_mislead(character)) {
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

#define PRINT_ESCAPED(out, format)             \
    do {                                       \
        va_list arguments;                     \
        va_start(arguments, format);           \
        print_escaped(out, format, arguments); \
        va_end(arguments);                     \
    } while (0)

void cli_text(const char *format, ...)
{
    PRINT_ESCAPED(stdout, format);
}

void cli_line(const char *format, ...)
{
    PRINT_ESCAPED(stdout, format);
    putchar('\n');
}

void cli_note(const char *format, ...)
{
    fprintf(stderr, "%s: ", program->name);
    PRINT_ESCAPED(stderr, format);
    fputc('\n', stderr);
}

static _Noreturn void leave(int status)
{
    fflush(NULL);
    _Exit(status);
}

void cli_exit(int status, const char *format, ...)
{
    fprintf(stderr, "%s: ", program->name);
    PRINT_ESCAPED(stderr, format);
    fprintf(stderr, status == CLI_USAGE ? "; see %s --help\n" : "\n", program->name);
    leave(status);
}

int cli_report_error(void)
{
    char *json = NULL;
    const char *code = gjc_error_code(cli_error);
    fflush(stdout);
    if (cli_flag("json") && gjc_error_to_json(cli_error, &json, NULL) == GJC_OK)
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

void cli_print_json(char *json)
{
    puts(json);
    gjc_string_free(json);
}

void cli_print_report(gjc_report *report)
{
    if (cli_flag("json")) {
        char *json = NULL;
        cli_check(gjc_report_to_json(report, &json, &cli_error));
        cli_print_json(json);
    } else {
        for (size_t i = 0; i < gjc_report_count(report); i++) {
            const char *reason = gjc_report_reason(report, i);
            cli_line("%s %s%s%s", gjc_report_outcome(report, i), gjc_report_path(report, i),
                     reason ? ": " : "", reason ? reason : "");
        }
    }
    gjc_report_free(report);
}

char *cli_read(const char *path, size_t limit, size_t *length)
{
    char *text = NULL;
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rbe");
    FILE *copy = file ? open_memstream(&text, length) : NULL;
    bool copied = copy != NULL;
    char block[BUFSIZ];
    for (size_t total = 0, count = 1; copied && count > 0 && total <= limit; total += count) {
        count = fread(block, 1, sizeof block, file);
        copied = fwrite(block, 1, count, copy) == count;
    }
    if (!copied || ferror(file) || fclose(file) != 0 || fclose(copy) != 0)
        cli_exit(CLI_FAILED, "cannot read %s: %s", path, strerror(errno));
    return text;
}

const char *cli_nth_value(const char *name, size_t nth)
{
    for (size_t i = 0; i < given_count; i++)
        if (given[i].name && strcmp(given[i].name, name) == 0 && nth-- == 0)
            return given[i].value;
    return NULL;
}

const char *cli_value(const char *name)
{
    const char *last = NULL;
    for (size_t nth = 0; cli_nth_value(name, nth); nth++)
        last = cli_nth_value(name, nth);
    return last;
}

bool cli_flag(const char *name)
{
    return cli_value(name) != NULL;
}

int64_t cli_parse_integer(const char *what, const char *text)
{
    const char *digits = text + (text[0] == '-');
    if (!*digits || digits[strspn(digits, "0123456789")])
        cli_exit(CLI_USAGE, "%s must be a whole number, not '%s'", what, text);
    /* Beyond 64 bits it saturates, which every caller treats as it would the true value. */
    return strtoll(text, NULL, 10);
}

int64_t cli_integer(const char *name, int64_t otherwise)
{
    const char *text = cli_value(name);
    return text ? cli_parse_integer(name, text) : otherwise;
}

int64_t cli_timeout(int64_t otherwise)
{
    const int64_t timeout = cli_integer("timeout", otherwise);
    if (timeout < -1)
        cli_exit(CLI_USAGE, "timeout must be milliseconds, or -1 to wait for ever");
    return timeout;
}

char *const *cli_after_dashes(void)
{
    return after_dashes;
}

static const struct cli_option *find_option(const struct cli_option *list, const char *name, size_t length)
{
    for (; list && list->name; list++)
        if (strlen(list->name) == length && strncmp(list->name, name, length) == 0)
            return list;
    return NULL;
}

static bool takes(const struct cli_command *command, const char *name)
{
    const size_t length = strlen(name);
    for (const char *at = command->options; at && (at = strstr(at, name)) != NULL; at += length)
        if ((at == command->options || at[-1] == ' ') && (at[length] == ' ' || at[length] == '\0'))
            return true;
    return false;
}

static void print_option(const char *before, const struct cli_option *option)
{
    printf("%s--%s%s%s", before, option->name, option->value ? " " : "", option->value ? option->value : "");
}

static void print_options(const struct cli_option *list)
{
    for (; list && list->name; list++) {
        print_option("  ", list);
        printf("\n      %s\n", list->help);
    }
}

static void print_help(void)
{
    printf("%s - %s\n\nCommands:\n", program->name, program->summary);
    for (const struct cli_command *command = program->commands; command->name; command++) {
        printf("  %s %s", program->name, command->name);
        for (const struct cli_option *option = program->options; option && option->name; option++) {
            if (takes(command, option->name)) {
                print_option(" [", option);
                putchar(']');
            }
        }
        printf("%s%s\n      %s\n", *command->operands ? " " : "", command->operands, command->help);
    }
    puts("\nOptions:");
    print_options(program->options);
    print_options(common_options);
    puts("\nExit status:\n  0 done, 1 refused or failed, 2 wrong usage, 75 timed out or blocked");
}

/* Reads the option at argv[0], and gives how many further words it took. */
static int read_option(char *const *argv)
{
    const char *name = strcmp(argv[0], "-h") == 0 ? "help" : argv[0] + 2;
    const size_t length = strcspn(name, "=");
    const struct cli_option *option = find_option(program->options, name, length);
    if (!option && !(option = find_option(common_options, name, length)))
        cli_exit(CLI_USAGE, "unknown option --%.*s", (int)length, name);
    const bool joined = name[length] == '=';
    if (option->value ? !joined && !argv[1] : joined)
        cli_exit(CLI_USAGE, "--%s %s", option->name, joined ? "takes no value" : "needs a value");
    const char *value = joined ? name + length + 1 : option->value ? argv[1] : "";
    given[given_count++] = (struct given_option){option->name, value};
    return option->value && !joined;
}

static int run_command(size_t word_count)
{
    if (word_count == 0)
        cli_exit(CLI_USAGE, "a command is needed");
    const struct cli_command *command = program->commands;
    while (command->name && strcmp(command->name, words[0]) != 0)
        command++;
    if (!command->name)
        cli_exit(CLI_USAGE, "unknown command '%s'", words[0]);
    for (size_t i = 0; i < given_count; i++)
        if (strcmp(given[i].name, "json") != 0 && !takes(command, given[i].name))
            cli_exit(CLI_USAGE, "%s does not take --%s", command->name, given[i].name);
    if (word_count - 1 < command->least || word_count - 1 > command->most)
        cli_exit(CLI_USAGE, "%s takes %s", command->name,
                 *command->operands ? command->operands : "no operands");
    return command->run(words + 1);
}

int cli_main(const struct cli_program *description, int argc, char **argv)
{
    program = description;
    given = calloc((size_t)argc + 1, sizeof *given);
    words = calloc((size_t)argc + 1, sizeof *words);
    if (!given || !words)
        cli_exit(CLI_FAILED, "out of memory");

    size_t word_count = 0;
    for (int i = 1; i < argc; i++) {
        if (after_dashes || (strncmp(argv[i], "--", 2) != 0 && strcmp(argv[i], "-h") != 0))
            words[word_count++] = argv[i];
        else if (strcmp(argv[i], "--") == 0)
            after_dashes = words + word_count;
        else
            i += read_option(argv + i);
    }

    int status = CLI_DONE;
    if (cli_flag("help"))
        print_help();
    else if (cli_flag("version"))
        printf("%s (libgjc) %s\n", program->name, gjc_version());
    else
        status = run_command(word_count);
    if (fflush(stdout) != 0 || ferror(stdout))
        cli_exit(CLI_FAILED, "cannot write the output: %s", strerror(errno));
    return status;
}
