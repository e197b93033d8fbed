/* A held child is suspended, and in a job that ends it if the caller dies. For a contained child that job is
 * its keeper's, which keeper/main.c describes.
 *
 * Here the launch's `release` is the child's first thread, `start_reader` is the child and `exit_reader` its
 * keeper. `release_reader` lets the child outlive the caller: it is the keeper's event for that, or the job
 * of a child that is only held, or -1. */
#include "os/windows/keeper.h"
#include "os/windows/native_path.h"
#include "os/windows/process.h"

#include <stdio.h>

/* A job counts a member as gone a moment before the member's handle shows it. */
#define EXIT_LAG_MS 5000

gjc_os_result gjc_win_open_group(int32_t keeper, uint64_t ticks, ACCESS_MASK access)
{
    char name[GJC_WIN_GROUP_NAME_SIZE];
    gjc_win_group_name((uint64_t)keeper, ticks, name);
    return GJC_WIN_MAKE("open_job", NULL, OpenJobObjectA(access, FALSE, name));
}

/* A killed keeper's job is closed, which kills the members, unless somebody else has it open just then. */
gjc_os_result gjc_os_group_end(gjc_os_group_name name)
{
    const gjc_os_handle job = gjc_win_open_group((int32_t)name.place, name.token, JOB_OBJECT_QUERY);
    if (job < 0)
        return gjc_os_is(job, GJC_OS_ABSENT) ? GJC_OS_GROUP_EMPTIED : job;
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION counts = {0};
    const gjc_os_result result =
        GJC_WIN_CALL("query_job", NULL,
                     QueryInformationJobObject(gjc_win_handle(job), JobObjectBasicAccountingInformation,
                                               &counts, sizeof counts, NULL));
    gjc_os_close(job);
    return result < 0 ? result : counts.ActiveProcesses ? GJC_OS_GROUP_ABANDONED : GJC_OS_GROUP_EMPTIED;
}

static gjc_os_result set_limits(gjc_os_handle job, DWORD flags)
{
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags = flags};
    return GJC_WIN_CALL("set_job", NULL,
                        SetInformationJobObject(gjc_win_handle(job), JobObjectExtendedLimitInformation,
                                                &limits, sizeof limits));
}

static gjc_os_result run_keeper(const gjc_os_handle given[GJC_KEEPER_ARGUMENTS], gjc_win_child *keeper)
{
    char path[GJC_OS_PATH_MAX];
    gjc_win_path native;
    const gjc_os_handle program = gjc_win_open_keeper_program(path);
    gjc_os_result result = program < 0 ? program : gjc_win_path_make(GJC_OS_CWD, path, &native);
    wchar_t line[64];
    wchar_t directory[MAX_PATH];
    HANDLE handles[GJC_KEEPER_ARGUMENTS];
    for (size_t i = 0; i < GJC_KEEPER_ARGUMENTS; i++)
        handles[i] = gjc_win_handle(given[i]);
    swprintf(line, ARRAYSIZE(line), L"" GJC_OS_KEEPER_NAME " %d %d %d", given[0], given[1], given[2]);
    /* A process's working directory cannot be removed, so the keeper does not keep ours. */
    if (result == 0)
        result = gjc_win_create_process(
            &(gjc_win_command){.program = gjc_win_path_for_programs(&native),
                               .line = line,
                               .directory = GetSystemDirectoryW(directory, MAX_PATH) ? directory : NULL,
                               .flags = DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP,
                               .startup.dwFlags = STARTF_USESTDHANDLES | STARTF_FORCEOFFFEEDBACK,
                               .handles = handles,
                               .handle_count = GJC_KEEPER_ARGUMENTS},
            keeper);
    gjc_os_close(program);
    return result;
}

/* Gives the keeper's job. */
static gjc_os_result start_keeper(gjc_os_launch *launch)
{
    const gjc_os_handle ready = gjc_os_event_new();
    launch->release_reader = gjc_os_event_new();
    const gjc_os_handle given[GJC_KEEPER_ARGUMENTS] = {
        [GJC_KEEPER_CALLER] = gjc_win_inheritable(GetCurrentProcess(), SYNCHRONIZE),
        [GJC_KEEPER_READY] = ready < 0 ? ready : gjc_win_inheritable(gjc_win_handle(ready), 0),
        [GJC_KEEPER_DETACHED] = launch->release_reader < 0
                                    ? launch->release_reader
                                    : gjc_win_inheritable(gjc_win_handle(launch->release_reader), 0)};
    gjc_os_result result = 0;
    for (size_t i = 0; i < GJC_KEEPER_ARGUMENTS; i++)
        result = given[i] < 0 ? given[i] : result;
    gjc_win_child keeper = {0};
    gjc_os_process_facts facts = {0};
    if (result == 0 && (result = run_keeper(given, &keeper)) == 0) {
        gjc_os_close(keeper.thread);
        launch->keeper = keeper.pid;
        launch->exit_reader = keeper.process;
        result = gjc_os_poll((const gjc_os_handle[]){ready, keeper.process}, 2, -1);
    }
    if (result >= 0)
        result = result == 1 ? gjc_win_facts_of(keeper.process, &facts) : GJC_OS_FAILURE(GJC_OS_UNSUPPORTED);
    for (size_t i = 0; i < GJC_KEEPER_ARGUMENTS; i++)
        gjc_os_close(given[i]);
    gjc_os_close(ready);
    launch->group = (gjc_os_group_name){.token = facts.ticks, .place = (uint64_t)keeper.pid};
    return result < 0 ? result : gjc_win_open_group(keeper.pid, facts.ticks, JOB_OBJECT_ALL_ACCESS);
}

static void end_process(gjc_os_handle process)
{
    if (process >= 0 && TerminateProcess(gjc_win_handle(process), GJC_WIN_SIGNALLED + GJC_WIN_KILL))
        WaitForSingleObject(gjc_win_handle(process), INFINITE);
}

bool gjc_os_launch_close(gjc_os_launch *launch)
{
    const bool is_held = gjc_os_launch_is_held(launch);
    if (is_held) {
        end_process(launch->start_reader);
        end_process(launch->exit_reader);
    }
    gjc_os_private_close(&launch->release);
    gjc_os_close(launch->release_reader);
    gjc_os_close(launch->start_reader);
    gjc_os_close(launch->exit_reader);
    launch->release_reader = launch->start_reader = launch->exit_reader = -1;
    return is_held;
}

gjc_os_result gjc_os_launch_begin(gjc_os_launch *launch, const gjc_os_spawn_plan *plan,
                                  enum gjc_os_containment containment)
{
    *launch = (gjc_os_launch){.release_reader = -1, .start_reader = -1, .exit_reader = -1};
    const bool is_contained = containment != GJC_OS_UNCONTAINED;
    const gjc_os_handle job =
        is_contained ? start_keeper(launch) : GJC_WIN_MAKE("job_new", NULL, CreateJobObjectW(NULL, NULL));
    gjc_os_result result = job < 0        ? job
                           : is_contained ? 0
                                          : set_limits(job, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE);
    gjc_win_child child = {0};
    if (result == 0)
        result = gjc_win_start(plan, job, &child);
    if (is_contained)
        gjc_os_close(job);
    else
        launch->release_reader = job;
    if (result < 0) {
        end_process(launch->exit_reader);
        (void)gjc_os_launch_close(launch);
        return result;
    }
    if (containment == GJC_OS_CONTAINED_UNTIL_CALLER_DIES) {
        gjc_os_close(launch->release_reader);
        launch->release_reader = -1;
    }
    launch->child = child.pid;
    launch->start_reader = child.process;
    launch->release = (gjc_os_private_fd){.is_open = true, .fd = child.thread};
    return 0;
}

gjc_os_result gjc_os_launch_release(gjc_os_launch *launch)
{
    const gjc_os_result result =
        GJC_WIN_CALL("release_child", NULL, ResumeThread(gjc_win_handle(launch->release.fd)) != (DWORD)-1);
    if (result < 0)
        return result;
    gjc_os_private_close(&launch->release);
    /* This comes second: if we died in between, a child that is still suspended would stay for ever. */
    if (!launch->keeper)
        (void)set_limits(launch->release_reader, JOB_OBJECT_LIMIT_BREAKAWAY_OK);
    else if (launch->release_reader >= 0)
        gjc_os_event_set(launch->release_reader);
    return 0;
}

gjc_os_result gjc_os_launch_read_exits(gjc_os_launch *launch)
{
    const bool is_keeper_gone = launch->keeper && gjc_win_is_signalled(launch->exit_reader);
    if (is_keeper_gone && !launch->has_ending)
        WaitForSingleObject(gjc_win_handle(launch->start_reader), EXIT_LAG_MS);
    const gjc_os_result state = gjc_os_child_state(launch->child, launch->start_reader, &launch->ending);
    launch->has_ending = launch->has_ending || state > 0;
    DWORD code = 1;
    launch->is_group_empty =
        is_keeper_gone && GetExitCodeProcess(gjc_win_handle(launch->exit_reader), &code) && code == 0;
    return state < 0 ? state : 0;
}
