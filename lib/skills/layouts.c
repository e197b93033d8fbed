#include "skills/layouts.h"

#include "skills/agent.h"

#define ANY_DEPTH GJC_CATALOG_DEPTH_MAX
#define HERE(...)                                     \
    {                                                 \
        .base = GJC_IN_DIRECTORY, .path = __VA_ARGS__ \
    }
#define UP(...)                                       \
    {                                                 \
        .base = GJC_IN_ANCESTORS, .path = __VA_ARGS__ \
    }
#define HOME(...)                                \
    {                                            \
        .base = GJC_IN_HOME, .path = __VA_ARGS__ \
    }
#define CONFIG(...)                                \
    {                                              \
        .base = GJC_IN_CONFIG, .path = __VA_ARGS__ \
    }
#define SYSTEM(...)                                \
    {                                              \
        .base = GJC_IN_SYSTEM, .path = __VA_ARGS__ \
    }
#define NAMED_BY(name, below)                                        \
    {                                                                \
        .base = GJC_IN_VARIABLE, .path = (below), .variable = (name) \
    }

static const char *const no_project[] = {"OPENCODE_DISABLE_PROJECT_CONFIG", NULL};
static const char *const no_external[] = {"OPENCODE_DISABLE_EXTERNAL_SKILLS", NULL};
static const char *const no_claude[] = {"OPENCODE_DISABLE_EXTERNAL_SKILLS", "OPENCODE_DISABLE_CLAUDE_CODE",
                                        "OPENCODE_DISABLE_CLAUDE_CODE_SKILLS", NULL};

const gjc_layout gjc_layouts[GJC_LAYOUT_COUNT] = {
    /* The rest of gjc's depends on its profile and settings, and is in locations.c. */
    {.name = "gjc", .depth = 1, .places = {UP(GJC_PATHS_PROJECT_NAME "/skills")}},
    {.name = "agents", .depth = 1, .places = {UP(".agents/skills"), HOME(".agents/skills")}},
    {.name = "claude",
     .config = ".claude",
     .config_variable = "CLAUDE_CONFIG_DIR",
     .depth = 1,
     .search = GJC_SEARCH_DIRECTORY_NAMES | GJC_SEARCH_UNDESCRIBED,
     .places = {UP(".claude/skills", .search = GJC_SEARCH_AFTER_USER | GJC_SEARCH_MAIN_CHECKOUT |
                                               GJC_SEARCH_NESTED | GJC_SEARCH_QUALIFY),
                SYSTEM("claude-code/.claude/skills"), CONFIG("skills")},
     .settings = {CONFIG("settings.json"), HERE(".claude/settings.json"), HERE(".claude/settings.local.json"),
                  UP(".claude/settings.local.json", .search = GJC_SEARCH_MAIN_CHECKOUT),
                  SYSTEM("claude-code/managed-settings.json")},
     .keys = {{GJC_HOLDS_STATES, NULL, "skillOverrides"}},
     .skips_malformed_settings = true,
     .find_plugins = gjc_agent_find_claude_plugins},
    {.name = "codex",
     .config = ".codex",
     .config_variable = "CODEX_HOME",
     .depth = 6,
     .search = GJC_SEARCH_INSIDE_SKILLS,
     .places = {UP(".codex/skills"), UP(".agents/skills"), CONFIG("skills"), HOME(".agents/skills"),
                CONFIG("skills/.system"), SYSTEM("codex/skills")},
     .settings = {CONFIG("config.toml")},
     .keys = {{GJC_HOLDS_ENTRIES, "skills", "config"}},
     .find_plugins = gjc_agent_find_codex_plugins},
    {.name = "gemini",
     .home_variable = "GEMINI_CLI_HOME",
     .config = ".gemini",
     .depth = 1,
     .search = GJC_SEARCH_OWN_FILE,
     .places = {HERE(".agents/skills"), HERE(".gemini/skills"), HOME(".agents/skills"), CONFIG("skills")},
     .settings = {CONFIG("settings.json"), HERE(".gemini/settings.json"), SYSTEM("gemini-cli/settings.json")},
     .keys = {{GJC_HOLDS_SWITCH, "skills", "enabled"}, {GJC_HOLDS_NAMES, "skills", "disabled"}},
     .find_trust = gjc_agent_find_gemini_trust,
     .find_plugins = gjc_agent_find_gemini_extensions},
    {.name = "opencode",
     .config = ".config/opencode",
     .config_variable = "XDG_CONFIG_HOME",
     .config_suffix = "opencode",
     .depth = ANY_DEPTH,
     .search = GJC_SEARCH_OWN_FILE | GJC_SEARCH_INSIDE_SKILLS | GJC_SEARCH_UNDESCRIBED,
     .places = {UP(".opencode/skills", .off_variables = no_project),
                UP(".opencode/skill", .off_variables = no_project),
                UP(".agents/skills", .off_variables = no_external),
                UP(".claude/skills", .off_variables = no_claude), NAMED_BY("OPENCODE_CONFIG_DIR", "skills"),
                NAMED_BY("OPENCODE_CONFIG_DIR", "skill"), HOME(".opencode/skills"), HOME(".opencode/skill"),
                CONFIG("skills"), CONFIG("skill"), HOME(".agents/skills", .off_variables = no_external),
                HOME(".claude/skills", .off_variables = no_claude)},
     .settings = {CONFIG("config.json"), CONFIG("opencode.json"), CONFIG("opencode.jsonc"),
                  UP("opencode.json", .off_variables = no_project),
                  UP("opencode.jsonc", .off_variables = no_project),
                  UP(".opencode/opencode.json", .off_variables = no_project),
                  UP(".opencode/opencode.jsonc", .off_variables = no_project),
                  HOME(".opencode/opencode.json"), HOME(".opencode/opencode.jsonc")},
     .keys = {{GJC_HOLDS_STATES, "permission", "skill"}, {GJC_HOLDS_DIRECTORIES, "skills", "paths"}}},
    {.name = "cursor",
     .config = ".cursor",
     .depth = ANY_DEPTH,
     .search = GJC_SEARCH_INSIDE_SKILLS | GJC_SEARCH_DIRECTORY_NAMES,
     .places = {UP(".agents/skills", .search = GJC_SEARCH_NESTED),
                UP(".cursor/skills", .search = GJC_SEARCH_NESTED), UP(".claude/skills"), UP(".codex/skills"),
                HOME(".agents/skills"), CONFIG("skills"), HOME(".claude/skills"), HOME(".codex/skills")},
     .find_plugins = gjc_agent_find_cursor_plugins},
    {.name = "copilot",
     .config = ".copilot",
     .config_variable = "COPILOT_HOME",
     .depth = 1,
     .places = {UP(".github/skills"), UP(".agents/skills"), UP(".claude/skills"), CONFIG("skills"),
                HOME(".agents/skills"), NAMED_BY("COPILOT_SKILLS_DIRS", ".")},
     .settings = {CONFIG("settings.json"), UP(".github/copilot/settings.json")},
     .keys = {{GJC_HOLDS_NAMES, NULL, "disabledSkills"}, {GJC_HOLDS_DIRECTORIES, NULL, "skillDirectories"}},
     .find_plugins = gjc_agent_find_copilot_plugins},
    {.name = "pi",
     .config = ".pi/agent",
     .config_variable = "PI_CODING_AGENT_DIR",
     .depth = ANY_DEPTH,
     .search = GJC_SEARCH_OWN_FILE | GJC_SEARCH_OWN_FILE_ALONE,
     .places = {HERE(".pi/skills", .search = GJC_SEARCH_MARKDOWN), UP(".agents/skills"),
                CONFIG("skills", .search = GJC_SEARCH_MARKDOWN), HOME(".agents/skills")},
     .settings = {CONFIG("settings.json"), HERE(".pi/settings.json")},
     .keys = {{GJC_HOLDS_PATTERNS, NULL, "skills"}},
     .skips_malformed_settings = true,
     .apply_patterns = gjc_agent_apply_pi_skills,
     .find_plugins = gjc_agent_find_pi_packages},
};
