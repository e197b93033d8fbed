#include "plugins.h"

void set_up(void)
{
    static const char *const variables[] = {"GJC_CONFIG_DIR", "PI_CONFIG_DIR", "GJC_CODING_AGENT_DIR",
                                            "PI_CODING_AGENT_DIR"};
    for (size_t i = 0; i < COUNT(variables); i++)
        unsetenv(variables[i]);
    setenv("HOME", absolute("home"), 1);
}

char *quoted(const char *json)
{
    char *copy = text("%s", json);
    for (char *quote = copy; (quote = strchr(quote, '\'')) != NULL;)
        *quote = '"';
    return copy;
}

void write_manifest(const char *directory, const char *name, const char *members)
{
    write_file(text("%s/gajae-plugin.json", directory),
               quoted(text("{'kind':'gajae-code-plugin','name':'%s','version':'1.0.0'%s%s}\n", name,
                           *members ? "," : "", members)));
}

void write_bundle(const char *directory, const char *name, const char *tool, const char *code)
{
    write_manifest(directory, name, text("'tools':[{'name':'%s','path':'t/main.js','schema':true}]", tool));
    write_file(text("%s/t/main.js", directory), code);
}

void write_tide(const char *directory)
{
    write_manifest(directory, "tide", "'system_appendix':[{'name':'tone','content':'Be brief.'}]");
}

void write_reef(const char *directory)
{
    write_file(text("%s/t/depth.js", directory), "one\n");
    write_file(text("%s/t/Log.js", directory), "two\n");
    write_file(text("%s/gajae-plugin.json", directory),
               quoted("{'kind':'gajae-code-plugin','name':'reef','version':'0.2.0','tools':[{'name':'depth',"
                      "'path':'t/depth.js','schema':{'type':'object','properties':{'m':{'type':'number',"
                      "'nullable':true}}}}],'hooks':[{'name':'log','event':'tool_call','target':'read',"
                      "'phase':'before','path':'t/Log.js','capabilities':['tool']}],'mcps':[{'name':'maps',"
                      "'transport':'http','url':'https://maps.example/mcp'}]}\n"));
}

void write_subskill(const char *path, const char *parent, const char *phase, const char *argument,
                    const char *more)
{
    write_file(
        path,
        text(
            "---\nname: sub\ndescription: Helps.\nbinds_to: %s\nphase: %s\nactivation_arg: %s\n%s---\nBody\n",
            parent, phase, argument, more));
}

char *bare_entry(const char *name, const char *directory)
{
    return quoted(text("{'name':'%s','version':'1','scope':'project','enabled':true,'pluginRoot':'%s',"
                       "'manifestHash':'','source':{'kind':'path'},'updatedAt':'then','copiedFiles':[],"
                       "'surfaces':{'subskills':[],'tools':[],'hooks':[],'mcps':[],'systemAppendices':[],"
                       "'agentAppendices':[]},'disabledSurfaceIds':[]}",
                       name, directory));
}

void write_registry(const char *entries)
{
    write_file(REGISTRY, text("{\"version\":1,\"scope\":\"project\",\"plugins\":[%s]}", entries));
}

char *replaced(const char *whole, const char *part, const char *replacement)
{
    const char *found = strstr(whole, part);
    CHECK_MSG(found, "no %s in %s", part, whole);
    return text("%.*s%s%s", (int)(found - whole), whole, replacement, found + strlen(part));
}

gjc_registry_transaction *begin(int32_t scope)
{
    gjc_registry_transaction *transaction = NULL;
    OK(gjc_registry_begin(NULL, scope, 0, 20000, &transaction, &err));
    return transaction;
}

static char *json_of(gjc_report *report)
{
    char *json = NULL;
    CHECK(gjc_report_to_json(report, &json, NULL) == GJC_OK);
    gjc_report_free(report);
    return taken(json);
}

char *commit(gjc_registry_transaction *transaction)
{
    gjc_report *report = NULL;
    OK(gjc_registry_transaction_commit(transaction, &report, &err));
    gjc_registry_transaction_free(transaction);
    return json_of(report);
}

gjc_status transact(change *action, const char *operand, char **report, gjc_error **error)
{
    gjc_registry_transaction *transaction = NULL;
    gjc_report *made = NULL;
    gjc_status status = gjc_registry_begin(NULL, GJC_REGISTRY_PROJECT, 0, 20000, &transaction, error);
    if (status == GJC_OK)
        status = action(transaction, operand, error);
    if (status == GJC_OK)
        status = gjc_registry_transaction_commit(transaction, report ? &made : NULL, error);
    gjc_registry_transaction_free(transaction);
    if (made)
        *report = json_of(made);
    return status;
}

gjc_status put(gjc_registry_transaction *transaction, const char *json, gjc_error **error)
{
    return gjc_registry_transaction_put(transaction, json, strlen(json), error);
}

gjc_status disable(gjc_registry_transaction *transaction, const char *name, gjc_error **error)
{
    return gjc_registry_transaction_disable(transaction, name, NULL, error);
}

gjc_status enable(gjc_registry_transaction *transaction, const char *name, gjc_error **error)
{
    return gjc_registry_transaction_enable(transaction, name, NULL, error);
}

char *add(const char *directory)
{
    char *report = NULL;
    OK(transact(gjc_registry_transaction_add, directory, &report, &err));
    return report;
}

char *uninstall(const char *name)
{
    char *report = NULL;
    OK(transact(gjc_registry_transaction_remove, name, &report, &err));
    return report;
}

char *read_json(int32_t mode)
{
    gjc_registry *registry = NULL;
    char *json = NULL;
    OK(gjc_registry_read(NULL, GJC_REGISTRY_PROJECT, mode, &registry, &err));
    OK(gjc_registry_to_json(registry, &json, &err));
    gjc_registry_free(registry);
    return taken(json);
}

char *summary(int32_t scope, int32_t mode)
{
    gjc_registry *registry = NULL;
    OK(gjc_registry_read(NULL, scope, mode, &registry, &err));
    char *all = text("%s", "");
    for (size_t i = 0; i < gjc_registry_count(registry); i++) {
        const char *code = gjc_registry_failure_code(registry, i);
        all = text("%s%s%s%s%s", all, i ? " " : "", gjc_registry_name(registry, i),
                   gjc_registry_is_enabled(registry, i) ? "" : "(off)", code ? text("[%s]", code) : "");
    }
    gjc_registry_free(registry);
    return all;
}

char *tree_of(const char *directory)
{
    char *all = text("%s", "");
    char *names = exists(directory) ? list_directory(directory) : NULL;
    for (const char *name; (name = strsep(&names, " ")) != NULL && *name;) {
        const char *path = text("%s/%s", directory, name);
        struct stat status;
        CHECK(lstat(path, &status) == 0);
        all = S_ISDIR(status.st_mode)
                  ? text("%s%s{%s}", all, name, tree_of(path))
                  : text("%s%s<%s>", all, name, S_ISREG(status.st_mode) ? read_file(path) : "link");
    }
    return all;
}
