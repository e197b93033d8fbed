#include "paths/paths.h"

#include "base/error.h"
#include "base/path.h"
#include "base/text.h"
#include "os/account.h"

gjc_os_result gjc_paths_read_regular_file(const char *path, size_t limit, gjc_buffer *content)
{
    gjc_os_stat status;
    const gjc_os_result result = gjc_os_stat_path(GJC_OS_CWD, path, &status);
    if (result < 0 || status.type != GJC_OS_TYPE_FILE)
        return result;
    if (status.size > limit)
        return 1;
    GJC_AUTO_FD const gjc_os_handle fd = gjc_os_open(GJC_OS_CWD, path, GJC_OS_READ, 0);
    if (fd < 0)
        return fd;
    while (content->length <= limit) {
        char *room = gjc_buffer_reserve(content, 4096);
        const ptrdiff_t count = room ? gjc_os_read(fd, room, content->capacity - content->length - 1)
                                     : GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
        if (count <= 0)
            return (gjc_os_result)count;
        gjc_buffer_set_length(content, content->length + (size_t)count);
    }
    return 1;
}

gjc_status gjc_paths_resolve(const char *path, char **resolved, gjc_error **error)
{
    if (path && !*path)
        return gjc_fail(error, GJC_ERR_INVALID, NULL, "the path of a directory is empty");
    GJC_TRY(gjc_path_absolute(path ? path : ".", resolved, error));
    gjc_path_normalize(*resolved);
    return GJC_OK;
}

static gjc_status beneath(const char *parent, const char *name, char **directory, gjc_error **error)
{
    char *joined = gjc_path_join(parent, name);
    if (!joined)
        return gjc_fail_memory(error);
    gjc_path_normalize(joined);
    *directory = joined;
    return GJC_OK;
}

static bool is_usable_home(const char *path)
{
    return path && gjc_os_is_absolute(path) && !gjc_path_is_root(path);
}

gjc_status gjc_paths_find_home(const gjc_environment *environment, const char *home, char **directory,
                               gjc_error **error)
{
    const char *variable = environment->values[GJC_VARIABLE_HOME];
    if (home || is_usable_home(variable))
        return gjc_paths_resolve(home ? home : variable, directory, error);

    char account[GJC_OS_PATH_MAX];
    gjc_os_result result = gjc_os_account_home(account);
    if (result == 0 && !gjc_os_is_absolute(account))
        result = GJC_OS_FAILURE(GJC_OS_ABSENT);
    if (result < 0)
        return gjc_fail_os(
            error, result, NULL,
            "set HOME to an absolute path that the project's .env does not declare; the account "
            "database gives no home directory");
    return gjc_paths_resolve(account, directory, error);
}

/* Whether a ".." would survive normalising a relative path. */
static bool leaves_its_base(const char *path)
{
    size_t depth = 0;
    const char *rest = path;
    for (size_t length; (length = gjc_path_next_name(&rest)) > 0; rest += length) {
        if (length == 2 && rest[0] == '.' && rest[1] == '.') {
            if (depth-- == 0)
                return true;
        } else if (length != 1 || rest[0] != '.') {
            depth++;
        }
    }
    return false;
}

char *gjc_paths_config_name(const gjc_environment *environment)
{
    static const enum gjc_variable variables[] = {GJC_VARIABLE_CONFIG_DIR, GJC_VARIABLE_PI_CONFIG_DIR};
    for (size_t i = 0; i < GJC_COUNT(variables); i++) {
        const char *value = environment->values[variables[i]];
        size_t length = value ? strlen(value) : 0;
        if (length > 0)
            gjc_text_trim(&value, &length);
        if (length == 0)
            continue;
        char *name = gjc_text_copy_n(value, length);
        /* Normalising drops the ".." of an absolute name, which then stays under home. */
        if (name && gjc_os_is_absolute(name))
            gjc_path_normalize(name);
        if (!name || !leaves_its_base(name))
            return name;
        gjc_os_free(name);
    }
    return gjc_text_copy(GJC_PATHS_PROJECT_NAME);
}

gjc_status gjc_paths_find_project_config(const gjc_environment *environment, const char *project,
                                         char **directory, gjc_error **error)
{
    GJC_AUTO_FREE char *parent = NULL;
    GJC_TRY(gjc_paths_resolve(project, &parent, error));
    GJC_AUTO_FREE char *name = gjc_paths_config_name(environment);
    return name ? beneath(parent, name, directory, error) : gjc_fail_memory(error);
}

gjc_status gjc_paths_find_config(const gjc_environment *environment, const char *home, char **directory,
                                 gjc_error **error)
{
    GJC_AUTO_FREE char *parent = NULL;
    GJC_TRY(gjc_paths_find_home(environment, home, &parent, error));
    return gjc_paths_find_project_config(environment, parent, directory, error);
}

const char *gjc_paths_agent_variable(const gjc_environment *environment)
{
    const char *value = environment->values[GJC_VARIABLE_AGENT_DIR];
    return value ? value : environment->values[GJC_VARIABLE_PI_AGENT_DIR];
}

gjc_status gjc_paths_find_agent(const gjc_environment *environment, const char *home, const char *agent,
                                char **directory, gjc_error **error)
{
    if (!agent && !home)
        agent = gjc_paths_agent_variable(environment);
    if (agent)
        return gjc_paths_resolve(agent, directory, error);

    GJC_AUTO_FREE char *config = NULL;
    GJC_TRY(gjc_paths_find_config(environment, home, &config, error));
    return beneath(config, "agent", directory, error);
}

gjc_status gjc_paths_project(const char *project, char **directory, gjc_error **error)
{
    GJC_AUTO_FREE char *parent = NULL;
    GJC_TRY(gjc_paths_resolve(project, &parent, error));
    return beneath(parent, GJC_PATHS_PROJECT_NAME, directory, error);
}
