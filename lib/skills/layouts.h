/* Where each agent keeps its skills, as data. docs/skills.md has the same table, with its sources. */
#ifndef GJC_SKILLS_LAYOUTS_H
#define GJC_SKILLS_LAYOUTS_H

#include "base/json_reader.h"

#define GJC_LAYOUT_COUNT 9
#define GJC_LAYOUT_PLACES_MAX 14
#define GJC_LAYOUT_FILES_MAX 9
#define GJC_LAYOUT_KEYS_MAX 3

/* How a root is searched, and where else a project's place is looked for. */
enum gjc_search_flag {
    GJC_SEARCH_OWN_FILE = 1 << 0,        /* a SKILL.md in the root itself is a skill */
    GJC_SEARCH_OWN_FILE_ALONE = 1 << 1,  /* and then the only one */
    GJC_SEARCH_INSIDE_SKILLS = 1 << 2,   /* a skill's directory may hold more skills */
    GJC_SEARCH_MARKDOWN = 1 << 3,        /* each .md file in the root is a skill */
    GJC_SEARCH_AFTER_USER = 1 << 4,      /* the agent prefers the user's skill of the same name */
    GJC_SEARCH_MAIN_CHECKOUT = 1 << 5,   /* a worktree that lacks the place has the main checkout's */
    GJC_SEARCH_NESTED = 1 << 6,          /* also in packages below the directory, with GJC_LAYOUT_NESTED */
    GJC_SEARCH_QUALIFY = 1 << 7,         /* there, a name that is taken gets the package's path as a prefix */
    GJC_SEARCH_DIRECTORY_NAMES = 1 << 8, /* a skill has the name of its directory, or of the link to that */
    GJC_SEARCH_UNDESCRIBED = 1 << 9,     /* a skill needs no description */
};

/* What a place's path starts from. The first two are the project's, and the others the user's. */
enum gjc_base {
    GJC_IN_DIRECTORY = 1,
    GJC_IN_ANCESTORS, /* the directory, and each ancestor up to the repository's root */
    GJC_IN_HOME,
    GJC_IN_CONFIG, /* the agent's own directory */
    GJC_IN_SYSTEM, /* the administrator's settings */
    GJC_IN_VARIABLE,
};

typedef struct gjc_layout_place {
    enum gjc_base base;
    const char *path;
    unsigned search;                  /* beside the layout's */
    const char *variable;             /* for GJC_IN_VARIABLE: it names directories, with commas between */
    const char *const *off_variables; /* any of these, set to 1 or true, turns the place off */
} gjc_layout_place;

enum gjc_key_kind {
    GJC_HOLDS_SWITCH = 1,  /* false turns all skills off */
    GJC_HOLDS_NAMES,       /* a list of names that are off */
    GJC_HOLDS_STATES,      /* from a name to "off", "deny" or another state */
    GJC_HOLDS_ENTRIES,     /* a list of {"name" or "path", "enabled"} */
    GJC_HOLDS_DIRECTORIES, /* a list of more roots */
    GJC_HOLDS_PATTERNS,    /* pi's list of both */
};

typedef struct gjc_layout_key {
    enum gjc_key_kind kind;
    const char *section; /* or NULL at the top */
    const char *name;
} gjc_layout_key;

struct gjc_agent;

typedef struct gjc_layout {
    const char *name;
    const char *home_variable;   /* replaces home */
    const char *config;          /* the agent's own directory under home, */
    const char *config_variable; /* unless this names it, */
    const char *config_suffix;   /* or names a directory that has it under this name */
    int32_t depth;
    unsigned search;
    gjc_layout_place places[GJC_LAYOUT_PLACES_MAX];  /* within each level, the first wins */
    gjc_layout_place settings[GJC_LAYOUT_FILES_MAX]; /* GJC_IN_ANCESTORS is the repository's root here */
    gjc_layout_key keys[GJC_LAYOUT_KEYS_MAX];
    bool skips_malformed_settings; /* the agent is known to run without such a file */
    /* For GJC_HOLDS_PATTERNS. */
    gjc_status (*apply_patterns)(struct gjc_agent *agent, int32_t source, const json_t *list,
                                 gjc_error **error);
    gjc_status (*find_trust)(struct gjc_agent *agent, gjc_error **error);
    gjc_status (*find_plugins)(struct gjc_agent *agent, gjc_error **error);
} gjc_layout;

/* Row i is the layout whose GJC_LAYOUT_ constant is 1 << i. */
extern const gjc_layout gjc_layouts[GJC_LAYOUT_COUNT];

static inline bool gjc_place_is_projects(const gjc_layout_place *place)
{
    return place->base <= GJC_IN_ANCESTORS;
}

#endif
