/* Finds agent skills and pages through them. */
#include "cli.h"
#include "shell_word.h"

#include <gjc/skills.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define SCAN_OPTIONS                                                                                   \
    "source root depth layout cwd home agent-dir profile no-settings no-disk distrust custom include " \
    "ignore disable bundled threads"
#define DEFAULT_LIMIT 50
#define DEFAULT_THREADS 2

static const struct cli_option option_list[] = {
    {"offset", "N", "skip the first N matches"},
    {"limit", "N", "show at most N, from 1 to 50 (the default)"},
    {"query", "WORDS", "match one word as the name, or every word anywhere in the skill's summary"},
    {"source", "LEVEL", "all (the default), project or user"},
    {"root", "DIR", "scan DIR in place of gjc's locations and settings; may be repeated"},
    {"depth", "N", "how far below a root a skill may lie, from 1 (the default) to 16"},
    {"layout", "AGENT", "follow gjc (the default without --root), agents, claude or codex; may be repeated"},
    {"cwd", "DIR", "look for the project from DIR"},
    {"home", "DIR", "use DIR as the user's home"},
    {"agent-dir", "DIR", "use DIR as gjc's agent directory"},
    {"profile", "KIND", "default, which has the skills in ~/.gjc too, or custom"},
    {"no-settings", NULL, "do not read gjc's settings files"},
    {"no-disk", NULL, "scan nothing, which leaves the bundled skills"},
    {"distrust", "LEVEL", "do not scan the project or user level; may be repeated"},
    {"custom", "DIR", "also scan DIR, with the lowest precedence; may be repeated"},
    {"include", "GLOB", "keep only names that match one such glob; may be repeated"},
    {"ignore", "GLOB", "drop the names that match; may be repeated"},
    {"disable", "NAME", "drop the skill of that name; may be repeated"},
    {"bundled", "NAME=DESCRIPTION", "add a skill of the host's own; may be repeated"},
    {"threads", "N", "read a large directory with up to N threads; the default is 2"},
    {0},
};

/* The place of a value among the words, which have "|" between. */
static int32_t choice(const char *option, const char *value, const char *words)
{
    int32_t place = 0;
    for (const char *word = words; *word; place++) {
        const size_t length = strcspn(word, "|");
        if (strlen(value) == length && strncmp(value, word, length) == 0)
            return place;
        word += length + (word[length] == '|');
    }
    cli_misuse("--%s must be %s, not '%s'", option, words, value);
}

static int32_t one_choice(const char *option, const char *words)
{
    return cli_value(option) ? choice(option, cli_value(option), words) : 0;
}

/* A bit for each word that a repeated option names, from the lowest. */
static uint32_t all_choices(const char *option, const char *words)
{
    uint32_t bits = 0;
    for (size_t i = 0; cli_nth_value(option, i); i++)
        bits |= 1U << choice(option, cli_nth_value(option, i), words);
    return bits;
}

static int32_t small_number(const char *option, int32_t otherwise)
{
    const int64_t number = cli_integer(option, otherwise);
    if (number < 1 || number > 16)
        cli_misuse("--%s must be from 1 to 16", option);
    return (int32_t)number;
}

static void add_rules(gjc_catalog_options *options, const char *option, int32_t kind)
{
    for (size_t i = 0; cli_nth_value(option, i); i++)
        cli_check(gjc_catalog_options_add_rule(options, kind, cli_nth_value(option, i), &cli_error));
}

static void add_bundled(gjc_catalog_options *options, const char *value)
{
    const char *equals = strchr(value, '=');
    if (!equals || equals == value)
        cli_misuse("--bundled must be NAME=DESCRIPTION, not '%s'", value);
    char *name = strndup(value, (size_t)(equals - value));
    cli_check(gjc_catalog_options_add_bundled(options, name, equals + 1, NULL, &cli_error));
    free(name);
}

static gjc_catalog *scan(void)
{
    if (cli_flag("depth") && !cli_flag("root"))
        cli_misuse("--depth needs a --root");
    gjc_catalog_options *options = NULL;
    cli_check(gjc_catalog_options_new(&options, &cli_error));
    cli_check(gjc_catalog_options_set_source(options, one_choice("source", "all|project|user"), &cli_error));
    cli_check(gjc_catalog_options_set_directory(options, cli_value("cwd"), &cli_error));
    cli_check(gjc_catalog_options_set_home(options, cli_value("home"), &cli_error));
    cli_check(gjc_catalog_options_set_agent_directory(options, cli_value("agent-dir"), &cli_error));
    cli_check(
        gjc_catalog_options_set_profile(options, one_choice("profile", "detect|default|custom"), &cli_error));
    cli_check(gjc_catalog_options_set_threads(options, small_number("threads", DEFAULT_THREADS), &cli_error));
    if (cli_flag("layout"))
        cli_check(gjc_catalog_options_set_layouts(options, all_choices("layout", "gjc|agents|claude|codex"),
                                                  &cli_error));
    for (size_t i = 0; cli_nth_value("root", i); i++)
        cli_check(gjc_catalog_options_add_root(options, cli_nth_value("root", i), GJC_SOURCE_USER,
                                               small_number("depth", 1), &cli_error));
    for (size_t i = 0; cli_nth_value("bundled", i); i++)
        add_bundled(options, cli_nth_value("bundled", i));
    const uint32_t flags = all_choices("distrust", "project|user") * GJC_POLICY_DISTRUST_PROJECT |
                           (cli_flag("no-settings") ? GJC_POLICY_NO_SETTINGS : 0U) |
                           (cli_flag("no-disk") ? GJC_POLICY_DISABLED : 0U);
    cli_check(gjc_catalog_options_set_policy(options, flags, &cli_error));
    add_rules(options, "custom", GJC_RULE_CUSTOM_DIRECTORY);
    add_rules(options, "include", GJC_RULE_INCLUDE);
    add_rules(options, "ignore", GJC_RULE_IGNORE);
    add_rules(options, "disable", GJC_RULE_DISABLE);

    gjc_catalog *catalog = NULL;
    cli_check(gjc_catalog_scan(options, &catalog, &cli_error));
    gjc_catalog_options_free(options);
    return catalog;
}

static void print_skill(const gjc_skill *skill)
{
    const char *description = gjc_skill_description(skill);
    size_t length = strlen(description);
    while (length > 0 && description[length - 1] == '\n')
        length--;
    cli_text("%s", gjc_skill_name(skill));
    printf("\t%s\t", gjc_skill_source(skill));
    cli_text("%.*s", (int)length, description);
    putchar('\t');
    cli_text("%s", gjc_skill_path(skill));
    for (size_t i = 0; i < gjc_skill_condition_count(skill); i++)
        cli_text("%s%s", i == 0 ? " [when: " : ", ", gjc_skill_condition(skill, i));
    puts(gjc_skill_condition_count(skill) > 0 ? "]" : "");
}

static void print_next_command(int64_t offset)
{
    printf("\nNext page: gjc-skills discover --offset %" PRId64, offset);
    for (const struct cli_option *option = option_list + 1; option->name; option++) {
        if (strcmp(option->name, "source") == 0 && one_choice("source", "all|project|user") == GJC_SOURCE_ALL)
            continue;
        for (size_t i = 0; cli_nth_value(option->name, i); i++) {
            printf(" --%s", option->name);
            if (option->value)
                print_word(cli_nth_value(option->name, i));
        }
    }
    putchar('\n');
}

static void print_page(const gjc_page *page)
{
    for (size_t i = 0; i < gjc_page_count(page); i++)
        print_skill(gjc_page_skill(page, i));
    if (gjc_page_notice(page))
        cli_line("No skills: %s", gjc_page_notice(page));
    if (gjc_page_next_offset(page) >= 0)
        print_next_command(gjc_page_next_offset(page));
    if (gjc_page_message_count(page) > 0)
        puts("\nDiagnostics:");
    for (size_t i = 0; i < gjc_page_message_count(page); i++)
        cli_line("- %s", gjc_page_message(page, i));
}

static int check_directories(const char *option)
{
    const char *path;
    struct stat found;
    for (size_t i = 0; (path = cli_nth_value(option, i)) != NULL; i++) {
        const bool is_expanded = path[0] == '~' && strcmp(option, "custom") == 0;
        if (!is_expanded && (stat(path, &found) != 0 || !S_ISDIR(found.st_mode))) {
            cli_note("the list is incomplete: --%s %s does not lead to a directory", option, path);
            return CLI_FAILED;
        }
    }
    return CLI_DONE;
}

static int discover(char *const *operands)
{
    (void)operands;
    const int64_t offset = cli_integer("offset", 0);
    const int64_t limit = cli_integer("limit", DEFAULT_LIMIT);
    gjc_catalog *catalog = scan();
    gjc_page *page = NULL;
    char *json = NULL;
    cli_check(
        gjc_catalog_page(catalog, cli_value("query"), offset, limit == 0 ? 1 : limit, &page, &cli_error));
    if (cli_flag("json")) {
        cli_check(gjc_page_to_json(page, &json, &cli_error));
        cli_print_json(json);
    } else {
        print_page(page);
    }
    gjc_page_free(page);
    gjc_catalog_free(catalog);
    return check_directories("root") | check_directories("custom") | check_directories("home");
}

/* Line breaks and tabs stay, and other control characters are escaped. */
static void print_body(const char *body, size_t size)
{
    for (const char *at = body, *end = body + size; at < end; at++) {
        const size_t length = strcspn(at, "\t\r\n");
        cli_text("%.*s", (int)length, at);
        at += length;
        if (*at == '\t' || *at == '\n' || (*at == '\r' && at[1] != '\n'))
            putchar(*at == '\t' ? '\t' : '\n');
        else if (!*at && at < end)
            fputs("\\x00", stdout);
    }
}

static int show(char *const *operands)
{
    gjc_catalog *catalog = scan();
    const gjc_skill *skill = NULL;
    char *text = NULL;
    size_t size = 0;
    cli_check(gjc_catalog_find(catalog, operands[0], &skill, &cli_error));
    if (cli_flag("json")) {
        cli_check(gjc_skill_to_json(skill, &text, &cli_error));
        cli_print_json(text);
    } else {
        cli_check(gjc_skill_read_body(skill, &text, &size, &cli_error));
        print_skill(skill);
        putchar('\n');
        print_body(text, size);
        gjc_string_free(text);
    }
    gjc_catalog_free(catalog);
    return CLI_DONE;
}

static int print_report(const gjc_report *(*report_of)(const gjc_catalog *), bool shows_paths)
{
    gjc_catalog *catalog = scan();
    const gjc_report *report = report_of(catalog);
    if (cli_flag("json")) {
        char *json = NULL;
        cli_check(gjc_report_to_json(report, &json, &cli_error));
        cli_print_json(json);
    }
    for (size_t i = 0; !cli_flag("json") && i < gjc_report_count(report); i++)
        cli_line("%s: %s", gjc_report_outcome(report, i),
                 (shows_paths ? gjc_report_path : gjc_report_reason)(report, i));
    gjc_catalog_free(catalog);
    return CLI_DONE;
}

static int diagnostics(char *const *operands)
{
    (void)operands;
    return print_report(gjc_catalog_diagnostics, false);
}

static int roots(char *const *operands)
{
    (void)operands;
    return print_report(gjc_catalog_roots, true);
}

int main(int argc, char **argv)
{
    static const struct cli_command commands[] = {
        {"discover", "", 0, 0, "offset limit query " SCAN_OPTIONS, "list one page of skills", discover},
        {"show", "NAME", 1, 1, SCAN_OPTIONS, "print a skill and its body, or with --json its frontmatter",
         show},
        {"diagnostics", "", 0, 0, SCAN_OPTIONS, "print the diagnostics, each with its code", diagnostics},
        {"roots", "", 0, 0, SCAN_OPTIONS, "list the directories and settings that a scan looks at", roots},
        {0},
    };
    static const struct cli_program program = {"gjc-skills", "find agent skills", commands, option_list};
    return cli_main(&program, argc, argv);
}
