/* Tables of expected outcomes. */
#include "roles.h"

#include <stdio.h>
#include <string.h>

#define RULES_MAX 512
#define RULE_SIZE 128

const char *const outcome_names[] = {"works", "recovered", "needs a break", "refused", "skipped", "WRONG"};

static struct rule {
    char pattern[RULE_SIZE];
    char expectation[RULE_SIZE];
    unsigned outcomes; /* a bit for each */
} rules[RULES_MAX];
static size_t rule_count;

bool matches(const char *pattern, const char *name)
{
    const char *after_star = NULL;
    const char *retry = NULL;
    while (*name) {
        if (*pattern == '*') {
            after_star = ++pattern;
            retry = name;
        } else if (*pattern == *name) {
            pattern++;
            name++;
        } else if (after_star) {
            pattern = after_star;
            name = ++retry;
        } else {
            return false;
        }
    }
    return pattern[strspn(pattern, "*")] == '\0';
}

static bool skip_text(const char **rest, const char *text)
{
    if (strncmp(*rest, text, strlen(text)) != 0)
        return false;
    *rest += strlen(text);
    return true;
}

static bool add_rule(const char *line)
{
    struct rule *rule = &rules[rule_count];
    if (rule_count == RULES_MAX || sscanf(line, "%127s %127[^\r\n]", rule->pattern, rule->expectation) != 2)
        return false;
    rule->outcomes = 0;
    for (const char *rest = rule->expectation;;) {
        enum outcome outcome = WORKS;
        while (outcome < WRONG && !skip_text(&rest, outcome_names[outcome]))
            outcome++;
        if (outcome == WRONG)
            return false;
        rule->outcomes |= 1U << outcome;
        if (*rest == '\0' || *rest == ':')
            break;
        if (!skip_text(&rest, " or "))
            return false;
    }
    rule_count++;
    return true;
}

bool read_expected(const char *path)
{
    FILE *file = fopen(path, "r");
    if (!file) {
        perror(path);
        return false;
    }
    char line[LINE_SIZE];
    bool valid = true;
    while (valid && fgets(line, sizeof line, file))
        valid = line[0] == '#' || line[strspn(line, " \t\r\n")] == '\0' || add_rule(line);
    if (!valid)
        (void)fprintf(stderr, "%s: not a pattern and an outcome that may be expected: %s", path, line);
    (void)fclose(file);
    return valid;
}

static const struct rule *find_rule(const char *name)
{
    for (size_t i = rule_count; i-- > 0;)
        if (matches(rules[i].pattern, name))
            return &rules[i];
    return NULL;
}

bool is_expected(const char *name, enum outcome outcome)
{
    const struct rule *rule = find_rule(name);
    return rule && (rule->outcomes & 1U << outcome);
}

const char *find_difference(const char *name, enum outcome outcome, const char *message)
{
    const struct rule *rule = find_rule(name);
    if (!rule)
        return "a line in the table";
    const char *text = strstr(rule->expectation, ": ");
    return is_expected(name, outcome) && (!text || strstr(message, text + 2)) ? NULL : rule->expectation;
}
