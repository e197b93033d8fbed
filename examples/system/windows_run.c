/* Running a command while this program holds something for it. Windows cannot hand that over, so the command
 * runs in a job, which ends it and its descendants if this program dies. */
#include "../cli.h"
#include "windows_files.h"

#include <gjc/process.h>

#include <errno.h>
#include <io.h>
#include <string.h>
#include <windows.h>

static volatile LONG received_signal;

/* The console sends its events to the command too. */
static void remember_signal(int number)
{
    InterlockedExchange(&received_signal, number);
}

static int32_t number_of(HANDLE handle)
{
    return (int32_t)(intptr_t)handle;
}

static bool set_limits(HANDLE job, DWORD flags)
{
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags =
                                                       flags | JOB_OBJECT_LIMIT_BREAKAWAY_OK};
    return SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
}

/* Unlike a pipe, a file need not be read. */
static FILE *store_input(const struct cli_run *run)
{
    FILE *file = windows_open_temporary_file();
    if (!file || fwrite(run->input_data, 1, run->input_size, file) != run->input_size ||
        fseek(file, 0, SEEK_SET) != 0)
        cli_exit(CLI_CANNOT_RUN, cli_cause(), "cannot run %s: %s", run->command[0], strerror(errno));
    return file;
}

/* Gives NULL, with cli_error set, if the command cannot be run. */
static gjc_process *spawn_held(const struct cli_run *run, HANDLE output)
{
    gjc_spawn_options *options = NULL;
    cli_check(gjc_spawn_options_new(&options, &cli_error));
    cli_check(gjc_spawn_options_set_flags(options, GJC_SPAWN_HELD, &cli_error));
    FILE *input = run->input_data ? store_input(run) : NULL;
    if (input || run->input)
        cli_check(gjc_spawn_options_set_fd(
            options, 0, (int32_t)_get_osfhandle(input ? _fileno(input) : run->input), &cli_error));
    if (output || run->output)
        cli_check(gjc_spawn_options_set_fd(
            options, 1, output ? number_of(output) : (int32_t)_get_osfhandle(run->output), &cli_error));
    gjc_process *process = NULL;
    (void)gjc_process_spawn((const char *const *)run->command, options, &process, &cli_error);
    gjc_spawn_options_free(options);
    if (input)
        fclose(input);
    return process;
}

/* While the child is held, its pid is certain to be its own. */
static HANDLE put_in_job(const gjc_process *child)
{
    HANDLE job = CreateJobObjectW(NULL, NULL);
    HANDLE process = OpenProcess(PROCESS_SET_QUOTA | PROCESS_TERMINATE, FALSE, (DWORD)gjc_process_pid(child));
    if (!job || !process || !set_limits(job, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE) ||
        !AssignProcessToJobObject(job, process))
        cli_exit(CLI_CANNOT_RUN, GJC_ERR_IO, "cannot put the command in a job: error %lu", GetLastError());
    CloseHandle(process);
    return job;
}

static void pass_output_on(const struct cli_run *run, HANDLE output)
{
    char block[65536];
    for (DWORD count; ReadFile(output, block, sizeof block, &count, NULL);)
        run->take_output(run->context, block, count);
    if (GetLastError() != ERROR_BROKEN_PIPE)
        cli_exit(CLI_FAILED, GJC_ERR_IO, "cannot read the output of %s: error %lu", run->command[0],
                 GetLastError());
}

static void wait_for_end(gjc_process *child, struct cli_ending *ending)
{
    int32_t code, signal_number;
    cli_check(gjc_process_wait(child, -1, &cli_error));
    cli_check(gjc_process_exit_status(child, &code, &signal_number, &cli_error));
    /* A crash or Ctrl-C leaves an NTSTATUS of the severity "error", which starts with 0xC. */
    ending->was_killed = signal_number != 0 || (uint32_t)code >> 28 == 0xC;
    ending->status = signal_number ? CLI_KILLED + signal_number : code;
    ending->received_signal = received_signal;
}

/* What a killed command has started must not go on once we let go of what we hold for it. */
static void end_job(HANDLE job)
{
    TerminateJobObject(job, CLI_FAILED);
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION counts;
    while (
        QueryInformationJobObject(job, JobObjectBasicAccountingInformation, &counts, sizeof counts, NULL) &&
        counts.ActiveProcesses > 0)
        Sleep(1);
}

struct cli_ending cli_run(const struct cli_run *run)
{
    HANDLE output[2] = {NULL, NULL};
    if (run->take_output && !CreatePipe(&output[0], &output[1], NULL, 0))
        cli_exit(CLI_CANNOT_RUN, GJC_ERR_IO, "cannot make a pipe: error %lu", GetLastError());
    system_catch_endings(remember_signal);
    fflush(NULL);
    gjc_process *child = spawn_held(run, output[1]);
    if (output[1])
        CloseHandle(output[1]);
    HANDLE job = child ? put_in_job(child) : NULL;
    struct cli_ending ending = {.was_started = child && gjc_process_release(child, &cli_error) == GJC_OK};
    if (ending.was_started) {
        if (run->take_output)
            pass_output_on(run, output[0]);
        wait_for_end(child, &ending);
    } else {
        ending.status = cli_report_not_run();
    }
    if (ending.was_killed)
        end_job(job);
    /* What a command leaves running on purpose stays, as on the other systems. */
    if (job && set_limits(job, 0))
        CloseHandle(job);
    if (output[0])
        CloseHandle(output[0]);
    gjc_process_free(child);
    return ending;
}

void cli_run_finish(const struct cli_ending *ending)
{
    (void)ending;
}
