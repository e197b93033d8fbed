#include "base/error.h"
#include "base/path.h"
#include "base/text.h"
#include "os/fork.h"
#include "os/system.h"
#include "process/handle.h"
#include "process/spawn_options.h"

static const char *search_path(const char *const *environment)
{
    for (; *environment; environment++)
        if (gjc_text_starts_with(*environment, "PATH="))
            return *environment + strlen("PATH=");
    const char *ours = gjc_os_environment("PATH");
    return ours ? ours : gjc_os_default_search_path;
}

/* Gives the paths at which to try the program, or NULL. Free the list; its strings lie in `storage`. */
static const char **list_programs(const char *program, const char *const *environment, gjc_buffer *storage)
{
    size_t count = 0;
    for (const char *rest = gjc_path_has_separator(program) ? "" : search_path(environment);; rest++) {
        const size_t length = strcspn(rest, gjc_os_search_path_separator);
        gjc_buffer_add(storage, rest, length);
        gjc_buffer_add(storage, gjc_os_separators, length ? 1 : 0);
        gjc_buffer_add(storage, program, strlen(program) + 1);
        count++;
        rest += length;
        if (!*rest)
            break;
    }
    const char **programs = storage->failed ? NULL : gjc_os_alloc((count + 1) * sizeof *programs);
    for (size_t i = 0, at = 0; programs && i < count; i++) {
        programs[i] = storage->data + at;
        at += strlen(programs[i]) + 1;
    }
    return programs;
}

/* Copies the descriptors to pass, and opens the null device for those that ask for it. */
static gjc_os_result list_fds(const gjc_spawn_options *options, gjc_os_handle directory, gjc_os_spawn_fd *fds,
                              gjc_os_handle *null)
{
    for (size_t i = 0; i < options->fd_count; i++) {
        fds[i] = options->fds[i];
        if (fds[i].source >= 0)
            continue;
        if (*null < 0)
            *null = gjc_os_open(GJC_OS_CWD, gjc_os_null_device, GJC_OS_WRITE, 0);
        if (*null < 0)
            return *null;
        fds[i].source = *null;
    }
    /* If one of our own opens reused a number that the caller passed, the caller's was not open. */
    for (size_t i = 0; i < options->fd_count; i++)
        if (options->fds[i].source >= 0 && (fds[i].source == directory || fds[i].source == *null))
            return GJC_OS_FAILURE(GJC_OS_BAD_HANDLE);
    return 0;
}

/* Nothing may fail from here on: the program runs, and the caller must get its handle. */
static void take_child(gjc_process *process, int32_t pid, const gjc_os_process_facts *facts,
                       const gjc_os_pid_view *view)
{
    gjc_target *target = &process->target;
    gjc_process_id id = {
        .pid = pid, .has_ticks = facts != NULL, .ticks = facts ? facts->ticks : 0, .context = view->context};
    target->is_local = true;
    target->spawner = gjc_os_fork_epoch();

    /* If the host has reaped the child, its pid may already be reused. */
    GJC_AUTO_FD gjc_os_handle pin = gjc_os_pin_open(pid);
    const gjc_os_result state = gjc_os_is(pin, GJC_OS_NO_PROCESS) ? GJC_OS_FAILURE(GJC_OS_NO_CHILD)
                                                                  : gjc_os_child_state(pid, pin, NULL);
    if (gjc_os_is(state, GJC_OS_NO_CHILD)) {
        target->exit_reason = "ended";
        process->child = GJC_CHILD_LOST;
    } else if (state >= 0 && pin >= 0) {
        if (view->has_serials)
            (void)gjc_os_pin_serial(pin, &id.serial);
        target->pin = gjc_take_fd(&pin);
    }
    gjc_process_set_id(process, &id);
}

/* A missing interpreter is also reported as absent, as when a script's first line ends in CR LF. */
static gjc_status fail_to_run(const gjc_os_spawn_plan *plan, const char *program, gjc_os_result result,
                              gjc_error **error)
{
    const gjc_os_handle directory = plan->directory >= 0 ? plan->directory : GJC_OS_CWD;
    for (const char *const *path = plan->programs; gjc_os_is(result, GJC_OS_ABSENT) && *path; path++)
        if (gjc_os_stat_path(directory, *path, &(gjc_os_stat){0}) == 0)
            return gjc_fail_os(error, result, program, "cannot run the interpreter that %s names", *path);
    return gjc_fail_os(error, result, program, "cannot run %s", program);
}

static gjc_status launch(const gjc_os_spawn_plan *plan, const char *program, gjc_process **process,
                         gjc_error **error)
{
    GJC_AUTO(gjc_process) made = gjc_process_new();
    if (!made)
        return gjc_fail_memory(error);
    gjc_os_pid_view view;
    gjc_os_process_facts facts = {0};
    bool has_facts = false;
    const gjc_os_result viewed = gjc_os_pid_view_get(&view);
    const gjc_os_result pid = viewed < 0 ? viewed : gjc_os_spawn(plan, &facts, &has_facts);
    if (pid < 0)
        return fail_to_run(plan, program, pid, error);
    take_child(made, (int32_t)pid, has_facts ? &facts : NULL, &view);
    made->first_group = plan->new_session ? (int32_t)pid : facts.group;
    *process = GJC_TAKE(made);
    return GJC_OK;
}

static gjc_status require_identities(gjc_error **error)
{
    static const char action[] = "start a process that has an identity";
    gjc_os_pid_view view;
    const gjc_os_result result = gjc_os_pid_view_get(&view);
    if (result < 0)
        return gjc_fail_os(error, result, NULL, "cannot %s", action);
    if (view.context.boot[0])
        return GJC_OK;
    return gjc_fail_uncertain(
        error, action, 0, view.list == GJC_OS_LIST_NONE ? gjc_os_process_terms.no_list_reason : "no_boot_id");
}

gjc_status gjc_process_spawn(const char *const *arguments, const gjc_spawn_options *options,
                             gjc_process **process, gjc_error **error)
{
    GJC_REQUIRE(arguments && process, error);
    GJC_REQUIRE_THAT(arguments[0], error, "the command is empty");
    static const gjc_spawn_options defaults;
    if (!options)
        options = &defaults;
    const char *program = options->program ? options->program : arguments[0];
    if (!*program)
        return gjc_fail(error, GJC_ERR_INVALID, NULL, "the name of the program to run is empty");
    if (options->flags & GJC_SPAWN_NEEDS_IDENTITY)
        GJC_TRY(require_identities(error));

    GJC_AUTO_BUFFER storage = {0};
    GJC_AUTO_FREE const char **environment = gjc_spawn_environment(options);
    GJC_AUTO_FREE const char **programs = environment ? list_programs(program, environment, &storage) : NULL;
    GJC_AUTO_FREE gjc_os_spawn_fd *fds = gjc_os_alloc((options->fd_count + 1) * sizeof *fds);
    if (!programs || !fds)
        return gjc_fail_memory(error);

    const char *path = options->directory;
    GJC_AUTO_FD const gjc_os_handle directory =
        path ? gjc_os_open(GJC_OS_CWD, path, GJC_OS_DIRECTORY | GJC_OS_PIN, 0) : -1;
    /* Pinning needs no permission to enter it, and the child's failure would be blamed on the program. */
    const gjc_os_result entered =
        directory < 0 ? directory : gjc_os_stat_path(directory, ".", &(gjc_os_stat){0});
    if (path && entered < 0)
        return gjc_fail_os(error, entered, path, "cannot run %s in %s", program, path);
    GJC_AUTO_FD gjc_os_handle null = -1;
    const gjc_os_result result = list_fds(options, directory, fds, &null);
    if (result < 0 && result == null)
        return gjc_fail_os(error, result, gjc_os_null_device, "cannot open %s for %s", gjc_os_null_device,
                           program);
    if (result < 0)
        return gjc_fail_os(error, result, NULL, "cannot give %s its descriptors", program);

    const gjc_os_spawn_plan plan = {.programs = programs,
                                    .arguments = arguments,
                                    .environment = environment,
                                    .directory = directory,
                                    .fds = fds,
                                    .fd_count = options->fd_count,
                                    .new_session = (options->flags & GJC_SPAWN_NEW_SESSION) != 0};
    return launch(&plan, program, process, error);
}
