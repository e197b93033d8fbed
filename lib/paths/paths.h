/* Where gjc keeps its files. Every result is absolute and normalised lexically, as gjc's are, with symlinks
 * left alone. An override that is NULL comes from the environment; an empty one is GJC_ERR_INVALID. Free the
 * results with gjc_os_free(). */
#ifndef GJC_PATHS_PATHS_H
#define GJC_PATHS_PATHS_H

#include "base/buffer.h"
#include "paths/environment.h"

#define GJC_PATHS_PROJECT_NAME ".gjc" /* whatever the config name is */

/* Whether a lookup that failed with this result would fail again. */
static inline bool gjc_paths_is_unreachable(gjc_os_result result)
{
    return gjc_os_is_missing(result) || gjc_os_is(result, GJC_OS_DENIED) ||
           gjc_os_is(result, GJC_OS_NOT_PERMITTED) || gjc_os_is(result, GJC_OS_SYMLINK) ||
           gjc_os_is(result, GJC_OS_NAME_TOO_LONG);
}

/* Adds the content of a regular file. Anything else is not opened, and adds nothing. Gives 0, 1 if the file
 * is past the limit, or a failure. */
gjc_os_result gjc_paths_read_regular_file(const char *path, size_t limit, gjc_buffer *content);

/* `path` from the working directory, or the working directory itself for NULL. */
gjc_status gjc_paths_resolve(const char *path, char **resolved, gjc_error **error);

/* `home`, else $HOME if it is absolute and not a root, else the account's, else GJC_ERR_NOT_FOUND. */
gjc_status gjc_paths_find_home(const gjc_environment *environment, const char *home, char **directory,
                               gjc_error **error);

/* The first usable value among GJC_CONFIG_DIR, PI_CONFIG_DIR and ".gjc". It may hold slashes, also at its
 * start, and is always joined beneath a directory. NULL when memory runs out. */
char *gjc_paths_config_name(const gjc_environment *environment);

/* <home>/<config name>. */
gjc_status gjc_paths_find_config(const gjc_environment *environment, const char *home, char **directory,
                                 gjc_error **error);

/* `agent`, else GJC_CODING_AGENT_DIR or PI_CODING_AGENT_DIR, else <home>/<config name>/agent. If `home` is
 * given, those two variables are ignored. */
gjc_status gjc_paths_find_agent(const gjc_environment *environment, const char *home, const char *agent,
                                char **directory, gjc_error **error);

/* The value of GJC_CODING_AGENT_DIR, else of PI_CODING_AGENT_DIR, else NULL. */
const char *gjc_paths_agent_variable(const gjc_environment *environment);

/* <project>/.gjc, with no search of ancestors. A NULL project is the working directory. */
gjc_status gjc_paths_project(const char *project, char **directory, gjc_error **error);

/* <project>/<config name>, which holds a project's marketplace plugins. All else is in <project>/.gjc. */
gjc_status gjc_paths_find_project_config(const gjc_environment *environment, const char *project,
                                         char **directory, gjc_error **error);

#endif
