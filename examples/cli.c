/* What the programs are given: commands, options and operands, and the help that describes them. */
#include "cli.h"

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
    {"q|quiet", NULL, "print no message on success or on a timeout"},
    {"h|help", NULL, "print this help"},
    {"V|version", NULL, "print the version"},
    {0},
};

static const struct cli_program *program;
static struct given_option *given;
static size_t most_items; /* that the arguments can hold */
static char **after_dashes;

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

char *const *cli_after_dashes(void)
{
    return after_dashes;
}

static char letter_of(const struct cli_option *option)
{
    return (char)(option->name[1] == '|' ? option->name[0] : '\0');
}

static const char *name_of(const struct cli_option *option)
{
    return letter_of(option) ? option->name + 2 : option->name;
}

/* By its name or, if that is NULL, by its letter. */
static const struct cli_option *find_option(const char *name, size_t length, char letter)
{
    const struct cli_option *const lists[] = {program->options, common_options};
    for (size_t i = 0; i < 2; i++)
        for (const struct cli_option *option = lists[i]; option && option->name; option++)
            if (name ? strlen(name_of(option)) == length && strncmp(name_of(option), name, length) == 0
                     : letter_of(option) == letter)
                return option;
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
    printf("%s--%s%s%s", before, name_of(option), option->value ? " " : "",
           option->value ? option->value : "");
}

static void print_options(const struct cli_option *list)
{
    for (; list && list->name; list++) {
        if (letter_of(list))
            printf("  -%c,", letter_of(list));
        print_option(letter_of(list) ? " " : "  ", list);
        printf("\n      %s\n", list->help);
    }
}

static void print_help(void)
{
    printf("%s - %s\n\nCommands:\n", program->name, program->summary);
    for (const struct cli_command *command = program->commands; command->name; command++) {
        printf("  %s %s", program->name, command->name);
        for (const struct cli_option *option = program->options; option && option->name; option++) {
            if (takes(command, name_of(option))) {
                print_option(" [", option);
                putchar(']');
            }
        }
        printf("%s%s\n      %s\n", *command->operands ? " " : "", command->operands, command->help);
    }
    puts("\nOptions:");
    print_options(program->options);
    print_options(common_options);
    puts("\nTimes:\n      A time is a number of milliseconds, or has a unit: 500ms, 1.5s, 2m, 1h, 7d.");
    puts("\nExit status:\n  0 done, 1 refused or failed, 2 wrong usage, 75 timed out or blocked");
}

/* Room for every option and operand, and an empty one. */
static void *new_list(size_t item_size)
{
    void *list = calloc(most_items + 1, item_size);
    if (!list)
        cli_exit(CLI_FAILED, GJC_ERR_NO_MEMORY, "out of memory");
    return list;
}

/* The option that a word such as "--name", "--name=value" or "-n" stands for, or NULL. */
static const struct cli_option *option_of(const char *word)
{
    if (strncmp(word, "--", 2) == 0)
        return find_option(word + 2, strcspn(word + 2, "="), 0);
    return word[0] == '-' && word[1] && !word[2] ? find_option(NULL, 0, word[1]) : NULL;
}

/* An empty variable in a script must not turn the option after it into a value. */
static bool is_value(const char *word)
{
    return word && strcmp(word, "--") != 0 && !option_of(word);
}

/* `joined` is the value within the option's own word, or NULL. Gives whether it took the next word. */
static bool give_option(const struct cli_option *option, const char *joined, const char *next_word)
{
    if (option->value ? !joined && !is_value(next_word) : joined != NULL)
        cli_misuse("--%s %s", name_of(option), joined ? "takes no value" : "needs a value");
    struct given_option *entry = find_given(name_of(option));
    if (!entry->name)
        *entry = (struct given_option){name_of(option), new_list(sizeof *entry->values), 0};
    entry->values[entry->count++] = joined ? joined : option->value ? next_word : "";
    return option->value && !joined;
}

/* Reads the options in argv[0], and gives whether they took the next word too. Letters may share a dash. */
static bool read_option(char *const *argv)
{
    const char *word = argv[0];
    if (word[1] == '-') {
        const struct cli_option *option = option_of(word);
        const size_t length = strcspn(word, "=");
        if (!option)
            cli_misuse("unknown option %.*s", (int)length, word);
        return give_option(option, word[length] ? word + length + 1 : NULL, argv[1]);
    }
    for (const char *letter = word + 1; *letter; letter++) {
        const struct cli_option *option = find_option(NULL, 0, *letter);
        if (!option)
            cli_misuse("unknown option %s (an operand that starts with a dash goes after --)", word);
        if (give_option(option, option->value && letter[1] ? letter + 1 : NULL, argv[1]))
            return true;
        if (option->value)
            break;
    }
    return false;
}

/* For an unknown one, the empty item that ends the list. */
static const struct cli_command *find_command(const char *name)
{
    const struct cli_command *command = program->commands;
    while (command->name && strcmp(command->name, name) != 0)
        command++;
    return command;
}

/* The -h of "run df -h" is meant for df. If we took it, we would succeed without running anything. */
static void refuse_letters_after_cmd(const char *word, char *const *words, size_t word_count)
{
    const struct cli_command *command = word_count > 0 && word[1] != '-' ? find_command(words[0]) : NULL;
    if (command && command->name && word_count > command->least && strstr(command->operands, "-- CMD") &&
        !strchr(command->operands, '['))
        cli_misuse("%s takes %s", command->name, command->operands);
}

static int run_command(char *const *words, size_t word_count)
{
    if (word_count == 0)
        cli_misuse("a command is needed");
    const struct cli_command *command = find_command(words[0]);
    if (!command->name)
        cli_misuse("unknown command '%s'", words[0]);
    for (size_t i = 0; given[i].name; i++)
        if (strcmp(given[i].name, "json") != 0 && strcmp(given[i].name, "quiet") != 0 &&
            !takes(command, given[i].name))
            cli_misuse("%s does not take --%s", command->name, given[i].name);
    if (word_count - 1 < command->least || word_count - 1 > command->most)
        cli_misuse("%s takes %s", command->name, *command->operands ? command->operands : "no operands");
    return command->run(words + 1);
}

int cli_main(const struct cli_program *description, int argc, char **argv)
{
    system_start(&argc, &argv);
    program = description;
    for (int i = 1; i < argc; i++)
        most_items += argv[i][0] == '-' && argv[i][1] != '-' ? strlen(argv[i]) : 1;
    /* A wrong option may come before it. */
    bool asks_for_json = false;
    bool has_dashes = false;
    for (int i = 1; i < argc && !has_dashes; i++) {
        asks_for_json |= strcmp(argv[i], "--json") == 0;
        has_dashes = strcmp(argv[i], "--") == 0;
    }
    cli_set_output(program->name, asks_for_json);
    given = new_list(sizeof *given);
    char **words = new_list(sizeof *words);

    size_t word_count = 0;
    for (int i = 1; i < argc; i++) {
        if (after_dashes || argv[i][0] != '-' || !argv[i][1] || is_integer(argv[i])) {
            words[word_count++] = argv[i];
        } else if (strcmp(argv[i], "--") == 0) {
            after_dashes = words + word_count;
        } else {
            if (!has_dashes)
                refuse_letters_after_cmd(argv[i], words, word_count);
            i += read_option(argv + i);
        }
    }
    cli_set_output(program->name, cli_flag("json"));
    if (cli_flag("quiet"))
        cli_set_quiet();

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
