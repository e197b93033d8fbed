#include "base/error.h"
#include "base/path.h"
#include "base/text.h"
#include "os/fork.h"
#include "os/system.h"
#include "process/handle.h"
#include "process/names.h"
#include "process/spawn_options.h"

#include <inttypes.h>

static const char *search_path(const char *const *environment)
{
    for (; *environment; environment++)
        if (gjc_compare_system_names(*environment, "PATH=", strlen("PATH=")) == 0)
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

static gjc_status start_directly(const gjc_os_spawn_plan *plan, const char *program, gjc_process **process,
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

/* A held child and its keeper wait for us, so nothing but a stray kill can come before these lookups. */
static gjc_os_result identify_launched(gjc_process *process)
{
    const gjc_os_launch *launch = &process->launch;
    /* This much is needed to reap it after a failure. */
    gjc_process_set_id(process, &(gjc_process_id){.pid = launch->child, .group.keeper = launch->keeper});
    gjc_process_outermost(process)->spawner = process->launcher;
    GJC_AUTO_LOOKUP child = gjc_os_pid_look_up(launch->child);
    GJC_AUTO_LOOKUP keeper = launch->keeper ? gjc_os_pid_look_up(launch->keeper)
                                            : (gjc_os_pid_lookup){.found = GJC_OS_FOUND_PROCESS, .pin = -1};
    if (child.failure < 0 || keeper.failure < 0)
        return child.failure < 0 ? child.failure : keeper.failure;
    if (child.found != GJC_OS_FOUND_PROCESS || keeper.found != GJC_OS_FOUND_PROCESS)
        return GJC_OS_FAILURE(GJC_OS_NO_PROCESS);
    gjc_process_id id = gjc_process_id_from_lookup(&child);
    if (launch->keeper) {
        id.has_ticks = id.has_ticks && keeper.has_facts;
        id.group.keeper = launch->keeper;
        id.group.ticks = keeper.facts.ticks;
        id.group.serial = keeper.serial;
        id.group.name = launch->group;
    }
    gjc_process_set_id(process, &id);
    process->target.is_local = process->keeper.is_local = true;
    process->target.pin = gjc_take_fd(&child.pin);
    process->keeper.pin = gjc_take_fd(&keeper.pin);
    process->first_group = child.facts.group;
    return 0;
}

/* After a failure the child is still held, or has exited. */
static gjc_os_result release(gjc_process *process)
{
    const gjc_os_result result = gjc_os_launch_release(&process->launch);
    if (result < 0 && !gjc_os_launch_is_held(&process->launch))
        (void)gjc_process_reap(process, &(gjc_deadline){.end_ns = GJC_FOREVER});
    return result;
}

static gjc_status start_in_steps(const gjc_os_spawn_plan *plan, const char *program, uint32_t flags,
                                 gjc_process **process, gjc_error **error)
{
    gjc_process_reap_keepers();
    GJC_AUTO(gjc_process) made = gjc_process_new();
    if (!made)
        return gjc_fail_memory(error);
    GJC_TRY(gjc_text_set(&made->program, program, error));
    const enum gjc_os_containment containment = flags & GJC_SPAWN_ENDS_WITH_CALLER
                                                    ? GJC_OS_CONTAINED_UNTIL_CALLER_DIES
                                                : flags & GJC_SPAWN_CONTAINED ? GJC_OS_CONTAINED
                                                                              : GJC_OS_UNCONTAINED;
    gjc_os_result result = gjc_os_launch_begin(&made->launch, plan, containment);
    if (gjc_os_is(result, GJC_OS_UNSUPPORTED))
        return gjc_fail(error, GJC_ERR_UNSUPPORTED, NULL, "cannot run %s: this system cannot %s", program,
                        containment ? "keep a process's descendants together" : "hold a new process");
    if (result == 0) {
        made->launcher = gjc_os_fork_epoch();
        result = identify_launched(made);
    }
    if (result == 0 && !(flags & GJC_SPAWN_HELD))
        result = release(made);
    if (result < 0)
        return fail_to_run(plan, program, result, error);
    if (plan->new_session)
        made->first_group = made->launch.child;
    *process = GJC_TAKE(made);
    return GJC_OK;
}

bool gjc_process_is_held(const gjc_process *process)
{
    return gjc_process_has_launched(process) && gjc_os_launch_is_held(&process->launch);
}

gjc_status gjc_process_release(gjc_process *process, gjc_error **error)
{
    GJC_REQUIRE(process, error);
    if (!gjc_process_is_held(process))
        return gjc_fail(error, GJC_ERR_STATE, NULL, "process %" PRId64 " is not held by this handle",
                        gjc_process_pid(process));
    if (gjc_target_judge(&process->target).verdict == GJC_PROCESS_EXITED)
        return gjc_fail(error, GJC_ERR_STATE, NULL, "cannot run %s: its process was ended while it was held",
                        process->program);
    const gjc_os_result result = release(process);
    return result < 0 ? gjc_fail_os(error, result, process->program, "cannot run %s", process->program)
                      : GJC_OK;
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
    if (options->flags & (GJC_SPAWN_CONTAINED | GJC_SPAWN_ENDS_WITH_CALLER | GJC_SPAWN_HELD))
        return start_in_steps(&plan, program, options->flags, process, error);
    return start_directly(&plan, program, process, error);
}
