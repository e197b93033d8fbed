/* The keeper: a program without a C library that holds a group's job, and exits once the job is empty.
 *
 * A job's name lasts only while somebody has it open, and an empty job cannot be waited for. The keeper
 * supplies both. If it is killed, closing the job kills the members. */
#include "os/windows/keeper.h"

#include <windows.h>

/* The job's messages are not guaranteed to arrive. */
#define RECHECK_MS 500

static HANDLE given[GJC_KEEPER_ARGUMENTS];
static HANDLE job;
static JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags =
                                                          JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE};
static JOBOBJECT_BASIC_ACCOUNTING_INFORMATION counts;

static void read_arguments(void)
{
    const wchar_t *at = GetCommandLineW();
    at += lstrlenW(at);
    for (int i = GJC_KEEPER_ARGUMENTS; i-- > 0;) {
        uintptr_t number = 0;
        for (uintptr_t unit = 1; *--at >= L'0' && *at <= L'9'; unit *= 10)
            number += unit * (uintptr_t)(*at - L'0');
        given[i] = (HANDLE)number;
    }
}

static DWORD WINAPI watch_caller(void *unused)
{
    (void)unused;
    const HANDLE handles[] = {given[GJC_KEEPER_DETACHED], given[GJC_KEEPER_CALLER]};
    if (WaitForMultipleObjects(2, handles, FALSE, INFINITE) == WAIT_OBJECT_0)
        return 0;
    TerminateJobObject(job, GJC_WIN_SIGNALLED + GJC_WIN_KILL);
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION now;
    if (QueryInformationJobObject(job, JobObjectBasicAccountingInformation, &now, sizeof now, NULL) &&
        now.TotalProcesses == 0)
        ExitProcess(0);
    return 0;
}

static BOOL make_job(HANDLE port)
{
    FILETIME start;
    FILETIME other;
    char name[GJC_WIN_GROUP_NAME_SIZE];
    if (!GetProcessTimes(GetCurrentProcess(), &start, &other, &other, &other))
        return FALSE;
    gjc_win_group_name(GetCurrentProcessId(), (uint64_t)start.dwHighDateTime << 32 | start.dwLowDateTime,
                       name);
    JOBOBJECT_ASSOCIATE_COMPLETION_PORT messages = {NULL, port};
    SetLastError(ERROR_SUCCESS);
    job = CreateJobObjectA(NULL, name);
    return job && GetLastError() != ERROR_ALREADY_EXISTS &&
           SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits) &&
           SetInformationJobObject(job, JobObjectAssociateCompletionPortInformation, &messages,
                                   sizeof messages);
}

void keep(void);

void keep(void)
{
    read_arguments();
    HANDLE port = CreateIoCompletionPort(INVALID_HANDLE_VALUE, NULL, 0, 1);
    if (!port || !make_job(port) || !CreateThread(NULL, 0, watch_caller, NULL, 0, NULL) ||
        !SetEvent(given[GJC_KEEPER_READY]))
        ExitProcess(1);
    while (counts.TotalProcesses == 0 || counts.ActiveProcesses > 0) {
        DWORD message;
        ULONG_PTR key;
        OVERLAPPED *detail;
        GetQueuedCompletionStatus(port, &message, &key, &detail, RECHECK_MS);
        QueryInformationJobObject(job, JobObjectBasicAccountingInformation, &counts, sizeof counts, NULL);
    }
    ExitProcess(0);
}
