/* A pin is a process handle. No program can catch a signal here, so the few that exist are actions. */
#include "os/windows/process.h"

#include "os/system.h"
#include "os/windows/keeper.h"

#include <string.h>

#define PIN_ACCESS (SYNCHRONIZE | PROCESS_QUERY_LIMITED_INFORMATION)
#define SIGNAL_MASK 0xFFU

/* They have Linux's numbers. */
enum {
    ABORT = 6,
    KILL = GJC_WIN_KILL,
    TERMINATE = 15,
    RESUME = 18,
    SUSPEND = 19,
    KILL_GROUP = 64,
};

NTSTATUS NTAPI NtSuspendProcess(HANDLE process);
NTSTATUS NTAPI NtResumeProcess(HANDLE process);

const struct gjc_os_signals gjc_os_signals = {.terminate = TERMINATE,
                                              .kill = KILL,
                                              .kill_group = KILL_GROUP,
                                              .suspend = SUSPEND,
                                              .resume = RESUME,
                                              .abort = ABORT,
                                              .highest = KILL_GROUP};

const struct gjc_os_process_terms gjc_os_process_terms = {.system = "windows",
                                                          .list = "the system's process list",
                                                          .no_list_reason = "no_process_list",
                                                          .pin = "process handle",
                                                          .auto_reaping = "no handle to it could be kept",
                                                          .name_limit = GJC_OS_PROCESS_NAME_SIZE - 1};

const char *gjc_os_process_reason_in_words(const char *reason)
{
    return strcmp(reason, "hidden") == 0       ? "the system hides a process from this user"
           : strcmp(reason, "no_boot_id") == 0 ? "the registry does not tell which machine this is"
                                               : reason;
}

gjc_os_result gjc_win_open_process(int32_t pid, ACCESS_MASK access)
{
    /* The system ignores the two lowest bits, and would open a neighbour. */
    if (pid <= 0 || pid % 4 != 0)
        return GJC_OS_FAILURE(GJC_OS_NO_PROCESS);
    const gjc_os_handle process = GJC_WIN_MAKE("open_process", NULL, OpenProcess(access, FALSE, (DWORD)pid));
    return gjc_win_is(process, ERROR_INVALID_PARAMETER) ? GJC_OS_FAILURE(GJC_OS_NO_PROCESS) : process;
}

gjc_os_result gjc_os_pin_open(int32_t pid)
{
    const gjc_os_handle spawned = gjc_win_take_kept(-(int64_t)pid);
    const gjc_os_handle pin = spawned >= 0 ? spawned : gjc_win_open_process(pid, PIN_ACCESS);
    return gjc_os_is(pin, GJC_OS_DENIED) ? GJC_WIN_FAILURE_AS(GJC_OS_UNSUPPORTED, ERROR_ACCESS_DENIED) : pin;
}

/* The exit code cannot tell, since a process may exit with the one that means "still active". */
gjc_os_result gjc_os_pin_has_exited(gjc_os_handle pin)
{
    return gjc_os_poll(&pin, 1, 0);
}

/* The start tells processes apart, to 100 ns. */
/* NOLINTNEXTLINE(readability-non-const-parameter): the contract gives the type */
gjc_os_result gjc_os_pin_serial(gjc_os_handle pin, uint64_t *serial)
{
    (void)pin;
    (void)serial;
    return GJC_OS_FAILURE(GJC_OS_UNSUPPORTED);
}

gjc_os_result gjc_os_pin_reopen(uint64_t serial)
{
    (void)serial;
    return GJC_OS_FAILURE(GJC_OS_UNSUPPORTED);
}

bool gjc_os_pin_has_group(gjc_os_handle pin)
{
    (void)pin;
    return false;
}

static gjc_os_result kill_group(gjc_os_handle keeper, int32_t pid)
{
    gjc_os_process_facts facts;
    gjc_os_result result = gjc_win_facts_of(keeper, &facts);
    const gjc_os_handle job =
        result < 0 ? result : gjc_win_open_group(pid, facts.ticks, JOB_OBJECT_TERMINATE);
    result = job < 0 ? job
                     : GJC_WIN_CALL("signal", NULL,
                                    TerminateJobObject(gjc_win_handle(job), GJC_WIN_SIGNALLED + KILL));
    gjc_os_close(job);
    return result;
}

static gjc_os_result act(int32_t pid, int signal_number)
{
    const bool ends = signal_number == KILL || signal_number == TERMINATE;
    if (!ends && signal_number != SUSPEND && signal_number != RESUME)
        return GJC_OS_FAILURE(GJC_OS_UNSUPPORTED);
    const gjc_os_handle fd = gjc_win_open_process(pid, ends ? PROCESS_TERMINATE : PROCESS_SUSPEND_RESUME);
    if (fd < 0)
        return fd;
    HANDLE process = gjc_win_handle(fd);
    gjc_os_result result =
        ends
            ? GJC_WIN_CALL("signal", NULL, TerminateProcess(process, GJC_WIN_SIGNALLED + (UINT)signal_number))
            : GJC_NT_CALL("signal", NULL,
                          (signal_number == SUSPEND ? NtSuspendProcess : NtResumeProcess)(process));
    gjc_os_close(fd);
    /* We have the right, so this is the answer for a process that is exiting already. */
    return gjc_os_is(result, GJC_OS_DENIED) ? 0 : result;
}

/* The pin keeps the pid from being reused while a second handle is opened, with the right to act. */
gjc_os_result gjc_os_pin_signal(gjc_os_handle pin, int signal_number)
{
    const int32_t pid = (int32_t)GetProcessId(gjc_win_handle(pin));
    if (pid == 0)
        return gjc_win_last_failure();
    gjc_os_result result = signal_number == 0            ? 0
                           : signal_number == KILL_GROUP ? kill_group(pin, pid)
                                                         : act(pid, signal_number);
    /* Only a keeper has a group. */
    if (gjc_os_is(result, GJC_OS_ABSENT))
        result = GJC_OS_FAILURE(GJC_OS_UNSUPPORTED);
    return result < 0 && gjc_win_is_signalled(pin) ? GJC_OS_FAILURE(GJC_OS_NO_PROCESS) : result;
}

gjc_os_result gjc_os_signal(int32_t pid, int signal_number)
{
    const gjc_os_handle pin =
        pid <= 0 ? GJC_OS_FAILURE(GJC_OS_INVALID) : gjc_win_open_process(pid, PIN_ACCESS);
    const gjc_os_result result = pin < 0 ? pin : gjc_os_pin_signal(pin, signal_number);
    gjc_os_close(pin);
    return result;
}

static gjc_os_result read_ending(gjc_os_handle pin, gjc_os_ending *ending)
{
    DWORD code = 0;
    gjc_os_result result = gjc_os_pin_has_exited(pin);
    if (result <= 0 || !ending)
        return result;
    if ((result = GJC_WIN_CALL("wait", NULL, GetExitCodeProcess(gjc_win_handle(pin), &code))) < 0)
        return result;
    *ending = (code & ~SIGNAL_MASK) == GJC_WIN_SIGNALLED ? (gjc_os_ending){-1, (int32_t)(code & SIGNAL_MASK)}
                                                         : (gjc_os_ending){(int32_t)code, 0};
    return 1;
}

/* Nothing needs reaping: a process is forgotten with its last handle. */
gjc_os_result gjc_os_child_state(int32_t pid, gjc_os_handle pin, gjc_os_ending *ending)
{
    if (pin >= 0)
        return read_ending(pin, ending);
    gjc_os_process_facts facts;
    const gjc_os_handle opened = gjc_win_open_process(pid, PIN_ACCESS);
    gjc_os_result result = opened < 0 ? opened : gjc_win_facts_of(opened, &facts);
    if (gjc_os_is(result, GJC_OS_NO_PROCESS) || gjc_os_is(result, GJC_OS_DENIED) ||
        (result == 0 && facts.parent != gjc_os_pid()))
        result = GJC_OS_FAILURE(GJC_OS_NO_CHILD);
    if (result == 0)
        result = read_ending(opened, ending);
    gjc_os_close(opened);
    return result;
}
