/* pi's settings: "skills" holds directories and patterns, and "packages" what it has installed. */
#include "base/error.h"
#include "base/text.h"
#include "skills/agent.h"

#define PACKAGES_MAX 1000

/* One of pi's files of settings, or a package. */
struct level {
    gjc_agent *agent;
    int32_t source;
    const char *base; /* where its paths start */
};

/* "!glob" excludes, "+path" includes all the same, and "-path" excludes whatever the others say. */
static gjc_status apply_patterns(struct level level, const json_t *patterns, gjc_error **error)
{
    gjc_plan *plan = level.agent->plan;
    for (const char *sign = "!+-"; *sign; sign++)
        for (size_t i = 0; i < json_array_size(patterns); i++) {
            const char *text = gjc_json_as_text(json_array_get(patterns, i));
            if (!text || *text++ != *sign ||
                (*sign == '+' && (level.source == GJC_SOURCE_PROJECT || level.agent->is_doubted)))
                continue;
            if (*sign != '!' || gjc_path_has_separator(text)) {
                GJC_TRY(gjc_agent_resolve(level.agent, level.base, text, &text, error));
                GJC_TRY(gjc_plan_keep_real(plan, text, &text, error));
            }
            GJC_TRY(gjc_plan_add_switch(plan, GJC_LAYOUT_PI, text, *sign != '+', error));
        }
    return GJC_OK;
}

static gjc_status add_skills(struct level level, const json_t *list, gjc_error **error)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *text = gjc_json_as_text(json_array_get(list, i));
        if (!text || !*text || !strchr("!+-", *text))
            GJC_TRY(gjc_agent_add_directory(level.agent, level.source, level.base, text ? text : "",
                                            GJC_SEARCH_MARKDOWN, error));
    }
    return apply_patterns(level, list, error);
}

/* Where pi puts a package, relative to its level's directory. NULL when memory runs out. */
static char *package_path(const char *source)
{
    if (gjc_text_starts_with(source, "npm:") && source[4])
        return gjc_text_format("npm/node_modules/%.*s", 1 + (int)strcspn(source + 5, "@"), source + 4);
    const char *scheme = strstr(source, "://");
    if (!scheme && !gjc_text_starts_with(source, "git:"))
        return gjc_text_copy(source);
    const char *host = scheme ? scheme + strlen("://") : source + strlen("git:");
    host += gjc_text_starts_with(host, "git@") ? strlen("git@") : 0;
    char *path = gjc_text_format("git/%.*s", (int)strcspn(host, "@#"), host);
    if (path && gjc_text_ends_with(path, ".git"))
        path[strlen(path) - strlen(".git")] = '\0';
    if (path && strchr(path, ':'))
        *strchr(path, ':') = GJC_FORMAT_SLASH;
    return path;
}

static gjc_status add_package(struct level level, const json_t *entry, gjc_error **error)
{
    gjc_plan *plan = level.agent->plan;
    const char *source = json_is_object(entry) ? gjc_member_text(entry, "source") : gjc_json_as_text(entry);
    const json_t *filter = json_object_get(entry, "skills");
    if (!source || (json_is_array(filter) && json_array_size(filter) == 0))
        return GJC_OK;
    GJC_AUTO_FREE char *relative = package_path(source);
    GJC_TRY(relative ? gjc_agent_resolve(level.agent, level.base, relative, &level.base, error)
                     : gjc_fail_memory(error));
    GJC_TRY(gjc_plan_keep_real(plan, level.base, &level.base, error));
    bool exists = false;
    bool is_allowed = level.source == GJC_SOURCE_USER;
    if (!is_allowed)
        GJC_TRY(gjc_plan_leads_into_project(plan, level.base, &is_allowed, error));
    if (is_allowed)
        GJC_TRY(gjc_plan_exists(level.base, ".", true, &exists, error));
    if (!exists)
        return gjc_plan_report(plan, error, GJC_CODE_BAD_PLUGIN, level.base,
                               "pi package \"%s\" is skipped, since %s: %s", source,
                               !is_allowed ? "it lies outside the project"
                               : level.source == GJC_SOURCE_USER && gjc_text_starts_with(source, "npm:")
                                   ? "only npm knows its global directory, and it is not here"
                                   : "it is no directory",
                               level.base);

    const char *path = NULL;
    GJC_AUTO_JSON manifest = NULL;
    GJC_TRY(gjc_agent_resolve(level.agent, level.base, "package.json", &path, error));
    GJC_TRY(gjc_agent_read(level.agent, path, level.source, GJC_CODE_BAD_PLUGIN, &manifest, error));
    const json_t *declared = json_object_get(manifest, "pi");
    bool has_default = false;
    if (!declared)
        GJC_TRY(gjc_plan_exists(level.base, "skills", true, &has_default, error));
    GJC_TRY(has_default ? gjc_agent_add_directory(level.agent, level.source, level.base, "skills",
                                                  GJC_SEARCH_MARKDOWN, error)
                        : add_skills(level, json_object_get(declared, "skills"), error));
    return apply_patterns(level, filter, error);
}

static gjc_status find_level(gjc_agent *agent, int32_t source, struct level *level, gjc_error **error)
{
    *level = (struct level){agent, source, agent->config};
    return source == GJC_SOURCE_USER
               ? GJC_OK
               : gjc_agent_resolve(agent, agent->plan->directory, ".pi", &level->base, error);
}

gjc_status gjc_agent_apply_pi_skills(gjc_agent *agent, int32_t source, const json_t *list, gjc_error **error)
{
    struct level level;
    GJC_TRY(find_level(agent, source, &level, error));
    return add_skills(level, list, error);
}

static gjc_status add_packages(gjc_agent *agent, int32_t source, const json_t *settings, gjc_error **error)
{
    if (!settings)
        return GJC_OK;
    struct level level;
    GJC_TRY(find_level(agent, source, &level, error));
    const json_t *packages = json_object_get(settings, "packages");
    if (json_array_size(packages) > PACKAGES_MAX)
        GJC_TRY(gjc_plan_report(level.agent->plan, error, GJC_CODE_BAD_PLUGIN, level.base,
                                "pi's packages past the limit of %d are skipped: %s", PACKAGES_MAX,
                                level.base));
    for (size_t i = 0; i < json_array_size(packages) && i < PACKAGES_MAX; i++)
        GJC_TRY(add_package(level, json_array_get(packages, i), error));
    return GJC_OK;
}

gjc_status gjc_agent_find_pi_packages(gjc_agent *agent, gjc_error **error)
{
    GJC_TRY(add_packages(agent, GJC_SOURCE_USER, agent->settings[0], error));
    return add_packages(agent, GJC_SOURCE_PROJECT, agent->settings[1], error);
}
