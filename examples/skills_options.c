/* The options of gjc-skills, and the scan that they describe. */
#include "skills_commands.h"

#include <stdlib.h>
#include <string.h>

#define DEFAULT_THREADS 2

const struct cli_option option_list[] = {
    {"offset", "N", "skip the first N matches"},
    {"limit", "N", "show at most N, from 1 to 50 (the default)"},
    {"query", "WORDS", "match one word as the name, or every word anywhere in the skill's summary"},
    {"source", "LEVEL", "all (the default), project or user"},
    {"root", "DIR", "scan DIR in place of Gajae Code's locations and settings; may be repeated"},
    {"depth", "N", "how far below a root a skill may lie, from 1 (the default) to 16"},
    {"layout", "AGENT",
     "follow gjc (the default without --root), agents, claude, codex, gemini, opencode, cursor, copilot, pi "
     "or all; may be repeated"},
    {"nested", NULL, "also search the tree below for packages with skills, for claude and cursor"},
    {"cwd", "DIR", "look for the project from DIR"},
    {"home", "DIR", "use DIR as the user's home"},
    {"agent-dir", "DIR", "use DIR as Gajae Code's agent directory"},
    {"profile", "KIND", "default, which has the skills in ~/.gjc too, or custom"},
    {"no-settings", NULL, "do not read any agent's settings files"},
    {"no-disk", NULL, "scan nothing, which leaves the bundled skills"},
    {"distrust", "LEVEL", "do not scan the project or user level; may be repeated"},
    {"custom", "DIR", "also scan DIR, with the lowest precedence; may be repeated"},
    {"include", "GLOB", "keep only names that match one such glob; may be repeated"},
    {"ignore", "GLOB", "drop the names that match; may be repeated"},
    {"disable", "NAME", "drop the skill of that name; may be repeated"},
    {"bundled", "NAME=DESCRIPTION", "add a skill of the host's own; may be repeated"},
    {"threads", "N", "read a large directory with up to N threads; the default is 2"},
    {"timeout", "T", "stop watching after T; the exit status is 75 if nothing changed"},
    {"strict", NULL, "count warnings as errors"},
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

int32_t one_choice(const char *option, const char *words)
{
    return cli_value(option) ? choice(option, cli_value(option), words) : 0;
}

uint32_t all_choices(const char *option, const char *words)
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
    char *name = cli_format("%.*s", (int)(equals - value), value);
    cli_check(gjc_catalog_options_add_bundled(options, name, equals + 1, NULL, &cli_error));
    free(name);
}

static uint32_t chosen_layouts(void)
{
    const uint32_t bits = all_choices("layout", LAYOUTS);
    return (bits > GJC_LAYOUT_ALL ? GJC_LAYOUT_ALL : bits) | (cli_flag("nested") ? GJC_LAYOUT_NESTED : 0U);
}

gjc_catalog *scan(void)
{
    if (cli_flag("depth") && !cli_flag("root"))
        cli_misuse("--depth needs a --root");
    if (cli_flag("nested") && !(chosen_layouts() & (GJC_LAYOUT_CLAUDE | GJC_LAYOUT_CURSOR)))
        cli_misuse("--nested needs the --layout claude, cursor or all");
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
        cli_check(gjc_catalog_options_set_layouts(options, chosen_layouts(), &cli_error));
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
