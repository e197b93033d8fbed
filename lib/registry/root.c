#include "registry/root.h"

#include "base/cancel.h"
#include "base/path.h"
#include "file/lookup.h"
#include "file/project_links.h"
#include "paths/paths.h"

#define ROOT_NAME "gjc-plugins"

struct gjc_registry_options {
    char *project;
    char *agent_directory;
    gjc_cancel *cancel;
};

gjc_status gjc_registry_options_new(gjc_registry_options **options, gjc_error **error)
{
    GJC_REQUIRE(options, error);
    gjc_registry_options *made = gjc_os_alloc(sizeof *made);
    if (!made)
        return gjc_fail_memory(error);
    *options = made;
    return GJC_OK;
}

static gjc_status set_directory(char **field, const char *path, const char *what, gjc_error **error)
{
    GJC_REQUIRE_THAT(!path || *path, error, "the path of %s is empty", what);
    char *resolved = NULL;
    if (path)
        GJC_TRY(gjc_paths_resolve(path, &resolved, error));
    gjc_os_free(*field);
    *field = resolved;
    return GJC_OK;
}

gjc_status gjc_registry_options_set_project(gjc_registry_options *options, const char *directory,
                                            gjc_error **error)
{
    GJC_REQUIRE(options, error);
    return set_directory(&options->project, directory, "the project", error);
}

gjc_status gjc_registry_options_set_agent_directory(gjc_registry_options *options, const char *directory,
                                                    gjc_error **error)
{
    GJC_REQUIRE(options, error);
    return set_directory(&options->agent_directory, directory, "the agent directory", error);
}

void gjc_registry_options_set_cancel(gjc_registry_options *options, gjc_cancel *cancel)
{
    if (options)
        gjc_cancel_attach(&options->cancel, cancel);
}

void gjc_registry_options_free(gjc_registry_options *options)
{
    if (!options)
        return;
    gjc_cancel_attach(&options->cancel, NULL);
    gjc_os_free(options->project);
    gjc_os_free(options->agent_directory);
    gjc_os_free(options);
}

static gjc_status find_agent_directory(const gjc_registry_options *options, char **directory, bool *is_named,
                                       gjc_error **error)
{
    *is_named = options && options->agent_directory;
    if (*is_named)
        return gjc_paths_resolve(options->agent_directory, directory, error);
    gjc_environment environment;
    GJC_TRY(gjc_environment_read(options ? options->project : NULL, &environment, error));
    *is_named = gjc_paths_agent_variable(&environment) != NULL;
    return gjc_paths_find_agent(&environment, NULL, NULL, directory, error);
}

gjc_status gjc_plugin_root_find(const gjc_registry_options *options, int32_t scope, gjc_plugin_root *root,
                                gjc_error **error)
{
    if (scope != GJC_REGISTRY_USER && scope != GJC_REGISTRY_PROJECT)
        return gjc_fail(error, GJC_ERR_INVALID, NULL,
                        "the scope must be GJC_REGISTRY_USER or GJC_REGISTRY_PROJECT");
    GJC_AUTO_FREE char *parent = NULL;
    bool is_named = options && options->project;
    if (scope == GJC_REGISTRY_PROJECT)
        GJC_TRY(gjc_paths_resolve(options ? options->project : NULL, &root->project, error));
    GJC_TRY(scope == GJC_REGISTRY_USER ? find_agent_directory(options, &parent, &is_named, error)
                                       : gjc_paths_project(root->project, &parent, error));
    root->scope = scope == GJC_REGISTRY_USER ? "user" : "project";
    root->directory = gjc_path_join(parent, ROOT_NAME);
    root->file = root->directory ? gjc_path_join(root->directory, GJC_ROOT_FILE) : NULL;
    if (!root->file)
        return gjc_fail_memory(error);
    return is_named ? gjc_text_set(&root->named, root->project ? root->project : parent, error) : GJC_OK;
}

gjc_status gjc_plugin_root_find_if_any(const gjc_registry_options *options, int32_t scope,
                                       gjc_plugin_root *root, gjc_error **error)
{
    GJC_AUTO(gjc_error) caught = NULL;
    const gjc_status status = gjc_plugin_root_find(options, scope, root, &caught);
    return status == GJC_OK || status == GJC_ERR_NOT_FOUND ? GJC_OK : gjc_error_forward(error, &caught);
}

void gjc_plugin_root_clear(gjc_plugin_root *root)
{
    gjc_os_free(root->project);
    gjc_os_free(root->named);
    gjc_os_free(root->directory);
    gjc_os_free(root->file);
    *root = (gjc_plugin_root){0};
}

gjc_status gjc_registry_root(const gjc_registry_options *options, int32_t scope, char **root,
                             gjc_error **error)
{
    GJC_REQUIRE(root, error);
    GJC_AUTO_PLUGIN_ROOT found = {0};
    GJC_TRY(gjc_plugin_root_find(options, scope, &found, error));
    *root = GJC_TAKE(found.directory);
    return GJC_OK;
}

gjc_status gjc_plugin_root_check_named(const gjc_plugin_root *root, gjc_error **error)
{
    const char *path = root->named;
    gjc_os_stat status;
    const gjc_os_result result = path ? gjc_file_stat_current(GJC_OS_CWD, path, 0, &status) : 0;
    return result < 0 ? gjc_file_fail_os(error, result, path, "cannot read the %s %s",
                                         root->project ? "project" : "agent directory", path)
                      : GJC_OK;
}

gjc_status gjc_plugin_root_open_lock(const gjc_plugin_root *root, gjc_lock **lock, gjc_error **error)
{
    if (root->project)
        GJC_TRY(gjc_links_check_inside(root->project, root->file, 2, error));
    GJC_AUTO_FREE char *path = gjc_path_join(root->directory, GJC_ROOT_LOCK);
    return path ? gjc_lock_open(path, lock, error) : gjc_fail_memory(error);
}

gjc_status gjc_registry_open_lock(const gjc_registry_options *options, int32_t scope, gjc_lock **lock,
                                  gjc_error **error)
{
    GJC_REQUIRE(lock, error);
    GJC_AUTO_PLUGIN_ROOT root = {0};
    GJC_TRY(gjc_plugin_root_find(options, scope, &root, error));
    GJC_TRY(gjc_plugin_root_open_lock(&root, lock, error));
    gjc_lock_set_cancel(*lock, options ? options->cancel : NULL);
    return GJC_OK;
}

gjc_status gjc_plugin_root_lock(const gjc_plugin_root *root, const gjc_registry_options *options,
                                int64_t timeout_ms, gjc_lock **lock, gjc_error **error)
{
    GJC_AUTO(gjc_lock) opened = NULL;
    GJC_TRY(gjc_plugin_root_open_lock(root, &opened, error));
    gjc_lock_set_cancel(opened, options ? options->cancel : NULL);
    GJC_TRY(gjc_lock_acquire(opened, timeout_ms, error));
    *lock = GJC_TAKE(opened);
    return GJC_OK;
}

gjc_os_result gjc_plugin_root_is_at(const gjc_plugin_root *root, const char *path)
{
    gjc_os_stat ours;
    gjc_os_stat theirs;
    gjc_os_result result = gjc_os_stat_path(GJC_OS_CWD, path, &theirs);
    if (result == 0)
        result = gjc_os_stat_path(GJC_OS_CWD, root->directory, &ours);
    if (gjc_os_is_unresolved(result) || gjc_os_is(result, GJC_OS_NAME_TOO_LONG))
        return 0;
    return result != 0 ? result : gjc_os_same_file(&ours, &theirs);
}

const char *gjc_plugin_root_any_child(const char *path)
{
    const char *name = path ? gjc_path_name(path) : NULL;
    if (!name || name == path || name[0] == '.' || !gjc_file_is_name(name, strlen(name)))
        return NULL;
    const size_t end = (size_t)(name - path) - 1;
    const size_t start = gjc_path_name_start(path, end);
    return start > 0 && end - start == strlen(ROOT_NAME) && gjc_text_starts_with(path + start, ROOT_NAME)
               ? name
               : NULL;
}

enum gjc_plugin_root_position gjc_plugin_root_locate(const gjc_plugin_root *root, const char *path,
                                                     bool sees_aliases, char name[GJC_FILE_NAME_SIZE])
{
    char plain[GJC_OS_PATH_MAX];
    if (!path || !gjc_os_is_absolute(path) || strlen(path) >= sizeof plain)
        return GJC_ROOT_OUTSIDE;
    memcpy(plain, path, strlen(path) + 1);
    gjc_path_normalize(plain);

    const bool is_within = gjc_path_is_within(plain, root->directory);
    const char *child = is_within ? plain + strlen(root->directory) : gjc_path_name(plain);
    const size_t length = gjc_path_next_name(&child);
    if (length == 0 || length >= GJC_FILE_NAME_SIZE || child[0] == '.')
        return GJC_ROOT_OUTSIDE;
    memcpy(name, child, length);
    name[length] = '\0';
    if (is_within)
        return child[length] ? GJC_ROOT_NESTED : GJC_ROOT_CHILD;
    const gjc_os_result is_alias =
        sees_aliases && gjc_path_ascend(plain) ? gjc_plugin_root_is_at(root, plain) : 0;
    return is_alias == 0 ? GJC_ROOT_OUTSIDE : is_alias < 0 ? GJC_ROOT_NESTED : GJC_ROOT_CHILD;
}

enum gjc_plugin_root_position gjc_plugin_locate(const gjc_plugin_root *root, const json_t *entry,
                                                char name[GJC_FILE_NAME_SIZE])
{
    return gjc_plugin_root_locate(root, gjc_member_text(entry, "pluginRoot"), true, name);
}
