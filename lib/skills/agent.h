/* One agent's layout, applied to a scan: its directories, its settings and its plugins. */
#ifndef GJC_SKILLS_AGENT_H
#define GJC_SKILLS_AGENT_H

#include "skills/plan.h"

typedef struct gjc_agent {
    gjc_plan *plan;
    const gjc_layout *layout; /* NULL if it is not followed */
    uint32_t bit;
    const char *home;
    const char *config;
    bool is_doubted; /* the project's .env may have named its directory, so it only turns skills off */
    bool distrusts_project;
    bool has_unknown_settings;              /* a file that could turn any skill off was not read */
    json_t *settings[GJC_LAYOUT_FILES_MAX]; /* as the layout lists them; NULL where there is none */
    gjc_plugin_roots named;                 /* by settings and plugins */
} gjc_agent;

/* Finds the directories of the layout, and applies its settings. `bit` is its GJC_LAYOUT_ constant. */
gjc_status gjc_agent_start(gjc_agent *agent, gjc_plan *plan, const gjc_layout *layout, uint32_t bit,
                           gjc_error **error);
void gjc_agent_clear(gjc_agent *agent);

/* The directory that a place starts from. For GJC_IN_ANCESTORS that is the last of them. */
const char *gjc_agent_base(const gjc_agent *agent, enum gjc_base base);

bool gjc_place_is_off(const gjc_layout_place *place);

/* The value of a variable that moves an agent's directory, or NULL if it is unset or does not count. */
gjc_status gjc_agent_variable(const gjc_agent *agent, const char *name, const char **value,
                              gjc_error **error);

/* Resolves `path` from `base`, or from home if it starts with "~". The plan owns the result. */
gjc_status gjc_agent_resolve(const gjc_agent *agent, const char *base, const char *path,
                             const char **resolved, gjc_error **error);

/* Reads an object from JSON with comments, or from TOML if the name says so. *object stays NULL if the file
 * is absent, or has a fault, which gets a diagnostic with this code. */
gjc_status gjc_agent_read(const gjc_agent *agent, const char *path, int32_t source, enum gjc_skill_code code,
                          json_t **object, gjc_error **error);

/* The same for a file that can turn skills off. A fault may set has_unknown_settings. */
gjc_status gjc_agent_read_settings(gjc_agent *agent, const char *path, int32_t source, json_t **object,
                                   gjc_error **error);

/* Reads a file of settings at `path`, of the level of `place`, and applies the layout's keys. */
gjc_status gjc_agent_apply_file(gjc_agent *agent, const gjc_layout_place *place, const char *path,
                                json_t **object, gjc_error **error);

/* A root of this agent, to be completed by the caller. */
gjc_plan_root gjc_agent_root(const gjc_agent *agent, const char *path, int32_t source, unsigned search);

gjc_status gjc_agent_add_named(gjc_agent *agent, gjc_plan_root root, gjc_error **error);

/* Adds a directory that a setting names from `base`. The project's must lie inside it. */
gjc_status gjc_agent_add_directory(gjc_agent *agent, int32_t source, const char *base, const char *text,
                                   unsigned search, gjc_error **error);

/* Applies the list "skills" of pi's settings at one level. */
gjc_status gjc_agent_apply_pi_skills(gjc_agent *agent, int32_t source, const json_t *list, gjc_error **error);

/* Sets distrusts_project if the user has told Gemini CLI not to trust the directory. */
gjc_status gjc_agent_find_gemini_trust(gjc_agent *agent, gjc_error **error);

gjc_status gjc_agent_find_pi_packages(gjc_agent *agent, gjc_error **error);
gjc_status gjc_agent_find_claude_plugins(gjc_agent *agent, gjc_error **error);
gjc_status gjc_agent_find_codex_plugins(gjc_agent *agent, gjc_error **error);
gjc_status gjc_agent_find_gemini_extensions(gjc_agent *agent, gjc_error **error);
gjc_status gjc_agent_find_cursor_plugins(gjc_agent *agent, gjc_error **error);
gjc_status gjc_agent_find_copilot_plugins(gjc_agent *agent, gjc_error **error);

#endif
