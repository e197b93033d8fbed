/* What the files about processes share. */
#ifndef GJC_OS_WINDOWS_PROCESS_H
#define GJC_OS_WINDOWS_PROCESS_H

#include "os/launch.h"
#include "os/windows/call.h"

/* Gives GJC_OS_NO_PROCESS if none has the pid. One that has exited is found while anyone has it open. */
gjc_os_result gjc_win_open_process(int32_t pid, ACCESS_MASK access);

gjc_os_result gjc_win_facts_of(gjc_os_handle process, gjc_os_process_facts *facts);

/* Sets the name to that of the program's file, without its directory and ".exe". */
void gjc_win_set_name(gjc_os_process_facts *facts, const wchar_t *path, size_t length);

/* The facts from the list of all processes, which also has those that we may not open. */
gjc_os_result gjc_win_listed_facts_of(int32_t pid, gjc_os_process_facts *facts);

/* Opens the job of the keeper with this pid and start. Gives GJC_OS_ABSENT if it has none. */
gjc_os_result gjc_win_open_group(int32_t keeper, uint64_t ticks, ACCESS_MASK access);

typedef struct gjc_win_child {
    int32_t pid;
    gjc_os_handle process;
    gjc_os_handle thread;
} gjc_win_child;

/* Starts the plan's program. With a job, which may be -1, it starts in that job and suspended. */
gjc_os_result gjc_win_start(const gjc_os_spawn_plan *plan, gjc_os_handle job, gjc_win_child *child);

/* The same for a command line that is ready, where the child inherits only `handles`. */
typedef struct gjc_win_command {
    const wchar_t *program;
    wchar_t *line;
    wchar_t *environment; /* like the directory, NULL for ours */
    const wchar_t *directory;
    DWORD flags;
    STARTUPINFOW startup;
    HANDLE *handles;
    size_t handle_count;
    HANDLE job;
} gjc_win_command;
gjc_os_result gjc_win_create_process(gjc_win_command *command, gjc_win_child *child);

/* Gives a copy of the handle that a child can inherit. With `access` 0 it has the same rights. */
gjc_os_result gjc_win_inheritable(HANDLE handle, ACCESS_MASK access);

/* Makes sure that the keeper's program is on disk, and gives a handle that keeps it unchanged at that path.
 */
gjc_os_result gjc_win_open_keeper_program(char path[GJC_OS_PATH_MAX]);

#endif
