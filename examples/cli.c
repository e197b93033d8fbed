/* What the programs are given: commands, options and operands, and the help that describes them. */
#include "cli.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
static char **after_dashes;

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
    if (!copied || ferror(file) || (file != stdin && fclose(file) != 0) || fclose(copy) != 0)
        cli_exit(CLI_FAILED, cli_cause(), "cannot read %s: %s", file == stdin ? "standard input" : path,
                 strerror(errno));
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

static bool is_integer(const char *text)
{
    const char *digits = text + (text[0] == '-');
    return *digits && !digits[strspn(digits, "0123456789")];
}

int64_t cli_parse_integer(const char *what, const char *text)
{
    if (!is_integer(text))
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

/* The option that a word such as "--name" or "--name=value" stands for, or NULL. */
static const struct cli_option *option_of(const char *word)
{
    const char *name = strcmp(word, "-h") == 0 ? "help" : strncmp(word, "--", 2) == 0 ? word + 2 : "";
    const size_t length = strcspn(name, "=");
    const struct cli_option *option = find_option(program->options, name, length);
    return option ? option : find_option(common_options, name, length);
}

/* An empty variable in a script must not turn the option after it into a value. */
static bool is_value(const char *word)
{
    return word && strcmp(word, "--") != 0 && !option_of(word);
}

/* Reads the option at argv[0], and gives how many further words it took. */
static int read_option(char *const *argv)
{
    const char *name = argv[0];
    const size_t length = strcspn(name, "=");
    const struct cli_option *option = option_of(name);
    if (!option)
        cli_misuse("unknown option %.*s%s", (int)length, name,
                   name[1] == '-' ? "" : " (an operand that starts with a dash goes after --)");
    const bool joined = name[length] == '=';
    if (option->value ? !joined && !is_value(argv[1]) : joined)
        cli_misuse("--%s %s", option->name, joined ? "takes no value" : "needs a value");
    const char *value = joined ? name + length + 1 : option->value ? argv[1] : "";
    struct given_option *entry = find_given(option->name);
    if (!entry->name)
        *entry = (struct given_option){option->name, new_list(sizeof *entry->values), 0};
    entry->values[entry->count++] = value;
    return option->value && !joined;
}

static int run_command(char *const *words, size_t word_count)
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
    cli_reserve_standard_streams();
    program = description;
    argument_count = (size_t)argc;
    /* A wrong option may come before it. */
    bool asks_for_json = false;
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++)
        asks_for_json |= strcmp(argv[i], "--json") == 0;
    cli_set_output(program->name, asks_for_json);
    given = new_list(sizeof *given);
    char **words = new_list(sizeof *words);

    size_t word_count = 0;
    for (int i = 1; i < argc; i++) {
        if (after_dashes || argv[i][0] != '-' || !argv[i][1] || is_integer(argv[i]))
            words[word_count++] = argv[i];
        else if (strcmp(argv[i], "--") == 0)
            after_dashes = words + word_count;
        else
            i += read_option(argv + i);
    }
    cli_set_output(program->name, cli_flag("json"));

    int status = CLI_DONE;
    if (cli_flag("help"))
        print_help();
    else if (cli_flag("version"))
        printf("%s (libgjc) %s\n", program->name, gjc_version());
    else
        status = run_command(words, word_count);
    free(words);
    return cli_finish_output(status);
}
