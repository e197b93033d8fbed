/* Finds, validates and watches agent skills. */
#include "skills_commands.h"

#include <gjc/skills.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_LIMIT 50

/* Prints what only a skill's JSON has. */
static void print_visibility(const gjc_skill *skill)
{
    if (!cli_flag("layout") && !gjc_skill_is_hidden(skill))
        return;
    char *json = NULL;
    gjc_value *fields = NULL;
    cli_check(gjc_skill_to_json(skill, &json, &cli_error));
    cli_check(gjc_value_parse(json, strlen(json), &fields, &cli_error));
    if (gjc_value_member(fields, "disableModelInvocation"))
        fputs(" [disable-model-invocation]", cli_output());
    const gjc_value *agents = gjc_value_member(fields, "agents");
    const uint32_t layouts = all_choices("layout", LAYOUTS);
    const bool has_several = layouts > GJC_LAYOUT_ALL || (layouts & (layouts - 1)) != 0;
    for (size_t i = 0; has_several && i < gjc_value_count(agents); i++)
        fprintf(cli_output(), "%s%s%s", i == 0 ? " [agents: " : ", ",
                gjc_value_text(gjc_value_item(agents, i)), i + 1 == gjc_value_count(agents) ? "]" : "");
    gjc_value_free(fields);
    gjc_string_free(json);
}

static void print_skill(const gjc_skill *skill)
{
    const char *description = gjc_skill_description(skill);
    size_t length = strlen(description);
    while (length > 0 && description[length - 1] == '\n')
        length--;
    cli_text("%s", gjc_skill_name(skill));
    fprintf(cli_output(), "\t%s\t", gjc_skill_source(skill));
    cli_text("%.*s", (int)length, description);
    fputc('\t', cli_output());
    cli_text("%s", gjc_skill_path(skill));
    for (size_t i = 0; i < gjc_skill_condition_count(skill); i++)
        cli_text("%s%s", i == 0 ? " [when: " : ", ", gjc_skill_condition(skill, i));
    fputs(gjc_skill_condition_count(skill) > 0 ? "]" : "", cli_output());
    print_visibility(skill);
    fputc('\n', cli_output());
}

static void print_next_command(int64_t offset)
{
    fprintf(cli_output(), "\nNext page: gjc-skills discover --offset %" PRId64, offset);
    for (const struct cli_option *option = option_list + 1; option->name; option++) {
        if (strcmp(option->name, "source") == 0 && one_choice("source", "all|project|user") == GJC_SOURCE_ALL)
            continue;
        for (size_t i = 0; cli_nth_value(option->name, i); i++) {
            fprintf(cli_output(), " --%s", option->name);
            if (option->value)
                print_word(cli_nth_value(option->name, i));
        }
    }
    fputc('\n', cli_output());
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
        fputs("\nDiagnostics:\n", cli_output());
    for (size_t i = 0; i < gjc_page_message_count(page); i++)
        cli_line("- %s", gjc_page_message(page, i));
}

static int check_directories(const char *option)
{
    const char *path;
    struct system_file found;
    for (size_t i = 0; (path = cli_nth_value(option, i)) != NULL; i++) {
        const bool is_expanded = path[0] == '~' && strcmp(option, "custom") == 0;
        if (!is_expanded && (!system_stat(path, &found) || !found.is_directory)) {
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
            fputc(*at == '\t' ? '\t' : '\n', cli_output());
        else if (!*at && at < end)
            fputs("\\x00", cli_output());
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
        fputc('\n', cli_output());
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

static void print_problems(const gjc_value *problems)
{
    for (size_t i = 0; i < gjc_value_count(problems); i++) {
        const gjc_value *problem = gjc_value_item(problems, i);
        const int64_t line = gjc_value_integer(gjc_value_member(problem, "line"), 0);
        char *path = NULL;
        cli_check(gjc_value_to_path(gjc_value_member(problem, "path"), &path, &cli_error));
        cli_text(line > 0 ? "%s:%" PRId64 : "%s", path, line);
        cli_line(": %s: %s [%s]", gjc_value_text(gjc_value_member(problem, "severity")),
                 gjc_value_text(gjc_value_member(problem, "message")),
                 gjc_value_text(gjc_value_member(problem, "rule")));
        gjc_string_free(path);
    }
}

static int validate(char *const *operands)
{
    int status = CLI_DONE;
    for (; *operands; operands++) {
        gjc_value *result = NULL;
        char *json = NULL;
        if (gjc_skills_validate(*operands, cli_flag("strict") ? GJC_VALIDATE_STRICT : 0, &result,
                                &cli_error) != GJC_OK) {
            status = cli_report_error();
            continue;
        }
        const int64_t errors = gjc_value_integer(gjc_value_member(result, "errors"), 0);
        if (cli_flag("json")) {
            cli_check(gjc_value_to_json(result, &json, &cli_error));
            cli_print_json(json);
        } else {
            print_problems(gjc_value_member(result, "problems"));
            cli_line("%s: skills: %" PRId64 ", errors: %" PRId64 ", warnings: %" PRId64, *operands,
                     gjc_value_integer(gjc_value_member(result, "skills"), 0), errors,
                     gjc_value_integer(gjc_value_member(result, "warnings"), 0));
        }
        if (errors > 0 && status == CLI_DONE)
            status = CLI_FAILED;
        gjc_value_free(result);
    }
    return status;
}

int main(int argc, char **argv)
{
    static const struct cli_command commands[] = {
        {"discover", "", 0, 0, "offset limit query " SCAN_OPTIONS, "list one page of skills", discover},
        {"show", "NAME", 1, 1, SCAN_OPTIONS, "print a skill and its body, or with --json its frontmatter",
         show},
        {"diagnostics", "", 0, 0, SCAN_OPTIONS, "print the diagnostics, each with its code", diagnostics},
        {"roots", "", 0, 0, SCAN_OPTIONS, "list the directories and settings that a scan looks at", roots},
        {"validate", "DIR...", 1, CLI_MANY, "strict", "check skills against the Agent Skills specification",
         validate},
        {"watch", "", 0, 0, "timeout " SCAN_OPTIONS,
         "print a line for each skill that is added, changed or removed", watch_skills},
        {0},
    };
    static const struct cli_program program = {"gjc-skills", "find agent skills", commands, option_list};
    return cli_main(&program, argc, argv);
}
