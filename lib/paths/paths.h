/* Where gjc keeps its files. Every result is absolute and normalised lexically, as gjc's are, with symlinks
 * left alone. An override that is NULL comes from the environment; an empty one is GJC_ERR_INVALID. Free the
 * results with gjc_os_free(). */
#ifndef GJC_PATHS_PATHS_H
#define GJC_PATHS_PATHS_H

#include "base/scope.h"

#define GJC_PATHS_PROJECT_NAME ".gjc" /* whatever the config name is */

/* `path` from the working directory, or the working directory itself for NULL. */
gjc_status gjc_paths_resolve(const char *path, char **resolved, gjc_error **error);

/* `home`, else $HOME if it is absolute and not "/", else the account's. GJC_ERR_NOT_FOUND if there is none.
 */
gjc_status gjc_paths_home(const char *home, char **directory, gjc_error **error);

/* <home>/<config name>, where the name is the first usable of GJC_CONFIG_DIR, PI_CONFIG_DIR and ".gjc". */
gjc_status gjc_paths_config(const char *home, char **directory, gjc_error **error);

/* `agent`, else GJC_CODING_AGENT_DIR or PI_CODING_AGENT_DIR, else <home>/<config name>/agent. A `home` that
 * is given silences those two variables. */
gjc_status gjc_paths_agent(const char *home, const char *agent, char **directory, gjc_error **error);

/* <project>/.gjc, with no search of ancestors. A NULL project is the working directory. */
gjc_status gjc_paths_project(const char *project, char **directory, gjc_error **error);

#endif
