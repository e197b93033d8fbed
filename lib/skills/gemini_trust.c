/* Gemini CLI's trusted folders. It asks about a folder that has no rule, so only a refusal counts here. */
#include "base/error.h"
#include "os/system.h"
#include "skills/agent.h"

static bool is_set_to(const char *value, const char *word)
{
    return value && strcmp(value, word) == 0;
}

/* The administrator's settings override the user's, and the project has no say. */
static bool checks_trust(const gjc_agent *agent)
{
    bool checks = true;
    for (size_t i = 0; i < GJC_LAYOUT_FILES_MAX; i++) {
        const json_t *section =
            json_object_get(json_object_get(agent->settings[i], "security"), "folderTrust");
        const json_t *enabled = json_object_get(section, "enabled");
        if (json_is_boolean(enabled) && !gjc_place_is_projects(&agent->layout->settings[i]))
            checks = json_is_true(enabled);
    }
    return checks;
}

/* Of the rules that take in the directory, the one with the longest path counts. */
static gjc_status apply_rules(gjc_agent *agent, json_t *rules, gjc_error **error)
{
    gjc_plan *plan = agent->plan;
    const char *directory = NULL;
    GJC_TRY(gjc_plan_keep_real(plan, plan->directory, &directory, error));
    size_t longest = 0;
    GJC_EACH_MEMBER (each, rules) {
        const char *path = json_object_iter_key(each);
        const char *level = gjc_json_as_text(json_object_iter_value(each));
        const char *folder = NULL;
        if (strlen(path) <= longest || !gjc_os_is_absolute(path))
            continue;
        GJC_TRY(
            gjc_agent_resolve(agent, path, is_set_to(level, "TRUST_PARENT") ? ".." : ".", &folder, error));
        GJC_TRY(gjc_plan_keep_real(plan, folder, &folder, error));
        if (!gjc_path_is_within(directory, folder))
            continue;
        longest = strlen(path);
        agent->distrusts_project = !is_set_to(level, "TRUST_FOLDER") && !is_set_to(level, "TRUST_PARENT");
    }
    return GJC_OK;
}

static gjc_status read_rules(gjc_agent *agent, const char **path, gjc_error **error)
{
    GJC_AUTO_JSON rules = NULL;
    GJC_TRY(gjc_agent_resolve(agent, agent->config, "trustedFolders.json", path, error));
    GJC_TRY(gjc_agent_read_settings(agent, *path, GJC_SOURCE_USER, &rules, error));
    return rules ? apply_rules(agent, rules, error) : GJC_OK;
}

gjc_status gjc_agent_find_gemini_trust(gjc_agent *agent, gjc_error **error)
{
    static const char variable[] = "GEMINI_CLI_TRUST_WORKSPACE";
    const char *granted = NULL;
    const char *file = NULL;
    if (!gjc_plan_is_open(agent->plan, GJC_SOURCE_PROJECT))
        return GJC_OK;
    GJC_TRY(gjc_environment_get(agent->plan->directory, variable, &granted, error));
    agent->distrusts_project = is_set_to(gjc_os_environment(variable), "false") ||
                               is_set_to(gjc_os_environment("GEMINI_RESTRICTED_MODE"), "true");
    if (!agent->distrusts_project && !is_set_to(granted, "true") && checks_trust(agent))
        GJC_TRY(read_rules(agent, &file, error));
    return agent->distrusts_project
               ? gjc_plan_report(agent->plan, error, GJC_CODE_LEVEL_CLOSED, file ? file : "",
                                 "project skills are turned off for gemini by %s",
                                 file ? file : "its environment")
               : GJC_OK;
}
