/* Lists, checks and changes Gajae Code's plugin registry. */
#include "cli.h"

#include <gjc/registry.h>

#include <stdio.h>
#include <string.h>

static int32_t chosen_scope(int32_t otherwise)
{
    const char *scope = cli_value("scope");
    if (!scope)
        return otherwise;
    if (strcmp(scope, "user") != 0 && strcmp(scope, "project") != 0)
        cli_misuse("--scope must be user or project, not '%s'", scope);
    return strcmp(scope, "user") == 0 ? GJC_REGISTRY_USER : GJC_REGISTRY_PROJECT;
}

static void print_entry(const gjc_registry *registry, size_t index)
{
    const char *version = gjc_registry_version(registry, index);
    const char *code = gjc_registry_failure_code(registry, index);
    cli_line("%-7s  %-8s  %s %s",
             gjc_registry_scope(registry, index) == GJC_REGISTRY_USER ? "user" : "project",
             gjc_registry_is_enabled(registry, index) ? "enabled" : "disabled",
             gjc_registry_name(registry, index), version ? version : "");
    if (code)
        cli_line("         failed (%s): %s", code, gjc_registry_failure_message(registry, index));
}

static int list(char *const *operands)
{
    (void)operands;
    if (cli_flag("raw") && cli_flag("no-write"))
        cli_misuse("give either --raw or --no-write");
    const int32_t mode = cli_flag("raw")        ? GJC_REGISTRY_RAW
                         : cli_flag("no-write") ? GJC_REGISTRY_EFFECTIVE
                                                : GJC_REGISTRY_MIGRATING;
    gjc_registry *registry = NULL;
    cli_check(gjc_registry_read(NULL, chosen_scope(GJC_REGISTRY_BOTH), mode, &registry, &cli_error));
    if (cli_flag("json")) {
        char *json = NULL;
        cli_check(gjc_registry_to_json(registry, &json, &cli_error));
        cli_print_json(json);
    } else {
        for (size_t i = 0; i < gjc_registry_count(registry); i++)
            print_entry(registry, i);
        if (gjc_registry_count(registry) == 0)
            cli_line("no plugins");
        const gjc_report *deferred = gjc_registry_deferred(registry);
        for (size_t i = 0; i < gjc_report_count(deferred); i++)
            cli_line("left for Gajae Code to compile: %s: %s", gjc_report_path(deferred, i),
                     gjc_report_reason(deferred, i));
        if (gjc_registry_unsaved(registry))
            cli_line("%s", gjc_registry_unsaved(registry));
    }
    gjc_registry_free(registry);
    return CLI_DONE;
}

/* Reads the scope's file, and finds a plugin in it: of several with one name, the first that has not failed.
 */
static gjc_registry *find(const char *name, size_t *index)
{
    const int32_t scope = chosen_scope(GJC_REGISTRY_PROJECT);
    gjc_registry *registry = NULL;
    cli_check(gjc_registry_read(NULL, scope, GJC_REGISTRY_RAW, &registry, &cli_error));
    *index = SIZE_MAX;
    for (size_t i = 0; i < gjc_registry_count(registry); i++)
        if (strcmp(gjc_registry_name(registry, i), name) == 0 &&
            (*index == SIZE_MAX || gjc_registry_failure_code(registry, *index)))
            *index = i;
    if (*index != SIZE_MAX)
        return registry;
    gjc_registry_free(registry);
    cli_exit(CLI_FAILED, GJC_ERR_NOT_FOUND, "the %s registry records no plugin named %s",
             scope == GJC_REGISTRY_USER ? "user" : "project", name);
}

static int verify(char *const *operands)
{
    size_t index;
    gjc_registry *registry = find(operands[0], &index);
    gjc_report *report = NULL;
    const gjc_status status = gjc_registry_verify(registry, index, &report, &cli_error);
    gjc_registry_free(registry);
    cli_check(status);
    bool is_intact = gjc_report_count(report) > 0;
    for (size_t i = 0; i < gjc_report_count(report); i++)
        is_intact = is_intact && strcmp(gjc_report_outcome(report, i), "intact") == 0;
    if (gjc_report_count(report) == 0 && !cli_flag("json"))
        cli_line("%s never compiled, so no file of it is recorded", operands[0]);
    cli_print_report(report);
    return is_intact ? CLI_DONE : CLI_FAILED;
}

static int fingerprint(char *const *operands)
{
    size_t index;
    gjc_registry *registry = find(operands[0], &index);
    char *hash = NULL;
    const gjc_status status = gjc_registry_fingerprint(registry, index, &hash, &cli_error);
    gjc_registry_free(registry);
    cli_check(status);
    fprintf(cli_output(), cli_flag("json") ? "{\"fingerprint\":\"%s\"}\n" : "%s\n", hash);
    gjc_string_free(hash);
    return CLI_DONE;
}

static int compile(char *const *operands)
{
    char *json = NULL;
    cli_check(gjc_registry_compile(operands[0], &json, &cli_error));
    cli_print_json(json);
    return CLI_DONE;
}

static gjc_registry_transaction *begin(uint32_t flags)
{
    const int64_t timeout_ms = cli_timeout(5000);
    gjc_registry_transaction *transaction = NULL;
    cli_check(gjc_registry_begin(NULL, chosen_scope(GJC_REGISTRY_PROJECT), flags, timeout_ms, &transaction,
                                 &cli_error));
    return transaction;
}

/* Old files come first. After the bundle that took their paths, they would seem to be gone. */
static void print_changes(gjc_report *report)
{
    for (int arrivals = 0; arrivals <= 1; arrivals++) {
        for (size_t i = 0; i < gjc_report_count(report); i++) {
            const char *outcome = gjc_report_outcome(report, i);
            if (arrivals == (strcmp(outcome, "added") == 0 || strcmp(outcome, "deferred") == 0))
                cli_print_report_line(report, i);
        }
    }
    gjc_report_free(report);
}

/* Takes how the change went. The transaction is freed before any exit, so that it is rolled back. */
static int commit(gjc_registry_transaction *transaction, gjc_status status)
{
    gjc_report *report = NULL;
    if (status == GJC_OK)
        status = gjc_registry_transaction_commit(transaction, &report, &cli_error);
    gjc_registry_transaction_free(transaction);
    cli_check(status);
    cli_mark_changed();
    (cli_flag("json") ? cli_print_report : print_changes)(report);
    return CLI_DONE;
}

static int add(char *const *operands)
{
    gjc_registry_transaction *transaction = begin(0);
    return commit(transaction, gjc_registry_transaction_add(transaction, operands[0], &cli_error));
}

static int replace(char *const *operands)
{
    gjc_registry_transaction *transaction = begin(0);
    return commit(transaction, gjc_registry_transaction_replace(transaction, operands[0], &cli_error));
}

static int remove_plugin(char *const *operands)
{
    gjc_registry_transaction *transaction = begin(GJC_REGISTRY_ONE_LOCK);
    return commit(transaction, gjc_registry_transaction_remove(transaction, operands[0], &cli_error));
}

static int enable(char *const *operands)
{
    gjc_registry_transaction *transaction = begin(GJC_REGISTRY_ONE_LOCK);
    return commit(transaction, gjc_registry_transaction_enable(transaction, operands[0], cli_value("surface"),
                                                               &cli_error));
}

static int disable(char *const *operands)
{
    gjc_registry_transaction *transaction = begin(GJC_REGISTRY_ONE_LOCK);
    return commit(transaction, gjc_registry_transaction_disable(transaction, operands[0],
                                                                cli_value("surface"), &cli_error));
}

int main(int argc, char **argv)
{
    static const struct cli_command commands[] = {
        {"list", "", 0, 0, "scope raw no-write",
         "list the plugins of both scopes, after finding and checking their bundles as Gajae Code does",
         list},
        {"add", "DIR", 1, 1, "scope timeout",
         "register a bundle, and first copy it in unless it lies in the root", add},
        {"replace", "DIR", 1, 1, "scope timeout", "put a bundle in place of the plugin of the same name",
         replace},
        {"remove", "NAME", 1, 1, "scope timeout",
         "unregister a plugin, and delete its files that are still as recorded", remove_plugin},
        {"enable", "NAME", 1, 1, "scope timeout surface", "switch a plugin on", enable},
        {"disable", "NAME", 1, 1, "scope timeout surface", "switch a plugin off", disable},
        {"verify", "NAME", 1, 1, "scope",
         "compare a plugin's files with its entry; exit 0 only if all are intact", verify},
        {"fingerprint", "NAME", 1, 1, "scope", "print Gajae Code's fingerprint of a plugin's entry",
         fingerprint},
        {"compile", "DIR", 1, 1, "", "check a bundle, and print what its entry would record, always as JSON",
         compile},
        {0},
    };
    static const struct cli_option options[] = {
        {"scope", "user|project",
         "the registry to use: by default the project's in this directory; list shows both"},
        {"raw", NULL, "show the file as it is, and look at no bundle"},
        {"no-write", NULL, "look at the bundles, but save nothing"},
        {"timeout", "TIME", "how long to wait for the lock: 5000 by default, -1 for ever"},
        {"surface", "ID", "switch only this surface of the plugin, such as tool:depth"},
        {0},
    };
    static const struct cli_program program = {
        "gjc-registry", "list, check and change Gajae Code's plugin registry", commands, options};
    return cli_main(&program, argc, argv);
}
