/* The environment variables that move gjc's directories. gjc's runtime loads a project's .env files into its
 * environment, so gjc ignores a variable whose value could have come from one of them. We do the same, to
 * find the directories that gjc uses in that project. */
#ifndef GJC_PATHS_ENVIRONMENT_H
#define GJC_PATHS_ENVIRONMENT_H

#include "base/scope.h"

enum gjc_variable {
    GJC_VARIABLE_HOME,
    GJC_VARIABLE_CONFIG_DIR,
    GJC_VARIABLE_PI_CONFIG_DIR,
    GJC_VARIABLE_AGENT_DIR,
    GJC_VARIABLE_PI_AGENT_DIR,
    GJC_VARIABLE_XDG_DATA_HOME,
    GJC_VARIABLE_COUNT,
};

/* A value is NULL if the variable is unset, empty or ignored. The strings belong to the process's
 * environment, so use them only during the public call that read them. */
typedef struct gjc_environment {
    const char *values[GJC_VARIABLE_COUNT];
} gjc_environment;

/* Reads the variables as gjc would if it ran in `project`, or in the working directory for NULL. A .env file
 * that is missing, forbidden or not a regular file declares nothing. One over 16 MiB is GJC_ERR_LIMIT. */
gjc_status gjc_environment_read(const char *project, gjc_environment *environment, gjc_error **error);

/* Reads the variables as they are set, whatever a .env declares. */
gjc_environment gjc_environment_as_set(void);

/* As gjc_environment_read(), for one other variable. */
gjc_status gjc_environment_get(const char *project, const char *name, const char **value, gjc_error **error);

#endif
