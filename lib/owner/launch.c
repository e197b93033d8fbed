#include "owner/launch.h"

#include "base/path.h"
#include "base/text.h"
#include "os/process.h"
#include "os/system.h"

static const struct {
    const char *name;
    const char *missing; /* the supervisor's code */
} variables[GJC_LAUNCH_VARIABLES] = {
    [GJC_LAUNCH_STATE_DIRECTORY] = {"GJC_TMUX_OWNER_STATE_DIR",
                                    "managed_owner_gjc_tmux_owner_state_dir_missing"},
    [GJC_LAUNCH_SESSION] = {"GJC_COORDINATOR_SESSION_ID", "managed_owner_gjc_coordinator_session_id_missing"},
    [GJC_LAUNCH_GENERATION] = {"GJC_TMUX_OWNER_GENERATION",
                               "managed_owner_gjc_tmux_owner_generation_missing"},
    [GJC_LAUNCH_RUN] = {"GJC_MANAGED_OWNER_RUN_ID", "managed_owner_gjc_managed_owner_run_id_missing"},
    [GJC_LAUNCH_INCARNATION] = {"GJC_MANAGED_OWNER_INCARNATION",
                                "managed_owner_gjc_managed_owner_incarnation_missing"},
    [GJC_LAUNCH_TOKEN] = {.name = "GJC_MANAGED_OWNER_CHILD_TOKEN"},
    [GJC_LAUNCH_PREDECESSOR_GENERATION] = {.name = "GJC_MANAGED_OWNER_PREDECESSOR_GENERATION"},
    [GJC_LAUNCH_PREDECESSOR_RUN] = {.name = "GJC_MANAGED_OWNER_PREDECESSOR_RUN_ID"},
    [GJC_LAUNCH_PREDECESSOR_INCARNATION] = {.name = "GJC_MANAGED_OWNER_PREDECESSOR_INCARNATION"},
    [GJC_LAUNCH_PREDECESSOR_TOKEN] = {.name = "GJC_MANAGED_OWNER_PREDECESSOR_TOKEN"},
    [GJC_LAUNCH_TRANSCRIPT] = {.name = "GJC_MANAGED_OWNER_TRANSCRIPT_PATH"},
    [GJC_LAUNCH_COMMAND] = {.name = "GJC_MANAGED_OWNER_COMMAND_JSON"},
    [GJC_LAUNCH_REDACT] = {.name = "GJC_MANAGED_OWNER_REDACT_COMMAND"},
};

const char *gjc_launch_variable_name(enum gjc_launch_variable variable)
{
    return variables[variable].name;
}

gjc_status gjc_owner_options_new(gjc_owner_options **options, gjc_error **error)
{
    GJC_REQUIRE(options, error);
    gjc_owner_options *made = gjc_os_alloc(sizeof *made);
    if (!made)
        return gjc_fail_memory(error);
    *options = made;
    return GJC_OK;
}

gjc_status gjc_owner_options_set_variable(gjc_owner_options *options, const char *name, const char *value,
                                          gjc_error **error)
{
    GJC_REQUIRE(options && name, error);
    for (size_t i = 0; i < GJC_LAUNCH_VARIABLES; i++) {
        if (strcmp(name, variables[i].name) == 0) {
            GJC_TRY(gjc_text_set(&options->given[i], value, error));
            options->is_given[i] = true;
            return GJC_OK;
        }
    }
    return gjc_fail(error, GJC_ERR_INVALID, NULL,
                    "%s is not one of Gajae Code's variables for managed owners", name);
}

gjc_status gjc_owner_options_set_schema(gjc_owner_options *options, int32_t schema, gjc_error **error)
{
    GJC_REQUIRE(options, error);
    GJC_REQUIRE_THAT(schema == 2 || schema == 3, error, "the schema must be 2 or 3");
    options->schema = schema;
    return GJC_OK;
}

void gjc_owner_options_free(gjc_owner_options *options)
{
    for (size_t i = 0; options && i < GJC_LAUNCH_VARIABLES; i++)
        gjc_os_free(options->given[i]);
    gjc_os_free(options);
}

gjc_status gjc_launch_read(gjc_launch *launch, const gjc_owner_options *options, gjc_error **error)
{
    for (size_t i = 0; i < GJC_LAUNCH_VARIABLES; i++) {
        const char *value =
            options && options->is_given[i] ? options->given[i] : gjc_os_environment(variables[i].name);
        size_t length = value ? strlen(value) : 0;
        if (length > 0)
            gjc_text_trim(&value, &length);
        if (length > 0 && !(launch->values[i] = gjc_text_copy_n(value, length)))
            return gjc_fail_memory(error);
    }
    return GJC_OK;
}

void gjc_launch_clear(gjc_launch *launch)
{
    for (size_t i = 0; i < GJC_LAUNCH_VARIABLES; i++)
        gjc_os_free(launch->values[i]);
}

bool gjc_launch_is_safe(const char *value)
{
    return strcmp(value, ".") != 0 && strcmp(value, "..") != 0 && !strpbrk(value, "/\\") &&
           gjc_utf8_is_valid(value, strlen(value));
}

gjc_status gjc_launch_check(gjc_launch *launch, bool is_supervisor, gjc_error **error)
{
    if (!gjc_os_process_terms.has_managed_owners)
        return gjc_fail_coded(error, GJC_ERR_UNSUPPORTED, "unsupported_platform", NULL,
                              "Gajae Code runs no managed owner on this system");
    const char *const incomplete = "managed_owner_admission_metadata_invalid";
    const char *const unsafe =
        is_supervisor ? "managed_owner_lifecycle_path_unsafe" : "managed_owner_admission_path_unsafe";
    for (size_t i = 0; i <= GJC_LAUNCH_INCARNATION; i++)
        if (!launch->values[i])
            return gjc_fail_coded(error, GJC_ERR_INVALID, is_supervisor ? variables[i].missing : incomplete,
                                  NULL, "a managed launch needs %s, which is not set", variables[i].name);

    char *directory = launch->values[GJC_LAUNCH_STATE_DIRECTORY];
    const char *name = variables[GJC_LAUNCH_STATE_DIRECTORY].name;
    if (!gjc_os_is_absolute(directory))
        return gjc_fail_coded(error, GJC_ERR_INVALID, is_supervisor ? unsafe : incomplete, directory,
                              "%s must be an absolute path, not %s", name, directory);
    for (size_t i = GJC_LAUNCH_SESSION; i <= GJC_LAUNCH_INCARNATION; i++)
        if (!gjc_launch_is_safe(launch->values[i]))
            return gjc_fail_coded(error, GJC_ERR_INVALID, unsafe, NULL,
                                  "%s must be UTF-8 with no slash or backslash, and not \".\" or \"..\"",
                                  variables[i].name);
    gjc_path_normalize(directory);
    if (gjc_path_is_root(directory))
        return gjc_fail_coded(error, GJC_ERR_INVALID, unsafe, directory, "%s cannot be the root directory",
                              name);
    return GJC_OK;
}
