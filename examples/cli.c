#include "cli.h"

#include <errno.h>
#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

/* All the values that one option was given, in their order. */
struct given_option {
    const char *name;
    const char **values;
    size_t count;
};

static const struct cli_option common_options[] = {
    {"json", NULL, "print one JSON value, and errors as JSON"},
    {"help", NULL, "print this help"},
    {"version", NULL, "print the version"},
    {0},
};

static const struct cli_program *program;
static struct given_option *given;
static size_t argument_count;
static bool fails_in_json;
static char **words;
static char **after_dashes;

gjc_error *cli_error;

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
    fprintf(stderr, "%s: ", program->name);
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
    if (fails_in_json)
        fprintf(stderr, "{\"status\":\"%s\",\"message\":\"", gjc_status_name(cause));
    else
        fprintf(stderr, "%s: ", program->name);
    PRINT_ESCAPED(stderr, fails_in_json, format);
    if (status == CLI_USAGE)
        fprintf(stderr, "; see %s --help", program->name);
    fputs(fails_in_json ? "\"}\n" : "\n", stderr);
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
    if (fails_in_json && gjc_error_to_json(cli_error, &json, NULL) == GJC_OK)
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
        cli_exit(CLI_FAILED, cli_cause(), "cannot read %s: %s", path, strerror(errno));
    return text;
}

/* For an option that was not given, the empty item that ends the list. */
static struct given_option *find_given(const char *name)
{
    struct given_option *option = given;
    while (option->name && strcmp(option->name, name) != 0)
        option++;
    return option;
}

const char *cli_nth_value(const char *name, size_t nth)
{
    const struct given_option *option = find_given(name);
    return nth < option->count ? option->values[nth] : NULL;
}

const char *cli_value(const char *name)
{
    const struct given_option *option = find_given(name);
    return option->count > 0 ? option->values[option->count - 1] : NULL;
}

bool cli_flag(const char *name)
{
    return cli_value(name) != NULL;
}

int64_t cli_parse_integer(const char *what, const char *text)
{
    const char *digits = text + (text[0] == '-');
    if (!*digits || digits[strspn(digits, "0123456789")])
        cli_misuse("%s must be a whole number, not '%s'", what, text);
    /* Beyond 64 bits it saturates, which every caller treats as it would the true value. */
    return strtoll(text, NULL, 10);
}

int64_t cli_integer(const char *name, int64_t otherwise)
{
    const char *text = cli_value(name);
    return text ? cli_parse_integer(name, text) : otherwise;
}

int64_t cli_duration(const char *name, int64_t otherwise)
{
    const int64_t duration = cli_integer(name, otherwise);
    if (duration < -1)
        cli_misuse("%s must be milliseconds, or -1 to wait for ever", name);
    return duration;
}

int64_t cli_timeout(int64_t otherwise)
{
    return cli_duration("timeout", otherwise);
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

/* Room for an item for each argument, and an empty one. */
static void *new_list(size_t item_size)
{
    void *list = calloc(argument_count + 1, item_size);
    if (!list)
        cli_exit(CLI_FAILED, GJC_ERR_NO_MEMORY, "out of memory");
    return list;
}

/* Reads the option at argv[0], and gives how many further words it took. */
static int read_option(char *const *argv)
{
    const char *name = strcmp(argv[0], "-h") == 0 ? "help" : argv[0] + 2;
    const size_t length = strcspn(name, "=");
    const struct cli_option *option = find_option(program->options, name, length);
    if (!option && !(option = find_option(common_options, name, length)))
        cli_misuse("unknown option --%.*s", (int)length, name);
    const bool joined = name[length] == '=';
    if (option->value ? !joined && !argv[1] : joined)
        cli_misuse("--%s %s", option->name, joined ? "takes no value" : "needs a value");
    const char *value = joined ? name + length + 1 : option->value ? argv[1] : "";
    struct given_option *entry = find_given(option->name);
    if (!entry->name)
        *entry = (struct given_option){option->name, new_list(sizeof *entry->values), 0};
    entry->values[entry->count++] = value;
    return option->value && !joined;
}

static int run_command(size_t word_count)
{
    if (word_count == 0)
        cli_misuse("a command is needed");
    const struct cli_command *command = program->commands;
    while (command->name && strcmp(command->name, words[0]) != 0)
        command++;
    if (!command->name)
        cli_misuse("unknown command '%s'", words[0]);
    for (size_t i = 0; given[i].name; i++)
        if (strcmp(given[i].name, "json") != 0 && !takes(command, given[i].name))
            cli_misuse("%s does not take --%s", command->name, given[i].name);
    if (word_count - 1 < command->least || word_count - 1 > command->most)
        cli_misuse("%s takes %s", command->name, *command->operands ? command->operands : "no operands");
    return command->run(words + 1);
}

int cli_main(const struct cli_program *description, int argc, char **argv)
{
    program = description;
    argument_count = (size_t)argc;
    given = new_list(sizeof *given);
    words = new_list(sizeof *words);
    /* A wrong option may come before it. */
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++)
        fails_in_json |= strcmp(argv[i], "--json") == 0;

    size_t word_count = 0;
    for (int i = 1; i < argc; i++) {
        if (after_dashes || (strncmp(argv[i], "--", 2) != 0 && strcmp(argv[i], "-h") != 0))
            words[word_count++] = argv[i];
        else if (strcmp(argv[i], "--") == 0)
            after_dashes = words + word_count;
        else
            i += read_option(argv + i);
    }
    fails_in_json = cli_flag("json");

    int status = CLI_DONE;
    if (cli_flag("help"))
        print_help();
    else if (cli_flag("version"))
        printf("%s (libgjc) %s\n", program->name, gjc_version());
    else
        status = run_command(word_count);
    if (fflush(stdout) != 0 || ferror(stdout))
        cli_exit(CLI_FAILED, cli_cause(), "cannot write the output: %s", strerror(errno));
    return status;
}
