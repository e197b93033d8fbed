/* What a scan is to read and to drop: the options, the environment and gjc's settings, put together. */
#ifndef GJC_SKILLS_PLAN_H
#define GJC_SKILLS_PLAN_H

#include "base/json_reader.h"
#include "base/map.h"
#include "base/path.h"
#include "paths/paths.h"
#include "skills/codes.h"
#include "skills/glob.h"
#include "skills/layouts.h"
#include "skills/options.h"

#define GJC_SETTINGS_MAX ((size_t)4 * 1024 * 1024)

enum gjc_root_outcome {
    GJC_ROOT_SCANNED,
    GJC_ROOT_MISSING,
    GJC_ROOT_SKIPPED,
    GJC_ROOT_SETTINGS
};

/* Who made a rule. A name must be in every author's include list, so that no author widens another's.
 */
enum gjc_author {
    GJC_AUTHOR_CALLER,
    GJC_AUTHOR_USER,
    GJC_AUTHOR_PROJECT,
    GJC_AUTHOR_DOUBTED /* the user, unless it was the project's .env that named these settings */
};

typedef struct gjc_plan_root {
    const char *path;
    const char *label;    /* what its diagnostics start with */
    const char *boundary; /* the directory that no link may leave, or NULL */
    const char *plugin;   /* or NULL */
    const char *host;     /* the agent whose skills are only offered for import, or NULL */
    const char *package;  /* the prefix for a name that is taken, or NULL */
    int32_t source;
    int32_t depth;
    uint32_t layout;  /* the GJC_LAYOUT_ bit of the agent that reads it, or 0 for the caller's */
    unsigned search;  /* GJC_SEARCH_ flags */
    bool is_reported; /* as missing, already */
} gjc_plan_root;

/* An agent's own setting that turns skills off, or on again. */
typedef struct gjc_plan_switch {
    const char *text; /* a name in the form of an identity, a resolved path, or a glob of either */
    gjc_glob *glob;   /* or NULL */
    uint32_t layout;
    bool is_path;
    bool is_off;
} gjc_plan_switch;

typedef struct gjc_plan_rule {
    int32_t kind;
    enum gjc_author author;
    const char *text;
    gjc_glob *glob;
} gjc_plan_rule;

/* All zeros is empty. It owns its strings. */
typedef struct gjc_plan {
    const gjc_catalog_options *options;
    const gjc_cancel *cancel;
    gjc_environment environment; /* as gjc would see it in the directory */
    const char *directory;       /* these are NULL unless a layout or a custom directory needs them */
    const char *home;
    const char *agent;
    const char *doubted_home; /* what these two would be if no .env cast doubt on a variable */
    const char *doubted_agent;
    const char *project;       /* the repository's root, or else the directory */
    const char *main_checkout; /* resolved, if the project is a linked worktree; else NULL */
    gjc_os_stat home_status;
    bool has_home; /* whether that is known */
    bool has_repository;
    bool imports_leave;       /* a copy into the project's skills would follow a link out of it */
    const char *closed_by[3]; /* what closed a GJC_SOURCE_ level, or NULL */
    const char *closed_in[3]; /* the file that says so, or "" */
    gjc_plan_root *roots;     /* in order of precedence */
    size_t root_count;
    size_t root_capacity;
    gjc_plan_rule *rules;
    size_t rule_count;
    size_t rule_capacity;
    size_t glob_bytes;
    gjc_map missing; /* the user's roots that were found absent */
    gjc_map disabled;
    gjc_plan_switch *switches; /* the last that matches counts */
    size_t switch_count;
    size_t file_switches; /* these two are of the file of settings that is being read */
    size_t file_glob_bytes;
    size_t switch_capacity;
    gjc_report *diagnostics;
    size_t diagnostic_counts[GJC_CODE_COUNT]; /* with those past the limit, which are only counted */
    gjc_report *watched;
    gjc_buffer signature; /* two plans with the same one give the same catalog from the same files */
    char **strings;
    size_t string_count;
    size_t string_capacity;
} gjc_plan;

#define GJC_AUTO_PLAN __attribute__((cleanup(gjc_plan_clear))) gjc_plan
void gjc_plan_clear(gjc_plan *plan);

/* Sets the options' directory, if it is needed and they have none, so that a refresh starts from the same. */
gjc_status gjc_plan_pin_directory(gjc_catalog_options *options, gjc_error **error);

gjc_status gjc_plan_make(gjc_plan *plan, const gjc_catalog_options *options, gjc_error **error);

/* What follows is for the parts of gjc_plan_make(). */

gjc_status gjc_plan_start(gjc_plan *plan, const gjc_catalog_options *options, gjc_error **error);

/* Makes the plan own a string, which is NULL if memory ran out. */
gjc_status gjc_plan_keep(gjc_plan *plan, char *string, const char **kept, gjc_error **error);

/* Keeps the resolved path. One that leads nowhere stays as it is. */
gjc_status gjc_plan_keep_real(gjc_plan *plan, const char *path, const char **kept, gjc_error **error);

/* Lists a path that is no root among those to watch. */
gjc_status gjc_plan_note(gjc_plan *plan, enum gjc_root_outcome outcome, const char *path, gjc_error **error);

/* `text` is a name, a glob or an absolute path. */
gjc_status gjc_plan_add_switch(gjc_plan *plan, uint32_t layout, const char *text, bool is_off,
                               gjc_error **error);

/* Gives 0 if the path leads to a directory, or a failure. */
gjc_os_result gjc_plan_check_directory(const char *path);
gjc_status gjc_plan_report_if_missing(gjc_plan *plan, const char *path, const char *what, gjc_error **error);

/* Whether a normalised path is written as lying in the project or its main checkout. */
static inline bool gjc_plan_is_in_project(const gjc_plan *plan, const char *path)
{
    return gjc_path_is_within(path, plan->project) ||
           (plan->main_checkout && gjc_path_is_within(path, plan->main_checkout));
}

/* The same for where the path leads. One that leads nowhere is judged as it is written. */
gjc_status gjc_plan_leads_into_project(gjc_plan *plan, const char *path, bool *is_inside, gjc_error **error);

/* Its strings must last as long as the plan. */
gjc_status gjc_plan_add_root(gjc_plan *plan, gjc_plan_root root, gjc_error **error);

/* Adds a root of the user's level, and gives it its label. One that is absent is only listed as missing. */
gjc_status gjc_plan_add_user_root(gjc_plan *plan, gjc_plan_root root, gjc_error **error);

gjc_status gjc_plan_add_rule(gjc_plan *plan, int32_t kind, enum gjc_author author, const char *text,
                             gjc_error **error);
__attribute__((format(printf, 5, 6))) gjc_status gjc_plan_report(gjc_plan *plan, gjc_error **error,
                                                                 enum gjc_skill_code code, const char *path,
                                                                 const char *format, ...);

/* Adds a diagnostic for each code that had more diagnostics than are kept. */
gjc_status gjc_plan_count_omitted_diagnostics(gjc_plan *plan, gjc_error **error);

/* Closes a level, or all scanning for GJC_SOURCE_ALL. Both strings must last as long as the plan. */
void gjc_plan_close(gjc_plan *plan, int32_t source, const char *by, const char *in);

bool gjc_plan_wants(const gjc_plan *plan, int32_t source);
bool gjc_plan_is_open(const gjc_plan *plan, int32_t source);

/* Finds whether a directory that the user's settings name as `text` is the project's to fill. */
gjc_status gjc_plan_names_project(const gjc_plan *plan, const char *text, const char *resolved,
                                  bool *is_projects, gjc_error **error);

/* Reads a file of settings or plugins, and lists it among those to watch. One of GJC_SOURCE_PROJECT that a
 * link leads out of the project gets a diagnostic, and counts as absent. */
gjc_status gjc_plan_read(gjc_plan *plan, const char *path, int32_t source, size_t limit, gjc_buffer *content,
                         bool *exists, gjc_error **error);

/* As gjc_json_parse(), but refuses a file whose parsed form would be many times its size. */
gjc_status gjc_plan_parse_json(const gjc_buffer *content, const char *path, json_t **value,
                               gjc_error **error);

/* Finds whether `directory`/`name` exists. With `as_directory` it must be or lead to one. */
gjc_status gjc_plan_exists(const char *directory, const char *name, bool as_directory, bool *exists,
                           gjc_error **error);

/* Finds whether two paths lead to one directory, or are the same text. */
gjc_status gjc_plan_is_same_directory(const char *a, const char *b, bool *is_same, gjc_error **error);

/* Adds the rules of gjc's settings, and closes the levels that they close. */
gjc_status gjc_settings_apply(gjc_plan *plan, gjc_error **error);

typedef struct gjc_plugin_roots {
    gjc_plan_root *roots;
    size_t count;
    size_t capacity;
} gjc_plugin_roots;

/* Finds the marketplace plugins of both levels. The list of the user's is in `user_directory`. */
gjc_status gjc_plugins_find(gjc_plan *plan, const char *user_directory, gjc_plugin_roots *found,
                            gjc_error **error);

#endif
